"""Works a panel's controls as a front end would."""

import io
import re
import time

import numpy as np
from PIL import Image

from aether_widgets._drawing.frames import Painter
from aether_widgets._drawing.scenes import make_scene


def settle(panel):
    assert panel._player.wait_until_idle(timeout=120)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def section(explorer, title):
    sections = explorer._sections
    sections.box.selected_index = sections.box.titles.index(title)
    return sections.built[title]


def send(explorer, **message):
    explorer._display.screen._handle_custom_msg(message, [])


def text_of(widget):
    return " ".join(re.sub(r"<[^>]+>", " ", widget.value).split())


def assert_shows(explorer, grid):
    """The picture, the label, the slider and `grid` all agree with this grid."""
    assert explorer.grid == grid
    assert explorer.step == explorer.grid.step == explorer._transport.slider.value == grid.step
    status = text_of(explorer._display.status)
    assert status.startswith(f"Step {grid.step:,} ")
    assert status.endswith(f"total {grid.total:,} peak {grid.peak:,} width {grid.width:,}")
    scene = explorer._player.shown.scenes[0]
    expected = Painter().paint(make_scene(grid, scene.view, scene.window)).picture
    shown = Image.open(io.BytesIO(explorer._display.screen.frame["png"]))
    assert np.array_equal(shown.convert("RGB"), expected.convert("RGB"))
