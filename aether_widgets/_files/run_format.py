"""What the writer and the reader of saved runs agree on. `docs/formats.md` describes it.

That includes which steps a file holds, and how those show that its end is what it says.
"""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from aether_widgets._base.errors import InputError, MemoryLimitError
from aether_widgets._base.work import Work, until
from aether_widgets._engine.history.cycles import Cycle
from aether_widgets._engine.history.seeker import Seeker
from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._engine.snapshots import STEPS_JUST_BEFORE
from aether_widgets._engine.storage.cells import Cells

FORMAT = "aether-widgets run"
VERSION = 5
HEADER, HISTORY, SEED, IS_SET = "run.json", "history.json", "seed", "set"

# For the steps just before the furthest, a save may always compute an eighth of the run again.
# More than that gets this long.
_PARTS_OF_THE_RUN, _PATIENCE_SECONDS = 8, 2
# In 128ths of the run, the most useful first: evenly spread, and closer together near the end
_LANDMARKS = (64, 96, 32, 112, 120, 80, 48, 124, 16, 126, 127, 104, 88, 72, 56, 40)


class Bookmark(NamedTuple):
    """What a panel showed when it saved the run."""

    step: int
    view: dict[str, Any]  # the options of `draw`, as yet unchecked


def grid_member(step: int) -> str:
    return f"step-{step}"


def odometer_member(step: int) -> str:
    return f"odometer-{step}"


class _Claim(NamedTuple):
    """That two steps have the same cells, or that they do not."""

    earlier: int
    later: int
    are_equal: bool


def best_source(timeline: Timeline, step: int) -> Seeker:
    """The twin that counts, if it has come so far, since its cells bring their odometers."""
    has_odometer = timeline.has_counted and step <= timeline.counting.reached
    return timeline.counting if has_odometer else timeline


def steps_to_show(timeline: Timeline, steps: list[int]) -> dict[int, Cells]:
    """What is at hand for any view of these steps: those just before, and the nearest odometer."""
    found: dict[int, Cells] = {}
    for step in map(timeline.earliest_like, steps):
        for near in range(max(step - STEPS_JUST_BEFORE, 0), step + 1):
            for source in (timeline, best_source(timeline, near)):
                if source.latest_kept(near) == near:
                    found.update([source.nearest_kept(near)])
    if timeline.has_counted:
        found.update(map(timeline.counting.nearest_kept, steps))
    return found


def steps_just_before(timeline: Timeline, step: int, may_compute: bool) -> Work[dict[int, Cells]]:
    """Those that are cheap to get. A save must never fail for their sake."""
    deadline, found = time.monotonic() + _PATIENCE_SECONDS, {}
    source = best_source(timeline, step)
    with suppress(MemoryLimitError):
        for before in range(max(step - STEPS_JUST_BEFORE, 0), step):
            distance = before - source.latest_kept(before)
            if distance <= (step // _PARTS_OF_THE_RUN if may_compute else 0):
                found[before] = yield from source.seek(before)
            elif may_compute:
                seek = until(lambda _: time.monotonic() > deadline, source.seek(before))
                if (cells := (yield from seek)) is not None:
                    found[before] = cells
    return found


def landmark_steps(timeline: Timeline, last: int) -> list[int]:
    """Steps that are kept anyway, so that saving them computes nothing."""
    places = (last * place // 128 for place in _LANDMARKS)
    steps = (best_source(timeline, place).latest_kept(place) for place in places)
    return [step for step in dict.fromkeys(steps) if step]


def steps_proving(cycle: Cycle | None) -> set[int]:
    return {step for claim in _claims(cycle) for step in claim[:2]} if cycle else set()


def confirm_cycle(timeline: Timeline, cycle: Cycle, saved: Mapping[int, Cells]) -> Work[None]:
    """A file of version 1 lacks the grids for this, so there they are computed."""
    for *steps, are_equal in _claims(cycle):
        grids = []
        for step in steps:
            grids.append(saved[step] if step in saved else (yield from timeline.seek(step)))
        if are_equal == bool(grids[0].count_differences(grids[1])):
            raise InputError("the run does not have the cycle that it names")
    timeline.cycle = cycle


def confirm_rest(timeline: Timeline) -> Work[None]:
    """Tries one more step. If there is no room for that, the end stays unknown."""
    last = timeline.reached
    try:
        yield from timeline.seek(last + 1)
    except MemoryLimitError:
        return
    if timeline.final_step != last:
        raise InputError("the run is not at rest at the step that it calls final")


def _claims(cycle: Cycle) -> Iterator[_Claim]:
    """It repeats, from no earlier step, and with no shorter period."""
    start, period = cycle
    yield _Claim(start, start + period, True)
    if start:
        yield _Claim(start - 1, start + period - 1, False)
    for prime in _prime_factors(period):
        yield _Claim(start, start + period // prime, False)


def _prime_factors(number: int) -> Iterator[int]:
    factor = 2
    while factor * factor <= number:
        if number % factor == 0:
            yield factor
        while number % factor == 0:
            number //= factor
        factor += 1
    if number > 1:
        yield number
