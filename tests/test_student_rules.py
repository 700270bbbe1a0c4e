import random
import sys

import numpy as np
import pytest

import aether_widgets as aw
from aether_widgets._rules.call_watch import CallWatch
from tests.panels import Hands


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    monkeypatch.setattr("aether_widgets._rules.call_watch._SECONDS_AFTER_THOSE", 0.05)


# A student's Aether, and the edits that turn it into each known mistake
SOURCE = """
def rule(value, neighbours):
    amounts = [0, 0, 0, 0]
    lower = [i for i in range(4) if neighbours[i] < value]
    while lower:
        top = max(neighbours[i] for i in lower)
        share = (value - top) // (len(lower) + 1)
        staying = [i for i in lower if neighbours[i] != top]
        for i in lower:
            amounts[i] += share
            value -= share
        lower = staying
    return amounts
"""
MISTAKES = [
    ("temporary values", {"value -= share": "value -= share; neighbours[i] += share"}),
    ("divisor", {"(len(lower) + 1)": "len(lower)"}),
    ("one round only", {"while lower": "if lower"}),
    (
        "equal neighbours",
        {
            "< value]": "<= value]",
            "        staying": "        if top == value: break\n        staying",
        },
    ),
    (
        "equal neighbours",
        {
            "    while": "    equal = neighbours.count(value)\n    while",
            "(len(lower) + 1)": "(len(lower) + equal + 1)",
        },
    ),
    (
        "one by one",
        {"!= top]": "!= top or i != [j for j in lower if neighbours[j] == top][-1]]"},
    ),
    ("min where max", {"top = max(": "top = min("}),
    ("min where max", {"top = max(": "top = min(", "!= top]": "< top]"}),
    ("= where +=", {"amounts[i] += share": "amounts[i] = share"}),
    ("not reducing", {"            value -= share\n": ""}),
    ("not reducing", {"            value -= share\n": "        value -= share\n"}),
    ("floats", {"//": "/"}),
    ("floats", {"(value - top) // (len(lower) + 1)": "int((value - top) / (len(lower) + 1))"}),
    ("floats", {"//": "/", "return amounts": "return [int(a) for a in amounts]"}),
]


def student_rule(edits):
    source, namespace = SOURCE, {}
    for old, new in edits.items():
        assert old in source
        source = source.replace(old, new)
    exec(source, namespace)
    return namespace["rule"]


@pytest.mark.parametrize(("name", "edits"), MISTAKES)
def test_known_mistakes_are_caught_and_named(name, edits):
    report = aw.check_rule(student_rule(edits))
    assert not report.ok
    assert report.mistake
    assert name in str(report).partition("known mistake:")[2].splitlines()[0]
    assert "def " not in str(report)


def test_the_report_shows_the_smallest_case_and_where_the_run_goes_wrong():
    rule = student_rule(MISTAKES[0][1])
    report = aw.check_rule(rule)
    assert report.actual == tuple(rule(report.value, list(report.neighbours))) != report.expected
    assert (report.value, report.neighbours) == (8, (1, 0, 0, 0))
    assert report.step == 3
    assert aw.Run(rule, 101)[3][report.cell] != aw.Run("aether", 101)[3][report.cell]


def test_correct_rules_in_other_styles_pass():
    def by_levels(value, neighbours):
        owed, total = {}, 0
        for level in sorted({n for n in neighbours if n < value}, reverse=True):
            count = sum(n <= level for n in neighbours)
            share = (value - level) // (count + 1)
            value, total = value - share * count, total + share
            owed[level] = total
        return (owed.get(n, 0) for n in neighbours)

    assert aw.check_rule(by_levels, negative=True).ok
    # Equal neighbours that drop out in a round of their own change nothing.
    assert aw.check_rule(student_rule({"< value]": "<= value]"})).ok


def test_negative_values_are_tried_only_on_request():
    def spread(value, neighbours):
        return [value // 5] * 4

    assert aw.check_rule(spread, against="spread").ok
    assert "negative" in aw.check_rule(spread, against="spread", negative=True).mistake


def test_a_rare_fault_is_shrunk_and_not_misnamed():
    report = aw.check_rule(lambda v, n: [v // 5 * (v < 5000)] * 4, against="spread")
    assert (report.value, report.neighbours, report.mistake) == (5000, (0, 0, 0, 0), None)


def raises(value, neighbours):
    return [value // min(neighbours) if value else 0] * 4


def too_few(value, neighbours):
    if value:
        return [1, 1]
    return [0, 0, 0, 0]


def fractions(value, neighbours):
    return [value / 5 if value else 0] * 4


def generous(value, neighbours):
    return [1, 0, 0, 0]


def forgetful(value, neighbours):
    sum(neighbours)


def endless(value, neighbours):
    while value > 0: neighbours.reverse()  # noqa: E701 # fmt: skip
    return [0, 0, 0, 0]


@pytest.mark.parametrize(
    ("rule", "complaint", "line"),
    [
        (raises, "ZeroDivisionError", "value // min(neighbours)"),
        (too_few, "returned 2 amounts", "return [1, 1]"),
        (fractions, "divide with `//`", "value / 5"),
        (generous, "where everything is zero", "return [1, 0, 0, 0]"),
        (forgetful, "`return` missing", "sum(neighbours)"),
        (endless, "loops never end", "while value > 0"),
    ],
)
def test_a_faulty_rule_gets_the_cell_its_inputs_and_its_own_line(rule, complaint, line, opened):
    run = aw.Run(rule, 12)
    with pytest.raises(aw.RuleError) as caught:
        run[1]
    message = str(caught.value)
    for part in (complaint, line, "At step 0, cell (", "neighbours = [", "up, down, left, right"):
        assert part in message
    assert run[0].total == 12
    assert complaint in str(aw.check_rule(rule))
    assert Hands(opened(aw.Explorer(rule, 12))).problem == " ".join(message.split())


def stuck_wind(value, neighbours):
    share = value // 8
    while share == 0 and value > max(neighbours):
        share = value // 8
    return [share, share, 0, 3 * share]


def stuck_late(value, neighbours):
    stuck_late.calls += isinstance(value, int)  # which no path can follow
    while stuck_late.calls > 20_000:
        pass
    return [value // 5] * 4


def test_an_endless_loop_is_stopped_at_whatever_call_it_begins():
    stuck_late.calls = 0
    for rule in (stuck_wind, stuck_late):
        with pytest.raises(aw.RuleError, match="loops never end"):
            aw.Run(rule, 10**9).final(max_steps=1000)


def test_an_endless_loop_stops_play(opened, clock):
    hands = Hands(opened(aw.Explorer(stuck_wind, 10**9)))
    hands.press("Play")
    clock.settle()
    assert "loops never end" in hands.problem
    assert hands.panel.step > 5
    assert not hands.panel.playing


def by_subtraction(value, neighbours):
    share = 0
    while value >= 5:
        value, share = value - 5, share + 1
    return [share] * 4


def by_counting(value, neighbours):
    share = 0
    while 5 * (share + 1) <= value:
        share += 1
    return [share] * 4


def never_subtracts(value, neighbours):
    share = 0
    while value >= 5:
        share += 1
    return [share] * 4


def overshoots(value, neighbours):
    while value != 0:
        value -= 7
    return [0] * 4


def doubles(value, neighbours):
    while value > 0:
        value *= 2
    return [0] * 4


def catches_everything_inside(value, neighbours):
    while value:
        try:
            return [value // min(neighbours)] * 4
        except:  # noqa: E722
            pass
    return [0] * 4


def catches_everything_outside(value, neighbours):
    try:
        while value:
            pass
    except:  # noqa: E722
        pass
    return [0] * 4


def spins(value, neighbours):
    while True: pass  # noqa: E701 # fmt: skip


@pytest.mark.parametrize(
    "rule",
    [
        by_subtraction,
        by_counting,
        never_subtracts,
        overshoots,
        doubles,
        spins,
        catches_everything_inside,
        catches_everything_outside,
    ],
)
def test_a_slow_or_endless_rule_is_stopped(rule):
    with pytest.raises(aw.RuleError, match=r"never end.*too slow"):
        aw.Run(rule, 10**18)[1]
    assert "did not finish" in str(aw.check_rule(rule, against="spread"))
    assert sys.exception() is None


def test_a_slow_rule_runs_on_numbers_that_it_can_manage(monkeypatch):
    monkeypatch.undo()
    assert aw.Run(by_subtraction, 10**6)[1] == aw.Run("spread", 10**6)[1]


def test_a_rule_may_return_the_same_list_each_time():
    amounts = [0] * 4

    def reusing(value, neighbours):
        amounts[:] = [value // 5] * 4
        return amounts

    assert aw.Run(reusing, 320).final() == aw.Run("spread", 320).final()


def test_rules_may_return_numpy_integers_and_must_take_two_arguments():
    assert aw.Run(lambda v, n: np.full(4, v // 5), 32).final() == aw.Run("spread", 32).final()
    with pytest.raises(aw.RuleError, match="two arguments"):
        aw.Run(lambda value: [0] * 4, 1)


def test_check_answer():
    assert aw.check_answer(0.49, 0.5, within=0.05).ok
    assert not aw.check_answer("x", 0.5, within=0.05).ok
    assert not aw.check_answer([np.ones(2), np.ones((2, 2))], [1, 1]).ok
    assert aw.check_answer([3, 1], (3, 1)).ok
    assert aw.check_answer([[32]], aw.Run("spread", 32)[0]).ok
    assert str(aw.check_answer(..., 2)) == "Not answered yet."
    assert str(aw.check_answer(2**63, 2**63 + 1, "Count.")) == "Not yet. Count."


@pytest.mark.parametrize(
    ("answer", "expected", "advice"),
    [
        ("2", 2, "That is text. Write one number"),
        ([2], 2, "must be one number, with no brackets"),
        (2, [2, 2], "must be a list of 2 numbers"),
        ([2, 2, 2], [2, 2], "must be a list of 2 numbers"),
        (["2", "2"], [2, 2], "no quotation marks"),
        ((0, 5), 0.5, "with a point"),
        ({2}, 2, "must be one number"),
        ([1], [[1], [2]], "a list of 2 rows"),
        (3, 2, "Not yet. Work it out again"),
    ],
)
def test_an_answer_of_the_wrong_form_is_told_so_and_each_gets_a_hint(answer, expected, advice):
    assert advice in str(aw.check_answer(answer, expected))
    assert str(aw.check_answer(answer, expected, "Count.")).endswith(" Count.")


def test_a_teachers_own_function_can_be_the_right_rule():
    def aether(value, neighbours):  # no relation, whatever its name
        return [0, 0, 0, value // 2]

    assert aw.check_rule(lambda value, _: (0, 0, 0, value >> 1), against=aether).ok
    report = aw.check_rule(student_rule(MISTAKES[2][1]), against=aether)
    assert (report.value, report.expected, report.mistake) == (2, (0, 0, 0, 1), None)
    with pytest.raises(aw.RuleError, match="given as `against`"):
        aw.check_rule(aether, against=lambda value, _: [1 // value] * 4)


@pytest.mark.parametrize(
    ("among", "shown"), [(5, "which are not shown"), (4, "prints:\n    got 4")]
)
def test_debugging_prints_are_held_back(capsys, among, shown):
    def chatty(value, neighbours):
        print("got", value)
        return [value // among] * 4

    assert shown in str(aw.check_rule(chatty, against="spread"))
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("seed", [1, 100])
@pytest.mark.parametrize(
    "choose",
    [
        lambda: random.randrange(4),
        lambda: np.random.randint(4),
        random.Random(1).random,
        lambda: int(random.random() < 0.02),
    ],
)
def test_a_rule_that_rolls_dice_is_told_why_it_cannot(seed, choose):
    def walk(value, neighbours):
        amounts = [0] * 4
        for _ in range(value):
            amounts[int(choose() * 1001) % 4] += 1
        return amounts

    random.seed(0)
    np.random.seed(0)
    with pytest.raises(aw.RuleError, match=r"two answers.*`random`.*aw.chance"):
        aw.Run(walk, seed)[5]
    assert "two answers" in str(aw.check_rule(walk))


def test_a_rule_that_seeds_its_own_dice_is_allowed():
    def scrambled(value, neighbours):
        random.seed(value)
        return [random.randint(0, value // 4) for _ in neighbours]

    assert aw.Run(scrambled, 100)[4].total == 100


def test_garbage_collected_at_any_moment_is_not_taken_for_an_endless_loop():
    def on_collection(phase, details):
        return None

    def keeps_all(value, neighbours):
        return [0] * len(neighbours)

    with CallWatch() as watch:
        on_collection("start", {})  # as the collector may, before the first call is allowed for
        watch.begin_call()
        keeps_all(1, [0, 0])
        assert sys.gettrace() is watch.hook
    assert watch.lines < 20


def test_neighbours_that_are_raised_in_the_lesson_s_own_recipe_are_named():
    def my_aether(value, neighbours):
        amounts = [0, 0, 0, 0]
        lower = [i for i in range(4) if neighbours[i] < value]
        while lower:
            highest = max(neighbours[i] for i in lower)
            share = (value - highest) // (len(lower) + 1)
            for i in lower:
                amounts[i] += share
                neighbours[i] += share
            value -= share * len(lower)
            lower = [i for i in lower if neighbours[i] < highest]
        return amounts

    assert aw.check_rule(my_aether).mistake == "temporary-values"
