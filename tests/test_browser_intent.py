"""The panel does what the person meant, in real JupyterLab."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

import aether_widgets as aw

pytestmark = pytest.mark.browser

LONG_RUN = 'aw.Explorer("aether", 10**9)'


@pytest.fixture
def notebook(notebook_in_kept_page):
    return notebook_in_kept_page


def show(notebook, code):
    return notebook.show(f"import aether_widgets as aw\n{code}")


def open_file(panel, path):
    with panel.page.expect_file_chooser() as chooser:
        panel.press("Open…")
    chooser.value.set_files(path)


@pytest.fixture
def playing(notebook):
    panel = show(notebook, LONG_RUN)
    panel.press("Play")
    panel.expect_past(10)
    return panel


def test_a_slip_typed_during_play_stays_until_it_is_corrected(playing):
    playing.type("Step", "5oo")
    expect(playing.problem).to_contain_text("5oo")
    expect(playing.control("Step")).to_have_value("5oo")
    step = playing.step()
    playing.type("Step", str(step))
    playing.press("One step forward")
    playing.expect_step(step + 1)


def test_pause_pauses_after_a_step_was_typed(playing):
    playing.control("Step").click()
    playing.page.keyboard.type("100")
    playing.button("Pause").click(delay=500)
    playing.expect_step(100)
    playing.page.wait_for_timeout(700)
    expect(playing.button("Play")).to_be_visible()
    assert playing.step() == 100


def test_a_selected_box_keeps_still_during_a_jump_and_cancel_hands_on_the_focus(notebook):
    panel, keyboard = show(notebook, 'aw.Explorer("aether", 10**12)'), notebook.page.keyboard
    panel.press("Jump to the end")
    panel.expect_past(300)
    panel.control("Step").click(click_count=3)
    panel.expect_past(panel.step())
    keyboard.type("300\n")
    panel.expect_step(300)
    panel.press("Jump to the end")
    expect(panel.button("Cancel")).to_be_visible()
    panel.button("Cancel").press("Enter")
    expect(panel.button("Cancel")).to_be_hidden()
    expect(panel.button("Play")).to_be_focused()


def test_end_on_the_slider_goes_to_its_present_end(notebook):
    panel = show(notebook, "aw.Explorer()")
    panel.type("Seed", "1000")
    expect(panel.root.locator(".aw-end")).to_have_text("of 35")
    panel.root.locator(".aw-slider .noUi-handle").press("End")
    panel.expect_step(35)


def test_files_keep_their_meaning_and_their_shape(notebook, tmp_path):
    (tmp_path / "sheet.csv").write_text("0,0,0,0,0,0,0,0\n" * 3 + "0,0,0,90,9,0,0,0\n")
    (tmp_path / "line.cells").write_text("OOOOO\n")
    panel = show(notebook, "aw.Explorer()")
    panel.unfold("Start")
    open_file(panel, tmp_path / "line.cells")
    expect(panel.status).to_contain_text("total 5")
    expect(panel.control("Rule")).to_have_value("Life")
    panel.choose("Pattern", "Glider gun")
    panel.choose("Edges", "Wrap around")
    expect(panel.control("Side")).to_have_value("56")
    panel.choose("Edges", "Mirrors")
    panel.choose("Preset", "Lace")
    panel.expect_step(3000)
    open_file(panel, tmp_path / "sheet.csv")
    panel.choose("Edges", "Wrap around")
    expect(panel.root.get_by_role("img", name="array of 4×8, wrap 4×8, step 0")).to_be_visible()


def test_a_preset_can_be_chosen_twice_and_takes_its_view_away(notebook):
    panel = show(notebook, "aw.Explorer()")
    panel.unfold("Start")
    for _ in range(2):
        panel.choose("Preset", "Flower")
        panel.expect_step(400)
        panel.press("First step")
        panel.expect_step(0)
    panel.choose("Mouse", "Paint cells")
    expect(panel.root.locator(".aw-captions")).to_have_text("")


def test_one_s_own_rule_stays_and_erasing_nothing_is_no_edit(notebook):
    own = "def largest(value, neighbours): return max(neighbours)"
    panel = show(notebook, f"{own}\naw.Explorer(aw.next_state(largest, states=3), 1)")
    panel.unfold("Start")
    panel.choose("Mouse", "Erase cells")
    expect(panel.root).to_contain_text("Click or drag")
    panel.canvas.click(position=panel.place(3, 3))
    panel.press("One step forward")  # once this is seen, so was the click
    panel.expect_step(1)
    expect(panel.button("Undo")).to_be_disabled()
    panel.choose("Pattern", "Blinker")
    panel.expect_step(0)
    panel.press("One step forward")
    expect(panel.status).to_contain_text("total 15")


def test_the_view_follows_a_glider(notebook):
    panel = show(notebook, 'aw.Explorer("life")')
    panel.type("Step", "2000")
    panel.expect_step(2000)
    window = json.loads(panel.canvas.get_attribute("data-cells"))
    assert window["columns"] < 40
    assert window["left"] < 500 < window["left"] + window["columns"]


def test_an_explanation_marks_what_a_mirror_shows(notebook):
    panel = show(notebook, 'aw.Explorer("life", [[1, 1], [1, 0]], edges="wall")')
    panel.canvas.click(position=panel.place(-1, -1))
    expect(panel.root.locator(".aw-note")).to_contain_text("Beyond the edge: a mirror image")


def test_a_large_saved_run_opens(notebook, tmp_path):
    run = aw.Run("spread", np.random.default_rng(0).integers(0, 2**60, (1000, 1000)), edges="wrap")
    run[1]
    run.save(tmp_path / "large.run")
    assert (tmp_path / "large.run").stat().st_size > 12e6
    panel = show(notebook, "aw.Explorer()")
    panel.unfold("Start")
    open_file(panel, tmp_path / "large.run")
    expect(panel.status).to_contain_text(f"{run[1].total:,}", timeout=30_000)


def test_a_stopped_panel_gives_the_line_that_carries_on(notebook):
    panel = show(notebook, "aw.Explorer()")
    panel.type("Seed", "5000")
    panel.type("Step", "12")
    panel.expect_step(12)
    notebook.page.wait_for_timeout(1000)
    notebook.restart()
    expect(panel.root).to_contain_text("aw.Explorer('aether', seed=5000, step=12)")


def test_a_network_cut_is_waited_out(open_page):
    notebook = open_page()
    # JupyterLab has a message of its own, if it happens to ask the server during the cut.
    message = notebook.page.locator(".jp-Dialog", has_text="Server Connection Error")
    notebook.page.add_locator_handler(message, lambda: message.locator("button").last.click())
    panel = show(notebook, "aw.Explorer()")
    notebook.page.evaluate(
        "() => { window.kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel; }"
    )
    notebook.page.context.set_offline(True)
    notebook.page.evaluate("() => { kernel.reconnect().catch(() => {}); }")
    expect(panel.root).to_contain_text("connection is lost")
    expect(panel.root).not_to_contain_text("this cell")
    notebook.page.context.set_offline(False)
    expect(panel.root).not_to_contain_text("connection is lost", timeout=60_000)
    panel.press("One step forward")
    panel.expect_step(1)


def test_a_solid_turns_under_the_mouse_and_a_model_under_its_slider(notebook):
    panel = show(notebook, 'aw.Explorer("aether", 3000, 3, step=9, solid=True)')
    panel.wait_until_still()
    before, box, mouse = panel.canvas.screenshot(), panel.canvas.bounding_box(), notebook.page.mouse
    x, y = box["x"] + box["width"] * 0.45, box["y"] + box["height"] * 0.4
    mouse.move(x, y)
    mouse.down()
    mouse.move(x + 30, y + 10, steps=5)
    mouse.up()
    panel.wait_until_still()
    assert panel.canvas.screenshot() != before
    mouse.click(x, y)
    expect(panel.root.locator(".aw-note")).to_contain_text("at step 10")
    notebook.page.keyboard.press("Escape")
    panel.choose("Rule", "Forest fire")
    panel.type("Step", "1")
    panel.type("growth", "1")
    expect(panel.status).to_contain_text("empty 0")
