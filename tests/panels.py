"""Works a panel's controls as a front end would, finding each by what a person sees."""

import html
import io
import re

import numpy as np
from PIL import Image

import aether_widgets as aw
from aether_widgets._pictures.encoding import frame_svg
from aether_widgets._pictures.frames import FrameSize, Painter
from aether_widgets._pictures.projections import Window
from aether_widgets._rules.catalogue import find_rule
from tests.picture_check import assert_coloured_by_number
from tests.scenes import scene_in


def text_in(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def parts(widget, hidden_too=False):
    if hidden_too or widget.layout.display != "none":
        yield widget
        for child in getattr(widget, "children", ()):
            yield from parts(child, hidden_too)


class Hands:
    def __init__(self, panel):
        self.panel, self.downloads = panel, {}
        self.part("PanelScript").send = self._receive

    def part(self, name):
        """By its label, its tooltip, its style class, or else its type."""
        for widget in parts(self.panel, hidden_too=True):
            labels = getattr(widget, "description", None), widget.tooltip, type(widget).__name__
            is_slider = name == "Step" and "aw-slider" in widget._dom_classes
            if (name in labels and not is_slider) or name in widget._dom_classes:
                return widget
        raise LookupError(name)

    def parts(self):
        return parts(self.panel)

    def can_see(self, name):
        return any(getattr(part, "description", None) == name for part in parts(self.panel))

    def press(self, name):
        self.part(name).click()

    def set(self, name, value):
        if type(self.part(name)).__name__ == "Entry":
            self.send("typed", name, text=value)
        else:
            self.part(name).value = value

    def unfold(self, *titles):
        for title in titles:
            self.press(title)
        return self

    def send(self, kind, to="Screen", content=None, **message):
        buffers = [] if content is None else [memoryview(content)]
        self.part(to)._handle_custom_msg({"type": kind, **message}, buffers)

    def check_entries(self, entries):
        """Tells a prediction what the notebook holds once Check has been pressed."""
        record = {"kind": "prediction", "entries": entries, "checked": entries}
        answers = {self.sheet["name"]: record | {"revealed": False, "tries": [entries]}}
        self.send("records", "Sheet", answers=answers, areStored=True)

    @property
    def sheet(self):
        return self.part("Sheet").sheet

    def upload(self, name, content, size=None):
        limit, size = self.part("Upload").limits["grid"], size or len(content)
        self.send("file", "Upload", content, name=name, size=size, limit=limit, part=0, parts=1)

    def words(self, name=None):
        """All the text that can be seen in one part, or in the whole panel."""
        root = self.part(name) if name else self.panel
        shown = (part.value for part in parts(root) if type(part).__name__ == "HTML")
        return text_in(" ".join(shown))

    @property
    def problem(self):
        shown = (part.value for part in parts(self.panel) if type(part).__name__ == "HTML")
        return text_in(" ".join(value for value in shown if "aw-problem" in value))

    @property
    def frame(self):
        return self.part("Screen").frame

    @property
    def captions(self):
        return [caption["text"] for caption in self.frame["captions"]]

    def cell_colours(self):
        return self._tile(0)

    def _tile(self, number):
        picture = Image.open(io.BytesIO(self.frame["tiles"][number]["png"]))
        return np.asarray(picture.convert("RGBA"))

    def point_at(self, row, column):
        (left, top, width, _), window = self.frame["tiles"][0]["place"], self.frame["window"]
        side = width / window["columns"]
        self.send("hover", at=[left + (column + 0.5) * side, top + (row + 0.5) * side])

    def click(self, row, column):
        """By the row and column of the picture, from its top left corner."""
        self.send("click", at=self._axis_numbers(row, column))

    def paint(self, row, column, first=True):
        self.send("paint", places=[self._axis_numbers(row, column)], first=first)

    def _axis_numbers(self, row, column):
        window = Window(**self.frame["window"])
        return [window.top + row * window.stride, window.left + column]

    def assert_shows(self, grid):
        """The picture, the label, the slider and `grid` all agree with this grid."""
        explorer = self.panel
        assert explorer.grid == grid
        assert explorer.step == explorer.grid.step == self.part("aw-slider").value == grid.step
        status = self.words("aw-status")
        assert status.startswith(f"Step {grid.step:,} ")
        peak = "" if find_rule(explorer.rule).states.size == 2 else f"peak {grid.peak:,} "
        assert status.endswith(f"total {grid.total:,} {peak}width {grid.width:,}")
        assert f"step {grid.step:,}" in self.frame["label"]
        colours, window, run = self.cell_colours(), self.frame["window"], explorer.run
        if colours.shape[:2] == (window["rows"], window["columns"]):  # or cells are averaged
            fresh = aw.Run(run.rule, run.seed, run.dims, edges=run.edges, shape=run.shape)
            bar, view = self._tile(1), explorer.view
            assert_coloured_by_number(colours, bar, window, fresh, grid.step, view)
        # Nothing in the frame is left over from an earlier one.
        redrawn = Painter().paint(scene_in(Window(**window), grid, explorer.view), FrameSize())
        assert np.array_equal(colours, redrawn.cells.colours)
        assert self.frame["marks"] == frame_svg(redrawn)

    def _receive(self, message, buffers=None):
        if message["type"] == "download":
            self.downloads[message["name"]] = buffers[0]
