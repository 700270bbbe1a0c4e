"""Predicting the next grid: the questions, and the verdict on a student's entries."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import digits, parse_integer, plural, reads_as
from aether_widgets._base.work import Work
from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._engine.names import stable_name
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.storage.cells import Cells, Point
from aether_widgets._teaching.records import PredictionRecord

_MOST_REACH = 5


@dataclass(frozen=True)
class GridVerdict:
    """The one judge of a grid, both for the student who fills it in and for their mark."""

    record: PredictionRecord
    due: Mapping[Point, int]

    @property
    def wrong(self) -> list[Point]:
        """The boxes that were wrong at the last check."""
        return [] if self.record.checked is None else self._wrong_in(self.record.checked)

    @property
    def still_wrong(self) -> list[Point]:
        """Those that have not been changed since."""
        checked, entries = self.record.checked or {}, self.record.entries
        return [cell for cell in self.wrong if checked.get(cell) == entries.get(cell)]

    @property
    def is_right(self) -> bool:
        return self.record.checked is not None and not self.wrong

    @property
    def is_solved(self) -> bool:
        """Whether it was ever right before the answer was shown. That earns the mark."""
        record = self.record
        if record.was_awarded or (self.is_right and not record.was_revealed):
            return True
        return not all(map(self._wrong_in, record.tries))

    @property
    def words(self) -> str:
        if self.record.checked is None:
            return ""
        wrong = len(self.wrong)
        return f"{plural(wrong, 'cell')} to look at again." if wrong else "Every cell is right."

    def _wrong_in(self, entries: Mapping[Point, str]) -> list[Point]:
        return [cell for cell, due in self.due.items() if not reads_as(entries.get(cell, "0"), due)]


@dataclass(frozen=True)
class Question:
    """Given the grid at `step`, what does each cell hold one step later?"""

    setup: Setup
    step: int
    given: Cells
    answer: Cells

    @property
    def name(self) -> str:
        """Its key in a notebook's stored answers. It must never change."""
        return question_name(self.setup, self.step)

    @property
    def offsets(self) -> range:
        """One cell beyond the pattern, whether or not the answer needs it."""
        reach = max(max(self.given.reach) + 1, *self.answer.reach)
        return range(-reach, reach + 1)

    def rows(self) -> list[list[Point]]:
        """The cells to fill in, as they lie. A line has one row."""
        axes = [list(self.offsets)] * self.setup.dims
        if self.setup.edges:
            axes = [
                [x for x in self.offsets if first <= x < first + side]
                for first, side in zip(*self.given.bounds, strict=True)
            ]
        *rows, columns = axes
        return [[(*row, column) for column in columns] for row in itertools.product(*rows)]

    @property
    def due(self) -> dict[Point, int]:
        """What each box should hold."""
        return {cell: self.answer.value(cell) for row in self.rows() for cell in row}


def question_name(setup: Setup, step: int) -> str:
    return f"predict-{stable_name(setup)}-step-{step + 1}"


def pose(timeline: Timeline, step: int) -> Work[Question]:
    before = yield from timeline.seek(step)
    after = yield from timeline.seek(step + 1)
    if timeline.has_met_chance:
        raise InputError(
            f"{timeline.setup.rule.title} uses chance, so its next grid cannot be predicted."
        )
    question = Question(timeline.setup, step, before, after)
    if question.offsets[-1] > _MOST_REACH:
        side = 2 * _MOST_REACH + 1
        raise InputError(f"Step {step + 1} needs more than {side} by {side} boxes to fill in.")
    return question


def what_was_entered(text: str) -> str:
    try:
        return f"you wrote {digits(parse_integer(text))}" if text else "you left it blank"
    except InputError as error:
        return str(error)
