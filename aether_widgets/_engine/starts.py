"""Turns what users give as a seed into the cells of step 0, and builds common seeds."""

import math
import operator
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from aether_widgets._engine.box import Box
from aether_widgets._engine.cells import Cells, Point
from aether_widgets._engine.integers import (
    MEMORY_LIMIT,
    PYTHON_INTS,
    Array,
    exact_array,
    narrowed,
    require_memory,
    type_holding,
    widened,
)
from aether_widgets._engine.wedge import Wedge
from aether_widgets._errors import InputError
from aether_widgets._numbers import describe, one_of, whole, wholes

MAX_DIMS = 5
EDGES = (None, "wrap", "wall")


def read_seed(seed: Any, memory_limit: int) -> int | Array:
    """An int, or a read-only copy of an integer array."""
    if isinstance(seed, float):
        raise InputError(
            f"The seed must be an integer, not the float {seed!r}. Write 10**9 rather than 1e9."
        )
    if isinstance(seed, str | bytes) or not (
        hasattr(seed, "__array__") or isinstance(seed, Sequence)
    ):
        return whole(seed, "The seed")
    if np.ma.is_masked(seed):
        raise InputError("The seed has masked cells. Fill them first.")
    try:
        array = np.asarray(seed) if hasattr(seed, "__array__") else np.array(seed, dtype=object)
    except ValueError:
        raise InputError("The rows of the seed must all have the same length.") from None
    if array.ndim == 0:
        return whole(array.item(), "The seed")
    if array.ndim > MAX_DIMS or not array.size:
        raise InputError(f"A seed needs 1 to {MAX_DIMS} axes, none empty, not shape {array.shape}.")
    require_memory(array.size * 8, memory_limit, "The seed")
    if array.dtype == PYTHON_INTS:
        if any(isinstance(item, list | tuple | np.ndarray) for item in array.flat):
            raise InputError("The rows of the seed must all have the same length.")
        numbers = [whole(item, "Each cell of the seed") for item in array.flat]
        array = exact_array(numbers).reshape(array.shape)
    elif array.dtype.kind in "iu":
        array = widened(array)
    else:
        raise InputError(
            f"The seed must hold integers, not {array.dtype}. "
            "If its values are whole numbers, convert it with .astype(int)."
        )
    array.flags.writeable = False
    return array


def start_cells(
    seed: int | Array, dims: Any, edges: Any, shape: Any, symmetric: bool, memory_limit: int
) -> Cells:
    """`symmetric` says that the rule treats all directions alike."""
    one_of(edges, "edges", EDGES)
    dims = None if dims is None else whole(dims, "dims", 1, MAX_DIMS)
    sides = None if shape is None else wholes(shape, "shape", lowest=1)
    if sides is not None and not edges:
        raise InputError('A shape makes the grid finite, so it needs edges="wrap" or edges="wall".')
    if isinstance(seed, int):
        if edges and sides is None:
            raise InputError(f"edges={edges!r} needs a shape, or an array as the seed.")
        axes = (dims or 2) if sides is None else whole(len(sides), "shape's length", 1, MAX_DIMS)
        seed = np.full((1,) * axes, seed, dtype=object)
    elif sides and (len(sides) != seed.ndim or any(map(operator.lt, sides, seed.shape))):
        raise InputError(f"A seed of shape {seed.shape} does not fit in a grid of shape {sides}.")
    if dims not in (None, seed.ndim):
        raise InputError(f"dims is {dims}, but the seed or shape has {seed.ndim} axes.")

    box = Box.centred(narrowed(seed), edges)
    if sides:
        require_memory(math.prod(sides) * 8, memory_limit, "A grid of that shape")
        return Box.centred(box.block(tuple(-(side // 2) for side in sides), sides), edges)
    if symmetric and not edges and box.values.size == 1 and not any(box.corner):
        return Wedge.source(box.total, box.dims)
    return box


def painted(start: Cells, points: Sequence[Point], value: int, memory_limit: int) -> Array:
    """The seed that gives the cells of `start`, but with `value` at these points."""
    corner, shape = start.bounds
    if not start.edges:
        last = np.add(corner, shape) - 1
        reach = abs(np.array([corner, last, *points])).max(axis=0).tolist()
        corner, shape = tuple(-r for r in reach), tuple(2 * r + 1 for r in reach)
    require_memory(math.prod(shape) * 8, memory_limit, "A seed that reaches this cell")
    seed = start.block(corner, shape).astype(type_holding(max(start.peak, abs(value))))
    seed[tuple((np.array(points) - corner).T)] = value
    return seed


def sources(values: Mapping[Point, int]) -> Array:
    """A seed with the given value at each offset from the origin, and zero elsewhere.

    >>> sources({(0, -1): 5, (0, 1): 7}).tolist()
    [[5, 0, 7]]
    """
    if not isinstance(values, Mapping) or not values:
        raise InputError(f"sources needs a dict like {{(0, 0): 100}}, not {describe(values)}.")
    dims = whole(len(wholes(next(iter(values)), "a position")), "The number of axes", 1, MAX_DIMS)
    points = [wholes(point, "Each position", dims) for point in values]
    numbers = exact_array([whole(value, "Each source") for value in values.values()])
    reach = [max(abs(point[axis]) for point in points) for axis in range(dims)]
    shape = [2 * radius + 1 for radius in reach]
    require_memory(math.prod(shape) * 8, MEMORY_LIMIT, "A seed with sources so far apart")
    seed = np.zeros(shape, numbers.dtype)
    seed[tuple((np.array(points) + reach).T)] = numbers
    return seed


def random_region(
    side: int, lowest: int, highest: int, *, dims: int = 2, random_seed: int = 0
) -> Array:
    """A seed with `side` cells each way, drawn evenly from `lowest` to `highest` inclusive.

    The same arguments give the same array on every machine.
    """
    shape = (whole(side, "side", 1),) * whole(dims, "dims", 1, MAX_DIMS)
    lowest = whole(lowest, "lowest", -(2**63), 2**63 - 1)
    highest = whole(highest, "highest", lowest, 2**63 - 1)
    require_memory(math.prod(shape) * 8, MEMORY_LIMIT, "A random region of that size")
    # RandomState, because NumPy promises never to change its stream
    generator = np.random.RandomState(whole(random_seed, "random_seed", 0, 2**32 - 1))
    return generator.randint(lowest, highest + 1, shape, dtype=np.int64)
