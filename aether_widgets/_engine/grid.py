"""One step of a run."""

import math
import weakref
from typing import Any

import numpy as np

from aether_widgets._engine.boxed_table import boxed_table
from aether_widgets._engine.cells import Cells, Point
from aether_widgets._engine.integers import Array, require_memory, widened
from aether_widgets._engine.timeline import Timeline
from aether_widgets._errors import InputError
from aether_widgets._numbers import brief, digits, whole, wholes
from aether_widgets._rules.rule import Rule

_PRINTED_CELLS = 250_000
_REPLAY_CACHE_BYTES = 16_000_000


class Grid:
    """An immutable grid of exact integers. Get one from a `Run`.

    `grid[row, column]` takes offsets from the origin. `numpy.asarray(grid)` is the smallest box
    that holds every nonzero cell, or the whole of a finite grid.
    """

    def __init__(self, timeline: Timeline, step: int, cells: Cells) -> None:
        self._step, self._cells = step, cells
        self._rule: Rule = timeline.rule
        self._start, self._first_limit = timeline.start, timeline.memory_limit
        # Weak, so that keeping a grid does not keep all of its run's checkpoints
        self._timeline: weakref.ref[Timeline] | None = weakref.ref(timeline)

    @property
    def step(self) -> int:
        return self._step

    @property
    def dims(self) -> int:
        return self._cells.dims

    @property
    def total(self) -> int:
        return self._cells.total

    @property
    def minimum(self) -> int:
        return self._cells.extremes[0]

    @property
    def maximum(self) -> int:
        return self._cells.extremes[1]

    @property
    def peak(self) -> int:
        """The largest absolute value."""
        return self._cells.peak

    @property
    def shape(self) -> Point:
        return self._cells.bounds[1]

    @property
    def width(self) -> int:
        """The longest side of `shape`."""
        return max(self.shape)

    @property
    def origin(self) -> Point:
        """The origin's index in `numpy.asarray(grid)`. It is out of range if the pattern left."""
        return tuple(-offset for offset in self._cells.bounds[0])

    def plane(self, axes: tuple[int, int] = (0, 1), at: Point | None = None) -> Array:
        """The 2D slice along `axes`, with the other coordinates at the offsets `at`."""
        shown = wholes(axes, "axes", 2, 0, self.dims - 1)
        if shown[0] == shown[1]:
            raise InputError("axes must name two different axes.")
        others = (0,) * (self.dims - 2) if at is None else wholes(at, "at", self.dims - 2)
        values = self._section(shown, others)
        return values if shown[0] < shown[1] else values.T

    def profile(self, axis: int = -1) -> tuple[Array, Array]:
        """The offsets and the values on the line through the origin along `axis`."""
        axis = whole(axis, "axis", -self.dims, self.dims - 1) % self.dims
        offsets = np.arange(self.shape[axis]) - self.origin[axis]
        return offsets, self._section((axis,), (0,) * (self.dims - 1))

    def __getitem__(self, cell: int | Point) -> int:
        return self._cells.value(wholes(cell, f"A cell of a {self.dims}D grid", self.dims))

    __iter__ = None  # or Python would count through __getitem__ for ever

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise InputError("A grid cannot become an array without a copy.")
        values = self._block(*self._cells.bounds)
        if dtype is None or np.dtype(dtype).kind not in "iu":
            return np.asarray(values, dtype)
        if self.minimum < np.iinfo(dtype).min or self.maximum > np.iinfo(dtype).max:
            raise InputError(f"This grid's values do not fit in {np.dtype(dtype)}.")
        return values.astype(dtype)

    def __eq__(self, other: object) -> bool:
        """Grids are equal when their cells are, whatever their step or rule."""
        if not isinstance(other, Grid):
            return NotImplemented
        if self._cells.bounds != other._cells.bounds:
            return False
        if type(self._cells) is type(other._cells):
            return not self._cells.count_differences(other._cells)
        return np.array_equal(self, other)

    def __hash__(self) -> int:
        return hash((self._cells.bounds, self.total, self.peak))

    def __str__(self) -> str:
        if math.prod(self.shape) > _PRINTED_CELLS:
            return f"{self!r} is too large to print. Try aw.draw(grid) or numpy.asarray(grid)."
        return boxed_table(np.asarray(self), self._cells.bounds[0])

    def __repr__(self) -> str:
        return f"Grid(step={digits(self.step)}, total={digits(self.total)}, shape={self.shape})"

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_timeline": None}

    def _repr_png_(self) -> bytes:
        from aether_widgets._drawing.frames import still_picture

        return still_picture(self)

    @property
    def _memory_limit(self) -> int:
        alive = self._timeline() if self._timeline else None
        return alive.memory_limit if alive else self._first_limit

    def _centred(self) -> Array:
        """As a seed, which has its origin in the middle."""
        if self.origin == tuple(side // 2 for side in self.shape):
            return np.asarray(self)
        reach = self._cells.reach
        return self._block(tuple(-r for r in reach), tuple(2 * r + 1 for r in reach))

    def _history(self) -> Timeline:
        """The run that made this grid, or a fresh one like it if that is gone."""
        alive = self._timeline() if self._timeline else None
        return alive or Timeline(self._rule, self._start, self._memory_limit, _REPLAY_CACHE_BYTES)

    def _section(self, axes: Point, at: Point) -> Array:
        corner, shape = map(list, self._cells.bounds)
        hidden = [axis for axis in range(self.dims) if axis not in axes]
        for axis, offset in zip(hidden, at, strict=True):
            corner[axis] = min(max(offset, corner[axis] - 1), corner[axis] + shape[axis])
            shape[axis] = 1
        return self._block(tuple(corner), tuple(shape)).squeeze(tuple(hidden))

    def _block(self, corner: Point, shape: Point) -> Array:
        size = math.prod(shape)
        needed = size * (8 + self._cells.values.itemsize)
        require_memory(needed, self._memory_limit, f"An array of {brief(size)} cells")
        return widened(self._cells.block(corner, shape))
