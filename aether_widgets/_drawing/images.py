"""One grid as a picture file."""

import json
from typing import Any

from matplotlib.figure import Figure
from PIL.PngImagePlugin import PngInfo

from aether_widgets._drawing import palettes
from aether_widgets._drawing.axes import draw_scene, tight_scene
from aether_widgets._drawing.colours import choose_colormap
from aether_widgets._drawing.scenes import Scene
from aether_widgets._engine.grid import Grid
from aether_widgets._engine.integers import require_memory
from aether_widgets._errors import InputError
from aether_widgets._files.disk import FilePath, as_path, replacing
from aether_widgets._numbers import digits, one_of, whole

# Each format, and the field of its metadata that takes the settings
IMAGE_FORMATS = {".png": "Description", ".svg": "Description", ".pdf": "Subject"}
_INCHES = 6.4, 5.4
_BYTES_PER_FIGURE_PIXEL = 40


def save_image(
    grid: Grid,
    path: FilePath,
    *,
    size: int | None = None,
    cell_pixels: int | None = None,
    **view: Any,
) -> None:
    """Writes a PNG, SVG or PDF figure, `size` pixels wide, with the options of `draw`.

    With `cell_pixels` it writes a bare PNG instead: no axes, and that many pixels across each cell.
    """
    suffix = as_path(path).suffix.lower()
    one_of(suffix, "An image's file type", IMAGE_FORMATS)
    if cell_pixels is not None and (suffix != ".png" or size is not None):
        raise InputError("cell_pixels makes a bare PNG, so it needs a .png path and no size.")
    scene = tight_scene(grid, view)
    if cell_pixels is not None:
        _save_bare(scene, path, whole(cell_pixels, "cell_pixels", 1))
        return
    width = 1280 if size is None else whole(size, "size", 200)
    require_memory(width**2 * _BYTES_PER_FIGURE_PIXEL, grid._memory_limit, "A figure of that size")
    figure = Figure(figsize=_INCHES, layout="constrained")
    draw_scene(scene, figure.add_subplot(), vector=suffix != ".png")
    with replacing(path) as temporary:
        metadata = {IMAGE_FORMATS[suffix]: _settings(scene)}
        figure.savefig(temporary, dpi=width / _INCHES[0], metadata=metadata)


def _save_bare(scene: Scene, path: FilePath, pixels: int) -> None:
    require_memory(2 * scene.values.size * pixels**2, scene.grid._memory_limit, "That image")
    indices = palettes.entries(palettes.fractions_of(scene))
    indices = indices.repeat(pixels, axis=1).repeat(pixels, axis=0)
    palette = palettes.make_palette(choose_colormap(scene.view, scene.scale), dark=False)
    metadata = PngInfo()
    metadata.add_text("Description", _settings(scene, cell_pixels=pixels))
    with replacing(path) as temporary:
        palettes.paletted(indices, palette).save(temporary, "PNG", pnginfo=metadata)


def _settings(scene: Scene, **extra: int) -> str:
    """Values go as text, which no JSON reader will round."""
    grid, start = scene.grid, scene.grid._start
    is_source = start.values.size == 1 and not any(start.bounds[0])
    settings = {
        "rule": grid._rule.name,
        "seed": digits(start.total) if is_source else f"array {start.bounds[1]}",
        "dims": grid.dims,
        "edges": start.edges,
        "step": grid.step,
        "view": scene.view.options(),
        "colour_limits": [digits(scene.scale.low), digits(scene.scale.high)],
    }
    return json.dumps(settings | extra, default=lambda colormap: str(colormap.name))
