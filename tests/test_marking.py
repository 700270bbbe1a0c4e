"""`aether-widgets mark`."""

import collections
import csv
import inspect
import itertools
import json
import re
import shutil
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aether_widgets as aw
from aether_widgets._cli import main
from aether_widgets._teaching.lesson_copies import packaged_lessons
from tests.test_saved_runs import JSON

DATA = Path(__file__).with_name("data")


def output_of(name, answer, /, **forged):
    data, metadata = aw.check(name, answer)._repr_mimebundle_()
    metadata["aether_widgets"]["answers"][name] |= forged
    return {"output_type": "execute_result", "data": data, "metadata": metadata}


RIGHT_GRID = {
    f"{row},{column}": str(aw.Run("spread", 32)[2][row, column])
    for row, column in itertools.product(range(-2, 3), repeat=2)
}


def signed(name, id_=None):
    student = {"name": name, "id": id_ or name}
    return {"aether_widgets": {"version": 2, "answers": {}, "student": student}}


def grid_record(**changes):
    record = {"kind": "prediction", "entries": RIGHT_GRID, "checked": None, "verdict": None}
    record |= {"revealed": False, "solved": False, "revision": 1} | changes
    return {"aether_widgets": {"version": 1, "answers": {"predict-spread-32-step-2": record}}}


def hand_in(path, *outputs, metadata=None, source=""):
    cells = [{"cell_type": "code", "source": source, "outputs": [output]} for output in outputs]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"cells": cells, "metadata": metadata or {}}))


@pytest.fixture
def mark(tmp_path, capsys):
    def run(source=tmp_path):
        marks = tmp_path / "marks.csv"
        assert main(["mark", str(source), "-o", str(marks), "--force"]) == 0
        assert marks.read_bytes().startswith(b"\xef\xbb\xbf")
        with marks.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file)), capsys.readouterr().out

    return run


def test_one_row_a_student_and_one_column_an_exercise(tmp_path, mark):
    hand_in(tmp_path / "ada/01-spread.ipynb", output_of("spread-corner", 2), metadata=grid_record())
    hand_in(tmp_path / "ada/02-aether.ipynb", output_of("aether-rounds", (3, 1, 3, 1)))
    for name in ("bo_01-spread", "01-spread - cy"):
        hand_in(tmp_path / f"{name}.ipynb", output_of("spread-corner", 1, time=name))
    hand_in(tmp_path / "di.ipynb", output_of("spread-corner", "2"), output_of("spread-centre", 13))
    rows, summary = mark()
    assert mark()[0] == rows  # the marks of last time are not taken for a student's file
    assert len(rows[0]) == 5 + 8
    assert {
        row["student"]: (row["score"], row["spread-corner"], row["spread-grid"], row["note"])
        for row in rows
    } == {
        "ada": ("3", "1", "1", ""),
        "bo": ("0", "0", "", ""),
        "cy": ("0", "0", "", ""),
        "di": ("1", "0", "", ""),
    }
    assert "Marked the answers of 4 students." in summary
    assert (
        'spread-corner (01-spread): 1 right, 3 wrong\n      2 answered 1\n      1 answered "2"'
        in summary
    )


def test_the_key_decides_and_nothing_is_run(tmp_path, mark):
    bomb = f"open({str(tmp_path / 'ran')!r}, 'w')"
    outputs = [
        output_of("spread-corner", 7, verdict="right"),
        output_of("spread-centre", 13, answer=bomb),
        output_of("spread-at-rest", 4, verdict="wrong"),
        output_of("rule-spread", lambda value, neighbours: [value // 5] * 4, answer=bomb),
        output_of("rule-signed", lambda value, neighbours: [value // 5] * 4),
    ]
    forged = grid_record(entries={"0,0": "9"}, verdict="right")
    hand_in(tmp_path / "a.ipynb", *outputs, metadata=forged, source=bomb)
    [row], summary = mark()
    names = "spread-corner spread-centre spread-at-rest rule-spread rule-signed spread-grid"
    assert [row[name] for name in names.split()] == list("001100")
    assert "1 answered negative-rounding" in summary
    assert "1 answered 9 in (0, 0)" in summary
    assert not (tmp_path / "ran").exists()


def test_the_latest_answer_counts_and_reveal_is_shown(tmp_path, mark):
    later, earlier = (
        output_of("spread-corner", 2, time="2"),
        output_of("spread-corner", 5, time="1"),
    )
    hand_in(tmp_path / "a.ipynb", later, earlier, metadata=grid_record(revealed=True))
    hand_in(tmp_path / "b.ipynb", metadata=grid_record(revealed=True, solved=True))
    rows, _ = mark()
    assert [(row["score"], row["spread-grid"]) for row in rows] == [("1", "revealed"), ("1", "1")]


def test_a_bad_file_gets_a_note_and_stops_nothing(tmp_path, mark):
    good = tmp_path / "ada/01-spread.ipynb"
    hand_in(good, output_of("spread-corner", 2))
    hand_in(tmp_path / "ada/homework.txt", output_of("aether-lead", 2))
    (tmp_path / "ada/essay.pdf").write_bytes(b"%PDF")
    hand_in(tmp_path / "ada/.ipynb_checkpoints/01-spread-checkpoint.ipynb")
    hand_in(tmp_path / "foreign.ipynb", {"output_type": "stream"})
    hand_in(tmp_path / "future.ipynb", metadata={"aether_widgets": {"version": 9, "answers": {}}})
    (tmp_path / "cut.ipynb").write_bytes(good.read_bytes()[:50])
    (tmp_path / "deep.ipynb").write_text("[" * 100_000)
    (tmp_path / "photo.ipynb").write_bytes(b"\x89PNG\xff")
    (tmp_path / "torn.zip").write_bytes(b"PK")
    rows, summary = mark()
    expected = {
        "ada": ("2", "ada/essay.pdf: This is not a notebook"),
        "foreign": ("", "no checked answers"),
        "future": ("", "Upgrade"),
        "torn": ("", "cut short"),
        **dict.fromkeys(("cut", "deep", "photo"), ("", "not a notebook")),
    }
    assert {row["student"] for row in rows} == set(expected)
    for row in rows:
        score, note = expected[row["student"]]
        assert (row["score"], note in row["note"]) == (score, True)
        assert f"  {row['student']}: {row['note']}" in summary


@pytest.mark.parametrize(
    "second", ["ada/01-spread (1)", "ada/01-spread-Copy1", "ADA_01-spread copy"]
)
def test_the_later_attempt_counts_and_is_no_second_student(tmp_path, mark, second):
    hand_in(
        tmp_path / "ada/01-spread.ipynb",
        output_of("spread-corner", 2, time="2"),
        metadata=signed("Ada"),
    )
    earlier = output_of("spread-corner", 1, time="1"), output_of("spread-centre", 13)
    hand_in(tmp_path / f"{second}.ipynb", *earlier, metadata=signed("Ada"))
    [row], summary = mark()
    assert row["score"] == "2"
    assert "the latest counts, which is ada/01-spread.ipynb" in row["note"]
    assert "of 1 student." in summary


def test_both_holders_of_a_copy_are_named_and_only_lessons_handed_in_count(tmp_path, mark):
    hand_in(tmp_path / "adam/01-spread.ipynb", output_of("spread-corner", 1))
    shutil.copytree(tmp_path / "adam", tmp_path / "zoe")
    hand_in(tmp_path / "bo/02-aether.ipynb", output_of("aether-lead", 3))
    rows, summary = mark()
    assert [row["student"] for row in rows if "copies" in row["note"]] == ["adam", "zoe"]
    assert "aether-lead (02-aether): 1 wrong\n" in summary


def test_a_copy_of_a_signed_notebook_is_reported_and_costs_no_mark(tmp_path, mark):
    path = tmp_path / "lovelace/01-spread.ipynb"
    hand_in(path, output_of("spread-corner", 2), metadata=signed("Ada Lovelace"))
    shutil.copytree(path.parent, tmp_path / "ben")
    ben, ada = mark()[0]
    assert (ben["score"], ada["score"]) == ("1", "1")
    assert "carries the name Ada Lovelace" in ben["note"]
    assert ada["note"] == "The very same answers are in copies held by ben: spread-corner."


def test_answers_left_in_a_teachers_copy_are_reported(tmp_path, mark):
    left = output_of("spread-centre", 13)
    for name in ("ada", "bo", "cy"):
        outputs = left, output_of("spread-corner", 2, time=name)
        path = tmp_path / f"{name}/01-spread.ipynb"
        hand_in(path, *outputs, metadata=grid_record(time="1", solved=True))
    rows, _ = mark()
    assert [row["score"] for row in rows] == ["3"] * 3
    assert re.fullmatch(r"The very same .* by bo, cy: spread-\w+, spread-\w+\.", rows[0]["note"])
    assert "spread-corner" not in rows[0]["note"]


@pytest.mark.parametrize(
    ("code", "is_changed"),
    [
        ("answer = 2", False),
        ("answer = 2.0  # I think", False),
        ("answer = 0\nanswer += 2", False),
        ("answer = 1 + 1", False),
        ("answer = 5", True),
    ],
)
def test_a_value_that_was_changed_after_its_check_is_reported(tmp_path, mark, code, is_changed):
    source = f"{code}\naw.check('spread-corner', answer)"
    hand_in(tmp_path / "a.ipynb", output_of("spread-corner", 2), source=source)
    [row], _ = mark()
    assert (row["score"], "Changed after its check" in row["note"]) == ("1", is_changed)


def fifths(value, neighbours):
    return [value // 5] * 4


@pytest.mark.parametrize("divisor", ["5", "4"])
def test_a_function_that_was_changed_after_its_check_is_reported(tmp_path, mark, divisor):
    source = inspect.getsource(fifths).replace("5", divisor) + "aw.check('rule-spread', fifths)"
    hand_in(tmp_path / "a.ipynb", output_of("rule-spread", fifths), source=source)
    [row], _ = mark()
    assert (row["score"], "Changed after its check" in row["note"]) == ("1", divisor == "4")


def test_feedback_speaks_as_the_lesson_does_and_says_what_was_not_marked(tmp_path):
    outputs = output_of("spread-corner", 2), output_of("spread-centre", 13, answer=None)
    hand_in(tmp_path / "in/ada/01-spread.ipynb", *outputs, metadata=grid_record(time="1"))
    shutil.copytree(tmp_path / "in/ada", tmp_path / "in/zoe")
    (tmp_path / "in/bo.pdf").write_bytes(b"%PDF")
    assert main(["mark", str(tmp_path / "in"), "--feedback", str(tmp_path)]) == 0
    ada, bo = (
        re.sub("<.*?>", " ", (tmp_path / name).read_text()) for name in ("ada.html", "bo-pdf.html")
    )
    assert re.search(r"1\. Spread Integer Value\s+Exercise.*Exercise 1\s+2\s+Right", ada, re.S)
    assert ("Never checked" in ada, "The answer is damaged" in ada) == (True, True)
    assert not re.search("spread-corner|zoe", ada)
    assert "bo.pdf: This is not a notebook" in bo


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"checked": RIGHT_GRID, "solved": True, "entries": {"0,0": "9"}}, "1"),
        ({"checked": RIGHT_GRID, "entries": {}}, "1"),  # the kernel never got to say so
        ({"checked": {"0,0": "9"}}, "0"),  # put right since, and not checked again
        ({"checked": None}, ""),
        ({"checked": None, "entries": {"0,0": "9"}}, ""),
        ({"checked": RIGHT_GRID, "revealed": True}, "revealed"),
        ({"checked": {"0,0": "9"}, "tries": [RIGHT_GRID, {"0,0": "9"}], "revealed": True}, "1"),
        ({"checked": RIGHT_GRID, "tries": [{"0,0": "9"}], "revealed": True}, "revealed"),
    ],
)
def test_a_grid_is_marked_as_the_student_was_told(tmp_path, mark, record, expected):
    stored = grid_record(time="2027", **record)
    hand_in(tmp_path / "a.ipynb", output_of("spread-corner", 2), metadata=stored)
    [row], _ = mark()
    assert (row["spread-grid"], "Never checked" in row["note"]) == (expected, not expected)


@pytest.mark.parametrize(
    ("exercise", "answer", "is_right"),
    [
        ("aether-rounds", pandas.Series([3, 1, 3, 1]), True),
        ("aether-rounds", collections.deque([3, 1, Decimal(3), np.int8(1)]), True),
        ("spread-corner", Decimal(2), True),
        ("spread-corner", Fraction(4, 2), True),
        ("growth-exponent", Decimal("0.5"), True),
        ("spread-corner", pandas.Series([2]), False),
        ("spread-corner", Decimal("NaN"), False),
        ("spread-corner", 2 + 0j, False),
        ("growth-exponent", 10**400, False),
    ],
    ids=lambda part: type(part).__name__,
)
def test_any_kind_of_number_is_marked_as_it_was_checked(tmp_path, mark, exercise, answer, is_right):
    hand_in(tmp_path / "a.ipynb", output_of(exercise, answer))
    assert (aw.check(exercise, answer).ok, mark()[0][0][exercise]) == (is_right, str(int(is_right)))


def test_cleared_outputs_get_a_note_and_an_untouched_lesson_no_row(tmp_path, mark):
    lesson = (packaged_lessons() / "01-spread.ipynb").read_text("utf-8")
    (tmp_path / "bo_01-spread.ipynb").write_text(lesson, "utf-8")
    cleared = lesson.replace('    "answer = ...', '    "answer = 2', 1)
    (tmp_path / "ada_01-spread.ipynb").write_text(cleared, "utf-8")
    [row], summary = mark()
    assert "no check of it is recorded: spread-corner." in row["note"]
    assert "so given no row: bo" in summary


def test_names_stay_text_in_a_spreadsheet(tmp_path, mark):
    names = ["007", "=1+1", "-2", "@a", "3-4", "May 5", "TRUE", "Ø, 李", "May Li"]
    for name in names:
        hand_in(tmp_path / f"{name}.ipynb", output_of("spread-corner", "\x1b[2J", time=name))
    rows, summary = mark()
    assert {row["student"] for row in rows} == {*(f"'{name}" for name in names[:-2]), *names[-2:]}
    assert "\x1b" not in summary


def test_a_notebook_saved_with_version_1_is_marked(tmp_path, mark):
    """The sample must be read by every later release: never write it again."""
    shutil.copy(DATA / "handed-in-version-1.json", tmp_path / "a.ipynb")
    [row], _ = mark()
    answered = {name: mark for name, mark in row.items() if "-" in name and mark}
    assert answered == {"spread-corner": "1", "spread-grid": "0", "rule-spread": "0"}


@pytest.mark.parametrize(
    "sample", ["site-work-version-1.json", "handed-in-version-2.json", "handed-in-version-3.json"]
)
def test_a_sites_file_and_a_signed_notebook_are_marked(tmp_path, mark, sample):
    """The samples must be read by every later release: never write them again."""
    shutil.copy(DATA / sample, tmp_path / "download (3).json")
    [row], _ = mark()
    assert (row["student"], row["spread-corner"], row["spread-grid"]) == ("Ada", "1", "1")


@settings(max_examples=150)
@given(data=st.data(), value=JSON)
def test_no_damage_to_a_record_stops_the_marking(tmp_path, mark, data, value):
    notebook = json.loads((DATA / "handed-in-version-1.json").read_text("utf-8"))
    stored = notebook["metadata"]["aether_widgets"]
    outputs = [output for cell in notebook["cells"] for output in cell["outputs"]]
    answers = [stored["answers"], *(o["metadata"]["aether_widgets"]["answers"] for o in outputs)]
    records = [record for named in answers for record in named.values()]
    part = data.draw(st.sampled_from([notebook, stored, *outputs, *answers, *records]))
    part[data.draw(st.sampled_from(sorted(part)))] = value
    (tmp_path / "a.ipynb").write_text(json.dumps(notebook))
    assert len(mark()[0]) == 1
