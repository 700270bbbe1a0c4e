"""Computes a run, and saves it at intervals, when it is stopped, and at the end."""

import time

from aether_widgets._base import Progress, Work, finish, until
from aether_widgets._cli.messages import as_word, report
from aether_widgets._cli.signals import Signals, catching_signals
from aether_widgets._engine import STEPS_JUST_BEFORE, Timeline
from aether_widgets._files import clear_partial_files, write_run


def compute(timeline: Timeline, step: int | None) -> Work[int]:
    """Goes to the step, or else to the final one, and says which that is."""
    if step is None:
        return (yield from timeline.final())
    yield from timeline.seek(step)
    return step


def compute_and_save(timeline: Timeline, step: int | None, path: str, seconds: int) -> int:
    clear_partial_files(path)
    with catching_signals(waits=True) as signals:
        try:
            result = finish(_saving_at_intervals(timeline, step, path, seconds, signals))
        finally:
            finish(write_run(timeline, path, may_compute=not signals.pending))
            if signals.pending:
                report(f"Saved step {timeline.reached}. Carry on with --resume {as_word(path)}")
        if signals.pending:
            raise signals.pending
    return result


def _saving_at_intervals(
    timeline: Timeline, step: int | None, path: str, seconds: int, signals: Signals
) -> Work[int]:
    def should_pause(progress: Progress | None) -> bool:
        # Work that goes over known steps has nothing to save, and would have to start again.
        has_advanced = progress is not None and progress.done > saved_step
        return bool(signals.pending) or (has_advanced and time.monotonic() - saved_at > seconds)

    while True:
        saved_step, saved_at = timeline.reached, time.monotonic()
        result = yield from until(should_pause, compute(timeline, step))
        if result is not None:
            return result
        if timeline.reached > saved_step:  # a cancelled seek keeps the step that it was at
            yield from _keep_consecutive_steps(timeline, step)
        if signals.pending:
            raise signals.pending
        yield from write_run(timeline, path, may_compute=False)


def _keep_consecutive_steps(timeline: Timeline, last: int | None) -> Work[None]:
    """A file should hold the steps just before its own. Going on is cheaper than going back."""
    for _ in range(STEPS_JUST_BEFORE):
        if last is None or timeline.reached < last:
            yield from timeline.seek(timeline.reached + 1)
