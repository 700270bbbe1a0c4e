"""Movies: of a run's steps, of any grids, or of the slices of one grid."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from aether_widgets._base.arguments import as_integer
from aether_widgets._base.errors import CycleError, InputError
from aether_widgets._base.numbers import divide_up, plural
from aether_widgets._base.work import Progress, Work, reported_as
from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._engine.names import title_of
from aether_widgets._engine.snapshots import Snapshot, snapshot_at
from aether_widgets._pictures.encoding import frame_picture
from aether_widgets._pictures.frames import FrameSize, Painter
from aether_widgets._pictures.movie_formats import Movie, writer_for
from aether_widgets._pictures.projections import (
    AREA,
    MOST_PIXELS_OF_A_SOLID,
    steady_projection,
)
from aether_widgets._pictures.scenes import Scene, read_scene
from aether_widgets._pictures.view import View, make_view, require_meaning

_SceneOf = Callable[[int], Work[Scene]]  # takes a frame's number
_Frames = tuple[list[str], _SceneOf]  # with a label for each

MAX_FRAMES = 10_000
_SAMPLED_FRAMES = 150
_SHORT_MOVIE_FRAMES = 20
_DEGREES_IN_A_FRAME = 4
_CUSTOM_RULE_STEPS = 10_000  # a user's rule may never rest


class MovieOptions(NamedTuple):
    """Where a movie goes, the pixels across its cells, and its speed."""

    path: Path
    area: int | None = None
    fps: int | None = None

    def area_for(self, span: int) -> int:
        """Unless the user chose a size, each of so many cells gets a pixel at least."""
        return self.area or max(AREA, span)


def last_step_of_movie(timeline: Timeline) -> Work[int]:
    """The final step, or the end of the first cycle."""
    try:
        return (
            yield from timeline.final(_CUSTOM_RULE_STEPS if timeline.setup.rule.is_custom else None)
        )
    except CycleError as cycle:
        return cycle.start + cycle.period


def sampled_steps(last: int) -> list[int]:
    """About 150 steps from 0 to `last`, both included."""
    if last <= _SAMPLED_FRAMES:
        return list(range(last + 1))
    # An even stride keeps to one parity, or the checkerboard would flicker.
    stride = 2 * divide_up(last, 2 * _SAMPLED_FRAMES)
    return sorted({0, *range(last, -1, -stride)})


def write_movie(
    timeline: Timeline, options: MovieOptions, steps: Sequence[int], view: View
) -> Work[None]:
    """Writes these steps of one run."""
    require_meaning(view, timeline.setup.rule)
    labels, title = [f"Step {step:,}" for step in steps], title_of(timeline.setup)
    yield from timeline.seek(max(steps))  # with its own progress, since this is the long part
    yield from _write_grids(lambda n: snapshot_at(timeline, steps[n]), options, title, labels, view)


def write_series(
    count: int, snapshot_of: Callable[[int], Snapshot], options: MovieOptions, view: View
) -> Work[None]:
    """Writes any grids, one after another."""

    def fetch(number: int) -> Work[Snapshot]:
        yield None
        return snapshot_of(number)

    labels = [f"{number + 1:,} of {count:,}" for number in range(count)]
    return _write_grids(fetch, options, plural(count, "grid"), labels, view)


def _write_grids(
    fetch: Callable[[int], Work[Snapshot]],
    options: MovieOptions,
    title: str,
    labels: Sequence[str],
    view: View,
) -> Work[None]:
    """Each grid is fetched twice: first to find the widest, whose window all of them then share."""
    widest, widest_size = None, (0, 0)
    for number in range(len(labels)):
        progress = Progress("Measuring", number, len(labels), "frame")
        snapshot = yield from reported_as(progress, fetch(number))
        require_meaning(view, snapshot.rule)
        span = snapshot.cells.width if view.solid else steady_projection(snapshot, view, AREA).span
        if (span, snapshot.step) >= widest_size:
            widest, widest_size = snapshot, (span, snapshot.step)
    assert widest
    area, view = yield from _area_and_view(widest, options, view)
    window = steady_projection(widest, view, area).window

    def scene_of(number: int) -> Work[Scene]:
        nonlocal window
        snapshot = yield from fetch(number)
        if snapshot.cells.edges and snapshot.cells.bounds != widest.cells.bounds:
            return (yield from read_scene(steady_projection(snapshot, view, area)))
        projection = steady_projection(snapshot, view, area, window)
        window = projection.window
        return (yield from read_scene(projection))

    yield from _write_frames(options, area, title, labels, scene_of)


def _area_and_view(widest: Snapshot, options: MovieOptions, view: View) -> Work[tuple[int, View]]:
    """The pixels across a movie's cells, and a view in which a solid keeps its scale."""
    projection = steady_projection(widest, view, options.area or AREA)
    if not view.solid:
        return options.area_for(projection.span), view
    span = (yield from read_scene(projection)).projection.span
    return options.area_for(min(span, MOST_PIXELS_OF_A_SOLID)), replace(view, span=span)


def write_tour(
    snapshot: Snapshot, options: MovieOptions, view: View, slices: Sequence[int] | None = None
) -> Work[None]:
    """Writes a movie of one grid: a solid that turns once around, or a flight through slices."""
    if snapshot.cells.dims < 3:
        raise InputError(
            "A movie of one grid is a flight through its slices, so it needs 3 dimensions or more. "
            "For a movie over time, pass the Run."
        )
    if view.solid and slices is not None:
        raise InputError("A movie of one solid turns it, so it takes no slices.")
    area, view = yield from _area_and_view(snapshot, options, view)
    if view.solid:
        labels, scene_of = yield from _turn(snapshot, view, area)
    else:
        offsets = _every_slice(snapshot, view) if slices is None else slices
        labels, scene_of = yield from _flight(snapshot, view, area, offsets)
    yield from _write_frames(options, area, snapshot.title, labels, scene_of)


def _every_slice(snapshot: Snapshot, view: View) -> range:
    """The offsets on the first axis not shown at which a slice meets the grid's box."""
    corner, shape = snapshot.cells.bounds
    axis = view.hidden_axes(snapshot.cells.dims)[0]
    first, last = corner[axis], corner[axis] + shape[axis] - 1
    if axis != view.diagonal:
        return range(first, last + 1)
    down = view.axes[0]
    return range(corner[down] - last, corner[down] + shape[down] - first)


def _flight(snapshot: Snapshot, view: View, area: int, offsets: Sequence[int]) -> Work[_Frames]:
    """Slices of one grid, along the first axis not shown. All have one colour scale."""
    dims = snapshot.cells.dims
    as_integer(len(offsets), "The number of slices", 1, MAX_FRAMES)
    others = view.at[1:] or (0,) * (dims - 3)
    views = [make_view(view.options() | {"at": (offset, *others)}, dims) for offset in offsets]

    def slice_at(number: int) -> Work[Scene]:
        return read_scene(steady_projection(snapshot, views[number], area))

    extremes: list[int] = []
    for number in range(len(views)):
        progress = Progress("Measuring", number, len(views), "slice")
        extremes += (yield from reported_as(progress, slice_at(number))).extremes

    def scene_of(number: int) -> Work[Scene]:
        scene = yield from slice_at(number)
        return replace(scene, scale=scene.scale_for(min(extremes), max(extremes)))

    return [f"Slice {offset:,}" for offset in offsets], scene_of


def _turn(snapshot: Snapshot, view: View, area: int) -> Work[_Frames]:
    """One grid as a solid, going once around."""
    first = yield from read_scene(steady_projection(snapshot, view, area))
    azimuth, elevation = view.camera
    azimuths = [(azimuth + turned) % 360 for turned in range(0, 360, _DEGREES_IN_A_FRAME)]

    def scene_of(number: int) -> Work[Scene]:
        turned = replace(view, camera=(azimuths[number], elevation))
        return read_scene(replace(first.projection, view=turned))

    return [f"Azimuth {angle:g}" for angle in azimuths], scene_of


def _write_frames(
    options: MovieOptions, area: int, title: str, labels: Sequence[str], scene_of: _SceneOf
) -> Work[None]:
    painter, size = Painter(), FrameSize(area, is_titled=True)
    fps = options.fps or (2 if len(labels) <= _SHORT_MOVIE_FRAMES else 20)
    with writer_for(options.path)(
        Movie(title, labels, size.pixels, fps), options.path
    ) as add_frame:
        for number in range(len(labels)):
            progress = Progress("Drawing", number, len(labels), "frame")
            scene = yield from reported_as(progress, scene_of(number))
            add_frame(number, frame_picture(painter.paint(scene, size)))
