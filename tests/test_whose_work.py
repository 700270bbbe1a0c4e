"""One row a student, however a platform, a browser or a mail program has named their files."""

import io
import itertools
import json
import unicodedata
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aether_widgets._cli import main
from aether_widgets._teaching import hand_ins
from aether_widgets._teaching.course import packaged_course
from aether_widgets._teaching.hand_ins import HandIn
from aether_widgets._teaching.notebooks import Owner
from aether_widgets._teaching.students import students_of
from tests.test_marking import DATA, mark, output_of, signed  # noqa: F401 - a fixture

_times = itertools.count(10**6)
CLASS = ["Jan Doe", "José Ávila", "Ana Weiß", "Ana Weiss", *(f"Kim {n}son" for n in "ABCDEF")]


def notebook(lesson, owner=None, id_=None, is_right=True):
    """Each is made later than the last."""
    exercise = {1: "spread-corner", 2: "aether-lead"}[lesson]
    output = output_of(exercise, 2 if is_right else 9, time=str(next(_times)))
    cell = {"cell_type": "code", "source": "", "outputs": [output]}
    return json.dumps({"cells": [cell], "metadata": signed(owner, id_) if owner else {}})


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.fixture
def rows_of(tmp_path, mark):  # noqa: F811
    def rows(files):
        (tmp_path / "class.zip").write_bytes(zipped(files))
        found = mark(tmp_path / "class.zip")[0]
        assert {path.name for path in tmp_path.iterdir()} == {"class.zip", "marks.csv"}
        return {row["student"]: (row["score"], row["note"]) for row in found}

    return rows


# What a student's row is called, and their two files. `n` and `m` are numbers of their own.
FORMS = {
    "Canvas": (
        "{user}",
        "{user}_{n}_9{n}_01-spread.ipynb",
        "{user}_LATE_{n}_8{n}_02-aether-1.ipynb",
    ),
    "Canvas, blind": ("anon_x{n}", "anon_x{n}_9{n}_a.ipynb", "LATE_anon_x{n}_8{n}_a.ipynb"),
    "Brightspace": (
        "{name}",
        "{n}-442356 - {name} - Dec 5, 2024 1149 AM/01-spread.ipynb",
        "{n}-442357 - {name} - Dec 12, 2024 905 PM - 02-aether.ipynb",
    ),
    "Moodle, one assignment": (
        "{name}",
        "{name}_{n}_assignsubmission_file/01-spread.ipynb",
        "{name}_{n}_assignsubmission_file/02-aether.ipynb",
    ),
    "Moodle": (
        "{name}",
        "{name}_{n}_assignsubmission_file/01-spread.ipynb",
        "{name}_{m}_assignsubmission_file_/02-aether.ipynb",
    ),
    "Moodle, flat": (
        "{name}",
        "week 1/{name}_{n}_assignsubmission_file_01-spread.ipynb",
        "week 2/{name}_{m}_assignsubmission_file_02-aether.ipynb",
    ),
    "Blackboard": (
        "{user}",
        "Week 1_{user}_attempt_2026-03-03-11-00-00_01-spread.ipynb",
        "Week 2_{user}_attempt_2026-03-10-11-00-00_02-aether.ipynb",
    ),
    "folders": ("{name}", "{name}/01-spread.ipynb.json", "{decomposed}/02-aether-2.ipynb"),
    "folders in weeks": ("{name}", "all/1/{name}/01-spread.ipynb", "all/2/{name}/02-aether.ipynb"),
    "weeks in folders": ("{name}", "{name}/1/01-spread.ipynb", "{name}\\2\\02-aether.ipynb"),
    "titles": ("{name}", "in/{name}_01-spread (1).ipynb", "in/Copy of 02-aether - {name}.ipynb"),
    "signed": ("{name}", "Week/01-spread ({n}).ipynb", "Week/Copy of 02-aether - {user}.ipynb"),
    "signed, one by mail": ("{user}", "{user}_{n}_9{n}_01-spread.ipynb", "02-aether ({n}).ipynb"),
}


WITH_AN_IDENTIFIER = "Canvas", "Brightspace", "Moodle, one", "Blackboard"


@pytest.mark.parametrize("is_signed", [True, False])
@pytest.mark.parametrize("form", FORMS)
def test_ten_students_get_ten_rows_if_anything_identifies_them(rows_of, form, is_signed):
    files, expected = {"__MACOSX/._01-spread.ipynb": "", "Thumbs.db": ""}, set()
    for n, name in enumerate(CLASS, 4810):
        parts = {"name": name, "user": "".join(name.lower().split()[::-1]), "n": n, "m": n + 50}
        parts["decomposed"] = unicodedata.normalize("NFD", name)
        row, *names = (pattern.format(**parts) for pattern in FORMS[form])
        expected.add(row)
        for lesson, file in enumerate(names, 1):
            files[file] = notebook(lesson, name if is_signed else None)
    rows = rows_of(files)
    if is_signed or form == "folders" or form.startswith(WITH_AN_IDENTIFIER):
        assert {name: score for name, (score, _) in rows.items()} == dict.fromkeys(expected, "2")
        assert form == "Canvas, blind" or not any(
            note for name, (_, note) in rows.items() if "wei" not in name.lower()
        )
    else:
        assert [score for score, _ in rows.values()] == ["1"] * 2 * len(CLASS)
        assert sum(bool(note) for _, note in rows.values()) >= len(CLASS)


@pytest.mark.parametrize(
    "names",
    [
        ("Weiß/01-spread", "Weiss/01-spread"),
        ("Alex (1)", "Alex (2)"),
        ("01-spread - Alex (1)", "01-spread - Alex (2)"),
        tuple(f"sunday/01-spread{copy}" for copy in ("", " (1)", " (2)", " (3)")),
        ("monday/alex/01-spread", "friday/alex/01-spread"),
        ("01-spread", "01-spread (1)"),
        ("jan/01-spread old", "jan/01-spread new"),
        tuple(f"Week/01-spread ({n})" for n in range(6)),
    ],
)
def test_where_it_is_unclear_people_are_kept_apart_and_the_teacher_is_told(rows_of, names):
    others = {
        f"{day}/{day[0]}/01-spread.ipynb": notebook(1, f"{day} {day[0]}")
        for day in ("monday", "friday")
    }
    rows = rows_of({f"{name}.ipynb": notebook(1) for name in names} | others)
    assert len(rows) == len(names) + len(others)
    assert sum(bool(note) for _, note in rows.values()) == len(names)


def test_namesakes_are_told_apart_by_their_platform_or_their_browser(rows_of):
    rows = rows_of({f"doejan_{n}_9_a.ipynb": notebook(n, "Jan Doe", n) for n in (1, 2)})
    assert rows == {"doejan (1)": ("1", ""), "doejan (2)": ("1", "")}
    uploads = itertools.product("ab", (1, 2))
    moodle = "Jan Doe_{}_assignsubmission_file/a.ipynb"
    files = {moodle.format(n): notebook(k, "Jan", id_) for n, (id_, k) in enumerate(uploads)}
    assert [score for score, _ in rows_of(files).values()] == ["2", "2"]
    rows = rows_of({f"01-spread ({n}).ipynb": notebook(1, "Alex", f"x{n}") for n in (1, 2)})
    assert ["may be the same" in note for _, note in rows.values()] == [True, True]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"class_2026_11_12/ada/a": (1,), "class_2026_11_12/bo/a": (1,)}, {"ada", "bo"}),
        ({"lab_1_2026_a": (1, "Ada"), "lab_1_2026_b": (1, "Bo")}, {"Ada", "Bo"}),
        ({"Week/ada": (1,), "Week/bo": (1,)}, {"ada", "bo"}),
        ({"jan/01-spread final": (1,), "jan/02-aether": (2,), "bo/a": (1,)}, {"jan", "bo"}),
        ({"jan/a": (1, "Jan", "x"), "jan/b": (2, "Jan Doe", "x"), "bo/a": (1,)}, {"jan", "bo"}),
        (
            {"in/a": (1, "Jan Doe"), "in/b": (2, "Ann Doe"), "bo/a": (1,)},
            {"Jan Doe", "Ann Doe", "bo"},
        ),
        (
            {f"Participante_{n}_assignsubmission_file/a": (n,) for n in (1, 2)},
            {"Participante (1)", "Participante (2)"},
        ),
        ({**{f"jan/01-spread ({n})": (1, "Jan") for n in range(3)}, "bo/a": (1,)}, {"jan", "bo"}),
        ({"jan/w.zip/a": (1, "Jan"), "jan/w (1).zip/a": (1, "Jan"), "bo/a": (1,)}, {"jan", "bo"}),
        ({"a": (1, "Alex", "x"), "b": (2, "Alex", "y")}, {"Alex (1)", "Alex (2)"}),
        ({"a": (1, "Alex Roe", "x"), "b": (2, "Alex Roe", "y")}, {"Alex Roe (1)", "Alex Roe (2)"}),
        ({"doejan_48_91_a": (1, "Jan Doe"), "01-spread": (1, "Jan Doe")}, {"doejan"}),
        ({f"Week_{n}_ada_attempt_2026-03-03-11-00-00_a": (n,) for n in (1, 2)}, {"ada"}),
    ],
)
def test_untidy_hand_ins(rows_of, files, expected):
    assert set(rows_of({f"{name}.ipynb": notebook(*it) for name, it in files.items()})) == expected


@pytest.mark.parametrize(
    "names",
    [
        ("Jan Maria Doe_11_assignsubmission_file/a", "Jan Maria Doe_52_assignsubmission_file/a"),
        ("7-4 - Jan Doe - Dec 5, 2024 1149 AM/a", "7-4 - Jan Doe - Dec 6, 2024 149 PM/a"),
        ("Team 1-Jan Doe_1_assignsubmission_file/a", "Team 1-Bo Li_2_assignsubmission_file/a"),
        ("annabrown_1_3_a", "doejan_2_4_a"),
    ],
)
def test_the_same_answers_in_two_files_cost_no_mark(rows_of, names):
    rows = rows_of(dict.fromkeys((f"{name}.ipynb" for name in names), notebook(1, "Jan Doe")))
    assert {score for score, _ in rows.values()} == {"1"}
    assert all(("very same answers" in note) == (len(rows) > 1) for _, note in rows.values())


PLACES = [
    "{name}_{number}_9{upload}_{lesson}",
    "{name}_{number}{upload}_assignsubmission_file/{lesson}",
    "Participante_{number}_assignsubmission_file/{lesson} ({upload})",
    "{number}-4 - {name} - Dec 5, 2024 1149 AM/{lesson} ({upload})",
    "monday/{lesson} ({upload})",
    "monday/{name}/{lesson} ({upload})",
    "{name}/{lesson} ({upload})",
    "{name}_{lesson} ({upload})",
    "{lesson} ({upload})",
]
PERSON = st.tuples(
    st.sampled_from(["Doe", "JanDoe", "AnnDoe"]),
    st.booleans(),
    st.lists(st.sampled_from(PLACES), min_size=1, max_size=3),
)


@settings(max_examples=300)
@given(st.lists(PERSON, min_size=2, max_size=5))
def test_no_row_holds_two_people_and_no_file_is_lost(people):
    """Each signs their work or does not. All did one lesson, and those who sign may do another."""
    uploads, files, person_of = itertools.count(100), [], {}
    for number, (name, is_signed, places) in enumerate(people, 1):
        for index, place in enumerate(places):
            is_second = index == 1 and all(signs for _, signs, _ in people)
            lesson, exercise = [("01-spread", "spread-corner"), ("02-aether", "aether-lead")][
                is_second
            ]
            path = place.format(name=name, number=number, upload=next(uploads), lesson=lesson)
            owner = Owner(name, f"id{number}") if is_signed else None
            files.append(
                HandIn(path, owner=owner, records={exercise: {}}, course=packaged_course())
            )
            person_of[path] = number
    rows = students_of(files)
    assert all(len({person_of[file.path] for file in row.hand_ins}) == 1 for row in rows)
    assert sorted(file.path for row in rows for file in row.hand_ins) == sorted(person_of)
    assert len({row.name.lower() for row in rows}) == len(rows)


def test_notes_do_not_grow_with_the_class(rows_of):
    rows = rows_of(dict.fromkeys((f"s{n}_{n}_9{n}_a.ipynb" for n in range(1, 301)), notebook(1)))
    assert [note.endswith("and 296 more: spread-corner.") for _, note in rows.values()] == [
        True
    ] * 300


def test_a_name_left_in_the_teachers_copy_does_not_join_the_class(rows_of):
    rows = rows_of({f"{name}_01-spread.ipynb": notebook(1, "Dr Kay") for name in "abc"})
    assert list(rows) == ["a", "b", "c"]
    assert "the name Dr Kay" in rows["a"][1]


@pytest.mark.parametrize(
    "attempt",
    [
        "Week 1_jdoe_attempt_2026-03-0{}-11-00-00_a.ipynb",
        "jdoe_48_9310{}_a.ipynb",
        "7-4 - jdoe - Dec 5, 2024 {}05 PM/a.ipynb",
    ],
)
def test_the_platforms_later_attempt_counts_whatever_the_students_clock_says(rows_of, attempt):
    files = {attempt.format(4): notebook(1), attempt.format(3): notebook(1, is_right=False)}
    assert rows_of(files)["jdoe"][0] == "1"


def test_blackboards_receipts_settle_where_a_username_begins(rows_of):
    files = {}
    for week, user in itertools.product((1, 2), ("j_doe", "m_doe")):
        attempt = f"Week_{week}_{user}_attempt_2026-03-03-11-00-00"
        files |= {f"{attempt}.txt": f"Name: J Doe ({user})\r\n", f"{attempt}_a": notebook(week)}
    assert rows_of(files) == {"j_doe": ("2", ""), "m_doe": ("2", "")}


def test_a_sites_files_and_students_own_zips_are_opened_inside_a_zip(rows_of):
    work = json.loads((DATA / "site-work-version-1.json").read_bytes())
    borrowed = {"path": "b.ipynb", "type": "notebook", "content": json.loads(notebook(2, "Cy"))}
    work["files"].append(borrowed)
    own_zip = zipped({"work/01-spread.ipynb": notebook(1), "work/02-aether.ipynb": notebook(2)})
    rows = rows_of({"ada_1_2_Ada - work.json": json.dumps(work), "bo.zip": own_zip})
    assert (rows["ada"][0], rows["bo"]) == ("2", ("2", ""))
    assert "another student's work, so it is not counted" in rows["ada"][1]


def test_a_linked_folder_is_marked_once(tmp_path, mark):  # noqa: F811
    (tmp_path / "class").mkdir()
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "01-spread.ipynb").write_text(notebook(1))
    (tmp_path / "elsewhere" / "loop").symlink_to(tmp_path / "class")
    (tmp_path / "class" / "jan").symlink_to(tmp_path / "elsewhere")
    [row], _ = mark(tmp_path / "class")
    assert (row["student"], row["score"], row["note"]) == ("jan", "1", "")


def test_what_zips_unpack_to_is_bounded(rows_of, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(hand_ins, "_MOST_UNPACKED_BYTES", 100_000)
    large, nested = zipped({"a.ipynb": " " * 200_000}), b""
    for _ in range(5):
        nested = zipped({"again.zip": nested})
    rows = rows_of({"ada.ipynb": notebook(1), "large.zip": large, "nested.zip": nested})
    assert rows["ada"] == ("1", "")
    assert ("holds too much" in rows["large"][1], "3 deep" in rows["nested"][1]) == (True, True)
    (tmp_path / "class.zip").write_bytes(large)
    assert main(["mark", str(tmp_path / "class.zip")]) == 1
    assert "holds too much" in capsys.readouterr().err
