"""The two ways to store a grid's cells, `Box` and `Wedge`, answer the same questions."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from aether_widgets._engine.integers import Array, peak_of
from aether_widgets._engine.layout import Layout

Point = tuple[int, ...]


class Cells(ABC):
    """Immutable. Coordinates are offsets from the origin, and cells not stored hold zero."""

    dims: int
    values: Array  # the stored cells, in an order of the subclass's choosing
    edges: str | None = None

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
    def count_differences(self, other: Self) -> int: ...

    @abstractmethod
    def lay_out(self, lanes: int, margin: int, bytes_per_cell: int, limit: int) -> "Placement":
        """Arranges the cells for stepping, with `margin` cells of room to grow."""

    @cached_property
    def extremes(self) -> tuple[int, int]:
        """The lowest and highest value within `bounds`."""
        return int(self.values.min()), int(self.values.max())

    @cached_property
    def peak(self) -> int:
        return peak_of(self.values)

    @property
    def reach(self) -> Point:
        """How far `bounds` extends from the origin, on each axis."""
        return tuple(max(-c, c + n - 1) for c, n in zip(*self.bounds, strict=True))

    def spans(self, point: Point) -> bool:
        """Whether the point lies within `bounds`."""
        return all(0 <= x - c < n for x, c, n in zip(point, *self.bounds, strict=True))

    def value(self, point: Point) -> int:
        return int(self.at([np.array([x]) for x in point])[0]) if self.spans(point) else 0

    def seen_at(self, coordinates: Sequence[Array]) -> Array:
        """Like `at`, but one cell beyond a finite edge it gives what the cell inside sees there."""
        if self.edges is None:
            return self.at(coordinates)
        return self.at(
            [
                c + ((x - c) % n if self.edges == "wrap" else np.clip(x - c, 0, n - 1))
                for x, c, n in zip(coordinates, *self.bounds, strict=True)
            ]
        )


class Placement(ABC):
    """Cells on their way into a `Layout`, and the way back out."""

    layout: Layout

    @abstractmethod
    def fill(self, buffer: Array) -> None: ...

    @abstractmethod
    def collect(self, buffer: Array) -> Cells: ...
