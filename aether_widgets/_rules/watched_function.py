"""Asks a copy of a user's function about cells, and sees that it stays one rule.

The function is called in batches. If a generator of random numbers has moved during one, `dice.py`
finds out whether the function draws. After each pause, and now and then besides, a fresh copy is
asked earlier questions again. That notices a counter, the clock, and a file that has changed.
"""

import itertools
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import partial
from typing import Any, NamedTuple, NoReturn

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
    Fork,
    Narrator,
    Script,
)
from aether_widgets._rules.complaints import DRAWS, EXACT_BITS_OF_A_LIST, BadResult, Complaints
from aether_widgets._rules.dice import draws, states_of
from aether_widgets._rules.frozen import Copies, generators_in
from aether_widgets._rules.parameters import Number
from aether_widgets._rules.rule import CellLogic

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
                self._ends[answer] = min(ends, key=sum), max(ends, key=sum)

    def answers(self) -> Answers:
        return self._sample | {case: answer for answer, ends in self._ends.items() for case in ends}


@Sequence.register  # or `match` would pass it by, without a look
class _Tripwire:
    """Stands in for a list. Any use of it is noted, and fails."""

    def __init__(self, uses: list[object]) -> None:
        self.uses = uses

    def trip(self, *arguments: object) -> NoReturn:
        object.__getattribute__(self, "uses").append(arguments)
        raise TypeError

    __getattribute__ = __getitem__ = __setitem__ = __delitem__ = __len__ = __iter__ = trip
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __hash__ = __repr__ = trip
    __add__ = __radd__ = __mul__ = __rmul__ = trip


class _Tally(_Tripwire):
    """May be asked how often it holds a value. Any other use could show its order."""

    def __init__(self, uses: list[object], values: Case) -> None:
        super().__init__(uses)
        self.count = list(values).count

    def __getattribute__(self, name: str) -> Any:  # type: ignore[override]
        return object.__getattribute__(self, name) if name == "count" else _Tripwire.trip(self)

    def __contains__(self, value: Any) -> bool:
        return self.count(value) > 0


class WatchedFunction(CellLogic):
    """`read` turns what the function returned for a case into an outcome, or raises `BadResult`.

    `order` says how so many neighbours are listed.
    """

    may_use_chance = True

    def __init__(
        self,
        copies: Copies,
        read: Callable[[Case, Any], Outcome],
        order: Callable[[int], str],
        params: Mapping[str, Number] | None = None,
    ) -> None:
        self._copies, self._read, self._order, self._params = copies, read, order, params
        self._witnesses, self._is_after_pause = _Witnesses(), True
        self._dice: list[Any] = []
        self._take_new_copy()

    def with_params(self, params: Mapping[str, Number]) -> "WatchedFunction":
        return WatchedFunction(self._copies, self._read, self._order, params)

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

    def ignores_neighbours(self, case: Case, answer: Answer) -> bool:
        return self._makes_do_with(lambda uses, _: _Tripwire(uses), case, answer)

    def ignores_order(self, case: Case, answer: Answer) -> bool:
        return self._makes_do_with(_Tally, case, answer)

    def story(self, case: Case, draw: int) -> list[Fork]:
        odds = self.answer(case)
        if not isinstance(odds, Odds):
            return []
        with quietly():
            branches = self._call(self._function, [case]).results[case]
            # The draw falls within its outcome's share, and each branch has a part of that.
            outcome, total = odds.outcome_for(draw), 0.0
            for branch in sorted(branches, key=lambda branch: self._read(case, branch.result)):
                total += branch.chance
                if self._read(case, branch.result) == outcome:
                    narrator = Narrator(branch.choices)
                    if draw < total * 2**DRAW_BITS:
                        break
            with narrator.followed():  # this very call has just ended well, so it needs no watch
                self._function(case[0], list(case[1:]))
        return narrator.story

    def __reduce__(self) -> tuple[Any, ...]:
        return WatchedFunction, (self._copies, self._read, self._order, self._params)

    def _new_copy(self) -> RuleFunction:
        function: RuleFunction = self._copies.thaw()
        return partial(function, **self._params) if self._params else function

    def _take_new_copy(self) -> None:
        self._function, self._batches = self._new_copy(), 0
        self._generators = generators_in(self._function)
        self._complaints = Complaints(self._function, self._order)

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

    def _makes_do_with(
        self, stand_in: Callable[[list[object], Case], object], case: Case, answer: Answer
    ) -> bool:
        """Whether the function reaches the same answer with this in place of its list."""
        uses: list[object] = []
        try:
            with quietly():
                batch = self._call(self._function, [case], partial(stand_in, uses))
            return not uses and self._answers_in(batch)[case] == answer
        except RuleError:
            return False

    def _call(
        self, function: RuleFunction, cases: list[Case], as_list: Callable[[Case], object] = list
    ) -> _Batch:
        """Calls the function for the first few cases, once for each way that chance can go."""
        script, branches, done = Script(), _Branches(), _Batch({}, set(), False)
        try:
            # Each Python call here is slow under the watch, so the usual way through makes none.
            with script.followed(), CallWatch() as watch:
                for case in cases:
                    while True:
                        result: Any = function(case[0], as_list(case[1:]))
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
        if met_numpy and max(map(abs, case + outcome)) > 2**EXACT_BITS_OF_A_LIST:
            raise self._complaints.about_numpy(case)
        return outcome


def _is_ordered(result: Any) -> bool:
    return isinstance(result, Iterable) and not isinstance(result, str | Mapping | Set)
