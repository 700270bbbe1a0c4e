"""A lecturer's own lesson, from the solved notebook to the marks."""

import csv
import re
from functools import partial
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

import aether_widgets as aw
from aether_widgets._cli import main
from aether_widgets._cli.handout.copies import student_copy
from aether_widgets._teaching import course

MANUAL = (Path(__file__).parents[1] / "docs/exercises.md").read_text("utf-8")
SOLVED = [
    *re.findall(r"```python\n(.*?)```", MANUAL, re.S),
    'trend = "fewer"  # SOLUTION\naw.exercise("trend", trend, choices=["more", "fewer"])',
    'aw.exercise("grid", aw.Prediction("life", step=2))',
    'import helper; open("start.csv").close()  # and not "worked.py"',
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    (folder / "solved").mkdir()
    for name in "start.csv", "private.csv", "helper.py":
        (folder / "solved" / name).write_text("1,2\n")
    (folder / "solved/worked.py").write_text("x = 3  # SOLUTION\n")
    nbformat.write(
        new_notebook(cells=list(map(new_code_cell, SOLVED))), folder / "solved/week.ipynb"
    )
    assert main(["handout", str(folder / "solved"), str(folder / "copies")]) == 0
    return folder


def test_the_copy_shows_no_solution_and_an_edited_one_is_not_replaced(folder, tmp_path, capsys):
    names = sorted(path.name for path in (folder / "copies").glob("[!.]*"))
    assert names == ["helper.py", "start.csv", "week.ipynb"]
    text = re.sub(r'key=\\"[^"]*"', "", (folder / "copies/week.ipynb").read_text())
    assert not re.search(r"= 201|% 2|another gives|fewer|first cell|SOLUTION", text)
    (tmp_path / "week.ipynb").write_text("mine")
    assert main(["handout", str(folder / "solved"), str(tmp_path)]) == 1
    assert "--force" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_two_students_are_marked_and_get_feedback(folder, capsys):
    answers = {
        "ada": ["201", "return sum(neighbours) & 1", "=1 <b>gives</b>", "2 * steps + 1", " Fewer"],
        "ben": ["200", "return value", "", "steps + 1", "less"],
    }
    (folder / "in").mkdir()
    for name, own in answers.items():
        notebook = nbformat.read(folder / "copies/week.ipynb", 4)
        for cell, answer in zip(notebook.cells, own, strict=False):
            cell.source = cell.source.replace("...", answer, 1)
        NotebookClient(notebook, resources={"metadata": {"path": folder / "copies"}}).execute()
        nbformat.write(notebook, folder / f"in/{name}_week.ipynb")

    for source in "solved", "copies":
        sheet, pages = folder / f"{source}.csv", folder / f"feedback-{source}"
        flags = ["--course", folder / source, "-o", sheet, "--feedback", pages]
        assert main(["mark", str(folder / "in"), *map(str, flags)]) == 0
        assert [row[:8] for row in csv.reader(sheet.read_text("utf-8-sig").splitlines())] == [
            ["student", "score", "width", "parity", "why", "cone", "trend", "grid"],
            ["ada", "5", "1", "1", "'=1 <b>gives</b>", "2", "1", ""],
            ["ben", "0", "0", "0", "", "0", "0", ""],
        ]
    ada, ben = ((pages / f"{name}.html").read_text() for name in answers)
    assert "5 of 6 points" in ada
    assert "&lt;b&gt;gives" in ada
    assert "And the first cell?" in ben
    assert "201" not in ben

    capsys.readouterr()
    assert main(["mark", str(folder / "in")]) == 0
    assert re.search(r"ada.*no such exercise.*width = 201", capsys.readouterr().out)


@pytest.mark.parametrize(("imported", "called"), [("*", "exercise"), ("exercise as ask", "ask")])
def test_an_exercise_under_another_name_gives_no_solution_away(imported, called, tmp_path, capsys):
    source = f'from aether_widgets import {imported}\n{called}("a", 42)'
    nbformat.write(new_notebook(cells=[new_code_cell(source)]), tmp_path / "week.ipynb")
    assert main(["handout", str(tmp_path), str(tmp_path / "copies")]) == 1
    assert "Write it as aw.exercise" in capsys.readouterr().err


def copy_of(*sources, monkeypatch):
    """Runs the cells here, which is quicker than in a kernel."""
    monkeypatch.setattr(course, "DEFINITIONS", [])
    for source in sources:
        exec(source, {"aw": aw})
    return student_copy(new_notebook(cells=list(map(new_code_cell, sources))), course.DEFINITIONS)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ('x = 3  # SOLUTION\naw.exercise("a", x, expected=4)', "solution of a does not pass"),
        ('x = "up"  # SOLUTION\naw.exercise("a", x, choices=["down"])', "does not pass"),
        ('def f(x): return x\naw.exercise("a", f, arguments=[])', "at least one call"),
        ('def f(x): return x\naw.exercise("a", f, arguments=[range(2)])', "plain numbers"),
        ('def f(x): print(x)\naw.exercise("a", f, arguments=[1])', "A result must be"),
        ('aw.exercise("a", 3, arguments=[1])', "are for a function"),
        ('aw.exercise("a", 3, points=-1)', "0 or more"),
        ('aw.exercise("a", "Because.", points=2)', "not scored"),
        ('# BEGIN SOLUTION\nx = 3\naw.exercise("a", x)', "no partner"),
        ('x = 3  # SOLUTION\naw.exercise("a" * 2, x)', "Write each exercise as"),
        ('# BEGIN SOLUTION\nx = 3\naw.exercise("a", x)\n# END SOLUTION', "would lack a"),
        ('aw.exercise("a", lambda value, neighbours: 0)', "with def"),
        ('aw.exercise("score", 3)', "Name an exercise"),
        ('def f(cells, rng): return cells\naw.exercise("a", aw.whole_grid(f))', "whole_grid"),
        ('aw.exercise("a", set(range(9)))', "number or a list"),
        ('aw.exercise("a", "wrap", expected="wrap")', "list the `choices`"),
        ('n = 5; x = n * 2  # SOLUTION\naw.exercise("a", x)', "a line of its own"),
        ('x = 1\nif x: x = 3  # SOLUTION\naw.exercise("a", x)', "a line of its own"),
    ],
)
def test_a_faulty_lesson_is_refused(source, words, monkeypatch):
    with pytest.raises(aw.InputError, match=words):
        copy_of(source, monkeypatch=monkeypatch)


def test_an_ordinary_function_is_tried_on_the_stated_arguments(monkeypatch):
    def ends(row, word="up"):
        return [row.pop(), word]

    monkeypatch.setattr(course, "DEFINITIONS", [])
    assert aw.exercise("ends", ends, arguments=[[1, 2], ([3, 0.1 + 0.2], "down")])
    check = partial(aw.check, "ends", key=course.DEFINITIONS[0].key)
    assert check(lambda row, word="up": (round(row[-1], 1), word))
    assert "([3, 0.30000000000000004], 'down') should not give" in str(check(lambda *_: [2, "up"]))
    assert "([1, 2]) raises IndexError" in str(check(lambda row: row[5]))
    assert "Not answered" in str(check(lambda row: ...))


def test_a_damaged_key_is_named():
    with pytest.raises(aw.InputError, match="key has been changed"):
        aw.check("a", 1, key="eNplUU1r")


def test_a_key_of_version_1_still_checks():
    key = (
        "eNoti10KgCAQBu/yPYtUEMGeoUtYLSThFmo/IN69DXqbgZmCi2Pyu4Bag83LAoKcYeIIA3"
        "GB1Z3i6iUr/pRABYP6yClZVAN+Dp4zf3un0e2zdqDG9vUFEPYeJA=="
    )
    assert (aw.check("a", 2.4, key=key).ok, str(aw.check("a", 7, key=key))) == (
        True,
        "Not yet. Less.",
    )


def test_a_key_of_version_2_still_checks():
    key = (
        "eNoVyjEKgDAQRNG7TL2CxG6vElKEqLgYN2KiFuLdXbvHn3lwTUeVomBHWEVHMOZTU/sbQe"
        "M2WYnGRbQZTXsxVvBASDFnk/fonC0OIRBuaXYG9+8HiZ8cjw=="
    )
    assert (aw.check("a", abs, key=key).ok, aw.check("a", int, key=key).ok) == (True, False)


def majority(value, neighbours):
    """A cell copies most of its neighbours."""
    return int(sum(neighbours) + value > 2)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("life", "1s beside it is 2 or 3"),
        ("rule30", "100, 011, 010, 001"),
        ("rule1", "Opposite edges touch"),
        ("wireworld", "3 is wire"),
        (aw.next_state(majority, "von-neumann", states=2), "copies most"),
    ],
)
def test_worksheets_under_next_state_rules(rule, words, tmp_path):
    aw.Worksheets(rule, 4, steps=2).save_key(tmp_path / "key.html")
    aw.Worksheets(rule, 4, steps=2).save(tmp_path / "sheets.html")
    assert words in (tmp_path / "sheets.html").read_text()
    grids = [
        [
            [int(cell or 0) for cell in re.findall(r"<td[^>]*>(\d*)", row)]
            for row in table.split("</tr>")[:-1]
        ]
        for table in re.findall(r"<table>.*?</table>", (tmp_path / "key.html").read_text())
    ]
    assert len({repr(grid) for grid in grids[::3]}) == 4
    run = aw.Run(rule, grids[0], edges="wrap" if rule == "rule1" else None)
    assert sum(map(sum, grids[2])) == run[2].total > 0


def test_worksheets_refuse_chance():
    with pytest.raises(aw.InputError, match="uses chance"):
        aw.Worksheets("forest-fire", 2)


def test_a_decimal_may_differ_by_rounding_and_a_whole_number_may_not():
    assert aw.check_answer([0.1 + 0.2, 1 - 2 / 3], [0.3, 1 / 3])
    assert not aw.check_answer(0.333, 1 / 3)
    assert not aw.check_answer(10**15 + 1, 10**15)
    assert not aw.check_answer(10**15 + 1, 1e15)


def test_a_model_may_be_set_under_its_own_name(tmp_path):
    source = """import aether_widgets as aw
def most(value, neighbours):
    return max(neighbours)  # SOLUTION
model = aw.next_state(most, states=2)
aw.exercise("most", model)"""
    nbformat.write(new_notebook(cells=[new_code_cell(source)]), tmp_path / "week.ipynb")
    assert main(["handout", str(tmp_path), str(tmp_path / "copies")]) == 0
    assert "max(" not in (tmp_path / "copies/week.ipynb").read_text()
