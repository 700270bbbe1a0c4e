"""The lessons and their exercises."""

import ast
import json
import re
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pytest
from ipywidgets import Widget

import aether_widgets as aw
from aether_widgets._cli.handout.copies import student_copy
from aether_widgets._cli.handout.folders import course_in
from aether_widgets._teaching.course import Definition
from aether_widgets._teaching.exercises import GridExercise, NumberExercise, RuleExercise
from tests.panels import Hands
from tests.student import EXERCISES, LESSON_OF, LESSONS, answered

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"
SOLUTIONS = sorted(NOTEBOOKS.glob("solutions/*.ipynb"))
each_lesson = pytest.mark.parametrize("path", SOLUTIONS, ids=lambda path: path.stem)


def code_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


@each_lesson
def test_students_copies_come_from_the_solutions_which_are_right(path):
    solution, student = (nbformat.read(p, 4) for p in (path, NOTEBOOKS / path.name))
    names = [name for name, lesson in LESSON_OF.items() if lesson == path.stem]
    definitions = [Definition(name, EXERCISES[name].key, "") for name in names]
    assert student_copy(solution, definitions).cells == student.cells
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in student.cells)


@pytest.mark.thorough
def test_the_keys_of_the_students_copies_are_up_to_date():
    assert course_in(NOTEBOOKS / "solutions", print).exercises == list(EXERCISES.values())


@each_lesson
def test_a_lesson_opens_with_a_question_and_ends_with_a_summary_and_reading(path):
    first, *_, last = nbformat.read(NOTEBOOKS / path.name, 4).cells
    assert re.match(r"# .*\n\n\*\*.*\?\*\*", first.source)
    assert re.fullmatch("## Summary.*## Further reading.*", last.source, re.S)
    number = path.stem.partition("-")[0].lstrip("0").upper()
    assert first.source.startswith(f"# {number}. ")
    assert path.name in (NOTEBOOKS / "00-start.ipynb").read_text("utf-8")


@pytest.mark.parametrize("lesson", LESSONS)
def test_every_cell_runs_alone_and_the_exercises_are_those_that_are_marked(
    lesson, opened, monkeypatch
):
    monkeypatch.setattr(plt, "show", plt.close)
    by_record, found = {exercise.record_name: name for name, exercise in EXERCISES.items()}, []
    for cell in code_cells(NOTEBOOKS / f"{lesson}.ipynb"):
        *statements, last = map(ast.unparse, ast.parse(cell.source).body)
        names = {}
        if last.startswith(("aw.check(", "aw.Prediction(")):
            exec("\n".join(statements), names)
            result = eval(last, names)
        else:
            result = exec(cell.source, names)
        if isinstance(result, Widget):
            found.append(by_record[Hands(opened(result)).sheet["name"]])
        elif result is not None:
            assert str(result).startswith("Not answered yet")
            found.append(last.split("'")[1])
    assert found == [name for name in EXERCISES if LESSON_OF[name] == lesson]


@pytest.mark.parametrize(
    "name", [name for name, exercise in EXERCISES.items() if isinstance(exercise, NumberExercise)]
)
def test_wrong_numbers_are_refused_with_a_hint(name):
    exercise, right = EXERCISES[name], json.loads(EXERCISES[name].expected)
    assert aw.check(name, right).ok
    if isinstance(right, list):
        near = [[right[0] + 1, *right[1:]], [*right[:-1], right[-1] - 1], [0] * len(right)]
        misshapen = [right[0], right[:-1], [*right, 0], [right], list(map(str, right))]
    else:
        gap = 2 * exercise.within or 1
        near, misshapen = [right + gap, right - gap, -right, 0], [[right], [right, right]]
    for wrong in near:
        assert len(str(aw.check(name, wrong))) > len("Not yet. ") + 15
        assert not aw.check(name, wrong).ok
    for wrong in [*misshapen, str(right), {1}, print]:
        assert re.match(
            r"Not yet\. (That is text|The answer must be).*\. \w", str(aw.check(name, wrong))
        )
    for likely, hint in exercise.hints.items():
        assert str(aw.check(name, json.loads(likely))) == f"Not yet. {hint}"


WRONG_RULES = [
    lambda value, neighbours: [value] * 4,
    lambda value, neighbours: [0] * 4,
    lambda value, neighbours: [value // 4] * 4,
    lambda value, neighbours: [0, 0, value, 0],
    lambda value, neighbours: [0, 0, 0, min(value, 7)],
    lambda value, neighbours: value // 5,
    lambda value, neighbours: None,
    5,
]


@pytest.mark.parametrize(
    "name", [name for name in EXERCISES if isinstance(EXERCISES[name], RuleExercise)]
)
def test_wrong_rules_are_refused_with_a_hint(name):
    for wrong in WRONG_RULES:
        report = aw.check(name, wrong)
        assert not report.ok
        assert report.mistake or str(report).endswith(EXERCISES[name].hint)


@pytest.mark.parametrize(
    "name", [name for name, exercise in EXERCISES.items() if isinstance(exercise, GridExercise)]
)
def test_wrong_grids_are_refused_with_an_explanation(name, opened):
    cells = code_cells(NOTEBOOKS / "solutions" / f"{LESSON_OF[name]}.ipynb")
    [source] = [answered(cell.source) for cell in cells if f'"{name}"' in cell.source]
    hands = Hands(opened(eval(source.splitlines()[-1])))
    centre = "0" if "0" in EXERCISES[name].cells else "0,0"
    for entries in ({}, {centre: "77"}, {centre: "x"}):
        hands.check_entries(entries)
        assert "to look at again" in hands.part("Sheet").sheet["verdict"]
        assert "goes from" in hands.words()


def test_a_mistyped_name_gets_a_suggestion():
    with pytest.raises(aw.InputError, match="Did you mean 'spread-corner'"):
        aw.check("spread-coner", 2)


def test_a_tolerance_is_the_same_on_both_sides():
    verdicts = [aw.check("growth-exponent", answer).ok for answer in (0.44, 0.45, 0.55, 0.56)]
    assert verdicts == [False, True, True, False]


def test_thirds_are_told_that_a_share_is_whole():
    assert "whole number" in str(aw.check("diffusion-step", [100 / 3] * 3))


def test_one_number_for_a_sharing_rule_is_told_to_be_a_list():
    message = str(aw.check("rule-spread", lambda value, neighbours: value // 5))
    assert "[share] * len(neighbours)" in message
    assert not re.search("next_state|value = 0", message)


def test_a_model_that_ignores_its_parameter_is_refused():
    def disease(value, neighbours, infection=0.5, recovery=0.25):
        if value == 0 and any(aw.chance(infection) for other in neighbours if other == 1):
            return 1
        return 2 if value == 1 and aw.chance(0.25) else value

    assert "recovery is 0.25, but not when it is 0.125" in str(aw.check("epidemic-rule", disease))
