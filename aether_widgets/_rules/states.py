"""What a rule's cells may hold, and how that is read from a count, names, or names with colours."""

from collections.abc import Iterable, Mapping, Set
from typing import Any, NamedTuple

from aether_widgets._base.arguments import as_integer, listed
from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import describe, grouped

_MOST_NAMED = 256
_TAKEN = ("step", "total", "peak", "width", "changed")  # a state's name becomes a column


class States(NamedTuple):
    """A cell holds a number from 0 to `size` - 1, or any integer if `size` is None."""

    size: int | None = None
    names: tuple[str, ...] = ()
    colours: tuple[str, ...] = ()
    are_bits: bool = False  # as under Life, where people say 0 and 1 and add them up

    def allows(self, value: int) -> bool:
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

    def word_for(self, value: int) -> str:
        """What a sentence calls the state."""
        return self.names[value] if self.are_told_by_name else grouped(value)

    def number_of(self, name: str) -> int:
        if name not in self.names:
            raise InputError(f"No state is called {describe(name)} here. Use its number.")
        return self.names.index(name)

    @property
    def as_argument(self) -> int | list[str] | dict[str, str] | None:
        """The inverse of `read_states`."""
        if self.colours:
            return dict(zip(self.names, self.colours, strict=True))
        return list(self.names) or self.size


def read_states(states: Any) -> States:
    if states is None:
        return States()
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
            raise InputError(f"Each state's name must be a word, not {describe(name)}.")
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
