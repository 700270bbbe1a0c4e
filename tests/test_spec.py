"""The worked examples of Jaume Ribas's definitions, and grids computed with his Java program."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

import aether_widgets as aw

# The lower right quarter of each grid, from the origin outward
SPREAD = ["32", "8 6 / 6 0", "8 3 1 / 3 2 0 / 1 0 0", "4 4 1 / 4 2 0 / 1 0 0"]
AETHER = [
    "101",
    "21 20 / 20 0",
    "21 5 5 / 5 10 0 / 5 0 0",
    "9 10 2 1 / 10 2 4 0 / 2 4 0 0 / 1 0 0 0",
    "9 4 4 1 / 4 6 2 1 / 4 2 2 0 / 1 1 0 0",
    "5 5 3 2 / 5 4 3 1 / 3 3 2 0 / 2 1 0 0",
    "5 4 4 1 1 / 4 4 2 2 0 / 4 2 2 0 0 / 1 2 0 0 0 / 1 0 0 0 0",
    "5 4 3 2 1 / 4 4 2 2 0 / 3 2 2 0 0 / 2 2 0 0 0 / 1 0 0 0 0",
]
REFERENCE = Path(__file__).with_name("data") / "reference.jsonl"
CLASSIC = REFERENCE.with_name("classic.jsonl")  # computed with Golly 3.3 and CellPyLib


def unfolded(text):
    quarter = np.array([[int(n) for n in row.split()] for row in text.split("/")])
    return np.pad(quarter, (len(quarter) - 1, 0), mode="reflect").tolist()


@pytest.mark.parametrize(
    ("rule", "seed", "grids"), [("spread", 32, SPREAD), ("aether", 101, AETHER)]
)
def test_worked_example(use_backend, rule, seed, grids):
    use_backend(rule, 2)
    run = aw.Run(rule, seed)
    assert [np.asarray(grid).tolist() for grid in run] == [unfolded(text) for text in grids]
    assert run.final().step == len(grids) - 1


@pytest.mark.parametrize("line", REFERENCE.read_text().splitlines(), ids=lambda line: line[10:70])
def test_reference_grid(use_backend, line):
    case = json.loads(line)
    use_backend(case["rule"], case["dims"])
    assert_matches(case)


@pytest.mark.native
@pytest.mark.parametrize("line", REFERENCE.read_text().splitlines(), ids=lambda line: line[10:70])
def test_reference_grid_with_two_workers(use_workers, line):
    case = json.loads(line)
    use_workers(2, case["rule"], case["dims"], burst=max(1, min(100, case["step"])))
    assert_matches(case)


@pytest.mark.parametrize("line", CLASSIC.read_text().splitlines(), ids=lambda line: line[9:40])
def test_classic_grid(line):
    assert_matches(json.loads(line))


def assert_matches(case):
    space = {name: case.get(name) for name in ("dims", "edges", "neighbourhood")}
    run = aw.Run(case["rule"], case["start"], **space)
    grid = run.final() if case["final"] else run[case["step"]]
    values = np.asarray(grid).ravel().tolist()
    assert (grid.step, list(grid.shape)) == (case["step"], case["shape"])
    assert (grid.minimum, grid.maximum, grid.total) == (case["min"], case["max"], sum(values))
    assert hashlib.sha256(",".join(map(str, values)).encode()).hexdigest() == case["sha256"]
