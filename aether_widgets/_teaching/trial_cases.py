"""Chooses the neighbourhoods on which a student's rule is compared with the right one.

Where there are few, it takes them all. Otherwise chance alone would keep near half density, and
miss most thresholds. So it walks from one uniform neighbourhood to another, a cell at a time, and
closes in on each number at which the right answer changes.
"""

import itertools
import random
from collections.abc import Callable, Iterable, Iterator

from aether_widgets._base.errors import RuleError
from aether_widgets._base.work import finish
from aether_widgets._rules.answers import Answers, Case
from aether_widgets._rules.complaints import EXACT_BITS_OF_A_LIST
from aether_widgets._rules.rule import CellRule

_SMALL_TOTAL = 11
_SEEDED = 400
_MOST_CASES = 20_000
_MOST_NUMBERS = 1_500_000  # in all the cases of the walks
_LEAST_WALKS, _MIXED_LAPS, _MOST_STATES_WALKED = 9, 8, 256
_LARGEST_TRIED = 10**4  # where a cell may hold any integer
_MOST_BOUNDARIES = 200


def answers_worth_checking(right: CellRule, negative: bool) -> Answers:
    """The right answers, smallest case first. They are in 2D, unless the rule runs only in 1D."""
    count, size = 1 + len(right.neighbours_in(right.dims or 2)), right.states.size
    if size and size**count <= _MOST_CASES:
        cases = set(itertools.product(range(size), repeat=count))
    elif right.shares:
        cases = _sharing_cases(negative)
    else:
        cases = _samples(count, size, negative) | _walks(count, size, negative)
    answers = answers_within_reach(right, _smallest_first(cases))
    _add_boundaries(answers, right)
    return {case: answers[case] for case in _smallest_first(answers)}


def answers_within_reach(rule: CellRule, cases: list[Case]) -> Answers:
    """Asks about the cases. A rule in NumPy is spared those that a run would refuse."""
    answers: Answers = {}
    try:
        finish(rule.logic.answer_all(cases, answers))
    except RuleError as error:
        if not error._is_beyond_numpy:
            raise
        cases = [case for case in cases if max(map(abs, case)) < 2 ** (EXACT_BITS_OF_A_LIST - 1)]
        finish(rule.logic.answer_all(cases, answers))
    return {case: answers[case] for case in cases}


def _samples(count: int, size: int | None, negative: bool) -> set[Case]:
    generator, found = random.Random(0), set[Case]()
    for most in (2, 3, 5, 20, 300, _LARGEST_TRIED):
        values = range(1 - most if negative and not size else 0, min(most, size or most))
        found |= {tuple(generator.choices(values, k=count)) for _ in range(2 * _SEEDED)}
    return found


def _walks(count: int, size: int | None, negative: bool) -> set[Case]:
    """Every count of each state among the neighbours, around a cell in each state.

    A walk turns the neighbours into one state, one by one. It begins from all of another state, or
    from a mixture. With many states there is room for only some walks, and each state gets a turn.
    """
    generator, found = random.Random(0), set[Case]()
    states = range(-2 if negative and not size else 0, min(size or 4, _MOST_STATES_WALKED))
    pairs = [
        (states[goal - shift], states[goal])
        for shift in range(len(states))
        for goal in range(len(states))
    ]
    wanted = len(pairs) * (len(states) + _MIXED_LAPS)
    walks = min(wanted, max(_MOST_NUMBERS // count**2, _LEAST_WALKS), _MOST_CASES // count)
    for number, (value, goal) in zip(range(walks), itertools.cycle(pairs)):
        others, lap = [state for state in states if state != goal], number // len(pairs)
        before = [others[lap]] if lap < len(others) else generator.choices(others, k=3)
        weights = [generator.random() for _ in before]
        case = [value, *generator.choices(before, weights, k=count - 1)]
        found.add(tuple(case))
        for place in generator.sample(range(1, count), count - 1):
            case[place] = goal
            found.add(tuple(case))
    return found


def _add_boundaries(answers: Answers, right: CellRule) -> None:
    """Adds pairs of cases that differ by 1 in one cell, and yet have different answers."""
    generator = random.Random(0)
    cases = [case for case in answers if max(map(abs, case)) <= _LARGEST_TRIED]
    ends = []
    for _ in range(_MOST_BOUNDARIES // 2):  # the neighbours change alone, and then the cell does
        first, second = generator.sample(cases, 2)
        ends += [[first, (first[0], *second[1:])], [first, (second[0], *first[1:])]]
    finish(right.logic.answer_all((case for _, case in ends), answers))
    ends = [[low, high] for low, high in ends if answers[low] != answers[high]]
    while ends := [pair for pair in ends if _distance(*pair) > 1]:
        middles = [_halfway(*pair) for pair in ends]
        finish(right.logic.answer_all(middles, answers))
        for pair, middle in zip(ends, middles, strict=True):
            pair[answers[middle] != answers[pair[0]]] = middle


def _distance(first: Case, second: Case) -> int:
    return sum(abs(a - b) for a, b in zip(first, second, strict=True))


def _halfway(first: Case, second: Case) -> Case:
    """The case halfway along the path that changes one cell after another."""
    left, middle = _distance(first, second) // 2, []
    for a, b in zip(first, second, strict=True):
        move = min(left, abs(b - a))
        middle.append(a + move if b > a else a - move)
        left -= move
    return tuple(middle)


def _sharing_cases(negative: bool) -> set[Case]:
    """Every small neighbourhood, then ties and remainders at every size."""
    ends = itertools.combinations_with_replacement(range(_SMALL_TOTAL + 1), 5)
    found = {tuple(b - a for a, b in itertools.pairwise((0, *cuts))) for cuts in ends}
    found |= {
        (value, *around) for value in range(12, 27) for around in [(0, 0, 0, 0), (0, 5, 0, 5)]
    }
    generator = random.Random(0)
    for size in (20, 100, 10**4, 10**9, 10**18, 10**30):
        for _ in range(_SEEDED):
            pool = [generator.randint(0, size) for _ in range(generator.randint(2, 6))]
            value = generator.choice([max(pool), max(pool) + size // 3, pool[0]])
            found.add((value, *generator.choices(pool, k=4)))
    if negative:
        sample = sorted(found)[::3]
        found |= {tuple(-number for number in case) for case in sample}
        found |= {tuple(number - case[1] - 3 for number in case) for case in sample}
    return found


def shrink(case: Case, fails: Callable[[Case], bool]) -> Case:
    """Lowers the numbers for as long as the case still fails."""
    for _ in range(2000):
        smaller = next((other for other in _reductions(case) if fails(other)), None)
        if smaller is None:
            break
        case = smaller
    return case


def _smallest_first(cases: Iterable[Case]) -> list[Case]:
    """Among cases of one size, those come first whose weight lies in the cell itself."""
    return sorted(sorted(cases, reverse=True), key=lambda case: sum(map(abs, case)))


def _reductions(case: Case) -> Iterator[Case]:
    everything = tuple(range(len(case)))
    tied = [tuple(i for i in everything if case[i] == number) for number in set(case)]
    for group in (everything, *tied, *((i,) for i in everything)):
        cut = min(abs(case[i]) for i in group)
        while cut:
            yield tuple(n - (cut if n > 0 else -cut) * (i in group) for i, n in enumerate(case))
            cut = cut // 2 if cut > 8 else cut - 1
