"""Under default settings, a number is right or refused."""

import operator
import os
import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import aether_widgets as aw
from tests import plain
from tests.models import FIRE

BINARY = [
    getattr(operator, name)
    for name in [
        "eq",
        "ne",
        "lt",
        "le",
        "gt",
        "ge",
        "add",
        "sub",
        "mul",
        "floordiv",
        "truediv",
        "mod",
        "and_",
        "or_",
        "xor",
        "lshift",
        "pow",
    ]
]


@pytest.mark.parametrize("operate", BINARY)
@pytest.mark.parametrize("whole", [lambda run: run[1], lambda run: run.stack([0, 1])])
def test_beside_a_number_or_an_array_a_grid_is_its_array(operate, whole):
    grid = whole(aw.Run("spread", aw.random_region(4, 5, 9), edges="wrap"))
    array = np.asarray(grid)
    for other in (2, np.int64(2), array[::-1] % 3 + 1, (array % 3 + 1).tolist()):
        assert np.array_equal(operate(grid, other), operate(array, other))
        assert np.array_equal(operate(other, grid), operate(other, array))
    assert np.array_equal(-abs(~grid), -abs(~array))


def test_a_state_is_counted_by_comparing_with_its_number_or_its_name():
    run = aw.Run(FIRE, aw.random_region(10, 0, 1), edges="wrap")
    trees = run[0].counts()[1]
    assert np.sum(run[0] == 1) == np.sum(run[0] == "tree") == 100 - np.sum(run[0] != 1) == trees
    table = run.measure([0], measures={"share": lambda grid: np.mean(grid == 1)})
    assert table["share"].tolist() == [trees / 100]
    with pytest.raises(aw.InputError, match="No state is called 'oak'"):
        np.sum(run[0] == "oak")


def test_two_grids_meet_cell_by_cell_and_compare_as_one_truth():
    first, second = (aw.Run("spread", aw.sources({(0, x): 5}), background=1)[0] for x in (-1, 2))
    assert (first + second).tolist() == [[6, 2, 2, 6]]
    assert (first > second).tolist() == [[True, False, False, False]]
    assert (first == second, first != second, first == first) == (False, True, True)
    assert first not in (None, object())
    grown = first
    grown += 1
    assert (grown.tolist(), first[0, -1]) == ([[6]], 5)
    with pytest.raises(aw.InputError, match="dimensions"):
        first + aw.Run("spread", 5, dims=1)[0]


def test_arithmetic_on_a_grid_never_wraps():
    grid = aw.Run("spread", [[2**62, 2**62]])[0]
    assert (grid + grid).tolist() == (grid << 1).tolist() == [[2**63] * 2]
    assert ((grid * grid).tolist(), (grid**3)[0, 0]) == ([[2**124] * 2], 2**186)
    assert np.sum(grid) == grid.total == 2**63


@pytest.mark.parametrize(
    "rule", ["life", aw.next_state(lambda value, neighbours: max(neighbours), states=2)]
)
def test_repeats_that_cannot_differ_are_refused(rule):
    starts = [aw.random_region(8, 0, 1)]
    with pytest.raises(aw.InputError, match="all repeats would be the same"):
        aw.sweep(rule, starts, edges="wrap", steps=5, repeats=3)
    assert len(aw.sweep(rule, starts, edges="wrap", steps=5, repeats=1)["seed"]) == 1


def test_each_seed_and_repeat_has_its_own_random_seed():
    town = np.pad(np.ones((3, 3), int), 10)
    table = aw.sweep("epidemic", [town] * 4, edges="sink", steps=20, repeats=2, random_seed=3)
    assert table["random_seed"].tolist() == list(range(3, 11))
    assert table["seed"].tolist() == [f"seeds[{place // 2}]" for place in range(8)]
    alone = [aw.Run("epidemic", town, edges="sink", random_seed=n)[20] for n in range(3, 11)]
    assert table["recovered"].tolist() == [grid.counts()["recovered"] for grid in alone]
    assert len(set(alone)) == 8


def dies_at_seven(grid):
    return os._exit(1) if grid.total == 7 else grid.total


@pytest.mark.native
def test_a_worker_that_dies_loses_no_finished_row():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        measures = {"total": dies_at_seven}
        table = aw.sweep("spread", [5, 6, 7, 8], measures=measures, executor=pool, errors="record")
    assert table["total"].tolist() == [5, 6, None, None]
    assert ["BrokenProcessPool" in error for error in table["error"]] == [False, False, True, True]


def test_a_dict_gives_pick_its_weights():
    rule = aw.next_state(lambda *_: aw.pick({0: 9, 1: 1, 2: 0}), states=["sea", "sand", "wood"])
    run = aw.Run(rule, np.zeros((100, 100), int), edges="wrap")
    assert run.explain(0, (0, 0)).odds == pytest.approx({0: 0.9, 1: 0.1})
    assert 900 < run[1].counts()[1] < 1100
    assert aw.pick({"only": 0.2, "never": 0}) == "only"
    for weights in ({0: -1, 1: 2}, {0: 0}, {0: "heavy"}, {0: float("nan")}):
        with pytest.raises(aw.InputError, match="weight"):
            aw.pick(weights)


@pytest.mark.parametrize(
    "rule",
    [
        aw.whole_grid(lambda cells, rng: cells * 2),
        aw.next_state(lambda value, neighbours: np.sum(neighbours)),
        aw.next_state(lambda value, neighbours: int(np.sum(neighbours))),
        lambda value, neighbours: [-np.int64(value), 0, 0, 0],
    ],
)
def test_numpys_integers_are_refused_before_they_wrap(rule):
    run = aw.Run(rule, np.eye(3, dtype=np.int64) * 1000, edges="wrap")
    with pytest.raises(aw.RuleError, match=r"NumPy's integers, and the values have passed 2\^"):
        run[100]
    assert 2**17 < run[run.reached].peak < 2**55


def test_pythons_integers_stay_exact_even_inside_an_array():
    rule = aw.next_state(lambda value, neighbours: np.array(neighbours, object).sum())
    assert aw.Run(rule, np.ones((3, 3), int), edges="wrap")[40][0, 0] == 8**40


@pytest.mark.parametrize("suffix", [".csv", ".npy", ".rle"])
def test_a_file_of_cells_never_drops_a_background(tmp_path, suffix):
    grid, path = aw.Run("spread", 300, background=3)[5], tmp_path / f"grid{suffix}"
    with pytest.raises(aw.InputError, match="all other cells hold 3"):
        aw.write_grid(grid, path)
    aw.write_grid(np.asarray(grid), path)
    assert np.array_equal(aw.read_grid(path), grid)


def test_a_background_that_is_given_beats_the_grids_own():
    grid = aw.Run("spread", 300, background=3)[5]
    assert aw.Run("spread", grid).background == 3
    assert aw.Run("spread", grid, background=0)[4] == aw.Run("spread", np.asarray(grid))[4]
    on_nothing = aw.sweep("spread", [np.asarray(grid)])
    assert aw.sweep("spread", [grid], background=0) == on_nothing != aw.sweep("spread", [grid])


@pytest.mark.parametrize(
    "again",
    [lambda seed: seed, lambda seed: seed * 1, lambda seed: pickle.loads(pickle.dumps(seed))],
)
def test_the_background_shows_between_sources(again):
    seed = again(aw.sources({(0, 4): 50, (0, -1): 0}))
    grid = aw.Run("sandpile", seed, background=2)[0]
    assert grid[0, -4:5].tolist() == [2, 2, 2, 0, 2, 2, 2, 2, 50]
    assert plain.cells_of(aw.Run("sandpile", seed)[0]) == {(0, 4): 50}
    assert (repr(seed), type(seed.sum())) == (repr(np.asarray(seed)), np.int64)


def test_a_write_protected_file_is_left_alone(tmp_path):
    path = tmp_path / "kept.run"
    path.write_text("precious")
    path.chmod(0o444)
    with pytest.raises(aw.InputError, match="write-protected"):
        aw.Run("aether", 101).save(path)
    assert path.read_text() == "precious"


def test_very_many_states_and_neighbours_still_run():
    rule = aw.next_state(lambda v, n: int(n.count(1) > 40), states=200, radius=4)
    cells = aw.random_region(12, 0, 1)
    moves = [(down, right) for down in range(-4, 5) for right in range(-4, 5) if down or right]
    due = sum(np.roll(cells, move, (0, 1)) for move in moves) > 40
    assert np.array_equal(aw.Run(rule, cells, edges="wrap")[1], due)


def test_a_lambda_is_told_how_a_lambda_begins():
    with pytest.raises(aw.RuleError, match="Begin yours with: lambda value, neighbours:"):
        aw.next_state(lambda value: 0)
