"""An answer for every case of a next-state rule with few states. Nothing is quicker to look up.

A case is read as the digits of a number. Its *entry* is the next state plus one, or `UNKNOWN`. A
negative entry e stands for odds, which have a row for each outcome from row -1 - e on.
"""

from collections.abc import Iterable
from functools import cache

import numpy as np

from aether_widgets._engine.stepping.path_walk import Group
from aether_widgets._engine.storage.integers import Array
from aether_widgets._rules.answers import DRAW_BITS, thresholds_of

UNKNOWN = 0
UNSETTLED = -1  # in place of a state
SMALL_STATES = 128  # a case with any other outcome stays unknown
BOUND_BITS = 15
_CERTAIN = -1  # as a bound, it reads as higher than any draw
_MOST_CASES, _MOST_CASES_OF_STATES = 2**20, 2**22


@cache
def base_for(inputs: int, states: int | None) -> int:
    """A table holds the values below this. It is 0 if the states are too many for one."""
    if states:
        return states if states**inputs <= _MOST_CASES_OF_STATES and states <= SMALL_STATES else 0
    fitting = (base for base in range(SMALL_STATES, 1, -1) if base**inputs <= _MOST_CASES)
    return next(fitting, 0)


class DenseTable:
    """`short_cuts` has all that a kernel needs for most cells, in 32 bits for each case.

    The lowest byte is the next state if the draw's first `BOUND_BITS` are below the bound, the
    next byte is the state if they are above it, and the bound comes after those. Either state may
    be `UNSETTLED`. Under odds the highest bit is clear.
    """

    def __init__(self, base: int, inputs: int) -> None:
        self.base, self._inputs = base, inputs
        self.entries = np.zeros(base**inputs, np.int32)
        self.short_cuts = np.full(base**inputs, UNSETTLED, np.int32)
        self.thresholds, self.drawn = np.zeros(0, np.int64), np.zeros(0, np.int32)
        self._odds: dict[tuple[tuple[int, ...], tuple[float, ...]], int] = {}

    def numbers_of(self, inputs: list[Array]) -> Array:
        numbers: Array = inputs[0].astype(np.int32)
        for values in inputs[1:]:
            numbers *= self.base
            np.add(numbers, values, out=numbers, casting="unsafe")
        return numbers

    def inputs_of(self, numbers: Array) -> list[Array]:
        digits = np.unravel_index(numbers, (self.base,) * self._inputs)
        return [digit.astype(np.int8) for digit in digits]

    def store(self, numbers: Array, groups: Iterable[Group]) -> None:
        """`numbers` has the case at each of the groups' places."""
        for places, ways, chances in groups:
            states = np.array([np.broadcast_to(state, places.shape) for [state] in ways])
            is_small = ((states >= 0) & (states < SMALL_STATES)).all(axis=0)
            entries = states[:, is_small].astype(np.int32) + 1
            found = self._entries_of_odds(entries, chances) if chances else entries[0]
            cases = numbers[places[is_small]]
            self.entries[cases], self.short_cuts[cases] = found, self._short_cuts(found)

    def settled(self, of_odds: Array, draws: Array) -> Array:
        """The entries of the outcomes that these draws give."""
        rows = -1 - of_odds.astype(np.intp)
        while (is_beyond := draws >= self.thresholds.take(rows)).any():
            rows += is_beyond
        return self.drawn.take(rows)

    def _entries_of_odds(self, ways: Array, chances: tuple[float, ...]) -> Array:
        is_uniform = (ways == ways[:, :1]).all()
        different, which = (
            (ways[:, :1], np.zeros(ways.shape[1], np.intp))
            if is_uniform
            else np.unique(ways, axis=1, return_inverse=True)
        )
        keys = [(tuple(drawn), chances) for drawn in different.T.tolist()]
        for key in (key for key in keys if key not in self._odds):
            self._odds[key] = -1 - len(self.drawn)
            self.thresholds = np.append(self.thresholds, np.array(thresholds_of(chances), np.int64))
            self.drawn = np.append(self.drawn, np.array(key[0], np.int32))
        return np.array([self._odds[key] for key in keys], np.int32).take(which.ravel())

    def _short_cuts(self, entries: Array) -> Array:
        below, above = entries.copy(), entries.copy()
        bounds = np.full(len(entries), _CERTAIN)
        if (has_odds := entries < 0).any():
            rows = -1 - entries[has_odds]
            is_last = self.thresholds[rows + 1] == 2**DRAW_BITS
            below[has_odds] = self.drawn[rows]
            above[has_odds] = np.where(is_last, self.drawn[rows + 1], UNKNOWN)
            bounds[has_odds] = np.minimum(
                self.thresholds[rows] >> DRAW_BITS - BOUND_BITS, 2**BOUND_BITS - 1
            )
        low, high = ((ends - 1) & 0xFF for ends in (below, above))
        return np.asarray(bounds << 16 | high << 8 | low, np.int32)
