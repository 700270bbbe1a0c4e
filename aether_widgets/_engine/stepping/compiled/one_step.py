"""Writes one step over a range of blocks, in one pass. `NumpyBackend` is its readable twin.

A block receives as soon as all its neighbours have given, and no neighbour is more than `lag`
blocks away. So the gifts fit in a small ring, which stays in the cache. Each slot of the ring has a
plane for each direction, and one of zeros for neighbours that are not stored.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir

from aether_widgets._engine.stepping.compiled.backend import (
    CHUNK_BLOCKS,
    Arguments,
    vectors_in_slot,
)
from aether_widgets._engine.stepping.compiled.instructions import INDEX, Code, Memory, Variable
from aether_widgets._engine.stepping.workspace import counted
from aether_widgets._engine.storage.layout import OUTSIDE
from aether_widgets._rules.array_form import ArrayForm
from aether_widgets._rules.neighbourhood import von_neumann

_ENTRY = ir.IntType(32)


class Findings(NamedTuple):
    """What a sweep saw. Those of several sweeps combine by taking the highest of each field."""

    minus_first_active: Any  # of the blocks that changed, or that added to their counter
    end_of_active: Any
    has_changed: Any
    peak: Any  # before the step
    touched_rim: Any


class OneStep:
    """`cells` and `counter` each have two addresses: of this step, and of the next."""

    def __init__(
        self,
        code: Code,
        form: ArrayForm,
        dims: int,
        vector: Any,
        given: Arguments,
        cells: tuple[Any, Any],
        counter: tuple[Any, Any],
    ) -> None:
        old, new = cells
        self._code, self._form, self._vector, self._given = code, form, vector, given
        self._across = len(von_neumann(dims - 1))  # the directions that lead to another row
        self._planes = form.planes(dims)
        cell_bytes = vector.element.width // 8
        self._old_cells = Memory(code, old, vector.element)
        self._left, self._old, self._right = (
            Memory(code, old + shift * cell_bytes, vector) for shift in (-1, 0, 1)
        )
        self._new = Memory(code, new, vector)
        self._is_counting = counter[0] != 0
        self._old_digits, self._new_digits = (Memory(code, address, vector) for address in counter)
        self._background, self._idle = (
            number.in_every_lane(vector) for number in (given.background, given.idle)
        )
        self._sources = Memory(code, given.sources, INDEX)
        self._slot_bytes = vectors_in_slot(self._planes) * vector.count * cell_bytes
        self._zones = Memory(code, given.zones, ir.VectorType(ir.IntType(8), vector.count))
        self._peak, self._activity, self._on_rim = (Variable(code, 0, vector) for _ in range(3))

    def write(self, first: Any, end: Any) -> Findings:
        code, lag = self._code, self._given.lag
        self._copy_to_ghosts(first - 2 * lag - 1, end + 2 * lag + 1)
        lowest, beyond = 1 - self._given.overhang, self._given.blocks - 1 + self._given.overhang
        next_to_give = Variable(code, np.maximum(first - lag, lowest))
        first_active, end_of_active = Variable(code, self._given.blocks), Variable(code, 0)
        changes = Variable(code, 0, self._vector)
        with code.for_range(first, end, CHUNK_BLOCKS) as start:
            stop = np.minimum(start + CHUNK_BLOCKS, end)
            self._give_up_to(np.minimum(stop + lag, beyond), next_to_give)
            self._activity.value = 0
            with code.for_range(start, stop) as block:
                self._receive(block)
            changes.value = changes.value | self._activity.value
            with code.when(self._is_counting), code.for_range(start, stop) as block:
                self._count(block)
            with code.when(self._activity.value.any()):
                first_active.value = np.minimum(first_active.value, start)
                end_of_active.value = stop
        seen = changes.value.any(), self._peak.value.max(), self._on_rim.value.any()
        return Findings(-first_active.value, end_of_active.value, *map(code.index, seen))

    def _give_up_to(self, stop: Any, next_to_give: Variable) -> None:
        """On a grid that wraps, a position beyond one end stands for a block at the other."""
        code, count = self._code, self._given.blocks - 2
        with code.repeat() as go_on_while:
            start = next_to_give.value
            go_on_while(start < stop)
            to_block = count * (start < 1) - count * (start > count)
            next_to_give.value = np.minimum(stop, count + 1 - to_block)
            with code.for_range(start, next_to_give.value) as position:
                self._give(position, position + to_block)

    def _give(self, position: Any, block: Any) -> None:
        value = self._old[block]
        neighbours = [
            self._old[self._entry(self._given.beside, block * self._across + direction)]
            for direction in range(self._across)
        ]
        neighbours += [self._left[block], self._right[block]]
        peak = np.maximum(self._peak.value, self._form.peak_at(value, neighbours))
        self._peak.value = np.where(self._zones[block] != OUTSIDE, peak, self._peak.value)
        amounts = self._form.gifts_on(self._background, self._idle, value, neighbours)
        for plane in range(self._planes):
            self._slot(position)[plane] = amounts[plane]

    def _receive(self, block: Any) -> None:
        def gift(position: Any, direction: int) -> Any:
            return self._slot(position)[direction % self._planes]

        outgoing = [gift(block, direction) for direction in range(self._across + 2)]
        leftward, rightward = self._across, self._across + 1
        incoming = [
            gift(block - 1, rightward).joined(outgoing[rightward], self._vector.count - 1),
            outgoing[leftward].joined(gift(block + 1, leftward), 1),
        ]
        for direction in range(self._across):
            further = self._sources[block * self._across + direction]
            incoming.append(self._slot(block, further)[0])
        zone = self._zones[block]
        change = (sum(incoming) - sum(outgoing)) * (zone != OUTSIDE)
        self._new[block] = self._old[block] + change
        self._activity.value = self._activity.value | change
        self._on_rim.value = self._on_rim.value | change & zone.widened(self._vector)

    def _count(self, block: Any) -> None:
        slot, directions = self._slot(block), range(self._across + 2)
        given = sum(slot[direction % self._planes] for direction in directions)
        given = given * (self._zones[block] != OUTSIDE)
        low, high = block, block + self._given.blocks
        digits = counted(self._old_digits[low], self._old_digits[high], given)
        self._new_digits[low], self._new_digits[high] = digits
        self._activity.value = self._activity.value | given

    def _copy_to_ghosts(self, first: Any, end: Any) -> None:
        """For the blocks that this sweep reads. Where two workers overlap, they write the same."""
        code, given, cells = self._code, self._given, self._old_cells
        count = given.blocks - 2
        turns = code.index(given.overhang > 0)
        with code.for_range(-turns, turns + 1) as turn:
            low, high = (
                self._entry(given.ghosts_before, np.minimum(np.maximum(at, 0), given.blocks))
                for at in (first + turn * count, end + turn * count)
            )
            with code.for_range(low, high) as ghost:
                cells[self._entry(given.ghosts, ghost)] = cells[self._entry(given.mirrored, ghost)]

    def _slot(self, position: Any, bytes_further: Any = 0) -> Memory:
        offset = (position * self._slot_bytes + bytes_further) & self._given.ring_mask
        return Memory(self._code, self._given.ring + offset, self._vector)

    def _entry(self, table: Any, index: Any) -> Any:
        return self._code.index(Memory(self._code, table, _ENTRY)[index])
