"""Predicting the next grid: the questions, the student's entries, and their marks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from aether_widgets._base import InputError, Work, digits, parse_integer, plural, reads_as
from aether_widgets._engine import Cells, Point, Setup, Timeline
from aether_widgets._teaching.records import LONGEST_ENTRY, PredictionRecord

_MOST_REACH = 5

# Kept for as long as the kernel runs, so that running a cell again loses nothing.
_records: dict[str, PredictionRecord] = {}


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

    @property
    def record(self) -> PredictionRecord:
        return _records.get(self.name, PredictionRecord())

    def rows(self) -> list[list[Point]]:
        """The cells to fill in, as they lie. A line has one row."""
        if self.setup.dims == 1:
            return [[(x,) for x in self.offsets]]
        return [[(row, column) for column in self.offsets] for row in self.offsets]

    def wrong_cells(self, entries: Mapping[Point, str]) -> list[Point]:
        return [
            cell
            for row in self.rows()
            for cell in row
            if not reads_as(entries.get(cell, "0"), self.answer.value(cell))
        ]

    def marks(self) -> dict[Point, bool]:
        """Whether each box is right, for those that are as they were at the last check."""
        entries, checked = self.record.entries, self.record.checked
        if checked is None:
            return {}
        wrong = self.wrong_cells(entries)
        cells = (cell for row in self.rows() for cell in row)
        return {cell: cell not in wrong for cell in cells if entries.get(cell) == checked.get(cell)}

    def verdict(self) -> str | None:
        """Either "right" or "wrong", or None if the entries as they stand are unchecked."""
        if self.record.checked != self.record.entries:
            return None
        return "right" if all(self.marks().values()) else "wrong"

    def verdict_in_words(self) -> str:
        if self.record.checked is None:
            return ""
        if self.verdict() is None:
            return "You have changed a box. Press Check again."
        wrong = sum(not is_right for is_right in self.marks().values())
        return f"{plural(wrong, 'cell')} to look at again." if wrong else "Every cell is right."

    def enter(self, cell: Point, text: str) -> None:
        entries = {**self.record.entries, cell: text.strip()[:LONGEST_ENTRY]}
        self._change(entries={cell: text for cell, text in entries.items() if text})

    def check(self) -> None:
        record = self.record
        is_solved = not record.was_revealed and not self.wrong_cells(record.entries)
        self._change(checked=record.entries, was_solved=record.was_solved or is_solved)

    def note_reveal(self) -> None:
        self._change(was_revealed=True)

    def as_json(self) -> dict[str, Any]:
        return self.record.as_json(self.verdict())

    def _change(self, **changes: Any) -> None:
        changed = replace(self.record, **changes)
        if changed != self.record:
            _records[self.name] = replace(changed, revision=changed.revision + 1)


def question_name(setup: Setup, step: int) -> str:
    return f"predict-{setup.short_name}-step-{step + 1}"


def pose(timeline: Timeline, step: int) -> Work[Question]:
    before = yield from timeline.seek(step)
    after = yield from timeline.seek(step + 1)
    question = Question(timeline.setup, step, before, after)
    if question.offsets[-1] > _MOST_REACH:
        side = 2 * _MOST_REACH + 1
        raise InputError(f"Step {step + 1} needs more than {side} by {side} boxes to fill in.")
    return question


def has_record(setup: Setup, step: int) -> bool:
    return question_name(setup, step) in _records


def restore_records(records: Mapping[str, PredictionRecord]) -> None:
    """Takes over what a notebook has stored, wherever that is later than what is known here."""
    for name, record in records.items():
        if name not in _records or record.revision > _records[name].revision:
            _records[name] = record


def forget_records() -> None:
    _records.clear()


def what_was_entered(text: str) -> str:
    try:
        return f"you wrote {digits(parse_integer(text))}" if text else "you left it blank"
    except InputError as error:
        return str(error)
