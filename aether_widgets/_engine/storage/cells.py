"""What can be asked of one step's cells, whether they are stored as a `Box` or as a `Wedge`.

A `Block` or a `Section` reads a part of them as an array, and looks up only that part.
"""

import copy
import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, Self

import numpy as np

from aether_widgets._base.numbers import brief
from aether_widgets._engine.storage.integers import (
    Array,
    DType,
    extremes_of,
    peak_of,
    raised,
    require_memory,
    widened,
)
from aether_widgets._engine.storage.layout import Layout
from aether_widgets._rules.neighbourhood import Lattice
from aether_widgets._rules.states import cell_type

Point = tuple[int, ...]
MAX_DIMS = 5


def axis_names(dims: int) -> tuple[str, ...]:
    if dims > 2:
        return tuple(f"x{axis + 1}" for axis in range(dims))
    return ("row", "column") if dims == 2 else ("x",)


def box_around(boxes: Iterable[tuple[Point, Point]]) -> tuple[Point, Point]:
    """The first corner and the shape of the smallest box that holds all of these."""
    corners, shapes = zip(*boxes, strict=True)
    ends = (map(operator.add, *box) for box in zip(corners, shapes, strict=True))
    first, end = tuple(map(min, zip(*corners, strict=True))), map(max, zip(*ends, strict=True))
    return first, tuple(map(operator.sub, end, first))


def mirrored(places: Array, side: int) -> Array:
    """Beyond a wall lies the grid's mirror image. These are the places inside that it shows."""
    inside: Array = np.minimum(places % (2 * side), (-1 - places) % (2 * side))
    return inside


class Cells(ABC):
    """Immutable. Coordinates are offsets from the origin, and cells not stored hold zero."""

    dims: int
    values: Array  # the stored cells, in an order of the subclass's choosing
    edges: str | None = None
    background = 0  # what the cells beyond `bounds` hold: see `OnBackground`
    stepped_as: DType | None = None  # the type that they came out of, so stepping can go on in it
    lattice: Lattice | None = None  # that they bring as a seed for a sharing rule
    odometer: "Cells | None" = None  # all that each cell has given so far, where that is counted

    @property
    @abstractmethod
    def bounds(self) -> tuple[Point, Point]:
        """The first corner and the shape of the smallest box around the nonzero cells."""

    @property
    @abstractmethod
    def total(self) -> int: ...

    @property
    @abstractmethod
    def nbytes(self) -> int: ...

    @abstractmethod
    def at(self, coordinates: Sequence[Array]) -> Array:
        """The values at one array of offsets for each axis, broadcast together."""

    @abstractmethod
    def block(self, corner: Point, shape: Point) -> Array:
        """The values in a box."""

    @abstractmethod
    def counts(self) -> dict[int, int]:
        """How many cells within `bounds` hold each value, in ascending order of value."""

    @abstractmethod
    def count_differences(self, other: Self) -> int: ...

    @abstractmethod
    def plus(self, other: Self, times: int = 1) -> Self:
        """These cells with so many times the others added."""

    @abstractmethod
    def lay_out(self, lanes: int, margin: int, bytes_per_cell: int, limit: int) -> "LaidOutCells":
        """Arranges the cells for stepping, with `margin` cells of room to grow."""

    def part(self, field: str | None = None) -> "Cells":
        """The cells of one field. `total` and the like are those of the first."""
        return self

    @cached_property
    def extremes(self) -> tuple[int, int]:
        """The lowest and highest value within `bounds`."""
        return extremes_of(self.part().values)

    @cached_property
    def peak(self) -> int:
        return peak_of(self.part().values)

    @property
    def is_among_zeros(self) -> bool:
        """Whether the outermost cells see zeros beyond them."""
        return self.edges in (None, "sink")

    @property
    def value_range(self) -> int:
        """No two cells differ by more."""
        lowest, highest = int(self.values.min()), int(self.values.max())
        return max(highest, 0) - min(lowest, 0) if self.is_among_zeros else highest - lowest

    @property
    def width(self) -> int:
        """The longest side of `bounds`."""
        return max(self.bounds[1])

    @property
    def reach(self) -> Point:
        """How far `bounds` extends from the origin, on each axis."""
        return tuple(max(-c, c + n - 1) for c, n in zip(*self.bounds, strict=True))

    @property
    def excess(self) -> "Cells":
        """As the engine stores them."""
        return self

    def on(self, background: int) -> "Cells":
        """The true values, if these are the excess over that background."""
        return OnBackground(self, background) if background else self

    def with_values(self, values: Array) -> Self:
        """A copy that keeps all that is known about these cells, for taking values out and back."""
        twin = copy.copy(self)
        twin.values = values
        return twin

    def with_odometer(self, odometer: "Cells | None") -> Self:
        twin = copy.copy(self)
        twin.odometer = odometer
        return twin

    def array(self, corner: Point, shape: Point, memory_limit: int | None) -> Array:
        """Like `block`, but for users: as int64 or Python integers, and within a memory limit."""
        size = math.prod(shape)
        needed = size * (8 + self.values.itemsize)
        require_memory(needed, memory_limit, f"An array of {brief(size)} cells")
        return widened(self.block(corner, shape))

    def padded(self, width: int) -> tuple[Point, Point]:
        """`bounds`, with room around an infinite grid."""
        (corner, shape), pad = self.bounds, 0 if self.edges else width
        return tuple(c - pad for c in corner), tuple(n + 2 * pad for n in shape)

    def equals(self, other: "Cells", memory_limit: int) -> bool:
        forms = ((c.bounds, c.background, c.values.dtype.names) for c in (self, other))
        if operator.ne(*forms):
            return False
        if self.background:
            return self.excess.equals(other.excess, memory_limit)
        if isinstance(other, type(self)):
            return not self.count_differences(other)
        ours, theirs = (cells.array(*self.bounds, memory_limit) for cells in (self, other))
        return np.array_equal(ours, theirs)

    def spans(self, point: Point) -> bool:
        """Whether the point lies within `bounds`."""
        return all(0 <= x - c < n for x, c, n in zip(point, *self.bounds, strict=True))

    def has_cell(self, point: Point) -> bool:
        """False beyond the edge of a finite grid."""
        return not self.edges or self.spans(point)

    def value(self, point: Point) -> Any:
        """What a cell holds, as a rule gets it."""
        if not self.spans(point) and self.values.dtype.kind in "iO":
            return self.background
        return _as_given(self.at([np.array([x]) for x in point]))

    def value_seen(self, point: Point) -> Any:
        """Like `seen_at`, for one cell."""
        if self.is_among_zeros:
            return self.value(point)
        return _as_given(self.seen_at([np.array([x]) for x in point]))

    def seen_at(self, coordinates: Sequence[Array]) -> Array:
        """Like `at`, but beyond a finite edge it gives what the cells inside see there."""
        if self.is_among_zeros:
            return self.at(coordinates)
        return self.at(
            [
                c + ((x - c) % n if self.edges == "wrap" else mirrored(x - c, n))
                for x, c, n in zip(coordinates, *self.bounds, strict=True)
            ]
        )


def _as_given(one_cell: Array) -> Any:
    [held], names = one_cell.tolist(), one_cell.dtype.names
    return cell_type(names)._make(held) if names else held


class OnBackground(Cells):
    """The true values of cells that are stored as their excess. `total` is that of the excess."""

    def __init__(self, excess: Cells, background: int) -> None:
        self._excess, self.background = excess, background
        self.dims, self.values = excess.dims, raised(excess.values, background)

    @property
    def excess(self) -> Cells:
        return self._excess

    @property
    def bounds(self) -> tuple[Point, Point]:
        return self._excess.bounds

    @property
    def total(self) -> int:
        return self._excess.total

    @cached_property
    def extremes(self) -> tuple[int, int]:
        lowest, highest = self._excess.extremes
        return lowest + self.background, highest + self.background

    @cached_property
    def peak(self) -> int:
        return max(map(abs, (*self.extremes, self.background)))

    def at(self, coordinates: Sequence[Array]) -> Array:
        return raised(self._excess.at(coordinates), self.background)

    def block(self, corner: Point, shape: Point) -> Array:
        return raised(self._excess.block(corner, shape), self.background)

    def counts(self) -> dict[int, int]:
        return {excess + self.background: count for excess, count in self._excess.counts().items()}

    @property
    def nbytes(self) -> int:
        return self._excess.nbytes + self.values.nbytes

    def count_differences(self, other: Self) -> int:
        assert other.background == self.background  # or there would be no end of them
        return self._excess.count_differences(other.excess)

    def plus(self, other: Self, times: int = 1) -> Self:
        excess = self._excess.plus(other.excess, times)
        return type(self)(excess, self.background + times * other.background)

    def lay_out(self, lanes: int, margin: int, bytes_per_cell: int, limit: int) -> "LaidOutCells":
        return self._excess.lay_out(lanes, margin, bytes_per_cell, limit)


class LaidOutCells(ABC):
    """Cells on their way into a `Layout`, and the way back out."""

    layout: Layout

    @abstractmethod
    def fill(self, buffer: Array) -> None:
        """A value that is too wide for the buffer wraps around."""

    @abstractmethod
    def unwrapped(self, low_bits: Array) -> Array:
        """The live cells' true values. The differences between neighbours must not have wrapped."""

    @abstractmethod
    def collect(self, values: Array) -> Cells:
        """From the values of the live cells."""

    @abstractmethod
    def copies(self) -> Array:
        """For each live cell, how many cells of the whole grid it stands for."""

    @abstractmethod
    def widths(self, occupied: Array) -> Array:
        """`Cells.width` for each row of a table that marks the buffer's nonzero cells."""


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


class Honeycomb(Section):
    """A rectangle of hexagons as they are drawn. Its columns are counted along row 0."""

    def cell(self, row: Any, column: Any) -> Point:
        row = self.corner[0] + row
        return row, self.corner[1] + column + (row + 1) // 2

    def coordinates(self) -> tuple[Array, ...]:
        return tuple(map(np.asarray, self.cell(*np.ogrid[: self.shape[0], : self.shape[1]])))

    def values(self, cells: Cells) -> Array:
        return cells.at(self.coordinates())


@dataclass(frozen=True, eq=False)
class Scatter:
    """Any cells, in a flat list."""

    offsets: tuple[Array, ...]  # for each axis

    @property
    def shape(self) -> Point:
        return self.offsets[0].shape

    def coordinates(self) -> tuple[Array, ...]:
        return self.offsets

    def has_even_sum(self, plus: int) -> Array:
        even: Array = sum(self.offsets, plus % 2) % 2 == 0  # type: ignore[assignment]
        return even

    def values(self, cells: Cells) -> Array:
        return cells.at(self.offsets)


Region = Block | Section | Scatter
