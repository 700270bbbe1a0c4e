"""A rule and a seed, and every step that follows from them."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, overload

import numpy as np

from aether_widgets._api.arrays import slice_parts
from aether_widgets._api.explanations import Explanation, NextStateExplanation, explain_cell
from aether_widgets._api.grid import Grid, Measures, SeedLike, as_seed, checked_measures
from aether_widgets._api.stack import Stack, gather_stack
from aether_widgets._base.arguments import as_integer, as_integers
from aether_widgets._base.errors import CycleError, InputError
from aether_widgets._base.numbers import brief, describe, digits
from aether_widgets._base.work import Progress, Work, finish, reported_as
from aether_widgets._engine.history.seeker import CACHE_BYTES
from aether_widgets._engine.history.timeline import Timeline, odometer_at
from aether_widgets._engine.measurements import (
    column_names,
    measure_step,
    measure_steps,
)
from aether_widgets._engine.names import title_of
from aether_widgets._engine.quantities import require_quantity
from aether_widgets._engine.setup import make_setup
from aether_widgets._engine.snapshots import Snapshot, snapshot_at
from aether_widgets._engine.storage.cells import Point
from aether_widgets._engine.storage.integers import MEMORY_LIMIT, Array
from aether_widgets._files.disk import FilePath, as_path, open_to_read
from aether_widgets._files.run_format import Bookmark
from aether_widgets._files.run_reading import Refusal, read_run
from aether_widgets._files.run_writing import write_run
from aether_widgets._files.tables import Table, table_of
from aether_widgets._rules.answers import RuleFunction
from aether_widgets._rules.parameters import Value, values_of
from aether_widgets._rules.rule import RuleLike


class AsLoaded(NamedTuple):
    """How a run stood in the file that it was loaded from."""

    reached: int
    bookmark: Bookmark | None  # what was on screen, if a panel saved it


class Run:
    """Computes steps when they are asked for: `run[3]`, `run[2:5]`, `for grid in run`.

    `rule` is a name such as "aether", "life", "B36/S23", "rule30" or "forest-fire", a function
    `rule(value, neighbours)`, `next_state(function)` or `whole_grid(function)`. `seed` is the value
    at the origin, an array, a dict of arrays for a model with fields, or a function `start(rng)`
    that returns one of those. The grid is infinite, in `dims` dimensions (2 unless the rule or the
    seed says otherwise). A function is copied, with all that it reads, so changing a constant
    afterwards does not change the run. `params` sets its further arguments, and `random_seed`
    decides how its chances fall.

    With `edges="wrap"`, `"wall"` or `"sink"` it is finite: the array itself, or of the given
    `shape`. A `Grid` as the seed brings its edges, its background and its neighbourhood, unless
    others are given. A sharing rule's `neighbourhood` is "von-neumann", "moore", "hexagonal" or a
    list of offsets.

    `memory_limit` bounds the bytes for computing one step, and `cache_bytes` those for the steps
    that are kept. An odometer keeps up to 50% more.
    """

    _as_loaded: AsLoaded | None = None

    def __init__(
        self,
        rule: RuleLike,
        seed: SeedLike,
        dims: int | None = None,
        *,
        edges: str | None = None,
        shape: Point | None = None,
        background: int | None = None,
        neighbourhood: str | Iterable[Point] | None = None,
        params: Mapping[str, Value] | None = None,
        random_seed: int = 0,
        memory_limit: int = MEMORY_LIMIT,
        cache_bytes: int = CACHE_BYTES,
    ) -> None:
        memory_limit, cache_bytes = checked_limits(memory_limit, cache_bytes)
        setup = make_setup(
            *(rule, as_seed(seed), dims, edges, shape, memory_limit),
            *(params, random_seed, background, neighbourhood),
        )
        self._timeline = Timeline(setup, memory_limit, cache_bytes)

    @property
    def _bookmark(self) -> Bookmark | None:
        return self._as_loaded.bookmark if self._as_loaded else None

    @property
    def _bookmark_to_save(self) -> Bookmark | None:
        """A run that has been carried on should open at its new step instead."""
        return (
            None if self._as_loaded and self.reached > self._as_loaded.reached else self._bookmark
        )

    @property
    def rule(self) -> RuleLike:
        return self._timeline.setup.rule.as_given

    @property
    def seed(self) -> Any:
        """A number or an array, or a dict of arrays. Of a function, it is what that returned."""
        setup = self._timeline.setup
        return dict(setup.seed_by_field) or setup.seed

    @property
    def dims(self) -> int:
        return self._timeline.setup.dims

    @property
    def edges(self) -> str | None:
        return self._timeline.setup.edges

    @property
    def shape(self) -> Point | None:
        """The shape of a finite grid."""
        return self._timeline.setup.shape

    @property
    def params(self) -> dict[str, Value]:
        """The value of each parameter of the rule, and of a seed that is a function."""
        return values_of(self._timeline.setup.parameters)

    @property
    def background(self) -> int:
        return self._timeline.setup.background

    @property
    def neighbourhood(self) -> str | list[Point] | None:
        """A name, or a list of offsets. A `whole_grid` rule has none."""
        rule = self._timeline.setup.rule
        return rule.lattice.as_argument if rule.obeys_edges else None

    @property
    def random_seed(self) -> int:
        return self._timeline.setup.random_seed

    @property
    def reached(self) -> int:
        """The furthest step computed so far."""
        return self._timeline.reached

    @property
    def memory_limit(self) -> int:
        """Raise it to carry on after a `MemoryLimitError`."""
        return self._timeline.memory_limit

    @memory_limit.setter
    def memory_limit(self, limit: int) -> None:
        self._timeline.set_memory_limit(as_integer(limit, "memory_limit", 1))

    def final(self, max_steps: int | None = None) -> Grid:
        """The first grid that the next step leaves unchanged.

        Raises `CycleError` if the run repeats instead, and `StepLimitError` if it is still
        changing after `max_steps`.
        """
        limit = None if max_steps is None else as_integer(max_steps, "max_steps", 0)
        return self[finish(self._timeline.final(limit))]

    def explain(self, step: int, cell: int | Point) -> Explanation | NextStateExplanation:
        """How the cell at these offsets gets from `step` to `step + 1`."""
        grid = self[as_integer(step, "step")]
        point = as_integers(cell, f"A cell of a {self.dims}D grid", self.dims)
        return explain_cell(self._timeline.setup, grid._cells, grid.step, point)

    def measure(
        self, steps: Iterable[int] | None = None, *, measures: Measures | None = None
    ) -> Table:
        """The total, peak, width, cells changed and cells in each state, at `steps` or every step.

        `measures` adds columns: it maps each name to a function of the step's grid.
        """
        timeline, setup = self._timeline, self._timeline.setup
        names = column_names(setup)
        own = checked_measures(measures, names)
        chosen = self._listed(steps)

        def rows_with_own() -> Work[list[tuple[Any, ...]]]:
            rows: list[tuple[Any, ...]] = []
            for step in chosen:
                progress = Progress("Measuring", len(rows), len(chosen))
                row = yield from reported_as(progress, measure_step(timeline, step))
                grid = self[step]
                rows.append((*row.columns(setup), *(measure(grid) for measure in own.values())))
            return rows

        if own:
            rows = finish(rows_with_own())
        else:
            rows = [row.columns(setup) for row in finish(measure_steps(timeline, chosen))]
        return table_of([*names, *own], rows)._made_by(setup.rule.name)

    def stack(
        self, steps: Iterable[int] | None = None, show: str = "value", *, modulus: int = 2
    ) -> Stack:
        """These steps, or every step, aligned in one box. `show` names a view, such as "change"."""
        require_quantity(show, self._timeline.setup.rule)  # before the run is computed
        return finish(gather_stack(self._timeline, self._listed(steps), show, modulus))

    def odometer(self, step: int | None = None) -> Grid:
        """All that each cell has given before `step`, or by the end of the run."""
        timeline, setup = self._timeline, self._timeline.setup
        setup.rule.as_sharing("The odometer")
        if step is None:
            step = finish((timeline.counting if timeline.end is None else timeline).final())
        step = as_integer(step, "step", 0)
        cells = finish(odometer_at(timeline, step))
        title = f"Odometer of {title_of(setup, step)}"
        snapshot = Snapshot(cells, title, "odometer", timeline.memory_limit)
        return Grid(replace(snapshot, is_hexagonal=setup.rule.is_hexagonal), step)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file from which `load` carries on at the furthest step computed."""
        finish(write_run(self._timeline, path, self._bookmark_to_save))

    @overload
    def __getitem__(self, step: int) -> Grid: ...
    @overload
    def __getitem__(self, step: slice) -> Sequence[Grid]: ...
    def __getitem__(self, step: int | slice) -> Grid | Sequence[Grid]:
        if isinstance(step, slice):
            return _Grids(self, self._range(step))
        step = as_integer(step, "A step")
        if step < 0:
            count = self.final().step + 1
            if step < -count:
                raise IndexError(f"This run has only {count:,} grids, so no step {brief(step)}.")
            step += count
        return Grid(Snapshot.of_step(self._timeline, step, finish(self._timeline.cells_at(step))))

    def __iter__(self) -> Iterator[Grid]:
        """From step 0 to the final step."""
        timeline = self._timeline
        for step in itertools.count():
            grid = Grid(finish(snapshot_at(timeline, step)))
            if timeline.final_step is not None and step > timeline.final_step:
                return
            if timeline.cycle and step >= sum(timeline.cycle):
                raise CycleError(*timeline.cycle)
            yield grid

    def __repr__(self) -> str:
        name, seed = self._timeline.setup.rule.name, seed_repr(self._timeline.setup.seed)
        finite = f", edges={self.edges!r}, shape={self.shape}" if self.edges else ""
        tuning = "".join(f", {key}={value!r}" for key, value in self._timeline.setup.tuning.items())
        return f"Run({name!r}, {seed}, dims={self.dims}{finite}{tuning})"

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the recipe, and computes the steps that it needs."""
        timeline = self._timeline
        limits: dict[str, Any] = {
            "memory_limit": timeline.memory_limit,
            "cache_bytes": timeline.cache_bytes,
        }
        return partial(Run, **timeline.setup.arguments(), **limits), ()

    def _listed(self, steps: Iterable[int] | None) -> Sequence[int]:
        if steps is None:
            return range(self.final().step + 1)
        if not isinstance(steps, Iterable):
            raise InputError(
                f"steps must list the steps, as range(10) does, not {describe(steps)}."
            )
        return as_integers(steps, "steps", lowest=0)

    def _range(self, steps: slice) -> range:
        """The run is computed to its end only if the slice is open there, or counts from there."""
        start, stop, stride = slice_parts(steps)
        lowest = 0 if stride > 0 else -1

        def place(given: int | None, is_upper: bool) -> int:
            if given is None:
                return self.final().step + 1 + lowest if is_upper else lowest
            return given if given >= 0 else max(self.final().step + 1 + given, lowest)

        return range(place(start, stride < 0), place(stop, stride > 0), stride)


def run_of(timeline: Timeline) -> Run:
    """A `Run` that shares what the timeline has computed."""
    run = Run.__new__(Run)
    run._timeline = timeline
    return run


def checked_limits(memory_limit: int, cache_bytes: int) -> tuple[int, int]:
    return as_integer(memory_limit, "memory_limit", 1), as_integer(cache_bytes, "cache_bytes", 0)


def seed_repr(seed: int | Array) -> str:
    return f"<array {seed.shape}>" if isinstance(seed, np.ndarray) else digits(seed)


class _Grids(Sequence[Grid]):
    """A slice of a run. It holds no grids, so it may be as long as the run."""

    def __init__(self, run: Run, steps: range) -> None:
        self._run, self._steps = run, steps

    def __len__(self) -> int:
        return len(self._steps)

    def __getitem__(self, index: Any) -> Any:
        chosen = self._steps[index]
        return _Grids(self._run, chosen) if isinstance(chosen, range) else self._run[chosen]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __repr__(self) -> str:
        return f"<the grids of {self._run!r} at steps {self._steps}>"


def load(
    path: FilePath,
    rule: RuleFunction | None = None,
    *,
    memory_limit: int = MEMORY_LIMIT,
    cache_bytes: int = CACHE_BYTES,
) -> Run:
    """Opens a file written by `Run.save`. If the run had your own rule, pass that as `rule`."""

    def function_named(name: str | None) -> RuleFunction | None:
        if name is None and rule is not None:
            raise Refusal("uses a built-in rule, so pass no rule")
        if name is not None and not callable(rule):
            raise Refusal(
                f"was made with a custom rule named {describe(name)}. "
                "In Python, pass that function: load(path, rule=...)"
            )
        return rule

    limits = checked_limits(memory_limit, cache_bytes)
    with open_to_read(path) as file:
        saved = finish(read_run(file, as_path(path).name, function_named, *limits))
    run = run_of(saved.timeline)
    run._as_loaded = AsLoaded(run.reached, saved.bookmark)
    return run
