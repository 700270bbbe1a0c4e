"""A user's own function as a rule, with messages that a beginner can act on."""

import inspect
import itertools
import linecache
import operator
import sys
import traceback
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from types import CodeType, FrameType
from typing import Any

from aether_widgets._errors import RuleError
from aether_widgets._numbers import describe, plural
from aether_widgets._rules.rule import Rule, RuleFunction, direction_names

FLOAT_HINT = " Floats come from `/`: divide with `//`."
_WATCHED_CALLS = 2000
_MOST_LINES = 300_000


class _EndlessLoop(BaseException):
    """Not an `Exception`, so that the rule cannot catch it by accident."""


def custom_rule(function: RuleFunction, watched_calls: int = _WATCHED_CALLS) -> Rule:
    """The first `watched_calls` are stopped if they loop for ever. Watching all would be slow."""
    name = str(getattr(function, "__name__", type(function).__name__))
    try:
        inspect.signature(function).bind(0, [])
    except TypeError:
        raise RuleError(
            f"A rule takes two arguments. Begin yours with: def {name}(value, neighbours):"
        ) from None
    except ValueError:
        pass  # compiled functions may have no signature to read
    return Rule(name, name, _CheckedGifts(function, watched_calls), function=function)


def at_cell(error: RuleError, cell: Sequence[int], step: int) -> RuleError:
    """The same complaint, saying where in a run it arose."""
    located = RuleError(f"At step {step:,}, cell ({', '.join(map(str, cell))}): {error}")
    located.__cause__ = error.__cause__
    return located


class _CheckedGifts:
    def __init__(self, function: RuleFunction, watched_calls: int) -> None:
        self._function, self._watched_calls = function, watched_calls

    def __call__(self, value: int, neighbours: Sequence[int]) -> list[int]:
        result = self._ask(value, neighbours)
        if type(result) is list and len(result) == len(neighbours):
            try:
                amounts = list(map(operator.index, result))
            except TypeError:
                pass
            else:
                if value or any(neighbours) or not any(amounts):
                    return amounts
        line = _returning_line(self._function, value, neighbours)
        raise _complaint(_fault_in(result, len(neighbours)), value, neighbours, line)

    def _ask(self, value: int, neighbours: Sequence[int]) -> Any:
        watched = self._watched_calls > 0 and sys.gettrace() is None  # leave a debugger alone
        try:
            if watched:
                sys.settrace(_line_counter())
            try:
                result: Any = self._function(value, list(neighbours))
                if type(result) is not list and _is_ordered(result):
                    result = list(result)
            finally:
                if watched:
                    sys.settrace(None)
        except _EndlessLoop as error:
            problem = "did not finish. Does one of its loops never end?"
            line = _failing_line(self._function, error)
            raise _complaint(problem, value, neighbours, line) from None
        except Exception as error:
            problem = f"raised {type(error).__name__}: {error}"
            line = _failing_line(self._function, error)
            raise _complaint(problem, value, neighbours, line) from error
        self._watched_calls -= 1
        return result


def _line_counter() -> Any:
    lines = itertools.count()

    def count(*_: object) -> Any:
        if next(lines) > _MOST_LINES:
            raise _EndlessLoop
        return count

    return count


def _is_ordered(result: Any) -> bool:
    return isinstance(result, Iterable) and not isinstance(result, str | Mapping | Set)


def _fault_in(result: Any, count: int) -> str:
    wanted = f"It must return a list of {count} integers, one for each neighbour."
    if result is None:
        return f"returned nothing. Is a `return` missing? {wanted}"
    if type(result) is not list:
        return f"returned {describe(result)}. {wanted}"
    if len(result) != count:
        return f"returned {plural(len(result), 'amount')}, {describe(result)}. {wanted}"
    for amount in result:
        if not hasattr(amount, "__index__") or getattr(amount, "shape", None):
            hint = FLOAT_HINT if isinstance(amount, float) else ""
            return f"returned {describe(result)}, and {describe(amount)} is not an integer.{hint}"
    return (
        f"returned {describe(result)} where everything is zero. It must give nothing there, "
        "or the whole endless grid would change at once."
    )


def _complaint(problem: str, value: int, neighbours: Sequence[int], line: str) -> RuleError:
    order = ", ".join(direction_names(len(neighbours) // 2))
    inputs = f"value = {describe(value)}, neighbours = [{', '.join(map(describe, neighbours))}]"
    return RuleError(f"Your rule {problem}\nIt was given {inputs} ({order}).{line}")


def _code_of(function: Any) -> CodeType | None:
    function = inspect.unwrap(getattr(function, "func", function))
    return getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)


def _failing_line(function: RuleFunction, error: BaseException) -> str:
    """The deepest line in the user's own file, rather than one inside a library."""
    code = _code_of(function)
    own = [
        (frame.f_code, number)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if code and frame.f_code.co_filename == code.co_filename
    ]
    return _quote(*own[-1]) if own else ""


def _returning_line(function: RuleFunction, value: int, neighbours: Sequence[int]) -> str:
    """Calls the rule again to see which of its `return` statements it reaches."""
    code, lines = _code_of(function), [""]

    def note(frame: FrameType, event: str, _: object) -> None:
        if event == "return" and frame.f_code is code:
            lines.append(_quote(frame.f_code, frame.f_lineno))

    previous = sys.getprofile()
    sys.setprofile(note)
    try:
        with suppress(Exception):
            function(value, list(neighbours))
    finally:
        sys.setprofile(previous if callable(previous) else None)
    return lines[-1]


def _quote(code: CodeType, number: int) -> str:
    text = linecache.getline(code.co_filename, number).strip()
    return f"\nSee line {number}, in {code.co_name}" + (f":\n    {text}" if text else ".")
