"""Why a cell has its next value, by the plain rule: as data, as text and as HTML."""

import base64
import operator
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from html import escape
from typing import Any, NamedTuple, Self

import numpy as np

from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import cell_name, describe, grouped
from aether_widgets._base.text import Html, html_table, text_table
from aether_widgets._base.work import finish
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.stepping.turns import take_turns, turns_in
from aether_widgets._engine.storage.box import Box
from aether_widgets._engine.storage.cells import Block, Cells, Point
from aether_widgets._engine.storage.integers import Array, joined, parts_of
from aether_widgets._pictures.diagrams import Exchange, diagram_svg
from aether_widgets._rules.answers import Case, Odds, Outcome, answer_in_words, chances_in
from aether_widgets._rules.chance import Fork
from aether_widgets._rules.lines_run import Line
from aether_widgets._rules.neighbourhood import MOORE, Neighbourhood, moore, von_neumann
from aether_widgets._rules.rule import Round, Rule, draw_for
from aether_widgets._rules.states import States
from aether_widgets._rules.whole_grid import WholeGridRule

_WIDEST_TABLE = 24  # characters of numbers in one row; beyond that, each neighbour gets a row
MOST_SHOWN = 24  # neighbours. More are counted.
_WIDEST_REACH = {1: 4, 2: 2}
_MOST_TALLIED = 8
_BEYOND = {"wrap": "a cell of the opposite side", "wall": "a mirror image", "sink": "always empty"}
_ANY_CELL = "Your rule works on the whole grid at once, so any cell may have had a say."
_SIGNS = {"itself": "■", "up": "↑", "down": "↓", "left": "←", "right": "→"}
_SIGNS |= {"up-left": "↖", "up-right": "↗", "down-left": "↙", "down-right": "↘"}


@dataclass(frozen=True, repr=False)
class Explanation:
    """What one cell divides, gives and receives in the step from `step` to `step + 1`.

    `neighbours`, `given` and `received` have one entry for each neighbour, in neighbour order.
    `rounds` is empty for a cell that divides nothing, and for a custom rule. `odds` has the chance
    of each tuple of gifts that the cell could have given. `lines` has each line of a function that
    ran, with what came of it.
    """

    step: int
    cell: Point
    before: int
    neighbours: tuple[int, ...]
    rounds: tuple[Round, ...]
    given: tuple[int, ...]
    received: tuple[int, ...]
    odds: Mapping[tuple[int, ...], float] = field(hash=False)
    lines: tuple[Line, ...]
    _about_chance: str
    _around: Neighbourhood
    _edge: "Edge"

    _states = States()

    @property
    def kept(self) -> int:
        return self.before - sum(self.given)

    @property
    def after(self) -> int:
        return self.kept + sum(self.received)

    @property
    def _reason(self) -> str:
        return (
            f"{grouped(self.before)} - {_term(sum(self.given))} given "
            f"+ {_term(sum(self.received))} received = {grouped(self.after)} "
            f"at step {self.step + 1:,}"
        ) + (self._about_chance and f". {self._about_chance}")

    @property
    def _exchanges(self) -> list[Exchange]:
        around, numbers = self._around, (self.neighbours, self.given, self.received)
        is_drawable = around.reach == 1 and (
            len(self.cell) <= 2 or around == von_neumann(len(self.cell))
        )
        return list(map(Exchange, around.names, around.as_drawn, *numbers)) * is_drawable

    def _details_as_text(self) -> list[str]:
        lines = []
        for number, words in enumerate(self._rounds_in_words(), 1):
            lead = f"{words.lead}. " if words.lead else ""
            division = f"{lead}{words.amount} divided by {words.among} = {words.quotient}"
            shares = f"One share each to: {', '.join(words.receivers)}."
            lines += [f"Round {number}: {division}.", f"    {shares} The cell keeps {words.kept}."]
        return lines + text_table(self._neighbour_table(), has_row_names=True)

    def _details_as_html(self) -> str:
        rounds = [[_division(each), _sharers(each), each.kept] for each in self._rounds_in_words()]
        neighbours = self._neighbour_table()
        if max(sum(len(text) + 1 for text in row[1:]) for row in neighbours) > _WIDEST_TABLE:
            neighbours = [list(column) for column in zip(*neighbours, strict=True)]
        of_rounds = _table([["Rounds", "For", "Keeps"], *rounds], align="left") if rounds else ""
        return of_rounds + _table(neighbours, align="right")

    def _rounds_in_words(self) -> list["RoundWords"]:
        return [_round_words(sharing, self._around.names) for sharing in self.rounds]

    def _neighbour_table(self) -> list[list[str]]:
        """A row of names, and then a row for each kind of number. Each begins with its heading."""
        return [
            ["Neighbour", *self._around.names],
            ["its value", *self._edge.marked(map(grouped, self.neighbours))],
            ["given", *map(grouped, self.given)],
            ["received", *map(grouped, self.received)],
        ]

    def __repr__(self) -> str:
        return explanation_text(self)

    def _repr_html_(self) -> str:
        return _html(self)


@dataclass(frozen=True, repr=False)
class NextStateExplanation:
    """What a next-state rule makes of one cell, in the step from `step` to `step + 1`.

    `odds` has the chance of each value that the cell could have become. `lines` has each line of a
    function that ran, with what came of it.
    """

    step: int
    cell: Point
    before: Any
    neighbours: tuple[Any, ...]
    neighbourhood: str | tuple[Point, ...]
    after: Any
    reason: str
    odds: Mapping[Any, float] = field(hash=False)
    lines: tuple[Line, ...]
    _reason: str  # without what the lines say
    _states: States
    _around: Neighbourhood
    _edge: "Edge"

    @property
    def _exchanges(self) -> list[Exchange]:
        return []

    def _details_as_text(self) -> list[str]:
        if len(self.neighbours) > MOST_SHOWN:
            return [tally_in_words(self.neighbours, self._states)]
        return text_table(self._neighbourhood_rows())

    def _details_as_html(self) -> str:
        if len(self.neighbours) > MOST_SHOWN:
            return f"<div>{escape(tally_in_words(self.neighbours, self._states))}</div>"
        rows, box = self._neighbourhood_rows(), "border: 1px solid #888; padding: 3px"
        if self._around.is_hexagonal:  # centred rows are staggered
            opening = (
                f'<span style="{box}; display: inline-block; min-width: 3em; border-radius: 1em">'
            )
            lines = (
                "".join(f"{opening}{escape(text)}</span>" for text in row if text) for row in rows
            )
            return _signed(
                f'<div style="text-align: center; margin: 4px 0">{"<br>".join(lines)}</div>'
            )
        attributes = 'style="margin: 4px 0; width: auto; font-size: inherit"'
        style = f"{box}; min-width: 2em; text-align: center"
        return _signed(
            html_table(rows, has_headings=False, attributes=attributes, cell_style=style)
        )

    def _neighbourhood_rows(self) -> list[list[str]]:
        """The cell among its neighbours as they lie, if that is small. Or else a row for each."""
        dims, around, states = len(self.cell), self._around, self._states
        values = self._edge.marked(map(states.word_for, self.neighbours))
        if around.offsets and (dims > 2 or states.fields or around.reach > _WIDEST_REACH[dims]):
            return list(map(list, zip(around.names, values, strict=True)))
        held = dict(zip(around.offsets, values, strict=True))
        held[(0,) * min(dims, 2)] = f"[{states.word_for(self.before)}]"
        line = columns = range(-around.reach, around.reach + 1)
        if around.is_hexagonal:  # in half cells
            held = {(row, 2 * column - row): text for (row, column), text in held.items()}
            columns = range(-2 * around.reach, 2 * around.reach + 1)
        rows = [()] if dims == 1 else [(row,) for row in line]
        return [[held.get((*row, column), "") for column in columns] for row in rows]

    def __repr__(self) -> str:
        return explanation_text(self)

    def _repr_html_(self) -> str:
        return _html(self)


AnyExplanation = Explanation | NextStateExplanation


class Edge(NamedTuple):
    """Which of a cell's neighbours lie beyond the edge of its grid."""

    kind: str | None
    is_beyond: tuple[bool, ...]

    @classmethod
    def around(cls, cell: Point, offsets: Sequence[Point], cells: Cells) -> Self:
        places = (tuple(map(operator.add, cell, move)) for move in offsets)
        return cls(cells.edges, tuple(not cells.has_cell(place) for place in places))

    def marked(self, values: Iterable[str]) -> list[str]:
        return [
            f"{text}{'*' * is_out}" for text, is_out in zip(values, self.is_beyond, strict=True)
        ]

    @property
    def footnote(self) -> list[str]:
        """A line, if any neighbour is marked."""
        return (
            [f"* Beyond the edge: {_BEYOND[self.kind]}."]
            if self.kind and any(self.is_beyond)
            else []
        )


def explain_cell(setup: Setup, cells: Cells, step: int, cell: Point) -> AnyExplanation:
    """Works out one cell's step again, from the true values of the grid at `step`."""
    corner, shape = cells.bounds
    if not cells.has_cell(cell):
        last = tuple(first + side - 1 for first, side in zip(corner, shape, strict=True))
        raise InputError(
            f"Cell {cell_name(cell)} is outside this grid, which spans {corner} to {last}."
        )
    setup.rule.note_pause()
    if isinstance(setup.rule, WholeGridRule):
        parts = setup.rule.function.next_grid(parts_of(cells.values), step, setup.random_seed).parts
        after = _with_values(cells, parts).value(cell)
        return _explain_within_grid(setup.rule, cells, step, cell, after)
    return (_explain_sharing if setup.rule.shares else _explain_state)(setup, cells, step, cell)


def _with_values(cells: Cells, parts: list[Array]) -> Cells:
    return Box(joined(parts, cells.values.dtype.names or ()), cells.bounds[0], cells.edges)


def _explain_within_grid(
    rule: Rule, cells: Cells, step: int, cell: Point, after: Any
) -> NextStateExplanation:
    """It shows only cells inside the grid, since just the function knows what lies beyond."""
    places = {move: tuple(map(operator.add, cell, move)) for move in moore(cells.dims).offsets}
    around = Neighbourhood(tuple(move for move in places if cells.has_cell(places[move])))
    return NextStateExplanation(
        step,
        cell,
        before=cells.value(cell),
        neighbours=tuple(cells.value(places[move]) for move in around.offsets),
        neighbourhood=MOORE,
        after=after,
        reason=_ANY_CELL,
        odds={},
        lines=(),
        _reason=_ANY_CELL,
        _states=rule.states,
        _around=around,
        _edge=Edge.around(cell, around.offsets, cells),
    )


def _explain_state(setup: Setup, cells: Cells, step: int, cell: Point) -> NextStateExplanation:
    rule, around = setup.rule.cell_by_cell(), setup.neighbours
    places = [tuple(map(operator.add, cell, move)) for move in around.offsets]
    seen, about_turn = list(map(cells.value_seen, places)), ""
    if rule.takes_turns:
        seen, about_turn = _seen_on_its_turn(setup, cells, step, cell, places)
    case, states = (cells.value(cell), *seen), rule.states

    def cell_of(outcome: Outcome) -> Any:
        return states.cells_of(outcome)[0]

    after = cell_of(rule.outcome(case, setup.random_seed, step, cell))
    answer = rule.logic.answer(case)
    forks, lines = rule.logic.account(case, draw_for(setup.random_seed, step, cell))
    if isinstance(answer, Odds):
        ways = answer_in_words(answer, lambda outcome: states.word_for(cell_of(outcome)))
        reason = f"It could become {ways}. {_story(rule, case, answer, forks)}"
    else:
        whose = "Your" if rule.is_custom else "The"
        reason = rule.logic.reason(case) or f"{whose} rule returns {states.word_for(after)} for it."
    return NextStateExplanation(
        step,
        cell,
        before=case[0],
        neighbours=case[1:],
        neighbourhood=rule.lattice.given,
        after=after,
        reason=about_turn + reason,
        odds={cell_of(outcome): chance for outcome, chance in chances_in(answer).items()},
        lines=tuple(lines),
        _reason=(about_turn + reason * (isinstance(answer, Odds) or not lines)).strip(),
        _states=states,
        _around=around,
        _edge=Edge.around(cell, around.offsets, cells),
    )


def _seen_on_its_turn(
    setup: Setup, cells: Cells, step: int, cell: Point, places: list[Point]
) -> tuple[list[Any], str]:
    """Its neighbours, of which those that acted earlier have their next values; and a sentence."""
    assert isinstance(cells, Box)
    later = _with_values(cells, finish(take_turns(setup, cells, step))[0])
    turns = _with_values(
        cells.part(), [1 + turns_in(Block(*cells.bounds), setup.random_seed, step)]
    )
    own = turns.value(cell)
    have_acted = [0 < turns.value_seen(place) < own for place in places]
    pairs = zip(have_acted, places, strict=True)
    seen = [(later if has_acted else cells).value_seen(place) for has_acted, place in pairs]
    number = np.count_nonzero(turns.values <= own)
    return seen, (
        f"It had turn {number:,} of {turns.values.size:,}, after {sum(have_acted)} of its "
        "neighbours, and saw them as they were then. "
    )


def tally_in_words(neighbours: Sequence[Any], states: States) -> str:
    """For more neighbours than can be shown one by one."""
    if states.fields:
        parts = zip(states.fields, zip(*neighbours, strict=True), strict=True)
        return " ".join(f"In {name}: {tally_in_words(each, part)}" for (name, part), each in parts)
    counts, subject = sorted(Counter(neighbours).items()), f"Of its {len(neighbours)} neighbours,"
    if len(counts) > _MOST_TALLIED:
        low, high, total = map(grouped, (counts[0][0], counts[-1][0], sum(neighbours)))
        return f"{subject} the lowest holds {low} and the highest {high}. They add up to {total}."
    verbs = ("is", "are") if states.are_told_by_name else ("holds", "hold")
    each = (f"{count} {verbs[count > 1]} {states.word_for(value)}" for value, count in counts)
    return f"{subject} {', '.join(each)}."


def _story(rule: Rule, case: Case, odds: Odds, forks: list[Fork]) -> str:
    """Tells how each chance went for this cell. It says each sentence once."""
    # `pick` may choose a direction too, so an option is a state only if the cell could hold it.
    states_at_hand = [*case, *(outcome[0] for outcome in odds.outcomes)]

    def name(options: list[Any], picked: Any) -> str:
        are_states = all(type(option) is int and option in states_at_hand for option in options)
        is_named = are_states and rule.states.are_told_by_name
        return rule.states.word_for(picked) if is_named else f"the value {describe(picked)}"

    return " ".join(
        sentence if count == 1 else f"{sentence.removesuffix('.')}, {count} times."
        for sentence, count in Counter(fork.in_words(name) for fork in forks).items()
    )


def _explain_sharing(setup: Setup, cells: Cells, step: int, cell: Point) -> Explanation:
    rule, (corner, shape) = setup.rule.as_sharing(), cells.bounds
    value, neighbours = cache(cells.value_seen), rule.neighbours_in(cells.dims)
    directions = range(len(neighbours))

    def beside(place: Point, direction: int) -> Point:
        moved = tuple(map(operator.add, place, neighbours.offsets[direction]))
        wrapped = (
            first + (x - first) % side for x, first, side in zip(moved, corner, shape, strict=True)
        )
        return tuple(wrapped) if cells.edges == "wrap" else moved

    def around(place: Point) -> tuple[int, ...]:
        return tuple(value(beside(place, direction)) for direction in directions)

    def gifts(place: Point) -> tuple[int, ...]:
        return rule.outcome((value(place), *around(place)), setup.random_seed, step, place)

    def received_from(direction: int) -> int:
        neighbour = beside(cell, direction)
        if cells.has_cell(neighbour):
            return gifts(neighbour)[neighbours.opposite(direction)]
        return given[direction] if cells.edges == "wall" else 0

    given = gifts(cell)
    received = tuple(map(received_from, directions))
    case = (value(cell), *around(cell))
    answer, about_chance = rule.logic.answer(case), ""
    forks, lines = rule.logic.account(case, draw_for(setup.random_seed, step, cell))
    if isinstance(answer, Odds):
        story = _story(rule, case, answer, forks)
        about_chance = f"It could give {answer_in_words(answer)}. {story}"
    odds = chances_in(answer)
    return Explanation(
        step,
        cell,
        case[0],
        case[1:],
        rule.logic.rounds(case),
        given,
        received,
        odds,
        tuple(lines),
        about_chance,
        neighbours,
        Edge.around(cell, neighbours.offsets, cells),
    )


def _html(explanation: AnyExplanation) -> str:
    # A collapsed output shows the first line as it stands, so that has no markup and no answer.
    return f"Step {explanation.step:,} to {explanation.step + 1:,}\n{explanation_html(explanation)}"


class RoundWords(NamedTuple):
    """One round of sharing. `lead` is empty where the cell divides its whole value."""

    lead: str  # 382 - (-200) = 582
    amount: str
    among: str
    quotient: str  # 116, remainder 2
    receivers: list[str]
    kept: str


def result_of(explanation: AnyExplanation) -> str:
    cell, word_for = cell_name(explanation.cell), explanation._states.word_for
    before = word_for(explanation.before)
    if explanation.after == explanation.before:
        return f"Cell {cell} stays {'' if before[-1].isalpha() else 'at '}{before}."
    return f"Cell {cell} goes from {before} to {word_for(explanation.after)}."


def reason_of(explanation: AnyExplanation) -> str:
    return explanation._reason


def exchanges_of(explanation: AnyExplanation) -> list[Exchange]:
    """One for each neighbour, or none under a rule that shares nothing."""
    return explanation._exchanges


def explanation_text(explanation: AnyExplanation) -> str:
    details = explanation._details_as_text() + explanation._edge.footnote
    lines = lines_as_text(explanation.lines)
    return "\n".join(
        filter(None, [result_of(explanation), reason_of(explanation), *lines, *details])
    )


def lines_as_text(lines: Iterable[Line]) -> list[str]:
    return [f"    {code}{'  # ' * bool(outcome)}{outcome}" for code, outcome in lines]


def _lines_as_html(lines: Sequence[Line]) -> str:
    style = "white-space: pre-wrap; background: none; padding: 0"
    each = (
        f'<div><code style="{style}">{escape(code)}</code> <i>{escape(outcome)}</i></div>'
        for code, outcome in lines
    )
    return f'<div class="aw-lines" style="margin: 4px 0">{"".join(each)}</div>' * bool(lines)


def _round_words(sharing: Round, names: tuple[str, ...]) -> RoundWords:
    amount, quotient = grouped(sharing.amount), grouped(sharing.share)
    untouched = sharing.holding - sharing.amount
    lead = ""
    cell_takes_a_share = sharing.among > len(sharing.receivers)
    if untouched and cell_takes_a_share:
        lead = f"{grouped(sharing.holding)} - {_term(untouched)} = {amount}"
    if sharing.remainder:
        quotient += f", remainder {grouped(sharing.remainder)}"
    receivers = ["itself"] if cell_takes_a_share else []
    receivers += [names[receiver] for receiver in sharing.receivers]
    among = str(sharing.among)
    return RoundWords(lead, amount, among, quotient, receivers, grouped(sharing.kept))


def _term(number: int) -> str:
    return f"({grouped(number)})" if number < 0 else grouped(number)


def explanation_html(explanation: AnyExplanation) -> str:
    """The arithmetic, and a diagram of any sharing beside it."""
    if not exchanges_of(explanation):
        return f'<div class="aw-explanation">{arithmetic_html(explanation)}</div>'
    # As an image, the diagram survives the sanitising of untrusted notebooks.
    diagram = diagram_svg(explanation.before, explanation.after, exchanges_of(explanation))
    source = base64.b64encode(diagram.encode()).decode()
    return (
        '<div class="aw-explanation">'
        '<img alt="What the cell gives and receives" style="margin: 0 16px 0 0; '
        f'vertical-align: top" src="data:image/svg+xml;base64,{source}">'
        f'<div style="display: inline-block; max-width: 100%">{arithmetic_html(explanation)}</div>'
        "</div>"
    )


def arithmetic_html(explanation: AnyExplanation) -> str:
    """The result first, and then how it came about."""
    result, reason = (
        _signed(escape(say(explanation), quote=False)) for say in (result_of, reason_of)
    )
    details = explanation._details_as_html() + "".join(explanation._edge.footnote)
    lines = _lines_as_html(explanation.lines)
    return f"<div><b>{result}</b></div><div>{reason}</div>{lines}{details}"


def _division(words: RoundWords) -> Html:
    lines = [words.lead] if words.lead else []
    lines.append(f"{words.amount} ÷ {words.among} = {words.quotient}")
    return Html("<br>".join(lines))


def _sharers(words: RoundWords) -> Html:
    """Arrows where there are any, and the names for a screen reader."""
    signs = "".join(_SIGNS.get(name, f" {name}") for name in words.receivers)
    names = ", ".join(words.receivers)
    return Html(f'<span role="img" aria-label="{names}" title="{names}">{signs}</span>')


def _table(rows: list[list[str]], align: str) -> str:
    style = f"text-align: {align}; padding: 1px 8px; font-weight: normal"
    attributes = 'style="margin: 4px 0 0; font-size: inherit"'
    return _signed(html_table(rows, attributes=attributes, cell_style=style, heading_style=style))


def _signed(html: str) -> str:
    """With real minus signs, at which a line does not break."""
    return re.sub(r"-(?=[\d ]|x\d)", "−", html)
