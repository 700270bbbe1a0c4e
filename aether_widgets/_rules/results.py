"""Reads what a user's function returned for one cell, or raises a `BadResult` that says why not."""

import operator
import sys
from numbers import Real
from typing import Any

import numpy as np

from aether_widgets._base.numbers import brief, describe, plural
from aether_widgets._rules.answers import Case, Outcome
from aether_widgets._rules.complaints import NOT_FINITE, BadResult
from aether_widgets._rules.states import States


def read_gifts(case: Case, result: Any) -> tuple[int, ...]:
    count = len(case) - 1
    if type(result) is not list or len(result) != count:
        raise BadResult(_wrong_shape(result, count))
    try:
        amounts = tuple(map(operator.index, result))
    except TypeError:
        for amount in result:
            if not _is_integer(amount):
                raise _not_an_integer(result, amount) from None
        amounts = tuple(map(int, result))
    if any(amounts) and not any(case):
        raise BadResult(
            f"returned {describe(result)} where everything is zero. It must give nothing there, "
            "or the whole endless grid would change at once."
        )
    return amounts


def _wrong_shape(result: Any, count: int) -> str:
    wanted = f"It must return a list of {count} integers, one for each neighbour."
    if result is None:
        return f"returned nothing. Is a `return` missing? {wanted}"
    if type(result) is list:
        return f"returned {plural(len(result), 'amount')}, {describe(result)}. {wanted}"
    if _is_integer(result) or isinstance(result, float):
        wanted += " If that is the cell's next value, use aw.next_state(your_function) as the rule."
    return f"returned {describe(result)}. {wanted}"


def read_state(states: States, case: Case, result: Any) -> Outcome:
    if not states.fields:
        return (_read_number(states, result, "the cell's next value"),)
    if type(result) is not list or len(result) != len(states.fields):
        found = "nothing" if result is None else describe(result)
        raise BadResult(
            f"returned {found}. It must return a value for each field, as in "
            f"`return {', '.join(states.field_names)}{',' * (len(states.fields) == 1)}`."
        )
    parts = zip(states.fields, result, strict=True)
    return tuple(_read_number(part, each, f"the next {name}") for (name, part), each in parts)


def _read_number(states: States, result: Any, meaning: str) -> int | float:
    wanted = f"It must return {'a number' if states.is_real else 'one integer'}: {meaning}."
    if result is None:
        raise BadResult(f"returned nothing. Is a `return` missing? {wanted}")
    if states.is_real and isinstance(result, Real | np.bool):
        number: Any = result.item() if isinstance(result, np.generic) else result
        if not abs(number) <= sys.float_info.max:
            raise BadResult(f"returned {describe(result)} as {meaning}. {NOT_FINITE}")
        return float(result) + 0.0  # -0.0 equals 0.0, and must act as that does
    if states.is_real and result is not ...:
        raise BadResult(f"returned {describe(result)}. {wanted}")
    if not _is_integer(result):
        reals = " For cells that hold real numbers, say states=float." * isinstance(result, float)
        raise _not_an_integer(result, result, f" {wanted}{reals}")
    value = int(result)
    if not states.allows(value):
        raise BadResult(f"returned {brief(value)}, which is not a state. {states.limits_in_words}")
    return value


def _is_integer(value: Any) -> bool:
    try:
        operator.index(value)
    except TypeError:
        return isinstance(value, np.bool)
    return True


def _not_an_integer(result: Any, culprit: Any, advice: str = "") -> BadResult:
    if culprit is ...:
        return BadResult("still has `...` in it. Replace that with your own code.")
    problem = f"returned {describe(result)}, and {describe(culprit)} is not an integer.{advice}"
    return BadResult(problem, has_floats=isinstance(culprit, float))
