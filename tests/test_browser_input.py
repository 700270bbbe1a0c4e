"""What is typed or pointed at is what is used, in real JupyterLab."""

import re

import nbformat
import pytest
from playwright.sync_api import expect

import aether_widgets as aw

pytestmark = [pytest.mark.browser, pytest.mark.thorough]


@pytest.fixture
def notebook(notebook_in_kept_page):
    return notebook_in_kept_page


def start_painting(panel):
    panel.unfold("Start")
    panel.choose("Mouse", "Paint cells")
    expect(panel.canvas).to_have_attribute("data-cells", re.compile('"columns":17'))


def retype(panel, label, text):
    """Without pressing Enter."""
    panel.control(label).select_text()
    panel.control(label).press_sequentially(text)


def test_any_action_first_commits_the_box_being_edited(notebook):
    panel = notebook.show("aw.Explorer()")
    start_painting(panel)
    retype(panel, "Brush", "-100")
    panel.canvas.click(position=panel.place(2, 2))
    expect(panel.status).to_contain_text("total 1 ")
    retype(panel, "Seed", "32")
    panel.drag(0.5)
    expect(panel.status).to_contain_text("total 32 ")

    retype(panel, "Seed", "1.000")
    step = panel.step()
    panel.press("Play")
    notebook.page.wait_for_timeout(1500)
    expect(panel.root.locator(".aw-number", has_text="Seed")).to_contain_text("ambiguous")
    expect(panel.button("Play")).to_be_visible()
    panel.expect_step(step)
    retype(panel, "Seed", "1000")
    panel.button("Play").click(delay=300)
    panel.expect_step(35)
    expect(panel.problem).to_have_count(0)

    retype(panel, "Lowest", "x")
    panel.press("Random region")
    expect(panel.problem).to_be_visible()
    retype(panel, "Lowest", "100")
    panel.button("Random region").click(delay=300)  # the error goes, and the button must stay
    expect(panel.status).to_contain_text("total 44,100")


def test_ctrl_s_saves_from_the_seed_box(notebook):
    panel = notebook.show("aw.Explorer()")
    retype(panel, "Seed", "77")
    with notebook.page.expect_request(
        lambda request: "contents" in request.url and request.method == "PUT"
    ):
        notebook.page.keyboard.press("Control+s")
    expect(panel.status).to_contain_text("total 77")


@pytest.mark.parametrize("seed", [101, 10**9])
def test_a_click_that_slips_explains_and_a_drag_says_that_it_zoomed(notebook, seed):
    panel = notebook.show(f"aw.Explorer(seed={seed}, step=200)")
    mouse, place = notebook.page.mouse, panel.place(0, 0)
    corner = panel.canvas.bounding_box()
    x, y = corner["x"] + place["x"], corner["y"] + place["y"]
    reset = panel.root.get_by_label(re.compile("Reset: Zoom"))
    for slip, zooms in ((6, 0), (90, 1)):
        mouse.move(x, y)
        mouse.down()
        mouse.move(x + slip, y, steps=3)
        mouse.up()
        expect(panel.root.locator(".aw-note")).to_contain_text("Cell (0, 0)")
        expect(reset).to_have_count(zooms)
    reset.click()
    expect(reset).to_have_count(0)


def test_the_hover_line_follows_the_view(notebook):
    panel = notebook.show("aw.Explorer(step=2)")
    panel.canvas.hover(position=panel.place(-2, 0))
    expect(panel.root.locator(".aw-hover")).to_have_text("Cell (-2, 0) holds 5")
    panel.root.locator(".aw-picture").focus()
    notebook.page.keyboard.press("-")
    expect(panel.root.locator(".aw-hover")).to_have_text("Cell (-3, 0) holds 0")


def test_a_finger_paints_up_and_down(open_page):
    notebook = open_page(has_touch=True)
    panel = notebook.show("aw.Explorer()")
    start_painting(panel)
    places = [panel.place(row, 3) for row in range(-3, 4)]
    corner = panel.canvas.bounding_box()
    touches = [{"x": corner["x"] + place["x"], "y": corner["y"] + place["y"]} for place in places]
    device = notebook.page.context.new_cdp_session(notebook.page)
    for number, touch in enumerate(touches):
        kind = "touchMove" if number else "touchStart"
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [touch]})
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(panel.status).to_contain_text("total 801")


def test_a_movie_is_named_holds_nothing_up_and_can_be_cancelled(notebook):
    panel = notebook.show('aw.Explorer("aether", 10**18, step=700, show="turn")')
    panel.unfold("Save")
    panel.choose("File", "Movie (GIF)")
    panel.press("Download")
    making = panel.root.locator(".aw-activity", has_text="Making aether-1e18-steps-0-to-700.gif")
    expect(making).to_be_visible()
    panel.choose("File", "Values (CSV)")
    with notebook.page.expect_download() as download:
        panel.press("Download")
    assert download.value.suggested_filename == "aether-1e18-step-700-turn.csv"
    making.get_by_role("button", name="Cancel").click()
    expect(making).to_have_count(0)


def test_a_click_hits_its_cell_although_the_window_changes_under_it(notebook):
    panel = notebook.show('aw.Explorer("spread", 1000, step=2)')
    place = panel.place(0, 0)
    retype(panel, "Step", "30")
    panel.canvas.click(position=place, delay=400)
    expect(panel.root.locator(".aw-note")).to_contain_text("Cell (0, 0)")
    start_painting(panel)
    panel.press("Jump to the end")
    panel.expect_step(142)
    place, corner = panel.place(6, 6), panel.canvas.bounding_box()
    panel.canvas.hover(position=place)
    notebook.page.mouse.down()
    panel.expect_step(0)
    notebook.page.mouse.move(corner["x"] + place["x"] + 1, corner["y"] + place["y"])
    notebook.page.mouse.up()
    notebook.page.wait_for_timeout(500)
    expect(panel.status).to_contain_text("total 1,100 peak 1,000 width 7")


def test_the_kernel_does_not_overwrite_a_box_that_is_being_typed_in(notebook):
    panel = notebook.show("explorer = aw.Explorer(seed=1000)\nexplorer")
    retype(panel, "Step", "3")
    notebook.page.evaluate(
        "window.jupyterapp.shell.currentWidget.sessionContext.session.kernel"
        ".requestExecute({code: 'explorer.step = 5'}).done.then(() => null)"
    )
    panel.expect_step(5)
    notebook.page.keyboard.type("0\n")
    panel.expect_step(30)


def test_lesson_4_with_a_constant_changed_in_another_cell(notebook):
    lesson = nbformat.read(notebook.server.folder / "04-your-own-rule.ipynb", 4)
    [wind] = [cell.source for cell in lesson.cells if "def wind" in cell.source]
    panel = notebook.show("K = 8\n" + wind.replace("// 8", "// K"), "K = 5")

    def expect_run_with(k, step):
        grid = aw.Run(lambda value, _: [value // k, value // k, 0, 3 * (value // k)], 2000)[step]
        panel.expect_step(step)
        expect(panel.status).to_contain_text(f"peak {grid.peak} width {grid.width}")

    expect_run_with(8, 12)
    expect(panel.button("Use the new rule")).to_be_hidden()
    notebook.run(1)
    notebook.scroll_to_top()
    expect(panel.root).to_contain_text("Your rule wind has changed")
    panel.type("Step", "30")
    expect_run_with(8, 30)
    panel.press("Use the new rule")
    expect_run_with(5, 30)
    expect(panel.button("Use the new rule")).to_be_hidden()
