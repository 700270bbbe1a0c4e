"""All that decides a run: its rule, its start and its random seed."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from aether_widgets._base.arguments import as_integer
from aether_widgets._base.errors import InputError
from aether_widgets._engine.seed_functions import SeedFunction, parameters_with
from aether_widgets._engine.seeds import read_cells
from aether_widgets._engine.starts import Seed, Space, Start
from aether_widgets._engine.storage.box import Box
from aether_widgets._engine.storage.cells import Cells, Point
from aether_widgets._engine.storage.integers import MEMORY_LIMIT, Array, is_real, parts_of
from aether_widgets._engine.storage.wedge import Wedge
from aether_widgets._rules.array_form import Stepping
from aether_widgets._rules.catalogue import find_rule
from aether_widgets._rules.neighbourhood import Lattice, Neighbourhood, read_lattice
from aether_widgets._rules.parameters import (
    Parameter,
    Value,
    changed_values,
    values_of,
    with_values,
)
from aether_widgets._rules.rule import Rule, RuleLike, require_endless


@dataclass(frozen=True, eq=False)
class Setup:
    """A run is a pure function of this. `make_setup` checks that its parts suit each other."""

    rule: Rule
    start: Start
    random_seed: int
    first_cells: Cells  # of step 0, as the engine stores them
    maker: SeedFunction | None = None  # that the start came from

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return parameters_with(self.rule, self.maker)

    @property
    def changed_params(self) -> dict[str, Value]:
        return changed_values(self.parameters)

    @property
    def has_random_start(self) -> bool:
        return bool(self.maker and self.maker.has_drawn)

    @property
    def seed(self) -> int | Array:
        return self.start.values

    @cached_property
    def seed_by_field(self) -> dict[str, Array]:
        return {name: np.asarray(self.seed)[name] for name in self.rule.states.field_names}

    @property
    def dims(self) -> int:
        return self.start.space.dims

    @property
    def edges(self) -> str | None:
        return self.start.space.edges

    @property
    def shape(self) -> Point | None:
        """The shape of a finite grid."""
        return self.start.space.shape

    @property
    def background(self) -> int:
        return self.start.background

    @property
    def neighbours(self) -> Neighbourhood:
        return self.rule.lattice.neighbours(self.dims)

    @property
    def chosen_lattice(self) -> Lattice | None:
        """That of a sharing rule, unless it is the usual one."""
        lattice = self.rule.lattice
        return lattice if self.rule.shares and lattice != Lattice() else None

    @property
    def conserves_total(self) -> bool:
        return self.rule.shares and self.edges != "sink"

    @property
    def stepping(self) -> Stepping | None:
        """How the rule's array form runs here, if it has one."""
        shares, far_value = self.rule.shares, self.start.far_value
        return self.rule.as_sharing().stepping(self.dims, far_value) if shares else None

    @property
    def tuning(self) -> dict[str, Any]:
        """The further arguments that are not at their defaults."""
        arguments = self.arguments()
        names = "params", "random_seed", "background", "neighbourhood"
        return {name: arguments[name] for name in names if arguments[name]}

    @property
    def has_example_seed(self) -> bool:
        return Seed(self.seed).is_like(Seed(np.asarray(self.rule.example_seed)))

    def true_cells(self, stored: Cells) -> Cells:
        """The cells of a step as users see them, with an endless grid's background put back."""
        return stored.on(self.start.far_value)

    def arguments(self) -> dict[str, Any]:
        """What `make_setup` needs to make it again."""
        return {
            "rule": self.rule if self.rule.is_custom else self.rule.name,
            "seed": self.maker or self.start.seed,
            **self.start.space._asdict(),
            # A parameter may decide the size.
            **({"shape": None} if self.maker and self.shape == self.start.seed.shape else {}),
            "background": self.background,
            "params": self.changed_params,
            "random_seed": self.random_seed,
            "neighbourhood": self.chosen_lattice and self.chosen_lattice.as_argument,
        }

    def arguments_under(self, version: RuleLike) -> dict[str, Any]:
        """For another version of its rule. That keeps the values set for parameters that it has."""
        rule = find_rule(version)
        kept = values_of(parameters_with(rule, self.maker))
        params = {name: value for name, value in self.changed_params.items() if name in kept}
        own_neighbours = {} if rule.shares else {"neighbourhood": None}
        return self.arguments() | {"rule": rule, "params": params, **own_neighbours}

    def is_like(self, other: "Setup") -> bool:
        ours, theirs = (
            (
                setup.rule.own or setup.rule.name,
                setup.rule.params,
                setup.rule.lattice,
                setup.random_seed,
            )
            for setup in (self, other)
        )
        return ours == theirs and self.maker == other.maker and self.start.is_like(other.start)


def make_setup(
    rule: RuleLike,
    seed: Any,
    dims: Any = None,
    edges: Any = None,
    shape: Any = None,
    memory_limit: int = MEMORY_LIMIT,
    params: Any = None,
    random_seed: Any = 0,
    background: Any = None,
    neighbourhood: Any = None,
) -> Setup:
    """Checks the arguments of `Run`. A grid as the seed brings what they leave open."""
    found = find_rule(rule)
    if neighbourhood is not None:
        found = found.on(read_lattice(neighbourhood))
    elif isinstance(seed, Cells) and seed.lattice and found.shares:
        found = found.on(seed.lattice)
    random_seed = as_integer(random_seed, "random_seed", 0, 2**63 - 1)
    if maker := SeedFunction.of(seed):
        parameters = parameters_with(found, maker)
        parameters = parameters if params is None else with_values(parameters, params, found.title)
        maker, seed = maker.called(parameters, random_seed)
        seed = getattr(seed, "_cells", seed)
        params = {each.name: each.value for each in parameters if each.name in found.params}
    found = found if params is None else found.with_params(params)
    if isinstance(seed, Cells):
        edges = edges or seed.edges
        background = seed.background if background is None else background
    background = 0 if background is None else as_integer(background, "background")
    if background:
        found.as_sharing("A background")
    seed = Seed.of(seed, memory_limit, found.states)
    seed = seed.as_line() if 1 in (dims, found.dims) else seed
    if dims is None and shape is None and not seed.shape:
        dims = found.dims
    if edges is None and not found.obeys_edges:
        edges = "wrap"  # any kind will do, to make the grid finite
    start = Start(seed, Space.around(seed, dims, edges, shape), background)
    return Setup(found, start, random_seed, _first_cells(found, start, memory_limit), maker)


def example_for(rule: RuleLike, edges: str | None = None) -> dict[str, Any]:
    """The arguments for a run of which only the rule is given, and perhaps the edges."""
    found = find_rule(rule)
    return {"rule": found, "seed": found.example_seed, "edges": edges or found.example_edges}


def require_suited(cells: Cells, rule: Rule) -> None:
    """Refuses cells that hold what the rule's cannot."""
    states = rule.states
    forms = [(cells.values.dtype.names or ()), list(map(is_real, parts_of(cells.values)))]
    if forms != [states.field_names, [part.is_real for part in states.parts]]:
        holds = f"the fields {states.as_code}" if states.fields else "an integer"
        holds = "a real number" if states.is_real else holds
        raise InputError(f"Under {rule.title} each cell holds {holds}, and these cells do not.")
    for field in states.field_names or [None]:
        lowest, highest = cells.part(field).extremes
        if isinstance(lowest, float) and not math.isfinite(lowest / 2 + highest / 2):
            raise InputError("A cell must hold a finite number.")
        rule.require_values(lowest, highest, field)


def _first_cells(rule: Rule, start: Start, memory_limit: int) -> Cells:
    dims, edges, _ = start.space
    if rule.dims not in (None, dims):
        raise InputError(f"{rule.title} runs in {rule.dims}D, not in {dims}D.")
    if not (edges or rule.states.is_one_integer):
        require_endless(rule, dims, start.background)
    box = start.first_cells(memory_limit)
    if rule.states.is_real and not box.values.dtype.names:
        box = Box(read_cells(box.values, rule.states, memory_limit), box.corner, edges)
    require_suited(box, rule)
    if edges:
        return box
    require_endless(rule, dims, start.background)
    # Only a rule with an array form is known to treat all directions alike.
    is_symmetric = rule.shares and rule.as_sharing().stepping(dims, 0) is not None
    is_single_source = box.values.size == 1 and not any(box.corner)
    return Wedge.source(box.total, dims) if is_symmetric and is_single_source else box
