"""The kinds of exercise: how each is checked in a lesson, and marked again afterwards."""

import ast
import inspect
import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from decimal import Decimal
from numbers import Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import (
    cell_name,
    describe,
    digits,
    parse_integer,
    plural,
)
from aether_widgets._base.platform import notebook_shell, to_page
from aether_widgets._rules.catalogue import find_rule
from aether_widgets._teaching.answer_checking import NOT_ANSWERED, Report, check_answer
from aether_widgets._teaching.exercise_keys import pack_key, rule_from_json, unpack_key
from aether_widgets._teaching.predictions import GridVerdict, Question
from aether_widgets._teaching.records import (
    LONGEST_ANSWER,
    METADATA_KEY,
    PredictionRecord,
    answer_record,
    cell_key,
    entries_from_json,
    stored_answers,
)
from aether_widgets._teaching.rule_checking import check_rule

NOT_A_NUMBER = "not a number"


class Mark(NamedTuple):
    """One student's result in one exercise."""

    is_right: bool
    wrong_answer: str = ""  # in a few words that other students' answers may share
    was_revealed: bool = False
    is_for_reading: bool = False  # sentences, which get no score
    answer: str = ""  # as the student gave it
    advice: str = ""

    @property
    def is_credited(self) -> bool:
        return self.is_right and not self.was_revealed


@dataclass(frozen=True, repr=False)
class RecordedReport(Report):
    """Its output carries the answer to the page, which files it in the notebook's metadata."""

    stored: dict[str, Any] = field(default_factory=dict, compare=False)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        return {"text/plain": self.message}, to_page({METADATA_KEY: self.stored})

    def record_in_any_case(self) -> None:
        """If it is printed, or is not the cell's last line, it gets a blank output of its own."""
        shell = notebook_shell()
        if not shell:
            return

        def after_cell(outcome: Any) -> None:
            shell.events.unregister("post_run_cell", after_cell)
            if getattr(outcome, "result", None) is not self:
                shell.display_pub.publish({"text/plain": ""}, self._repr_mimebundle_()[1])

        shell.events.register("post_run_cell", after_cell)


@dataclass(frozen=True)
class Exercise:
    """Its fields are JSON, and make its key. `name` is in saved notebooks and in spreadsheets."""

    name: str
    hint: str
    points: float = field(default=1, kw_only=True)

    kind: ClassVar[str]

    @property
    def key(self) -> str:
        return pack_key({"kind": self.kind, **asdict(self)})

    @property
    def record_name(self) -> str:
        return self.name

    def check(self, answer: Any) -> Report:
        report, text = self.judge(answer)
        if text is None:
            return report
        record = answer_record(self.kind, text, report.ok, report.mistake)
        recorded = RecordedReport(**vars(report), stored=stored_answers({self.name: record}))
        recorded.record_in_any_case()
        return recorded

    def judge(self, answer: Any) -> tuple[Report, str | None]:
        """The verdict, and the answer as it is to be recorded: None if it is still blank."""
        raise InputError(f"{self.name} is a grid to fill in. Use its Check button.")

    def mark(self, record: Any) -> Mark | None:
        """From a record in a notebook, without running anything in it. None if it is blank."""
        raise NotImplementedError


@dataclass(frozen=True)
class ValueExercise(Exercise):
    """Answers are compared as JSON, so that student and teacher are told the same."""

    hints: Mapping[str, str]  # for likely wrong answers
    expected: str

    def judge(self, answer: Any) -> tuple[Report, str | None]:
        if _is_blank(answer):
            return NOT_ANSWERED, None
        text = as_json(answer)[:LONGEST_ANSWER]
        return self._verdict_on(text), text

    def mark(self, record: Any) -> Mark:
        text = record["answer"][:LONGEST_ANSWER]
        report = self._verdict_on(text)
        return Mark(report.ok, "" if report.ok else text, answer=text, advice=report.message)

    def _verdict_on(self, text: str) -> Report:
        try:
            return self._compare(json.loads(text))
        except (ValueError, RecursionError):
            return self._compare({})

    def _compare(self, answer: Any) -> Report:
        raise NotImplementedError


@dataclass(frozen=True)
class NumberExercise(ValueExercise):
    """Its answer is a number, a list, or a list of rows."""

    within: float

    kind = "number"

    def mark(self, record: Any) -> Mark:
        # Version 1 kept only a description of some answers, such as a pandas Series.
        was_described = record["answer"].startswith('"') and record["verdict"] == "right"
        return Mark(True, answer=record["answer"]) if was_described else super().mark(record)

    def _compare(self, answer: Any) -> Report:
        likely = (
            words
            for text, words in self.hints.items()
            if check_answer(answer, json.loads(text), within=self.within)
        )
        return check_answer(
            answer, json.loads(self.expected), next(likely, self.hint), within=self.within
        )


@dataclass(frozen=True)
class ChoiceExercise(ValueExercise):
    """Capitals, and spaces around an answer, do not matter."""

    choices: list[str]

    kind = "choice"

    def _compare(self, answer: Any) -> Report:
        def is_it(choice: Any) -> bool:
            return str(choice).strip().casefold() == str(answer).strip().casefold()

        if not any(map(is_it, self.choices)):
            listed = ", ".join(f'"{choice}"' for choice in self.choices)
            return Report(
                False, f"Not yet. Write one of these, with its quotation marks: {listed}."
            )
        if is_it(json.loads(self.expected)):
            return Report(True, "Correct.")
        likely = (words for text, words in self.hints.items() if is_it(json.loads(text)))
        return Report(False, f"Not yet. {next(likely, self.hint)}".strip())


@dataclass(frozen=True)
class TextExercise(Exercise):
    """A few sentences, which only a teacher can judge."""

    kind = "text"

    def judge(self, answer: Any) -> tuple[Report, str | None]:
        if _is_blank(answer):
            return NOT_ANSWERED, None
        if not isinstance(answer, str):
            return Report(False, "Not yet. Write your sentences between quotation marks."), None
        if len(answer) > LONGEST_ANSWER:
            return Report(False, f"Not kept. Shorten it to {LONGEST_ANSWER:,} characters."), None
        return Report(True, "Kept, for your teacher to read."), answer.strip()

    def mark(self, record: Any) -> Mark:
        return Mark(False, is_for_reading=True, answer=record["answer"].strip()[:LONGEST_ANSWER])


@dataclass(frozen=True)
class CodeExercise(Exercise):
    """Its answer is a function. Marking can only repeat the verdict that was recorded."""

    def judge(self, answer: Any) -> tuple[Report, str | None]:
        function = getattr(answer, "function", answer)
        if answer is ... or _has_blanks(function):
            return Report(False, "Not answered yet. Replace the ... with your own code."), None
        if not callable(answer):
            report = Report(False, "Not yet. Give the function's name, with no brackets after it.")
        else:
            report = self._try(answer)
        if not report.ok and not report.mistake:
            report = replace(report, message=f"{report.message}\n\n{self.hint}".strip())
        return report, _source_of(function)

    def mark(self, record: Any) -> Mark:
        is_right = record["verdict"] == "right"
        mistake = "" if is_right else str(record["mistake"] or f"with another wrong {self.kind}")
        return Mark(is_right, mistake, answer=str(record.get("answer", ""))[:LONGEST_ANSWER])

    def _try(self, function: Any) -> Report:
        raise NotImplementedError


@dataclass(frozen=True)
class RuleExercise(CodeExercise):
    """A rule for a cell, which is compared with the right one on many neighbourhoods."""

    against: Any  # from `rule_as_json`
    negative: bool

    kind = "rule"

    def _try(self, function: Any) -> Report:
        right = find_rule(rule_from_json(self.against))
        right = replace(right, title="the right one") if right.is_custom else right
        return check_rule(function, right, negative=self.negative)


@dataclass(frozen=True)
class FunctionExercise(CodeExercise):
    """An ordinary function, which is called with the arguments that the teacher stated."""

    calls: list[list[str]]  # the arguments as Python, and the right result as JSON
    within: float

    kind = "function"

    def _try(self, function: Any) -> Report:
        for arguments, due in self.calls:
            call = f"{getattr(function, '__name__', 'function')}({arguments})"
            try:
                result = function(*ast.literal_eval(f"[{arguments}]"))
            except Exception as error:
                return Report(False, f"Not yet. {call} raises {type(error).__name__}: {error}")
            if not check_answer(json.loads(as_json(result)), json.loads(due), within=self.within):
                return Report(False, f"Not yet. {call} should not give {describe(result)}.")
        return Report(True, f"Correct, in {plural(len(self.calls), 'call')}.")


@dataclass(frozen=True)
class GridExercise(Exercise):
    """A `Prediction`, which checks itself."""

    question: str
    cells: Mapping[str, str]  # what each box should hold

    kind = "prediction"

    @classmethod
    def of(cls, name: str, hint: str, question: Question) -> Self:
        cells = {cell_key(cell): digits(value) for cell, value in question.due.items()}
        return cls(name, hint, question.name, cells)

    @property
    def record_name(self) -> str:
        return self.question

    def mark(self, record: Any) -> Mark | None:
        work = PredictionRecord.from_json(record)
        due = {cell: parse_integer(text) for cell, text in entries_from_json(self.cells).items()}
        if "time" not in record and work.entries and not GridVerdict(work, due).is_right:
            work = replace(work, checked=work.entries)  # version 1 was marked as it stood
        verdict, checked = GridVerdict(work, due), work.checked
        if verdict.is_solved:
            return Mark(True)
        if checked is None:
            return Mark(False, was_revealed=True) if work.was_revealed else None
        if verdict.is_right:
            return Mark(True, was_revealed=True)
        first = min(verdict.wrong, key=lambda cell: sum(map(abs, cell)))
        entered = f"{checked.get(first, 'blank')} in {cell_name(first)}" if checked else ""
        advice = f"Not yet. Look again at cell {cell_name(first)}. {self.hint}".strip()
        return Mark(False, entered, work.was_revealed, answer=entered, advice=advice)


_KINDS: dict[str, type[Exercise]] = {
    kind.kind: kind
    for kind in (
        NumberExercise,
        ChoiceExercise,
        TextExercise,
        RuleExercise,
        FunctionExercise,
        GridExercise,
    )
}


def exercise_from(key: str) -> Exercise:
    fields = unpack_key(key)
    return _KINDS[fields.pop("kind")](**fields)


def _is_blank(answer: Any) -> bool:
    return answer is ... or answer is None or (isinstance(answer, str) and not answer.strip(". \n"))


def _has_blanks(function: Any) -> bool:
    """A `...` that stands alone on its line leaves no trace in compiled code."""
    constants = getattr(getattr(function, "__code__", None), "co_consts", ())
    return ... in constants or bool(re.search(r"^\s*\.\.\.\s*(#|$)", _source_of(function), re.M))


def as_json(answer: Any) -> str:
    """Any kind of number or list becomes JSON's. Anything else is described, and is wrong."""

    def plain(part: Any) -> Any:
        if isinstance(part, range) or hasattr(part, "__array__"):
            return np.asarray(part).tolist()
        if isinstance(part, Real | Decimal):
            return whole if part == (whole := math.trunc(part)) else float(part)
        return list(part) if isinstance(part, Sequence) else {NOT_A_NUMBER: describe(part)}

    try:
        return json.dumps(answer, default=plain)
    except (TypeError, ValueError, ArithmeticError, RecursionError):
        return json.dumps({NOT_A_NUMBER: describe(answer)})


def _source_of(function: Any) -> str:
    try:
        return inspect.getsource(function)
    except (OSError, TypeError):
        return describe(function)
