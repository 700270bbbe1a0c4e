"""What a rule is asked, and what it answers: for certain, or with odds."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

from aether_widgets._base.numbers import describe

RuleFunction = Callable[..., Any]  # of a value, its neighbours' values, and any parameters
Case = tuple[Any, ...]  # what a cell holds, and then what each neighbour does
Outcome = tuple[Any, ...]  # the cell's gifts, or the next value of each of its fields

DRAW_BITS = 53  # a draw is an integer of so many bits, which is as fine as a float can tell
_ROUNDING = 1e-12
_MOST_LISTED = 8


@dataclass(frozen=True)
class Odds:
    """Two or more outcomes in ascending order, and the chance of each."""

    outcomes: tuple[Outcome, ...]
    chances: tuple[float, ...]

    @property
    def thresholds(self) -> list[int]:
        return thresholds_of(self.chances)

    def outcome_for(self, draw: int) -> Outcome:
        return self.outcomes[bisect_right(self.thresholds, draw)]


Answer = Outcome | Odds
Answers = dict[Case, Answer]


def thresholds_of(chances: tuple[float, ...]) -> list[int]:
    """A draw gives the first outcome whose threshold is above it."""
    sums = (math.fsum(chances[:count]) for count in range(1, len(chances)))
    return [*(round(total * 2**DRAW_BITS) for total in sums), 2**DRAW_BITS]


def answer_from(branches: Iterable[tuple[Outcome, float]]) -> Answer:
    """Adds up the chances of the branches that end alike. It only compares their outcomes."""
    alike = groupby(sorted(branches, key=itemgetter(0)), key=itemgetter(0))
    ways = [(outcome, math.fsum(chance for _, chance in each)) for outcome, each in alike]
    return ways[0][0] if len(ways) == 1 else Odds(*zip(*ways, strict=True))


def outcomes_in(answer: Answer) -> tuple[Outcome, ...]:
    return answer.outcomes if isinstance(answer, Odds) else (answer,)


def chances_in(answer: Answer) -> dict[Outcome, float]:
    if isinstance(answer, Odds):
        return dict(zip(answer.outcomes, answer.chances, strict=True))
    return {answer: 1.0}


def are_alike(first: Answer, second: Answer) -> bool:
    """Equal, but for the rounding of floats: 1 - 0.7 is not quite 0.3."""
    if not (isinstance(first, Odds) and isinstance(second, Odds)):
        return first == second
    gaps = (abs(a - b) for a, b in zip(first.chances, second.chances, strict=True))
    return first.outcomes == second.outcomes and max(gaps) < _ROUNDING


def chance_in_words(chance: float) -> str:
    """Such as "25%" or "1 in 10,000". It never rounds to 0% or to 100%."""
    if 1e-15 < chance < 0.001:
        return f"1 in {float(f'{1 / chance:.3g}'):,.0f}"
    nines = -math.log10(max(1 - chance, 1e-12))
    return f"{100 * chance:.{max(3, math.ceil(nines) + 1)}g}%"


def _outcome_in_words(outcome: Outcome) -> str:
    return describe(outcome[0] if len(outcome) == 1 else list(outcome))


def answer_in_words(answer: Answer, name: Callable[[Outcome], str] = _outcome_in_words) -> str:
    """Such as "2", or "1 (75%) or 2 (25%)"."""
    if not isinstance(answer, Odds):
        return name(answer)
    ways = [f"{name(way)} ({chance_in_words(share)})" for way, share in chances_in(answer).items()]
    if len(ways) > _MOST_LISTED:
        ways[_MOST_LISTED - 1 :] = [f"one of {len(ways) - _MOST_LISTED + 1:,} others"]
    return f"{', '.join(ways[:-1])} or {ways[-1]}"
