"""Checks a student's rule, without giving the solution away."""

import io
import math
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from aether_widgets._api.explanations import MOST_SHOWN, lines_as_text, tally_in_words
from aether_widgets._api.grid import Grid
from aether_widgets._api.run import Run
from aether_widgets._base.errors import InputError, RuleError
from aether_widgets._base.numbers import cell_name, describe, digits, plural
from aether_widgets._base.text import text_table
from aether_widgets._engine.seeds import random_region
from aether_widgets._engine.storage.cells import Point
from aether_widgets._rules.answers import (
    Answer,
    Case,
    Odds,
    Outcome,
    RuleFunction,
    answer_in_words,
    are_alike,
    chances_in,
)
from aether_widgets._rules.call_watch import quietly, try_call
from aether_widgets._rules.catalogue import find_rule
from aether_widgets._rules.custom import Definition, NextState, definition_of
from aether_widgets._rules.frozen import FrozenFunction
from aether_widgets._rules.parameters import Parameter, Value
from aether_widgets._rules.rule import CellRule, Rule, RuleLike
from aether_widgets._teaching.answer_checking import Report
from aether_widgets._teaching.mistakes import FLOATS, Mistake, recognise
from aether_widgets._teaching.trial_cases import (
    answers_within_reach,
    answers_worth_checking,
    shrink,
)

_EXAMPLE_STEPS = 10
_FINITE_SIDE = 21
_USUAL_ADVICE = "Work that case out on paper, and find the first line that differs."

_KEPT_CHARACTERS = 1000
_SHOWN_LINES = 12


class HeldPrints(io.TextIOBase):
    """Stands in for `sys.stdout`. It counts the lines, and keeps only the first few."""

    def __init__(self) -> None:
        self.lines = 0
        self._kept = ""

    def write(self, text: str) -> int:
        self.lines += text.count("\n")
        self._kept += text[: _KEPT_CHARACTERS - len(self._kept)]
        return len(text)

    def beginning(self) -> str:
        """Indented, and empty if nothing was printed."""
        shown = self._kept.splitlines()[:_SHOWN_LINES]
        if self.lines > len(shown):
            shown.append(f"... and {plural(self.lines - len(shown), 'more line')}")
        return "\n".join(f"    {line}" for line in shown)


def check_rule(
    rule: RuleFunction, against: RuleLike | None = None, *, negative: bool = False
) -> Report:
    """Tries `rule(value, neighbours)` on many neighbourhoods, and on a whole run.

    `against` is a rule's name, or a teacher's own function or `next_state`. It is "aether" unless
    given. Where the rule uses chance, its odds are compared. Parameters that both have are tried
    at other values too.
    """
    right = find_rule("aether" if against is None else against).cell_by_cell("check_rule")
    if not right.states.is_one_integer:
        raise InputError(
            "check_rule compares integers exactly, so it takes no reals and no fields."
        )
    if right.title == "<lambda>":
        right = replace(right, title="the right rule")
    if not callable(rule):
        raise InputError(f"Pass your function itself, without brackets, not {describe(rule)}.")
    with redirect_stdout(HeldPrints()) as everything:
        if right.shares and _gives_next_states(rule):
            return Report(False, _of_another_kind(right, is_named=against is not None))
        try:
            student = _of_the_same_kind(rule, right)
        except RuleError as error:
            return Report(False, str(error))
        report = _compare_at_all_values(student, right, negative)
    note = _about_prints(student, report, everything)
    return replace(report, message=f"{report.message}\n\n{note}") if note else report


def _gives_next_states(function: RuleFunction) -> bool:
    """Whether it is marked so, or returns one number where a sharing rule returns a list."""
    if isinstance(function, Definition):
        function.rule().cell_by_cell("check_rule")
        return True
    results = []
    with suppress(RuleError), quietly():
        copy = FrozenFunction.of(function).thaw()
        for count in (4, 8):  # it may be written for either neighbourhood
            try_call(lambda *case: results.append(copy(*case)), (1, *[0] * count))
    return bool(results) and all(isinstance(result, Real | np.bool) for result in results)


def _of_another_kind(right: CellRule, is_named: bool) -> str:
    message = (
        f"Not yet. Your rule returns one number, but {right.title} says what a cell gives. Return "
        "a list with an amount for each neighbour, such as [share] * len(neighbours)."
    )
    other = 'For a rule that gives the next value, name the right one, as in against="life".'
    return message if is_named else f"{message}\n{other}"


def _of_the_same_kind(function: RuleFunction, right: CellRule) -> CellRule:
    """Makes a rule of the student's function, with the right rule's neighbours and states."""
    if isinstance(function, Definition):
        marked = function.rule().cell_by_cell("check_rule")
        if marked.lattice.given != right.lattice.given and right.dims != 1:
            raise RuleError(f"{right.title} needs neighbourhood={right.lattice.as_argument!r}.")
        if marked.lattice.radius != right.lattice.radius:
            raise RuleError(f"{right.title} needs radius={right.lattice.radius}.")
    definition = definition_of(function.function if isinstance(function, Definition) else function)
    if not right.shares:
        definition = NextState(
            definition.function,
            right.lattice,
            right.states,
            "random" if right.takes_turns else None,
        )
    return definition.rule().cell_by_cell()


def _compare_at_all_values(student: CellRule, right: CellRule, negative: bool) -> Report:
    """Compares at the right rule's defaults, and then with each shared parameter changed."""
    shared = {name: value for name, value in right.params.items() if name in student.params}
    for name, due in shared.items():
        found = student.params[name]
        if found != due and (
            isinstance(found, str) or isinstance(due, str) or not math.isclose(found, due)
        ):
            return Report(False, f"Not yet. The default of {name} should be {due}, not {found}.")
    report = _compare(student, right, negative)
    for name, default in shared.items() if report.ok else ():
        for value in _other_values(next(each for each in right.parameters if each.name == name)):
            theirs, ours = (rule.with_params({name: value}) for rule in (student, right))
            with suppress(RuleError):  # the right rule itself cannot take that value
                if not (failure := _compare(theirs, ours, negative, with_a_run=False)):
                    when = f"It is right when {name} is {default}, but not when it is {value}."
                    return replace(failure, message=f"{failure.message}\n\n{when}")
    if report.ok and (lacking := [name for name in right.params if name not in shared]):
        note = f"It has no parameter {' or '.join(lacking)}, so only the default was compared."
        return replace(report, message=f"{report.message} {note}")
    return report


def _other_values(parameter: Parameter) -> list[Value]:
    """Of a number, one on each side. A probability stays one."""
    default = parameter.value
    if isinstance(default, str):
        return [choice for choice in parameter.choices if choice != default]
    if isinstance(default, bool):
        return [not default]
    if isinstance(default, int):
        return [default + 1, *([default - 1] if default else [])]
    return [default / 2, (default + 1) / 2 if 0 <= default < 1 else default * 1.5]


def _compare(student: CellRule, right: CellRule, negative: bool, with_a_run: bool = True) -> Report:
    try:
        due = answers_worth_checking(right, negative)
    except RuleError as error:
        raise RuleError(f"The fault is in the rule given as `against`. {error}") from error
    try:
        given = answers_within_reach(student, list(due))
        cases = list(given)
        wrong = [case for case in cases if not are_alike(given[case], due[case])]
        smallest = _smallest(wrong[0], student, right) if wrong else None
        actual = student.logic.answer(smallest) if smallest else ()
        lines = _lines_for(student, smallest, actual) if smallest else ""
    except RuleError as error:
        return _broken(error, right)
    step, cell, in_a_run = (
        _first_difference(student, right, smallest) if with_a_run else (None, None, "")
    )
    if smallest is None:
        agrees = f"Your rule agrees with {right.title} on all {len(cases):,} neighbourhoods tried"
        if in_a_run:
            return Report(False, f"{agrees}, but not on a run.\n{in_a_run}", step=step, cell=cell)
        return Report(True, f"Correct. {agrees}, and on a test run.")

    expected, mistake = right.logic.answer(smallest), recognise(student, right, given, wrong)
    value, around = smallest[0], smallest[1:]
    parts = [
        f"Not yet: your rule differs from {right.title} on {len(wrong):,} of {len(cases):,} "
        f"neighbourhoods.\nThe smallest found is a cell that holds {_state_name(right, value)}:",
        _side_by_side(right, smallest, actual),
        lines,
        in_a_run,
        _advice(mistake) or _USUAL_ADVICE,
    ]
    message = "\n\n".join(filter(None, parts))
    key = mistake.key if mistake else None
    return Report(
        False, message, key, value, around, _reported(expected), _reported(actual), step, cell
    )


def _lines_for(student: CellRule, case: Case, answer: Answer) -> str:
    """Recording its path first shows a comparison with a state's name, which is an error."""
    if (paths := student.paths(len(case) - 1, 0)) and max(map(abs, case)) <= paths.ceiling:
        paths.learn(case, answer)
    lines = lines_as_text(student.logic.account(case, draw=0).lines)
    heading = (
        "One way that your function goes:" if isinstance(answer, Odds) else "Your function ran:"
    )
    return "\n".join([heading, *lines]) if lines else ""


def _reported(answer: Answer) -> Outcome | dict[Outcome, float]:
    return chances_in(answer) if isinstance(answer, Odds) else answer


def _smallest(failing: Case, student: CellRule, right: CellRule) -> Case:
    return shrink(
        failing, lambda case: not are_alike(student.logic.answer(case), right.logic.answer(case))
    )


def _broken(error: RuleError, right: CellRule) -> Report:
    case, mistake = error._case, FLOATS if error._gave_floats else None
    message = f"Not yet. {error}\n\n{_advice(mistake)}".strip()
    key = mistake.key if mistake else None
    return Report(False, message, key, case[0], case[1:], _reported(right.logic.answer(case)))


def _advice(mistake: Mistake | None) -> str:
    return f"This looks like a known mistake: {mistake.name}.\n{mistake.hint}" if mistake else ""


def _about_prints(student: CellRule, report: Report, everything: HeldPrints) -> str:
    """Of all that the rule printed, only what it prints for the failing case is of use."""
    if not everything.beginning():
        return ""
    if report.value is None or report.neighbours is None or student.own is None:
        return f"Your rule printed {plural(everything.lines, 'line')}, which are not shown."
    with redirect_stdout(HeldPrints()) as one_call:
        try_call(student.own.frozen.thaw(), (report.value, *report.neighbours))
    printed = one_call.beginning()
    return (
        f"For that case your rule prints:\n{printed}"
        if printed
        else "It prints nothing for that case."
    )


def _first_difference(
    student: CellRule, right: CellRule, failing: Case | None
) -> tuple[int | None, Point | None, str]:
    """Tries the worked example first, and then a failing case of a sharing rule as a seed."""
    seeds: list[Any] = [right.example_seed]
    space: dict[str, Any] = {}
    if not right.shares:  # a wrong one may fill the endless grid
        space = {"edges": "wrap", "shape": (_FINITE_SIDE,) * (right.dims or 2)}
        if np.size(right.example_seed) > _FINITE_SIDE:
            seeds = [random_region(_FINITE_SIDE, 0, (right.states.size or 2) - 1)]
    elif failing:
        value, up, down, left, beside = failing
        seeds.append([[0, up, 0], [left, value, beside], [0, down, 0]])
    for seed in seeds:
        theirs, ours = (Run(rule, seed, **space) for rule in (student, right))
        with suppress(RuleError):
            for step in range(1, _EXAMPLE_STEPS + 1):
                if theirs[step] != ours[step]:
                    cell = _differing_cell(theirs[step], ours[step])
                    where = (
                        f"A test run from {_seed_name(seed)} first goes wrong at step {step}: cell "
                        f"{cell_name(cell)} holds {_state_name(right, theirs[step][cell])}, "
                        f"and should hold {_state_name(right, ours[step][cell])}."
                    )
                    return step, cell, where
    return None, None, ""


def _seed_name(seed: Any) -> str:
    is_short = np.size(seed) <= _FINITE_SIDE
    return str(np.array(seed, object).tolist()) if is_short else "a random grid"


def _differing_cell(*grids: Grid) -> Point:
    theirs, ours = (grid._cells for grid in grids)
    reach = max(*theirs.reach, *ours.reach)
    corner, shape = (-reach,) * ours.dims, (2 * reach + 1,) * ours.dims
    differs = theirs.block(corner, shape) != ours.block(corner, shape)
    return tuple(int(index) - reach for index in np.argwhere(differs)[0])


def _side_by_side(right: CellRule, case: Case, actual: Answer) -> str:
    def name(outcome: Outcome) -> str:
        return _state_name(right, outcome[0]) if len(outcome) == 1 else str(list(outcome))

    rows = {
        "": right.neighbours_in(right.dims or 2).names,
        "neighbour holds": tuple(_state_name(right, value) for value in case[1:]),
    }
    due, verdict = right.logic.answer(case), []
    if not right.shares or isinstance(due, Odds) or isinstance(actual, Odds):
        verb = "give" if right.shares else "become"
        wanted, found = (answer_in_words(answer, name) for answer in (due, actual))
        verdict = ["", f"It should {verb} {wanted}, and your rule says {found}."]
        verdict += filter(None, [right.logic.reason(case)])
    else:
        rows["should be given"] = tuple(map(digits, due))
        rows["your rule gives"] = tuple(map(digits, actual))
    table = text_table([[label, *row] for label, row in rows.items()], has_row_names=True)
    table = [tally_in_words(case[1:], right.states)] if len(case) > 1 + MOST_SHOWN else table
    lines = [f"    {line}" for line in table]
    return "\n".join(lines + verdict)


def _state_name(rule: Rule, value: int) -> str:
    return rule.states.word_for(value) if rule.states.are_told_by_name else digits(value)
