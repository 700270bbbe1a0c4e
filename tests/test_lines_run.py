"""An explanation shows the lines of one's own function that ran, with their values."""

import numpy as np
import pytest

import aether_widgets as aw
from tests.models import BURNING, FIRE, TREE, own_aether
from tests.panels import text_in


def life(value, neighbours):
    alive = sum(neighbours)
    if alive == 3:
        return 1
    return int(value == 1 and alive == 2)


def crowded(value, neighbours):
    alive = sum(neighbours)
    if alive >= 3:
        return 1
    return int(value == 1 and alive == 2)


def lines_of(rule, seed, cell, step=0, **options):
    return [tuple(line) for line in aw.Run(rule, seed, **options).explain(step, cell).lines]


def test_assignments_tests_and_the_result():
    assert lines_of(aw.next_state(life), aw.PATTERNS["blinker"], (1, 0)) == [
        ("alive = sum(neighbours)", "gave 3"),
        ("if alive == 3", "was true"),
        ("  return 1", "returned 1"),
    ]


def test_states_have_their_names_and_the_odds_stay():
    told = aw.Run(FIRE, [[TREE]], edges="wrap", params={"lightning": 0.25}).explain(0, (0, 0))
    assert told.lines[1] == ("if value == TREE", "was true")
    assert told.lines[-1].outcome == f"returned {'burning' if told.after == BURNING else 'tree'}"
    assert told.odds == {TREE: 0.75, BURNING: 0.25}


@pytest.mark.parametrize("random_seed", range(6))
def test_the_lines_go_the_way_that_chance_went(random_seed):
    def toss(value, neighbours):
        if aw.chance(0.5):
            return 1
        return 0

    run = aw.Run(aw.next_state(toss), [[0]], edges="wrap", random_seed=random_seed)
    assert run.explain(0, (0, 0)).lines[0].outcome == ("was false", "was true")[run[1][0, 0]]


def test_a_loop_is_shown_once():
    lines = lines_of(own_aether, 101, (-1, -1), step=2)
    assert [code.strip() for code, _ in lines].count("for way in lower") == 1
    assert ("  share = (value - level) // (len(lower) + 1)", "gave 1") in lines
    assert [code.strip() for code, _ in lines if "more" in code] == [
        "… 3 more times",
        "… 1 more time",
    ]
    assert lines[-1] == ("return gifts", "returned [3, 1, 3, 1]")


def test_code_stays_text_in_a_page():
    def marked_up(value, neighbours):
        word = "<img src=x>"
        return value + len(word) * (value > 0)

    page = aw.Run(aw.next_state(marked_up), 1).explain(0, (0, 0))._repr_html_()
    assert "<img" not in page and 'word = "<img src=x>"' in text_in(page)


def test_a_function_without_its_source_is_still_explained():
    told = aw.Run(aw.next_state(eval("lambda value, _: 2 * value")), 4).explain(0, (0, 0))
    assert (told.lines, told.reason) == ((), "Your rule returns 8 for it.")


def test_a_wide_neighbourhood_is_counted():
    wide = aw.next_state(life, states=["dead", "alive"], radius=7)
    told = str(aw.Run(wide, np.eye(15, dtype=int), edges="wrap").explain(0, (0, 0)))
    assert "Of its 224 neighbours, 210 are dead, 14 are alive." in told
    assert max(map(len, told.splitlines())) < 80


def test_the_failing_case_of_a_check_has_its_lines():
    report = aw.check_rule(aw.next_state(crowded), against="life")
    assert "alive = sum(neighbours)  # gave 4" in report.message
    assert "if alive >= 3  # was true" in report.message
