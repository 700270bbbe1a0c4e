"""Integers of any size: written as text, and read as people type them, without `eval`."""

import re
import reprlib
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, TypeVar

from aether_widgets._base.errors import InputError

Integers = TypeVar("Integers", bound=Any)  # an int, or an array of them

MAX_DIGITS = 1000
_CEILING = 10**MAX_DIGITS
_MAX_TEXT = 2 * MAX_DIGITS

_PLAIN_FORMS = str.maketrans(
    dict.fromkeys("\u2212\u2013\u2010\u2011", "-")
    | dict.fromkeys("\u00a0\u2009\u202f", " ")
    | {"×": "*", "’": "'"}
)
_GROUPED = re.compile(r"[1-9]\d{0,2}([, '.])\d{3}(?:\1\d{3})*", re.ASCII)
_DECIMAL = re.compile(r"(?:\d+(?:_\d+)*(?:\.\d*)?|\.\d+)(?:e([+-]?\d+))?", re.ASCII | re.I)
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}\.\d{3}", re.ASCII)
_SIGN_BETWEEN_TERMS = re.compile(r"(?<![eE^*])([+-])")


def divide_up(dividend: Integers, divisor: int) -> Integers:
    """Like `//`, but rounding up."""
    quotient: Integers = -(-dividend // divisor)
    return quotient


def describe(value: Any) -> str:
    """A short form of anything, for messages."""
    return brief(value) if type(value) is int else reprlib.repr(value)


def digits(number: int | float) -> str:
    """Like `str`, which refuses integers of more than 4,300 digits."""
    is_short = isinstance(number, float) or number.bit_length() < 2000
    return str(number) if is_short else f"{Decimal(number):f}"


def grouped(number: int | float) -> str:
    """An integer exactly, and a real to six figures."""
    return f"{number:,.6g}" if isinstance(number, float) else f"{Decimal(number):,f}"


def brief(number: int | float, room: int = 27) -> str:
    """`grouped` where that fits in `room` characters, and otherwise marked as rounded."""
    text = grouped(number)
    return text if len(text) <= room else f"≈{Decimal(number):.4e}".replace("e+", "e")


def as_typed(number: int | float, power: str) -> str:
    """A large power of ten as people write it, with `power` as the operator."""
    text = digits(number)
    zeros = text.count("0")
    is_power_of_ten = text.strip("-0") == "1" and "." not in text
    if not is_power_of_ten or zeros <= 4:
        return text
    sign = "-" if number < 0 else ""
    return f"{sign}10{power}{zeros}"


def cell_name(cell: Iterable[int]) -> str:
    return f"({', '.join(map(digits, cell))})"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def normalise(text: str) -> str:
    """Typographic signs and spaces, replaced by their keyboard forms."""
    return (text if text.isascii() else text.translate(_PLAIN_FORMS)).strip()


def parse_integer(text: str) -> int:
    """The value of `101`, `-1,000`, `2.5e6`, `2^63-1` and the like."""
    if len(text) > _MAX_TEXT:
        raise _too_large()
    plain = normalise(text).replace("**", "^")
    if not plain:
        raise InputError("Type a whole number, such as 101, -1925 or 10^9.")
    pieces = _SIGN_BETWEEN_TERMS.split(plain if plain[0] in "+-" else "+" + plain)
    total = 0
    for sign, term in zip(pieces[1::2], pieces[2::2], strict=True):
        product = -1 if sign == "-" else 1
        for factor in term.split("*"):
            product = _bounded(product * _power(factor, text))
        total = _bounded(total + product)
    return total


def reads_as(text: str, number: int) -> bool:
    try:
        return parse_integer(text) == number
    except InputError:
        return False


def parse_literal(text: str, shown: str | None = None) -> int:
    """One number with an optional sign and no arithmetic. Errors quote `shown`."""
    quoted = describe((text if shown is None else shown).strip())
    plain = normalise(text)
    if len(plain) > _MAX_TEXT:
        raise _too_large()
    sign = -1 if plain.startswith("-") else 1
    plain = plain[1:].lstrip() if plain.startswith(("+", "-")) else plain
    if _AMBIGUOUS.fullmatch(plain):
        raise InputError(
            f"{quoted} is ambiguous: the dot may mark thousands or decimals. "
            "Write it without the dot."
        )
    if groups := _GROUPED.fullmatch(plain):
        plain = plain.replace(groups[1], "")
    match = _DECIMAL.fullmatch(plain)
    if not match:
        raise InputError(f"{quoted} is not a whole number.")
    if abs(int(match[1] or 0)) > _MAX_TEXT:
        raise _too_large()
    numerator, denominator = Decimal(plain).as_integer_ratio()
    if denominator != 1:
        raise InputError(f"{quoted} is not a whole number, and fractions cannot be read here.")
    return _bounded(sign * numerator)


def _power(factor: str, shown: str) -> int:
    *bases, result = (parse_literal(piece, shown) for piece in factor.split("^"))
    for base in reversed(bases):
        if result < 0 or base < 0:
            raise InputError(f"{describe(shown)} has a negative number inside a power.")
        if (base.bit_length() - 1) * result > _CEILING.bit_length():
            raise _too_large()
        result = _bounded(base**result)
    return result


def _bounded(number: int) -> int:
    if abs(number) >= _CEILING:
        raise _too_large()
    return number


def _too_large() -> InputError:
    return InputError(f"That number is too large: the limit is {MAX_DIGITS:,} digits.")
