"""An exercise as one line of text, so that it can travel inside a student's notebook.

That keeps the answer from being read by accident. It does not keep it secret.
"""

import ast
import base64
import dis
import inspect
import json
import sys
import textwrap
import zlib
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import describe
from aether_widgets._rules.custom import NextState
from aether_widgets._rules.neighbourhood import read_lattice
from aether_widgets._rules.states import States

KEY_VERSION = 2
_MOST_BYTES = 1_000_000
_LIBRARIES = {"aether_widgets", "numpy", *sys.stdlib_module_names} - {
    "__main__"
}  # students have these


def pack_key(fields: dict[str, Any]) -> str:
    text = json.dumps({"version": KEY_VERSION, **fields}, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode(), 9)).decode()


def unpack_key(key: Any) -> dict[str, Any]:
    try:
        fields = dict(
            json.loads(zlib.decompressobj().decompress(base64.b64decode(key), _MOST_BYTES))
        )
    except (ValueError, TypeError, zlib.error):
        raise InputError(
            "This exercise's key has been changed. Undo that, or copy the cell from a fresh lesson."
        ) from None
    if fields.pop("version", None) not in range(1, KEY_VERSION + 1):
        raise InputError("This exercise was made by a newer release. Upgrade aether-widgets.")
    return fields


def rule_as_json(rule: Any) -> Any:
    """A name stays. A function goes as source, since a pickle suits only one version of Python."""
    if isinstance(rule, str):
        return rule
    function = rule.function if isinstance(rule, NextState) else rule
    definitions: dict[str, str] = {}
    _define("reference", function, definitions)
    stored: dict[str, Any] = {"source": "\n".join(definitions.values())}
    if isinstance(rule, NextState):
        if not rule.states.is_one_integer or rule.order:
            raise InputError("That model cannot be checked. Ask for a number that it gives.")
        stored |= {
            "neighbourhood": rule.lattice.as_argument,
            "radius": rule.lattice.radius,
            "states": [rule.states.size, rule.states.names, rule.states.colours],
        }
    return stored


def rule_from_json(stored: Any) -> Any:
    """It runs the source, so marking never calls this."""
    if isinstance(stored, str):
        return stored
    names: dict[str, Any] = {"__name__": "__main__"}
    exec(stored["source"], names)
    if "states" not in stored:
        return names["reference"]
    size, state_names, colours = stored["states"]
    states = States(size, tuple(state_names), tuple(colours))
    return NextState(
        names["reference"], read_lattice(stored["neighbourhood"], stored["radius"]), states
    )


def _define(name: str, value: Any, definitions: dict[str, str]) -> None:
    """Adds the lines that make this variable again, after those for all that it reads."""
    if isinstance(value, ModuleType):
        definitions[name] = f"import {value.__name__} as {name}"
    elif callable(value) and str(getattr(value, "__module__", "")).split(".")[0] in _LIBRARIES:
        definitions[name] = f"from {value.__module__} import {value.__name__} as {name}"
    elif isinstance(value, FunctionType) and value.__name__ != "<lambda>" and not value.__closure__:
        source = textwrap.dedent(inspect.getsource(value))
        definitions[name] = ""  # it may call itself
        for read in _names_read(compile(source, "", "exec")):
            if read in value.__globals__ and read not in definitions:
                _define(read, value.__globals__[read], definitions)
        del definitions[name]
        definitions[name] = f"{source}\n{name} = {value.__name__}"
    else:
        try:
            ast.literal_eval(repr(value))
        except (ValueError, SyntaxError):
            raise InputError(
                f"The students' copies cannot take {describe(value)}. Write the rule with def, and "
                "let it read only numbers, lists, modules and other such functions."
            ) from None
        definitions[name] = f"{name} = {value!r}"


def _names_read(code: CodeType) -> Iterator[str]:
    steps = dis.get_instructions(code)
    yield from (step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_read(constant)
