"""Rules that use chance: exact odds, and draws that can be made again."""

import math
import random
from functools import cache

import numpy as np
import pytest

import aether_widgets as aw
from aether_widgets._rules.catalogue import find_rule
from aether_widgets._rules.chance import draw_at, step_key
from tests.models import BURNING, EMPTY, FIRE, TREE, flip_one, forest, voter, wander


def coins(p):
    return aw.next_state(lambda value, neighbours: aw.chance(p), "von-neumann", states=2)


def odds_of(function, value=0, neighbours=(0, 0, 0, 0)):
    odds = find_rule(aw.next_state(function, "von-neumann")).logic.answer((value, *neighbours))
    return {state: chance for (state,), chance in zip(odds.outcomes, odds.chances, strict=True)}


def test_odds_are_added_up_over_every_branch():
    assert odds_of(voter, 0, (5, 7, 5, 5)) == {5: 0.75, 7: 0.25}
    heads = odds_of(lambda value, neighbours: sum(aw.chance(0.3) for _ in neighbours))
    assert heads == pytest.approx({n: math.comb(4, n) * 0.3**n * 0.7 ** (4 - n) for n in range(5)})
    nested = odds_of(lambda value, neighbours: aw.pick([1, 2]) if aw.chance(0.5) else 2)
    assert nested == {1: 0.25, 2: 0.75}


# These are part of the format of saved runs, and may never change.
DRAWS = [
    (0, 0, (0,), 2463672148659440),
    (0, 0, (0, 1), 900839215912106),
    (0, 1, (0, 0), 6099792699433009),
    (1, 0, (-3, 7), 8254032662356021),
    (12345, 1000000, (5, -6, -7), 8446463080996320),
    (9223372036854775807, 99, (1, 2, 3, 4, -5), 5330285557761643),
]


@pytest.mark.parametrize(("random_seed", "step", "cell", "draw"), DRAWS)
def test_draws_are_pinned(random_seed, step, cell, draw):
    key = step_key(random_seed, step)
    assert draw_at(key, cell) == draw
    assert draw_at(key, [np.array([x], np.int64).astype(np.uint64) for x in cell]).item() == draw


@pytest.mark.native
def test_one_in_a_million_comes_up_at_that_rate(use_backend):
    use_backend(FIRE, 2)
    run = aw.Run(coins(1e-6), np.zeros((1000, 1000), int), edges="wrap")
    assert 35 <= sum(grid.total for grid in run[1:61]) <= 85  # 60, give or take 7.7


def test_draws_are_independent_across_cells_steps_and_seeds():
    empty = np.zeros((128, 256), int)
    tosses = np.array(
        [
            [
                np.asarray(grid)
                for grid in aw.Run(coins(0.5), empty, edges="wrap", random_seed=n)[1:5]
            ]
            for n in range(4)
        ]
    )
    signs, noise = 2 * tosses - 1, 4.5 / math.sqrt(tosses.size)
    assert abs(signs.mean()) < noise
    for axis, side in enumerate(signs.shape):
        for gap in (gap for gap in (1, 3, 4, 16, 32, 50) if 2 * gap < side):
            assert abs((signs * np.roll(signs, gap, axis)).mean()) < noise, (axis, gap)


@pytest.mark.parametrize("rule", [FIRE, wander, aw.whole_grid(flip_one, states=2)])
def test_a_run_is_the_same_in_any_order_and_after_loading(rule, tmp_path):
    def make(random_seed=3):
        return aw.Run(rule, aw.random_region(20, 0, 1), edges="wrap", random_seed=random_seed)

    forward, run = list(make()[:40]), make()
    assert [run[step] for step in range(39, -1, -1)] == forward[::-1]
    run.save(tmp_path / "a.run")
    loaded = aw.load(tmp_path / "a.run", rule)
    assert (loaded.random_seed, loaded[17], loaded[60]) == (3, forward[17], make()[60])
    assert make(4)[39] != forward[39]


def test_a_sharing_rule_with_chance_keeps_the_total_and_explains_what_happened():
    run = aw.Run(wander, 30)
    assert {grid.total for grid in run[:25]} == {30}
    for cell in [(0, 0), (1, 0), (-1, 1)]:
        assert run.explain(10, cell).after == run[11][cell]


def test_nothing_rests_or_cycles_while_chance_is_in_play():
    waiting = aw.Run(FIRE, [[TREE] * 3] * 3, edges="wrap", params={"lightning": 1e-9})
    tossing = aw.Run(coins(0.5), [[0]], edges="wrap")
    for run in waiting, tossing:
        with pytest.raises(aw.StepLimitError):
            run.final(max_steps=200)
    assert waiting[200] == waiting[0]


def test_a_run_rests_or_cycles_once_chance_has_no_more_say():
    start = [[TREE] * 3] * 3
    burnt = aw.Run(FIRE, start, edges="wrap", params={"growth": 0, "lightning": 0.1}).final()
    assert burnt.counts() == {EMPTY: 9}

    def wakes_and_blinks(value, neighbours):
        return 3 - value if value else int(aw.chance(0.05))

    run = aw.Run(aw.next_state(wakes_and_blinks, states=3), [[0]], edges="wrap")
    woke = next(grid.step for grid in run[:500] if grid.total)
    with pytest.raises(aw.CycleError) as raised:
        run.final()
    assert woke > 1
    assert (raised.value.start, raised.value.period) == (woke, 2)


def test_a_burning_tree_says_that_lightning_struck_it():
    run = aw.Run(FIRE, [[TREE] * 9] * 9, edges="wrap", params={"lightning": 0.05})
    row, column = (np.argwhere(np.asarray(run[1]) == BURNING)[0] - 4).tolist()
    explanation = run.explain(0, (row, column))
    assert explanation.odds == pytest.approx({TREE: 0.95, BURNING: 0.05})
    assert "The chance of lightning (5%) came up." in str(explanation)
    assert "burning" in str(explanation)


@cache
def cached_coin():
    return aw.chance(0.5)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda value, neighbours: aw.chance(1.5), "from 0 to 1, not 1.5"),
        (lambda value, neighbours: aw.chance(math.nan), "from 0 to 1"),
        (lambda value, neighbours: aw.chance("1%"), "from 0 to 1"),
        (lambda value, neighbours: aw.pick([]), "at least one option"),
        (lambda value, neighbours: aw.pick(3), "a list of options"),
        (lambda value, neighbours: sum(aw.chance(0.5) for _ in range(20)), "limit .* 4,096"),
        (lambda value, neighbours: len(list(iter(lambda: aw.chance(0.5), False))), "limit"),
        (lambda value, neighbours: cached_coin(), "cache"),
        (lambda value, neighbours: random.random() < 1e-5, r"aw\.chance"),
        (lambda value, neighbours: 5 if aw.chance(1e-9) else 0, "5, which is not a state"),
    ],
)
def test_misuse_is_named(function, words):
    with pytest.raises(aw.RuleError, match=words):
        aw.Run(aw.next_state(function, states=2), [[1]], edges="wrap")[1]


def test_a_function_can_be_tried_by_hand():
    assert {voter(0, [1, 2]) for _ in range(100)} == {1, 2}


def test_the_checker_compares_odds_exactly():
    def in_other_words(value, neighbours):
        if value == TREE:
            return TREE if BURNING not in neighbours and aw.chance(0.9999) else BURNING
        return aw.pick([TREE] + [EMPTY] * 99) if value == EMPTY else EMPTY

    def too_stormy(value, neighbours):
        return FIRE(value, neighbours, lightning=0.00011)

    assert aw.check_rule(in_other_words, against=FIRE)
    assert aw.check_rule(FIRE, against="forest-fire")
    report = aw.check_rule(too_stormy, against=FIRE)
    assert not report
    assert "1 in 10,000" in str(report)


def test_a_forest_settles_where_one_with_numpy_s_draws_does():
    draws, cells = np.random.default_rng(0), np.ones((100, 100), int)
    for _ in range(5):
        near = sum(np.roll(cells == BURNING, by, axis) for by in (1, -1) for axis in (0, 1)) > 0
        draw = draws.random(cells.shape)
        cells = np.select([cells == TREE, cells == EMPTY], [1 + (near | (draw < 0.2)), draw < 0.3])
    params = {"growth": 0.3, "lightning": 0.2}
    ours = aw.Run(FIRE, np.ones_like(cells), edges="wrap", params=params)[5].counts()
    assert list(ours.values()) == pytest.approx(np.bincount(cells.ravel()).tolist(), abs=250)
    assert forest()[5] == forest(random_seed=0)[5]
