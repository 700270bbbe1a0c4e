"""The classic next-state rules: John Conway's Life and those like it, and the 256 on a line."""

from collections.abc import Sequence
from dataclasses import dataclass

from aether_widgets._rules.neighbourhood import HEXAGONAL, MOORE, VON_NEUMANN, Lattice
from aether_widgets._rules.rule import Decision, NextStateRule, WithReasons
from aether_widgets._rules.states import States

GLIDER = ((0, 1, 0), (0, 0, 1), (1, 1, 1))
LATTICES = {"": Lattice(MOORE), "H": Lattice(HEXAGONAL), "V": Lattice(VON_NEUMANN)}  # as in Golly


@dataclass(frozen=True)
class LifeLike:
    """The numbers of live neighbours with which a cell is born, and with which it survives.

    Life is "B3/S23": a dead cell is born if 3 of its 8 neighbours are alive, and a live cell
    survives if 2 or 3 are. Every other cell is dead at the next step.
    """

    born_with: frozenset[int]
    survives_with: frozenset[int]

    def decide(self, value: int, neighbours: Sequence[int]) -> Decision:
        alive = sum(neighbours)
        count = f"{alive} of its {len(neighbours)} neighbours {'is' if alive == 1 else 'are'} alive"
        if value and alive in self.survives_with:
            return Decision(1, f"{count}, so it survives.")
        if value:
            return Decision(0, f"{count}, so it dies.")
        if alive in self.born_with:
            return Decision(1, f"{count}, so it is born.")
        return Decision(0, f"{count}, so it stays dead.")


def life_like_rule(births: str, survivals: str, letter: str = "", name: str = "") -> NextStateRule:
    """From the digits after B and after S, and the letter of its lattice."""
    form = LifeLike(frozenset(map(int, births)), frozenset(map(int, survivals)))
    code = f"B{''.join(sorted(set(births)))}/S{''.join(sorted(set(survivals)))}{letter}"
    return NextStateRule(
        name=name or code,
        title=name.capitalize() or code,
        example_seed=GLIDER,
        dims=2,
        states=States(2, ("dead", "alive"), are_bits=True),
        lattice=LATTICES[letter],
        logic=WithReasons(form.decide),
        in_words=f"{births_and_survivals_in_words(births, survivals)} Every other cell becomes 0.",
    )


@dataclass(frozen=True)
class Elementary:
    """A rule on a line, as Stephen Wolfram numbered them.

    Read left, cell and right as a binary number n. The next value is bit n of the rule's number.
    """

    number: int

    def decide(self, value: int, neighbours: Sequence[int]) -> Decision:
        left, right = neighbours
        result = (self.number >> (4 * left + 2 * value + right)) & 1
        seen = f"Left, cell and right are {left} {value} {right}"
        return Decision(result, f"{seen}, and Rule {self.number} turns that into {result}.")


def births_and_survivals_in_words(births: str, survivals: str) -> str:
    return " ".join(
        f"A {change} 1 if the number of 1s beside it is {' or '.join(sorted(set(counts)))}."
        for change, counts in (("0 becomes", births), ("1 stays", survivals))
        if counts
    )


def elementary_rule(number: int) -> NextStateRule:
    form = Elementary(number)
    ones = ", ".join(f"{case:03b}" for case in reversed(range(8)) if number >> case & 1)
    return NextStateRule(
        name=f"rule{number}",
        title=f"Rule {number}",
        example_seed=1,
        dims=1,
        in_words=(
            "Read a cell's left neighbour, the cell, and its right neighbour. It becomes 1 if that "
            f"reads as one of these, and otherwise 0: {ones or 'none'}."
        ),
        states=States(2, are_bits=True),
        logic=WithReasons(form.decide),
    )
