"""Which cells are a cell's neighbours, in what order, and what they are called."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

from aether_widgets._base.arguments import as_integer, as_integers, listed
from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import cell_name, describe, parse_integer

Offset = tuple[int, ...]
MOORE, VON_NEUMANN, HEXAGONAL = NAMED = "moore", "von-neumann", "hexagonal"
_LARGEST_BLOCK, _FURTHEST_OFFSET = 1000, 499
_COMPASS = {
    (-1, -1): "up-left",
    (-1, 0): "up",
    (-1, 1): "up-right",
    (0, -1): "left",
    (0, 1): "right",
    (1, -1): "down-left",
    (1, 0): "down",
    (1, 1): "down-right",
    (-1,): "left",
    (1,): "right",
}
# Each row of hexagons is drawn half a cell further left than the one above.
_AS_HEXAGONS: dict[Offset, str] = {(-1, 0): "up-right", (1, 0): "down-left"}


@dataclass(frozen=True)
class Neighbourhood:
    """Where a cell's neighbours lie. A direction is a position in the list of `offsets`."""

    offsets: tuple[Offset, ...]
    is_hexagonal: bool = False

    def __len__(self) -> int:
        return len(self.offsets)

    @cached_property
    def reach(self) -> int:
        """The most that a neighbour lies along any one axis."""
        return max((abs(move) for offset in self.offsets for move in offset), default=0)

    @property
    def names(self) -> tuple[str, ...]:
        as_drawn = _AS_HEXAGONS if self.is_hexagonal else {}
        return tuple(as_drawn.get(offset) or _name_of(offset) for offset in self.offsets)

    @property
    def as_drawn(self) -> tuple[tuple[float, ...], ...]:
        """The offsets in a picture."""
        if not self.is_hexagonal:
            return self.offsets
        return tuple((row * math.sqrt(3) / 2, column - row / 2) for row, column in self.offsets)

    @property
    def is_checkered(self) -> bool:
        """Whether on a checkerboard every neighbour has the other colour."""
        return all(sum(offset) % 2 for offset in self.offsets)

    def opposite(self, direction: int) -> int:
        """The direction in which that neighbour sees the cell."""
        return self.offsets.index(tuple(-move for move in self.offsets[direction]))

    def axis_and_move(self, direction: int) -> tuple[int, int]:
        """For a neighbour that lies along one axis."""
        [found] = ((axis, move) for axis, move in enumerate(self.offsets[direction]) if move)
        return found

    def directions_of(self, move: int) -> list[int]:
        """Those of the neighbours that lie so far along an axis, in axis order."""
        return [way for way in range(len(self)) if self.axis_and_move(way)[1] == move]


class Lattice(NamedTuple):
    """The neighbours as a user gives them: by a name and a radius, or by their offsets."""

    given: str | tuple[Offset, ...] = VON_NEUMANN
    radius: int = 1

    @property
    def dims(self) -> int | None:
        """None if it suits any number."""
        if isinstance(self.given, str):
            return 2 if self.given == HEXAGONAL else None
        return len(self.given[0])

    @property
    def as_argument(self) -> str | list[Offset]:
        return self.given if isinstance(self.given, str) else list(self.given)

    @property
    def as_text(self) -> str:
        """For an address or a command line: a name, or such as "-1,0;1,0"."""
        if isinstance(self.given, str):
            return self.given
        return ";".join(",".join(map(str, offset)) for offset in self.given)

    @property
    def in_words(self) -> str:
        words = {MOORE: "Moore neighbours", HEXAGONAL: "hexagons", VON_NEUMANN: "four neighbours"}
        return words[self.given] if isinstance(self.given, str) else f"{len(self.given)} neighbours"

    def neighbours(self, dims: int) -> Neighbourhood:
        if not isinstance(self.given, str):
            return Neighbourhood(self.given)
        make = {MOORE: moore, VON_NEUMANN: von_neumann, HEXAGONAL: _hexagons}[self.given]
        return make(dims, self.radius)

    def order_in_words(self, count: int) -> str:
        """How so many neighbours are listed."""
        if self.radius > 1:
            return "row by row"
        in_each_dimension = map(self.neighbours, itertools.count(self.dims or 1))
        return ", ".join(next(found for found in in_each_dimension if len(found) >= count).names)


def read_lattice(given: Any, radius: Any = 1) -> Lattice:
    radius = as_integer(radius, "radius", 1)
    if isinstance(given, str) and given in NAMED:
        return Lattice(given, radius)
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(
            f"neighbourhood must be one of {', '.join(map(repr, NAMED))}, or a list of offsets "
            f"like [(0, -1), (0, 1)], not {describe(given)}."
        )
    offsets = tuple(
        as_integers(offset, "An offset", None, -_FURTHEST_OFFSET, _FURTHEST_OFFSET)
        for offset in listed(given, "neighbourhood", _LARGEST_BLOCK)
    )
    problems = {
        "needs at least one": not offsets,
        "takes no radius": radius > 1,
        "needs as many numbers in each": len(set(map(len, offsets))) > 1,
        "must leave out the cell itself": not all(map(any, offsets)),
        "must not have one twice": len(set(offsets)) < len(offsets),
    }
    if problem := next(filter(problems.get, problems), None):
        raise InputError(f"A list of offsets {problem}.")
    return Lattice(offsets)


def parse_neighbourhood(text: str) -> str | list[Offset]:
    """The inverse of `Lattice.as_text`."""
    if not any(map(str.isdigit, text)):
        return text
    return [tuple(map(parse_integer, offset.split(","))) for offset in text.split(";")]


@cache
def von_neumann(dims: int, radius: int = 1) -> Neighbourhood:
    """The cells within so many moves along the axes.

    The nearest come in axis order, minus before plus. With a wider radius they come row by row.
    """
    if radius > 1:
        block = moore(dims, radius).offsets
        return Neighbourhood(tuple(offset for offset in block if sum(map(abs, offset)) <= radius))
    return Neighbourhood(
        tuple(
            tuple(move if other == axis else 0 for other in range(dims))
            for axis in range(dims)
            for move in (-1, 1)
        )
    )


@cache
def moore(dims: int, radius: int = 1) -> Neighbourhood:
    """The block around a cell, row by row."""
    if (2 * radius + 1) ** dims > _LARGEST_BLOCK:
        raise InputError(
            f"A radius of {radius} in {dims}D spans more than {_LARGEST_BLOCK:,} cells, which is "
            "the limit. For a model that looks so far, use whole_grid."
        )
    block = itertools.product(range(-radius, radius + 1), repeat=dims)
    return Neighbourhood(tuple(offset for offset in block if any(offset)))


@cache
def _hexagons(dims: int, radius: int) -> Neighbourhood:
    """As Golly stores them: the block without its upper right and lower left corners."""
    block = moore(dims, radius).offsets
    return Neighbourhood(tuple(at for at in block if abs(at[0] - at[1]) <= radius), True)


def _name_of(offset: Offset) -> str:
    if max(map(abs, offset)) > 1:
        return cell_name(offset)
    moves = (f"{'+' if move > 0 else '-'}x{axis}" for axis, move in enumerate(offset, 1) if move)
    return _COMPASS.get(offset) or "".join(moves)
