"""Reads OpenDocument workbooks with odfdo.

A row or a cell may stand for a million like it, so this walks the elements and never expands them.
"""

from io import BytesIO

from odfdo import Document, Element

from aether_widgets._files.reading.sheets import Area, Sheet

_CELLS = ("table:table-cell", "table:covered-table-cell")
_NUMBERS = ("float", "percentage", "currency")
_HIDDEN_STYLES = "//style:style[style:table-properties/@table:display='false']/@style:name"


def read_ods(file: BytesIO) -> list[Sheet]:
    document = Document(file)
    hidden_styles = set(map(str, document.content.root.xpath(_HIDDEN_STYLES)))
    sheets = []
    for table in document.body.get_elements("table:table"):
        name, style = map(table.get_attribute_string, ("table:name", "table:style-name"))
        sheets.append(Sheet(name or "", is_hidden=style in hidden_styles))
        _fill(sheets[-1], table)
    return sheets


def _fill(sheet: Sheet, table: Element) -> None:
    columns = rows = range(0)
    for element in table.get_elements("descendant::table:table-column"):
        columns = _following(columns, _count(element, "columns-repeated"))
        if _is_hidden(element):
            sheet.hidden_columns.append(columns)
    # A chart keeps a table of its own, within a shape.
    for row in table.get_elements("descendant::table:table-row[not(ancestor::draw:frame)]"):
        rows, columns = _following(rows, _count(row, "rows-repeated")), range(0)
        if _is_hidden(row):
            sheet.hidden_rows.append(rows)
        for cell in row.children:
            if cell.tag not in _CELLS:
                continue
            columns = _following(columns, _count(cell, "columns-repeated"))
            top, left = rows.start, columns.start
            if cell.tag == "table:table-cell":  # a covered cell may keep a value that nobody sees
                sheet.put(top, left, _code(sheet, cell), len(rows), len(columns))
            height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if height * width > 1:
                sheet.merged.append(Area(range(top, top + height), range(left, left + width)))


def _following(lines: range, count: int) -> range:
    return range(lines.stop, lines.stop + count)


def _count(element: Element, what: str) -> int:
    return int(element.get_attribute_string(f"table:number-{what}") or 1)


def _is_hidden(line: Element) -> bool:
    return line.get_attribute_string("table:visibility") in ("collapse", "filter")


def _code(sheet: Sheet, cell: Element) -> int:
    kind = cell.get_attribute_string("office:value-type")
    has_formula = cell.get_attribute_string("table:formula") is not None
    if kind in _NUMBERS and not has_formula:
        return sheet.number(float(cell.get_attribute_string("office:value") or ""))
    paragraphs = cell.get_elements("text:p")
    shown = "\n".join("".join(map(str, line.xpath("descendant::text()"))) for line in paragraphs)
    if has_formula and shown.startswith(("#", "Err:")):
        return sheet.unusable(f"the error {shown}")
    if has_formula and shown in ("TRUE", "FALSE"):  # LibreOffice may store these as numbers
        return sheet.unusable(shown)
    if kind in _NUMBERS:
        stored = cell.get_attribute_string("office:value")
        return sheet.number(float(stored)) if stored else sheet.uncomputed()
    if kind in ("date", "time"):
        return sheet.unusable("a date or a time")
    if kind == "boolean":
        return sheet.unusable(str(cell.get_attribute_string("office:boolean-value")).upper())
    if has_formula and kind is None and not paragraphs:
        return sheet.uncomputed()
    return sheet.text(cell.get_attribute_string("office:string-value") or shown)
