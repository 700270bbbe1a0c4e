"""Remembers a rule's answers, so that a step is array operations, and only new cases are asked.

Each different answer has an *entry*: a positive number for an outcome, and a negative one for odds.
An index finds a case's entry. There are three, and the quickest one that can hold the values is
used.
"""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property, partial, reduce

import numpy as np

from aether_widgets._base.errors import AetherError, RuleError
from aether_widgets._base.work import Work
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.storage.cells import Cells, Point
from aether_widgets._engine.storage.integers import (
    MEMORY_LIMIT,
    PYTHON_INTS,
    Array,
    cell_bytes,
    exact_array,
    narrowed,
    peak_of,
)
from aether_widgets._rules.answers import DRAW_BITS, Answer, Answers, Case, Odds, chances_in
from aether_widgets._rules.array_form import descending
from aether_widgets._rules.chance import GOLDEN_RATIO, draw_at, step_key
from aether_widgets._rules.rule import Rule, at_cell

UNKNOWN = 0
UNSETTLED = -1  # in place of a state
SMALL_STATES = 128  # under a next-state rule, such a state has the entry state + 1
BOUND_BITS = 15
_CERTAIN = -1  # as a bound, it reads as higher than any draw
_DIRECT_CASES, _DIRECT_CASES_OF_STATES = 2**20, 2**22
_CELLS_AT_A_TIME, _CELLS_AT_A_TIME_ONE_BY_ONE = 32_768, 4096
_FIRST_SLOTS, _SLOTS_FOR_A_CASE = 1024, 3
_EMPTY_SLOT = -1

# Takes new cases, and the place of a cell that has each. Gives their entries.
Learn = Callable[[list[Case], Sequence[int]], Work[Array]]


class Entries:
    """What the entries stand for."""

    def __init__(self, rule: Rule, inputs: int) -> None:
        self._known: dict[Answer, int] = {}
        self.outcomes = np.zeros((inputs - 1 if rule.shares else 1, 1), np.int8)  # [part, entry]
        # Odds with the entry e have a row in these for each outcome, from row -1 - e on.
        self.thresholds, self.drawn = np.zeros(0, np.int64), np.zeros(0, np.int32)
        if not rule.shares:
            self.of([(state,) for state in range(SMALL_STATES)])

    @property
    def nbytes(self) -> int:
        return len(self._known) * (150 + 40 * len(self.outcomes)) + 100 * len(self.drawn)

    def of(self, answers: list[Answer]) -> Array:
        known = self._known
        new = [answer for answer in dict.fromkeys(answers) if answer not in known]
        possible = dict.fromkeys(outcome for answer in new for outcome in chances_in(answer))
        if outcomes := [outcome for outcome in possible if outcome not in known]:
            known.update(zip(outcomes, itertools.count(self.outcomes.shape[1])))
            self.outcomes = np.hstack([self.outcomes, narrowed(exact_array(outcomes)).T])
        thresholds: list[int] = []
        drawn: list[int] = []
        for odds in new:
            if isinstance(odds, Odds):
                known[odds] = -1 - len(self.drawn) - len(drawn)
                thresholds += odds.thresholds
                drawn += [known[outcome] for outcome in odds.outcomes]
        if drawn:
            self.thresholds = np.append(self.thresholds, np.array(thresholds, np.int64))
            self.drawn = np.append(self.drawn, np.array(drawn, np.int32))
        return np.array([known[answer] for answer in answers], np.int32)

    def short_cuts(self, entries: Array) -> Array:
        """All that a kernel needs for most cells, in 32 bits for each entry.

        The lowest byte is the next state if the draw's first `BOUND_BITS` are below the bound, the
        next byte is the state if they are above it, and the bound comes after those. Either state
        may be `UNSETTLED`. Under odds the highest bit is clear.
        """
        below, above = entries.copy(), entries.copy()
        bounds = np.full(len(entries), _CERTAIN)
        if (has_odds := entries < 0).any():
            rows = -1 - entries[has_odds]
            is_last = self.thresholds[rows + 1] == 2**DRAW_BITS
            below[has_odds] = self.drawn[rows]
            above[has_odds] = np.where(is_last, self.drawn[rows + 1], UNKNOWN)
            bounds[has_odds] = np.minimum(
                self.thresholds[rows] >> DRAW_BITS - BOUND_BITS, 2**BOUND_BITS - 1
            )
        low, high = (
            np.where(ends <= SMALL_STATES, ends - 1, UNSETTLED) & 0xFF for ends in (below, above)
        )
        return np.asarray(bounds << 16 | high << 8 | low, np.int32)

    def settled(self, of_odds: Array, draws: Array) -> Array:
        """The entries of the outcomes that these draws give."""
        rows = -1 - of_odds.astype(np.intp)
        while (is_beyond := draws >= self.thresholds.take(rows)).any():
            rows += is_beyond
        return self.drawn.take(rows)


class Index(ABC):
    """Finds the entries of cases."""

    cells_at_a_time = _CELLS_AT_A_TIME

    @property
    @abstractmethod
    def nbytes(self) -> int:
        """As far as that grows with what it learns."""

    @abstractmethod
    def look_up(self, inputs: list[Array], learn: Learn) -> Work[Array]:
        """One entry for each cell, in a flat array."""


class NumberedIndex(Index):
    """Reads a case as the digits of a number. It takes `base` values, from `lowest` up."""

    def __init__(self, base: int, lowest: int, inputs: int) -> None:
        self.base, self.lowest = base, lowest
        self._dtype = np.int32 if base**inputs < 2**31 else np.int64
        self._shift = -lowest * sum(base**place for place in range(inputs))

    def look_up(self, inputs: list[Array], learn: Learn) -> Work[Array]:
        numbers: Array = inputs[0].astype(self._dtype)
        for values in inputs[1:]:
            numbers *= self.base
            np.add(numbers, values, out=numbers, casting="unsafe")
        numbers = numbers.ravel()
        numbers += self._shift
        entries = self._find(numbers)
        if not entries.all():
            missing = np.flatnonzero(entries == UNKNOWN)
            places = missing[np.sort(np.unique(numbers[missing], return_index=True)[1])]
            self._store(
                numbers[places], (yield from learn(_cases_at(inputs, places), places.tolist()))
            )
            entries[missing] = self._find(numbers[missing])
        return entries

    @abstractmethod
    def _find(self, numbers: Array) -> Array: ...

    @abstractmethod
    def _store(self, numbers: Array, entries: Array) -> None: ...


class DirectIndex(NumberedIndex):
    """For few enough cases that each has its own place."""

    nbytes = 0

    def __init__(self, base: int, lowest: int, inputs: int, meanings: Entries) -> None:
        super().__init__(base, lowest, inputs)
        self._meanings = meanings
        self.entries = np.zeros(base**inputs, np.int32)
        self.short_cuts = np.full(base**inputs, UNSETTLED, np.int32)  # see `Entries.short_cuts`
        self.counts_only: dict[int, bool] = {}  # for each value seen: has it, so far?
        self._neighbours = inputs - 1

    def has(self, case: Case) -> bool:
        return bool(self.entries[self._number_of(case)])

    def store_for_any_order(self, case: Case, entry: Array) -> None:
        alike = np.flatnonzero(self._tallies == self._number_of(sorted(case[1:])))
        self._store(alike + self._number_of(case[:1]) * len(self._tallies), entry)

    def _number_of(self, values: Sequence[int]) -> int:
        return reduce(lambda number, value: number * self.base + value - self.lowest, values, 0)

    @cached_property
    def _tallies(self) -> Array:
        """For the number of each list of neighbours, that of the same list in ascending order."""
        digits = np.indices((self.base,) * self._neighbours, np.int16).reshape(self._neighbours, -1)
        tallies = np.zeros(digits.shape[1], np.int32)
        for digit in reversed(descending(list(digits))):
            tallies = tallies * self.base + digit
        return tallies

    def store_for_any_neighbours(self, value: int, entry: Array) -> None:
        cases = len(self.entries) // self.base
        first = (value - self.lowest) * cases
        self._store(slice(first, first + cases), entry)

    def _find(self, numbers: Array) -> Array:
        return self.entries.take(numbers)

    def _store(self, numbers: Array | slice, entries: Array) -> None:
        self.entries[numbers] = entries
        self.short_cuts[numbers] = self._meanings.short_cuts(entries)


class HashedIndex(NumberedIndex):
    """For numbers of up to 63 bits. One whose slot is taken has the next that is free."""

    def __init__(self, base: int, lowest: int, inputs: int) -> None:
        super().__init__(base, lowest, inputs)
        self._clear(_FIRST_SLOTS)

    @property
    def nbytes(self) -> int:
        return self._numbers.nbytes + self._entries.nbytes

    def _clear(self, slots: int) -> None:
        self._numbers, self._entries = (
            np.full(slots, _EMPTY_SLOT, np.int64),
            np.zeros(slots, np.int32),
        )
        self._count = 0

    def _slots(self, numbers: Array) -> Array:
        """Where each number is, or else a free slot for it."""
        size = len(self._numbers)
        scattered = numbers.astype(np.uint64) * GOLDEN_RATIO
        slots = (scattered >> 65 - size.bit_length()).astype(np.intp)
        waiting = np.flatnonzero(self._numbers.take(slots) != numbers)
        while (waiting := waiting[self._numbers[slots[waiting]] != _EMPTY_SLOT]).size:
            slots[waiting] = (slots[waiting] + 1) % size
            waiting = waiting[self._numbers[slots[waiting]] != numbers[waiting]]
        return slots

    def _find(self, numbers: Array) -> Array:
        return self._entries.take(self._slots(numbers))

    def _store(self, numbers: Array, entries: Array) -> None:
        needed = (self._count + len(numbers)) * _SLOTS_FOR_A_CASE
        if needed > len(self._numbers):
            is_used = self._entries != UNKNOWN
            numbers = np.append(numbers, self._numbers[is_used])
            entries = np.append(entries, self._entries[is_used])
            self._clear(1 << needed.bit_length())
        self._count += len(numbers)
        while len(numbers):
            slots = self._slots(numbers)
            self._numbers[slots] = numbers
            has_won = self._numbers[slots] == numbers  # several may want the same free slot
            self._entries[slots[has_won]] = entries[has_won]
            numbers, entries = numbers[~has_won], entries[~has_won]


class PlainIndex(Index):
    """For values of any size. It goes cell by cell, but takes all the empty cases as one."""

    cells_at_a_time = _CELLS_AT_A_TIME_ONE_BY_ONE

    def __init__(self) -> None:
        self._entries: dict[Case, int] = {}
        self._bytes_for_a_case = 0

    @property
    def nbytes(self) -> int:
        return len(self._entries) * self._bytes_for_a_case

    def look_up(self, inputs: list[Array], learn: Learn) -> Work[Array]:
        self._bytes_for_a_case = 150 + len(inputs) * cell_bytes(PYTHON_INTS, peak_of(inputs[0]))
        is_asked = np.logical_or.reduce([values != 0 for values in inputs]).ravel()
        first_empty = int(is_asked.argmin())
        is_asked[first_empty] = True
        places = np.flatnonzero(is_asked)
        cases = _cases_at(inputs, places)
        new: dict[Case, int] = {}
        for case, place in zip(cases, places.tolist(), strict=True):
            if case not in self._entries:
                new.setdefault(case, place)
        if new:
            learnt = yield from learn(list(new), list(new.values()))
            self._entries.update(zip(new, learnt.tolist(), strict=True))
        found = [self._entries[case] for case in cases]
        entries = np.full(is_asked.size, found[np.searchsorted(places, first_empty)], np.int32)
        entries[places] = found
        return entries


def _cases_at(inputs: list[Array], places: Array) -> list[Case]:
    at = np.unravel_index(places, inputs[0].shape)
    return list(zip(*(values[at].tolist() for values in inputs), strict=True))


@cache
def _largest_base(inputs: int, most_cases: int) -> int:
    estimate = int(most_cases ** (1 / inputs))
    return next(base for base in range(estimate + 1, 0, -1) if base**inputs <= most_cases)


class AnswerTable:
    """Holds the answers for one run. It starts afresh when it has outgrown its memory."""

    def __init__(self, setup: Setup, memory_limit: int) -> None:
        self._setup, self._rule = setup, setup.rule.cell_by_cell()
        self._most_bytes = min(memory_limit, MEMORY_LIMIT) // 8
        self._inputs = 1 + len(self._rule.neighbours_in(setup.dims))
        self._forget()

    def index_for(self, cells: Cells) -> Index:
        """The quickest that can hold these values, and zero."""
        states = self._rule.states.size
        low, high = (0, states - 1) if states and states <= SMALL_STATES else cells.extremes
        direct = _largest_base(self._inputs, _DIRECT_CASES)
        bases = [direct, _largest_base(self._inputs, 2**63 - 1)]
        if states and states <= _largest_base(self._inputs, _DIRECT_CASES_OF_STATES):
            direct, bases = states, [states]
        for base in (base for base in bases if base > 1):  # so many neighbours allow no digits
            lowest = -(base // 2) if low < 0 else 0
            if lowest <= low and high < lowest + base:
                if (base, lowest) not in self._numbered:
                    self._numbered[base, lowest] = (
                        DirectIndex(base, lowest, self._inputs, self.entries)
                        if base == direct
                        else HashedIndex(base, lowest, self._inputs)
                    )
                return self._numbered[base, lowest]
        return self._plain

    def outcomes(
        self, cells: Cells, inputs: list[Array], coordinates: Sequence[Array], step: int
    ) -> Work[tuple[Array, bool]]:
        """[part of the outcome, ...] for some of the cells, and whether chance had a say.

        `inputs` are their values and their neighbours', and `coordinates` broadcast to their shape.
        """
        shape, met_chance = inputs[0].shape, False
        coordinates = [np.broadcast_to(x, shape) for x in coordinates]
        outcomes = np.empty((len(self.entries.outcomes), *shape), np.int8)
        for number, slab in enumerate(_slabs(shape, self.index_for(cells).cells_at_a_time)):
            if number:
                yield None
            if self._nbytes > self._most_bytes:
                self._forget()
            here = [x[slab] for x in coordinates]
            index = self.index_for(cells)
            learn = partial(self._learn, index, here, step)
            entries = yield from index.look_up([a[slab] for a in inputs], learn)
            if (is_undecided := entries < 0).any():
                met_chance = True
                cell = [x.ravel()[is_undecided].astype(np.uint64) for x in here]
                draws = draw_at(step_key(self._setup.random_seed, step), cell).astype(np.int64)
                entries[is_undecided] = self.entries.settled(entries[is_undecided], draws)
            found = self.entries.outcomes.take(entries.reshape(here[0].shape), axis=1)
            outcomes = outcomes.astype(np.result_type(outcomes, found), copy=False)
            outcomes[:, *slab] = found
        return outcomes, met_chance

    @property
    def _nbytes(self) -> int:
        indices = self._plain, *self._numbered.values()
        return self.entries.nbytes + sum(index.nbytes for index in indices)

    def _forget(self) -> None:
        self.entries, self._plain = Entries(self._rule, self._inputs), PlainIndex()
        self._numbered: dict[tuple[int, int], NumberedIndex] = {}

    def _learn(
        self,
        index: Index,
        coordinates: list[Array],
        step: int,
        cases: list[Case],
        places: Sequence[int],
    ) -> Work[Array]:
        answers: Answers = {}
        if background := self._setup.start.far_value:
            cases = [tuple(excess + background for excess in case) for case in cases]
        try:
            yield from self._rule.logic.answer_all(cases, answers)
        except RuleError as error:
            if error._case not in cases:  # an earlier question, which was asked again
                raise
            place = places[cases.index(error._case)]
            cell = [int(x.flat[place]) for x in coordinates]
            raise at_cell(error, cell, step) from error.__cause__
        if isinstance(index, DirectIndex):
            self._generalise(index, answers)
        return self.entries.of([answers[case] for case in cases])

    def _generalise(self, index: DirectIndex, answers: Answers) -> None:
        """In most models a state ignores its neighbours, or only counts them."""
        logic, background = self._rule.logic, self._setup.start.far_value
        for case, answer in answers.items():
            value = case[0] - background
            if value not in index.counts_only:
                index.counts_only[value] = self._rule.states.size is not None
                if logic.ignores_neighbours(case, answer):
                    index.store_for_any_neighbours(value, self.entries.of([answer]))
            if index.counts_only[value] and not index.has(case):
                index.counts_only[value] = logic.ignores_order(case, answer)
                if index.counts_only[value]:
                    index.store_for_any_order(case, self.entries.of([answer]))


def _slabs(shape: Point, most_cells: int) -> Iterator[tuple[slice, ...]]:
    """Parts of an array that fit in the processor's cache, in the order of its cells."""
    count, *rest = shape
    layers = most_cells // math.prod(rest)
    for first in range(0, count, max(layers, 1)):
        if layers:
            yield (slice(first, first + layers),)
        else:
            yield from (
                (slice(first, first + 1), *inner) for inner in _slabs(tuple(rest), most_cells)
            )


class AnswerTables:
    """Lends a run's table to one step at a time. A step that comes meanwhile gets a new one."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._spare: list[AnswerTable] = []  # at most one; a list, to be taken atomically

    @contextmanager
    def borrowed(self, memory_limit: int) -> Iterator[AnswerTable]:
        try:
            table = self._spare.pop()
        except IndexError:
            table = AnswerTable(self._setup, memory_limit)
        try:
            yield table
        except (AetherError, GeneratorExit):  # unlike Ctrl-C, these never leave it half changed
            self._spare = [table]
            raise
        self._spare = [table]
