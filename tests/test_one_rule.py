"""A run is of one rule: the function as it was when the run was made, with no chance in it."""

import importlib
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import aether_widgets as aw
from tests.panels import Hands
from tests.processes import run_python


def dividing_by(k, seed=1000):
    return aw.Run(lambda value, neighbours: [value // k] * 4, seed)


@pytest.fixture
def cell(monkeypatch):
    """Runs code as a notebook does, and returns the notebook's variables."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))

    def run(code):
        shell.run_cell(code).raise_error()
        return shell.user_ns

    run("import aether_widgets as aw, numpy as np, random, functools")
    yield run
    InteractiveShell.clear_instance()


RULE = "def rule(value, neighbours): return [value // {}] * 4"
# A rule that divides by 5, and a cell after which it would divide by 8
CHANGES = {
    "global": (f"K = 5\n{RULE.format('K')}", "K = 8"),
    "helper's global": (f"K = 5\ndef k(): return K\n{RULE.format('k()')}", "K = 8"),
    "helper": (f"def k(): return 5\n{RULE.format('k()')}", "def k(): return 8"),
    "definition": (RULE.format(5), RULE.format(8)),
    "lambda": tuple(f"rule = lambda value, _: [value // {k}] * 4" for k in (5, 8)),
    "enum": (
        "import enum\nclass P(enum.Enum):\n    A = 5, 'green'\n"
        f"    def __init__(self, k, colour): self.k = k\n{RULE.format('P.A.k')}",
        "P.A.k = 8",
    ),
    "dict": (f"P = {{'k': 5}}\n{RULE.format('P[chr(107)]')}", "P['k'] = 8"),
    "array": (f"P = np.array([5])\n{RULE.format('P[0]')}", "P[0] = 8"),
    "default": ("P = [5]\ndef rule(value, _, p=P): return [value // p[0]] * 4", "P[0] = 8"),
    "class": (f"class P: k = 5\n{RULE.format('P.k')}", "P.k = 8"),
    "method": (
        "K = 5\nclass R:\n    def __call__(self, value, _): return [value // K] * 4\nrule = R()",
        "K = 8",
    ),
    "dataclass": (
        "import dataclasses\n@dataclasses.dataclass\nclass P: k: int = 5\np = P()\n"
        + RULE.format("p.k"),
        "p.k = 8",
    ),
    "cached helper": (
        f"K = 5\n@functools.cache\ndef k(n): return k(n - 1) if n else K\n{RULE.format('k(2)')}",
        "K = 8",
    ),
    "partial": (
        "K = 5\nrule = functools.partial(lambda n, value, _: [value // K] * n, 4)",
        "K = 8",
    ),
    "function in a file": ("from my_rules import rule\nimport my_rules", "my_rules.K = 8"),
    "constant in a file": (f"import my_rules\n{RULE.format('my_rules.K')}", "my_rules.K = 8"),
    "class in a file": (f"from my_rules import P\n{RULE.format('P.k')}", "P.k = 8"),
}


@pytest.fixture
def my_rules(tmp_path, monkeypatch):
    unrelated = "stream = (n for n in range(9))"  # which cannot be copied, and need not be
    (tmp_path / "my_rules.py").write_text(f"K = 5\nclass P: k = 5\n{unrelated}\n{RULE.format('K')}")
    monkeypatch.syspath_prepend(tmp_path)
    importlib.invalidate_caches()
    yield
    sys.modules.pop("my_rules", None)


@pytest.mark.parametrize("kind", CHANGES)
def test_a_run_keeps_its_rule_and_a_panel_offers_the_new_one(cell, my_rules, opened, clock, kind):
    before, change = CHANGES[kind]
    names = cell(f"{before}\nrun = aw.Run(rule, 1000)\nrun[6]")
    hands = Hands(opened(aw.Explorer(names["rule"], 1000, step=6)))
    cell("unrelated = 1")
    assert not hands.can_see("Use the new rule")
    run, old, new = cell(change)["run"], dividing_by(5), dividing_by(8)
    assert run[12] == old[12] == pickle.loads(pickle.dumps(run))[12]
    assert run.explain(3, (0, 1)).given == old.explain(3, (0, 1)).given
    assert aw.Run(names["rule"], 1000)[12] == new[12]

    assert "has changed" in hands.words()
    hands.set("Seed", "900")
    hands.panel.step = 12
    assert hands.panel.grid == dividing_by(5, 900)[12]
    hands.press("Use the new rule")
    clock.settle()
    assert hands.panel.grid == dividing_by(8, 900)[12]
    assert not hands.can_see("Use the new rule")


def test_each_run_of_a_loop_has_its_own_constant(opened):
    runs = [aw.Run(lambda v, n: [v // k] * 4, 1000) for k in (5, 6, 8)]  # noqa: B023
    assert [run[3][0, 0] for run in runs] == [104, 152, 216]
    assert not Hands(opened(aw.Comparison(*runs))).can_see("Use the new rule")


def test_a_comparison_offers_the_new_rule_and_a_cell_run_again_is_no_change(cell, opened, clock):
    source = "def odd(value, neighbours): return (sum(neighbours) + K * value) % 2"
    rule = aw.next_state(cell(f"K = 0\n{source}")["odd"], "von-neumann", states=2)
    hands = Hands(opened(aw.Comparison(aw.Run("life", 1), aw.Run(rule, 1), step=1)))
    cell(f"# A remark\n{source}")
    assert not hands.can_see("Use the new rule")
    cell("K = 1")
    assert hands.panel.grids[1].total == 4
    hands.press("Use the new rule")
    clock.settle()
    assert hands.panel.grids[1].total == hands.panel.runs[1][1].total == 5
    hands.panel.close()
    assert not cell("hooks = get_ipython().events.callbacks['post_run_cell']")["hooks"]


def test_a_sweep_is_of_one_rule(cell):
    names = cell(f"K = 5\n{RULE.format('K')}")
    table = aw.sweep(names["rule"], [500, 500], measures={"k": lambda _: names.update(K=8)})
    assert table["final_step"].tolist() == [aw.Run("spread", 500).final().step] * 2


@pytest.mark.native
def test_a_notebooks_rule_reaches_a_new_process(cell):
    rule = cell(f"K = 5\n{RULE.format('K')}")["rule"]
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert aw.sweep(rule, [500], executor=pool) == aw.sweep("spread", [500])


@pytest.mark.native
def test_the_same_rule_has_the_same_fingerprint_in_another_process():
    code = f"from aether_widgets._rules.catalogue import find_rule\nK = {{}}\n{RULE.format('K')}\n"
    code += "print(find_rule(rule).own.fingerprint)"
    first, moved, other = map(run_python, (code.format(5), "\n" + code.format(5), code.format(8)))
    assert first == moved != other


def test_what_cannot_be_copied_is_named_but_a_log_or_a_lock_is_no_obstacle(cell, tmp_path):
    with pytest.raises(aw.RuleError, match="reads `ks`, which cannot be copied"):
        aw.Run(cell(f"ks = (5 for _ in range(9))\n{RULE.format('next(ks)')}")["rule"], 9)
    names = cell(
        "import threading\nlock = threading.Lock()\ndef rule(value, neighbours):\n"
        "    with lock: print(value, file=log)\n    return [value // 5] * 4"
    )
    with (tmp_path / "log").open("w") as names["log"]:
        assert aw.Run(names["rule"], 32)[2] == aw.Run("spread", 32)[2]
    assert (tmp_path / "log").read_text().startswith("0\n")


def test_a_rule_may_import_as_it_runs_but_is_refused_once_that_has_changed(cell, my_rules):
    source = "def rule(value, _):\n    import {}\n    return [value // {}] * 4"
    names = cell(source.format("numpy.linalg", 5))
    assert aw.Run(names["rule"], 32)[2] == aw.Run("spread", 32)[2]
    run = aw.Run(cell(source.format("my_rules", "my_rules.K"))["rule"], 1000)
    assert run[2] == dividing_by(5)[2]
    cell("import my_rules\nmy_rules.K = 8")
    assert run[6] == dividing_by(5)[6]  # by the path that it knows
    with pytest.raises(aw.RuleError, match="two answers"):
        run.explain(6, (0, 0))


@pytest.mark.native
def test_a_sweep_on_threads_leaves_printing_as_it_was():
    before = sys.stdout
    with ThreadPoolExecutor(4) as pool:
        table = aw.sweep(lambda value, _: [value // 5] * 4, range(300, 316), executor=pool)
    assert (table, sys.stdout) == (aw.sweep("spread", range(300, 316)), before)


DRAWS = {
    "random.random()": "",
    "np.random.random()": "",
    "np.random.normal() + 99": "",
    "random.gauss() + 99": "",
    "np.random.RandomState().rand()": "",
    "draw()": "from random import random as draw",
    "rand()": "from numpy.random import rand",
    "own.random()": "own = random.Random(1)",
    "rng.random()": "rng = np.random.default_rng(1)",
    "legacy.rand()": "legacy = np.random.RandomState(1)",
    "system.random()": "system = random.SystemRandom()",
    "np.random.default_rng().random()": "",
    "random.Random().random()": "",
    "__import__('random').random()": "",
    "made.setdefault(0, random.Random(1)).random()": "made = {}",
    "once().random()": "@functools.cache\ndef once(): return np.random.default_rng(1)",
    "big[0].setdefault(0, random.Random(1)).random()": "big = [{}, *range(10**5)]",
    "parent.spawn(1)[0].random()": "parent = np.random.default_rng(1)",
    "cached(value)": "@functools.cache\ndef cached(value): return random.random()",
}


@pytest.mark.parametrize("draw", DRAWS)
def test_a_draw_is_noticed_however_rare_its_event(cell, draw):
    fire = f"def fire(value, neighbours): return 2 if value == 1 and {draw} < 1e-12 else value"
    rule = aw.next_state(cell(f"{DRAWS[draw]}\n{fire}")["fire"], "von-neumann", states=3)
    run = aw.Run(rule, np.ones((5, 5), int), edges="wrap")
    for ask in (run.final, run.final, lambda: run.explain(0, (0, 0))):
        with pytest.raises(aw.RuleError, match=r"draws from `random` or `numpy\.random`"):
            ask()


@pytest.mark.parametrize(
    "share",
    [
        "memo.setdefault(value, value // 5)",
        "fifth(value)",
        "value // 5 + 0 * random.Random(value).randrange(9)",
        "value // 5 + 0 * int(np.random.default_rng(value).integers(9))",
        "value // 5 + 0 * int(np.random.RandomState(value).randint(9))",
        "value // 5 + 0 * int(unused.seed(value) or unused.random())",
        "value // 5 if unused else 0",
    ],
)
def test_a_cache_or_a_seeded_generator_is_no_chance(cell, share):
    names = cell(
        "memo, unused = {}, random.Random()\n@functools.cache\ndef fifth(n): return n // 5\n"
        f"def rule(value, neighbours): return [{share}] * 4"
    )
    assert aw.Run(names["rule"], 500).final() == aw.Run("spread", 500).final()


def test_a_rule_that_remembers_its_calls_is_told_so():
    calls = []

    def restless(value, neighbours):
        calls.append(value)
        return [len(calls) if value else 0] * 4

    with pytest.raises(aw.RuleError, match="Does it remember earlier calls"):
        aw.Run(restless, 9)[1]


def test_a_spare_normal_is_a_draw_too():
    np.random.normal()  # it leaves the second of a pair, which the next call takes
    with pytest.raises(aw.RuleError, match="draws from"):
        aw.Run(aw.next_state(lambda *_: int(np.random.normal() > 9)), [[0]], edges="wrap")[1]


@pytest.mark.parametrize(
    "reading",
    [
        lambda read: lambda value, _: [value // read()] * 4,
        lambda read: aw.next_state(lambda value, around: value + (sum(around) > 1000 // read())),
        lambda read: aw.whole_grid(lambda cells, _: cells + cells // read()),
    ],
)
def test_a_file_that_changes_never_gives_a_blend(reading, tmp_path):
    path = tmp_path / "divisor"
    path.write_text("5")
    rule = reading(lambda: int(path.read_text()))
    run, whole = (aw.Run(rule, aw.random_region(9, 0, 50), edges="wrap") for _ in range(2))
    run[3], whole[9]
    path.write_text("8")
    for ask in (lambda: run[4], lambda: run.explain(2, (0, 0))):
        with pytest.raises(aw.RuleError, match="read a file that has changed"):
            ask()
    path.write_text("5")
    assert run[9] == whole[9]


GRID_FAULTS = {
    "global day; day += 1; cells += day > 10": "changes something that it reads",
    "history.append(cells.sum())": "changes something that it reads",
    "cells.max() > 2 and history.append(1)": "changes something that it reads",
    "cells.max() > 2 and own.random()": "changes something that it reads",
    "cells.max() > 2 and np.random.default_rng().random()": "draws from",
    "cells.max() > 2 and np.random.normal()": "draws from",
    "cells += __import__('time').perf_counter_ns() % 10**9": "two results",
}


@pytest.mark.parametrize("line", GRID_FAULTS)
def test_a_whole_grid_step_that_could_not_be_repeated_is_refused_at_any_step(cell, line):
    names = cell(
        "day, history, own = 0, [], np.random.default_rng(1)\n"
        f"def step(cells, rng):\n    {line}\n    return cells + 1"
    )
    run = aw.Run(aw.whole_grid(names["step"]), [[0, 0]])
    for _ in range(2):
        with pytest.raises(aw.RuleError, match=GRID_FAULTS[line]):
            run[20]
    assert run.reached == (3 if "max" in line else 0)


def test_a_whole_grid_function_may_keep_a_cache_and_seed_a_generator(cell):
    names = cell(
        "@functools.cache\ndef ones(shape): return np.ones(shape, int)\n"
        "def step(cells, rng):\n    np.random.seed(1)\n"
        "    return cells + ones(cells.shape) + np.random.RandomState(1).randint(1)"
    )
    assert aw.Run(aw.whole_grid(names["step"]), [[0, 0]])[20][0, 0] == 20


@pytest.mark.parametrize("lands_in_the_hook", [False, True])
@pytest.mark.parametrize("kind", ["cell", "grid"])
def test_an_interrupt_that_a_rule_swallows_is_no_answer(kind, lands_in_the_hook, tmp_path):
    def step(value, _):
        try:
            if (tmp_path / "interrupt").exists():
                sys.settrace(None if lands_in_the_hook else sys.gettrace())
                raise KeyboardInterrupt
            return value + 1
        except:  # noqa: E722
            return value

    run = aw.Run((aw.next_state if kind == "cell" else aw.whole_grid)(step), [[0]], edges="wrap")
    (tmp_path / "interrupt").touch()
    with pytest.raises(KeyboardInterrupt):
        run[1]
    (tmp_path / "interrupt").unlink()
    assert run[3][0, 0] == 3


def test_the_new_rule_brings_its_own_neighbours_and_states(cell, opened, clock):
    source = "def grow(value, neighbours): return max(*neighbours, value) * {}\n"
    names = cell(source.format(1) + "rule = aw.next_state(grow, 'von-neumann', states=2)")
    hands = Hands(opened(aw.Explorer(names["rule"], 1, step=1))).unfold("Save")
    assert "aw.next_state(grow, neighbourhood='von-neumann', states=2)" in hands.words()
    for code, total in (
        ("rule = aw.next_state(grow, 'moore', states=2)", 9),
        (source.format(2) + "rule = aw.next_state(grow, states=['a', 'b', 'c'], radius=2)", 50),
        (source.format(1), 25),
    ):
        cell(code)
        hands.press("Use the new rule")
        clock.settle()
        assert (hands.panel.grid.total, hands.can_see("Use the new rule")) == (total, False)
    assert "neighbourhood='moore', states=['a', 'b', 'c'], radius=2)" in hands.words()
