"""How numbers become colours."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import (
    Colormap,
    ListedColormap,
    Normalize,
    make_norm_from_scale,
    to_hex,
)
from matplotlib.scale import FuncScale
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator

from aether_widgets._base.numbers import divide_up
from aether_widgets._engine.quantities import QUANTITIES, states_shown
from aether_widgets._engine.storage.integers import MACHINE_TYPES, Array
from aether_widgets._pictures.labels import number_labels, powers_of_ten, round_numbers
from aether_widgets._pictures.view import View
from aether_widgets._rules.states import States

Tick = tuple[float, str]  # a shade and its label
_FLOAT_DIGITS = 290
_FINEST_RANGE = 1e-5  # of the values. Smaller differences would only show their rounding.
_TICKS, _TICKS_ON_EACH_SIDE = (6, 3), (4, 1)  # the most on a long bar, and on a short one
_TWO_STATES = ("#f6f3ec", "#14365c"), ("#1c1f26", "#ffd166")  # on a light page, and a dark one
# For state 0, on a light page and on a dark one. The others are those of Masataka Okabe and Kei
# Ito, which readers with any common kind of colour blindness can tell apart.
_EMPTY = "#f6f3ec", "#1c1f26"
_DISTINCT = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#f0e442", "#999999"
_MOST_IN_A_LEGEND, _MOST_LABELLED = 256, 16


class _StretchedScale(FuncScale):
    """It brings its own ticks, so that a colour bar which a user adds has round numbers too."""

    def __init__(self, axis: Any, functions: Any, ticks: Callable[[], list[Tick]]) -> None:
        super().__init__(axis, functions)
        self._ticks = ticks

    def set_default_locators_and_formatters(self, axis: Any) -> None:
        shades, labels = zip(*self._ticks(), strict=True)
        axis.set_major_locator(FixedLocator(shades))
        axis.set_major_formatter(FixedFormatter(labels))


# Like Matplotlib's own `FuncNorm`
_stretched_norm: Callable[..., Normalize] = make_norm_from_scale(
    _StretchedScale,
    Normalize,
    init=lambda functions, ticks, vmin=None, vmax=None, clip=False: None,
)


@dataclass(frozen=True)
class ColourScale:
    """The only place where values become floats, and then only to pick a colour."""

    low: Any  # an integer, or a real
    high: Any
    kind: str
    unit: int  # values are divided by this first, if they would overflow a float
    categories: Mapping[int, str] = field(default_factory=dict)
    is_of_states: bool = False  # of a model, whose colours no other run may share
    colours: tuple[str, ...] = ()  # of the categories, if the rule or the view chooses them

    def shades(self, values: Array, precise: bool) -> Array:
        if self.unit > 1:
            values = values.astype(object) // self.unit
        # float32 is twice as quick, and enough unless the numbers are large and close together.
        coarse_will_do = (
            values.dtype in MACHINE_TYPES[:3] and self.high - self.low > abs(self.low) // 100
        )
        return values.astype(np.float32 if coarse_will_do and not precise else np.float64)

    def fractions(self, shades: Array) -> Array:
        """Positions along the colormap, from 0 to 1."""
        low, high = self._stretch(np.array(self._ends()))
        with np.errstate(over="ignore", invalid="ignore"):
            placed: Array = self._stretch(shades) - float(low)
            placed *= 1 / (float(high - low) or 1)
        return np.clip(placed, 0, 1, out=placed)

    def norm(self) -> Normalize:
        """The same mapping, for `imshow`."""
        low, high = self._ends()
        if self.kind == "linear":
            return Normalize(low, high)
        return _stretched_norm((self._stretch, self._unstretch), self.ticks, low, high)

    def ticks(self, few: bool = False) -> list[Tick]:
        """Round values as shades, with their labels."""
        if self.categories:
            named = [(float(value), name) for value, name in self.categories.items()]
            return named[:: divide_up(len(named), _MOST_LABELLED)]
        if self.kind == "linear" and isinstance(self.high, float):
            (low, high), steps = self._ends(), [1, 2, 5, 10]
            spaced = MaxNLocator(_TICKS[few], steps=steps).tick_values(low, high)
            reals = [float(tick) for tick in spaced if low <= tick <= high] or [low, high]
            return list(zip(reals, number_labels([x * self.unit for x in reals]), strict=True))
        if self.kind == "linear":
            values = round_numbers(self.low, self.high, _TICKS[few])
        else:
            most = _TICKS_ON_EACH_SIDE if self.low < 0 else _TICKS
            values = powers_of_ten(self.low, self.high, most[few])
        shades = [float(value // self.unit) for value in values]
        return list(zip(shades, number_labels(values), strict=True))

    @property
    def note(self) -> str:
        """What a reader must be told beside the colour bar."""
        return "" if self.kind == "linear" else "log scale"

    def _ends(self) -> tuple[float, float]:
        low, high = (end if self.unit == 1 else end // self.unit for end in (self.low, self.high))
        return float(low), float(high)

    def _stretch(self, shades: Any) -> Any:
        if self.kind == "log":
            return np.log(np.maximum(shades, 1))
        return np.sign(shades) * np.log1p(abs(shades)) if self.kind == "symlog" else shades

    def _unstretch(self, stretched: Any) -> Any:
        if self.kind == "log":
            return np.exp(stretched)
        if self.kind == "symlog":
            return np.sign(stretched) * np.expm1(abs(stretched))
        return stretched


def choose_scale(low: Any, high: Any, view: View, states: States, default_kind: str) -> ColourScale:
    """For data from `low` to `high`. With negative values, zero is at the middle."""
    quantity = QUANTITIES[view.show]
    if names := quantity.categories:
        return ColourScale(min(names), max(names), "linear", 1, names, False, quantity.colours)
    states = states_shown(states, view.show)
    if states.size:
        low, high = 0, states.size - 1
        if states.size <= _MOST_IN_A_LEGEND:
            names = {state: states.label_of(state) for state in range(states.size)}
            is_of_states = states.size > 2 or states.are_told_by_name or bool(states.colours)
            return ColourScale(low, high, "linear", 1, names, is_of_states, states.colours)
    if states.is_real or (view.scale in (None, "linear") and float in map(type, view.limits or ())):
        return _scale_of_reals(*view.limits or _range_of_reals(low, high, quantity.steps_back > 0))
    kind = view.scale or ("linear" if view.show == "modulo" else default_kind)
    if kind == "log" and (view.limits[0] if view.limits else low) < 0:
        kind = "symlog"  # negative values have no logarithm, and must not vanish
    largest = max(high, -low, *map(abs, view.limits or ()))
    if view.limits:
        low, high = math.floor(view.limits[0]), math.ceil(view.limits[1])
    elif view.show == "modulo":
        low, high = 0, view.modulus - 1
    elif kind != "log" and (low < 0 or view.show.startswith("change")):
        low, high = -max(largest, 1), max(largest, 1)
    if kind == "log":
        low = max(low, 1)
    unit = float_unit(largest)
    return ColourScale(low, max(high, low + unit), kind, unit)


def _range_of_reals(low: float, high: float, is_a_change: bool) -> tuple[float, float]:
    size = max(high, -low) or 1.0
    if low < 0 or is_a_change:
        return -size, size
    return (low, high) if high - low > size * _FINEST_RANGE else (0.0, size)


def _scale_of_reals(low: float, high: float) -> ColourScale:
    return ColourScale(float(low), float(high), "linear", float_unit(max(high, -low)))


def float_unit(largest: int | float) -> int:
    """What to divide values up to `largest` by, so that they fit in a float."""
    return int(10 ** max(0, Decimal(largest).adjusted() - _FLOAT_DIGITS))


def choose_colormap(view: View, scale: ColourScale, dark: bool = False) -> Colormap:
    if isinstance(view.cmap, Colormap):
        return view.cmap
    if view.cmap or not scale.categories:
        diverging = "berlin" if dark else "RdBu_r"
        return matplotlib.colormaps[view.cmap or (diverging if scale.low < 0 else "magma")]
    usual = (
        default_colours(len(scale.categories), dark) if scale.is_of_states else _TWO_STATES[dark]
    )
    return _listed(scale.colours or usual)


@cache
def default_colours(states: int, dark: bool = False) -> tuple[str, ...]:
    if states - 1 <= len(_DISTINCT):
        return _EMPTY[dark], *_DISTINCT[: states - 1]
    return _EMPTY[dark], *map(
        to_hex, matplotlib.colormaps["viridis"](np.linspace(0.95, 0.1, states - 1))
    )


@lru_cache(maxsize=32)
def _listed(colours: tuple[str, ...]) -> Colormap:
    return ListedColormap(list(colours), "states")


def wants_dark_ink(rgb: Array) -> Array:
    """Whether black has more contrast than white on these colours (0 to 1), by WCAG's measure."""
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    brighter: Array = linear @ [0.2126, 0.7152, 0.0722] > 0.179
    return brighter
