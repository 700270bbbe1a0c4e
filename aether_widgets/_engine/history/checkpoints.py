"""Which grids a run keeps within a budget of bytes, and whether whole or compressed."""

import mmap
import threading
import time
import zlib
from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable
from typing import Protocol

import numpy as np

from aether_widgets._engine.storage.cells import Cells
from aether_widgets._engine.storage.integers import Array

_OVERHEAD = 1000  # the Python objects around each array
_MAPPED_BYTES = 32_768
_FASTEST = 1

# In multiples of the time that it takes to keep one. Compressing is dearer, so is done less often.
_WORK_BETWEEN_WHOLE_LANDMARKS, _WORK_BETWEEN_COMPRESSED_ONES = 6, 12
_ENOUGH_RECENT = 32  # for playing backward, and for the views that need earlier steps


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
    """Python's integers, reals and fields stay as they are."""
    if cells.odometer:
        return _WithOdometer(cells, cells.odometer, compressed)
    return Compressed(cells) if cells.values.dtype.kind == "i" else Whole(cells)


def _in_own_pages(values: Array) -> Array:
    """A copy whose memory goes back to the system when it is dropped.

    On the heap, thinning leaves holes that later, larger grids do not fit in, and the process
    would keep more memory than the budget allows.
    """
    if values.nbytes < _MAPPED_BYTES or values.dtype.hasobject:
        return values
    try:
        pages = mmap.mmap(-1, values.nbytes, access=mmap.ACCESS_COPY)
    except OSError:
        return values
    copy = np.frombuffer(pages, values.dtype).reshape(values.shape)
    copy[...] = values
    return copy


class _Shelf:
    """Grids by their step, in the order in which they were put there."""

    def __init__(self) -> None:
        self.kept: dict[int, Kept] = {}
        self.steps: list[int] = []  # ascending
        self.nbytes = 0

    def put(self, step: int, kept: Kept) -> None:
        self.kept[step] = kept
        self.nbytes += kept.nbytes
        insort(self.steps, step)  # last, so that Ctrl-C cannot leave a step that has no grid

    def take(self, step: int) -> Kept:
        at = bisect_left(self.steps, step)
        if self.steps[at : at + 1] == [step]:
            del self.steps[at]
        self.nbytes -= self.kept[step].nbytes
        return self.kept.pop(step)

    def latest_up_to(self, step: int) -> int:
        """0 if there is none."""
        at = bisect_right(self.steps, step)
        return self.steps[at - 1] if at else 0


class Checkpoints:
    """Keeps the first and furthest step, recent visits, and landmarks spread over the run.

    Recent visits get up to a quarter of the budget, and landmarks the rest. Landmarks are
    compressed. A long seek saves that time, until they fill a third of their share. They are
    thinned out when they have filled all of it.
    """

    def __init__(self, start: Cells, budget: int) -> None:
        self._start, self._budget = start, budget
        self._lock = threading.Lock()
        self._furthest = (0, start)
        self.clear()

    def clear(self) -> None:
        with self._lock:
            self._landmarks, self._recent = _Shelf(), _Shelf()
            self._spacing = 1  # each stretch of so many steps has at most one landmark
            self._seconds_worked = 0.0  # since the last landmark
            self._keeping_seconds = (0.0, 0.0)  # for the last two, since either may be a fluke

    @property
    def furthest(self) -> int:
        return self._furthest[0]

    @property
    def nbytes(self) -> int:
        return self._landmarks.nbytes + self._recent.nbytes

    def latest(self) -> tuple[int, Cells]:
        return self._furthest

    def nearest(self, step: int) -> tuple[int, Cells]:
        """The latest grid kept that is not after `step`."""
        with self._lock:
            if step >= self.furthest:
                return self._furthest
            shelf = max(self._recent, self._landmarks, key=lambda shelf: shelf.latest_up_to(step))
            found = shelf.latest_up_to(step)
            if not found:
                return 0, self._start
            kept = shelf.kept[found]
            if shelf is self._recent:
                shelf.put(found, shelf.take(found))  # now the last to be dropped
        return found, kept.cells()

    def latest_step_up_to(self, step: int) -> int:
        """The step that `nearest` would give."""
        with self._lock:
            if step >= self.furthest:
                return self.furthest
            return max(shelf.latest_up_to(step) for shelf in (self._recent, self._landmarks))

    def kept_at(self, step: int) -> Kept | None:
        """In the form that it has here, so that holding on to it copies nothing."""
        with self._lock:
            return self._landmarks.kept.get(step) or self._recent.kept.get(step)

    def adopt(self, step: int, cells: Cells) -> None:
        """Makes a landmark of a step that was computed elsewhere."""
        with self._lock:
            self._note_furthest(step, cells)
            if step and step not in self._landmarks.kept:
                self._landmarks.put(step, compressed(cells))
                self._thin_out()

    def visit(self, step: int, cells: Cells) -> None:
        """Keeps a step that is likely to be wanted again soon."""
        with self._lock:
            self._note_furthest(step, cells)
            if step and step not in self._recent.kept:
                self._recent.put(step, whole(cells))
            while self._has_too_many_recent():
                self._recent.take(next(iter(self._recent.kept)))

    def pass_by(
        self, step: int, cells: Callable[[], Cells], seconds: float, is_long_seek: bool = True
    ) -> None:
        """Offers a step that took so long to reach from the last. It may become a landmark."""
        with self._lock:
            self._seconds_worked += seconds
            stays_whole = is_long_seek and self._landmarks.nbytes < self._budget // 3
            work = _WORK_BETWEEN_WHOLE_LANDMARKS if stays_whole else _WORK_BETWEEN_COMPRESSED_ONES
            is_due = self._seconds_worked >= work * min(self._keeping_seconds)
            if not (is_due and self._lacks_landmark(step)):
                return
            began, grid = time.perf_counter(), cells()
            self._note_furthest(step, grid)
            self._landmarks.put(step, whole(grid) if stays_whole else compressed(grid))
            self._seconds_worked = 0.0
            self._keeping_seconds = (self._keeping_seconds[-1], time.perf_counter() - began)
            self._thin_out()

    def _has_too_many_recent(self) -> bool:
        share = 4 if len(self._recent.kept) <= _ENOUGH_RECENT else 16
        return bool(self._recent.kept) and self._recent.nbytes > self._budget // share

    def _note_furthest(self, step: int, cells: Cells) -> None:
        if step > self.furthest:
            self._furthest = (step, cells)

    def _lacks_landmark(self, step: int) -> bool:
        stretch_start = step - step % self._spacing
        return self._landmarks.latest_up_to(stretch_start + self._spacing - 1) < stretch_start

    def _thin_out(self) -> None:
        while self._landmarks.kept and self._landmarks.nbytes > self._budget * 3 // 4:
            self._spacing *= 2
            stretches = {0}
            for step in sorted(self._landmarks.kept):
                if step // self._spacing in stretches:
                    self._landmarks.take(step)
                stretches.add(step // self._spacing)
