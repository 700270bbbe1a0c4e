"""Which grids a run keeps, within a budget of bytes. `keeping.py` has the forms that they take."""

import threading
import time
from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable

from aether_widgets._engine.history.keeping import Kept, compressed, whole
from aether_widgets._engine.storage.cells import Cells

# In multiples of the time that it takes to keep one. Compressing is dearer, so is done less often.
_WORK_BETWEEN_WHOLE_LANDMARKS, _WORK_BETWEEN_COMPRESSED_ONES = 6, 12
_ENOUGH_RECENT = 32  # for playing backward, and for the views that need earlier steps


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
    compressed, except while a long seek is in haste and they fill less than a third. They are
    thinned out when they have filled their whole share.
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
        self, step: int, cells: Callable[[], Cells], seconds: float, is_in_haste: bool = True
    ) -> None:
        """Offers a step that took so long to reach from the last. It may become a landmark."""
        with self._lock:
            self._seconds_worked += seconds
            stays_whole = is_in_haste and self._landmarks.nbytes < self._budget // 3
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
