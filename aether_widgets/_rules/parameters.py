"""A rule's parameters: the further arguments of its function that have numbers as defaults."""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from numbers import Integral, Real
from typing import Any, NamedTuple

from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import describe, normalise
from aether_widgets._rules.answers import RuleFunction

Number = int | float
_BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


class Parameter(NamedTuple):
    """One of them, and its value in a run."""

    name: str
    default: Number
    value: Number

    def set_to(self, value: Any) -> "Parameter":
        """A whole number stays an integer where the default is one, so that `//` gives integers."""
        number = as_number(value, self.name)
        is_whole = isinstance(self.default, int) and number == int(number)
        return self._replace(value=int(number) if is_whole else float(number))


def as_number(value: Any, name: str) -> Number:
    if not _is_number(value) or not abs(value) < 1e300:
        raise InputError(f"{name} must be a number, not {describe(value)}.")
    return int(value) if isinstance(value, Integral) else float(value)


def parse_number(text: str) -> Number:
    """The value of `3`, `0.05` or `1e-4`."""
    for kind in (int, float):
        with suppress(ValueError):
            return as_number(kind(normalise(text)), "It")
    raise InputError(f"{describe(text)} is not a number, such as 3 or 0.05.")


def parameters_of(function: RuleFunction) -> tuple[Parameter, ...]:
    try:
        further = list(inspect.signature(function).parameters.values())[2:]
    except ValueError:  # compiled functions may have no signature to read
        return ()
    defaults = {
        argument.name: as_number(argument.default, argument.name)
        for argument in further
        if argument.kind in _BY_NAME
        and _is_number(argument.default)
        and abs(argument.default) < 1e300
    }
    return tuple(Parameter(name, default, default) for name, default in defaults.items())


def with_values(
    parameters: tuple[Parameter, ...], values: Any, title: str
) -> tuple[Parameter, ...]:
    """Those that `values` does not name go back to their defaults."""
    if not isinstance(values, Mapping):
        raise InputError(f'params must be a dict like {{"growth": 0.05}}, not {describe(values)}.')
    names = [parameter.name for parameter in parameters]
    for name in values:
        if name not in names:
            known = (
                f"It has {', '.join(names)}."
                if names
                else "A parameter is a further argument of the function, with a number as default."
            )
            raise InputError(f"{title} has no parameter {describe(name)}. {known}")
    return tuple(each.set_to(values.get(each.name, each.default)) for each in parameters)


def changed_values(parameters: tuple[Parameter, ...]) -> dict[str, Number]:
    return {name: value for name, default, value in parameters if value != default}


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
