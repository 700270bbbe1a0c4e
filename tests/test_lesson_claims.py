"""What the lessons say in words. nbval compares only what their cells print.

A claim about chance is tried with several random seeds, and with the lesson's own functions.
"""

import ast
import json
from functools import cache
from pathlib import Path

import nbformat
import numpy as np
import pytest

import aether_widgets as aw
from tests import plain
from tests.student import EXERCISES

ROOT = Path(__file__).parents[1]
RANDOM_SEEDS = (0, 1000, 2000)


@cache
def defined_in(lesson):
    """A solved lesson's imports, functions and models. Its experiments are not run."""
    names = {"__name__": "__main__"}
    for cell in nbformat.read(ROOT / "notebooks" / "solutions" / f"{lesson}.ipynb", 4).cells:
        for node in ast.parse(cell.source).body if cell.cell_type == "code" else ():
            experiments = "aw.Run", "aw.sweep", "plt.", "drop(", "table"
            is_experiment = any(word in ast.unparse(node) for word in experiments)
            if isinstance(node, ast.Import | ast.FunctionDef) or (
                isinstance(node, ast.Assign | ast.AugAssign) and not is_experiment
            ):
                exec(ast.unparse(node), names)
    return names


def accepted(name):
    middle, within = json.loads(EXERCISES[name].expected), EXERCISES[name].within
    return middle - within, middle + within


def test_rule_30_grows_by_a_cell_on_each_side_and_a_glider_moves():
    assert aw.Run("rule30", 1)[100].width == 201
    start, later = (aw.Run("life", aw.PATTERNS["glider"])[step] for step in (0, 4))
    assert np.array_equal(start, later) and start.origin != later.origin


@pytest.mark.parametrize("random_seed", RANDOM_SEEDS)
def test_cars_are_conserved_and_jams_go_to_the_left(random_seed):
    road = aw.random_region(60, 0, 1, dims=1, weights=[3, 7], random_seed=random_seed)
    now, later = (aw.Run("rule184", road, edges="wrap")[step] for step in (60, 61))
    assert now.total == road.sum() and np.array_equal(np.roll(now, -1), later)


def test_four_times_the_steps_make_a_hill_twice_as_wide():
    def spread_of(step):
        offsets, values = aw.Run("spread", 10**9, dims=1)[step].profile()
        return np.sqrt(np.average(offsets**2, weights=values))

    assert spread_of(400) / spread_of(100) == pytest.approx(2, abs=0.01)


def test_how_the_two_rules_end_from_a_thousand():
    heap, disc = (aw.Run(rule, 1000).final() for rule in ("aether", "spread"))
    assert (heap.step, heap.peak, disc.step, disc.peak, disc.width) == (35, 12, 142, 4, 21)


def test_the_run_from_101_never_has_three_rounds():
    run = aw.Run("aether", 101)
    cells = ((grid.step, cell) for grid in run for cell in plain.cells_of(grid))
    assert max(len(run.explain(step, cell).rounds) for step, cell in cells) == 2


def test_the_odd_rule_makes_four_copies_of_any_pattern():
    rule = aw.next_state(defined_in("04-your-own-rule")["odd"], "von-neumann", states=2)
    for pattern in aw.PATTERNS["glider"], aw.random_region(3, 0, 1, random_seed=5):
        grid = aw.Run(rule, pattern)[8]
        assert grid.total == 4 * pattern.sum() and np.array_equal(grid[7:10, -1:2], pattern)


def test_the_heap_is_half_as_tall_as_it_is_wide_and_has_the_contours_that_are_known():
    for seed in (10**4, 10**5, 10**6):
        heap = aw.Run("aether", seed).final()
        assert heap.peak / heap.width == pytest.approx(0.5, abs=0.05)
    known = (ROOT / "docs" / "known.md").read_text("utf-8").split("| All that are not 0")[1]
    for share, row in zip((1e-9, 0.25, 0.5, 0.75), known.splitlines(), strict=False):
        cells = np.argwhere(heap >= share * heap.peak) - heap.origin
        widths = (cells @ [np.cos(a := np.radians([0, 15, 22.5, 30, 45])), np.sin(a)]).max(axis=0)
        stated = [float(number) for number in row.split("|")[-5:-1]]
        assert widths[1:] / widths[0] == pytest.approx(stated, abs=0.025)


def burn(side, density, random_seed, repeats, neighbourhood="von-neumann"):
    """The share of fires that cross, and the mean share of the ground that burns."""
    lesson = defined_in("07-percolation")
    model = aw.next_state(lesson["burn"], neighbourhood, states=4)
    params, measures = {"density": density, "side": side}, {"crossed": lesson["crossed"]}
    table = aw.sweep(
        model,
        lesson["forest"],
        edges="sink",
        params=params,
        repeats=repeats,
        random_seed=random_seed,
        measures=measures,
    )
    return table["crossed"].mean(), table["state_3"].mean() / side**2


@pytest.mark.parametrize("random_seed", RANDOM_SEEDS)
def test_the_fire_has_a_threshold_that_is_sharper_in_a_larger_forest(random_seed):
    low, high = accepted("fire-threshold")
    assert low < 0.593 < high and not aw.check("fire-threshold", 0.55).ok
    below, above = (burn(24, density, random_seed, 30)[0] for density in (low - 0.03, high + 0.01))
    assert below < 0.5 < above
    small, large = (
        burn(side, 0.64, random_seed, count)[0] - burn(side, 0.54, random_seed, count)[0]
        for side, count in ((10, 30), (60, 5))
    )
    assert small < large


def test_percolation_is_continuous_and_corners_bring_its_threshold_down():
    small, large = (burn(side, 0.593, 0, count)[1] for side, count in ((20, 20), (100, 6)))
    assert large < small  # at the threshold, the share that burns shrinks as the forest grows
    assert burn(50, 0.36, 0, 6, "moore")[0] < 0.5 < burn(50, 0.46, 0, 6, "moore")[0]


def ill(model, share, random_seed):
    lesson, params = defined_in("08-epidemic"), {"protected": share, "side": 50}
    table = aw.sweep(
        model,
        lesson["town"],
        edges="sink",
        params=params,
        repeats=8,
        steps=150,
        random_seed=random_seed,
        measures={"ill": lesson["ill"]},
    )
    return table["ill"].mean()


@pytest.mark.parametrize("random_seed", RANDOM_SEEDS)
def test_a_grid_needs_far_fewer_vaccinated_than_a_crowd(random_seed):
    grid, crowd = (defined_in("08-epidemic")[name] for name in ("on_grid", "mixed"))
    low, high = accepted("epidemic-threshold")
    assert not aw.check("epidemic-threshold", 0.21).ok
    assert ill(grid, low - 0.02, random_seed) > 0.5 > ill(grid, high + 0.01, random_seed)
    assert ill(crowd, 0.75, random_seed) > 0.5 > 0.25 > ill(crowd, 0.92, random_seed)
    town = defined_in("08-epidemic")["town"](np.random.default_rng(0), side=50)
    runs = (aw.Run(model, town, edges="sink", random_seed=random_seed) for model in (grid, crowd))
    on_grid, in_crowd = (run.measure(range(80))["infected"].max() for run in runs)
    assert on_grid < in_crowd / 2


def test_with_waning_immunity_the_disease_goes_on_in_the_lessons_own_town():
    lesson = defined_in("08-epidemic")
    disease, town = lesson["disease"], lesson["town"](np.random.default_rng(0))

    def waning_disease(value, neighbours, waning=0.05):
        return 0 if value == 2 and aw.chance(waning) else disease(value, neighbours)

    model, params = aw.next_state(waning_disease, "von-neumann", states=4), {"waning": [0.05, 0.02]}
    table = aw.sweep(model, [town], edges="sink", params=params, repeats=5, steps=1000)
    lasting, slower = table["state_1"].reshape(2, 5) / town.size
    assert lasting == pytest.approx([1 / 9] * 5, abs=0.03)
    assert np.median(slower) == 0


@pytest.mark.parametrize("random_seed", RANDOM_SEEDS)
def test_the_classes_and_the_speed_of_a_difference(random_seed):
    line = aw.random_region(401, 0, 1, dims=1, random_seed=random_seed)
    dying, still = (aw.Run(f"rule{number}", line, edges="wrap") for number in (160, 108))
    assert dying[150].total == 0 and still[150] == still[152] != dying[150]
    changed = line ^ (np.arange(401) == 200)
    first, second = (aw.Run("rule30", start, edges="wrap")[150] for start in (line, changed))
    assert np.flatnonzero(first - second).max() == 200 + 150


@pytest.mark.parametrize("background", range(10))
def test_spread_rests_on_each_background_but_4_and_9(background):
    run = aw.Run("spread", 300, background=background)
    if background % 5 == 4:
        assert run[200].width == 401
    else:
        assert run.final(2000).width < 100


@pytest.mark.parametrize("shift", range(-4, 4))
def test_every_shift_ends_and_only_1_gives_spread(shift):
    pile = aw.Run("sandpile", 500 - shift, background=-shift, edges="sink", shape=(41, 41))
    difference = aw.Run("spread", 500).final()[-15:16, -15:16] - pile.final(9000)[-15:16, -15:16]
    assert (difference == shift).all() == (shift == 1)


def test_the_sandpile_grows_a_square_on_2_and_never_stops_on_3():
    square = aw.Run("sandpile", 2000, background=2).final()
    assert np.mean(np.asarray(square.to_numpy("odometer")) > 0) > 0.85
    assert aw.Run("sandpile", 4, background=3)[100].width == 201


def test_ten_topplings_follow_one_grain():
    run = aw.Run("sandpile", [[3, 3, 3], [3, 4, 3], [3, 3, 3]], edges="sink")
    assert [int(np.sum(grid >= 4)) for grid in run] == [1, 4, 5, 0]


@pytest.mark.parametrize("neighbourhood", ["von-neumann", "hexagonal"])
def test_the_exponent_of_avalanches(neighbourhood):
    table = aw.avalanches("sandpile", np.full((64, 64), 9), 10_000, neighbourhood=neighbourhood)
    bins = table["size"][table["size"] > 0].min() * 2 ** np.arange(1, 10)
    slope = np.polyfit(
        np.log(bins[:-1]), np.log(np.histogram(table["size"], bins, density=True)[0]), 1
    )[0]
    low, high = accepted("avalanche-exponent")
    assert low + 0.1 < -slope < high - 0.1


def test_spread_has_the_sandpiles_avalanches_and_aether_has_a_pyramid():
    drop = defined_in("12-avalanches")["drop"]
    assert drop("sandpile", 16, 6) == drop("spread", 16, 7)
    small, large = (drop("aether", side, side) for side in (16, 32))
    assert large["size"].mean() / small["size"].mean() == pytest.approx(2, abs=0.2)
    assert large["size"].max() <= 32
    slope = np.minimum(np.arange(32), np.arange(32)[::-1]) + 1
    assert np.mean(large.final != np.minimum.outer(slope, slope)) < 0.04


@pytest.mark.parametrize("random_seed", RANDOM_SEEDS)
def test_the_meadow_needs_more_births_than_its_mean_field(random_seed):
    lesson, (low, high) = defined_in("13-mean-field"), accepted("meadow-threshold")

    def density(model, birth):
        options = {"params": {"birth": birth}, "random_seed": random_seed}
        grid = aw.Run(lesson[model], lesson["scatter"], edges="wrap", **options)[400]
        return np.mean(grid), lesson["clumping"](grid)

    assert density("near", low - 0.01)[0] < 0.01 and density("far", low - 0.01)[0] > 0.1
    overall, clumping = density("near", high + 0.01)
    assert overall > 0.05 and clumping > 1.5


def test_lifes_mean_field_is_far_too_high():
    density = 0.5
    for _ in range(200):
        density = 56 * density**3 * (1 - density) ** 5 + 28 * density**3 * (1 - density) ** 6
    soup = aw.Run("life", aw.random_region(200, 0, 1), edges="wrap")[2000]
    assert (density, np.mean(soup)) == pytest.approx((0.37, 0.03), abs=0.01)


def test_diffusion_is_stable_up_to_a_quarter():
    lesson = defined_in("14-patterns")
    options = {"edges": "wrap", "steps": [0, 50], "measures": {"rough": np.std}}
    table = aw.sweep(lesson["ink"], lesson["noise"], params={"rate": [0.25, 0.26]}, **options)
    at_first, smooth, _, wild = table["rough"]
    assert smooth < at_first / 5 and wild > 2 * at_first


@pytest.mark.parametrize("random_seed", RANDOM_SEEDS)
def test_holes_spots_and_no_pattern_at_equal_speeds(random_seed):
    lesson = defined_in("14-patterns")

    def field(**params):
        run = aw.Run(
            lesson["chemicals"],
            lesson["drops"],
            edges="wrap",
            params=params,
            random_seed=random_seed,
        )
        return run[4000].to_numpy("v")

    holes, spots = field(kill=0.057), field(kill=0.064)
    assert np.median(holes) > holes.mean() + 0.01 and np.median(spots) < spots.mean() - 0.01
    assert max(field(kill=kill, v_rate=0.16).std() for kill in (0.057, 0.064)) < 0.005


def test_the_snowflake_is_a_hexagon_just_before_each_power_of_two():
    run = aw.Run(defined_in("14-patterns")["snow"], 1)
    whole = [step for step in range(1, 20) if run[step][step, : step + 1][-step - 1 :].all()]
    assert whole == [1, 3, 7, 15]


def test_the_projects_cars_are_conserved_and_its_ant_is_langtons():
    projects = defined_in("../11-projects")
    run = aw.Run(projects["traffic"], projects["cars"], edges="wrap", params={"density": 0.08})
    assert len(set(run.measure(range(200))["car_car"])) == 1
    assert run[200].to_numpy("speed").max() == 5
    start = {"ant": np.pad([[1]], 20)}
    ours, built_in = (
        aw.Run(rule, start, edges="wrap")[900] for rule in (projects["langton"], "ant")
    )
    assert ours == built_in


def test_no_notebook_counts_on_the_number_of_presets(monkeypatch):
    cells = nbformat.read(ROOT / "notebooks" / "06-gallery.ipynb", 4).cells
    [source] = [cell.source for cell in cells if "aw.PRESETS" in cell.source]
    monkeypatch.setattr(aw, "PRESETS", dict.fromkeys("abcd", aw.PRESETS["comet"]))
    exec(source, names := {})
    assert len(names["figure"].axes) == 4
