"""What a panel is asked to show, and the work of getting it ready."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from aether_widgets._drawing.scenes import Scene, make_scene
from aether_widgets._drawing.view import View, make_view
from aether_widgets._drawing.windows import Window, choose_window, steadied
from aether_widgets._engine.cells import Point
from aether_widgets._engine.grid import Grid
from aether_widgets._engine.run import Run
from aether_widgets._engine.timeline import FOREVER
from aether_widgets._errors import AetherError, MemoryLimitError, RuleError
from aether_widgets._progress import Cancelled, Task, reporting_to
from aether_widgets._teaching.explanation import Explanation, explain

SCOUTED_STEPS = 256
_SCOUTING_SECONDS = 0.08


@dataclass(frozen=True)
class Request:
    runs: tuple[Run, ...]
    view: View
    step: int = 0  # FOREVER asks for the end
    cell: Point | None = None
    canvas: int = 0  # at least this many cells across, so that there is room to paint


@dataclass(frozen=True)
class Shown:
    request: Request  # with the step that it came to
    scenes: tuple[Scene, ...]
    explanations: tuple[Explanation | None, ...]
    warning: str


def view_for(runs: tuple[Run, ...], options: Mapping[str, Any]) -> View:
    """A view that suits every one of the runs."""
    return [make_view(options, run.dims) for run in runs].pop()


def last_step(runs: tuple[Run, ...]) -> int | None:
    """The step at which all the runs are at rest, if that is known."""
    finals = [run._timeline.final_step for run in runs]
    return None if None in finals else max(step or 0 for step in finals)


def prepare(request: Request, previous: Shown | None, area: int) -> Shown:
    runs, view, warning = request.runs, request.view, ""
    for run in runs:
        if not run.reached:
            _scout(run)
        run._timeline.cells_at(request.step)
        try:
            if request.step >= run.reached:
                run._timeline.cells_at(request.step + 1)  # to learn whether it is at rest
        except RuleError as error:
            warning = str(error)
        except MemoryLimitError:
            pass  # reported if that step is asked for
    step = _step_reached(runs, request.step)
    grids = [run[step] for run in runs]
    windows = _windows(grids, view, area, request.canvas)
    before = previous.request if previous else None
    if previous and before and before.step <= step and (before.runs, before.view) == (runs, view):
        windows = [steadied(w, s.window) for w, s in zip(windows, previous.scenes, strict=True)]
    scenes = tuple(make_scene(grid, view, w) for grid, w in zip(grids, windows, strict=True))
    explanations = tuple(None if warning else _explain(grid, request.cell) for grid in grids)
    return Shown(replace(request, step=step), scenes, explanations, warning)


def _scout(run: Run) -> None:
    """Looks briefly ahead, so that the slider of a short run has its true length at once."""
    deadline = time.thread_time() + _SCOUTING_SECONDS

    def give_up(_: Task) -> None:
        if time.thread_time() > deadline:
            raise Cancelled

    with reporting_to(give_up), suppress(Cancelled, AetherError):
        run._timeline.cells_at(SCOUTED_STEPS)


def _step_reached(runs: tuple[Run, ...], asked: int) -> int:
    if asked < FOREVER:
        last = last_step(runs)
        return asked if last is None else min(asked, last)
    timelines = [run._timeline for run in runs]
    return max(line.cycle[0] if line.cycle else line.final_step or 0 for line in timelines)


def _windows(grids: list[Grid], view: View, area: int, canvas: int) -> list[Window]:
    """Infinite grids side by side share one scale of distance."""
    windows = [choose_window(grid, view, area) for grid in grids]
    if all(grid.dims > 1 and not grid._cells.edges for grid in grids):
        if canvas and not view.span:
            windows.append(choose_window(grids[0], replace(view, span=canvas), area))
        return [max(windows, key=lambda window: window.columns)] * len(grids)
    return windows


def _explain(grid: Grid, cell: Point | None) -> Explanation | None:
    if (
        cell is None
        or len(cell) != grid.dims
        or (grid._cells.edges and not grid._cells.spans(cell))
    ):
        return None
    return explain(grid, cell)
