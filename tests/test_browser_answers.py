"""Where a student's answers are kept, in real JupyterLab."""

import json
import shutil
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from aether_widgets._teaching.lesson_copies import packaged_lessons
from tests.student import active_output, marks_in, run_cell_with
from tests.test_browser_survival import ANSWER, box, expect_answered

pytestmark = [pytest.mark.browser, pytest.mark.thorough]

QUIZ = 'aw.Prediction("spread", 32)'
DATA = Path(__file__).with_name("data")


def records_in(notebook):
    return notebook.save().metadata.aether_widgets.answers


def test_entries_typed_while_a_cell_is_busy_are_saved_and_outlive_a_restart(notebook):
    panel = notebook.show(QUIZ, "import time; time.sleep(600)")
    expect(box(panel, "(0, 0)")).to_be_visible()
    notebook.run(1, wait=False)
    for cell, text in ANSWER.items():
        box(panel, cell).press_sequentially(text)
    panel.press("Check")
    [record] = records_in(notebook).values()
    assert len(record.entries) == len(record.checked) == len(ANSWER)
    notebook.restart()
    notebook.run(0)
    expect_answered(panel)


def test_another_notebook_under_the_same_name_keeps_its_own_entries(notebook):
    """Its kernel is still the one that heard the first student's."""
    panel = notebook.show(QUIZ)
    box(panel, "(0, 0)").press_sequentially("11111")
    other = notebook.save()
    notebook.page.goto("about:blank")
    other.cells[0].outputs = []
    other.metadata.aether_widgets = json.loads((DATA / "answers-version-1.json").read_bytes())
    nbformat.write(other, notebook.server.folder / notebook.name)
    notebook.open(notebook.name)
    notebook.run(0)
    expect_answered(panel)
    panel.press("Next step")
    expect(box(panel, "(0, 0)")).to_have_value("1.5")
    box(panel, "(0, 1)").fill("3")
    first, second = records_in(notebook).values()
    assert (first.entries["0,0"], second.entries) == ("8", {"0,0": "1.5", "0,1": "3"})


def test_nothing_costs_the_mark_unasked_and_two_panels_agree(open_page):
    notebook = open_page(size=(1366, 1800))
    panel, twin = notebook.show(QUIZ, QUIZ), notebook.panel(1)
    notebook.run(1)
    box(panel, "(0, 0)").fill("7")
    expect(box(twin, "(0, 0)")).to_have_value("7")
    for name in ("Reveal", "Next step"):
        panel.press(name)
        expect(panel.root.get_by_role("alert")).to_contain_text("earns no mark")
        panel.press("Keep trying")
    for cell, text in ANSWER.items():
        box(panel, cell).fill(text)
    panel.press("Next step")  # with no press of Check
    expect(panel.root).to_contain_text("Fill in step 2")
    box(twin, "(0, 0)").fill("9")
    twin.press("Check")
    expect(twin.root).to_contain_text("1 cell to look at again. You had it right before")
    panel.press("Reveal")
    panel.press("Show the answer")
    expect(panel.root).to_contain_text("The answer for step 2")
    outcomes = [(len(record.tries), record.revealed) for record in records_in(notebook).values()]
    assert outcomes == [(3, False), (0, True)]


@pytest.mark.parametrize(
    ("spoil", "warning"),
    [
        # As in VS Code, whose context has a model that belongs to no file
        ('Object.defineProperty(context, "contentsModel", {value: undefined})', "cannot store"),
        ('context.model.setMetadata("aether_widgets", {version: 99, answers: {}})', "Upgrade"),
    ],
)
def test_a_page_that_cannot_store_entries_says_so_first_and_still_checks(notebook, spoil, warning):
    notebook.create(f"import aether_widgets as aw\n{QUIZ}")
    notebook.page.evaluate(f"const {{ context }} = jupyterapp.shell.currentWidget; void {spoil}")
    notebook.run(0)
    panel = notebook.panel()
    expect(panel.problem).to_contain_text(warning)
    for cell, text in ANSWER.items():
        box(panel, cell).fill(text)
    panel.press("Check")
    expect_answered(panel)
    stored = notebook.page.evaluate("jupyterapp.shell.currentWidget.model.metadata.aether_widgets")
    assert warning != "Upgrade" or stored == {"version": 99, "answers": {}}


def test_an_answer_that_is_printed_is_recorded_too(notebook, tmp_path):
    notebook.create('import aether_widgets as aw\nprint(aw.check("spread-corner", 2))\n7')
    notebook.run(0)
    nbformat.write(notebook.save(), tmp_path / "ada.ipynb")
    assert marks_in(tmp_path, "01-spread") == {"ada": ["1", "", "", ""]}


def test_marks_outlive_their_outputs(notebook, tmp_path):
    shutil.copy(packaged_lessons() / "01-spread.ipynb", notebook.server.folder / "cleared.ipynb")
    notebook.open("cleared.ipynb")
    expect(run_cell_with(notebook, '"spread-corner"', 1)).to_contain_text("Not yet")
    expect(run_cell_with(notebook, '"spread-corner"', 2)).to_contain_text("Correct.")
    notebook.command("notebook:clear-all-cell-outputs")
    index = notebook.page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex")
    notebook.set_source(index, 'aw.check("spread-centre", 13)')
    notebook.run(index)
    notebook.restart()
    notebook.run(index)
    expect(active_output(notebook)).to_contain_text("NameError")
    nbformat.write(notebook.save(), tmp_path / "ada.ipynb")
    assert marks_in(tmp_path, "01-spread") == {"ada": ["1", "", "", "1"]}


@pytest.mark.parametrize("version", [1, 2])
def test_earlier_notebooks_keep_their_marks_when_outputs_are_cleared(notebook, tmp_path, version):
    sample, name = DATA / f"handed-in-version-{version}.json", f"version-{version}.ipynb"
    shutil.copy(sample, tmp_path / "ada.ipynb")
    before = marks_in(tmp_path, "01-spread")
    assert "1" in next(iter(before.values()))
    content = json.loads(sample.read_bytes())
    content["metadata"]["kernelspec"] = {"name": "python3", "display_name": "Python 3"}
    (notebook.server.folder / name).write_text(json.dumps(content))
    notebook.open(name)
    if version == 2:
        notebook.page.get_by_role("button", name="Carry on as").click()
    expect(notebook.page.get_by_role("button", name="Hand in")).to_be_visible()
    notebook.command("notebook:clear-all-cell-outputs")
    saved = notebook.save()
    assert not any(cell.get("outputs") for cell in saved.cells)
    nbformat.write(saved, tmp_path / "ada.ipynb")
    assert marks_in(tmp_path, "01-spread") == before
