"""`handout` gives away no solution: it honours or refuses each mark, and runs the copy."""

import json
from contextlib import suppress

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

import aether_widgets as aw
from aether_widgets._cli import main
from aether_widgets._cli.handout import running
from aether_widgets._cli.handout.copies import student_copy

IMPORT = "import aether_widgets as aw\n"
OF_NBGRADER = {"nbgrader": {"solution": True}}


def copy_of(*cells):
    return student_copy(new_notebook(cells=list(cells)), [])


@pytest.mark.parametrize(
    ("solved", "blank"),
    [
        ("x = [\n    1,  # SOLUTION\n    2,\n]", "x = ...  # your answer"),
        ("def f():\n    return 1  # SOLUTION", "def f():\n    return ...  # your answer"),
        ("assert x  # SOLUTION", "...  # your answer"),
        (
            "\n\nfiles = !ls\n%time y\nx = 1  # SOLUTION",
            "\n\nfiles = !ls\n%time y\nx = ...  # your answer",
        ),
        ("!ls \\\n  -l\nx = 1  # SOLUTION", "!ls \\\n  -l\nx = ...  # your answer"),
        ("%%time\nx = 1  # SOLUTION", "%%time\nx = ...  # your answer"),
        ("### BEGIN SOLUTION\nx = 1\n### END SOLUTION", "...  # your code"),
        ("# BEGIN SOLUTION\nx = 1\n# END SOLUTION\n# STUDENT: x = 0", "x = 0"),
        ("x = 1\n### BEGIN HIDDEN TESTS\nassert x\n### END HIDDEN TESTS", "x = 1\n"),
        ("x = 1  # SOLUTION NO PROMPT\ny = 2", "y = 2"),
        (
            "# BEGIN SOLUTION NO PROMPT\nx = 1\n# END SOLUTION\n"
            '""" # BEGIN PROMPT\nx = 0\n""" # END PROMPT',
            "\nx = 0\n",
        ),
        (
            "x = ...  # ANSWER HERE\n# The solution of x = 2x is 0",
            "x = ...  # ANSWER HERE\n# The solution of x = 2x is 0",
        ),
    ],
)
def test_the_marks_in_code(solved, blank):
    assert copy_of(new_code_cell(solved)).cells[0].source == blank


@pytest.mark.parametrize(
    "marks", ["<!-- {} SOLUTION -->", "=== {} MARK SCHEME ===", "### {} SOLUTION"]
)
def test_a_solution_in_a_text_cell_goes_with_its_picture(marks):
    pictures = {name: {"image/png": "AAAA"} for name in ("the grid.png", "b.png")}
    question = "Why? ![](attachment:the%20grid.png)\n"
    answer = f"{marks.format('BEGIN')}\n![So](attachment:b.png)\n{marks.format('END')}"
    [cell] = copy_of(new_markdown_cell(question + answer, attachments=pictures)).cells
    assert (cell.source, list(cell.attachments)) == (question, ["the grid.png"])


# Each is a way in which somebody has marked SECRET, in one cell or in several.
MARKED = [
    *(
        [new_code_cell(source)]
        for source in (
            "x = 'SECRET'  # SOLUTION",
            "x = 'SECRET'  # SOLUTION NO PROMPT",
            "x = 'SECRET'  # Solution",
            "x = 'SECRET'  #solution",
            "x = 'SECRET'  # SOLUTION: count it",
            "x = 'SECRET'  # ANSWER",
            "x = 'SECRET'  # HIDDEN",
            "x = 'SECRET'  # IGNORE",
            "if x == 'SECRET':  # SOLUTION\n    pass",
            "# Solution 2\nx = 'SECRET'",
            "# HIDDEN\nassert x == 'SECRET'",
            "## Hidden Test ##\nassert x == 'SECRET'",
            "## Ignore ##\nx = 'SECRET'",
            "# BEGIN IGNORE\nx = 'SECRET'\n# END IGNORE",
            "# Begin solution\nx = 'SECRET'\n# End solution",
            "### BEGIN HIDDEN TESTS\nassert x == 'SECRET'\n### END HIDDEN TESTS",
            "### HASHED AUTOTEST f('SECRET')",
            "%%bash\necho SECRET > $x # SOLUTION",
            "!ls \\\n  -l\nx = 'SECRET'  # SOLUTION",
        )
    ),
    *(
        [new_code_cell("x = 'SECRET'", metadata={"tags": [tag]})]
        for tag in ("Solution", "my-solution")
    ),
    [new_code_cell("x = 'SECRET'", metadata=OF_NBGRADER)],
    [new_markdown_cell("SECRET", metadata=OF_NBGRADER)],
    [new_markdown_cell("=== BEGIN MARK SCHEME ===\nSECRET\n=== END MARK SCHEME ===")],
    [new_markdown_cell("## Solution\nSECRET")],
    [new_raw_cell("# BEGIN SOLUTION"), new_code_cell("'SECRET'"), new_raw_cell("# END SOLUTION")],
    [new_raw_cell("# BEGIN TESTS"), new_code_cell("'SECRET'"), new_raw_cell("# END TESTS")],
]


@pytest.mark.parametrize("cells", MARKED, ids=lambda cells: cells[0].source)
@settings(max_examples=12)
@given(
    after=st.sampled_from(["", " ", "\n", "\ny = 2  # SOLUTION", "\nfiles = !ls", "\n%time 1"]),
    before=st.sampled_from(["", "\n", "\n\n"]),
)
def test_a_mark_is_honoured_or_refused_and_never_passed_by(cells, before, after):
    cells = nbformat.from_dict(cells)
    cells[0].source = before + cells[0].source + after
    with suppress(aw.InputError):
        assert "SECRET" not in json.dumps(copy_of(*cells))


def hand_out(folder, *sources, flags=()):
    cells = [new_code_cell(source) for source in (IMPORT, *sources)]
    nbformat.write(new_notebook(cells=cells), folder / "week.ipynb")
    return main(["handout", str(folder), str(folder / "copies"), *flags])


@pytest.mark.parametrize(
    "source",
    [
        'steps = 100  # SOLUTION\nhalf = steps + 1\nwidth = 201\naw.exercise("a", width)',
        'why = "It goes 1, 3, 5, ... and so on."\naw.exercise("a", why)',
        'files = !ls\nwidth = 201\naw.exercise("a", width)',
        '%%time\nwidth = 201\naw.exercise("a", width)',
    ],
)
def test_no_exercise_may_pass_as_it_stands(source, tmp_path, capsys):
    assert hand_out(tmp_path, source) == 1
    assert "solution of a: it passes as it stands" in capsys.readouterr().err
    assert not (tmp_path / "copies").exists()


def test_a_copy_with_no_solution_goes_out_and_the_rest_is_listed(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(running, "_LEAST_PATIENCE_SECONDS", 1)
    for name in "gradebook.ipynb", "reading.ipynb", "old/week.ipynb":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        nbformat.write(new_notebook(cells=[new_code_cell("open('grades.csv')")]), tmp_path / name)
    nbformat.write(new_notebook(), tmp_path / "reading.ipynb")
    (tmp_path / "grades.csv").write_text("Ada,1")
    sources = (
        "def width(n):\n    # BEGIN SOLUTION\n    return 2 * n + 1\n"
        "    # END SOLUTION\n    # STUDENT: return 0",
        'aw.exercise("a", width, arguments=[3])',
        'answer = width(100)\naw.exercise("b", answer)',
    )
    assert hand_out(tmp_path, *sources, flags=["--include", "reading.ipynb"]) == 0
    assert {path.name for path in tmp_path.glob("copies/[!.]*")} == {"reading.ipynb", "week.ipynb"}
    assert "Left out gradebook.ipynb, grades.csv, old/week.ipynb." in capsys.readouterr().out


def test_a_blank_that_makes_a_loop_endless_hides_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(running, "_LEAST_PATIENCE_SECONDS", 1)
    source = "n = ...\nwhile n != 3:\n    pass\nimport aether_widgets as aw\n"
    copy = new_notebook(
        cells=[new_code_cell(IMPORT), new_code_cell(source + "aw.check('spread-corner', 2)")]
    )
    with pytest.raises(aw.InputError, match="spread-corner: it passes"):
        running.require_nothing_to_pass(copy, tmp_path, solved_in_seconds=2)
