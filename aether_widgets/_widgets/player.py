"""The model behind every panel. It needs neither widgets nor an event loop.

`wanted` is what was last asked for, and `shown` what is on screen. Quick requests are met on the
caller's thread. Slow ones and play go to a worker thread, which exists only while it
has something to do.
"""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from aether_widgets._drawing.colours import round_numbers
from aether_widgets._engine.run import Run
from aether_widgets._engine.timeline import FOREVER
from aether_widgets._errors import AetherError, InputError, MemoryLimitError, RuleError
from aether_widgets._progress import Task, detached
from aether_widgets._widgets.background import LOCK, Errand, Job, start_thread, watched
from aether_widgets._widgets.shown import SCOUTED_STEPS, Request, Shown, last_step, prepare

FRAME_RATE = 60
MAX_STEP = 10**12
_QUICK_SECONDS = 0.1
_LINGER_SECONDS = 2
_SHORT_RUN = 20


class Player:
    def __init__(self, request: Request, area: int) -> None:
        self.area = area
        self.shown = prepare(request, None, area)
        self.wanted = self.shown.request
        self.playing = self.backward = self.closed = self.notifying = False
        self._chosen_speed: int | None = None
        self.problem = self.shown.warning
        self._activity: Task | None = None
        self.furthest = self.step
        self.held_at: int | None = None
        self.listeners: list[Job] = []
        self.gates: list[Callable[[], bool]] = []  # play waits until all of these are open
        self.borrowed: tuple[Run, ...] = ()  # the caller's own, whose steps are left alone
        self._errands: list[Errand] = []
        self._serial = 0  # counts requests: work on an older one is dropped
        self._claimed: Request | None = None
        self._frame_due = 0.0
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

    @property
    def activity(self) -> Task | None:
        """The slow work in hand, if any."""
        tasks = (self._activity, *(errand.activity for errand in self._errands))
        return next(filter(None, tasks), None)

    def ask(self, wait: bool = False, **changes: Any) -> None:
        """Changes the request. With `wait` it is met, or has raised, when this returns."""
        with LOCK:
            if self.closed:
                raise InputError("This panel is closed.")
            if wait and "step" not in changes:  # it must not wait for a seek that may never end
                same_runs = self.wanted.runs == self.shown.request.runs
                changes["step"] = self.step if same_runs else 0
            request = self.wanted = self._claimed = replace(self.wanted, **changes)
            self._serial += 1
            serial, self.problem, self._activity = self._serial, "", None
        try:
            self._meet(request, serial, math.inf if wait else time.monotonic() + _QUICK_SECONDS)
        except BaseException as error:  # Ctrl-C too
            self._fail(error, request, serial)
            if wait:
                raise
        finally:
            with LOCK:
                self._claimed = None if self._claimed is request else self._claimed
                self.refresh()

    def go(self, step: int, held: bool = False) -> None:
        """A move made by hand, which ends play. `held` says that the slider is still being held."""
        self.playing, self.held_at = False, step if held else None
        self.ask(step=max(step, 0))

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
            self.wanted, self.playing, self._activity = self.shown.request, False, None
            self.refresh()

    def cancel(self) -> None:
        """Like `stop`, and it ends the errands too."""
        for errand in self._errands:
            errand.cancel()
        self.stop()

    def set_speed(self, speed: int) -> None:
        self._chosen_speed, self._frame_due = speed, 0.0
        self.refresh()

    def release(self) -> None:
        """Frees the steps kept by runs that nobody is looking at. They can be computed again."""
        for run in self.shown.request.runs:
            if run not in self.borrowed:
                run._timeline.release()

    def make_errand(self) -> Errand:
        self._errands.append(Errand(self.refresh, self.showing_errors))
        return self._errands[-1]

    def refresh(self) -> None:
        """Tells the listeners that something changed, and the worker that there may be work."""
        with LOCK:
            outer, self.notifying = self.notifying, True
            try:
                for listener in list(self.listeners):
                    with self.showing_errors(announce=False), detached():
                        listener()
            finally:
                self.notifying = outer
            self.wake()

    def wake(self) -> None:
        with LOCK:
            self._woken.notify_all()
            if self._worker is None and self._has_work():
                self._worker = start_thread(self._work)

    def wait_until_idle(self, timeout: float | None = None) -> bool:
        with LOCK:
            return self._woken.wait_for(lambda: not self._threads(), timeout)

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
            self.closed = True
            self.cancel()
            self.listeners.clear()
            self.gates.clear()
            if threading.current_thread() not in self._threads():
                self.wait_until_idle(timeout=2)
            self.release()

    def _threads(self) -> list[threading.Thread]:
        return list(filter(None, (self._worker, *(errand.thread for errand in self._errands))))

    def _meet(self, request: Request, serial: int, deadline: float = math.inf) -> None:
        def report(work: Task) -> None:
            self._activity = work
            self.refresh()

        with watched(lambda: serial == self._serial and time.monotonic() < deadline, report):
            shown = prepare(request, self.shown, self.area)
            with LOCK:
                if serial == self._serial:
                    self._show(shown)

    def _show(self, shown: Shown) -> None:
        same_runs = shown.request.runs == self.shown.request.runs
        self.shown, self.wanted, self._activity = shown, shown.request, None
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

    def _is_behind(self) -> bool:
        return self.wanted is not self.shown.request

    def _has_work(self) -> bool:
        if self._is_behind():
            return self.wanted is not self._claimed
        return self.playing and all(gate() for gate in self.gates)

    def _work(self) -> None:
        while True:
            with LOCK:
                # While play waits for the browser, the thread stays: the kernel opens a socket
                # for each new one.
                self._woken.wait_for(lambda: self._has_work() or not self.playing, _LINGER_SECONDS)
                if not self._has_work():
                    self._worker = None
                    self._woken.notify_all()
                    return
                if not self._is_behind() and not self._tick():
                    continue
                request, serial = self.wanted, self._serial
            try:
                self._meet(request, serial)
            except Exception as error:
                self._fail(error, request, serial)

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
