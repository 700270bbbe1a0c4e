"""Reads windows such as `grid[-2:3, 0]`, and hands numbers over to NumPy and to xarray."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from aether_widgets._base.arguments import as_integer, length_of
from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import as_typed, brief, plural
from aether_widgets._engine.names import title_of
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.storage.cells import Block, Cells, Point, axis_names
from aether_widgets._engine.storage.integers import Array, require_memory, type_holding

Offsets = int | range


def slice_parts(part: slice) -> tuple[int | None, int | None, int]:
    """The start, the stop and the stride."""
    start, stop, stride = (
        None if number is None else as_integer(number, "Each part of a slice")
        for number in (part.start, part.stop, part.step)
    )
    if stride == 0:
        raise InputError("The stride of a slice cannot be 0.")
    return start, stop, stride or 1


def offsets_in(key: Sequence[Any], corner: Point, shape: Point) -> list[Offsets]:
    """A slice that is open at one end goes as far as this box does."""
    if len(key) != len(shape):
        raise InputError(
            f"A window of a {len(shape)}D grid needs {plural(len(shape), 'slice')} or offsets, "
            f"not {len(key)}."
        )
    return list(map(_offsets_along, key, corner, shape))


def window_of(cells: Cells, offsets: Sequence[Offsets], memory_limit: int) -> Array:
    """An integer drops its axis, as in NumPy. Cells beyond the pattern hold the background."""
    require_within_edges(cells, offsets)
    lines = list(map(_as_range, offsets))
    shape = tuple(map(length_of, lines))
    size = math.prod(max(side, 1) for side in shape)
    require_memory(8 * size, memory_limit, f"An array of {brief(size)} cells")
    places = list(map(_places_within, lines, *cells.bounds))
    inside = [line[place] for line, place in zip(lines, places, strict=True)]
    found = _stored(cells, inside, memory_limit) if all(inside) else np.zeros((), np.int64)
    window = np.full(
        shape, cells.background, np.result_type(found, type_holding(abs(cells.background)))
    )
    window[tuple(places)] = found
    return window.squeeze(tuple(axis for axis, line in enumerate(offsets) if isinstance(line, int)))


def require_within_edges(cells: Cells, offsets: Sequence[Offsets]) -> None:
    """A finite grid has no cells beyond. Whoever asks has probably counted from its corner."""
    if not cells.edges:
        return
    for line, first, side in zip(map(_as_range, offsets), *cells.bounds, strict=True):
        for offset in (*line[:1], *line[-1:]):
            if not first <= offset < first + side:
                raise InputError(
                    f"{brief(offset)} is outside this grid, where that axis runs from {first} to "
                    f"{first + side - 1}. To count from the corner, use numpy.asarray(grid)."
                )


def _as_range(line: Offsets) -> range:
    return line if isinstance(line, range) else range(line, line + 1)


def array_in(box: Block, cells: Cells, memory_limit: int) -> Array:
    whole = [slice(None)] * cells.dims
    return window_of(cells, offsets_in(whole, box.corner, box.shape), memory_limit)


def _offsets_along(part: Any, first: int, side: int) -> Offsets:
    if not isinstance(part, slice):
        return as_integer(part, "Each offset")
    start, stop, stride = slice_parts(part)
    ends = (first, first + side) if stride > 0 else (first + side - 1, first - 1)
    return range(ends[0] if start is None else start, ends[1] if stop is None else stop, stride)


def _places_within(line: range, first: int, side: int) -> slice:
    """Which entries of the line lie between `first` and the end of the side."""
    ascending = line if line.step > 0 else line[::-1]
    low, high = bisect_left(ascending, first), bisect_left(ascending, first + side)
    return slice(low, high) if line.step > 0 else slice(len(line) - high, len(line) - low)


def _stored(cells: Cells, lines: list[range], memory_limit: int) -> Array:
    corner = tuple(min(line[0], line[-1]) for line in lines)
    shape = tuple(abs(line[-1] - line[0]) + 1 for line in lines)
    block = cells.array(corner, shape, memory_limit)
    return block[tuple(slice(None, None, line.step) for line in lines)]


def as_requested(values: Array, dtype: Any, copy: bool | None) -> Array:
    """For `__array__`. NumPy's own conversion would wrap around."""
    if copy is False:
        raise InputError("A grid cannot become an array without a copy.")
    if dtype is None or np.dtype(dtype).kind not in "iu":
        return np.asarray(values, dtype)
    if int(values.min()) < np.iinfo(dtype).min or int(values.max()) > np.iinfo(dtype).max:
        raise InputError(f"This grid's values do not fit in {np.dtype(dtype)}.")
    return values.astype(dtype)


def labelled_array(
    values: Array,
    name: str,
    attributes: Mapping[str, str],
    corner: Point,
    steps: int | Sequence[int],
) -> Any:
    """An `xarray.DataArray`. With several `steps`, the first axis of `values` is time."""
    try:
        import xarray
    except ImportError:
        raise ImportError("to_xarray needs xarray. Install it with: pip install xarray") from None
    space = axis_names(len(corner))
    sides = values.shape[-len(corner) :]
    offsets = {
        axis: np.arange(first, first + side)
        for axis, first, side in zip(space, corner, sides, strict=True)
    }
    axes = space if isinstance(steps, int) else ("step", *space)
    coordinates = {"step": steps if isinstance(steps, int) else list(steps), **offsets}
    return xarray.DataArray(values, coordinates, axes, name, attributes)


def attributes_of(setup: Setup) -> Mapping[str, str]:
    """As text, which any file format can hold."""
    seed = "an array" if isinstance(setup.seed, np.ndarray) else as_typed(setup.seed, "^")
    return {"title": title_of(setup), "rule": setup.rule.name, "seed": seed}
