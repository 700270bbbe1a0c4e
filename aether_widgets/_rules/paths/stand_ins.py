"""Numbers that behave as Python's do, and record what is done with them.

They do not inherit from `int` or `float`, or C code could read them unseen. Each integer knows the
range that it can have on its path. Where an operation could wrap around, round or divide by zero,
a fork comes first, and so what runs the path needs no checks of its own.
"""

import math
import numbers
import operator
from collections.abc import Callable
from enum import IntEnum
from typing import Any, NoReturn

import numpy as np

from aether_widgets._rules.paths.terms import INPUT, LARGEST, Term, Terms, word_of

_MOST_FORKS, _MOST_OPERATIONS = 250, 30_000
_EXACT_AS_A_REAL = 2**53
_HIGHEST_POWER, _WIDEST_SHIFT = 8, 61


class Unfollowable(BaseException):
    """The path cannot be recorded any further. A rule's `except Exception` does not catch this."""


class Recording:
    """One call so far: the value that each fork had, in order."""

    def __init__(self, terms: Terms, state_names: frozenset[str] = frozenset()) -> None:
        self.terms, self.state_names = terms, state_names
        self.forks: dict[Term, int] = {}
        self.operations, self.has_failed = 0, False
        self.has_ended = False  # a stand-in that outlives it, as in a cache, is a plain number
        self.compared_text: str | None = None  # that a cell was compared with, by mistake
        self.is_of_array_form = False  # whose NumPy functions mean what Python's own would

    def integer(self, number: int, value: int, low: int, high: int) -> "Integer":
        """The input with that number."""
        return Integer(self, value, self.terms.make(INPUT, word=number), low, high)

    def real(self, number: int, value: float) -> "Real":
        return Real(self, value, self.terms.make(INPUT, is_real=True, word=number))

    def give_up(self) -> NoReturn:
        self.has_failed = True
        raise Unfollowable

    def require(self, condition: Any) -> None:
        """Cells for which it is false are left to Python."""
        if not condition:
            self.give_up()

    def term_of(self, number: Any) -> Term:
        number = settled(number)
        return number.term if isinstance(number, StandIn) else self.terms.constant(number)


def plain(number: Any) -> Any:
    """Pins a stand-in, and gives its real number. Anything else is given as it is."""
    if not isinstance(number, StandIn):
        return number
    if not number.is_known:
        recording = number.recording
        recording.require(len(recording.forks) < _MOST_FORKS)
        recording.forks[number.term] = word_of(number.value)
    return number.value


def value_of(number: Any) -> Any:
    """Without pinning it."""
    return number.value if isinstance(number, StandIn) else number


def settled(number: Any) -> Any:
    """The plain number, if it can have no other value on this path."""
    return number.value if isinstance(number, StandIn) and number.is_known else number


def is_real(number: Any) -> bool:
    return type(value_of(number)) is float


def is_followed(number: Any) -> bool:
    """NumPy's numbers are not, since they have an arithmetic of their own."""
    if isinstance(number, StandIn) or type(number) is float:
        return True
    return (type(number) in (int, bool) or isinstance(number, IntEnum)) and abs(number) <= LARGEST


def _ends(number: Any) -> tuple[int, int]:
    return (number.low, number.high) if isinstance(number, Integer) else (int(number),) * 2


def _size(number: Any) -> int:
    return max(map(abs, _ends(number)))


def made(operation: str, value: Any, *operands: Any, ends: tuple[int, int] = (0, 1)) -> Any:
    """The result of an operation. `ends` are those of an integer's range."""
    unknown = (each for each in map(settled, operands) if isinstance(each, StandIn))
    recording = next((each.recording for each in unknown), None)
    if recording is None:
        return value
    terms = map(recording.term_of, operands)
    term = recording.terms.make(operation, *terms, is_real=type(value) is float)
    return Real(recording, value, term) if term.is_real else Integer(recording, value, term, *ends)


def within(number: Any, size: int) -> Any:
    """The same integer, on a path that only goes on if it is no larger than that."""
    if not isinstance(number, Integer) or _size(number) <= size:
        return number
    recording, low, high = number.recording, max(number.low, -size), min(number.high, size)
    recording.require(abs(number) <= size)
    return Integer(recording, number.value, number.term, low, high)


def as_real(number: Any) -> Any:
    if not isinstance(number, Integer):
        return number if is_real(number) else float(number)
    return made("to_real", float(number.value), within(number, _EXACT_AS_A_REAL))


def as_integer(number: Any) -> Any:
    """What `int` gives."""
    if isinstance(number, Real):
        number.recording.require(abs(number) < float(_EXACT_AS_A_REAL))
        ends = -_EXACT_AS_A_REAL, _EXACT_AS_A_REAL
        return made("to_integer", int(number.value), number, ends=ends)
    if isinstance(number, Integer):
        return Integer(number.recording, int(number.value), number.term, number.low, number.high)
    return int(number)


def finite(number: Any) -> Any:
    """Python raises an error where C gives an infinity or a NaN."""
    if isinstance(number, Real):
        number.recording.require(abs(number) < math.inf)
    return number


def where(condition: Any, if_true: Any, if_false: Any) -> Any:
    """One of two numbers of the same kind, with no fork."""
    if not isinstance(condition := settled(condition), StandIn):
        return if_true if condition else if_false
    value, choices = value_of(if_true if condition.value else if_false), (if_true, if_false)
    if is_real(value):
        return made("where", value, condition, *choices)
    lows, highs = zip(*map(_ends, choices), strict=True)
    return made("where", value, condition, *choices, ends=(min(lows), max(highs)))


def extreme(choose: Callable[..., Any], a: Any, b: Any) -> Any:
    """`max(a, b)` or `min(a, b)`, for numbers of the same kind."""
    if is_real(a):
        return where(b > a if choose is max else b < a, b, a)
    low, high = map(choose, _ends(a), _ends(b))
    value = choose(value_of(a), value_of(b))
    return made(f"{choose.__name__}imum", value, a, b, ends=(low, high))


# Each of these takes two followed numbers, of which one at least is a stand-in.


def _arithmetic(operation: str, compute: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    if is_real(a) or is_real(b):
        a, b = as_real(a), as_real(b)
        return made(operation, compute(value_of(a), value_of(b)), a, b)

    def ends() -> tuple[int, int]:
        corners = [compute(x, y) for x in _ends(a) for y in _ends(b)]
        return min(corners), max(corners)

    if max(map(abs, ends())) > LARGEST:
        smaller = min(_size(a), _size(b))
        room = LARGEST // min(smaller, math.isqrt(LARGEST)) if compute is operator.mul else 0
        a, b = (within(each, room or LARGEST // 2) for each in (a, b))
    if max(map(abs, ends())) > LARGEST:
        return compute(plain(a), plain(b))
    value = compute(value_of(a), value_of(b))
    for number, other, neutral in (a, b, True), (b, a, compute is not operator.sub):
        if neutral and type(other) is int and other == (compute is operator.mul):
            return as_integer(number)
    return made(operation, value, a, b, ends=ends())


def _are_beyond_reals(*numbers: Any) -> bool:
    """Whether some constant would be rounded. Python compares and divides integers exactly."""
    return any(not isinstance(n, StandIn | float) and abs(n) > _EXACT_AS_A_REAL for n in numbers)


def _comparison(operation: str, compute: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    value = compute(value_of(a), value_of(b))
    if is_real(a) or is_real(b):
        if _are_beyond_reals(a, b):
            return compute(plain(a), plain(b))
        return made(operation, value, as_real(a), as_real(b))
    (a_low, a_high), (b_low, b_high) = _ends(a), _ends(b)
    is_an_order = operation.startswith("less")
    is_foregone = is_an_order and compute(a_low, b_high) == compute(a_high, b_low)
    return (
        value if is_foregone or a_high < b_low or b_high < a_low else made(operation, value, a, b)
    )


def _bitwise(operation: str, compute: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    value = compute(value_of(a), value_of(b))
    a, b = (within(each, LARGEST // 2) for each in (a, b))
    top = (1 << max(_size(a), _size(b)).bit_length()) - 1
    if top >= LARGEST:
        return compute(plain(a), plain(b))
    low = 0 if min(_ends(a) + _ends(b)) >= 0 else -top - 1
    return made(operation, value, a, b, ends=(low, top))


def _unless_zero(a: Any, divisor: Any) -> None:
    if divisor == 0:
        (a if isinstance(a, StandIn) else divisor).recording.give_up()


def _divide(a: Any, b: Any) -> Any:
    _unless_zero(a, b)
    if _are_beyond_reals(a, b):
        return plain(a) / plain(b)
    return made("divide", value_of(a) / value_of(b), as_real(a), as_real(b))


def _floor_divide(a: Any, b: Any) -> Any:
    _unless_zero(a, b)
    if is_real(a) or is_real(b):
        return plain(a) // plain(b)
    (low, high), size = _ends(a), _size(a)
    is_by_a_constant = not isinstance(b, StandIn) and b > 0
    ends = (low // b, high // b) if is_by_a_constant else (-size, size)
    return made("floor_divide", value_of(a) // value_of(b), a, b, ends=ends)


def _remainder(a: Any, b: Any) -> Any:
    _unless_zero(a, b)
    if not (is_real(a) or is_real(b)):
        low, high = _ends(b)
        ends = min(low + 1, 0), max(high - 1, 0)
        return made("remainder", value_of(a) % value_of(b), a, b, ends=ends)
    if not b > 0:
        return plain(a) % plain(b)
    a, b = finite(as_real(a)), as_real(b)
    rest = made("fmod", math.fmod(value_of(a), value_of(b)), a, b)
    return rest + where(rest < 0, b, 0.0)


def _power(a: Any, b: Any) -> Any:
    if is_real(a) or is_real(b):
        a, b = as_real(a), as_real(b)
        return from_c("pow", math.pow, a, b)
    if isinstance(a := settled(a), StandIn) and 0 <= (b := plain(b)) <= _HIGHEST_POWER:
        return math.prod([a] * b)
    return plain(a) ** plain(b)


def _shift(compute: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    if is_real(a) or not 0 <= (b := plain(b)) <= _WIDEST_SHIFT:
        return compute(plain(a), plain(b))
    return a * (1 << b) if compute is operator.lshift else a // (1 << b)


def from_c(name: str, function: Callable[..., float], *reals: Any) -> Any:
    try:
        value = function(*map(value_of, reals))
    except (ValueError, OverflowError):
        value = math.nan
    result = made(name, value, *reals)
    return finite(result) if isinstance(result, StandIn) else function(*map(value_of, reals))


def _binary(compute: Callable[[Any, Any], Any], follow: Callable[[Any, Any], Any]) -> Any:
    """The methods for `stand_in + other`, say, and for `other + stand_in`."""

    def apply(a: Any, b: Any) -> Any:
        a, b = settled(a), settled(b)
        if (isinstance(a, StandIn) or isinstance(b, StandIn)) and is_followed(a) and is_followed(b):
            return follow(a, b)
        return compute(plain(a), plain(b))

    def method(self: "StandIn", other: Any, *modulus: Any) -> Any:
        recording = self.recording
        recording.operations += not recording.has_ended  # C may loop, as for `x in range(10**12)`
        recording.require(recording.has_ended or recording.operations < _MOST_OPERATIONS)
        if modulus:
            return pow(plain(self), plain(other), plain(*modulus))
        return NotImplemented if isinstance(other, list | tuple) else apply(self, other)

    def reflected(self: "StandIn", other: Any) -> Any:
        return NotImplemented if isinstance(other, list | tuple) else apply(other, self)

    return method, reflected


def _named(follow: Callable[..., Any], operation: str, compute: Callable[[Any, Any], Any]) -> Any:
    return _binary(compute, lambda a, b: follow(operation, compute, a, b))


_EQUAL, _ = _named(_comparison, "equal", operator.eq)
_NOT_EQUAL, _ = _named(_comparison, "not_equal", operator.ne)
_OF_ARRAY_FORMS: dict[Any, Callable[..., Any]] = {
    np.maximum: lambda a, b: extreme(max, a, b),
    np.minimum: lambda a, b: extreme(min, a, b),
    np.subtract: operator.sub,
    np.where: where,
}


@numbers.Real.register
class StandIn:
    """`value` is the real number of the cell that is being asked about."""

    __slots__ = "recording", "term", "value"

    def __init__(self, recording: Recording, value: Any, term: Term) -> None:
        self.recording, self.value, self.term = recording, value, term

    @property
    def is_known(self) -> bool:
        return self.recording.has_ended or self.term in self.recording.forks

    __add__, __radd__ = _named(_arithmetic, "add", operator.add)
    __sub__, __rsub__ = _named(_arithmetic, "subtract", operator.sub)
    __mul__, __rmul__ = _named(_arithmetic, "multiply", operator.mul)
    __and__, __rand__ = _named(_bitwise, "bitwise_and", operator.and_)
    __or__, __ror__ = _named(_bitwise, "bitwise_or", operator.or_)
    __xor__, __rxor__ = _named(_bitwise, "bitwise_xor", operator.xor)
    __lt__, __gt__ = _named(_comparison, "less", operator.lt)
    __le__, __ge__ = _named(_comparison, "less_equal", operator.le)
    __truediv__, __rtruediv__ = _binary(operator.truediv, _divide)
    __floordiv__, __rfloordiv__ = _binary(operator.floordiv, _floor_divide)
    __mod__, __rmod__ = _binary(operator.mod, _remainder)
    __divmod__, __rdivmod__ = _binary(divmod, lambda a, b: (a // b, a % b))
    __pow__, __rpow__ = _binary(operator.pow, _power)
    __lshift__, __rlshift__ = _binary(operator.lshift, lambda a, b: _shift(operator.lshift, a, b))
    __rshift__, __rrshift__ = _binary(operator.rshift, lambda a, b: _shift(operator.rshift, a, b))

    def __eq__(self, other: object) -> Any:
        return False if self._is_no_number(other) else _EQUAL(self, other)

    def __ne__(self, other: object) -> Any:
        return True if self._is_no_number(other) else _NOT_EQUAL(self, other)

    def _is_no_number(self, other: object) -> bool:
        if isinstance(other, str) and other.casefold() in self.recording.state_names:
            self.recording.compared_text = other
        return other is None or isinstance(other, str)

    def __bool__(self) -> bool:
        return bool(plain(self if type(self.value) is bool else self != 0))

    # Whatever follows takes the number out of sight.

    def __hash__(self) -> int:
        return hash(plain(self))

    def __int__(self) -> int:
        return int(plain(as_integer(self)))

    def __float__(self) -> float:
        return float(plain(self))

    def __repr__(self) -> str:
        return repr(plain(self))

    def __format__(self, form: str) -> str:
        return format(plain(self), form)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self.value), (plain(self),)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(plain(self), name)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.array(plain(self), dtype)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if self.recording.is_of_array_form:
            return _OF_ARRAY_FORMS[ufunc](*inputs)
        return getattr(ufunc, method)(*map(plain, inputs), **options)

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> Any:
        self.recording.require(self.recording.is_of_array_form)
        return _OF_ARRAY_FORMS[function](*inputs)


class Integer(StandIn):
    """An `int` or a `bool`, which lies from `low` to `high` for every cell on its path."""

    __slots__ = "high", "low"

    def __init__(self, recording: Recording, value: Any, term: Term, low: int, high: int) -> None:
        self.recording, self.value, self.term = recording, value, term
        self.low, self.high = low, high

    @property
    def is_known(self) -> bool:
        return (
            self.low == self.high or self.recording.has_ended or self.term in self.recording.forks
        )

    def __index__(self) -> int:
        return int(plain(self))

    def __neg__(self) -> Any:
        return made("subtract", -self.value, 0, self, ends=(-self.high, -self.low))

    def __invert__(self) -> Any:
        return -1 - self

    def __abs__(self) -> Any:
        if self.low >= 0:
            return as_integer(self)
        return made("maximum", abs(self.value), self, -self, ends=(0, _size(self)))

    def __round__(self, digits: Any = None) -> Any:
        return as_integer(self) if digits is None else round(plain(self), digits)

    __pos__ = __trunc__ = __floor__ = __ceil__ = as_integer


class Real(StandIn):
    """A `float`."""

    __slots__ = ()

    def __pos__(self) -> Any:
        return self

    def __neg__(self) -> Any:
        return made("negative", -self.value, self)

    def __abs__(self) -> Any:
        return made("absolute", abs(self.value), self)

    def __round__(self, digits: Any = None) -> Any:
        if digits is not None:
            return round(plain(self), digits)
        return as_integer(made("rint", float(round(finite(self).value)), self))

    def __floor__(self) -> Any:
        return as_integer(made("floor", float(math.floor(finite(self).value)), self))

    def __ceil__(self) -> Any:
        return -math.floor(-self)

    __trunc__ = as_integer
