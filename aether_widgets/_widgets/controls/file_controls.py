"""What the panel says about a file: a question with previews, or a note of what was left out."""

from functools import partial
from html import escape
from typing import Any

import ipywidgets as widgets

from aether_widgets._base import brief, plural
from aether_widgets._playback import Alternative, FileOpener, FileQuestion, Preview
from aether_widgets._widgets.boxes import close_parts, set_html, set_visible, styled
from aether_widgets._widgets.controls.wiring import Wiring

_ROOM_FOR_A_NUMBER = 9


class FileMessages:
    def __init__(self, wiring: Wiring, opener: FileOpener) -> None:
        self._wiring, self._opener = wiring, opener
        self._asked: FileQuestion | None = None
        self.question = styled(widgets.VBox(), "question")
        self.note = widgets.HTML()
        wiring.follow(self._update)

    def _update(self) -> None:
        question = self._opener.question
        note = "" if question else escape(" ".join(self._opener.notes))
        set_html(self.note, note and f'<div class="aw-note" role="status">{note}</div>')
        set_visible(self.question, question)
        if question is not self._asked:
            earlier, self._asked = self.question.children, question
            self.question.children = self._parts_of(question) if question else []
            for part in earlier:
                close_parts(part)
                part.close()

    def _parts_of(self, question: FileQuestion) -> list[Any]:
        text = widgets.HTML(f'<div role="status">{escape(question.text)} Which is right?</div>')
        cards = [self._card(question, alternative) for alternative in question.alternatives]
        cancel = self._wiring.button(self._opener.drop_question, "Cancel")
        return [text, styled(widgets.Box(cards), "alternatives"), cancel]

    def _card(self, question: FileQuestion, alternative: Alternative) -> Any:
        label, _, outcome = alternative
        choose = partial(self._opener.answer, question, alternative)
        button = self._wiring.button(choose, label[0].upper() + label[1:])
        if isinstance(outcome, Preview):
            return widgets.VBox([button, widgets.HTML(_preview_html(outcome))])
        button.disabled = True
        reason = escape(outcome.removeprefix(f"{question.source.name}: "))
        return widgets.VBox([button, styled(widgets.HTML(f"Not possible: {reason}"), "hint")])


def _preview_html(preview: Preview) -> str:
    height, width = preview.shape[-2:]
    rows = [
        [brief(value, _ROOM_FOR_A_NUMBER).replace(",", "") for value in row]
        + ["…"] * (width > len(row))
        for row in preview.corner.tolist()
    ]
    rows += [["⋮"] * preview.corner.shape[1]] * (height > len(rows))
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    size = f"{plural(height, 'row')}, {plural(width, 'column')}"
    return f'<table class="aw-preview"><caption>{size}</caption>{body}</table>'
