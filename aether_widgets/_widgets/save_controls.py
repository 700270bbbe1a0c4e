"""The folded section for downloads, and the line of Python that recreates the picture."""

import tempfile
from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path

import ipywidgets as widgets

from aether_widgets._drawing.images import save_image
from aether_widgets._drawing.movies import save_movie
from aether_widgets._files.grids import write_grid
from aether_widgets._widgets.binding import Part, row, styled
from aether_widgets._widgets.front_end import Screen
from aether_widgets._widgets.player import Player
from aether_widgets._widgets.shown import Shown
from aether_widgets._widgets.world import World

_BARE_PIXELS = 1500


def _figure(shown: Shown, path: Path) -> None:
    save_image(shown.scenes[0].grid, path, **shown.request.view.options())


def _bare_image(shown: Shown, path: Path) -> None:
    scene = shown.scenes[0]
    pixels = max(1, _BARE_PIXELS // max(scene.values.shape))
    save_image(scene.grid, path, cell_pixels=pixels, **scene.view.options())


def _movie(shown: Shown, path: Path) -> None:
    request = shown.request
    save_movie(request.runs[0], path, request.step or None, **request.view.options())


def _values(shown: Shown, path: Path) -> None:
    scene = shown.scenes[0]
    is_whole = scene.grid.dims <= 2
    write_grid(scene.grid if is_whole else scene.section.values(scene.grid._cells), path)


# What the menu says: the file's name, and what writes it
DOWNLOADS: dict[str, tuple[str, Callable[[Shown, Path], None]]] = {
    "Figure (PNG)": ("{rule}-step-{step}.png", _figure),
    "Figure (SVG)": ("{rule}-step-{step}.svg", _figure),
    "Figure (PDF)": ("{rule}-step-{step}.pdf", _figure),
    "Cells only (PNG)": ("{rule}-step-{step}-cells.png", _bare_image),
    "Movie (GIF)": ("{rule}.gif", _movie),
    "Movie (MP4)": ("{rule}.mp4", _movie),
    "Movie (web page)": ("{rule}.html", _movie),
    "Values (CSV)": ("{rule}-step-{step}.csv", _values),
    "The run, for aw.load": ("aether.run", lambda shown, path: shown.request.runs[0].save(path)),
}


class SaveSection(Part):
    def __init__(self, player: Player, world: World, screen: Screen) -> None:
        super().__init__(player)
        self._world, self._screen, self._errand = world, screen, player.make_errand()
        self.kind = widgets.Dropdown(options=list(DOWNLOADS), tooltip="What to download")
        self.download = self.button(self._start, "Download", icon="download")
        hint = "A movie ends at this step; from step 0 it covers the whole run."
        self.code = widgets.HTML()
        self.box = widgets.VBox(
            [row(self.kind, self.download), styled(widgets.HTML(hint), "hint"), self.code]
        )
        self.listen()

    def update(self) -> None:
        if not self.player.playing:
            code = f'<code class="aw-code">{escape(self._world.code())}</code>'
            self.code.value = f"To see this again:{code}"

    def _start(self) -> None:
        self.player.stop()
        self._errand.start(partial(self._send, self.kind.value, self.player.shown))

    def _send(self, kind: str, shown: Shown) -> None:
        pattern, write = DOWNLOADS[kind]
        rule = shown.request.runs[0].rule
        name = pattern.format(
            rule=rule if isinstance(rule, str) else "custom", step=shown.request.step
        )
        with tempfile.TemporaryDirectory() as folder:
            write(shown, Path(folder, name))
            self._screen.download(name, Path(folder, name).read_bytes())
