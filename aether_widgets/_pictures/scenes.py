"""From a run to the scene of one of its steps."""

from aether_widgets._analysis import QUANTITIES, Reading, read_quantity
from aether_widgets._base import Progress, Work, reported_as
from aether_widgets._drawing import (
    FrameSize,
    Painter,
    Projection,
    Scene,
    Strip,
    View,
    frame_picture,
    make_scene,
    png_of,
    require_meaning,
    require_room_for,
    steady_projection,
    tight_projection,
)
from aether_widgets._engine import Snapshot, Timeline


def read_scene(timeline: Timeline, projection: Projection) -> Work[Scene]:
    """It holds only one strip's grids at a time, since a space-time diagram has hundreds."""
    require_meaning(projection.view, timeline.setup)
    require_room_for(projection, timeline.memory_limit)
    view, strips = projection.view, projection.strips()
    quantity = QUANTITIES[view.show]

    def read(strip: Strip) -> Work[Reading]:
        step, section = strip
        cells = projection.cells
        if step != projection.step:
            cells = yield from timeline.seek(step)
            yield None
        return (yield from read_quantity(quantity, timeline, step, cells, section, view.modulus))

    readings: list[Reading] = []
    for strip in strips:
        work = read(strip)
        if len(strips) > 1:
            work = reported_as(Progress("Drawing", len(readings), len(strips), "row"), work)
        readings.append((yield from work))
    return make_scene(timeline.setup, projection, readings)


def tight_scene(snapshot: Snapshot, view: View) -> Work[Scene]:
    """For a figure."""
    projection = tight_projection(snapshot.cells, snapshot.steps_before, view)
    return read_scene(snapshot.timeline(), projection)


def still_picture(snapshot: Snapshot) -> Work[bytes]:
    """A titled frame as a PNG."""
    size = FrameSize(is_titled=True)
    projection = steady_projection(snapshot.cells, snapshot.steps_before, View(), size.area)
    scene = yield from read_scene(snapshot.timeline(), projection)
    return png_of(frame_picture(Painter().paint(scene, size)), is_kept=True)
