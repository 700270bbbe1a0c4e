"""Getting numbers out: windows, stacks, views as arrays, xarray, and sweeps."""

import gc
import sys
import tracemalloc
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aether_widgets as aw
from tests import plain
from tests.scenes import tight_scene

LOPSIDED = [[0, 0, 700], [0, -30, 0]]
OFFSETS = st.integers(-7, 7)
STRIDES = st.sampled_from([1, 2, 5, -1, -3])


@pytest.mark.parametrize("seed", [999, LOPSIDED, -(10**30)], ids=["wedge", "box", "huge"])
@settings(max_examples=60)
@given(rows=st.tuples(OFFSETS, OFFSETS, STRIDES), columns=st.tuples(OFFSETS, OFFSETS, STRIDES))
def test_a_window_holds_the_cells_at_its_offsets(seed, rows, columns):
    grid = aw.Run("aether", seed)[3]
    expected = [[grid[row, column] for column in range(*columns)] for row in range(*rows)]
    window = grid[slice(*rows), slice(*columns)]
    assert (window.tolist(), window.shape[1]) == (expected, len(range(*columns)))
    assert grid[1, slice(*columns)].tolist() == [grid[1, column] for column in range(*columns)]


def test_open_ends_stop_at_the_pattern():
    grid = aw.Run("spread", LOPSIDED)[2]
    values, (row, column) = np.asarray(grid), grid.origin
    assert np.array_equal(grid[:, :], values)
    assert np.array_equal(grid[0:, :0], values[row:, :column])
    assert np.array_equal(grid[::-1, 0], values[::-1, column])
    assert aw.Run("spread", 9, 1)[1][-2:3].tolist() == [0, 3, 3, 3, 0]
    assert grid[10**30 : 10**30 + 2, 0].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("key", "error"),
    [
        (np.s_[0:3], aw.InputError),
        (np.s_[0:3:0, 0], aw.InputError),
        (np.s_[0:2.5, 0], aw.InputError),
        (np.s_[..., 0:3], aw.InputError),
        (np.s_[0 : 10**30, 0:0], aw.MemoryLimitError),
        (np.s_[0 : 10**5, 0 : 10**5], aw.MemoryLimitError),
    ],
)
def test_bad_windows(key, error):
    with pytest.raises(error):
        aw.Run("aether", 99)[2][key]


def test_a_stack_aligns_a_moving_pattern():
    run, steps = aw.Run("life", aw.PATTERNS["glider"]), [40, 0, 8]
    stack = run.stack(steps)
    values = np.asarray(stack)
    assert (stack.steps, stack.origin) == ((40, 0, 8), (1, 1))
    assert values.shape == stack.shape == (3, 13, 13)
    for layer, step in zip(values, steps, strict=True):
        assert np.array_equal(layer, run[step][-1:12, -1:12])
    assert stack[:, 1, 1].tolist() == [run[step][1, 1] for step in steps]
    assert np.array_equal(stack[-1], values[-1])
    assert np.array_equal(list(stack), values)


def test_a_stack_is_exact_and_bounded():
    assert np.asarray(aw.Run("aether", 101).stack()).sum(axis=(1, 2)).tolist() == [101] * 8
    stack = aw.Run("aether", 2**64, 1).stack([9, 0])
    assert np.asarray(stack).sum(axis=1).tolist() == [2**64] * 2
    with pytest.raises(aw.InputError, match="do not fit"):
        np.asarray(stack, np.int64)
    with pytest.raises(aw.MemoryLimitError):
        aw.Run("aether", 10**9).stack(range(5000))
    for steps, cause in ((range(10**20), "at most"), ([], "at least one"), (5, "must list")):
        with pytest.raises(aw.InputError, match=cause):
            aw.Run("aether", 9).stack(steps)


@pytest.mark.parametrize("dims", [1, 2, 3])
def test_each_view_is_an_array(dims):
    run = aw.Run("aether", -500, dims)
    grid = run[4]
    window = tuple(
        slice(-first, side - first) for first, side in zip(grid.origin, grid.shape, strict=True)
    )
    assert np.array_equal(grid.to_numpy(), grid)
    assert np.array_equal(grid.to_numpy("change"), grid[window] - run[3][window])
    assert np.array_equal(grid.to_numpy("change2"), grid[window] - run[2][window])
    assert np.array_equal(grid.to_numpy("modulo", modulus=7), grid[window] % 7)
    assert np.array_equal(grid.to_numpy("odometer"), run.odometer(4)[window])
    givers = {giver for giver, _, amount in plain.gifts("aether", plain.cells_of(run[3])) if amount}
    assert plain.cells_of(grid.to_numpy("gave")) == dict.fromkeys(givers, 1)
    changes = np.asarray(run.stack(range(5), "change"))
    assert np.array_equal(run[0][window] + changes.sum(axis=0), grid)


def test_turns_are_those_of_the_picture():
    for grid in (aw.Run("aether", 999)[5], aw.Run("aether", -999)[6]):
        turns = grid.to_numpy("turn")
        assert np.array_equal(
            turns, tight_scene(grid, {"show": "turn", "span": len(turns)}).numbers
        )


def test_a_change_is_kept_where_the_pattern_has_gone():
    grid = aw.Run("life", aw.PATTERNS["blinker"])[1]
    assert grid.to_numpy("change").tolist() == [[0, 1, 0], [-1, 0, -1], [0, 1, 0]]
    with pytest.raises(aw.InputError, match="no meaning"):
        grid.to_numpy("gave")


@pytest.mark.native
def test_xarray_has_offsets_and_steps_as_coordinates():
    run = aw.Run("spread", LOPSIDED)
    one, several = run[3].to_xarray("change"), run.stack([1, 3]).to_xarray()
    assert (one.name, int(one.step), several.dims) == ("change", 3, ("step", "row", "column"))
    assert one.sel(row=-1, column=2) == run[3][-1, 2] - run[2][-1, 2] != 0
    assert several.sel(step=1, row=-2, column=1) == run[1][-2, 1] == 140
    assert aw.Run("aether", 10**30, 3)[0].to_xarray().sel(x1=0, x2=0, x3=0).item() == 10**30
    assert aw.Run("aether", 99, 1).odometer().to_xarray().name == "odometer"


def test_xarray_is_optional(monkeypatch):
    monkeypatch.setitem(sys.modules, "xarray", None)
    with pytest.raises(ImportError, match="pip install xarray"):
        aw.Run("aether", 9)[0].to_xarray()


@pytest.mark.parametrize(
    "seed",
    [range(4 * 10**7), range(10**30), [range(10**5)] * 10**5, [range(2), range(10**9)]],
    ids=["long", "endless", "square", "uneven"],
)
def test_a_vast_seed_is_refused_before_it_is_built(seed):
    tracemalloc.start()
    try:
        with pytest.raises(aw.AetherError):
            aw.Run("aether", seed)
        assert tracemalloc.get_traced_memory()[1] < 10**6
    finally:
        tracemalloc.stop()


def test_a_grid_of_very_wide_cells_is_not_printed():
    seed = np.ones((490, 490), object)
    seed[0, 0] = 10**999
    assert "too large to print" in str(aw.Run("aether", seed)[0])


def centre(grid):
    return grid[0, 0]


def test_a_sweep_takes_arrays_edges_and_measures(tmp_path):
    seeds = [np.full((3, 3), 6), [[9, 0]], aw.Run("aether", 99)[1], 40]
    measures = {"centre": centre, "mean": lambda grid: grid.total / 25, "word": lambda _: "=1+1"}
    table = aw.sweep("sandpile", seeds, edges="sink", shape=(5, 5), measures=measures)
    finals = [aw.Run("sandpile", seed, edges="sink", shape=(5, 5)).final() for seed in seeds]
    assert table["seed"].tolist() == ["seeds[0]", "seeds[1]", "seeds[2]", 40]
    assert table["centre"].tolist() == [grid[0, 0] for grid in finals]
    assert table["mean"].tolist() == [grid.total / 25 for grid in finals]
    assert (table["centre"].dtype, table["mean"].dtype) == (np.int64, np.float64)
    table.to_csv(tmp_path / "a.csv")
    assert ",'=1+1," in (tmp_path / "a.csv").read_text()
    assert aw.sweep("aether", [[9, 0, 0], [[9, 0]]], edges="wall")["width"].tolist() == [3, 2]


def test_a_seed_that_fails_can_get_a_row(tmp_path):
    options = {"edges": "wrap", "shape": (4, 4), "max_steps": 40}
    seeds = [9, 388, 10**30, np.ones((9, 9), int), 0]
    measures = {"ratio": lambda grid: 1 // grid.total}
    table = aw.sweep("spread", seeds, measures=measures, errors="record", **options)
    causes = ["", "", "after 40 steps", "does not fit", "ZeroDivisionError"]
    assert [cause in error for cause, error in zip(causes, table["error"], strict=True)] == [
        True
    ] * 5
    assert (table["error"][0], table["final_step"].tolist()) == ("", [2, None, None, None, 0])
    table.to_csv(tmp_path / "a.csv")
    assert (table["error"][1], table["period"].tolist()) == ("", [None, 2, None, None, None])
    assert "This run is still changing" in (tmp_path / "a.csv").read_text()
    with pytest.raises(aw.StepLimitError) as raised:
        aw.sweep("spread", seeds, **options)
    assert raised.value.__notes__ == ["The seed was ≈1.0000e30."]


@pytest.mark.native
def test_a_pool_gives_the_same_rows():
    seeds = [50, 10**9, LOPSIDED]
    options = {"max_steps": 300, "errors": "record", "measures": {"centre": centre}}
    with ProcessPoolExecutor(1) as pool:
        table = aw.sweep("aether", seeds, executor=pool, **options)
    assert table == aw.sweep("aether", seeds, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"edges": "moat"},
        {"edges": "sink"},
        {"shape": (3, 3)},
        {"measures": [centre]},
        {"measures": {"peak": centre}},
        {"dims": 9},
    ],
)
def test_what_is_wrong_for_every_seed_is_never_recorded(options):
    with pytest.raises(aw.InputError):
        aw.sweep("aether", [5], errors="record", **options)


def test_a_grid_far_into_a_cycle_looks_back_without_its_run():
    grid = aw.Run("life", [[1, 1, 1]])[10**9]
    gc.collect()
    assert grid.to_numpy("change").tolist() == [[0, -1, 0], [1, 0, 1], [0, -1, 0]]


def test_masked_rows_and_missing_places_are_refused():
    with pytest.raises(aw.InputError, match="masked"):
        aw.Run("aether", list(np.ma.array([[1, 2], [3, 4]], mask=[[0, 1], [0, 0]])))
    with pytest.raises(IndexError, match="2 steps, so no place 9"):
        aw.Run("aether", 101).stack([0, 9])[9]
