"""Predict the next grid, then see which cells are right."""

from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets as widgets
from numpy.typing import ArrayLike
from PIL import Image

from aether_widgets._drawing.diagram import explanation_html
from aether_widgets._drawing.frames import Frame, Painter
from aether_widgets._drawing.scenes import make_scene
from aether_widgets._drawing.view import View
from aether_widgets._drawing.windows import choose_window
from aether_widgets._engine.cells import Point
from aether_widgets._engine.run import Run
from aether_widgets._errors import AetherError, InputError
from aether_widgets._numbers import digits, plural, whole
from aether_widgets._parsing import parse_integer, reads_as
from aether_widgets._rules import find_rule
from aether_widgets._rules.rule import RuleLike
from aether_widgets._teaching.explanation import cell_name
from aether_widgets._widgets.binding import close_parts, row, styled
from aether_widgets._widgets.front_end import asset
from aether_widgets._widgets.panel import Pictured

_AREA = 288
_MOST_REACH = 5
_EXPLAINED = 12


class Prediction(Pictured):
    """Shows a 2D grid at `step`, and boxes in which to fill in the step after it."""

    def __init__(
        self, rule: RuleLike = "aether", seed: ArrayLike | None = None, *, step: int = 0
    ) -> None:
        if isinstance(rule, Run):
            raise InputError("Prediction takes a rule and a seed, such as run.rule and run.seed.")
        self._run = Run(rule, find_rule(rule).example_seed if seed is None else seed, 2)
        self._step = whole(step, "step", 0)
        self._reach(self._step)  # refuses before any widget exists
        super().__init__()
        self._boxes: dict[Point, Any] = {}
        self._picture, self._prompt = widgets.Image(format="png"), widgets.HTML()
        self._sheet = styled(widgets.GridBox(), "quiz")
        self._verdict = widgets.HTML()
        self._buttons = {
            "Check": self._button("Check", self._check, button_style="primary"),
            "Reveal": self._button("Reveal", self._reveal),
            "Next step": self._button("Next step", lambda: self._pose(self._step + 1)),
        }
        answer = widgets.VBox([self._prompt, self._sheet, row(*self._buttons.values())])
        columns = styled(widgets.HBox([self._picture, answer]), "columns")
        self.children = widgets.HTML(f"<style>{asset('panel.css')}</style>"), columns, self._verdict
        self._pose(self._step)

    def __repr__(self) -> str:
        return f"Prediction({self._run!r}, step={self._step})"

    def _reach(self, step: int) -> int:
        """One cell beyond the pattern, whether or not the answer needs it."""
        reach = max(max(self._run[step]._cells.reach) + 1, *self._run[step + 1]._cells.reach)
        if reach > _MOST_REACH:
            side = 2 * _MOST_REACH + 1
            raise InputError(f"Step {step + 1} needs more than {side} by {side} boxes to fill in.")
        return reach

    def _pose(self, step: int) -> None:
        reach = self._reach(step)
        self._step, offsets = step, range(-reach, reach + 1)
        old = self._sheet.children
        cells = [(down, across) for down in offsets for across in offsets]
        self._boxes = {cell: widgets.Text(tooltip=f"Cell {cell_name(cell)}") for cell in cells}
        styled(self._boxes[0, 0], "origin")
        self._sheet.children = list(self._boxes.values())
        self._sheet.layout.grid_template_columns = (
            f"repeat({len(offsets)}, {min(56, 420 // len(offsets))}px)"
        )
        for box in old:
            close_parts(box)
            box.close()
        self._picture.value = self._frame().png()
        self._prompt.value = f"<b>Fill in step {step + 1}.</b> Leave zeros blank."
        self._verdict.value = ""

    def _frame(self) -> Frame:
        grid, view = self._run[self._step], View(span=2 * self._reach(self._step) + 1)
        return Painter(_AREA, titled=True).paint(make_scene(grid, view, choose_window(grid, view)))

    def _check(self) -> None:
        answer, wrong = self._run[self._step + 1], []
        for cell, box in self._boxes.items():
            is_right = reads_as(box.value.strip() or "0", answer[cell])
            box.remove_class("aw-right").remove_class("aw-wrong")
            styled(box, "right" if is_right else "wrong")
            if not is_right:
                wrong.append(cell)
        reasons = (
            f"<details{' open' * (cell == wrong[0])}><summary>Cell {cell_name(cell)}: "
            f"{escape(_complaint(self._boxes[cell].value))}</summary>"
            f"{explanation_html(self._run.explain(self._step, cell))}</details>"
            for cell in wrong[:_EXPLAINED]
        )
        summary = (
            f"{plural(len(wrong), 'cell')} to look at again." if wrong else "Every cell is right."
        )
        self._verdict.value = f'<b role="status">{summary}</b>{"".join(reasons)}'

    def _reveal(self) -> None:
        answer = self._run[self._step + 1]
        for cell, box in self._boxes.items():
            box.value = digits(answer[cell]) if answer[cell] else ""
            box.remove_class("aw-right").remove_class("aw-wrong")
        self._verdict.value = ""

    def _button(self, description: str, action: Callable[[], None], **options: Any) -> Any:
        def clicked(_: object) -> None:
            try:
                action()
            except AetherError as error:
                self._verdict.value = (
                    f'<div class="aw-problem" role="alert">{escape(str(error))}</div>'
                )

        button = widgets.Button(description=description, **options)
        button.on_click(clicked)
        return button

    def _still_pictures(self) -> list[Image.Image]:
        return [self._frame().picture]


def _complaint(text: str) -> str:
    try:
        return f"you wrote {digits(parse_integer(text))}" if text.strip() else "you left it blank"
    except InputError as error:
        return str(error)
