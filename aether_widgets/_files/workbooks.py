"""Reads .xlsx with openpyxl and .ods with odfdo. Each is imported when such a file is opened."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree

import numpy as np

from aether_widgets._base.errors import InputError, Setting
from aether_widgets._base.numbers import normalise
from aether_widgets._base.platform import IN_BROWSER
from aether_widgets._engine.storage.integers import Array
from aether_widgets._files.cell_blocks import (
    BadCell,
    DoubtError,
    ReadOptions,
    first_few,
    left_out,
    sheet_address,
)
from aether_widgets._files.table_grids import find_values, grid_of, is_word

MAX_SHEET_CELLS = 4_000_000  # in the box from A1 to the last filled row and column
_MAX_SHEETS = 200
_MAX_UNPACKED_BYTES = 40_000_000
# The XML parsers' memory follows the number of tags and attributes. A filled cell has about seven.
_MAX_MARKS_IN_XLSX, _MAX_MARKS_IN_ODS = 2_000_000, 1_200_000
_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"
_TOO_LARGE = "this workbook is too large once it is unpacked. Save the sheet as CSV."
_DATE = BadCell("it holds a date or a time, not a whole number.")
_UNCOMPUTED = BadCell("its formula has not been computed. Recalculate the workbook, and save it.")
_LOCAL_DATE_FORMATS = {*range(27, 37), *range(50, 59)}  # openpyxl takes these for numbers

Area = tuple[int, int, int, int]  # the top, left, bottom and right, as the ends of slices


@dataclass
class WorkbookSheet:
    """It stores only the filled cells, so a distant one costs nothing."""

    name: str
    is_hidden: bool
    filled: list[tuple[Area, str]] = field(default_factory=list)
    merged: list[Area] = field(default_factory=list)


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", _OLD_OR_LOCKED))


def read_sheets(data: bytes) -> list[WorkbookSheet]:
    if data.startswith(_OLD_OR_LOCKED):
        raise InputError("this is an old .xls file, or it has a password. Save it as .xlsx or CSV.")
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and other parts that we ignore
            archive = zipfile.ZipFile(io.BytesIO(data))
            if "xl/workbook.xml" in archive.namelist():
                return list(_xlsx_sheets(_measured(archive, _MAX_MARKS_IN_XLSX)))
            if "content.xml" in archive.namelist():
                return list(_ods_sheets(_measured(archive, _MAX_MARKS_IN_ODS)))
    except InputError:
        raise
    except ImportError as error:
        raise InputError(f"reading it needs {error.name}. Save the sheet as CSV.") from None
    except Exception as error:  # the libraries raise errors of every kind at a damaged file
        raise InputError("this workbook is damaged or cut short. Save the sheet as CSV.") from error
    raise InputError("this archive is not an .xlsx or .ods workbook. Save the sheet as CSV.")


def parse_sheets(sheets: list[WorkbookSheet], options: ReadOptions, notes: list[str]) -> Array:
    if len(sheets) > _MAX_SHEETS:
        raise InputError(f"this workbook has over {_MAX_SHEETS} sheets. Save the sheet as CSV.")
    sheet = _chosen(sheets, options.sheet, notes)
    try:
        return _grid_in(sheet, options, notes)
    except InputError as error:
        if len(sheets) > 1:
            error.problem = f"sheet {sheet.name!r}: {error.problem}"
        raise


def _chosen(sheets: list[WorkbookSheet], wanted: str | None, notes: list[str]) -> WorkbookSheet:
    if wanted is not None:
        by_name = {sheet.name: sheet for sheet in sheets}
        if wanted not in by_name:
            raise InputError(f"it has no sheet named {wanted!r}. It has {first_few(by_name)}.")
        return by_name[wanted]
    filled = [sheet for sheet in sheets if sheet.filled]
    numeric = [sheet for sheet in filled if not all(is_word(text) for _, text in sheet.filled)]
    candidates = [sheet for sheet in numeric if not sheet.is_hidden] or numeric
    if not candidates:
        raise InputError("it holds no numbers.")
    if len(candidates) > 1 or candidates[0].is_hidden:
        cause = "the sheets with numbers are hidden." if candidates[0].is_hidden else None
        choices = (Setting("sheet", sheet.name) for sheet in candidates)
        raise DoubtError(cause or "several of its sheets could hold the grid.", *choices)
    others = [sheet for sheet in filled if sheet is not candidates[0]]
    notes += left_out("hidden sheet", [sheet.name for sheet in others if sheet.is_hidden])
    notes += left_out("text-only sheet", [sheet.name for sheet in others if not sheet.is_hidden])
    return candidates[0]


def _grid_in(sheet: WorkbookSheet, options: ReadOptions, notes: list[str]) -> Array:
    height, width = (max((area[end] for area, _ in sheet.filled), default=0) for end in (2, 3))
    if height * width > MAX_SHEET_CELLS:
        raise InputError(
            f"its cells reach as far as {sheet_address(height - 1, width - 1)}, and the limit is "
            f"{MAX_SHEET_CELLS:,} cells from A1. Delete any stray cells, or save the sheet as CSV."
        )
    cells = np.full((height, width), "", object)
    for (top, left, bottom, right), text in sheet.filled:
        cells[top:bottom, left:right].fill(text)
    blank = ("",) * width
    rows = [tuple(row) if any(row) else blank for row in cells]
    block, names = find_values(rows, None, options, notes)
    top, left = block.rows[0], block.columns[0]
    bottom, right = block.rows[-1] + 1, block.columns[-1] + 1
    for merged in sheet.merged:
        if merged[0] < bottom and merged[1] < right and merged[2] > top and merged[3] > left:
            raise InputError(f"the cells {_name_of(merged)} are merged. Unmerge them.")
    if top or left:
        notes.append(f"Read the cells {_name_of((top, left, bottom, right))}.")
    return grid_of(block, names, options, notes)


def _name_of(area: Area) -> str:
    top, left, bottom, right = area
    return f"{sheet_address(top, left)}:{sheet_address(bottom - 1, right - 1)}"


def _number(number: float) -> str:
    if not abs(number) < 10**15:
        return BadCell(
            f"{number} may have been rounded, since a sheet keeps only 15 digits. "
            "Format the cell as text, and type it again."
        )
    if number != int(number):
        return BadCell(f"{number} is not a whole number, and fractions cannot be read here.")
    return str(int(number))


def _measured(archive: zipfile.ZipFile, most_marks: int) -> io.BytesIO:
    """A copy of the XML parts within our limits, whatever sizes the archive claims."""
    file, room = io.BytesIO(), _MAX_UNPACKED_BYTES
    with zipfile.ZipFile(file, "w") as copy:
        for member in archive.infolist():
            if not member.filename.endswith((".xml", ".rels", "mimetype")):
                continue
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("other methods unpack without a limit")
            part = archive.open(member).read(room + 1)
            room -= len(part)
            most_marks -= part.count(b"<") + part.count(b"=")
            if min(room, most_marks) < 0:
                raise InputError(_TOO_LARGE)
            if b"<!ENTITY" in part:
                raise ValueError("an entity can grow as it is parsed")
            if member.filename == "META-INF/manifest.xml" and b"encryption-data" in part:
                raise InputError("this workbook has a password. Save a copy without one.")
            copy.writestr(member.filename, part)
    return file


def _xlsx_sheets(file: io.BytesIO) -> Iterator[WorkbookSheet]:
    """Only read-only does openpyxl keep a merged range from becoming an object for each cell."""
    from openpyxl import load_workbook

    archive = zipfile.ZipFile(file)
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    paths = {link.get("Id"): re.sub("^(/?xl/)?", "xl/", link.attrib["Target"]) for link in links}
    entries = book.findall("{*}sheets/{*}sheet")
    parts = {
        entry.get("name"): paths[next(id for key, id in entry.items() if key.endswith("}id"))]
        for entry in entries
    }
    if len(set(parts.values())) < len(entries):
        raise ValueError("two sheets share their cells")
    # A program that cannot compute formulas stores 0 for each, and asks for this.
    awaits_computing = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book)
    visited = 0  # openpyxl fills in every row and cell that the file skips
    for page in load_workbook(file, read_only=True, data_only=True, keep_links=False).worksheets:
        sheet = WorkbookSheet(page.title, page.sheet_state != "visible")
        page.reset_dimensions()  # the stated ones may be wrong
        for cells in page.rows:
            if (visited := visited + 1 + len(cells)) > 4 * MAX_SHEET_CELLS:
                raise InputError(_TOO_LARGE)
            for cell in cells:
                if cell.value is not None and (text := _xlsx_text(cell)):
                    area = cell.row - 1, cell.column - 1, cell.row, cell.column
                    sheet.filled.append((area, text))
        _add_xlsx_layout(sheet, archive.read(parts[page.title]), awaits_computing)
        yield sheet


def _xlsx_text(cell: Any) -> str:
    if cell.data_type in ("e", "b"):
        return BadCell(f"it holds {str(cell.value).upper()}, not a whole number.")
    if isinstance(cell.value, str):
        return normalise(cell.value)
    is_date = cell.data_type == "d" or cell.style_array.numFmtId in _LOCAL_DATE_FORMATS
    return _DATE if is_date else _number(cell.value)


def _add_xlsx_layout(sheet: WorkbookSheet, xml: bytes, awaits_computing: bool) -> None:
    """What a read-only sheet does not tell: what is merged, and what is not yet computed."""
    from openpyxl.utils import range_boundaries

    def area(name: str) -> Area:
        left, top, right, bottom = range_boundaries(name)
        return top - 1, left - 1, bottom, right

    no_results = (None, "", "0") if awaits_computing else (None, "")
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag.endswith("}mergeCell"):
            sheet.merged.append(area(element.attrib["ref"]))
        elif element.tag.endswith("}row"):
            for cell in element.iterfind(f"*[{element.tag.removesuffix('row')}f]"):
                if cell.get("t") != "str" and cell.findtext("{*}v") in no_results:
                    sheet.filled.append((area(cell.attrib["r"]), _UNCOMPUTED))
            element.clear()


def _ods_sheets(file: io.BytesIO) -> Iterator[WorkbookSheet]:
    """A row or a cell may stand for a million like it, so this never expands them."""
    if IN_BROWSER:  # odfdo needs lxml, which is compiled, and would slow every visit
        raise InputError("this site cannot read .ods files, so save the sheet as CSV or .xlsx.")
    from odfdo import Document

    document = Document(file)
    if document.get_type() != "spreadsheet":
        raise InputError("this document is not a workbook. Save its table as CSV.")
    hidden = "//style:style[style:table-properties/@table:display='false']/@style:name"
    hidden_styles = set(map(str, document.content.root.xpath(hidden)))
    for table in document.body.get_elements("table:table"):
        name, style = map(table.get_attribute_string, ("table:name", "table:style-name"))
        sheet = WorkbookSheet(name or "", style in hidden_styles)
        # A chart keeps a table of its own, within a frame.
        own_rows = "descendant::table:table-row[not(ancestor::draw:frame)]"
        for rows, row in _repeated(table, own_rows, "rows"):
            for columns, cell in _repeated(row, "table:table-cell|table:covered-table-cell"):
                top, left = rows.start, columns.start
                # A covered cell may keep a value that nobody sees.
                if cell.tag == "table:table-cell" and (text := _ods_text(cell)):
                    sheet.filled.append(((top, left, rows.stop, columns.stop), text))
                height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
                if height * width > 1:
                    sheet.merged.append((top, left, top + height, left + width))
        yield sheet


def _repeated(parent: Any, path: str, lines: str = "columns") -> Iterator[tuple[range, Any]]:
    """Each element, with the rows or the columns that it stands for."""
    span = range(0)
    for element in parent.get_elements(path):
        span = range(span.stop, span.stop + _count(element, f"{lines}-repeated"))
        yield span, element


def _count(element: Any, what: str) -> int:
    count = int(element.get_attribute_string(f"table:number-{what}") or 1)
    if not 0 < count < 2**31:
        raise ValueError("no sheet has such a size")
    return count


def _ods_text(cell: Any) -> str:
    given = cell.get_attribute_string
    kind, has_formula = given("office:value-type"), given("table:formula") is not None
    is_number = kind in ("float", "percentage", "currency")
    if is_number and not has_formula:
        return _number(float(given("office:value")))
    if kind in ("date", "time"):
        return _DATE
    paragraphs = cell.get_elements("text:p")
    shown = "\n".join("".join(line.xpath("descendant::text()")) for line in paragraphs)
    # LibreOffice may store an error or a truth value as a number.
    if kind == "boolean" or (has_formula and re.match("#|Err:|TRUE$|FALSE$", shown)):
        what = shown or str(given("office:boolean-value")).upper()
        return BadCell(f"it holds {what}, not a whole number.")
    if is_number or (has_formula and kind is None and not paragraphs):
        return _number(float(given("office:value"))) if given("office:value") else _UNCOMPUTED
    return normalise(given("office:string-value") or shown)
