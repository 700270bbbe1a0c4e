"""Draws a scene on a Matplotlib Axes, or writes it as a picture file."""

import io
import json
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from aether_widgets._base.numbers import digits
from aether_widgets._base.work import Work
from aether_widgets._engine.snapshots import Snapshot
from aether_widgets._engine.storage.integers import require_memory
from aether_widgets._files.disk import FilePath, as_path, write_bytes
from aether_widgets._pictures import hexagons
from aether_widgets._pictures.colours import wants_dark_ink
from aether_widgets._pictures.encoding import compact_picture
from aether_widgets._pictures.frames import CellImage
from aether_widgets._pictures.labels import fit_numbers, font_to_fit, wrapped_lines
from aether_widgets._pictures.projections import Flat, Hexagons, Window
from aether_widgets._pictures.resampling import SHARP_PIXELS, keep_true
from aether_widgets._pictures.scenes import Scene, tight_scene
from aether_widgets._pictures.view import View

_RULED_CELLS = 27
_LEAST_REACH = 2.5
# The image that stands for hexagons has twice the pixels of its Axes, within these bounds.
_PIXELS_OF_HEXAGONS, _LARGEST_HEXAGON = (640, 1400), 200
_NOMINAL_DPI = 100
_SMALLEST_FONT = 7
_ROOMY_POINTS = 120  # an Axes that is narrower gets smaller lettering, and no names on its axes

# Each format, and the field of its metadata that takes the settings
IMAGE_FORMATS = {".png": "Description", ".svg": "Description", ".pdf": "Subject"}
_USUAL_WIDTH = 1280
_INCHES = 6.4, 5.4
_BYTES_PER_FIGURE_PIXEL, _BYTES_PER_ENLARGED_PIXEL = 40, 12
_BYTES_PER_BARE_PIXEL = 5


def draw_scene(scene: Scene, ax: Axes, has_colour_bar: bool | None = None) -> AxesImage:
    """Draws it with `imshow`. By default there is a colour bar unless the cells show numbers."""
    if not isinstance(scene.projection, Flat):
        return _draw_solid(scene, ax, has_colour_bar is not False)
    window = scene.window
    is_ruled = window.span <= _RULED_CELLS
    image = keep_true(_show_cells(scene, ax, is_ruled))
    room = _width_in_points(ax)
    is_cramped = room < _ROOMY_POINTS
    # A bar that the panels share will take some of their room.
    _add_title(scene, ax, int(room * (0.92 if is_cramped else 1.15)))
    if not is_cramped:
        side_name, bottom_name = scene.projection.axis_names
        ax.set(ylabel=side_name, xlabel=bottom_name)
    for axis in (ax.xaxis, ax.yaxis):
        most: Any = 4 if is_cramped else "auto"
        least = min(3, window.rows, window.columns)
        axis.set_major_locator(
            MaxNLocator(most, steps=[1, 2, 5, 10], integer=True, min_n_ticks=least)
        )
    if scene.is_one_line:
        ax.set(ylabel="", yticks=[])
    shows_numbers = is_ruled and _write_numbers(scene, image, ax)
    if has_colour_bar or (has_colour_bar is None and not shows_numbers):
        _add_colour_bar(scene, image, ax, is_cramped)
    if is_cramped:
        ax.tick_params(labelsize=_SMALLEST_FONT, length=2, pad=1)
    return image


def _show_cells(scene: Scene, ax: Axes, is_ruled: bool) -> AxesImage:
    window, data = scene.window, scene.image_data(is_ruled)
    left, top = window.left - 0.5, window.top - window.stride / 2
    right, bottom = left + window.columns, top + window.rows * window.stride
    aspect: Any = "equal" if scene.projection.both_axes_are_space or is_ruled else "auto"
    if isinstance(scene.projection, Hexagons):
        pixels = int(np.clip(2 * min(ax.bbox.size), *_PIXELS_OF_HEXAGONS))
        pitch = min(pixels // window.span, _LARGEST_HEXAGON)
        size = hexagons.pixels_across(window, pitch) if pitch >= hexagons.SMALLEST_HEXAGON else None
        places = hexagons.pixel_map(window, size)
        data = np.ma.masked_where(places == data.size, data.take(places, mode="clip"))
        aspect, overhang = hexagons.ROW_HEIGHT, hexagons.TIP / hexagons.ROW_HEIGHT - 0.5
        right, top, bottom = right + 0.5, top - overhang, bottom + overhang
    extent = left, right, bottom, top
    style = scene.image_style()
    return ax.imshow(
        data, **style, extent=extent, origin="upper", aspect=aspect, interpolation="none"
    )


def _draw_solid(scene: Scene, ax: Axes, has_colour_bar: bool) -> AxesImage:
    """The image holds lit colours. Its colormap and norm are there for a colour bar."""
    image = ax.imshow(
        CellImage().colours(scene), origin="upper", aspect="equal", interpolation="none"
    )
    keep_true(image).set(**scene.image_style())
    ax.set(xticks=[], yticks=[], frame_on=False)
    room = _width_in_points(ax)
    _add_title(scene, ax, int(room))
    if has_colour_bar:
        _add_colour_bar(scene, image, ax, room < _ROOMY_POINTS)
    return image


def _width_in_points(ax: Axes) -> float:
    figure = ax.figure
    return float(ax.get_position(original=True).width * figure.bbox.width * 72 / figure.dpi)


def _add_title(scene: Scene, ax: Axes, width: int) -> None:
    """It shrinks, and then wraps, rather than run into the next subplot."""
    lines = [line for line in (scene.title, scene.subtitle) if line]
    if not lines:
        return
    title = ax.set_title("\n".join(lines), parse_math=False)
    usual = round(float(title.get_fontsize()))
    fitted = min(font_to_fit(line, width, usual) for line in lines)
    if fitted <= _SMALLEST_FONT:
        fitted = min(usual, _SMALLEST_FONT)
        title.set_text(
            "\n".join(part for line in lines for part in wrapped_lines(line, width, fitted))
        )
    if fitted < usual:
        title.set_fontsize(fitted)


def _write_numbers(scene: Scene, image: AxesImage, ax: Axes) -> bool:
    window = scene.window
    left, right, bottom, top = image.get_extent()
    is_hexagonal = isinstance(scene.projection, Hexagons)
    if is_hexagonal:
        corners = hexagons.corners_of_all(window) / (1, hexagons.ROW_HEIGHT) + (left, top)
        shown = corners if scene.hidden is None else corners[~scene.hidden.ravel()]
        outlines = PolyCollection(list(shown), facecolors="none", edgecolors="0.8", linewidths=0.6)
        ax.add_collection(outlines, autolim=False)
    if scene.projection.is_open_plane and not (scene.view.span or scene.view.wedge):
        reach = max(right, bottom, _LEAST_REACH)  # or a lone cell would fill the Axes
        left, right, bottom, top = -reach, reach, reach, -reach
        ax.set(xlim=(left, right), ylim=(bottom, top))
    if not is_hexagonal:
        ax.vlines(np.arange(left, right), top, bottom, colors="0.8", linewidths=0.6)
        ax.hlines(np.arange(top, bottom), left, right, colors="0.8", linewidths=0.6)

    box = ax.get_window_extent()
    cell = min(box.width / (right - left), box.height / (bottom - top))
    numbered = scene.numbered()
    values = scene.numbers[numbered].tolist()
    fitted = fit_numbers(list(set(values)), cell * _NOMINAL_DPI / ax.figure.dpi)
    if not fitted:
        return False
    texts, size = fitted
    dark_ink = wants_dark_ink(image.to_rgba(scene.shades())[numbered][:, :3])
    for (row, column), value, is_dark in zip(np.argwhere(numbered), values, dark_ink, strict=True):
        ax.text(
            window.left + column + ((window.top + row) % 2 / 2 if is_hexagonal else 0),
            window.top + row,
            texts[value],
            color="black" if is_dark else "white",
            fontsize=min(size * 72 / _NOMINAL_DPI, 16),
            horizontalalignment="center",
            verticalalignment="center_baseline",
        )
    return True


def _add_colour_bar(scene: Scene, image: AxesImage, ax: Axes, is_cramped: bool) -> None:
    # An inset goes with `ax.clear()`, so drawing again and again does not pile up bars.
    categories = list(scene.scale.categories)
    patches: dict[str, Any] = {
        "values": categories,
        "boundaries": [*np.subtract(categories, 0.5), max(categories, default=0) + 0.5],
    }
    # Between small panels there is no room for a bar and its labels, unless a layout makes some.
    root = ax.get_figure(root=True)
    goes_below = is_cramped and root is not None and root.get_layout_engine() is None
    place = (0.05, -0.195, 0.85, 0.05) if goes_below else (1.03, 0, 0.04, 1)
    bar = ax.figure.colorbar(
        image,
        cax=ax.inset_axes(place),
        orientation="horizontal" if goes_below else "vertical",
        **(patches if categories else {}),
    )
    shades, labels = zip(*scene.scale.ticks(few=goes_below), strict=True)
    bar.set_ticks(shades, labels=labels, parse_math=False)
    if is_cramped:
        bar.ax.tick_params(labelsize=_SMALLEST_FONT, length=2, pad=1)
    else:
        bar.set_label(scene.scale.note)


def write_image(
    snapshot: Snapshot,
    view: View,
    path: FilePath,
    width: int | None = None,
    cell_pixels: int | None = None,
) -> Work[None]:
    """Writes a figure with axes and a title, or with `cell_pixels` a PNG of the cells alone."""
    scene = yield from tight_scene(snapshot, view)
    if cell_pixels is None:
        _write_figure(scene, path, width, snapshot.memory_limit)
    else:
        _write_bare_image(scene, path, cell_pixels, snapshot.memory_limit)


def _write_figure(scene: Scene, path: FilePath, width: int | None, memory_limit: int) -> None:
    needed = (width or 0) ** 2 * _BYTES_PER_FIGURE_PIXEL
    require_memory(needed, memory_limit, "A figure of that size")
    suffix = as_path(path).suffix.lower()
    figure = Figure(figsize=_INCHES, dpi=(width or _USUAL_WIDTH) / _INCHES[0], layout="constrained")
    draw_scene(scene, ax := figure.add_subplot())
    if width is None and suffix == ".png" and not scene.snapshot.is_hexagonal:
        _enlarge_for_whole_pixels(figure, ax, scene.window)
        needed = int(figure.bbox.width * figure.bbox.height) * _BYTES_PER_ENLARGED_PIXEL
        require_memory(needed, memory_limit, "A figure with a pixel for each cell")
    file, metadata = io.BytesIO(), {IMAGE_FORMATS[suffix]: _settings(scene)}
    with matplotlib.rc_context({"savefig.bbox": "standard"}):
        figure.savefig(file, format=suffix[1:], dpi=figure.dpi, metadata=metadata)
    write_bytes(path, file.getvalue())


def _enlarge_for_whole_pixels(figure: Figure, ax: Axes, window: Window) -> None:
    """Gives cells that would be small the next whole number of pixels, so that all are alike."""
    layout, cells = figure.get_layout_engine(), np.array([window.columns, window.rows])
    assert layout
    layout.execute(figure)
    pixels = ax.get_window_extent().size / cells
    if pixels.min() > SHARP_PIXELS + 1:
        return
    figure.set_layout_engine("none")
    ax.spines[:].set_position(("outward", 1))  # or they would cover the outermost cells
    growth = np.ceil(pixels.min()) / pixels.min()
    figure.set_dpi(figure.dpi * growth)
    sides = np.floor(pixels * growth + 1e-6) * cells / figure.bbox.size
    ax.set_position((*ax.get_position().p0, *sides))


def _write_bare_image(scene: Scene, path: FilePath, cell_pixels: int, memory_limit: int) -> None:
    """A PNG of the cells alone, on white."""
    window = scene.window
    size = window.columns * cell_pixels, window.rows * cell_pixels
    require_memory(2 * size[0] * size[1], memory_limit, "That image")
    colours = CellImage().colours(scene)
    if scene.snapshot.is_hexagonal:
        size = hexagons.pixels_across(window, cell_pixels)
        require_memory(_BYTES_PER_FIGURE_PIXEL * size[0] * size[1], memory_limit, "That image")
        colours = hexagons.as_hexagons(colours, hexagons.pixel_map(window, size))
    colours[colours[..., 3] == 0] = 255
    picture = compact_picture(colours)
    if picture.mode != "P":
        require_memory(_BYTES_PER_BARE_PIXEL * size[0] * size[1], memory_limit, "That image")
    metadata = PngInfo()
    metadata.add_text("Description", _settings(scene, cell_pixels=cell_pixels))
    file = io.BytesIO()
    picture.resize(size, Image.Resampling.NEAREST).save(file, "PNG", pnginfo=metadata)
    write_bytes(path, file.getvalue())


def _settings(scene: Scene, **extra: int) -> str:
    """Values go as text, which no JSON reader will round."""
    look = {
        "view": scene.view.plain_options(),
        "colour_limits": [digits(scene.scale.low), digits(scene.scale.high)],
    }
    return json.dumps(_subject(scene) | look | extra)


def _subject(scene: Scene) -> dict[str, Any]:
    setup = scene.snapshot.setup
    if setup is None:
        return {"title": scene.title, "dims": scene.cells.dims}
    return {
        "rule": setup.rule.name,
        "seed": f"array {setup.seed.shape}"
        if isinstance(setup.seed, np.ndarray)
        else digits(setup.seed),
        "dims": setup.dims,
        "edges": setup.edges,
        **({"shape": setup.shape} if setup.shape else {}),
        "step": scene.step,
    } | setup.tuning
