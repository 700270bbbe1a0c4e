"""Notices when a run repeats itself, by Brent's method, without keeping its history."""

from collections.abc import Callable
from typing import NamedTuple

from aether_widgets._base.numbers import divide_up
from aether_widgets._base.work import Work
from aether_widgets._engine.storage.cells import Cells


class Cycle(NamedTuple):
    """From step `start` on, the run repeats every `period` steps."""

    start: int
    period: int


class CycleWatch:
    """Compares the steps that follow each power of two with the grid at that power.

    Only one `sparsity`-th of the steps is compared, so that the rest can run in long bursts. The
    stretch compared doubles each time, so every period is found in the end.
    """

    def __init__(self) -> None:
        self.sparsity = 1
        self._anchor: tuple[int, Cells] | None = None

    def next_stop(self, step: int) -> int:
        """The next step that `repeat_at` wants to see."""
        if self._is_watched(step + 1):
            return step + 1
        next_power = 1 << step.bit_length()
        return max(2 * self.sparsity, next_power)

    def repeat_at(self, step: int, cells: Callable[[], Cells]) -> Cycle | None:
        """A cycle that this step closes, though its start or its period may not be the least."""
        if not self._is_watched(step):
            return None
        power, anchor = _power_below(step), self._anchor
        if step == power:
            if anchor is None or anchor[0] < power:  # a seek that lags must not move it back
                self._anchor = (step, cells())
        elif anchor and anchor[0] == power and not cells().count_differences(anchor[1]):
            return Cycle(power, step - power)
        return None

    def _is_watched(self, step: int) -> bool:
        power = _power_below(step)
        return power >= 2 * self.sparsity and step - power <= power // self.sparsity


def narrow_down(
    repeat: Cycle, ends_of_lap: Callable[[int, int], Work[tuple[Cells, Cells]]]
) -> Work[Cycle]:
    """The least period and the earliest start of a cycle that a watch has seen.

    `ends_of_lap(step, gap)` gives the cells at that step and so much later.
    """

    def recurs(step: int, gap: int) -> Work[bool]:
        now, later = yield from ends_of_lap(step, gap)
        return not now.count_differences(later)

    for period in range(1, repeat.period + 1):
        if repeat.period % period == 0 and (yield from recurs(repeat.start, period)):
            break
    earliest, latest = 0, repeat.start
    while earliest < latest:
        middle = (earliest + latest) // 2
        # Before the cycle, chance could repeat a grid. It has no say in a grid of the cycle.
        laps = divide_up(repeat.start - middle, period)
        if (yield from recurs(middle, laps * period)):
            latest = middle
        else:
            earliest = middle + 1
    return Cycle(earliest, period)


def _power_below(step: int) -> int:
    """The largest power of two that is not above `step`."""
    return (1 << step.bit_length()) // 2
