"""The odometer and sinks, against the plain rule."""

import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import aether_widgets as aw
from tests import plain

RULES = ["aether", "spread", "sandpile"]
EDGES = [None, "wrap", "wall", "sink"]


def assert_follows_the_plain_rule(run, steps, checked=None):
    cells, given_so_far = plain.cells_of(run[0]), Counter()
    for step in range(steps + 1):
        if checked is None or step in checked:
            assert plain.cells_of(run.odometer(step)) == {
                c: n for c, n in given_so_far.items() if n
            }
            assert plain.cells_of(run[step]) == cells
        for giver, _, amount in plain.gifts(run.rule, cells, run.edges, run.shape):
            given_so_far[giver] += amount
        cells = plain.step(run.rule, cells, run.edges, run.shape)


@pytest.mark.parametrize("rule", RULES)
@settings(max_examples=40)
@given(data=st.data(), edges=st.sampled_from(EDGES), bits=st.sampled_from([3, 6, 14, 30, 62, 70]))
def test_any_start_follows_the_plain_rule(rule, use_backend, data, edges, bits):
    shape = data.draw(arrays.array_shapes(max_dims=2, max_side=4))
    lowest = data.draw(st.sampled_from([0, -(2**bits)]))
    seed = data.draw(arrays.arrays(object, shape, elements=st.integers(lowest, 2**bits)))
    use_backend(rule, len(shape))
    steps = 20 if edges or len(shape) == 1 else 5
    assert_follows_the_plain_rule(aw.Run(rule, seed, edges=edges), steps, {1, 4, steps})


@pytest.mark.parametrize(
    ("rule", "seed", "dims", "steps"),
    [
        ("aether", 2000, 2, 60),
        ("aether", -300, 2, 30),
        ("aether", 2**62, 1, 60),
        ("aether", 9000, 3, 20),
        ("spread", -900, 2, 200),
        ("spread", 2**63 - 9, 1, 60),
        ("sandpile", 40, 1, 400),
    ],
)
def test_a_single_source(rule, seed, dims, steps, use_backend):
    use_backend(rule, dims)
    assert_follows_the_plain_rule(aw.Run(rule, seed, dims), steps, {steps // 2, steps})


def test_cells_that_give_without_changing_are_counted(use_backend):
    """Far from the one change, each cell gives 80 in every step. That overflows two bytes, too."""
    use_backend("spread", 1)
    seed = np.full(6000, 120)
    seed[0] = 0
    run = aw.Run("spread", seed, edges="wall")
    assert run.odometer(1000)[2000] == 1000 * 80


@pytest.mark.native
def test_several_workers_count_the_same(use_workers):
    alone = aw.Run("aether", 10**6).odometer(500)
    sizes = use_workers(3, "aether", 2)
    assert aw.Run("aether", 10**6).odometer(500) == alone
    assert sizes


@pytest.mark.parametrize("edges", EDGES)
def test_a_rule_of_ones_own(edges):
    assert_follows_the_plain_rule(aw.Run(plain.wind, [[90, -40, 0], [0, 7, 500]], edges=edges), 6)


@pytest.mark.parametrize("seed", [388, np.full((4, 4), 11)], ids=["cycles", "rests and gives"])
def test_it_keeps_turning_after_the_end(seed):
    run = aw.Run("spread", seed, edges="wrap", shape=(4, 4))
    assert_follows_the_plain_rule(run, 91, {90, 91})
    early, later, last = (np.asarray(run.odometer(step), object) for step in (90, 92, 90 + 10**30))
    assert np.array_equal(last, early + (later - early) * (10**30 // 2))


def test_by_default_it_goes_to_the_end_and_the_run_keeps_that_work():
    run = aw.Run("sandpile", 1000)
    odometer = run.odometer()
    run.memory_limit = 100_000  # enough for arrays, and too little for a step
    final = run.final()
    assert (odometer.step, run.reached) == (final.step, final.step)
    topplings = odometer[-30:31, -30:31] // 4
    received = sum(np.roll(topplings, move, axis) for move in (-1, 1) for axis in (0, 1))
    assert np.array_equal(run[0][-30:31, -30:31] - 4 * topplings + received, final[-30:31, -30:31])
    assert pickle.loads(pickle.dumps(odometer)) == odometer


def test_earlier_steps_come_from_checkpoints_within_the_budget():
    run = aw.Run("aether", 10**6, cache_bytes=400_000)
    run.odometer()
    assert run._timeline.counting.kept_bytes <= 200_000
    for step in (1500, 700, 699):
        assert run.odometer(step) == aw.Run("aether", 10**6).odometer(step)


def test_refusals():
    with pytest.raises(aw.InputError, match="odometer is for sharing rules"):
        aw.Run("life", 1).odometer(3)
    with pytest.raises(aw.InputError, match="at least 0"):
        aw.Run("aether", 9).odometer(-1)
    with pytest.raises(aw.CycleError):
        aw.Run("spread", 388, edges="wrap", shape=(4, 4)).odometer()
    with pytest.raises(aw.InputError, match="needs a step of a run"):
        aw.Run("aether", 99).odometer().to_numpy("change")


@pytest.mark.parametrize("rule", RULES)
def test_explanations_and_measurements_agree_beside_a_sink(rule):
    run = aw.Run(rule, [[50, -20, 9], [4, 0, 31]], edges="sink")
    for step in range(3):
        explained = [[run.explain(step, (y, x)).after for x in (-1, 0, 1)] for y in (-1, 0)]
        assert explained == np.asarray(run[step + 1]).tolist()
    assert run.explain(0, (-1, 0)).received[0] == 0
    run = aw.Run(rule, np.full((30, 30), 5000), edges="sink")
    assert run.measure(range(400))["total"].tolist() == [grid.total for grid in run[:400]]


def test_a_high_plateau_drains_in_narrow_integers(use_backend):
    """Its values pass a byte while their differences do not."""
    use_backend("aether", 1)
    seed = 25 * np.minimum(np.arange(1, 61), np.arange(60, 0, -1))
    assert_follows_the_plain_rule(aw.Run("aether", seed, edges="sink"), 400, {40, 400})


def test_the_sandpiles_identity(tmp_path):
    def settled(seed):
        return np.asarray(aw.Run("sandpile", seed, edges="sink").final())

    sixes = np.full((3, 3), 6)
    assert settled(sixes - settled(sixes)).tolist() == [[2, 1, 2], [1, 0, 1], [2, 1, 2]]
    run = aw.Run("sandpile", sixes, edges="sink")
    final = run.final()
    run.save(tmp_path / "a.run")
    assert aw.load(tmp_path / "a.run").final() == final


def test_under_life_a_sink_is_a_dead_border():
    run = aw.Run("life", [[1, 1, 1], [0, 0, 0]], edges="sink")
    assert np.asarray(run[1]).tolist() == [[0, 1, 0], [0, 1, 0]]
    assert run.explain(0, (-1, -1)).after == 0
