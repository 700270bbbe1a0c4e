"""Hexagons, all eight neighbours and lists of offsets: their numbers, files and pictures."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import aether_widgets as aw
from tests.oracle import HEXAGON, Oracle, beside
from tests.panels import Hands
from tests.plain import built_in, cells_of
from tests.test_spec import assert_matches

# The rules like Life were computed with Golly 3.3, and the others by a plain program.
REFERENCE = Path(__file__).with_name("data") / "lattices.jsonl"
KNIGHT = [(a * x, b * y) for a, b in ((1, 2), (2, 1)) for x in (1, -1) for y in (1, -1)]
LATTICES = {"hexagonal": HEXAGON, "moore": beside(2, diagonals=True), "knight": KNIGHT}


def freeze(value, neighbours):
    frozen = sum(neighbours)
    if frozen == 1:
        return 1
    return value


SNOW = aw.next_state(freeze, "hexagonal", states={"vapour": "navy", "ice": "cyan"})


@pytest.mark.parametrize("line", REFERENCE.read_text().splitlines(), ids=lambda line: line[9:70])
def test_reference_grid(use_backend, line):
    use_backend("life", 2)
    assert_matches(json.loads(line))


@pytest.mark.parametrize("edges", [None, "wrap", "wall", "sink"])
@pytest.mark.parametrize("lattice", LATTICES)
@pytest.mark.parametrize("rule", ["aether", "spread", "sandpile"])
def test_a_sharing_rule_on_a_background_with_its_odometer(use_backend, rule, lattice, edges):
    use_backend("life", 2)
    start, moves = np.random.default_rng(0).integers(0, 90, (3, 4)), LATTICES[lattice]
    shape, given = edges and (5, 6), moves if lattice == "knight" else lattice
    run = aw.Run(rule, start + 1, edges=edges, shape=shape, background=9, neighbourhood=given)

    def answer(value, around, _):
        return built_in(rule)(value, around)

    oracle = Oracle(answer, moves, cells_of(start + 1), 9, edges, shape, 0)
    lines = oracle.box(4, 2)
    window = tuple(slice(line.start, line.stop) for line in lines)
    assert np.array_equal(run[3][window], oracle.array(3, lines))
    if edges:
        assert np.array_equal(run.odometer(3), oracle.array(3, lines, show="odometer"))


def test_spread_and_the_sandpile_count_their_neighbours():
    assert aw.Run("spread", 70, neighbourhood="hexagonal")[1].counts() == {0: 2, 10: 7}
    assert aw.Run("sandpile", 7, neighbourhood="moore").final().step == 0
    assert aw.Run("sandpile", 8, neighbourhood="moore").final().counts() == {0: 1, 1: 8}


def test_a_grid_as_the_seed_brings_its_neighbours():
    run = aw.Run("aether", 5000, neighbourhood="hexagonal")
    assert aw.Run("aether", run[3])[4] == run[7]
    assert aw.Run("aether", run[3], neighbourhood="moore").neighbourhood == "moore"


def test_offsets_are_listed_as_they_are_given():
    second = aw.next_state(lambda value, neighbours: neighbours[1], [(1, 0), (0, -2)])
    assert cells_of(aw.Run(second, 5)[3]) == {(0, 6): 5}


@pytest.mark.parametrize(
    ("rule", "options", "words"),
    [
        ("aether", {"neighbourhood": "hex"}, "must be one of 'moore'"),
        ("aether", {"neighbourhood": "hexagonal", "dims": 3}, "runs in 2D"),
        ("aether", {"neighbourhood": [(0, 1)]}, r"Add the offset \(0, -1\)"),
        ("aether", {"neighbourhood": [(0, 0)]}, "leave out the cell itself"),
        ("aether", {"neighbourhood": [(1,), (-1,), (1,)]}, "one twice"),
        ("aether", {"neighbourhood": [(1,), (0, 1)]}, "as many numbers"),
        ("aether", {"neighbourhood": []}, "at least one"),
        ("life", {"neighbourhood": "hexagonal"}, "B2/S34H"),
        ("B7/S1H", {}, "only 6 neighbours"),
        ("B5/S1V", {}, "only 4 neighbours"),
    ],
)
def test_bad_neighbours(rule, options, words):
    with pytest.raises(aw.InputError, match=words):
        aw.Run(rule, 1, **options)


@pytest.mark.native
@pytest.mark.parametrize("code", ["B2/S34H", "B13/S012V", "B2/S3/C4H"])
def test_a_pattern_file_brings_its_lattice(code, tmp_path):
    from aether_widgets._cli import main

    run = aw.Run(code, aw.random_region(9, 0, 1))
    aw.write_grid(run[2], tmp_path / "soup.rle")
    flags = f"--grid={tmp_path / 'soup.rle'}", "--step=3", f"--output={tmp_path / 'later.npy'}"
    assert main(["run", *flags]) == 0
    assert np.array_equal(np.load(tmp_path / "later.npy"), run[5])


def ice_in(picture):
    return (np.asarray(picture) == (0, 255, 255)).all(axis=-1)


@pytest.mark.parametrize("step", [5, 13])
def test_a_snowflake_has_six_equal_arms(step, tmp_path):
    grid = aw.Run(SNOW, 1)[step]
    aw.save_image(grid, tmp_path / "flake.png", cell_pixels=24, numbers=False)
    picture = Image.open(tmp_path / "flake.png").convert("RGBA").convert("RGB")
    middle = tuple(np.argwhere(ice := ice_in(picture)).mean(axis=0)[::-1] + 0.5)
    alike = [np.mean(ice_in(picture.rotate(turn, center=middle))[ice]) for turn in (60, 120, 90)]
    assert min(alike[:2]) > 0.93 and alike[2] < 0.8


def test_figures_and_movies_show_hexagons_through_imshow(tmp_path):
    run = aw.Run(SNOW, 1)
    image = aw.draw(run[1])
    is_ice = np.ma.filled(image.get_array() == image.get_array().max(), False)
    (rows, columns), (left, right, bottom, top) = np.nonzero(is_ice), image.get_extent()
    width = (np.ptp(columns) + 1) / is_ice.shape[1] * (right - left)
    height = (np.ptp(rows) + 1) / is_ice.shape[0] * (bottom - top) * image.axes.get_aspect()
    assert (width, height) == pytest.approx((3, 3**0.5 + 2 / 3**0.5), rel=0.05)
    aw.save_movie(run, tmp_path / "flake.gif", 4)
    with Image.open(tmp_path / "flake.gif") as movie:
        assert movie.n_frames == 5


def test_a_click_and_a_brush_find_the_hexagon(opened, clock):
    hands = Hands(opened(aw.Explorer(SNOW, 1, step=0)))
    hands.send("click", at=[1, -1])  # the odd rows lie half a cell to the right
    assert hands.panel.cell == (1, 0)
    assert "frozen = sum(neighbours) gave 1" in hands.words()
    hands.unfold("Start").set("Mouse", "paint")
    hands.send("paint", places=[[2, 0]], first=True)
    clock.settle()
    assert cells_of(hands.panel.grid) == {(0, 0): 1, (2, 1): 1}
