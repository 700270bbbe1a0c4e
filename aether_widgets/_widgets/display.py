"""One run's picture, with its status line, the cell under the pointer, and its explanation."""

from html import escape
from typing import Any

import ipywidgets as widgets

from aether_widgets._drawing.diagram import arithmetic_html, overlay_svg
from aether_widgets._drawing.frames import Painter
from aether_widgets._drawing.quantities import QUANTITIES
from aether_widgets._drawing.scenes import Scene
from aether_widgets._numbers import brief, grouped
from aether_widgets._teaching.explanation import cell_name
from aether_widgets._widgets.background import LOCK
from aether_widgets._widgets.binding import Part, set_visible, styled
from aether_widgets._widgets.front_end import Screen
from aether_widgets._widgets.gestures import Gestures
from aether_widgets._widgets.player import Player
from aether_widgets._widgets.shown import Shown

_INVITATION = "Click a cell to see why it changes."


class Display(Part):
    def __init__(self, player: Player, index: int) -> None:
        super().__init__(player)
        self.screen = Screen()
        self.status = styled(widgets.HTML(), "status")
        self.hover = styled(widgets.HTML(), "hint")
        self.explanation = widgets.HTML()
        self.gestures = Gestures(player, index)
        self._index, self._painter = index, Painter(player.area)
        self._dark = False
        self._pointer: list[int] | None = None
        self._painted: tuple[Shown, bool] | None = None
        self.screen.on_msg(self._receive)
        self.listen()
        player.gates.append(self.screen.has_room)

    def update(self) -> None:
        shown = self.player.shown
        scene, explanation = shown.scenes[self._index], shown.explanations[self._index]
        if not self._painted or self._painted[0] is not shown or self._painted[1] != self._dark:
            self._painted = shown, self._dark
            frame = self._painter.paint(scene, self._dark)
            self.screen.show(
                paced=self.player.playing,
                png=frame.png(),
                size=self._painter.size,
                box=frame.box,
                window=scene.window._asdict(),
                step=scene.grid.step,
                label=f"{scene.title}. Arrow keys choose a cell to explain.",
                overlay=overlay_svg(explanation, scene, frame.box) if explanation else "",
            )
            note = (
                f'<div class="aw-note">{arithmetic_html(explanation)}</div>' if explanation else ""
            )
            self.explanation.value = note
            set_visible(self.explanation, note)
        self.status.value = self._status(scene)
        self.hover.value = self._under_pointer(scene)

    def _status(self, scene: Scene) -> str:
        grid, timeline = scene.grid, self.player.shown.request.runs[self._index]._timeline
        badge = ""
        if timeline.rests_at(grid.step):
            badge = '<span class="aw-badge">at rest</span>'
        elif timeline.cycle:
            start, period = timeline.cycle
            badge = f'<span class="aw-badge">cycle of period {period:,} from step {start:,}</span>'
        total, peak, width = (
            f'<span class="aw-figure">{name} <b>{brief(getattr(grid, name), 42)}</b></span>'
            for name in ("total", "peak", "width")
        )
        count = f'<span class="aw-count">Step {grid.step:,}</span>'
        # The break depends on the total alone, so that the lines below keep still during play.
        return (
            f"{count} {badge}<br>{total}{' ' if abs(grid.total) < 10**4 else '<br>'}{peak} {width}"
        )

    def _under_pointer(self, scene: Scene) -> str:
        found = scene.locate(*self._pointer) if self._pointer else None
        if not found or not self._pointer:
            return "Click or drag to change the start." if self.screen.painting else _INVITATION
        step, cell = found
        grid = (
            scene.grid
            if step == scene.grid.step
            else self.player.shown.request.runs[self._index][step]
        )
        text = f"Cell {cell_name(cell)} holds <b>{grouped(grid[cell])}</b>"
        if step != scene.grid.step:
            text += f" at step {step:,}"
        place = tuple(self._pointer)
        if scene.view.show != "value" and not any(
            m is not None and m[place] for m in (scene.gaps, scene.hidden)
        ):
            quantity, value = QUANTITIES[scene.view.show], int(scene.values[place])
            text += f". {escape(quantity.title)}: {quantity.categories.get(value, grouped(value))}"
        return text

    def _receive(self, _: object, message: dict[str, Any], buffers: object) -> None:
        screen, player = self.screen, self.player
        with player.showing_errors():
            match message["type"]:
                case "shown":
                    screen.acknowledged = max(screen.acknowledged, message["serial"])
                    player.wake()
                case "hello":
                    screen.views.add(message["id"])
                    self._dark = message["dark"]
                    player.refresh()
                case "gone":
                    screen.views.discard(message["id"])
                    if not screen.views:  # its cell was run again or cleared
                        player.stop()
                        player.release()
                case "hover":
                    with LOCK:
                        self._pointer = message["place"]
                        self.hover.value = self._under_pointer(player.shown.scenes[self._index])
                case _:
                    self.gestures.handle(message)
