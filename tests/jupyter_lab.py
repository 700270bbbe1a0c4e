"""Starts real JupyterLab on loopback and drives it in Chromium. The benchmark uses this too.

AETHER_TEST_PYTHON names another environment's Python to serve from, such as one with the wheel.
"""

import itertools
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import nbformat
import psutil
from playwright.sync_api import expect, sync_playwright

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_MS = int(os.environ.get("AETHER_TEST_PATIENCE_MS", 150_000))
expect.set_options(timeout=PATIENCE_MS)
_numbers = itertools.count()
PLACE_OF_CELL = """(canvas, [row, column]) => {
    const { place: [x, y, width], top, left, columns } = JSON.parse(canvas.dataset.cells);
    const [side, scale] = [width / columns, canvas.clientWidth / canvas.width];
    const along = (start, cells) => (start + (cells + 0.5) * side) * scale;
    return { x: along(x, column - left), y: along(y, row - top) };
}"""
FITS_ITS_ROOM = """canvas => {
    const width = canvas.closest(".aw-screen").clientWidth;
    const height = parseFloat(getComputedStyle(canvas.parentNode).maxHeight);
    const density = window.devicePixelRatio;
    const spare = [width - canvas.width / density, height - canvas.height / density];
    return canvas.dataset.cells && Math.abs(Math.min(...spare)) < 3;
}"""
SET_SOURCE = """([index, source]) => window.jupyterapp.shell.currentWidget.content.model.cells
    .get(index).sharedModel.setSource(source)"""

CLOSE_ALL = """() => {
    for (const widget of [...window.jupyterapp?.shell.widgets("main") ?? []]) widget.dispose();
}"""


def find_chromium():
    names = (os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, (shutil.which(name) for name in names if name)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)
        yield browser
        browser.close()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """`aether-widgets lab`, with its lessons and all its settings under `home`."""

    def __init__(self, home):
        self.folder, self.port, self.token = Path(home, "lessons"), free_port(), secrets.token_hex()
        settings = Path(home, "settings", "@jupyterlab", "apputils-extension")
        settings.mkdir(parents=True)
        (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
        places = {
            "JUPYTER_CONFIG_DIR": "config",
            "JUPYTER_RUNTIME_DIR": "runtime",
            "JUPYTERLAB_SETTINGS_DIR": "settings",
            "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
            "IPYTHONDIR": "ipython",
            "JUPYTER_DATA_DIR": "data",
        }
        command = [
            os.environ.get("AETHER_TEST_PYTHON", sys.executable),
            *("-m", "aether_widgets", "lab", "--folder", self.folder),
            *("--no-browser", "--allow-root", "--expose-app-in-browser", "--ip=127.0.0.1"),
            f"--port={self.port}",
            f"--IdentityProvider.token={self.token}",
            "--LabApp.extension_manager=readonly",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        ]
        self.log = Path(home, "server.log")
        environment = os.environ | {name: str(Path(home, part)) for name, part in places.items()}
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(command, cwd=home, env=environment, stderr=log)

    def __enter__(self):
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError):
                self.request("api/status")
                return self
            time.sleep(0.2)
        self.process.kill()
        raise RuntimeError(self.log.read_text(errors="replace"))

    def __exit__(self, *_):
        self.end_sessions()
        self.process.terminate()
        self.process.wait(30)

    def url(self, path="", port=None):
        joiner = "&" if "?" in path else "?"
        return f"http://127.0.0.1:{port or self.port}/{path}{joiner}token={self.token}"

    def request(self, path, method="GET"):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(urllib.request.Request(self.url(path), method=method)) as response:
            return json.loads(response.read() or "null")

    def end_sessions(self):
        for session in self.request("api/sessions"):
            self.request(f"api/sessions/{session['id']}", "DELETE")

    def write_notebook(self, *sources):
        name = f"scratch-{next(_numbers)}.ipynb"
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), self.folder / name)
        return name

    def notebook_url(self, name, port=None):
        """In a workspace of its own, so that no other notebook opens with it."""
        return self.url(f"lab/workspaces/w{next(_numbers)}/tree/{name}", port)

    def kernels(self):
        return psutil.Process(self.process.pid).children()


class Notebook:
    """A page of JupyterLab, the size of a small laptop's window."""

    def __init__(self, browser, server, size=(1366, 768), **options):
        self.server, self.name, self.is_loaded_and_empty = server, None, False
        self.page = browser.new_page(viewport={"width": size[0], "height": size[1]}, **options)
        self.page.set_default_timeout(PATIENCE_MS)

    def create(self, *sources, port=None):
        self.open(self.server.write_notebook(*sources), port)

    def open(self, name, port=None):
        self.name = name
        if self.is_loaded_and_empty and not port:
            self.command("docmanager:open", path=name)
        else:
            self.page.goto(self.server.notebook_url(name, port))
        self.is_loaded_and_empty = False
        self.wait_for_kernel()

    def wait_for_kernel(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
        )

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }",
            [name, arguments],
        )

    def set_source(self, index, source):
        self.page.evaluate(SET_SOURCE, [index, source])

    def run(self, index, wait=True):
        self.page.evaluate(
            "i => window.jupyterapp.shell.currentWidget.content.activeCellIndex = i", index
        )
        promise = "window.jupyterapp.commands.execute('notebook:run-cell')"
        self.page.evaluate(f"async () => {{ {'await' if wait else ''} {promise} }}")

    def save(self):
        """Returns the notebook as it then is on the disk."""
        self.command("docmanager:save")
        return nbformat.read(self.server.folder / self.name, 4)

    def reload(self):
        self.page.reload()
        self.wait_for_kernel()

    def restart(self):
        self.page.evaluate(
            "() => window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()"
        )
        self.wait_for_kernel()

    def reopen(self):
        """As after Close and Shut Down."""
        self.page.goto("about:blank")
        self.server.end_sessions()
        self.open(self.name)

    def set_theme(self, name):
        self.command("apputils:change-theme", theme=f"JupyterLab {name}")
        body = self.page.locator("body")
        expect(body).to_have_attribute("data-jp-theme-name", f"JupyterLab {name}")
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def scroll_to_top(self):
        """JupyterLab 4.4 hides the cells that are out of sight."""
        self.page.evaluate("window.jupyterapp.shell.currentWidget.content.scrollToItem(0, 'start')")

    def show(self, code, *later_cells, port=None):
        """Runs `code` in a new notebook, and returns the panel that it displays."""
        self.create(f"import aether_widgets as aw\n{code}", *later_cells, port=port)
        self.run(0)
        return self.panel()

    def panel(self, index=0):
        return Panel(self.page, self.page.locator(".aw-panel").nth(index))

    def output(self, index):
        return self.page.locator(".jp-CodeCell").nth(index).locator(".jp-OutputArea")

    def close_all(self):
        """Closes every notebook unsaved, and ends its kernel."""
        self.page.evaluate(CLOSE_ALL)
        self.server.end_sessions()
        self.is_loaded_and_empty = self.page.evaluate("'jupyterapp' in window")

    def close(self):
        self.page.close()
        self.server.end_sessions()


class Panel:
    def __init__(self, page, root):
        self.page, self.root = page, root
        self.canvas = root.locator("canvas").first
        self.status = root.locator(".aw-status").first
        self.problem = root.locator(".aw-problem").first

    def control(self, label):
        named = self.root.locator(
            ".widget-inline-hbox", has=self.page.locator(f'label:text-is("{label}")')
        )
        return named.locator("input, select, .noUi-handle").first

    def type(self, label, text):
        self.control(label).fill(text)
        self.control(label).press("Enter")

    def choose(self, label, option):
        self.control(label).select_option(label=option)

    def button(self, name):
        return self.root.locator(f'button:text-is("{name}"), button[title="{name}"]')

    def press(self, name):
        self.button(name).click()

    def unfold(self, title):
        self.press(title)

    def step(self):
        return int(self.root.locator("canvas[data-step]").first.get_attribute("data-step"))

    def expect_step(self, step):
        expect(self.canvas).to_have_attribute("data-step", str(step))
        expect(self.status.locator(".aw-count")).to_have_text(f"Step {step:,}")

    def expect_past(self, step):
        self._wait_for(f"canvas => +canvas.dataset.step > {step}")

    def drag(self, *fractions, slider=".aw-slider", moves=4):
        track = self.root.locator(f"{slider} .noUi-base").first
        track.locator(".noUi-handle").hover()
        box = track.bounding_box()
        self.page.mouse.down()
        for fraction in fractions:
            self.page.mouse.move(box["x"] + box["width"] * fraction, box["y"], steps=moves)
        self.page.mouse.up()

    def place(self, row, column):
        """Where a cell is on the canvas."""
        self.wait_until_still()
        return self.canvas.evaluate(PLACE_OF_CELL, [row, column])

    def wait_until_still(self):
        """The first frame is followed by one that is made for the room that there is."""
        self._wait_for(FITS_ITS_ROOM)

    def _wait_for(self, condition):
        canvas = self.canvas.element_handle()
        canvas.owner_frame().wait_for_function(condition, arg=canvas)

    def record_frames(self):
        """From now on, window.frames_ lists the time and step of each frame drawn."""
        self.canvas.evaluate(
            """canvas => {
                window.frames_ = [];
                const note = () => window.frames_.push([performance.now(), +canvas.dataset.step]);
                window.recorder_?.disconnect();
                window.recorder_ = new MutationObserver(note);
                window.recorder_.observe(canvas, {attributeFilter: ["data-step"]});
            }"""
        )

    def recorded_frames(self):
        return self.canvas.evaluate("() => window.frames_")
