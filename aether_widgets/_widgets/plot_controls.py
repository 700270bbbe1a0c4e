"""Plots of measurements that follow the slider."""

import time
from functools import partial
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
_REST_SECONDS = 0.5  # between plots during play, which leaves the CPU to the frames


class PlotControls(Part):
    def __init__(self, player: Player) -> None:
        super().__init__(player)
        self.picture = styled(widgets.Image(format="png"), "plots")
        self._plots: Plots | None = None
        self._measured: WeakKeyDictionary[Run, dict[int, tuple[int, ...]]] = WeakKeyDictionary()
        self._errand = player.make_errand()
        self._is_on = False
        self._asked: Shown | None = None
        self.listen()

    def turn(self, on: bool) -> None:
        self._is_on, self._asked = on, None
        self._errand.cancel()
        self.player.refresh()

    def update(self) -> None:
        shown = self.player.shown
        set_visible(self.picture, self._is_on and self.picture.value)
        if self._is_on and shown is not self._asked:
            if self._asked and self._asked.request.runs != shown.request.runs:
                self._errand.cancel()
            self._asked = shown
            self._errand.start(partial(self._draw, shown))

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
        self.player.refresh()
        if self.player.playing:
            time.sleep(_REST_SECONDS)
