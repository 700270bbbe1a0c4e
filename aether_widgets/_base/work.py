"""Long work, written once as a generator that can be suspended.

Work yields wherever it may be paused: a `Progress`, or None if it has nothing new to report. What
it returns is its result. `finish` runs it to the end, and the panel's driver runs it in slices.
To cancel work is to close the generator, so its `finally` blocks run.
"""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Progress:
    label: str
    done: int
    total: int | None  # None while the end is unknown
    unit: str = "step"


Work = Generator[Progress | None, None, Result]


def reported_as(progress: Progress, work: Work[Result]) -> Work[Result]:
    """Does `work` as one part of a larger task, whose `progress` is reported in its place."""
    with closing(work):
        while True:
            yield progress
            try:
                next(work)
            except StopIteration as end:
                result: Result = end.value
                return result


def until(
    should_stop: Callable[[Progress | None], bool], work: Work[Result]
) -> Work[Result | None]:
    """The work's result, or None if it had to be cancelled."""
    with closing(work):
        while True:
            try:
                progress = next(work)
            except StopIteration as end:
                result: Result = end.value
                return result
            if should_stop(progress):
                return None
            yield progress
