"""Asks a copy of a user's function about cells, and sees that it stays one rule.

The function is called in batches. If a generator of random numbers has moved during one, `dice.py`
finds out whether the function draws. After each pause, and now and then besides, a fresh copy is
asked earlier questions again, and known paths are recorded again. That notices a counter, the
clock, and a file that has changed.
"""

import itertools
import sys
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakSet

import numpy as np

from aether_widgets._base.errors import RuleError
from aether_widgets._base.work import Work
from aether_widgets._rules.answers import (
    DRAW_BITS,
    Answer,
    Answers,
    Case,
    Odds,
    Outcome,
    RuleFunction,
    answer_from,
)
from aether_widgets._rules.call_watch import CallWatch, Overrun, quietly
from aether_widgets._rules.chance import (
    MOST_BRANCHES,
    TOO_MANY_BRANCHES,
    ChanceError,
    Narrator,
    Script,
)
from aether_widgets._rules.complaints import DRAWS, EXACT_BITS_OF_A_LIST, BadResult, Complaints
from aether_widgets._rules.dice import draws, states_of
from aether_widgets._rules.frozen import Copies, generators_in
from aether_widgets._rules.lines_run import lines_run
from aether_widgets._rules.neighbourhood import Lattice
from aether_widgets._rules.parameters import Value
from aether_widgets._rules.paths.following import answer_on_stand_ins
from aether_widgets._rules.paths.stand_ins import Recording
from aether_widgets._rules.paths.tree import Paths
from aether_widgets._rules.results import read_gifts, read_state
from aether_widgets._rules.rule import Account, CellLogic
from aether_widgets._rules.states import States

_LINES_BETWEEN_PAUSES = 50_000
_CALLS_BETWEEN_PAUSES = 1000
_BATCHES_BETWEEN_CHECKS, _NEW_CASES_REPEATED = 32, 8
_SAMPLE, _WITNESSED_ANSWERS = 64, 8
_NUMPY = {np.dtype(code).type for code in np.typecodes["AllInteger"]}


class _Branch(NamedTuple):
    """One way that chance can go in a call."""

    result: Any
    chance: float
    choices: tuple[int, ...]


class _Branches(list[_Branch]):
    """All the ways, in place of a result."""


class _Batch(NamedTuple):
    """What came of some calls."""

    results: dict[Case, Any]
    with_numpy: set[Case]  # the calls in which NumPy's integers came up
    took_entropy: bool


class _Witnesses:
    """Earlier questions that are worth asking again, with their answers.

    They are a sample of all, and the lowest and the highest case for each of the first few answers.
    A threshold that has moved shows in those two, however few cases lie near it.
    """

    def __init__(self) -> None:
        self._sample: Answers = {}
        self._ends: dict[Answer, tuple[Case, Case]] = {}

    def add(self, answers: Answers) -> None:
        self._sample.update(list(answers.items())[:: 1 + len(answers) * 4 // _SAMPLE])
        if len(self._sample) > _SAMPLE:
            self._sample = dict(list(self._sample.items())[::2])
        for case, answer in answers.items():
            if answer in self._ends or len(self._ends) < _WITNESSED_ANSWERS:
                ends = case, *self._ends.get(answer, ())
                self._ends[answer] = min(ends, key=_total), max(ends, key=_total)

    def answers(self) -> Answers:
        return self._sample | {case: answer for answer, ends in self._ends.items() for case in ends}


class WatchedFunction(CellLogic):
    """A sharing rule has no `states`."""

    has_paths = True
    may_use_chance = True

    def __init__(
        self,
        copies: Copies,
        states: States | None,
        lattice: Lattice,
        params: Mapping[str, Value] | None = None,
    ) -> None:
        self._copies, self._states, self._lattice, self._params = copies, states, lattice, params
        self._read = read_gifts if states is None else partial(read_state, states)
        self._paths: WeakSet[Paths] = WeakSet()
        self._witnesses, self._is_after_pause = _Witnesses(), True
        self._dice: list[Any] = []
        self._take_new_copy()

    def with_params(self, params: Mapping[str, Value]) -> "WatchedFunction":
        return WatchedFunction(self._copies, self._states, self._lattice, params)

    def on(self, lattice: Lattice) -> "WatchedFunction":
        return WatchedFunction(self._copies, self._states, lattice, self._params)

    def note_pause(self) -> None:
        self._is_after_pause = True

    def answer(self, case: Case) -> Answer:
        return self._answer_some([case])[case]

    def answer_all(self, cases: Iterable[Case], answers: Answers) -> Work[None]:
        missing = [case for case in dict.fromkeys(cases) if case not in answers]
        done = 0
        while done < len(missing):
            yield None
            found = self._answer_some(missing[done : done + _CALLS_BETWEEN_PAUSES])
            answers |= found
            done += len(found)

    def new_paths(self, neighbours: int, ceiling: int) -> Paths:
        def follow(case: Case, recording: Recording) -> Answer:
            with quietly():
                return answer_on_stand_ins(self._new_copy(), case, self._states, recording)

        def complain(case: Case, problem: str) -> RuleError:
            return self._complaints.about(case, problem)

        # A gift among zeros is a fault, which Python must get to see if a grid has such a cell.
        spares_zeros = self._states is None and not self._can_answer((0,) * (1 + neighbours))
        paths = Paths(follow, complain, self._states or States(), ceiling, spares_zeros)
        self._paths.add(paths)
        return paths

    def account(self, case: Case, draw: int) -> Account:
        odds, narrator = self.answer(case), Narrator(())
        with quietly():
            if isinstance(odds, Odds):
                narrator = Narrator(self._choices_for(case, odds, draw))
            with narrator.followed():  # this very call has just ended well, so it needs no watch
                lines = lines_run(self._new_copy(), case, self._states)
        return Account(narrator.story if isinstance(odds, Odds) else [], lines)

    def _choices_for(self, case: Case, odds: Odds, draw: int) -> tuple[int, ...]:
        """The draw falls within its outcome's share, and each branch has a part of that."""
        branches = self._call(self._function, [case]).results[case]
        outcome, total, choices = odds.outcome_for(draw), 0.0, ()
        for branch in sorted(branches, key=lambda branch: self._read(case, branch.result)):
            total += branch.chance
            if self._read(case, branch.result) == outcome:
                choices = branch.choices
                if draw < total * 2**DRAW_BITS:
                    break
        return choices

    def _can_answer(self, case: Case) -> bool:
        with suppress(RuleError), quietly():
            return bool(self._answers_in(self._call(self._new_copy(), [case])))
        return False

    def __reduce__(self) -> tuple[Any, ...]:
        return WatchedFunction, (self._copies, self._states, self._lattice, self._params)

    def _new_copy(self) -> RuleFunction:
        function: RuleFunction = self._copies.thaw()
        return partial(function, **self._params) if self._params else function

    def _take_new_copy(self) -> None:
        self._function, self._batches = self._new_copy(), 0
        self._generators = generators_in(self._function)
        self._complaints = Complaints(self._function, self._lattice.order_in_words)

    def _answer_some(self, cases: list[Case]) -> Answers:
        """Answers the first few cases, or raises a `RuleError`."""
        try:
            if self._is_after_pause:  # or else they are as the last batch left them
                self._dice = states_of(self._generators)
            batch = self._call(self._function, cases)
            self._batches += 1
            if self._batches.bit_count() == 1:  # ever more rarely, since its caches keep growing
                self._generators = generators_in(self._function)
            answers = self._answers_in(batch)
            dice, self._dice = self._dice, states_of(self._generators)
            with quietly():
                if batch.took_entropy or dice != self._dice:
                    self._require_no_draw(list(answers))
                if self._is_after_pause or self._batches % _BATCHES_BETWEEN_CHECKS == 0:
                    self._require_same_answers(answers)
            for paths in list(self._paths) if self._is_after_pause else ():
                paths.require_unchanged()
        except BaseException:
            self._take_new_copy()  # or what this one has cached could hide the fault next time
            self.note_pause()
            raise
        self._witnesses.add(answers)
        self._is_after_pause = False
        return answers

    def _require_no_draw(self, cases: list[Case]) -> None:
        def draws_for(some: list[Case]) -> bool:
            return draws(self._new_copy, lambda copy: self._call(copy, some).took_entropy)

        if draws_for(cases):
            culprit = next((case for case in cases if draws_for([case])), cases[0])
            raise self._complaints.about(culprit, DRAWS)

    def _require_same_answers(self, latest: Answers) -> None:
        """Asks the last new case first, so that a function that counts its calls answers amiss."""
        newest = dict(itertools.islice(reversed(latest.items()), _NEW_CASES_REPEATED))
        earlier = newest | self._witnesses.answers()
        for case, now in self._answers_in(self._call(self._new_copy(), list(earlier))).items():
            if now != earlier[case]:
                raise self._complaints.about_two_answers(case, earlier[case], now)

    def _call(self, function: RuleFunction, cases: list[Case]) -> _Batch:
        """Calls the function for the first few cases, once for each way that chance can go."""
        script, branches, done = Script(), _Branches(), _Batch({}, set(), False)
        try:
            # Each Python call here is slow under the watch, so the usual way through makes none.
            with script.followed(), CallWatch() as watch:
                for case in cases:
                    while True:
                        result: Any = function(case[0], list(case[1:]))
                        # A copy, since a rule may return the same list each time
                        if type(result) is not int and (
                            type(result) is list or _is_ordered(result)
                        ):
                            result = list(result)
                        if sys.gettrace() is not watch.hook:
                            raise watch.stop
                        if not script.choices:
                            break
                        choices = tuple(script.choices)
                        branches.append(_Branch(result, script.end_branch(), choices))
                        if not script.choices:
                            result, branches = branches, _Branches()
                            break
                        if len(branches) == MOST_BRANCHES:
                            raise ChanceError(TOO_MANY_BRANCHES)
                        watch.begin_call()
                    done.results[case] = result
                    if watch.met_numpy:
                        watch.met_numpy = False
                        done.with_numpy.add(case)
                    if watch.lines > _LINES_BETWEEN_PAUSES:
                        break
        except (Exception, Overrun) as error:
            self._answers_in(done)  # an earlier fault comes first
            cause = error if isinstance(error, Exception) else None
            raise self._complaints.about_error(case, error) from cause
        return done._replace(took_entropy=watch.took_entropy)

    def _answers_in(self, batch: _Batch) -> Answers:
        return {
            case: self._answer_in(case, result, case in batch.with_numpy)
            for case, result in batch.results.items()
        }

    def _answer_in(
        self, case: Case, result: Any, met_numpy: bool, choices: tuple[int, ...] = ()
    ) -> Any:
        if type(result) is _Branches:
            return answer_from(
                (self._answer_in(case, branch.result, met_numpy, branch.choices), branch.chance)
                for branch in result
            )
        try:
            outcome = self._read(case, result)
        except BadResult as problem:
            raise self._complaints.about_result(case, problem, choices) from None
        met_numpy = met_numpy or (type(result) is list and not _NUMPY.isdisjoint(map(type, result)))
        if met_numpy and _largest_integer(case, outcome) > 2**EXACT_BITS_OF_A_LIST:
            raise self._complaints.about_numpy(case)
        return outcome


def _numbers_in(case: Case) -> Iterable[Any]:
    return itertools.chain(*case) if isinstance(case[0], tuple) else case


def _total(case: Case) -> Any:
    return sum(_numbers_in(case))


def _largest_integer(case: Case, outcome: Outcome) -> int:
    return max((abs(n) for n in (*_numbers_in(case), *outcome) if type(n) is int), default=0)


def _is_ordered(result: Any) -> bool:
    return isinstance(result, Iterable) and not isinstance(result, str | Mapping | Set)
