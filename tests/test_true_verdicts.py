"""The checker is tested by mutating right rules: it must tell each mutant from its original."""

import ast
import inspect
import itertools
import re

import numpy as np
import pytest

import aether_widgets as aw
from tests.models import FIRE, fire
from tests.processes import run_python


def majority(value, neighbours):
    return int(value + sum(neighbours) >= 10)


def bugs(value, neighbours):
    alive = value + sum(neighbours)
    return int(34 <= alive <= (58 if value == 1 else 45))


def contest(value, neighbours, needed=17):
    winner = (value + 1) % 4
    return winner if neighbours.count(winner) >= needed else value


def spike(value, neighbours):
    return 0 if value >= 700 else value + (sum(neighbours) > 5000)


def spill(value, neighbours):
    return [1 if value > 300 else 0] * len(neighbours)


RIGHT = {
    majority: {"states": 2, "radius": 3},
    bugs: {"states": 2, "radius": 5},
    contest: {"states": 4, "radius": 2},
    spike: {},
    spill: None,
}
SWAPS = {ast.GtE: ast.Gt, ast.Gt: ast.GtE, ast.LtE: ast.Lt, ast.Eq: ast.NotEq, ast.Add: ast.Sub}


def mutants(function):
    """Each has one number moved by 1, or one operator swapped."""
    source = inspect.getsource(function)
    for place, move in itertools.product(range(len(list(ast.walk(ast.parse(source))))), (1, -1)):
        tree = ast.parse(source)
        node = list(ast.walk(tree))[place]
        if isinstance(node, ast.Constant):
            node.value += move
        elif isinstance(node, ast.Compare) and move <= len(node.ops) - 1:
            node.ops[move] = SWAPS[type(node.ops[move])]()
        elif isinstance(node, ast.BinOp) and type(node.op) in SWAPS and move == 1:
            node.op = SWAPS[type(node.op)]()
        else:
            continue
        yield ast.unparse(tree)


@pytest.mark.parametrize("function", RIGHT, ids=lambda function: function.__name__)
def test_every_mutant_of_a_right_rule_is_found_out(function):
    options, names = RIGHT[function], {}
    right = function if options is None else aw.next_state(function, **options)
    assert aw.check_rule(function, right).ok
    sources = list(mutants(function))
    assert len(sources) > 2
    for source in sources:
        exec(source, names)
        assert not aw.check_rule(names[function.__name__], right).ok, source


def test_a_threshold_far_from_half_density_is_tried():
    right = aw.next_state(majority, states=2, radius=3)
    report = aw.check_rule(lambda v, n: int(sum(n) > 3), right)
    assert (report.ok, report.value, sum(report.neighbours)) == (False, 0, 4)


def test_a_rule_must_heed_its_parameters_and_have_their_defaults():
    def deaf(value, neighbours, growth=0.01, lightning=0.0001):
        return fire(value, neighbours, growth)

    def hasty(value, neighbours, growth=0.02, lightning=0.0001):
        return fire(value, neighbours, growth, lightning)

    assert "right when lightning is 0.0001, but not" in str(aw.check_rule(deaf, FIRE))
    assert "default of growth should be 0.01, not 0.02" in str(aw.check_rule(hasty, FIRE))
    fixed = aw.check_rule(lambda value, neighbours: fire(value, neighbours), FIRE)
    assert fixed.ok and "no parameter growth or lightning" in str(fixed)
    right = aw.next_state(contest, states=4, radius=2)
    assert not aw.check_rule(lambda v, n, needed=17: contest(v, n), right).ok


def test_a_right_rule_in_numpy_is_tried_as_far_as_it_may_run():
    assert aw.check_rule(lambda value, _: np.full(4, value // 5), "spread").ok
    assert not aw.check_rule(lambda value, _: np.full(4, value // 4), "spread").ok


@pytest.mark.native
def test_the_first_explanation_in_a_process_tells_every_draw():
    code = (
        "import matplotlib.pyplot, IPython, aether_widgets as aw\n"
        "print(aw.Run('forest-fire', [[1]], edges='wrap').explain(0, (0, 0)).reason)"
    )
    assert "The chance of lightning (1 in 10,000) did not come up." in " ".join(run_python(code))


def test_a_picked_state_is_told_by_its_name_and_a_picked_direction_by_its_number():
    def told(function):
        rule = aw.next_state(function, "von-neumann", states=["sea", "sand", "wood"])
        return aw.Run(rule, [[0, 1, 2]], edges="wrap").explain(0, (0, 0)).reason

    assert re.search(r"picked (sea|sand|wood)\.$", told(lambda _, around: aw.pick(around)))
    assert re.search(r"picked the value \d\.$", told(lambda _, around: around[aw.pick(range(4))]))
    assert re.search(r"picked (sea \(75|wood \(25)%\)", told(lambda *_: aw.pick({0: 3, 2: 1})))
