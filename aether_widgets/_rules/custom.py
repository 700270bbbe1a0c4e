"""A user's own rule: the `Definition` that they give, and how a `Rule` is made from it."""

import inspect
import keyword
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from aether_widgets._base.arguments import require_choice
from aether_widgets._base.errors import InputError, RuleError
from aether_widgets._base.numbers import describe
from aether_widgets._rules.answers import RuleFunction
from aether_widgets._rules.frozen import Copies, FrozenFunction, has_fingerprint
from aether_widgets._rules.neighbourhood import MOORE, VON_NEUMANN, Lattice, Offset, read_lattice
from aether_widgets._rules.parameters import parameters_of
from aether_widgets._rules.rule import NextStateRule, Rule, SharingRule
from aether_widgets._rules.states import States, read_fields
from aether_widgets._rules.watched_function import WatchedFunction
from aether_widgets._rules.whole_grid import GridFunction, WholeGridRule

GivenStates = int | Iterable[str] | type[int] | type[float]


@dataclass(frozen=True, repr=False)
class Definition(ABC):
    """A function, with all that its author said about it. Calling this calls the function."""

    function: RuleFunction

    @abstractmethod
    def rule_that_calls(self, copies: Copies, **about: Any) -> Rule:
        """A rule of this definition's kind. `about` has its name, and other fields of `Rule`."""

    @abstractmethod
    def as_code(self, function: str, module: str = "aw.") -> str:
        """The Python that makes this definition, from a function with that name."""

    @property
    def as_given(self) -> RuleFunction:
        return self

    @property
    def name(self) -> str:
        return str(getattr(self.function, "__name__", type(self.function).__name__))

    @property
    def reach(self) -> str:
        """Its neighbours, as the fingerprint in a saved run spells them."""
        return MOORE

    def rule(self) -> Rule:
        """Freezes the function as it is at this moment."""
        variables = _variable_of(self.as_given, self), _variable_of(self.function, self)
        own = OwnRule(self, FrozenFunction.of(self.function), *variables)
        return self.rule_that_calls(own.frozen, name=self.name, title=self.name, own=own)

    def __call__(self, *arguments: Any, **params: Any) -> Any:
        return self.function(*arguments, **params)

    def __repr__(self) -> str:
        return self.as_code(self.name, module="")


class Sharing(Definition):
    """A bare function says what a cell gives."""

    @property
    def as_given(self) -> RuleFunction:
        return self.function

    @property
    def reach(self) -> str:
        return VON_NEUMANN

    def rule_that_calls(self, copies: Copies, **about: Any) -> Rule:
        logic = WatchedFunction(copies, None, Lattice())
        return SharingRule(logic=logic, parameters=parameters_of(self.function), **about)

    def as_code(self, function: str, module: str = "aw.") -> str:
        return function


@dataclass(frozen=True, repr=False)
class NextState(Definition):
    """What `next_state` returns."""

    lattice: Lattice
    states: States
    order: str | None = None

    @property
    def reach(self) -> str:
        radius = f" radius {self.lattice.radius}" if self.lattice.radius > 1 else ""
        return self.lattice.as_text + radius + (f" {self.order}" if self.order else "")

    def rule_that_calls(self, copies: Copies, **about: Any) -> Rule:
        return NextStateRule(
            logic=WatchedFunction(copies, self.states, self.lattice),
            lattice=self.lattice,
            dims=self.lattice.dims,
            takes_turns=self.order is not None,
            states=self.states,
            parameters=parameters_of(self.function),
            **about,
        )

    def as_code(self, function: str, module: str = "aw.") -> str:
        options = f"neighbourhood={self.lattice.as_argument!r}{_states_as_code(self.states)}"
        options += f", radius={self.lattice.radius}" * (self.lattice.radius > 1)
        options += f", order={self.order!r}" * bool(self.order)
        return f"{module}next_state({function}, {options})"


@dataclass(frozen=True, repr=False)
class WholeGrid(Definition):
    """What `whole_grid` returns."""

    states: States

    def rule_that_calls(self, copies: Copies, **about: Any) -> Rule:
        return WholeGridRule(
            function=GridFunction(copies, self.states, {}),
            states=self.states,
            parameters=parameters_of(self.function),
            **about,
        )

    def as_code(self, function: str, module: str = "aw.") -> str:
        return f"{module}whole_grid({function}{_states_as_code(self.states)})"


def next_state(
    function: RuleFunction,
    neighbourhood: str | Iterable[Offset] = MOORE,
    *,
    states: GivenStates | None = None,
    fields: Mapping[str, GivenStates] | None = None,
    radius: int = 1,
    order: str | None = None,
) -> NextState:
    """A rule in which `function(value, neighbours)` returns the cell's next value.

    `neighbourhood` is "moore" (8 neighbours in 2D, row by row), "von-neumann" (up, down, left,
    right), "hexagonal" (6, row by row) or a list of offsets. With a `radius` above 1 the neighbours
    reach that far, and come row by row.

    `states` is a count, a list of names, or a dict of names and colours. They are numbered from 0.
    `states=float` makes a cell a real number. `fields` gives it several numbers, each with states
    of its own: the function reads `cell.u` or `neighbour.u`, and returns a tuple.

    With `order="random"` the cells act one at a time, and each sees what the earlier ones did.
    """
    function = _checked_function(function, "value, neighbours")
    require_choice(order, "order", (None, "random"))
    lattice = read_lattice(neighbourhood, radius)
    return NextState(function, lattice, read_fields(fields, states), order)


def whole_grid(
    step: RuleFunction,
    *,
    states: GivenStates | None = None,
    fields: Mapping[str, GivenStates] | None = None,
) -> WholeGrid:
    """A rule in which `step(cells, rng)` returns the next array of a finite grid.

    It may change `cells`, which is its own copy. `rng` is a `numpy.random.Generator`, and is all
    that it may draw from. It may change nothing else. `states` and `fields` are as for
    `next_state`. With fields it reads arrays such as `cells.u`, and returns a tuple of arrays.
    """
    return WholeGrid(_checked_function(step, "cells, rng"), read_fields(fields, states))


def definition_of(given: RuleFunction) -> Definition:
    """What `next_state` or `whole_grid` returned, or else a sharing rule's function."""
    if isinstance(given, Definition):
        return given
    return Sharing(_checked_function(given, "value, neighbours"))


@dataclass(frozen=True, eq=False)
class OwnRule:
    """The definition that a rule was made from, and its function as that was at the time."""

    definition: Definition
    frozen: FrozenFunction
    variable: str | None = None  # the user's, that held the whole definition
    variable_of_function: str | None = None

    @property
    def fingerprint(self) -> str:
        """For saved runs. The same function is another rule with other neighbours."""
        states = getattr(self.definition, "states", States())
        holds = "" if states.is_one_integer else f" {[p.is_real for p in states.parts]}"
        return f"{self.definition.reach}{holds} {self.frozen.fingerprint}"

    @property
    def function_name(self) -> str:
        """What to call the function in a line of Python."""
        name = self.variable_of_function or self.definition.name
        return name if name.isidentifier() and not keyword.iskeyword(name) else "my_rule"

    def as_code(self) -> str:
        return self.definition.as_code(self.function_name)

    def newer_version(self) -> Definition | None:
        """What the user's variables define now, if that is another rule.

        A variable that has been given a new definition brings the whole of that. Otherwise the
        definition stands, and only its function may have been defined again.
        """
        latest, variables = self.definition, _variables_around(self.definition)
        whole, function = variables.get(self.variable), variables.get(self.variable_of_function)
        if isinstance(whole, Definition) and whole is not latest:
            latest = whole
        elif isinstance(function, Definition):  # as after `fire = next_state(fire)`
            latest = function
        elif callable(function):
            latest = replace(latest, function=function)
        has_same_settings = replace(latest, function=self.definition.function) == self.definition
        is_same = has_same_settings and has_fingerprint(latest.function, self.frozen.fingerprint)
        return None if is_same else latest

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the copy, since the user's function may have moved on."""
        return self._received, (replace(self.definition, function=_not_sent), self.frozen)

    @classmethod
    def _received(cls, definition: Definition, frozen: FrozenFunction) -> Self:
        return cls(replace(definition, function=frozen.thaw()), frozen)


def newer_version(rule: Rule) -> Definition | None:
    return rule.own.newer_version() if rule.own else None


def _not_sent() -> None:
    """Stands in for a user's function, which plain `pickle` may be unable to send."""


def _variables_around(definition: Definition) -> dict[Any, Any]:
    """Those of the notebook or the script, and of the file that holds the function."""
    beside_function = getattr(inspect.unwrap(definition.function), "__globals__", {})
    return {**getattr(sys.modules.get("__main__"), "__dict__", {}), **beside_function}


def _variable_of(held: object, definition: Definition) -> str | None:
    """The variable that holds it: the one named in the function's `def`, or else any."""
    variables = _variables_around(definition)
    names = [definition.name, *(name for name in variables if not name.startswith("_"))]
    return next((name for name in names if variables.get(name) is held), None)


def _states_as_code(states: States) -> str:
    argument = "fields" if states.fields else "states"
    return "" if states == States() else f", {argument}={states.as_code}"


def _checked_function(function: Any, arguments: str) -> RuleFunction:
    """Refuses what cannot be called with two arguments. Of a definition, it gives the function."""
    if isinstance(function, Definition):
        return function.function
    if not callable(function):
        raise InputError(f"Pass your function itself, without brackets, not {describe(function)}.")
    try:
        inspect.signature(function).bind(0, [])
    except TypeError:
        name = Sharing(function).name
        opening = f"lambda {arguments}:" if name == "<lambda>" else f"def {name}({arguments}):"
        raise RuleError(
            f"A rule takes two arguments, and any others need defaults. Begin yours with: {opening}"
        ) from None
    except ValueError:
        pass  # compiled functions may have no signature to read
    checked: RuleFunction = function
    return checked
