"""The panel in real JupyterLab."""

import random
import re

import pytest
from playwright.sync_api import expect

import aether_widgets as aw

pytestmark = pytest.mark.browser


@pytest.fixture
def notebook(notebook_in_kept_page):
    return notebook_in_kept_page


def pause(panel):
    """Pauses, and checks that the label, the step box, the slider and the picture then agree."""
    panel.press("Pause")
    expect(panel.button("Play")).to_be_visible()
    return expect_agreement(panel)


def expect_agreement(panel):
    read = """root => [
        root.querySelector("canvas").dataset.step,
        root.querySelector(".aw-count").textContent.replace(/\\D/g, ""),
        root.querySelector(".aw-step input").value,
        root.querySelector(".aw-slider .noUi-handle").getAttribute("aria-valuenow"),
    ].map(Number)"""
    for _ in range(50):
        before = panel.root.evaluate(read)
        panel.page.wait_for_timeout(600)
        steps = {*before, *panel.root.evaluate(read)}
        if len(steps) == 1:
            break
    assert len(steps) == 1
    return steps.pop()


def test_the_start_page_plays(notebook):
    notebook.page.goto(notebook.server.url())
    notebook.wait_for_kernel()
    notebook.run(1)
    panel = notebook.panel()
    panel.expect_step(0)
    for part in panel.canvas, panel.button("Play"), panel.button("Start"):
        expect(part).to_be_in_viewport(ratio=0.99)
    panel.record_frames()
    panel.drag(6 / 7, 3 / 7, moves=12)
    panel.expect_step(3)
    assert {step for _, step in panel.recorded_frames()} > {3}  # frames came during the drag
    panel.press("Play")
    panel.expect_step(7)
    expect(panel.status).to_contain_text("at rest")

    panel.choose("Rule", "Spread Integer Value")
    panel.type("Seed", "9007199254740993")
    expect(panel.status).to_contain_text("total 9,007,199,254,740,993")
    panel.canvas.evaluate(
        """canvas => {
            window.looks = new Set();
            const [left, top, side] = JSON.parse(canvas.dataset.cells).place;
            const middle = [left + side / 2, top + side / 2];
            new MutationObserver(() => {
                const [, , , alpha] = canvas.getContext("2d").getImageData(...middle, 1, 1).data;
                window.looks.add(`${canvas.getBoundingClientRect().height} ${alpha}`);
            }).observe(canvas, {attributeFilter: ["data-step"]});
        }"""
    )
    height = panel.canvas.bounding_box()["height"]
    panel.press("Play")
    panel.expect_past(100)
    paused_at = pause(panel)
    assert notebook.page.evaluate("[...window.looks]") == [f"{height:g} 255"]
    assert panel.recorded_frames()[-1][1] == paused_at
    panel.type("Seed", "1.000")
    expect(panel.problem).to_contain_text("ambiguous")
    panel.expect_step(paused_at)


def test_the_picture_follows_a_slider_that_is_still_held(notebook):
    """This fails if ipywidgets no longer has the noUiSlider object that slider.js hooks."""
    panel = notebook.show("aw.Explorer()")
    panel.wait_until_still()
    track = panel.root.locator(".aw-slider .noUi-base")
    track.locator(".noUi-handle").hover()
    box = track.bounding_box()
    notebook.page.mouse.down()
    notebook.page.mouse.move(box["x"] + box["width"] * 5 / 7, box["y"], steps=5)
    panel.expect_step(5)
    notebook.page.mouse.up()


def test_a_cell_explains_itself_by_mouse_and_by_keyboard(notebook):
    panel = notebook.show("aw.Explorer(step=2)")
    panel.canvas.hover(position=panel.place(0, 0))
    expect(panel.root).to_contain_text("Cell (0, 0) holds 21")
    panel.canvas.click(position=panel.place(-1, -1))
    note = panel.root.locator(".aw-note")
    expect(note).to_contain_text("Cell (−1, −1) goes from 10 to 2.")
    expect(panel.root.locator(".aw-screen polygon")).to_have_count(4)
    keyboard = notebook.page.keyboard
    keyboard.press("ArrowDown")
    keyboard.press(".")
    expect(note).to_contain_text("Cell (0, −1) goes from 10 to 4.")
    panel.root.locator(".aw-slider .noUi-handle").focus()
    keyboard.press("ArrowRight")
    panel.expect_step(4)
    panel.control("Rule").focus()
    keyboard.press("m")  # JupyterLab's key for turning the cell into Markdown
    keyboard.press("ArrowDown")
    expect(panel.control("Rule")).to_have_value("Spread Integer Value")
    panel.press("Jump to the end")
    panel.expect_step(14)
    panel.button("First step").focus()
    keyboard.press("Enter")
    panel.expect_step(0)
    panel.button("Start").focus()
    keyboard.press("Enter")
    expect(panel.control("Preset")).to_be_visible()


def test_painting_uploading_slicing_and_downloading(notebook, tmp_path):
    page, panel = notebook.page, notebook.show("aw.Explorer()")
    panel.unfold("Start")
    panel.choose("Mouse", "Paint cells")
    expect(panel.control("Brush")).to_be_visible()
    expect(panel.canvas).to_have_attribute("data-cells", re.compile('"columns":17'))
    panel.canvas.hover(position=panel.place(2, -1))
    page.mouse.down()
    panel.canvas.hover(position=panel.place(2, 1))
    page.mouse.up()
    expect(panel.status).to_contain_text("total 401")
    panel.press("Undo")
    expect(panel.status).to_contain_text("total 101")
    panel.choose("Mouse", "Explain cells")

    aw.write_grid(aw.sources({(0, 0, 0): 500, (0, 0, 1): 77}), tmp_path / "deep.npy")
    panel.root.locator("input[type=file]").set_input_files(tmp_path / "deep.npy")
    expect(panel.status).to_contain_text("total 577")
    panel.control("x3").press("ArrowRight")
    panel.canvas.hover(position=panel.place(0, 0))
    expect(panel.root).to_contain_text("Cell (0, 0, 1) holds 77")

    panel.type("Step", "3")
    panel.expect_step(3)
    panel.unfold("Save")
    panel.choose("File", "Movie (web page)")
    with page.expect_download() as download:
        panel.press("Download")
    download.value.save_as(tmp_path / "movie.html")
    movie = page.context.browser.new_page(offline=True)
    movie.goto((tmp_path / "movie.html").as_uri())
    movie.get_by_role("button", name="Play").click()
    expect(movie.locator("output")).to_have_text("Step 3")
    assert movie.locator("img").evaluate("img => img.decode().then(() => img.naturalWidth)") == 590
    movie.close()


@pytest.mark.thorough
def test_changes_during_play_and_seeks_and_wild_dragging(notebook):
    panel = notebook.show('aw.Explorer("aether", 10**15)', "6 * 7")
    panel.unfold("View")
    panel.press("Play")
    panel.expect_past(5)
    panel.choose("Parity", "Even")
    panel.expect_past(panel.step() + 5)
    panel.drag(*(random.Random(n).uniform(0, 0.95) for n in range(25)))
    expect_agreement(panel)

    panel.unfold("Start")
    for label, option in (("Rule", "Spread Integer Value"), ("Space", "3D"), ("Space", "1D")):
        panel.press("Jump to the end")
        expect(panel.button("Cancel")).to_be_visible()
        panel.choose(label, option)
        expect(panel.button("Cancel")).to_be_hidden()
        panel.expect_step(0)
    panel.press("Jump to the end")
    notebook.run(1)
    expect(notebook.output(1)).to_contain_text("42")
    panel.press("Cancel")
    for seed, total in (("0", "total 0"), ("10**100", "total ≈1.0000e100")):
        panel.type("Seed", seed)
        expect(panel.status).to_contain_text(total)
    panel.press("Play")
    panel.expect_past(3)
    pause(panel)


@pytest.mark.thorough
def test_running_again_showing_twice_interrupting_and_reloading(notebook):
    panel = notebook.show(
        'made = globals().get("made", []) + [aw.Explorer("aether", 10**15)]\nmade[-1]',
        "made[-1]",
        "made[-1].step = 10**9",
        "print([explorer.playing for explorer in made])",
    )
    panel.press("Play")
    panel.expect_past(3)
    notebook.run(0)
    panel.expect_step(0)
    notebook.run(1)
    twin = notebook.panel(1)
    twin.press("One step forward")
    panel.expect_step(1)

    notebook.run(2, wait=False)
    expect(twin.root).to_contain_text("Computing: step")
    notebook.command("notebook:interrupt-kernel")
    expect(notebook.output(2)).to_contain_text("KeyboardInterrupt")
    for _ in range(10):  # for a moment after an error, the kernel discards the cells that it gets
        notebook.run(3)
        notebook.page.wait_for_timeout(500)
        if notebook.output(3).text_content():
            break
    expect(notebook.output(3)).to_contain_text("[False, False]")

    notebook.scroll_to_top()
    panel.press("Play")
    panel.expect_past(5)
    notebook.command("docmanager:save")
    notebook.reload()
    panel.expect_past(panel.step() + 10)
    pause(panel)


@pytest.mark.thorough
def test_five_explorers_play_at_once(notebook):
    notebook.show(
        "five = [aw.Explorer('aether', 10**n) for n in range(6, 11)]\n"
        "display(*five)\nfor explorer in five:\n    explorer.playing = True"
    )
    for index in range(5):
        notebook.panel(index).expect_past(30)
        pause(notebook.panel(index))


def test_a_prediction_is_marked(notebook):
    panel = notebook.show('aw.Prediction("spread", 32)')
    panel.root.get_by_label("Cell (0, 0)").fill("8")
    panel.press("Check")
    expect(panel.root).to_contain_text("4 cells to look at again")
    expect(panel.root.locator(".aw-wrong")).to_have_count(4)
