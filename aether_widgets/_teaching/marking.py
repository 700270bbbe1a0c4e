"""Marks what a class has handed in. Notebooks are read as JSON, and nothing in them is run."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import plural
from aether_widgets._base.text import printable
from aether_widgets._base.work import Progress, Work
from aether_widgets._files.tables import csv_text
from aether_widgets._teaching.course import Course
from aether_widgets._teaching.exercises import Exercise, Mark, TextExercise
from aether_widgets._teaching.hand_ins import HandIn, hand_ins_at
from aether_widgets._teaching.notebooks import UNREADABLE
from aether_widgets._teaching.platforms import Account
from aether_widgets._teaching.records import age_of
from aether_widgets._teaching.students import Student, some_others, students_of

_Holders = dict[str, list[Student]]  # of each record

_HARDEST = 5
_COMMONEST = 3
_LONGEST_ANSWER = 40
_READ_AS_A_VALUE = re.compile(
    r"true|false|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ /.-]*\d[\d ,/.-]*", re.I
)


@dataclass
class StudentMarks:
    """One student's marks. It has no `files` if all that they handed in was untouched.

    `notes` are for the teacher. `unmarked` says why an exercise has no mark, and `unread` why a
    file or an answer was of no use: those name nobody else, and so the student may see them.
    """

    name: str
    accounts: list[Account]
    files: list[str]
    marks: dict[str, Mark] = field(default_factory=dict)
    score: float = 0
    notes: list[str] = field(default_factory=list)
    unmarked: dict[str, str] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)


class _Answer(NamedTuple):
    order: tuple[Any, ...]  # later answers sort later
    mark: Mark
    hand_in: HandIn


def mark_class(source: Path, course: Course, but: Sequence[Path] = ()) -> Work[list[StudentMarks]]:
    """From a folder or a zip, without the teacher's own files `but`."""
    hand_ins: list[HandIn] = []
    for hand_in in hand_ins_at(source, but):
        yield Progress("Marking", len(hand_ins), None, "file")
        if not is_mark_sheet(hand_in.first_line):
            hand_in.course = course
            hand_ins.append(hand_in)
    if not hand_ins:
        raise InputError(f"{source} has no files to mark.")
    students = students_of(hand_ins)
    holders: _Holders = defaultdict(list)
    for student in students:
        for record in {_timed(file, name) for file in student.hand_ins for name in file.records}:
            holders[record].append(student)
    return [_row_of(student, holders, course) for student in students]


def is_mark_sheet(text: str) -> bool:
    """Also once a spreadsheet has saved it again."""
    return bool(re.match(r'"?student"?[,;\t]"?score\b', text))


def _row_of(student: Student, holders: _Holders, course: Course) -> StudentMarks:
    worked_in = [hand_in for hand_in in student.hand_ins if not hand_in.is_untouched]
    row = StudentMarks(student.name, student.accounts, [hand_in.file for hand_in in worked_in])
    row.unread = [f"{hand_in.file}: {hand_in.problem}" for hand_in in worked_in if hand_in.problem]
    remarks: dict[str, list[str]] = defaultdict(list)  # for each, the exercises that it is about
    for exercise in course.exercises:
        answers, why_not = _answers_to(exercise, worked_in)
        if answers:
            row.marks[exercise.name] = answers[-1].mark
            row.score += exercise.points * answers[-1].mark.is_credited
        elif why_not:
            row.unmarked[exercise.name] = why_not
        for remark in _remarks_on(exercise, answers, student, holders) if answers else [why_not]:
            remarks[remark].append(exercise.name)
    if unknown := _unknown_answers(worked_in, course):
        row.unread.append(f"Not marked, as the course has no such exercise: {'; '.join(unknown)}.")
    row.notes = [
        *student.notes,
        *row.unread,
        *["For your own lessons, add --course."] * bool(unknown),
    ]
    row.notes += [f"{remark}: {', '.join(names)}." for remark, names in remarks.items() if remark]
    if worked_in and not row.marks and not row.notes:
        row.notes.append("It has no checked answers from this course.")
    return row


def _remarks_on(
    exercise: Exercise, answers: list[_Answer], student: Student, holders: _Holders
) -> Iterator[str]:
    """What the teacher should know about the answer that counts. None of it changes the mark."""
    _, mark, hand_in = answers[-1]
    if any(earlier.mark.is_credited != mark.is_credited for earlier in answers):
        yield f"Of several attempts the latest counts, which is {hand_in.file}"
    if exercise.name in hand_in.changed:
        yield "Changed after its check, and marked as it was then"
    if (record := _timed(hand_in, exercise.record_name)) and len(holders[record]) > 1:
        others = some_others(holders[record], but=student)
        yield f"The very same answers are in copies held by {others}"


def _unknown_answers(hand_ins: list[HandIn], course: Course) -> list[str]:
    """Further steps of one of the course's own grids are only practice."""
    grids = {
        name.rpartition("-step-")[0] for name in course.lesson_of if name.startswith("predict-")
    }
    records = {name: record for each in hand_ins for name, record in each.records.items()}
    unknown = []
    for name, record in records.items():
        if name in course.lesson_of or name.rpartition("-step-")[0] in grids:
            continue
        has_answer = isinstance(record, dict) and "answer" in record
        unknown.append(
            f"{name} = {str(record['answer'])[:_LONGEST_ANSWER]}" if has_answer else name
        )
    return unknown


def _answers_to(exercise: Exercise, hand_ins: list[HandIn]) -> tuple[list[_Answer], str]:
    """The answers, with the latest last, and why a file that should have one has none."""
    answers, why_not, name = [], "", exercise.record_name
    for hand_in in hand_ins:
        if name not in hand_in.records:
            if exercise.name in hand_in.filled_in:
                why_not = "Filled in, but no check of it is recorded"
            continue
        try:
            mark = exercise.mark(hand_in.records[name])
        except UNREADABLE:
            why_not = "The answer is damaged"
            continue
        if mark is None:
            why_not = why_not or "Never checked"
            continue
        latest_in_file = max(map(age_of, hand_in.records.values()))
        record_time, revision = age_of(hand_in.records[name])
        order = hand_in.attempt, record_time or latest_in_file[0], revision
        answers.append(_Answer(order, mark, hand_in))
    return sorted(answers, key=lambda answer: answer.order), why_not


def _timed(hand_in: HandIn, name: str) -> str:
    """The record as text, if it has a time. Two people never answer in the same millisecond."""
    record = hand_in.records[name]
    return json.dumps([name, record], sort_keys=True) if age_of(record)[0] else ""


def points_text(points: float) -> str:
    return f"{points:.10g}"


def marks_csv(students: Sequence[StudentMarks], course: Course) -> str:
    """A right answer has its points, a wrong one 0, and none a blank. `revealed` scores nothing."""
    exercises = course.in_lessons_with(name for student in students for name in student.marks)
    rows = [
        ["student", "score", *(each.name for each in exercises), "platform id", "files", "note"]
    ]
    for student in (student for student in students if student.files):
        cells = [_cell(student.marks.get(each.name), each.points) for each in exercises]
        score = points_text(student.score) if student.marks else ""
        ids = " ".join(account.id for account in student.accounts)
        texts = (student.name, "; ".join(student.files), " ".join(student.notes))
        name, files, note = map(_kept_as_text, texts)
        ids = ids if re.fullmatch(r"[1-9]\d{0,14}", ids) else _kept_as_text(ids)
        rows.append([name, score, *cells, ids, files, note])
    return csv_text(rows)


def class_summary(students: Sequence[StudentMarks], course: Course) -> str:
    counted = [student for student in students if student.marks]
    lines = [f"Marked the answers of {plural(len(counted), 'student')}."]
    results: dict[str, list[Mark | None]] = {}
    for student in counted:  # only in the lessons that this student handed in
        for exercise in course.in_lessons_with(student.marks):
            if not isinstance(exercise, TextExercise):
                results.setdefault(exercise.name, []).append(student.marks.get(exercise.name))
    hardest = sorted(results, key=lambda name: _difficulty(results[name]), reverse=True)
    hard = [name for name in hardest if not all(map(_is_credited, results[name]))][:_HARDEST]
    if hard:
        lines += ["", "The hardest exercises:"]
    for name in hard:
        lines += _about_exercise(f"{name} ({course.lesson_of[name]})", results[name])
    if noted := [student for student in students if student.notes and student.files]:
        lines += ["", "To look at:"]
        lines += [printable(f"  {row.name}: {' '.join(row.notes)}") for row in noted]
    if idle := [student.name for student in students if not student.files]:
        lines += ["", printable(f"Handed in untouched, and so given no row: {', '.join(idle)}")]
    return "\n".join(lines)


def _difficulty(marks: list[Mark | None]) -> tuple[int, int]:
    """Failed attempts count first. An exercise that nobody tried may not have been set."""
    return sum(mark is not None and not _is_credited(mark) for mark in marks), marks.count(None)


def _about_exercise(name: str, marks: list[Mark | None]) -> list[str]:
    tally = Counter(map(_cell, marks))
    words = {
        "1": "right",
        "0": "wrong",
        "revealed": "used Reveal",
        "": "not answered",
    }
    counts = ", ".join(f"{tally[cell]} {word}" for cell, word in words.items() if tally[cell])
    wrong = Counter(mark.wrong_answer for mark in marks if mark and mark.wrong_answer)
    commonest = [
        printable(f"      {count} answered {answer[:_LONGEST_ANSWER]}")
        for answer, count in wrong.most_common(_COMMONEST)
    ]
    return [f"  {name}: {counts}", *commonest]


def _is_credited(mark: Mark | None) -> bool:
    return mark is not None and mark.is_credited


def _cell(mark: Mark | None, points: float = 1) -> str:
    if mark is None:
        return ""
    if mark.is_for_reading:
        return _kept_as_text(" ".join(mark.answer.split()))
    return "revealed" if mark.was_revealed else points_text(points * mark.is_right)


def _kept_as_text(text: str) -> str:
    """A spreadsheet would make 007 a number, 3-4 or May 5 a date, and =A1 a formula."""
    text = printable(text)
    is_safe = text[:1].isalpha() and not _READ_AS_A_VALUE.fullmatch(text)
    return text if is_safe or not text else f"'{text}"
