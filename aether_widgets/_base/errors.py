"""The errors that the package raises on purpose. Their messages are written for users."""

HIGHER_LIMIT_IN_PYTHON = "A Run or an Explorer can be given a higher memory_limit."


class AetherError(Exception):
    """The base of every error below."""


class InputError(AetherError, ValueError):
    """An argument, a typed number or a file cannot be used."""


class MemoryLimitError(AetherError, MemoryError):
    """The work would need more memory than the run's limit. Nothing was allocated."""


class RuleError(AetherError):
    """A user's own rule raised, or returned something that is not one integer per neighbour."""

    def _render_traceback_(self) -> list[str]:
        """For notebooks. The message quotes the user's line, and ours would only bury it."""
        return f"RuleError: {self}".splitlines()


class StepLimitError(AetherError):
    """The run was still changing after the number of steps that the caller allowed."""


class CycleError(AetherError):
    """The run never rests: from step `start` on, it repeats every `period` steps."""

    def __init__(self, start: int, period: int) -> None:
        super().__init__(start, period)  # as arguments, so that the error survives pickling
        self.start = start
        self.period = period

    def __str__(self) -> str:
        return (
            f"This run never rests: it enters a cycle of period {self.period:,} "
            f"at step {self.start:,}."
        )


for _error in (AetherError, *AetherError.__subclasses__()):
    _error.__module__ = "aether_widgets"  # tracebacks and pickles use the public name
