"""Mistakes that students make, each as wrong rules whose behaviour can be recognised."""

import dis
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from aether_widgets._rules.answers import Answers, Case, Odds
from aether_widgets._rules.call_watch import quietly, try_call
from aether_widgets._rules.rule import CellRule, Rule
from aether_widgets._teaching import wrong_rules as wrong
from aether_widgets._teaching.trial_cases import answers_within_reach
from aether_widgets._teaching.wrong_rules import WrongRule

_EXACT_IN_FLOATS = 2**50
_CLOSE_ENOUGH = 0.95  # of the cases, for a rule to count as having a known mistake


@dataclass(frozen=True)
class Mistake:
    """A mistake, what to tell the student, and the wrong rules that it leads to."""

    key: str  # for programs; it never changes
    name: str
    hint: str
    forms: tuple[WrongRule, ...] = ()


FLOATS = Mistake(
    "floats",
    "floats",
    "`/` gives a float, which keeps fractions and loses the last digits of large numbers. "
    "Stay with integers throughout.",
    (wrong.aether_with_fractions, wrong.aether_rounded, wrong.spread_rounded),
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
            (
                wrong.neighbours_raised,
                wrong.neighbours_raised_and_listed_anew,
                wrong.neighbours_raised_and_dropped,
            ),
        ),
        Mistake(*_DIVISOR, (wrong.cell_not_counted, wrong.cell_not_counted_yet_paid)),
        Mistake(
            "one-round",
            "one round only",
            "When the highest of the lower neighbours drop out, others may still be waiting.",
            (wrong.one_round, wrong.one_round_for_the_highest),
        ),
        # Listing them and then dropping them in a round of their own is harmless: it moves nothing.
        Mistake(
            "equal-neighbours",
            "equal neighbours in the list",
            "A neighbour that holds as much as the cell takes no part at all.",
            (
                wrong.equals_share_at_first,
                wrong.equals_share_always,
                wrong.equals_only_counted,
                wrong.equals_stop_the_sharing,
            ),
        ),
        Mistake(
            "ties",
            "tied neighbours taken one by one",
            "Neighbours that hold the same value drop out together, after the same round.",
            (wrong.ties_dropped_singly,),
        ),
        Mistake(
            "min-for-max",
            "min where max is needed",
            "The lead is over the highest neighbour on the list, not over the lowest.",
            (wrong.lowest_only, wrong.lowest_first),
        ),
        Mistake(
            "overwriting",
            "= where += is needed",
            "A neighbour may get a share in several rounds. Add each share to the earlier ones.",
            (wrong.shares_overwritten,),
        ),
        Mistake(
            "value-not-reduced",
            "not reducing the value",
            "After a round the cell has less. Take away every share that it gave.",
            (wrong.value_not_reduced, wrong.value_reduced_by_one_share),
        ),
        FLOATS,
    ),
    "spread": (
        Mistake(
            *_DIVISOR, (wrong.spread_without_the_cell, wrong.spread_without_the_cell_toward_zero)
        ),
        Mistake(
            "negative-rounding",
            "rounding negative values down",
            "Python's `//` rounds -32 / 5 down to -7. This rule rounds toward zero.",
            (wrong.spread_rounded_down,),
        ),
        FLOATS,
    ),
    "sandpile": (
        Mistake(
            "toppling-twice",
            "toppling more than once in a step",
            "However tall it is, a cell topples only once in each step.",
            (wrong.topples_again,),
        ),
        Mistake(
            "threshold",
            "waiting for one grain too many",
            "A cell with exactly one grain for each neighbour topples too.",
            (wrong.topples_late,),
        ),
    ),
}


def recognise(
    student: CellRule, right: CellRule, given: Answers, wrong: list[Case]
) -> Mistake | None:
    """From the answers `given`, of which those to the cases `wrong` are not right."""
    if not right.shares:
        return None
    answers = {case: answer for case, answer in given.items() if not isinstance(answer, Odds)}
    due = {
        case: answer
        for case, answer in answers_within_reach(right, wrong).items()
        if not isinstance(answer, Odds)
    }
    if len(answers) < len(given) or len(due) < len(wrong):
        return None
    modest = [case for case in answers if max(map(abs, case)) < _EXACT_IN_FLOATS]
    telling = [case for case in wrong if max(map(abs, case)) < _EXACT_IN_FLOATS]

    def likeness(form: WrongRule, cases: list[Case]) -> float:
        """The share of the cases that the form answers as the student did, or 0 if too few."""
        misses = 0
        for case in cases:
            misses += _dealt(case, form(case[0], case[1:])) != _dealt(case, answers[case])
            if 1 - misses / len(cases) < _CLOSE_ENOUGH:
                return 0
        return 1 - misses / len(cases)

    def score(form: WrongRule) -> float:
        where_wrong = likeness(form, telling)
        return min(where_wrong, likeness(form, modest)) if where_wrong else 0

    known = () if right.is_custom else KNOWN.get(right.name, ())
    scores = {mistake: max(map(score, mistake.forms)) for mistake in known if telling}
    best = max(scores, key=scores.__getitem__, default=None)
    if best and scores[best] >= _CLOSE_ENOUGH:
        return best
    if known is KNOWN["aether"] and _adds_to_its_neighbours(student, wrong[0]):
        return known[0]
    # Floats round in too many ways to list, but they are only ever wrong in the last digits.
    is_near = all(
        abs(got - owed) <= 3 + (max(map(abs, case)) >> 40)
        for case in wrong
        for got, owed in zip(answers[case], due[case], strict=True)
    )
    return FLOATS if is_near and (not telling or _divides_into_floats(student)) else None


def _dealt(case: Case, gifts: Sequence[Any]) -> list[tuple[int, Any]]:
    """Sorted, because which of two tied neighbours is served first is a matter of style."""
    return sorted(zip(case[1:], gifts, strict=True))


def _adds_to_its_neighbours(rule: Rule, case: Case) -> bool:
    """Whether it raises the values in the very list that it was given."""
    assert rule.own
    function, neighbours = rule.own.frozen.thaw(), list(case[1:])
    with quietly():
        try_call(lambda value, _: function(value, neighbours), case)
    are_numbers = all(isinstance(held, int) for held in neighbours)
    return are_numbers and len(neighbours) == len(case) - 1 and sum(neighbours) > sum(case[1:])


def _divides_into_floats(rule: Rule) -> bool:
    code = getattr(rule.as_given, "__code__", None)
    return bool(code and any(step.argrepr in ("/", "/=") for step in dis.get_instructions(code)))
