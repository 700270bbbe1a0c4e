"""Flat sections through a grid, for drawing. Only the cells on the section are looked up."""

from dataclasses import dataclass

import numpy as np

from aether_widgets._engine.cells import Cells, Point
from aether_widgets._engine.integers import Array, peak_of, type_holding
from aether_widgets._engine.steppers import plain_gifts
from aether_widgets._rules.rule import Rule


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
        if sum(self.down) > 1:
            return cells.at(self.coordinates())
        rows, columns = self.shape
        sides = [
            rows if d else columns if r else 1 for d, r in zip(self.down, self.right, strict=True)
        ]
        block = cells.block(self.corner, tuple(sides))
        in_order = self.down > self.right or not any(self.down)
        return block.reshape(rows, columns) if in_order else block.reshape(columns, rows).T

    def activity(self, cells: Cells, rule: Rule, step: int) -> tuple[Array, Array]:
        """Which cells give something away, and which have anything in their neighbourhood."""
        offsets = self.coordinates()
        inputs = [cells.seen_at(offsets)]
        for axis in range(cells.dims):
            for move in (-1, 1):
                moved = [x + move * (other == axis) for other, x in enumerate(offsets)]
                inputs.append(cells.seen_at(moved))
        if rule.array_form:
            dtype = type_holding(max(map(peak_of, inputs)) * 4 * cells.dims + 64)
            value, *neighbours = (x.astype(dtype) for x in inputs)
            gifts = rule.array_form.gifts(value, neighbours)
        else:
            gifts = list(plain_gifts(rule, inputs, offsets, step, {}))
        return _any_nonzero(gifts), _any_nonzero(inputs)


def _any_nonzero(arrays: list[Array]) -> Array:
    found: Array = np.logical_or.reduce([array != 0 for array in arrays])
    return found
