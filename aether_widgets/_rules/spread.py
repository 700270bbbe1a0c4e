"""Spread Integer Value, by Jaume Ribas.

A cell splits all that it holds evenly between its neighbours and itself, and keeps any remainder.
Division rounds toward zero, so a negative pattern mirrors the positive one.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from aether_widgets._rules.array_form import ArrayForm, Lanes
from aether_widgets._rules.neighbourhood import von_neumann
from aether_widgets._rules.rule import InRounds, Round, SharingRule


def rounds(value: int, neighbours: Sequence[int]) -> Iterator[Round]:
    if value:
        among = len(neighbours) + 1
        size = abs(value) // among
        share = size if value > 0 else -size
        yield Round(value, value, among, share, tuple(range(len(neighbours))))


def array_gifts(value: Lanes, neighbours: list[Lanes]) -> list[Lanes]:
    size = abs(value) // (len(neighbours) + 1)
    return [np.where(value < 0, -size, size)] * len(neighbours)


def safe_peak(maximum: int, dims: int) -> int:
    """A new value is 2d + 1 shares of at most M / (2d + 1), and a remainder of at most 2d."""
    return maximum - len(von_neumann(dims))


RULE = SharingRule(
    name="spread",
    title="Spread Integer Value",
    example_seed=32,
    logic=InRounds(rounds, ArrayForm(array_gifts, safe_peak, same_to_all=True)),
    in_words=(
        "Divide the cell's value into five equal whole shares. Each neighbour gets one. The cell "
        "keeps the fifth, and the remainder."
    ),
)
