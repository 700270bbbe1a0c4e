"""Frames for the panel and for movies, fast enough to play.

One `imshow` image is made once and given new data for each frame. It draws palette entries rather
than colours, one pixel for each cell, and the result is enlarged by a whole factor. The labels
around it are stamped from cached lettering.
"""

import io
from dataclasses import dataclass

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from aether_widgets._drawing import palettes
from aether_widgets._drawing.colours import (
    choose_colormap,
    round_numbers,
    short_label,
    wants_dark_ink,
)
from aether_widgets._drawing.lettering import fit_numbers, ink
from aether_widgets._drawing.palettes import FAINT, INK, MUTED, PAPER
from aether_widgets._drawing.scenes import Scene, make_scene
from aether_widgets._drawing.view import View
from aether_widgets._drawing.windows import AREA, choose_window
from aether_widgets._engine.grid import Grid
from aether_widgets._engine.integers import Array

RULED_PIXELS = 16  # from this size on, cells are ruled and empty ones are left blank
_LEFT, _RIGHT, _TOP, _BOTTOM, _TITLE = 58, 100, 10, 38, 28
_FONT, _TITLE_FONT = 13, 17


@dataclass(frozen=True)
class Frame:
    picture: Image.Image
    box: tuple[int, int, int, int]  # left, top, width and height of the cells

    def png(self) -> bytes:
        file = io.BytesIO()
        self.picture.save(file, "PNG", compress_level=1)
        return file.getvalue()


class Painter:
    """Every frame from one painter has the same size."""

    def __init__(self, area: int = AREA, titled: bool = False) -> None:
        self.area, self._titled = area, titled
        self._top = _TOP + _TITLE * titled
        self.size = _LEFT + area + _RIGHT, self._top + area + _BOTTOM
        self._canvas = FigureCanvasAgg(Figure(figsize=(area, area), dpi=1))
        self._axes = self._canvas.figure.add_axes((0, 0, 1, 1))
        self._image = self._axes.imshow(
            [[0.0]],
            cmap=palettes.ENTRY_MAP,
            vmin=0,
            vmax=1,
            interpolation="nearest",
            interpolation_stage="data",
            origin="upper",
            aspect="auto",
        )
        self._axes.set(xlim=(0, area), ylim=(area, 0), autoscale_on=False)

    def paint(self, scene: Scene, dark: bool = False) -> Frame:
        rows, columns = scene.values.shape
        pixels = self.area // max(rows, columns)
        width, height = (columns * pixels, rows * pixels) if pixels else self._shrunk_size(scene)
        indices = self._imshow(palettes.fractions_of(scene, None if pixels else (width, height)))
        if pixels >= RULED_PIXELS:
            indices[scene.unmasked == 0] = PAPER

        sheet = np.full(self.size[::-1], PAPER, np.uint8)
        left, top = _LEFT + (self.area - width) // 2, self._top + (self.area - height) // 2
        sheet[top - 1 : top + height + 1, left - 1 : left + width + 1] = MUTED
        cells = sheet[top : top + height, left : left + width]
        cells[:] = indices.repeat(pixels, axis=1).repeat(pixels, axis=0) if pixels else indices
        if pixels >= RULED_PIXELS:
            cells[pixels::pixels] = cells[:, pixels::pixels] = FAINT
        box = left, top, width, height
        _label_axes(sheet, scene, box)
        self._add_colour_bar(sheet, scene)
        if self._titled:
            _stamp(sheet, ink(scene.title[:60], _TITLE_FONT), _LEFT + self.area // 2, _TOP + 8)

        palette = palettes.make_palette(choose_colormap(scene.view, scene.scale, dark), dark)
        picture = palettes.paletted(sheet, palette)
        if pixels >= RULED_PIXELS:
            picture = _with_numbers(picture, scene, palette[indices], box)
        return Frame(picture, box)

    def _shrunk_size(self, scene: Scene) -> tuple[int, int]:
        rows, columns = scene.values.shape
        if scene.grid.dims == 1:
            return self.area, min(rows, self.area)
        longest = max(rows, columns)
        return max(1, columns * self.area // longest), max(1, rows * self.area // longest)

    def _imshow(self, fractions: Array) -> Array:
        height, width = fractions.shape
        self._image.set_data(fractions)
        self._image.set_extent((0, width, height, 0))
        self._axes.draw_artist(self._image)
        return np.array(self._canvas.buffer_rgba())[:height, :width, 0]

    def _add_colour_bar(self, sheet: Array, scene: Scene) -> None:
        left, top, height, scale = _LEFT + self.area + 14, self._top, self.area, scene.scale
        fractions = np.linspace(1, 0, height)
        ticks = scale.ticks()
        places = scale.fractions(np.array([shade for shade, _ in ticks]))
        if count := len(scale.categories):  # one patch of colour for each
            fractions = np.minimum(np.floor(fractions * count), count - 1) / (count - 1)
            places = (np.arange(count) + 0.5) / count
        sheet[top - 1 : top + height + 1, left - 1 : left + 15] = MUTED
        sheet[top : top + height, left : left + 14] = palettes.entries(fractions)[:, np.newaxis]
        for place, (_, label) in zip(places, ticks, strict=True):
            y = top + round((1 - place) * (height - 1))
            sheet[y, left + 15 : left + 19] = MUTED
            _stamp(sheet, ink(label, _FONT), left + 22, y, align=0)


def still_picture(grid: Grid) -> bytes:
    view = View()
    return Painter(titled=True).paint(make_scene(grid, view, choose_window(grid, view))).png()


def _label_axes(sheet: Array, scene: Scene, box: tuple[int, int, int, int]) -> None:
    left, top, width, height = box
    window, (side_name, bottom_name) = scene.window, scene.axis_names
    last = window.left + window.columns - 1
    for value in round_numbers(window.left, last, max(1, width // 52)):
        x = left + int((value - window.left + 0.5) * width / window.columns)
        sheet[top + height : top + height + 5, x] = MUTED
        _stamp(sheet, ink(short_label(value), _FONT), x, top + height + 13)
    last = window.top + (window.rows - 1) * window.stride
    for value in round_numbers(window.top, last, max(1, height // 52)):
        y = top + int(((value - window.top) / window.stride + 0.5) * height / window.rows)
        sheet[y, left - 5 : left] = MUTED
        _stamp(sheet, ink(short_label(value), _FONT), left - 8, y, align=1)
    _stamp(sheet, ink(bottom_name, _FONT), left + width // 2, top + height + 29)
    if scene.grid.dims > 1 or window.stride < 32:  # long step numbers need the room
        _stamp(sheet, np.rot90(ink(side_name, _FONT)), left - 51, top + height // 2)


def _stamp(sheet: Array, coverage: Array, x: int, y: int, align: float = 0.5) -> None:
    """Writes on the paper, centred on `y`. `align` is 0 for left, 1 for right."""
    height, width = coverage.shape
    top = max(0, y - height // 2)
    left = max(0, min(x - int(width * align), sheet.shape[1] - width))
    target = sheet[top : top + height, left : left + width]
    shade = coverage[: target.shape[0], : target.shape[1]] // (256 // (INK - PAPER))
    np.copyto(target, PAPER + shade, where=shade > 0)


def _with_numbers(
    picture: Image.Image, scene: Scene, colours: Array, box: tuple[int, int, int, int]
) -> Image.Image:
    left, top, width, _ = box
    pixels, numbered = width // scene.window.columns, scene.numbered()
    values = scene.values[numbered].tolist()
    fitted = fit_numbers(list(set(values)), pixels)
    if not fitted:
        return picture
    texts, size = fitted
    marks = {value: Image.fromarray(ink(text, size)) for value, text in texts.items()}
    picture = picture.convert("RGB")  # smooth digits on any colour need more than a palette
    dark_ink = wants_dark_ink(colours[numbered] / 255)
    for (row, column), value, is_dark in zip(np.argwhere(numbered), values, dark_ink, strict=True):
        mark = marks[value]
        x = left + column * pixels + (pixels - mark.width + 1) // 2
        y = top + row * pixels + (pixels - mark.height + 1) // 2
        picture.paste((0, 0, 0) if is_dark else (255, 255, 255), (int(x), int(y)), mark)
    return picture
