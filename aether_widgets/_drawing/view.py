"""The settings of a picture, which `draw`, the panel and every export share."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import matplotlib
from matplotlib.colors import Colormap

from aether_widgets._drawing.quantities import QUANTITIES
from aether_widgets._errors import InputError
from aether_widgets._numbers import describe, one_of, whole, wholes

PARITIES = (None, "even", "odd")
SCALES = (None, "linear", "log", "symlog")
MAX_SPAN = 3001
FURTHEST = 10**9


@dataclass(frozen=True)
class View:
    """`docs/api.md` describes each option."""

    show: str = "value"
    modulus: int = 2
    parity: str | None = None
    cmap: str | Colormap | None = None
    scale: str | None = None
    limits: tuple[int, ...] | None = None
    numbers: bool = True
    center: tuple[int, ...] = (0, 0)
    span: int | None = None
    wedge: bool = False
    axes: tuple[int, ...] = (0, 1)
    at: tuple[int, ...] = ()
    diagonal: int | None = None

    def options(self) -> dict[str, Any]:
        """The settings that are not at their defaults."""
        chosen = {option.name: getattr(self, option.name) for option in fields(self)}
        return {name: value for name, value in chosen.items() if value != getattr(View, name)}

    def hidden_axes(self, dims: int) -> list[int]:
        return [axis for axis in range(dims) if axis not in self.axes]


SLICE_OPTIONS = ("axes", "at", "diagonal")


def make_view(options: Mapping[str, Any], dims: int) -> View:
    """Checks a user's options for a grid of `dims` dimensions."""
    if not isinstance(options, Mapping):
        raise InputError(f"A view is a dict of options, not {describe(options)}.")
    for name in options:
        one_of(name, "A view option", (option.name for option in fields(View)))
    raw = View(**options)
    one_of(raw.show, "show", QUANTITIES)
    one_of(raw.parity, "parity", PARITIES)
    one_of(raw.scale, "scale", SCALES)
    for name in ("numbers", "wedge"):
        if not isinstance(getattr(raw, name), bool):
            raise InputError(f"{name} must be True or False, not {describe(getattr(raw, name))}.")
    is_named = isinstance(raw.cmap, str) and raw.cmap in matplotlib.colormaps
    if not (raw.cmap is None or is_named or isinstance(raw.cmap, Colormap)):
        raise InputError(f"Matplotlib has no colormap {describe(raw.cmap)}. Try 'viridis'.")
    limits = None if raw.limits is None else wholes(raw.limits, "limits", 2)
    if limits and limits[0] >= limits[1]:
        raise InputError("limits must be (low, high), with low below high.")
    checked = {
        "modulus": whole(raw.modulus, "modulus", 2, 10**18),
        "limits": limits,
        "center": wholes(raw.center, "center", 2, -FURTHEST, FURTHEST),
        "span": None if raw.span is None else whole(raw.span, "span", 1, MAX_SPAN),
    }
    if checked["center"] != View.center and raw.span is None:
        raise InputError("center needs a span: the number of cells to show across.")
    return View(**{**options, **checked, **_slice_options(raw, dims)})


def _slice_options(raw: View, dims: int) -> dict[str, Any]:
    axes = wholes(raw.axes, "axes", 2, 0, max(dims - 1, 1))
    if axes[0] == axes[1] or (dims == 1 and axes != View.axes):
        raise InputError(f"axes must name two different axes of a {dims}D grid, not {axes}.")
    at = wholes(raw.at, "at", None, -FURTHEST, FURTHEST)
    if at and len(at) != dims - 2:
        raise InputError(
            f"at needs one offset for each axis that is not shown: {max(dims - 2, 0)} for a "
            f"{dims}D grid, not {len(at)}."
        )
    diagonal = None if raw.diagonal is None else whole(raw.diagonal, "diagonal")
    if diagonal is not None and (diagonal in axes or not 0 <= diagonal < dims):
        raise InputError(f"diagonal must be an axis that is not shown, not {describe(diagonal)}.")
    return {"axes": axes, "at": at if any(at) else (), "diagonal": diagonal}
