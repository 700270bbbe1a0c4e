"""A student's visits to a site: under a sub-path, with no way out, in a tablet's window."""

import json
import os
import re
import time

import pytest
from PIL import Image
from playwright.sync_api import expect

import aether_widgets as aw
from aether_widgets._teaching.lesson_copies import packaged_lessons
from tests.jupyter_lab import Panel
from tests.lite_site import PLAIN_HOST, Host, SiteNotebook, build, front_panel, text_of
from tests.student import (
    ALL_LESSONS,
    active_output,
    answer_all,
    explain_the_snowflake,
    marks_in,
    take_in_order,
)

pytestmark = [pytest.mark.browser, pytest.mark.thorough]

IMPORT = "import aether_widgets as aw\n"
PRINTED = ".jp-OutputArea-output.jp-RenderedText"
COUNT_DRAWS = f"""() => new MutationObserver((changes) => {{
    if (changes.some((change) => change.target.closest("{PRINTED}"))) window.draws++;
}}).observe(document.body, {{ childList: true, subtree: true }})"""


def download(panel, kind, folder):
    panel.choose("File", kind)
    with panel.page.expect_download() as started:
        panel.press("Download")
    started.value.save_as(folder / started.value.suggested_filename)
    return folder / started.value.suggested_filename


def test_the_front_page_needs_no_keystroke_and_its_panel_does_everything(site, tablet, tmp_path):
    page = tablet.new_page()
    page.goto(site.url())
    expect(page.locator("#waiting img")).to_have_js_property("naturalWidth", 143)
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_role("link", name="2. Aether", exact=True)).to_be_visible()
    panel = front_panel(page)
    panel.expect_step(400)
    expect(page.get_by_role("heading", name="Aether", exact=True)).to_be_in_viewport(ratio=1)
    assert panel.canvas.bounding_box()["width"] > 550
    panel.press("Play")
    panel.expect_past(420)
    panel.press("Jump to the end")
    panel.press("Cancel")
    expect(panel.button("Cancel")).to_be_hidden()

    panel.type("Seed", "101")
    expect(panel.root).to_contain_text("of 7")
    expect(panel.root.locator(".aw-captions")).to_have_text("")  # the preset's view has left
    panel.drag(2 / 7)
    panel.expect_step(2)
    panel.canvas.tap(position=panel.place(-1, -1))
    expect(panel.root.locator(".aw-note")).to_contain_text("goes from 10 to 2")
    panel.canvas.hover(position=panel.place(0, 0))
    expect(panel.root.locator(".aw-hover")).to_contain_text("holds 21")
    panel.button("Play").hover()
    expect(panel.root.locator(".aw-hover")).not_to_contain_text("holds 21")
    expect(panel.problem).to_have_count(0)
    panel.unfold("View")
    panel.root.get_by_label("Plot measurements over time").check()
    expect(panel.root.locator(".aw-plots")).to_be_visible()

    panel.unfold("Save")
    assert "MP4" not in panel.control("File").inner_text()
    with Image.open(download(panel, "Movie (GIF)", tmp_path)) as movie:
        assert movie.n_frames == 3
    assert download(panel, "Figure (PDF)", tmp_path).read_bytes().startswith(b"%PDF")
    saved = download(panel, "The run, to open later", tmp_path)
    assert aw.load(saved).final() == aw.Run("aether", 101).final()

    panel.unfold("Start")
    panel.choose("Mouse", "Paint cells")
    expect(panel.canvas).to_have_attribute("data-cells", re.compile('"columns":17'))
    panel.canvas.tap(position=panel.place(2, 2))
    expect(panel.status).to_contain_text("total 201")
    panel.root.locator("input[type=file]").set_input_files(saved)
    panel.expect_step(2)


def pasted(page):
    page.evaluate("document.body.prepend(document.createElement('textarea'))")
    page.locator("textarea").first.press("Control+V")
    return page.locator("textarea").first.input_value()


def test_a_link_works_in_a_slide_without_https_and_is_copied_from_there(site, tablet):
    link = site.url("?rule=spread&seed=1e6&step=30&parity=odd", PLAIN_HOST)
    (site.root / "slide.html").write_text(
        f'<iframe src="{link}&usp=sharing" width=790 height=900></iframe>'
    )
    page = tablet.new_page()
    page.goto(f"http://127.0.0.1:{site.server_port}/slide.html")
    panel = front_panel(page, page.frame_locator("iframe"))
    panel.expect_step(30)
    panel.press("One step forward")
    panel.expect_step(31)
    panel.unfold("Save")
    panel.press("Copy link")
    expect(panel.root).to_contain_text("Copied.")
    assert pasted(page) == link.replace("step=30", "step=31")
    panel.control("Seed").fill("77")
    panel.press("Copy link")
    panel.expect_step(0)
    expect(panel.root).to_contain_text("Copied.")
    assert "seed=77" in pasted(page)


def test_nothing_in_an_address_is_run(site, tablet):
    page, attempt = tablet.new_page(), "print(6*7)"
    page.goto(site.url(f'repl/index.html?code={attempt}&kernel=python#?rule=<i>");{attempt}'))
    expect(page.locator(".aw-problem")).to_contain_text(f"no rule '<i>\");{attempt}'")
    expect(page.locator(".jp-Console-cell .jp-OutputArea-output", has_text="42")).to_have_count(0)


@pytest.mark.parametrize(
    "lesson", [*(f"solutions/{name}" for name in ALL_LESSONS), "06-gallery", "11-projects"]
)
def test_a_solved_lesson_runs_to_its_end_with_the_same_results(site, tablet, lesson):
    def printed(cells):
        outputs = (output for cell in cells for output in cell.get("outputs", ()))
        kinds = ("stream", "execute_result", "error")
        return "".join(text_of(output) for output in outputs if output["output_type"] in kinds)

    def pictures(cells):
        outputs = (output for cell in cells for output in cell.get("outputs", ()))
        return sum("image/png" in output.get("data", ()) for output in outputs)

    notebook = SiteNotebook(tablet, site, f"{lesson}.ipynb")
    notebook.command("notebook:clear-all-cell-outputs")
    notebook.command("notebook:run-all-cells")
    expected = json.loads((packaged_lessons() / f"{lesson}.ipynb").read_bytes())["cells"]
    assert printed(notebook.cells()) == printed(expected)
    assert pictures(notebook.cells()) == pictures(expected)


def test_the_lesson_on_patterns_wrongly_and_rightly_to_its_snowflake(site, tablet):
    notebook = SiteNotebook(tablet, site, "14-patterns.ipynb")
    assert take_in_order(notebook, "14-patterns") < 60
    explain_the_snowflake(Panel(notebook.page, active_output(notebook).locator(".aw-panel")))


@pytest.mark.parametrize(
    ("lesson", "host_name"), [("02-aether", "127.0.0.1"), ("01-spread", PLAIN_HOST)]
)
def test_answers_outlive_a_reload_and_the_browser_and_are_marked(
    site, start_browser, tmp_path, lesson, host_name
):
    with start_browser() as context:
        notebook = SiteNotebook(context, site, f"{lesson}.ipynb", host_name)
        answer_all(notebook, lesson, is_right=True)
        notebook.wait_until_saved()  # and nobody pressed Save
        notebook.reload()
        assert sum("Correct." in json.dumps(cell) for cell in notebook.cells()) == 3
    with start_browser() as context:
        notebook = SiteNotebook(context, site, f"{lesson}.ipynb", host_name)
        sources = ["".join(cell["source"]) for cell in notebook.cells()]
        notebook.run(next(at for at, source in enumerate(sources) if "aw.Prediction" in source))
        expect(active_output(notebook).locator(".aw-verdict")).to_have_text("Every cell is right.")
        (tmp_path / "handed-in").mkdir()
        notebook.download(tmp_path / "handed-in" / f"ada-{lesson}.ipynb")
    assert marks_in(tmp_path / "handed-in", lesson) == {"ada": ["1"] * 4}


def test_unchecked_entries_and_wrong_rules_are_kept_whole(site, tablet, tmp_path):
    """Their records hold nulls, which Pyodide does not pass on by itself."""
    notebook = SiteNotebook(tablet, site, "04-your-own-rule.ipynb")
    wrong = notebook.run_code(IMPORT + "aw.check('rule-spread', lambda *_: [0] * 4)", index=1)
    assert "Not yet" in wrong
    prediction = IMPORT + "aw.Prediction('spread', 32)"
    notebook.run_code(prediction)
    box = notebook.page.locator('input[data-cell="0,1"]')
    box.fill("77")
    notebook.page.wait_for_function(
        "JSON.stringify(jupyterapp.shell.currentWidget.model.metadata).includes('77')"
    )
    notebook.wait_until_saved()
    notebook.reload()
    expect(notebook.page.get_by_text("Run this cell to carry on.")).to_be_visible()
    expect(notebook.page.get_by_text("Error displaying widget")).to_be_hidden()
    notebook.run_code(prediction)
    expect(box).to_have_value("77")
    (tmp_path / "handed-in").mkdir()
    notebook.download(tmp_path / "handed-in" / "ada-04-your-own-rule.ipynb")
    assert marks_in(tmp_path / "handed-in", "04-your-own-rule") == {"ada": ["0", "", "", ""]}


def test_publishing_again_updates_untouched_lessons_and_keeps_edited_ones(start_browser, tmp_path):
    own, root = tmp_path / "own", tmp_path / "host"
    own.mkdir()
    root.mkdir()
    (own / "start.csv").write_text("40,0\n7,30\n")

    def publish(edition):
        lesson = (packaged_lessons() / "01-spread.ipynb").read_text("utf-8")
        for name in ("read", "saved", "edited"):
            (own / f"{name}.ipynb").write_text(lesson.replace("# 1. ", f"# {edition} "), "utf-8")
        return build(root, "--notebooks", own, "--include", ".")

    def edition_of(notebook):
        return "".join(notebook.cells()[0]["source"]).split()[1]

    for path in publish("First").rglob("*"):  # so old that a browser would not ask again
        os.utime(path, (time.time() - 1e7,) * 2)
    with Host(root) as host, start_browser() as context:
        for name in ("read", "saved", "edited"):
            notebook = SiteNotebook(context, host, f"{name}.ipynb")
            if name == "saved":
                notebook.command("docmanager:save")
            if name == "edited":
                assert (
                    notebook.run_code(IMPORT + 'print(aw.read_grid("start.csv").sum())') == "77\n"
                )
            notebook.wait_until_saved()
            notebook.close()
        publish("Second")
        for name, edition in (("read", "Second"), ("saved", "Second"), ("edited", "First")):
            notebook = SiteNotebook(context, host, f"{name}.ipynb")
            assert edition_of(notebook) == edition
            notebook.close()


def test_no_mistake_hangs_the_tab_and_what_cannot_work_says_why(site, tablet):
    notebook = SiteNotebook(tablet, site, "00-start.ipynb")
    impatient = "%env AETHER_WIDGETS_CELL_SECONDS=3\n"
    assert "Stopped after 3 seconds" in notebook.run_code(impatient + "while True: pass")
    patient = "import time; time.sleep(4.5); print('The limit was for that cell alone.')"
    assert notebook.run_code(IMPORT + patient).startswith("The limit")
    stuck = "def stuck(value, neighbours):\n    while True: print(value)\naw.Run(stuck, 5)[1]"
    told = notebook.run_code(stuck)
    assert "prints too much" in told
    assert "RuleError" in told
    for mistake in (
        "aw.Run(lambda value, _: [0, 0, 0, value], 5).final()",
        "for grid in aw.Run('life', aw.PATTERNS['glider']): print(grid)",
        "aw.Run('aether', 10**18).final()",
        "while True: time.sleep(0.1)",
        "10**10**8",
    ):
        assert "Stopped after 3 seconds" in notebook.run_code(impatient + mistake)

    assert "cannot run in a browser" in notebook.run_code(
        "aw.save_movie(aw.Run('aether', 9), 'a.mp4')"
    )
    assert "no threads or processes" in notebook.run_code("aw.sweep('aether', [9], executor=print)")
    files = "aw.Run('aether', 101).save('a.run'); print(aw.load('a.run').final().step)"
    assert notebook.run_code(files) == "7\n"

    notebook.run_code("explorer = aw.Explorer('aether', 10**18); explorer.speed = 60; explorer")
    panel = notebook.panel()
    panel.press("Play")
    panel.expect_past(50)
    panel.press("Pause")
    expect(panel.problem).to_have_count(0)
    notebook.restart()
    expect(panel.root).to_contain_text("This panel has stopped")


def test_a_flood_of_output_is_drawn_whole_but_not_once_for_each_write(site, tablet):
    notebook = SiteNotebook(tablet, site, "00-start.ipynb")
    notebook.page.evaluate(COUNT_DRAWS)
    for stream in ("stdout", "stderr"):
        notebook.page.evaluate("window.draws = 0")
        printed = notebook.run_code(
            f"import sys\nfor n in range(1500): print(n, file=sys.{stream})"
        )
        assert printed == "".join(f"{n}\n" for n in range(1500))
        expect(notebook.page.locator(PRINTED)).to_have_text(printed)
        assert 0 < notebook.page.evaluate("draws") < 300

    mixed = "print('a'); print('b'); display(7); print('c'); print('d')"
    assert notebook.run_code(mixed) == "a\nb\n7c\nd\n"
    expect(notebook.page.locator(PRINTED)).to_have_text(["a b", "7", "c d"])

    for call in ("display(n)", "clear_output(wait=True)"):
        seconds = notebook.run_code(
            "import time; from IPython.display import clear_output\n"
            f"start = time.monotonic()\nfor n in range(201): {call}\n"
            "print('|', time.monotonic() - start)"
        )
        assert float(seconds.partition("|")[2]) > 0.99  # a wait that no machine can shorten


def test_numpy_carries_on_if_a_kernel_cannot_load(site, tablet):
    notebook = SiteNotebook(tablet, site, "00-start.ipynb")
    told = notebook.run_code(
        IMPORT + "from pathlib import Path\n"
        "for kernel in Path(aw.__file__).parent.rglob('*.wasm'): kernel.write_bytes(b'torn')\n"
        "print(aw.Run('aether', 10**5).final().step)"
    )
    assert told.count("Rules cannot be compiled here") == 1
    assert told.endswith("547\n")
