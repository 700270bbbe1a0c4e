"""Calls a function on stand-ins, and gives up on any code that could tell them from numbers."""

import dis
import gc
import operator
import sys
from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from aether_widgets._rules.answers import Answer, Case, Outcome, RuleFunction, answer_from
from aether_widgets._rules.call_watch import is_within_try
from aether_widgets._rules.chance import Script
from aether_widgets._rules.paths.stand_ins import Recording, StandIn, as_real, finite, is_real
from aether_widgets._rules.paths.substitutes import Neighbours, substitute_in
from aether_widgets._rules.states import States

_MOST_LINES, _MOST_BRANCHES = 100_000, 512
_HARMLESS = __name__.partition(".")[0], "contextlib"
_OF_ABCS = "__instancecheck__", "__subclasscheck__", "__subclasshook__", "_check_methods"
_TELLING_GLOBALS = {
    *("type", "isinstance", "id", "hasattr", "getattr", "dir", "vars", "eval", "exec", "globals"),
    *("builtins", "__builtins__", "__import__"),
}
_TELLING_NAMES = {"__class__", "is_", "is_not", "getsizeof", "_getframe"}


def answer_on_stand_ins(
    function: RuleFunction, case: Case, states: States | None, recording: Recording
) -> Answer:
    """Calls a fresh copy once for each way that chance can go. A sharing rule has no `states`."""
    script, branches = Script(), list[tuple[Outcome, float]]()
    with script.followed(), _watched(recording):
        while not branches or script.choices:
            recording.require(len(branches) < _MOST_BRANCHES)
            result = function(case[0], Neighbours(case[1:]))
            branches.append((_outcome_in(result, states, case, recording), script.end_branch()))
    recording.require(not recording.has_failed)
    return answer_from(branches)


def _outcome_in(result: Any, states: States | None, case: Case, recording: Recording) -> Outcome:
    """The plain call has shown that it has the right form. Its numbers may differ for others."""
    recording.require(not isinstance(result, Mapping | Set))
    if states is None:
        return tuple(_held(gift, States(), recording) for gift in result)
    numbers = result if states.fields else [result]
    return tuple(_held(*pair, recording) for pair in zip(numbers, states.parts, strict=True))


def _held(number: Any, states: States, recording: Recording) -> Any:
    if states.is_real:
        number = finite(as_real(number if isinstance(number, StandIn) else float(number)))
        return number + 0.0  # there is no -0.0 in a grid
    recording.require(not is_real(number))
    if not isinstance(number, StandIn):
        number = operator.index(int(number))
    if states.size:
        recording.require(0 <= number < states.size)
    return number


@contextmanager
def _watched(recording: Recording) -> Iterator[None]:
    lines, handled_outside = 0, sys.exception()

    def on_event(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal lines
        lines += 1
        # A function that goes on after an error may have caught one that a number would not raise.
        is_error = event == "exception" and argument[0] not in (StopIteration, GeneratorExit)
        recording.has_failed |= is_error or lines > _MOST_LINES
        if recording.has_failed and event == "line":  # where no bare `except` can catch this
            is_guarded = sys.exception() is not handled_outside or is_within_try(frame)
            recording.require(is_guarded and lines < 2 * _MOST_LINES)
        return on_event

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        variables, code = frame.f_globals, frame.f_code
        if "__spec__" not in variables:  # so they are the copy's own, and no module's
            substitute_in(variables, code)
        elif variables["__name__"].partition(".")[0] in _HARMLESS or code.co_name in _OF_ABCS:
            return None
        else:  # a library has the originals, which treat reals apart
            recording.has_failed |= not {"sum", "sumprod"}.isdisjoint(code.co_names)
        recording.has_failed |= _could_tell(code)
        return on_event

    debugger, collects = sys.gettrace(), gc.isenabled()
    gc.disable()  # or some object's `__del__` would be taken for part of the rule
    sys.settrace(on_call)
    try:
        yield
        recording.require(sys.gettrace() is on_call)  # Python drops a hook that raises
    finally:
        sys.settrace(debugger)
        if collects:
            gc.enable()


@lru_cache(maxsize=1024)
def _could_tell(code: CodeType) -> bool:
    """By asking for a type, or with `is`. A comparison with None tells nothing."""
    is_after_none = False
    for step in dis.get_instructions(code):
        if step.opname == "MATCH_CLASS" or (step.opname == "IS_OP" and not is_after_none):
            return True
        if step.opname == "LOAD_GLOBAL" and step.argval in _TELLING_GLOBALS:
            return True
        # Python 3.14 itself asks whether `any` is the built-in one, before it takes a short cut.
        is_built_in = step.opname == "LOAD_COMMON_CONSTANT" and step.argrepr != "True"
        is_after_none = is_built_in or (step.opname == "LOAD_CONST" and step.argval is None)
    return not _TELLING_NAMES.isdisjoint(code.co_names)
