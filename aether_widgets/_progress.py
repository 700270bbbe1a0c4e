"""Progress and cancellation for long work.

Long loops report to a `task`. By default that shows a bar once the work has taken a second. The
panel installs its own listener with `reporting_to`, and cancels by raising `Cancelled` from it.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

_QUIET_SECONDS = 1.0


class Cancelled(BaseException):
    """Unwinds work that is no longer wanted. Like Ctrl-C, it passes `except Exception`."""


@dataclass
class Task:
    label: str
    total: int | None
    unit: str
    done: int = 0

    def update(self, done: int) -> None:
        self.done = done
        pulse()


Listener = Callable[[Task], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_outermost: ContextVar[Task | None] = ContextVar("outermost", default=None)
_chore: ContextVar[Callable[[], None] | None] = ContextVar("chore", default=None)


def pulse() -> None:
    """Gives the listener a chance to redraw or to cancel."""
    listener, outermost = _listener.get(), _outermost.get()
    if listener and outermost:
        listener(outermost)
    if chore := _chore.get():
        chore()


@contextmanager
def reporting_to(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def now_and_then(chore: Callable[[], None]) -> Iterator[None]:
    """Calls `chore` at every pulse of the work inside, whoever shows its progress."""
    token = _chore.set(chore)
    try:
        yield
    finally:
        _chore.reset(token)


@contextmanager
def detached() -> Iterator[None]:
    """The work inside is no part of the work around it, and cannot be cancelled with that."""
    with ExitStack() as stack:
        stack.callback(_listener.reset, _listener.set(None))
        stack.callback(_outermost.reset, _outermost.set(None))
        yield


@contextmanager
def task(label: str, total: int | None, unit: str = "step") -> Iterator[Task]:
    """Of nested tasks only the outermost is shown."""
    current = Task(label, total, unit)
    if _outermost.get():
        yield current
        return
    with ExitStack() as stack:
        stack.callback(_outermost.reset, _outermost.set(current))
        if not _listener.get() and os.environ.get("AETHER_WIDGETS_PROGRESS") != "0":
            stack.enter_context(reporting_to(_DelayedBar(stack)))
        yield current


class _DelayedBar:
    def __init__(self, cleanup: ExitStack) -> None:
        self._due = time.monotonic() + _QUIET_SECONDS
        self._cleanup = cleanup
        self._bar: Any = None

    def __call__(self, work: Task) -> None:
        if self._bar is None:
            if time.monotonic() < self._due:
                return
            from tqdm.auto import tqdm

            self._bar = tqdm(
                desc=work.label, total=work.total, initial=work.done, unit=work.unit, leave=False
            )
            self._cleanup.callback(self._bar.close)
        self._bar.update(work.done - self._bar.n)
