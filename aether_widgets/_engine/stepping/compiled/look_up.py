"""One step of any next-state rule with few states, by looking each case up in its table.

`Answerer.outcomes` is its readable twin, and takes over the cells that this leaves `UNSETTLED`:
those with a case that is new, or with a next value that is no small state.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from aether_widgets._engine.setup import Setup
from aether_widgets._engine.stepping.dense_table import DenseTable
from aether_widgets._engine.storage.cells import Block
from aether_widgets._engine.storage.integers import Array
from aether_widgets._rules.chance import row_key, step_key
from aether_widgets._rules.neighbourhood import Neighbourhood

LANES = 32  # cells at a time. No row may be shorter.


class LookUpArguments(NamedTuple):
    """What the kernel is told. It sets the first two to 1 or leaves them at 0."""

    met_chance: Any
    left_unsettled: Any
    rows: Any
    length: Any
    digits: Any  # of a case's number: the cell, and its neighbours
    base: Any
    high_digits: Any
    high_weight: Any  # what those are multiplied by
    first_column: Any
    has_odds: Any  # 0 if no cell can need a draw
    # The addresses of arrays
    cells: Any  # with all that the outermost ones see
    new_cells: Any
    row_starts: Any  # within `cells`
    row_keys: Any  # for draws
    distances: Any  # from a cell to itself and to each neighbour, within `cells`
    numbers: Any  # room for those of one row
    found: Any  # room for their short cuts
    short_cuts: Any
    entries: Any
    thresholds: Any
    drawn: Any


def look_up(
    kernel: Callable[[int], object],
    surrounded: Array,
    block: Block,
    setup: Setup,
    step: int,
    table: DenseTable,
) -> tuple[Array, bool, bool]:
    """The block's next values, whether chance had a say, and whether every cell is settled."""
    length = block.shape[-1]
    row_starts, first_cells, distances = _rows_of(block, setup.neighbours)
    new, row_keys = np.empty(block.shape, np.int8), np.empty(len(row_starts), np.uint64)
    if has_odds := len(table.drawn):
        row_keys[:] = row_key(step_key(setup.random_seed, step), list(first_cells))
    digits, high_digits = len(distances), len(distances) // 2
    numbers = (
        *(len(row_starts), length, digits, table.base),
        *(high_digits, table.base ** (digits - high_digits), block.corner[-1], has_odds),
    )
    arrays = (
        *(np.ascontiguousarray(surrounded), new, row_starts, row_keys, distances),
        *np.empty((2, length), np.int32),
        *(table.short_cuts, table.entries, table.thresholds, table.drawn),
    )
    words = np.array([0, 0, *numbers, *(array.ctypes.data for array in arrays)], np.int64)
    kernel(words.ctypes.data)
    return new, bool(words[0]), not words[1]


@lru_cache(maxsize=8)
def _rows_of(block: Block, neighbours: Neighbourhood) -> tuple[Array, Array, Array]:
    radius = neighbours.reach
    sides = [side + 2 * radius for side in block.shape]
    strides = np.array([math.prod(sides[axis + 1 :]) for axis in range(len(sides))], np.int64)
    first_cells = np.indices((*block.shape[:-1], 1), np.int64).reshape(len(sides), -1)
    coordinates = first_cells + np.array(block.corner)[:, np.newaxis]
    distances = np.array([(0,) * len(sides), *neighbours.offsets]) @ strides
    return strides @ (first_cells + radius), coordinates.astype(np.uint64), distances
