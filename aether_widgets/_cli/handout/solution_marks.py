"""Takes out of a cell what a teacher has marked as secret, by our marks, nbgrader's or Otter's.

A mark is honoured or refused, and never passed by. `docs/exercises.md` has the table.
"""

import ast
import copy
import re
from typing import Any
from urllib.parse import unquote

from aether_widgets._base.errors import InputError
from aether_widgets._cli.handout.cell_code import tree_of

_OPENER = r"(?:#+|<!--|=+)[ \t]*"
_REGION = re.compile(
    rf"^(?P<indent>[ \t]*){_OPENER}BEGIN (?P<kind>SOLUTION|HIDDEN TESTS|MARK SCHEME|IGNORE)\b"
    rf"(?P<no_prompt> NO PROMPT)?.*?^[ \t]*{_OPENER}END (?P=kind)\b[^\n]*"
    r"(?P<starter>\n[ \t]*# STUDENT: )?",
    re.S | re.M,
)
_PROMPT_FENCE = re.compile(r"^.*# (BEGIN|END) PROMPT[ \t]*$\n?", re.M)
_MARKED_LINE = re.compile(r"\S.*# *(?:(?P<blanked>SOLUTION)|SOLUTION NO PROMPT|IGNORE)\s*$")
_MARKED_CELL = re.compile(r"\s*#+ *(HIDDEN|(?i:hidden test|ignore)) *#*[ \t]*$", re.M)
# Whatever looks like a mark, once those that we honour have done their work
_LEFT_OVER = re.compile(
    r"\b(BEGIN|END) (SOLUTION|HIDDEN|MARK SCHEME|IGNORE|PROMPT|QUESTION|TEST|PLUGIN).*"
    rf"|{_OPENER}(?i:(begin|end)[ _-]*(solution|hidden|mark ?scheme)).*"
    r"|(#|<!--)[ \t]*(SOLUTION|HIDDEN|IGNORE|(HASHED )?AUTOTEST|ASSIGNMENT CONFIG)\b.*"
    r"|#[ \t]*((?i:solutions?|hidden( tests?)?)[ \d#]*(:.*)?|ANSWER[ \t]*)$",
    re.M,
)
_BLANK_CODE, _BLANK_TEXT = "...  # your code", "Your answer here."


def is_secret(cell: Any) -> bool:
    """Whether the whole cell is to go."""
    tags = [tag.lower() for tag in cell.metadata.get("tags", ())]
    return "solution" in tags or bool(cell.cell_type == "code" and _MARKED_CELL.match(cell.source))


def remove_solutions(cell: Any) -> None:
    """Changes its source and its pasted pictures, or refuses a mark that would be left in it."""
    is_code = cell.cell_type == "code"
    has_region = any(region["kind"] == "SOLUTION" for region in _REGION.finditer(cell.source))
    if cell.metadata.get("nbgrader", {}).get("solution") and not has_region:
        cell.source = _BLANK_CODE if is_code else _BLANK_TEXT
    elif is_code:
        code = _PROMPT_FENCE.sub("", _REGION.sub(_blank_for, cell.source))
        cell.source = _without_marked_statements(code).replace("# STUDENT: ", "")
    else:
        cell.source = _REGION.sub("", cell.source)
    shown = set(re.findall(r"attachment:([^)\"'>\n]*[^)\"'>\s])", unquote(cell.source)))
    for name in set(cell.get("attachments", ())) - shown:
        del cell.attachments[name]
    tags = (tag for tag in cell.metadata.get("tags", ()) if "solution" in tag.lower())
    if mark := mark_in(cell.source) or next(tags, None):
        raise InputError(
            f"`{mark}` looks like the mark of a solution, but it has no partner or no statement "
            "in its cell, or is not one that we know. Use # SOLUTION, or # BEGIN SOLUTION and "
            "# END SOLUTION, or reword it."
        )


def mark_in(text: str) -> str | None:
    """The first thing in the text that looks like a mark."""
    found = _LEFT_OVER.search(text)
    return found[0].strip() if found else None


def _blank_for(region: re.Match[str]) -> str:
    if region["starter"]:
        return region["indent"]
    is_asked_for = region["kind"] == "SOLUTION" and not region["no_prompt"]
    return region["indent"] + _BLANK_CODE if is_asked_for else ""


def _without_marked_statements(source: str) -> str:
    """A mark on any line of a statement holds for all its lines."""
    lines = source.split("\n")
    marks = [_MARKED_LINE.search(line) for line in lines]
    statements = (
        node
        for node in ast.walk(tree_of(source))
        if isinstance(node, ast.stmt) and not hasattr(node, "body") and not hasattr(node, "cases")
    )
    for node in sorted(statements, key=lambda node: node.lineno, reverse=True):
        place = slice(node.lineno - 1, node.end_lineno)
        if mark := next(filter(None, marks[place]), None):
            indent = lines[place][0].encode()[: node.col_offset].decode()
            if indent.strip():
                raise InputError(
                    f"Give `{ast.unparse(node)[:60]}` a line of its own, since a comment marks it."
                )
            lines[place] = [f"{indent}{_blanked(node)}  # your answer"] if mark["blanked"] else []
    return "\n".join(lines)


def _blanked(statement: ast.stmt) -> str:
    """It keeps what stands before its value."""
    value = getattr(statement, "value", None)
    is_text = isinstance(value, ast.Constant) and isinstance(value.value, str)
    blank: Any = copy.copy(statement) if value else ast.Expr(ast.Constant(...))
    blank.value = ast.Name('"..."' if is_text else "...")
    return ast.unparse(blank)
