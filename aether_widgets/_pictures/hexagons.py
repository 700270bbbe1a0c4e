"""Where hexagons lie in a picture. Lengths are in cells, from its top left corner.

A window of hexagons is a rectangle whose odd rows are half a cell further right. Its places are
turned into pixels by a map, so that `imshow` can show them as it shows squares.
"""

import math
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from aether_widgets._engine.storage.integers import Array

if TYPE_CHECKING:
    from aether_widgets._pictures.projections import Window

ROW_HEIGHT = math.sqrt(3) / 2
TIP = 1 / math.sqrt(3)  # from a hexagon's middle
SMALLEST_HEXAGON = 4  # pixels across. Smaller ones are drawn as bricks.
_BANDS = 8  # floats for all pixels at once would be most of a figure's memory


def extent_of(window: "Window") -> tuple[float, float]:
    """Its width and its height."""
    return window.columns + 0.5, (window.rows - 1) * ROW_HEIGHT + 2 * TIP


def middle_of(window: "Window", row: Any, column: Any) -> tuple[Any, Any]:
    return column + 0.5 + (window.top + row) % 2 / 2, row * ROW_HEIGHT + TIP


def place_at(window: "Window", x: Any, y: Any) -> tuple[Any, Any]:
    """The row and the column of the nearest middle, which may lie outside the window."""
    above = np.floor((y - TIP) / ROW_HEIGHT).astype(np.int32)
    columns, distances = [], []
    for row in above, above + 1:
        columns.append(np.floor(x - (window.top + row) % 2 / 2).astype(np.int32))
        middle_x, middle_y = middle_of(window, row, columns[-1])
        distances.append((x - middle_x) ** 2 + (y - middle_y) ** 2)
    is_below = distances[1] < distances[0]
    return above + is_below, np.where(is_below, columns[1], columns[0])


def pixels_across(window: "Window", cell_pixels: float) -> tuple[int, int]:
    width, height = (max(1, round(side * cell_pixels)) for side in extent_of(window))
    return width, height


@lru_cache(maxsize=4)
def pixel_map(window: "Window", size: tuple[int, int] | None) -> Array:
    """For each pixel of a (width, height), its place among the window's, or one past the last.

    With no size, each cell is a brick of two pixels.
    """
    if size is None:
        row, half = np.ogrid[: window.rows, : 2 * window.columns + 1]
        return _numbered(window, row, (half - (window.top + row) % 2) // 2)
    (width, height), (y, x) = extent_of(window), np.ogrid[: size[1], : size[0]]
    along, down = (x + 0.5) * width / size[0], (y + 0.5) * height / size[1]
    bands = (place_at(window, along, rows) for rows in np.array_split(down, _BANDS))
    return np.concatenate([_numbered(window, *band) for band in bands])


def _numbered(window: "Window", row: Array, column: Array) -> Array:
    is_inside = (row >= 0) & (row < window.rows) & (column >= 0) & (column < window.columns)
    places = np.where(is_inside, row * window.columns + column, window.rows * window.columns)
    return places.astype(np.int32)


def as_hexagons(colours: Array, places: Array, border: int | None = None) -> Array:
    """RGBA pixels, from one for each cell. `border` is the grey of a line around each."""
    words = np.append(np.ascontiguousarray(colours).view(np.uint32), np.uint32(0)).take(places)
    pixels = words[..., np.newaxis].view(np.uint8)
    if border is not None:
        differs = (places != np.roll(places, 1, axis) for axis in (0, 1))
        pixels[np.logical_or(*differs)] = border, border, border, 255
    return pixels


def corners_of_all(window: "Window") -> Array:
    """[cell, corner, x or y], for drawing their outlines."""
    middles = np.stack(middle_of(window, *np.indices((window.rows, window.columns))), axis=-1)
    angles = np.radians(np.arange(0, 360, 60))
    corners: Array = middles.reshape(-1, 1, 2) + TIP * np.stack(
        [np.sin(angles), np.cos(angles)], -1
    )
    return corners
