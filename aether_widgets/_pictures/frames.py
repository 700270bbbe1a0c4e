"""Lays out a frame of the panel or of a movie: the cells, with axes and a colour bar around them.

Matplotlib's own axes and text would take ten times as long as the cells do. So `imshow` colours
only the cells, and the rest is lines and labels.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from aether_widgets._engine.storage.integers import Array
from aether_widgets._pictures import hexagons
from aether_widgets._pictures.colours import choose_colormap, wants_dark_ink
from aether_widgets._pictures.labels import fit_numbers, font_to_fit, number_labels, round_numbers
from aether_widgets._pictures.projections import AREA, Flat, Hexagons
from aether_widgets._pictures.resampling import bands_of, resized
from aether_widgets._pictures.scenes import Scene, SolidScene

# Black and white lie on cells. The others lie on the page, and so follow its theme.
Tone = Literal["ink", "muted", "faint", "black", "white"]

# In pixels, at a scale of 1
_LEFT, _RIGHT, _TOP, _BOTTOM, _TITLE = 56, 72, 10, 38, 28
_LEGEND = 30  # more on the right of a titled frame, which must name any states itself
_FONT, _TITLE_FONT, _SUBTITLE_FONT = 13, 16, 12
_LEAST_FILLED = 0.88
_RULED_CELL = 16  # from this size on, cells are ruled and empty ones are left blank
_RULE_GREYS = 200, 70  # between hexagons, on a light page and on a dark one
_TICK_SPACING = 52
_BAR_GAP = _BAR_WIDTH = 10
_BEHIND_A_SOLID = 104, 108, 118, 255  # on a dark page, in which its darker colours would vanish
_LONGEST_NAME = 13  # in a legend
_SMALLEST_SCALE, _LARGEST_SCALE = 0.75, 1.6
_LEAST_AREA, _MOST_AREA = 100, 2400
_WIDEST_STRIDE_NAMED = 16  # beyond it, long step numbers need the room of the axis's name


class Rectangle(NamedTuple):
    """In pixels from the frame's top left corner."""

    left: int
    top: int
    width: int
    height: int


class Tile(NamedTuple):
    """RGBA pixels, stretched over a rectangle without smoothing."""

    colours: Array
    place: Rectangle


class Line(NamedTuple):
    """A thin, filled rectangle."""

    place: Rectangle
    tone: Tone


class Label(NamedTuple):
    """Text, centred on `y`."""

    text: str
    x: int
    y: int
    size: int
    tone: Tone = "ink"
    anchor: Literal["start", "middle", "end"] = "middle"
    is_turned: bool = False


@dataclass(frozen=True)
class Frame:
    """One picture of a scene, drawn in the order of these fields."""

    size: tuple[int, int]
    cells: Tile
    colour_bar: Tile | None
    lines: list[Line]
    labels: list[Label]
    has_numbers: bool

    @property
    def tiles(self) -> list[Tile]:
        return [self.cells, *filter(None, [self.colour_bar])]


@dataclass(frozen=True)
class FrameSize:
    """`area` is the pixels across the cells, and `scale` enlarges lettering and margins."""

    area: int = AREA
    scale: float = 1
    is_titled: bool = False

    @classmethod
    def fitting(cls, width: int, height: int, density: float) -> Self:
        """The largest that fits a space in CSS pixels, each of which is `density` real ones."""
        usual_width, usual_height = cls().pixels
        room = min(width / usual_width, height / usual_height)
        # Lettering changes less than the cells do, so that it stays legible and modest.
        scale = density * min(max(room**0.6, _SMALLEST_SCALE), _LARGEST_SCALE)
        margin_width, margin_height = cls(0, scale).pixels
        area = int(min(width * density - margin_width, height * density - margin_height))
        return cls(min(max(area, _LEAST_AREA), _MOST_AREA), scale)

    @property
    def cell_space(self) -> Rectangle:
        top = self.scaled(_TOP + (_TITLE if self.is_titled else 0))
        return Rectangle(self.scaled(_LEFT), top, self.area, self.area)

    @property
    def pixels(self) -> tuple[int, int]:
        left, top, width, height = self.cell_space
        right = self.scaled(_RIGHT + _LEGEND * self.is_titled)
        return left + width + right, top + height + self.scaled(_BOTTOM)

    def scaled(self, length: float) -> int:
        return max(1, round(length * self.scale))


class Painter:
    """Makes frames, reusing one `imshow` image for all of them."""

    def __init__(self) -> None:
        self._image = CellImage()

    def paint(
        self, scene: Scene, size: FrameSize, dark: bool = False, has_bar: bool = True
    ) -> Frame:
        window, space = scene.window, size.cell_space
        cell_pixels = size.area // window.span
        is_small = cell_pixels * window.span < _LEAST_FILLED * size.area
        if is_small and cell_pixels < size.scaled(_RULED_CELL):
            cell_pixels = 0  # it is better large, though its cells then differ by a pixel
        is_ruled = cell_pixels >= size.scaled(_RULED_CELL)
        is_hexagonal, of_cells = isinstance(scene.projection, Hexagons), None
        if isinstance(scene, SolidScene):
            width = height = size.area
            colours = scene.colours(dark)
            if dark:
                colours[colours[..., 3] == 0] = _BEHIND_A_SOLID
        elif is_hexagonal:
            pitch = size.area / max(hexagons.extent_of(window))
            width, height = hexagons.pixels_across(window, pitch)
            cell_pixels, is_ruled = int(pitch), pitch >= size.scaled(_RULED_CELL)
            of_cells = self._image.colours(scene, is_ruled, dark)
            colours = _honeycomb(
                scene, of_cells, (width, height), _RULE_GREYS[dark] if is_ruled else None
            )
        elif cell_pixels:
            width, height = window.columns * cell_pixels, window.rows * cell_pixels
            colours = self._image.colours(scene, is_ruled, dark)
        else:
            width, height = _fitted_size(scene, size.area)
            colours = resized(_colours_of_many(scene, dark), (width, height))
        left, top = space.left + (size.area - width) // 2, space.top + (size.area - height) // 2
        cells = Tile(colours, Rectangle(left, top, width, height))
        bar_left = space.left + size.area + size.scaled(_BAR_GAP)
        bar_height = size.area if size.is_titled else max(height, size.area // 2)
        bar_top = space.top + (size.area - bar_height) // 2
        bar_place = Rectangle(bar_left, bar_top, size.scaled(_BAR_WIDTH), bar_height)
        behind = Tile(colours if of_cells is None else of_cells, cells.place)
        numbers = list(_numbers(scene, behind, size)) if is_ruled else []
        marks = [
            *(_rules(cells.place, cell_pixels, size) if is_ruled and not is_hexagonal else ()),
            *(() if scene.view.solid else _outline(cells.place, size)),
            *(_outline(bar_place, size) if has_bar else ()),
            *_axis_ticks(scene, cells.place, size),
            *(_bar_ticks(scene, bar_place, size) if has_bar else ()),
            *(_titles(scene, size) if size.is_titled else ()),
            *numbers,
        ]
        lines = [mark for mark in marks if isinstance(mark, Line)]
        labels = [mark for mark in marks if isinstance(mark, Label)]
        bar = Tile(_bar_colours(scene, dark), bar_place) if has_bar else None
        return Frame(size.pixels, cells, bar, lines, labels, has_numbers=bool(numbers))


def _honeycomb(scene: Scene, colours: Array, size: tuple[int, int], border: int | None) -> Array:
    """Pixels of a (width, height), from a colour for each cell."""
    window = scene.window
    if size[0] < hexagons.SMALLEST_HEXAGON * window.columns:
        return resized(hexagons.as_hexagons(colours, hexagons.pixel_map(window, None)), size)
    places = hexagons.pixel_map(window, size)
    if scene.hidden is not None:  # so that what lies beyond a finite grid gets no borders
        places = np.where(np.append(scene.hidden, True).take(places), scene.hidden.size, places)
    return hexagons.as_hexagons(colours, places, border)


def _fitted_size(scene: Scene, area: int) -> tuple[int, int]:
    window = scene.window
    if not scene.projection.both_axes_are_space:
        return area, min(window.rows, area)
    width, height = (max(1, side * area // window.span) for side in (window.columns, window.rows))
    return width, height


def _rules(place: Rectangle, cell_pixels: int, size: FrameSize) -> Iterator[Line]:
    left, top, width, height = place
    for x in range(left + cell_pixels, left + width, cell_pixels):
        yield Line(Rectangle(x, top, size.scaled(1), height), "faint")
    for y in range(top + cell_pixels, top + height, cell_pixels):
        yield Line(Rectangle(left, y, width, size.scaled(1)), "faint")


def _outline(place: Rectangle, size: FrameSize) -> Iterator[Line]:
    (left, top, width, height), thin = place, size.scaled(1)
    for y in (top - thin, top + height):
        yield Line(Rectangle(left - thin, y, width + 2 * thin, thin), "muted")
    for x in (left - thin, left + width):
        yield Line(Rectangle(x, top, thin, height), "muted")


def _axis_ticks(scene: Scene, place: Rectangle, size: FrameSize) -> Iterator[Line | Label]:
    if not isinstance(scene.projection, Flat):
        return
    (left, top, width, height), window, scaled = place, scene.window, size.scaled
    bottom, font = top + height, scaled(_FONT)

    last = window.left + window.columns - 1
    offsets = round_numbers(window.left, last, max(1, width // scaled(_TICK_SPACING)))
    for offset, text in zip(offsets, number_labels(offsets), strict=True):
        x = left + int(scene.projection.middle_of(-window.top, offset - window.left)[0] * width)
        yield Line(Rectangle(x, bottom, scaled(1), scaled(5)), "muted")
        yield Label(text, x, bottom + scaled(13), font)

    side_name, bottom_name = scene.projection.axis_names
    yield Label(bottom_name, left + width // 2, bottom + scaled(29), font)
    if scene.is_one_line:
        return

    last = window.top + (window.rows - 1) * window.stride
    offsets = round_numbers(window.top, last, max(1, height // scaled(_TICK_SPACING)))
    for offset, text in zip(offsets, number_labels(offsets), strict=True):
        y = top + int(
            scene.projection.middle_of((offset - window.top) / window.stride, 0)[1] * height
        )
        yield Line(Rectangle(left - scaled(5), y, scaled(5), scaled(1)), "muted")
        yield Label(text, left - scaled(8), y, font, anchor="end")
    if window.stride <= _WIDEST_STRIDE_NAMED:
        yield Label(side_name, left - scaled(48), top + height // 2, font, is_turned=True)


def _bar_colours(scene: Scene, dark: bool) -> Array:
    """From the top. A legend has one patch for each category."""
    colormap = choose_colormap(scene.view, scene.scale, dark)
    fractions = np.linspace(1, 0, len(scene.scale.categories) or colormap.N)
    colours: Array = colormap(fractions[:, np.newaxis], bytes=True)
    return colours


def _bar_ticks(scene: Scene, place: Rectangle, size: FrameSize) -> Iterator[Line | Label]:
    (left, top, width, height), scale, scaled = place, scene.scale, size.scaled
    shades, texts = zip(*scale.ticks(), strict=True)
    fractions = scale.fractions(np.array(shades))
    if count := len(scale.categories):
        texts = tuple(
            text if len(text) <= _LONGEST_NAME else f"{text[: _LONGEST_NAME - 1]}…"
            for text in texts
        )
        fractions = (np.array(shades) - scale.low + 0.5) / count
    room = size.pixels[0] - left - width - scaled(7)
    font = min(font_to_fit(text, room, scaled(_FONT)) for text in texts)
    for fraction, text in zip(fractions, texts, strict=True):
        y = top + round((1 - fraction) * (height - 1))
        yield Line(Rectangle(left + width, y, scaled(5), scaled(1)), "muted")
        yield Label(text, left + width + scaled(7), y, font, anchor="start")
    if scale.note:
        yield Label(scale.note, left, top + height + scaled(22), scaled(_FONT), anchor="start")


def _titles(scene: Scene, size: FrameSize) -> Iterator[Label]:
    width, _ = size.pixels
    lines = [(scene.title, 11, _TITLE_FONT), (scene.subtitle, 28, _SUBTITLE_FONT)]
    if not scene.subtitle:
        lines = [(scene.title, 18, _TITLE_FONT)]
    for text, y, font in lines:
        fitted = font_to_fit(text, width - size.scaled(8), size.scaled(font))
        yield Label(text, width // 2, size.scaled(y), fitted)


def _numbers(scene: Scene, cells: Tile, size: FrameSize) -> Iterator[Label]:
    left, top, width, height = cells.place
    pixels, numbered = width // scene.window.columns, scene.numbered()
    values = scene.numbers[numbered].tolist()
    fitted = fit_numbers(list(set(values)), pixels / size.scale)
    if not fitted:
        return
    texts, font = fitted
    places = np.argwhere(numbered).tolist()
    dark_ink = wants_dark_ink(cells.colours[numbered][:, :3] / 255)
    for (row, column), value, is_dark in zip(places, values, dark_ink, strict=True):
        across, down = scene.projection.middle_of(row, column)
        x, y = left + math.ceil(across * width - 1e-6), top + math.ceil(down * height - 1e-6)
        yield Label(texts[value], x, y, size.scaled(font), "black" if is_dark else "white")


class CellImage:
    """One `imshow` image on a bare canvas, which gets each scene's data, norm and colormap."""

    def __init__(self) -> None:
        self._canvas = FigureCanvasAgg(Figure(dpi=1))  # so that an inch is a pixel
        self._axes = self._canvas.figure.add_axes((0, 0, 1, 1))
        self._image = self._axes.imshow(
            [[0.0]],
            extent=(0, 1, 1, 0),
            origin="upper",
            aspect="auto",
            interpolation="nearest",
            interpolation_stage="data",
        )

    def colours(self, scene: Scene, is_ruled: bool = False, dark: bool = False) -> Array:
        """RGBA, with one pixel for each cell. Blank cells are transparent."""
        if isinstance(scene, SolidScene):
            return scene.colours(dark)
        data = scene.image_data(is_ruled)
        if np.ma.isMaskedArray(data):
            return self._draw(scene, data, dark)
        # A pattern often fills a quarter of its window. One ring of the rest tells its colour.
        (top, bottom), (left, right) = margins = _plain_margins(data)
        core = self._draw(scene, data[top : len(data) - bottom, left : data.shape[1] - right], dark)
        pixels = np.pad(core.view(np.uint32)[..., 0], margins, mode="edge")
        return pixels[..., np.newaxis].view(np.uint8)

    def _draw(self, scene: Scene, data: Array, dark: bool) -> Array:
        height, width = data.shape
        self._canvas.figure.set_size_inches(width, height)
        self._image.set(data=data, **scene.image_style(dark))
        renderer = self._canvas.get_renderer()
        renderer.clear()
        self._image.draw(renderer)
        return np.array(renderer.buffer_rgba())


def _plain_margins(data: Array) -> list[tuple[int, int]]:
    """For each axis, the lines at either end that only repeat the corner's value, less one."""
    differs = data != data[0, 0]
    lines = (differs.any(axis=1), differs.any(axis=0))
    return [
        (max(int(line.argmax()) - 1, 0), max(int(line[::-1].argmax()) - 1, 0)) for line in lines
    ]


def _colours_of_many(scene: Scene, dark: bool) -> Array:
    """Like `CellImage.colours`, for more cells than `imshow` could colour in a frame's time."""
    colormap = choose_colormap(scene.view, scene.scale, dark)
    palette = colormap(np.arange(colormap.N), bytes=True).view(np.uint32)[:, 0]
    pixels = np.empty(scene.numbers.shape, np.uint32)
    for rows in bands_of(len(pixels)):
        fractions = scene.scale.fractions(scene.shades(precise=False, rows=rows))
        palette.take((fractions * colormap.N).astype(np.int32), mode="clip", out=pixels[rows])
    if scene.hidden is not None:
        pixels[scene.hidden] = 0
    return pixels[..., np.newaxis].view(np.uint8)
