"""Why a cell has its next value: a trace of the plain rule."""

import operator
from dataclasses import dataclass
from functools import cache

from aether_widgets._base import InputError, RuleError, cell_name
from aether_widgets._engine import Cells, Point
from aether_widgets._rules import (
    NextStateRule,
    Round,
    Rule,
    SharingRule,
    at_cell,
    neighbour_offsets,
    opposite,
)


@dataclass(frozen=True, repr=False)
class SharingTrace:
    """What one cell divides, gives and receives in the step from `step` to `step + 1`."""

    step: int
    cell: Point
    before: int
    neighbours: tuple[int, ...]
    rounds: tuple[Round, ...]
    given: tuple[int, ...]
    received: tuple[int, ...]

    @property
    def kept(self) -> int:
        return self.before - sum(self.given)

    @property
    def after(self) -> int:
        return self.kept + sum(self.received)


@dataclass(frozen=True, repr=False)
class StateTrace:
    """What a next-state rule makes of one cell, in the step from `step` to `step + 1`."""

    step: int
    cell: Point
    before: int
    neighbours: tuple[int, ...]
    neighbourhood: str
    after: int
    reason: str


Trace = SharingTrace | StateTrace


def trace_cell(rule: Rule, cells: Cells, step: int, cell: Point) -> Trace:
    corner, shape = cells.bounds
    if not cells.has_cell(cell):
        last = tuple(first + side - 1 for first, side in zip(corner, shape, strict=True))
        raise InputError(
            f"Cell {cell_name(cell)} is outside this grid, which spans {corner} to {last}."
        )
    if isinstance(rule, NextStateRule):
        return _trace_state(rule, cells, step, cell)
    assert isinstance(rule, SharingRule)
    return _trace_sharing(rule, cells, step, cell)


def _trace_state(rule: NextStateRule, cells: Cells, step: int, cell: Point) -> StateTrace:
    offsets = neighbour_offsets(rule.neighbourhood, cells.dims)
    value = cells.value(cell)
    neighbours = tuple(cells.value_seen(tuple(map(operator.add, cell, move))) for move in offsets)
    try:
        decision = rule.decide(value, neighbours)
    except RuleError as error:
        raise at_cell(error, cell, step) from error.__cause__
    return StateTrace(step, cell, value, neighbours, rule.neighbourhood, *decision)


def _trace_sharing(rule: SharingRule, cells: Cells, step: int, cell: Point) -> SharingTrace:
    corner, shape = cells.bounds
    value, directions = cache(cells.value_seen), range(2 * cells.dims)

    def beside(place: Point, direction: int) -> Point:
        axis, forward = divmod(direction, 2)
        x = place[axis] + (1 if forward else -1)
        if cells.edges == "wrap":
            x = corner[axis] + (x - corner[axis]) % shape[axis]
        return (*place[:axis], x, *place[axis + 1 :])

    def around(place: Point) -> tuple[int, ...]:
        return tuple(value(beside(place, direction)) for direction in directions)

    def gifts(place: Point) -> tuple[int, ...]:
        try:
            return tuple(rule.gifts(value(place), around(place)))
        except RuleError as error:
            raise at_cell(error, place, step) from error.__cause__

    def received_from(direction: int) -> int:
        neighbour = beside(cell, direction)
        if cells.has_cell(neighbour):
            return gifts(neighbour)[opposite(direction)]
        return given[direction] if cells.edges == "wall" else 0

    given = gifts(cell)
    received = tuple(map(received_from, directions))
    rounds = tuple(rule.rounds(value(cell), around(cell))) if rule.rounds else ()
    return SharingTrace(step, cell, value(cell), around(cell), rounds, given, received)
