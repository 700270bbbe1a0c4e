"""Figures of several panels, of plain arrays, and movies as players will show them."""

import errno
import io
import itertools
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, ImageSequence

import aether_widgets as aw
from aether_widgets._pictures.frames import Painter
from tests.scenes import paint

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")


@pytest.mark.parametrize(
    "array",
    [[[0, 1, 0], [0, 0, 0]], np.eye(3, dtype=bool), np.full((2, 2), 2**63, np.uint64), [4, 0, -4]],
    ids=["list", "mask", "unsigned", "line"],
)
def test_any_integer_array_is_drawn_whole(array, tmp_path):
    image = aw.draw(array, Figure().add_subplot())
    assert np.array_equal(np.ma.filled(image.get_array(), 0), np.atleast_2d(array))
    assert image.axes.get_title() == ""
    aw.save_image(array, tmp_path / "a.png", cell_pixels=1)
    assert Image.open(tmp_path / "a.png").size == np.atleast_2d(array).shape[::-1]


@pytest.mark.parametrize(
    ("array", "view", "cause"),
    [
        (np.full((2, 2), np.nan), {}, "finite numbers"),
        ([[1, 2], [3]], {}, "same length"),
        ([[1]], {"show": "change"}, "needs a step of a run"),
        ([[1]], {"colorbar": "no"}, "True or False"),
        (aw.Run("aether", 9)[0:2], {}, "one grid"),
    ],
)
def test_what_cannot_be_drawn(array, view, cause):
    with pytest.raises(aw.InputError, match=cause):
        aw.draw(array, Figure().add_subplot(), **view)


def test_an_odometer_is_drawn_as_a_grid_or_as_a_view():
    run = aw.Run("sandpile", 5000)
    grid = aw.draw(run.odometer(900), Figure().add_subplot(), span=61)
    view = aw.draw(run[900], Figure().add_subplot(), show="odometer", span=61)
    assert np.array_equal(grid.get_array(), run.odometer(900)[-30:31, -30:31])
    assert np.array_equal(grid.to_rgba(grid.get_array()), view.to_rgba(view.get_array()))
    assert all("Odometer" in image.axes.get_title() for image in (grid, view))
    line = aw.Run("aether", 500, 1)
    rows = aw.draw(line[40], Figure().add_subplot(), show="odometer", span=41, center=(20, 0))
    assert np.array_equal(rows.get_array(), line.stack(range(41), "odometer")[:, -20:21])
    assert line.odometer(40)._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("layout", [None, "constrained"])
@pytest.mark.parametrize("shares_a_bar", [False, True])
def test_four_panels_are_legible_in_a_strip(layout, shares_a_bar):
    figure = Figure(figsize=(7, 2), layout=layout)
    axes, run = figure.subplots(1, 4), aw.Run("aether", 10**5)
    options = {"colorbar": False, "limits": (0, 10**4), "scale": "symlog"} if shares_a_bar else {}
    images = [aw.draw(run[n], ax, **options) for n, ax in zip((2, 30, 99, 500), axes, strict=True)]
    bar = figure.colorbar(images[0], ax=axes) if shares_a_bar else images[-1].colorbar
    FigureCanvasAgg(figure).draw()
    assert [bool(ax.child_axes) for ax in axes] == [not shares_a_bar] * 4
    labels = [text.get_text() for text in bar.long_axis.get_ticklabels()]
    assert set(labels) >= (
        {"0", "10", "100", "1,000", "10,000"} if shares_a_bar else {"0", "20", "40"}
    )
    titles = [ax.title.get_window_extent() for ax in axes]
    assert not any(left.overlaps(right) for left, right in itertools.pairwise(titles))
    for ax in axes:
        box = ax.get_tightbbox()
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max)
        assert ax.title.get_fontsize() >= 7
        assert ax.get_window_extent().width > 0.85 * figure.dpi


@pytest.mark.parametrize("seed", [99, 10**6, -(10**7), 10**9, 10**18])
def test_a_number_is_written_on_one_line_or_not_at_all(seed):
    grid = aw.Run("aether", seed)[1]
    image, (_, frame) = aw.draw(grid, Figure().add_subplot()), paint(grid)
    in_figure = {text.get_text() for text in image.axes.texts}
    in_frame = {label.text for label in frame.labels if label.tone != "ink"}
    numbers = {str(value).replace("-", "−") for value in np.asarray(grid).flat if value}
    assert in_figure == (set() if image.colorbar else numbers)
    assert in_frame == (numbers if frame.has_numbers else set())


def test_an_image_keeps_its_size_under_tight_bounds(tmp_path):
    with matplotlib.rc_context({"savefig.bbox": "tight"}):
        aw.save_image(aw.Run("aether", 99)[3], tmp_path / "a.png", size=640)
    assert Image.open(tmp_path / "a.png").size == (640, 540)


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf"])
def test_a_full_disk_is_named(suffix, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", refuse)
    with pytest.raises(aw.InputError, match=r"No space left.*Free some space"):
        aw.save_image(aw.Run("aether", 99)[3], tmp_path / f"a{suffix}")
    assert not list(tmp_path.iterdir())


@pytest.fixture
def painted(monkeypatch):
    """The scenes of the frames that have been drawn."""
    scenes, paint_scene = [], Painter.paint

    def note(painter, scene, *arguments):
        scenes.append(scene)
        return paint_scene(painter, scene, *arguments)

    monkeypatch.setattr(Painter, "paint", note)
    return scenes


def test_a_movie_over_seeds_keeps_one_scale_of_distance(tmp_path, painted):
    seeds = [10, 5000, 100]
    aw.save_movie((aw.Run("aether", seed).final() for seed in seeds), tmp_path / "a.html")
    assert [int(scene.numbers.sum()) for scene in painted] == seeds
    assert len({scene.window for scene in painted}) == 1
    assert '["3 of 3", ' in (tmp_path / "a.html").read_text("utf-8")


def test_a_movie_of_arrays_or_of_part_of_a_run(tmp_path, painted):
    run = aw.Run("spread", 500)
    for frames in (run.stack(range(3)), np.asarray(run.stack(range(3))), run[0:3]):
        aw.save_movie(frames, tmp_path / "a.gif", size=100)
    assert [scene.extremes[1] for scene in painted] == [run[step].peak for step in range(3)] * 3


def test_a_flight_through_slices_keeps_one_colour_scale(tmp_path, painted):
    grid = aw.Run("aether", 10**4, 4)[3]
    aw.save_movie(grid, tmp_path / "a.gif", slices=range(-1, 2), at=(0, 1), span=7, size=100)
    assert [scene.numbers.tolist() for scene in painted] == [
        grid[-3:4, -3:4, offset, 1].tolist() for offset in (-1, 0, 1)
    ]
    assert {scene.scale.high for scene in painted} == {grid[:, :, -1:2, 1].max()}
    for view in ({}, {"diagonal": 2}):
        painted.clear()
        aw.save_movie(aw.Run("aether", 999, 3)[2], tmp_path / "a.gif", size=100, **view)
        assert sum(int(scene.numbers.sum()) for scene in painted) == 999


@pytest.mark.parametrize(
    ("frames", "options", "cause"),
    [
        (aw.Run("aether", 9)[1], {}, "3 dimensions"),
        (aw.Run("aether", 9, 3), {"slices": [0]}, "needs one grid"),
        (aw.Run("aether", 9, 3)[1], {"slices": 3}, "list of slices"),
        ([[[1]]], {"steps": 3}, "needs a Run"),
        ([], {}, "from 1 to"),
        (itertools.repeat([[1]]), {}, "from 1 to"),
        ([[[1]], [1]], {}, "cannot mix"),
        ([[[1]], "two"], {}, "one grid"),
    ],
)
def test_what_cannot_be_filmed(frames, options, cause, tmp_path):
    with pytest.raises(aw.InputError, match=cause):
        aw.save_movie(frames, tmp_path / "a.gif", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("fps", [3, 30, 35, 50])
def test_a_gif_plays_at_the_speed_asked_for(fps, tmp_path):
    aw.save_movie(aw.Run("aether", 999), tmp_path / "a.gif", range(fps + 1), fps=fps, size=100)
    frames = ImageSequence.Iterator(Image.open(tmp_path / "a.gif"))
    *pauses, _ = (frame.info["duration"] for frame in frames)
    assert sum(pauses) == 1000
    assert 20 <= min(pauses) >= max(pauses) - 10  # browsers slow a shorter pause down


@pytest.mark.native
@needs_ffmpeg
def test_an_mp4_plays_as_it_was_drawn(tmp_path):
    path, run, options = tmp_path / "a.mp4", aw.Run("aether", 999), {"size": 201, "cmap": "hsv"}
    aw.save_movie(run, path, [1], **options)
    aw.save_movie(run, tmp_path / "frames", [1], **options)
    probe = ["ffprobe", "-v", "error", "-show_streams", "-of", "json", path]
    [stream] = json.loads(subprocess.check_output(probe))["streams"]
    tags = [stream[key] for key in ("codec_name", "color_space", "color_primaries", "color_range")]
    assert tags == ["h264", "bt709", "bt709", "tv"]
    assert re.search(rb"moov|mdat", path.read_bytes())[0] == b"moov"
    decode = ["ffmpeg", "-v", "error", "-i", path, "-c:v", "png", "-f", "image2pipe", "-"]
    played = np.asarray(Image.open(io.BytesIO(subprocess.check_output(decode))), int)
    drawn = np.asarray(Image.open(tmp_path / "frames/frame_0000.png"), int)
    assert played.shape[:2] == (len(drawn) + 1, drawn.shape[1] + 1)
    assert min(played[-1].min(), played[:, -1].min()) > 235
    corner_of_a_cell = np.s_[132:134, 130:132]
    assert np.ptp(drawn[corner_of_a_cell]) > 200
    assert abs(played[corner_of_a_cell] - drawn[corner_of_a_cell]).max() <= 12


@pytest.mark.native
@pytest.mark.skipif(sys.platform == "win32", reason="stands a shell script in for ffmpeg")
@pytest.mark.parametrize(
    ("complaint", "status", "cause"),
    [
        ("Error writing trailer: No space left on device", 0, "a.mp4.*No space left"),
        ("Unknown encoder h264", 1, "ffmpeg failed: Unknown encoder h264"),
    ],
)
def test_ffmpegs_failures_are_explained(complaint, status, cause, tmp_path, monkeypatch):
    program = tmp_path / "ffmpeg"
    program.write_text(f"#!/bin/sh\necho {complaint} >&2\nexit {status}\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(aw.AetherError, match=cause):
        aw.save_movie(aw.Run("aether", 999), tmp_path / "a.mp4", range(5))
    assert list(tmp_path.iterdir()) == [program]


def test_a_movie_of_a_stack_keeps_its_places_and_steps(tmp_path, painted):
    run = aw.Run("life", aw.PATTERNS["glider"])
    aw.save_movie(run.stack([0, 40]), tmp_path / "a.html")
    last = painted[-1]
    places = np.argwhere(last.numbers) + np.array([last.window.top, last.window.left])
    assert [run[40][tuple(place)] for place in places] == [1] * 5
    assert last.title.endswith("step 40")
    with pytest.raises(aw.InputError, match="many steps"):
        aw.draw(run.stack([0, 40]))


def test_one_line_of_numbers_has_no_axis_of_steps():
    ax = aw.draw(aw.Run("aether", 1000, 1).odometer(20), Figure().add_subplot()).axes
    assert (ax.get_ylabel(), list(ax.get_yticks())) == ("", [])


def test_a_movie_that_fails_leaves_the_earlier_frames(tmp_path, monkeypatch):
    aw.save_movie(aw.Run("aether", 101), tmp_path, size=100)
    earlier = {path: path.read_bytes() for path in tmp_path.iterdir()}
    disk = Mock(side_effect=[b"a", b"b", OSError(errno.ENOSPC, "No space left on device")])
    monkeypatch.setattr("aether_widgets._pictures.movie_formats.png_of", disk)
    with pytest.raises(aw.InputError, match="Free some space"):
        aw.save_movie(aw.Run("spread", 32), tmp_path, size=100)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == earlier
