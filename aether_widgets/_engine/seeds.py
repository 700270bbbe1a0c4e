"""Checks what users give as a seed, and builds common seeds."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from aether_widgets._base.arguments import MOST_ENTRIES, as_integer, as_integers, length_of, listed
from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import describe
from aether_widgets._engine.storage.cells import MAX_DIMS, Point
from aether_widgets._engine.storage.integers import (
    PYTHON_INTS,
    Array,
    exact_array,
    joined,
    require_memory,
    widened,
)
from aether_widgets._rules.parameters import as_number
from aether_widgets._rules.states import States


def read_seed(seed: Any, memory_limit: int | None, noun: str = "seed") -> int | Array:
    """An int, or a read-only copy of an integer array that has the origin in its middle."""
    if isinstance(seed, float):
        raise InputError(
            f"The seed must be an integer, not the float {seed!r}. Write 10**9 rather than 1e9."
        )
    if np.ma.is_masked(seed):
        raise InputError(f"The {noun} has masked cells. Fill them first.")
    seed = np.asarray(seed) if hasattr(seed, "__array__") else seed
    if is_row(seed):
        return read_array(seed, noun, memory_limit)
    return as_integer(seed.item() if isinstance(seed, np.ndarray) else seed, "The seed")


def read_cells(given: Any, states: States, memory_limit: int | None) -> Array:
    """A read-only array of reals, or of fields. A field that is left out holds 0."""
    if not states.fields:
        return _read_reals(given, "seed", memory_limit)
    if names := getattr(getattr(given, "dtype", None), "names", None):
        given = {name: given[name] for name in names}
    wanted = f"a dict of arrays, with some of the keys {', '.join(map(repr, states.field_names))}"
    if not isinstance(given, Mapping) or not given or set(given) - set(states.field_names):
        raise InputError(f"This model has fields, so its seed is {wanted}. Not {describe(given)}.")
    parts = []
    for name, part in states.fields:
        values, noun = given.get(name, 0), f"field {name}"
        parts.append(
            _read_reals(values, noun, memory_limit)
            if part.is_real
            else np.asarray(read_seed(values, memory_limit, noun))
        )
    shapes = {part.shape for part in parts} - {()}
    if len(shapes) != 1:
        raise InputError(
            "The fields of a seed must be arrays of one shape. All but one may be one number."
        )
    cells = widened(joined(np.broadcast_arrays(*parts), states.field_names))
    cells.flags.writeable = False
    return cells


def _read_reals(given: Any, noun: str, memory_limit: int | None) -> Array:
    require_memory(8 * getattr(given, "size", 0), memory_limit, f"The {noun}")
    values = np.zeros(0)
    with suppress(ValueError, TypeError, OverflowError):
        if (array := np.asarray(_indexable(given))).dtype.kind in "biufO":
            values = np.array(array.astype(float) + 0.0)  # which makes -0.0 plain 0.0
    if not values.size or values.ndim > MAX_DIMS or not np.isfinite(values).all():
        raise InputError(f"The {noun} must be an array of finite numbers, not {describe(given)}.")
    values.flags.writeable = False
    return values


class Sources(np.ndarray[Any, Any]):
    """What `sources` returns: an array whose zeros are gaps, in which a background shows.

    Only a zero that was named as a source is set.
    """

    is_named: Array | bool = False

    @property
    def is_set(self) -> Array:
        found: Array = (np.asarray(self) != 0) | self.is_named
        return found

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """Arithmetic on each cell gives sources again, and anything else a plain result."""
        if array.shape != self.shape or array.dtype.kind not in "iO":
            return array[()] if return_scalar else np.asarray(array)
        return _as_sources(array, self.is_named)

    def __reduce__(self) -> tuple[Any, ...]:
        return _as_sources, (np.asarray(self), self.is_named)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def _as_sources(values: Array, is_named: Array | bool) -> Sources:
    made = values.view(Sources)
    made.is_named = is_named
    return made


def sources(values: Mapping[Point, int]) -> Array:
    """A seed with the given value at each offset from the origin.

    The array holds 0 elsewhere. In a run, those cells hold the background.

    >>> sources({(0, -1): 5, (0, 1): 7}).tolist()
    [[5, 0, 7]]
    """
    if not isinstance(values, Mapping) or not values:
        raise InputError(f"sources needs a dict like {{(0, 0): 100}}, not {describe(values)}.")
    dims = as_integer(
        len(as_integers(next(iter(values)), "a position")), "The number of axes", 1, MAX_DIMS
    )
    points = [as_integers(point, "Each position", dims) for point in values]
    numbers = exact_array([as_integer(value, "Each source") for value in values.values()])
    reach = [max(abs(point[axis]) for point in points) for axis in range(dims)]
    shape = [2 * radius + 1 for radius in reach]
    require_memory(math.prod(shape) * 8, None, "A seed with sources so far apart")
    seed, is_named = np.zeros(shape, numbers.dtype), np.zeros(shape, bool)
    places = tuple((np.array(points) + reach).T)
    seed[places], is_named[places] = numbers, True
    return _as_sources(seed, is_named)


def random_region(
    side: int,
    lowest: int,
    highest: int,
    *,
    dims: int = 2,
    random_seed: int = 0,
    weights: Iterable[float] | None = None,
) -> Array:
    """A seed with `side` cells each way, drawn evenly from `lowest` to `highest` inclusive.

    `weights` has a number for each of those values, which is then drawn that much more often.
    The same arguments give the same array on every machine.
    """
    shape = (as_integer(side, "side", 1),) * as_integer(dims, "dims", 1, MAX_DIMS)
    lowest = as_integer(lowest, "lowest", -(2**63), 2**63 - 1)
    highest = as_integer(highest, "highest", lowest, 2**63 - 1)
    require_memory(math.prod(shape) * 8, None, "A random region of that size")
    # RandomState, because NumPy promises never to change its stream
    generator = np.random.RandomState(as_integer(random_seed, "random_seed", 0, 2**32 - 1))
    if weights is None:
        return generator.randint(lowest, highest + 1, shape, dtype=np.int64)
    shares = _as_shares(weights, highest - lowest + 1)
    region: Array = generator.choice(len(shares), shape, p=shares).astype(np.int64) + lowest
    return region


def _as_shares(weights: Any, count: int) -> Array:
    wanted = f"weights must list {count:,} numbers, one for each value from lowest to highest"
    if not isinstance(weights, Iterable) or isinstance(weights, str | Mapping):
        raise InputError(f"{wanted}, not {describe(weights)}.")
    numbers = [
        as_number(weight, "Each weight") for weight in listed(weights, "weights", MOST_ENTRIES)
    ]
    if len(numbers) != count:
        raise InputError(f"{wanted}, not {len(numbers):,}.")
    if min(numbers) < 0 or not any(numbers):
        raise InputError("No weight may be negative, and at least one must be above 0.")
    return np.asarray(np.divide(numbers, math.fsum(numbers)))


def is_row(item: Any) -> bool:
    if isinstance(item, Sequence):
        return not isinstance(item, str | bytes)
    return hasattr(item, "__array__") and np.ndim(item) > 0


def read_array(given: Any, noun: str, memory_limit: int | None) -> Array:
    """A read-only copy, as int64 or Python integers. Errors call it the `noun`."""
    given = _indexable(given)
    shape = given.shape if isinstance(given, np.ndarray) else _shape_by_first_items(given)
    if not 0 < len(shape) <= MAX_DIMS or 0 in shape:
        raise InputError(
            f"The {noun} needs 1 to {MAX_DIMS} axes, none empty, not shape {describe(shape)}."
        )
    require_memory(math.prod(shape) * 8, memory_limit, f"The {noun}")
    if not isinstance(given, np.ndarray) or given.dtype == PYTHON_INTS:
        try:
            array = np.fromiter(_numbers_in(given, shape, noun), np.int64).reshape(shape)
        except OverflowError:
            array = np.fromiter(_numbers_in(given, shape, noun), object).reshape(shape)
    elif given.dtype.kind in "iub":
        array = widened(given.view(np.uint8) if given.dtype == np.bool else given)
    else:
        raise InputError(
            f"The {noun} must hold integers, not {given.dtype}. "
            "If its values are whole numbers, convert it with .astype(int). If they are not, "
            "give your model states=float."
        )
    array.flags.writeable = False
    return array


def _indexable(row: Any) -> Any:
    """A DataFrame or a `Grid` has indices of its own."""
    if np.ma.is_masked(row):
        raise InputError("This array has masked cells. Fill them first.")
    return np.asarray(row) if hasattr(row, "__array__") else row


def _shape_by_first_items(rows: Any) -> Point:
    shape: list[int] = []
    while is_row(rows) and len(shape) <= MAX_DIMS and 0 not in shape:
        rows = _indexable(rows)
        shape.append(length_of(rows))
        rows = rows[0] if shape[-1] else None
    return tuple(shape)


def _numbers_in(rows: Any, shape: Point, noun: str) -> Iterator[int]:
    uneven = InputError(f"The rows of the {noun} must all have the same length.")
    if not is_row(rows) or length_of(rows := _indexable(rows)) != shape[0]:
        raise uneven
    for item in rows:
        if len(shape) > 1:
            yield from _numbers_in(item, shape[1:], noun)
        elif type(item) is int:
            yield item
        elif is_row(item):
            raise uneven
        else:
            yield as_integer(item, f"Each cell of the {noun}")
