"""A step in which the cells act one at a time, in a random order, each seeing what came before.

Cells that do not see each other can act together, whatever their order. So a step is a few waves.
Each has the cells that wait for nobody: all that they see, and all that see them, act later.
"""

from functools import lru_cache

import numpy as np

from aether_widgets._base.work import Work
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.stepping.answering import Questions, answerer_for
from aether_widgets._engine.stepping.dense_table import base_for
from aether_widgets._engine.storage.box import Box
from aether_widgets._engine.storage.cells import Block, Point
from aether_widgets._engine.storage.integers import Array, parts_of
from aether_widgets._rules.chance import step_key, turn_at
from aether_widgets._rules.neighbourhood import Neighbourhood


def turns_in(block: Block, random_seed: int, step: int) -> Array:
    """A different number for each cell of a finite grid. The lowest acts first."""
    cell = [x.astype(np.uint64) for x in block.coordinates()]
    size = int(np.prod(block.shape))
    turns = turn_at(step_key(random_seed, step), cell).astype(np.int64) >> 22
    return np.asarray(turns * 2**31 + np.arange(size).reshape(block.shape))


def take_turns(setup: Setup, box: Box, step: int) -> Work[tuple[list[Array], bool]]:
    """The next values, and whether chance had a say. If any cell changes, the order has."""
    rule, block = setup.rule.cell_by_cell(), Block(*box.bounds)
    seen, linked = _links(block.shape, setup.neighbours, box.edges)
    coordinates = [np.broadcast_to(x, block.shape).ravel() for x in block.coordinates()]
    # Beyond a sink lies one further cell, which holds 0 and never acts.
    parts = [np.append(part, np.zeros(1, part.dtype)) for part in parts_of(box.values)]
    has_acted = np.iinfo(np.int64).max
    turns = np.append(turns_in(block, setup.random_seed, step), has_acted)
    waiting, met_chance = np.arange(box.values.size), False
    while len(waiting):
        is_due = turns.take(waiting) <= turns.take(linked.take(waiting, axis=1)).min(axis=0)
        cells, waiting = waiting[is_due], waiting[~is_due]
        inputs = [part.take(places) for places in seen.take(cells, axis=1) for part in parts]
        at = [x.take(cells) for x in coordinates]
        with answerer_for(rule, box.dims) as answerer:
            fits_a_table = rule.states.size and base_for(len(seen), rule.states.size)
            outcomes, had_odds = yield from answerer.outcomes(
                Questions(inputs, at, step, setup.random_seed),
                answerer.table() if fits_a_table else None,
            )
        for field, new in enumerate(outcomes):
            met_chance = met_chance or bool(had_odds.any() or (new != inputs[field]).any())
            parts[field] = parts[field].astype(np.result_type(parts[field], new), copy=False)
            parts[field][cells] = new
        turns[cells] = has_acted
    return [part[:-1].reshape(block.shape) for part in parts], met_chance


@lru_cache(maxsize=2)
def _links(shape: Point, neighbours: Neighbourhood, edges: str | None) -> tuple[Array, Array]:
    """[direction, cell]: each cell and those that it sees; and those that it must wait for.

    Two cells are linked if either sees the other. A mirror bends an offset, so at a wall all those
    within reach are.
    """
    size, reach = int(np.prod(shape)), neighbours.reach
    cells = np.arange(size, dtype=np.int32).reshape(shape)
    if edges == "sink":
        padded = np.pad(cells, reach, constant_values=size)
    else:
        padded = np.pad(cells, reach, "wrap" if edges == "wrap" else "symmetric")

    def at(offset: Point) -> Array:
        corner = [reach + move for move in offset]
        return padded[tuple(map(slice, corner, np.add(corner, shape)))].ravel()

    offsets = {*neighbours.offsets, *(tuple(-x for x in offset) for offset in neighbours.offsets)}
    if edges == "wall":
        extents = np.abs(neighbours.offsets).max(axis=0)
        offsets = {tuple(place - extents) for place in np.ndindex(*2 * extents + 1)}
    seen = [cells.ravel(), *map(at, neighbours.offsets)]
    return np.array(seen), np.array(list(map(at, offsets)))
