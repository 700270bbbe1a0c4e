"""All that decides a run: its rule, its start and its random seed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from aether_widgets._base.arguments import as_integer
from aether_widgets._base.errors import InputError
from aether_widgets._engine.starts import Seed, Space, Start
from aether_widgets._engine.storage.cells import Cells, Point
from aether_widgets._engine.storage.integers import MEMORY_LIMIT, Array
from aether_widgets._engine.storage.wedge import Wedge
from aether_widgets._rules.array_form import Stepping
from aether_widgets._rules.catalogue import find_rule
from aether_widgets._rules.rule import Rule, RuleLike, require_endless


@dataclass(frozen=True, eq=False)
class Setup:
    """A run is a pure function of this. `make_setup` checks that its parts suit each other."""

    rule: Rule
    start: Start
    random_seed: int
    first_cells: Cells  # of step 0, as the engine stores them

    @property
    def seed(self) -> int | Array:
        return self.start.values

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
    def conserves_total(self) -> bool:
        return self.rule.shares and self.edges != "sink"

    @property
    def stepping(self) -> Stepping | None:
        """How the rule's array form runs here, if it has one."""
        shares, far_value = self.rule.shares, self.start.far_value
        return self.rule.as_sharing().stepping(self.dims, far_value) if shares else None

    @property
    def tuning(self) -> dict[str, Any]:
        """The arguments `params`, `random_seed` and `background`, unless at their defaults."""
        arguments = self.arguments()
        names = "params", "random_seed", "background"
        return {name: arguments[name] for name in names if arguments[name]}

    @property
    def has_example_seed(self) -> bool:
        return np.array_equal(self.seed, self.rule.example_seed)

    def true_cells(self, stored: Cells) -> Cells:
        """The cells of a step as users see them, with an endless grid's background put back."""
        return stored.on(self.start.far_value)

    def arguments(self) -> dict[str, Any]:
        """What `make_setup` needs to make it again."""
        return {
            "rule": self.rule if self.rule.is_custom else self.rule.name,
            "seed": self.start.seed,
            **self.start.space._asdict(),
            "background": self.background,
            "params": self.rule.changed_params,
            "random_seed": self.random_seed,
        }

    def arguments_under(self, version: RuleLike) -> dict[str, Any]:
        """For another version of its rule. That keeps the values set for parameters that it has."""
        rule = find_rule(version)
        params = {n: value for n, value in self.rule.changed_params.items() if n in rule.params}
        return self.arguments() | {"rule": rule, "params": params}

    def is_like(self, other: "Setup") -> bool:
        ours, theirs = (
            (setup.rule.own or setup.rule.name, setup.rule.params, setup.random_seed)
            for setup in (self, other)
        )
        return ours == theirs and self.start.is_like(other.start)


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
) -> Setup:
    """Checks the arguments of `Run`. A grid as the seed brings what they leave open."""
    found = find_rule(rule) if params is None else find_rule(rule).with_params(params)
    if isinstance(seed, Cells):
        edges = edges or seed.edges
        background = seed.background if background is None else background
    background = 0 if background is None else as_integer(background, "background")
    if background:
        found.as_sharing("A background")
    seed = Seed.of(seed, memory_limit)
    seed = seed.as_line() if 1 in (dims, found.dims) else seed
    if dims is None and shape is None and not seed.shape:
        dims = found.dims
    if edges is None and not found.obeys_edges:
        edges = "wrap"  # any kind will do, to make the grid finite
    start = Start(seed, Space.around(seed, dims, edges, shape), background)
    random_seed = as_integer(random_seed, "random_seed", 0, 2**63 - 1)
    return Setup(found, start, random_seed, _first_cells(found, start, memory_limit))


def example_for(rule: RuleLike, edges: str | None = None) -> dict[str, Any]:
    """The arguments for a run of which only the rule is given, and perhaps the edges."""
    found = find_rule(rule)
    return {"rule": found, "seed": found.example_seed, "edges": edges or found.example_edges}


def _first_cells(rule: Rule, start: Start, memory_limit: int) -> Cells:
    dims, edges, _ = start.space
    if rule.dims not in (None, dims):
        raise InputError(f"{rule.title} runs in {rule.dims}D, not in {dims}D.")
    box = start.first_cells(memory_limit)
    rule.require_values(*box.extremes)
    if edges:
        return box
    require_endless(rule, dims, start.background)
    # Only a rule with an array form is known to treat all directions alike.
    is_symmetric = rule.cell_by_cell().logic.array_form is not None
    is_single_source = box.values.size == 1 and not any(box.corner)
    return Wedge.source(box.total, dims) if is_symmetric and is_single_source else box
