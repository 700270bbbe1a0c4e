"""The Abelian sandpile: a cell with a grain for every neighbour gives each one, once a step."""

from collections.abc import Iterator, Sequence

import numpy as np

from aether_widgets._rules.rule import ArrayForm, Lanes, Round, Rule, add_shares


def rounds(value: int, neighbours: Sequence[int]) -> Iterator[Round]:
    count = len(neighbours)
    if value >= count:
        yield Round(value, count, count, 1, tuple(range(count)))


def gifts(value: int, neighbours: Sequence[int]) -> list[int]:
    return add_shares(rounds(value, neighbours), len(neighbours))


def array_gifts(value: Lanes, neighbours: list[Lanes]) -> list[Lanes]:
    count = len(neighbours)
    return [np.minimum(np.maximum(value, count - 1), count) - (count - 1)] * count


def safe_peak(maximum: int, dims: int) -> int:
    """A cell gains at most one grain from each neighbour, and toppling leaves it at 0 or more."""
    return maximum - 2 * dims


RULE = Rule(
    "sandpile",
    "Abelian sandpile",
    gifts,
    rounds,
    ArrayForm(array_gifts, safe_peak, same_to_all=True),
    example_seed=100,
)
