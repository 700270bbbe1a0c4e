"""What a panel is asked to show, and the work of getting that ready."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

from aether_widgets._api.explanations import AnyExplanation, explain_cell
from aether_widgets._base.errors import AetherError, MemoryLimitError, RuleError
from aether_widgets._base.work import Work
from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._engine.snapshots import Snapshot, snapshot_at
from aether_widgets._engine.storage.cells import Cells, Point
from aether_widgets._pictures.frames import FrameSize
from aether_widgets._pictures.projections import (
    Projection,
    Window,
    steady_projection,
    tight_projection,
)
from aether_widgets._pictures.scenes import Scene, on_one_scale, read_scene
from aether_widgets._pictures.view import View, make_view, require_meaning

MAX_STEP = 10**12
SCOUTED_STEPS = 256
_SCOUTING_SECONDS = 0.08


class Target(Enum):
    """A step whose number may not be known yet."""

    END = "where every run has come to rest or begun to cycle"


@dataclass(frozen=True)
class Request:
    """One step of one or more runs, and how to show it."""

    timelines: tuple[Timeline, ...]
    view: View
    step: int | Target = 0
    cell: Point | None = None  # to be explained
    least_span: int = 0  # so many cells across at least, so that there is room to paint
    size: FrameSize = FrameSize()  # noqa: RUF009 - it is immutable
    shares_scale: bool = True
    # The step to go back to when a parameter is changed again, if its last value fell short of it
    aim: int | Target | None = field(default=None, compare=False)

    def changed(self, **changes: Any) -> "Request":
        """Asking for another step drops the `aim`."""
        return replace(replace(self, aim=None) if "step" in changes else self, **changes)


@dataclass(frozen=True)
class Response:
    """A request that has been met, with a scene and perhaps an explanation for each run."""

    request: Request
    step: int  # the one that it came to, which is also the request's
    scenes: tuple[Scene, ...]
    explanations: tuple[AnyExplanation | None, ...]
    warning: str  # why the next step cannot be computed


def view_for(timelines: Sequence[Timeline], options: Mapping[str, Any]) -> View:
    """A view that suits every one of the runs."""
    for timeline in timelines:
        view = make_view(options, timeline.setup.dims)
        require_meaning(view, timeline.setup.rule)
    return view


def last_step(timelines: Sequence[Timeline]) -> int | None:
    """The step at which all the runs are at rest, if that is known."""
    finals = [timeline.final_step for timeline in timelines if timeline.final_step is not None]
    return max(finals) if len(finals) == len(timelines) else None


def respond(
    request: Request, previous: Response | None, clock: Callable[[], float]
) -> Work[Response]:
    """Computes the step that is asked for, and reads its scenes and explanations."""
    timelines = request.timelines
    for timeline in timelines:
        if not timeline.reached:
            yield from _scout(timeline, clock)
    step = yield from _find_step(request)
    grids, warning = [], ""
    for timeline in timelines:
        grids.append((yield from timeline.seek(step)))
        warning = (yield from _look_ahead(timeline, step)) or warning
    last = last_step(timelines)
    step = step if last is None else min(step, last)
    return (yield from _response(replace(request, step=step), grids, previous, warning))


def snapshot_for(request: Request) -> Work[Snapshot]:
    """Computes the step of the first run that `respond` would show."""
    timeline, step = request.timelines[0], (yield from _find_step(request))
    yield from timeline.seek(step)
    yield from _look_ahead(timeline, step)
    last = last_step(request.timelines)
    return (yield from snapshot_at(timeline, step if last is None else min(step, last)))


def glimpse(request: Request, step: int, previous: Response) -> Work[Response]:
    """Shows a step that has been computed, on the way to the one that is wanted."""
    grids = []
    for timeline in request.timelines:  # with no look ahead, which would compete with the jump
        grids.append((yield from timeline.seek(step)))
    return (yield from _response(replace(request, step=step), grids, previous, warning=""))


def _response(
    request: Request, grids: list[Cells], previous: Response | None, warning: str
) -> Work[Response]:
    step, scenes = request.step, []
    assert isinstance(step, int)
    pairs = zip(request.timelines, grids, strict=True)
    snapshots = [Snapshot.of_step(timeline, step, cells) for timeline, cells in pairs]
    for projection in _projections(request, snapshots, previous):
        scenes.append((yield from read_scene(projection)))
    if request.shares_scale and len(scenes) > 1:
        scenes = list(on_one_scale(scenes))
    explanations = tuple(None if warning else _explanation(scene, request.cell) for scene in scenes)
    return Response(request, step, tuple(scenes), explanations, warning)


def _scout(timeline: Timeline, clock: Callable[[], float]) -> Work[None]:
    """Looks briefly ahead, so that the slider of a short run has its true length at once."""
    deadline = clock() + _SCOUTING_SECONDS
    with suppress(AetherError), closing(timeline.seek(SCOUTED_STEPS)) as work:
        for _ in work:
            if clock() > deadline:
                return
            yield None


def _find_step(request: Request) -> Work[int]:
    if isinstance(request.step, int):
        return request.step
    ends = []
    for timeline in request.timelines:
        ends.append((yield from timeline.find_end()))
    return max(ends)


def _look_ahead(timeline: Timeline, step: int) -> Work[str]:
    """Learns whether the run is at rest here. Returns the fault of a user's rule, if it has one."""
    try:
        if step >= timeline.reached:
            yield from timeline.seek(step + 1)
    except RuleError as error:
        return str(error)
    except MemoryLimitError:
        pass  # reported if that step is asked for
    return ""


def _projections(
    request: Request, snapshots: list[Snapshot], previous: Response | None
) -> list[Projection]:
    view, area, step = request.view, request.size.area, snapshots[0].step
    # A window does not shrink while the same picture moves forward.
    earlier: list[Window | None] = [None] * len(snapshots)
    if previous and previous.step <= step:
        unmoved = replace(previous.request, step=step, cell=request.cell)
        earlier = [scene.window for scene in previous.scenes] if unmoved == request else earlier
    projections = [
        steady_projection(snapshot, view, area, window)
        for snapshot, window in zip(snapshots, earlier, strict=True)
    ]
    if previous and view.solid and _has_same_surface(request, previous.request):
        return [
            replace(scene.projection, view=view, window=projection.window)
            for scene, projection in zip(previous.scenes, projections, strict=True)
        ]
    if not all(projection.is_open_plane for projection in projections):
        return projections
    # Infinite grids side by side share one scale of distance.
    windows = [projection.window for projection in projections]
    if request.least_span and not view.span:
        windows.append(
            tight_projection(snapshots[0], replace(view, span=request.least_span)).window
        )
    widest = max(windows, key=lambda window: window.span)
    return [replace(each, window=each.window.unless_within(widest)) for each in projections]


def _has_same_surface(first: Request, second: Request) -> bool:
    def deciding(request: Request) -> tuple[Any, ...]:
        view = request.view
        return request.timelines, request.step, view.solid, view.axes, view.at, view.level

    return deciding(first) == deciding(second)


def _explanation(scene: Scene, cell: Point | None) -> AnyExplanation | None:
    if cell is None or len(cell) != scene.cells.dims or not scene.cells.has_cell(cell):
        return None
    assert scene.snapshot.setup
    return explain_cell(scene.snapshot.setup, scene.cells, scene.step, cell)
