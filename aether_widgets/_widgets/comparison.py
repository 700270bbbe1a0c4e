"""Several runs under one slider."""

from html import escape
from typing import Any

import ipywidgets as widgets

from aether_widgets._engine.grid import Grid
from aether_widgets._engine.run import Run
from aether_widgets._errors import InputError
from aether_widgets._numbers import brief, describe, whole
from aether_widgets._widgets.binding import row, styled
from aether_widgets._widgets.display import Display
from aether_widgets._widgets.panel import Panel
from aether_widgets._widgets.player import MAX_STEP
from aether_widgets._widgets.shown import Request, view_for

_AREA = 288  # two fit across a laptop's window
_MOST_RUNS = 6


class Comparison(Panel):
    """Shows two to six runs side by side, with the options of `draw`.

    It has the traits of `Explorer`, except `rule` and `seed`.
    """

    def __init__(self, *runs: Run, step: int = 0, **view: Any) -> None:
        for run in runs:
            if not isinstance(run, Run):
                raise InputError(f"Comparison takes runs, one to an argument, not {describe(run)}.")
        whole(len(runs), "The number of runs", 2, _MOST_RUNS)
        request = Request(runs, view_for(runs, view), whole(step, "step", 0, MAX_STEP))
        super().__init__(request, _AREA)
        self._player.borrowed = runs
        self._displays = [Display(self._player, index) for index in range(len(runs))]
        columns = []
        for run, display in zip(runs, self._displays, strict=True):
            parts = display.screen, display.status, display.hover, display.explanation
            width = f"{display.screen.frame['size'][0]}px"
            heading = widgets.HTML(f"<b>{escape(_heading(run))}</b>")
            columns.append(widgets.VBox([heading, *parts], layout={"width": width}))
        transport = self._transport
        self._finish(
            row(transport.buttons, transport.speed),
            transport.timeline,
            transport.messages,
            styled(widgets.HBox(columns), "columns"),
        )

    @property
    def runs(self) -> tuple[Run, ...]:
        return self._player.shown.request.runs

    @property
    def grids(self) -> tuple[Grid, ...]:
        """The grids shown."""
        return tuple(scene.grid for scene in self._player.shown.scenes)

    def __repr__(self) -> str:
        return f"Comparison({', '.join(map(repr, self.runs))}, step={self.step})"


def _heading(run: Run) -> str:
    seed = brief(run.seed) if isinstance(run.seed, int) else "an array"
    extras = [f"{run.dims}D" if run.dims != 2 else None, run.edges]
    return ", ".join([f"{run._timeline.rule.title} from {seed}", *filter(None, extras)])
