"""Grids as text: tables with any separator, printed grids, PBM and PGM pictures and ESRI grids."""

import csv
import io
import math
import re
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np

from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import describe, normalise, parse_literal
from aether_widgets._engine.storage.cells import MAX_DIMS
from aether_widgets._engine.storage.integers import Array
from aether_widgets._files.cell_blocks import (
    REMEMBERED,
    DoubtError,
    ReadOptions,
    TextBlock,
    left_out,
)
from aether_widgets._files.table_grids import (
    AS_TABLE,
    MAX_TITLES,
    Row,
    doubt,
    find_values,
    grid_of,
    is_word,
)

# Their first lines would pass for titles or comments, and change what the numbers mean.
_LOOK_LIKE_TABLES = {
    r"\A\s*+%%?MatrixMarket": "a Matrix Market file. Save the grid as CSV.",
    r"\A\s*+\[M2\]": "a macrocell file from Golly. Save it as RLE.",
    r"\A\s*+# vtk DataFile": "a VTK file. Save the grid as CSV.",
    r"\AP[3-6]\s++\d++\s++\d": "a picture in colour or binary. Save its numbers as CSV.",
    r"\n# (?:ndims:|type: (?!matrix\n|scalar\n)(?=.*+\n# (?:nnz|rows|base|length)))": (
        "an Octave file that does not list its rows. Save one matrix with csvwrite."
    ),
}
_COMMENT = re.compile(r"^ *+(?:#{1,3}(?: |$)|```).*", re.M)
_DECLARED_SEPARATOR = re.compile(r'"?sep=([,;|\t])"?[,;\t]*$', re.M)
_LINE_OF_NUMBERS = re.compile(r'^[-+−.,;|" \t]*+\d[-+−\d.,;|" \t]*+$', re.M)
_BOX_LINE = re.compile(r"^[ \t]*+\+(?:-++\+)++[ \t]*+$", re.M)
_LAYER = re.compile(r"x1 = -?\d++(?:, x\d = -?\d++)*+")
_NETPBM = re.compile(r"P([12])\s+(\d{1,9})\s+(\d{1,9})\s+(\d{0,5})")
_ESRI_FIELD = (
    r"(ncols|nrows|[xy]ll(?:corner|center)|cellsize|d[xy]|nodata_value)[ \t]++"
    r"(nan|[-+]?\d++\.?\d*+(?:e[-+]?\d++)?)\s++"
)
_ESRI_HEADER = re.compile(rf"\s*+(?=ncols|nrows)(?:{_ESRI_FIELD}){{2,9}}", re.I | re.A)


def decode(data: bytes) -> str:
    """The text, with one kind of line ending."""
    from charset_normalizer import from_bytes

    # Its statistics suit prose, and misjudge numbers. This takes the first encoding that fits.
    encodings = ["utf_8", "utf_16", "cp1252"]
    best = from_bytes(
        data, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=encodings
    ).best()
    if best is None or "\0" in (text := str(best)):
        raise InputError("this is not text, a workbook or a .npy file. Save it as CSV, in UTF-8.")
    text = text.replace("\ufeff", "").rstrip("\x1a")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def parse_text(text: str, options: ReadOptions, notes: list[str]) -> Array:
    if "+-" in text and _BOX_LINE.search(text):
        return _parse_printed_grid(text, options, notes)
    if options.layout is None:
        for signature, what in _LOOK_LIKE_TABLES.items():
            if re.search(signature, text):
                raise InputError(f"this is {what}")
        if text.startswith("P") and (header := _NETPBM.match(re.sub("#.*", "", text))):
            return _parse_picture(header, notes)
        if header := _ESRI_HEADER.match(text):
            return _parse_esri(header, notes)
    if "#" in text or "`" in text:
        notes += left_out("comment line", _COMMENT.findall(text))
        text = _COMMENT.sub("", text)
    if declared := _DECLARED_SEPARATOR.match(text):
        text = text[declared.end() :]
    separator = declared[1] if declared else _separator_of(text, options)
    rows = _split(text, separator)
    if options.index is not False:
        _add_corner(rows, text, separator, options)
    return grid_of(*find_values(rows, separator, options, notes), options, notes)


def _separator_of(text: str, options: ReadOptions) -> str:
    """Judges by the lines of numbers, since a title may contain anything."""
    first = _LINE_OF_NUMBERS.search(text)
    body = text[first.start() :] if first else text.rstrip("\n ").rpartition("\n")[2]
    body = re.sub(r'"[^"\n]*+"', "0", body).replace(",\t", ",")
    for separator in ";|\t":
        if separator in body:
            return separator
    # A decimal comma stands between digits, and only once in a number.
    if re.search(r"(?<!\d),|,(?!\d)|,\d++[.,]" if options.decimal == "," else ",", body):
        return ","
    if options.layout is None and "  " in body:
        _require_aligned(body)
    return " " if re.search(r"\S ++\S", body) else "\t"  # one column, whose title stays whole


def _require_aligned(body: str) -> None:
    """Between spaces a blank cell would be lost, and the cells after it would move left."""
    lines = set(_LINE_OF_NUMBERS.findall(body))
    if not lines or any("0" in line.split() for line in lines):
        return
    profile = np.full(max(map(len, lines)), " ")
    for line in lines:
        profile[: len(line)][np.array(list(line)) != " "] = "x"
    columns, cells = len("".join(profile).split()), max(len(line.split()) for line in lines)
    if columns > cells:
        raise DoubtError(
            f"its numbers line up in {columns} columns, but no row has more than {cells}. "
            "Between spaces, write each zero out.",
            AS_TABLE._replace(meaning="no cell is blank"),
        )


def _split(text: str, separator: str) -> list[Row]:
    """Equal cells and equal lines share their memory."""
    tidy = lru_cache(REMEMBERED)(str.strip if text.isascii() else normalise)

    @lru_cache(REMEMBERED)
    def row_of(line: str) -> Row:
        line = line.strip(" \n").replace("\t", " ") if separator == " " else line.strip(" \n")
        return tuple(map(tidy, *csv.reader([line], delimiter=separator, skipinitialspace=True)))

    try:
        return list(map(row_of, io.StringIO(text)))
    except csv.Error as error:
        raise InputError(f"it cannot be split into cells: {error}.") from None


def _add_corner(rows: list[Row], text: str, separator: str, options: ReadOptions) -> None:
    """R and a printed DataFrame give the labels no name, so their header is one cell short."""
    width = len(next(filter(any, reversed(rows)), ()))
    widths = enumerate(pairwise(map(len, rows[:MAX_TITLES])))
    short = (at for at, pair in widths if pair == (width - 1, width))
    if width < 2 or (at := next(short, None)) is None:
        return
    above, below = map(str.rstrip, text.split("\n", at + 2)[at : at + 2])
    is_aligned = above.startswith("  ") and len(above) == len(below) and separator == " "
    is_from_r = rows[at][:2] == ("V1", "V2") or re.fullmatch(r'"[^"]++"[^"]++', below)
    are_words = all(map(is_word, rows[at]))
    counts = [row[0] for row in rows[at + 1 : at + 3] if row] in (["0", "1"], ["1", "2"])
    if (is_aligned and not below.startswith(" ")) or (are_words and is_from_r):
        rows[at] = ("", *rows[at])
    elif are_words and counts and options.index is None:
        raise doubt("index", f"row {at + 1} could be a title, or a header that skips the labels.")


def _parse_printed_grid(text: str, options: ReadOptions, notes: list[str]) -> Array:
    """The boxed tables of `print(grid)`. Beyond two dimensions, each layer has a heading."""
    rows: list[Row] = []
    numbers: list[int] = []
    titles: list[str] = []
    layers: list[list[str]] = []
    tidy = lru_cache(REMEMBERED)(normalise)
    for number, line in enumerate(map(str.strip, io.StringIO(text))):
        if line.startswith("|") and line.endswith("|"):
            if rows and not layers and number > numbers[-1] + 2:
                raise InputError(f"row {number + 1}: a second table begins here.")
            rows.append(tuple(map(tidy, line[1:-1].split("|"))))
            numbers.append(number)
            if len(rows[-1]) != len(rows[0]):
                raise InputError(f"row {number + 1} is not as long as row {numbers[0] + 1}.")
        elif _LAYER.fullmatch(line):
            layers.append(line.split(", "))
        elif line and not _BOX_LINE.match(line):
            if rows or line.startswith("|"):
                raise InputError(f"row {number + 1}: {describe(line)} is not part of the table.")
            titles.append(line)
    outer = [len(set(offsets)) for offsets in zip(*layers, strict=False)]
    count = len(layers) or 1
    if not rows or len(outer) > MAX_DIMS - 2 or math.prod(outer) != count or len(rows) % count:
        raise InputError("some layers of this printed grid are missing or incomplete.")
    notes += left_out("title line", titles)
    block = TextBlock(np.array(rows, object), np.array(numbers), np.arange(len(rows[0])), "|")
    return block.integers(options.decimal).reshape(*outer, -1, len(rows[0]))


def _require_count(count: int, height: int, width: int) -> None:
    if min(height, width) < 1 or count != height * width:
        raise InputError(
            f"its header promises {height:,} by {width:,} cells, and it has {count:,}."
        )


def _parse_picture(header: re.Match[str], notes: list[str]) -> Array:
    """A PBM picture has a digit for each cell. A PGM one gives white's value, and then numbers."""
    is_grey, width, height = header[1] == "2", int(header[2]), int(header[3])
    words = header.string[header.end(3) :].split()
    white, shades = (int(header[4] or 0), words[1:]) if is_grey else (1, list("".join(words)))
    _require_count(len(shades), height, width)
    if not all(shade.isdecimal() and len(shade) < 9 and int(shade) <= white for shade in shades):
        raise InputError("this PBM or PGM picture is damaged.")
    kind, black = ("PGM", 0) if is_grey else ("PBM", 1)
    notes.append(f"Read as a {kind} picture, in which black is {black}.")
    return np.fromiter(map(int, shades), np.int64).reshape(height, width)


def _parse_esri(header: re.Match[str], notes: list[str]) -> Array:
    """Its rows may be broken anywhere."""
    fields = dict(re.findall(_ESRI_FIELD, header[0].lower()))
    height, width = (parse_literal(fields.get(name, "0")) for name in ("nrows", "ncols"))
    rows = _split(header.string[header.end() :], " ")
    cells = np.fromiter(chain.from_iterable(rows), object)
    _require_count(len(cells), height, width)
    block = TextBlock(cells.reshape(height, width), np.arange(height), np.arange(width), " ")
    values = block.integers(".")
    no_data = float(fields.get("nodata_value", "nan"))
    if no_data and len(missing := np.argwhere(values == no_data)):
        raise InputError(f"{block.place(*missing[0])} of the grid has no data. Give it a value.")
    notes.append("Read as an ESRI grid. Left out its place and its cell size.")
    return values
