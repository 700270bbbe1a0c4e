"""A model's sliders, colours, curves and links in the panel."""

import numpy as np
import pytest

import aether_widgets as aw
from aether_widgets._panel.model.links import read_link
from aether_widgets._rules.catalogue import IN_MENUS
from tests.models import FIRE, TREE, flip_one, forest
from tests.panels import Hands

BLACK, GREEN, ORANGE = (0, 0, 0), (0, 128, 0), (255, 165, 0)


@pytest.fixture
def hands(opened, clock):
    hands = Hands(opened(aw.Explorer(FIRE, aw.random_region(40, 0, 1), edges="wrap", step=12)))
    clock.settle()
    return hands


def test_a_slider_shows_the_same_step_under_its_new_value(hands, clock):
    hands.panel.params = {"growth": 0.05}
    clock.settle()
    assert (hands.panel.step, hands.panel.grid) == (12, forest(params={"growth": 0.05})[12])
    assert hands.part("growth").value == "0.05"
    hands.set("aw-value-slider", 0.1)
    clock.settle()
    assert hands.panel.grid == forest(params={"growth": 0.1})[12]


def test_another_random_seed_keeps_the_step(hands, clock):
    hands.press("Random seed 0: try another")
    clock.settle()
    assert hands.panel.grid == forest(random_seed=hands.panel.random_seed)[12] != forest()[12]


def test_a_state_keeps_its_colour_whichever_others_are_present(opened, clock):
    params = {"growth": 0, "lightning": 1}
    hands = Hands(opened(aw.Explorer(FIRE, [[TREE] * 5] * 5, edges="wrap", params=params)))
    for step, colour in enumerate([GREEN, ORANGE, BLACK]):
        hands.panel.step = step
        clock.settle()
        assert np.unique(hands.cell_colours()[..., :3].reshape(-1, 3), axis=0).tolist() == [
            [*colour]
        ]
        assert all(name in hands.words("aw-status") for name in ("empty", "tree", "burning"))


def test_every_rule_of_the_menu_plays_from_its_example(opened, clock):
    hands = Hands(opened(aw.Explorer()))
    for name in IN_MENUS:
        hands.set("Rule", name)
        clock.settle()
        start, hands.panel.step = hands.panel.run[0], 3
        clock.settle()
        assert (hands.problem, hands.panel.grid.step) == ("", 3), name
        assert hands.panel.grid != start


def test_a_whole_grid_rule_scrubs_and_explains(opened, clock):
    run = aw.Run(aw.whole_grid(flip_one, states=["down", "up"]), np.zeros((9, 9), int))
    hands = Hands(opened(aw.Explorer(run, step=30)))
    hands.panel.step = 7
    clock.settle()
    hands.click(4, 4)
    clock.settle()
    assert (hands.problem, hands.panel.grid) == ("", run[7])
    assert "down" in hands.words()


def test_a_link_carries_parameters_and_the_random_seed():
    setup = read_link("rule=forest-fire&params=growth:0.2&random_seed=7").setup
    assert (setup.rule.changed_params, setup.random_seed) == ({"growth": 0.2}, 7)
