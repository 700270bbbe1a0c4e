"""Lets a `Grid` or a `Stack` stand for its array, under every operator and every NumPy ufunc."""

from collections.abc import Sequence
from numbers import Number
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from aether_widgets._base.errors import InputError
from aether_widgets._engine.storage.cells import Point, box_around
from aether_widgets._engine.storage.integers import Array, widened
from aether_widgets._rules.states import States

_MAY_GROW = {np.add, np.subtract, np.multiply, np.power, np.square, np.matmul, np.negative, np.abs}
_SURELY_FITS = 2.0**62  # in 64 bits, whatever floats have rounded


class ActsAsArray(NDArrayOperatorsMixin):
    """Two such objects meet cell by cell, in a box that holds both. Integers stay exact."""

    @property
    def _states(self) -> States:
        raise NotImplementedError

    @property
    def _bounds(self) -> tuple[Point, Point]:
        """The first corner and the shape of its box."""
        raise NotImplementedError

    def _within(self, key: tuple[slice, ...]) -> Array:
        """Its values in a window, which has a slice of offsets for each axis of space."""
        raise NotImplementedError

    def __eq__(self, other: object) -> Any:
        return self._compared(np.equal, other)

    def __ne__(self, other: object) -> Any:
        return self._compared(np.not_equal, other)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(target, ActsAsArray) for target in options.get("out", ())):
            del options["out"]  # it is immutable, so `grid += 1` makes a new array
        ours = [part for part in (*inputs, *options.values()) if isinstance(part, ActsAsArray)]
        boxes = [part._bounds for part in ours]
        if len({len(corner) for corner, _ in boxes}) > 1:
            raise InputError("Grids with different numbers of dimensions cannot be combined.")
        window = tuple(slice(c, c + n) for c, n in zip(*box_around(boxes), strict=True))

        def plain(part: Any) -> Any:
            return part._within(window) if isinstance(part, ActsAsArray) else part

        options = {name: plain(option) for name, option in options.items()}
        return _exactly(ufunc, method, list(map(plain, inputs)), options)

    def _compared(self, ufunc: Any, other: object) -> Any:
        """A state may be given by its name. What holds no numbers is left to Python."""
        if isinstance(other, str):
            other = self._states.number_of(other)
        is_numeric = isinstance(other, Number | Sequence) or hasattr(other, "__array__")
        return ufunc(self, other) if is_numeric else NotImplemented


def _exactly(ufunc: Any, method: str, inputs: list[Any], options: dict[str, Any]) -> Any:
    """Calls the ufunc, on Python's integers wherever NumPy's could wrap around."""
    apply, arrays = getattr(ufunc, method), list(map(np.asarray, inputs))
    may_wrap = (
        (ufunc in _MAY_GROW or ufunc is np.left_shift)
        and method in ("__call__", "outer", "reduce", "accumulate")
        and all(array.dtype.kind in "biuO" for array in arrays)
        and options.get("dtype") is options.get("out") is None
    )
    if not may_wrap:
        return apply(*inputs, **options)
    if all(array.dtype.kind != "O" for array in arrays):
        floats = [array.astype(float) for array in arrays]
        with np.errstate(all="ignore"):
            is_shift = ufunc is np.left_shift
            rough = floats[0] * 2 ** floats[-1] if is_shift else apply(*floats, **options)
        if np.all(abs(rough) < _SURELY_FITS):
            return apply(*inputs, **options)
    exact = apply(*(array.astype(object) for array in arrays), **options)
    are_integers = isinstance(exact, np.ndarray) and all(type(n) is int for n in exact.flat)
    return widened(exact) if are_integers else exact
