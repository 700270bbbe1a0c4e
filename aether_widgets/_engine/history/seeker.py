"""Finds the cells at any step of a run, computing as little as it can."""

import os
import time
from functools import partial

from aether_widgets._base.errors import AetherError, CycleError, MemoryLimitError, StepLimitError
from aether_widgets._base.numbers import brief
from aether_widgets._base.work import Progress, Work
from aether_widgets._engine.history.checkpoints import Checkpoints, Kept
from aether_widgets._engine.history.cycles import Cycle, CycleWatch, narrow_down
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.stepping.steppers import Stepper, make_stepper
from aether_widgets._engine.storage.cells import Cells
from aether_widgets._engine.storage.integers import MEMORY_LIMIT
from aether_widgets._engine.storage.wedge import Wedge

# JupyterHub and Binder say how much memory a user can count on.
_GUARANTEED = os.environ.get("MEM_GUARANTEE", "")
CACHE_BYTES = min(128_000_000, int(_GUARANTEED) // 10) if _GUARANTEED.isdecimal() else 128_000_000
_PATIENCE_WITH_EDGES, _PATIENCE_WITHOUT_EDGES = 50_000, 2000


class Seeker:
    """All the steps of one `Setup`, and what is known so far about how they end.

    Several seeks may be under way at once, paused or on other threads. Each holds a stepper of
    its own, and after every burst of steps it looks again at what the others have found out.
    """

    def __init__(
        self,
        setup: Setup,
        memory_limit: int = MEMORY_LIMIT,
        cache_bytes: int = CACHE_BYTES,
        may_share: bool = True,
    ) -> None:
        self.setup, self.memory_limit, self.cache_bytes = setup, memory_limit, cache_bytes
        self._may_share = may_share  # among several cores
        self.final_step: int | None = None
        self.cycle: Cycle | None = None
        self.has_met_chance = False
        self._checkpoints = Checkpoints(setup.first_cells, cache_bytes)
        self._first_repeat: Cycle | None = None  # as the watch saw it, before it is narrowed down
        self._spare_steppers: list[Stepper] = []  # at most one; a list, to be taken atomically
        # A single source under a built-in rule only moves outward, so it never cycles.
        self._watch = None if isinstance(setup.first_cells, Wedge) else CycleWatch()

    @property
    def reached(self) -> int:
        """The furthest step computed."""
        return self._checkpoints.furthest

    @property
    def kept_bytes(self) -> int:
        return self._checkpoints.nbytes

    @property
    def end(self) -> int | None:
        """The final step, or the step at which the cycle starts, if either is known."""
        return self.cycle.start if self.cycle else self.final_step

    @property
    def known_repeat(self) -> Cycle | None:
        """The cycle, or else one whose start and period may not be the least."""
        return self.cycle or self._first_repeat

    def rests_at(self, step: int) -> bool:
        """As far as is known."""
        return self.final_step is not None and step >= self.final_step

    def seek(self, step: int) -> Work[Cells]:
        """If it comes upon a cycle, it also finds just where that starts."""
        cells = yield from self.cells_at(step)
        if self._first_repeat and not self.cycle:
            self.cycle = yield from narrow_down(self._first_repeat, self.ends_of_lap)
        return cells

    def cells_at(self, step: int) -> Work[Cells]:
        while True:
            target = self.earliest_like(step)
            found, cells = self.nearest_kept(target)
            if found != target:
                found, cells = yield from self._walk(found, cells, target)
            if found == self.earliest_like(step):
                return cells

    def find_end(self) -> Work[int]:
        """Computes until the run rests or cycles, which may be never. Returns `end`."""
        if self.end is None and not self.setup.rule.shares:
            # Gliders fly for ever, and chaos on a finite grid may take an age to repeat.
            patience = _PATIENCE_WITH_EDGES if self.setup.edges else _PATIENCE_WITHOUT_EDGES
            yield from self.seek(patience)
            if self.end is None:
                raise _still_changing(patience, self.has_met_chance)
        while self.end is None:
            if self._first_repeat:
                self.cycle = yield from narrow_down(self._first_repeat, self.ends_of_lap)
            else:
                yield from self._walk(*self._checkpoints.latest(), target=None)
        return self.end

    def final(self, max_steps: int | None = None) -> Work[int]:
        """The final step, or an error if the run cycles or goes on beyond `max_steps`."""
        if max_steps is None:
            yield from self.find_end()
        else:
            yield from self.seek(max_steps + 1)
        if self.cycle:
            raise CycleError(*self.cycle)
        if max_steps is not None and not self.rests_at(max_steps):
            raise StepLimitError(f"This run is still changing after {brief(max_steps)} steps.")
        assert self.final_step is not None
        return self.final_step

    def ends_of_lap(self, step: int, period: int) -> Work[tuple[Cells, Cells]]:
        """The cells at this step and one period later, with no short cut through a known cycle."""
        _, now = yield from self._walk(*self.nearest_kept(step), step)
        _, later = yield from self._walk(*self.nearest_kept(step + period), step + period)
        return now, later

    def remember(self, step: int, cells: Cells) -> None:
        """Takes over a step that was computed elsewhere."""
        self._checkpoints.visit(step, cells)

    def add_landmark(self, step: int, cells: Cells) -> None:
        """Like `remember`, for a step that is to be kept for long."""
        self._checkpoints.adopt(step, cells)

    def pass_by(self, stepper: Stepper, seconds: float) -> None:
        """Another's stepper has come this far in so many seconds, and may be worth a checkpoint."""
        self._checkpoints.pass_by(stepper.step, stepper.cells, seconds)

    def note_rest(self, step: int, cells: Cells) -> None:
        if self.final_step is None:
            self.remember(step, cells)
            self.final_step = step

    def stepper_from(self, step: int, cells: Cells) -> Stepper:
        self.setup.rule.note_pause()
        limit = self.memory_limit
        return make_stepper(self.setup, cells, step, limit, self._may_share)

    def kept_at(self, step: int) -> Kept | None:
        return self._checkpoints.kept_at(step)

    def latest_kept(self, step: int) -> int:
        """The last step up to this one that can be had without computing."""
        return self._checkpoints.latest_step_up_to(step)

    def nearest_kept(self, step: int) -> tuple[int, Cells]:
        """That step, and its cells."""
        return self._checkpoints.nearest(step)

    def set_memory_limit(self, limit: int) -> None:
        self.memory_limit, self._spare_steppers = limit, []

    def release(self) -> None:
        """Frees the working buffers, and all checkpoints but the furthest."""
        self._spare_steppers = []
        self._checkpoints.clear()

    def earliest_like(self, step: int) -> int:
        """The earliest step known to have the same cells."""
        if self.final_step is not None:
            return min(step, self.final_step)
        if known := self.known_repeat:
            start, period = known
            return step if step < start else start + (step - start) % period
        return step

    def _walk(self, step: int, cells: Cells, target: int | None) -> Work[tuple[int, Cells]]:
        """Steps from a checkpoint toward `target`, if there is one, and says where it stopped.

        It stops early when the run turns out to rest or to repeat.
        """
        stepper = self._take_spare(step, target) or self.stepper_from(step, cells)
        try:
            if target is not None and target <= self.reached:
                yield from self._retrace(stepper, target)
            else:
                yield from self._explore(stepper, target)
        except (AetherError, GeneratorExit):  # unlike Ctrl-C, these never tear a step in half
            self._put_aside(stepper)
            raise
        return self._put_aside(stepper)

    def _explore(self, stepper: Stepper, target: int | None) -> Work[None]:
        """Goes where the run has not been, watching for its end."""
        while stepper.step != target:
            # This seek or another may have found a repeat, and so a shorter way.
            repeat = self._first_repeat or self.cycle
            if repeat and (target is None or target > repeat.start + repeat.period):
                return
            watch = None if repeat else self._watch
            if watch:  # `find_end` gives up on a model, which must not hide a long period
                rule = self.setup.rule
                seldom_repeats = self.has_met_chance or rule.states.has_reals
                watch.sparsity = 16 if rule.shares or seldom_repeats or not rule.own else 1
            stops = [target, watch.next_stop(stepper.step) if watch else None]
            stop = min((stop for stop in stops if stop is not None), default=2 * stepper.step + 1)
            if (yield from self._advance(stepper, stop, _is_far(stepper.step, target))):
                return
            found = watch.repeat_at(stepper.step, stepper.cells) if watch else None
            if found and (yield from self._is_certain(stepper.step, stepper.cells(), found.period)):
                self._first_repeat = self._first_repeat or found
                return
            if target is None and self.has_met_chance and stepper.step >= _PATIENCE_WITH_EDGES:
                raise _still_changing(_PATIENCE_WITH_EDGES, has_met_chance=True)
            if stepper.step != target:
                yield Progress("Computing", stepper.step, target)

    def _is_certain(self, step: int, cells: Cells, steps: int) -> Work[bool]:
        """Whether chance has no say in so many steps. If it has, a repeated grid is no cycle."""
        if not self.setup.rule.may_use_chance:
            return True
        stepper = self.stepper_from(step, cells)
        while stepper.step < step + steps and not stepper.met_chance:
            if (yield from stepper.advance(step + steps - stepper.step)):
                break
            yield None
        return not stepper.met_chance

    def _retrace(self, stepper: Stepper, target: int) -> Work[None]:
        """Goes over known ground, leaving a checkpoint each time the distance left has halved.

        That makes the steps just before the target quick to reach, as backward play needs.
        """
        halfway = (stepper.step + target + 1) // 2
        while stepper.step < target:
            if (yield from self._advance(stepper, target, _is_far(stepper.step, target))):
                return
            if halfway <= stepper.step < target:
                self._checkpoints.visit(stepper.step, _checkpoint_of(stepper))
                halfway = (stepper.step + target + 1) // 2
            if stepper.step < target:
                yield Progress("Computing", stepper.step, target)

    def _advance(self, stepper: Stepper, stop: int, is_far: bool) -> Work[bool]:
        """One burst toward `stop`. True if the run turns out to be at rest."""
        began = time.perf_counter()
        try:
            is_at_rest = yield from stepper.advance(stop - stepper.step)
        except MemoryLimitError as error:
            if background := self.setup.start.far_value:
                error.problem = (
                    f"The pattern is still growing at step {stepper.step:,}, and on a background "
                    f"of {brief(background)} it may never stop. {error.problem}"
                )
            raise
        self.has_met_chance |= stepper.met_chance
        if is_at_rest:
            self.final_step = stepper.step
            return True
        seconds, is_long_seek = time.perf_counter() - began, is_far and stepper.step < stop
        self._checkpoints.pass_by(
            stepper.step, partial(_checkpoint_of, stepper), seconds, is_long_seek
        )
        return False

    def _take_spare(self, earliest: int, latest: int | None) -> Stepper | None:
        try:
            stepper = self._spare_steppers.pop()
        except IndexError:
            return None
        self.setup.rule.note_pause()
        is_on_the_way = earliest <= stepper.step and (latest is None or stepper.step <= latest)
        return stepper if is_on_the_way else None

    def _put_aside(self, stepper: Stepper) -> tuple[int, Cells]:
        """Keeps its cells, and its buffers for the next seek."""
        step, cells = stepper.step, _checkpoint_of(stepper)
        self._checkpoints.visit(step, cells)
        self._spare_steppers = [] if step == self.final_step else [stepper]
        return step, cells


def _still_changing(steps: int, has_met_chance: bool) -> StepLimitError:
    state = "Chance may still change this run" if has_met_chance else "This run is still changing"
    return StepLimitError(
        f"{state} after {steps:,} steps, and it may never rest. Ask for a step by its number."
    )


def _checkpoint_of(stepper: Stepper) -> Cells:
    cells, odometer = stepper.cells(), stepper.odometer()
    return cells.with_odometer(odometer) if odometer else cells


def _is_far(step: int, target: int | None) -> bool:
    """A frame of play is not: it may be several bursts away, but it adds little to the run."""
    return target is None or target - step > target // 16
