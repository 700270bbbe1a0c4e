"""Measures consecutive steps. With an array form it does many at once, without collecting them."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from aether_widgets._base import Work
from aether_widgets._engine.stepping.array_stepper import ArrayStepper
from aether_widgets._engine.stepping.steppers import Stepper
from aether_widgets._engine.stepping.workspace import Workspace
from aether_widgets._engine.storage.cells import Cells
from aether_widgets._engine.storage.integers import PYTHON_INTS, Array, peak_of, type_holding

_CELLS_IN_A_BATCH = 500_000
_LEAST_BATCH = 4  # steps. For fewer, a batch would only cost memory.


class Measurement(NamedTuple):
    """One step of a run in five numbers."""

    step: int
    total: int
    peak: int
    width: int
    changed: int  # cells that differ from the step before


def measurement_of(step: int, cells: Cells, before: Cells) -> Measurement:
    return Measurement(step, cells.total, cells.peak, cells.width, cells.count_differences(before))


def measure_next(stepper: Stepper, most: int) -> Work[list[Measurement]]:
    """Takes some steps, and measures each. It takes none if the run is at rest."""
    while isinstance(stepper, ArrayStepper) and _batch_size(stepper.workspace()) >= _LEAST_BATCH:
        rows, rested = yield from _measure_batch(stepper, most)
        if rows or rested:
            return rows
    before = stepper.cells()
    if (yield from stepper.advance(1)):
        return []
    return [measurement_of(stepper.step, stepper.cells(), before)]


def _batch_size(workspace: Workspace) -> int:
    is_quick = workspace.values.dtype != PYTHON_INTS
    return min(_CELLS_IN_A_BATCH, workspace.memory_limit // 64) // workspace.layout.size * is_quick


def _measure_batch(stepper: ArrayStepper, most: int) -> Work[tuple[list[Measurement], bool]]:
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
    peaks = np.maximum(values.max(axis=1), -values.min(axis=1))
    columns = (
        np.arange(len(values)),
        copies.weigh(values, int(peaks.max())),
        peaks,
        workspace.placement.widths(values != 0),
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
