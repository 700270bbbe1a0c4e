"""Reads a notebook's code as IPython does, with each statement at its place in the cell."""

import ast
import re
import textwrap

from IPython.core.inputtransformer2 import TransformerManager

from aether_widgets._base.errors import InputError

_CELL_MAGIC = re.compile(r"\A(\s*)%%.*")
_CONTINUED_MAGIC = re.compile(r"^[ \t]*(\w+ *= *)?[!%](.*\\\n)+.*", re.M)


def tree_of(source: str) -> ast.Module:
    """The code under a magic such as `%%time` counts too. A cell that is no Python has none."""
    code = _CONTINUED_MAGIC.sub(_on_one_line, _CELL_MAGIC.sub(r"\1", source))
    code = textwrap.dedent(code).rstrip()
    blank_lines = "\n" * (len(code) - len(code.lstrip("\n")))  # which IPython would drop
    try:
        python = blank_lines + TransformerManager().transform_cell(code)
        tree = ast.parse(python)
    except SyntaxError:
        return ast.Module([], [])
    if python.rstrip().count("\n") != code.count("\n"):
        raise InputError("Write each command that begins with ! or % on a single line.")
    return tree


def statements_of(source: str) -> list[str]:
    """The cell in pieces that can be run one by one."""
    if _CELL_MAGIC.match(source) and "check(" not in source:
        return [source]
    return [ast.unparse(statement) for statement in tree_of(source).body]


def replaced(source: str, node: ast.expr, new: str) -> str:
    """The source, with `new` in place of this node of its tree."""
    lines = source.encode().splitlines(keepends=True)  # a node's columns count bytes
    assert node.end_lineno and node.end_col_offset
    before = [*lines[: node.lineno - 1], lines[node.lineno - 1][: node.col_offset]]
    after = [lines[node.end_lineno - 1][node.end_col_offset :], *lines[node.end_lineno :]]
    return b"".join([*before, new.encode(), *after]).decode()


def _on_one_line(command: re.Match[str]) -> str:
    """IPython would join these lines too, but would move all the later ones up."""
    return command[0].replace("\\\n", " ") + "\n" * command[0].count("\n")
