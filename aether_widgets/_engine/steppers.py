"""Moves cells forward: built-in rules over whole arrays, any other rule cell by cell."""

import math
import time
from typing import Protocol

import numpy as np

from aether_widgets._engine import compiled
from aether_widgets._engine.box import Box
from aether_widgets._engine.cells import Cells
from aether_widgets._engine.integers import (
    PYTHON_INTS,
    Array,
    cell_bytes,
    exact_array,
    narrowed,
    peak_of,
    require_memory,
    widened,
)
from aether_widgets._engine.workspace import Outcome, Workspace
from aether_widgets._errors import RuleError
from aether_widgets._progress import pulse
from aether_widgets._rules.custom import at_cell
from aether_widgets._rules.rule import ArrayForm, Rule

# Blocks times dims squared that a kernel handles in about 4 ms. Between such bursts the run can
# keep a checkpoint, report progress and notice Ctrl-C.
_BURST = 1_000_000
_NUMPY_BURST = 16
_CELLS_PER_PULSE = 2048
_REMEMBERED_CALLS = 30_000


class Stepper(Protocol):
    step: int

    def advance(self, steps: int) -> bool:
        """Works briefly, on at most `steps` steps. True if the next step would change nothing."""

    def cells(self) -> Cells: ...


def make_stepper(rule: Rule, cells: Cells, step: int, memory_limit: int) -> Stepper:
    if rule.array_form:
        return ArrayStepper(rule.name, rule.array_form, cells, step, memory_limit)
    assert isinstance(cells, Box)  # only rules with an array form are folded
    return PlainStepper(rule, cells, step, memory_limit)


class ArrayStepper:
    def __init__(
        self, name: str, form: ArrayForm, cells: Cells, step: int, memory_limit: int
    ) -> None:
        self.step = step
        self._form, self._memory_limit = form, memory_limit
        self._kernel = compiled.kernel_for(name, cells.dims)
        self._state: Cells | Workspace = cells

    def advance(self, steps: int) -> bool:
        if isinstance(self._state, Cells):
            is_compiled = self._kernel.is_ready(patient=False)
            self._state = Workspace(self._state, self._form, self._memory_limit, is_compiled)
        work = self._state
        burst = max(1, _BURST // (work.layout.blocks * work.dims**2))
        if work.values.dtype == PYTHON_INTS:
            return self._record(work.step_on_numpy(), work).rested
        if self._kernel.is_ready(patient=steps > 4 * _NUMPY_BURST):
            return self._record(self._kernel.advance(work, min(steps, burst)), work).rested
        began, is_example = time.thread_time(), self.step < _NUMPY_BURST < burst
        for _ in range(min(steps, _NUMPY_BURST, 1 + burst // _NUMPY_BURST)):
            outcome = self._record(work.step_on_numpy(), work)
            if outcome.rested or outcome.outgrown:
                break
        if not is_example:  # the first steps of a small grid are never worth compiling for
            self._kernel.note_slow_work(time.thread_time() - began)
        return outcome.rested

    def _record(self, outcome: Outcome, work: Workspace) -> Outcome:
        self.step += outcome.steps
        if outcome.outgrown:
            self._state = work.cells()
        return outcome

    def cells(self) -> Cells:
        return self._state if isinstance(self._state, Cells) else self._state.cells()


class PlainStepper:
    """Assumes no symmetry, and allows an empty cell to give to empty ones."""

    def __init__(self, rule: Rule, box: Box, step: int, memory_limit: int) -> None:
        self.step = step
        self._rule, self._box, self._memory_limit = rule, box, memory_limit
        self._answers: dict[tuple[int, ...], tuple[int, ...]] = {}

    def advance(self, steps: int) -> bool:
        box = self._box
        corner, shape = box.padded(2)
        per_cell = 4 * (2 * box.dims + 1) * cell_bytes(PYTHON_INTS, box.peak)
        require_memory(math.prod(shape) * per_cell, self._memory_limit, "The next step")
        if len(self._answers) > min(_REMEMBERED_CALLS, self._memory_limit // per_cell // 8):
            self._answers.clear()
        values = box.block(corner, shape)
        seen = [_moved(values, way ^ 1, values, box.edges) for way in range(2 * box.dims)]
        offsets = np.ix_(*(np.arange(c, c + n) for c, n in zip(corner, shape, strict=True)))
        gifts = plain_gifts(self._rule, [values, *seen], offsets, self.step, self._answers)

        new = widened(values, 2) if gifts.dtype != PYTHON_INTS else values.astype(object)
        if peak_of(gifts) * 8 * box.dims >= 2**63:
            new, gifts = new.astype(object), gifts.astype(object)
        for way, amounts in enumerate(gifts):
            new = new - amounts + _moved(amounts, way, gifts[way ^ 1], box.edges)
        if np.array_equal(new, values):
            return True
        self._box = Box(narrowed(new), corner, box.edges)
        self.step += 1
        return False

    def cells(self) -> Cells:
        return self._box


def plain_gifts(
    rule: Rule,
    inputs: list[Array],
    offsets: tuple[Array, ...],
    step: int,
    answers: dict[tuple[int, ...], tuple[int, ...]],
) -> Array:
    """[direction, ...]: what each cell gives, from arrays of its value and its neighbours'."""
    shape, count = inputs[0].shape, len(inputs) - 1
    table = np.stack([array.ravel() for array in inputs], axis=1)
    asked = (table != 0).any(axis=1)
    asked[asked.argmin()] = True  # one empty neighbourhood is enough to check the rule there
    indices = np.flatnonzero(asked)
    found: list[tuple[int, ...]] = []
    for start in range(0, len(indices), _CELLS_PER_PULSE):
        pulse()
        for key in map(tuple, table[indices[start : start + _CELLS_PER_PULSE]].tolist()):
            if key not in answers:
                try:
                    answers[key] = tuple(rule.gifts(key[0], key[1:]))
                except RuleError as error:
                    cell = [
                        int(np.broadcast_to(x, shape).flat[indices[len(found)]]) for x in offsets
                    ]
                    raise at_cell(error, cell, step) from error.__cause__
            found.append(answers[key])
    amounts = exact_array(found)
    gifts = np.zeros((len(table), count), amounts.dtype)
    gifts[indices] = amounts
    return gifts.T.reshape(count, *shape)


def _moved(array: Array, direction: int, at_wall: Array, edges: str | None) -> Array:
    """Shifts everything one cell in `direction`. Behind it, a wall supplies `at_wall`."""
    axis, forward = divmod(direction, 2)
    moved = np.roll(array, 1 if forward else -1, axis)
    if edges == "wall":
        behind = (*(slice(None),) * axis, 0 if forward else -1)
        moved[behind] = at_wall[behind]
    return moved
