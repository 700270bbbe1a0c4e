"""Why a cell has its next value: a trace of the plain rule."""

from dataclasses import dataclass
from functools import cache

from aether_widgets._engine.cells import Point
from aether_widgets._engine.grid import Grid
from aether_widgets._errors import InputError, RuleError
from aether_widgets._numbers import digits, grouped, wholes
from aether_widgets._rules.custom import at_cell
from aether_widgets._rules.rule import Round, direction_names

_SIDES = {"up": "above", "down": "below", "left": "the left", "right": "the right"}


@dataclass(frozen=True, repr=False)
class Explanation:
    """`neighbours`, `given` and `received` have one entry for each neighbour, in neighbour order.

    `rounds` is empty for a cell that divides nothing, and for a custom rule.
    """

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

    def __repr__(self) -> str:
        return "\n".join(self._sentences())

    def _repr_html_(self) -> str:
        from aether_widgets._drawing.diagram import explanation_html

        return explanation_html(self)

    def _sentences(self) -> list[str]:
        lines = [
            f"Cell {cell_name(self.cell)} holds {grouped(self.before)} "
            f"at step {grouped(self.step)}.",
            f"Its neighbours hold {self._listed(self.neighbours, zeros=True)}.",
        ]
        lines += [f"Round {n}: {self._round(sharing)}" for n, sharing in enumerate(self.rounds, 1)]
        gives, gets = self._listed(self.given), self._arrivals()
        terms = f"{grouped(self.before)} - {_term(sum(self.given))} + {_term(sum(self.received))}"
        return [
            *lines,
            f"It gives {gives}, and keeps {grouped(self.kept)}.",
            f"It receives {gets}.",
            f"At step {grouped(self.step + 1)} it holds {terms} = {grouped(self.after)}.",
        ]

    def _round(self, sharing: Round) -> str:
        names = direction_names(len(self.cell))
        sharers = [names[receiver] for receiver in sharing.receivers]
        amount = grouped(sharing.amount)
        if sharing.among > len(sharers):
            sharers.insert(0, "itself")
            level = sharing.holding - sharing.amount
            if level in (self.neighbours[i] for i in sharing.receivers) and (
                level or len(self.rounds) > 1
            ):
                amount = f"its lead is {grouped(sharing.holding)} - {_term(level)} = {amount}. That"
        rest = f", remainder {grouped(sharing.remainder)}" if sharing.remainder else ""
        return (
            f"{amount} among {sharing.among} ({', '.join(sharers)}) is "
            f"{grouped(sharing.share)} each{rest}. It now has {grouped(sharing.kept)}."
        )

    def _listed(self, amounts: tuple[int, ...], zeros: bool = False) -> str:
        pairs = zip(direction_names(len(self.cell)), amounts, strict=True)
        return ", ".join(f"{grouped(n)} ({name})" for name, n in pairs if n or zeros) or "nothing"

    def _arrivals(self) -> str:
        pairs = zip(direction_names(len(self.cell)), self.received, strict=True)
        arrivals = (f"{grouped(n)} from {_SIDES.get(name, name)}" for name, n in pairs if n)
        return ", ".join(arrivals) or "nothing"


def explain(grid: Grid, cell: int | Point) -> Explanation:
    point = wholes(cell, f"A cell of a {grid.dims}D grid", grid.dims)
    cells, rule, directions = grid._cells, grid._rule, range(2 * grid.dims)
    corner, shape = cells.bounds
    if cells.edges and not cells.spans(point):
        last = tuple(c + n - 1 for c, n in zip(corner, shape, strict=True))
        raise InputError(
            f"Cell {cell_name(point)} is outside this grid, which spans {corner} to {last}."
        )
    value = cache(cells.value)

    def beside(place: Point, direction: int) -> Point | None:
        """None beyond a wall."""
        axis, forward = divmod(direction, 2)
        x = place[axis] + (1 if forward else -1)
        if cells.edges and not 0 <= x - corner[axis] < shape[axis]:
            if cells.edges == "wall":
                return None
            x = corner[axis] + (x - corner[axis]) % shape[axis]
        return (*place[:axis], x, *place[axis + 1 :])

    def around(place: Point) -> tuple[int, ...]:
        return tuple(value(beside(place, direction) or place) for direction in directions)

    def gifts(place: Point) -> tuple[int, ...]:
        try:
            return tuple(rule.gifts(value(place), around(place)))
        except RuleError as error:
            raise at_cell(error, place, grid.step) from error.__cause__

    given = gifts(point)
    received = tuple(
        gifts(other)[way ^ 1] if (other := beside(point, way)) else given[way] for way in directions
    )
    rounds = tuple(rule.rounds(value(point), around(point))) if rule.rounds else ()
    return Explanation(grid.step, point, value(point), around(point), rounds, given, received)


def cell_name(cell: Point) -> str:
    return f"({', '.join(map(digits, cell))})"


def _term(number: int) -> str:
    return f"({grouped(number)})" if number < 0 else grouped(number)
