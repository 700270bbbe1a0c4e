"""Predict the next grid, then see which cells are right."""

import itertools
from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets as widgets
from numpy.typing import ArrayLike

from aether_widgets._api.explanations import explain_cell, explanation_html
from aether_widgets._api.run import Run, run_of
from aether_widgets._base.arguments import as_integer
from aether_widgets._base.errors import AetherError, InputError
from aether_widgets._base.numbers import cell_name, digits
from aether_widgets._base.text import html_table
from aether_widgets._base.work import finish
from aether_widgets._engine.snapshots import Snapshot
from aether_widgets._engine.storage.cells import Cells, Point
from aether_widgets._panel.model.driver import DRIVER
from aether_widgets._panel.model.player import message_of
from aether_widgets._panel.views.controls import alert, set_html, styled
from aether_widgets._panel.views.front_end import Backdrop, Message, Screen, Scripted, Sheet
from aether_widgets._panel.views.panel import CARRY_ON, Panel, still_png
from aether_widgets._panel.views.rule_renewal import RuleRenewal
from aether_widgets._pictures.frames import FrameSize, Painter
from aether_widgets._pictures.scenes import Scene, grid_table, tight_scene
from aether_widgets._pictures.view import View
from aether_widgets._rules.catalogue import find_rule
from aether_widgets._rules.rule import RuleLike
from aether_widgets._teaching.predictions import (
    GridVerdict,
    Question,
    pose,
    question_name,
    what_was_entered,
)
from aether_widgets._teaching.records import (
    PredictionRecord,
    cell_key,
    entries_as_json,
    read_predictions,
    stored_answers,
)

_AREA = 288

_EXPLAINED_CELLS = 12
_BOX_STYLE = "border: 1px solid #888; min-width: 2.4em; padding: 4px; text-align: center"


class Prediction(Panel):
    """Shows a grid at `step`, and boxes in which to fill in the step after it.

    The entries are stored in the notebook, and come back when the cell is run again.
    """

    def __init__(
        self, rule: RuleLike = "aether", seed: ArrayLike | None = None, *, step: int = 0
    ) -> None:
        if isinstance(rule, Run):
            raise InputError("Prediction takes a rule and a seed, such as run.rule and run.seed.")
        found = find_rule(rule)
        found.require_numbers_in_squares("A prediction")
        self._run = Run(found, found.example_seed if seed is None else seed, found.dims or 2)
        self._first_step = as_integer(step, "step", 0)
        self._question = self._pose(self._first_step)  # refuses before any widget exists
        super().__init__()
        # The notebook has the records. These are what the page last said of them, to draw from.
        self._records: dict[str, PredictionRecord] = {}
        self._unstored: dict[str, Any] = {}  # the same as JSON, where the page cannot store them
        self._is_answer_shown = False
        self._png = still_png([self._scene(self._question)], _AREA)
        self._in_still = self._still_html()
        self._backdrop = Backdrop(FrameSize(_AREA))
        self._painter, self._screen = Painter(), Screen(is_interactive=False)
        self._given, self._sheet = widgets.HTML(), Sheet()
        self._answer, self._reasons = styled(widgets.HTML(), "values"), widgets.HTML()
        self._problem, self._given_values = widgets.HTML(), styled(widgets.HTML(), "values")
        self._on_message(self._screen, "surface", self._resize)
        self._on_message(self._sheet, "records", self._hear)
        self._on_message(self._sheet, "answer", self._show_answer)
        self._on_message(self._sheet, "go", lambda message: self._go(message["step"]))
        renewal = RuleRenewal(lambda: [self._question.setup.rule], self._renew_rule, self._act)
        self._when_closed.callback(renewal.close)

        picture = styled(widgets.VBox([self._given, self._screen, self._given_values]), "given")
        work = styled(widgets.VBox([self._sheet, self._problem, self._answer]), "work")
        self._lay_out(renewal.box, styled(widgets.HBox([picture, work]), "columns"), self._reasons)
        self._draw()
        self._update()

    def __repr__(self) -> str:
        return f"Prediction({self._run!r}, step={self._question.step})"

    def _pose(self, step: int) -> Question:
        return finish(pose(self._run._timeline, step))

    def _scene(self, question: Question) -> Scene:
        view = View(span=len(question.offsets))
        snapshot = Snapshot.of_step(self._run._timeline, question.step, question.given)
        return finish(tight_scene(snapshot, view))

    def _go(self, step: int) -> None:
        self._question, self._is_answer_shown = self._pose(max(step, self._first_step)), False
        self._draw()

    def _show_answer(self, message: Message) -> None:
        self._is_answer_shown = message["isShown"]

    def _hear(self, message: Message) -> None:
        self._records = read_predictions(message["answers"])
        self._unstored = {} if message["areStored"] else message["answers"]

    def _renew_rule(self, _: int, rule: RuleLike) -> None:
        timeline = self._run._timeline.under(rule)
        first = finish(pose(timeline, self._first_step))  # if it refuses, nothing has changed
        self._run = run_of(timeline)
        self._png = still_png([self._scene(first)], _AREA)
        self._go(self._first_step)

    def _resize(self, message: Message) -> None:
        self._backdrop = Backdrop.from_message(message)
        self._draw()

    def _draw(self) -> None:
        scene, surface = self._scene(self._question), self._backdrop
        frame = self._painter.paint(scene, surface.size, surface.is_dark)
        self._screen.show(frame, scene, surface.density, table=grid_table(scene))
        is_legible = frame.has_numbers or bool(scene.scale.categories)
        set_html(self._given_values, "" if is_legible else given_html(self._question))
        self._given.value = f"<b>{escape(scene.title)}</b>"

    def _update(self, problem: str = "") -> None:
        question = self._question
        record = self._records.get(question.name, PredictionRecord())
        verdict = GridVerdict(record, question.due)
        self._sheet.sheet = {
            "name": question.name,
            "step": question.step,
            "rows": [list(map(cell_key, cells)) for cells in question.rows()],
            "digits": 1 + len(digits(question.given.peak)),  # and a sign: how wide a box must be
            "checked": None if record.checked is None else entries_as_json(record.checked),
            "wrong": list(map(cell_key, verdict.wrong)),
            "isRight": verdict.is_right,
            "isSolved": verdict.is_solved,
            "verdict": verdict.words,
            "isAnswerShown": self._is_answer_shown,
            "hasPrevious": question.step > self._first_step,
            "hasNext": self._can_pose(question.step + 1),
        }
        set_html(self._problem, alert(problem))
        set_html(self._reasons, reasons_html(question, record))
        set_html(self._answer, answer_html(question) if self._is_answer_shown else "")
        if (entries := self._still_html()) != self._in_still:
            self._in_still = entries
            self._update_still()

    def _can_pose(self, step: int) -> bool:
        try:
            self._pose(step)
        except AetherError:
            return False
        return True

    def _act(self, action: Callable[[], None]) -> None:
        with DRIVER.lock:
            try:
                action()
            except AetherError as error:
                self._update(message_of(error))
            else:
                self._update()

    def _on_message(self, widget: Scripted, kind: str, handle: Callable[[Message], None]) -> None:
        widget.on_message(kind, lambda message: self._act(lambda: handle(message)))

    def _still_png(self) -> str:
        return self._png

    def _advice(self) -> str:
        return CARRY_ON

    def _still_html(self) -> str:
        """The entries, from the first question on."""
        tables = []
        for step in itertools.count(self._first_step):
            record = self._records.get(question_name(self._question.setup, step))
            if record is None or not self._can_pose(step):
                break
            tables.append(saved_entries_html(self._pose(step), record))
        return "".join(tables)

    def _still_metadata(self) -> dict[str, Any]:
        return stored_answers(self._unstored) if self._unstored else {}


def reasons_html(question: Question, record: PredictionRecord) -> str:
    """Why each wrong cell holds what it does. The first is unfolded."""
    wrong = GridVerdict(record, question.due).still_wrong
    reasons: list[str] = []
    for cell in wrong[:_EXPLAINED_CELLS]:
        entered = escape(what_was_entered(record.entries.get(cell, "")))
        explanation = explain_cell(question.setup, question.given, question.step, cell)
        reasons.append(
            f"<details{'' if reasons else ' open'}><summary>Cell {cell_name(cell)}: {entered}"
            f"</summary>{explanation_html(explanation)}</details>"
        )
    return "".join(reasons)


def given_html(question: Question) -> str:
    """For where the picture is too small to show its numbers."""
    return _values_table(question, f"Step {question.step}", question.given)


def answer_html(question: Question) -> str:
    return _values_table(question, f"The answer for step {question.step + 1}", question.answer)


def saved_entries_html(question: Question, record: PredictionRecord) -> str:
    """For the saved notebook, where it must make sense with no style sheet."""
    verdict = GridVerdict(record, question.due)
    wrong = verdict.still_wrong

    def entry(cell: Point) -> str:
        return record.entries.get(cell, "") + (" ✗" if cell in wrong else "")

    words = verdict.words if record.checked == record.entries else "Not checked yet."
    reveal = "Reveal was not used."
    if record.was_revealed:
        when = "after the grid was right" if verdict.is_solved else "or Next step showed the answer"
        reveal = f"Reveal was used, {when}."
    table = _table(question, f"Your entries for step {question.step + 1}", entry)
    return f"{table}<p><b>{words}</b> {reveal}</p>"


def _values_table(question: Question, caption: str, cells: Cells) -> str:
    def text_in(cell: Point) -> str:
        value = cells.value(cell)
        return digits(value) if value else ""

    return _table(question, caption, text_in)


def _table(question: Question, caption: str, text_in: Callable[[Point], str]) -> str:
    rows = question.rows()
    head = ["", *(str(cell[-1]) for cell in rows[0])]
    body = [[cell_key(cells[0][:-1]), *map(text_in, cells)] for cells in rows]
    return html_table(
        [head, *body],
        caption,
        attributes='style="margin-left: 0"',
        cell_style=_BOX_STYLE,
        heading_style="text-align: center",
    )
