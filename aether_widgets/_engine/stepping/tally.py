"""Counts what each cell gives, in the narrow integers that it is stepped in.

A count has two digits of that width: it is `high * 2**bits + low`, and both have signs.
"""

import numpy as np

from aether_widgets._engine.stepping.widths import Width
from aether_widgets._engine.storage.integers import (
    PYTHON_INTS,
    Array,
    aligned_zeros,
    exact_plus,
    maximum_of,
    peak_of,
)
from aether_widgets._rules import Lanes

_STEPS_WITHOUT_LIMIT = 2**62


def counted(low: Lanes, high: Lanes, amount: Lanes) -> tuple[Lanes, Lanes]:
    """The two digits once `amount` is added. NumPy runs this, and the compiler traces it."""
    new_low = low + amount
    carried = np.where((amount > 0) & (new_low < low), high + 1, high)
    return new_low, np.where((amount < 0) & (new_low > low), high - 1, carried)


class Tally:
    """The counts of one workspace. They are moved to wider integers once they are half full."""

    def __init__(self, size: int, width: Width) -> None:
        self.digits = aligned_zeros(2 * size, width.dtype).reshape(2, size)  # low, high
        self._is_unbounded = width.dtype == PYTHON_INTS
        self._base, self._half_full = 256**width.dtype.itemsize, maximum_of(width.dtype) // 2
        # No cell gives more in one step than the peak, which is at most the ceiling.
        safe_steps = self._half_full * (self._base // max(width.ceiling, 1))
        self.safe_steps = _STEPS_WITHOUT_LIMIT if self._is_unbounded else safe_steps

    @property
    def is_half_full(self) -> bool:
        return not self._is_unbounded and peak_of(self.digits[1]) > self._half_full

    def add(self, span: slice, amounts: Array) -> None:
        low, high = self.digits[:, span]
        if self._is_unbounded:
            low += amounts
        else:
            low[:], high[:] = counted(low, high, amounts)

    def counts(self, live: Array) -> Array:
        low, high = (digit[live] for digit in self.digits)
        return exact_plus(low, high, self._base) if high.any() else low
