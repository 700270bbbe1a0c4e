"""A short page for each student, which says how each exercise went."""

import itertools
import re
from collections.abc import Iterator, Sequence
from html import escape

from aether_widgets._base.text import html_table
from aether_widgets._teaching.course import Course
from aether_widgets._teaching.exercises import Exercise, Mark, TextExercise
from aether_widgets._teaching.marking import StudentMarks, points_text

_STYLE = """body { font: 12pt/1.4 sans-serif; max-width: 50em; margin: 2em auto; padding: 0 1em; }
table { border-collapse: collapse; width: 100%; }
td, th { border-top: 1px solid #bbb; padding: 6px; text-align: left; vertical-align: top;
  white-space: pre-wrap; overflow-wrap: anywhere; }"""


def feedback_pages(students: Sequence[StudentMarks], course: Course) -> Iterator[tuple[str, str]]:
    """The name of each file, and its HTML. A page names no other student, and gives no solution."""
    taken: set[str] = set()
    for student in (student for student in students if student.files):
        stem = name = re.sub(r"\W+", "-", student.name).strip("-")[:60] or "student"
        count = 1
        while name.casefold() in taken:
            count += 1
            name = f"{stem}-{count}"
        taken.add(name.casefold())
        yield f"{name}.html", _page(student, course)


def _page(student: StudentMarks, course: Course) -> str:
    exercises = course.in_lessons_with([*student.marks, *student.unmarked])
    possible = sum(each.points for each in exercises if not isinstance(each, TextExercise))
    parts = [f"<p>You have {points_text(student.score)} of {points_text(possible)} points.</p>"]
    for lesson, own in itertools.groupby(exercises, lambda each: course.lesson_of[each.name]):
        rows = [["Exercise", "Your answer", "Result"]]
        for exercise in own:
            mark = student.marks.get(exercise.name)
            why_not = f"{student.unmarked.get(exercise.name, 'No answer was checked')}."
            cells = [mark.answer, _result(mark, exercise)] if mark else ["", why_not]
            rows.append([course.exercise_labels[exercise.name], *cells])
        parts += [f"<h2>{escape(course.lesson_titles[lesson])}</h2>", html_table(rows)]
    if student.unread:
        parts.append("<h2>What could not be marked</h2>")
        parts += [f"<p>{escape(problem)}</p>" for problem in student.unread]
    body = "\n".join(parts if exercises else parts[1:])
    title = f"Feedback for {escape(student.name)}"
    return (
        f'<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
        f"<style>{_STYLE}</style></head><body>\n<h1>{title}</h1>\n"
        f"{body}</body></html>\n"
    )


def _result(mark: Mark, exercise: Exercise) -> str:
    if mark.is_for_reading:
        return "Your teacher reads this."
    if mark.was_revealed:
        return "Not counted: you looked at the answer first."
    return "Right." if mark.is_right else mark.advice or f"Not yet. {exercise.hint}".strip()
