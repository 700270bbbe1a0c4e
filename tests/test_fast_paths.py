"""Wrapped integers, quiet blocks, several workers and each vector width, against the plain rule."""

import itertools
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aether_widgets as aw
from aether_widgets._base.work import finish
from aether_widgets._engine.stepping.compiled.kernels import compile_ahead, kernels_for
from aether_widgets._engine.stepping.steppers import make_stepper
from aether_widgets._engine.storage.integers import MACHINE_TYPES, maximum_of
from aether_widgets._rules.catalogue import BUILT_IN
from tests import plain
from tests.test_engine import assert_follows_plain_rule

AETHER = BUILT_IN["aether"].logic.array_form
EDGES = [None, "wall", "wrap"]
each_edges = pytest.mark.parametrize("edges", EDGES)


def stepper_of(run):
    setup = run._timeline.setup
    return make_stepper(setup, setup.first_cells, 0, run.memory_limit, True)


def largest_difference(values):
    return max(abs(values - np.roll(values, 1, axis)).max() for axis in range(values.ndim))


def pyramid(shape, slope):
    """Its top is far beyond a type that can hold its slope."""
    distances = np.ix_(*(np.minimum(np.arange(n), np.arange(n)[::-1]) for n in shape))
    return (np.minimum.reduce(np.broadcast_arrays(*distances)).astype(object) + 1) * slope


@settings(max_examples=300)
@given(data=st.data(), dims=st.integers(1, 3), most=st.sampled_from([3, 31, 1000]))
def test_the_bound_on_differences_after_a_step(data, dims, most):
    cells = st.sampled_from([0, most, 2 * most]) | st.integers(0, 2 * most)
    values = np.reshape(data.draw(st.lists(cells, min_size=3**dims, max_size=3**dims)), (3,) * dims)
    after = plain.step("aether", plain.cells_of(values), "wrap", values.shape)
    new = np.zeros_like(values)
    for cell, value in after.items():
        new[tuple(np.add(cell, 1))] = value
    assert AETHER.safe_peak(int(largest_difference(new)), dims) <= largest_difference(values)


@each_edges
@pytest.mark.parametrize("shape", [(41,), (17, 19), (13, 12, 13)])
def test_a_slope_at_the_limit_of_each_width(use_backend, shape, edges):
    use_backend("aether", len(shape))
    for dtype in MACHINE_TYPES[: 5 - len(shape)]:
        ceiling = AETHER.safe_peak(maximum_of(dtype), len(shape))
        for slope in (ceiling // 2, ceiling, -ceiling - 1):
            seed = pyramid(shape, slope) + (10**30 if edges else 0)
            run = aw.Run("aether", seed, edges=edges)
            stepper = stepper_of(run)
            expected = plain.history("aether", plain.cells_of(seed), 3, edges, run.shape)
            for step in (1, 2, 3):  # one at a time, so that it narrows as early as it can
                finish(stepper.advance(1))
                run._timeline.remember(step, stepper.cells())
                assert plain.cells_of(run[step]) == expected[step]
            if slope == ceiling // 2:
                assert stepper.workspace().values.dtype == dtype


@pytest.mark.parametrize("dtype", MACHINE_TYPES)
def test_the_narrow_form_is_left_when_a_difference_grows(use_backend, dtype):
    use_backend("aether", 2)
    ceiling = AETHER.safe_peak(maximum_of(dtype), 2)
    seed = np.full((7, 7), ceiling + 10**20, object)
    seed[3, 3] -= ceiling  # a pit, which fills to twice the height of the plain around it
    run = aw.Run("aether", seed, edges="wall")
    stepper = stepper_of(run)
    assert stepper.workspace().values.dtype == dtype
    assert largest_difference(np.asarray(run[1])) > ceiling
    finish(stepper.advance(9))
    assert stepper.step == 1
    assert stepper.workspace().values.dtype != dtype
    assert_follows_plain_rule(aw.Run("aether", seed, edges="wall"), plain.cells_of(seed), 9)


def test_most_of_a_long_run_is_stepped_in_bytes(use_backend):
    use_backend("aether", 2)
    stepper, in_bytes = stepper_of(aw.Run("aether", 2 * 10**6)), 0
    while not finish(stepper.advance(10)):
        in_bytes += 10 * (stepper.workspace().values.dtype == np.int8)
    assert stepper.cells().peak > 127
    assert in_bytes > 0.6 * stepper.step


@st.composite
def fuses(draw):
    """A long grid at rest, but only just, and a spark whose avalanche must wake the rest."""
    rule = draw(st.sampled_from(list(BUILT_IN)))
    shape = draw(st.sampled_from([(700,), (90, 1), (60, 3), (2, 300), (9, 70), (30, 2, 3)]))
    resting = {"aether": 1, "spread": 2 * len(shape), "sandpile": 2 * len(shape) - 1}[rule]
    seed = np.full(shape, resting)
    for _ in range(draw(st.integers(1, 2))):
        place = tuple(draw(st.sampled_from([0, n - 1]) | st.integers(0, n - 1)) for n in shape)
        seed[place] += draw(st.sampled_from([1, 9, 30, 5000]))
    return rule, seed


@settings(max_examples=25)
@given(fuse=fuses(), edges=st.sampled_from(EDGES))
def test_quiet_blocks_wake(use_backend, fuse, edges):
    rule, seed = fuse
    use_backend(rule, seed.ndim)
    run = aw.Run(rule, seed, edges=edges)
    expected = plain.history(rule, plain.cells_of(seed), 25, edges, run.shape)
    assert plain.cells_of(run[25]) == expected[-1]


@pytest.mark.parametrize("direction", [1, -1])
def test_a_change_wakes_the_row_two_away(use_backend, direction):
    """The lone 2 rests until the 0 beside it has risen, and then gives to its other side."""
    use_backend("aether", 2)
    column = np.array([2, 2, 2, 2, 0, 2, 0, 0, 0, 0])[::direction]
    seed = np.repeat(column[:, np.newaxis], 3000, axis=1)
    grid = np.asarray(aw.Run("aether", seed, edges="wall")[2])
    assert np.unique(grid, axis=1).ravel()[::direction].tolist() == [2, 2, 2, 1, 1, 1, 1, 0, 0, 0]


@pytest.mark.native
@pytest.mark.parametrize("workers", range(1, 9))
@settings(max_examples=10)
@given(fuse=fuses(), edges=st.sampled_from(EDGES))
def test_any_number_of_workers_on_a_box(use_workers, monkeypatch, workers, fuse, edges):
    rule, seed = fuse
    with monkeypatch.context() as patch:
        patch.setenv("AETHER_WIDGETS_KERNELS", "0")
        expected = aw.Run(rule, seed, edges=edges)[70]
    use_workers(workers, rule, seed.ndim)
    assert aw.Run(rule, seed, edges=edges)[70] == expected


@pytest.mark.native
@pytest.mark.parametrize("workers", range(1, 9))
def test_any_number_of_workers_on_a_wedge(use_workers, workers):
    for rule, seed, dims, steps in [
        ("aether", -3000, 2, 40),
        ("aether", 10**7, 3, 10),
        ("aether", -60, 5, 3),
        ("spread", 5000, 1, 60),
    ]:
        bursts = use_workers(workers, rule, dims)
        expected = plain.history(rule, {(0,) * dims: seed}, steps)[-1]
        assert plain.cells_of(aw.Run(rule, seed, dims)[steps]) == expected
        assert workers in bursts


@pytest.mark.native
@pytest.mark.parametrize("features", ["", "+avx2"])
@pytest.mark.parametrize("rule", BUILT_IN)
def test_shorter_vectors_than_this_machines(monkeypatch, request, features, rule):
    pytest.importorskip("llvmlite")
    from aether_widgets._engine.stepping.compiled import targets

    host = targets.host_processor()
    features = features if features in host.features.split(",") else ""
    monkeypatch.setattr(
        targets, "host_processor", lambda: targets.Processor(host.triple, "", features)
    )
    monkeypatch.delenv("AETHER_WIDGETS_KERNELS", raising=False)
    kernels_for.cache_clear()
    request.addfinalizer(kernels_for.cache_clear)
    assert compile_ahead(BUILT_IN[rule], 2)
    for edges, peak in itertools.product(EDGES, (15, 120, 4000, 10**8, 10**17)):
        seed = aw.random_region(21, -peak, peak)
        assert_follows_plain_rule(aw.Run(rule, seed, edges=edges), plain.cells_of(seed), 3)


@pytest.mark.native
@pytest.mark.parametrize(
    ("processor", "vector"),
    [
        (("x86_64-unknown-linux-gnu", "skylake-avx512", "+avx2,+avx512bw"), r"vpmaxsb.*zmm"),
        (("x86_64-pc-windows-msvc", "haswell", "+avx2"), r"vpmaxsb.*ymm"),
        (("aarch64-unknown-linux-gnu", "neoverse-n1", "+neon"), r"smax\s+v\d+\.16b"),
        (("arm64-apple-darwin", "apple-m1", ""), r"smax\.16b"),
        (("wasm32-unknown-emscripten", "", "+simd128"), r"i8x16\.max_s"),
    ],
)
def test_code_for_other_processors_uses_their_vectors(processor, vector):
    pytest.importorskip("llvmlite")
    from aether_widgets._engine.stepping.compiled import targets

    processor = targets.Processor(*processor)
    source = targets.step_loop_source(AETHER, 2, np.dtype(np.int8), processor)
    machine = targets._foreign_machine(processor)
    code = machine.emit_assembly(targets._optimised(source, machine))
    assert re.search(vector, code)
    assert len(re.findall(r"\n\s+\S*div", code)) <= 4  # for the workers' shares, and none for cells


@pytest.mark.parametrize("dims", range(1, 6))
@pytest.mark.parametrize("dtype", MACHINE_TYPES[:2])
def test_every_dividend_of_the_narrow_types(use_backend, dims, dtype):
    """Spread divides by 2d + 1. Empty cells between the others keep the shares apart."""
    use_backend("spread", dims)
    values = np.arange(BUILT_IN["spread"].logic.array_form.safe_peak(maximum_of(dtype), dims) + 1)
    line = np.column_stack([values, values[::-1], values * 0, values * 0, values * 0]).ravel()
    seed = line.reshape((1,) * (dims - 1) + (-1,))
    shares = line // (2 * dims + 1)
    expected = line - 2 * shares + np.roll(shares, 1) + np.roll(shares, -1)
    assert np.array_equal(np.ravel(aw.Run("spread", seed, edges="wrap")[1]), expected)


@pytest.mark.parametrize(
    ("rule", "seed", "options"),
    [
        ("aether", 30_000, {}),
        ("aether", -(10**18), {"dims": 3}),
        ("aether", 10**25, {"dims": 1}),
        ("aether", 0, {}),
        ("spread", -(2**62), {"dims": 4}),
        ("sandpile", 3000, {"memory_limit": 400_000}),
        ("aether", [[900, 0, 0, -70, 4000]], {}),
        ("aether", pyramid((9, 30), 2**40) + 10**30, {"edges": "wall"}),
        ("spread", 388, {"edges": "wrap", "shape": (4, 4)}),
        ("life", aw.PATTERNS["r-pentomino"], {}),
    ],
)
def test_measuring_many_steps_at_once_equals_one_by_one(use_backend, rule, seed, options):
    run = aw.Run(rule, seed, **options)
    if rule in BUILT_IN:
        use_backend(rule, run.dims)
    for steps in (range(40 if run.dims > 2 else 400), range(3, 36)):
        together, one_by_one = run.measure(steps), run.measure(steps[::-1])
        assert together == {name: column[::-1] for name, column in one_by_one.items()}
