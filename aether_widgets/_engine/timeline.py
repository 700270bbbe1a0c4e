"""Finds the cells at any step, computing as little as it can."""

from bisect import bisect_left

from aether_widgets._engine.cells import Cells
from aether_widgets._engine.checkpoints import Checkpoints
from aether_widgets._engine.cycles import CycleWatch
from aether_widgets._engine.steppers import Stepper, make_stepper
from aether_widgets._engine.wedge import Wedge
from aether_widgets._errors import AetherError
from aether_widgets._progress import Cancelled, Task, task
from aether_widgets._rules.rule import Rule

FOREVER = 2**62


class Timeline:
    """Several threads may seek at once: each works with a stepper that it alone holds."""

    def __init__(self, rule: Rule, start: Cells, memory_limit: int, cache_bytes: int) -> None:
        self.rule, self.start, self.memory_limit = rule, start, memory_limit
        self.checkpoints = Checkpoints(start, cache_bytes)
        self.final_step: int | None = None
        self.cycle: tuple[int, int] | None = None  # start, period
        self._repeat: tuple[int, int] | None = None  # a step known to lie in the cycle, period
        self._parked: list[Stepper] = []
        # A single source under a built-in rule thins out until it rests.
        sparsity = 16 if rule.array_form else 1
        self._watch = None if isinstance(start, Wedge) else CycleWatch(sparsity)

    def cells_at(self, step: int) -> Cells:
        with task("Computing", step if step < FOREVER else None) as progress:
            while (cells := self._seek(self._equivalent(step), progress)) is None:
                pass
            if self._repeat and not self.cycle:
                self.cycle = self._find_cycle(*self._repeat, progress)
            return cells

    def rests_at(self, step: int) -> bool:
        """As far as is known."""
        return self.final_step is not None and step >= self.final_step

    def set_memory_limit(self, limit: int) -> None:
        self.memory_limit, self._parked = limit, []

    def release(self) -> None:
        """Frees the working buffers, and all checkpoints but the furthest."""
        self._parked = []
        self.checkpoints.clear()

    def _equivalent(self, step: int) -> int:
        """The earliest step known to have the same cells."""
        if self.final_step is not None:
            return min(step, self.final_step)
        if known := self.cycle or self._repeat:
            start, period = known
            return step if step < start else start + (step - start) % period
        return step

    def _seek(self, target: int, progress: Task) -> Cells | None:
        """None if the run turned out to cycle on the way, so that there is a shorter one."""
        step, cells = self.checkpoints.nearest(target)
        if step == target:
            return cells
        stepper = self._take_parked(step, target) or make_stepper(
            self.rule, cells, step, self.memory_limit
        )
        try:
            arrived = self._walk(stepper, target, progress)
        except AetherError:  # raised between steps, unlike Ctrl-C, so the stepper is whole
            self.checkpoints.keep(stepper.step, stepper.cells())
            raise
        except Cancelled:
            self._park(stepper)
            raise
        cells = self._park(stepper)
        return cells if arrived else None

    def _walk(self, stepper: Stepper, target: int, progress: Task) -> bool:
        retracing = target <= self.checkpoints.furthest
        # Crumbs at halving distances make the steps just before the target quick to reach, too.
        crumb = target - (target - stepper.step) // 2
        while stepper.step < target:
            watch = None if retracing or self._repeat else self._watch
            stop = min(target, watch.next_stop(stepper.step)) if watch else target
            if stepper.advance(stop - stepper.step):
                self.final_step = stepper.step
                break
            if watch and (period := watch.period_at(stepper.step, stepper.cells)):
                self._repeat = (stepper.step - period, period)
                return False
            if stepper.step < target:
                leaves_crumb = retracing and stepper.step >= crumb
                if leaves_crumb or self.checkpoints.lacks_landmark(stepper.step):
                    self.checkpoints.keep(stepper.step, stepper.cells())
                if leaves_crumb:
                    crumb = target - (target - stepper.step) // 2
                progress.update(stepper.step)
        return True

    def _take_parked(self, earliest: int, latest: int) -> Stepper | None:
        try:
            stepper = self._parked.pop()
        except IndexError:
            return None
        return stepper if earliest <= stepper.step <= latest else None

    def _park(self, stepper: Stepper) -> Cells:
        cells = stepper.cells()
        self.checkpoints.keep(stepper.step, cells)
        self._parked = [] if stepper.step == self.final_step else [stepper]
        return cells

    def _find_cycle(self, inside: int, period: int, progress: Task) -> tuple[int, int]:
        def repeats(step: int, after: int) -> bool:
            now, later = self._seek(step, progress), self._seek(step + after, progress)
            assert now and later  # both steps have been reached before
            return not now.count_differences(later)

        # Seeks on several threads can make the watch overlook the first repeat.
        least = next(n for n in range(1, period + 1) if period % n == 0 and repeats(inside, n))
        return bisect_left(range(inside), True, key=lambda step: repeats(step, least)), least
