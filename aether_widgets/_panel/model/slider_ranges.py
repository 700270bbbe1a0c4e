"""How far the slider of each parameter goes."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import describe
from aether_widgets._engine.setup import Setup
from aether_widgets._pictures.labels import round_number_above
from aether_widgets._rules.parameters import Number, Parameter, as_number, with_values

_POSITIONS = 100  # at least


class SliderRange(NamedTuple):
    """The ends, and the gap between two positions."""

    low: Number
    high: Number
    gap: Number


def read_ranges(ranges: Any, setup: Setup) -> dict[str, tuple[Any, ...]]:
    """Checks the ends that a user has chosen, or the names for a menu."""
    wanted = 'ranges must be a dict like {"growth": (0, 0.1)}'
    if not isinstance(ranges, Mapping):
        raise InputError(f"{wanted}, not {describe(ranges)}.")
    parameters = {each.name: each for each in setup.parameters}
    defaults = {name: parameters[name].default if name in parameters else 0 for name in ranges}
    with_values(setup.parameters, defaults, setup.rule.title)
    checked: dict[str, tuple[Any, ...]] = {}
    for name, ends in ranges.items():
        if isinstance(defaults[name], str | bool) and isinstance(ends, tuple | list):
            checked[name] = tuple(parameters[name].set_to(choice).value for choice in ends)
            continue
        if not isinstance(ends, tuple | list) or len(ends) != 2:
            raise InputError(f"{wanted}, with two ends for {name}, not {describe(ends)}.")
        low, high = (as_number(end, f"Each end of the range of {name}") for end in ends)
        if low >= high:
            raise InputError(f"The range of {name} must go from a lower number to a higher one.")
        checked[name] = low, high
    return checked


def slider_range(parameter: Parameter, ends: tuple[Any, ...] | None) -> SliderRange:
    """It always holds the value, so typing one that lies outside widens it."""
    _, default, value, _ = parameter
    assert not isinstance(default, str) and not isinstance(value, str)
    low, high = ends or _usual_ends(default)
    low, high = min(low, value), max(high, value)
    if all(isinstance(number, int) for number in (low, high, default, value)):
        return SliderRange(low, high, 1)
    return SliderRange(low, high, 10.0 ** math.floor(math.log10((high - low) / _POSITIONS) + 1e-9))


def _usual_ends(default: Number) -> tuple[Number, Number]:
    """A float up to 1 is taken for a probability. Anything larger may be a divisor, so not 0."""
    size = abs(default)
    if isinstance(size, int):
        high: Number = max(10, round_number_above(2 * size - 1 if size else 0))
    elif size <= 1:
        high = min(1.0, _round_real_up_to(10 * size)) if size else 1.0
    else:
        high = float(round_number_above(math.ceil(2 * size) - 1))
    least = 1 if isinstance(default, int) else high / 50
    return (-high if default < 0 else least * (default > 1)), high


def _round_real_up_to(number: float) -> float:
    """1, 2 or 5 times a power of ten."""
    digits, exponent = f"{number:e}".split("e")
    return float(f"{max(first for first in (1, 2, 5) if first <= float(digits))}e{exponent}")
