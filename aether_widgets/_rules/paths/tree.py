"""The paths that are known for one rule, as a tree that only ever grows."""

import operator
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce
from itertools import chain
from typing import Any, NamedTuple

from aether_widgets._base.errors import RuleError
from aether_widgets._rules.answers import Answer, Case, Odds, outcomes_in
from aether_widgets._rules.complaints import WHY_TWO_ANSWERS, compared_with_text
from aether_widgets._rules.paths.stand_ins import Recording, Unfollowable, value_of, within
from aether_widgets._rules.paths.terms import CONSTANT, DRAW, INPUT, LARGEST, Term, Terms
from aether_widgets._rules.states import States

_MOST_STEPS = 400_000  # in the whole tree
_MOST_CHILDREN = 256  # they are tried one after another
_PATHS_RECHECKED = 16
_USUAL_CEILING = 2**40  # it leaves so much room that few paths need a fork against overflow


@dataclass(eq=False)
class Node:
    """A stretch of a path. It ends in a fork or in an answer, or leaves its cells to Python."""

    index: int
    parent: "Node | None"
    word: int  # the value that the parent's fork has for its cells
    steps: list[Term] = field(default_factory=list)  # all that no earlier node has computed
    fork: Term | None = None
    children: dict[int, "Node"] = field(default_factory=dict)
    ways: list[tuple[Term, ...]] = field(default_factory=list)  # each outcome, in ascending order
    chances: tuple[float, ...] = ()
    # For a kernel, which has the cell's draw: further steps, and the outcome that they give
    drawing_steps: list[Term] = field(default_factory=list)
    outcome: tuple[Term, ...] = ()


class _Found(NamedTuple):
    """What a recorded call gave, in numbers and in terms."""

    answer: Answer
    ways: list[tuple[Term, ...]]


def ceilings_for(neighbours: int) -> tuple[int, int]:
    """The largest inputs for which paths are recorded. The higher is also the largest result.

    A cell can then give that much to each neighbour, and get as much from each.
    """
    return _USUAL_CEILING, LARGEST // (2 * neighbours + 2)


class Paths:
    """For cells whose integers are all within the `ceiling`.

    `follow` gets a case of stand-ins, and gives its answer. An input's number is its place among
    all the numbers of the case. With `spares_zeros`, a case of zeros is always left to Python.
    """

    def __init__(
        self,
        follow: Callable[[Case, Recording], Answer],
        complain: Callable[[Case, str], RuleError],
        states: States,
        ceiling: int,
        spares_zeros: bool = False,
    ) -> None:
        self._follow, self._states, self._spares_zeros = follow, states, spares_zeros
        self._complain, self.ceiling, self.terms = complain, ceiling, Terms()
        self.nodes: list[Node] = []  # a path's new ones stand together, and the first is the root
        self.has_odds = False
        self.is_trusted = True  # until some path and a plain call disagree
        self.lock = threading.Lock()  # for a sweep's threads
        self._steps = 0
        self._taught_by: list[Case] = []

    @property
    def is_full(self) -> bool:
        return self._steps > _MOST_STEPS

    def learn(self, case: Case, answer: Answer) -> bool:
        """Records the path of a case whose plain answer is known. True if it gave another."""
        with self.lock:
            recording, found = self._record(case)
            if text := recording.compared_text:
                raise self._complain(case, compared_with_text(text, self._states))
            if differs := found is not None and found.answer != answer:
                found = None
            node, forks = self._last_known(recording)
            if node and not (forks and forks[0][0] is node.fork):
                self._require_agreement(case, node, forks, found)
            elif not node or len(node.children) < _MOST_CHILDREN:
                self._grow(node, forks, found)
                self._taught_by += [case] * (found is not None)
            return differs

    def require_unchanged(self) -> None:
        """Records some known paths again. That shows a constant that has moved, however little."""
        with self.lock:
            for case in self._taught_by[:: 1 + len(self._taught_by) // _PATHS_RECHECKED]:
                recording, found = self._record(case)
                node, forks = self._last_known(recording)
                assert node
                self._require_agreement(case, node, forks, found)

    def _require_agreement(
        self, case: Case, node: Node, forks: list[Any], found: _Found | None
    ) -> None:
        """For a recording that reaches a known node, and does not go on by its fork."""
        if found is None or not (node.fork or node.ways):
            return
        known = [node.fork] if node.fork else chain(*node.ways)
        now = [forks[0][0]] if forks else chain(*found.ways)
        # The terms themselves may differ only in their order, as when a set is added up.
        if _constants_in(known) != _constants_in(now):
            raise self._complain(case, f"gave two answers to one question. {WHY_TWO_ANSWERS}")

    def _record(self, case: Case) -> tuple[Recording, _Found | None]:
        states = self._states
        names = frozenset(name.casefold() for part in states.parts for name in part.names)
        recording, numbers = Recording(self.terms, names), list[Any]()
        for cell in case:
            for part, value in zip(states.parts, states.numbers_in(cell), strict=True):
                ends = (0, part.size - 1) if part.size else (-self.ceiling, self.ceiling)
                ends = ends[0], min(ends[1], self.ceiling)
                place = len(numbers), value
                numbers.append(
                    recording.real(*place) if part.is_real else recording.integer(*place, *ends)
                )
        found = None
        with suppress(Exception, Unfollowable):
            if self._spares_zeros:
                recording.require(reduce(operator.or_, (number != 0 for number in numbers)))
            answer = self._follow(states.cells_of(numbers), recording)
            largest = ceilings_for(len(case) - 1)[-1]
            for number in (number for outcome in outcomes_in(answer) for number in outcome):
                is_plain_integer = type(number) is int
                recording.require(not is_plain_integer or abs(number) <= largest)
                within(number, largest)
            found = _Found(
                _values_in(answer),
                [tuple(map(recording.term_of, way)) for way in outcomes_in(answer)],
            )
        recording.has_ended = True
        return recording, found

    def _last_known(self, recording: Recording) -> tuple[Node | None, list[tuple[Term, int]]]:
        """The node at which the recording leaves the tree, and its forks from there on."""
        node, forks, passed = next(iter(self.nodes), None), list(recording.forks.items()), 0
        for term, word in forks:
            if not (node and node.fork is term and word in node.children):
                break
            node, passed = node.children[word], passed + 1
        return node, forks[passed:]

    def _grow(
        self, parent: Node | None, forks: list[tuple[Term, int]], found: _Found | None
    ) -> None:
        computed = {term for node in line_of(parent) for term in node.steps}
        word = forks.pop(0)[1] if parent else 0
        new: list[Node] = []
        for fork, next_word in [*forks, (None, 0)]:
            node = Node(len(self.nodes) + len(new), new[-1] if new else parent, word, fork=fork)
            node.steps = _steps_to([fork] if fork else [], computed)
            new.append(node)
            word = next_word
        if found:
            self._end_with(new[-1], found, computed)
        self._steps += sum(1 + len(node.steps) + len(node.drawing_steps) for node in new)
        self.nodes += new
        for node in reversed(new):  # so that another thread sees the whole path or none of it
            if node.parent:
                node.parent.children[node.word] = node

    def _end_with(self, node: Node, found: _Found, computed: set[Term]) -> None:
        make, (answer, node.ways) = self.terms.make, found
        node.steps = _steps_to([term for way in node.ways for term in way], computed)
        node.outcome = node.ways[-1]
        if isinstance(answer, Odds):
            self.has_odds, node.chances = True, answer.chances
            for way, threshold in list(zip(node.ways, answer.thresholds, strict=True))[-2::-1]:
                is_below = make("less", make(INPUT, word=DRAW), self.terms.constant(threshold))
                node.outcome = tuple(
                    make("where", is_below, term, later, is_real=term.is_real)
                    for term, later in zip(way, node.outcome, strict=True)
                )
            node.drawing_steps = _steps_to(node.outcome, computed)


def _values_in(answer: Answer) -> Answer:
    outcomes = tuple(tuple(map(value_of, outcome)) for outcome in outcomes_in(answer))
    return Odds(outcomes, answer.chances) if isinstance(answer, Odds) else outcomes[0]


def _constants_in(terms: Iterable[Term]) -> set[Term]:
    wanted = list(terms)
    used = (operand for step in _steps_to(wanted, set()) for operand in step.operands)
    return {term for term in chain(wanted, used) if term.operation == CONSTANT}


def line_of(node: Node | None) -> Iterator[Node]:
    """From this node back to the root."""
    while node:
        yield node
        node = node.parent


def _steps_to(wanted: Iterable[Term], computed: set[Term]) -> list[Term]:
    """What must still be computed for these terms, in order. It is added to `computed`."""
    steps, waiting = [], list(wanted)
    while waiting:
        term = waiting.pop()
        if term not in computed and term.operation != CONSTANT:
            computed.add(term)
            steps.append(term)
            waiting += term.operands
    return sorted(steps, key=lambda term: term.index)
