"""Threads for the panel, and slow side jobs such as downloads and plots."""

import contextvars
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from aether_widgets._progress import Cancelled, Task, detached, reporting_to

# One lock for all panels, so that panels linked to each other cannot deadlock
LOCK = threading.RLock()
Job = Callable[[], None]
_REPORT_SECONDS = 0.25


def start_thread(work: Job) -> threading.Thread:
    """In a copy of this context, without which ipykernel 7.0 cannot send to the browser."""
    with detached():
        context = contextvars.copy_context()
    thread = threading.Thread(target=context.run, args=(work,), name="aether-player", daemon=True)
    thread.start()
    return thread


@contextmanager
def watched(is_wanted: Callable[[], bool], report: Callable[[Task], None]) -> Iterator[None]:
    """Reports now and then on the work inside, and abandons it once it is no longer wanted."""
    due = time.monotonic() + _REPORT_SECONDS

    def listen(work: Task) -> None:
        nonlocal due
        if not is_wanted():
            raise Cancelled
        if time.monotonic() > due:
            due = time.monotonic() + _REPORT_SECONDS
            with LOCK:
                if is_wanted():
                    report(work)

    with suppress(Cancelled), reporting_to(listen):
        yield


class Errand:
    """Runs one job at a time on a thread. Of the jobs that arrive meanwhile, the last is kept."""

    def __init__(self, refresh: Job, guard: Callable[[], AbstractContextManager[None]]) -> None:
        self.activity: Task | None = None
        self.thread: threading.Thread | None = None
        self._refresh, self._guard = refresh, guard
        self._next: Job | None = None
        self._cancelled = False

    def start(self, job: Job) -> None:
        with LOCK:
            self._next = job
            self.thread = self.thread or start_thread(self._work)

    def cancel(self) -> None:
        with LOCK:
            self._next, self._cancelled, self.activity = None, True, None

    def _report(self, work: Task | None) -> None:
        self.activity = work
        self._refresh()

    def _work(self) -> None:
        while True:
            with LOCK:
                job, self._next, self._cancelled = self._next, None, False
                if job is None:
                    self.thread = None
                    self._report(None)
                    return
            with self._guard(), watched(lambda: not self._cancelled, self._report):
                job()
