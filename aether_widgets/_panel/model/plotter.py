"""Keeps the plots of measurements in step with the picture."""

from contextlib import closing

from aether_widgets._base.work import Work
from aether_widgets._engine.measurements import Trend
from aether_widgets._panel.model.driver import Alarm, Job
from aether_widgets._panel.model.player import Player
from aether_widgets._panel.model.requests import Response
from aether_widgets._pictures.plots import Plots, PopulationPlot, has_populations, plots_for
from aether_widgets._pictures.scenes import Scene

# Each round measures for a while and then draws. The first is short, so as to follow the slider.
_FIRST_ROUND_SECONDS, _LATER_ROUND_SECONDS = 0.15, 1.5
_REST_IN_PLAY_SECONDS = 0.5  # between rounds, which leaves the CPU to the frames


class Plotter:
    """While it is on, `png` holds the latest plots. A model with named states turns it on."""

    def __init__(self, player: Player) -> None:
        self._player = player
        self._png = b""
        self._is_on = False
        self._plots: Plots | PopulationPlot | None = None
        self._rule_seen: str | None = None
        self._trend: Trend | None = None
        self._followed: Response | None = None
        self._job: Job | None = None
        self._next_round = Alarm(player.driver, self._start_round)
        player.attach(self)
        player.subscribe(self._follow)

    @property
    def png(self) -> bytes:
        return self._png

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
        self._is_on, self._png, self._trend, self._followed = False, b"", None, None

    def _follow(self) -> None:
        shown = self._player.shown
        rule = shown.request.timelines[0].setup.rule
        is_same_rule, self._rule_seen = rule.name == self._rule_seen, rule.name
        self._is_on |= not is_same_rule and bool(rule.states.names) and has_populations(rule)
        if not self._is_on or shown is self._followed:
            return
        if self._trend is None or self._trend.timeline is not shown.request.timelines[0]:
            self._stop_round()
            self._trend, self._plots = Trend(shown.request.timelines[0]), None
            self._png = self._png if is_same_rule else b""  # or the panel would jump under a slider
        if not (self._player.is_playing and self.is_busy):  # play would never let a round end
            self._stop_round()
            self._start_round()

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
            note = f"After step {trend.measured_to:,} these are samples. Measuring every step…"
        self._plots = self._plots or plots_for(trend.timeline.setup)
        return self._plots.png(rows, scene.step, scene.cells, note)

    def _publish(self, png: bytes) -> None:
        assert self._trend
        self._png, self._job = png, None
        if self._trend.measured_to < self._last_step() or self._player.shown is not self._followed:
            self._next_round.set(_REST_IN_PLAY_SECONDS if self._player.is_playing else 0)
        self._player.announce()

    def _fail(self, error: BaseException) -> None:
        self.cancel()
        self._player.complain(error)

    def _last_step(self) -> int:
        return self._player.last or self._player.furthest
