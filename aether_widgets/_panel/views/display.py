"""One run's picture, with its status line, the cell under the pointer, and its explanation."""

from collections.abc import Callable
from html import escape

import ipywidgets as widgets

from aether_widgets._api.explanations import (
    AnyExplanation,
    arithmetic_html,
    exchanges_of,
    lines_as_text,
    reason_of,
    result_of,
)
from aether_widgets._base.numbers import cell_name, grouped
from aether_widgets._engine.quantities import QUANTITIES
from aether_widgets._engine.storage.cells import Point
from aether_widgets._panel.model.navigation import Navigator
from aether_widgets._panel.model.requests import Response
from aether_widgets._panel.views.controls import Wiring, set_html, styled
from aether_widgets._panel.views.front_end import Backdrop, Message, Screen
from aether_widgets._panel.views.status import ending_of, is_the_legend, status_html
from aether_widgets._pictures.diagrams import overlay_svg
from aether_widgets._pictures.frames import Painter, Rectangle
from aether_widgets._pictures.projections import Window
from aether_widgets._pictures.scenes import Scene, grid_table
from aether_widgets._pictures.view import View, all_captions

Brush = Callable[[list[Point], bool], None]  # takes the cells, and whether they begin a stroke


class Display:
    """Shows the run with this `index` in the player's request."""

    def __init__(self, wiring: Wiring, index: int) -> None:
        self._wiring, self._player, self._index = wiring, wiring.player, index
        self.screen = Screen()
        self.status = styled(widgets.HTML(), "status")
        self.hover = styled(styled(widgets.HTML(), "hint"), "hover")
        self.explanation = styled(widgets.HTML(), "why")
        self._navigator, self._painter = Navigator(wiring.player, index), Painter()
        self._backdrop = Backdrop(wiring.player.wanted.size)
        self._brush: Brush | None = None
        self._pointer: list[float] | None = None  # in the frame's pixels, which outlast a zoom
        self._cell_space = Rectangle(0, 0, 1, 1)
        self._painted: tuple[Response, Backdrop, bool] | None = None
        handlers: dict[str, Callable[[Message], object]] = {
            "surface": self._resize,
            "shown": lambda message: self._player.acknowledge(message["serial"]),
            "hover": self._point,
            "click": lambda message: self._navigator.click(message["at"]),
            "pan": lambda message: self._navigator.pan(Window(**message["window"]), *message["by"]),
            "zoom": lambda message: self._navigator.zoom(message["closer"], message["place"]),
            "reset": lambda message: self._navigator.reset(*message["options"]),
            "key": lambda message: self._press(message["key"]),
            "paint": self._paint,
        }
        for kind, handle in handlers.items():
            wiring.on_message(self.screen, kind, handle)
        wiring.follow(self._update)

    def set_brush(self, brush: Brush | None) -> None:
        self._brush, self.screen.is_painting = brush, brush is not None

    @property
    def is_dark(self) -> bool:
        return self._backdrop.is_dark

    @property
    def _scene(self) -> Scene:
        return self._player.shown.scenes[self._index]

    def _update(self) -> None:
        shown, is_playing = self._player.shown, self._player.is_playing
        painted = self._painted
        # A pause paints the frame again, with what screen readers are spared during play.
        if (
            painted is None
            or painted[0] is not shown
            or painted[1].is_dark != self._backdrop.is_dark
            or (painted[2] and not is_playing)
        ):
            self._painted = shown, self._backdrop, is_playing
            self._show_frame(shown)
        timeline = shown.request.timelines[self._index]
        self.status.value = status_html(self._scene, timeline, self.is_dark)
        self.hover.value = self._under_pointer()

    def _show_frame(self, shown: Response) -> None:
        scene, explanation, size = self._scene, shown.explanations[self._index], shown.request.size
        frame = self._painter.paint(scene, size, self.is_dark, has_bar=not is_the_legend(scene))
        self._cell_space, is_playing = frame.cells.place, self._player.is_playing
        is_first = self._index == 0  # it speaks for all the pictures of a panel
        overlay = ""
        if explanation:
            exchanges = exchanges_of(explanation)
            overlay = overlay_svg(explanation.cell, exchanges, scene, frame, size.scale)
        self.screen.show(
            frame,
            scene,
            self._backdrop.density,
            serial=self._player.pages.frames_sent,
            paced=is_playing and is_first,
            overlay=overlay,
            remark="" if self._brush else scene.why_flat,
            captions=[
                {"text": text, "options": options, "is_default": _is_default(scene.view, options)}
                for text, options in all_captions(scene.view, scene.cells.dims)
            ],
            table="" if is_playing else grid_table(scene),
            announcement="" if is_playing else self._announcement(explanation),
        )
        set_html(
            self.explanation,
            f'<div class="aw-note" tabindex="0">{arithmetic_html(explanation)}</div>'
            if explanation
            else "",
        )

    def _announcement(self, explanation: AnyExplanation | None) -> str:
        timeline = self._player.shown.request.timelines[self._index]
        state = f"Step {self._scene.step:,}. {ending_of(timeline, self._scene.step)}".strip()
        parts = [state] if self._index == 0 else []
        if explanation:
            parts += [
                result_of(explanation),
                reason_of(explanation),
                *lines_as_text(explanation.lines),
            ]
        return " ".join(parts)

    def _under_pointer(self) -> str:
        scene, place = self._scene, self._place_under_pointer()
        spot = scene.projection.locate(*place) if place else None
        if not spot or not place:
            if self._brush:
                return "Click or drag to change the start."
            is_explaining = self._player.shown.explanations[self._index] is not None
            return (
                "Click the cell again to close this."
                if is_explaining
                else "Click a cell to see why it changes."
            )
        states, quantity = scene.snapshot.states, QUANTITIES[scene.view.show]
        words = states.part(quantity.field).word_for(scene.values.item(place))
        if states.fields and spot.step == scene.step:
            words = states.word_for(scene.cells.value(spot.cell))
        verb = "is" if states.are_told_by_name else "holds"
        text = f"Cell {cell_name(spot.cell)} {verb} <b>{escape(words)}</b>"
        if spot.step != scene.step:
            text += f" at step {spot.step:,}"
        left_out = scene.left_out()
        if not quantity.is_the_value and (left_out is None or not left_out[place]):
            number = scene.numbers.item(place)
            text += (
                f". {escape(quantity.title)}: {quantity.categories.get(number, grouped(number))}"
            )
        return text

    def _place_under_pointer(self) -> tuple[int, int] | None:
        if self._pointer is None:
            return None
        (x, y), (left, top, width, height) = self._pointer, self._cell_space
        return self._scene.projection.place_at((x - left) / width, (y - top) / height)

    def _resize(self, message: Message) -> None:
        self._backdrop = Backdrop.from_message(message)
        if self._index == 0:
            self._player.resize(self._backdrop.size)
        self._player.announce()

    def _point(self, message: Message) -> None:
        self._pointer = message["at"]
        self.hover.value = self._under_pointer()

    def _press(self, key: str) -> None:
        cell = self._player.wanted.cell
        if key == "Enter" and self._brush and cell:
            self._brush([cell], True)
            self._player.ask(cell=cell)
        else:
            self._wiring.require_valid()
            self._navigator.press(key)

    def _paint(self, message: Message) -> None:
        if self._brush:
            self._brush(self._navigator.cells_at(message["places"]), message["first"])


def _is_default(view: View, options: tuple[str, ...]) -> bool:
    return view.without(*options) == view
