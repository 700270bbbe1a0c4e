"""Finds the grid in rows of cells, from text or from a sheet. It never picks between two readings.

Words above the numbers are titles or a header, words beside them are labels, and words below are a
footer. The rest must be a rectangle of integers. Where it could mean two grids, a `DoubtError`
names the option to give.
"""

import re
from itertools import chain, compress

import numpy as np

from aether_widgets._base.errors import InputError, Setting
from aether_widgets._base.numbers import describe, plural
from aether_widgets._engine.storage.integers import Array, require_memory
from aether_widgets._files.cell_blocks import (
    BadCell,
    DoubtError,
    ReadOptions,
    TextBlock,
    first_few,
    left_out,
    place_of,
)

Row = tuple[str, ...]
MAX_TITLES = 20_000
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}")
_WORD = re.compile(r"^\W*+[^\W\d_]|[^\W\d_]{2}")
_NO_VALUE = re.compile(r"\W*+(?i:nan|n/?a|null|none|inf|true|false)\W*+|#[A-Z/0]{2,}+[!?]?")
_ROW_NAMES = {"y", "i", "r", "row", "rows", "var1", "x1", "level_0", "dim_0"}
_COLUMN_NAMES = {"x", "j", "c", "col", "cols", "column", "var2", "x2", "level_1", "dim_1"}
_ANSWERS: dict[str, dict[object, str]] = {
    "header": {False: "the first row is part of the grid", True: "the first row is labels"},
    "index": {False: "the first column is part of the grid", True: "the first column is labels"},
    "blanks": {"zeros": "they are zeros", "skip": "they are not part of the grid"},
    "decimal": {".": "commas separate columns", ",": "commas mark decimals"},
    "layout": {"table": "each number is a cell", "digits": "each digit is a cell"},
}
AS_TABLE = Setting("layout", "table", "the table is the grid")


def doubt(option: str, cause: str) -> DoubtError:
    return DoubtError(cause, *(Setting(option, *answer) for answer in _ANSWERS[option].items()))


def is_word(cell: str) -> bool:
    """Whether it reads as a title or a label, rather than as a number gone wrong."""
    return bool(_WORD.search(cell)) and not (isinstance(cell, BadCell) or _NO_VALUE.fullmatch(cell))


def find_values(
    rows: list[Row], separator: str | None, options: ReadOptions, notes: list[str]
) -> tuple[TextBlock, Row]:
    """The cells that hold values, and the names of their columns if there is a header."""
    end = _end_of_numbers(rows)
    rows, footer = rows[:end], rows[end:]
    start, titles, names = _heading(rows, separator, options)
    for noun, lines in ("title line", titles), ("footer line", footer):
        notes += left_out(noun, [" ".join(filter(None, row)) for row in lines if any(row)])
    block = _rectangle(rows, start, separator)
    names = names if len(names) == len(block.columns) else ()
    block = _without_gaps(_without_border(block, names, start > 0, options), rows, options)
    names = names[block.columns[0] : block.columns[-1] + 1]
    if not names and options.header is None and (names := _numbered_header(block)):
        block = block.part(slice(1, None))
    if names and not options.header:
        notes.append(f"Left out the header row: {first_few(filter(None, names))}.")
    has_index = options.index
    if has_index is None and (has_index := _has_index(block, names, options)):
        notes.append(f"Left out the column of row labels: {first_few(block.cells[:, 0])}.")
    if has_index:
        block, names = block.part(slice(None), slice(1, None)), names[1:]
    if not block.cells.size:
        raise InputError("it holds no numbers.")
    return block, names


def _end_of_numbers(rows: list[Row]) -> int:
    """Where a footer begins. Without a gap, words that could be a label or a slip are none."""

    def is_of_words(row: Row) -> bool:
        return all(is_word(cell) and _TWO_LETTERS.search(cell) for cell in filter(None, row))

    end = next((end for end in range(len(rows), 0, -1) if not is_of_words(rows[end - 1])), 0)
    footer = next(filter(any, rows[end:]), None)
    if not (end and footer):
        return len(rows)
    last, margin = rows[end - 1], next(place for place, cell in enumerate(footer) if cell)
    is_at_the_left = not any(any(row[:margin]) for row in rows[:end])
    is_plain = len(last) > margin + 1 and is_at_the_left and not is_word(next(filter(None, last)))
    return end if is_plain or not any(rows[end]) else len(rows)


def _heading(
    rows: list[Row], separator: str | None, options: ReadOptions
) -> tuple[int, list[Row], Row]:
    """The number of the first line below the titles and the header, and those themselves."""
    last = next(filter(any, reversed(rows)), ())
    numbered = (row for row in reversed(rows) if not all(map(is_word, filter(None, row))))
    is_labelled = is_word(next(filter(None, next(numbered, last)), ""))
    start, titles = 0, list[Row]()
    for number, row in compress(enumerate(rows), map(any, rows)):
        if not _is_title(row, len(last), is_labelled):
            break
        if len(titles) == MAX_TITLES:
            raise InputError(f"it begins with more than {MAX_TITLES:,} lines of words.")
        titles.append(row)
        start = number + 1
    else:
        raise InputError("it holds no numbers.")
    if titles and len(above := titles[-1]) == len(last):
        names = list(compress(above, last))  # over the columns that are in use
        is_alone = sum(map(bool, above)) == 1
        is_header = all(above[1:]) if is_alone else options.header or all(names[1:])
        if is_header:
            return start, titles[:-1], above
        # Where zeros are left blank, a label or a mistyped number can be alone in its row.
        may_be_row = is_alone and (is_labelled or (separator and not above[0]))
        if may_be_row and number == start and not all(row[1:] + last[1:]):
            if options.header is None:
                raise doubt("header", f"row {start} could be a title, or a row of the grid.")
            return start if options.header else start - 1, titles[:-1], ()
    return (number + 1, titles, row) if options.header else (start, titles, ())


def _is_title(row: Row, width: int, is_labelled: bool) -> bool:
    """A word before numbers may be a label, and a lone letter may be a slip in typing."""
    first, *rest = filter(None, row)
    if not is_word(first):
        return False
    if all(map(is_word, rest)):
        return bool(rest or row[-1] or _TWO_LETTERS.search(first))
    is_like_data = len(row) >= width and all(re.fullmatch(r"[-+\d.,]+", cell) for cell in rest)
    return any(map(_TWO_LETTERS.search, row)) and not (is_like_data or is_labelled)


def _rectangle(rows: list[Row], start: int, separator: str | None) -> TextBlock:
    """Empty lines around it are left out, and those within it become rows of blanks."""
    widths, is_filled = np.fromiter(map(len, rows), np.int32), np.fromiter(map(any, rows), bool)
    widths[:start] = is_filled[:start] = False
    if not is_filled.any():
        raise InputError("it holds no numbers.")
    width = len(rows[first := int(is_filled.argmax())])
    is_whole = widths == width
    if odd := int((is_filled & ~is_whole).argmax()):
        raise InputError(
            f"{place_of(odd, min(width, len(rows[odd])), separator)}: this row has "
            f"{plural(len(rows[odd]), 'cell')}, but row {first + 1} has {width}."
        )
    span = _span(is_whole)
    height = span.stop - span.start
    require_memory(height * width * 8, None, f"A grid of {height:,} by {width:,} cells")
    written = np.fromiter(chain.from_iterable(compress(rows, is_whole.tobytes())), object)
    cells = written.reshape(-1, width)
    if len(cells) < height:
        cells = np.full((height, width), "", object)
        cells[is_whole[span]] = written.reshape(-1, width)
    return TextBlock(cells, np.arange(span.start, span.stop), np.arange(width), separator)


def _span(mask: Array) -> slice:
    """From the first place where the mask is true to the last."""
    return slice(int(mask.argmax()), len(mask) - int(mask[::-1].argmax()))


def _without_border(
    block: TextBlock, names: Row, has_heading: bool, options: ReadOptions
) -> TextBlock:
    """A blank border is part of the grid in text that leaves its zeros blank, and nowhere else."""
    height, width = block.cells.shape
    down = _span(np.logical_or.reduce(block.is_filled, axis=1))
    is_named = np.array(list(map(bool, names)) or False)
    across = _span(np.logical_or(block.is_filled.any(axis=0), is_named))
    inner = block.part(down, across)
    is_sheet_or_column = block.separator is None or width == 1
    if inner.cells.size == block.cells.size or (options.blanks == "zeros" and block.separator):
        return block
    if options.blanks == "skip" or is_sheet_or_column or is_word(inner.cells[-1, 0]):
        return inner
    has_blanks = not inner.is_filled.flat[1:].all()  # the first may be a header's corner
    has_spacer = has_heading and down.start > 0
    # One blank at the end of each row may be only a separator too many.
    shows_blanks = has_blanks or across.start > 0 or across.stop < width - 1
    if not has_blanks and (inner.writes_zeros or (names and len(inner.rows) == height)):
        return inner
    if not inner.writes_zeros and shows_blanks and not has_spacer:
        return block
    if has_spacer and not shows_blanks and (down.stop, across.stop) == (height, width):
        return inner
    raise doubt("blanks", "the blank cells around its numbers could be zeros, or a margin.")


def _without_gaps(block: TextBlock, rows: list[Row], options: ReadOptions) -> TextBlock:
    """A row of separators is a row of zeros, unless other zeros are written out."""
    is_blank = np.logical_not(block.is_filled.any(axis=1))
    if options.blanks:
        return block.part(~is_blank) if options.blanks == "skip" else block
    for row in map(int, np.flatnonzero(is_blank)):
        if block.writes_zeros or len(rows[block.rows[row]]) < len(block.columns):
            raise doubt("blanks", f"{block.place(row, 0)}: empty lines could be zeros, or gaps.")
    return block


def _counts_from(line: Array) -> int | None:
    """Where the cells start, if they count up by one. A plus sign marks a cell as a value."""
    found = (re.fullmatch(r"(-?[0-9]{1,9})([.,]00?)?", cell) for cell in line)
    starts = (int(each[1]) - position if each else None for position, each in enumerate(found))
    first = next(starts)
    return first if first is not None and all(start == first for start in starts) else None


def could_be_labels(line: Array) -> bool:
    """0, 1, 2 as pandas numbers things, or offsets from the middle such as -1, 0, 1."""
    return _counts_from(line) in (0, (1 - len(line)) / 2)


def _are_names(line: Array) -> bool:
    return all(map(is_word, line)) and len(set(line)) == len(line)


def _numbered_header(block: TextBlock) -> Row:
    """The first row, where it and the first column are both plainly labels."""
    if min(block.cells.shape) < 2:
        return ()
    corner, top, side = block.cells[0, 0], block.cells[0, 1:], block.cells[1:, 0]
    is_numbered = (not corner or is_word(corner)) and could_be_labels(top)
    if is_numbered and (could_be_labels(side) or (not corner and _are_names(side))):
        return ("", *top)
    place, outcome = block.place(0, 0), "so the first row could be values or labels."
    if is_word(corner) and not is_word(side[-1]):
        as_labels = Setting("header", True, _ANSWERS["header"][True])
        raise DoubtError(f"{place}: {describe(corner)} is not a whole number.", as_labels)
    if (is_numbered and len(top) > 1) or could_be_labels(block.cells[0]):
        raise doubt("header", f"{place}: this row counts up, {outcome}")
    if not corner and all(side):
        counts = any(len(line) > 1 and _counts_from(line) is not None for line in (top, side))
        if block.writes_zeros or (counts and all(top)) or _are_names(side):
            raise doubt("header", f"{place}: this blank may be a zero or a corner, {outcome}")
    return ()


def _has_index(block: TextBlock, names: Row, options: ReadOptions) -> bool:
    side, width = block.cells[:, 0], len(block.columns)
    if width == 1:
        return False
    is_unnamed = bool(names) and names[0].lower() in ("", "unnamed: 0", "index") and all(names[1:])
    counts = could_be_labels(side) or (bool(names) and _counts_from(side) == 1)
    if (_are_names(side) and (names or len(side) > 1)) or (is_unnamed and (counts or width > 2)):
        return True
    if width <= 3 and (options.layout == "list" or (not options.layout and _are_places(names))):
        return False  # places may well count up
    shortest = 2 if names and could_be_labels(side) else 3
    if is_unnamed or (counts and len(side) >= shortest):
        cause = "this column has no name" if is_unnamed else "this column counts up"
        raise doubt("index", f"{block.place(0, 0)}: {cause}, so it could be values or labels.")
    return False


def _are_places(names: Row) -> bool:
    first_two = {name.lower() for name in names[:2]}
    return len(names) <= 3 and bool(first_two & _ROW_NAMES and first_two & _COLUMN_NAMES)


def grid_of(block: TextBlock, names: Row, options: ReadOptions, notes: list[str]) -> Array:
    """The grid that the values make, in their layout."""
    if options.layout == "digits":
        return _digits(block)
    if options.layout is None:
        _require_plain_table(block, names, options)
    numbers = block.integers(options.decimal)
    if (blanks := int(np.count_nonzero(~block.is_filled))) and block.writes_zeros:
        notes.append(f"Read {plural(blanks, 'blank cell')} as 0.")
    return _listed_cells(numbers, names, notes) if options.layout == "list" else numbers


def _require_plain_table(block: TextBlock, names: Row, options: ReadOptions) -> None:
    if could_be_digits(block.cells):
        raise doubt("layout", "its lines could be numbers, or rows of one-digit cells.")
    if _are_places(names):
        cause = "its first two columns could be values, or the places of cells in a list."
        raise DoubtError(cause, AS_TABLE, Setting("layout", "list", "each row lists one cell"))
    # A zero in front suggests that the separator has cut a number in two.
    later = block.part(slice(None), slice(1, None))
    cells = dict.fromkeys(later.cells.flat) if block.separator in (",", " ") else {}
    for cell in filter(re.compile(r"0\d").match, cells):
        is_thousands = re.fullmatch(r"0\d\d(\.\d+)?", cell)
        is_pair = block.separator == "," and len(block.columns) == 2 and not options.decimal
        if is_thousands or is_pair:
            found = f"{later.place(*np.argwhere(later.cells == cell)[0])}: {describe(cell)}"
            if is_thousands:
                raise DoubtError(
                    f"{found} looks like the end of a number with a thousands separator.", AS_TABLE
                )
            raise doubt("decimal", f"{found} could be a cell, or the decimals of the one before.")


def could_be_digits(cells: Array) -> bool:
    """One column with a zero in front of a number, or a picture in ones and zeros."""
    if cells.shape[1] > 1 or not all(map(str.isdigit, lines := set(cells.flat))):
        return False
    widths, is_binary = set(map(len, lines)), not "".join(lines).strip("01")
    is_picture = is_binary and len(cells) > 1 and len(widths) == 1 and min(widths) > 2
    return is_picture or min(lines - {"0"}, default="").startswith("0")


def _digits(block: TextBlock) -> Array:
    lines = block.cells[:, 0]
    for row, line in enumerate(lines):
        is_digits = line.isascii() and line.isdigit()
        if len(block.columns) > 1 or len(line) != len(lines[0]) or not is_digits:
            problem = "each line must be one unbroken run of digits, as long as the first."
            raise InputError(f"{block.place(row, 0)}: {problem}")
    digits = np.frombuffer("".join(lines).encode(), np.uint8) - ord("0")
    return digits.astype(np.int64).reshape(len(lines), -1)


def _listed_cells(table: Array, names: Row, notes: list[str]) -> Array:
    """The box around the cells. With no column of values, each holds 1."""
    if table.shape[1] not in (2, 3):
        raise InputError("a list of cells must have two columns of places, and may have values.")
    begins_across = bool(names) and names[0].lower() in _COLUMN_NAMES
    down, across = (table[:, 1], table[:, 0]) if begins_across else (table[:, 0], table[:, 1])
    height, width = (int(line.max()) - int(line.min()) + 1 for line in (down, across))
    require_memory(height * width * 8, None, "A grid with cells so far apart")
    places = ((down - down.min()) * width + (across - across.min())).astype(np.intp)
    if len(np.unique(places)) < len(places):
        raise InputError("this list of cells gives the same place twice.")
    cells = np.zeros(height * width, table.dtype)
    cells[places] = table[:, 2] if table.shape[1] == 3 else 1
    order = "column and then its row" if begins_across else "row and then its column"
    notes.append(f"Each line gave a cell's {order}. The grid is the box around them.")
    return cells.reshape(height, width)
