"""Predictions, and the answers that they store."""

import json
from pathlib import Path

import pytest

import aether_widgets as aw
from aether_widgets._teaching.predictions import forget_records
from tests.panels import Hands

RIGHT = {"0,0": "8", "-1,0": "6", "1,0": "6", "0,-1": "6", "0,1": "6"}
SAMPLE = Path(__file__).with_name("data") / "answers-version-1.json"


@pytest.fixture
def quiz(opened):
    return lambda: Hands(opened(aw.Prediction("spread", 32)))


def enter(hands, entries):
    for cell, text in entries.items():
        hands.send("entry", "Sheet", step=sheet(hands)["step"], cell=cell, text=text)


def sheet(hands):
    return hands.part("Sheet").sheet


def test_a_prediction_marks_cells_and_explains_the_wrong_ones(quiz):
    hands = quiz()
    enter(hands, RIGHT | {"0,0": "6"})
    hands.press("Check")
    assert [cell for cell, is_right in sheet(hands)["marks"].items() if not is_right] == ["0,0"]
    assert "32 ÷ 5 = 6, remainder 2" in hands.words()
    for text, verdict in (("<b>", "'<b>' is not a whole number"), ("8", "Every cell is right")):
        enter(hands, {"0,0": text})
        hands.press("Check")
        assert verdict in hands.words() + sheet(hands)["verdict"]
    hands.press("Next step")
    assert len(sheet(hands)["offsets"]) ** 2 == 25
    assert repr(hands.panel) == "Prediction(Run('spread', 32, dims=2), step=1)"


def test_a_verdict_does_not_outlive_the_entries_that_it_was_about(quiz):
    hands = quiz()
    enter(hands, RIGHT)
    hands.press("Check")
    enter(hands, {"0,0": "99"})
    assert sheet(hands)["verdict"] == "You have changed a box. Press Check again."
    assert "0,0" not in sheet(hands)["marks"]
    [stored] = hands.part("PanelScript").answers["answers"].values()
    assert stored["verdict"] is None


def test_reveal_next_step_and_running_the_cell_again_keep_the_entries(quiz):
    hands = quiz()
    enter(hands, {"0,0": "7"})
    hands.press("Check")
    before = sheet(hands)
    hands.press("Reveal")
    assert "The answer for step 1 -1 0 1 -1 6 0 6 8 6 1 6" in hands.words()
    hands.press("Next step")
    assert "The answer" not in hands.words()
    hands.press("Previous step")
    assert sheet(hands) == before == sheet(quiz())


def test_version_1_answers_are_restored_and_written_as_they_were(quiz):
    """The sample must be read by every later release: never write it again."""
    stored, hands = json.loads(SAMPLE.read_text("utf-8")), quiz()
    hands.send("hello", "PanelScript", stored=stored)
    assert (sheet(hands)["entries"], sheet(hands)["verdict"]) == (RIGHT, "Every cell is right.")
    assert hands.part("PanelScript").answers == stored
    hands.press("Next step")
    assert sheet(hands)["entries"] == {"0,0": "1.5"}


def test_the_later_of_two_copies_wins(quiz):
    hands = quiz()
    enter(hands, {"0,0": "1"})
    early = hands.part("PanelScript").answers
    enter(hands, {"0,0": "2"})
    late = hands.part("PanelScript").answers
    forget_records()
    for stored, expected in ((early, "1"), (late, "2"), (early, "2")):
        hands.send("hello", "PanelScript", stored=stored)
        assert sheet(hands)["entries"] == {"0,0": expected}


@pytest.mark.parametrize(
    "damage", [None, 3, {"kind": "prediction"}, {"kind": "prediction", "checked": 1, "entries": 1}]
)
def test_a_damaged_record_spoils_no_other(quiz, damage):
    stored, hands = json.loads(SAMPLE.read_text("utf-8")), quiz()
    stored["answers"]["predict-spread-32-step-2"] = damage
    hands.send("hello", "PanelScript", stored=stored)
    assert (sheet(hands)["entries"], hands.problem) == (RIGHT, "")


def test_answers_of_a_newer_version_are_left_alone_and_the_student_is_told(quiz):
    hands = quiz()
    hands.send("hello", "PanelScript", stored={"version": 2, "answers": {}})
    assert "Upgrade" in hands.problem


@pytest.mark.parametrize(("entries", "revealed"), [(RIGHT, False), ({"0,0": "7"}, True)])
def test_next_step_counts_as_reveal_unless_the_grid_was_right(quiz, entries, revealed):
    hands = quiz()
    enter(hands, entries)
    hands.press("Check")
    hands.press("Next step")
    [record] = hands.part("PanelScript").answers["answers"].values()
    assert (record["revealed"], record["solved"]) == (revealed, not revealed)


def test_two_panels_with_one_question_show_the_same_entries(quiz):
    first, second = quiz(), quiz()
    enter(first, {"0,0": "9"})
    enter(second, {"0,0": "10"})
    assert sheet(first)["entries"] == sheet(second)["entries"] == {"0,0": "10"}


def test_numbers_too_small_for_the_picture_come_as_a_table(opened):
    hands = Hands(opened(aw.Prediction("aether", -1000, step=3)))
    for width, has_table in ((600, False), (270, True)):
        hands.send("surface", width=width, height=600, density=1, dark=False)
        assert ("-290" in hands.words()) == has_table
