"""A site publishes what `handout` made, our own lessons and what `--include` names, and no more."""

import json
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aether_widgets as aw
from aether_widgets._cli import main
from aether_widgets._cli.site.published_files import PublishedFiles, Reason
from aether_widgets._teaching.lesson_copies import SOLUTIONS, packaged_lessons
from tests.test_site import names_in, write_notebook

DATA = Path(__file__).with_name("data")
LESSON = (packaged_lessons() / "01-spread.ipynb").read_text("utf-8")


def hand_out(solved, target, *names):
    assert main(["handout", str(solved), str(target), *(f"--include={n}" for n in names)]) == 0


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    """A teacher's folder, some weeks into the course."""
    own, solved = tmp_path_factory.mktemp("own"), tmp_path_factory.mktemp("solved")
    write_notebook(solved / "a.ipynb", "See marks.csv and key.html.", "read_grid('start.csv')")
    (own / "handed-in").mkdir()
    shutil.copy(DATA / "handed-in-version-1.json", own / "handed-in" / "ada.ipynb")
    for folder in own, solved:
        (folder / "start.csv").write_text("1,2\n")
        aw.Worksheets("aether", 2).save_key(folder / "key.html")
        assert main(["mark", str(own / "handed-in"), "-o", str(folder / "marks.csv")]) == 0
    hand_out(solved, own / "week2", "a.ipynb")
    (own / "week1.ipynb").write_text(LESSON, "utf-8")
    shutil.copy(packaged_lessons() / SOLUTIONS / "01-spread.ipynb", own / "for-me.ipynb")
    filled_in = LESSON.replace('    "answer = ...', '    "answer = 2', 1)
    (own / "cleared.ipynb").write_text(filled_in, "utf-8")
    tried = json.loads(LESSON)
    tried["metadata"]["aether_widgets"] = json.loads((DATA / "answers-version-1.json").read_bytes())
    (own / "tried.ipynb").write_text(json.dumps(tried))
    write_notebook(own / "gradebook.ipynb", code="pandas.read_csv('grades.csv')")
    (own / "grades.csv").write_text("Ada,1")
    return own


@pytest.fixture
def own(term, tmp_path):
    return shutil.copytree(term, tmp_path / "own")


MEANT = ["week1.ipynb", "week2/a.ipynb", "week2/start.csv"]


def test_all_else_is_left_out_and_listed(own):
    contents = PublishedFiles(own, with_solutions=False)
    assert contents.published == MEANT
    others = names_in(own) - {*MEANT, "week2/.aether-handout.json"}
    assert contents.withheld == dict.fromkeys(others, Reason.UNKNOWN) | {
        "for-me.ipynb": Reason.SOLUTIONS
    }
    assert "handed-in/ada.ipynb" in " ".join(contents.remarks())
    assert PublishedFiles(own, with_solutions=True).published == ["for-me.ipynb", *MEANT]


@settings(max_examples=40)
@given(data=st.data())
def test_no_copying_over_or_renaming_publishes_anything_else(term, data):
    meant = {(term / name).read_bytes() for name in MEANT}
    with tempfile.TemporaryDirectory() as scratch:
        own = shutil.copytree(term, Path(scratch, "own"))
        names = st.sampled_from(sorted(names_in(term)))
        for source, name in data.draw(st.lists(st.tuples(names, names), max_size=4)):
            if name != "week1.ipynb":
                (own / name).write_bytes((own / source).read_bytes())
                shutil.copy(own / source, own / "week2" / f"copy of {Path(source).name}")
        assert {(own / name).read_bytes() for name in PublishedFiles(own, False).published} <= meant


def test_a_copy_that_was_worked_in_is_no_longer_what_handout_made(own):
    path = own / "week2/a.ipynb"
    notebook = json.loads(path.read_text())
    notebook["metadata"]["kernelspec"] = {"name": "python3"}  # as when it is merely opened
    path.write_text(json.dumps(notebook))
    assert PublishedFiles(own, False).published == MEANT
    path.write_text(json.dumps(notebook).replace("read_grid", "answer = 2; read_grid"))
    assert PublishedFiles(own, False).withheld["week2/a.ipynb"] is Reason.CHANGED


def test_an_included_notebook_is_published_without_its_recorded_answers(own, tmp_path):
    PublishedFiles(own, False, ["tried.ipynb", str(own / "handed-in")]).copy_to(tmp_path / "files")
    for name in ("tried.ipynb", "handed-in/ada.ipynb"):
        assert '"answers"' in (own / name).read_text("utf-8")
        assert '"answers"' not in (tmp_path / "files" / name).read_text("utf-8")
    assert "grades.csv" not in PublishedFiles(own, False, ["gradebook.ipynb"]).published
    with pytest.raises(aw.InputError, match="no such file"):
        PublishedFiles(own, False, ["typo.csv"])


def test_all_our_lessons_are_published_and_their_solutions_only_on_request():
    lessons = {path.name for path in packaged_lessons().glob("*.ipynb")}
    assert set(PublishedFiles(packaged_lessons(), False).published) == lessons
    assert f"{SOLUTIONS}/02-aether.ipynb" in PublishedFiles(packaged_lessons(), True).published


def test_the_files_that_a_handout_names_or_imports_go_with_it(tmp_path):
    text, solved = (
        "![A picture](my%20picture.png) Take notes, and read ../table.csv.",
        tmp_path / "s",
    )
    write_notebook(solved / "w/a.ipynb", text, "import helpers\nread_grid('./data/start.csv')")
    named = ["table.csv", "w/data/start.csv", "w/helpers.py", "w/my picture.png", "w/rules.txt"]
    for name in (*named, "start.csv", "w/art.csv", "w/notes", "w/start.csv", "w/picture.png"):
        (solved / name).parent.mkdir(exist_ok=True)
        (solved / name).write_text("open('rules.txt')")
    hand_out(solved, tmp_path / "copies", "w/a.ipynb")
    assert set(PublishedFiles(tmp_path / "copies", False).published) == {"w/a.ipynb", *named}


@pytest.mark.parametrize("target", [".env", "../outside", "../outside/exam.ipynb", "missing", "."])
def test_no_link_is_followed(own, target):
    write_notebook(own / "../outside/exam.ipynb")
    (own / ".env").write_text("TOKEN=1")
    (own / "link.ipynb").symlink_to(own / target)
    assert PublishedFiles(own, False).published == MEANT
    with pytest.raises(aw.InputError, match=r"link\.ipynb is a link"):
        PublishedFiles(own, False, ["."])
