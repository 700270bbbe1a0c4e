"""The buffer in which a rule with an array form is stepped, and the width of its integers."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aether_widgets._engine.storage.cells import MAX_DIMS, Cells, LaidOutCells
from aether_widgets._engine.storage.integers import (
    MACHINE_TYPES,
    PYTHON_INTS,
    Array,
    DType,
    aligned_zeros,
    cell_bytes,
    exact_plus,
    maximum_of,
    peak_of,
    type_holding,
)
from aether_widgets._rules.array_form import Lanes, Stepping

_NUMPY_VECTOR_BYTES = 32
# Room to grow before the cells are laid out anew. Each layer costs more in more dimensions.
_MARGINS = {1: 64, 2: 16, 3: 10, 4: 5, 5: 3}
# NumPy works a slab at a time, so that its temporary arrays stay small and in the cache.
_SLAB_CELLS, _SLAB_BYTES = 1 << 15, 4_000_000
# A burst is about 2 ms of a kernel's work. Between bursts the run can keep a checkpoint, report
# its progress and be paused. A block costs in proportion to the square of the dimension.
_BLOCKS_IN_A_BURST = 500_000

_STEPS_WITHOUT_LIMIT = 2**62


class Width(NamedTuple):
    """A type, which remains the choice while floor < peak <= ceiling."""

    dtype: DType
    floor: int
    ceiling: int

    def suits(self, peak: int) -> bool:
        return self.floor < peak <= self.ceiling


def choose_width(stepping: Stepping, dims: int, peak: int) -> Width:
    """The narrowest safe type. `peak` is the rule's own kind: see `ArrayForm.peak_at`."""
    floor = -1
    for dtype in MACHINE_TYPES:
        ceiling = stepping.safe_peak(maximum_of(dtype), dims)
        if peak <= ceiling:
            return Width(dtype, floor, ceiling)
        floor = ceiling * 7 // 8  # a gap, so that a wavering peak does not switch at every step
    # Python ints cannot overflow. This ceiling only has their memory estimated again.
    return Width(PYTHON_INTS, floor, peak << 64)


def first_width(stepping: Stepping, cells: Cells) -> Width:
    """One that loses nothing of these cells. The first burst shows whether it is the best."""
    if cells.stepped_as is not None:
        peak = stepping.safe_peak(maximum_of(cells.stepped_as), cells.dims)
    else:
        peak = cells.value_range if stepping.form.sees_only_differences else cells.peak
    return choose_width(stepping, cells.dims, peak)


class Burst(NamedTuple):
    """How a burst of steps ended."""

    steps: int
    rested: bool  # one more step was tried, and changed nothing
    outgrown: bool  # the pattern needs more room or wider integers
    peak: int  # as last seen, and only where something could change


class Workspace:
    """Cells laid out in blocks, with room to grow.

    If the rule sees only differences, `values` holds just the low bits of each cell. The true
    values can be found again, because every difference between neighbours fits in those bits.
    """

    def __init__(
        self,
        cells: Cells,
        stepping: Stepping,
        width: Width,
        memory_limit: int,
        vector_bytes: int | None,
    ) -> None:
        """`vector_bytes` is the kernel's, or None for NumPy."""
        self.stepping, self.dims, self.width = stepping, cells.dims, width
        self.form = form = stepping.form
        self.memory_limit = memory_limit
        self.is_wrapped = form.sees_only_differences and width.dtype != PYTHON_INTS
        stepped_bytes = cell_bytes(width.dtype, cells.peak)
        true_bytes = cell_bytes(type_holding(cells.peak), cells.peak)
        # The gifts and values; the cells coming in and a snapshot going out; and masks
        bytes_per_cell = (form.planes(cells.dims) + 1) * stepped_bytes + 2 * true_bytes + 3
        if cells.odometer:  # two counters of two digits, and the odometer coming in and going out
            bytes_per_cell += 4 * stepped_bytes + 2 * cells.odometer.values.itemsize
        scratch_per_cell = (6 * cells.dims + 4) * stepped_bytes
        self._slab_cells = min(_SLAB_CELLS, min(memory_limit // 8, _SLAB_BYTES) // scratch_per_cell)
        # On NumPy, stepping empty room costs more than laying out again.
        margin = _MARGINS[cells.dims] // (1 if vector_bytes else 2)
        lanes = (vector_bytes or _NUMPY_VECTOR_BYTES) // width.dtype.itemsize
        self.laid_out = cells.lay_out(lanes, margin, bytes_per_cell, memory_limit)
        self.layout = self.laid_out.layout
        self.values = aligned_zeros(self.layout.size, width.dtype)
        self.laid_out.fill(self.values)
        self.counter = GiftCounter(self.layout.size, width) if cells.odometer else None
        self._odometer_before = cells.odometer

    @cached_property
    def copies(self) -> "WholeGridSums":
        return WholeGridSums(self.laid_out)

    def cells(self) -> Cells:
        cells = self.laid_out.collect(self.true_values())
        cells.stepped_as = self.width.dtype if self.is_wrapped else None
        return cells

    def odometer(self) -> Cells | None:
        if not (self.counter and self._odometer_before):
            return None
        since = self.laid_out.collect(self.counter.counts(self.layout.live))
        return self._odometer_before.plus(since)

    def true_values(self) -> Array:
        """Of the live cells."""
        stored: Array = self.values[self.layout.live]
        return self.laid_out.unwrapped(stored) if self.is_wrapped else stored

    def peak(self) -> int:
        """The rule's own kind of peak, over the whole grid."""
        self.copy_to_ghosts()
        return max(self.peak_in(slab, *self.around(slab)) for slab in self.slabs())

    def peak_in(self, slab: slice, value: Array, neighbours: list[Array]) -> int:
        return int((self.form.peak_at(value, neighbours) * self.layout.live[self.span(slab)]).max())

    def burst(self, blocks: int) -> int:
        """How many steps of so many blocks make one burst."""
        return max(1, _BLOCKS_IN_A_BURST // (blocks * self.dims**2))

    def copy_to_ghosts(self) -> None:
        self.values[self.layout.ghosts] = self.values[self.layout.mirrored]

    def slabs(self) -> Iterator[slice]:
        """Ranges of blocks that cover the grid."""
        size, last = max(1, self._slab_cells // self.layout.lanes), self.layout.blocks - 1
        return (slice(low, min(low + size, last)) for low in range(1, last, size))

    def span(self, slab: slice, shift: int = 0) -> slice:
        """The cells of these blocks, or those beside them along their rows."""
        return slice(slab.start * self.layout.lanes + shift, slab.stop * self.layout.lanes + shift)

    def around(self, slab: slice) -> tuple[Array, list[Array]]:
        """The values in a slab, and those of their neighbours."""
        neighbours = self.gather(self.values, self.layout.beside[slab])
        neighbours += [self.values[self.span(slab, shift)] for shift in (-1, 1)]
        return self.values[self.span(slab)], neighbours

    def gather(self, buffer: Array, table: Array) -> list[Array]:
        """For each column of the table, the cells of the blocks that it names."""
        blocks = buffer.reshape(-1, self.layout.lanes)
        return [blocks.take(column, axis=0).ravel() for column in table.T]


def counted(low: Lanes, high: Lanes, amount: Lanes) -> tuple[Lanes, Lanes]:
    """The two digits once `amount` is added. NumPy runs this, and the compiler traces it."""
    new_low = low + amount
    carried = np.where((amount > 0) & (new_low < low), high + 1, high)
    return new_low, np.where((amount < 0) & (new_low > low), high - 1, carried)


class GiftCounter:
    """Counts what each cell of a workspace gives, in two digits of the workspace's own width.

    A count is high * 2**bits + low, both signed. Counts move to wider integers once half full.
    """

    def __init__(self, size: int, width: Width) -> None:
        self.digits = aligned_zeros(2 * size, width.dtype).reshape(2, size)  # low, high
        self._is_unbounded = width.dtype == PYTHON_INTS
        self._base, self._half_full = 256**width.dtype.itemsize, maximum_of(width.dtype) // 2
        # No cell gives more in one step than the peak, or on a background, one more each way.
        most = min(width.ceiling + 2 * MAX_DIMS, maximum_of(width.dtype))
        safe_steps = self._half_full * (self._base // max(most, 1))
        self.safe_steps = _STEPS_WITHOUT_LIMIT if self._is_unbounded else safe_steps

    @property
    def is_half_full(self) -> bool:
        return not self._is_unbounded and peak_of(self.digits[1]) > self._half_full

    def add(self, span: slice, amounts: Array) -> None:
        low, high = self.digits[:, span]
        if self._is_unbounded:
            low += amounts
        else:
            low[:], high[:] = counted(low, high, amounts)

    def counts(self, live: Array) -> Array:
        low, high = (digit[live] for digit in self.digits)
        return exact_plus(low, high, self._base) if high.any() else low


class WholeGridSums:
    """Most cells stand for the same number, so only the others need multiplying."""

    def __init__(self, laid_out: LaidOutCells) -> None:
        copies = laid_out.copies()
        self._usual = int(copies.max())
        is_unusual = copies != self._usual
        self._unusual = np.flatnonzero(laid_out.layout.live)[is_unusual]
        self._lacking = self._usual - copies[is_unusual]

    def weigh(self, buffers: Array, peak: int) -> Array:
        """The sum of each row, in which all but the live cells must be zero."""
        bound = peak * buffers.shape[1]
        exact = np.result_type(type_holding(bound * self._usual), np.int64)
        sums = buffers.sum(axis=1, dtype=type_holding(bound)).astype(exact)
        lacking = buffers.take(self._unusual, axis=1).astype(exact) @ self._lacking.astype(exact)
        weighed: Array = sums * self._usual - lacking
        return weighed
