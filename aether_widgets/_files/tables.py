"""Tables and grids as text, and as CSV."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import digits, grouped
from aether_widgets._base.text import text_table
from aether_widgets._base.version import __version__
from aether_widgets._engine.storage.cells import Point
from aether_widgets._engine.storage.integers import Array, exact_array, is_real
from aether_widgets._files.disk import FilePath, write_text

_ROWS_AT_EACH_END = 12
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]\d+)?")
_FLOATS = float, np.floating


class Table(dict[str, Array]):
    """A dict of equally long arrays, as `pandas.DataFrame` and Matplotlib's `data=` take it."""

    _rule: str | None = None
    _settings: tuple[str, ...] = ()  # the columns in which the repeats of a sweep agree

    def _made_by(self, rule: str, settings: Iterable[str] = ()) -> Self:
        self._rule, self._settings = rule, tuple(settings)
        return self

    def means(self, *by: str) -> "Table":
        """A row for each different setting of a sweep, or for each value of the columns named.

        Each other column of numbers has its mean, and beside it the standard error of that, as in
        `burnt` and `burnt_error`. `repeats` says how many rows each is from.
        """
        by = by or self._settings
        if not by or not all(isinstance(name, str) and name in self for name in by):
            raise InputError(f"Name the columns to group the rows by. There are {', '.join(self)}.")
        columns = {name: np.array(column, object).tolist() for name, column in self.items()}
        groups: dict[tuple[Any, ...], list[int]] = {}
        for row, setting in enumerate(zip(*(columns[name] for name in by), strict=True)):
            groups.setdefault(setting, []).append(row)
        means = table_of([*by, "repeats"], [(*key, len(rows)) for key, rows in groups.items()])
        for name, column in columns.items():
            is_numeric = all(isinstance(item, Real | np.bool | None) for item in column)
            if is_numeric and name not in (*by, "random_seed"):
                found = [_mean_and_error([column[row] for row in rows]) for rows in groups.values()]
                means[name], means[f"{name}_error"] = np.array(found, float).reshape(-1, 2).T
        return means._made_by(self._rule) if self._rule else means

    def to_csv(self, path: FilePath) -> None:
        """The last two columns say which rule made the table, and which version of this package."""
        about = {"rule": self._rule, "version": __version__}
        about = {name: text for name, text in about.items() if self._rule and name not in self}
        rows = ([*row, *map(str, about.values())] for row in self._rows())
        write_text(path, csv_text([[*self, *about], *rows]))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, dict):
            return NotImplemented
        return self.keys() == other.keys() and all(np.array_equal(self[k], other[k]) for k in self)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __repr__(self) -> str:
        rows = self._rows()
        if len(rows) > 2 * _ROWS_AT_EACH_END + 1:
            rows[_ROWS_AT_EACH_END:-_ROWS_AT_EACH_END] = [["..."] * len(self)]
        return "\n".join(text_table([list(self), *rows]))

    def _rows(self) -> list[list[str]]:
        columns = (np.array(column, object).tolist() for column in self.values())
        return [list(map(_as_text, row)) for row in zip(*columns, strict=True)]


def _mean_and_error(items: list[Any]) -> tuple[float, float]:
    """Of those that are not None. Too few give NaN."""
    numbers = np.array([item for item in items if item is not None], float)
    error = numbers.std(ddof=1) / math.sqrt(len(numbers)) if len(numbers) > 1 else math.nan
    return numbers.mean() if len(numbers) else math.nan, error


def table_of(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> Table:
    return Table({name: _column([row[i] for row in rows]) for i, name in enumerate(names)})


def _column(items: list[Any]) -> Array:
    """A column that mixes kinds, or has None where a seed failed, keeps each item as it is."""
    kinds = set(map(type, items))
    if kinds and (kinds <= {bool, np.bool} or all(issubclass(kind, _FLOATS) for kind in kinds)):
        return np.array(items)
    if all(issubclass(kind, Integral) for kind in kinds):
        return exact_array(list(map(int, items)))
    return np.fromiter(items, object)


def _as_text(item: Any) -> str:
    if item is None:
        return ""
    return digits(item) if isinstance(item, int) else str(item)


def csv_text(rows: Iterable[Iterable[str]]) -> str:
    file = io.StringIO()
    csv.writer(file, lineterminator="\n").writerows(map(_not_a_formula, row) for row in rows)
    return file.getvalue()


def _not_a_formula(text: str) -> str:
    """Text stays text, even if a spreadsheet would otherwise run it."""
    is_formula = text.startswith(("=", "+", "-", "@", "\t", "\r")) and not _NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text


def boxed_table(values: Array, corner: Point) -> str:
    """Zeros are blank. Beyond two dimensions there is one table for each layer."""
    write = grouped if is_real(values) else digits
    texts = [write(value) if value else "" for value in values.ravel().tolist()]
    width = max(2, *map(len, texts))
    cells = np.array([f" {text:>{width}} " for text in texts], object).reshape(values.shape)
    if values.ndim <= 2:
        return _table(np.atleast_2d(cells), width)
    layers = []
    for index in np.ndindex(values.shape[:-2]):
        place = ", ".join(f"x{axis + 1} = {corner[axis] + i}" for axis, i in enumerate(index))
        layers.append(f"{place}\n{_table(cells[index], width)}")
    return "\n\n".join(layers)


def _table(cells: Array, width: int) -> str:
    line = "+" + ("-" * (width + 2) + "+") * cells.shape[1]
    return "\n".join([line, *(f"|{'|'.join(row)}|\n{line}" for row in cells)])
