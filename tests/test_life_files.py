"""RLE, .cells and Life 1.06."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aether_widgets as aw
from aether_widgets._files.grid_files import edges_in, rule_in
from tests.reading import parse_grid

GLIDER = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
FILES = [
    "#N Glider\n#C x = 9, y = 9\nx = 3, y = 3, rule = B3/S23\nbob$2bo$3o!\nA remark, 12 of them\n",
    "x=3,y=3\nbo$2b\no$ 3o\n!",
    "!Name: Glider\n!\n.O\n..O\nOOO\n",
    "\n.*.\n..*\n***\n\n",
    "#Life 1.06\n0 -1\n1 0\n-1 1\n0 1\n1 1\n",
]


def read(text, encoding="utf-8"):
    return parse_grid(text.encode(encoding), "a")


@pytest.mark.parametrize("text", FILES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", " \n"])
def test_a_glider_in_each_format(text, encoding, ending):
    assert read(text.replace("\n", ending), encoding).cells.tolist() == GLIDER


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("#Life 1.06\n3 -1\n4 -1\n2 0\n3 0\n3 1", [[0, 1, 1], [1, 1, 0], [0, 1, 0]]),
        ("O\n\n.O", [[1, 0], [0, 0], [0, 1]]),
        ("x = 2, y = 3\no2$bo!", [[1, 0], [0, 0], [0, 1]]),
        ("x = 0, y = 0\nbo$o!", [[0, 1], [1, 0]]),
        ("x = 2, y = 2\n3o!", [[1, 1, 1], [0, 0, 0]]),
        ("x = 1, y = 2\no$\n#C between rows\no", [[1], [1]]),
        ("x = 3, y = 1\nXpAyO!", [[24, 25, 255]]),
        ("x = 12, y = 1\n1\n1bC!", [[0] * 11 + [3]]),
    ],
)
def test_coordinates_empty_rows_and_more_states(text, cells):
    assert read(text).cells.tolist() == cells


@pytest.mark.parametrize(
    ("written", "rule"),
    [
        ("B3/S23", "life"),
        ("23/36", "B36/S23"),
        ("s23/b36", "B36/S23"),
        ("b3s23", "life"),
        ("S23/B3", "life"),
        ("s23b36", "B36/S23"),
        ("B2/S", "B2/S"),
        ("Life", "life"),
        ("W30", "rule30"),
    ],
)
def test_the_rule_of_a_header(written, rule):
    assert rule_in(read(f"x = 1, y = 1, rule = {written}\no!"), "a") == rule


@pytest.mark.parametrize("written", ["B2-a/S12", "JvN29", "B3/S23L"])
def test_a_rule_that_cannot_be_run_is_not_taken_for_another(written):
    with pytest.raises(aw.InputError, match="cannot be run here"):
        rule_in(read(f"x = 1, y = 1, rule = {written}\no!"), "a")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x = 3, y = 3\nbo$2bo$3", "cut short"),
        ("x = 3, y = 3\nbo$2bo", "cut short"),
        ("x = 0, y = 0\n999999999$999999999o!", "memory"),
        ("x = 3, y = 1\n2z!", "not a cell"),
        ("x = -3, y = 1\no!", "begins like this"),
        ("bo$2bo$3o!", "no first line"),
        ("x = 999999999, y = 999999999\no!", "memory"),
        ("#Life 1.06\n0 0\n999999999 999999999", "memory"),
        ("#Life 1.06\n1 2 3", "row 2"),
        ("#Life 1.06\n", "no cells"),
        ("#Life 1.05\n#P 0 0\n.*", "only 1.06"),
        ("#P 0 0\n.*\n#P 9 9\n*.", "Life 1.05"),
        (".O\n.X", "row 2"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(aw.AetherError, match=cause):
        read(text)


def test_comments_are_told():
    assert read(FILES[0]).notes == (
        "a: Left out 2 comment lines: '#N Glider', '#C x = 9, y = 9'. "
        "Left out what follows the pattern: 'A remark, 12 of them'.",
    )
    assert read(FILES[-1]).notes == ()


@given(seed=st.integers(0, 999), side=st.integers(1, 40), highest=st.sampled_from([0, 1, 24]))
def test_what_is_written_is_read_back(tmp_path, seed, side, highest):
    cells = aw.random_region(side, 0, highest, random_seed=seed) * aw.random_region(side, 0, 1)
    aw.write_grid(cells, tmp_path / "a.rle")
    assert np.array_equal(aw.read_grid(tmp_path / "a.rle"), cells)
    assert max(map(len, (tmp_path / "a.rle").read_text().splitlines())) <= 70


def test_values_that_rle_cannot_hold(tmp_path):
    with pytest.raises(aw.InputError, match="only states from 0 to 255"):
        aw.write_grid(aw.Run("aether", 256)[0], tmp_path / "a.rle")


@settings(max_examples=500)
@given(data=st.data(), text=st.sampled_from(FILES))
def test_any_damage_gives_a_grid_or_our_error(data, text):
    at = data.draw(st.integers(0, len(text) - 1))
    change = data.draw(st.text("0123bo$!.O#x=, -\n²", max_size=3))
    with suppress(aw.AetherError):
        assert read(text[:at] + change + text[at + 1 :]).cells.min() >= -1


@pytest.mark.parametrize(
    ("rule", "shape", "edges", "written"),
    [
        ("life", (8, 8), "wrap", "B3/S23:T8,8"),
        ("life", (5, 8), "sink", "B3/S23:P8,5"),
        ("rule30", (9,), "wrap", "W30:T9,0"),
    ],
)
def test_a_finite_grid_keeps_its_edges_and_its_places(tmp_path, rule, shape, edges, written):
    grid = aw.Run(rule, GLIDER if rule == "life" else 1, edges=edges, shape=shape)[3]
    aw.write_grid(grid, tmp_path / "a.rle")
    file = read((tmp_path / "a.rle").read_text())
    assert (file.rule, rule_in(file, "a"), edges_in(file, "a")) == (written, rule, edges)
    with pytest.warns(UserWarning, match=f"edges='{edges}'"):
        assert np.array_equal(aw.read_grid(tmp_path / "a.rle"), np.atleast_2d(grid))


@pytest.mark.parametrize(
    ("first_line", "grid", "corner"),
    [("", "T6,5", (1, 2)), ("", "t6", (2, 2)), ("#CXRLE Pos=-3,-2 Gen=7\n", "P6,5", (0, 0))],
)
def test_a_small_pattern_lies_in_its_grid_where_golly_puts_it(first_line, grid, corner):
    cells = read(f"{first_line}x = 3, y = 3, rule = B3/S23:{grid}\nbo$2bo$3o!").cells
    assert cells.shape == (6 if grid == "t6" else 5, 6)
    assert (np.argwhere(cells) - corner).tolist() == np.argwhere(GLIDER).tolist()


def test_a_pattern_of_unknown_size_lies_in_the_corner_of_its_grid():
    assert read("x = 0, y = 0, rule = B3/S23:T3,2\n2o!").cells.tolist() == [[1, 1, 0], [0, 0, 0]]


@pytest.mark.parametrize("grid", ["T0,20", "P30,0", "T30+5,20", "K30*,20", "S30", "C9,9", ""])
def test_a_grid_that_cannot_be_run_is_not_taken_for_another(grid):
    with pytest.raises(aw.InputError, match="cannot be run here"):
        edges_in(read(f"x = 1, y = 1, rule = B3/S23:{grid}\no!"), "a")


def test_a_pattern_must_fit_its_grid_and_walls_are_not_written_as_something_else(tmp_path):
    with pytest.raises(aw.InputError, match="do not fit in the grid of 2 by 2"):
        read("x = 3, y = 1, rule = B3/S23:T2,2\n3o!")
    with pytest.raises(aw.InputError, match="walls"):
        aw.write_grid(aw.Run("life", GLIDER, edges="wall")[0], tmp_path / "a.rle")
    assert not list(tmp_path.iterdir())


def test_a_rule_may_be_named_in_a_comment():
    file = read("#r 23/36\nx = 1, y = 1\no!")
    assert (rule_in(file, "a"), file.notes) == ("B36/S23", ())


@pytest.mark.parametrize("written", ["B0/S8:T8,8", "B01/S18", "B0/S2", "B0/S2:P8,8"])
def test_a_rule_that_golly_takes_for_another_is_not_read(written):
    with pytest.raises(aw.InputError, match="has B0"):
        rule_in(read(f"x = 1, y = 1, rule = {written}\no!"), "a")


@pytest.mark.parametrize(
    ("rule", "shape", "edges", "cause"),
    [
        ("B0/S8", (8, 8), "wrap", "another rule"),
        ("B0/S2", (8, 8), "sink", "another rule"),
        ("rule45", (8,), "wrap", "only even rules"),
    ],
)
def test_a_rule_that_golly_would_not_follow_is_not_written(tmp_path, rule, shape, edges, cause):
    with pytest.raises(aw.InputError, match=cause):
        aw.write_grid(aw.Run(rule, np.ones(shape, int), edges=edges)[0], tmp_path / "a.rle")
    assert not list(tmp_path.iterdir())


def test_births_from_nothing_are_kept_on_a_torus(tmp_path):
    aw.write_grid(aw.Run("B0/S2", np.eye(8, dtype=int), edges="wrap")[0], tmp_path / "a.rle")
    assert rule_in(read((tmp_path / "a.rle").read_text()), "a") == "B0/S2"
