"""Slows a flood of `display` or `clear_output` calls to a pace that the page can keep up with.

A browser's kernel never waits for the page, which would still be drawing minutes after the cell.
"""

import time
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

_Arguments = ParamSpec("_Arguments")
_SECONDS_APART = 0.005


def paced(send: Callable[_Arguments, None]) -> Callable[_Arguments, None]:
    due_at = 0.0

    @wraps(send)
    def send_when_due(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> None:
        nonlocal due_at
        while time.monotonic() < due_at:
            pass  # `sleep` would let widgets' callbacks run in the middle of a `display`
        send(*args, **kwargs)
        due_at = time.monotonic() + _SECONDS_APART

    return send_when_due
