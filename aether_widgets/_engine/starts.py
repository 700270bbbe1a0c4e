"""A start is a value: the cells that somebody set, on a background, in a space.

Each of the three can be changed without disturbing the others. They become one array only when a
run needs its first cells.
"""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np

from aether_widgets._base.arguments import as_integer, as_integers, require_choice
from aether_widgets._base.errors import InputError, Setting
from aether_widgets._engine.seeds import Sources, read_cells, read_seed
from aether_widgets._engine.storage.box import Box
from aether_widgets._engine.storage.cells import MAX_DIMS, Cells, Point
from aether_widgets._engine.storage.integers import (
    Array,
    is_occupied,
    is_real,
    joined,
    kept_where,
    narrowed,
    parts_of,
    peak_of,
    raised,
    require_memory,
    type_holding,
    widened,
)
from aether_widgets._rules.states import States

EDGES = (None, "wrap", "wall", "sink")


@dataclass(frozen=True, eq=False)
class Seed:
    """The cells that somebody set: one number at the origin, or an array around the origin."""

    values: int | Array
    is_set: Array | None = None  # None if all are. The others hold 0 in `values`.
    is_pattern: bool = False  # it is meant to have room around it, and is not a whole grid

    @classmethod
    def of(cls, given: Any, memory_limit: int | None, states: States = States()) -> "Seed":  # noqa: B008
        """Reads a user's seed. A grid sets the cells of its own box, in their place."""
        if isinstance(given, Seed):
            return given
        if isinstance(given, Cells):
            corner, shape = given.bounds
            sides = _sides_holding([corner, np.add(corner, shape) - 1])
            require_memory(math.prod(sides) * 8, memory_limit, "The seed")
            in_place = _in_box(given.array(corner, shape, memory_limit), corner, sides)
            return cls.of_parts(in_place, _in_box(np.ones(shape, bool), corner, sides))
        is_one_integer = isinstance(given, Integral) and not states.fields
        if not (states.is_one_integer or is_one_integer):
            cells = read_cells(given, states, memory_limit)
            return cls(cells if cells.ndim else cells.item())
        values = read_seed(given, memory_limit)
        if isinstance(given, Sources) and not isinstance(values, int):
            return cls.of_parts(values, given.is_set, is_pattern=True)
        return cls(values)

    @classmethod
    def of_parts(cls, values: Array, is_set: Array, is_pattern: bool = False) -> Self:
        values = widened(kept_where(is_set, values))
        values.flags.writeable = False
        return cls(values, None if is_set.all() else is_set, is_pattern)

    @property
    def shape(self) -> Point:
        """That of its array. One number has none, since it suits any number of dimensions."""
        return np.shape(self.values)

    def on(self, background: int) -> int | Array:
        """Its values, with the background in the cells that are not set."""
        if isinstance(self.values, int) or self.is_set is None or not background:
            return self.values
        filled = self.values.astype(type_holding(max(peak_of(self.values), abs(background))))
        filled[~self.is_set] = background
        return read_seed(filled, filled.size * 8)

    def is_like(self, other: "Seed") -> bool:
        pairs = (self.values, other.values), (self.is_set, other.is_set)
        has_same_fields = operator.eq(*(np.asarray(each).dtype.names for each in pairs[0]))
        return has_same_fields and all(np.array_equal(ours, theirs) for ours, theirs in pairs)  # type: ignore[arg-type]

    def as_line(self) -> "Seed":
        """A single row as a seed for 1D, which a text file cannot tell it from."""
        if self.shape[:-1] != (1,):
            return self
        values, is_set = self._parts(2)
        return self.of_parts(values[0], is_set[0], self.is_pattern)

    def painted(
        self, points: Sequence[Point], value: Any, memory_limit: int, field: str | None = None
    ) -> "Seed":
        """With `value` at these cells, or with None to unset them. The array grows as it must."""
        values, is_set = self._parts(len(points[0]))
        sides = tuple(map(max, values.shape, _sides_holding(points)))
        require_memory(math.prod(sides) * 8, memory_limit, "A seed that reaches this cell")
        values, is_set = (_in_box(part, _corner_of(part.shape), sides) for part in (values, is_set))
        places, names = tuple((np.array(points) - _corner_of(sides)).T), values.dtype.names or ()
        parts, which = parts_of(values), names.index(field) if field else 0
        is_of_reals = is_real(parts[which]) or isinstance(value, float)
        parts[which] = parts[which].astype(float if is_of_reals else object)
        parts[which][places], is_set[places] = value or 0, value is not None
        values = joined(parts, names)
        return self.of_parts(values, is_set, self.is_pattern or not self.shape)

    def trimmed(self, background: int) -> "Seed":
        """The smallest seed that gives the same cells on this background."""
        if not self.shape:
            return self
        values, is_set = self._parts(len(self.shape))
        corner = _corner_of(self.shape)
        unlike = np.argwhere(is_set & is_occupied(raised(values, -background))) + corner
        sides = _sides_holding(np.vstack([unlike, np.zeros_like(corner)]))
        values, is_set = (_in_box(part, corner, sides) for part in (values, is_set))
        return self.of_parts(values, is_set, self.is_pattern)

    def _parts(self, dims: int) -> tuple[Array, Array]:
        """Its values and its mask, as arrays."""
        values = _as_array(self.values, dims)
        return values, np.ones(values.shape, bool) if self.is_set is None else self.is_set


class Space(NamedTuple):
    """Where a run takes place. Only a grid with `edges` has a `shape`."""

    dims: int
    edges: str | None = None
    shape: Point | None = None

    @classmethod
    def around(cls, seed: Seed, dims: Any, edges: Any, shape: Any) -> Self:
        """Checks a user's arguments. What they leave open is taken from the seed."""
        require_choice(edges, "edges", EDGES)
        dims = None if dims is None else as_integer(dims, "dims", 1, MAX_DIMS)
        sides = None if shape is None else as_integers(shape, "shape", lowest=1)
        if sides is not None and not edges:
            raise InputError(
                "A shape makes the grid finite, so it needs edges.",
                *(Setting("edges", kind) for kind in EDGES if kind),
            )
        if edges and sides is None and not seed.shape:
            raise InputError(
                "A grid with edges needs a shape, or an array as the seed.",
                Setting("shape", (21,) * (dims or 2)),
            )
        if sides is not None:
            as_integer(len(sides), "shape's length", 1, MAX_DIMS)
        if sides and seed.shape and not fits(seed.shape, sides):
            raise InputError(
                f"A seed of shape {seed.shape} does not fit in a grid of shape {sides}."
            )
        axes = len(seed.shape or sides or ()) or dims or 2
        if dims not in (None, axes):
            raise InputError(f"dims is {dims}, but the seed or shape has {axes} axes.")
        return cls(axes, edges, (sides or seed.shape) if edges else None)


@dataclass(frozen=True, eq=False)
class Start:
    """All that step 0 follows from."""

    seed: Seed
    space: Space
    background: int = 0

    @cached_property
    def values(self) -> int | Array:
        """The seed as users see it, with the background in the cells that nobody set."""
        return self.seed.on(self.background)

    @property
    def far_value(self) -> int:
        """What the engine takes off every cell, so that the far reaches of the grid hold 0.

        A finite grid has none, and is simply filled with its background.
        """
        return 0 if self.space.edges else self.background

    def is_like(self, other: "Start") -> bool:
        same_place = (self.space, self.background) == (other.space, other.background)
        return same_place and self.seed.is_like(other.seed)

    def first_cells(self, memory_limit: int) -> Box:
        """The cells of step 0, less the `far_value`."""
        dims, edges, shape = self.space
        excess = narrowed(raised(_as_array(self.values, dims), -self.background))
        if not shape:
            return Box.centred(excess)
        require_memory(math.prod(shape) * 8, memory_limit, "A grid of that shape")
        filled = raised(_in_box(excess, _corner_of(excess.shape), shape), self.background)
        return Box.centred(narrowed(filled), edges)


def fits(inner: Point, outer: Point) -> bool:
    return len(inner) == len(outer) and all(map(operator.le, inner, outer))


def _as_array(values: int | Array, dims: int) -> Array:
    if isinstance(values, np.ndarray):
        return values
    return np.full((1,) * dims, values, float if isinstance(values, float) else object)


def _corner_of(shape: Point) -> Point:
    """The offsets of an array's first cell, since its origin is at the index `shape // 2`."""
    return tuple(-(side // 2) for side in shape)


def _sides_holding(points: Any) -> Point:
    """The shape of the smallest array that has these cells in it."""
    offsets = np.array(points)
    return tuple(np.maximum(2 * offsets + 1, -2 * offsets).max(axis=0).tolist())


def _in_box(part: Array, corner: Point, shape: Point) -> Array:
    """An array of that shape around the origin, with `part` in it from `corner` on."""
    return Box(part, corner, edges="sink").block(_corner_of(shape), shape)
