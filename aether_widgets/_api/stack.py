"""Several steps of a run, in one box."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from aether_widgets._api.arrays import (
    as_requested,
    attributes_of,
    labelled_array,
    offsets_in,
    window_of,
)
from aether_widgets._api.operators import ActsAsArray
from aether_widgets._base.arguments import as_integer
from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import brief, plural
from aether_widgets._base.work import Progress, Work, reported_as
from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._engine.names import title_of
from aether_widgets._engine.quantities import (
    QUANTITIES,
    read_everywhere,
    states_shown,
)
from aether_widgets._engine.snapshots import Snapshot, snapshot_at
from aether_widgets._engine.storage.cells import Block, Cells, Point, box_around
from aether_widgets._engine.storage.integers import Array, require_memory
from aether_widgets._rules.states import States


class Stack(ActsAsArray):
    """Steps of a run, aligned in one box. Get one from `Run.stack`.

    `numpy.asarray(stack)` has time first. In `stack[:, 0, -2:3]` the first index counts the steps
    in the stack, and the others are offsets from the origin.
    """

    def __init__(
        self, timeline: Timeline, show: str, steps: Sequence[int], layers: list[Cells], box: Block
    ) -> None:
        self._setup, self._memory_limit = timeline.setup, timeline.memory_limit
        self._show, self._steps, self._layers, self._box = show, steps, layers, box

    @property
    def steps(self) -> tuple[int, ...]:
        return tuple(self._steps)

    @property
    def shape(self) -> Point:
        return len(self), *self._box.shape

    @property
    def origin(self) -> Point:
        """The origin's index in each step's array."""
        return tuple(-offset for offset in self._box.corner)

    def to_xarray(self) -> Any:
        """An `xarray.DataArray` with the steps and the offsets as its coordinates."""
        about = attributes_of(self._setup)
        return labelled_array(self[:], self._show, about, self._box.corner, self._steps)

    def __len__(self) -> int:
        return len(self._steps)

    def __getitem__(self, key: Any) -> Any:
        time, *space = key if isinstance(key, tuple) and key else (key,)
        space = space or [slice(None)] * self._setup.dims
        if isinstance(time, slice):
            return self._window(self._layers[time], space)
        position = as_integer(time, "A place in a stack")
        if not -len(self) <= position < len(self):
            raise IndexError(
                f"This stack has {plural(len(self), 'step')}, so no place {brief(position)}."
            )
        return self._window([self._layers[position]], space)[0]

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return as_requested(self[:], dtype, copy)

    __hash__ = object.__hash__

    def _within(self, key: tuple[slice, ...]) -> Array:
        return self._window(self._layers, key)

    def __repr__(self) -> str:
        return f"Stack(show={self._show!r}, shape={self.shape}, origin={self.origin})"

    @property
    def _states(self) -> States:
        return states_shown(self._setup.rule.states, self._show)

    @property
    def _bounds(self) -> tuple[Point, Point]:
        return self._box.corner, self._box.shape

    def _window(self, layers: list[Cells], key: Sequence[Any]) -> Array:
        offsets, limit = offsets_in(key, self._box.corner, self._box.shape), self._memory_limit
        first = window_of(self._layers[0], offsets, limit)
        require_memory(len(layers) * first.size * 8, limit, "That window")
        stacked = np.empty((len(layers), *first.shape), np.int64)
        for position, layer in enumerate(layers):
            window = window_of(layer, offsets, limit)
            stacked = stacked.astype(np.result_type(stacked, window), copy=False)
            stacked[position] = window
        return stacked

    def _snapshot(self, position: int) -> Snapshot:
        """One layer, to be drawn in its true place."""
        title = title_of(self._setup, self._steps[position])
        if self._show != "value":
            title += f". {QUANTITIES[self._show].title}"
        snapshot = Snapshot(self._layers[position], title, self._show, self._memory_limit)
        return replace(snapshot, states=self._states, is_hexagonal=self._setup.rule.is_hexagonal)


def gather_stack(timeline: Timeline, steps: Sequence[int], show: str, modulus: int) -> Work[Stack]:
    if not steps:
        raise InputError("A stack needs at least one step.")

    def read(step: int) -> Work[tuple[Cells, Block]]:
        snapshot = yield from snapshot_at(timeline, step)
        return (yield from read_everywhere(snapshot, show, modulus))

    layers: list[Cells] = []
    boxes: list[tuple[Point, Point]] = []
    for done, step in enumerate(steps):
        numbers, box = yield from reported_as(Progress("Stacking", done, len(steps)), read(step))
        boxes = [box_around([*boxes, (box.corner, box.shape)])]
        size = len(steps) * math.prod(boxes[0][1])
        require_memory(8 * size, timeline.memory_limit, "An array of these steps")
        layers.append(numbers)
    return Stack(timeline, show, steps, layers, Block(*boxes[0]))
