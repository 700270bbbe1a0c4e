"""Models that are written cell by cell, beside NumPy written by hand, and Life beside Golly.

Our times include learning the function's paths, and compiling them.
"""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import aether_widgets as aw
from aether_widgets._rules.models import (
    BURNING,
    HEAD,
    TAIL,
    TREE,
    WIRE,
    epidemic,
    forest_fire,
    gray_scott,
    wireworld,
)
from benchmarks.results import Result, median_time, timed
from tests.models import own_aether
from tests.oracle import HEXAGON, beside

STEPS = 500


def sides_of(padded):
    return padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]


def fire_in_numpy(cells):
    generator = np.random.default_rng(0)
    for _ in range(STEPS):
        up, down, left, right = sides_of(np.pad(cells == BURNING, 1, "wrap"))
        draws, is_tree = generator.random(cells.shape), cells == TREE
        catches = is_tree & (up | down | left | right | (draws < 0.0001))
        cells = (is_tree | ((cells == 0) & (draws < 0.01))).view(np.int8) + catches
    return cells


def wireworld_in_numpy(cells):
    for _ in range(STEPS):
        is_head = cells == HEAD
        padded = np.pad(is_head, 1, "wrap").view(np.int8)
        threes = padded[:, :-2] + padded[:, 1:-1] + padded[:, 2:]
        heads = threes[:-2] + threes[1:-1] + threes[2:]
        is_lit = (cells == WIRE) & (heads > 0) & (heads < 3)
        cells = cells + (is_head | (cells == TAIL)) - is_lit * np.int8(WIRE - HEAD)
    return cells


def spread_in_numpy(seed, reach):
    cells = np.pad([[seed]], reach)
    while (shares := cells // 5).any():
        cells += sum(sides_of(np.pad(shares, 1))) - 4 * shares
    return cells


def aether_in_numpy(seed, moves, reach):
    """The neighbours are sorted by the cell's lead over them, and each round drops one."""
    cells = np.pad(np.array([[seed]], np.int32), reach)
    while True:
        leads = np.maximum([cells - np.roll(cells, np.negative(by), (0, 1)) for by in moves], 0)
        gifts, given, lower = np.zeros_like(leads), 0, 0
        for dropped, lead in enumerate(np.sort(leads, axis=0)):
            sharers = len(moves) - dropped
            share = (lead - given) // (sharers + 1) * (lead > lower)
            gifts += share * (leads > lower)
            given, lower = given + share * sharers, lead
        if not given.any():
            return cells
        cells += sum(np.roll(*pair, (0, 1)) for pair in zip(gifts, moves, strict=True)) - given


def crowd(value, neighbours):
    alive = value + sum(neighbours)
    return int(34 <= alive <= (58 if value else 45))


def crowd_in_numpy(cells):
    for _ in range(STEPS):
        alive = sum(np.roll(cells, by, (0, 1)) for by in [(0, 0), *beside(2, 5, diagonals=True)])
        cells = ((alive >= 34) & (alive <= 45 + 13 * cells)).view(np.int8)
    return cells


def gray_scott_in_numpy(u, v, steps):
    for _ in range(steps):
        u_flow, v_flow = (sum(sides_of(np.pad(x, 1, "wrap"))) - 4 * x for x in (u, v))
        made = u * v * v
        u, v = u + 0.16 * u_flow - made + 0.035 * (1 - u), v + 0.08 * v_flow + made - 0.095 * v
    return v


def avalanches_in_numpy(start, drops):
    padded, sizes = np.pad(start, 1), np.zeros(drops)
    cells = padded[1:-1, 1:-1]
    for drop, place in enumerate(np.random.default_rng(0).integers(len(cells), size=(drops, 2))):
        cells[tuple(place)] += 1
        while (topples := cells > 3).any():
            cells -= 4 * topples
            sizes[drop] += 4 * np.count_nonzero(topples)
            for side in sides_of(padded):
                side += topples
    return sizes


def compared(what, ours, theirs, floor, against="NumPy by hand"):
    (seconds, grid), (baseline, expected) = timed(ours), timed(theirs)
    detail = f"{seconds:.2f} s; {against} {baseline:.2f} s"
    return Result(what, detail, baseline / seconds, at_least=floor), grid, expected


def measure():
    fire = aw.next_state(forest_fire, "von-neumann", states=3)
    forest = aw.random_region(512, 0, 1).astype(np.int8)
    result, grid, expected = compared(
        "A forest fire, 512 by 512",
        lambda: aw.Run(fire, forest, edges="wrap")[STEPS],
        lambda: fire_in_numpy(forest),
        1,
    )
    assert abs(grid.counts()[TREE] / forest.size - np.mean(expected == TREE)) < 0.1
    yield result

    wires = aw.random_region(512, 0, 3, weights=[25, 1, 1, 23]).astype(np.int8)
    result, grid, expected = compared(
        "Wireworld as one's own function, 512 by 512",
        lambda: aw.Run(aw.next_state(wireworld, states=4), wires, edges="wrap")[STEPS],
        lambda: wireworld_in_numpy(wires),
        0.25,
    )
    assert np.array_equal(grid, expected)
    yield result

    result, grid, expected = compared(
        "Spread as one's own function, from 30,000",
        lambda: aw.Run(lambda value, neighbours: [value // 5] * 4, 30_000).final(),
        lambda: spread_in_numpy(30_000, 65),
        1,
    )
    assert np.array_equal(grid[-65:66, -65:66], expected)
    yield result
    yield from variants_of_aether()
    yield from beyond_few_states()
    yield sweep_cost()

    life = aw.Run("life", aw.random_region(1024, 0, 1, weights=[65, 35]), edges="wrap")
    with tempfile.TemporaryDirectory() as folder:
        aw.write_grid(life[0], path := Path(folder, "soup.rle"))
        command = ["bgolly", "--quiet", "--quiet", "--generation", "1000", path]
        yield compared(
            "Life on a torus, 1024 by 1024",
            lambda: life[1000],
            lambda: subprocess.run(command, check=True, capture_output=True),
            1,
            "Golly",
        )[0]

    small, large = (
        timed(lambda start=start: aw.Run(fire, start, edges="wrap")[200])[0]
        for start in (forest, np.tile(forest, (4, 4)))
    )
    detail = f"{large:.2f} s; 512 by 512 {small:.2f} s"
    yield Result(
        "A cell's cost in a forest of 2048 by 2048", detail, large / small / 16, at_most=1.5
    )
    yield background_cost()


def variants_of_aether():
    for what, rule, lattice, moves in (
        ("Aether as one's own function, from 10^6", own_aether, "von-neumann", beside(2)),
        ("Aether on hexagons, from 10^6", "aether", "hexagonal", HEXAGON),
    ):
        ours = aw.Run(rule, 10**6, neighbourhood=lattice).final
        result, grid, expected = compared(
            what, ours, partial(aether_in_numpy, 10**6, moves, 107), 5
        )
        assert np.array_equal(grid[-107:108, -107:108], expected)
        yield result
    seconds, grid = timed(aw.Run(own_aether, 10**7).final)
    assert grid == aw.Run("aether", 10**7).final()
    yield Result("Aether as one's own function, from 10^7", "to its end", seconds, " s", at_most=60)


def beyond_few_states():
    soup = aw.random_region(256, 0, 1).astype(np.int8)
    result, grid, expected = compared(
        "A rule of radius 5, 256 by 256",
        lambda: aw.Run(aw.next_state(crowd, states=2, radius=5), soup, edges="wrap")[STEPS],
        lambda: crowd_in_numpy(soup),
        0.5,
    )
    assert np.array_equal(grid, expected)
    yield result

    start = {"u": np.ones((256, 256)), "v": np.pad(0.2 + soup[:32, :32] / 10, 112)}
    chemicals = aw.next_state(gray_scott, "von-neumann", fields={"u": float, "v": float})
    result, grid, expected = compared(
        "Gray-Scott as one's own function, 256 by 256",
        lambda: aw.Run(chemicals, start, edges="wrap")[3000],
        lambda: gray_scott_in_numpy(**start, steps=3000),
        1,
    )
    assert np.allclose(grid.to_numpy("v"), expected, atol=1e-6)
    yield result

    pile = aw.Run("sandpile", np.full((64, 64), 6), edges="sink").final().to_numpy()
    result, table, sizes = compared(
        "20,000 avalanches, 64 by 64",
        lambda: aw.avalanches("sandpile", pile, 20_000),
        lambda: avalanches_in_numpy(pile, 20_000),
        10,
    )
    assert abs(table["size"].mean() / sizes.mean() - 1) < 0.1
    yield result

    few, many = (timed(partial(aw.avalanches, "sandpile", pile, n))[0] for n in (20_000, 200_000))
    detail = f"{many:.2f} s; 20,000 drops {few:.2f} s"
    yield Result("A drop's cost among 200,000", detail, many / few / 10, at_most=1.5)


def sweep_cost():
    town, model = np.pad([[1]], (9, 10)), aw.next_state(epidemic, states=3)
    options = {"edges": "sink", "params": {"infection": 0.2}}
    many, _ = timed(lambda: aw.sweep(model, [town], **options, repeats=50, steps=100))
    one, _ = timed(lambda: aw.Run(model, np.tile(town, (5, 10)), **options)[100])
    detail = f"{many:.2f} s; one run of as many cells {one:.2f} s"
    return Result("50 repeats of an epidemic, 20 by 20", detail, many / one, at_most=3)


def background_cost():
    """The two patterns are of much the same size."""
    runs = [
        lambda: aw.Run("spread", 3_000_000, background=0)[60_000],
        lambda: aw.Run("spread", 1_000_000, background=2)[60_000],
    ]
    (plain, plain_cells), (on_two, cells) = ((median_time(run), run().width ** 2) for run in runs)
    detail = f"{on_two:.2f} s for {cells:,} cells; on 0, {plain:.2f} s for {plain_cells:,}"
    ratio = on_two / cells / (plain / plain_cells)
    return Result("A cell's cost in Spread on a background", detail, ratio, at_most=1.5)
