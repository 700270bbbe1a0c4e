"""The errors that the package raises on purpose. Their messages are written for users.

An error says what is wrong in words, and what would put it right as data. Python, the command
line and the panel each spell that remedy in their own way: an argument, a flag or a control.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple


class Setting(NamedTuple):
    """A remedy: the name of a Python argument, and a value for it."""

    name: str
    value: object
    meaning: str = ""  # where the value does not speak for itself


def as_argument(setting: Setting) -> str:
    name, value, _ = setting
    return f"{name}={value:_}" if type(value) is int else f"{name}={value!r}"


class AetherError(Exception):
    """The base of every error below. Any one of the `remedies` would overcome the `problem`."""

    place: str | None = None  # such as the name of a file

    def __init__(self, problem: str = "", *remedies: Setting) -> None:
        super().__init__(problem)
        self.problem, self.remedies = problem, remedies

    def __str__(self) -> str:
        return worded(self, as_argument)


def worded(error: AetherError, spell: Callable[[Setting], str | None], verb: str = "Pass") -> str:
    """The whole message. `spell` gives None for a setting that its users cannot reach."""
    ways = [
        f"{words} ({setting.meaning})" if setting.meaning else words
        for setting in error.remedies
        if (words := spell(setting))
    ]
    message = f"{error.place}: {error.problem}" if error.place else error.problem
    return f"{message} {verb} {' or '.join(ways)}." if ways else message


@contextmanager
def errors_at(place: str) -> Iterator[None]:
    """Gives the place to each of our errors that does not know its own."""
    try:
        yield
    except AetherError as error:
        error.place = error.place or place
        raise


class InputError(AetherError, ValueError):
    """An argument, a typed number or a file cannot be used."""


class MemoryLimitError(AetherError, MemoryError):
    """The work would need more memory than the run's limit. Nothing was allocated."""


class RuleError(AetherError):
    """A user's own rule failed, or cannot be used as a rule."""

    _case: tuple[int, ...] = ()  # the cell's value and its neighbours', if it failed for just these
    _gave_floats = _is_beyond_numpy = False

    def _render_traceback_(self) -> list[str]:
        """For notebooks. The message quotes the user's line, and ours would only bury it."""
        return f"RuleError: {self}".splitlines()


class StepLimitError(AetherError):
    """The run was still changing after the number of steps that the caller allowed."""


class CycleError(AetherError):
    """The run never rests: from step `start` on, it repeats every `period` steps."""

    def __init__(self, start: int, period: int) -> None:
        super().__init__(
            f"This run never rests: it enters a cycle of period {period:,} at step {start:,}."
        )
        self.start, self.period = start, period
        self.args = start, period  # so that the error survives pickling


class Interrupted(KeyboardInterrupt):
    """Something stopped a user's rule, which hid that with a bare `except:`."""


for _error in (AetherError, *AetherError.__subclasses__()):
    _error.__module__ = "aether_widgets"  # tracebacks and pickles use the public name
