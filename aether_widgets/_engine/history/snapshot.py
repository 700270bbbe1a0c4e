"""One step of a run, which may outlive the run."""

import weakref
from typing import Any, Self

from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._engine.setup import Numbers
from aether_widgets._engine.storage.cells import Cells
from aether_widgets._engine.storage.integers import MEMORY_LIMIT

_REPLAY_CACHE_BYTES = 16_000_000


class Snapshot:
    """The cells at one step. It does not keep its timeline's checkpoints alive."""

    def __init__(self, timeline: Timeline, step: int, cells: Cells) -> None:
        self.setup, self.step, self.cells = timeline.setup, step, cells
        self._first_limit, self._cycle = timeline.memory_limit, timeline.cycle
        self._timeline: weakref.ref[Timeline] | None = weakref.ref(timeline)

    @property
    def memory_limit(self) -> int:
        alive = self._timeline() if self._timeline else None
        return alive.memory_limit if alive else self._first_limit

    @classmethod
    def of_numbers(cls, numbers: Numbers, step: int = 0, memory_limit: int = MEMORY_LIMIT) -> Self:
        return cls(Timeline(numbers, memory_limit, cache_bytes=0), step, numbers.start)

    @property
    def steps_before(self) -> int:
        """How many a picture can look back on."""
        return 0 if isinstance(self.setup, Numbers) else self.step

    def timeline(self) -> Timeline:
        """The one that made this step, or a new one like it if that is gone."""
        if self._timeline and (alive := self._timeline()):
            return alive
        replay = Timeline(self.setup, self._first_limit, _REPLAY_CACHE_BYTES)
        replay.cycle = self._cycle
        replay.remember(replay.earliest_like(self.steps_before), self.cells)
        return replay

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_timeline": None}
