"""All that each cell has given before a step."""

from aether_widgets._base import Work
from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._engine.stepping.activity import given_in_one_step
from aether_widgets._engine.storage.box import Box
from aether_widgets._engine.storage.cells import Cells
from aether_widgets._rules import SharingRule


def odometer_at(timeline: Timeline, step: int) -> Work[Cells]:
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
        assert isinstance(timeline.setup.rule, SharingRule)
        each_step = yield from given_in_one_step(cells, timeline.setup.rule, like)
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
