"""One's own function, replayed from its paths, gives what plain calls of it give."""

import functools
import io
import itertools
import math
import operator
import sys
import types

import numpy as np
import pytest

import aether_widgets as aw
from aether_widgets._engine.stepping import answering
from aether_widgets._engine.stepping.compiled import path_program
from aether_widgets._engine.stepping.compiled.kernels import compile_ahead
from aether_widgets._rules.catalogue import find_rule
from aether_widgets._rules.watched_function import WatchedFunction
from tests import plain
from tests.generated_rules import generated
from tests.models import COLOURS, TREE, own_aether
from tests.oracle import beside

WAYS = "numpy", "interpreted", pytest.param("machine code", marks=pytest.mark.native)
SHAPE, STEPS = (5, 9), 4


@pytest.fixture(params=WAYS)
def way(request, monkeypatch):
    """Each of the three things that can run a tree of paths."""
    if request.param == "numpy":
        monkeypatch.setenv("AETHER_WIDGETS_KERNELS", "0")
        return
    monkeypatch.delenv("AETHER_WIDGETS_KERNELS", raising=False)
    assert compile_ahead(find_rule("life"), 2)
    wait = math.inf if request.param == "interpreted" else -math.inf
    monkeypatch.setattr(path_program, "_SECONDS_TO_COMPILE", wait)


@pytest.fixture
def cases_asked(monkeypatch):
    asked, answer_some = [], WatchedFunction._answer_some

    def counted(self, cases):
        asked.extend(answers := answer_some(self, cases))
        return answers

    monkeypatch.setattr(WatchedFunction, "_answer_some", counted)
    monkeypatch.setattr(answering, "_FREE_SECONDS", math.inf)  # or a busy machine would learn less
    return asked


def cells_in(grid):
    (top, left), (rows, columns) = np.negative(grid.origin).tolist(), grid.shape
    return {
        at: grid[at]
        for at in itertools.product(range(top, top + rows), range(left, left + columns))
    }


def plain_step(rule, cells, step):
    """On a torus, with a plain call for each cell."""

    def moved(cell, move):
        sums = zip(map(operator.add, cell, move), SHAPE, strict=True)
        return tuple((int(x) + side // 2) % side - side // 2 for x, side in sums)

    new = dict(cells)
    for cell, value in cells.items():
        around = [moved(cell, move) for move in beside(2)]
        outcome = rule.outcome((value, *map(cells.get, around)), 5, step, cell)
        if not rule.shares:
            [new[cell]] = rule.states.cells_of(outcome)
        for other, gift in zip(around, outcome, strict=True) if rule.shares else ():
            new[cell] -= gift
            new[other] += gift
    return new


def assert_is_plain(definition, start, note=""):
    run, rule = aw.Run(definition, start, edges="wrap", random_seed=5), find_rule(definition)
    cells = cells_in(run[0])
    for step in range(STEPS):
        try:
            cells = plain_step(rule, cells, step)
        except aw.RuleError:
            with pytest.raises(aw.RuleError, match=f"At step {step}, "):
                run[step + 1]
            return
        assert cells_in(run[step + 1]) == cells, note


@pytest.mark.parametrize("kind", ["sharing", "state", "fields"])
@pytest.mark.parametrize("batch", range(3))
def test_generated_functions(way, kind, batch):
    for seed in range(8 * batch, 8 * batch + 8):
        function, source = generated(seed, kind)
        rng = np.random.default_rng(seed)
        start = rng.integers(-4, 9, SHAPE).astype(object)
        if kind == "fields":
            rule = aw.next_state(function, "von-neumann", fields={"u": float, "k": int})
            assert_is_plain(rule, {"u": rng.normal(size=SHAPE), "k": start}, source)
            continue
        start[1, 2:4] *= 2 ** [0, 20, 38, 57, 60, 70][seed % 6]
        rule = function if kind == "sharing" else aw.next_state(function, "von-neumann")
        assert_is_plain(rule, start, source)


LIMITS = [
    0,
    1,
    -1,
    7,
    -7,
    *(
        sign * 2**bits + by
        for bits in (31, 40, 53, 58, 62, 63)
        for sign in (1, -1)
        for by in (-1, 0)
    ),
]


@pytest.mark.parametrize(
    "operation",
    ["a + b", "a - b", "a * b", "a // (b or 1)", "a % (b or 1)", "a // 7 + b % 7", "a ^ b",
     "int(a / (b or 1))", "a > b + 0.5", "a << 3", "-a", "abs(a)", "a**3"],
)  # fmt: skip
def test_arithmetic_at_the_limits_of_a_word(way, operation):
    compute = eval(f"lambda a, b: {operation}")
    rule = aw.next_state(lambda value, neighbours: compute(value, *neighbours), [(0, 1)])
    for most in 2**40, 2**58, 2**63:  # a kernel takes only grids whose values all fit
        numbers = [number for number in LIMITS if abs(number) <= most]
        pairs = list(itertools.product(numbers, repeat=2))
        after = aw.Run(rule, np.array(pairs, object), edges="wrap")[1]
        assert np.asarray(after)[:, 0].tolist() == [compute(*pair) for pair in pairs]


def test_a_cell_outgrows_a_word_and_goes_on(way):
    triple = aw.next_state(lambda value, neighbours: 3 * value - neighbours[0], "von-neumann")
    assert aw.Run(triple, [[5]], edges="sink")[100][0, 0] == 5 * 3**100


def test_python_is_asked_only_for_new_paths(way, cases_asked):
    ours, theirs = (aw.Run(rule, 30_000) for rule in (own_aether, "aether"))
    assert (ours.final(), ours.final().step) == (theirs.final(), theirs.final().step)
    assert 75 <= len(cases_asked) < 900  # of some 300,000 different cases
    assert ours.odometer() == theirs.odometer()


@pytest.mark.parametrize("edges", [None, "wrap", "wall", "sink"])
@pytest.mark.parametrize("shape", [(40,), (1, 1), (3, 17), (2, 3, 4)])
def test_a_lopsided_rule_in_every_space(way, edges, shape):
    start = np.random.default_rng(0).integers(0, 900, shape)
    expected = plain.history(plain.wind, plain.cells_of(start), 9, edges, shape)
    assert plain.cells_of(aw.Run(plain.wind, start, edges=edges)[9]) == expected[-1]


def test_the_repeats_of_a_sweep_learn_once(cases_asked):
    town = {"seeds": [np.pad([[1]], 9)], "edges": "sink", "steps": 30}
    aw.sweep("epidemic", **town, params={"infection": 0.2}, repeats=20)
    assert len(cases_asked) < 1000
    assert len(cases_asked) < 1.2 * len(set(cases_asked))


def test_a_function_with_endless_paths_still_runs(way):
    def digits(value, neighbours):
        return sum(map(int, str(value * 7919 + sum(neighbours)))) + 1000 * (value % 13)

    start = np.random.default_rng(0).integers(0, 10**9, SHAPE)
    assert_is_plain(aw.next_state(digits, "von-neumann"), start)


@pytest.mark.parametrize(
    "function",
    [
        lambda value, neighbours: 2 if "burning" in neighbours else value,
        lambda value, neighbours: min(2, neighbours.count("burning")),
        lambda value, neighbours: 2 * (value == "Burning"),
        lambda value, neighbours: 2 * any(other != "burning" for other in neighbours),
    ],
)
def test_a_cell_compared_with_a_name_is_refused(function):
    run = aw.Run(aw.next_state(function, states=COLOURS), [[TREE, 2]], edges="wrap")
    with pytest.raises(aw.RuleError, match=r"(?is)'burning'.*EMPTY, TREE, BURNING = range\(3\)"):
        run[1]


def extends_in_place(value, neighbours):
    cells = alias = [value]
    alias += neighbours
    more = neighbours
    more += [7]
    return max(cells) + len(neighbours) % 5


class Agent:
    def __init__(self, wealth):
        self.wealth = wealth


def tries_until_it_works(value, neighbours):
    number = value + sum(neighbours)
    while True:
        try:
            return pow(number, -1, 6) + pow(2, 1, number + 3)
        except:  # noqa: E722
            number += 1


def prints_to_a_buffer(value, neighbours):
    print(*neighbours, sep="", file=(buffer := io.StringIO()))
    return buffer.getvalue().count("2")


CHOICES = [max, min]
IDIOMS = {
    "in place": extends_in_place,
    "set of objects": lambda value, neighbours: (
        sum(a.wealth for a in set(map(Agent, neighbours))) % 5
    ),
    "bare except": tries_until_it_works,
    "long range": lambda value, neighbours: int(sum(neighbours) in range(3, 10**12)),
    "buffer": prints_to_a_buffer,
    "which function": lambda value, neighbours: max(neighbours) if CHOICES[0] == max else value,
}


@pytest.mark.parametrize("idiom", IDIOMS)
def test_idioms_that_could_mislead_a_stand_in(way, idiom):
    for start in np.pad([[2]], [(2, 2), (4, 4)]), np.random.default_rng(0).integers(0, 3, SHAPE):
        assert_is_plain(aw.next_state(IDIOMS[idiom], "von-neumann", states=8), start)


def test_a_stand_in_that_stays_in_a_librarys_cache(way, monkeypatch):
    library = types.ModuleType("library")
    monkeypatch.setitem(sys.modules, "library", library)
    library.clamp = functools.cache(lambda number: number if number < 3 else 3)

    def clamped(value, neighbours):
        import library

        return library.clamp(neighbours[0] if value else neighbours[1])

    assert_is_plain(
        aw.next_state(clamped, "von-neumann"), np.random.default_rng(0).integers(0, 4, SHAPE)
    )
