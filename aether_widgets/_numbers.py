"""Exact integers: checking arguments, and writing numbers of any size."""

import operator
import reprlib
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from aether_widgets._errors import InputError


def whole(value: Any, name: str, lowest: int | None = None, highest: int | None = None) -> int:
    """`value` as a Python int, or an error that names the argument."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise InputError(f"{name} must be an integer, not {describe(value)}.")
    try:
        number = operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be one integer, not {describe(value)}.") from None
    if lowest is not None and number < lowest:
        raise InputError(f"{name} must be at least {lowest:,}, not {brief(number)}.")
    if highest is not None and number > highest:
        raise InputError(f"{name} must be at most {highest:,}, not {brief(number)}.")
    return number


def wholes(
    values: Any,
    name: str,
    count: int | None = None,
    lowest: int | None = None,
    highest: int | None = None,
) -> tuple[int, ...]:
    """`values` as a tuple of ints. One integer stands for a tuple of one."""
    items = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    numbers = tuple(whole(item, f"Each number in {name}", lowest, highest) for item in items)
    if count is not None and len(numbers) != count:
        raise InputError(f"{name} needs {plural(count, 'number')}, not {len(numbers)}.")
    return numbers


def one_of(value: Any, name: str, choices: Iterable[str | None]) -> None:
    allowed = list(choices)
    if not (value is None or isinstance(value, str)) or value not in allowed:
        listed = ", ".join(map(repr, allowed))
        raise InputError(f"{name} must be one of {listed}, not {describe(value)}.")


def describe(value: Any) -> str:
    """A short form of anything, for messages."""
    return brief(value) if type(value) is int else reprlib.repr(value)


def digits(number: int) -> str:
    """Like `str`, which refuses integers of more than 4,300 digits."""
    return str(number) if number.bit_length() < 2000 else f"{Decimal(number):f}"


def grouped(number: int) -> str:
    return f"{Decimal(number):,f}"


def brief(number: int, room: int = 27) -> str:
    """Exact where that fits in `room` characters, and otherwise marked as rounded."""
    text = grouped(number)
    return text if len(text) <= room else f"≈{Decimal(number):.4e}".replace("e+", "e")


def as_typed(number: int, power: str) -> str:
    """A large power of ten as people write it, with `power` as the operator."""
    text = digits(number)
    zeros = text.count("0")
    return f"{text[:-zeros]}0{power}{zeros}" if zeros > 4 and text.strip("-0") == "1" else text


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
