"""Every fast path against the plain rule."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aether_widgets as aw
from aether_widgets._engine.storage.integers import MACHINE_TYPES, maximum_of
from aether_widgets._rules.array_form import descending
from aether_widgets._rules.catalogue import BUILT_IN
from tests import plain

each_rule = pytest.mark.parametrize("rule", BUILT_IN)
each_dims = pytest.mark.parametrize("dims", range(1, 6))
STEPS = {1: 12, 2: 7, 3: 4, 4: 3, 5: 2}


def limits(rule, dims):
    """Where each width stops being safe, and where it stops altogether."""
    maxima = [maximum_of(dtype) for dtype in MACHINE_TYPES]
    form = BUILT_IN[rule].logic.array_form
    safe = [form.safe_peak(maximum, dims) for maximum in maxima]
    halves = [peak // 2 for peak in safe if form.sees_only_differences]  # from +half to -half
    return [*maxima, *safe, *halves, 20, 10**30]


@st.composite
def arrays(draw, rule, dims):
    shape = draw(st.tuples(*[st.integers(1, {1: 40, 2: 6, 3: 3}.get(dims, 2))] * dims))
    peak = draw(st.sampled_from(limits(rule, dims))) + draw(st.integers(-1, 1))
    values = st.sampled_from([peak, -peak, 0, peak - 1]) | st.integers(-peak, peak)
    size = math.prod(shape)
    return np.array(draw(st.lists(values, min_size=size, max_size=size)), object).reshape(shape)


def assert_follows_plain_rule(run, start, steps):
    expected = plain.history(run.rule, start, steps, run.edges, run.shape)
    for step in (steps, *range(steps)):  # the first in one burst, the rest from checkpoints
        assert plain.cells_of(run[step]) == expected[step]
        assert run[step].total == sum(start.values())


@each_rule
@each_dims
@settings(max_examples=20)
@given(data=st.data(), edges=st.sampled_from([None, "wrap", "wall"]))
def test_any_array(use_backend, rule, dims, data, edges):
    use_backend(rule, dims)
    seed = data.draw(arrays(rule, dims))
    assert_follows_plain_rule(aw.Run(rule, seed, edges=edges), plain.cells_of(seed), STEPS[dims])


@each_rule
@each_dims
def test_single_source_at_the_limit_of_each_width(use_backend, rule, dims):
    use_backend(rule, dims)
    for limit, extra, sign in itertools.product(limits(rule, dims), (0, 1), (1, -1)):
        seed = sign * (limit + extra)
        assert_follows_plain_rule(aw.Run(rule, seed, dims), {(0,) * dims: seed}, STEPS[dims])


@each_rule
@each_dims
def test_worst_case_at_the_limit_of_each_width(use_backend, rule, dims):
    """A pit in a plateau gathers the most that any cell can."""
    use_backend(rule, dims)
    for limit in limits(rule, dims):
        seed = np.full((2,) * (dims - 1) + (3,), limit, object)
        seed.flat[0] = -limit
        for start in (seed, -seed):
            assert_follows_plain_rule(aw.Run(rule, start, edges="wrap"), plain.cells_of(start), 3)


@pytest.mark.parametrize(
    ("rule", "seed", "dims", "steps"),
    [
        ("aether", 2**66, 1, 150),
        ("aether", 40_000, 2, 200),
        ("aether", -5000, 2, 120),
        ("aether", -20, 3, 20),
        ("aether", -5000, 3, 25),
        ("aether", 10**7, 4, 12),
        ("aether", -40, 5, 6),
        ("spread", -40_000, 2, 400),
        ("sandpile", 500, 2, 200),
    ],
)
def test_folded_run_equals_unfolded_through_growth_and_new_widths(
    use_backend, rule, seed, dims, steps
):
    use_backend(rule, dims)
    folded = aw.Run(rule, seed, dims)
    off_centre = aw.Run(rule, aw.sources({(1,) * dims: seed}))
    for step in (steps, steps // 2):
        values = np.asarray(folded[step])
        assert np.array_equal(values, off_centre[step])
        assert np.array_equal(values, np.flip(values, 0))
        assert np.array_equal(values, values.T)
        grid = folded[step]
        assert (grid.minimum, grid.maximum, grid.total) == (values.min(), values.max(), seed)
    assert folded.measure([steps])["changed"] == off_centre.measure([steps])["changed"]


@settings(max_examples=25)
@given(seed=st.integers(0, 10**25), dims=st.integers(1, 3))
def test_spread_of_a_negative_seed_is_the_mirror_image(seed, dims):
    positive, negative = (np.asarray(aw.Run("spread", n, dims)[5]) for n in (seed, -seed))
    assert np.array_equal(negative, -positive)


@settings(max_examples=60)
@given(data=st.data(), dims=st.integers(1, 3), edges=st.sampled_from([None, "wrap", "wall"]))
def test_custom_rule_is_stepped_without_assuming_symmetry(data, dims, edges):
    seed = data.draw(arrays("aether", dims))
    assert_follows_plain_rule(aw.Run(plain.wind, seed, edges=edges), plain.cells_of(seed), 3)


@pytest.mark.parametrize("count", range(1, 11))
def test_sorting_network_sorts_every_pattern_of_zeros_and_ones(count):
    patterns = np.array(list(itertools.product((0, 1), repeat=count)))
    assert np.array_equal(np.transpose(descending(patterns.T)), -np.sort(-patterns))


@pytest.mark.parametrize("dims", [1, 2, 3])
def test_a_source_looked_up_in_bands_has_the_same_cells(monkeypatch, dims):
    run = aw.Run("aether", 10**5, dims)
    at_once = np.array(run[9])
    monkeypatch.setattr("aether_widgets._engine.storage.wedge._LOOKUPS_AT_A_TIME", 3)
    assert np.array_equal(aw.Run("aether", 10**5, dims)[9], at_once)
