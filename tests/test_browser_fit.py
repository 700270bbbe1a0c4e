"""The panels fit every screen and every reader, in real JupyterLab.

AXE_CORE names the `axe.min.js` of npm's axe-core.
"""

import inspect
import json
import os
import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

import aether_widgets as aw
from tests.models import own_aether

pytestmark = [pytest.mark.browser, pytest.mark.thorough]

EXPLORER = 'explorer = aw.Explorer("aether", -1000, step=2); explorer.cell = (0, 1); explorer'
COMPARISON = 'aw.Comparison(aw.Run("aether", 1000), aw.Run("spread", 1000), step=10)'
LAST_LINE = ".aw-note table:last-of-type tbody tr:last-child"
PREDICTION = 'aw.Prediction("aether", 101, step=2)'


def test_all_that_matters_is_on_a_small_laptops_screen_at_once(open_page):
    notebook = open_page(size=(1280, 720))
    panel = notebook.show(EXPLORER, COMPARISON, PREDICTION)
    expect(notebook.page.locator("#filebrowser")).to_be_visible()
    panel.wait_until_still()
    for part in (panel.canvas, panel.button("Play"), panel.root.locator(LAST_LINE)):
        expect(part).to_be_in_viewport(ratio=1)
    expect(panel.root.locator(".aw-note")).to_contain_text("582 ÷ 5 = 116, remainder 2")
    panel.type("Seed", "x")
    expect(panel.problem).to_be_in_viewport(ratio=1)
    for index, second in ((1, "canvas >> nth=1"), (2, ".aw-quiz")):
        notebook.run(index)
        panel = notebook.panel(index)
        panel.wait_until_still()
        left, right = panel.canvas.bounding_box(), panel.root.locator(second).bounding_box()
        assert left["x"] + left["width"] <= right["x"]
        assert panel.root.bounding_box()["height"] < 600  # what JupyterLab leaves of the window


def test_nothing_sticks_out_of_a_phone(open_page):
    notebook = open_page(size=(390, 844), has_touch=True)
    notebook.create(f"import aether_widgets as aw\n{EXPLORER}", COMPARISON, PREDICTION)
    for index in range(3):
        notebook.run(index)
        panel = notebook.panel(index)
        panel.wait_until_still()
        assert panel.root.evaluate("panel => panel.scrollWidth - panel.clientWidth") <= 1
        assert panel.canvas.bounding_box()["width"] > 260
    notebook.scroll_to_top()
    notebook.panel().button("One step forward").tap()
    notebook.panel().expect_step(3)


PLACES = """panel => [...panel.querySelectorAll("button, input, select, canvas, .noUi-base")]
    .filter(part => part.offsetParent).map(part => part.getBoundingClientRect())
    .map(({ x, y }) => [x, y].map(Math.round)).join(" ")"""
WATCH_PLACES = f"""panel => {{
    window.places = new Set();
    const note = () => (window.places.add(({PLACES})(panel)), requestAnimationFrame(note));
    note();
}}"""
OWN_AETHER = f"{inspect.getsource(own_aether)}e = aw.Explorer(own_aether, 10**7, step=5)"


@pytest.mark.parametrize("size", [(390, 844), (820, 1180), (1280, 720), (1920, 1080)], ids=str)
def test_controls_keep_still_during_play_and_an_explanation_is_in_sight(open_page, size):
    notebook = open_page(size=size)
    for code, speed in (OWN_AETHER, 12_000), ('e = aw.Explorer("forest-fire", step=5)', 60):
        panel = notebook.show(f"{code}; e.speed = {speed}; e")
        panel.canvas.click(position=panel.place(1, 1))
        panel.root.evaluate("panel => panel.scrollIntoView()")
        expect(panel.root.locator(".aw-lines > div").first).to_be_in_viewport(ratio=1)
        expect(panel.canvas).to_be_in_viewport(ratio=1)
        panel.button("Play").hover()
        panel.root.evaluate(WATCH_PLACES)
        panel.press("Play")
        panel.expect_past(speed // 2 + 60)
        panel.press("Pause")
        assert notebook.page.evaluate("window.places.size") == 1


def test_the_picture_is_the_largest_thing_and_every_label_is_whole(open_page):
    notebook = open_page(size=(1280, 720))
    rule = "lambda value, neighbours, infection_probability=0.5: [0] * 4"
    panel = notebook.show('aw.Explorer.preset("opal")', f"aw.Explorer({rule})")
    panel.wait_until_still()
    assert json.loads(panel.canvas.get_attribute("data-cells"))["place"][2] >= 390
    notebook.run(1)
    panel = notebook.panel(1)
    expect(panel.root.get_by_role("slider", name="infection_probability")).to_have_count(1)
    for section in ("View", "Save", "Start"):
        panel.unfold(section)
        expect(panel.button(section)).to_have_attribute("aria-expanded", "true")
        cut = "labels => labels.filter(l => l.scrollWidth > l.clientWidth).map(l => l.textContent)"
        assert panel.root.locator("label, button").evaluate_all(cut) == []


def test_the_picture_grows_is_sharp_and_fills_a_projector(open_page):
    notebook = open_page(size=(1280, 720), device_scale_factor=2)
    panel, widths = notebook.show(EXPLORER), []
    for enlarge in (
        lambda: None,
        lambda: notebook.page.set_viewport_size({"width": 1920, "height": 1080}),
        lambda: panel.root.get_by_role("button", name="Full screen").click(),
    ):
        enlarge()
        notebook.page.wait_for_timeout(500)
        panel.wait_until_still()
        widths.append(panel.canvas.bounding_box()["width"])
        assert panel.canvas.evaluate("canvas => canvas.width") == pytest.approx(
            2 * widths[-1], abs=1
        )
    assert widths[0] * 1.5 < widths[1] < widths[2]
    assert panel.root.evaluate("panel => document.fullscreenElement === panel")
    notebook.page.keyboard.press(".")
    panel.expect_step(3)
    for part in (panel.canvas, panel.button("Play"), panel.root.locator(".aw-note")):
        expect(part).to_be_in_viewport(ratio=1)


def test_a_screen_reader_hears_steps_and_explanations_but_not_play(notebook):
    panel = notebook.show('aw.Explorer("aether", 10**6, step=1)')
    voice = panel.root.locator(".aw-voice[aria-live]")
    expect(panel.root.get_by_role("slider", name="Step", exact=True)).to_have_count(1)
    expect(panel.root.get_by_role("img", name="Aether from 10^6, step 1")).to_have_count(1)
    expect(panel.root.get_by_role("row", name=re.compile("^row 0"))).to_contain_text("200,000")
    panel.canvas.click(position=panel.place(0, 0))
    expect(voice).to_contain_text("Step 1. Cell (0, 0) stays at 200,000.")
    panel.press("Play")
    panel.expect_past(5)
    expect(voice).to_be_empty()
    panel.press("Pause")
    expect(voice).to_contain_text("Step ")


def test_axe_finds_nothing_serious_in_either_theme(open_page, need):
    axe = need(os.environ.get("AXE_CORE"), "AXE_CORE does not name axe-core's axe.min.js")
    notebook = open_page(size=(3200, 2600))
    deep = 'explorer = aw.Explorer("aether", 999, 3, step=2, span=7); explorer.cell = (0, 0, 0)'
    explorer = notebook.show(f"{deep}\nexplorer", COMPARISON, PREDICTION)
    notebook.run(1)
    notebook.run(2)
    notebook.panel(2).press("Check")
    notebook.panel(2).press("Reveal")
    notebook.panel(2).press("Show the answer")
    notebook.panel(2).press("Next step")
    notebook.panel(2).press("Reveal")
    explorer.unfold("View")
    explorer.root.get_by_label("Plot measurements over time").check()
    expect(explorer.root.locator(".aw-plots")).to_be_visible()
    explorer.canvas.click(position=explorer.place(0, 0))
    explorer.type("Seed", "x")
    notebook.page.add_script_tag(path=axe)
    found = set()
    for theme in ("Dark", "Light"):
        notebook.set_theme(theme)
        for section in ("Start", "Save", "View"):
            explorer.unfold(section)
            expect(explorer.button(section)).to_have_attribute("aria-expanded", "true")
            notebook.page.wait_for_timeout(700)
            report = notebook.page.evaluate("axe.run('.aw-panel')")
            assert report["passes"]
            found |= {
                (theme, violation["id"], node["html"][:150])
                for violation in report["violations"]
                for node in violation["nodes"]
                if violation["impact"] in ("serious", "critical")
            }
    assert sorted(found) == []


def test_four_rounds_and_a_model_s_curves_fit_a_small_laptop(open_page):
    notebook = open_page(size=(1280, 720))
    four_rounds = (
        'e = aw.Explorer("aether", [[0, 1, 0], [30, 900, 200], [0, 400, 0]]); e.cell = 0, 0; e'
    )
    for code, part in (
        (four_rounds, LAST_LINE),
        ('aw.Explorer("forest-fire", step=9)', ".aw-plots"),
    ):
        panel = notebook.show(code)
        for locator in panel.root.locator(".aw-slider"), panel.root.locator(part):
            expect(locator).to_be_in_viewport(ratio=1)
        expect(panel.control("Seed")).to_be_visible()


@pytest.mark.parametrize("rule", ["life", "wireworld", "aether", "rule30"])
def test_a_worksheet_fits_one_a4_page(browser, tmp_path, rule):
    with closing(browser.new_page()) as page:
        for steps in range(1, 5):
            aw.Worksheets(rule, 3, steps=steps).save(tmp_path / "sheets.html")
            page.goto((tmp_path / "sheets.html").as_uri())
            margins = dict.fromkeys(["top", "bottom", "left", "right"], "15mm")
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4", margin=margins))) == 3
