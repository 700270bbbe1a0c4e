"""Mistakes that students make, each as wrong rules whose behaviour can be recognised."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import floordiv, truediv
from typing import Any

WrongRule = Callable[[int, Sequence[int]], list[int]]


@dataclass(frozen=True)
class Mistake:
    key: str  # for programs; it never changes
    name: str
    hint: str
    forms: tuple[WrongRule, ...] = ()


def _aether(
    value: Any, neighbours: Sequence[int], slip: str = "", divide: Callable[..., Any] = floordiv
) -> list[int]:
    """Aether, with one slip. Each is a way in which a student's code might go astray:

    raised               shares are added to the neighbours between rounds
    raised, listed anew  the same, and each round lists whoever is still lower
    no self              the divisor leaves out the cell (", yet keeps": it still takes a share)
    once                 there is one round (", to the highest": only they are paid)
    equal ...            equal neighbours share "at first" or "always", are only "counted",
                         or end the sharing ("stops")
    singly               one neighbour drops out in each round, even from a tie
    """
    held, amounts = list(neighbours), [0] * len(neighbours)
    lower = [i for i, other in enumerate(held) if other < value]
    equal = [i for i, other in enumerate(held) if other == value] if "equal" in slip else []
    while lower and not (equal and slip == "equal stops"):
        level = max(held[i] for i in lower)
        highest = [i for i in lower if held[i] == level]
        among = len(lower) + len(equal) + ("no self" not in slip)
        share = divide(value - level, among)
        receivers = highest if slip == "once, to the highest" else lower
        receivers = receivers + equal * (slip != "equal counted")
        for i in receivers:
            amounts[i] += share
            held[i] += share * ("raised" in slip)
        value -= share * (len(receivers) - (slip == "no self, yet keeps"))
        if "once" in slip:
            break
        if slip == "raised, listed anew":
            lower = [i for i in lower if held[i] < value and share]
        else:
            lower = [i for i in lower if i not in (highest[:1] if slip == "singly" else highest)]
        equal = [] if slip == "equal at first" else equal
    return [int(amount) for amount in amounts]


def _slips(*slips: str) -> tuple[WrongRule, ...]:
    return tuple(partial(_aether, slip=slip) for slip in slips)


def _to_all(share: Callable[[int, int], int]) -> WrongRule:
    return lambda value, neighbours: [share(value, len(neighbours))] * len(neighbours)


FLOATS = Mistake(
    "floats",
    "floats",
    "`/` gives a float, which keeps fractions and loses the last digits of large numbers. "
    "Stay with integers throughout.",
    (
        partial(_aether, divide=truediv),
        partial(_aether, divide=lambda a, b: round(a / b)),
        _to_all(lambda value, count: round(value / (count + 1))),
    ),
)
_DIVISOR = "divisor", "leaving the cell out of the divisor", "The cell takes a share too. Count it."

KNOWN = {
    "aether": (
        Mistake(
            "temporary-values",
            "adding shares to the neighbours' values instead of their temporary values",
            "Every round must judge the neighbours by what they held before the step. "
            "Keep what they are owed (their temporary values) apart from what they hold. "
            "Taking the cell's own share off its value has just the same effect.",
            _slips("raised", "raised, listed anew"),
        ),
        Mistake(*_DIVISOR, _slips("no self", "no self, yet keeps")),
        Mistake(
            "one-round",
            "one round only",
            "When the highest of the lower neighbours drop out, others may still be waiting.",
            _slips("once", "once, to the highest"),
        ),
        # Listing them and then dropping them in a round of their own is harmless: it moves nothing.
        Mistake(
            "equal-neighbours",
            "equal neighbours in the list",
            "A neighbour that holds as much as the cell takes no part at all.",
            _slips("equal at first", "equal always", "equal counted", "equal stops"),
        ),
        Mistake(
            "ties",
            "tied neighbours taken one by one",
            "Neighbours that hold the same value drop out together, after the same round.",
            _slips("singly"),
        ),
        FLOATS,
    ),
    "spread": (
        Mistake(
            *_DIVISOR, (_to_all(floordiv), _to_all(lambda v, n: abs(v) // n * (-1) ** (v < 0)))
        ),
        Mistake(
            "negative-rounding",
            "rounding negative values down",
            "Python's `//` rounds -32 / 5 down to -7. This rule rounds toward zero.",
            (_to_all(lambda value, count: value // (count + 1)),),
        ),
        FLOATS,
    ),
    "sandpile": (
        Mistake(
            "toppling-twice",
            "toppling more than once in a step",
            "However tall it is, a cell topples only once in each step.",
            (_to_all(lambda value, count: max(value, 0) // count),),
        ),
        Mistake(
            "threshold",
            "waiting for one grain too many",
            "A cell with exactly one grain for each neighbour topples too.",
            (_to_all(lambda value, count: int(value > count)),),
        ),
    ),
}
