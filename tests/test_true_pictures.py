"""A picture never shows what the grid lacks."""

import io
import re

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import aether_widgets as aw
from tests.scenes import cell_area, paint, tight_scene

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
STILL = aw.next_state(lambda value, _: value, states={"a": "red", "b": "lime", "c": "blue"})


def checkerboard(side, dims=2):
    """Of the first state and the third, whose mean as numbers is the second."""
    return aw.Run(STILL, np.indices((side,) * dims).sum(axis=0) % 2 * 2, edges="wrap")[0]


def cells_in(pixels):
    """The largest block of pixels that are red, blue or between, without its outermost ring."""
    pixels = np.asarray(pixels, int)[..., :3]
    is_ours = (pixels[..., 1] < 30) & (abs(pixels[..., 0] + pixels[..., 2] - 255) < 30)
    rows, columns = (is_ours.sum(axis) > is_ours.sum(axis).max() * 0.8 for axis in (1, 0))
    return pixels[np.ix_(rows, columns)][1:-1, 1:-1]


def assert_checkered_or_flat(pixels, side):
    cells = cells_in(pixels)
    assert min(cells.shape[:2]) > 60
    if np.ptp(cells, axis=(0, 1)).max() <= 2:
        assert abs(cells[0, 0] - (127, 0, 127)).max() <= 2
        return "flat"
    assert set(map(tuple, np.unique(cells.reshape(-1, 3), axis=0))) == {RED, BLUE}
    for line in cells[len(cells) // 2, :, 0], cells[:, len(cells) // 2, 0]:
        widths = np.diff(np.flatnonzero(np.diff(line)))
        assert side - 7 <= len(widths) <= side - 2
        assert widths.max() - widths.min() <= (widths.min() > 1)
    return "checkered"


def drawn(grid, dpi, change=lambda ax: None, **options):
    figure, file = Figure(), io.BytesIO()
    aw.draw(grid, ax := figure.add_subplot(), colorbar=False, **options)
    change(ax)
    figure.savefig(file, dpi=dpi)
    return Image.open(file)


@pytest.mark.parametrize("side", [41, 150, 199, 352, 400, 433, 995])
def test_a_checkerboard_is_checkered_or_flat_at_any_size(side, tmp_path):
    grid = checkerboard(side)
    _, frame = paint(grid)
    assert_checkered_or_flat(cell_area(frame), side)
    assert_checkered_or_flat(drawn(grid, 100), side)
    aw.save_image(grid, tmp_path / "small.png", size=500)
    assert_checkered_or_flat(Image.open(tmp_path / "small.png"), side)


@pytest.mark.parametrize("side", [199, 433, 995])
def test_a_file_has_a_pixel_for_each_cell_unless_its_size_is_set(side, tmp_path):
    grid = checkerboard(side)
    aw.save_image(grid, tmp_path / "figure.png")
    aw.save_movie([aw.Run(STILL, [[0]])[0], grid], tmp_path / "movie")
    for name in ("figure.png", "movie/frame_0001.png"):
        assert assert_checkered_or_flat(Image.open(tmp_path / name), side) == "checkered"
    aw.save_movie([grid], tmp_path / "small", size=150)
    assert assert_checkered_or_flat(Image.open(tmp_path / "small/frame_0000.png"), side) == "flat"


def test_a_pdf_holds_every_cell():
    figure, file = Figure(figsize=(3, 3)), io.BytesIO()
    aw.draw(checkerboard(995), figure.add_subplot(), colorbar=False)
    figure.savefig(file, format="pdf")
    assert re.findall(rb"/Width (\d+)", file.getvalue()) == [b"995"]


@pytest.mark.parametrize("turned", [False, True])
def test_a_shrunk_figure_keeps_each_cell_in_its_place(turned):
    cells = np.zeros((900, 900), int)
    cells[:300, :200] = 2
    turn = (lambda ax: (ax.invert_xaxis(), ax.invert_yaxis())) if turned else lambda ax: None
    found = cells_in(drawn(aw.Run(STILL, cells, edges="wrap")[0], 100, turn))[..., 2] > 200
    found = found[::-1, ::-1] if turned else found
    assert found[:100, :70].all()
    assert found.mean() == pytest.approx(300 * 200 / 900**2, abs=0.005)


def test_numbers_of_opposite_signs_do_not_pass_for_empty_cells():
    signs = np.indices((999, 999)).sum(axis=0) % 2 * 2 - 1
    signs[:400] = 0
    colours = cell_area(paint(aw.Run("spread", signs, edges="wrap")[0])[1])
    assert abs(colours[10, 10] - colours[-10, 10]).sum() > 300


@pytest.mark.parametrize("view", [{"show": "turn"}, {"show": "modulo", "modulus": 9}])
def test_a_gap_of_the_other_parity_takes_no_mean_of_categories(view):
    scene = tight_scene(aw.Run("aether", 10**4)[150], view | {"parity": "even"})
    shades = np.pad(scene.shades(), 1, constant_values=np.nan)
    beside = [np.roll(shades, move, axis) for move in (-1, 1) for axis in (0, 1)]
    assert np.any(np.equal(beside, shades), axis=0)[1:-1, 1:-1][scene.gaps].all()


def test_a_finished_pile_is_at_rest_and_not_out_of_turn():
    run = aw.Run("aether", 10**5)
    finished, young = run.final().counts("turn"), run[20].counts("turn")
    assert finished[2] > 50 * (finished[-1] + finished[1])
    assert young[1] > 4 * (young[-1] + young[2])


def test_a_large_solid_keeps_its_lone_cells():
    places = {(-333, -3, -1): 5, (-101, 0, -2): 6, (2, -1, 1): 7, (331, 2, -1): 8, (200, -3, 2): 9}
    scene = tight_scene(aw.Run("spread", aw.sources(places))[0], {"solid": True})
    assert scene.projection.surface.stride == 3
    spots = (scene.projection.locate(*at) for at in np.argwhere(~scene.hidden))
    assert {spot.cell for spot in spots} == set(places)
    assert set(scene.numbers[~scene.hidden].tolist()) == set(places.values())


def test_the_cut_faces_of_a_small_checkered_solid_are_flat():
    scene, frame = paint(checkerboard(101, dims=3), solid=True)
    is_cut = np.append(scene.projection.surface.is_cut.any(axis=0), False)[scene.sight.cubes]
    on_cuts = frame.cells.colours[is_cut & (scene.sight.light == 1)][:, :3]
    assert np.mean(abs(on_cuts - np.array([127, 0, 127])).max(axis=1) <= 1) > 0.97
