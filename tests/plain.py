"""The slowest and plainest way to run a rule: a dict of the cells that are not zero."""

from collections import Counter

import numpy as np

from aether_widgets._rules.catalogue import BUILT_IN


def cells_of(grid):
    values = np.asarray(grid)
    origin = getattr(grid, "origin", np.array(values.shape) // 2)
    return {tuple((at - origin).tolist()): int(values[tuple(at)]) for at in np.argwhere(values)}


def neighbours(cell, edges=None, shape=None):
    """Beyond a wall, a cell is its own neighbour."""
    for axis in range(len(cell)):
        for move in (-1, 1):
            x = cell[axis] + move
            if edges in ("wrap", "wall"):
                index, side = x + shape[axis] // 2, shape[axis]
                x = (index % side if edges == "wrap" else min(max(index, 0), side - 1)) - side // 2
            yield (*cell[:axis], x, *cell[axis + 1 :])


def is_sink(cell, edges, shape):
    return edges == "sink" and not all(
        0 <= x + n // 2 < n for x, n in zip(cell, shape, strict=True)
    )


def built_in(name):
    """The plain form of a built-in rule, as a function like a user's."""
    return lambda value, neighbours: list(BUILT_IN[name].logic.answer((value, *neighbours)))


def gifts(rule, cells, edges=None, shape=None):
    """(giver, receiver, amount) for every cell with anything near it."""
    give = built_in(rule) if isinstance(rule, str) else rule
    for cell in set(cells).union(*(neighbours(cell, edges, shape) for cell in cells)):
        if is_sink(cell, edges, shape):
            continue
        around = list(neighbours(cell, edges, shape))
        amounts = give(cells.get(cell, 0), [cells.get(other, 0) for other in around])
        yield from ((cell, other, amount) for other, amount in zip(around, amounts, strict=True))


def step(rule, cells, edges=None, shape=None):
    new = Counter(cells)
    for giver, receiver, amount in gifts(rule, cells, edges, shape):
        new[giver] -= amount
        new[receiver] += amount
    return {cell: value for cell, value in new.items() if value and not is_sink(cell, edges, shape)}


def history(rule, cells, steps, edges=None, shape=None):
    states = [cells]
    for _ in range(steps):
        states.append(step(rule, states[-1], edges, shape))
    return states


def wind(value, neighbours):
    """Lopsided, and an empty cell gives too."""
    return [0] * (len(neighbours) - 2) + [neighbours[-1] // 7, value // 3]
