"""Finds a rule's answers for many cells, and asks Python as little as it can.

A cell is looked up in the dense table, if there is one. Otherwise it follows the known paths. Of
the cells that leave them, a few teach new ones. Any that are still left are asked about one by one.
All that is learnt belongs to the rule, so the runs of a sweep share it.
"""

import itertools
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import numpy as np

from aether_widgets._base.errors import AetherError, RuleError
from aether_widgets._base.work import Work
from aether_widgets._engine.stepping.dense_table import UNKNOWN, DenseTable, base_for
from aether_widgets._engine.stepping.path_walk import Group, walk
from aether_widgets._engine.storage.cells import Point
from aether_widgets._engine.storage.integers import (
    PYTHON_INTS,
    Array,
    cell_bytes,
    exact_array,
    is_real,
    narrowed,
    peak_of,
)
from aether_widgets._rules.answers import Answers, Case, Odds, outcomes_in, thresholds_of
from aether_widgets._rules.chance import draw_at, step_key
from aether_widgets._rules.paths.tree import Paths, ceilings_for
from aether_widgets._rules.rule import CellRule, at_cell

_CELLS_AT_A_TIME, _NUMBERS_AT_A_TIME, _CASES_AT_A_TIME = 32_768, 2**20, 4096
_MOST_REMEMBERED_BYTES = 24_000_000
_TEACHERS = 6  # cases that are recorded before the others try the paths again
# Beyond these, learning gets only as much time as asking Python has taken. So a function with too
# many paths is at worst twice as slow as if none were learnt.
_FREE_NODES, _FREE_SECONDS = 64, 0.3
_CASES_FOR_THE_COST_OF_A_MISS = 10_000


@dataclass(frozen=True)
class Questions:
    """Some cells at one step. `inputs` has an array for each number of a case, in its order.

    Those are true values, with any background. The `coordinates` broadcast to their shape.
    """

    inputs: list[Array]
    coordinates: Sequence[Array]
    step: int
    random_seed: int

    def part(self, slab: tuple[slice, ...]) -> "Questions":
        """With its inputs as flat arrays."""
        shape = self.inputs[0].shape
        coordinates = [np.broadcast_to(x, shape)[slab] for x in self.coordinates]
        inputs = [values[slab].ravel() for values in self.inputs]
        return Questions(inputs, coordinates, self.step, self.random_seed)

    def draws(self, places: Array) -> Array:
        cell = [x.ravel().take(places).astype(np.uint64) for x in self.coordinates]
        draws: Array = draw_at(step_key(self.random_seed, self.step), cell).astype(np.int64)
        return draws


class Answerer:
    """For one rule in so many dimensions. It serves one step at a time: see `answerer_for`."""

    def __init__(self, rule: CellRule, dims: int) -> None:
        self._rule, self._count = rule, len(rule.neighbours_in(dims))
        self._parts = (rule.states,) * self._count if rule.shares else rule.states.parts
        self._table: DenseTable | None = None
        self._cost_of_misses = 0
        self._asked: Answers = {}
        self._spare_seconds = _FREE_SECONDS

    def table(self) -> DenseTable:
        """For values that `base_for` allows."""
        inputs = 1 + self._count
        self._table = self._table or DenseTable(base_for(inputs, self._rule.states.size), inputs)
        return self._table

    def outcomes(
        self, questions: Questions, table: DenseTable | None = None, paths: Paths | None = None
    ) -> Work[tuple[list[Array], Array]]:
        """An array for each part of the outcome, and where chance had a say.

        It learns for the `paths` that are given, or else for those that suit the values.
        """
        shape = questions.inputs[0].shape
        parts = [np.empty(shape, float if part.is_real else np.int8) for part in self._parts]
        had_odds = np.zeros(shape, bool)
        most = min(_CELLS_AT_A_TIME, _NUMBERS_AT_A_TIME // len(questions.inputs))
        for number, slab in enumerate(_slabs(shape, most)):
            if number:
                yield None
            some, its_shape = questions.part(slab), had_odds[slab].shape
            found, odds = yield from self._outcomes_of(some, table, paths)
            had_odds[slab] = odds.reshape(its_shape)
            for place, values in enumerate(found):
                parts[place] = _written(parts[place], slab, values.reshape(its_shape))
        return parts, had_odds

    def _outcomes_of(
        self, questions: Questions, table: DenseTable | None, paths: Paths | None
    ) -> Work[tuple[list[Array], Array]]:
        size = len(questions.inputs[0])
        if table:
            entries, had_odds = yield from self._entries(questions, table)
            parts, places = [(entries - 1).astype(np.int8)], np.flatnonzero(entries == UNKNOWN)
            if not len(places):
                return parts, had_odds
            parts = [parts[0].astype(np.int64)]
        else:
            parts = [np.zeros(size, float if part.is_real else np.int64) for part in self._parts]
            had_odds, places = np.zeros(size, bool), np.arange(size)
        for group in (yield from self._groups(questions, places, paths)):
            outcome = group.ways[-1]
            if group.chances:
                had_odds[group.places], draws = True, questions.draws(group.places)
                bounds = zip(group.ways, thresholds_of(group.chances), strict=True)
                for way, threshold in list(bounds)[-2::-1]:
                    pairs = zip(way, outcome, strict=True)
                    outcome = [np.where(draws < threshold, *pair) for pair in pairs]
            for place, values in enumerate(outcome):
                parts[place] = _written(parts[place], group.places, values)
        return list(map(narrowed, parts)), had_odds

    def _entries(self, questions: Questions, table: DenseTable) -> Work[tuple[Array, Array]]:
        """Each cell's entry once its odds are settled, and which had odds."""
        numbers = table.numbers_of(questions.inputs)
        entries = table.entries.take(numbers)
        if not entries.all():
            missing = np.flatnonzero(entries == UNKNOWN)
            places = missing[np.sort(np.unique(numbers[missing], return_index=True)[1])]
            table.store(numbers, (yield from self._groups(questions, places, None)))
            self._cost_of_misses += _CASES_FOR_THE_COST_OF_A_MISS
            if self._cost_of_misses > len(table.entries):
                yield from self._fill(table)
            entries[missing] = table.entries.take(numbers[missing])
        had_odds = entries < 0
        if had_odds.any():
            places = np.flatnonzero(had_odds)
            entries[places] = table.settled(entries[places], questions.draws(places))
        return entries, had_odds

    def _fill(self, table: DenseTable) -> Work[None]:
        """Stores all that the known paths can answer, whether or not any cell has needed it."""
        self._cost_of_misses = 0
        paths = self._rule.paths(self._count, table.base)
        for first in range(0, len(table.entries) if paths else 0, _CELLS_AT_A_TIME):
            assert paths
            numbers = first + np.flatnonzero(table.entries[first:][:_CELLS_AT_A_TIME] == UNKNOWN)
            table.store(numbers, walk(paths, table.inputs_of(numbers), np.arange(len(numbers)))[0])
            yield None

    def _groups(
        self, questions: Questions, places: Array, paths: Paths | None
    ) -> Work[list[Group]]:
        began, integers = time.perf_counter(), [a for a in questions.inputs if not is_real(a)]
        wide = (values for values in integers if not np.can_cast(values.dtype, np.int32))
        peak = max(map(peak_of, wide), default=0)
        paths = paths or self._rule.paths(self._count, min(peak, ceilings_for(self._count)[-1]))
        groups, for_python, all_places, has_learnt = list[Group](), [places[:0]], places, False
        if paths and peak > paths.ceiling:
            fits = np.logical_and.reduce([abs(a.take(places)) <= paths.ceiling for a in integers])
            for_python, places = [places[~fits]], places[fits]
        while paths and len(places):
            found, places, left_to_python = walk(paths, questions.inputs, places)
            if has_learnt and found:
                yield from self._confirm(found, questions, paths)
            if not paths.is_trusted:
                groups, for_python, places = [], [], all_places
                break
            groups += found
            for_python.append(left_to_python)
            may_learn = self._spare_seconds > 0 or len(paths.nodes) < _FREE_NODES
            if not (len(places) and may_learn and not paths.is_full):
                break
            lesson_began = time.perf_counter()
            teachers = slice(None, None, 1 + len(places) // _TEACHERS)
            groups += yield from self._ask(questions, places[teachers], paths)
            places, has_learnt = np.delete(places, teachers), True
            self._spare_seconds -= time.perf_counter() - lesson_began
            began = time.perf_counter()
        rest = np.sort(np.concatenate([*for_python, places]))
        for first in range(0, len(rest), _CASES_AT_A_TIME):
            groups += yield from self._ask(questions, rest[first:][:_CASES_AT_A_TIME])
            self._spare_seconds += time.perf_counter() - began
            yield None
            began = time.perf_counter()
        return groups

    def _confirm(self, groups: list[Group], questions: Questions, paths: Paths) -> Work[None]:
        """Compares new paths with plain calls, for the cells that are least like each other."""
        samples = []
        for group in groups:
            sizes = (abs(a.take(group.places).astype(float)) for a in questions.inputs)
            weights = sum(way * size for way, size in enumerate(sizes, 1))
            samples += [(group, at) for at in {np.argmin(weights), np.argmax(weights)}]
        cases = self._cases_at(questions, np.array([group.places[at] for group, at in samples]))
        answers: Answers = {}
        with suppress(RuleError):  # it will be raised for the first such cell
            yield from self._rule.logic.answer_all(cases, answers)
        for case, (group, at) in zip(cases, samples, strict=True):
            ways = tuple(tuple(part[at] if part.ndim else part for part in w) for w in group.ways)
            paths.is_trusted &= case in answers and outcomes_in(answers[case]) == ways

    def _cases_at(self, questions: Questions, places: Array) -> list[Case]:
        states = self._rule.states
        rows = zip(*(values.take(places).tolist() for values in questions.inputs), strict=True)
        return list(map(states.cells_of, rows) if states.fields else rows)

    def _ask(
        self, questions: Questions, places: Array, learner: Paths | None = None
    ) -> Work[list[Group]]:
        """Asks Python about each case that it has not answered lately."""
        cases, peak = self._cases_at(questions, places), peak_of(questions.inputs[0].take(places))
        case_bytes = 200 + 2 * len(questions.inputs) * cell_bytes(PYTHON_INTS, int(peak))
        if len(self._asked) * case_bytes > _MOST_REMEMBERED_BYTES:
            self._asked = {}
        try:
            yield from self._rule.logic.answer_all(cases, self._asked)
            for case in dict.fromkeys(cases) if learner else ():
                assert learner
                if learner.learn(case, self._asked[case]):
                    self._rule.note_pause()  # a fresh copy is then asked, in case it counts calls
                    self._rule.logic.answer(case)
                    learner.is_trusted = False
        except RuleError as error:
            if error._case not in cases:  # an earlier question, which was asked again
                raise
            place = places[cases.index(error._case)]
            cell = [int(x.flat[place]) for x in questions.coordinates]
            raise at_cell(error, cell, questions.step) from error.__cause__
        return self._grouped(cases, places)

    def _grouped(self, cases: list[Case], places: Array) -> list[Group]:
        numbering: dict[Case, int] = dict(zip(dict.fromkeys(cases), itertools.count()))
        which = np.fromiter(map(numbering.__getitem__, cases), np.intp, len(cases))
        answers = [self._asked[case] for case in numbering]
        by_chances: dict[tuple[float, ...], list[int]] = {}
        for number, answer in enumerate(answers):
            by_chances.setdefault(answer.chances if type(answer) is Odds else (), []).append(number)
        groups = []
        for chances, alike in by_chances.items():
            cells = np.flatnonzero(np.isin(which, alike))
            rows = np.searchsorted(alike, which[cells])
            ways = [
                [
                    (np.array(column) if part.is_real else exact_array(column)).take(rows)
                    for column, part in zip(zip(*way, strict=True), self._parts, strict=True)
                ]
                for way in zip(*(outcomes_in(answers[number]) for number in alike), strict=True)
            ]
            groups.append(Group(places[cells], ways, chances))
        return groups


def _written(array: Array, where: Array | tuple[slice, ...], values: Array) -> Array:
    """The array with these values in it. It is copied if they need a wider type."""
    array = array.astype(np.result_type(array, values), copy=False)
    array[where] = values.item() if array.dtype == PYTHON_INTS and not values.ndim else values
    return array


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


@contextmanager
def answerer_for(rule: CellRule, dims: int) -> Iterator[Answerer]:
    """Lends the rule's answerer to one step at a time. A step that comes meanwhile gets another."""
    spares: list[Answerer] = rule.learnt.setdefault((Answerer, dims), [])
    try:
        answerer = spares.pop()
    except IndexError:
        answerer = Answerer(rule, dims)
    try:
        yield answerer
    except (AetherError, GeneratorExit):  # unlike Ctrl-C, these never leave it half changed
        spares[:] = [answerer]
        raise
    spares[:] = [answerer]
