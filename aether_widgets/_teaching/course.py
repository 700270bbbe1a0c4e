"""Exercises as a teacher sets them, as a student checks them, and as a folder of lessons has them.

A solved notebook calls `exercise`. In its students' copy that becomes a call of `check` with a key.
"""

import ast
import difflib
import functools
import inspect
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import describe
from aether_widgets._rules.custom import WholeGrid
from aether_widgets._rules.parameters import as_number
from aether_widgets._teaching.answer_checking import Report
from aether_widgets._teaching.exercise_keys import rule_as_json
from aether_widgets._teaching.exercises import (
    NOT_A_NUMBER,
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    GridExercise,
    NumberExercise,
    RuleExercise,
    TextExercise,
    as_json,
    exercise_from,
)
from aether_widgets._teaching.lesson_copies import packaged_notebooks
from aether_widgets._teaching.notebooks import Notebook
from aether_widgets._teaching.predictions import Question

_NAME = re.compile(r"[\w-]{1,60}")
_WHICH_KIND = (
    "If your rule says what a cell becomes, give expected=aw.next_state(...). If the function is "
    "no rule, list the `arguments` to try it on."
)
_OWN_COLUMNS = "student", "score", "files", "note"


class Definition(NamedTuple):
    """One call of `exercise`. `problem` is empty if the solution passes."""

    name: str
    key: str
    problem: str


DEFINITIONS: list[Definition] = []  # for whoever runs a solved notebook to make its copy


def exercise(
    name: str,
    solution: Any,
    *,
    expected: Any = None,
    within: float = 0,
    choices: Iterable[str] | None = None,
    hint: str = "",
    hints: Mapping[Any, str] | None = None,
    negative: bool = False,
    arguments: Iterable[Any] | None = None,
    points: float = 1,
) -> Any:
    """Sets an exercise in a solved notebook, and checks its `solution` as a student's would be.

    That is a number, a list, one of the `choices`, a few sentences, a rule, a function to call with
    each of the `arguments`, or a `Prediction`. It is also what is `expected`, unless that is given.
    `hints` has one for each likely wrong answer.
    """
    if not isinstance(name, str) or not _NAME.fullmatch(name) or name in _OWN_COLUMNS:
        raise InputError(f'Name an exercise like "fire-threshold", and not {describe(name)}.')
    due = solution if expected is None else expected
    advice = {as_json(answer): str(words) for answer, words in (hints or {}).items()}
    question = getattr(solution, "_question", None)
    made: Exercise
    if arguments is not None:
        calls = _calls_of(due, arguments)
        made = FunctionExercise(name, str(hint), calls, as_number(within, "within"))
    elif isinstance(question, Question):
        made = GridExercise.of(name, str(hint), question)
    elif choices is not None:
        made = ChoiceExercise(name, str(hint), advice, as_json(due), list(map(str, choices)))
    elif isinstance(due, WholeGrid):
        raise InputError("A whole_grid model cannot be checked. Ask for a number that it gives.")
    elif callable(solution):
        made = RuleExercise(name, str(hint), rule_as_json(due), bool(negative))
    elif isinstance(solution, str):
        if expected is not None:
            raise InputError("Sentences are not checked. To expect one word, list the `choices`.")
        made = TextExercise(name, str(hint))
    elif NOT_A_NUMBER in as_json(due):
        raise InputError(f"An answer must be a number or a list of them, not {describe(due)}.")
    else:
        made = NumberExercise(name, str(hint), advice, as_json(due), as_number(within, "within"))
    if (points := as_number(points, "points")) < 0:
        raise InputError(f"points must be 0 or more, not {points}.")
    if isinstance(made, TextExercise) and points != 1:
        raise InputError("Sentences are not scored, so they cannot have points.")
    made = replace(made, points=points)
    if isinstance(made, GridExercise):
        DEFINITIONS.append(Definition(name, made.key, ""))
        return solution
    report, _ = exercise_from(made.key).judge(solution)
    if not report.ok and inspect.isfunction(due) and arguments is None:
        report = replace(report, message=f"{report.message}\n\n{_WHICH_KIND}")
    DEFINITIONS.append(Definition(name, made.key, "" if report.ok else report.message))
    return report


def _calls_of(function: Any, arguments: Iterable[Any]) -> list[list[str]]:
    """Each call's arguments as Python, with its result as JSON. A tuple is several arguments."""
    if not callable(function):
        raise InputError(f"`arguments` are for a function, and not for {describe(function)}.")
    calls = []
    for given in arguments:
        written = ", ".join(map(repr, given if isinstance(given, tuple) else (given,)))
        try:
            values = ast.literal_eval(f"[{written}]")
        except (ValueError, SyntaxError):
            raise InputError(
                f"The arguments must be plain numbers, texts and lists, not {describe(given)}."
            ) from None
        result = function(*values)
        if result is None or NOT_A_NUMBER in as_json(result):
            raise InputError(
                f"A result must be a number, a text or a list, not {describe(result)}."
            )
        calls.append([written, as_json(result)])
    if not calls:
        raise InputError("List at least one call in `arguments`, or any function would pass.")
    return calls


def check(exercise: str, answer: Any, *, key: str | None = None) -> Report:
    """Checks an answer, and records it in the notebook. Our own exercises need no `key`."""
    if key is not None:
        return exercise_from(key).check(answer)
    known = {each.name: each for each in packaged_course().exercises}
    if not isinstance(exercise, str) or exercise not in known:
        similar = difflib.get_close_matches(str(exercise), known, n=1)
        advice = f" Did you mean {similar[0]!r}?" if similar else ""
        raise InputError(f"There is no exercise {describe(exercise)}.{advice}")
    return known[exercise].check(answer)


@dataclass
class Course:
    """Its exercises in order, and the lesson that each belongs to."""

    exercises: list[Exercise] = field(default_factory=list)
    # By an exercise's name, or its record's
    lesson_of: dict[str, str] = field(default_factory=dict)
    # What students see them called, by their names
    lesson_titles: dict[str, str] = field(default_factory=dict)
    exercise_labels: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, copies: Mapping[str, Notebook]) -> Self:
        """From the students' copies, by their lessons' names."""
        course = cls()
        for lesson, copy in copies.items():
            course.lesson_titles[lesson] = copy.title or lesson
            for key, label in copy.exercise_labels().items():
                each = exercise_from(key)
                course.exercise_labels[each.name] = label or each.name
                for name in {each.name, each.record_name}:
                    if name in course.lesson_of:
                        raise InputError(
                            f"The exercise {each.name} in {lesson} is also in "
                            f"{course.lesson_of[name]}. Each needs its own name, or its own grid."
                        )
                    course.lesson_of[name] = lesson
                course.exercises.append(each)
        return course

    def in_lessons_with(self, names: Iterable[str]) -> list[Exercise]:
        """All the exercises of each lesson that has one of these."""
        lessons = {self.lesson_of[name] for name in names}
        return [each for each in self.exercises if self.lesson_of[each.name] in lessons]


@functools.cache
def packaged_course() -> Course:
    return Course.of({path.stem: Notebook.parse(path.read_bytes()) for path in packaged_copies()})


def packaged_copies() -> list[Path]:
    """Those of our lessons that have exercises."""
    paths = packaged_notebooks(with_solutions=False)
    return [path for path in paths if Notebook.parse(path.read_bytes()).exercise_keys()]
