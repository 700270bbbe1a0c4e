"""Work survives Shift+Enter, reloads, restarts and reopening, in real JupyterLab."""

import base64
import io
import re

import nbformat
import pytest
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from PIL import Image
from playwright.sync_api import expect

pytestmark = [pytest.mark.browser, pytest.mark.thorough]

ANSWER = {"(0, 0)": "8", "(-1, 0)": "6", "(1, 0)": "6", "(0, -1)": "6", "(0, 1)": "6"}
CARRY_ON = re.compile("this cell (to carry on|starts again)", re.I)


def box(panel, cell):
    return panel.root.get_by_label(f"Cell {cell}", exact=True)


def expect_answered(panel):
    for cell, text in ANSWER.items():
        expect(box(panel, cell)).to_have_value(text)
    expect(panel.root.locator(".aw-verdict")).to_have_text("Every cell is right.")


def expect_saved(notebook, condition):
    """Saves until the first cell's still meets the condition, and returns the notebook."""
    for _ in range(50):
        saved = notebook.save()
        if condition(saved.cells[0].outputs[-1].data):
            return saved
        notebook.page.wait_for_timeout(200)
    raise AssertionError(saved.cells[0].outputs[-1].data["text/plain"])


def test_a_prediction_comes_back_and_is_in_the_saved_notebook(notebook):
    panel = notebook.show('aw.Prediction("spread", 32)')
    for cell, text in ANSWER.items():
        box(panel, cell).press_sequentially(text)
    panel.press("Check")
    expect_answered(panel)
    box(panel, "(0, 0)").fill("99")
    expect(panel.root.locator(".aw-verdict")).to_contain_text("Press Check again")
    expect(box(panel, "(0, 0)")).not_to_have_class(re.compile("aw-right"))
    box(panel, "(0, 0)").fill("8")
    expect_saved(notebook, lambda still: "right.</b> Reveal was not used" in still["text/html"])

    first = panel.root.element_handle()
    box(panel, "(0, 0)").press("Shift+Enter")
    notebook.page.wait_for_function("panel => !panel.isConnected", arg=first)
    expect_answered(panel)

    notebook.save()
    notebook.reload()
    expect_answered(panel)
    panel.press("Reveal")  # after a reload, only the script can change the saved output
    expect(panel.root).to_contain_text("The answer for step 1")
    expect_answered(panel)
    saved = expect_saved(notebook, lambda still: "Reveal was used" in still["text/html"])
    [record] = saved.metadata.aether_widgets.answers.values()
    assert (record.tries, record.revealed, record.entries["0,0"]) == ([record.entries], True, "8")

    notebook.restart()
    expect(panel.root.get_by_text(CARRY_ON)).to_be_visible()
    expect_answered(panel)
    notebook.run(0)
    expect(panel.root.get_by_text(CARRY_ON)).to_have_count(0)
    expect_answered(panel)

    notebook.save()
    notebook.reopen()
    expect(notebook.page.get_by_text("Your entries for step 1")).to_be_visible()
    expect(notebook.page.get_by_text("Reveal was used")).to_be_visible()
    notebook.run(0)
    expect_answered(panel)


def test_a_reopened_notebook_shows_the_last_picture_and_no_error(notebook):
    panel, page = notebook.show("aw.Explorer()"), notebook.page
    panel.type("Step", "3")
    panel.expect_step(3)
    expect(page.locator(".aw-still")).to_be_hidden()
    expect_saved(notebook, lambda still: "step=3" in still["text/plain"])
    notebook.reload()
    panel.press("One step forward")
    expect_saved(notebook, lambda still: "step=4" in still["text/plain"])
    notebook.reopen()
    expect(page.get_by_alt_text("step=4")).to_be_visible()
    expect(page.get_by_text(CARRY_ON)).to_be_visible()
    expect(page.get_by_text("model not found")).to_be_attached()  # it takes a moment to come
    expect(page.get_by_text("model not found")).to_be_hidden()
    notebook.run(0)
    panel.expect_step(0)
    expect(page.get_by_text(CARRY_ON)).to_be_hidden()


def test_an_executed_export_keeps_the_picture(browser, tmp_path):
    cell = nbformat.v4.new_code_cell("import aether_widgets as aw\naw.Explorer(step=3)")
    executed = NotebookClient(nbformat.v4.new_notebook(cells=[cell])).execute()
    assert "widgets" in executed.metadata
    (tmp_path / "page.html").write_text(HTMLExporter().from_notebook_node(executed)[0], "utf-8")
    page = browser.new_page(offline=True)
    page.goto((tmp_path / "page.html").as_uri())
    expect(page.get_by_alt_text("step=3")).to_be_visible()
    source = page.get_by_alt_text("step=3").get_attribute("src").partition(",")[2]
    assert Image.open(io.BytesIO(base64.b64decode(source))).width == 590
    page.close()


@pytest.mark.parametrize("ending", ["restart", "shut down", "culled"])
def test_a_panel_without_its_kernel_goes_visibly_inactive(notebook, ending):
    panel = notebook.show("aw.Explorer(step=2)")
    panel.expect_step(2)
    if ending == "restart":
        notebook.restart()
    elif ending == "shut down":
        notebook.command("notebook:shutdown-kernel")
    else:
        notebook.server.end_sessions()
    expect(panel.root.get_by_text(CARRY_ON)).to_be_visible()
    expect(panel.root.locator(".aw-columns")).to_have_attribute("inert", "")
    panel.expect_step(2)
    icons = panel.root.evaluate(
        """panel => [panel, ...panel.querySelectorAll(".jupyter-widgets-disconnected")]
            .map(part => getComputedStyle(part, "::before"))
            .filter(icon => icon.content !== "none" && icon.display !== "none").length"""
    )
    assert icons == 0


def test_work_stops_when_its_cell_is_run_again_after_a_reload(notebook):
    panel = notebook.show(
        'made = globals().get("made", []) + [aw.Explorer("aether", 10**12)]\nmade[-1]',
        "import asyncio\n"
        "for _ in range(300):\n    await asyncio.sleep(0.1)\n"
        "    if not made[0].run._timeline.kept_bytes: break\n"
        "reached = made[0].run.reached\nawait asyncio.sleep(0.5)\n"
        "print(made[0].run._timeline.kept_bytes, made[0].run.reached == reached)",
    )
    notebook.save()
    notebook.reload()
    panel.press("Jump to the end")
    expect(panel.button("Cancel")).to_be_visible()
    notebook.run(0)
    notebook.run(1)
    expect(notebook.output(1)).to_have_text("0 True")


def test_a_downloaded_run_opens_in_the_panel(notebook, tmp_path):
    panel = notebook.show('aw.Explorer("aether", 10**6, step=60, parity="even")')
    panel.unfold("Save")
    panel.choose("File", "The run, to open later")
    with notebook.page.expect_download() as download:
        panel.press("Download")
    assert download.value.suggested_filename == "aether-1e6-step-60.run"
    download.value.save_as(tmp_path / "mine.run")
    panel.root.get_by_label("Reset: Even cells only").click()
    panel.type("Seed", "5")
    expect(panel.status).to_contain_text("total 5")
    panel.unfold("Start")
    panel.root.locator("input[type=file]").set_input_files(tmp_path / "mine.run")
    panel.expect_step(60)
    expect(panel.root.get_by_label("Reset: Even cells only")).to_be_visible()


def test_a_progress_bar_leaves_nothing_behind(notebook):
    notebook.create(
        'import os, time, aether_widgets as aw\ndel os.environ["AETHER_WIDGETS_PROGRESS"]\n'
        "def slow(value, neighbours):\n    time.sleep(0.02 * isinstance(value, int))\n"
        "    return [value // 5] * 4\n"
        "aw.Run(slow, 200)[7].total"
    )
    notebook.run(0, wait=False)
    expect(notebook.output(0)).to_contain_text("Computing")
    expect(notebook.output(0)).to_have_text(re.compile(r"^\s*\[1\]:\s*200\s*$"))
    assert "Computing" not in str(notebook.save().cells[0].outputs)
