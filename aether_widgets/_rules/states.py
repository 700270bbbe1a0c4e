"""What a rule's cells may hold: an integer, one of some states, a real, or several of those."""

import keyword
from collections import namedtuple
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache
from typing import Any, NamedTuple

from aether_widgets._base.arguments import as_integer, listed
from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import describe, grouped

_MOST_NAMED, _MOST_FIELDS = 256, 16
_TAKEN = ("step", "total", "peak", "width", "changed")  # a state's name becomes a column
# A field's name becomes a view, and an attribute of a tuple.
_TAKEN_FROM_FIELDS = ("value", "change", "change2", "modulo", "gave", "turn", "odometer")


class States(NamedTuple):
    """A cell holds a number from 0 to `size` - 1, or any integer if `size` is None.

    Or else it `is_real`, or has `fields`, each of which has states of its own.
    """

    size: int | None = None
    names: tuple[str, ...] = ()
    colours: tuple[str, ...] = ()
    are_bits: bool = False  # as under Life, where people say 0 and 1 and add them up
    is_real: bool = False
    fields: tuple[tuple[str, Any], ...] = ()

    @property
    def is_one_integer(self) -> bool:
        return not (self.is_real or self.fields)

    @property
    def has_reals(self) -> bool:
        return any(part.is_real for part in self.parts)

    @property
    def field_names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.fields)

    @property
    def parts(self) -> tuple["States", ...]:
        """The states of each number that a cell holds."""
        return tuple(states for _, states in self.fields) or (self,)

    def part(self, field: str | None = None) -> "States":
        """Those of one field: the first, unless another is named."""
        return self.parts[self.field_names.index(field) if field else 0]

    def numbers_in(self, cell: Any) -> tuple[Any, ...]:
        return cell if self.fields else (cell,)

    def cells_of(self, numbers: Sequence[Any]) -> tuple[Any, ...]:
        """Cells as a function gets them, from the numbers of one cell after another."""
        if not self.fields:
            return tuple(numbers)
        each = zip(*[iter(numbers)] * len(self.fields), strict=True)
        return tuple(map(cell_type(self.field_names)._make, each))

    def allows(self, value: int | float) -> bool:
        return self.size is None or 0 <= value < self.size

    @property
    def limits_in_words(self) -> str:
        last = (self.size or 0) - 1
        return "A cell must be 0 or 1." if last == 1 else f"A cell must be from 0 to {last}."

    @property
    def are_told_by_name(self) -> bool:
        return bool(self.names) and not self.are_bits

    def label_of(self, value: int) -> str:
        """The state's name in a legend or a menu, or its number if it has none."""
        return self.names[value] if self.names else grouped(value)

    def word_for(self, value: Any) -> str:
        """What a sentence calls it."""
        if self.fields:
            parts = zip(self.fields, value, strict=True)
            return ", ".join(f"{name} {part.word_for(number)}" for (name, part), number in parts)
        return self.names[value] if self.are_told_by_name else grouped(value)

    def number_of(self, name: str) -> int:
        if name not in self.names:
            raise InputError(f"No state is called {describe(name)} here. Use its number.")
        return self.names.index(name)

    @property
    def as_code(self) -> str:
        """The inverse of `read_states`, or of `read_fields`."""
        if self.fields:
            return f"{{{', '.join(f'{name!r}: {part.as_code}' for name, part in self.fields)}}}"
        if self.colours:
            return repr(dict(zip(self.names, self.colours, strict=True)))
        return "float" if self.is_real else str(list(self.names) or self.size or "int")


@cache
def cell_type(names: tuple[str, ...]) -> Any:
    """A named tuple, which another process can make again from the names."""
    remade = {"__slots__": (), "__reduce__": lambda cell: (_cell, (names, tuple(cell)))}
    return type("Cell", (namedtuple("Cell", names),), remade)


def _cell(names: tuple[str, ...], numbers: tuple[Any, ...]) -> Any:
    return cell_type(names)._make(numbers)


def read_fields(fields: Any, states: Any) -> States:
    """From the two arguments of a model, of which at most one may be given."""
    if fields is None:
        return read_states(states)
    if states is not None:
        raise InputError("Give states or fields, not both. Each field has states of its own.")
    if not isinstance(fields, Mapping) or not 0 < len(fields) <= _MOST_FIELDS:
        raise InputError(
            f'fields must be a dict like {{"u": float, "ant": ["none", "up"]}} with 1 to '
            f"{_MOST_FIELDS} entries, not {describe(fields)}."
        )
    for name in fields:
        is_a_word = isinstance(name, str) and name.isidentifier() and not keyword.iskeyword(name)
        if not is_a_word or name.startswith("_"):
            raise InputError(f"A field's name must suit `cell.name`, and not be {describe(name)}.")
        if name in (*_TAKEN, *_TAKEN_FROM_FIELDS):
            raise InputError(f"A view or a table has its own {name!r}. Rename that field.")
    return States(fields=tuple((name, read_states(each)) for name, each in fields.items()))


def read_states(states: Any) -> States:
    if states is None or states is int or states is float:
        return States(is_real=states is float)
    if isinstance(states, str | Set):
        raise InputError(
            'states must be a count, a list of names, or a dict like {"empty": "black", "tree": '
            f'"green"}}, not {describe(states)}.'
        )
    if not isinstance(states, Iterable):
        return States(as_integer(states, "states", 2))
    names = tuple(listed(states, "states", _MOST_NAMED))
    for name in names:
        if not isinstance(name, str) or not name.strip() or not name.isprintable():
            raise InputError(
                f"States are numbered from 0, and a name must be a word, not {describe(name)}."
            )
        if names.count(name) > 1:
            raise InputError(f"Two states have the name {name!r}.")
        if name in _TAKEN:
            raise InputError(
                f"Tables have their own column {name!r}. Give that state another name."
            )
    colours = tuple(map(_as_colour, names, states.values())) if isinstance(states, Mapping) else ()
    return States(as_integer(len(names), "The number of states", 2), names, colours)


def _as_colour(name: str, colour: Any) -> str:
    from matplotlib.colors import to_hex  # slow to import, and most rules name no colour

    try:
        return to_hex(colour)
    except (ValueError, TypeError):
        raise InputError(
            f'The colour of {name!r} must be one that Matplotlib knows, such as "green" or '
            f'"#2e7d32", not {describe(colour)}.'
        ) from None
