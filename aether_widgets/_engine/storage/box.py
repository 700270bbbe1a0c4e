"""Cells stored as a plain array."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from aether_widgets._engine.storage.cells import Cells, LaidOutCells, Point, box_around, mirrored
from aether_widgets._engine.storage.integers import (
    Array,
    exact_plus,
    exact_sum,
    is_real,
    kept_where,
    may_have_wrapped,
    narrowed,
    peak_of,
    require_memory,
    stored_bytes,
    type_holding,
    wrapped,
)
from aether_widgets._engine.storage.layout import GHOSTS, NO_ROW, Layout, RowTable
from aether_widgets._rules.neighbourhood import von_neumann

_FEW_VALUES = 32


class Box(Cells):
    """The whole of a finite grid, or the nonzero part of an infinite one."""

    def __init__(self, values: Array, corner: Point, edges: str | None = None) -> None:
        if edges is None:
            values, corner = _trimmed(values, corner)
        self.values, self.corner, self.edges, self.dims = values, corner, edges, values.ndim

    @classmethod
    def centred(cls, values: Array, edges: str | None = None) -> Self:
        return cls(values, tuple(-(side // 2) for side in values.shape), edges)

    @property
    def bounds(self) -> tuple[Point, Point]:
        return self.corner, self.values.shape

    @cached_property
    def total(self) -> int:
        total: int = exact_sum(self.part().values)
        return total

    def part(self, field: str | None = None) -> "Box":
        names = self.values.dtype.names
        return Box(self.values[field or names[0]], self.corner, self.edges) if names else self

    @cached_property
    def nbytes(self) -> int:
        return stored_bytes(self.values)

    def at(self, coordinates: Sequence[Array]) -> Array:
        indices, inside = [], np.array(True)
        for x, corner, side in zip(coordinates, *self.bounds, strict=True):
            indices.append(np.clip(x - corner, 0, side - 1))
            inside = inside & (indices[-1] == x - corner)
        return kept_where(inside, self.values[tuple(indices)])

    def block(self, corner: Point, shape: Point) -> Array:
        result = np.zeros(shape, self.values.dtype)
        source, target = [], []
        for wanted, side, own, own_side in zip(corner, shape, *self.bounds, strict=True):
            low, high = max(wanted, own), min(wanted + side, own + own_side)
            if low >= high:
                return result
            source.append(slice(low - own, high - own))
            target.append(slice(low - wanted, high - wanted))
        result[tuple(target)] = self.values[tuple(source)]
        return result

    def counts(self) -> dict[int, int]:
        (low, high), held = self.extremes, self.part().values
        if high - low < _FEW_VALUES and not is_real(held):  # far quicker than sorting
            found = {n: int(np.count_nonzero(held == n)) for n in range(low, high + 1)}
            return {value: count for value, count in found.items() if count}
        values, counts = np.unique(held, return_counts=True)
        return dict(zip(values.tolist(), counts.tolist(), strict=True))

    def count_differences(self, other: Self) -> int:
        if self.bounds == other.bounds:
            return int(np.count_nonzero(self.values != other.values))
        shared = other.block(*self.bounds)
        beyond = np.count_nonzero(other.values) - np.count_nonzero(shared)
        return int(np.count_nonzero(self.values != shared) + beyond)

    def plus(self, other: Self, times: int = 1) -> Self:
        corner, shape = box_around([self.bounds, other.bounds])
        total = exact_plus(self.block(corner, shape), other.block(corner, shape), times)
        return type(self)(total, corner, self.edges)

    def lay_out(self, lanes: int, margin: int, bytes_per_cell: int, limit: int) -> LaidOutCells:
        return _LaidOutBox(self, lanes, margin, bytes_per_cell, limit)


def _trimmed(values: Array, corner: Point) -> tuple[Array, Point]:
    occupied = values != 0
    spans = []
    for _ in range(values.ndim):
        used = np.flatnonzero(occupied.reshape(len(occupied), -1).any(axis=1))
        if not used.size:
            return np.zeros((1,) * values.ndim, np.int8), (0,) * values.ndim
        spans.append(slice(int(used[0]), int(used[-1]) + 1))
        occupied = occupied.any(axis=0)
    moved = tuple(c + span.start for c, span in zip(corner, spans, strict=True))
    return values[tuple(spans)].copy(), moved


class _LaidOutBox(LaidOutCells):
    """Rows run along the last axis."""

    def __init__(self, box: Box, lanes: int, margin: int, bytes_per_cell: int, limit: int) -> None:
        self._box = box
        # A box grows on every side, and in many dimensions most of the new cells lie in corners
        # that the pattern never reaches. So there it gets less room to grow than a wedge does.
        room = margin if box.dims <= 2 else max(1, margin // 2)
        self._corner, self._shape = box.padded(room + 1)  # the outermost layer is the rim
        *across, length = self._shape
        count = math.prod(across)
        require_memory(count * (length * bytes_per_cell + 24 * box.dims), limit, "The next step")
        beside, facing = _neighbouring_rows(tuple(across), box.edges)
        rows = RowTable(
            np.zeros(count, np.int64), np.full(count, length), beside, facing, box.edges == "wrap"
        )
        self.layout = layout = Layout(rows, lanes, bytes_per_cell, limit)
        # Around a sink the ghosts mirror nothing, and so stay zero.
        if not box.is_among_zeros:
            row = np.arange(count)[:, np.newaxis]
            x = np.r_[-GHOSTS:0, length : length + GHOSTS]
            # The mirror image beyond a wall gives back what it is given.
            original = x % length if box.edges == "wrap" else mirrored(x, length)
            layout.mirror(layout.index(row, x).ravel(), layout.index(row, original).ravel())
        elif not box.edges:
            border = np.ones(self._shape, bool)
            border[(slice(1, -1),) * box.dims] = False
            rim = np.zeros(layout.size, bool)
            rim[layout.live] = border.ravel()
            layout.watch(rim)

    def fill(self, buffer: Array) -> None:
        values = self._box.block(self._corner, self._shape)
        buffer[self.layout.live] = wrapped(values, buffer.dtype).ravel()

    def unwrapped(self, low_bits: Array) -> Array:
        """The differences give the values up to a constant, and the total gives that.

        A sink changes the total. But the first cell lies beside its 0, and so has not wrapped.
        """
        values = low_bits
        if may_have_wrapped(low_bits):
            values = _above_first_cell(low_bits.reshape(self._shape)).ravel()
        if self._box.edges == "sink":
            constant = int(low_bits[0]) - int(values[0])
        else:
            constant = (self._box.total - exact_sum(values)) // values.size
        if constant:
            values = values.astype(type_holding(peak_of(values) + abs(constant))) + constant
        return narrowed(values)

    def collect(self, values: Array) -> Box:
        return Box(values.reshape(self._shape), self._corner, self._box.edges)

    def copies(self) -> Array:
        return np.ones(math.prod(self._shape), np.int64)

    def widths(self, occupied: Array) -> Array:
        if self._box.edges:
            return np.full(len(occupied), max(self._shape))
        boxes: Any = occupied.compress(self.layout.live, axis=1).reshape(-1, *self._shape)
        widest = np.ones(len(boxes), np.int64)
        for side in self._shape:
            used = boxes.reshape(len(boxes), side, -1).any(axis=2)
            extent = side - used.argmax(axis=1) - used[:, ::-1].argmax(axis=1)
            widest = np.maximum(widest, extent * used.any(axis=1))
            boxes = boxes.any(axis=1)
        return widest


def _above_first_cell(low_bits: Array) -> Array:
    """How much each cell holds more than the first, by adding up differences along each axis."""
    rises = np.diff(low_bits)
    heads = _above_first_cell(low_bits[..., 0]) if low_bits.ndim > 1 else np.zeros((), np.int8)
    dtype = type_holding(peak_of(heads) + peak_of(rises) * rises.shape[-1])
    terms = np.concatenate([heads[..., np.newaxis].astype(dtype), rises.astype(dtype)], axis=-1)
    return terms.cumsum(axis=-1, dtype=dtype)


def _neighbouring_rows(across: Point, edges: str | None) -> tuple[Array, Array]:
    rows = np.arange(math.prod(across)).reshape(across)
    neighbours = von_neumann(len(across))
    beside = np.empty((len(neighbours), *across), np.int64)
    facing = np.empty(beside.shape, np.int8)
    for direction in range(len(beside)):
        axis, move = neighbours.axis_and_move(direction)
        beside[direction] = np.roll(rows, -move, axis)
        facing[direction] = neighbours.opposite(direction)
        edge = (*(slice(None),) * axis, -1 if move > 0 else 0)
        if edges in (None, "sink"):
            beside[direction][edge] = NO_ROW
        elif edges == "wall":
            beside[direction][edge] = rows[edge]
            facing[direction][edge] = direction
    return beside.reshape(len(beside), rows.size), facing.reshape(len(beside), rows.size)
