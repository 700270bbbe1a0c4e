"""Cells laid out for the kernel that runs paths, which takes many steps in one call.

Every number has 64 bits. There is a plane for each field, for each part of an outcome, for the
draws, and for the odometer. A plane is flat, with ghost cells all around, so each neighbour lies
at a fixed distance. Ghosts copy the cells that they stand for, and so express every kind of edge.

A step has two halves. First cells are *asked*, and their outcomes go into the planes. If some have
no path, the kernel stops here, and Python fills theirs in. Then cells *move* to their next values.
Each half covers only the chunks with a flagged cell: one near a change, or left to chance.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from aether_widgets._base.numbers import divide_up
from aether_widgets._base.platform import IN_BROWSER
from aether_widgets._base.work import Work
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.stepping.answering import Questions, answerer_for
from aether_widgets._engine.stepping.compiled.path_program import PathProgram, only_answer
from aether_widgets._engine.storage.box import Box
from aether_widgets._engine.storage.cells import Block, Point
from aether_widgets._engine.storage.integers import (
    Array,
    aligned_zeros,
    is_real,
    joined,
    narrowed,
    parts_of,
    peak_of,
    raised,
)
from aether_widgets._rules.chance import row_code
from aether_widgets._rules.paths.tree import Paths, ceilings_for

CHUNK = 8  # cells, all of one row
ALL_CELLS = 2**CHUNK - 1  # a chunk's flags are the bits of a byte
LIVE, RIM = 1, 2  # zones. A change in the rim means that the pattern needs more room.
_MARGINS = {1: 256, 2: 24, 3: 6, 4: 2, 5: 1}
_NUMBERS_IN_A_BURST = 1_500_000
_INTERPRETER_SLOWNESS = 6


class Ending(IntEnum):
    """Why the kernel stopped."""

    PAUSED, RESTED, UNANSWERED, OUTGROWN = range(4)


class PathArguments(NamedTuple):
    """What the kernel is told. It sets the first six."""

    steps: Any
    met_chance: Any
    count: Any  # of the `cells` that are listed
    ending: Any
    asked: Any
    interpreted: Any
    # These change from call to call too.
    step: Any
    is_answered: Any  # so that the first step begins with its second half
    has_odds: Any
    compiled: Any  # the address of the tree's machine code, or 0
    program: Any
    registers: Any
    row_registers: Any  # each register as wide as a chunk, or 0
    # Numbers
    chunks: Any
    plane: Any  # its bytes
    fields: Any
    shares: Any
    directions: Any
    idle: Any  # all that a cell of the background gives
    random_seed: Any
    budget: Any  # of cells to ask in one call
    ghost_count: Any
    return_count: Any
    mark_count: Any
    # The addresses of planes
    values: Any
    outcomes: Any
    draws: Any
    counts: Any  # 0 if there is no odometer
    # Those of tables
    zones: Any
    spans: Any  # for each chunk, its first live cell and how many it has
    rows: Any  # for each chunk, the code of its row and its first column
    to_ask: Any
    to_move: Any
    cells: Any
    places: Any  # from a cell to each of its inputs, and backward to its draw and its outputs
    sources: Any  # in bytes, from a cell's first gift to each that it receives
    ceilings: Any
    marks: Any  # from a chunk to each that sees it, itself first
    seeing: Any  # for each mark and each set of cells, the cells there that see them
    ghosts: Any  # of the values
    returns: Any  # the gifts that come across an edge


_CHANGING = PathArguments._fields.index("chunks")


def room_for(setup: Setup, box: Box) -> tuple[Block, int]:
    """The cells that a grid would hold, and the bytes that it would take."""
    rule = setup.rule.cell_by_cell()
    neighbours, fields = rule.neighbours_in(box.dims), len(rule.states.parts)
    block = Block(*box.padded(3 * neighbours.reach + _MARGINS[box.dims]))
    *sides, length = (side + 2 * neighbours.reach for side in block.shape)
    planes = fields + (len(neighbours) if rule.shares else fields) + 5
    return block, math.prod(sides) * (length + CHUNK) * 8 * planes


@lru_cache(maxsize=8)
def _marks_for(distances: tuple[int, ...]) -> tuple[Array, Array]:
    """The tables `marks` and `seeing`. The first distance is 0."""
    seeing: defaultdict[int, Array] = defaultdict(lambda: np.zeros(ALL_CELLS + 1, np.int64))
    for far in distances:
        chunk, lanes = divmod(-far, CHUNK)
        moved = np.arange(ALL_CELLS + 1) << lanes
        seeing[chunk] |= moved & ALL_CELLS
        if lanes:
            seeing[chunk + 1] |= moved >> CHUNK
    return np.array(list(seeing), np.int64), np.array(list(seeing.values()), np.uint8)


class PathGrid:
    """Holds true values, with any background. It can be dropped whenever its work is paused."""

    def __init__(
        self, setup: Setup, box: Box, paths: Paths, kernel: Callable[[int], object], counts: bool
    ) -> None:
        self._setup, self._rule, self._kernel = setup, setup.rule.cell_by_cell(), kernel
        self._paths, self._neighbours = paths, self._rule.neighbours_in(box.dims)
        self._program: PathProgram = self._rule.learnt.setdefault(paths, PathProgram(paths))
        self._block, _ = room_for(setup, box)
        self._fields, shares = len(self._rule.states.parts), self._rule.shares
        outputs = len(self._neighbours) if shares else self._fields
        self._lay_out(planes=self._fields + outputs + 1 + counts)
        self._outcomes = self._planes[self._fields :][:outputs]
        self._draws = self._planes[self._fields + outputs]
        self._counts = self._planes[-1] if counts else None
        far, idle = setup.start.far_value, (0,)
        if shares:
            idle = self._rule.as_sharing().idle_gifts(box.dims, far)
            self._planes[0], self._outcomes[:] = far, np.array(idle, np.int64)[:, np.newaxis]
        for plane, values in zip(self._values(), parts_of(self._block.values(box)), strict=True):
            self._live(plane)[...] = raised(values, far)
        self._tables = self._make_tables()
        self._words = self._make_words(sum(idle))
        self._address = self._words.ctypes.data
        self._version, self._loaded = -1, [0, 0, 0]
        self._unanswered, self._is_answered, self._has_odds = 0, False, False

    def advance(self, step: int, most: int) -> Work[tuple[int, Ending, bool]]:
        """Gives the steps taken, why it stopped, and whether chance had a say."""
        is_answered = not self._unanswered or (yield from self._ask_python(step))
        if not (is_answered and self._paths.is_trusted):
            return 0, Ending.OUTGROWN, False
        program = self._program
        if self._version != program.version:
            self._version = program.version
            code, registers = program.code_and_registers()
            has_rows = IN_BROWSER and only_answer(self._paths.nodes)
            self._code = code, registers, registers.repeat(CHUNK) if has_rows else None
            self._loaded = [0 if part is None else part.ctypes.data for part in self._code]
        compiled, self._has_odds = program.compiled, self._has_odds or self._paths.has_odds
        self._words[:_CHANGING] = (
            *(min(most, 2**40), 0, 0, 0, 0, 0, step, self._is_answered, self._has_odds),
            *(compiled.address if compiled else 0, *self._loaded),
        )
        began = time.perf_counter()
        self._kernel(self._address)
        seconds = time.perf_counter() - began
        steps, met_chance, left, ending, asked, interpreted = self._words[:6].tolist()
        self._unanswered, self._is_answered = left, False
        if interpreted > left:
            program.note_interpreting(seconds * min(1, _INTERPRETER_SLOWNESS * interpreted / asked))
        return steps, Ending(ending), bool(met_chance)

    def cells(self) -> Box:
        far, names = self._setup.start.far_value, self._rule.states.field_names
        parts = [narrowed(raised(self._live(plane), -far)) for plane in self._values()]
        return Box(joined(parts, names), self._block.corner, self._setup.edges)

    def counted(self) -> Box | None:
        """All that each cell has given since the grid was laid out."""
        if self._counts is None:
            return None
        return Box(narrowed(self._live(self._counts)), self._block.corner, self._setup.edges)

    def take_counts(self) -> list[int]:
        """Those of `counted` that are not 0. It then begins again."""
        assert self._counts is not None
        [cells] = (self._counts != 0).nonzero()
        amounts: list[int] = self._counts[cells].tolist()
        self._counts[cells] = 0
        return amounts

    def add_one(self, place: Point) -> bool:
        """To the cell with this index in a finite grid. False if its value is at the ceiling."""
        cell = self._indices.item(place)
        if self._planes.item(0, cell) >= self._paths.ceiling:
            return False
        self._planes[0, cell] += 1
        self._tables["to_ask"][cell // CHUNK + self._tables["marks"]] = ALL_CELLS
        return True

    def _ask_python(self, step: int) -> Work[bool]:
        """False if an outcome is too large for the kernel."""
        cells = self._tables["cells"][: self._unanswered].astype(np.intp)
        inputs = [plane.take(cells + far) for far in self._distances for plane in self._values()]
        places = np.unravel_index(cells - self._guard, self._shape)
        coordinates = list(map(np.add, places, self._corner))
        questions = Questions(inputs, coordinates, step, self._setup.random_seed)
        with answerer_for(self._rule, self._setup.dims) as answerer:
            parts, had_odds = yield from answerer.outcomes(questions, paths=self._paths)
        largest = ceilings_for(len(self._neighbours))[-1]
        if any(peak_of(part) > largest for part in parts if not is_real(part)):
            return False
        for plane, part in zip(self._outcomes, parts, strict=True):
            plane[cells] = part.view(np.int64) if is_real(part) else part
        self._draws[cells[had_odds]] = -1
        self._unanswered, self._is_answered = 0, True
        self._has_odds |= bool(had_odds.any())
        return True

    def _values(self) -> list[Array]:
        pairs = zip(self._planes, self._rule.states.parts, strict=False)
        return [plane.view(np.float64) if part.is_real else plane for plane, part in pairs]

    def _lay_out(self, planes: int) -> None:
        reach, block = self._neighbours.reach, self._block
        *sides, length = (side + 2 * reach for side in block.shape)
        self._shape = (*sides, divide_up(length, CHUNK) * CHUNK)
        self._corner = tuple(first - reach for first in block.corner)
        strides = [math.prod(self._shape[axis + 1 :]) for axis in range(len(self._shape))]
        self._distances = [0, *(np.array(self._neighbours.offsets, np.int64) @ strides).tolist()]
        # Unused cells at each end, so that no load and no flag lies beyond the arrays
        self._guard = (max(map(abs, self._distances)) // CHUNK + 2) * CHUNK
        size = divide_up(math.prod(self._shape) + 2 * self._guard, 8 * CHUNK) * 8 * CHUNK
        self._planes = aligned_zeros(planes * size, np.dtype(np.int64)).reshape(planes, size)
        self._all_indices = self._shaped(np.arange(size, dtype=np.int32))
        self._indices = self._all_indices[self._inner(reach)]

    def _shaped(self, plane: Array) -> Array:
        return plane[self._guard :][: math.prod(self._shape)].reshape(self._shape)

    def _inner(self, first: int, less: int = 0) -> tuple[slice, ...]:
        return tuple(slice(first + less, first + side - less) for side in self._block.shape)

    def _live(self, plane: Array) -> Array:
        return self._shaped(plane)[self._inner(self._neighbours.reach)]

    def _make_tables(self) -> dict[str, Array]:
        size, neighbours, shares = self._planes.shape[1], self._neighbours, self._rule.shares
        zones = np.zeros(size, np.int8)
        self._live(zones)[...] = LIVE if self._setup.edges else RIM
        self._shaped(zones)[self._inner(neighbours.reach, neighbours.reach * (1 + shares))] = LIVE
        is_live = zones.reshape(-1, CHUNK) != 0
        rows, cell = np.zeros((len(is_live), 2), np.uint64), self._first_cells_of_chunks()
        inner = rows[self._guard // CHUNK :][: len(cell[-1])]
        inner[:, 0], inner[:, 1] = row_code(cell), cell[-1]
        distances = np.array(self._distances, np.int64)
        inputs = (distances[:, np.newaxis] + np.arange(self._fields) * size).ravel()
        outputs = (self._fields + np.arange(len(self._outcomes) + 1, dtype=np.int64)) * size
        opposites = [neighbours.opposite(way) for way in range(len(neighbours) * shares)]
        marks, seeing = _marks_for(tuple(self._distances))
        ceilings = [
            2**63 - 1 if p.is_real else self._paths.ceiling for p in self._rule.states.parts
        ]
        ghosts, returns = self._copies_across_edges(zones, opposites)
        return {
            "zones": zones,
            "spans": np.column_stack([is_live.argmax(axis=1), is_live.sum(axis=1)]).astype(np.int8),
            "rows": rows,
            "to_ask": is_live.any(axis=1) * np.uint8(ALL_CELLS),
            "to_move": np.zeros(len(is_live), np.int8),
            "cells": np.zeros(size + CHUNK, np.int32),
            "places": np.concatenate([outputs[-2::-1], outputs[-1:], inputs]),
            "sources": 8 * (np.array(opposites, np.int64) * size + distances[1:][: len(opposites)]),
            "ceilings": np.array(ceilings, np.int64),
            "marks": marks,
            "seeing": seeing,
            "ghosts": ghosts,
            "returns": returns,
        }

    def _first_cells_of_chunks(self) -> list[Array]:
        places = np.unravel_index(np.arange(0, math.prod(self._shape), CHUNK), self._shape)
        return [
            (x + first).astype(np.uint64) for x, first in zip(places, self._corner, strict=True)
        ]

    def _copies_across_edges(self, zones: Array, opposites: list[int]) -> tuple[Array, Array]:
        """The tables for `_PathLoop._copy`. A wall gives back what it is given."""
        edges, size, reach = self._setup.edges, self._planes.shape[1], self._neighbours.reach
        ghosts, returns = [np.zeros((0, 3), np.int64)], [np.zeros((0, 3), np.int64)]
        if edges in ("wrap", "wall"):
            seen = np.pad(self._indices, reach, "wrap" if edges == "wrap" else "symmetric")
            around = self._all_indices[tuple(map(slice, seen.shape))]
            ghost, original = (a[seen != around].astype(np.int64) for a in (around, seen))
            for start in range(0, self._fields * size, size):
                ghosts.append(np.column_stack([start + ghost, start + original, ghost // CHUNK]))
            for way, opposite in enumerate(opposites):
                receiver = ghost - self._distances[1 + way]
                source = opposite * size + original if edges == "wrap" else way * size + receiver
                rows = [size + opposite * size + ghost, size + source, receiver // CHUNK]
                returns.append(np.column_stack(rows)[zones[receiver] != 0])
        return np.concatenate(ghosts), np.concatenate(returns)

    def _make_words(self, idle: int) -> Array:
        tables, (_, size) = self._tables, self._planes.shape
        addresses = {name: table.ctypes.data for name, table in tables.items()}
        addresses["places"] += 8 * (1 + len(self._outcomes))
        arguments = PathArguments._make([0] * len(PathArguments._fields))._replace(
            chunks=size // CHUNK,
            plane=8 * size,
            fields=self._fields,
            shares=self._rule.shares,
            directions=len(tables["sources"]),
            idle=idle,
            random_seed=self._setup.random_seed,
            budget=_NUMBERS_IN_A_BURST // (self._fields * len(self._distances)),
            ghost_count=len(tables["ghosts"]),
            return_count=len(tables["returns"]),
            mark_count=len(tables["marks"]),
            values=self._planes.ctypes.data,
            outcomes=self._outcomes.ctypes.data,
            draws=self._draws.ctypes.data,
            counts=0 if self._counts is None else self._counts.ctypes.data,
            **addresses,
        )
        return np.array(arguments, np.int64)
