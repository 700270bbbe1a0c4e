"""Downloads, opening them again, and the Python that recreates a picture."""

import html
import io
import re

import numpy as np
import pytest
from matplotlib.colors import ListedColormap
from PIL import Image

import aether_widgets as aw
from aether_widgets._engine.setup import make_setup
from aether_widgets._panel.model.downloads import possible_downloads
from tests import plain
from tests.panels import Hands

RUN = "The run, to open later"


@pytest.fixture
def save(opened):
    """Opens an explorer with its Start and Save sections built."""
    return lambda *given, **options: Hands(opened(aw.Explorer(*given, **options))).unfold(
        "Start", "Save"
    )


def download(hands, kind):
    hands.set("File", kind)
    hands.press("Download")


def pasted(hands):
    """What the Python on show gives, if it is pasted into a notebook with nothing else in it."""
    section = hands.part("aw-sections").children[-1].children[-1].value
    imports, line = html.unescape(re.search("<code.*?>(.*)</code>", section, re.S)[1]).splitlines()
    names = {"wind": plain.wind}
    exec(imports, names)
    return eval(line, names)


@pytest.mark.parametrize("kind", possible_downloads(make_setup("aether", 1)))
def test_downloads(save, clock, kind):
    hands = save("aether", -999, 3, step=2, at=(1,))
    download(hands, kind)
    clock.settle()
    [(name, content)] = hands.downloads.items()
    assert re.match(r"aether-minus999-3d-step(s-0-to)?-2\b", name)
    marks = {
        "png": b"PNG",
        "svg": b"<svg",
        "pdf": b"%PDF",
        "gif": b"GIF89",
        "mp4": b"ftyp",
        "html": b"<html",
        "run": b"PK",
    }
    assert marks.get(name.split(".")[-1], f",{hands.panel.grid[0, 0, 1]},".encode()) in content


@pytest.mark.parametrize("dims", [1, 2, 3])
@pytest.mark.parametrize(
    ("show", "ending"),
    [
        ("value", "step-6.csv"),
        ("change", "step-6-change.csv"),
        ("change2", "step-6-change2.csv"),
        ("modulo", "step-6-modulo-7.csv"),
        ("gave", "step-6-gave.csv"),
        ("turn", "step-6-turn.csv"),
        ("odometer", "step-6-odometer.csv"),
    ],
)
def test_a_csv_holds_the_views_numbers_whatever_the_zoom(save, clock, dims, show, ending):
    place = {"at": (1,)} if dims == 3 else {}
    hands = save("aether", 10**5, dims, step=6, modulus=7, span=3, parity="even", **place)
    hands.unfold("View").set("Show", show)
    download(hands, "Values (CSV)")
    clock.settle()
    [(name, content)] = hands.downloads.items()
    assert name.endswith(ending)
    expected = aw.Run("aether", 10**5, dims)[6].to_numpy(show, modulus=7)
    if dims == 3:
        expected = expected[:, :, expected.shape[2] // 2 + 1]
    found = np.loadtxt(io.BytesIO(content), np.int64, delimiter=",", encoding="utf-8-sig")
    assert np.array_equal(found, expected)


def test_a_flight_through_slices_is_offered_beyond_two_dimensions(save, clock):
    hands = save("aether", 10**4, step=3)
    assert "All slices (GIF)" not in hands.part("File").options
    hands.set("Space", 3)
    hands.panel.step = 3
    download(hands, "All slices (GIF)")
    clock.settle()
    movie = Image.open(io.BytesIO(hands.downloads["aether-10000-3d-step-3-slices.gif"]))
    assert movie.n_frames == hands.panel.grid.width == 7


def test_mp4_is_offered_only_with_ffmpeg(save, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert [kind for kind, _ in save().part("File").options if "Movie" in kind] == [
        "Movie (GIF)",
        "Movie (web page)",
    ]


def test_a_download_survives_a_click(save, clock):
    hands = save("aether", 10**5, step=60)
    download(hands, "Movie (GIF)")
    hands.click(20, 20)
    clock.settle()
    assert list(hands.downloads) == ["aether-1e5-steps-0-to-60.gif"]


def test_a_movie_is_bounded_and_named_holds_nothing_up_and_is_cancelled_alone(save, clock):
    hands = save("aether", 10**18)
    assert "A movie covers steps 0 to 100." in hands.words()
    download(hands, "Movie (GIF)")
    download(hands, "Values (CSV)")
    clock.until(lambda: hands.downloads)
    assert list(hands.downloads) == ["aether-1e18-step-0.csv"]
    assert "Making aether-1e18-steps-0-to-100.gif." in hands.words()
    hands.press("Play")
    movie_row = hands.part("aw-messages").children[-1].children[0]
    movie_row.children[-1].click()
    clock.advance(1)
    assert ("Making" in hands.words(), hands.panel.playing, len(hands.downloads)) == (
        False,
        True,
        1,
    )


@pytest.mark.parametrize(
    "options",
    [
        {"seed": 10**5, "step": 70, "show": "change2", "span": 21, "center": (3, 0)},
        {"seed": 10**5, "dims": 1, "step": 90, "parity": "even"},
        {"rule": plain.wind, "seed": 500, "step": 4, "show": "gave"},
    ],
)
def test_a_downloaded_run_opens_as_it_was_shown_without_computing(save, clock, tmp_path, options):
    first = save(**options)
    first.panel.step += 30
    first.panel.step -= 30
    download(first, RUN)
    clock.settle()
    [(name, content)] = first.downloads.items()
    second = save(options.get("rule", "spread"))
    second.upload(name, content)
    clock.settle()
    (tmp_path / name).write_bytes(content)
    loaded = aw.load(tmp_path / name, options.get("rule"))
    for hands in (second, save(loaded)):
        assert (hands.panel.step, hands.panel.view) == (first.panel.step, first.panel.view)
        assert np.array_equal(hands.cell_colours(), first.cell_colours())
    assert save(loaded, step=0).panel.step == 0


def test_opening_a_saved_view_takes_no_step(save, clock, computing_nothing):
    first = save("aether", 10**5, step=300, show="change2")
    first.panel.step = 70
    download(first, RUN)
    clock.settle()
    with computing_nothing():
        first.upload(*first.downloads.popitem())
    assert (first.panel.step, first.problem) == (70, "")


def test_a_run_saved_from_python_offers_its_step(save, tmp_path):
    run = aw.Run("aether", 10**5)
    run[70]
    run.save(tmp_path / "a.run")
    hands = save(aw.load(tmp_path / "a.run"))
    assert hands.panel.step == 0
    hands.press("Go to step 70, as saved")
    assert (hands.panel.step, hands.can_see("Go to step 70, as saved")) == (70, False)
    other = save()
    other.upload("a.run", (tmp_path / "a.run").read_bytes())
    other.assert_shows(run[70])


def test_a_run_with_someone_elses_rule_says_so(save, tmp_path):
    aw.Run(plain.wind, 50).save(tmp_path / "a.run")
    hands = save()
    hands.upload("a.run", (tmp_path / "a.run").read_bytes())
    assert "your own rule 'wind'" in hands.problem


@pytest.mark.parametrize(
    "options",
    [
        {"seed": -(10**9), "dims": 3, "step": 4, "parity": "odd", "at": (1,), "diagonal": 2},
        {"seed": 2 * 10**7, "edges": "wall", "shape": (5, 6), "step": 2, "limits": (0, 9)},
        {"seed": [[0, 7], [10**30, 0]], "step": 1},
        {"seed": [[0, 7], [3, 0]], "edges": "wrap"},
        {"seed": [0, 7, 1], "edges": "wall", "shape": (9,), "step": 2},
        {"seed": aw.random_region(9, 1, 50), "edges": "wrap", "show": "modulo"},
    ],
)
def test_the_line_of_python_recreates_what_is_shown(save, opened, options):
    hands = save("spread", **options)
    again = Hands(opened(pasted(hands)))
    assert again.frame["tiles"] == hands.frame["tiles"]
    assert again.panel.grid == hands.panel.grid
    assert "First:" not in hands.words()


def test_the_line_works_after_an_upload_or_says_what_it_needs(
    save, opened, clock, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    hands = save(plain.wind)
    hands.upload("small.csv", b"4;5;9")
    clock.settle()
    assert opened(pasted(hands)).grid == hands.panel.grid
    assert hands.words().endswith("First: Define your function, and name it wind.")

    aw.write_grid(aw.random_region(60, 1, 9), "large.csv")
    hands.set("Rule", "aether")
    hands.upload("large.csv", (tmp_path / "large.csv").read_bytes())
    clock.settle()
    assert hands.words("aw-sections").endswith("First: Put large.csv in the notebook's folder.")
    assert opened(pasted(hands)).grid == hands.panel.grid

    hands.set("Mouse", "paint")
    hands.paint(30, 30)
    download(hands, RUN)
    clock.settle()
    [(name, content)] = hands.downloads.items()
    assert f"put {name} in the notebook's folder" in hands.words()
    (tmp_path / name).write_bytes(content)
    assert opened(pasted(hands)).grid == hands.panel.grid

    hands.panel.view = {"cmap": ListedColormap(["red", "blue"], "mine")}
    assert "your own colormap in place of 'mine'" in hands.words()


@pytest.mark.parametrize(("side", "value"), [(150, 10**999), (3200, 1)], ids=["wide", "many"])
def test_a_table_that_could_not_be_opened_again_is_not_saved(save, clock, side, value):
    hands = save("spread", np.full((side, side), value), edges="wrap", memory_limit=10**9)
    download(hands, "Values (CSV)")
    clock.settle()
    assert not hands.downloads
    assert "Download the run instead" in hands.problem
