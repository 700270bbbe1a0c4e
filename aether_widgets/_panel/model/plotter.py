"""Keeps the plots of measurements in step with the picture."""

from collections.abc import Callable
from contextlib import closing
from numbers import Integral, Real
from typing import Any

import numpy as np

from aether_widgets._api.grid import Grid, Measures
from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import describe
from aether_widgets._base.work import Work
from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._engine.measurements import Trend
from aether_widgets._engine.snapshots import Snapshot
from aether_widgets._engine.storage.cells import Cells
from aether_widgets._panel.model.driver import Alarm, Job
from aether_widgets._panel.model.player import Player
from aether_widgets._panel.model.requests import Response
from aether_widgets._pictures.plots import Plots, has_populations
from aether_widgets._pictures.scenes import Scene

# Each round measures for a while and then draws. The first is short, so as to follow the slider.
_FIRST_ROUND_SECONDS, _LATER_ROUND_SECONDS = 0.15, 1.5
_REST_IN_PLAY_SECONDS = 0.5  # between rounds, which leaves the CPU to the frames


class Plotter:
    """While it is on, `svg` holds the latest plots. Measures or named states turn it on."""

    def __init__(self, player: Player, measures: Measures) -> None:
        self._player, self._measures = player, measures
        self._svg = b""
        self._is_on = bool(measures)
        self._plots: Plots | None = None
        self._rule_seen: str | None = None
        self._trend: Trend | None = None
        self._followed: Response | None = None
        self._job: Job | None = None
        self._next_round = Alarm(player.driver, self._start_round)
        player.attach(self)
        player.subscribe(self._follow)

    @property
    def svg(self) -> bytes:
        return self._svg

    @property
    def titles(self) -> list[str]:
        return self._plots.titles if self._plots else []

    @property
    def is_on(self) -> bool:
        return self._is_on

    @property
    def is_busy(self) -> bool:
        return self._next_round.is_set or self._player.driver.is_running(self._job)

    def turn(self, on: bool) -> None:
        self.cancel()
        self._is_on = on
        self._player.announce()

    def cancel(self) -> None:
        self._stop_round()
        self._is_on, self._svg, self._trend, self._followed = False, b"", None, None

    def _follow(self) -> None:
        shown = self._player.shown
        rule = shown.request.timelines[0].setup.rule
        is_same_rule, self._rule_seen = rule.name == self._rule_seen, rule.name
        self._is_on |= not is_same_rule and bool(rule.states.names) and has_populations(rule)
        if not self._is_on or shown is self._followed:
            return
        if self._trend is None or self._trend.timeline is not shown.request.timelines[0]:
            self._stop_round()
            self._trend, self._plots = self._trend_of(shown.request.timelines[0]), None
            self._svg = self._svg if is_same_rule else b""  # or the panel would jump under a slider
        if not (self._player.is_playing and self.is_busy):  # play would never let a round end
            self._stop_round()
            self._start_round()

    def _trend_of(self, timeline: Timeline) -> Trend:
        def measure(step: int, cells: Cells) -> tuple[Any, ...]:
            grid = Grid(Snapshot.of_step(timeline, step, cells))
            return tuple(_measured(name, each, grid) for name, each in self._measures.items())

        return Trend(timeline, measure if self._measures else None)

    def _stop_round(self) -> None:
        self._next_round.clear()
        self._player.driver.cancel(self._job)
        self._job = None

    def _start_round(self) -> None:
        assert self._trend
        shown = self._player.shown
        seconds = _LATER_ROUND_SECONDS if shown is self._followed else _FIRST_ROUND_SECONDS
        self._followed = shown
        work = self._round(self._trend, shown.scenes[0], seconds)
        self._job = Job(work, self._publish, self._fail, on_progress=lambda: None)
        self._player.driver.start(self._job)

    def _round(self, trend: Trend, scene: Scene, seconds: float) -> Work[bytes]:
        clock, last = self._player.driver.scheduler.now, self._last_step()
        deadline, measured_before = clock() + seconds, trend.measured_to
        with closing(trend.measure_to(last)) as measuring:
            for _ in measuring:
                if trend.measured_to > measured_before and clock() > deadline:
                    break
                yield None
        rows = yield from trend.rows(last, scene.step)
        note = ""
        if trend.measured_to < last:
            note = f"Measuring… After step {trend.measured_to:,} these are samples."
        self._plots = self._plots or Plots(trend.timeline.setup, list(self._measures))
        return self._plots.svg(rows, scene.step, scene.cells, note)

    def _publish(self, svg: bytes) -> None:
        assert self._trend
        self._svg, self._job = svg, None
        if self._trend.measured_to < self._last_step() or self._player.shown is not self._followed:
            self._next_round.set(_REST_IN_PLAY_SECONDS if self._player.is_playing else 0)
        self._player.announce()

    def _fail(self, error: BaseException) -> None:
        self.cancel()
        self._player.complain(error)

    def _last_step(self) -> int:
        return self._player.last or self._player.furthest


def _measured(name: str, measure: Callable[[Grid], Any], grid: Grid) -> int | float:
    where = f"At step {grid.step:,}, the measure {describe(name)}"
    try:
        number = measure(grid)
    except Exception as error:
        raise InputError(f"{where} raised {type(error).__name__}: {error}") from error
    if not isinstance(number, Real | np.bool):
        raise InputError(f"{where} gave {describe(number)}. Only one number can be plotted.")
    return int(number) if isinstance(number, Integral | np.bool) else float(number)
