"""One step of a run."""

import copy
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from aether_widgets._api.arrays import (
    array_in,
    as_requested,
    attributes_of,
    labelled_array,
    offsets_in,
    require_within_edges,
    window_of,
)
from aether_widgets._api.operators import ActsAsArray
from aether_widgets._base.arguments import as_integer, as_integers
from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import describe, digits
from aether_widgets._base.work import finish
from aether_widgets._engine.quantities import count_everywhere, read_everywhere, states_shown
from aether_widgets._engine.snapshots import Snapshot, WeakTimeline
from aether_widgets._engine.storage.cells import Point
from aether_widgets._engine.storage.integers import Array
from aether_widgets._files.disk import FilePath
from aether_widgets._files.grid_files import write_cells, write_grid_file
from aether_widgets._files.tables import boxed_table
from aether_widgets._rules.states import States

_PRINTED_CELLS, _PRINTED_DIGITS = 250_000, 20_000_000


class Counts(dict[int, int]):
    """A state can be asked for by its name, and also when it has died out."""

    def __init__(self, counts: Mapping[int, int], states: States) -> None:
        super().__init__(counts)
        self._states = states

    def __missing__(self, value: int | str) -> int:
        return self[self._states.number_of(value)] if isinstance(value, str) else 0


class Grid(ActsAsArray):
    """An immutable grid: of exact integers, unless its model holds reals. Get one from a `Run`.

    `grid[row, column]` and `grid[-2:3, -2:3]` take offsets from the origin. `numpy.asarray(grid)`
    is the smallest box that holds every cell unlike the background, or the whole of a finite grid.
    Under any operator a grid acts as that array, but `==` between two grids is one truth value.
    """

    def __init__(self, snapshot: Snapshot, step: int | None = None) -> None:
        self._cells, self._step = snapshot.cells, snapshot.step if step is None else step
        self._without_run = replace(snapshot, timeline=None)
        self._run = WeakTimeline(snapshot.timeline, snapshot.step) if snapshot.timeline else None

    @property
    def _memory_limit(self) -> int:
        return (self._run or self._without_run).memory_limit

    @property
    def _snapshot(self) -> Snapshot:
        timeline = self._run.revive(self._cells) if self._run else None
        return replace(self._without_run, timeline=timeline, memory_limit=self._memory_limit)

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
    def background(self) -> int:
        """What every cell beyond its box holds. `total` is the excess over that."""
        return self._cells.background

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
        return self._cells.width

    @property
    def origin(self) -> Point:
        """The origin's index in `numpy.asarray(grid)`. It is out of range if the pattern left."""
        return tuple(-offset for offset in self._cells.bounds[0])

    def plane(self, axes: tuple[int, int] = (0, 1), at: Point | None = None) -> Array:
        """The 2D slice along `axes`, with the other coordinates at the offsets `at`."""
        shown = as_integers(axes, "axes", 2, 0, self.dims - 1)
        if shown[0] == shown[1]:
            raise InputError("axes must name two different axes.")
        others = (0,) * (self.dims - 2) if at is None else as_integers(at, "at", self.dims - 2)
        values = self._section(shown, others)
        return values if shown[0] < shown[1] else values.T

    def profile(self, axis: int = -1) -> tuple[Array, Array]:
        """The offsets and the values on the line through the origin along `axis`."""
        axis = as_integer(axis, "axis", -self.dims, self.dims - 1) % self.dims
        offsets = np.arange(self.shape[axis]) - self.origin[axis]
        return offsets, self._section((axis,), (0,) * (self.dims - 1))

    def to_numpy(self, show: str = "value", *, modulus: int = 2) -> Array:
        """The numbers of a view, such as "change" or "gave", or those of the field that is named.

        The box is that of `numpy.asarray(grid)`, made larger if some of the numbers lie outside.
        """
        numbers, box = finish(read_everywhere(self._snapshot, show, modulus))
        return array_in(box, numbers, self._memory_limit)

    def counts(self, show: str = "value", *, modulus: int = 2) -> dict[int, int]:
        """How many cells hold each value, in the box of `to_numpy`. Any other value gives 0."""
        counts = finish(count_everywhere(self._snapshot, show, modulus))
        return Counts(counts, states_shown(self._states, show))

    def to_xarray(self, show: str = "value", *, modulus: int = 2) -> Any:
        """Like `to_numpy`, as an `xarray.DataArray` with the offsets as its coordinates."""
        snapshot = self._snapshot
        numbers, box = finish(read_everywhere(snapshot, show, modulus))
        values = array_in(box, numbers, self._memory_limit)
        about = attributes_of(snapshot.setup) if snapshot.setup else {"title": snapshot.title}
        return labelled_array(values, snapshot.quantity_for(show), about, box.corner, self.step)

    @overload
    def __getitem__(self, key: int | Point) -> int: ...
    @overload
    def __getitem__(self, key: slice | tuple[int | slice, ...]) -> Any: ...
    def __getitem__(self, key: Any) -> Any:
        parts = key if isinstance(key, tuple) else (key,)
        if any(isinstance(part, slice) for part in parts):
            self._require_one_field()
            offsets = offsets_in(parts, *self._cells.bounds)
            return window_of(self._cells, offsets, self._memory_limit)
        cell = as_integers(key, f"A cell of a {self.dims}D grid", self.dims)
        require_within_edges(self._cells, cell)
        return self._cells.value(cell)

    __iter__ = None  # or Python would count through __getitem__ for ever

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        self._require_one_field()
        values = self._cells.array(*self._cells.bounds, self._memory_limit)
        return as_requested(values, dtype, copy)

    def __eq__(self, other: object) -> Any:
        """Two grids are equal when their cells are, whatever their step or rule."""
        if not isinstance(other, Grid):
            return super().__eq__(other)
        return self._cells.equals(other._cells, self._memory_limit)

    def __ne__(self, other: object) -> Any:
        return not self == other if isinstance(other, Grid) else super().__ne__(other)

    def __hash__(self) -> int:
        return hash((self._cells.bounds, self.total, self.peak))

    def __str__(self) -> str:
        size = math.prod(self.shape)  # each cell is as wide as the widest
        if size > _PRINTED_CELLS or size * len(digits(self.peak)) > _PRINTED_DIGITS:
            return f"{self!r} is too large to print. Try aw.draw(grid) or numpy.asarray(grid)."
        corner = self._cells.bounds[0]
        fields = (f"{n}\n{boxed_table(self.to_numpy(n), corner)}" for n in self._states.field_names)
        return "\n\n".join(fields) or boxed_table(np.asarray(self), corner)

    def __repr__(self) -> str:
        about = f", background={digits(self.background)}" if self.background else ""
        return (
            f"Grid(step={digits(self.step)}, total={digits(self.total)}, shape={self.shape}{about})"
        )

    def _repr_png_(self) -> bytes:
        from aether_widgets._pictures.encoding import still_picture

        return finish(still_picture(self._snapshot))

    @property
    def _states(self) -> States:
        return self._without_run.states

    @property
    def _bounds(self) -> tuple[Point, Point]:
        return self._cells.bounds

    def _require_one_field(self) -> None:
        if names := self._states.field_names:
            choices = " or ".join(f"grid.to_numpy({name!r})" for name in names)
            raise InputError(f"These cells have fields. Choose one, with {choices}.")

    def _within(self, key: tuple[slice, ...]) -> Array:
        values: Array = self[key]
        return values

    def _section(self, axes: Point, at: Point) -> Array:
        hidden = iter(at)
        key = tuple(slice(None) if axis in axes else next(hidden) for axis in range(self.dims))
        values: Array = self[key]
        return values


SeedLike = ArrayLike | Mapping[str, ArrayLike] | Callable[..., Any]


def as_seed(seed: Any) -> Any:
    """A grid goes to the engine as its cells, which know where the origin is."""
    if not isinstance(seed, Grid):
        return seed
    cells, setup = copy.copy(seed._cells), seed._snapshot.setup
    cells.lattice = setup.chosen_lattice if setup else None
    return cells


def write_grid(grid: Grid | ArrayLike, path: FilePath) -> None:
    """Writes a 1D or 2D grid as .csv, a pattern as .rle, or any grid of 64-bit values as .npy."""
    if isinstance(grid, Grid):
        write_cells(grid._cells, path, grid._snapshot.setup, grid._memory_limit)
    else:
        write_grid_file(grid, path)


Measures = Mapping[str, Callable[[Grid], Any]]


def checked_measures(measures: Any, other_columns: Iterable[str]) -> Measures:
    if measures is None:
        return {}
    if not isinstance(measures, Mapping) or not all(
        isinstance(name, str) and callable(measure) for name, measure in measures.items()
    ):
        raise InputError(
            'measures must be a dict like {"centre": lambda grid: grid[0, 0]}, '
            f"not {describe(measures)}."
        )
    if taken := set(measures) & set(other_columns):
        raise InputError(f"The table has its own column {min(taken)!r}. Choose another name.")
    return dict(measures)
