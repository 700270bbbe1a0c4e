"""Students who share JupyterLab's folder: each writes only to their own copy of a lesson."""

import itertools
import json
import random
import re
import shutil

import nbformat
import pytest
from playwright.sync_api import expect

from aether_widgets._teaching.lesson_copies import packaged_lessons
from tests.student import (
    EXERCISES,
    add_cell,
    fill_in,
    handed_in,
    marks_in,
    press,
    run_cell_with,
    type_name,
)
from tests.test_browser_survival import box

pytestmark = [pytest.mark.browser, pytest.mark.thorough]

LESSON = packaged_lessons() / "01-spread.ipynb"
OPEN_PATH = "jupyterapp.shell.currentWidget.context.path"
_numbers = itertools.count()


@pytest.fixture
def new_lesson(server):
    return lambda: shutil.copy(LESSON, server.folder / f"lesson-{next(_numbers)}.ipynb").name


def sources_in(path):
    return [cell.source for cell in nbformat.read(path, 4).cells]


def give_name(notebook, name):
    press(notebook.page, "Add your name")
    type_name(notebook.page, name)
    expect(notebook.page.locator(".aw-owner:visible")).to_have_text(name)


def follow_to(notebook, name):
    notebook.page.wait_for_function(f"name => {OPEN_PATH} === name", arg=name)
    notebook.name = name
    notebook.wait_for_kernel()


def copy_of(lesson, name):
    return lesson.replace(".ipynb", f" ({name}).ipynb")


def test_a_second_student_gets_the_lesson_as_it_was_handed_out(notebook, new_lesson, tmp_path):
    page, folder, lesson = notebook.page, notebook.server.folder, new_lesson()
    notebook.open(lesson)
    add_cell(notebook, "Notes from before her name")
    notebook.save()
    notebook.reload()
    give_name(notebook, "Ada")
    press(page, "It is the work of Ada")
    notebook.set_source(0, "Her own title")
    expect(run_cell_with(notebook, '"spread-corner"', 2)).to_contain_text("Correct.")
    run_cell_with(notebook, "aw.Prediction")
    fill_in(notebook, EXERCISES["spread-grid"], is_right=True)
    adas = handed_in(page, "Hand in", tmp_path).read_bytes()

    page.evaluate("sessionStorage.clear()")  # as in a new tab
    notebook.open(lesson)
    expect(page.locator(".aw-banner")).to_contain_text("holds the work of Ada")
    notebook.set_source(0, "Scribble")
    press(page, "Only look")
    page.wait_for_function(
        "jupyterapp.shell.currentWidget.model.toString().includes('Her own title')"
    )
    notebook.command("notebook:clear-all-cell-outputs")
    notebook.save()
    assert (folder / lesson).read_bytes() == adas

    press(page, "Someone else")
    type_name(page, "Ben")
    follow_to(notebook, copy_of(lesson, "Ben"))
    assert sources_in(folder / notebook.name) == sources_in(LESSON)
    expect(run_cell_with(notebook, "aw.Prediction").get_by_label("Cell (0, 0)")).to_have_value("")
    run_cell_with(notebook, '"spread-corner"', 1)
    handed_in(page, "Hand in", tmp_path)
    assert marks_in(tmp_path, "01-spread") == {"Ada": ["1", "1", "", ""], "Ben": ["0", "", "", ""]}


def test_two_who_open_one_lesson_at_once_both_keep_their_work(open_page, new_lesson):
    lesson, (ada, ben, idle) = new_lesson(), (open_page() for _ in range(3))
    for notebook, name in ((ada, "Ada"), (ben, "Ben"), (idle, "Cy")):
        notebook.open(lesson)
        give_name(notebook, name)
    add_cell(ada, "By Ada")
    ada.save()
    add_cell(ben, "By Ben")
    press(ben.page, "OK")
    follow_to(ben, copy_of(lesson, "Ben"))
    idle.save()
    expect(idle.page.locator(".aw-banner")).to_contain_text("holds the work of Ada")
    for notebook, work in ((ada, "By Ada"), (ben, "By Ben")):
        assert sources_in(ada.server.folder / notebook.name) == [*sources_in(LESSON), work]


def test_open_lessons_ask_nothing_and_are_saved_before_the_next_student_begins(
    notebook, new_lesson
):
    page, lessons = notebook.page, [new_lesson() for _ in range(3)]
    notebook.open(lessons[0])
    give_name(notebook, "Ada")
    for lesson in lessons:
        notebook.command("docmanager:open", path=lesson)
        follow_to(notebook, lesson)
        for text in ("Begun", "Not saved"):
            add_cell(notebook, text)
            page.wait_for_timeout(300)
    press(page, "Ada")
    press(page, "Someone else")
    type_name(page, "Ben")
    follow_to(notebook, copy_of(lessons[-1], "Ben"))
    for lesson in lessons[:-1]:
        notebook.command("docmanager:open", path=lesson)
        expect(page.locator(".aw-banner:visible")).to_contain_text("holds the work of Ada")
        expect(page.locator("dialog")).to_have_count(0)
    assert all(sources_in(notebook.server.folder / name)[-1] == "Not saved" for name in lessons)

    notebook.command("docmanager:open", path=copy_of(lessons[-1], "Ben"))
    press(page, "Ben")
    press(page, "Correct the spelling of Ben")
    type_name(page, "Ada")
    expect(page.locator("dialog")).to_contain_text("Somebody else here is called Ada")
    type_name(page, "Ben Roe")
    notebook.command("docmanager:open", path=lessons[-1])
    press(page, "Open a copy for Ben Roe")
    follow_to(notebook, copy_of(lessons[-1], "Ben"))
    assert notebook.save().metadata.aether_widgets.student.name == "Ben Roe"


def test_answers_with_no_name_are_not_signed_unasked(notebook):
    panel = notebook.show('aw.Prediction("spread", 32)')
    box(panel, "(0, 0)").fill("8")
    notebook.save()
    notebook.reload()
    give_name(notebook, "Ada")
    expect(notebook.page.locator(".aw-banner")).to_contain_text("work with no name")
    assert "student" not in notebook.save().metadata.aether_widgets
    press(notebook.page, "It is the work of Ada")
    expect(notebook.page.locator(".aw-banner")).to_be_hidden()
    assert notebook.save().metadata.aether_widgets.student.name == "Ada"


@pytest.mark.parametrize("seed", range(2))
def test_in_any_order_of_events_each_file_holds_one_students_work(open_page, new_lesson, seed):
    choose, lessons = random.Random(seed), [new_lesson(), new_lesson()]
    students = {name: open_page() for name in ("Ada", "Ben")}
    written = {name: set() for name in students}
    for name, notebook in students.items():
        notebook.open(lessons[0])
        give_name(notebook, name)
    for turn in range(14):
        name = choose.choice(list(students))
        notebook, page = students[name], students[name].page
        if choose.random() < 0.4:
            notebook.command("docmanager:open", path=choose.choice(lessons))
        expect(page.locator(".aw-owner:visible")).to_have_count(1)
        if page.locator(".aw-banner:visible").count():
            press(page, f"Open a copy for {name}")
            expect(page.locator(".aw-owner:visible")).to_have_text(name)
        written[name].add(f"<{name} {turn}>")
        add_cell(notebook, f"<{name} {turn}>")
        page.evaluate("jupyterapp.shell.currentWidget.context.save()")
        if page.locator("dialog[open]").count():
            press(page, "OK")
    found = {name: set() for name in students}
    for lesson in lessons:
        for path in notebook.server.folder.glob(f"{lesson.removesuffix('.ipynb')}[. ]*"):
            if marks := re.findall(r"<\w+ \d+>", "".join(sources_in(path))):
                owner = json.loads(path.read_bytes())["metadata"]["aether_widgets"]["student"]
                found[owner["name"]].update(marks)
    assert found == written
