"""The buffer in which a rule with an array form is stepped."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from aether_widgets._engine.stepping.tally import Tally
from aether_widgets._engine.stepping.widths import Width
from aether_widgets._engine.storage.cells import Cells
from aether_widgets._engine.storage.copies import Copies
from aether_widgets._engine.storage.integers import (
    PYTHON_INTS,
    Array,
    aligned_zeros,
    cell_bytes,
    type_holding,
)
from aether_widgets._rules import ArrayForm

_NUMPY_VECTOR_BYTES = 32
# Room to grow before the cells are laid out anew. Each layer costs more in more dimensions.
_MARGINS = {1: 64, 2: 16, 3: 10, 4: 5, 5: 3}
# NumPy works a slab at a time, so that its temporary arrays stay small and in the cache.
_SLAB_CELLS, _SLAB_BYTES = 1 << 15, 4_000_000
# A burst is about 2 ms of a kernel's work. Between bursts the run can keep a checkpoint, report
# its progress and be paused. A block costs in proportion to the square of the dimension.
_BLOCKS_IN_A_BURST = 500_000


class Outcome(NamedTuple):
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
        form: ArrayForm,
        width: Width,
        memory_limit: int,
        vector_bytes: int | None,
    ) -> None:
        """`vector_bytes` is the kernel's, or None for NumPy."""
        self.form, self.dims, self.width = form, cells.dims, width
        self.memory_limit = memory_limit
        self.is_wrapped = form.sees_only_differences and width.dtype != PYTHON_INTS
        stepped_bytes = cell_bytes(width.dtype, cells.peak)
        true_bytes = cell_bytes(type_holding(cells.peak), cells.peak)
        # The gifts and values; the cells coming in and a snapshot going out; and masks
        bytes_per_cell = (form.planes(cells.dims) + 1) * stepped_bytes + 2 * true_bytes + 3
        if cells.odometer:  # two tallies of two digits, and the odometer coming in and going out
            bytes_per_cell += 4 * stepped_bytes + 2 * cells.odometer.values.itemsize
        scratch_per_cell = (6 * cells.dims + 4) * stepped_bytes
        self._slab_cells = min(_SLAB_CELLS, min(memory_limit // 8, _SLAB_BYTES) // scratch_per_cell)
        # On NumPy, stepping empty room costs more than laying out again.
        margin = _MARGINS[cells.dims] // (1 if vector_bytes else 2)
        lanes = (vector_bytes or _NUMPY_VECTOR_BYTES) // width.dtype.itemsize
        self.placement = cells.lay_out(lanes, margin, bytes_per_cell, memory_limit)
        self.layout = self.placement.layout
        self.values = aligned_zeros(self.layout.size, width.dtype)
        self.placement.fill(self.values)
        self.tally = Tally(self.layout.size, width) if cells.odometer else None
        self._odometer_before = cells.odometer

    @cached_property
    def copies(self) -> Copies:
        return Copies(self.placement)

    def cells(self) -> Cells:
        cells = self.placement.collect(self.true_values())
        cells.stepped_as = self.width.dtype if self.is_wrapped else None
        return cells

    def odometer(self) -> Cells | None:
        if not (self.tally and self._odometer_before):
            return None
        since = self.placement.collect(self.tally.counts(self.layout.live))
        return self._odometer_before.plus(since)

    def true_values(self) -> Array:
        """Of the live cells."""
        stored: Array = self.values[self.layout.live]
        return self.placement.unwrapped(stored) if self.is_wrapped else stored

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
