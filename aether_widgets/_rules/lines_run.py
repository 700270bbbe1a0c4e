"""The lines of a function that ran in one call, and what came of each. Loops are shortened."""

import ast
import linecache
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any, NamedTuple

from aether_widgets._base.numbers import brief, describe, plural
from aether_widgets._rules.answers import Case, RuleFunction
from aether_widgets._rules.complaints import code_of
from aether_widgets._rules.states import States

_MOST_LINES, _MOST_ITEMS, _LONGEST_CODE = 14, 8, 100
_Loop = ast.For | ast.While


class Line(NamedTuple):
    """`code` is indented as in its function, and `outcome` goes on from it: "was true"."""

    code: str
    outcome: str


def lines_run(function: RuleFunction, case: Case, states: States | None) -> list[Line]:
    """Calls the function, which is known to end well. A sharing rule has no `states`."""
    top, lines, seen = code_of(function), list[Line](), set[CodeType]()
    calls: list[_Call] = []

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        is_helper = top and code.co_filename == top.co_filename and code.co_name.isidentifier()
        if not (code is top or is_helper) or code in seen or any(c.is_hiding for c in calls):
            return None
        seen.add(code)  # a helper is shown once, however often it is called
        if not (source := _source_in(code)):
            return None
        calls.append(_Call(source, code, lines, states, len(calls), calls.pop))
        return calls[-1].on_event

    debugger = sys.gettrace()
    sys.settrace(on_call)
    try:
        function(case[0], list(case[1:]))
    finally:
        sys.settrace(debugger)
    if len(lines) > _MOST_LINES:
        kept = _MOST_LINES // 2
        lines[kept:-kept] = [Line("…", f"{plural(len(lines) - 2 * kept, 'line')} left out")]
    return lines


class _Source(NamedTuple):
    """One function as it was written."""

    text: str
    definition: ast.FunctionDef | ast.Lambda


def _source_in(code: CodeType) -> _Source | None:
    text = "".join(linecache.getlines(code.co_filename))
    found = [
        node
        for node in _definitions_in(text)
        if min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
        == code.co_firstlineno
        and getattr(node, "name", "<lambda>") == code.co_name
    ]
    return _Source(text, found[0]) if len(found) == 1 else None


@lru_cache(maxsize=16)
def _definitions_in(text: str) -> list[ast.FunctionDef | ast.Lambda]:
    with suppress(SyntaxError):
        nodes = ast.walk(ast.parse(text))
        return [node for node in nodes if isinstance(node, ast.FunctionDef | ast.Lambda)]
    return []


class _Call:
    """Follows one frame. A statement is told once the next has begun, when its effect is known."""

    def __init__(
        self,
        source: _Source,
        code: CodeType,
        lines: list[Line],
        states: States | None,
        depth: int,
        on_return: Callable[[], object],
    ) -> None:
        self._source, self._lines, self._depth, self._on_return = source, lines, depth, on_return
        self._words = _Words(states, code, is_the_rule=depth == 0)
        self._statement_at = dict(_statements_by_line(source.definition))
        self._running: ast.stmt | None = None
        self._passes: dict[_Loop, int] = {}  # of the loops that are under way, outermost first
        self._after_first_pass: dict[str, str] = {}

    @property
    def is_hiding(self) -> bool:
        return any(passes > 1 for passes in self._passes.values())

    def on_event(self, frame: FrameType, event: str, argument: Any) -> Any:
        definition, following = self._source.definition, self._statement_at.get(frame.f_lineno)
        if event == "return":
            last = definition.body if isinstance(definition, ast.Lambda) else self._running
            self._leave_loops(frame, None)
            if last:
                self._tell(last, f"returned {self._words.for_result(argument)}")
            self._on_return()
        elif event == "line" and following and following is not self._running:
            if self._running:
                self._finish(self._running, following, frame)
            self._leave_loops(frame, following)
            self._running = following
        return self.on_event

    def _finish(self, statement: ast.stmt, following: ast.stmt, frame: FrameType) -> None:
        body = getattr(statement, "body", None)
        goes_in = bool(body and body[0].lineno <= following.lineno <= body[-1].end_lineno)
        if isinstance(statement, _Loop) and goes_in:
            if self._passes.get(statement) == 1 and not self.is_hiding:
                self._after_first_pass = self._words.for_all(frame.f_locals)
            self._passes[statement] = self._passes.get(statement, 0) + 1
        has_ended = isinstance(statement, _Loop) and not goes_in and statement in self._passes
        if self.is_hiding or has_ended:
            return
        is_one_line = bool(body and body[0].lineno == statement.lineno)
        if isinstance(statement, ast.If | ast.While) and not is_one_line:
            self._tell(statement, f"was {str(goes_in).lower()}")
        elif not isinstance(statement, ast.Try | ast.FunctionDef):
            self._tell(statement, self._words.for_effect(statement, frame.f_locals))

    def _leave_loops(self, frame: FrameType, following: ast.stmt | None) -> None:
        for loop in reversed(list(self._passes)):
            if following and loop.lineno <= following.lineno <= (loop.body[-1].end_lineno or 0):
                return
            if (passes := self._passes.pop(loop)) > 1 and not self.is_hiding:
                now, own = self._words.for_all(frame.f_locals), set(_names_set_by(loop))
                changes = [
                    f"{name} {words}"
                    for name, words in now.items()
                    if name not in own and words != self._after_first_pass.get(name)
                ]
                again = f"{self._indent(loop.body[0])}… {plural(passes - 1, 'more time')}"
                self._lines.append(Line(again, (changes and f"made {', '.join(changes)}") or ""))

    def _tell(self, node: ast.stmt | ast.expr, outcome: str) -> None:
        written = (ast.get_source_segment(self._source.text, node) or "").splitlines()
        if (body := getattr(node, "body", None)) and isinstance(body, list):
            written = written[: max(1, body[0].lineno - node.lineno)]
        code = " ".join(line.strip() for line in written if not line.strip().startswith("#"))
        code = code.partition("  #")[0].removesuffix(":")
        code = code if len(code) <= _LONGEST_CODE else f"{code[:_LONGEST_CODE]}…"
        self._lines.append(Line(self._indent(node) + code, outcome))

    def _indent(self, node: ast.stmt | ast.expr) -> str:
        definition = self._source.definition
        first = node if isinstance(definition, ast.Lambda) else definition.body[0]
        return " " * ((node.col_offset - first.col_offset) // 2 + 2 * self._depth)


def _statements_by_line(parent: ast.AST) -> Iterator[tuple[int, ast.stmt]]:
    """An inner statement comes later, and so wins, unless it shares the line of its `if`."""
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.stmt):
            if node.lineno == getattr(parent, "lineno", 0) and isinstance(parent, ast.If | _Loop):
                continue
            yield from ((line, node) for line in range(node.lineno, (node.end_lineno or 0) + 1))
        if not isinstance(node, ast.expr):
            yield from _statements_by_line(node)


def _names_set_by(statement: ast.stmt) -> Iterator[str]:
    match statement:
        case ast.Assign(targets=targets):
            pass
        case ast.AugAssign(target) | ast.AnnAssign(target) | ast.For(target):
            targets = [target]
        case ast.Expr(ast.Call(ast.Attribute(target))):
            targets = [target]
        case ast.If(body=[only]):
            yield from _names_set_by(only)
            return
        case _:
            return
    for target in targets:
        for part in target.elts if isinstance(target, ast.Tuple | ast.List) else [target]:
            while isinstance(part, ast.Subscript | ast.Attribute):
                part = part.value
            if isinstance(part, ast.Name):
                yield part.id


class _Words:
    """Puts values into words. A number is called by a state's name only if it came from a cell."""

    def __init__(self, states: States | None, code: CodeType, is_the_rule: bool) -> None:
        self._states = states if is_the_rule else None
        arguments = [name for name in code.co_varnames[: code.co_argcount] if name != "self"]
        self._of_cells = set(arguments[:2])  # the variables that hold cells, or lists of them

    def for_result(self, result: Any) -> str:
        states = self._states
        if states and states.fields:
            return states.word_for(tuple(result))
        return self._for_value(int(result) if states and states.size else result, is_of_cells=True)

    def for_effect(self, statement: ast.stmt, variables: dict[str, Any]) -> str:
        names = [name for name in _names_set_by(statement) if name in variables]
        given = getattr(statement, "iter", None) or getattr(statement, "value", None)
        is_of_cells = not isinstance(statement, ast.AugAssign) and self._is_of_cells(given)
        self._of_cells = self._of_cells - set(names) | set(names if is_of_cells else ())
        words = self.for_all({name: variables[name] for name in names})
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            return f"gave {words[names[0]]}" if names else ""
        verb = "began with" if isinstance(statement, ast.For) else "made"
        each = ", ".join(f"{name} {text}" for name, text in words.items())
        return f"{verb} {each}" if each else ""

    def for_all(self, variables: dict[str, Any]) -> dict[str, str]:
        return {
            name: self._for_value(value, name in self._of_cells)
            for name, value in variables.items()
        }

    def _is_of_cells(self, node: ast.expr | None) -> bool:
        match node:
            case ast.Name(name):
                named = self._states.names if self._states else ()
                return name in self._of_cells or (name.isupper() and name.lower() in named)
            case ast.Subscript(whole) | ast.Call(ast.Attribute(attr="pick"), [whole]):
                return self._is_of_cells(whole)
            case ast.IfExp(_, if_true, if_false):
                return self._is_of_cells(if_true) and self._is_of_cells(if_false)
        return False

    def _for_value(self, value: Any, is_of_cells: bool) -> str:
        states = self._states
        if type(value) is int and is_of_cells and states and states.are_told_by_name:
            return states.word_for(value) if states.allows(value) else brief(value)
        if type(value) in (int, float):
            return brief(value)
        if not isinstance(value, list | tuple):
            return describe(value)
        items = [self._for_value(item, is_of_cells) for item in value[:_MOST_ITEMS]]
        listed = ", ".join(items + ["…"] * (len(value) > _MOST_ITEMS))
        return f"[{listed}]" if isinstance(value, list) else f"({listed})"
