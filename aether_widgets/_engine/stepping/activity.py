"""Finds which cells give something away in the next step, and how much."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from aether_widgets._base import Work
from aether_widgets._engine.stepping.rule_asker import RuleAsker
from aether_widgets._engine.storage.box import Box
from aether_widgets._engine.storage.cells import Cells
from aether_widgets._engine.storage.integers import Array, exact_plus
from aether_widgets._engine.storage.section import Block, Region
from aether_widgets._rules import SharingRule


class Activity(NamedTuple):
    """Two masks over a region."""

    gives: Array
    is_in_play: Array  # the cell or one of its neighbours is not zero


def activity_in(region: Region, cells: Cells, rule: SharingRule, step: int) -> Work[Activity]:
    inputs = _seen_from(region, cells)
    gifts = yield from RuleAsker(rule).gifts(inputs, region.coordinates(), step)
    return Activity(_any_nonzero(gifts), _any_nonzero(inputs))


def given_in_one_step(cells: Cells, rule: SharingRule, step: int) -> Work[Box]:
    block = Block(*cells.padded(1))
    gifts = yield from RuleAsker(rule).gifts(_seen_from(block, cells), block.coordinates(), step)
    return Box(reduce(exact_plus, gifts), block.corner, cells.edges)


def _seen_from(region: Region, cells: Cells) -> list[Array]:
    """The cells' own values, and then those of each neighbour."""
    offsets = region.coordinates()
    inputs = [cells.seen_at(offsets)]
    for axis in range(cells.dims):
        for move in (-1, 1):
            moved = list(offsets)
            moved[axis] = offsets[axis] + move
            inputs.append(cells.seen_at(moved))
    return inputs


def _any_nonzero(arrays: list[Array]) -> Array:
    found: Array = np.logical_or.reduce([array != 0 for array in arrays])
    return found
