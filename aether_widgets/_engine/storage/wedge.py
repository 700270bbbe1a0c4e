"""The pattern of a single source, stored once for all its reflections and rotations.

Only the wedge x1 >= x2 >= ... >= 0 is kept. A row fixes (x2, x3, ...) and runs along x1, starting
at x1 = x2. Rows are numbered in lexicographic order, so they keep their numbers as the wedge grows.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Self

import numpy as np

from aether_widgets._engine.storage.cells import Cells, LaidOutCells, Point, Scatter
from aether_widgets._engine.storage.integers import (
    Array,
    exact_plus,
    may_have_wrapped,
    narrowed,
    peak_of,
    require_memory,
    stored_bytes,
    type_holding,
    wrapped,
)
from aether_widgets._engine.storage.layout import GHOSTS, NO_ROW, Layout, RowTable, mark_spans
from aether_widgets._rules.array_form import descending
from aether_widgets._rules.neighbourhood import von_neumann

_LOOKUPS_AT_A_TIME = 2**17  # each takes some 30 bytes while it lasts


class Wedge(Cells):
    """The cells with x1 >= x2 >= ... >= 0: `lengths[r]` of them for row r, end to end."""

    def __init__(self, dims: int, lengths: Array, values: Array) -> None:
        self.dims, self.lengths, self.values = dims, lengths, values

    @classmethod
    def source(cls, value: int, dims: int) -> Self:
        return cls(dims, np.ones(1, np.int32), narrowed(np.array([value], object)))

    @cached_property
    def bounds(self) -> tuple[Point, Point]:
        used = self.used_lengths()
        first = _row_starts(self._rows())
        radius = int((first + used - 1)[used > 0].max(initial=0))
        return (-radius,) * self.dims, (2 * radius + 1,) * self.dims

    @cached_property
    def extremes(self) -> tuple[int, int]:
        if self._fills_its_box():  # then any stored zeros are only room to grow
            occupied = self.values[self.values != 0]
            return int(occupied.min()), int(occupied.max())
        return int(self.values.min(initial=0)), int(self.values.max(initial=0))

    @cached_property
    def total(self) -> int:
        stored = self.lengths > 0
        rows, starts = self._rows()[:, stored], self._starts()[stored]
        first = _row_starts(rows)
        most_cells = self.values.size * 2**self.dims * math.factorial(self.dims)
        dtype = np.int64 if self.peak * most_cells < 2**63 else object
        # Only a row's first cell lies on a further mirror, so only it has fewer copies.
        heads = self.values[starts].astype(dtype)
        tails = np.add.reduceat(self.values, starts, dtype=dtype) - heads
        head_copies = _copies_of([first, *rows]).astype(dtype)
        tail_copies = _copies_of([first + 1, *rows]).astype(dtype)
        return int((heads * head_copies + tails * tail_copies).sum())

    @cached_property
    def nbytes(self) -> int:
        return stored_bytes(self.values) + self.lengths.nbytes

    def at(self, coordinates: Sequence[Array]) -> Array:
        beyond = self.bounds[1][0] // 2 + 1
        x, *others = descending([np.minimum(abs(c), beyond).astype(np.int32) for c in coordinates])
        row = np.minimum(_row_number(others), len(self.lengths)).astype(np.intp)
        along = x - others[0] if others else x
        index = np.append(self._starts(), 0)[row] + along
        stored = along < np.append(self.lengths, np.int32(0))[row]
        found: Array = self.values.take(index, mode="clip") * stored
        return found

    def block(self, corner: Point, shape: Point) -> Array:
        # Look up each distance from the origin once, then mirror.
        distances = [abs(np.arange(c, c + n)) for c, n in zip(corner, shape, strict=True)]
        first, *others = spans = [np.arange(d.min(), d.max() + 1) for d in distances]
        band_count = min(len(first), 1 + math.prod(map(len, spans)) // _LOOKUPS_AT_A_TIME)
        bands = np.array_split(first, band_count)
        result = np.concatenate([self.at(np.ix_(band, *others)) for band in bands])
        for axis in reversed(range(self.dims)):
            result = result.take(distances[axis] - distances[axis].min(), axis)
        return result

    def counts(self) -> dict[int, int]:
        values, positions = np.unique(self.values, return_inverse=True)
        sums = np.zeros(len(values), np.int64)
        np.add.at(sums, positions, _copies_in_rows(self.dims, self.lengths))
        counts = dict(zip(values.tolist(), sums.tolist(), strict=True)) | {0: 0}
        counts[0] = math.prod(self.bounds[1]) - sum(counts.values())
        return {value: count for value, count in sorted(counts.items()) if count}

    def count_differences(self, other: Self) -> int:
        lengths, ours, theirs = self._aligned_with(other)
        return Wedge(self.dims, lengths, (ours != theirs).view(np.int8)).total

    def plus(self, other: Self, times: int = 1) -> Self:
        lengths, ours, theirs = self._aligned_with(other)
        return type(self)(self.dims, lengths, exact_plus(ours, theirs, times))

    def lay_out(self, lanes: int, margin: int, bytes_per_cell: int, limit: int) -> LaidOutCells:
        return _LaidOutWedge(self, lanes, margin, bytes_per_cell, limit)

    def rows_around(self, other: Self) -> Array:
        """The lengths of rows that hold the cells of both wedges, and all their neighbours."""
        lengths, _, _ = self._aligned_with(other)
        count = _row_count(self.dims, _largest_x2(self.dims, len(lengths)) + 1)
        rows = _row_coordinates(self.dims, count)
        first = _row_starts(rows)
        end = _grown(_row_ends(first, lengths), first, _neighbouring_rows(rows)[0], 1)
        grown: Array = np.maximum(end - first, 0).astype(np.int32)
        return grown

    def used_lengths(self) -> Array:
        """The length of each row without its trailing zeros."""
        starts = self._starts()
        occupied = np.flatnonzero(np.append(True, self.values != 0))
        last = occupied[np.searchsorted(occupied, starts + self.lengths, side="right") - 1]
        used: Array = np.maximum(last - starts, 0)
        return used

    def values_up_to(self, lengths: Array) -> Array:
        starts = self._starts()[: len(lengths)]
        kept: Array = self.values[mark_spans(starts, lengths, self.values.size)]
        return kept

    def _fills_its_box(self) -> bool:
        radius = self.bounds[1][0] // 2
        return int(np.count_nonzero(self.values)) == _row_count(self.dims + 1, radius)

    def _aligned_with(self, other: Self) -> tuple[Array, Array, Array]:
        """The lengths of rows that are long enough for both, and the values of each in those."""
        lengths = np.zeros(max(len(self.lengths), len(other.lengths)), np.int32)
        for wedge in (self, other):
            own = lengths[: len(wedge.lengths)]
            np.maximum(own, wedge.lengths, out=own)
        starts, size = np.cumsum(lengths, dtype=np.intp) - lengths, int(lengths.sum())
        return lengths, self._spread_over(starts, size), other._spread_over(starts, size)

    def _spread_over(self, starts: Array, size: int) -> Array:
        spread = np.zeros(size, self.values.dtype)
        spread[mark_spans(starts[: len(self.lengths)], self.lengths, size)] = self.values
        return spread

    def _rows(self) -> Array:
        return _row_coordinates(self.dims, len(self.lengths))

    def _starts(self) -> Array:
        starts: Array = np.cumsum(self.lengths, dtype=np.intp) - self.lengths.astype(np.intp)
        return starts


def cells_in_rows(dims: int, lengths: Array) -> Iterator[Scatter]:
    """Those of a wedge with these rows, in its order, and some at a time."""
    rows, ends = _row_coordinates(dims, len(lengths)), np.cumsum(lengths, dtype=np.intp)
    to_x1 = _row_starts(rows) - (ends - lengths)
    for start in range(0, ends[-1], _LOOKUPS_AT_A_TIME):
        places = np.arange(start, min(start + _LOOKUPS_AT_A_TIME, ends[-1]))
        row = np.searchsorted(ends, places, side="right")
        yield Scatter((places + to_x1[row], *rows[:, row].astype(np.intp)))


class _LaidOutWedge(LaidOutCells):
    """The rows hug the pattern, whatever its outline: in 5D a ball fills a sixth of its box."""

    def __init__(
        self, wedge: Wedge, lanes: int, margin: int, bytes_per_cell: int, limit: int
    ) -> None:
        self._dims = dims = wedge.dims
        used = wedge.used_lengths()
        used = used[: int(np.flatnonzero(used).max(initial=0)) + 1]
        self._values = wedge.values_up_to(used)

        largest = _largest_x2(dims, len(used))
        count = _row_count(dims, largest + margin + GHOSTS)
        require_memory(count * 48 * dims, limit, "The next step")
        coordinates = _row_coordinates(dims, count)
        first = _row_starts(coordinates)
        beside, facing = _neighbouring_rows(coordinates)

        self._used_end = end = _row_ends(first, used)
        end = np.maximum(end, np.arange(count) == 0)  # even an empty grid has its origin
        safe = _grown(end, first, beside, margin)
        watched = _grown(safe, first, beside, 1)
        # A second layer ensures that each ghost of a nonzero cell has a row to live in.
        end = _grown(watched, first, beside, GHOSTS - 1)

        self.layout = layout = Layout(
            RowTable(first, end, beside, facing), lanes, bytes_per_cell, limit
        )
        layout.watch(layout.mask(watched, first=np.maximum(safe, first)))
        lengths = np.maximum(end - first, 0).astype(np.int32)
        stored = np.flatnonzero(lengths)
        self._lengths = lengths[: stored[-1] + 1].copy()

        row = np.tile(stored, GHOSTS)
        ghost_x = first[row] - np.repeat(np.arange(1, GHOSTS + 1), len(stored))
        x, *others = descending([abs(ghost_x), *coordinates[:, row]])
        original = np.broadcast_to(_row_number(others), row.shape)
        live = x < end[original]
        layout.mirror(layout.index(row, ghost_x)[live], layout.index(original, x)[live])

    def fill(self, buffer: Array) -> None:
        buffer[self.layout.mask(self._used_end)] = wrapped(self._values, buffer.dtype)

    def unwrapped(self, low_bits: Array) -> Array:
        """Each row ends with an empty cell, so its first holds as much as the row falls in all."""
        if not may_have_wrapped(low_bits):
            return narrowed(low_bits)
        lengths = self._lengths[self._lengths > 0].astype(np.intp)
        starts = np.cumsum(lengths) - lengths
        rises = np.empty_like(low_bits)
        np.subtract(low_bits[1:], low_bits[:-1], out=rises[1:])
        rises[starts] = 0
        rises = rises.astype(type_holding(peak_of(rises) * int(lengths.max())))
        rises[starts] = -np.add.reduceat(rises, starts, dtype=rises.dtype)
        return narrowed(rises.cumsum(dtype=rises.dtype))

    def collect(self, values: Array) -> Wedge:
        return Wedge(self._dims, self._lengths, values)

    def copies(self) -> Array:
        return _copies_in_rows(self._dims, self._lengths)

    def widths(self, occupied: Array) -> Array:
        radius: Array = (occupied * self._distances).max(axis=1)
        return 2 * radius.astype(np.int64) + 1

    @cached_property
    def _distances(self) -> Array:
        """The x1 of each place in the buffer."""
        row = np.repeat(np.arange(len(self._lengths)), self._lengths.astype(np.intp))
        distances = np.zeros(self.layout.size, np.int64)
        distances[self.layout.live] = np.flatnonzero(self.layout.live) - self.layout.index(row, 0)
        return narrowed(distances)


def _grown(end: Array, first: Array, beside: Array, layers: int) -> Array:
    """The ends of the rows once `layers` of neighbours are added."""
    for _ in range(layers):
        reach = np.append(end, np.int32(0)).take(beside).max(axis=0, initial=0)
        end = np.maximum(end + (end > 0), reach * (reach > first))
    return end


def _row_count(dims: int, largest: int) -> int:
    """How many rows have x2 <= largest."""
    return math.comb(largest + dims - 1, dims - 1)


def _row_number(coordinates: Sequence[Array]) -> Array:
    """The row with these coordinates (x2, x3, ...), which must be in descending order."""
    parts = (_tuples_below(x, len(coordinates) - axis) for axis, x in enumerate(coordinates))
    return sum(parts, start=np.array(0, np.int8))


def _row_coordinates(dims: int, count: int) -> Array:
    """[axis, row]: the inverse of `_row_number`, for the first `count` rows."""
    if dims == 1:
        return np.empty((0, count), np.int64)
    columns = [np.arange(_largest_x2(dims, count) + 1)]
    for _ in range(dims - 2):
        # Each row so far becomes one row for every next coordinate from 0 up to its last.
        choices = columns[-1] + 1
        following = np.arange(choices.sum()) - np.repeat(np.cumsum(choices) - choices, choices)
        columns = [*(np.repeat(column, choices) for column in columns), following]
    return np.array([column[:count] for column in columns], np.int64)


def _largest_x2(dims: int, count: int) -> int:
    """Among the first `count` rows."""
    return bisect_left(range(count), count, key=lambda largest: _row_count(dims, largest))


def _row_starts(coordinates: Array) -> Array:
    """The first x1 of each row."""
    first: Array = coordinates[0] if len(coordinates) else np.zeros(1, np.int64)
    return first


def _row_ends(first: Array, lengths: Array) -> Array:
    """The x1 after each row's last cell, or 0 if it is empty. Rows beyond `lengths` are empty."""
    end = np.zeros(len(first), np.int32)
    end[: len(lengths)] = np.where(lengths > 0, first[: len(lengths)] + lengths, 0)
    return end


def _neighbouring_rows(coordinates: Array) -> tuple[Array, Array]:
    """A `RowTable`'s `beside` and `facing`, with each step out of the wedge folded back into it."""
    axes, count = coordinates.shape
    coordinates = narrowed(coordinates)
    row = np.arange(count)
    neighbours = von_neumann(axes)
    minus, plus = (np.array(neighbours.directions_of(move), np.int8) for move in (-1, 1))
    beside = np.empty((len(neighbours), count), np.intp)
    facing = np.empty((2 * axes, count), np.int8)
    # What raising or lowering each coordinate by one does to the row number
    rise, fall = np.empty((2, axes, count), np.int32)
    for axis, x in enumerate(coordinates):
        sizes = _tuples_below(np.arange(int(x.max()) + 2), axes - axis - 1)
        rise[axis], fall[axis] = sizes[1:][x], sizes[x]
    for axis, x in enumerate(coordinates):
        # Among equal coordinates, the order survives if the first rises or the last falls.
        first = (coordinates > x).sum(axis=0, dtype=np.int8)
        last = (coordinates >= x).sum(axis=0, dtype=np.int8) - 1
        up = row + rise[first, row]
        up[up >= count] = NO_ROW
        beside[plus[axis]], facing[plus[axis]] = up, minus[first]
        beside[minus[axis]] = np.where(x > 0, row - fall[last, row], up)
        facing[minus[axis]] = np.where(x > 0, plus[last], minus[first])
    return beside, facing


def _copies_in_rows(dims: int, lengths: Array) -> Array:
    """`_copies_of` every cell of a wedge with these rows."""
    lengths = lengths.astype(np.intp)
    rows = _row_coordinates(dims, len(lengths))
    first, stored = _row_starts(rows), lengths > 0
    copies = np.repeat(_copies_of([first + 1, *rows]), lengths)
    copies[(np.cumsum(lengths) - lengths)[stored]] = _copies_of([first, *rows])[stored]
    return copies


def _copies_of(coordinates: Sequence[Array]) -> Array:
    """How many cells of the whole grid each of these wedge cells stands for."""
    count = ties = np.ones(len(coordinates[0]), np.int64)
    for axis, x in enumerate(coordinates):
        if axis:
            ties = np.where(x == coordinates[axis - 1], ties + 1, 1)
        count = count * (axis + 1) * (1 + (x > 0)) // ties
    return count


def _tuples_below(x: Array, length: int) -> Array:
    """How many descending tuples of this length have all their entries in range(x)."""
    if length == 1:
        return x
    product = np.ones_like(x, dtype=np.int64)
    for i in range(length):
        product = product * (x + i)
    return product // math.factorial(length)
