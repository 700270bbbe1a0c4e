"""`mark --roster`: the table goes back to its platform with only the scores changed."""

import csv

import pytest

from aether_widgets._cli import main
from tests.test_whose_work import notebook

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (70),Week 1 (71),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,4.00,(read only)
"Doe, Jan",4810,007,jdoe,A,8.50,,85.00
"Ávila, José",4811,008,javila,A,,3.00,
"Doe, Jan",4812,009,jdoe2,B,7.00,,70.00
"""
MOODLE = """\
Identifier,"Full name",Status,Grade,"Maximum Grade","Last modified (grade)","Feedback comments"
"Participant 4810","Jan Doe",Submitted,,4.00,-,"Two
lines"
"Participant 4811","José Ávila","No submission",3.00,4.00,-,
"Participant 4812","Jan Doe",Submitted,,4.00,-,
"""
SPANISH = MOODLE.replace("Participant ", "Participante ").replace(",Grade,", ",Calificación,")
ON_CANVAS, ON_MOODLE = "doejan_{0}_9{0}_a.ipynb", "Jan Doe_{0}_assignsubmission_file_a.ipynb"


@pytest.fixture
def mark_with(tmp_path, capsys):
    """The roster lies among the students' files, as it does in a folder of downloads."""

    def run(roster, file_name, *flags, encoding="utf-8-sig"):
        (tmp_path / "grades.csv").write_bytes(roster.encode(encoding))
        (tmp_path / file_name.format(4810)).write_text(notebook(1))
        (tmp_path / file_name.format(4812)).write_text(notebook(1, is_right=False))
        (tmp_path / "by-mail.ipynb").write_text(notebook(1))
        status = main(["mark", str(tmp_path), "--roster", str(tmp_path / "grades.csv"), *flags])
        assert (tmp_path / "grades.csv").read_bytes() == roster.encode(encoding)
        return status, "".join(capsys.readouterr())

    return run


def rows_in(path, encoding="utf-8-sig", separator=","):
    with path.open(encoding=encoding) as file:
        return list(csv.reader(file, delimiter=separator))


@pytest.mark.parametrize(
    ("roster", "file_name", "flags", "column"),
    [
        (CANVAS, ON_CANVAS, ["--column", "Week 1"], 6),
        (CANVAS, ON_CANVAS, ["--column", "Week 1 (71)"], 6),
        (CANVAS.replace("Essay (70)", "Notes"), ON_CANVAS, [], 6),
        (MOODLE, ON_MOODLE, [], 3),
        (SPANISH, ON_MOODLE, ["--column", "Calificación"], 3),
    ],
    ids=["Canvas", "in full", "one assignment", "Moodle", "in Spanish"],
)
@pytest.mark.parametrize(("encoding", "separator"), [("utf-8-sig", ","), ("cp1252", ";")])
def test_only_the_scores_change(
    mark_with, tmp_path, roster, file_name, flags, column, encoding, separator
):
    roster = roster.replace(",", separator).replace("\n", "\r\n")
    status, told = mark_with(roster, file_name, *flags, encoding=encoding)
    due = rows_in(tmp_path / "grades.csv", encoding, separator)
    due[-3][column], due[-1][column] = "1", "0"
    assert (status, rows_in(tmp_path / "grades-marked.csv", separator=separator)) == (0, due)
    assert told.rstrip().endswith("Enter these yourself: by-mail")
    assert "grades.csv:" not in told


@pytest.mark.parametrize(
    ("roster", "file_name", "flags", "words"),
    [
        (
            CANVAS,
            ON_CANVAS,
            [],
            "--column which of these takes the scores: Essay (70); Week 1 (71)",
        ),
        (CANVAS, ON_CANVAS, ["--column", "Week 2"], "--column which"),
        (SPANISH, ON_MOODLE, [], "Calificación"),
        (MOODLE, ON_CANVAS, [], "another assignment"),
        ("First name,Last name,ID number\nJan,Doe,4810\n", ON_MOODLE, [], "grading worksheet"),
        (MOODLE[:150], ON_MOODLE, [], "cut short"),
        ("", ON_MOODLE, [], "grading worksheet"),
    ],
    ids=range(7),
)
def test_a_doubt_is_a_question_and_writes_nothing(
    mark_with, tmp_path, roster, file_name, flags, words
):
    status, told = mark_with(roster, file_name, *flags, "-o", str(tmp_path / "marks.csv"))
    assert (status, words in told) == (1, True)
    assert [path.name for path in tmp_path.glob("*.csv")] == ["grades.csv"]


def test_the_marks_have_the_platforms_id_and_never_replace_the_roster(mark_with, tmp_path):
    assert mark_with(MOODLE, ON_MOODLE, "-o", str(tmp_path / "grades.csv"), "--force")[0] == 1
    assert mark_with(MOODLE, ON_MOODLE, "-o", str(tmp_path / "marks.csv"))[0] == 0
    ids = [row[-3] for row in rows_in(tmp_path / "marks.csv")]
    assert ids == ["platform id", "", "4810", "4812"]
    assert "exists" in mark_with(MOODLE, ON_MOODLE)[1]
