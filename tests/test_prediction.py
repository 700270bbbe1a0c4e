"""The kernel's part of a prediction. `test_browser_answers.py` has the page's."""

import json
from pathlib import Path

import pytest

import aether_widgets as aw
from aether_widgets._engine.setup import make_setup
from aether_widgets._teaching.predictions import question_name
from tests.panels import Hands

RIGHT = {"0,0": "8", "-1,0": "6", "1,0": "6", "0,-1": "6", "0,1": "6"}
SAMPLE = Path(__file__).with_name("data") / "answers-version-1.json"


@pytest.fixture
def quiz(opened):
    return lambda: Hands(opened(aw.Prediction("spread", 32)))


def test_a_prediction_marks_cells_and_explains_the_wrong_ones(quiz):
    hands = quiz()
    hands.check_entries(RIGHT | {"0,0": "6"})
    assert hands.sheet["wrong"] == ["0,0"]
    assert "32 ÷ 5 = 6, remainder 2" in hands.words()
    for text, verdict in (("<b>", "'<b>' is not a whole number"), ("8", "Every cell is right")):
        hands.check_entries(RIGHT | {"0,0": text})
        assert verdict in hands.words() + hands.sheet["verdict"]
    hands.send("go", "Sheet", step=1)
    assert sum(map(len, hands.sheet["rows"])) == 25
    assert repr(hands.panel) == "Prediction(Run('spread', 32, dims=2), step=1)"


def test_the_answer_is_shown_on_request_and_only_for_its_own_step(quiz):
    hands = quiz()
    hands.check_entries({"0,0": "7"})
    before = hands.sheet
    hands.send("answer", "Sheet", isShown=True)
    assert "The answer for step 1 -1 0 1 -1 6 0 6 8 6 1 6" in hands.words()
    hands.send("go", "Sheet", step=1)
    assert "The answer" not in hands.words()
    hands.send("go", "Sheet", step=0)
    assert hands.sheet == before


def test_the_kernel_remembers_nobodys_entries(quiz):
    quiz().check_entries(RIGHT)
    hands = quiz()
    assert (hands.sheet["checked"], hands.sheet["verdict"]) == (None, "")
    assert "Your entries" not in hands.panel._still()["data"]["text/html"]


@pytest.mark.parametrize(
    "damage", [None, 3, {"kind": "prediction"}, {"kind": "prediction", "checked": 1, "entries": 1}]
)
def test_version_1_answers_are_read_and_a_damaged_record_spoils_no_other(quiz, damage):
    """The sample must be read by every later release: never write it again."""
    answers, hands = json.loads(SAMPLE.read_text("utf-8"))["answers"], quiz()
    answers["predict-spread-32-step-2"] = damage
    hands.send("records", "Sheet", answers=answers, areStored=True)
    assert (hands.sheet["checked"], hands.sheet["isRight"], hands.problem) == (RIGHT, True, "")


@pytest.mark.parametrize("are_stored", [True, False])
def test_the_output_holds_the_records_only_if_the_notebook_cannot(quiz, are_stored):
    answers, hands = json.loads(SAMPLE.read_text("utf-8"))["answers"], quiz()
    hands.send("records", "Sheet", answers=answers, areStored=are_stored)
    in_output = hands.panel._still()["metadata"]["aether_widgets"].get("answers")
    assert in_output == (None if are_stored else answers)


def test_next_step_is_not_offered_where_it_could_cost_the_mark_and_show_nothing(opened):
    steps = [Hands(opened(aw.Prediction("aether", 10**6, step=step))) for step in (3, 4)]
    assert [hands.sheet["hasNext"] for hands in steps] == [True, False]


def test_a_finite_grid_has_boxes_for_its_own_cells_alone(opened):
    start = aw.Run("spread", [[0, 0, 0], [0, 0, 50]], edges="wrap")[0]
    hands = Hands(opened(aw.Prediction("spread", start)))
    assert hands.sheet["rows"] == [["-1,-1", "-1,0", "-1,1"], ["0,-1", "0,0", "0,1"]]
    hands.check_entries({"-1,1": "20", "0,-1": "10", "0,0": "10", "0,1": "10"})
    assert hands.sheet["isRight"]


def test_numbers_too_small_for_the_picture_come_as_a_table(opened):
    hands = Hands(opened(aw.Prediction("aether", -1000, step=3)))
    for width, has_table in ((600, False), (230, True)):
        hands.send("surface", width=width, height=600, density=1, dark=False)
        assert ("-290" in hands.words()) == has_table


def My_Rule(value, neighbours):
    return [0] * 4


@pytest.mark.parametrize(
    ("arguments", "space", "key"),
    [
        (("aether", 101), {}, "aether-101"),
        (("spread", -32), {}, "spread-minus32"),
        (("aether", 10**9), {}, "aether-1e9"),
        (("aether", 3**80), {}, "aether-number-833e696c"),
        (("rule30", 1), {}, "rule30-1-1d"),
        (("B36/S23", [[0, 1], [1, 1]]), {}, "b36s23-array-341e0db0"),
        (("spread", [[2**70, 1]]), {"edges": "wrap"}, "spread-array-7abc38ba-wrap-1x2"),
        ((My_Rule, 5), {}, "my_rule-5"),
    ],
)
def test_answers_are_stored_under_the_keys_that_notebooks_already_have(arguments, space, key):
    assert question_name(make_setup(*arguments, **space), 1) == f"predict-{key}-step-2"
