"""Cells that are ready to be shown, and a hold on a run that does not keep it alive."""

import weakref
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from aether_widgets._base.work import Work
from aether_widgets._engine.history.checkpoints import whole
from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._engine.names import title_of
from aether_widgets._engine.seeds import read_array, read_cells
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.storage.box import Box
from aether_widgets._engine.storage.cells import Cells
from aether_widgets._engine.storage.integers import MEMORY_LIMIT, narrowed
from aether_widgets._rules.rule import Rule
from aether_widgets._rules.states import States

STEPS_JUST_BEFORE = 2  # as far as any view looks back
_REPLAY_CACHE_BYTES = 16_000_000


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One step of a run. With no `timeline` it is only numbers, such as a user's array."""

    cells: Cells
    title: str = ""
    holds: str = "value"  # the name of the quantity that its cells are
    memory_limit: int = MEMORY_LIMIT
    step: int = 0
    timeline: Timeline | None = None
    states: States = States()  # noqa: RUF009 - it is immutable
    is_hexagonal: bool = False

    @classmethod
    def of_step(cls, timeline: Timeline, step: int, cells: Cells) -> Self:
        title = title_of(timeline.setup, step)
        return cls(
            timeline.setup.true_cells(cells),
            title,
            "value",
            timeline.memory_limit,
            step,
            timeline,
            timeline.setup.rule.states,
            timeline.setup.rule.is_hexagonal,
        )

    @classmethod
    def of_array(cls, values: Any) -> Self:
        """Shown whole, and with the origin in its middle."""
        if getattr(values, "dtype", None) == np.bool:
            values = values.astype(np.int8)
        states = States(is_real=np.dtype(getattr(values, "dtype", int)).kind == "f")
        cells = (
            read_cells(values, states, None)
            if states.is_real
            else read_array(values, "array", None)
        )
        return cls(Box.centred(narrowed(cells), edges="sink"), states=states)

    @property
    def setup(self) -> Setup | None:
        return self.timeline.setup if self.timeline else None

    @property
    def rule(self) -> Rule | None:
        return self.timeline.setup.rule if self.timeline else None

    def quantity_for(self, show: str) -> str:
        return self.holds if show == "value" else show


def snapshot_at(timeline: Timeline, step: int) -> Work[Snapshot]:
    return Snapshot.of_step(timeline, step, (yield from timeline.seek(step)))


class WeakTimeline:
    """Lets one step outlive its run. It keeps only those checkpoints that the step's views need."""

    def __init__(self, timeline: Timeline, step: int) -> None:
        self._setup, self._step = timeline.setup, step
        self._first_limit, self._cycle = timeline.memory_limit, timeline.known_repeat
        last = step if timeline.has_counted else step - 1  # the step itself, for its odometer
        like = map(timeline.earliest_like, range(max(step - STEPS_JUST_BEFORE, 0), last + 1))
        self._nearby = {near: kept for near in like if (kept := timeline.kept_at(near))}
        self._reference: weakref.ref[Timeline] | None = weakref.ref(timeline)

    @property
    def memory_limit(self) -> int:
        alive = self._reference() if self._reference else None
        return alive.memory_limit if alive else self._first_limit

    def revive(self, cells: Cells) -> Timeline:
        """The timeline that made the step's cells, or a new one like it if that is gone."""
        if self._reference and (alive := self._reference()):
            return alive
        nearby = {step: kept.cells() for step, kept in self._nearby.items()}
        # Only a quarter of the budget is for recent steps, and the twin has half a budget.
        room = 8 * sum(whole(earlier).nbytes for earlier in nearby.values())
        replay = Timeline(self._setup, self._first_limit, _REPLAY_CACHE_BYTES + room)
        for step, earlier in nearby.items():
            replay.remember(step, earlier)
        replay.cycle = self._cycle
        replay.remember(replay.earliest_like(self._step), cells.excess)
        return replay

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_reference": None, "_nearby": {}}
