"""Steps a rule that says what each cell becomes."""

import math

import numpy as np

from aether_widgets._base import Work
from aether_widgets._engine.stepping.rule_asker import RuleAsker
from aether_widgets._engine.storage.box import Box
from aether_widgets._engine.storage.cells import Cells
from aether_widgets._engine.storage.integers import Array, narrowed, require_memory
from aether_widgets._engine.storage.section import Block
from aether_widgets._rules import NextStateRule, neighbour_offsets

_BYTES_PER_CELL = 12  # a dozen temporary arrays of small states


class StateStepper:
    """Gives the rule shifted views of one array: to its array form at once, or cell by cell."""

    def __init__(self, rule: NextStateRule, box: Box, step: int, memory_limit: int) -> None:
        self.step = step
        self._rule, self._box, self._memory_limit = rule, box, memory_limit
        self._asker = RuleAsker(rule)
        self._offsets = neighbour_offsets(rule.neighbourhood, box.dims)

    def advance(self, steps: int) -> Work[bool]:
        box, array_values = self._box, self._rule.array_values
        corner, shape = box.padded(1)
        if array_values:
            require_memory(math.prod(shape) * _BYTES_PER_CELL, self._memory_limit, "The next step")
        else:
            self._asker.make_room(math.prod(shape), box, self._memory_limit)
        values = box.block(corner, shape)
        surrounded = _with_ring(box)
        neighbours = [
            surrounded[
                tuple(slice(1 + m, 1 + m + side) for m, side in zip(move, shape, strict=True))
            ]
            for move in self._offsets
        ]
        if array_values:
            new = array_values(values, neighbours)
        else:
            [new] = yield from self._asker.ask(
                [values, *neighbours], Block(corner, shape).coordinates(), self.step
            )
        if np.array_equal(new, values):
            return True
        self._box = Box(narrowed(new), corner, box.edges)
        self.step += 1
        return False

    def cells(self) -> Cells:
        return self._box

    def odometer(self) -> None:
        """Here no cell gives anything."""


def _with_ring(box: Box) -> Array:
    """The cells to be stepped, and around them the ring of what the outermost ones see."""
    if not box.is_among_zeros:
        return np.pad(box.values, 1, "wrap" if box.edges == "wrap" else "edge")
    corner, shape = box.padded(1)  # `np.pad` would put NumPy's zeros among Python's integers
    return box.block(tuple(c - 1 for c in corner), tuple(n + 2 for n in shape))
