"""A run's steps together with their odometers, which are counted only once they are asked for."""

from dataclasses import replace

from aether_widgets._base.work import Work
from aether_widgets._engine.history.checkpoints import Kept
from aether_widgets._engine.history.seeker import Seeker
from aether_widgets._engine.setup import make_setup
from aether_widgets._engine.stepping.gifts import given_in_one_step
from aether_widgets._engine.storage.box import Box
from aether_widgets._engine.storage.cells import Cells
from aether_widgets._rules.rule import RuleLike


class Timeline(Seeker):
    """A seeker with a twin whose cells carry odometers. Each uses the steps that the other has."""

    _counting: Seeker | None = None

    @property
    def has_counted(self) -> bool:
        return self._counting is not None

    @property
    def counting(self) -> Seeker:
        """The twin. Only it pays for counting every gift."""
        if self._counting is None:
            first = self.setup.first_cells
            setup = replace(self.setup, first_cells=first.with_odometer(first.plus(first, -1)))
            budget = self.cache_bytes // 2
            self._counting = Seeker(setup, self.memory_limit, budget, self._may_share)
        return self._counting

    @property
    def kept_bytes(self) -> int:
        return super().kept_bytes + (self._counting.kept_bytes if self._counting else 0)

    def under(self, rule: RuleLike) -> "Timeline":
        """A new run from the same start."""
        setup = make_setup(**self.setup.arguments_under(rule), memory_limit=self.memory_limit)
        return Timeline(setup, self.memory_limit, self.cache_bytes)

    def remember(self, step: int, cells: Cells) -> None:
        if cells.odometer:
            self.counting.remember(step, cells)
            cells = cells.with_odometer(None)
        super().remember(step, cells)

    def add_landmark(self, step: int, cells: Cells) -> None:
        if cells.odometer:
            self.counting.add_landmark(step, cells)
            cells = cells.with_odometer(None)
        super().add_landmark(step, cells)

    def kept_at(self, step: int) -> Kept | None:
        """With its odometer, if that is kept too."""
        counted = self._counting.kept_at(step) if self._counting else None
        return counted or super().kept_at(step)

    def latest_kept(self, step: int) -> int:
        counted = self._counting.latest_kept(min(step, self.reached)) if self._counting else 0
        return max(counted, super().latest_kept(step))

    def nearest_kept(self, step: int) -> tuple[int, Cells]:
        if self._counting and self.latest_kept(step) > super().latest_kept(step):
            found, cells = self._counting.nearest_kept(min(step, self.reached))
            return found, cells.with_odometer(None)
        return super().nearest_kept(step)

    def set_memory_limit(self, limit: int) -> None:
        super().set_memory_limit(limit)
        if self._counting:
            self._counting.set_memory_limit(limit)

    def release(self) -> None:
        super().release()
        if self._counting:
            self._counting.release()


def odometer_at(timeline: Timeline, step: int) -> Work[Cells]:
    """Finds all that each cell has given before this step.

    On a background, even cells far away may give in every step.
    """
    setup = timeline.setup
    idle = setup.rule.as_sharing("The odometer").idle_gifts(setup.dims, setup.start.far_value)
    return (yield from _counted_at(timeline, step)).on(step * sum(idle))


def _counted_at(timeline: Timeline, step: int) -> Work[Cells]:
    """A run that repeats, or that rests by giving as much as it gets, still adds to it."""
    counting, like = timeline.counting, None
    while like != counting.earliest_like(step):  # a seek may find out how the run ends
        like = counting.earliest_like(step)
        cells = yield from counting.seek(like)
    _catch_up(timeline)
    assert cells.odometer and like is not None
    skipped = step - like
    # A single source rests only when no cell gives, since its outermost giver would change another.
    if not skipped or not isinstance(cells, Box):
        return cells.odometer
    if counting.cycle is None:
        each_step = yield from given_in_one_step(cells, timeline.setup, like)
        return cells.odometer.plus(each_step, skipped)
    before, after = yield from counting.ends_of_lap(*counting.cycle)
    assert before.odometer and after.odometer
    return cells.odometer.plus(
        after.odometer.plus(before.odometer, -1), skipped // counting.cycle.period
    )


def _catch_up(timeline: Timeline) -> None:
    """Takes over the twin's furthest step and its end, so that neither is computed again."""
    twin = timeline.counting
    final_step, cycle = twin.final_step, twin.cycle  # first: they are never beyond `reached`
    step, cells = twin.nearest_kept(twin.reached)
    if step > timeline.reached:
        timeline.remember(step, cells.with_odometer(None))
    if timeline.end is None:
        timeline.final_step, timeline.cycle = final_step, cycle
