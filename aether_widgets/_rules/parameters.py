"""Parameters: the further arguments of a function whose defaults are numbers, flags or names."""

import ast
import inspect
import textwrap
import typing
from collections.abc import Iterator, Mapping
from contextlib import suppress
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from aether_widgets._base.arguments import require_choice
from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import describe, normalise
from aether_widgets._rules.answers import RuleFunction

Number = int | float
Value = Number | str  # a flag is a `bool`
_BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


class Parameter(NamedTuple):
    """One of them, and its value in a run."""

    name: str
    default: Value
    value: Value
    choices: tuple[str, ...] = ()  # if its annotation lists them, as `Literal["east", "west"]` does

    def set_to(self, value: Any) -> "Parameter":
        """A whole number stays an integer where the default is one, so that `//` gives integers."""
        if isinstance(self.default, str):
            if self.choices:
                require_choice(value, self.name, self.choices)
            if not isinstance(value, str):
                raise InputError(f"{self.name} must be a name, not {describe(value)}.")
            return self._replace(value=str(value))
        if isinstance(self.default, bool):
            if not isinstance(value, bool | np.bool):
                raise InputError(f"{self.name} must be True or False, not {describe(value)}.")
            return self._replace(value=bool(value))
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


def parameters_of(function: RuleFunction, given: int = 2) -> tuple[Parameter, ...]:
    """Its arguments after those that it is `given`."""
    try:
        further = list(inspect.signature(function).parameters.values())[given:]
    except ValueError:  # compiled functions may have no signature to read
        return ()
    hints: dict[str, Any] = {}
    with suppress(Exception):  # an annotation may name anything
        hints = typing.get_type_hints(function)
    found = []
    for argument in (each for each in further if each.kind in _BY_NAME):
        name, default, hint = argument.name, argument.default, hints.get(argument.name)
        if _is_number(default) and abs(default) < 1e300:
            default = as_number(default, name)
            is_whole = isinstance(default, int) and default in (0, 1)
            if is_whole and (hint is float or name in _probabilities_in(function)):
                default = float(default)
        elif not isinstance(default, bool | str):
            continue
        choices = tuple(choice for choice in typing.get_args(hint) if isinstance(choice, str))
        found.append(Parameter(name, default, default, choices if default in choices else ()))
    return tuple(found)


def _probabilities_in(function: RuleFunction) -> Iterator[str]:
    """The variables that it gives to `chance`, or compares with what `random` gives."""

    def calls(node: ast.AST, name: str) -> bool:
        return isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == name

    with suppress(OSError, TypeError, SyntaxError):
        for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function)))):
            uses: list[ast.expr] = []
            if isinstance(node, ast.Call) and calls(node, "chance"):
                uses = node.args
            elif isinstance(node, ast.Compare) and calls(node.left, "random"):
                uses = node.comparators
            yield from (ast.unparse(use).removeprefix("1 - ") for use in uses)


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
                else "A parameter is a further argument of the function, with a default."
            )
            raise InputError(f"{title} has no parameter {describe(name)}. {known}")
    return tuple(each.set_to(values.get(each.name, each.default)) for each in parameters)


def values_of(parameters: tuple[Parameter, ...]) -> dict[str, Value]:
    return {each.name: each.value for each in parameters}


def changed_values(parameters: tuple[Parameter, ...]) -> dict[str, Value]:
    return {each.name: each.value for each in parameters if each.value != each.default}


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
