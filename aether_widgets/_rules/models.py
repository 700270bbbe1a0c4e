"""Well-known models with several states. Each is written just as a user would write it."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from aether_widgets._rules.chance import chance
from aether_widgets._rules.classics import births_and_survivals_in_words, life_like_rule
from aether_widgets._rules.custom import NextState
from aether_widgets._rules.frozen import Shared
from aether_widgets._rules.neighbourhood import MOORE, VON_NEUMANN
from aether_widgets._rules.rule import Rule
from aether_widgets._rules.states import States

EMPTY, TREE, BURNING = range(3)
SUSCEPTIBLE, INFECTED, RECOVERED = range(3)
_, HEAD, TAIL, WIRE = range(4)  # as Golly numbers them

# Two clocks, each feeding a diode. Only the upper diode lets its pulses through.
_CIRCUIT = """
    .tH##...........##..........
    #....############.##########
    .####...........##..........
    ............................
    .tH##...........##..........
    #....###########.###########
    .####...........##..........
"""


def forest_fire(
    value: int, neighbours: list[int], growth: float = 0.01, lightning: float = 0.0001
) -> int:
    """By Barbara Drossel and Franz Schwabl."""
    if value == BURNING:
        return EMPTY
    if value == TREE:
        return BURNING if BURNING in neighbours or chance(lightning) else TREE
    return TREE if chance(growth) else EMPTY


def epidemic(
    value: int, neighbours: list[int], infection: float = 0.08, recovery: float = 0.15
) -> int:
    """The three groups of William Kermack and Anderson McKendrick, on a grid."""
    if value == SUSCEPTIBLE:
        is_infected = any(chance(infection) for other in neighbours if other == INFECTED)
        return INFECTED if is_infected else SUSCEPTIBLE
    return INFECTED if value == INFECTED and not chance(recovery) else RECOVERED


def wireworld(value: int, neighbours: list[int]) -> int:
    """By Brian Silverman."""
    if value == WIRE:
        return HEAD if neighbours.count(HEAD) in (1, 2) else WIRE
    return {HEAD: TAIL, TAIL: WIRE}.get(value, EMPTY)


@dataclass(frozen=True)
class Generations:
    """Like Life, but a cell that dies passes through the further states before it is empty."""

    born_with: frozenset[int]
    survives_with: frozenset[int]
    states: int

    def __call__(self, value: int, neighbours: list[int]) -> int:
        alive = neighbours.count(1)
        if value == 0:
            return int(alive in self.born_with)
        return 1 if value == 1 and alive in self.survives_with else (value + 1) % self.states


@cache
def forest_fire_rule() -> Rule:
    states = States(3, ("empty", "tree", "burning"), ("#1b1b1f", "#00875f", "#ffb000"))
    rule = _built_in(NextState(forest_fire, VON_NEUMANN, states), "forest-fire", "Forest fire")
    return replace(rule, example_seed=_soup(144), example_edges="wrap")


@cache
def epidemic_rule() -> Rule:
    names = "susceptible", "infected", "recovered"
    states = States(3, names, ("#cfe3f0", "#d55e00", "#3d4f66"))
    rule = _built_in(NextState(epidemic, MOORE, states), "epidemic", "Epidemic")
    town = np.pad(np.full((3, 3), INFECTED), 52)
    return replace(rule, example_seed=town, example_edges="sink")


@cache
def wireworld_rule() -> Rule:
    names = "empty", "head", "tail", "wire"
    states = States(4, names, ("#1b1b1f", "#ffffff", "#56b4e9", "#b36b00"))
    rule = _built_in(NextState(wireworld, MOORE, states), "wireworld", "Wireworld")
    words = (
        "A head becomes a tail, and a tail becomes wire. Wire becomes a head if one or two of its "
        "neighbours are heads. All other cells stay as they are."
    )
    circuit = [[".Ht#".index(mark) for mark in row] for row in _CIRCUIT.split()]
    return replace(rule, example_seed=circuit, in_words=words)


def generations_rule(births: str, survivals: str, count: int) -> Rule:
    """From the digits after B and after S, and the number of states."""
    function = Generations(frozenset(map(int, births)), frozenset(map(int, survivals)), count)
    dying = ("dying",) if count == 3 else tuple(f"dying {age}" for age in range(1, count - 1))
    states = States(count, ("dead", "alive", *dying))
    code = f"{life_like_rule(births, survivals).name}/C{count}"
    rule = _built_in(NextState(function, MOORE, states), code, code)
    words = (
        f"{births_and_survivals_in_words(births, survivals)} Any other cell that is not 0 goes up "
        f"by one, and after {count - 1} comes 0."
    )
    return replace(rule, example_seed=_soup(108), example_edges="wrap", in_words=words)


def _built_in(definition: NextState, name: str, title: str) -> Rule:
    return definition.rule_that_calls(Shared(definition.function), name=name, title=title, dims=2)


def _soup(side: int) -> Any:
    """RandomState, because NumPy promises never to change its stream."""
    return np.random.RandomState(0).randint(0, 2, (side, side), np.int64)


MODELS = {"forest-fire": forest_fire_rule, "epidemic": epidemic_rule, "wireworld": wireworld_rule}
