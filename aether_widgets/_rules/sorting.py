"""Sorts a few arrays element by element, with no branch on their values."""

from collections.abc import Iterator, Sequence

import numpy as np

from aether_widgets._rules.rule import Lanes


def descending(arrays: Sequence[Lanes]) -> list[Lanes]:
    ranked = list(arrays)
    for i, j in _comparisons(len(ranked)):
        ranked[i], ranked[j] = np.maximum(ranked[i], ranked[j]), np.minimum(ranked[i], ranked[j])
    return ranked


def _comparisons(count: int) -> Iterator[tuple[int, int]]:
    """Batcher's odd-even merge network."""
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
