"""Rules that say what a cell becomes, wherever a rule can be used."""

import itertools
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from PIL import Image

import aether_widgets as aw
from aether_widgets._rules.catalogue import find_rule
from tests import plain
from tests.panels import Hands, text_in

GLIDER = aw.PATTERNS["glider"]


def life(value, neighbours):
    return sum(neighbours) == 3 or (value == 1 and sum(neighbours) == 2)


def lopsided(value, neighbours):
    """It tells every neighbour from every other, and soon passes 64 bits."""
    return sum(held * 1000**position for position, held in enumerate(neighbours)) - value


def plain_step(decide, cells, moves, edges, shape):
    def seen(cell):
        if edges:
            index = np.add(cell, np.floor_divide(shape, 2))
            index = index % shape if edges == "wrap" else np.clip(index, 0, np.subtract(shape, 1))
            cell = tuple((index - np.floor_divide(shape, 2)).tolist())
        return cells.get(cell, 0)

    def around(cell):
        return [tuple(np.add(cell, move).tolist()) for move in moves]

    if edges:
        places = itertools.product(*(range(-(side // 2), side - side // 2) for side in shape))
    else:
        places = set(cells).union(*map(around, cells))
    new = {cell: decide(seen(cell), [seen(other) for other in around(cell)]) for cell in places}
    return {cell: value for cell, value in new.items() if value}


def moore(dims):
    return [move for move in itertools.product((-1, 0, 1), repeat=dims) if any(move)]


def assert_follows(run, decide, moves, steps=4):
    cells = plain.cells_of(run[0])
    for step in range(steps):
        cells = plain_step(decide, cells, moves, run.edges, run.shape)
        assert plain.cells_of(run[step + 1]) == cells
        cell = next(iter(cells), (0,) * run.dims)
        assert run.explain(step, cell).after == cells.get(cell, 0)


@settings(max_examples=120)
@given(data=st.data(), edges=st.sampled_from([None, "wrap", "wall"]), dims=st.integers(1, 2))
def test_the_fast_form_equals_the_plain_one(data, edges, dims):
    counts = st.text("012345678", max_size=5)
    name = f"rule{data.draw(st.integers(0, 255))}"
    name = name if dims == 1 else f"B{data.draw(counts)}/S{data.draw(counts)}"
    rule, side = find_rule(name), data.draw(st.integers(1, 6))
    seed = aw.random_region(side, 0, 1, dims=dims, random_seed=data.draw(st.integers(0, 999)))
    if not edges and rule.logic.decide(0, [0] * len(moore(dims))).value:
        with pytest.raises(aw.InputError, match="fill the endless grid"):
            aw.Run(name, seed)
    else:
        assert_follows(
            aw.Run(name, seed, edges=edges),
            lambda *case: rule.logic.decide(*case).value,
            moore(dims),
        )


@pytest.mark.parametrize("edges", [None, "wrap", "wall"])
@pytest.mark.parametrize("dims", [1, 2, 3])
@pytest.mark.parametrize("neighbourhood", ["moore", "von-neumann"])
def test_a_users_function_gets_its_neighbours_in_order(edges, dims, neighbourhood):
    moves = moore(dims) if neighbourhood == "moore" else list(plain.neighbours((0,) * dims))
    run = aw.Run(
        aw.next_state(lopsided, neighbourhood), aw.random_region(2, -3, 3, dims=dims), edges=edges
    )
    assert_follows(run, lopsided, moves, steps=2)


def test_names_and_a_users_life():
    soup = aw.random_region(12, 0, 1)
    rules = ("life", "LIFE", "b3/s32", aw.next_state(life), aw.next_state(life, states=2))
    assert len({aw.Run(rule, soup)[20] for rule in rules}) == 1
    assert aw.Run("sunflower", 32).final() == aw.Run("spread", 32).final()
    assert (aw.Run("rule30", 1).dims, aw.Run("rule30", [[1, 0, 1]]).dims) == (1, 1)
    for rule in rules:
        run = aw.Run(rule, soup)
        assert pickle.loads(pickle.dumps(run))[5] == pickle.loads(pickle.dumps(run[5])) == run[5]


def test_a_function_may_fill_a_finite_grid():
    flip = aw.next_state(lambda value, neighbours: 1 - value)
    assert aw.Run(flip, 0, edges="wall", shape=(5, 5))[1].total == 25


def test_ends_cycles_and_runs_that_wander_off():
    assert aw.Run("life", [[1, 1], [1, 0]]).final().step == 1
    with pytest.raises(aw.CycleError, match="period 2 at step 0"):
        aw.Run("life", aw.PATTERNS["blinker"]).final()
    with pytest.raises(aw.CycleError, match="period 32 at step 0"):
        aw.Run("life", GLIDER, edges="wrap", shape=(8, 8)).final()
    with pytest.raises(aw.StepLimitError, match="may never rest"):
        aw.Run("life", GLIDER).final()
    assert aw.sweep("rule4", [0, 1])["width"].tolist() == [1, 1]
    assert aw.sweep("life", [1])["final_step"].tolist() == [1]


@pytest.mark.parametrize(
    ("name", "period", "gain"),
    [
        ("block", 1, 0),
        ("blinker", 2, 0),
        ("glider", 4, 0),
        ("spaceship", 4, 0),
        ("glider gun", 30, 5),
    ],
)
def test_the_patterns_do_what_they_are_known_for(name, period, gain):
    run = aw.Run("life", aw.PATTERNS[name])
    assert run[5 * period].total == run[0].total + 5 * gain


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: aw.Run("life", 2), "2 is not a state of Life. A cell must be 0 or 1"),
        (lambda: aw.Run("rule30", [0, -1]), "-1 is not a state"),
        (lambda: aw.Run("rule30", 1, 2), "runs in 1D, not in 2D"),
        (lambda: aw.Run("life", [1, 1]), "runs in 2D, not in 1D"),
        (lambda: aw.Run("rule256", 1), "no rule"),
        (lambda: aw.Run("B9/S", 1), "no rule"),
        (lambda: aw.Run(aw.next_state(lambda value, neighbours: 1), 1), "fill the endless grid"),
        (lambda: aw.next_state(life, "hex"), "'moore', 'von-neumann'"),
        (lambda: aw.next_state(lambda value: 0), "two arguments"),
        (lambda: aw.Run(aw.next_state(lambda v, n: v / 2), 1)[1], "divide with `//`"),
        (lambda: aw.Run(aw.next_state(lambda v, n: [v]), 1)[1], "one integer"),
        (
            lambda: aw.Run(aw.next_state(lambda v, n: 2 * v, states=2), 1)[1],
            "2, which is not a state",
        ),
        (lambda: aw.Run(lambda v, n: v, 1)[1], "use aw.next_state"),
        (lambda: aw.draw(aw.Run("life", 1)[1], show="gave"), "no meaning for Life"),
        (lambda: aw.Explorer("rule30", parity="odd"), "no meaning for Rule 30"),
    ],
)
def test_errors_name_their_cause(make, cause):
    with pytest.raises(aw.AetherError, match=cause):
        make()


def test_explanations():
    run = aw.Run("life", aw.PATTERNS["blinker"])
    born = run.explain(0, (-1, 0))
    assert (born.before, born.after, born.neighbours) == (0, 1, (0, 0, 0, 0, 0, 1, 1, 1))
    assert "3 of its 8 neighbours are alive, so it is born" in text_in(born._repr_html_())
    assert str(run.explain(0, (0, 1))).splitlines()[:2] == [
        "Cell (0, 1) goes from 1 to 0.",
        "1 of its 8 neighbours is alive, so it dies.",
    ]
    assert "0 0 1, and Rule 30 turns that into 1" in str(aw.Run("rule30", 1).explain(0, -1))


def test_check_rule():
    assert aw.check_rule(life, against="life").ok
    assert aw.check_rule(aw.next_state(life), against=aw.next_state(life, states=2)).ok
    assert aw.check_rule(lambda value, n: n[0] ^ (value | n[1]), against="rule30").ok
    report = aw.check_rule(lambda value, neighbours: sum(neighbours) == 3, against="life")
    assert (report.value, sum(report.neighbours), report.expected, report.actual) == (
        1,
        2,
        (1,),
        (0,),
    )
    assert "2 of its 8 neighbours are alive, so it survives" in str(report)
    assert not aw.check_rule(lambda value, neighbours: 1, against="life").ok
    assert not aw.check_rule(lambda value, neighbours: value, against=aw.next_state(lopsided)).ok
    assert "needs neighbourhood" in str(aw.check_rule(aw.next_state(life, "von-neumann"), "life"))


@pytest.mark.parametrize("rule", ["life", "B38/S23", "rule30", aw.next_state(life)])
def test_saved_runs_movies_and_figures(rule, tmp_path):
    run = aw.Run(rule, 1 if rule == "rule30" else aw.PATTERNS["r-pentomino"])
    run[30]
    run.save(tmp_path / "a.run")
    loaded = aw.load(tmp_path / "a.run", rule if callable(rule) else None)
    assert (repr(loaded), loaded.reached, loaded[33]) == (repr(run), 30, run[33])
    aw.save_movie(run, tmp_path / "a.gif", 5)
    assert Image.open(tmp_path / "a.gif").n_frames == 6
    assert aw.draw(run[30], Figure().add_subplot()).get_clim() == (0, 1)
    if callable(rule):
        with pytest.raises(aw.InputError, match=r"as aw\.next_state"):
            aw.load(tmp_path / "a.run", life)


def test_the_panel_changes_its_start_to_suit_the_rule(opened, clock):
    hands = Hands(opened(aw.Explorer(show="gave", cmap="gray"))).unfold("Start", "View")
    for rule, dims, total in (
        ("life", 2, 5),
        ("rule30", 1, 1),
        ("rule90", 1, 1),
        ("aether", 2, 101),
    ):
        hands.set("Rule", rule)
        clock.settle()
        assert (hands.panel.run.dims, hands.panel.grid.total, hands.problem) == (dims, total, "")
    assert hands.panel.view == {"cmap": "gray"}
    hands.set("Pattern", "glider gun")
    hands.set("Any rule", "b36/s23")
    clock.settle()
    assert (hands.part("Rule").label, hands.panel.grid.total) == ("B36/S23", 36)
    hands.set("Show", "turn")
    assert ("no meaning" in hands.problem, hands.part("Show").value) == (True, "value")
    hands.unfold("Start").set("Any rule", "rule1")
    assert "fill the endless grid" in hands.problem


def test_painting_toggles_and_there_are_two_colours(opened, clock):
    hands = Hands(opened(aw.Explorer("life", aw.PATTERNS["blinker"]))).unfold("Start")
    hands.set("Mouse", "paint")
    assert not hands.can_see("Brush")
    for places, first in (([[0, 1]], True), ([[0, 0], [0, 2]], False), ([[3, 3], [0, -1]], True)):
        hands.send("paint", places=places, first=first)
        clock.settle()
    assert plain.cells_of(hands.panel.grid) == {(0, -1): 1, (3, 3): 1}
    assert len(np.unique(hands.cell_colours().reshape(-1, 4), axis=0)) == 2
    assert ">alive</text>" in hands.frame["marks"]
    hands.press("Random region")
    clock.settle()
    assert (hands.panel.grid.maximum, hands.panel.grid.width) == (1, 21)


def test_the_panel_takes_the_rule_of_an_rle_file_and_writes_one(opened, clock):
    hands = Hands(opened(aw.Explorer())).unfold("Start", "Save")
    content = b"x = 3, y = 3, rule = B36/S23\nbo$2bo$3o!\n"
    hands.upload("glider.rle", content)
    clock.settle()
    assert (hands.panel.rule, hands.panel.seed.tolist()) == ("B36/S23", GLIDER.tolist())
    hands.set("File", "Pattern (RLE)")
    hands.press("Download")
    clock.settle()
    assert list(hands.downloads.values()) == [content]
    hands.press("Jump to the end")
    clock.settle()
    assert ("may never rest" in hands.problem, hands.panel.step) == (True, 2000)


def test_comparisons_and_predictions(opened):
    both = opened(aw.Comparison(aw.Run("life", GLIDER), aw.Run("aether", 101), step=2))
    assert [grid.total for grid in both.grids] == [5, 101]
    assert ">alive<" not in Hands(both).frame["marks"]  # the one scale must reach 21
    hands = Hands(opened(aw.Prediction("rule30")))
    assert hands.part("Sheet").sheet["rows"] == [["-1", "0", "1"]]
    hands.check_entries({"-1": "1", "0": "1"})
    assert "1 0 0, and Rule 30 turns that into 1" in hands.words()
