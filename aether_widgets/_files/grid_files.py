"""Grids in files that other programs read and write. A file's content says what kind it is."""

import io
import warnings
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from aether_widgets._base.arguments import require_choice
from aether_widgets._base.errors import InputError, errors_at
from aether_widgets._base.numbers import brief, describe, digits
from aether_widgets._engine.seeds import read_seed
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.storage.cells import Cells
from aether_widgets._engine.storage.integers import Array, is_real
from aether_widgets._files.cell_blocks import ReadOptions, place_of
from aether_widgets._files.disk import FilePath, as_path, read_bytes, write_bytes, write_text
from aether_widgets._files.life_patterns import (
    edges_of_header,
    parse_life_pattern,
    rle_text,
    rule_field,
    rule_of_header,
)
from aether_widgets._files.run_reading import is_saved_run
from aether_widgets._files.table_grids import could_be_digits, could_be_labels
from aether_widgets._files.tables import csv_text
from aether_widgets._files.text_grids import decode, parse_text
from aether_widgets._files.workbooks import WorkbookSheet, is_workbook, parse_sheets, read_sheets

MAX_FILE_BYTES = 20_000_000
LAYOUTS = ("table", "digits", "list")
BLANKS = ("zeros", "skip")


class GridFile(NamedTuple):
    cells: Array
    rule: str | None = None  # as the file writes it
    notes: tuple[str, ...] = ()  # what was left out
    is_pattern: bool = False  # in one of Life's formats, and so no whole grid


def read_grid(
    path: FilePath,
    *,
    header: bool | None = None,
    index: bool | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    layout: str | None = None,
    blanks: str | None = None,
) -> Array:
    """A seed from a workbook, a .npy, CSV or TSV file, columns, a printed grid or a Life pattern.

    A warning says what was left out, such as a title. The options are needed only where the file
    leaves a doubt. `header` and `index` say whether the first row and the first column are labels.
    `sheet` names a sheet of a workbook. `decimal` is "." or ",". `layout` is "table", "digits" if
    each digit is a cell, or "list" if each row gives the place and the value of one cell. `blanks`
    is "zeros" or "skip", for empty rows and for empty columns at the sides.
    """
    content, name = read_bytes(path, MAX_FILE_BYTES), as_path(path).name
    if is_saved_run(content):
        raise InputError(f"{name} is a saved run, not a grid. Open it with load.")
    options = ReadOptions(header, index, sheet, decimal, layout, blanks)
    file = GridSource(content, name).read(options)
    for message in [*file.notes, *_about_edges(file, name)]:
        warnings.warn(message, stacklevel=2)
    return file.cells


def _about_edges(file: GridFile, name: str) -> list[str]:
    """An array cannot carry them."""
    try:
        edges = edges_in(file, name)
    except InputError as error:
        return [str(error)]
    return [f"{name}: its grid is finite. Run it with edges={edges!r}."] if edges else []


class GridSource:
    """The content of a file, to be read in one way or several. Every message names the file."""

    def __init__(self, data: bytes, name: str) -> None:
        self._data, self.name = data, name

    def read(self, options: ReadOptions) -> GridFile:
        _check(options)
        notes: list[str] = []
        with errors_at(self.name):
            file = self._parse(options, notes)
        return file._replace(notes=(f"{self.name}: {' '.join(notes)}",)) if notes else file

    @cached_property
    def _sheets(self) -> list[WorkbookSheet]:
        return read_sheets(self._data)

    def _parse(self, options: ReadOptions, notes: list[str]) -> GridFile:
        if is_workbook(self._data):
            return GridFile(parse_sheets(self._sheets, options, notes))
        if options.sheet is not None:
            raise InputError("this is not a workbook, so it has no sheets.")
        if self._data.startswith(np.lib.format.MAGIC_PREFIX):
            return GridFile(_parse_npy(self._data))
        text = decode(self._data)
        if pattern := parse_life_pattern(text, notes):
            return GridFile(*pattern, is_pattern=True)
        return GridFile(parse_text(text, options, notes))


def _check(options: ReadOptions) -> None:
    if not all(isinstance(option, bool | None) for option in (options.header, options.index)):
        raise InputError("header and index must be True or False. They are not row numbers.")
    if not isinstance(options.sheet, str | None):
        raise InputError(f"sheet must be the name of a sheet, not {describe(options.sheet)}.")
    require_choice(options.decimal, "decimal", (None, ".", ","))
    require_choice(options.layout, "layout", (None, *LAYOUTS))
    require_choice(options.blanks, "blanks", (None, *BLANKS))


def _parse_npy(data: bytes) -> Array:
    file = io.BytesIO(data)
    try:
        with warnings.catch_warnings(action="ignore"):
            values = np.atleast_1d(np.load(file, allow_pickle=False))
    except Exception as error:  # NumPy raises errors of every kind at a damaged header
        raise InputError("this .npy file is damaged or cut short, or holds objects.") from error
    if file.read(1):
        raise InputError("this .npy file holds more than one array, or is damaged.")
    if values.dtype.kind not in "iuf":
        raise InputError(f"it must hold integers, not {values.dtype}.")
    if values.dtype.kind == "f":
        exact_below = 2.0 ** min(53, np.finfo(values.dtype).nmant + 1)
        with np.errstate(invalid="ignore"):
            is_exact = (values == np.floor(values)) & (abs(values) < exact_below)
        if not is_exact.all():
            where = tuple(map(int, np.unravel_index(is_exact.argmin(), values.shape)))
            place = place_of(*where, ",") if len(where) == 2 else f"index {where}"
            raise InputError(f"{place}: {values[where]} is not an exact integer.")
        values = values.astype(np.int64)
    return np.array(read_seed(values, None, "grid"))


def rule_in(file: GridFile, name: str) -> str | None:
    """The rule that the file names, if it names one."""
    with errors_at(name):
        return rule_of_header(file.rule) if file.rule else None


def edges_in(file: GridFile, name: str) -> str | None:
    """The edges that the file gives its grid, if it gives any."""
    with errors_at(name):
        return edges_of_header(file.rule) if file.rule else None


def write_cells(cells: Cells, path: FilePath, setup: Setup | None, memory_limit: int) -> None:
    """Writes a step's box, unless a run from that file would be a different one."""
    require_no_background(cells.background)
    _require_one_field(cells)
    write_grid_file(cells.array(*cells.bounds, memory_limit), path, setup, memory_limit)


def _require_one_field(cells: Cells) -> None:
    if names := cells.values.dtype.names:
        raise InputError(
            "A file of cells holds one number for each. Save the run, or write one field, such as "
            f"grid.to_numpy({names[0]!r})."
        )


def require_no_background(background: int) -> None:
    if background:
        raise InputError(
            f"A file of cells cannot say that all other cells hold {brief(background)}, so it "
            "would start another run. Save the run instead. For the numbers in the box alone, "
            "write numpy.asarray(grid)."
        )


def write_grid_file(
    grid: ArrayLike, path: FilePath, setup: Setup | None = None, memory_limit: int | None = None
) -> None:
    """An RLE file also names the rule and the edges of the `setup`."""
    is_of_reals = isinstance(grid, np.ndarray) and is_real(grid)
    values = np.atleast_1d(grid if is_of_reals else read_seed(grid, memory_limit, "grid"))
    suffix = _suffix_for(path, values.ndim)
    if suffix == ".npy":
        if values.dtype.hasobject:
            raise InputError(".npy cannot hold values beyond 64 bits. Use .csv, or run.save().")
        file = io.BytesIO()
        np.save(file, values, allow_pickle=False)
        write_bytes(path, file.getvalue())
    elif suffix == ".rle":
        write_text(path, rle_text(values, setup))
    else:
        rows = (map(digits, row) for row in np.atleast_2d(values).tolist())
        write_text(path, csv_text(rows) if is_of_reals else grid_csv(values))


def require_writable(path: FilePath, setup: Setup) -> None:
    """Refuses now what `write_cells` would refuse for every step of the run."""
    require_no_background(setup.start.far_value)
    _require_one_field(setup.first_cells)
    if _suffix_for(path, setup.dims) == ".rle":
        rule_field(setup)


def _suffix_for(path: FilePath, dims: int) -> str:
    """The file's type, if it can hold a grid with so many axes."""
    suffix = as_path(path).suffix.lower()
    if suffix not in (".csv", ".npy", ".rle"):
        raise InputError(f"A grid is written as .csv, .npy or .rle, not as {as_path(path).name!r}.")
    if dims > 2 and suffix != ".npy":
        raise InputError(
            f"{suffix[1:].upper()} cannot hold {dims} axes. Use .npy, or write a plane."
        )
    return suffix


def grid_csv(values: Array) -> str:
    """A plus sign marks the values that a reader would otherwise have to ask about."""
    rows = np.atleast_2d(values).tolist()
    cells = np.array([[digits(value) for value in row] for row in rows], object)
    for line in (cells[0], cells[:, 0]):
        if len(line) > 1 and could_be_labels(line):
            line[line == "0"] = "+0"
    if could_be_digits(cells):
        cells[0, 0] = f"+{cells[0, 0]}"
    return csv_text(cells)
