"""Numbers that describe a run over time."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from aether_widgets._base import Progress, Work, reported_as
from aether_widgets._engine import Measurement, Timeline, measurement_of

_LEAST_SCAN = 32  # steps in a row. Fewer are quicker by seeking, which may find them kept.


def measure_step(timeline: Timeline, step: int) -> Work[Measurement]:
    before = yield from timeline.seek(max(step - 1, 0))
    cells = yield from timeline.seek(step)
    return measurement_of(step, cells, before)


def measure_steps(timeline: Timeline, steps: Sequence[int]) -> Work[list[Measurement]]:
    rows: list[Measurement] = []
    for stretch in _stretches(steps):
        if len(stretch) >= _LEAST_SCAN:
            yield from timeline.scan(stretch, rows.extend)
            continue
        for step in stretch:
            progress = Progress("Measuring", len(rows), len(steps))
            rows.append((yield from reported_as(progress, measure_step(timeline, step))))
    return rows


def _stretches(steps: Sequence[int]) -> Iterator[range]:
    """The steps, as ranges of consecutive ones."""
    for _, numbered in groupby(enumerate(steps), key=lambda pair: pair[1] - pair[0]):
        consecutive = [step for _, step in numbered]
        yield range(consecutive[0], consecutive[-1] + 1)
