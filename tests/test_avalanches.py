"""Each avalanche is what a new run from the same grid gives."""

import numpy as np
import pytest

import aether_widgets as aw
from tests import plain
from tests.models import wander


@pytest.mark.parametrize(
    ("rule", "start", "options"),
    [
        ("sandpile", np.full((9, 11), 5), {}),
        ("sandpile", np.full((7, 6), 5), {"neighbourhood": "hexagonal"}),
        ("sandpile", np.ones((3, 4, 3), int), {"edges": "wall"}),
        ("spread", np.full(30, 2), {}),
        ("aether", np.full((8, 8), 100), {}),
        ("aether", np.full((5, 5), 10**30), {"edges": "wrap"}),
        ("aether", np.full((5, 5), 2**40 - 1), {"edges": "wall"}),
        (plain.wind, np.full((4, 9), 2), {}),
    ],
)
def test_each_drop_against_a_run(use_backend, rule, start, options):
    use_backend("life", 2)
    options = {"edges": "sink"} | options
    table = aw.avalanches(rule, start, 60, **options, random_seed=4)
    cells = np.array(aw.Run(rule, start, **options).final())
    for drop in range(60):
        place = [
            axis[drop] + side // 2 for axis, side in zip(table.values(), cells.shape, strict=False)
        ]
        cells[tuple(place)] += 1
        run = aw.Run(rule, cells, **options)
        given, cells = np.asarray(run.odometer()), np.array(run.final())
        found = [table[name][drop] for name in ("size", "duration", "area")]
        assert found == [given.sum(), run.final().step, np.count_nonzero(given)]
    assert np.array_equal(table.final, cells)


def test_the_sandpiles_mean_size_is_dhars():
    """A grain topples as often as a random walk steps before it leaves, a quarter for each step."""
    side, line = 16, 2 * np.eye(16) - np.eye(16, k=1) - np.eye(16, k=-1)
    topplings = (
        np.linalg.inv(np.kron(line, np.eye(side)) + np.kron(np.eye(side), line)).sum() / side**2
    )
    table = aw.avalanches("sandpile", np.full((side, side), 6), 6000)
    assert table["size"].mean() / 4 == pytest.approx(topplings, rel=0.05)


def test_the_random_seed_decides_the_drops_and_the_final_grid_carries_on():
    first, same, other = (
        aw.avalanches("spread", 0, 50, shape=(5, 5), random_seed=n) for n in (1, 1, 2)
    )
    assert first == same != other
    assert aw.avalanches("spread", first.final, 0).final == first.final


def test_a_rule_with_chance():
    def manna(value, neighbours):
        return wander(value, neighbours) if value > 1 else [0] * 4

    table = aw.avalanches(manna, np.ones((6, 6), int), 200)
    assert table.final.maximum == 1 and table["size"].max() > 10


@pytest.mark.parametrize(
    ("arguments", "options", "error", "words"),
    [
        (
            ("sandpile", np.ones((3, 3), int), 99),
            {"edges": "wrap"},
            aw.StepLimitError,
            r"Drop \d+, on cell .* Without a sink",
        ),
        (
            ("spread", 388, 1),
            {"edges": "wrap", "shape": (4, 4)},
            aw.StepLimitError,
            "start must come to rest",
        ),
        (("life", [[1]], 1), {}, aw.InputError, "for sharing rules"),
        (("sandpile", [[1]], 1), {"edges": None}, aw.InputError, "edges must be"),
        (("sandpile", 1, 1), {}, aw.InputError, "shape"),
        (("sandpile", [[1]], -1), {}, aw.InputError, "drops"),
        (("sandpile", [[1]], 10**12), {}, aw.InputError, "drops"),
    ],
)
def test_what_cannot_be_measured(arguments, options, error, words):
    with pytest.raises(error, match=words):
        aw.avalanches(*arguments, **options)
