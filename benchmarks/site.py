"""A site in Chromium, beside native Python, JupyterLab and a bare JupyterLite page.

AETHER_TEST_PYODIDE must name the folder of a Pyodide distribution.
"""

import inspect
import json
import os
import shutil
import statistics
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import expect, sync_playwright

from benchmarks.browser import EXPLORER, playing_rate
from benchmarks.results import Result, timed
from tests.jupyter_lab import Notebook, Server, chromium
from tests.lite_site import SUB_PATH, Host, SiteNotebook, build, front_panel, visitor
from tests.models import own_aether
from tests.processes import run_python

WINDOW = {"viewport": {"width": 1366, "height": 768}}
GALLERY = "06-gallery.ipynb"
TO_THE_END = """import time, aether_widgets as aw
aw.Run("aether", 10**7).final()
began = time.perf_counter()
assert aw.Run("aether", 10**8).final().step == 43_193
print(time.perf_counter() - began)"""
OWN_AETHER = f"""import time, aether_widgets as aw
{inspect.getsource(own_aether)}
began = time.perf_counter()
assert aw.Run(own_aether, 10**6).final().step == 2278
print(time.perf_counter() - began)"""
BARE = "import matplotlib.pyplot, ipywidgets; ipywidgets.Button(description='Live')"
# From a click until the panel looks idle again, by the page's own clock
ANSWER_TIME = """(button) => new Promise((resolve) => {
    const panel = button.closest(".aw-panel");
    const began = performance.now();
    const isBusy = () => /Pause|Cancel/.test(panel.innerText);
    button.click();
    const timer = setInterval(() => {
        if (isBusy()) return;
        clearInterval(timer);
        resolve((performance.now() - began) / 1000);
    }, 10);
})"""


def measure():
    native = min(float(*run_python(TO_THE_END, AETHER_WIDGETS_CORES="1")) for _ in range(3))
    lab_rate, lab_gallery = in_jupyterlab()
    with tempfile.TemporaryDirectory() as root, Host(root) as host, sync_playwright() as playwright:
        make_bare_twin(build(root))

        def new_visitor():
            return visitor(playwright, tempfile.mkdtemp(dir=root), **WINDOW)

        yield from first_frames(new_visitor, host)
        with new_visitor() as context:
            notebook = SiteNotebook(context, host, GALLERY)
            seconds = run_all(notebook)
            detail = f"{seconds:.1f} s; JupyterLab {lab_gallery:.1f} s"
            yield Result("The gallery, Run All", detail, seconds / lab_gallery, at_most=5)
            notebook.close()

            notebook = SiteNotebook(context, host, "00-start.ipynb")
            notebook.run_code("%env AETHER_WIDGETS_PROGRESS=0")
            seconds = min(float(notebook.run_code(TO_THE_END)) for _ in range(3))
            detail = f"{seconds:.2f} s; native on one core {native:.2f} s"
            yield Result("Aether 10^8 to its end", detail, seconds / native, at_most=5)
            seconds, own = float(notebook.run_code(OWN_AETHER)), float(*run_python(OWN_AETHER))
            detail = f"{seconds:.2f} s; native {own:.2f} s"
            yield Result(
                "Aether as one's own function, from 10^6", detail, seconds / own, at_most=5
            )
            notebook.run_code(EXPLORER)
            rate = playing_rate(notebook.panel())
            detail = f"{rate:.0f} frames a second; JupyterLab {lab_rate:.0f}"
            yield Result("Playing Aether 10^9", detail, rate / lab_rate, at_least=0.667)
            yield from answer_times(notebook)


def in_jupyterlab():
    with tempfile.TemporaryDirectory() as home, Server(home) as server, chromium() as browser:
        with closing(Notebook(browser, server)) as notebook:
            rate = playing_rate(notebook.show(EXPLORER))
        with closing(Notebook(browser, server)) as notebook:
            notebook.open(GALLERY)
            return rate, run_all(notebook)


def run_all(notebook):
    seconds, _ = timed(partial(notebook.command, "notebook:run-all-cells"))
    expect(notebook.page.locator("[data-mime-type$='stderr']")).to_have_count(0)
    return seconds


def make_bare_twin(site):
    """JupyterLite's own console, preloading what it needs as the site does, but nothing of ours."""
    bare = shutil.copytree(site, site.with_name("bare"), copy_function=os.link)
    config = json.loads((site / "jupyter-lite.json").read_bytes())
    options = config["jupyter-config-data"]
    ours = ("aether", "anywidget", "psygnal", "tqdm")
    [kernel] = options["litePluginSettings"].values()
    for listed in (options["federated_extensions"], kernel["loadPyodideOptions"]["packages"]):
        listed[:] = [item for item in listed if not any(name in str(item) for name in ours)]
    console = json.loads((site / "repl/jupyter-lite.json").read_bytes())
    del console["jupyter-config-data"]["disabledExtensions"]
    for name, content in (("jupyter-lite.json", config), ("repl/jupyter-lite.json", console)):
        (bare / name).unlink()
        (bare / name).write_text(json.dumps(content))


def first_frames(new_visitor, host):
    def visit_ours(page):
        page.goto(host.url())
        front_panel(page).expect_step(400)

    def visit_bare(page):
        address = host.url(f"repl/index.html?kernel=python&code={quote(BARE)}")
        page.goto(address.replace(f"/{Path(SUB_PATH).name}/", "/bare/"))
        expect(page.get_by_role("button", name="Live")).to_be_visible()

    def visit(context, open_page):
        host.sent.clear()
        with closing(context.new_page()) as page:
            return timed(partial(open_page, page))[0], sum(host.sent.values()) / 1e6

    bare, first = [], []
    for _ in range(3):
        with new_visitor() as context:
            bare.append(visit(context, visit_bare))
        with new_visitor() as context:
            first.append(visit(context, visit_ours))
            second = visit(context, visit_ours)
    (theirs, their_bytes), (ours, our_bytes) = map(statistics.median_low, (bare, first))
    detail = f"{ours:.1f} s; a bare page {theirs:.1f} s"
    yield Result("From the front page to a live frame", detail, ours / theirs, at_most=1.5)
    yield Result(
        "Downloaded on a first visit", f"a bare page {their_bytes:.1f} MB", our_bytes, " MB"
    )
    yield Result("Downloaded on a second visit", f"live after {second[0]:.1f} s", second[1], " MB")


def answer_times(notebook):
    notebook.run_code('explorer = aw.Explorer("aether", 10**18); explorer.speed = 60_000; explorer')
    panel = notebook.panel()
    for start, stop in (("Play", "Pause"), ("Jump to the end", "Cancel")):
        waits = []
        for _ in range(5):
            panel.press(start)
            time.sleep(2)
            waits.append(panel.button(stop).evaluate(ANSWER_TIME))
        yield Result(f"{stop} during Aether 10^18", "worst of 5", max(waits), " s", at_most=0.3)
