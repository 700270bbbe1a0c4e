"""Steps a plain array, of which it assumes no symmetry."""

import math
import operator
import time
from abc import ABC, abstractmethod

import numpy as np

from aether_widgets._base.work import Work
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.stepping.answering import Questions, answerer_for
from aether_widgets._engine.stepping.compiled.kernels import LOOK_UP, PATH_LOOP, WORD
from aether_widgets._engine.stepping.compiled.look_up import LANES, look_up
from aether_widgets._engine.stepping.dense_table import UNSETTLED, base_for
from aether_widgets._engine.stepping.gifts import beyond_idle
from aether_widgets._engine.stepping.path_grid import Ending, PathGrid, room_for
from aether_widgets._engine.stepping.turns import take_turns
from aether_widgets._engine.storage.box import Box
from aether_widgets._engine.storage.cells import Block, Cells, Point
from aether_widgets._engine.storage.integers import (
    Array,
    cell_bytes,
    is_real,
    joined,
    narrowed,
    parts_of,
    peak_of,
    raised,
    require_memory,
    type_holding,
)
from aether_widgets._rules.neighbourhood import Offset
from aether_widgets._rules.paths.tree import ceilings_for
from aether_widgets._rules.whole_grid import GridFunction

_ARRAYS_IN_A_STEP = 6  # beside the outcomes
_FEWEST_CELLS_FOR_A_TABLE = 2000


class BoxStepper(ABC):
    """Takes one step at a time."""

    def __init__(self, setup: Setup, box: Box, step: int, memory_limit: int) -> None:
        self.step, self.met_chance = step, False
        self._setup, self._box, self._odometer = setup, box, box.odometer
        self._memory_limit = memory_limit

    def advance(self, steps: int) -> Work[bool]:
        new, met_chance = yield from self._next_cells()
        self.met_chance |= met_chance
        if not met_chance and _are_same(new, self._box):
            return True
        if self._odometer and new.odometer:
            self._odometer, new = self._odometer.plus(new.odometer), new.with_odometer(None)
        self._box = new
        self.step += 1
        return False

    def cells(self) -> Cells:
        return self._box

    def odometer(self) -> Cells | None:
        return self._odometer

    @abstractmethod
    def _next_cells(self) -> Work[tuple[Box, bool]]:
        """Computes the next step's cells, and says whether chance had a say in them.

        Their odometer, if they have one, counts this step alone.
        """

    def _box_of(self, parts: list[Array], block: Block) -> Box:
        parts = [part if part.itemsize == 1 else narrowed(part) for part in parts]
        values = joined(parts, self._setup.rule.states.field_names)
        return Box(values, block.corner, self._box.edges)


class CellStepper(BoxStepper):
    """Takes many steps at a time on a `PathGrid` where it can, and otherwise one on NumPy."""

    def __init__(self, setup: Setup, box: Box, step: int, memory_limit: int) -> None:
        super().__init__(setup, box, step, memory_limit)
        self._rule = setup.rule.cell_by_cell()
        self._neighbours = self._rule.neighbours_in(box.dims)
        self._grid: PathGrid | None = None  # while there is one, it has the cells
        self._collected: Box | None = None

    def advance(self, steps: int) -> Work[bool]:
        while grid := self._grid or self._laid_out():
            self._grid = grid
            taken, ending, met_chance = yield from grid.advance(self.step, steps)
            self.step += taken
            self.met_chance |= met_chance
            self._collected = None if taken else self._collected
            if ending is Ending.OUTGROWN:
                self._drop_grid()
            if taken or ending is Ending.RESTED:
                return ending is Ending.RESTED
            if ending is Ending.OUTGROWN:
                break
        began, is_for_paths = time.perf_counter(), self._is_for_paths()
        is_at_rest = yield from super().advance(steps)
        if is_for_paths and self._rule.logic.has_paths:
            PATH_LOOP.note_numpy_work(WORD, time.perf_counter() - began)
        return is_at_rest

    def cells(self) -> Box:
        if not self._grid:
            return self._box
        self._collected = self._collected or self._grid.cells()
        return self._collected

    def odometer(self) -> Cells | None:
        since = self._grid.counted() if self._grid else None
        return self._odometer.plus(since) if self._odometer and since else self._odometer

    def _drop_grid(self) -> None:
        self._box, self._odometer, self._grid = self.cells(), self.odometer(), None

    def _is_for_paths(self) -> bool:
        return True

    def _laid_out(self) -> PathGrid | None:
        box, count, far = self._box, len(self._neighbours), self._setup.start.far_value
        if not (PATH_LOOP.are_in_use and self._rule.logic.has_paths and self._is_for_paths()):
            return None
        sizes = [peak_of(part) + abs(far) for part in parts_of(box.values) if not is_real(part)]
        if self._rule.shares:
            sizes += map(abs, self._rule.as_sharing().idle_gifts(box.dims, far))
        peak = max(sizes, default=0)
        fits = room_for(self._setup, box)[1] <= min(self._memory_limit, 2**31)
        if not fits or peak > ceilings_for(count)[-1]:
            return None
        paths, kernel = self._rule.paths(count, peak), PATH_LOOP.for_width(WORD)
        if not (paths and kernel):
            return None
        self._collected = box
        return PathGrid(self._setup, box, paths, kernel, counts=self._odometer is not None)

    def _make_room(self, block: Block, parts: int, bytes_for_a_number: int) -> None:
        needed = math.prod(block.shape) * (parts + _ARRAYS_IN_A_STEP) * bytes_for_a_number
        require_memory(needed, self._memory_limit, "The next step")

    def _surrounded(self, block: Block) -> Array:
        """The block's cells, and around them all that the outermost ones see."""
        box, reach = self._box, self._neighbours.reach
        if not box.is_among_zeros:
            return np.pad(box.values, reach, "wrap" if box.edges == "wrap" else "symmetric")
        # `np.pad` would put NumPy's zeros among Python's integers.
        corner = tuple(first - reach for first in block.corner)
        return box.block(corner, tuple(side + 2 * reach for side in block.shape))

    def _inputs(self, surrounded: Array) -> list[Array]:
        """Views of each cell's numbers, and then of each neighbour's."""
        reach, dims = self._neighbours.reach, surrounded.ndim
        return [
            part[
                tuple(
                    slice(reach + move, side - reach + move)
                    for move, side in zip(offset, surrounded.shape, strict=True)
                )
            ]
            for offset in ((0,) * dims, *self._neighbours.offsets)
            for part in parts_of(surrounded)
        ]

    def _questions(self, surrounded: Array, block: Block) -> Questions:
        inputs = self._inputs(surrounded)
        return Questions(inputs, block.coordinates(), self.step, self._setup.random_seed)


class SharingStepper(CellStepper):
    """Allows an empty cell to give to empty ones."""

    def add_one(self, place: Point) -> None:
        """To the cell with this index in a finite grid."""
        self._collected = None
        if not (self._grid and self._grid.add_one(place)):
            self._drop_grid()
            grain = np.zeros(self._box.values.shape, np.int8)
            grain[place] = 1
            self._box = self._box.plus(Box(grain, self._box.corner, self._box.edges))

    def take_odometer(self) -> list[int]:
        """Its numbers other than 0. It then begins again."""
        if self._grid and self._odometer and not self._odometer.peak:
            return self._grid.take_counts()
        self._drop_grid()
        assert self._odometer
        given, self._odometer = self._odometer.values, self._odometer.plus(self._odometer, -1)
        return list(given[given != 0].tolist())

    def _next_cells(self) -> Work[tuple[Box, bool]]:
        box, neighbours = self._box, self._neighbours
        block = Block(*box.padded(2 * neighbours.reach))
        largest = box.peak * 2 * len(neighbours)
        self._make_room(block, 2 * len(neighbours), cell_bytes(type_holding(largest), largest))
        surrounded = raised(self._surrounded(block), self._setup.start.far_value)
        with answerer_for(self._rule, box.dims) as answerer:
            gifts, had_odds = yield from answerer.outcomes(self._questions(surrounded, block))
        gifts = beyond_idle(gifts, self._setup)
        dtype = type_holding(box.peak + 2 * len(neighbours) * max(map(peak_of, gifts)))
        gifts = [amounts.astype(dtype, copy=False) for amounts in gifts]
        given = sum(gifts[1:], gifts[0])
        new = block.values(box).astype(dtype) - given
        for way, offset in enumerate(neighbours.offsets):
            new += self._received(offset, gifts[neighbours.opposite(way)], gifts[way])
        counted = Box(given, block.corner, box.edges) if self._odometer else None
        return self._box_of([new], block).with_odometer(counted), bool(had_odds.any())

    def _received(self, offset: Offset, incoming: Array, outgoing: Array) -> Array:
        """From the neighbour at one offset. A wall gives back what it is given."""
        if self._box.edges == "wrap":
            return np.roll(incoming, np.negative(offset), range(len(offset)))
        received = outgoing.copy() if self._box.edges == "wall" else np.zeros_like(outgoing)
        receivers, givers = (
            tuple(slice(max(sign * move, 0), min(sign * move, 0) or None) for move in offset)
            for sign in (-1, 1)
        )
        received[receivers] = incoming[givers]
        return received


class StateStepper(CellStepper):
    """Where there is a dense table, a kernel settles the cells that it can, and NumPy the rest."""

    def _is_for_paths(self) -> bool:
        box = self._box
        is_large = box.values.size >= _FEWEST_CELLS_FOR_A_TABLE and box.values.shape[-1] >= LANES
        return not (self._rule.takes_turns or (is_large and self._fits_a_table()))

    def _fits_a_table(self) -> bool:
        states = self._rule.states
        base = base_for(1 + len(self._neighbours), states.size) if states.is_one_integer else 0
        if states.size or not base:
            return bool(base)
        lowest, highest = self._box.extremes
        return lowest >= 0 and highest < base

    def _next_cells(self) -> Work[tuple[Box, bool]]:
        box, block = self._box, Block(*self._box.padded(self._neighbours.reach))
        self._make_room(block, 1, cell_bytes(box.values.dtype, self._rule.states.size or box.peak))
        if self._rule.takes_turns:
            self._make_room(block, len(self._neighbours), 8)
            parts, met_chance = yield from take_turns(self._setup, box, self.step)
        else:
            parts, met_chance = yield from self._next_values(block)
        return self._box_of(parts, block), met_chance

    def _next_values(self, block: Block) -> Work[tuple[list[Array], bool]]:
        surrounded, began = self._surrounded(block), time.perf_counter()
        with answerer_for(self._rule, surrounded.ndim) as answerer:
            table = answerer.table() if self._fits_a_table() else None
            suits_kernel = table and surrounded.dtype == np.int8 and block.shape[-1] >= LANES
            kernel = LOOK_UP.for_width(surrounded.dtype) if suits_kernel else None
            if not (kernel and table):
                questions = self._questions(surrounded, block)
                parts, had_odds = yield from answerer.outcomes(questions, table)
                if suits_kernel and surrounded.size >= _FEWEST_CELLS_FOR_A_TABLE:
                    LOOK_UP.note_numpy_work(surrounded.dtype, time.perf_counter() - began)
                return parts, bool(had_odds.any())

            new, met_chance, is_settled = look_up(
                kernel, surrounded, block, self._setup, self.step, table
            )
            if is_settled:
                return [new], met_chance
            at = np.unravel_index(np.flatnonzero(new == UNSETTLED), new.shape)
            inputs = [values[at] for values in self._inputs(surrounded)]
            coordinates = list(map(operator.add, at, block.corner))
            questions = Questions(inputs, coordinates, self.step, self._setup.random_seed)
            [rest], had_odds = yield from answerer.outcomes(questions, table)
        new = new.astype(rest.dtype, copy=False)
        new[at] = rest
        return [new], met_chance or bool(had_odds.any())


class WholeGridStepper(BoxStepper):
    """Hands all the cells to the user's function."""

    def __init__(
        self, function: GridFunction, setup: Setup, box: Box, step: int, memory_limit: int
    ) -> None:
        super().__init__(setup, box, step, memory_limit)
        self._function = function

    def _next_cells(self) -> Work[tuple[Box, bool]]:
        box, parts = self._box, parts_of(self._box.values)
        require_memory(box.values.size * 8 * 4 * len(parts), self._memory_limit, "The next step")
        yield None
        parts, used_chance, _ = self._function.next_grid(parts, self.step, self._setup.random_seed)
        return self._box_of(list(map(narrowed, parts)), Block(*box.bounds)), used_chance


def _are_same(first: Box, second: Box) -> bool:
    """A sample of the rows nearly always shows that they are not."""
    return first.bounds == second.bounds and all(
        np.array_equal(first.values[::gap], second.values[::gap]) for gap in (16, 1)
    )
