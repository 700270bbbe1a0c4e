"""Well-known models with several states. Each is written just as a user would write it."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from aether_widgets._rules.chance import chance
from aether_widgets._rules.classics import LATTICES, births_and_survivals_in_words, life_like_rule
from aether_widgets._rules.custom import NextState, next_state
from aether_widgets._rules.frozen import Shared
from aether_widgets._rules.neighbourhood import MOORE, VON_NEUMANN, Lattice
from aether_widgets._rules.rule import Rule
from aether_widgets._rules.states import States

EMPTY, TREE, BURNING = range(3)
SUSCEPTIBLE, INFECTED, RECOVERED = range(3)
_, HEAD, TAIL, WIRE = range(4)  # as Golly numbers them

NO_ANT, UP, RIGHT, DOWN, LEFT = range(5)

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


def gray_scott(
    cell: Any, neighbours: list[Any], feed: float = 0.035, kill: float = 0.06
) -> tuple[float, float]:
    """The reaction of Peter Gray and Stephen Scott, with diffusion as John Pearson added it."""
    made = cell.u * cell.v * cell.v
    u_inflow = 0.16 * (sum(other.u for other in neighbours) - 4 * cell.u)
    v_inflow = 0.08 * (sum(other.v for other in neighbours) - 4 * cell.v)
    u = cell.u + u_inflow - made + feed * (1 - cell.u)
    v = cell.v + v_inflow + made - (feed + kill) * cell.v
    return u, v


def ant(cell: Any, neighbours: list[Any]) -> tuple[int, int]:
    """By Christopher Langton."""
    colour = 1 - cell.colour if cell.ant else cell.colour
    for other, way_here in zip(neighbours, (DOWN, UP, RIGHT, LEFT), strict=True):
        if other.ant and (other.ant + 2 * other.colour) % 4 + 1 == way_here:
            return colour, way_here
    return colour, NO_ANT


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
    rule = _built_in(
        NextState(forest_fire, Lattice(VON_NEUMANN), states), "forest-fire", "Forest fire"
    )
    return replace(rule, example_seed=_soup(144), example_edges="wrap")


@cache
def epidemic_rule() -> Rule:
    names = "susceptible", "infected", "recovered"
    states = States(3, names, ("#cfe3f0", "#d55e00", "#3d4f66"))
    rule = _built_in(NextState(epidemic, Lattice(MOORE), states), "epidemic", "Epidemic")
    town = np.pad(np.full((3, 3), INFECTED), 52)
    return replace(rule, example_seed=town, example_edges="sink")


@cache
def wireworld_rule() -> Rule:
    names = "empty", "head", "tail", "wire"
    states = States(4, names, ("#1b1b1f", "#ffffff", "#56b4e9", "#b36b00"))
    rule = _built_in(NextState(wireworld, Lattice(MOORE), states), "wireworld", "Wireworld")
    words = (
        "A head becomes a tail, and a tail becomes wire. Wire becomes a head if one or two of its "
        "neighbours are heads. All other cells stay as they are."
    )
    circuit = [[".Ht#".index(mark) for mark in row] for row in _CIRCUIT.split()]
    return replace(rule, example_seed=circuit, in_words=words)


@cache
def gray_scott_rule() -> Rule:
    definition = next_state(gray_scott, VON_NEUMANN, fields={"u": float, "v": float})
    cells = np.zeros((144, 144), [("u", float), ("v", float)])
    cells["u"] = 1
    for row, column in np.random.RandomState(0).randint(8, 130, (7, 2)):
        cells[row : row + 6, column : column + 6] = 0.5, 0.25
    rule = _built_in(definition, "gray-scott", "Gray-Scott")
    words = (
        "Two chemicals diffuse, u twice as fast as v. Where one u meets two v, it becomes v. "
        "Fresh u flows in at the rate feed, and v is washed out at the rate feed + kill."
    )
    return replace(rule, example_seed=cells, example_edges="wrap", usual_speed=600, in_words=words)


@cache
def ant_rule() -> Rule:
    fields: dict[str, Any] = {
        "colour": {"white": "#f6f3ec", "black": "#1b1b1f"},
        "ant": ["none", "up", "right", "down", "left"],
    }
    rule = _built_in(next_state(ant, VON_NEUMANN, fields=fields), "ant", "Langton's ant")
    cells = np.zeros((108, 108), [("colour", np.int64), ("ant", np.int64)])
    cells["ant"][54, 54] = UP
    words = "The ant turns right on white and left on black. It flips that colour, and moves on."
    return replace(rule, example_seed=cells, example_edges="wrap", usual_speed=600, in_words=words)


def generations_rule(births: str, survivals: str, count: int, letter: str) -> Rule:
    """From the digits after B and after S, the number of states, and the lattice's letter."""
    function = Generations(frozenset(map(int, births)), frozenset(map(int, survivals)), count)
    dying = ("dying",) if count == 3 else tuple(f"dying {age}" for age in range(1, count - 1))
    states = States(count, ("dead", "alive", *dying))
    code = f"{life_like_rule(births, survivals).name}/C{count}{letter}"
    rule = _built_in(NextState(function, LATTICES[letter], states), code, code)
    words = (
        f"{births_and_survivals_in_words(births, survivals)} Any other cell that is not 0 goes up "
        f"by one, and after {count - 1} comes 0."
    )
    return replace(rule, example_seed=_soup(108), example_edges="wrap", in_words=words)


def _built_in(definition: NextState, name: str, title: str) -> Rule:
    rule = definition.rule_that_calls(Shared(definition.function), name=name, title=title)
    return replace(rule, dims=2)


def _soup(side: int) -> Any:
    """RandomState, because NumPy promises never to change its stream."""
    return np.random.RandomState(0).randint(0, 2, (side, side), np.int64)


MODELS = {
    "forest-fire": forest_fire_rule,
    "epidemic": epidemic_rule,
    "wireworld": wireworld_rule,
    "gray-scott": gray_scott_rule,
    "ant": ant_rule,
}
