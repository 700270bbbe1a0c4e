"""Takes each lesson in real JupyterLab, wrongly and then rightly, and marks what was saved."""

import shutil

import pytest

from tests.jupyter_lab import Panel
from tests.student import (
    LESSONS,
    MODELLING_LESSONS,
    active_output,
    answer_all,
    exercises_of,
    explain_the_snowflake,
    marks_in,
    take_in_order,
)

pytestmark = [pytest.mark.browser, pytest.mark.thorough]


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_from_its_last_exercise_to_its_first(notebook, server, tmp_path, lesson):
    path = server.folder / f"{lesson}.ipynb"
    notebook.open(path.name)
    for student, is_right in (("hasty", False), ("careful", True)):
        answer_all(notebook, lesson, is_right)
        notebook.save()
        shutil.copy(path, tmp_path / f"{student}-{path.name}")
    assert marks_in(tmp_path, lesson) == {"careful": ["1"] * 4, "hasty": ["0"] * 4}


@pytest.mark.thorough
@pytest.mark.parametrize("lesson", MODELLING_LESSONS)
def test_a_modelling_lesson_wrongly_and_then_rightly(notebook, server, tmp_path, lesson):
    notebook.open(f"{lesson}.ipynb")
    take_in_order(notebook, lesson)
    if lesson == "14-patterns":
        explain_the_snowflake(Panel(notebook.page, active_output(notebook).locator(".aw-panel")))
    notebook.save()
    shutil.copy(server.folder / f"{lesson}.ipynb", tmp_path / f"ada-{lesson}.ipynb")
    for exercise, mark in zip(exercises_of(lesson), marks_in(tmp_path, lesson)["ada"], strict=True):
        assert len(mark) > 20 if exercise.kind == "text" else mark == "1"
