"""Parts of a grid that can be read as arrays. Only the cells in the part are looked up."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from aether_widgets._engine.storage.cells import Cells, Point
from aether_widgets._engine.storage.integers import Array


@dataclass(frozen=True)
class Block:
    """A box with as many axes as the grid."""

    corner: Point
    shape: Point

    def coordinates(self) -> tuple[Array, ...]:
        """For each axis, its offsets in an array that broadcasts to `shape`."""
        return np.ix_(*(np.arange(c, c + n) for c, n in zip(self.corner, self.shape, strict=True)))

    def has_even_sum(self, plus: int) -> Array:
        """Where the sum of a cell's coordinates and `plus` is even."""
        is_odd: Array = reduce(np.not_equal, (x % 2 == 1 for x in self.coordinates()))
        return is_odd if plus % 2 else ~is_odd

    def values(self, cells: Cells) -> Array:
        return cells.block(self.corner, self.shape)


@dataclass(frozen=True)
class Section:
    """The cells at `corner + row * down + column * right`, for the rows and columns of `shape`."""

    corner: Point
    down: Point
    right: Point
    shape: tuple[int, int]

    def cell(self, row: int, column: int) -> Point:
        moves = zip(self.corner, self.down, self.right, strict=True)
        return tuple(first + row * down + column * right for first, down, right in moves)

    def coordinates(self) -> tuple[Array, ...]:
        """For each axis, its offsets in an array that broadcasts to `shape`."""
        rows, columns = np.ogrid[: self.shape[0], : self.shape[1]]
        return tuple(
            np.full((1, 1), first) + (rows if down else 0) + (columns if right else 0)
            for first, down, right in zip(self.corner, self.down, self.right, strict=True)
        )

    def has_even_sum(self, plus: int) -> Array:
        """Where the sum of a cell's coordinates and `plus` is even."""
        rows, columns = np.ogrid[: self.shape[0], : self.shape[1]]
        by_row = (rows * sum(self.down) + (sum(self.corner) + plus) % 2) % 2 == 0
        even: Array = by_row == (columns % 2 == 0)
        return even

    def values(self, cells: Cells) -> Array:
        is_diagonal = sum(self.down) > 1
        if is_diagonal:
            return cells.at(self.coordinates())
        rows, columns = self.shape
        moves = zip(self.down, self.right, strict=True)
        sides = [rows if down else columns if right else 1 for down, right in moves]
        block = cells.block(self.corner, tuple(sides))
        if any(self.down) and self.down.index(1) > self.right.index(1):
            return block.reshape(columns, rows).T  # a block's axes are in ascending order
        return block.reshape(rows, columns)


Region = Block | Section
