"""Checks an array or nested lists from a user, and their size before anything is built."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from aether_widgets._base import InputError, as_integer, describe, length_of
from aether_widgets._engine.storage.cells import MAX_DIMS, Point
from aether_widgets._engine.storage.integers import PYTHON_INTS, Array, require_memory, widened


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
    elif given.dtype.kind in "iu":
        array = widened(given)
    else:
        raise InputError(
            f"The {noun} must hold integers, not {given.dtype}. "
            "If its values are whole numbers, convert it with .astype(int)."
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
