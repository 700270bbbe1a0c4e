"""Cells that hold a real number, or several numbers."""

import math
import pickle

import numpy as np
import pytest

import aether_widgets as aw
from tests.panels import Hands


def diffuse(value, neighbours, rate=0.2):
    return value + rate * (sum(neighbours) - 4 * value)


def diffuse_all(cells, rng, rate=0.2):
    around = sum(np.roll(cells, by, axis) for axis in (0, 1) for by in (1, -1))
    return cells + rate * (around - 4 * cells)


def age(cell, neighbours):
    return cell.heat / 2 + neighbours[0].heat / 2, 1 if cell.heat > 1 else cell.phase


def age_all(cells, rng):
    return (cells.heat + np.roll(cells.heat, 1, 0)) / 2, np.where(cells.heat > 1, 1, cells.phase)


HEAT = aw.next_state(diffuse, "von-neumann", states=float)
FIELDS = {"heat": float, "phase": ["raw", "baked"]}
OVENS = aw.next_state(age, "von-neumann", fields=FIELDS), aw.whole_grid(age_all, fields=FIELDS)
DOUGH = {"heat": np.pad([[8.0]], 2)}


@pytest.mark.parametrize("rule", [HEAT, aw.whole_grid(diffuse_all, states=float)])
def test_diffusion_keeps_its_total(use_backend, rule):
    use_backend("life", 2)
    run, cells = aw.Run(rule, 9, edges="wrap", shape=(11, 11)), np.pad([[9.0]], 5)
    for _ in range(40):
        cells = diffuse_all(cells, None)
    assert np.allclose(run[40], cells, rtol=1e-12)
    assert run.measure([0, 40])["total"] == pytest.approx(9)
    assert run.explain(39, (0, 1)).after == run[40][0, 1]


@pytest.mark.parametrize("rule", OVENS)
def test_fields_are_read_measured_and_shown(rule, opened, clock):
    run = aw.Run(rule, DOUGH, edges="wrap")
    assert run[2].to_numpy("heat")[:, 2].tolist() == [0, 0, 2, 4, 2]
    assert run[2][1, 0] == (4.0, 1) and run[2][1, 0].phase == 1
    assert run[2].counts("phase")["baked"] == 2
    table = run.measure([2])
    assert (table["heat"][0], table["phase_baked"][0]) == (8 / 25, 2)
    assert "heat 4, phase baked" in str(run.explain(1, (1, 0)))
    assert "phase" in aw.draw(run[2], show="phase").axes.get_title()
    hands = Hands(opened(aw.Explorer(run, step=2))).unfold("View")
    hands.set("Show", "phase")
    clock.settle()
    assert "raw 23 baked 2" in hands.words("aw-status")


@pytest.mark.parametrize(
    ("rule", "seed"), [(HEAT, DOUGH["heat"] / 3), *((rule, DOUGH) for rule in OVENS)]
)
def test_saved_sent_swept_and_begun_again(rule, seed, tmp_path):
    run = aw.Run(rule, seed, edges="wrap")
    grid = run[7]
    run.save(tmp_path / "kept.run")
    assert aw.load(tmp_path / "kept.run", rule)[7] == pickle.loads(pickle.dumps(run))[7] == grid
    assert aw.Run(rule, run[3])[4] == aw.Run(rule, run.seed, edges="wrap")[7] == grid
    same = {"same": lambda found: found == grid}
    assert aw.sweep(rule, [seed], edges="wrap", steps=[6, 7], measures=same)["same"].tolist() == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    "rule",
    [
        aw.next_state(lambda value, _: value * 1e200, states=float),
        aw.next_state(lambda value, _: math.nan if value > 1e100 else value * 1e200, states=float),
        aw.next_state(lambda v, _: np.float32("inf") if v > 1 else v * 1e200, states=float),
        aw.whole_grid(lambda cells, rng: np.where(cells > 1, np.inf, cells * 1e200), states=float),
    ],
)
def test_a_number_that_is_not_finite_stops_the_run(use_backend, rule):
    use_backend("life", 2)
    run = aw.Run(rule, [[0, 0, 1.0]], edges="wrap")
    with pytest.raises(aw.RuleError, match=r"(?s)step 1\b.*cell \(0, 1\)"):
        run[5]
    assert run[1].peak == 1e200


def test_a_saved_run_opens_where_sums_round_otherwise(tmp_path):
    def as_later_pythons_add(value, neighbours, rate=0.2):
        return value + rate * (math.fsum(neighbours[::-1]) - 4 * value)

    def a_little_faster(value, neighbours, rate=0.2):
        return diffuse(value, neighbours, rate + 1e-6)

    run = aw.Run(HEAT, np.random.default_rng(0).random((9, 9)), edges="wrap")
    run[30], run.save(tmp_path / "heat.run")
    same, other = (
        aw.next_state(f, "von-neumann", states=float)
        for f in (as_later_pythons_add, a_little_faster)
    )
    assert np.allclose(aw.load(tmp_path / "heat.run", same)[30], run[30])
    with pytest.raises(aw.InputError, match="another rule"):
        aw.load(tmp_path / "heat.run", other)


def test_the_ant_builds_its_highway():
    run, black, at, way = aw.Explorer("ant").run, set(), 0j, -1j  # rows grow downward
    for _ in range(11_000):
        way *= -1j if at in black else 1j
        black ^= {at}
        at += way
    grid = run[11_000]
    found = np.argwhere(grid.to_numpy("colour")) - 54
    assert {complex(column, row) for row, column in found} == black
    assert grid[int(at.imag), int(at.real)].ant


def test_gray_scott_grows_a_pattern():
    grid = aw.Explorer("gray-scott").run[600]
    assert 0.03 < np.mean(grid.to_numpy("v") > 0.15) < 0.5


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: aw.next_state(age, states=2, fields=FIELDS), "not both"),
        (lambda: aw.next_state(age, fields=["u"]), "must be a dict"),
        (lambda: aw.next_state(age, fields={"my heat": float}), "cell.name"),
        (lambda: aw.next_state(age, fields={"change": float}), "Rename"),
        (lambda: aw.Run(HEAT, 1.5), "needs a finite grid"),
        (lambda: aw.Run(OVENS[0], DOUGH), "needs a finite grid"),
        (lambda: aw.Run(HEAT, [[math.inf]], edges="wrap"), "finite numbers"),
        (lambda: aw.Run("spread", np.ones((2, 2)) / 2), "states=float"),
        (lambda: aw.Run("spread", aw.Run(HEAT, [[0.5]], edges="wrap")[0]), "integer"),
        (lambda: aw.Run(OVENS[0], [[1]], edges="wrap"), "dict of arrays"),
        (lambda: aw.Run(OVENS[0], {"hot": [[1]]}, edges="wrap"), "'heat', 'phase'"),
        (lambda: aw.Run(OVENS[0], {"heat": [[1]], "phase": [[0, 1]]}, edges="wrap"), "one shape"),
        (
            lambda: aw.Run(OVENS[0], {"phase": [[2]]}, edges="wrap"),
            "not a state of the field phase",
        ),
        (lambda: aw.Run(OVENS[0], {"phase": [[0.5]]}, edges="wrap"), "field phase"),
        (lambda: np.asarray(aw.Run(OVENS[0], DOUGH, edges="wrap")[0]), "Choose one"),
        (lambda: aw.Run(OVENS[0], DOUGH, edges="wrap")[0].to_numpy("hot"), "heat"),
    ],
)
def test_bad_input(make, words):
    with pytest.raises(aw.InputError, match=words):
        make()


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda cell, _: cell.heat, "heat, phase"),
        (lambda cell, _: (1, 0, 0), "heat, phase"),
        (lambda cell, _: (1, 0.5), "phase"),
        (lambda cell, _: (1, 2), "0 or 1"),
        (lambda cell, _: (cell.hot, 0), "hot"),
        (lambda cell, _: ("1", 0), "heat"),
    ],
)
def test_a_bad_result(function, words):
    with pytest.raises(aw.RuleError, match=words):
        aw.Run(aw.next_state(function, fields=FIELDS), DOUGH, edges="wrap")[1]


def test_a_float_under_an_integer_rule_points_to_real_states():
    with pytest.raises(aw.RuleError, match="states=float"):
        aw.Run(aw.next_state(diffuse), 9, edges="wrap", shape=(3, 3))[1]


@pytest.mark.parametrize("rule", ["gray-scott", "ant", HEAT, *OVENS])
def test_no_control_of_the_start_fails_on_reals_or_fields(rule, opened, clock):
    seed = None if isinstance(rule, str) else DOUGH["heat"] if rule is HEAT else DOUGH
    hands = Hands(opened(aw.Explorer(rule, seed, edges="wrap"))).unfold("Start")
    first = hands.panel.grid
    for other in ("life", "aether", "forest-fire"):
        hands.set("Rule", other)
        hands.set("Rule", rule)
        clock.settle()
        assert not hands.problem and (rule is HEAT or hands.panel.grid == first)
    hands.set("Mouse", "paint")
    hands.send("paint", places=[[1, 1]], first=True)
    for control, value in ("Side", "150"), ("Edges", "sink"), ("Step", "60"):
        hands.set(control, value)
        clock.settle()
        assert not hands.problem
    hands.set("Edges", None)
    assert "Unexpected" not in hands.problem and hands.panel.run.edges
    assert hands.can_see("Random region") == (rule is HEAT)
