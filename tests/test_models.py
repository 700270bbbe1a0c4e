"""Parameters, named states, reach, and the look-up of answers against the plain rule."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import aether_widgets as aw
from aether_widgets._files.life_patterns import rule_of_header
from aether_widgets._rules.catalogue import find_rule
from aether_widgets._rules.chance import draw_at, step_key
from tests import plain
from tests.models import BURNING, EMPTY, FIRE, TREE, fire, flip_one, forest, voter, wander


def plain_step(rule, cells, step, edges):
    """Cell by cell, with the neighbours in reading order."""
    mode = {"wrap": "wrap", "wall": "symmetric", "sink": "constant"}[edges]
    around, new = np.pad(cells, rule.lattice.radius, mode), np.empty_like(cells)
    moves = rule.neighbours_in(cells.ndim).offsets
    places = np.array(moves) + rule.lattice.radius
    for at in np.ndindex(cells.shape):
        neighbours = around[tuple((places + at).T)].tolist()
        cell = [x - side // 2 for x, side in zip(at, cells.shape, strict=True)]
        [new[at]] = rule.outcome((int(cells[at]), *neighbours), 5, step, cell)
    return new


def lopsided(value, neighbours):
    return (value + sum(place * n for place, n in enumerate(neighbours))) % 3


def hides_its_look(value, neighbours):
    try:
        return int(np.max(neighbours[:1]))
    except BaseException:
        return value


def counts_and_then_looks(value, neighbours):
    return neighbours[2] if neighbours.count(1) > 4 or 0 not in neighbours else 1 - value


def stormy(value, neighbours):
    return fire(value, neighbours, 0.3, 0.5)


def drifts(value, neighbours):
    return (value + aw.pick([0, 1, neighbours[0]])) % 150


STATE_RULES = {
    "lopsided": (aw.next_state(lopsided, states=3), 3, (7, 37)),
    "no states": (aw.next_state(lopsided), 3, (5, 33)),
    "hidden look": (aw.next_state(hides_its_look, states=2), 2, (5, 40)),
    "counts first": (aw.next_state(counts_and_then_looks, states=2), 2, (20, 40)),
    "two outcomes": (aw.next_state(stormy, "von-neumann", states=3), 3, (9, 70)),
    "many outcomes": (aw.next_state(voter, states=4), 4, (6, 32)),
    "3D": (aw.next_state(voter, "von-neumann", states=3), 3, (3, 4, 35)),
    "many states": (aw.next_state(drifts, states=150), 120, (90,)),
    "radius 2": (aw.next_state(lopsided, states=3, radius=2), 3, (6, 33)),
    "radius 3": (aw.next_state(voter, states=2, radius=3), 2, (100,)),
    "huge": (aw.next_state(voter, "von-neumann"), 2**40, (4, 5)),
    "wireworld": ("wireworld", 4, (6, 34)),
    "generations": ("345/2/4", 4, (6, 34)),
}


@pytest.mark.parametrize("edges", ["wrap", "wall", "sink"])
@pytest.mark.parametrize("name", STATE_RULES)
def test_looking_up_equals_the_plain_rule(name, edges, use_backend):
    given, states, shape = STATE_RULES[name]
    use_backend(given, len(shape))
    cells = np.random.default_rng(7).integers(0, states, shape, np.int64)
    run, rule = aw.Run(given, cells, edges=edges, random_seed=5), find_rule(given)
    for step in range(4):
        cells = plain_step(rule, cells, step, edges)
        assert np.array_equal(run[step + 1], cells)


def test_draws_that_need_all_their_bits_are_the_same_in_a_kernel(use_backend):
    """One cell in 32,768 lies so near a bound."""
    given = aw.next_state(lambda value, neighbours: aw.chance(0.3), "von-neumann", states=2)
    use_backend(given, 2)
    rows, columns = np.indices((512, 512), np.int64) - 256
    draws = draw_at(step_key(0, 2), [rows.astype(np.uint64), columns.astype(np.uint64)])
    threshold = round(0.7 * 2**53)
    assert (draws >> 38 == threshold >> 38).sum() > 2
    assert np.array_equal(aw.Run(given, rows * 0, edges="wrap")[3], draws >= threshold)


def test_a_cell_draws_alike_on_an_endless_grid_and_on_a_finite_one(use_backend):
    rule, start = aw.next_state(voter, states=3), aw.random_region(40, 0, 2)
    use_backend(rule, 2)
    finite = aw.Run(rule, start, edges="sink", shape=(61, 70))
    assert plain.cells_of(aw.Run(rule, start)[8]) == plain.cells_of(finite[8])


def test_a_sharing_rule_with_chance_equals_the_plain_rule():
    rule, cells, run = find_rule(wander), {(0, 0): 9}, aw.Run(wander, 9)
    for step in range(12):
        new = dict(cells)
        for cell, value in cells.items():
            around = list(plain.neighbours(cell))
            case = (value, *(cells.get(other, 0) for other in around))
            for other, gift in zip(around, rule.outcome(case, 0, step, cell), strict=True):
                new[cell] -= gift
                new[other] = new.get(other, 0) + gift
        cells = {cell: value for cell, value in new.items() if value}
        assert plain.cells_of(run[step + 1]) == cells


def by_matching(value, neighbours):
    match neighbours:
        case [1, 0] | [0, 1]:
            return 1
        case [1, 1]:
            return 0
    return value


@pytest.mark.parametrize(
    "function",
    [
        by_matching,
        lambda value, neighbours: int(f"{neighbours}" in ("[0, 1]", "[1, 0]")),
        lambda value, neighbours: int(np.sum(neighbours) == 1),
        lambda value, neighbours: int(isinstance(neighbours, list) and neighbours[0]),
        lambda value, neighbours: next(reversed(neighbours)),
        lambda value, neighbours: max(*neighbours, value),
        lambda value, neighbours: int([0, 1] == neighbours),  # noqa: SIM300
    ],
)
def test_no_way_of_looking_at_the_neighbours_is_taken_for_ignoring_them(function, use_backend):
    rule, cells = aw.next_state(function, states=2), [0] * 20 + [1] + [0] * 20
    use_backend(rule, 1)
    run = aw.Run(rule, cells, edges="wrap")
    for step in range(1, 16):
        cells = [function(cells[x], [cells[x - 1], cells[(x + 1) % 41]]) for x in range(41)]
        assert np.asarray(run[step]).tolist() == cells


def test_neighbours_within_a_radius_come_in_reading_order():
    cells = np.arange(25).reshape(5, 5)
    digits = aw.next_state(lambda value, ns: int("".join(f"{n:02}" for n in ns)), radius=2)
    expected = "".join(f"{n:02}" for n in range(25) if n != 12)
    assert aw.Run(digits, cells, edges="sink")[1][0, 0] == int(expected)


@pytest.mark.native
def test_a_model_of_2048_by_2048_fits_the_default_memory():
    assert sum(forest(2048)[3].counts().values()) == 2048**2


def test_parameters_reach_the_function_and_are_saved(tmp_path):
    run = forest(params={"growth": 1, "lightning": 0})
    assert run[1].counts() == {TREE: 1600}
    assert forest().params == {"growth": 0.01, "lightning": 0.0001}
    run.save(tmp_path / "a.run")
    assert aw.load(tmp_path / "a.run", FIRE).params == {"growth": 1, "lightning": 0}
    spread = aw.Run(
        lambda value, neighbours, parts=6: [value // parts] * 4, 99, params={"parts": 5}
    )
    assert spread.final() == aw.Run("spread", 99).final()


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: forest(params={"grwth": 1}), "no parameter 'grwth'. It has growth, lightning"),
        (lambda: forest(params={"growth": "1"}), "growth must be a number"),
        (lambda: forest(params=[1]), "must be a dict"),
        (lambda: forest(random_seed=-1), "random_seed"),
        (lambda: aw.Run(FIRE, [[3]]), "from 0 to 2"),
        (lambda: aw.next_state(fire, states=["a", "a"]), "Two states"),
        (lambda: aw.next_state(fire, states={"a": "red", "b": "gren"}), "colour of 'b'"),
        (lambda: aw.next_state(fire, radius=0), "radius"),
        (lambda: aw.random_region(5, 0, 2, weights=[1, 1]), "3 numbers"),
        (lambda: aw.random_region(5, 0, 1, weights=[1, -1]), "negative"),
    ],
)
def test_wrong_arguments_are_named(make, words):
    with pytest.raises(aw.InputError, match=words):
        make()


def test_populations_are_counted_and_measured():
    run = forest(params={"lightning": 0.01})
    table = run.measure(range(6), measures={"corner": lambda grid: grid[-20, -20]})
    for step, grid in enumerate(run[:6]):
        counts = np.bincount(np.ravel(grid), minlength=3).tolist()
        assert [table[name][step] for name in ("empty", "tree", "burning")] == counts
        assert grid.counts() == {value: count for value, count in enumerate(counts) if count}
        assert table["corner"][step] == np.asarray(grid)[0, 0]


def test_weights_shape_a_random_region():
    shares = np.bincount(aw.random_region(200, 0, 2, weights=[3, 0, 1]).ravel()) / 200**2
    assert shares == pytest.approx([0.75, 0, 0.25], abs=0.01)


def test_a_sweep_has_a_row_for_each_combination_and_repeat():
    start, values = aw.random_region(12, 0, 1), {"growth": [0.1, 0.5], "lightning": [0, 0.2]}
    options = {"params": values, "repeats": 2, "steps": 9, "edges": "wrap"}
    table = aw.sweep(FIRE, [start], **options)
    rows = list(zip(table["growth"], table["lightning"], table["random_seed"], strict=True))
    assert rows == list(itertools.product(*values.values(), [0, 1]))
    last = aw.Run(
        FIRE, start, edges="wrap", params={"growth": 0.5, "lightning": 0.2}, random_seed=1
    )
    assert table["tree"][-1] == last[9].counts()[TREE]


@pytest.mark.native
def test_a_sweep_of_percolation_finds_its_threshold():
    unsown = 3

    def percolation(value, neighbours, density=0.5):
        if value == unsown:
            return TREE if aw.chance(density) else EMPTY
        return BURNING if value == TREE and BURNING in neighbours else value

    start, densities = np.full((48, 48), unsown), [0.53, 0.57, 0.61, 0.65]
    start[:, 0] = BURNING
    with ThreadPoolExecutor(2) as executor:
        table = aw.sweep(
            aw.next_state(percolation, "von-neumann", states=4),
            [start],
            edges="sink",
            params={"density": densities},
            repeats=30,
            measures={"crossed": lambda grid: BURNING in np.asarray(grid)[:, -1]},
            executor=executor,
        )
    shares = np.reshape(table["crossed"], (4, 30)).mean(axis=1)
    assert np.interp(0.5, shares, densities) == pytest.approx(0.593, abs=0.015)


def test_a_whole_grid_rule_takes_parameters_and_cannot_spoil_earlier_steps():
    run = aw.Run(aw.whole_grid(flip_one, states=2), np.zeros((50, 50), int), params={"flips": 3})
    assert [grid.total for grid in run[2::-1]] == [6, 3, 0]


def test_a_whole_grid_rule_rests_if_it_draws_nothing():
    fading = aw.whole_grid(lambda cells, rng: np.maximum(cells - 1, 0))
    assert aw.Run(fading, [[4, 1]]).final().step == 4


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (lambda cells, rng: None, "`return` missing"),
        (lambda cells, rng: cells[1:], r"shape \(2, 3\)"),
        (lambda cells, rng: cells / 2, "float64"),
        (lambda cells, rng: cells + 2, "3, which is not a state"),
        (lambda cells, rng: np.random.randint(0, 2, cells.shape), "only from `rng`"),
        (lambda cells, rng: np.random.default_rng().integers(0, 1, cells.shape), "only from `rng`"),
        (lambda cells, rng: cells * aw.chance(0.5), "only from `rng`"),
    ],
)
def test_a_whole_grid_rule_is_told_what_it_did_wrong(step, words):
    with pytest.raises(aw.RuleError, match=words):
        aw.Run(aw.whole_grid(step, states=2), np.ones((3, 3), int))[1]


@pytest.mark.parametrize(("name", "twin"), [("23/3", "life"), ("/2/3", "B2/S/C3")])
def test_other_spellings_of_a_code(name, twin):
    start = aw.random_region(9, 0, 1)
    assert aw.Run(name, start)[6] == aw.Run(twin, start)[6] != aw.Run("B36/S23", start)[6]


def test_only_one_diode_of_the_example_circuit_lets_pulses_through():
    run = aw.Run("wireworld", find_rule("wireworld").example_seed)
    has_had_a_head = np.any([np.asarray(grid) == 1 for grid in run[:60]], axis=0)
    assert has_had_a_head[:, -1].sum() == 1


@pytest.mark.parametrize(
    ("rule", "states", "written"),
    [("wireworld", 4, "WireWorld"), ("B2/S345/C4", 4, "345/2/4"), ("B2/S/C60", 60, "/2/60")],
)
def test_rle_files_hold_many_states(rule, states, written, tmp_path):
    run, path = aw.Run(rule, aw.random_region(9, 0, states - 1), edges="wrap"), tmp_path / "a.rle"
    aw.write_grid(run[0], path)
    assert f"rule = {written}:T9,9" in path.read_text()
    assert np.array_equal(aw.read_grid(path), run[0])
    assert rule_of_header(written) == rule


def test_the_checker_takes_a_next_state_function_as_it_comes():
    def life(value, neighbours):
        return np.sum(neighbours) == 3 or np.bool_(value == 1 and sum(neighbours) == 2)

    assert aw.check_rule(life, against="life")
    assert aw.check_rule(aw.next_state(life, states=2), against="life")
    for given in life, aw.next_state(life):
        assert 'as in against="life"' in str(aw.check_rule(given))


def test_a_sweep_takes_a_finite_grid_with_its_edges():
    grid = aw.Run("forest-fire", aw.random_region(9, 0, 2), edges="wrap")[1]
    table = aw.sweep("forest-fire", [grid], steps=2, measures={"sum": lambda grid: grid.total})
    assert table["sum"].tolist() == [aw.Run("forest-fire", grid)[2].total]


def test_a_state_is_counted_by_its_name():
    counts = aw.Run(FIRE, [[TREE, TREE, EMPTY]], edges="wrap")[0].counts()
    assert (counts["tree"], counts["burning"], counts[BURNING]) == (2, 0, 0)
    with pytest.raises(aw.InputError, match="No state is called 'trees'"):
        counts["trees"]


def test_an_endless_grid_has_no_population_of_state_0():
    for edges, expected in (None, False), ("wrap", True):
        measured = aw.Run("epidemic", [[1, 0]], edges=edges).measure([0])
        swept = aw.sweep("epidemic", [[[1, 0]]], edges=edges, steps=0)
        for table in measured, swept:
            assert ("susceptible" in table, table["infected"].tolist()) == (expected, [1])


def test_a_sweep_does_not_take_the_rows_of_one_start_for_seeds():
    start = np.asarray(aw.random_region(5, 0, 2))
    with pytest.raises(aw.InputError, match=r"write \[array\]"):
        aw.sweep(aw.next_state(voter, states=3), start, edges="wrap", steps=1)
    assert len(aw.sweep("spread", start, dims=1)["seed"]) == 5


@pytest.mark.parametrize("key", [(5, 5), (0, -4), np.s_[0:6, 0:6], np.s_[0, 3::-1]])
def test_a_finite_grid_has_no_cells_beyond_its_edges(key):
    run = aw.Run("life", np.ones((6, 6), int), edges="wrap")
    assert run[0][-3:3, 2::-1].sum() == 36
    with pytest.raises(aw.InputError, match="runs from -3 to 2"):
        run[0][key]
    with pytest.raises(aw.InputError, match="runs from -3 to 2"):
        run.stack([0])[(0, *key)]
