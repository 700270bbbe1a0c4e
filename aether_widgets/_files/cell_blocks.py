"""What the readers of grids share: their options, their doubts, and cells as exact integers."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from aether_widgets._base.errors import InputError, Setting
from aether_widgets._base.numbers import parse_literal, plural
from aether_widgets._engine.storage.integers import Array

REMEMBERED = 1 << 16  # a grid repeats its cells, so recent ones are not worked out again
_ALL_PLAIN = re.compile(r"(?:-?[0-9]{1,18}+\n)++")
_WHOLE = re.compile(r"(-?[0-9]{1,18})(?:[.,]00?)?")
_THOUSANDS_OR_DECIMALS = re.compile(r"([+-]?[1-9]\d{0,2})([.,])(\d{3})")
_THOUSANDS_AND_DECIMALS = re.compile(
    r"(?P<whole>[+-]?[1-9]\d{0,2}(?P<mark>[., '])\d{3}(?:(?P=mark)\d{3})*+)"
    r"(?!(?P=mark))[.,](?P<decimals>\d++)"
)
_SURELY_DECIMALS = re.compile(r"-?(?:0|[1-9]\d{3,}+)([.,])000")
# Spreadsheets round with a capital E, %g to six digits, and %.2e leaves zeros at the end.
_POWER_FROM_R = re.compile(r"-?[1-9](\.\d{0,3}[1-9])?e\+?\d\d?")


class ReadOptions(NamedTuple):
    """The keywords of `read_grid`. None leaves the matter to the file."""

    header: bool | None = None
    index: bool | None = None  # type: ignore[assignment]
    sheet: str | None = None
    decimal: str | None = None
    layout: str | None = None
    blanks: str | None = None


class DoubtError(InputError):
    """The file can be read in several ways. Each remedy sets one of the `ReadOptions`."""


class BadCell(str):
    """A sheet's cell that can be no value. Its text says why."""


def left_out(noun: str, items: Sequence[str]) -> list[str]:
    """A note, if there are any items."""
    return [f"Left out {plural(len(items), noun)}: {first_few(items)}."] if items else []


def first_few(items: Iterable[str]) -> str:
    first = [repr(item if len(item) <= 60 else f"{item[:60]}...") for item in islice(items, 4)]
    return ", ".join(first[:3]) + (" and more" if first[3:] else "")


def sheet_address(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


def place_of(row: int, column: int, separator: str | None) -> str:
    """Only a sheet has no separator."""
    in_text = f"row {row + 1}, column {column + 1}"
    return in_text if separator else f"cell {sheet_address(row, column)}"


@dataclass(frozen=True)
class TextBlock:
    """A rectangle of texts, which knows the file's number for each of its rows and columns."""

    cells: Array
    rows: Array
    columns: Array
    separator: str | None

    def part(self, rows: slice | Array, columns: slice = slice(None)) -> "TextBlock":
        cells = self.cells[rows, columns]
        return replace(self, cells=cells, rows=self.rows[rows], columns=self.columns[columns])

    def place(self, row: int, column: int) -> str:
        return place_of(int(self.rows[row]), int(self.columns[column]), self.separator)

    @cached_property
    def is_filled(self) -> Array:
        return self.cells.astype(bool)

    @cached_property
    def writes_zeros(self) -> bool:
        return not {"0", "0.0", "0,0", "0.00", "0,00"}.isdisjoint(self.cells.flat)

    def integers(self, decimal: str | None) -> Array:
        text = "\n".join(self.cells.flat) + "\n"
        if _ALL_PLAIN.fullmatch(text) and text.count("\n") == self.cells.size:  # most large files
            return np.fromstring(text, np.int64, sep="\n").reshape(self.cells.shape)

        @lru_cache(REMEMBERED)
        def value_of(cell: str) -> int:
            try:
                return integer_of(cell, decimal, self.separator)
            except InputError as error:
                error.problem = (
                    f"{self.place(*np.argwhere(self.cells == cell)[0])}: {error.problem}"
                )
                raise

        try:
            values = np.fromiter(map(value_of, self.cells.flat), np.int64)
        except OverflowError:
            values = np.fromiter(map(value_of, self.cells.flat), object)
        except DoubtError:  # another cell may settle it: 0.000 and 1000.000 have no thousands
            if sure := next(filter(None, map(_SURELY_DECIMALS.fullmatch, self.cells.flat)), None):
                return self.integers(sure[1])
            raise
        return values.reshape(self.cells.shape)


def integer_of(cell: str, decimal: str | None, separator: str | None) -> int:
    if whole := _WHOLE.fullmatch(cell or "0"):
        return int(whole[1])
    if isinstance(cell, BadCell):
        raise InputError(str(cell))
    if parts := _THOUSANDS_OR_DECIMALS.fullmatch(cell):
        before, mark, after = parts.groups()
        if decimal is None and not mark == separator == ",":
            name, other = ("dot", ",") if mark == "." else ("comma", ".")
            raise DoubtError(
                f"{cell!r} is ambiguous: the {name} may mark thousands or decimals.",
                Setting("decimal", other, f"the {name} marks thousands"),
                Setting("decimal", mark, f"the {name} marks decimals"),
            )
        # The extra zero says that these are decimals.
        return parse_literal(f"{before}.{after}0" if mark == decimal else before + after, cell)
    if parts := _THOUSANDS_AND_DECIMALS.fullmatch(cell):
        plain = f"{parts['whole'].replace(parts['mark'], '')}.{parts['decimals']}"
    else:
        plain = cell.replace(",", ".") if cell.count(",") == 1 else cell
    value = parse_literal(plain, cell)
    if "e" in plain.lower() and value and _may_be_rounded(plain, value):
        raise InputError(f"{cell!r} may have been rounded. Write out all its digits.")
    return value


def _may_be_rounded(text: str, value: int) -> bool:
    """R writes 1e+06 only where that is exact, and shorter than the digits."""
    if _POWER_FROM_R.fullmatch(text) and len(text) < len(str(value)) and abs(value) < 10**15:
        return False
    written = len(Decimal(text.replace(" ", "")).as_tuple().digits)
    return written < len(str(abs(value))) or abs(value) >= 2**53
