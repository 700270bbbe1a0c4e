"""The formats in which Life patterns are passed around: RLE, `.cells` and Life 1.06."""

import re
from array import array
from itertools import groupby

import numpy as np

from aether_widgets._base import InputError, describe
from aether_widgets._engine import Array, require_memory
from aether_widgets._files.reading.outcome import Attempt, GridFile, quoted
from aether_widgets._files.reading.text_rows import batches, lines_of
from aether_widgets._rules import NextStateRule, Rule, rule_named

_RLE_HEADER = re.compile(
    r"x\s*=\s*(\d{1,9})\s*,\s*y\s*=\s*(\d{1,9})\s*(?:,\s*rule\s*=\s*(\S*))?", re.I | re.A
)
_RLE_BEGINNING = re.compile(r"x\s*=\s*-?\d+\s*,\s*y\s*=", re.I)
_RLE_BODY = re.compile(r"[\d$\s]*+[bo][\dbo$\s]*+!\s*+", re.A)
_RLE_ITEM = re.compile(r"(\d{0,9})([p-y][A-X]|.)", re.A)
_CELLS_ROW = re.compile(r"[.O*]*")
_BLOCK_PLACE = re.compile(r"^#P[ \t]++-?\d++[ \t]++-?\d", re.M)
_COORDINATES = re.compile(r"([+-]?\d{1,9})\s+([+-]?\d{1,9})", re.A)
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWX"  # states 1 to 24, where there are more than two
_STATES = {"b": 0, ".": 0, "o": 1} | {letter: 1 + i for i, letter in enumerate(_LETTERS)}
_LINE_WIDTH = 70


def parse_life_pattern(text: str, attempt: Attempt) -> GridFile | None:
    """None if the text is in none of these formats."""
    if re.match(r"\s*+#Life[^\S\n]++\S", text, re.I):
        return GridFile(_parse_life_106(text, attempt))
    if _RLE_BEGINNING.match(_first_line(text, comment_marks="#")):
        return _parse_rle(_without_comments(text, "#", attempt), attempt)
    if "!" in text and _RLE_BODY.fullmatch(text, _preamble_length(text, "#")):
        raise InputError("this looks like RLE with no first line, such as: x = 3, y = 3")
    top = _first_line(text, comment_marks="!#")
    if not top or not _CELLS_ROW.fullmatch(top):
        return None
    if (block := _BLOCK_PLACE.search(text)) and _BLOCK_PLACE.search(text, block.end()):
        raise InputError("this is Life 1.05, in several blocks. Save it as RLE.")
    return GridFile(_parse_cells(text, attempt))


def _preamble_length(text: str, comment_marks: str) -> int:
    """Of the comments and empty lines at the top."""
    preamble = re.match(rf"(?:\s++|[{comment_marks}][^\n]*+)*+", text)
    return preamble.end() if preamble else 0


def _first_line(text: str, comment_marks: str) -> str:
    start = _preamble_length(text, comment_marks)
    end = text.find("\n", start)
    return text[start : end if end >= 0 else None].rstrip()


def _without_comments(text: str, marks: str, attempt: Attempt) -> str:
    """Every line that is left is stripped."""
    starts, count, kept = tuple(marks), 0, []
    for lines in batches(text):
        plain = [line for line in map(str.strip, lines) if not line.startswith(starts)]
        count += len(lines) - len(plain)
        if plain:
            kept.append("\n".join(plain))
    comments = (line for line in map(str.strip, lines_of(text)) if line.startswith(starts))
    attempt.leave_out("comment line", count, comments)
    return "\n".join(kept)


def _row_of(line: str, text: str) -> int:
    return next(n for n, other in enumerate(lines_of(text), 1) if other.strip() == line)


def rule_of_header(written: str) -> str:
    """An RLE header's rule, as a name that `Run` takes."""
    code, _, bounded_grid = written.partition(":")
    if older := re.fullmatch(r"S?([0-8]*)/B?([0-8]*)", code, re.I):  # survivals first
        code = f"B{older[2]}/S{older[1]}"
    code = re.sub(r"^W(\d+)$", r"rule\1", code)
    rule = rule_named(code)
    if rule is None or bounded_grid:
        raise InputError(
            f"its rule {describe(written)} cannot be run here. To use the cells with another "
            "rule, delete the rule from the file's first line."
        )
    return "life" if rule.name == "B3/S23" else rule.name


def rle_text(values: Array, rule: Rule | None) -> str:
    table = np.atleast_2d(values)
    if table.ndim > 2:
        raise InputError(f"RLE cannot hold {table.ndim} axes. Write grid.plane(), or use .npy.")
    if table.min() < 0 or table.max() > len(_LETTERS):
        raise InputError(f"RLE holds only states from 0 to {len(_LETTERS)}. Use .csv or .npy.")
    marks = "bo" if table.max() <= 1 else f".{_LETTERS}"
    rows = ("".join(marks[value] for value in row).rstrip(marks[0]) for row in table.tolist())
    runs = ((mark, len(list(same))) for mark, same in groupby("$".join(rows).rstrip("$")))
    items = [*(f"{count if count > 1 else ''}{mark}" for mark, count in runs), "!"]
    lines = [f"x = {table.shape[1]}, y = {len(table)}{_rule_field(rule)}", ""]
    for item in items:
        if len(lines[-1]) + len(item) > _LINE_WIDTH:
            lines.append("")
        lines[-1] += item
    return "\n".join(lines) + "\n"


def _rule_field(rule: Rule | None) -> str:
    if not isinstance(rule, NextStateRule) or rule.function:
        return ""
    return f", rule = {'B3/S23' if rule.name == 'life' else rule.name.replace('rule', 'W')}"


def _parse_rle(text: str, attempt: Attempt) -> GridFile:
    first, _, rest = text.lstrip().partition("\n")
    header = _RLE_HEADER.fullmatch(first)
    if not header:
        raise InputError(f"it has {quoted(first)}, and an RLE file begins like this: x = 3, y = 3")
    width, height = int(header[1]), int(header[2])
    cells = _empty_grid(max(height, 1), max(width, 1))
    body, end, remark = rest.partition("!")
    if not end:
        raise InputError("this RLE file is cut short: it does not end with a !")
    if remark.strip():
        attempt.notes.append(f"Left out what follows the pattern: {quoted(remark.strip())}.")
    row = column = 0
    for item in _RLE_ITEM.finditer(body.translate(dict.fromkeys(map(ord, " \t\n\f\v\xa0")))):
        count, mark = int(item[1] or 1), item[2]
        if mark == "$":
            row, column = row + count, 0
            continue
        if mark not in _STATES:
            raise InputError(f"{describe(mark)} is not a cell of an RLE file. Use b, o, or A to X.")
        if state := _STATES[mark]:
            if row >= height or column + count > width:
                raise InputError(
                    f"its cells do not fit in the {width} by {height} of its first line."
                )
            cells[row, column : column + count] = state
        column += count
    return GridFile(cells, header[3] or None)


def _parse_cells(text: str, attempt: Attempt) -> Array:
    """Rows may leave off their dead ends, and so may be empty."""
    body, width = _without_comments(text, "!#", attempt).strip("\n"), 0
    for lines in batches(body):
        for line in dict.fromkeys(lines):
            if not _CELLS_ROW.fullmatch(line):
                row = _row_of(line, text)
                raise InputError(f"row {row}: {describe(line)} should hold only . and O")
            width = max(width, len(line))
    cells, top = _empty_grid(body.count("\n") + 1, width), 0
    for lines in batches(body):
        marks = np.frombuffer("".join(line.ljust(width, ".") for line in lines).encode(), np.uint8)
        cells[top : top + len(lines)] = marks.reshape(-1, width) != ord(".")
        top += len(lines)
    return cells


def _parse_life_106(text: str, attempt: Attempt) -> Array:
    """Each line has the x and y of one live cell. The result is the box around them."""
    first, _, rest = text.lstrip().partition("\n")
    if first.split(maxsplit=2)[1] != "1.06":
        raise InputError(f"it says {describe(first)}, and only 1.06 can be read. Save it as RLE.")
    points = array("i")
    for lines in batches(_without_comments(rest, "#", attempt)):
        for line in filter(None, dict.fromkeys(lines)):
            if not (found := _COORDINATES.fullmatch(line)):
                row = _row_of(line, text)
                raise InputError(f"row {row}: {describe(line)} should be two integers, x and y.")
            points.extend((int(found[2]), int(found[1])))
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
