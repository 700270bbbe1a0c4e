"""Aether, by Jaume Ribas.

A cell shares only with neighbours that hold less. It takes its lead over the highest of them and
splits that evenly between them and itself, keeping any remainder. The highest then drop out, and
the cell does the same with the rest. Neighbours are judged by what they held before the step.
"""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from aether_widgets._rules.array_form import ArrayForm, Lanes, descending, leads_over
from aether_widgets._rules.rule import InRounds, Round, SharingRule


def rounds(value: int, neighbours: Sequence[int]) -> Iterator[Round]:
    lower = [i for i, neighbour in enumerate(neighbours) if neighbour < value]
    while lower:
        level = max(neighbours[i] for i in lower)
        lead, among = value - level, len(lower) + 1
        sharing = Round(value, lead, among, lead // among, tuple(lower))
        yield sharing
        value = sharing.kept
        lower = [i for i in lower if neighbours[i] < level]


def array_gifts(value: Lanes, neighbours: list[Lanes]) -> list[Lanes]:
    """Holds one round for every rank of neighbour, so that each divisor is a constant.

    The round is empty if that neighbour is not lower, or ties with the one ranked before it.
    """
    leads = leads_over(value, neighbours)
    ranked = descending(leads)[::-1]
    share = ranked[0] // (len(leads) + 1)
    amounts, given = [share] * (len(leads) - 1), share * len(leads)
    for rank in range(1, len(leads)):
        receivers, passed = len(leads) - rank, ranked[rank - 1]
        share = (ranked[rank] - given) // (receivers + 1) * (ranked[rank] > passed)
        amounts = [a + share * (lead > passed) for a, lead in zip(amounts, leads, strict=False)]
        given = given + share * receivers
    return [*amounts, reduce(np.subtract, amounts, given)]  # the last neighbour gets the rest


def safe_peak(maximum: int, dims: int) -> int:
    """If neighbours differ by at most D, then after the step they differ by at most (d + 2)D.

    A cell gives at most D in all, since it never falls below its lowest neighbour. It gets at most
    D / 2 from each of 2d neighbours, since the giver keeps as much as it gives to any one. So one
    cell rises by at most dD, and its neighbour falls by at most D. No number within the rule
    passes D.
    """
    return maximum // (dims + 2)


RULE = SharingRule(
    name="aether",
    title="Aether",
    logic=InRounds(rounds, ArrayForm(array_gifts, safe_peak, sees_only_differences=True)),
    in_words=(
        "List the neighbours that hold less than the cell. Take the cell's value minus the highest "
        "value on the list. Divide that into equal whole shares: one for each neighbour on the "
        "list, and one for the cell, which also keeps the remainder. Cross out the highest "
        "neighbour, and any that are equal to it. Repeat with what the cell has left, until the "
        "list is empty."
    ),
)
