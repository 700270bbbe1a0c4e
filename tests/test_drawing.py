import base64
import io
import itertools
import json
import re
import shutil
import subprocess

import matplotlib
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from PIL import Image

import aether_widgets as aw
from aether_widgets._pictures.encoding import frame_picture
from tests.panels import Hands
from tests.scenes import cell_area, paint, steady_scene


def luminance(rgb):
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in rgb[:3]]
    return np.dot(linear, [0.2126, 0.7152, 0.0722])


@pytest.mark.parametrize("cmap", [None, "viridis", "gray", "tab10"])
def test_small_grids_show_their_numbers_in_contrast(cmap):
    grid, ax = aw.Run("aether", -101)[3], Figure().add_subplot()
    image = aw.draw(grid, ax, cmap=cmap)
    assert np.array_equal(image.get_array().filled(0), grid)
    assert len(ax.texts) == np.count_nonzero(grid)
    for text in ax.texts:
        value = grid[text.get_position()[::-1]]
        assert text.get_text().replace("−", "-") == str(value)
        low, high = sorted(map(luminance, (to_rgb(text.get_color()), image.to_rgba(value))))
        assert (high + 0.05) / (low + 0.05) > 4.5


def test_large_grids_get_a_colour_bar_that_diverges_about_zero():
    grid = aw.Run("aether", -1000)[30]
    image = aw.draw(grid, Figure().add_subplot())
    assert (image.norm.vmin, image.norm.vmax, image.cmap.name) == (-171, 171, "RdBu_r")
    assert image.colorbar
    assert not image.axes.texts


@pytest.mark.parametrize(
    ("step", "view"),
    [
        (40, {"span": 53}),
        (40, {"span": 53, "parity": "odd", "scale": "symlog"}),
        (40, {"span": 53, "show": "turn"}),
        (40, {"span": 53, "show": "change", "cmap": "twilight", "limits": (-900, 50)}),
        (40, {"span": 53, "scale": "log", "wedge": True, "cmap": "tab10"}),
        (3, {"span": 9, "numbers": False}),
        (3, {"span": 9, "show": "gave"}),
    ],
)
def test_panel_figure_and_movie_give_each_cell_the_same_colour(opened, tmp_path, step, view):
    run, span = aw.Run("aether", 10**6), view["span"]
    image = aw.draw(run[step], Figure().add_subplot(), **view)
    figure = image.to_rgba(image.get_array(), bytes=True)
    assert len(np.unique(figure.reshape(-1, 4), axis=0)) > 1
    is_blank = figure[..., 3] == 0

    panel = Hands(opened(aw.Explorer(run, step=step, **view))).cell_colours()
    assert np.array_equal(panel[..., 3] == 0, is_blank)
    assert np.array_equal(panel[~is_blank], figure[~is_blank])

    on_paper = np.where(is_blank[..., np.newaxis], 255, figure[..., :3])
    left, top, width, _ = paint(run[step], titled=True, **view)[1].cells.place
    middles = np.arange(span) * (width // span) + width // span // 2
    # A GIF has only 256 colours for the cells, the colour bar and the lettering together.
    for name, file, tolerance in (("pngs", "pngs/frame_0000.png", 0), ("a.gif", "a.gif", 12)):
        aw.save_movie(run, tmp_path / name, [step], **view)
        movie = np.asarray(Image.open(tmp_path / file).convert("RGB"), int)
        assert abs(movie[np.ix_(top + middles, left + middles)] - on_paper).max() <= tolerance


def test_imshow_colours_the_frames(monkeypatch):
    grid, drawn = aw.Run("aether", -1000)[30], []
    draw = AxesImage.draw
    monkeypatch.setattr(AxesImage, "draw", lambda *given: drawn.append(given[0]) or draw(*given))
    paint(grid, span=71)
    [image], figure = drawn, aw.draw(grid, Figure().add_subplot())
    assert np.array_equal(image.get_array(), np.pad(grid, 1))
    assert (image.cmap, image.get_clim()) == (figure.cmap, figure.get_clim())


def test_cells_that_did_not_give_have_the_legends_colour():
    scene, frame = paint(aw.Run("aether", 101)[3], show="gave")
    gave, did_not = frame.colour_bar.colours[:, 0]
    assert (frame.cells.colours[scene.numbers == 0] == did_not).all()
    assert (frame.cells.colours[scene.numbers == 1] == gave).all()


@pytest.mark.parametrize(
    ("seed", "view", "labels"),
    [
        ([[1000, -1000]], {"scale": "symlog"}, "1,000 100 10 0 −1,000 −100 −10 log scale"),
        ([[1, 0, 2_000_000]], {}, "0 5e5 1e6 1.5e6 2e6"),
        ([[1, 0, 10**7]], {"scale": "log"}, "1e7 1e5 1e3 1e1 log scale"),
    ],
)
def test_a_colour_bar_has_one_style_and_owns_up_to_a_log_scale(seed, view, labels):
    grid = aw.Run("aether", seed)[0]
    frame = paint(grid, **view)[1]
    assert " ".join(label.text for label in frame.labels if label.anchor == "start") == labels
    bar = aw.draw(grid, Figure().add_subplot(), numbers=False, **view).colorbar.ax
    texts = [*(label.get_text() for label in bar.get_yticklabels()), bar.get_ylabel()]
    assert " ".join(texts).strip() == labels


def test_figures_and_movies_name_seed_quantity_slice_and_parity():
    grid, view = aw.Run("aether", -1925, 3)[6], {"show": "change", "at": (1,), "parity": "odd"}
    title = [
        "Aether from -1,925, 3D, step 6",
        "Change since the last step; Slice x3 = 1; Odd cells only",
    ]
    assert aw.draw(grid, Figure().add_subplot(), **view).axes.get_title().splitlines() == title
    assert set(title) <= {label.text for label in paint(grid, titled=True, **view)[1].labels}


def test_a_frame_writes_each_number_and_leaves_zeros_blank():
    scene, frame = paint(aw.Run("aether", 101)[3])
    cells = cell_area(frame).reshape(9, 48, 9, 48, 3)[:, 2:, :, 2:]
    assert np.array_equal(np.ptp(cells, axis=(1, 3)).max(axis=-1) > 100, scene.numbers != 0)
    assert (cells[0, :, 0] == 255).all()


@pytest.mark.parametrize("side", [433, 501, 700, 1001, 1500])
def test_shrinking_a_checkerboard_invents_no_pattern(side):
    board = np.indices((side, side)).sum(axis=0) % 2 * 100
    assert (
        np.ptp(cell_area(paint(aw.Run("aether", board, edges="wall")[0])[1]), axis=(0, 1)).max()
        <= 2
    )


@pytest.mark.parametrize("parity", [None, "odd"])
@pytest.mark.parametrize("shape", [(1, 2000), (641, 700), (1282, 1101)])
def test_shrinking_in_bands_leaves_no_seams(monkeypatch, shape, parity):
    grid = aw.Run("aether", np.random.default_rng(0).integers(-99, 99, shape), edges="wall")[0]
    pictures = []
    for rows in (10, max(shape)):
        monkeypatch.setattr("aether_widgets._pictures.resampling._ROWS_AT_A_TIME", rows)
        pictures.append(cell_area(paint(grid, parity=parity)[1]))
    assert np.array_equal(*pictures)


def test_the_window_grows_seldom_and_always_holds_the_pattern():
    grids = aw.Run("aether", 10**6)[:500:2]
    sizes = [steady_scene(grid).window.columns for grid in grids]
    assert all(size >= grid.width for size, grid in zip(sizes, grids, strict=True))
    assert sizes == sorted(sizes)
    assert len(set(sizes)) <= 11


@pytest.mark.parametrize("seed", [0, 1, -1, 10**100, -(10**400), 2**63])
def test_extreme_seeds_draw_in_every_view(seed):
    for dims, scale, show in itertools.product(
        (1, 2), ("linear", "log", "symlog"), ("value", "change")
    ):
        grid = aw.Run("aether", seed, dims)[2]
        assert paint(grid, scale=scale, show=show)[1].size == (560, 480)
    figure = Figure()
    aw.draw(grid, figure.add_subplot(), scale="symlog")
    figure.savefig(io.BytesIO())
    assert Image.open(io.BytesIO(grid._repr_png_())).format == "PNG"


def test_a_rules_name_stays_text(tmp_path):
    def rule(value, neighbours):
        return [0] * 4

    rule.__name__ = r"$\oops$ </title><script>"
    aw.save_image(aw.Run(rule, 3)[0], tmp_path / "a.png")
    aw.save_movie(aw.Run(rule, 3), tmp_path / "a.html")
    assert "&lt;/title&gt;&lt;script&gt;" in (tmp_path / "a.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("suffix", "mark"), [("png", b"\x89PNG"), ("svg", b"<svg"), ("pdf", b"%PDF")]
)
def test_figures_carry_their_settings(tmp_path, suffix, mark):
    path = tmp_path / f"figure.{suffix}"
    aw.save_image(aw.Run("aether", 2**63 + 1)[9], path, size=640, show="gave")
    assert mark in path.read_bytes()[:400]
    assert b"9223372036854775809" in path.read_bytes()
    assert suffix != "png" or Image.open(path).width == 640


def test_a_bare_image_has_whole_pixels_for_each_cell(tmp_path):
    grid = aw.Run("spread", 32)[2]
    aw.save_image(grid, tmp_path / "a.png", cell_pixels=3, cmap="gray")
    image = Image.open(tmp_path / "a.png")
    expected = np.asarray(grid).repeat(3, 0).repeat(3, 1) * 255 / 8
    assert abs(np.asarray(image.convert("RGBA"))[..., 0] - expected).max() <= 2
    assert json.loads(image.text["Description"])["view"] == {"cmap": "gray"}
    with pytest.raises(aw.MemoryLimitError):
        aw.save_image(grid, tmp_path / "b.png", cell_pixels=10**6)


@pytest.mark.parametrize(("seed", "frames"), [(101, 8), (10**5, 138)])
def test_a_gif_needs_no_program_and_keeps_the_last_frame(tmp_path, monkeypatch, seed, frames):
    monkeypatch.setenv("PATH", "")
    run = aw.Run("aether", seed)
    aw.save_movie(run, tmp_path / "a.gif")
    movie = Image.open(tmp_path / "a.gif")
    assert movie.n_frames == frames
    movie.seek(frames - 1)
    last = np.asarray(frame_picture(paint(run.final(), titled=True)[1]), int)
    assert abs(np.asarray(movie.convert("RGB")) - last).mean() < 1
    with pytest.raises(aw.InputError, match="needs ffmpeg"):
        aw.save_movie(run, tmp_path / "a.mp4")


@pytest.mark.native
@pytest.mark.skipif(not shutil.which("ffprobe"), reason="ffmpeg is not installed")
def test_mp4(tmp_path):
    aw.save_movie(aw.Run("aether", 101), tmp_path / "a.mp4", size=201)
    query = "ffprobe -v error -count_frames -show_entries stream=nb_read_frames -of csv=p=0"
    assert subprocess.check_output([*query.split(), tmp_path / "a.mp4"]).strip() == b"8"


def test_html_and_numbered_pngs_hold_the_same_frames(tmp_path):
    run = aw.Run("spread", 388, edges="wrap", shape=(4, 4))
    aw.save_movie(run, tmp_path / "frames", steps=30)  # to be replaced, all of it
    for name in ("a.html", "frames"):
        aw.save_movie(run, tmp_path / name, cmap=matplotlib.colormaps["viridis"])
    page = (tmp_path / "a.html").read_text("utf-8")
    embedded = [base64.b64decode(png) for png in re.findall(r'^\["Step \d+", "(.*)"\]', page, re.M)]
    assert embedded == [path.read_bytes() for path in sorted((tmp_path / "frames").iterdir())]
    assert len(embedded) == 16  # to the end of the first cycle
    assert "http" not in re.sub(r'^\["Step \d+", .*', "", page, flags=re.M)


@pytest.mark.parametrize(
    ("name", "steps", "cause"),
    [
        ("a.avi", None, "Cannot write"),
        ("a.gif", [], "from 1 to"),
        ("a.gif", itertools.count(), "10,000"),
    ],
)
def test_bad_movies_leave_nothing_behind(tmp_path, name, steps, cause):
    with pytest.raises(aw.InputError, match=cause):
        aw.save_movie(aw.Run("aether", 101), tmp_path / name, steps)
    assert not list(tmp_path.iterdir())


def test_an_image_of_a_finite_grid_records_its_seed_and_shape(tmp_path):
    aw.save_image(aw.Run("aether", 1000, edges="wrap", shape=(9, 7))[3], tmp_path / "a.png")
    with Image.open(tmp_path / "a.png") as image:
        subject = json.loads(image.text["Description"])
    assert (subject["seed"], subject["shape"]) == ("1000", [9, 7])
