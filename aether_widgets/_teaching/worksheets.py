"""Printable exercises with a different seed for each student."""

import inspect
import warnings
from collections.abc import Iterable, Iterator
from html import escape

import numpy as np

from aether_widgets._api.grid import Grid
from aether_widgets._api.run import Run
from aether_widgets._base.arguments import as_integer, as_integers
from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import cell_name, digits
from aether_widgets._files.disk import FilePath, write_text
from aether_widgets._rules.catalogue import find_rule
from aether_widgets._rules.neighbourhood import MOORE
from aether_widgets._rules.rule import CellRule, Rule, RuleLike

_MOST_STUDENTS = 500
_MOST_STEPS = 4
_PATTERN_SHAPES = {1: (15,), 2: (5, 5)}
_USUAL_CELL_MM, _ROOM_MM = 10, 150  # across A4, with room for margins and gaps
_LARGEST_SEED = 20_000
_MOST_TRIES = 50  # for each different sheet, before giving up on finding more
_HOW_TO_PRINT = (
    '<p class="aw-screen-only">To print from JupyterLab, right-click the saved file, choose '
    "<i>Open in New Browser Tab</i>, and print that page.</p>"
)
_KEY_SECTION = '<section class="aw-sheet aw-key">'
_STYLE = """<style>
.aw-sheet { font: 12pt/1.4 sans-serif; break-after: page; margin: 1.5em 0; }
.aw-sheet:last-child { break-after: auto; }
.aw-sheet.aw-key { break-after: auto; break-inside: avoid; font-size: 8pt; }
.aw-sheet figure { display: inline-block; margin: 0 1.5em 1em 0;
  vertical-align: top; break-inside: avoid; }
.aw-sheet table { border-collapse: collapse; margin: 0; }
.aw-sheet table td { border: 1px solid #888; width: var(--cell, 2.4em);
  height: var(--cell, 2.4em); padding: 0; text-align: center; }
.aw-sheet td.aw-origin { outline: 2px solid; outline-offset: -1px; }
@media print { .aw-screen-only { display: none; } }
</style>"""


class Worksheets:
    """One page for each of `students` (their names, or how many), with `steps` grids to fill in.

    The same arguments give the same sheets. With `seeds`, one for each student, it makes those
    sheets instead, such as ones that were printed before. Print the saved pages from a browser.
    """

    def __init__(
        self,
        rule: RuleLike,
        students: int | Iterable[str],
        *,
        steps: int = 3,
        random_seed: int = 0,
        seeds: Iterable[int] | None = None,
    ) -> None:
        found = find_rule(rule)
        found.require_numbers_in_squares("A worksheet")
        self._rule, self._steps = found, as_integer(steps, "steps", 1, _MOST_STEPS)
        if isinstance(students, str):
            raise InputError('students must be a number, or a list of names like ["A", "B"].')
        if isinstance(students, Iterable):
            self._names = [str(name) for name in students]
        else:
            self._names = [""] * as_integer(students, "students", 1, _MOST_STUDENTS)
        count = as_integer(len(self._names), "The number of students", 1, _MOST_STUDENTS)
        if seeds is None:
            self._seeds = self._choose_seeds(
                count, as_integer(random_seed, "random_seed", 0, 2**32 - 1)
            )
        else:
            self._seeds = as_integers(seeds, "seeds", count)

    @property
    def seeds(self) -> tuple[int, ...]:
        """The seed of each sheet, in order."""
        return self._seeds

    def save(self, path: FilePath) -> None:
        """Writes the students' pages as one HTML file."""
        write_text(path, self._document(solved=False))

    def save_key(self, path: FilePath) -> None:
        """Writes the answers as one HTML file."""
        write_text(path, self._document(solved=True))

    def __repr__(self) -> str:
        return f"<{len(self._seeds)} worksheets for {self._rule.title}, {self._steps} steps each>"

    def _repr_html_(self) -> str:
        return _STYLE + self._sheet(0, solved=False) + _HOW_TO_PRINT

    def _choose_seeds(self, count: int, random_seed: int) -> tuple[int, ...]:
        """No two sheets agree, outside the marked cell, in any grid that is to be filled in."""
        different, alike = [], []
        seen: set[tuple[int, str]] = set()
        for seed in _shuffled_seeds(random_seed):
            grids = self._grids_from(seed)
            if grids[-2] == grids[-1] or not grids[-1].peak:
                continue
            answers = {(grid.step, _without_centre(grid)) for grid in grids[1:]}
            if seen.isdisjoint(answers):
                seen |= answers
                different.append(seed)
            else:
                alike.append(seed)
            if len(different) == count:
                return tuple(different)
            if len(alike) > _MOST_STUDENTS + _MOST_TRIES * len(different):
                break
        if len(different) + len(alike) < count:
            raise InputError(f"Too few seeds keep this rule changing for {self._steps} steps.")
        warnings.warn(
            f"Under {self._rule.title}, some sheets differ only in the marked cell.", stacklevel=3
        )
        return tuple(different + alike)[:count]

    def _grids_from(self, seed: int) -> list[Grid]:
        rule = self._rule
        run = Run(rule, seed) if rule.shares else _pattern_run(rule, seed)
        grids = list(run[: self._steps + 1])
        if run._timeline.has_met_chance:
            raise InputError(f"{rule.title} uses chance, so its steps cannot be worked out.")
        return grids

    def _rule_in_words(self) -> str:
        function = self._rule.own and self._rule.own.definition.function
        described = (
            inspect.getdoc(function) if inspect.isfunction(function) else self._rule.in_words
        )
        return described or f"Use the rule “{self._rule.title}”, as your teacher gave it."

    def _task(self, seed: int, start: Grid) -> str:
        work = "Work out each step from the one before, leaving zeros blank."
        if self._rule.shares:
            return (
                f"The marked cell starts with <b>{seed}</b>, and every other cell with 0. {work} "
                f"To check a grid, add it up: it must come to {seed}."
            )
        states = "".join(
            f"{value} is {name}. " for value, name in enumerate(self._rule.states.names)
        )
        beyond = "Opposite edges touch." if start._cells.edges else "Cells beyond the grid hold 0."
        beyond = beyond if self._rule.obeys_edges else ""
        return f"{escape(states)}{beyond} The marked cell is the same one in each grid. {work}"

    def _reach(self, grid: Grid) -> int:
        """As far as a value could have travelled, so that the size gives nothing away."""
        if self._rule.shares:
            return max(1, grid.step, *grid._cells.reach)
        travelled = (
            0 if grid._cells.edges else grid.step * self._rule.lattice.neighbours(grid.dims).reach
        )
        return _PATTERN_SHAPES[grid.dims][0] // 2 + travelled

    def _document(self, solved: bool) -> str:
        sheets = "\n".join(self._sheet(number, solved) for number in range(len(self._seeds)))
        title = f"{escape(self._rule.title)}: {'answer key' if solved else 'worksheets'}"
        heading = f"<h1>{title}</h1>" if solved else ""
        return (
            f'<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
            f"{_STYLE}</head><body>\n{_HOW_TO_PRINT}{heading}\n{sheets}\n</body></html>\n"
        )

    def _sheet(self, number: int, solved: bool) -> str:
        seed, name = self._seeds[number], escape(self._names[number])
        grids = self._grids_from(seed)
        tables = "".join(
            _table(grid, self._reach(grid), filled=solved or grid.step == 0) for grid in grids
        )
        heading = f"{escape(self._rule.title)}, sheet {number + 1}"
        if solved:
            heading = f"Key: {heading}. {name}"
            return f"{_KEY_SECTION}<h3>{heading}</h3>{tables}</section>"
        neighbours = (
            _neighbours_in_words(self._rule.cell_by_cell()) if self._rule.obeys_edges else ""
        )
        return (
            f'<section class="aw-sheet"><h2>{heading}</h2><p>Name: {name or "_" * 30}</p>'
            f"<p><b>The rule.</b> {escape(self._rule_in_words())} "
            f"{neighbours} All cells act at the same time, on the numbers of "
            f"the step before.</p><p>{self._task(seed, grids[0])}</p>"
            f'<div style="--cell: {self._cell_mm(grids):.1f}mm">{tables}</div></section>'
        )

    def _cell_mm(self, grids: list[Grid]) -> float:
        """The size of cell at which the two widest grids stand side by side, and all fit a page."""
        columns = sum(2 * self._reach(grid) + 1 for grid in grids[-2:] if grid.dims > 1)
        return min(_USUAL_CELL_MM, _ROOM_MM / max(columns, 1))


def _pattern_run(rule: Rule, seed: int) -> Run:
    """Under a rule that shares nothing, a sheet's seed picks a small pattern."""
    dims = rule.dims or 2
    shape, generator = _PATTERN_SHAPES[dims], np.random.RandomState(seed % 2**32)
    pattern = generator.randint(0, rule.states.size or 2, shape, np.int64)
    return Run(rule, pattern, edges="wrap" if rule.needs_edges(dims) else None)


def _neighbours_in_words(rule: CellRule) -> str:
    given, radius = rule.lattice
    if not isinstance(given, str):
        return f"A cell's neighbours lie at the offsets {', '.join(map(cell_name, given))}."
    sides = "the eight around it" if given == MOORE else "up, down, left and right"
    if radius > 1:
        sides = f"the {len(rule.neighbours_in(2))} within {radius} cells of it"
    return f"A cell's neighbours are {'left and right' if rule.dims == 1 else sides}."


def is_answer_key(text: str) -> bool:
    return _KEY_SECTION in text


def _shuffled_seeds(random_seed: int) -> Iterator[int]:
    """Shuffled by the hundred: small numbers come first, and a late name changes no other sheet."""
    generator = np.random.RandomState(random_seed)
    for low in range(100, _LARGEST_SEED, 100):
        yield from (low + generator.permutation(100)).tolist()


def _without_centre(grid: Grid) -> str:
    values = np.asarray(grid)
    places = map(tuple, (np.argwhere(values) - grid.origin).tolist())
    cells = zip(places, values[values != 0].tolist(), strict=True)
    return repr({place: value for place, value in cells if any(place)})


def _table(grid: Grid, reach: int, filled: bool) -> str:
    offsets, rows = range(-reach, reach + 1), ""
    for row in [(row,) for row in offsets] if grid.dims == 2 else [()]:
        cells = ""
        for column in offsets:
            value = grid[*row, column] if filled else 0
            mark = "" if any(row) or column else ' class="aw-origin"'
            cells += f"<td{mark}>{digits(value) if value else ''}</td>"
        rows += f"<tr>{cells}</tr>"
    return f"<figure><figcaption>Step {grid.step}</figcaption><table>{rows}</table></figure>"
