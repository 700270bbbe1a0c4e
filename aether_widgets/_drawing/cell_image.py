"""Colours a scene's cells with `imshow`, fast enough to play."""

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from aether_widgets._drawing.scenes import Scene
from aether_widgets._engine import Array

# Floats for every cell at once would be the most memory that a frame takes. It must be even.
_ROWS_AT_A_TIME = 128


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
        data = scene.image_data(is_ruled)
        if np.ma.isMaskedArray(data):
            return self._draw(scene, data, dark)
        # A pattern often fills a quarter of its window. One ring of the rest tells its colour.
        (top, bottom), (left, right) = margins = _plain_margins(data)
        core = self._draw(scene, data[top : len(data) - bottom, left : data.shape[1] - right], dark)
        pixels = np.pad(core.view(np.uint32)[..., 0], margins, mode="edge")
        return pixels[..., np.newaxis].view(np.uint8)

    def shrunk_colours(self, scene: Scene, size: tuple[int, int], dark: bool = False) -> Array:
        """RGBA of a (width, height) with fewer pixels than there are cells."""
        data = scene.scale.shades_at(_shrunk_fractions(scene, size))
        if scene.hidden is not None:
            hidden = Image.fromarray(scene.hidden).resize(size, Image.Resampling.NEAREST)
            data = np.ma.masked_array(data, np.asarray(hidden))
        return self._draw(scene, data, dark)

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


def _shrunk_fractions(scene: Scene, size: tuple[int, int]) -> Array:
    """Averages 2x2 cells first. That cancels a checkerboard, which any resampling would alias."""
    (rows, columns), (width, height) = scene.numbers.shape, size
    bands = []
    for top in range(0, max(rows - 1, 1), _ROWS_AT_A_TIME):
        shades = scene.shades(precise=False, rows=slice(top, top + _ROWS_AT_A_TIME + 1))
        band = scene.scale.fractions(shades).astype(np.float32, copy=False)
        band = _means_of_two_rows(band, may_halve=rows >= 2 * height)
        bands.append(_means_of_two_rows(band.T, may_halve=columns >= 2 * width).T)
    averaged = Image.fromarray(np.concatenate(bands))
    return np.asarray(averaged.resize(size, Image.Resampling.BILINEAR))


def _means_of_two_rows(array: Array, may_halve: bool) -> Array:
    """Of each row and the next, or of every other such pair."""
    if len(array) == 1:
        return array
    stride = 2 if may_halve else 1
    means: Array = (array[:-1:stride] + array[1::stride]) / 2
    return means
