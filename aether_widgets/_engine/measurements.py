"""Numbers that describe a run over time.

Under a rule with an array form, many consecutive steps are measured at once, in the stepper's own
buffer.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, groupby, pairwise
from typing import Any, NamedTuple

import numpy as np

from aether_widgets._base.work import Progress, Work, reported_as
from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.stepping.array_stepper import ArrayStepper
from aether_widgets._engine.stepping.steppers import Stepper
from aether_widgets._engine.stepping.workspace import Workspace
from aether_widgets._engine.storage.cells import Cells
from aether_widgets._engine.storage.integers import (
    PYTHON_INTS,
    Array,
    peak_of,
    raised,
    type_holding,
)
from aether_widgets._rules.rule import Rule
from aether_widgets._rules.states import States

_CELLS_IN_A_BATCH = 500_000
_LEAST_BATCH = 4  # steps. For fewer, a batch would only cost memory.

_LEAST_SCAN = 32  # steps in a row. Fewer are quicker by seeking, which may find them kept.

_RESTING_ROWS_AT_A_TIME = 10_000
_MOST_UNNAMED_STATES = 32
_SAMPLES = 64
_STRETCHES = 256
_MOST_ROWS = 16 * _STRETCHES


Own = Callable[[int, Cells], tuple[Any, ...]]  # measures the cells of a step


class Measurement(NamedTuple):
    """One step of a run in a few numbers."""

    step: int
    total: int
    peak: int
    width: int
    changed: int  # cells that differ from the step before
    populations: tuple[Any, ...] = ()  # for each of the `state_columns`
    own: tuple[Any, ...] = ()  # a user's measures

    @property
    def numbers(self) -> tuple[Any, ...]:
        return *self[:-2], *self.populations, *self.own

    def columns(self, setup: Setup) -> tuple[int, ...]:
        """In the order of `column_names`."""
        return *self[:-2], *named_populations(setup, self.populations).values()


def column_names(setup: Setup) -> tuple[str, ...]:
    return *Measurement._fields[:-2], *state_columns(setup.rule)[0 if setup.edges else 1 :]


def named_populations(setup: Setup, populations: Sequence[int]) -> dict[str, int]:
    """An endless grid has no number of cells in state 0."""
    named = list(zip(state_columns(setup.rule), populations, strict=True))
    return dict(named[0 if setup.edges else 1 :])


def state_columns(rule: Rule) -> tuple[str, ...]:
    """Names a column for each state, unless there are very many and they have no names.

    A field has a column for each of its states if they have names, and otherwise one for its mean.
    """
    if fields := rule.states.fields:
        each = ([f"{name}_{state}" for state in part.names] or [name] for name, part in fields)
        return tuple(chain(*each))
    size = rule.states.size or 0
    count = size if size <= _MOST_UNNAMED_STATES else 0
    return rule.states.names or tuple(f"state_{state}" for state in range(count))


def populations_of(rule: Rule, cells: Cells) -> tuple[Any, ...]:
    if fields := rule.states.fields:
        return tuple(chain(*(_summary_of(cells.part(name), part) for name, part in fields)))
    states = range(len(state_columns(rule)))
    counts = cells.counts() if states else {}
    return tuple(counts.get(state, 0) for state in states)


def _summary_of(cells: Cells, states: States) -> list[Any]:
    if not states.names:
        return [cells.total / cells.values.size]
    counts = cells.counts()
    return [counts.get(state, 0) for state in range(len(states.names))]


def measurement_of(setup: Setup, step: int, cells: Cells, before: Cells) -> Measurement:
    changed, populations = cells.count_differences(before), populations_of(setup.rule, cells)
    return Measurement(
        step, cells.total, setup.true_cells(cells).peak, cells.width, changed, populations
    )


def _measure_next(setup: Setup, stepper: Stepper, most: int) -> Work[list[Measurement]]:
    """Takes some steps, and measures each. It takes none if the run is at rest."""
    while isinstance(stepper, ArrayStepper) and _batch_size(stepper.workspace()) >= _LEAST_BATCH:
        rows, rested = yield from _measure_batch(stepper, most, setup.start.far_value)
        if rows or rested:
            return rows
    before = stepper.cells()
    if (yield from stepper.advance(1)):
        return []
    return [measurement_of(setup, stepper.step, stepper.cells(), before)]


def _batch_size(workspace: Workspace) -> int:
    is_quick = workspace.values.dtype != PYTHON_INTS
    return min(_CELLS_IN_A_BATCH, workspace.memory_limit // 64) // workspace.layout.size * is_quick


def _measure_batch(
    stepper: ArrayStepper, most: int, background: int
) -> Work[tuple[list[Measurement], bool]]:
    """As long as the layout lasts. Also says whether the run came to rest."""
    workspace, first = stepper.workspace(), stepper.step
    start = workspace.true_values() if workspace.is_wrapped else None
    stored = np.empty(
        (1 + min(most, _batch_size(workspace)), workspace.layout.size), workspace.values.dtype
    )
    stored[0] = workspace.values
    for _ in stored[1:]:
        outcome = yield from stepper.move(1)
        stored[stepper.step - first] = workspace.values
        if not outcome.steps or not stepper.is_in(workspace):
            break
    if stepper.step == first:
        return [], outcome.rested
    stored = stored[: 1 + stepper.step - first]
    stored *= workspace.layout.live.view(np.int8)
    changes = stored[1:] - stored[:-1]
    values = stored[1:] if start is None else _added_up(workspace, start, changes)

    copies = workspace.copies
    highest, lowest = values.max(axis=1), values.min(axis=1)
    columns = (
        np.arange(len(values)),
        copies.weigh(values, max(peak_of(highest), peak_of(lowest))),
        np.maximum(raised(highest, background), -raised(lowest, background)),
        workspace.laid_out.widths(values != 0),
        copies.weigh((changes != 0).view(np.int8), 1),
    )
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return [Measurement(first + 1 + later, *row) for later, *row in rows], outcome.rested


def _added_up(workspace: Workspace, start: Array, changes: Array) -> Array:
    """The true values at each step. Values may have wrapped, but one step's changes cannot."""
    values = changes.astype(type_holding(peak_of(start) + peak_of(changes) * len(changes)))
    values[0, workspace.layout.live] += start.astype(values.dtype)
    for earlier, later in pairwise(values):
        later += earlier
    return values


def measure_step(timeline: Timeline, step: int, own: Own | None = None) -> Work[Measurement]:
    before = yield from timeline.seek(max(step - 1, 0))
    cells = yield from timeline.seek(step)
    return _with_own(measurement_of(timeline.setup, step, cells, before), cells, own)


def _with_own(row: Measurement, cells: Cells, own: Own | None) -> Measurement:
    return row._replace(own=own(row.step, cells)) if own else row


def scan(
    timeline: Timeline,
    steps: range,
    take: Callable[[list[Measurement]], None],
    own: Own | None = None,
) -> Work[None]:
    """Measures consecutive steps, with a stepper of its own so that no seek is disturbed."""
    step = max(steps.start - 1, 0)
    cells = yield from timeline.seek(step)
    if steps.start == 0:
        take([_with_own(measurement_of(timeline.setup, 0, cells, cells), cells, own)])
    stepper = timeline.stepper_from(step, cells)
    while step < steps.stop - 1:
        yield Progress("Measuring", step, steps.stop - 1)
        began = time.perf_counter()
        rows = yield from _measure_next(
            timeline.setup, stepper, 1 if own else steps.stop - 1 - step
        )
        if not rows:
            cells = stepper.cells()
            at_rest = measurement_of(timeline.setup, step, cells, cells)
            later = range(step + 1, steps.stop)[: 1 if own else _RESTING_ROWS_AT_A_TIME]
            rows = [at_rest._replace(step=number) for number in later]
            timeline.note_rest(stepper.step, cells)
        elif stepper.step > timeline.reached and timeline.end is None:
            timeline.pass_by(stepper, time.perf_counter() - began)
        take([_with_own(rows[0], stepper.cells(), own)] if own else rows)
        step = rows[-1].step
    if stepper.step > timeline.reached and timeline.end is None:
        timeline.remember(stepper.step, stepper.cells())


def measure_steps(timeline: Timeline, steps: Sequence[int]) -> Work[list[Measurement]]:
    rows: list[Measurement] = []
    for stretch in _stretches(steps):
        if len(stretch) >= _LEAST_SCAN:
            yield from scan(timeline, stretch, rows.extend)
            continue
        for step in stretch:
            progress = Progress("Measuring", len(rows), len(steps))
            rows.append((yield from reported_as(progress, measure_step(timeline, step))))
    return rows


def _stretches(steps: Sequence[int]) -> Iterator[range]:
    """The steps, as ranges of consecutive ones."""
    for _, numbered in groupby(enumerate(steps), key=lambda pair: pair[1] - pair[0]):
        consecutive = [step for _, step in numbered]
        yield range(consecutive[0], consecutive[-1] + 1)


class Trend:
    """Measures every step in order, and keeps the highest and the lowest in each stretch of them.

    That takes long in a long run, so a few samples stand in for the steps not yet measured.
    """

    def __init__(self, timeline: Timeline, own: Own | None = None) -> None:
        self.timeline, self._own = timeline, own
        self.measured_to = -1
        self._rows: list[Measurement] = []
        self._samples: dict[int, Measurement] = {}

    def measure_to(self, last: int) -> Work[None]:
        """If this is dropped, the next call carries on where it stopped."""
        if self.measured_to < last:
            yield from scan(
                self.timeline, range(self.measured_to + 1, last + 1), self._add, self._own
            )

    def rows(self, last: int, marked: int) -> Work[list[Measurement]]:
        """In order of step, up to `last`, with the step `marked` among them."""
        # A power of two, so that the samples already taken serve again as the run grows
        stride = 1 << (last // _SAMPLES).bit_length()
        unmeasured = (step for step in range(0, last, stride) if step > self.measured_to)
        steps = sorted({*unmeasured, last, marked})
        self._samples = {step: self._samples[step] for step in steps if step in self._samples}
        for done, step in enumerate(steps):
            if step not in self._samples:
                progress = Progress("Measuring", done, len(steps), "sample")
                work = reported_as(progress, measure_step(self.timeline, step, self._own))
                self._samples[step] = yield from work
        return _in_order([*self._rows, *self._samples.values()])

    def _add(self, rows: list[Measurement]) -> None:
        self._rows += rows
        self.measured_to = rows[-1].step
        if len(self._rows) > _MOST_ROWS:
            self._rows = _extremes(self._rows, stretch=self.measured_to // _STRETCHES + 1)


def _extremes(rows: list[Measurement], stretch: int) -> list[Measurement]:
    kept = []
    for _, grouped_rows in groupby(rows, key=lambda row: row.step // stretch):
        together = list(grouped_rows)
        for column in zip(*(row.numbers for row in together), strict=True):
            kept += [together[column.index(extreme(column))] for extreme in (min, max)]
    return _in_order(kept)


def _in_order(rows: list[Measurement]) -> list[Measurement]:
    by_step = {row.step: row for row in rows}
    return [by_step[step] for step in sorted(by_step)]
