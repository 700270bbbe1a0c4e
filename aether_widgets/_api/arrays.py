"""Hands numbers over to NumPy and to xarray."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from aether_widgets._base import InputError, as_typed
from aether_widgets._engine import Array, Numbers, Point, Setup, axis_names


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
    values: Array, show: str, setup: Setup, corner: Point, steps: int | Sequence[int]
) -> Any:
    """An `xarray.DataArray`. With several `steps`, the first axis of `values` is time."""
    try:
        import xarray
    except ImportError:
        raise ImportError("to_xarray needs xarray. Install it with: pip install xarray") from None
    space = axis_names(setup.dims)
    sides = values.shape[-setup.dims :]
    offsets = {
        axis: np.arange(first, first + side)
        for axis, first, side in zip(space, corner, sides, strict=True)
    }
    axes = space if isinstance(steps, int) else ("step", *space)
    coordinates = {"step": steps if isinstance(steps, int) else list(steps), **offsets}
    return xarray.DataArray(values, coordinates, axes, setup.quantity_for(show), _attributes(setup))


def _attributes(setup: Setup) -> Mapping[str, str]:
    """As text, which any file format can hold."""
    if isinstance(setup, Numbers):
        return {"title": setup.description}
    seed = as_typed(setup.seed, "^") if isinstance(setup.seed, int) else "an array"
    return {"title": setup.description, "rule": setup.rule.name, "seed": seed}
