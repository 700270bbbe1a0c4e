"""The settings of a picture, which `draw`, the panel and every export share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import matplotlib
from matplotlib.colors import Colormap

from aether_widgets._base.arguments import as_integer, as_integers, listed, require_choice
from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import brief, describe, parse_integer, plural
from aether_widgets._engine.quantities import (
    QUANTITIES,
    as_modulus,
    require_checkerboard,
    require_quantity,
    states_shown,
)
from aether_widgets._pictures.labels import number_labels
from aether_widgets._rules.parameters import Number, as_number, parse_number
from aether_widgets._rules.rule import Rule
from aether_widgets._rules.states import States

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
    limits: tuple[Number, ...] | None = None
    numbers: bool = True
    center: tuple[int, ...] = (0, 0)
    span: int | None = None
    wedge: bool = False
    axes: tuple[int, ...] = (0, 1)
    at: tuple[int, ...] = ()
    diagonal: int | None = None
    solid: bool = False
    camera: tuple[Number, ...] = (35, 25)
    level: int = 1

    def options(self) -> dict[str, Any]:
        """The settings that are not at their defaults."""
        chosen = {option.name: getattr(self, option.name) for option in fields(self)}
        return {name: value for name, value in chosen.items() if value != getattr(View, name)}

    def plain_options(self) -> dict[str, Any]:
        """Like `options`, with a colormap given by its name."""
        options = self.options()
        return options | {"cmap": self.cmap.name} if isinstance(self.cmap, Colormap) else options

    @property
    def has_own_colormap(self) -> bool:
        """Whether the colormap is one that its name would not bring back."""
        cmap = self.cmap
        return isinstance(cmap, Colormap) and cmap != matplotlib.colormaps.get(cmap.name)

    def without(self, *options: str) -> "View":
        """With these options back at their defaults."""
        return replace(self, **{name: getattr(View, name) for name in options})

    def what_is_shown(self) -> "View":
        """Only the options that choose the numbers, and none of those that say how to draw them."""
        return View(self.show, self.modulus, axes=self.axes, at=self.at, diagonal=self.diagonal)

    def for_dims(self, dims: int) -> "View":
        return self if dims > 2 else self.without(*SOLID_OPTIONS)

    def hidden_axes(self, dims: int) -> list[int]:
        return [axis for axis in range(dims) if axis not in self.axes]


SLICE_OPTIONS = ("axes", "at", "diagonal")
SOLID_OPTIONS = ("solid", "camera", "level")
# These are chosen for one pattern, and could leave another out of sight or all in one colour.
FRAMING_OPTIONS = (*SLICE_OPTIONS, "center", "span", "wedge", "limits", "level")


def make_view(options: Mapping[str, Any], dims: int) -> View:
    """Checks a user's options for a grid of `dims` dimensions."""
    if not isinstance(options, Mapping):
        raise InputError(f"A view is a dict of options, not {describe(options)}.")
    for name in options:
        require_choice(name, "A view option", (option.name for option in fields(View)))
    raw = View(**options)
    if not isinstance(raw.show, str):  # whether it names a field, only the rule can say
        require_choice(raw.show, "show", QUANTITIES)
    require_choice(raw.parity, "parity", PARITIES)
    require_choice(raw.scale, "scale", SCALES)
    for name in ("numbers", "wedge", "solid"):
        if not isinstance(getattr(raw, name), bool):
            raise InputError(f"{name} must be True or False, not {describe(getattr(raw, name))}.")
    is_named = isinstance(raw.cmap, str) and raw.cmap in matplotlib.colormaps
    if not (raw.cmap is None or is_named or isinstance(raw.cmap, Colormap)):
        raise InputError(f"Matplotlib has no colormap {describe(raw.cmap)}. Try 'viridis'.")
    limits = None if raw.limits is None else _as_limits(raw.limits)
    if limits and limits[0] >= limits[1]:
        raise InputError("limits must be (low, high), with low below high.")
    checked = {
        "modulus": as_modulus(raw.modulus),
        "limits": limits,
        "center": as_integers(raw.center, "center", 2, -FURTHEST, FURTHEST),
        "span": None if raw.span is None else as_integer(raw.span, "span", 1, MAX_SPAN),
    }
    if checked["center"] != View.center and raw.span is None:
        raise InputError("center needs a span: the number of cells to show across.")
    return View(**{**options, **checked, **_slice_options(raw, dims), **_solid_options(raw, dims)})


def parse_limits(text: str) -> tuple[Number, ...]:
    """Integers of any size, or reals."""
    is_of_reals = "." in text or "e-" in text
    return tuple(map(parse_number if is_of_reals else parse_integer, text.split(",")))


def _as_limits(limits: Any) -> tuple[Number, ...]:
    ends = listed(limits, "limits", 2) if isinstance(limits, Iterable) else []
    if len(ends) == 2 and any(isinstance(end, float) for end in ends):
        return tuple(float(as_number(end, "Each of the limits")) for end in ends)
    return as_integers(ends or limits, "limits", 2)


def meaningless_options(view: View, rule: Rule) -> list[str]:
    """Those of the options chosen that this rule would refuse."""
    found = []
    for name, value in view.options().items():
        try:
            require_meaning(View(**{name: value}), rule)
        except InputError:
            found.append(name)
    return found


def require_meaning(view: View, rule: Rule | None) -> None:
    require_quantity(view.show, rule)
    if rule and view.parity:
        require_checkerboard(rule, "Parity, which shows whose turn it is to give,")
    if rule:
        require_drawable(view, rule.states, rule.is_hexagonal)


def require_drawable(view: View, states: States, is_hexagonal: bool) -> None:
    if is_hexagonal and (view.wedge or view.parity or view.axes != View.axes):
        raise InputError("Hexagons are drawn whole and one way up: with no wedge, parity or axes.")
    if view.solid and not states.is_one_integer:
        raise InputError("A solid needs one integer in each cell. Show a slice.")
    if view.scale in ("log", "symlog") and states_shown(states, view.show).is_real:
        raise InputError("A log scale is for integers. For reals, draw the numpy.log of the array.")


def saved_view(options: Mapping[str, Any], dims: int) -> View:
    """Like `make_view`, for a file. A colormap that is not known here gives way to the default."""
    is_known = str(options.get("cmap")) in matplotlib.colormaps
    return make_view(options if is_known else {**options, "cmap": None}, dims)


def _slice_options(raw: View, dims: int) -> dict[str, Any]:
    axes = as_integers(raw.axes, "axes", 2, 0, max(dims - 1, 1))
    if axes[0] == axes[1] or (dims < 2 and axes != View.axes):
        raise InputError(f"axes must name two different axes of a {dims}D grid, not {axes}.")
    at = as_integers(raw.at, "at", None, -FURTHEST, FURTHEST)
    if at and len(at) != dims - 2:
        raise InputError(
            f"at needs one offset for each axis that is not shown: {max(dims - 2, 0)} for a "
            f"{dims}D grid, not {len(at)}."
        )
    diagonal = None if raw.diagonal is None else as_integer(raw.diagonal, "diagonal")
    if diagonal is not None and (diagonal in axes or not 0 <= diagonal < dims):
        raise InputError(f"diagonal must be an axis that is not shown, not {describe(diagonal)}.")
    return {"axes": axes, "at": at if any(at) else (), "diagonal": diagonal}


def _solid_options(raw: View, dims: int) -> dict[str, Any]:
    if raw.solid and dims < 3:
        raise InputError(f"A solid needs three dimensions or more, and this grid has {dims}.")
    if raw.solid and (raw.wedge or raw.diagonal is not None):
        raise InputError("A solid is shown whole, so it takes no wedge and no diagonal cut.")
    if not isinstance(raw.camera, tuple | list) or len(raw.camera) != 2:
        raise InputError(f"camera must be (azimuth, elevation), not {describe(raw.camera)}.")
    azimuth, elevation = (as_number(angle, "Each angle of camera") for angle in raw.camera)
    if abs(elevation) > 90:
        raise InputError(f"The camera's elevation must be from -90 to 90 degrees, not {elevation}.")
    return {"camera": (azimuth % 360, elevation), "level": as_integer(raw.level, "level", 1)}


class Caption(NamedTuple):
    """One departure, and the options whose defaults undo it."""

    text: str
    options: tuple[str, ...]


def content_captions(view: View, dims: int) -> list[Caption]:
    """What the axes and the colour bar cannot tell."""
    captions = []
    if view.show == "modulo":
        captions.append(Caption(f"Value modulo {view.modulus:,}", ("show", "modulus")))
    elif view.show != View.show:
        captions.append(Caption(QUANTITIES[view.show].title, ("show",)))
    if view.solid:
        level = f", from level {brief(view.level)}" if view.level > 1 else ""
        captions.append(Caption(f"Solid{level}", SOLID_OPTIONS))
    if dims > 2 + view.solid:
        captions.append(Caption(f"Slice {_slice_equations(view, dims)}", SLICE_OPTIONS))
    if view.parity:
        captions.append(Caption(f"{view.parity.capitalize()} cells only", ("parity",)))
    if view.wedge:
        captions.append(Caption("One wedge", ("wedge",)))
    return captions


def all_captions(view: View, dims: int) -> list[Caption]:
    captions = content_captions(view, dims)
    if view.span:
        captions.append(Caption(f"Zoom: {plural(view.span, 'cell')}", ("span", "center")))
    if view.limits:
        low, high = number_labels(view.limits)
        captions.append(Caption(f"Colours locked: {low} to {high}", ("limits",)))
    return captions


def _slice_equations(view: View, dims: int) -> str:
    equations = []
    for axis, offset in zip(view.hidden_axes(dims), view.at or (0,) * (dims - 2), strict=True):
        if axis == view.diagonal:
            shift = f" {'+' if offset > 0 else '-'} {abs(offset)}" if offset else ""
            equations.append(f"x{view.axes[0] + 1} = x{axis + 1}{shift}")
        else:
            equations.append(f"x{axis + 1} = {offset}")
    return ", ".join(equations[view.solid :])  # a solid shows one more axis
