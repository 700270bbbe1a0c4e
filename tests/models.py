"""Models as a student would write them."""

import aether_widgets as aw

EMPTY, TREE, BURNING = range(3)
COLOURS = {"empty": "black", "tree": "green", "burning": "orange"}


def fire(value, neighbours, growth=0.01, lightning=0.0001):
    if value == BURNING:
        return EMPTY
    if value == TREE:
        return BURNING if BURNING in neighbours or aw.chance(lightning) else TREE
    return TREE if aw.chance(growth) else EMPTY


FIRE = aw.next_state(fire, "von-neumann", states=COLOURS)


def voter(value, neighbours):
    return aw.pick(neighbours)


def wander(value, neighbours):
    """One grain goes to a neighbour."""
    gifts = [0] * len(neighbours)
    if value > 0:
        gifts[aw.pick(range(len(neighbours)))] = 1
    return gifts


def own_aether(value, neighbours):
    gifts = [0] * len(neighbours)
    lower = [way for way, other in enumerate(neighbours) if other < value]
    while lower:
        level = max(neighbours[way] for way in lower)
        share = (value - level) // (len(lower) + 1)
        for way in lower:
            gifts[way] += share
        value -= share * len(lower)
        lower = [way for way in lower if neighbours[way] < level]
    return gifts


def flip_one(cells, rng, flips=1):
    for _ in range(flips):
        cells[tuple(rng.integers(cells.shape))] ^= 1
    return cells


def forest(side=40, **options):
    return aw.Run(FIRE, aw.random_region(side, 0, 1), edges="wrap", **options)
