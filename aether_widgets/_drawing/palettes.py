"""Frames use 256 colours, which makes them several times quicker to encode and to send."""

import numpy as np
from matplotlib.colors import Colormap, ListedColormap
from PIL import Image

from aether_widgets._drawing.scenes import Scene
from aether_widgets._engine.integers import Array

LEVELS = 239  # odd, so that a diverging map has an entry for zero
PAPER, FAINT, MUTED, INK = LEVELS, LEVELS + 3, LEVELS + 9, 255  # a ramp from paper to ink
_THEMES = {False: ((255, 255, 255), (30, 32, 38)), True: ((24, 24, 27), (232, 232, 236))}

# A colormap whose grey level is the number of the palette entry. NaN stands for paper.
ENTRY_MAP = ListedColormap([((entry + 0.5) / 255,) * 3 for entry in range(LEVELS)]).with_extremes(
    bad=((PAPER + 0.5) / 255,) * 3
)


def make_palette(colormap: Colormap, dark: bool) -> Array:
    colours = colormap(np.linspace(0, 1, LEVELS), bytes=True)[:, :3]
    ramp = np.linspace(*_THEMES[dark], INK - PAPER + 1).round()
    return np.concatenate([colours, ramp.astype(np.uint8)])


def fractions_of(scene: Scene, size: tuple[int, int] | None = None) -> Array:
    """A place on the colormap for each cell, or for each pixel of a smaller (width, height)."""
    fractions, hidden = scene.scale.fractions(scene.shades()), scene.hidden
    if size:
        fractions = _shrunk(fractions.astype(np.float32, copy=False), size)
        if hidden is not None:
            hidden = np.asarray(Image.fromarray(hidden).resize(size, Image.Resampling.NEAREST))
    return fractions if hidden is None else np.where(hidden, np.nan, fractions)


def entries(fractions: Array) -> Array:
    found: Array = ENTRY_MAP(fractions, bytes=True)[..., 0]
    return found


def paletted(indices: Array, palette: Array) -> Image.Image:
    picture = Image.fromarray(indices)
    picture.putpalette(palette.tobytes())
    return picture


def _shrunk(fractions: Array, size: tuple[int, int]) -> Array:
    """Averages 2x2 cells first. That cancels a checkerboard, which any resampling would alias."""
    width, height = size
    if len(fractions) >= 2 * height:
        fractions = (fractions[:-1:2] + fractions[1::2]) / 2
    elif len(fractions) > 1:
        fractions = (fractions[:-1] + fractions[1:]) / 2
    if fractions.shape[1] >= 2 * width:
        fractions = (fractions[:, :-1:2] + fractions[:, 1::2]) / 2
    elif fractions.shape[1] > 1:
        fractions = (fractions[:, :-1] + fractions[:, 1:]) / 2
    return np.asarray(Image.fromarray(fractions).resize(size, Image.Resampling.BILINEAR))
