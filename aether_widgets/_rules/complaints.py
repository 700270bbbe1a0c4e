"""Says in a beginner's words what is wrong with a user's function, and quotes its line."""

import inspect
import linecache
import re
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from types import CodeType, FrameType
from typing import Any

import numpy as np

from aether_widgets._base.errors import RuleError
from aether_widgets._base.numbers import describe
from aether_widgets._rules.answers import Answer, Case, RuleFunction, answer_in_words
from aether_widgets._rules.call_watch import Overrun, quietly, try_call
from aether_widgets._rules.chance import ChanceError, Script
from aether_widgets._rules.states import States

_HEADROOM_BITS = 11  # enough to add up a cell's neighbours, however many it has
EXACT_BITS_OF_A_GRID = 64 - _HEADROOM_BITS
EXACT_BITS_OF_A_LIST = np.iinfo(np.intp).bits - _HEADROOM_BITS  # NumPy's are narrower in a browser

TOO_LONG = (
    "did not finish. Does one of its loops never end? Or does a loop count or subtract one by one, "
    "which is too slow for numbers this large? `//` and `%` do that at once."
)
DRAWS = (
    "can give two answers to one question, since it draws from `random` or `numpy.random`. Use "
    "aw.chance(p) or aw.pick(options) in their place, so that the run can be played backward."
)
NOT_FINITE = (
    "A cell must hold a finite number. Values that swing ever wider often mean that a rate is too "
    "high for one step."
)
WHY_TWO_ANSWERS = (
    "Does it remember earlier calls, read the time, or read a file that has changed? A rule must "
    "always answer alike. Read such things into a variable first, and make the run again."
)


def beyond_numpy(bits: int) -> str:
    return (
        f"works in NumPy's integers, and the values have passed 2^{bits}. Those integers wrap "
        "around without a warning, so the result could be wrong."
    )


def compared_with_text(text: str, states: States) -> str:
    def variable(name: str) -> str:
        return re.sub(r"\W+", "_", name).upper()

    each = (list(map(variable, part.names)) for part in states.parts)
    variables = next((names for names in each if variable(text) in names), [])
    numbering = f"{', '.join(variables)} = range({len(variables)})" if variables else ""
    advice = f"Write `{numbering}` above your function" if numbering else "Give each state a number"
    return (
        f"compares a cell with the text {describe(text)}, which is never equal to it: cells hold "
        f"numbers. {advice}, and use {variable(text)} with no quotation marks."
    )


class BadResult(Exception):
    """What a function returned cannot be used. The text goes on from "Your rule"."""

    def __init__(self, problem: str, has_floats: bool = False) -> None:
        super().__init__(
            problem + (" Floats come from `/`: divide with `//`." if has_floats else "")
        )
        self.has_floats = has_floats


@dataclass(frozen=True)
class Complaints:
    """Makes the errors about a function of one cell. `order` says how its neighbours are listed."""

    function: RuleFunction
    order: Callable[[int], str]

    def about(self, case: Case, problem: str, line: str = "") -> RuleError:
        value, *neighbours = case
        order = self.order(len(neighbours))
        inputs = f"value = {_shown(value)}, neighbours = [{', '.join(map(_shown, neighbours))}]"
        error = RuleError(f"Your rule {problem}\nIt was given {inputs} ({order}).{line}")
        error._case = case
        return error

    def about_error(self, case: Case, error: Exception | Overrun) -> RuleError:
        problem = f"raised {type(error).__name__}: {error}"
        if isinstance(error, Overrun):
            problem = TOO_LONG
        elif isinstance(error, ChanceError):
            problem = f"misuses chance. {error}"
        elif isinstance(error, NameError):
            problem += ". Check its spelling. If you have defined it since, make the run again."
        return self.about(case, problem, failing_line(self.function, error))

    def about_result(self, case: Case, problem: BadResult, choices: tuple[int, ...]) -> RuleError:
        error = self.about(case, str(problem), _returning_line(self.function, case, choices))
        error._gave_floats = problem.has_floats
        return error

    def about_numpy(self, case: Case) -> RuleError:
        remedy = "Python's own are exact at any size: write `sum` for `numpy.sum`, and so on."
        error = self.about(case, f"{beyond_numpy(EXACT_BITS_OF_A_LIST)} {remedy}")
        error._is_beyond_numpy = True
        return error

    def about_two_answers(self, case: Case, first: Answer, second: Answer) -> RuleError:
        both = f"{answer_in_words(first)} and then {answer_in_words(second)}"
        return self.about(case, f"gave two answers to one question: {both}. {WHY_TWO_ANSWERS}")


def _shown(cell: Any) -> str:
    return repr(cell) if isinstance(cell, tuple) else describe(cell)


def failing_line(function: RuleFunction, error: BaseException) -> str:
    """Quotes the deepest line in the user's own file, rather than one inside a library."""
    code = code_of(function)
    own = [
        (frame.f_code, number)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if code and frame.f_code.co_filename == code.co_filename
    ]
    return _quote(*own[-1]) if own else ""


def _returning_line(function: RuleFunction, case: Case, choices: tuple[int, ...]) -> str:
    """Calls the rule again to see which of its `return` statements it reaches."""
    code, lines = code_of(function), [""]

    def note(frame: FrameType, event: str, _: object) -> None:
        if event == "return" and frame.f_code is code:
            lines.append(_quote(frame.f_code, frame.f_lineno))

    previous = sys.getprofile()
    sys.setprofile(note)
    try:
        with quietly():
            try_call(function, case, Script(choices))
    finally:
        sys.setprofile(previous if callable(previous) else None)
    return lines[-1]


def code_of(function: Any) -> CodeType | None:
    function = inspect.unwrap(getattr(function, "func", function))
    return getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)


def _quote(code: CodeType, number: int) -> str:
    text = linecache.getline(code.co_filename, number).strip()
    return f"\nSee line {number}, in {code.co_name}" + (f":\n    {text}" if text else ".")
