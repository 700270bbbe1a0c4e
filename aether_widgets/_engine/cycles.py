"""Notices when a run repeats itself, by Brent's method, without keeping its history."""

from collections.abc import Callable

from aether_widgets._engine.cells import Cells


class CycleWatch:
    """Compares the steps that follow each power of two with the grid at that power.

    Only one `sparsity`-th of the steps is compared, so that the rest can run in long bursts. The
    stretch compared doubles each time, so every period is found in the end.
    """

    def __init__(self, sparsity: int) -> None:
        self._sparsity = sparsity
        self._anchor: tuple[int, Cells] | None = None

    def next_stop(self, step: int) -> int:
        """The next step that `period_at` wants to see."""
        if self._is_watched(step + 1):
            return step + 1
        return max(2 * self._sparsity, 1 << step.bit_length())

    def period_at(self, step: int, cells: Callable[[], Cells]) -> int | None:
        if not self._is_watched(step):
            return None
        power, anchor = _power_below(step), self._anchor
        if step == power:
            self._anchor = (step, cells())
        elif anchor and anchor[0] == power and not cells().count_differences(anchor[1]):
            return step - power
        return None

    def _is_watched(self, step: int) -> bool:
        power = _power_below(step)
        return power >= 2 * self._sparsity and step - power <= power // self._sparsity


def _power_below(step: int) -> int:
    return 1 << step.bit_length() >> 1
