"""The model behind every panel. It needs neither widgets nor an event loop.

`wanted` is what was last asked for, and `shown` what is on screen. Quick requests are met on the
caller's thread. Slow ones, play and downloads go to a worker thread, which exists only while it
has something to do.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from aether_widgets._drawing.colours import round_numbers
from aether_widgets._engine.timeline import FOREVER
from aether_widgets._errors import AetherError, InputError, MemoryLimitError, RuleError
from aether_widgets._progress import Cancelled, Task, reporting_to
from aether_widgets._widgets.shown import SCOUTED_STEPS, Request, Shown, last_step, prepare

FRAME_RATE = 60
MAX_STEP = 10**12
_QUICK_SECONDS = 0.1
_REPORT_SECONDS = 0.25
_FOLLOW_SECONDS = 0.6
_SHORT_RUN = 20

# One lock for all players, so that panels linked to each other cannot deadlock
LOCK = threading.RLock()
Job = Callable[[], None]


class Player:
    def __init__(self, request: Request, area: int) -> None:
        self.area = area
        self.shown = prepare(request, None, area)
        self.wanted = self.shown.request
        self.playing = self.backward = self.closed = self.notifying = False
        self._chosen_speed: int | None = None
        self.problem = self.shown.warning
        self.activity: Task | None = None
        self.furthest = self.step
        self.held_at: int | None = None
        self.listeners: list[Job] = []
        self.gates: list[Callable[[], bool]] = []  # play waits until all of these are open
        self.follower: Callable[[Shown], None] | None = None  # slow extras, such as plots
        self._serial = 0  # counts requests: work on an older one is dropped
        self._claimed: Request | None = None
        self._job: Job | None = None
        self._followed: Shown | None = None
        self._frame_due = self._follow_due = 0.0
        self._worker: threading.Thread | None = None
        self._woken = threading.Condition(LOCK)

    @property
    def step(self) -> int:
        return self.shown.request.step

    @property
    def last(self) -> int | None:
        return last_step(self.shown.request.runs)

    @property
    def horizon(self) -> int:
        """Where the slider ends: at the last step, or else at a round number not yet reached."""
        if self.last is not None:
            return self.last
        reached = min(run.reached for run in self.shown.request.runs)
        furthest = max(self.furthest, 50, reached * (reached > SCOUTED_STEPS))
        return round_numbers(0, 5 * (furthest + 1), 5)[1]

    @property
    def speed(self) -> int:
        """Steps a second."""
        is_short = self.last is not None and self.last <= _SHORT_RUN
        return self._chosen_speed or (2 if is_short else 20)

    def ask(self, wait: bool = False, **changes: Any) -> None:
        """Changes the request. With `wait` it is met, or has raised, when this returns."""
        with LOCK:
            if self.closed:
                raise InputError("This panel is closed.")
            request = self.wanted = self._claimed = replace(self.wanted, **changes)
            self._serial += 1
            serial, self.problem = self._serial, ""
        try:
            self._meet(request, serial, None if wait else time.monotonic() + _QUICK_SECONDS)
        except BaseException as error:  # Ctrl-C too
            self._fail(error, request, serial)
            if wait:
                raise
        finally:
            with LOCK:
                self._claimed = None if self._claimed is request else self._claimed
                self.refresh()

    def go(self, step: int) -> None:
        """A move made by hand, which also ends play."""
        self.playing = False
        self.ask(step=max(step, 0))

    def scrub(self, step: int) -> None:
        """A move made by a slider that is still being held."""
        self.held_at = step
        self.go(step)

    def move(self, steps: int) -> None:
        self.go((self.wanted.step if self.wanted.step < FOREVER else self.step) + steps)

    def play(self, backward: bool = False) -> None:
        with LOCK:
            restart = (self.last or self.furthest) if backward else 0
            if self.step == (0 if backward else self.last) and not self._is_behind():
                self.wanted = replace(self.wanted, step=restart)
            self.playing, self.backward = not self.closed, backward
            self.problem, self._frame_due = "", time.monotonic() + min(1 / self.speed, 0.25)
            self.refresh()

    def stop(self) -> None:
        """Ends play, and cancels whatever is being worked on."""
        with LOCK:
            self._serial += 1
            if self.playing:
                self._followed = None  # the extras may have been cut short
            self.wanted, self.playing, self._job = self.shown.request, False, None
            self.activity = None
            self.refresh()

    def set_speed(self, speed: int) -> None:
        self._chosen_speed, self._frame_due = speed, 0.0
        self.refresh()

    def release(self) -> None:
        """Frees the steps kept by runs that nobody is looking at. They can be computed again."""
        for run in self.shown.request.runs:
            run._timeline.release()

    def start_job(self, job: Job) -> None:
        with LOCK:
            self.stop()
            self._job, self.problem = job, ""
            self.refresh()

    def follow_with(self, follower: Callable[[Shown], None] | None) -> None:
        with LOCK:
            self.follower, self._followed = follower, None
            self.refresh()

    def refresh(self) -> None:
        """Tells the listeners that something changed, and the worker that there may be work."""
        with LOCK:
            outer, self.notifying = self.notifying, True
            try:
                for listener in list(self.listeners):
                    with self.showing_errors(announce=False):
                        listener()
            finally:
                self.notifying = outer
            self.wake()

    def wake(self) -> None:
        with LOCK:
            self._woken.notify_all()
            if self._worker is None and self._has_work():
                self._worker = threading.Thread(
                    target=self._work, name="aether-player", daemon=True
                )
                self._worker.start()

    def wait_until_idle(self, timeout: float | None = None) -> bool:
        with LOCK:
            return self._woken.wait_for(lambda: self._worker is None, timeout)

    @contextmanager
    def showing_errors(self, announce: bool = True) -> Iterator[None]:
        """ipywidgets would swallow an error in a callback. This puts it in the panel."""
        try:
            yield
        except Exception as error:
            self.problem = _message(error)
            if announce:
                self.refresh()

    def close(self) -> None:
        with LOCK:
            self.closed, self.follower = True, None
            self.stop()
            self.listeners.clear()
            self.gates.clear()
            if self._worker is not threading.current_thread():
                self.wait_until_idle(timeout=2)
            self.release()

    def _meet(self, request: Request, serial: int, deadline: float | None = None) -> None:
        with self._reporting(serial, deadline):
            shown = prepare(request, self.shown, self.area)
            with LOCK:
                if serial == self._serial:
                    self._show(shown)

    def _show(self, shown: Shown) -> None:
        same_runs = shown.request.runs == self.shown.request.runs
        self.shown, self.wanted, self.activity = shown, shown.request, None
        self.furthest = max(self.step, self.furthest * same_runs)
        self.problem = shown.warning or self.problem
        if self.step == (0 if self.backward else self.last):
            self.playing = False
        self.refresh()

    def _fail(self, error: BaseException, request: Request, serial: int) -> None:
        with LOCK:
            if serial != self._serial:
                return
            self.stop()
            last_good = min(run.reached for run in request.runs)
            if isinstance(error, MemoryLimitError | RuleError) and last_good < request.step:
                self.wanted = replace(request, step=last_good)
            self.problem = _message(error) if isinstance(error, Exception) else ""
            self.refresh()

    @contextmanager
    def _reporting(self, serial: int, deadline: float | None = None) -> Iterator[None]:
        """Shows the progress of the work inside, and abandons it once it is out of date."""
        report_due = time.monotonic() + _REPORT_SECONDS

        def listen(work: Task) -> None:
            nonlocal report_due
            now = time.monotonic()
            if serial != self._serial or (deadline and now > deadline):
                raise Cancelled
            if now > report_due:
                report_due = now + _REPORT_SECONDS
                with LOCK:
                    self.activity = work if serial == self._serial else None
                    self.refresh()

        try:
            with reporting_to(listen):
                yield
        except Cancelled:
            pass

    def _is_behind(self) -> bool:
        return self.wanted is not self.shown.request

    def _should_follow(self) -> bool:
        is_due = not self.playing or time.monotonic() > self._follow_due
        return bool(self.follower) and self._followed is not self.shown and is_due

    def _has_work(self) -> bool:
        if self._is_behind():
            return self.wanted is not self._claimed
        can_play = self.playing and all(gate() for gate in self.gates)
        return bool(self._job) or self._should_follow() or can_play

    def _work(self) -> None:
        while True:
            with LOCK:
                if not self._has_work():
                    self._worker = None
                    self._woken.notify_all()
                    return
                job = None if self._is_behind() else self._take_job()
                if not job and not self._is_behind() and not self._tick():
                    continue
                request, serial = self.wanted, self._serial
            try:
                if job:
                    with self._reporting(serial):
                        job()
                else:
                    self._meet(request, serial)
            except Exception as error:
                self._fail(error, self.shown.request if job else request, serial)
            if self.activity:
                self.activity = None
                self.refresh()

    def _take_job(self) -> Job | None:
        job, self._job = self._job, None
        if job or not self._should_follow():
            return job
        follower, shown = self.follower, self.shown
        self._followed, self._follow_due = shown, time.monotonic() + _FOLLOW_SECONDS
        return lambda: follower(shown) if follower else None

    def _tick(self) -> bool:
        """Asks for the next frame of play, or waits until it is due."""
        now = time.monotonic()
        if now < self._frame_due:
            self._woken.wait(self._frame_due - now)
            return False
        self._frame_due = now + 1 / min(self.speed, FRAME_RATE)
        stride = max(1, self.speed // FRAME_RATE) * (-1 if self.backward else 1)
        self.wanted = replace(self.wanted, step=max(0, self.step + stride))
        return True


def _message(error: Exception) -> str:
    if isinstance(error, AetherError):
        return str(error)
    logging.getLogger("aether_widgets").error("Unexpected error in the panel", exc_info=error)
    return f"Unexpected error: {type(error).__name__}: {error}"
