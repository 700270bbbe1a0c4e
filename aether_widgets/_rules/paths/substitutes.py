"""What a function's copy gets in place of `max`, `math.exp`, its list of neighbours and the like.

The originals would fork at each item, or pin a real. These record the same result as arithmetic.
For anything but stand-ins they are the originals.
"""

import math
import operator
import sys
from collections.abc import Callable, Iterable
from functools import partial, reduce
from types import CodeType, SimpleNamespace
from typing import Any

from aether_widgets._rules.array_form import comparisons
from aether_widgets._rules.paths.stand_ins import (
    StandIn,
    as_integer,
    as_real,
    extreme,
    from_c,
    is_followed,
    is_real,
    plain,
    value_of,
    where,
)
from aether_widgets._rules.paths.terms import FROM_C

_SUM_IS_COMPENSATED = sys.version_info >= (3, 12)


class Neighbours(list[Any]):
    """Counts without a fork."""

    def count(self, item: Any) -> Any:
        matches = self._matches(item)
        return super().count(item) if matches is None else sum(matches)

    def __contains__(self, item: Any) -> bool:
        matches = self._matches(item)
        if matches is None:
            return super().__contains__(item)
        return bool(reduce(operator.or_, matches))

    def __getitem__(self, place: Any) -> Any:
        found = super().__getitem__(place)
        return Neighbours(found) if type(place) is slice else found

    def __add__(self, other: Any) -> Any:
        return Neighbours([*self, *other]) if isinstance(other, list) else NotImplemented

    def _matches(self, item: Any) -> list[Any] | None:
        if isinstance(item, str) and self and isinstance(self[0], StandIn):
            self[0].recording.compared_text = item
        return [each == item for each in self] if _are_followed([item, *self]) and self else None


def _are_followed(items: list[Any]) -> bool:
    return all(map(is_followed, items)) and any(isinstance(item, StandIn) for item in items)


def _are_alike(items: list[Any]) -> bool:
    """Or else the kind of the result would depend on which of them it is."""
    return _are_followed(items) and len({type(value_of(item)) for item in items}) == 1


def _extreme(choose: Callable[..., Any], *given: Any, **options: Any) -> Any:
    items = list(given[0] if len(given) == 1 else given)
    if set(options) <= {"default"} and _are_alike(items):
        return reduce(partial(extreme, choose), items)
    return choose(items, **options)


def _sorted(given: Iterable[Any], *, key: Any = None, reverse: Any = False) -> list[Any]:
    items = list(given)
    if key is not None or not _are_alike(items) or is_real(items[0]):
        return sorted(items, key=key, reverse=reverse)
    for i, j in comparisons(len(items)):
        items[i], items[j] = extreme(min, items[i], items[j]), extreme(max, items[i], items[j])
    return items[::-1] if reverse else items


def _sum(given: Iterable[Any], /, start: Any = 0) -> Any:
    """From Python 3.12 on, `sum` makes up for the rounding of reals, in Arnold Neumaier's way."""
    items = list(given)
    if not (_SUM_IS_COMPENSATED and any(map(is_real, [start, *items]))):
        return sum(items, start)
    if not (_are_alike(items) and is_real(items[0]) and type(start) in (int, float)):
        return sum(map(plain, items), plain(start))
    if type(start) is int:  # which is added in the plain way
        start, items = start + items[0], items[1:]
    total, lost = start, 0.0
    for item in items:
        rounded, is_larger = total + item, abs(total) >= abs(item)
        lost += where(is_larger, total, item) - rounded + where(is_larger, item, total)
        total = rounded
    return total + where(abs(lost) < math.inf, lost, 0.0)


def _converting(original: Callable[..., Any], convert: Callable[[Any], Any]) -> Any:
    def substitute(*given: Any, **options: Any) -> Any:
        is_ours = len(given) == 1 and isinstance(given[0], StandIn) and not options
        return convert(given[0]) if is_ours else original(*given, **options)

    return substitute


def _of_reals(name: str, original: Callable[..., float]) -> Any:
    def substitute(*given: Any) -> Any:
        if not _are_followed(list(given)) or (name == "log" and len(given) > 1):
            return original(*map(plain, given))
        if len(given) == 1 and not is_real(given[0]) and name == "log":
            return original(plain(given[0]))  # Python has a way of its own for integers
        return from_c(name, original, *map(as_real, given))

    return substitute


_BUILT_INS: dict[Any, Any] = {
    max: partial(_extreme, max),
    min: partial(_extreme, min),
    sorted: _sorted,
    sum: _sum,
    int: _converting(int, as_integer),
    float: _converting(float, as_real),
    bool: _converting(bool, lambda number: number != 0),
    # The plain call has printed already.
    print: lambda *words, **options: print(*words, **options) if "file" in options else None,
}
_OF_MATH = {
    math.fabs: _converting(math.fabs, lambda number: abs(as_real(number))),
    **{each: _of_reals(name, each) for name, each in (FROM_C | {"sqrt": math.sqrt}).items()},
}
if sumprod := getattr(math, "sumprod", None):  # which is more precise for plain reals
    _OF_MATH[sumprod] = lambda first, second: sumprod(map(plain, first), map(plain, second))
_MATH = SimpleNamespace(**vars(math) | {each.__name__: ours for each, ours in _OF_MATH.items()})
_BY_NAME = {original.__name__: ours for original, ours in _BUILT_INS.items()}
_BY_IDENTITY = {id(original): ours for original, ours in (_BUILT_INS | _OF_MATH).items()}
_BY_IDENTITY[id(math)] = _MATH


def substitute_in(variables: dict[str, Any], code: CodeType) -> None:
    """Changes those of a copy's global variables that this code reads."""
    for name in code.co_names:
        ours = _BY_IDENTITY.get(id(variables[name])) if name in variables else _BY_NAME.get(name)
        if ours is not None:
            variables[name] = ours
