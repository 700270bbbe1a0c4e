"""Runs the panels' work in short slices, so that the kernel hears its messages in between."""

import asyncio
import contextvars
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol

from aether_widgets._base.errors import Interrupted
from aether_widgets._base.work import Progress, Work
from aether_widgets._guards import OutOfTime

_BLOCKED_SECONDS = 0.2

_SLICE_SECONDS = 0.025
_PAUSE_SECONDS = 0.004  # in a browser's kernel, a shorter one would starve incoming messages
_REPORT_SECONDS = 0.25
_LOST_SECONDS = 2


class Timer(Protocol):
    """A call that is waiting for its time."""

    def cancel(self) -> None: ...


class Scheduler(Protocol):
    """A clock, and a way to be called back. Tests put one of their own in its place."""

    def now(self) -> float: ...

    def call_later(self, seconds: float, callback: Callable[[], None]) -> Timer: ...

    def call_if_blocked(self, callback: Callable[[], None]) -> None:
        """Calls it some other way if `call_later` could not be served soon."""


class EventLoopScheduler:
    """Uses whichever event loop is running, since a kernel may have one for each subshell."""

    def now(self) -> float:
        return time.monotonic()

    def call_later(self, seconds: float, callback: Callable[[], None]) -> Timer:
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            return _call_from_thread(seconds, callback)
        return loop.call_later(seconds, callback)

    def call_if_blocked(self, callback: Callable[[], None]) -> None:
        with suppress(RuntimeError):  # with no loop, there is none to block
            loop = asyncio.get_running_loop()
            loop.call_soon(_call_from_thread(_BLOCKED_SECONDS, callback).cancel)


def _call_from_thread(seconds: float, callback: Callable[[], None]) -> Timer:
    """For a program that sets `playing` with no event loop, or with one that it then blocks."""
    # In a copy of this context, without which ipykernel 7.0 cannot send to the browser
    timer = threading.Timer(seconds, contextvars.copy_context().run, [callback])
    timer.daemon = True
    with suppress(RuntimeError):  # with no thread either, nothing can happen between statements
        timer.start()
    return timer


@dataclass(eq=False)
class Job:
    """Work in the driver's hands. Its callbacks are called between slices, never inside one."""

    work: Work[Any]
    on_result: Callable[[Any], None]
    on_error: Callable[[BaseException], None]
    on_progress: Callable[[], None]
    progress: Progress | None = None  # None until the job has proved to be slow
    report_due: float = 0


class Driver:
    """Gives its jobs a slice each in turn.

    Whoever enters a panel from outside holds `lock`: an alarm, a control, or an assignment. Nearly
    always that is one thread, but a kernel with subshells runs controls beside its cells. All
    panels share one driver, so panels that are linked to each other cannot deadlock.
    """

    def __init__(self, scheduler: Scheduler) -> None:
        self.scheduler = scheduler
        self.lock = threading.RLock()
        self._jobs: deque[Job] = deque()
        self._next_slice = Alarm(self, self._take_turn)

    def start(self, job: Job) -> None:
        job.report_due = self.scheduler.now() + _REPORT_SECONDS
        self._jobs.append(job)
        self._plan_next_slice()

    def is_running(self, job: Job | None) -> bool:
        return job in self._jobs

    def cancel(self, job: Job | None) -> None:
        if job and self.is_running(job):
            self._jobs.remove(job)
            job.work.close()
            self._plan_next_slice()

    def run_slice(self, job: Job) -> None:
        """Gives the job a slice now, out of turn."""
        self._jobs.remove(job)
        try:
            progress = self._work_briefly(job.work)
        except StopIteration as end:
            job.on_result(end.value)
        except (Exception, OutOfTime, Interrupted) as error:
            job.on_error(error)
        else:
            self._jobs.append(job)
            self._report(job, progress)
        finally:
            self._plan_next_slice()

    def carry_on_if_blocked(self, replan: Callable[[], None]) -> None:
        """For a program that starts play and then sleeps, so that the event loop never turns."""

        def take_over() -> None:
            with self.lock:
                self._next_slice.clear()
                self._plan_next_slice()
                replan()

        self.scheduler.call_if_blocked(take_over)

    def _work_briefly(self, work: Work[Any]) -> Progress | None:
        deadline, latest = self.scheduler.now() + _SLICE_SECONDS, None
        while True:
            latest = next(work) or latest
            if self.scheduler.now() >= deadline:
                return latest

    def _report(self, job: Job, progress: Progress | None) -> None:
        if self.scheduler.now() >= job.report_due:
            job.report_due = self.scheduler.now() + _REPORT_SECONDS
            job.progress = progress or job.progress or Progress("Working", 0, None)
            job.on_progress()

    def _take_turn(self) -> None:
        if self._jobs:
            self.run_slice(self._jobs[0])

    def _plan_next_slice(self) -> None:
        """A slice out of turn must not put off the next turn, or play would starve other work."""
        if not self._jobs:
            self._next_slice.clear()
        elif not self._next_slice.is_set or self._next_slice.is_lost:
            self._next_slice.set(_PAUSE_SECONDS)


class Alarm:
    """Calls an action later, with the driver's lock held. Setting it again replaces the time."""

    def __init__(self, driver: Driver, action: Callable[[], None]) -> None:
        self._driver, self._action = driver, action
        self._timer: Timer | None = None
        self._due = 0.0

    @property
    def is_set(self) -> bool:
        return self._timer is not None

    @property
    def is_lost(self) -> bool:
        """It is long overdue, so the event loop that it was set on is blocked or has ended."""
        return self.is_set and self._driver.scheduler.now() > self._due + _LOST_SECONDS

    def set(self, seconds: float) -> None:
        def ring() -> None:
            with self._driver.lock:
                if self._timer is timer:  # it may have been cleared while waiting for the lock
                    self._timer = None
                    self._action()

        self.clear()
        self._due = self._driver.scheduler.now() + seconds
        self._timer = timer = self._driver.scheduler.call_later(seconds, ring)

    def clear(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer = None


DRIVER = Driver(EventLoopScheduler())
