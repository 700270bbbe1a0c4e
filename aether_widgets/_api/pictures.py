"""Figures, image files and movies."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from numpy.typing import ArrayLike

from aether_widgets._api.grid import Grid
from aether_widgets._api.run import Run
from aether_widgets._api.stack import Stack
from aether_widgets._base.arguments import as_integer, as_integers, length_of, require_choice
from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import describe
from aether_widgets._base.work import Work, finish
from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._engine.seeds import is_row
from aether_widgets._engine.snapshots import Snapshot
from aether_widgets._files.disk import FilePath, as_path
from aether_widgets._pictures.figures import IMAGE_FORMATS, draw_scene, write_image
from aether_widgets._pictures.movie_formats import writer_for
from aether_widgets._pictures.movies import (
    MAX_FRAMES,
    MovieOptions,
    last_step_of_movie,
    sampled_steps,
    write_movie,
    write_series,
    write_tour,
)
from aether_widgets._pictures.scenes import tight_scene
from aether_widgets._pictures.view import View, make_view, require_meaning


def draw(
    grid: Grid | ArrayLike, ax: Axes | None = None, *, colorbar: bool | None = None, **view: Any
) -> AxesImage:
    """Shows a grid or an integer array with `imshow`, on `ax` or on pyplot's current Axes.

    There is a colour bar unless the cells show their numbers, or `colorbar` says otherwise.
    `view` takes options such as `parity="even"`, `show="change"`, `cmap=` and `scale="log"`.
    """
    if not isinstance(colorbar, bool | None):
        raise InputError(f"colorbar must be True or False, not {describe(colorbar)}.")
    snapshot = _snapshot_of(grid)
    scene = finish(tight_scene(snapshot, make_view(view, snapshot.cells.dims)))
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.gca()
    if not isinstance(ax, Axes):
        raise InputError(f"ax must be one Matplotlib Axes, not {describe(ax)}.")
    return draw_scene(scene, ax, has_colour_bar=colorbar)


def save_image(
    grid: Grid | ArrayLike,
    path: FilePath,
    *,
    size: int | None = None,
    cell_pixels: int | None = None,
    **view: Any,
) -> None:
    """Writes a PNG, SVG or PDF figure, `size` pixels wide, with the options of `draw`.

    With no `size` it is 1,280 pixels wide, or as much wider as gives each cell whole pixels.
    With `cell_pixels` it writes a bare PNG instead: no axes, and that many pixels across each cell.
    """
    suffix = as_path(path).suffix.lower()
    require_choice(suffix, "An image's file type", IMAGE_FORMATS)
    if cell_pixels is not None and (suffix != ".png" or size is not None):
        raise InputError("cell_pixels makes a bare PNG, so it needs a .png path and no size.")
    snapshot = _snapshot_of(grid)
    width = None if size is None else as_integer(size, "size", 200)
    cell_pixels = None if cell_pixels is None else as_integer(cell_pixels, "cell_pixels", 1)
    finish(write_image(snapshot, make_view(view, snapshot.cells.dims), path, width, cell_pixels))


def save_movie(
    run: Run | Grid | Iterable[Grid | ArrayLike],
    path: FilePath,
    steps: Iterable[int] | int | None = None,
    *,
    fps: int | None = None,
    size: int | None = None,
    slices: Iterable[int] | None = None,
    **view: Any,
) -> None:
    """Writes a .gif, .mp4 or .html, or numbered PNGs if `path` has no suffix and so is a folder.

    Of a `Run`, it shows the listed `steps`, or those up to the one given, or else up to the end.
    Of any sequence of grids or arrays, it shows each in turn. Of one grid with three dimensions or
    more, it shows the `slices` at these offsets, or else all of them. A solid turns once around.

    `size` is the width of the cells' area in pixels: 432, or one for each cell if that is more.
    `view` takes the options of `draw`.
    """
    writer_for(as_path(path))  # a bad path is refused before anything is computed
    fps = None if fps is None else as_integer(fps, "fps", 1, 50)
    area = None if size is None else as_integer(size, "size", 100, 2160)
    movie = MovieOptions(as_path(path), area, fps)
    if isinstance(run, Run):
        if slices is not None:
            raise InputError("slices needs one grid, such as run[50] or run.final().")
        finish(_movie_of_steps(run._timeline, movie, steps, make_view(view, run.dims)))
    elif steps is not None:
        raise InputError("steps needs a Run. To use only some of the grids, leave the others out.")
    elif isinstance(run, Grid) or slices is not None:
        snapshot = _snapshot_of(run)
        offsets = None if slices is None else as_integers(_frames(slices, "slices"), "slices")
        finish(write_tour(snapshot, movie, make_view(view, snapshot.cells.dims), offsets))
    else:
        finish(_movie_of_grids(run, movie, view))


def _movie_of_steps(timeline: Timeline, movie: MovieOptions, steps: Any, view: View) -> Work[None]:
    require_meaning(view, timeline.setup.rule)
    if isinstance(steps, Iterable):
        chosen: Sequence[int] = as_integers(_frames(steps, "steps"), "steps", lowest=0)
    elif steps is None:
        chosen = sampled_steps((yield from last_step_of_movie(timeline)))
    else:
        chosen = sampled_steps(as_integer(steps, "steps", 0))
    yield from write_movie(timeline, movie, chosen, view)


def _movie_of_grids(grids: Any, movie: MovieOptions, options: dict[str, Any]) -> Work[None]:
    frames = _frames(grids, "grids")
    if isinstance(frames, Stack):
        view = make_view(options, len(frames.origin))
        return write_series(len(frames), frames._snapshot, movie, view)
    dims = _snapshot_of(frames[0]).cells.dims

    def frame_at(number: int) -> Snapshot:
        snapshot = _snapshot_of(frames[number])
        if snapshot.cells.dims != dims:
            raise InputError(f"A movie cannot mix {dims}D and {snapshot.cells.dims}D grids.")
        return snapshot

    return write_series(len(frames), frame_at, movie, make_view(options, dims))


def _frames(items: Any, noun: str) -> Any:
    """A sequence stays as it is, since a slice of a run holds no grids until they are read."""
    if not isinstance(items, Iterable) or isinstance(items, str):
        raise InputError(f"A movie needs a list of {noun}, not {describe(items)}.")
    if not isinstance(items, Sequence | Stack):
        items = list(itertools.islice(items, MAX_FRAMES + 1))
    if not 0 < length_of(items) <= MAX_FRAMES:
        raise InputError(f"A movie needs from 1 to {MAX_FRAMES:,} {noun}.")
    return items


def _snapshot_of(grid: Any) -> Snapshot:
    if isinstance(grid, Grid):
        return grid._snapshot
    if isinstance(grid, Stack):
        raise InputError("A stack holds many steps. Draw one, such as run[3], or use save_movie.")
    if not is_row(grid) or (isinstance(grid, Sequence) and grid and isinstance(grid[0], Grid)):
        raise InputError(
            f"Expected one grid, such as run[3] or an array of integers, not {describe(grid)}."
        )
    return Snapshot.of_array(grid)
