"""The formats in which Life patterns are passed around: RLE, `.cells` and Life 1.06."""

import io
import re
from array import array
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import describe
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.storage.integers import Array, is_real, require_memory
from aether_widgets._files.cell_blocks import first_few, left_out
from aether_widgets._rules.catalogue import rule_named
from aether_widgets._rules.classics import LATTICES

_RLE_HEADER = re.compile(
    r"x\s*=\s*(\d{1,9})\s*,\s*y\s*=\s*(\d{1,9})\s*(?:,\s*rule\s*=\s*(\S*))?", re.I | re.A
)
_RLE_BEGINNING = re.compile(r"(?:\s++|#.*+)*+x\s*=\s*-?\d+\s*,\s*y\s*=", re.I)
_RLE_ITEM = re.compile(r"(\d{0,9})([p-y][A-X]|.)", re.A)
_RULE_COMMENT = re.compile(r"^#r[ \t]++(\S+)", re.M)  # XLife's way to name the rule
_HASH_COMMENT = re.compile(r"^[ \t]*+#.*", re.M)
# In a picture a # may be a cell, so its comments must have words.
_CELLS_COMMENT = re.compile(r"^[ \t]*+(?:!|#[ ]?[^\W\dO_]).*\n?", re.M)
_CELLS_BEGINNING = re.compile(r"(?:\s++|[!#].*+)*+[.O*]++[ \t]*+$", re.M)
_COORDINATES = re.compile(r"([+-]?\d{1,9})\s+([+-]?\d{1,9})", re.A)
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWX"  # states 1 to 24, where there are more than two
_MARKS = [first + letter for first in ("", *"pqrstuvwxy") for letter in _LETTERS][:255]
_STATES = {"b": 0, ".": 0, "o": 1} | {mark: state for state, mark in enumerate(_MARKS, 1)}
_AS_IN_GOLLY = {"life": "B3/S23", "wireworld": "WireWorld"}
_LINE_WIDTH = 70
_BOUNDED_GRID = re.compile(r"([TP])(\d{1,9})(?:,(\d{1,9}))?", re.I | re.A)
_EDGES = {"T": "wrap", "P": "sink"}
_POSITION = re.compile(r"^#CXRLE\b.*?\bPos\s*=\s*(-?\d{1,9})\s*,\s*(-?\d{1,9})", re.M | re.A)


class _Bounds(NamedTuple):
    """A finite grid, as the end of an RLE file's rule describes it."""

    edges: str
    height: int
    width: int


def parse_life_pattern(text: str, notes: list[str]) -> tuple[Array, str | None] | None:
    """The cells, and the rule as it is written. None if the text is in none of these formats."""
    if version := re.match(r"\s*+#Life[ \t]++(\d\S*)", text, re.I):
        if version[1] != "1.06":
            raise InputError(f"this is Life {version[1]}, and only 1.06 is read. Save it as RLE.")
        return _parse_life_106(text.replace(version[0].lstrip(), "", 1), notes), None
    if _RLE_BEGINNING.match(text):
        return _parse_rle(text, notes)
    if re.fullmatch(r"(?:\s++|#.*+)*+[\d$\s]*+[bo][\dbo$\s]*+!\s*+", text):
        raise InputError("this looks like RLE with no first line, such as: x = 3, y = 3")
    return (_parse_cells(text, notes), None) if _CELLS_BEGINNING.match(text) else None


def _without_comments(text: str, comment: re.Pattern[str], notes: list[str]) -> str:
    notes += left_out("comment line", [line.strip() for line in comment.findall(text)])
    return comment.sub("", text)


def rule_of_header(written: str) -> str:
    """An RLE header's rule, as a name that `Run` takes."""
    code = written.partition(":")[0]
    lattice = code[-1].upper() if re.fullmatch(r"[BS\d/CG]+[HV]", code, re.I) else ""
    code = code[: len(code) - len(lattice)]
    if parts := re.fullmatch(r"B([0-8]*)/?S([0-8]*)(?:/?[CG](\d+))?", code, re.I):
        code = f"B{parts[1]}/S{parts[2]}/C{parts[3] or 2}"
    elif parts := re.fullmatch(r"S?([0-8]*)(?:/B|/|(?<=.)B)([0-8]*)(?:/C?(\d+))?", code, re.I):
        code = f"B{parts[2]}/S{parts[1]}/C{parts[3] or 2}"  # survivals come first
    rule = rule_named(re.sub(r"^W(\d+)$", r"rule\1", code) + lattice)
    if rule is None:
        raise InputError(
            f"its rule {describe(written)} cannot be run here. To use the cells with another "
            "rule, delete the rule from the file's first line."
        )
    bounds = _bounds_in(written)
    if not _golly_agrees(rule.name, bounds.edges if bounds else None):
        raise InputError(
            f"its rule {describe(written)} has B0, and Golly then runs another rule in its place. "
            "To use the cells here, delete the rule from the file's first line."
        )
    return "life" if rule.name == "B3/S23" else rule.name


def _golly_agrees(code: str, edges: str | None) -> bool:
    """Whether Golly's cells follow the rule of this name.

    Its empty space must stay empty. So under B0 it inverts the cells: always if a cell among
    live ones survives, and else at every odd step, which makes a dead border blink.
    """
    born_from_nothing = re.fullmatch(r"B0\d*/S(\d*)(/C\d+)?([HV]?)", code)
    if not born_from_nothing:
        return True
    survivals, has_states, letter = born_from_nothing.groups()
    among_all = str(len(LATTICES[letter].neighbours(2)))
    return edges == "wrap" and among_all not in survivals and not has_states


def edges_of_header(written: str) -> str | None:
    """What an RLE header's rule says after its colon, as `Run` takes it."""
    if bounds := _bounds_in(written):
        return bounds.edges
    if ":" in written:
        raise InputError(
            f"the grid of its rule {describe(written)} cannot be run here. That takes a torus, as "
            "in :T30,20, or a plane with a dead border, as in :P30,20. To use the cells on another "
            "grid, delete the colon and what follows it from the file's first line."
        )
    return None


def _bounds_in(written: str) -> _Bounds | None:
    """None for an infinite grid, and for Golly's tubes, twists, shifts and spheres."""
    code, _, grid = written.partition(":")
    found = _BOUNDED_GRID.fullmatch(grid)
    if not found:
        return None
    width, height = int(found[2]), int(found[3] or found[2])
    if code.startswith("W") and height <= 1:  # Golly draws a line's later steps below it, for ever
        height = 1
    return _Bounds(_EDGES[found[1].upper()], height, width) if width and height else None


def rule_field(setup: Setup | None) -> str:
    """The end of an RLE header. It names a rule only together with that rule's edges."""
    if not setup or setup.rule.shares or setup.rule.is_custom:
        return ""
    code = _AS_IN_GOLLY.get(setup.rule.name, setup.rule.name.replace("rule", "W"))
    letter = next((letter for letter, edges in _EDGES.items() if edges == setup.edges), None)
    obstacles = {
        "RLE cannot hold parameters": setup.rule.changed_params,
        "RLE cannot say that a grid has walls": setup.edges and not letter,
        "Golly runs another rule in place of this one": not _golly_agrees(code, setup.edges),
        "Golly takes only even rules on a line": re.fullmatch(r"W\d*[13579]", code),
    }
    if obstacle := next(filter(obstacles.get, obstacles), None):
        raise InputError(
            f"{obstacle}, so the file would not run as this does. Save the run, or write the "
            "cells alone as .csv or .npy."
        )
    code = re.sub(r"B(\d*)/S(\d*)/C", r"\2/\1/", code)  # Golly's form of Generations
    if not setup.shape:
        return f", rule = {code}"
    height, width = setup.shape if setup.dims == 2 else (0, *setup.shape)
    return f", rule = {code}:{letter}{width},{height}"


def rle_text(values: Array, setup: Setup | None) -> str:
    table = np.atleast_2d(values)
    if is_real(table) or table.min() < 0 or table.max() > len(_MARKS):
        raise InputError(f"RLE holds only states from 0 to {len(_MARKS)}. Use .csv or .npy.")
    marks = ["b", "o"] if table.max() <= 1 else [".", *_MARKS]
    rows = [np.trim_zeros(row, "b").tolist() for row in table]
    written = [mark for row in rows for mark in (*(marks[value] for value in row), "$")]
    runs = [(mark, len(list(same))) for mark, same in groupby(written)][:-1]  # no $ at the end
    items = [*(f"{count if count > 1 else ''}{mark}" for mark, count in runs), "!"]
    lines = [f"x = {table.shape[1]}, y = {len(table)}{rule_field(setup)}", ""]
    for item in items:
        if len(lines[-1]) + len(item) > _LINE_WIDTH:
            lines.append("")
        lines[-1] += item
    return "\n".join(lines) + "\n"


def _parse_rle(text: str, notes: list[str]) -> tuple[Array, str | None]:
    """As in Golly, the header's size may be wrong, and the final ! may be missing."""
    without_rule = _RULE_COMMENT.sub("", text)
    first, _, rest = _without_comments(without_rule, _HASH_COMMENT, notes).lstrip().partition("\n")
    header = _RLE_HEADER.fullmatch(first.rstrip(" \t,"))
    if not header:
        raise InputError(
            f"it has {first_few([first])}, and an RLE file begins like this: x = 3, y = 3"
        )
    width, height, in_comment = int(header[1]), int(header[2]), _RULE_COMMENT.search(text)
    rule = header[3] or (in_comment[1] if in_comment else None)
    body, end, remark = rest.partition("!")
    if remark := remark.strip():
        notes.append(f"Left out what follows the pattern: {first_few([remark])}.")
    body = re.sub(r"\s+", "", body)
    cells = _rle_cells(body, max(height, 1), max(width, 1))
    if not end and (body[-1:].isdigit() or (height and not cells[-1].any())):
        raise InputError("this RLE file is cut short: it has no ! and stops before its last row.")
    if not (bounds := _bounds_in(rule or "")):
        return cells, rule
    if position := _POSITION.search(text):
        corner = int(position[2]), int(position[1])
    elif 0 < height <= bounds.height and 0 < width <= bounds.width:
        corner = -(height // 2), -(width // 2)
    else:
        corner = -(bounds.height // 2), -(bounds.width // 2)
    return _placed(cells, corner, bounds), rule


def _rle_cells(body: str, height: int, width: int) -> Array:
    """At least so high and so wide."""
    cells = _empty_grid(height, width)
    states = bytearray(cells.size)  # far quicker than an array to fill a few cells at a time
    for row, start, stop, state in _live_runs(body):
        if row >= height or stop > width:
            for row, _, stop, _ in _live_runs(body):
                height, width = max(height, row + 1), max(width, stop)
            return _rle_cells(body, height, width)
        states[row * width + start : row * width + stop] = state.to_bytes() * (stop - start)
    cells[:] = np.frombuffer(states, np.uint8).reshape(height, width)
    return cells


def _live_runs(body: str) -> Iterator[tuple[int, int, int, int]]:
    """The row of each, the columns where it starts and stops, and its state."""
    row = column = 0
    for item in _RLE_ITEM.finditer(body):
        count, mark = int(item[1] or 1), item[2]
        if mark == "$":
            row, column = row + count, 0
        elif mark in _STATES:
            if _STATES[mark]:
                yield row, column, column + count, _STATES[mark]
            column += count
        elif not (mark.isdigit() and item.end() == len(body)):
            raise InputError(f"{describe(mark)} is not a cell of an RLE file. Use b, o, or A to X.")


def _placed(pattern: Array, corner: tuple[int, int], bounds: _Bounds) -> Array:
    """The `corner` counts from the middle of the grid."""
    rows, columns = np.nonzero(pattern)
    places = rows + corner[0] + bounds.height // 2, columns + corner[1] + bounds.width // 2
    cells = _empty_grid(bounds.height, bounds.width)
    if any(((at < 0) | (at >= side)).any() for at, side in zip(places, cells.shape, strict=True)):
        raise InputError(
            f"its cells do not fit in the grid of {bounds.width} by {bounds.height} of its rule."
        )
    cells[places] = pattern[rows, columns]
    return cells


def _parse_cells(text: str, notes: list[str]) -> Array:
    """Rows may leave off their dead ends, and so may be empty."""
    body = _without_comments(text, _CELLS_COMMENT, notes).strip()
    lines = list(map(str.strip, body.split("\n")))
    for line in dict.fromkeys(lines):
        if line.strip(".O*"):
            row = list(map(str.strip, text.split("\n"))).index(line) + 1
            raise InputError(f"row {row}: {describe(line)} should hold only . and O")
    if len(re.findall(r"^#P [-\d]", text, re.M)) > 1:
        raise InputError("this is Life 1.05, in several blocks. Save it as RLE.")
    cells = _empty_grid(len(lines), max(1, *map(len, set(lines))))
    marks = np.array(lines, f"S{cells.shape[1]}").view("S1").reshape(cells.shape)
    cells[(marks == b"O") | (marks == b"*")] = 1
    return cells


def _parse_life_106(text: str, notes: list[str]) -> Array:
    """Each line has the x and y of one live cell. The result is the box around them."""
    points = array("i")
    lines = io.StringIO(_without_comments(text, _HASH_COMMENT, notes))
    for row, line in enumerate(map(str.strip, lines), 1):
        if found := _COORDINATES.fullmatch(line):
            points.extend((int(found[2]), int(found[1])))
        elif line:
            raise InputError(f"row {row}: {describe(line)} should be two integers, x and y.")
    if not points:
        raise InputError("it holds no cells.")
    places = np.frombuffer(points, np.intc).reshape(-1, 2)
    places -= places.min(axis=0)
    cells = _empty_grid(*(places.max(axis=0) + 1).tolist())
    cells[tuple(places.T)] = 1
    return cells


def _empty_grid(rows: int, columns: int) -> Array:
    require_memory(rows * columns * 8, None, f"A pattern of {columns:,} by {rows:,} cells")
    return np.zeros((rows, columns), np.int64)
