"""A seed that is a function, `forest(rng, density=0.5)`, and makes a start for each run."""

import inspect
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import describe
from aether_widgets._rules.complaints import failing_line
from aether_widgets._rules.dice import states_of
from aether_widgets._rules.frozen import FrozenFunction
from aether_widgets._rules.parameters import Parameter, changed_values, parameters_of, values_of
from aether_widgets._rules.rule import Rule


@dataclass(frozen=True)
class SeedFunction:
    """Like a rule, it is copied with all that it reads."""

    name: str
    frozen: FrozenFunction
    parameters: tuple[Parameter, ...]
    has_drawn: bool = field(default=False, compare=False)  # from `rng`, when it was last called

    @classmethod
    def of(cls, given: Any) -> "SeedFunction | None":
        """None for any other kind of seed."""
        if isinstance(given, SeedFunction) or not callable(given):
            return given if isinstance(given, SeedFunction) else None
        name = str(getattr(given, "__name__", type(given).__name__))
        try:
            [first] = inspect.signature(given).bind(None).arguments
        except (TypeError, ValueError):
            first = None
        if first is None or first in values_of(parameters_of(given, given=0)):
            raise InputError(
                "A function for the seed first takes `rng`, and any others need defaults. Begin "
                f"yours with: def {name if name.isidentifier() else 'start'}(rng):"
            )
        return cls(name, FrozenFunction.of(given), parameters_of(given, given=1))

    def called(self, parameters: tuple[Parameter, ...], random_seed: int) -> tuple[Self, Any]:
        """Itself with the values of those of the parameters that it has, and what it returns."""
        names = [each.name for each in self.parameters]
        own = tuple(each for each in parameters if each.name in names)
        function, rng = self.frozen.thaw(), np.random.default_rng(random_seed)
        unused, dice = rng.bit_generator.state, states_of()
        try:
            seed = function(rng, **changed_values(own))
        except Exception as error:
            line = failing_line(function, error)
            raise InputError(f"{self.name} raised {type(error).__name__}: {error}{line}") from error
        if states_of() != dice:
            raise InputError(
                f"{self.name} draws from `random` or `numpy.random`. Draw only from `rng`, its "
                "first argument, so that the run can be repeated."
            )
        if seed is None or callable(seed):
            raise InputError(f"{self.name} must return the cells, not {describe(seed)}.")
        return replace(self, parameters=own, has_drawn=rng.bit_generator.state != unused), seed


def parameters_with(rule: Rule, maker: SeedFunction | None) -> tuple[Parameter, ...]:
    """The rule's, and then the function's. One that both have is one parameter."""
    found = {each.name: each for each in rule.parameters}
    for each in maker.parameters if maker else ():
        if found.setdefault(each.name, each).default != each.default:
            raise InputError(
                f"The rule and the seed both have a parameter {each.name}, with different "
                "defaults. Give it the same default in both, or rename one."
            )
    return tuple(found.values())
