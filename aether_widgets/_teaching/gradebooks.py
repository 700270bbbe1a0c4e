"""Puts the scores into the table that Canvas or Moodle exported, so that it can be imported again.

Both know a student by a number, and a column by its heading. So no other cell is changed.
"""

import csv
import io
import re
from collections.abc import Sequence

from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import plural
from aether_widgets._files.text_grids import decode
from aether_widgets._teaching.marking import StudentMarks, points_text
from aether_widgets._teaching.platforms import Account

_CANVAS_ASSIGNMENT = re.compile(r"(.*) \(\d+\)")
_MOODLE_PARTICIPANT = re.compile(r"\D+(\d+)")  # "Participant 5511", in the teacher's language


class Gradebook:
    """`column` is the heading of the scores. It may be left out where there is no choice."""

    def __init__(self, content: bytes, column: str | None) -> None:
        text = decode(content).lstrip("\n")
        self._separator = max(",;\t", key=text.partition("\n")[0].count)
        try:
            self._rows = list(csv.reader(io.StringIO(text), delimiter=self._separator, strict=True))
        except csv.Error:
            raise InputError("It is not a table, or it is cut short.") from None
        headings, *rows = (row for row in self._rows if any(row)) if text.strip() else [[]]
        if "ID" in headings[1:3]:
            at, usual = headings.index("ID"), filter(_CANVAS_ASSIGNMENT.fullmatch, headings)
            accounts = [("Canvas", "".join(row[at : at + 1]).strip()) for row in rows]
        elif rows and all(_MOODLE_PARTICIPANT.fullmatch(row[0]) for row in rows):
            usual = filter("Grade".__eq__, headings)
            accounts = [("Moodle", _MOODLE_PARTICIPANT.sub(r"\1", row[0])) for row in rows]
        else:
            raise InputError(
                "It has no numbers that match the names of the files. Give the export of Canvas's "
                "gradebook, or the grading worksheet of a Moodle assignment."
            )
        self._row_of = {
            Account(*key): row for key, row in zip(accounts, rows, strict=True) if key[1]
        }
        self._column = _column_for(column, headings, list(usual))

    def enter(self, students: Sequence[StudentMarks]) -> str:
        """Says what was entered and what was not. A student with no marks keeps their cell."""
        entered, unmatched = 0, []
        for student in (student for student in students if student.marks):
            rows = [self._row_of[each] for each in student.accounts if each in self._row_of]
            for row in rows:
                row += [""] * (self._column + 1 - len(row))
                row[self._column] = points_text(student.score)
            entered += len(rows)
            unmatched += [] if rows else [student.name]
        if not entered:
            raise InputError("None of its students has handed in. Is it for another assignment?")
        news = f"Entered {plural(entered, 'score')}, and left the other rows as they were."
        return f"{news} Enter these yourself: {', '.join(unmatched)}" if unmatched else news

    def text(self) -> str:
        file = io.StringIO()
        csv.writer(file, delimiter=self._separator, lineterminator="\n").writerows(self._rows)
        return file.getvalue()


def _column_for(wanted: str | None, headings: list[str], usual: list[str]) -> int:
    """An assignment of Canvas's may be named without its number."""
    named = [each for each in headings if wanted in (each, _CANVAS_ASSIGNMENT.sub(r"\1", each))]
    if len(fitting := usual if wanted is None else named) != 1:
        choices = "; ".join(usual or headings)
        raise InputError(f"Say with --column which of these takes the scores: {choices}")
    return headings.index(fitting[0])
