"""A start with parameters, one's own curves, flags and choices, and means with their errors."""

import csv
import random
from typing import Literal

import numpy as np
import pytest

import aether_widgets as aw
from tests.panels import Hands

EMPTY, TREE, BURNING, ASH = range(4)


def burn(value, neighbours):
    if value == TREE:
        return BURNING if BURNING in neighbours else TREE
    return ASH if value == BURNING else value


def forest(rng, density=0.5, side=12):
    cells = np.where(rng.random((side, side)) < density, TREE, EMPTY)
    cells[:, 0] = BURNING
    return cells


def drift(value, neighbours, wind: Literal["east", "west"] = "east", fades=False, cure=0):
    new = neighbours[2 if wind == "east" else 3]
    return 0 if fades or aw.chance(cure) else new


FIRE = aw.next_state(burn, "von-neumann", states=["empty", "tree", "burning", "ash"])
DRIFT = aw.next_state(drift, "von-neumann", states=2)
BURNT = {"burnt": lambda grid: np.mean(grid == ASH)}


def test_a_function_makes_the_start_from_the_random_seed():
    run = aw.Run(FIRE, forest, edges="sink", params={"density": 0.7}, random_seed=3)
    assert np.array_equal(run[0], forest(np.random.default_rng(3), 0.7))
    assert run.params == {"density": 0.7, "side": 12}


def test_a_start_may_be_true_and_false():
    run = aw.Run("life", lambda rng: rng.random((9, 9)) < 0.5, edges="wrap")
    assert np.array_equal(run[0], np.random.default_rng(0).random((9, 9)) < 0.5)


def test_a_saved_run_needs_only_the_rule(tmp_path):
    run = aw.Run(FIRE, forest, edges="sink", params={"side": 7}, random_seed=3)
    run.save(tmp_path / "fire.run")
    assert aw.load(tmp_path / "fire.run", FIRE).final() == run.final()


def test_the_panel_slides_the_start_and_tries_another(opened, clock):
    hands = Hands(opened(aw.Explorer(FIRE, forest, edges="sink", step=2)))
    hands.set("density", "0.9")
    hands.set("side", "20")
    hands.press("Random seed 0: try another")
    clock.settle()
    same = aw.Run(FIRE, forest(np.random.default_rng(1), 0.9, 20), edges="sink")
    assert (hands.panel.step, hands.panel.grid, hands.problem) == (2, same[2], "")


def test_a_function_keeps_its_sliders_through_other_rules_and_sides(opened, clock):
    params = {"density": 0.7, "side": 9}
    hands = Hands(opened(aw.Explorer(FIRE, forest, edges="sink", params=params))).unfold("Start")
    for control, value in ("Rule", "life"), ("Rule", FIRE), ("Side", "30"):
        hands.set(control, value)
        clock.settle()
    assert (hands.panel.params, hands.panel.run.shape) == (params, (9, 9))
    assert "Your function sets the size." in hands.words()
    with pytest.raises(aw.InputError, match=r"params=\{'density': 0.7\}"):
        aw.Explorer(FIRE, forest, edges="sink", density=0.7)


def test_the_panel_plots_ones_own_measures(opened, clock):
    hands = Hands(opened(aw.Explorer(FIRE, forest, edges="sink", measures=BURNT, step=3)))
    clock.settle()
    assert 'alt="Plots over time: Cells in each state, burnt"' in hands.part("aw-plots").value


@pytest.mark.parametrize(
    ("measure", "words"),
    [
        (lambda grid: 1 // grid.step, "At step 0, the measure 'mine' raised ZeroDivisionError"),
        (np.asarray, "Only one number"),
    ],
)
def test_a_bad_measure_is_named_and_the_panel_goes_on(opened, clock, measure, words):
    hands = Hands(opened(aw.Explorer(FIRE, forest, edges="sink", measures={"mine": measure})))
    clock.settle()
    assert words in hands.problem
    hands.press("One step forward")
    assert hands.panel.step == 1


@pytest.mark.parametrize(
    ("start", "words"),
    [
        (lambda: 1, r"def start\(rng\)"),
        (lambda rng, side: 1, "others need defaults"),
        (lambda density=0.5: 1, "first takes `rng`"),
        (lambda rng: None, "must return the cells"),
        (lambda rng: [[1 // 0]], "raised ZeroDivisionError"),
        (lambda rng: [[random.randrange(2)]], "Draw only from `rng`"),
        (lambda rng: np.random.randint(2, size=(3, 3)), "Draw only from `rng`"),
        (lambda rng: rng.random((3, 3)), "states=float"),
        (lambda rng, cure=0.5: [[1]], "both have a parameter cure"),
    ],
)
def test_a_bad_function_for_the_start(start, words):
    with pytest.raises(aw.InputError, match=words):
        aw.Run(DRIFT, start, edges="wrap")


def test_flags_choices_and_a_chance_that_begins_at_0(opened, clock):
    hands = Hands(opened(aw.Explorer(DRIFT, 1, step=3)))
    assert [value for _, value in hands.part("wind").options] == ["east", "west"]
    hands.set("wind", "west")
    clock.settle()
    assert hands.panel.grid[0, -3] == 1
    hands.set("fades", True)
    clock.settle()
    assert hands.panel.grid.total == 0
    slider = hands.part("aw-value-slider")
    assert (slider.min, slider.max, slider.step) == (0, 1, 0.01)
    assert hands.panel.params == {"wind": "west", "fades": True, "cure": 0}


@pytest.mark.parametrize(
    ("params", "words"),
    [({"wind": "north"}, "'east'"), ({"fades": 1}, "True or False"), ({"cure": "a"}, "a number")],
)
def test_a_value_of_the_wrong_kind(params, words):
    with pytest.raises(aw.InputError, match=words):
        aw.Run(DRIFT, 1, params=params)


def test_flags_and_choices_are_swept_and_saved(tmp_path):
    table = aw.sweep(DRIFT, [1], params={"wind": ["east", "west"], "fades": [False, True]}, steps=1)
    assert table["wind"].tolist() == ["east", "east", "west", "west"]
    assert table["peak"].tolist() == [1, 0, 1, 0]
    aw.Run(DRIFT, 1, params={"wind": "west", "fades": True}).save(tmp_path / "west.run")
    assert aw.load(tmp_path / "west.run", DRIFT).params == {
        "wind": "west",
        "fades": True,
        "cure": 0,
    }


def test_a_sweep_over_time_with_means_and_their_errors():
    densities = {"density": [0.3, 0.8]}
    table = aw.sweep(
        FIRE, forest, edges="sink", params=densities, repeats=4, steps=[1, 30], measures=BURNT
    )
    by_hand = [
        np.mean(
            aw.Run(FIRE, forest, edges="sink", params={"density": 0.8}, random_seed=n)[30] == ASH
        )
        for n in range(4)
    ]
    means = table.means()
    assert (means["step"].tolist(), means["repeats"].tolist()) == ([1, 30] * 2, [4] * 4)
    assert means["burnt"][-1] == pytest.approx(np.mean(by_hand))
    assert means["burnt_error"][-1] == pytest.approx(np.std(by_hand, ddof=1) / 2) != 0
    assert table.means("step")["repeats"].tolist() == [8, 8]
    with pytest.raises(aw.InputError, match="Name the columns"):
        table.means("dens")


def test_a_tables_file_says_what_made_it(tmp_path):
    aw.sweep(FIRE, forest, edges="sink", repeats=2).means().to_csv(tmp_path / "fire.csv")
    [row] = csv.DictReader((tmp_path / "fire.csv").read_text().splitlines())
    assert (row["seed"], row["rule"], row["version"]) == ("forest", "burn", aw.__version__)
