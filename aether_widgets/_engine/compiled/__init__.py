"""The one door to numba.

Nobody waits for it: a rule runs on NumPy until that has taken noticeable time, then its kernel is
compiled, or read from numba's cache, on a thread of its own.
"""

import os
import threading
import warnings
from collections.abc import Callable
from functools import cache

from aether_widgets._engine.workspace import Outcome, Workspace

_SLOW_SECONDS = 0.15
_PATIENCE_SECONDS = 0.04


class Kernel:
    def __init__(self, rule_name: str, dims: int) -> None:
        self._rule_name, self._dims = rule_name, dims
        self._advance: Callable[[Workspace, int], Outcome] | None = None
        self._slow_seconds = 0.0
        self._started = threading.Lock()
        self._finished = threading.Event()

    def is_ready(self, patient: bool) -> bool:
        """A `patient` caller has far to go, and does better to leave the compiler the CPU."""
        if not _enabled():
            return False
        if patient and self in _loading:
            self._finished.wait(_PATIENCE_SECONDS)
        return self._advance is not None

    def advance(self, work: Workspace, steps: int) -> Outcome:
        assert self._advance
        return self._advance(work, steps)

    def note_slow_work(self, seconds: float) -> None:
        self._slow_seconds += seconds
        if self._slow_seconds > _SLOW_SECONDS:
            self._start()

    def load(self) -> bool:
        """Waits for the kernel. False if there will be none."""
        if _enabled():
            self._start()
            self._finished.wait()
        return self.is_ready(patient=False)

    def _start(self) -> None:
        if _enabled() and self._started.acquire(blocking=False):
            _loading.add(self)
            threading.Thread(target=self._build, name="aether-compiler", daemon=False).start()

    def _build(self) -> None:
        try:
            from aether_widgets._engine.compiled.kernel import build

            self._advance = build(self._rule_name, self._dims)
        except ImportError:
            pass  # numba is optional
        except Exception as error:
            warnings.warn(f"Compiling failed, so NumPy does the work: {error!r}", stacklevel=1)
        finally:
            _loading.discard(self)
            self._finished.set()


_loading: set[Kernel] = set()
kernel_for = cache(Kernel)


def is_compiling() -> bool:
    return bool(_loading)


def finish_compiling() -> None:
    for kernel in list(_loading):
        kernel.load()


def _enabled() -> bool:
    return os.environ.get("AETHER_WIDGETS_NUMBA") != "0"


if hasattr(os, "register_at_fork"):
    # A child forked in mid-compilation would inherit locks that nobody releases.
    os.register_at_fork(before=finish_compiling)
