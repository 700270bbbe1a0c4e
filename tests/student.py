"""Takes a lesson in a browser, as a student would."""

import csv
import re
import time

import nbformat
from playwright.sync_api import expect

from aether_widgets._cli import main
from aether_widgets._cli.handout.copies import with_checks
from aether_widgets._teaching.course import packaged_course
from aether_widgets._teaching.lesson_copies import SOLUTIONS, packaged_lessons

EXERCISES = {exercise.name: exercise for exercise in packaged_course().exercises}
LESSON_OF = {name: packaged_course().lesson_of[name] for name in EXERCISES}
ALL_LESSONS = sorted(set(LESSON_OF.values()))
LESSONS, MODELLING_LESSONS = ALL_LESSONS[:7], ALL_LESSONS[7:]  # in the first, any cell runs alone


def answered(solved_source):
    """A cell of a students' copy, with the solution typed in."""
    return with_checks(solved_source, {name: each.key for name, each in EXERCISES.items()})[0]


def exercises_of(lesson):
    return [EXERCISES[name] for name in EXERCISES if LESSON_OF[name] == lesson]


def active_output(notebook):
    notebook.page.evaluate(
        """() => { const book = window.jupyterapp.shell.currentWidget.content;
                   return book.scrollToItem(book.activeCellIndex, "start") }"""
    )
    return notebook.page.locator(".jp-Cell.jp-mod-active .jp-OutputArea")


def fill_in(notebook, exercise, is_right):
    output = active_output(notebook)
    expect(output.locator("input").first).to_be_visible()
    for box in output.locator("input").all():
        value = int(exercise.cells[box.get_attribute("data-cell")])
        if value:
            box.fill(str(value if is_right else value + 1))
    output.get_by_role("button", name="Check").click()
    verdict = "Every cell is right." if is_right else "to look at again"
    expect(output.locator(".aw-verdict")).to_contain_text(verdict)


def run_cell_with(notebook, text, answer=None):
    """Runs the cell that has this text, with `answer` typed in, and returns its output."""
    cells = notebook.page.evaluate("jupyterapp.shell.currentWidget.model.toJSON().cells")
    [(index, source)] = [(at, c["source"]) for at, c in enumerate(cells) if text in c["source"]]
    if answer is not None:
        notebook.set_source(index, re.sub(r"answer = \S+", f"answer = {answer}", source))
    notebook.run(index)
    return active_output(notebook)


def press(page, name):
    """In the question that is open, if one is."""
    dialog = page.locator("dialog[open]")
    expect(page.get_by_role("button", name=name, exact=True).last).to_be_visible()
    (dialog if dialog.count() else page).get_by_role("button", name=name, exact=True).click()


def type_name(page, name):
    page.get_by_role("textbox", name="Your name").fill(name)
    page.keyboard.press("Enter")


def add_cell(notebook, text):
    notebook.page.evaluate(
        """source => void jupyterapp.shell.currentWidget.model.sharedModel
            .addCell({ cell_type: "markdown", source })""",
        text,
    )


def handed_in(page, button, folder):
    """Presses a button that downloads work, and gives the file."""
    with page.expect_download() as started:
        press(page, button)
    started.value.save_as(folder / started.value.suggested_filename)
    return folder / started.value.suggested_filename


def answer_all(notebook, lesson, is_right):
    """From the last exercise to the first."""
    path = packaged_lessons() / f"{lesson}.ipynb"
    solved = {cell.id: cell for cell in nbformat.read(path.parent / SOLUTIONS / path.name, 4).cells}
    tasks = [
        (index, cell)
        for index, cell in enumerate(nbformat.read(path, 4).cells)
        if re.search(r"aw\.(check|Prediction)\(", cell.source)
    ]
    for (index, cell), exercise in reversed(list(zip(tasks, exercises_of(lesson), strict=True))):
        source = answered(solved[cell.id].source) if is_right else cell.source.replace("...", "99")
        notebook.set_source(index, source)
        notebook.run(index)
        if "Prediction" in source:
            fill_in(notebook, exercise, is_right)
        else:
            expect(active_output(notebook)).to_contain_text("Correct." if is_right else "Not yet")


def take_in_order(notebook, lesson):
    """Each exercise wrongly, and then rightly. Returns the seconds of the slowest cell."""
    path, slowest = packaged_lessons() / f"{lesson}.ipynb", 0
    solved = {cell.id: cell for cell in nbformat.read(path.parent / SOLUTIONS / path.name, 4).cells}
    for index, cell in enumerate(nbformat.read(path, 4).cells):
        if cell.cell_type != "code":
            continue
        if "aw.check(" in cell.source:
            notebook.set_source(index, cell.source.replace("...", "99"))
            notebook.run(index)
            expect(active_output(notebook)).to_contain_text(re.compile("Not yet|Kept"))
            notebook.set_source(index, answered(solved[cell.id].source))
        began = time.perf_counter()
        notebook.run(index)
        slowest = max(slowest, time.perf_counter() - began)
        expect(active_output(notebook)).not_to_contain_text(re.compile("Error|Not yet"))
    return slowest


def explain_the_snowflake(panel):
    """It stands at step 13. The cell beyond the tip of an arm is the next to freeze."""
    panel.press("Play backward")
    panel.expect_step(0)
    panel.type("Step", "3")
    panel.expect_step(3)
    panel.wait_until_still()
    box = panel.canvas.evaluate(
        """canvas => { const { place, left, columns } = JSON.parse(canvas.dataset.cells);
            const [x, y, width, height] = place.map(n => n * canvas.clientWidth / canvas.width);
            return { x: x + (4.5 - left) * width / (columns + 0.5), y: y + height / 2 } }"""
    )
    panel.canvas.click(position=box)
    note = panel.root.locator(".aw-note")
    expect(note).to_contain_text("Cell (0, 4) goes from vapour to ice.")
    expect(note).to_contain_text("if frozen == 1 was true")


def marks_in(folder, lesson):
    """For each student, the marks that `aether-widgets mark` gives."""
    sheet = folder / "marks.csv"
    assert main(["mark", str(folder), "-o", str(sheet), "--force"]) == 0
    rows = csv.DictReader(sheet.read_text("utf-8-sig").splitlines())
    return {row["student"]: [row[task.name] for task in exercises_of(lesson)] for row in rows}
