"""Runs on a background, against a finite grid that is filled with it."""

import numpy as np
import pytest

import aether_widgets as aw
from aether_widgets._engine.quantities import QUANTITIES
from aether_widgets._panel.model.links import read_link
from tests import plain
from tests.models import wander
from tests.panels import Hands

STEPS = 5


def pair(rule, seed, background, dims):
    """The second is a torus that is too large for the pattern to go round."""
    seeds = np.full((1,) * dims, seed, object) if isinstance(seed, int) else seed
    filled = np.pad(
        seeds,
        (STEPS if isinstance(rule, str) else 2 * STEPS) + 1,
        constant_values=np.array(background, object),
    )
    return aw.Run(rule, seed, dims, background=background), aw.Run(rule, filled, edges="wrap")


def window(grid, like):
    return grid[
        tuple(
            slice(-first, side - first) for first, side in zip(like.origin, like.shape, strict=True)
        )
    ]


@pytest.mark.parametrize("rule", ["spread", "sandpile", "aether"])
@pytest.mark.parametrize("dims", [1, 2, 3])
def test_built_in_rules_at_the_edges_of_each_width(rule, dims, use_backend, monkeypatch):
    monkeypatch.setattr("aether_widgets._engine.stepping.array_stepper._STEPS_OF_AN_EXAMPLE", 0)
    use_backend(aw.Run(rule, 0, dims, background=1)._timeline.setup.rule, dims)
    generator = np.random.default_rng(dims)
    for top in 2**7, 2**15, 2**31, 2**63:
        for background in 3, 7, -1, top // 2 - 4, 9 - top // 2, top - 1:
            edge = top - 2 * abs(background) + int(generator.integers(-9, 3))
            array = generator.integers(-1, 2, (3,) * dims).astype(object) * edge + background
            for seed in background + edge, background - edge, array:
                run, torus = pair(rule, seed, background, dims)
                assert np.array_equal(window(run[STEPS], torus[0]), torus[STEPS])


@pytest.mark.parametrize(
    ("rule", "dims"),
    [("spread", 2), ("sandpile", 2), ("aether", 2), (plain.wind, 2), ("spread", 4)],
)
@pytest.mark.parametrize("background", [3, 22, -8])
def test_every_view_measure_and_explanation_has_the_true_values(rule, dims, background):
    run, torus = pair(rule, 500, background, dims)
    grid, whole = run[STEPS], torus[STEPS]
    inside = tuple(
        map(
            slice,
            np.subtract(whole.origin, grid.origin),
            np.add(whole.origin, grid.shape) - grid.origin,
        )
    )
    assert np.array_equal(grid, np.asarray(whole)[inside])
    assert (grid.total, grid[(99,) * dims], grid.background) == (
        500 - background,
        background,
        background,
    )
    for show in set(QUANTITIES) - {"turn"}:
        ours, theirs = (each.stack([STEPS], show=show) for each in (run, torus))
        around = (0, *[slice(-STEPS, STEPS + 1)] * dims)
        assert np.array_equal(ours[around], theirs[around]), show
    for column in "peak", "changed":
        assert (
            run.measure(range(STEPS))[column].tolist()
            == torus.measure(range(STEPS))[column].tolist()
        )
    for cell in (0,) * dims, (1, *[0] * (dims - 1)), (STEPS,) * dims:
        assert str(run.explain(2, cell)) == str(torus.explain(2, cell))


def test_many_steps_measured_at_once_have_the_true_peak():
    run = aw.Run("spread", -300, background=40)
    assert run.measure(range(80))["peak"].tolist() == [grid.peak for grid in run[:80]]


def test_spread_grows_a_square_on_3_and_never_stops_on_4():
    square = aw.Run("spread", 3000, background=3).final()
    assert (square.step, square.shape) == (1528, (87, 87))
    assert (np.asarray(square)[0] != 3).mean() > 0.7  # a disc would only touch this row
    with pytest.raises(aw.MemoryLimitError, match=r"still growing.*background of 4.*never stop"):
        aw.Run("spread", 5, background=4, memory_limit=200_000).final()


@pytest.mark.parametrize(("seed", "dims"), [(5, 2), (333, 2), (20_000, 2), (99, 1), (4000, 3)])
def test_spread_is_the_sandpile_on_minus_one(seed, dims):
    spread = aw.Run("spread", seed, dims).final()
    pile = aw.Run("sandpile", seed - 1, dims, background=-1).final()
    assert np.array_equal(spread, np.asarray(pile) + 1)


def test_it_is_kept_by_a_file_a_grid_a_sweep_and_a_link(tmp_path):
    run = aw.Run("spread", 300, background=2)
    final = run.final()
    run.save(tmp_path / "a.run")
    loaded = aw.load(tmp_path / "a.run")
    assert (loaded.background, loaded.final(), loaded[9]) == (2, final, run[9])
    assert aw.Run("spread", run[9]).final() == final != aw.Run("spread", np.asarray(run[9])).final()
    assert aw.sweep("spread", [300], background=2)["width"].tolist() == [final.width]
    assert read_link("rule=spread&seed=300&background=2").setup.is_like(run._timeline.setup)


@pytest.mark.native
def test_on_the_command_line(capsys):
    from aether_widgets._cli import main  # a site has none

    assert not main(["run", "spread", "32", "--background", "1"])
    assert str(aw.Run("spread", 32, background=1).final()) in capsys.readouterr().out


def test_with_edges_it_fills_the_grid():
    run = aw.Run("spread", 9, background=2, edges="sink", shape=(1, 3))
    assert (np.asarray(run[0]).tolist(), run[0].total) == ([[2, 9, 2]], 13)


@pytest.mark.parametrize(("rule", "words"), [("life", "sharing rules"), (wander, "uses chance")])
def test_rules_that_cannot_have_one(rule, words):
    with pytest.raises(aw.InputError, match=words):
        aw.Run(rule, 1, background=1)


def test_in_the_panel_erasing_restores_it(opened, clock):
    hands = Hands(opened(aw.Explorer("spread", 32))).unfold("Start")
    hands.set("Background", "3")
    clock.settle()
    assert hands.panel.run[4] == aw.Run("spread", 32, background=3)[4]
    assert "background 3 excess 29" in hands.words("aw-status")
    hands.set("Mouse", "paint")
    clock.settle()
    hands.paint(1, 1)
    hands.set("Mouse", "erase")
    clock.settle()
    hands.paint(1, 1)
    clock.settle()
    assert hands.panel.grid == aw.Run("spread", 32, background=3)[0]


@pytest.mark.parametrize("show", QUANTITIES)
@pytest.mark.parametrize(("seed", "dims", "background"), [(999, 1, 0), (-500, 3, 0), (90, 2, 7)])
def test_counts_from_the_wedge_are_those_of_the_unfolded_grid(show, seed, dims, background):
    run = aw.Run("aether", seed, dims, background=background)
    unfolded = aw.Run("aether", run[1])
    values, counts = np.unique(run[8].to_numpy(show), return_counts=True)
    assert run[8].counts(show) == dict(zip(values.tolist(), counts.tolist(), strict=True))
    if show not in ("turn", "odometer"):  # those count from step 0
        assert run[8].counts(show) == unfolded[7].counts(show)


@pytest.mark.native
def test_a_grid_too_large_to_unfold_is_counted():
    grid = aw.Run("aether", 10**9, 5)[200]
    assert sum(value * count for value, count in grid.counts().items()) == 10**9
    assert sum(change * count for change, count in grid.counts("change").items()) == 0
    assert set(grid.counts("turn")) == {-1, 0, 1, 2}
