"""Cells that act one at a time, in a random order."""

import math

import numpy as np
import pytest

import aether_widgets as aw
from aether_widgets._engine.stepping.turns import turns_in
from aether_widgets._engine.storage.cells import Block
from tests.oracle import HEXAGON, Oracle, beside
from tests.plain import cells_of


def magnet(value, neighbours, temperature=2.0):
    cost = 2 * (2 * value - 1) * (2 * sum(neighbours) - 4)
    return 1 - value if aw.chance(min(1, math.exp(-cost / temperature))) else value


def mix(value, neighbours, lucky=False):
    return (value + sum(way * other for way, other in enumerate(neighbours, 1)) + lucky) % 5


@pytest.mark.parametrize("edges", ["wrap", "wall", "sink"])
@pytest.mark.parametrize("moves", [beside(2), HEXAGON, [(2, 1), (0, -1)]])
@pytest.mark.parametrize("shape", [(1, 2), (6, 7)])
def test_it_is_the_same_as_one_cell_after_another(edges, moves, shape):
    moves = [tuple(map(int, move)) for move in moves]
    rule = aw.next_state(
        lambda value, around: mix(value, around, aw.chance(0.5)), moves, order="random"
    )
    start = np.random.default_rng(1).integers(1, 5, shape)
    oracle = Oracle(mix, moves, cells_of(start), 0, edges, shape, 9, takes_turns=True)
    run = aw.Run(rule, start, edges=edges, random_seed=9)
    assert np.array_equal(run[3], oracle.array(3, oracle.box()))
    for cell in (0, 0), (0, -1):
        told = run.explain(2, cell)
        assert list(told.neighbours) == oracle.around(2, cell)
        assert told.after == run[3][cell] and "It had turn" in told.reason


def test_every_order_is_as_likely():
    block = Block((0, 0), (1, 3))
    orders = [tuple(np.argsort(turns_in(block, 0, step)[0])) for step in range(1200)]
    assert all(150 < orders.count(order) < 250 for order in set(orders))


def test_a_magnet_has_onsagers_value():
    rule = aw.next_state(magnet, "von-neumann", states=["down", "up"], order="random")
    run = aw.Run(rule, np.ones((48, 48), int), edges="wrap")
    spins = 2 * run.measure(range(30, 330))["up"] / 48**2 - 1
    assert spins.mean() == pytest.approx((1 - math.sinh(1) ** -4) ** (1 / 8), abs=0.006)


def test_it_rests_only_when_no_order_could_change_a_cell():
    flood = aw.next_state(lambda value, neighbours: max(value, *neighbours), order="random")
    assert aw.Run(flood, 1, edges="sink", shape=(9, 9)).final().total == 81
    swap = aw.next_state(lambda value, neighbours: 1 - neighbours[0], [(1,)], order="random")
    with pytest.raises(aw.StepLimitError):  # its grids recur, but by chance
        aw.Run(swap, [0, 0, 0], edges="wrap").final(max_steps=300)


def test_bad_input():
    with pytest.raises(aw.InputError, match="order must be"):
        aw.next_state(mix, order="shuffled")
    with pytest.raises(aw.InputError, match=r"one at a time\. It needs a finite grid"):
        aw.Run(aw.next_state(mix, order="random"), 1)
