"""Watches a user's function as it runs, through Python's trace hook, with no thread or signal.

The hook sees each line, so it can stop a call that runs on and on. It also sees an interrupt that
the function catches, a request for entropy, and a number of NumPy's. It cannot see inside a single
long operation, such as `10**10**10`. Under a debugger it sees nothing.
"""

import dis
import io
import random
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from types import FrameType
from typing import Any, Self

import numpy as np

from aether_widgets._base.errors import Interrupted
from aether_widgets._rules.answers import Case, RuleFunction
from aether_widgets._rules.chance import Script

# A call may take any time over its first lines, so a slow machine never stops an ordinary rule.
_FREE_LINES, _SECONDS_AFTER_THOSE = 300_000, 1.5
_LINES_BETWEEN_LOOKS = 10_000  # at the clock, and at most for a `try` to be left
# `while True: pass` on one line is this instruction alone, for which Python 3.11 reports no line.
_JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])
_GLOBALS_OF_RANDOM = vars(random)
_stdout_lock = threading.RLock()  # or a sweep's threads would put it back in the wrong order


class Overrun(BaseException):
    """A call took too long. It is not an `Exception`, so the rule cannot catch it by accident."""


class CallWatch:
    """Watches the functions that are called within its `with` block.

    From Python 3.12 on, entering takes far longer than a call: make many calls in one block.
    """

    def __init__(self, is_limited: bool = True) -> None:
        self.lines = 0
        self.took_entropy = False
        self.met_numpy = False  # some function returned integers of NumPy's
        self._is_limited = is_limited
        self._stopped_by: BaseException | None = None
        self.begin_call()  # the garbage collector may run Python code before the first one

    def begin_call(self) -> None:
        """Gives the next call a budget of its own."""
        self._next_look = self.lines + _FREE_LINES
        self._deadline: float | None = None

    @property
    def stop(self) -> BaseException:
        """What to raise, whatever the call returned, once `sys.gettrace()` is no longer `hook`.

        Python drops a hook that raises: ours, or an interrupt that landed in it.
        """
        return self._stopped_by or Interrupted(
            "Your rule was interrupted, and a bare `except:` hid that. Write `except Exception:`."
        )

    def __enter__(self) -> Self:
        def on_event(frame: FrameType, event: str, argument: Any) -> Any:
            self.lines += 1
            if argument is not None and type(argument) is not int and type(argument) is not list:
                self._notice(event, argument)
            if self.lines > self._next_look and self._is_limited:
                self._look(frame)
            return on_event

        def on_call(frame: FrameType, event: str, argument: Any) -> Any:
            if frame.f_globals is _GLOBALS_OF_RANDOM:
                self.took_entropy = self.took_entropy or _takes_entropy(frame)
            if not self._is_limited:
                frame.f_trace_lines = False
            elif _JUMP_TO_ITSELF in frame.f_code.co_code:
                frame.f_trace_opcodes = True
            return on_event

        self._handled_outside, self._debugger = sys.exception(), sys.gettrace()
        self.hook = self._debugger or on_call
        if not self._debugger:
            sys.settrace(on_call)
        return self

    def __exit__(self, *error: object) -> None:
        if not self._debugger:
            sys.settrace(None)

    def _notice(self, event: str, argument: Any) -> None:
        if event == "exception" and isinstance(argument[1], KeyboardInterrupt):
            self._stopped_by = argument[1]
            sys.settrace(None)
        elif isinstance(argument, np.integer | np.ndarray):
            self.met_numpy |= argument.dtype.kind in "iu"

    def _look(self, frame: FrameType) -> None:
        if frame.f_code.co_filename == __file__:
            return
        self._deadline = self._deadline or time.monotonic() + _SECONDS_AFTER_THOSE
        if time.monotonic() < self._deadline:
            self._next_look = self.lines + _LINES_BETWEEN_LOOKS
            return
        # From within an `except`, that clause's error would show in every later traceback.
        is_good_moment = sys.exception() is self._handled_outside and not is_within_try(frame)
        if is_good_moment or self.lines > self._next_look + _LINES_BETWEEN_LOOKS:
            self._stopped_by = Overrun()
            raise self._stopped_by


def is_within_try(frame: FrameType | None) -> bool:
    """Whether this line, or a call that led to it, is in a `try` of the code being watched."""
    while frame and frame.f_trace:
        guarded = getattr(dis.Bytecode(frame.f_code), "exception_entries", ())
        if any(entry.start <= frame.f_lasti < entry.end for entry in guarded):
            return True
        frame = frame.f_back
    return False


def _takes_entropy(frame: FrameType) -> bool:
    """Whether this call into `random` asks the system for a number, for want of a seed."""
    arguments = frame.f_locals
    if frame.f_code is random.Random.seed.__code__:
        return arguments["a"] is None
    if not isinstance(arguments.get("self"), random.SystemRandom):
        return False
    # NumPy's `RandomState(seed)` takes entropy too, and then overwrites it with the seed.
    caller = frame.f_back or frame
    has_arguments = caller.f_code.co_code[caller.f_lasti + 1] > 0
    return not (has_arguments and "RandomState" in caller.f_code.co_names)


@contextmanager
def quietly() -> Iterator[None]:
    """Hides what a function prints in calls that the user did not ask for."""
    with _stdout_lock, redirect_stdout(io.StringIO()):
        yield


def try_call(function: RuleFunction, case: Case, script: Script | None = None) -> None:
    """Calls the function for the sake of what it does on the way, and ignores how it ends."""
    with suppress(Exception, Overrun), (script or Script()).followed(), CallWatch():
        function(case[0], list(case[1:]))
