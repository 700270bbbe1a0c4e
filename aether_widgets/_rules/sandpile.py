"""The Abelian sandpile of Per Bak, Chao Tang and Kurt Wiesenfeld.

A cell with a grain for every neighbour gives each one, once a step.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from aether_widgets._rules.array_form import ArrayForm, Lanes
from aether_widgets._rules.neighbourhood import von_neumann
from aether_widgets._rules.rule import InRounds, Round, SharingRule


def rounds(value: int, neighbours: Sequence[int]) -> Iterator[Round]:
    count = len(neighbours)
    if value >= count:
        yield Round(value, count, count, 1, tuple(range(count)))


def array_gifts(value: Lanes, neighbours: list[Lanes]) -> list[Lanes]:
    count = len(neighbours)
    return [np.minimum(np.maximum(value, count - 1), count) - (count - 1)] * count


def safe_peak(maximum: int, dims: int) -> int:
    """A cell gains at most one grain from each neighbour, and toppling leaves it at 0 or more."""
    return maximum - len(von_neumann(dims))


RULE = SharingRule(
    name="sandpile",
    title="Abelian sandpile",
    example_seed=100,
    logic=InRounds(rounds, ArrayForm(array_gifts, safe_peak, same_to_all=True)),
    in_words="A cell that holds 4 or more gives 1 to each neighbour, once in a step.",
)
