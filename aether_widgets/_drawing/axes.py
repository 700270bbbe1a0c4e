"""Draws a grid on a Matplotlib Axes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator

from aether_widgets._drawing.colours import choose_colormap, wants_dark_ink
from aether_widgets._drawing.lettering import fit_numbers
from aether_widgets._drawing.scenes import Scene, make_scene
from aether_widgets._drawing.view import make_view
from aether_widgets._drawing.windows import choose_window
from aether_widgets._engine.grid import Grid
from aether_widgets._errors import InputError
from aether_widgets._numbers import describe

_RULED_CELLS = 27
_LEAST_REACH = 2.5
_NOMINAL_DPI = 100


def draw(grid: Grid, ax: Axes | None = None, **view: Any) -> AxesImage:
    """Shows the grid with `imshow`, on `ax` or on pyplot's current Axes.

    `view` takes options such as `parity="even"`, `show="change"`, `cmap=` and `scale="log"`.
    """
    scene = tight_scene(grid, view)
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.gca()
    if not isinstance(ax, Axes):
        raise InputError(f"ax must be one Matplotlib Axes, not {describe(ax)}.")
    return draw_scene(scene, ax)


def tight_scene(grid: Grid, options: dict[str, Any]) -> Scene:
    if not isinstance(grid, Grid):
        raise InputError(f"Expected one grid, such as run[3] or run.final(), not {describe(grid)}.")
    view = make_view(options, grid.dims)
    return make_scene(grid, view, choose_window(grid, view, area=None))


def draw_scene(scene: Scene, ax: Axes, vector: bool = False) -> AxesImage:
    window, shades = scene.window, scene.shades(precise=True)
    ruled = max(shades.shape) <= _RULED_CELLS
    blank = (scene.unmasked == 0) & ruled | (False if scene.hidden is None else scene.hidden)
    left, top = window.left - 0.5, window.top - window.stride / 2
    right, bottom = left + window.columns, top + window.rows * window.stride
    image = ax.imshow(
        np.ma.masked_array(shades, blank),
        cmap=choose_colormap(scene.view, scene.scale),
        norm=scene.scale.norm(),
        extent=(left, right, bottom, top),
        origin="upper",
        aspect="auto" if scene.grid.dims == 1 and not ruled else "equal",
        # "auto" filters when it shrinks, so that a checkerboard does not alias
        interpolation="none" if vector else "auto",
        interpolation_stage="data",
    )
    ax.set_title(scene.title, parse_math=False)
    ax.set(ylabel=scene.axis_names[0], xlabel=scene.axis_names[1])
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(
            MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
        )
    if not (ruled and _write_numbers(scene, image, ax)):
        _add_colour_bar(scene, image, ax)
    return image


def _write_numbers(scene: Scene, image: AxesImage, ax: Axes) -> bool:
    window, grid = scene.window, scene.grid
    left, right, bottom, top = image.get_extent()
    if grid.dims > 1 and not (grid._cells.edges or scene.view.span or scene.view.wedge):
        reach = max(right, bottom, _LEAST_REACH)  # or a lone cell would fill the Axes
        left, right, bottom, top = -reach, reach, reach, -reach
        ax.set(xlim=(left, right), ylim=(bottom, top))
    ax.vlines(np.arange(left, right), top, bottom, colors="0.8", linewidths=0.6)
    ax.hlines(np.arange(top, bottom), left, right, colors="0.8", linewidths=0.6)

    box = ax.get_window_extent()
    cell = min(box.width / (right - left), box.height / (bottom - top))
    numbered = scene.numbered()
    values = scene.values[numbered].tolist()
    fitted = fit_numbers(list(set(values)), cell * _NOMINAL_DPI / ax.figure.dpi)
    if not fitted:
        return False
    texts, size = fitted
    dark_ink = wants_dark_ink(image.to_rgba(scene.shades(precise=True))[numbered][:, :3])
    for (row, column), value, is_dark in zip(np.argwhere(numbered), values, dark_ink, strict=True):
        ax.text(
            window.left + column,
            window.top + row,
            texts[value],
            color="black" if is_dark else "white",
            fontsize=min(size * 72 / _NOMINAL_DPI, 16),
            horizontalalignment="center",
            verticalalignment="center_baseline" if "\n" not in texts[value] else "center",
        )
    return True


def _add_colour_bar(scene: Scene, image: AxesImage, ax: Axes) -> None:
    # An inset goes with `ax.clear()`, so drawing again and again does not pile up bars.
    categories = list(scene.scale.categories)
    patches: dict[str, Any] = {
        "values": categories,
        "boundaries": [*np.subtract(categories, 0.5), 1.5],
    }
    bar = ax.figure.colorbar(
        image, cax=ax.inset_axes((1.03, 0, 0.04, 1)), **(patches if categories else {})
    )
    shades, labels = zip(*scene.scale.ticks(), strict=True)
    bar.set_ticks(shades, labels=labels)
