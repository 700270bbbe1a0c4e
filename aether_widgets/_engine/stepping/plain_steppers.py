"""Steps a plain array: by looking up each cell's answer, or by a function of the whole grid."""

import math
import operator
import time
from abc import ABC, abstractmethod
from functools import reduce

import numpy as np

from aether_widgets._base.work import Work
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.stepping.answer_table import (
    UNSETTLED,
    AnswerTable,
    AnswerTables,
    DirectIndex,
)
from aether_widgets._engine.stepping.compiled.kernels import LOOK_UP
from aether_widgets._engine.stepping.compiled.look_up import LANES, look_up
from aether_widgets._engine.stepping.workspace import choose_width
from aether_widgets._engine.storage.box import Box
from aether_widgets._engine.storage.cells import Block, Cells, Region
from aether_widgets._engine.storage.integers import (
    MEMORY_LIMIT,
    Array,
    cell_bytes,
    exact_plus,
    narrowed,
    peak_of,
    raised,
    require_memory,
    type_holding,
)
from aether_widgets._rules.array_form import Stepping
from aether_widgets._rules.neighbourhood import von_neumann
from aether_widgets._rules.whole_grid import GridFunction

_ARRAYS_IN_A_STEP = 6  # beside the outcomes
_FEWEST_CELLS_FOR_A_KERNEL = 2000


class BoxStepper(ABC):
    """Takes one step at a time. It assumes no symmetry."""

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


class TableStepper(BoxStepper):
    """Looks each cell's answer up in the run's table."""

    def __init__(
        self, tables: AnswerTables, setup: Setup, box: Box, step: int, memory_limit: int
    ) -> None:
        super().__init__(setup, box, step, memory_limit)
        self._tables, self._rule = tables, setup.rule.cell_by_cell()

    def _make_room(self, block: Block, parts: int, bytes_for_a_number: int) -> None:
        needed = math.prod(block.shape) * (parts + _ARRAYS_IN_A_STEP) * bytes_for_a_number
        require_memory(needed, self._memory_limit, "The next step")

    def _surrounded(self, block: Block) -> Array:
        """The block's cells, and around them all that the outermost ones see."""
        box, radius = self._box, self._rule.radius
        if not box.is_among_zeros:
            return np.pad(box.values, radius, "wrap" if box.edges == "wrap" else "symmetric")
        # `np.pad` would put NumPy's zeros among Python's integers.
        corner = tuple(first - radius for first in block.corner)
        return box.block(corner, tuple(side + 2 * radius for side in block.shape))

    def _inputs(self, surrounded: Array) -> list[Array]:
        """Views of each cell's value, and then of each neighbour's."""
        radius, dims = self._rule.radius, surrounded.ndim
        return [
            surrounded[
                tuple(
                    slice(radius + move, side - radius + move)
                    for move, side in zip(offset, surrounded.shape, strict=True)
                )
            ]
            for offset in ((0,) * dims, *self._rule.neighbours_in(dims).offsets)
        ]


class SharingStepper(TableStepper):
    """Allows an empty cell to give to empty ones."""

    def _next_cells(self) -> Work[tuple[Box, bool]]:
        box, block = self._box, Block(*self._box.padded(2))
        neighbours = self._rule.neighbours_in(box.dims)
        largest = box.peak * 2 * len(neighbours)
        self._make_room(block, 2 * len(neighbours), cell_bytes(type_holding(largest), largest))
        inputs = self._inputs(self._surrounded(block))
        with self._tables.borrowed(self._memory_limit) as table:
            gifts, met_chance = yield from table.outcomes(
                box, inputs, block.coordinates(), self.step
            )
        if self._setup.start.far_value:
            gifts = np.stack(_beyond_idle(list(gifts), self._setup))
        dtype = type_holding(box.peak + 2 * len(neighbours) * peak_of(gifts))
        gifts = gifts.astype(dtype, copy=False)
        given = gifts.sum(axis=0, dtype=dtype)
        new = inputs[0].astype(dtype) - given
        for way, outgoing in enumerate(gifts):
            self._receive(
                new, *neighbours.axis_and_move(way), gifts[neighbours.opposite(way)], outgoing
            )
        cells = Box(narrowed(new), block.corner, box.edges)
        counted = Box(given, block.corner, box.edges) if self._odometer else None
        return cells.with_odometer(counted), met_chance

    def _receive(self, new: Array, axis: int, move: int, incoming: Array, outgoing: Array) -> None:
        """From the neighbour on one side. A wall gives back what it is given."""
        new, incoming, outgoing = (a.swapaxes(0, axis)[::move] for a in (new, incoming, outgoing))
        new[:-1] += incoming[1:]
        if self._box.edges == "wrap":
            new[-1:] += incoming[:1]
        elif self._box.edges == "wall":
            new[-1:] += outgoing[-1:]


class StateStepper(TableStepper):
    """A compiled kernel settles the cells that it can, and NumPy the rest."""

    def _next_cells(self) -> Work[tuple[Box, bool]]:
        box, block = self._box, Block(*self._box.padded(self._rule.radius))
        self._make_room(block, 1, cell_bytes(box.values.dtype, self._rule.states.size or box.peak))
        with self._tables.borrowed(self._memory_limit) as table:
            new, met_chance = yield from self._next_values(table, block)
        return Box(new if new.itemsize == 1 else narrowed(new), block.corner, box.edges), met_chance

    def _next_values(self, table: AnswerTable, block: Block) -> Work[tuple[Array, bool]]:
        box, surrounded, began = self._box, self._surrounded(block), time.perf_counter()
        index = table.index_for(box)
        suits_kernel = (
            isinstance(index, DirectIndex)
            and index.lowest == 0
            and surrounded.dtype == np.int8
            and block.shape[-1] >= LANES
        )
        kernel = LOOK_UP.for_width(surrounded.dtype) if suits_kernel else None
        if kernel is None:
            inputs = self._inputs(surrounded)
            [new], met_chance = yield from table.outcomes(
                box, inputs, block.coordinates(), self.step
            )
            if suits_kernel and surrounded.size >= _FEWEST_CELLS_FOR_A_KERNEL:
                LOOK_UP.note_numpy_work(surrounded.dtype, time.perf_counter() - began)
            return new, met_chance

        assert isinstance(index, DirectIndex)
        new, met_chance, is_settled = look_up(
            kernel, surrounded, block, self._setup, self.step, index, table.entries
        )
        if is_settled:
            return new, met_chance
        at = np.unravel_index(np.flatnonzero(new == UNSETTLED), new.shape)
        inputs = [values[at] for values in self._inputs(surrounded)]
        coordinates = list(map(operator.add, at, block.corner))
        [rest], met_more = yield from table.outcomes(box, inputs, coordinates, self.step)
        new = new.astype(rest.dtype, copy=False)
        new[at] = rest
        return new, met_chance or met_more


class WholeGridStepper(BoxStepper):
    """Hands all the cells to the user's function."""

    def __init__(
        self, function: GridFunction, setup: Setup, box: Box, step: int, memory_limit: int
    ) -> None:
        super().__init__(setup, box, step, memory_limit)
        self._function = function

    def _next_cells(self) -> Work[tuple[Box, bool]]:
        box = self._box
        require_memory(box.values.size * 8 * 4, self._memory_limit, "The next step")
        yield None
        values, used_chance, _ = self._function.next_grid(
            box.values, self.step, self._setup.random_seed
        )
        return Box(narrowed(values), box.corner, box.edges), used_chance


def _are_same(first: Box, second: Box) -> bool:
    """A sample of the rows nearly always shows that they are not."""
    return first.bounds == second.bounds and all(
        np.array_equal(first.values[::gap], second.values[::gap]) for gap in (16, 1)
    )


def _beyond_idle(gifts: list[Array], setup: Setup) -> list[Array]:
    """Takes off what a cell of the background gives, since it gets as much back."""
    idle = setup.rule.as_sharing().idle_gifts(setup.dims, setup.start.far_value)
    return [raised(amounts, -usual) for amounts, usual in zip(gifts, idle, strict=True)]


def gifts_in(region: Region, cells: Cells, setup: Setup, step: int) -> Work[list[Array]]:
    """What the region's cells give each neighbour, in the step from `step` to `step + 1`."""
    inputs, form = values_around(region, cells), setup.rule.as_sharing().logic.array_form
    if form is None:
        setup.rule.note_pause()
        table = AnswerTable(setup, MEMORY_LIMIT)
        gifts, _ = yield from table.outcomes(cells, inputs, region.coordinates(), step)
        return list(gifts)
    inputs = [raised(excess, setup.start.far_value) for excess in inputs]
    largest_difference = 2 * max(map(peak_of, inputs))
    dtype = choose_width(Stepping(form), cells.dims, largest_difference).dtype
    value, *neighbours = (array.astype(dtype) for array in inputs)
    return form.gifts(value, neighbours)


def given_in_one_step(cells: Cells, setup: Setup, step: int) -> Work[Box]:
    block = Block(*cells.padded(1))
    gifts = yield from gifts_in(block, cells, setup, step)
    return Box(reduce(exact_plus, _beyond_idle(gifts, setup)), block.corner, cells.edges)


def values_around(region: Region, cells: Cells) -> list[Array]:
    """The cells' own values, and then those of each neighbour."""
    here, moves = region.coordinates(), von_neumann(cells.dims).offsets
    around = (cells.seen_at(list(map(operator.add, here, move))) for move in moves)
    return [cells.seen_at(here), *around]
