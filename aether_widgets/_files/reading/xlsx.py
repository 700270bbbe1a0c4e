"""Reads Excel workbooks with openpyxl.

`load_workbook` makes an object for every cell of a merged range, however large, and when read-only
it says nothing of what is merged or hidden. So this uses the parser beneath both, and
`pyproject.toml` pins the minor version.
"""

import re
from typing import IO, Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser
from openpyxl.xml.constants import ARC_STYLE
from openpyxl.xml.functions import fromstring

from aether_widgets._files.reading.cells import BLANK
from aether_widgets._files.reading.sheets import Area, Sheet

_TRUE = ("1", "true")
# The formats that are dates in East Asian editions, which openpyxl does not list.
_EASTERN_DATES = {*range(27, 37), *range(50, 59)}


class _Parser(WorkSheetParser):  # type: ignore[misc]
    """Gives the stored value of a formula, and also says that there is a formula."""

    def parse_cell(self, element: Any) -> Any:
        return super().parse_cell(element) | {"has_formula": element.find(FORMULA_TAG) is not None}


def read_xlsx(file: IO[bytes]) -> list[Sheet]:
    reader = ExcelReader(file, read_only=True, data_only=True, keep_links=False)
    reader.read_manifest()
    reader.read_strings()
    reader.read_workbook()
    archive, entries = reader.archive, list(reader.parser.find_sheets())
    if len({link.target for _, link in entries}) < len(entries):
        raise ValueError("two sheets share their cells")
    dates = _date_styles(archive.read(ARC_STYLE)) if ARC_STYLE in reader.valid_files else set()
    # A program that cannot compute formulas stores 0 for each, and asks for this.
    settings = archive.read(reader.parser.workbook_part_name)
    awaits_computing = bool(re.search(rb'fullCalcOnLoad="(1|true)"', settings))
    sheets = []
    for entry, link in entries:
        if link.Type.endswith("/worksheet"):
            sheets.append(Sheet(entry.name, is_hidden=entry.state in ("hidden", "veryHidden")))
            with archive.open(link.target) as part:
                parser = _Parser(part, reader.shared_strings, data_only=True, date_formats=dates)
                _fill(sheets[-1], parser, awaits_computing)
    return sheets


def _date_styles(xml: bytes) -> set[int]:
    root = fromstring(xml)
    formats = BUILTIN_FORMATS | {
        int(entry.get("numFmtId")): entry.get("formatCode")
        for entry in root.iterfind("{*}numFmts/{*}numFmt")
    }
    dates = {number for number, code in formats.items() if is_date_format(code)}
    dates |= _EASTERN_DATES - formats.keys()
    styles = enumerate(root.iterfind("{*}cellXfs/{*}xf"))
    return {number for number, style in styles if int(style.get("numFmtId", 0)) in dates}


def _fill(sheet: Sheet, parser: _Parser, awaits_computing: bool) -> None:
    for _, cells in parser.parse():
        for cell in cells:
            sheet.put(cell["row"] - 1, cell["column"] - 1, _code(sheet, cell, awaits_computing))
    for number, row in parser.row_dimensions.items():
        if row.get("hidden") in _TRUE:
            sheet.hidden_rows.append(range(int(number) - 1, int(number)))
    for columns in parser.column_dimensions.values():
        if columns.get("hidden") in _TRUE:
            sheet.hidden_columns.append(range(int(columns["min"]) - 1, int(columns["max"])))
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        left, top, right, bottom = merged.bounds
        sheet.merged.append(Area(range(top - 1, bottom), range(left - 1, right)))


def _code(sheet: Sheet, cell: dict[str, Any], awaits_computing: bool) -> int:
    value, kind = cell["value"], cell["data_type"]
    if (
        cell["has_formula"]
        and kind != "str"
        and (value is None or (awaits_computing and not value))
    ):
        return sheet.uncomputed()
    if kind == "e":
        return sheet.unusable(f"the error {value}")
    if value is None:
        return BLANK
    if kind == "b":
        return sheet.unusable(str(value).upper())
    if kind == "d":
        return sheet.unusable("a date or a time")
    return sheet.number(value) if kind == "n" else sheet.text(value)
