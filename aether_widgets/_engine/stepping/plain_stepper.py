"""Steps a sharing rule on a plain array, for the runs that no layout of blocks can hold."""

import math
from functools import reduce

import numpy as np

from aether_widgets._base import Work
from aether_widgets._engine.stepping.rule_asker import RuleAsker
from aether_widgets._engine.storage.box import Box
from aether_widgets._engine.storage.cells import Cells
from aether_widgets._engine.storage.integers import Array, narrowed, peak_of, type_holding
from aether_widgets._engine.storage.section import Block
from aether_widgets._rules import SharingRule, opposite


class PlainStepper:
    """Assumes no symmetry, and allows an empty cell to give to empty ones."""

    def __init__(self, rule: SharingRule, box: Box, step: int, memory_limit: int) -> None:
        self.step = step
        self._box, self._odometer, self._memory_limit = box, box.odometer, memory_limit
        self._asker = RuleAsker(rule)

    def advance(self, steps: int) -> Work[bool]:
        box, block = self._box, Block(*self._box.padded(2))
        self._asker.make_room(math.prod(block.shape), box, self._memory_limit)
        values = block.values(box)
        seen = [_moved(values, opposite(way), values, box.edges) for way in range(2 * box.dims)]
        gifts = yield from self._asker.gifts([values, *seen], block.coordinates(), self.step)

        dtype = type_holding(box.peak + 2 * sum(map(peak_of, gifts)))
        gifts = [amounts.astype(dtype) for amounts in gifts]
        given = reduce(np.add, gifts)
        new = values.astype(dtype) - given
        for way, amounts in enumerate(gifts):
            new += _moved(amounts, way, gifts[opposite(way)], box.edges)
        if np.array_equal(new, values):
            return True
        if self._odometer:
            self._odometer = self._odometer.plus(Box(given, block.corner, box.edges))
        self._box = Box(narrowed(new), block.corner, box.edges)
        self.step += 1
        return False

    def cells(self) -> Cells:
        return self._box

    def odometer(self) -> Cells | None:
        return self._odometer


def _moved(array: Array, direction: int, at_wall: Array, edges: str | None) -> Array:
    """Shifts everything one cell in `direction`. Behind it, a wall supplies `at_wall`."""
    axis, forward = divmod(direction, 2)
    moved = np.roll(array, 1 if forward else -1, axis)
    behind = (*(slice(None),) * axis, 0 if forward else -1)
    if edges == "wall":
        moved[behind] = at_wall[behind]
    elif edges == "sink":
        moved[behind] = 0
    return moved
