"""Plots of measurements that follow the slider."""

from weakref import WeakKeyDictionary

import ipywidgets as widgets

from aether_widgets._drawing.plots import Plots
from aether_widgets._engine.run import Run
from aether_widgets._progress import task
from aether_widgets._teaching.measurements import measure_step
from aether_widgets._widgets.binding import Part, set_visible, styled
from aether_widgets._widgets.player import Player
from aether_widgets._widgets.shown import Shown

_SAMPLES = 128


class PlotControls(Part):
    def __init__(self, player: Player) -> None:
        super().__init__(player)
        self.picture = styled(widgets.Image(format="png"), "plots")
        self._plots: Plots | None = None
        self._measured: WeakKeyDictionary[Run, dict[int, tuple[int, ...]]] = WeakKeyDictionary()
        set_visible(self.picture, False)

    def turn(self, on: bool) -> None:
        self.player.follow_with(self._draw if on else None)
        if not on:
            set_visible(self.picture, False)

    def _draw(self, shown: Shown) -> None:
        run, grid = shown.request.runs[0], shown.scenes[0].grid
        end = self.player.last or self.player.furthest
        # A power of two, so that the samples already taken serve again as the run grows
        stride = 1 << (end // _SAMPLES).bit_length()
        steps = sorted({*range(0, end, stride), end, grid.step})
        measured = self._measured.setdefault(run, {})
        for step in set(measured) - set(steps):
            del measured[step]
        with task("Measuring", len(steps), "sample") as progress:
            for done, step in enumerate(steps):
                if step not in measured:
                    measured[step] = measure_step(run, step)
                    progress.update(done)
        self._plots = self._plots or Plots()
        self.picture.value = self._plots.png([measured[step] for step in steps], grid)
        set_visible(self.picture, self.player.follower)
