"""The engine beside scalar C, CellPyLib and its own NumPy path. Needs a C compiler."""

import os
import random
import subprocess
import sys
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np

import aether_widgets as aw
from aether_widgets._engine.stepping.compiled.kernels import compile_ahead
from aether_widgets._rules.catalogue import BUILT_IN
from benchmarks.results import Result, median_time, timed

# rule, dims, seed, steps (None runs to the end), the baseline's radius, the speed-up to reach
WORKLOADS = [
    ("aether", 2, 10**7, None, 240, 22),
    ("aether", 2, 10**9, 5000, 420, 11),
    ("aether", 2, -(10**6), None, 240, 16),
    ("spread", 2, 300_000, None, 200, 30),
    ("aether", 3, 30_000_000, None, 100, 9),
    ("aether", 3, -1925, None, 135, 6),
    ("aether", 5, 10**9, 200, 40, 3.5),
    ("aether", 2, 10**8, None, 510, 40),
]
SEEKING = """
import random, resource, sys, aether_widgets as aw
run = aw.Run("aether", 10**8)
for step in random.Random(0).choices(range(run.final().step), k=200):
    run[step]
unit = 1 if sys.platform == "darwin" else 1024
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit)
"""
TWICE = """
import time, aether_widgets as aw
for _ in range(2):
    began = time.perf_counter()
    aw.Run("aether", 10**7).final()
    print(time.perf_counter() - began)
"""


def measure():
    yield peak_memory()  # first, since a child starts out with its parent's peak
    yield first_run()
    for rule, dims, *_ in WORKLOADS:
        assert compile_ahead(BUILT_IN[rule], dims)
    with on_cores(1):
        c_seconds = yield from against_c()
        yield against_numpy()
        yield from against_cellpylib()
        yield life_against_cellpylib()
        yield seeking()
        yield measuring()
        yield from odometers()
        yield going_back_after_load()
        yield from scaling()
    with on_cores(2):
        yield from billion(c_seconds)
    yield beside_busy_cores()


def on_cores(count):
    return mock.patch.dict(os.environ, AETHER_WIDGETS_CORES=str(count))


def compute(rule, seed, dims=None, steps=None, **options):
    run = aw.Run(rule, seed, dims, **options)
    return run.final() if steps is None else run[steps]


def against_c():
    """Returns the seconds that C took for the last workload."""
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "baseline")
        subprocess.run(
            ["cc", "-O2", Path(__file__).with_name("baseline.c"), "-o", program], check=True
        )
        for rule, dims, seed, steps, radius, target in WORKLOADS:
            words = map(str, (rule, dims, seed, steps or 10**9, radius))
            step, centre, theirs = map(float, subprocess.check_output([program, *words]).split())
            work = partial(compute, rule, seed, dims, steps)
            grid, ours = work(), median_time(work)
            assert (grid.step, grid[(0,) * dims]) == (step, centre)
            what = f"{rule.title()} {dims}D, {seed:,}, {grid.step:,} steps"
            yield Result(what, f"{ours:.2f} s; C {theirs:.2f} s", theirs / ours, at_least=target)
    return theirs


def against_numpy():
    work = partial(compute, "aether", aw.random_region(500, 0, 1000), steps=200)
    grid, ours = work(), median_time(work)
    with mock.patch.dict(os.environ, AETHER_WIDGETS_KERNELS="0"):
        assert work() == grid
        theirs = median_time(work)
    what = "Aether, random 500×500 from 0 to 1,000, 200 steps"
    return Result(what, f"{ours:.3f} s; NumPy path {theirs:.2f} s", theirs / ours, at_least=10)


def against_cellpylib():
    import cellpylib

    moves = [(-1, 0), (1, 0), (0, -1), (0, 1)]

    def next_value(rule, block, cell, step):
        cells, middle = np.asarray(block).tolist(), len(block) // 2

        def gifts(row, column):
            around = [0] * 4 if middle == 1 else [cells[row + r][column + c] for r, c in moves]
            return BUILT_IN[rule].logic.answer((cells[row][column], *around))

        received = (gifts(middle + r, middle + c)[way ^ 1] for way, (r, c) in enumerate(moves))
        return cells[middle][middle] - sum(gifts(middle, middle)) + sum(received)

    for rule, seed, reach in (("aether", 10_000, 2), ("spread", 3000, 1)):
        grid, ours = compute(rule, seed), median_time(partial(compute, rule, seed))
        expected = np.pad(grid, 2)
        start = np.pad([[seed]], len(expected) // 2)[np.newaxis]
        arguments = start, grid.step + 1, partial(next_value, rule)
        theirs, history = timed(partial(cellpylib.evolve2d, *arguments, r=reach, memoize=True))
        assert np.array_equal(history[-1], expected)
        what = f"{rule.title()} 2D, {seed:,}, {grid.step} steps"
        yield Result(what, f"{ours * 1e3:.1f} ms; CellPyLib {theirs:.1f} s", theirs / ours)


def life_against_cellpylib():
    import cellpylib

    soup, steps = aw.random_region(256, 0, 1), 10
    work = partial(compute, "life", soup, steps=steps, edges="wrap")
    evolve = partial(cellpylib.evolve2d, soup[np.newaxis], steps + 1, cellpylib.game_of_life_rule)
    ours, (theirs, history) = median_time(work), timed(partial(evolve, memoize=True))
    assert np.array_equal(history[-1], work())
    detail = f"{ours * 1e3:.1f} ms; CellPyLib {theirs:.1f} s"
    return Result(f"Life on a 256×256 torus, {steps} steps", detail, theirs / ours, at_least=100)


def slow_seek(run):
    steps = random.Random(0).choices(range(run.final().step), k=200)
    return np.percentile([timed(partial(run.__getitem__, step))[0] for step in steps], 95)


def billion(c_seconds):
    """C would take too long, so this is held against its time for 10**8."""
    run = aw.Run("aether", 10**9)
    whole, final = timed(run.final)
    assert (final.step, final[0, 0]) == (192_957, 1068)
    detail = f"{whole:.1f} s; C for 10^8 {c_seconds:.1f} s"
    yield Result("Aether 10^9, 192,957 steps, two cores", detail, c_seconds / whole, at_least=4)
    seek = slow_seek(run)
    detail = f"{seek * 1e3:.0f} ms; C for 10^8 {c_seconds:.1f} s"
    # The first release took a hundredth of C's time, and the floor is a fifth of that.
    yield Result("Seeking in Aether 10^9, 95th percentile", detail, c_seconds / seek, at_least=500)


def beside_busy_cores():
    def seconds(cores):
        with on_cores(cores):
            return median_time(partial(compute, "aether", 10**9, steps=20_000))

    cores = len(os.sched_getaffinity(0))
    busy = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(cores)]
    try:
        shared, alone = seconds(cores), seconds(1)
    finally:
        for process in busy:
            process.kill()
            process.wait()
    what = "Aether 10^9, 20,000 steps, while every core is busy"
    return Result(what, f"{shared:.2f} s; one worker {alone:.2f} s", shared / alone, at_most=1.25)


def measuring():
    whole = median_time(partial(compute, "aether", 10**6), 9)
    measured = median_time(lambda: aw.Run("aether", 10**6).measure(), 9)
    detail = f"{measured * 1e3:.0f} ms; the run {whole * 1e3:.1f} ms"
    return Result("Measuring every step of Aether 10^6", detail, measured / whole, at_most=10)


def odometers():
    def count(rule, seed):
        return aw.Run(rule, seed).odometer()

    for rule, seed in (("aether", 10**8), ("spread", 300_000), ("sandpile", 80_000)):
        whole, counted = (median_time(partial(work, rule, seed)) for work in (compute, count))
        detail = f"{counted:.2f} s; the run {whole:.2f} s"
        yield Result(f"The odometer of {rule.title()} {seed:,}", detail, counted / whole, at_most=3)


def going_back_after_load():
    run = aw.Run("aether", 10**8)
    whole, final = timed(run.final)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.run")
        run.save(path)
        seconds = median_time(lambda: aw.load(path)[final.step].to_numpy("change2"))
        detail = (
            f"{seconds * 1e3:.0f} ms, {path.stat().st_size / 1e3:.0f} kB; the run {whole:.2f} s"
        )
    return Result(
        "Loading Aether 10^8 and showing its change", detail, whole / seconds, at_least=10
    )


def seeking():
    run = aw.Run("aether", 10**8)
    whole, seek = timed(run.final)[0], slow_seek(run)
    detail = f"{seek * 1e3:.1f} ms; the whole run {whole:.2f} s"
    return Result("Seeking in Aether 10^8, 95th percentile", detail, whole / seek, at_least=100)


def peak_memory():
    peak = int(subprocess.check_output([sys.executable, "-c", SEEKING]))
    what = "Peak memory, Aether 10^8 and 200 seeks"
    return Result(what, "compiling included", peak / 1e6, " MB", at_most=400)


def first_run():
    processes = (subprocess.check_output([sys.executable, "-c", TWICE]) for _ in range(5))
    first, second = np.median([list(map(float, printed.split())) for printed in processes], axis=0)
    detail = f"first run {first:.2f} s; second {second:.2f} s"
    return Result("The wait for compiling, Aether 10^7", detail, first - second, " s", at_most=0.3)


def scaling():
    costs = []
    for seed in (10**7, 10**8):
        seconds = median_time(partial(compute, "aether", seed))
        run = aw.Run("aether", seed)
        last = run.final().step
        cells = [np.count_nonzero(run[last * (2 * n + 1) // 80]) for n in range(40)]
        tracemalloc.start()
        compute("aether", seed, cache_bytes=0)
        memory = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        costs.append((seconds / (last * np.mean(cells)) * 1e9, memory / max(cells)))
    for name, unit, small, large in zip(("Time", "Memory"), ("ns", "bytes"), *costs, strict=True):
        what = f"{name} for each nonzero cell, 10^8 against 10^7"
        yield Result(what, f"{large:.2f} against {small:.2f} {unit}", large / small, at_most=1.5)
