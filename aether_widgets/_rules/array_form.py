"""The fast form of a built-in sharing rule: its gifts for whole arrays of cells at once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from aether_widgets._rules.neighbourhood import von_neumann

Lanes = Any  # a NumPy array, or the compiler's stand-in for one


@dataclass(frozen=True)
class ArrayForm:
    """A rule over whole arrays. NumPy runs it as it stands, and the compiler traces it.

    The rule must treat all directions alike, and an empty cell must give nothing to an empty
    neighbour. No cell may give more in all than its `peak_at`. `gifts` may use
    the operations in `_engine/stepping/compiled/instructions.py`.

    A rule that `sees_only_differences` may use its arguments only as `value - neighbour`. The
    values themselves may then have wrapped around.
    """

    gifts: Callable[[Lanes, list[Lanes]], list[Lanes]]
    # (the type's maximum, dims) -> the highest `peak_at` from which a step is sure to be exact
    safe_peak: Callable[[int, int], int]
    same_to_all: bool = False
    sees_only_differences: bool = False
    has_background: bool = False  # whether it needs `gifts_on`. A kernel is made for each.

    def gifts_on(
        self, background: Lanes, idle: Lanes, excess: Lanes, neighbours: list[Lanes]
    ) -> list[Lanes]:
        """From each cell's excess over a background, how much more it gives than the `idle` gift.

        All cells far away give each other that, which changes nothing.
        """
        if not self.has_background:
            return self.gifts(excess, neighbours)
        gifts = self.gifts(excess + background, [other + background for other in neighbours])
        return [gifts[0] - idle] * len(gifts) if self.same_to_all else [g - idle for g in gifts]

    def peak_at(self, value: Lanes, neighbours: list[Lanes]) -> Lanes:
        """The largest number that the rule starts from: a lead over a neighbour, or the value."""
        if not self.sees_only_differences:
            return abs(value)
        return reduce(np.maximum, leads_over(value, neighbours))

    def planes(self, dims: int) -> int:
        """How many arrays it takes to hold the gifts."""
        return 1 if self.same_to_all else len(von_neumann(dims))


def leads_over(value: Lanes, neighbours: list[Lanes]) -> list[Lanes]:
    """How much more a cell holds than each neighbour, or 0 if it holds less."""
    zero = value - value  # NumPy's `maximum` is ten times as quick with an array as with a number
    return [np.maximum(value - neighbour, zero) for neighbour in neighbours]


@dataclass(frozen=True)
class Stepping:
    """An array form, with the background on which it is to run."""

    form: ArrayForm
    background: int = 0
    idle: int = 0

    def gifts(self, excess: Lanes, neighbours: list[Lanes]) -> list[Lanes]:
        return self.form.gifts_on(self.background, self.idle, excess, neighbours)

    def safe_peak(self, maximum: int, dims: int) -> int:
        """Of the excesses. With a background of size B, a true value is at most B more.

        If that is safe for a maximum of M - B, then the new true values are at most M - B, and so
        the new excesses are at most M.
        """
        size = abs(self.background)
        return self.form.safe_peak(maximum - size, dims) - size


def descending(arrays: Sequence[Lanes]) -> list[Lanes]:
    """Sorts a few arrays element by element, with no branch on their values."""
    ranked = list(arrays)
    for i, j in comparisons(len(ranked)):
        ranked[i], ranked[j] = np.maximum(ranked[i], ranked[j]), np.minimum(ranked[i], ranked[j])
    return ranked


def comparisons(count: int) -> Iterator[tuple[int, int]]:
    """The pairs to put in order, to sort so many items: Batcher's odd-even merge network."""
    merged = 1
    while merged < count:
        gap = merged
        while gap:
            for first in range(gap % merged, count - gap, 2 * gap):
                for i in range(first, min(first + gap, count - gap)):
                    if i // (2 * merged) == (i + gap) // (2 * merged):
                        yield i, i + gap
            gap //= 2
        merged *= 2
