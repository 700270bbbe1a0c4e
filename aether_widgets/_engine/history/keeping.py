"""The two forms in which a checkpoint is stored."""

import mmap
import zlib
from collections.abc import Callable
from typing import Protocol

import numpy as np

from aether_widgets._engine.storage.cells import Cells
from aether_widgets._engine.storage.integers import PYTHON_INTS, Array

_OVERHEAD = 1000  # the Python objects around each array
_MAPPED_BYTES = 32_768
_FASTEST = 1


class Kept(Protocol):
    """Cells that can be had again."""

    nbytes: int

    def cells(self) -> Cells: ...


class Whole:
    """Ready for use. The cells' own values are moved, so that they are not held twice."""

    def __init__(self, cells: Cells) -> None:
        cells.values = _in_own_pages(cells.values)
        self._cells, self.nbytes = cells, cells.nbytes + _OVERHEAD

    def cells(self) -> Cells:
        return self._cells


class Compressed:
    """Neighbours are alike, so their differences are stored: all the low bytes, then the next."""

    def __init__(self, cells: Cells) -> None:
        values = cells.values.ravel()
        self._dtype, self._shape = values.dtype, cells.values.shape
        differences = np.diff(values, prepend=self._dtype.type(0))  # any wrapping is undone later
        differences += self._offset
        planes = differences.view(np.uint8).reshape(-1, values.itemsize).T
        self._data = zlib.compress(planes.tobytes(), _FASTEST)
        self._emptied = cells.with_values(values[:0].copy())
        self.nbytes = cells.nbytes - values.nbytes + len(self._data) + _OVERHEAD

    def cells(self) -> Cells:
        planes = np.frombuffer(zlib.decompress(self._data), np.uint8)
        differences = np.column_stack(np.split(planes, self._dtype.itemsize)).view(self._dtype)
        values = (differences - self._offset).cumsum(dtype=self._dtype)
        return self._emptied.with_values(values.reshape(self._shape))

    @property
    def _offset(self) -> int:
        """So that small differences of either sign have the same high bytes."""
        return 128 if self._dtype.itemsize > 1 else 0


class _WithOdometer:
    """Cells and their odometer, each kept in the same way."""

    def __init__(self, cells: Cells, odometer: Cells, keep: Callable[[Cells], Kept]) -> None:
        self._cells, self._odometer = keep(cells.with_odometer(None)), keep(odometer)
        self.nbytes = self._cells.nbytes + self._odometer.nbytes

    def cells(self) -> Cells:
        return self._cells.cells().with_odometer(self._odometer.cells())


def whole(cells: Cells) -> Kept:
    return _WithOdometer(cells, cells.odometer, whole) if cells.odometer else Whole(cells)


def compressed(cells: Cells) -> Kept:
    """Python's integers stay as they are."""
    if cells.odometer:
        return _WithOdometer(cells, cells.odometer, compressed)
    return Whole(cells) if cells.values.dtype == PYTHON_INTS else Compressed(cells)


def _in_own_pages(values: Array) -> Array:
    """A copy whose memory goes back to the system when it is dropped.

    On the heap, thinning leaves holes that later, larger grids do not fit in, and the process
    would keep more memory than the budget allows.
    """
    if values.nbytes < _MAPPED_BYTES or values.dtype == PYTHON_INTS:
        return values
    try:
        pages = mmap.mmap(-1, values.nbytes, access=mmap.ACCESS_COPY)
    except OSError:
        return values
    copy = np.frombuffer(pages, values.dtype).reshape(values.shape)
    copy[...] = values
    return copy
