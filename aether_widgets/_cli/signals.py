"""Turns Ctrl-C, `kill` and a closed terminal into one exception, which can be made to wait."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_NAMES = ("SIGINT", "SIGTERM", "SIGHUP")  # Windows lacks the last


class Stopped(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.status = 128 + number  # as a shell reports it


class Signals:
    """If it `waits`, a signal is only noted in `pending`. Ctrl-C after that raises at once."""

    def __init__(self, waits: bool) -> None:
        self._waits = waits
        self.pending: Stopped | None = None

    def receive(self, number: int, frame: FrameType | None) -> None:
        if not self._waits or (self.pending and number == signal.SIGINT):
            raise Stopped(number)
        self.pending = self.pending or Stopped(number)


@contextmanager
def catching_signals(*, waits: bool = False) -> Iterator[Signals]:
    """Leaves alone a signal that is being ignored, as under `nohup`."""
    signals = Signals(waits)
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in _NAMES if is_main and hasattr(signal, name)]
    earlier = {
        number: signal.signal(number, signals.receive)
        for number in numbers
        if signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield signals
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
