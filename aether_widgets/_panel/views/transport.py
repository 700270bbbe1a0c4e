"""The controls of time: buttons, slider, typed step and speed, with progress and errors."""

from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets as widgets

from aether_widgets._engine.stepping.compiled.kernels import compiler_failure
from aether_widgets._panel.model.player import FRAME_RATE, SPEEDS, Direction
from aether_widgets._panel.model.requests import MAX_STEP, Target
from aether_widgets._panel.views.controls import (
    NumberBox,
    ProgressRow,
    Wiring,
    alert,
    row,
    set_html,
    set_visible,
    styled,
)
from aether_widgets._panel.views.front_end import Message, PanelScript

_SLIDER_PIXELS = 400


class Transport:
    """Its parts are laid out by the panel: `buttons`, `speed`, `timeline` and `messages`."""

    def __init__(self, wiring: Wiring, script: PanelScript) -> None:
        self._wiring, self._player = wiring, wiring.player
        player = wiring.player

        def button(name: str, icon: str, action: Callable[[], None]) -> Any:
            return wiring.button(wiring.if_valid(action), icon=icon, tooltip=name)

        self._reverse = wiring.button(
            lambda: self._toggle(Direction.BACKWARD), tooltip="Play backward"
        )
        self._play = wiring.button(lambda: self._toggle(Direction.FORWARD), button_style="primary")
        buttons = row(
            button("First step", "fast-backward", lambda: player.go(0)),
            button("One step back", "step-backward", lambda: player.move(-1)),
            styled(self._reverse, "reverse"),
            styled(self._play, "play"),
            button("One step forward", "step-forward", lambda: player.move(1)),
            button("Jump to the end", "fast-forward", lambda: player.go(Target.END)),
        )
        self.buttons = styled(buttons, "buttons")

        # Positions during a drag come through the script: see slider.js.
        self._slider = widgets.IntSlider(readout=False, continuous_update=False, tooltip="Step")
        self._held_at: int | None = None
        wiring.on_change(self._slider, self._let_go)
        wiring.on_message(script, "scrub", self._scrub)
        wiring.on_message(
            script,
            "play",
            lambda press: self._press(Direction(press["direction"]), press["pauses"]),
        )
        self._typed = NumberBox(
            wiring, "Step", "", self._go_to_typed, (0, MAX_STEP), placeholder="go to…"
        )
        self._typed.allow_blank()
        self._typed_for: str | None = None
        wiring.depend_on(self._typed)
        self._extent = styled(widgets.HTML(), "end")
        slider_row = row(
            styled(self._slider, "slider"), styled(self._typed.text, "step"), self._extent
        )
        self.timeline = self._typed.box
        self.timeline.children = [styled(slider_row, "timeline"), self._typed.error]
        choices = [(_speed_name(speed), speed) for speed in SPEEDS]
        self.speed = styled(widgets.SelectionSlider(options=choices, description="Speed"), "speed")
        wiring.on_change(self.speed, player.set_speed)

        self._progress = ProgressRow(wiring, player.stop)
        self._problem, self._notice = widgets.HTML(), styled(widgets.HTML(), "hint")
        self.messages = widgets.VBox([self._progress.box, self._problem, self._notice])
        wiring.follow(self._update)

    def _update(self) -> None:
        player = self._player
        step = player.step if player.is_playing else player.heading_for
        if step != self._held_at:  # a held slider is neither pulled back nor stretched
            self._held_at = None
            self._move_slider(step)
        # Every message costs frames. Play also leaves the box free for typing.
        typed = "" if player.is_playing or self._held_at is not None else str(step)
        if self._typed_for != typed:
            self._typed_for = typed
            self._typed.show(typed)
        self._extent.value = "of ?" if player.last is None else f"of {player.last:,}"
        self.speed.value = min(SPEEDS, key=lambda speed: abs(speed - player.speed))
        is_forward = player.direction is Direction.FORWARD
        self._play.description = "Pause" if is_forward else "Play"
        self._play.icon = "pause" if is_forward else "play"
        is_backward = player.direction is Direction.BACKWARD
        self._reverse.icon = "pause" if is_backward else "play flip-horizontal"

        progress = None if player.is_playing else player.progress  # it would come with each frame
        if progress:
            self._progress.show(progress)
        else:
            self._progress.hide()
        set_html(self._problem, alert(player.problem))
        # Where it explains a wait. A warning from a control would only reach the log.
        set_html(self._notice, escape(compiler_failure() or "") if progress else "")

    def _move_slider(self, step: int) -> None:
        slider, end = self._slider, self._player.horizon
        is_too_small_to_see = abs(step - slider.value) * _SLIDER_PIXELS < end == slider.max
        if self._player.is_playing and is_too_small_to_see:
            return
        # One message each, the value always in range: given both at once, the browser's slider
        # would send its old position back as if a person had moved it.
        slider.max = max(slider.max, end)
        slider.value = min(step, end)
        slider.max = end

    def _toggle(self, direction: Direction) -> None:
        self._press(direction, pauses=self._player.direction is direction)

    def _press(self, direction: Direction, pauses: bool) -> None:
        """A page says what its button showed: see buttons.js."""
        if not pauses:
            self._wiring.require_valid()
            self._player.play(direction)
        elif self._player.is_playing:
            self._player.stop()

    def _scrub(self, message: Message) -> None:
        self._held_at = None
        self._wiring.require_valid()
        if message["held"]:
            self._held_at = message["step"]
            self._player.go(message["step"])
        else:
            self._let_go(message["step"])

    def _let_go(self, step: int) -> None:
        """Both the script and the slider report a release, since either may have nothing to say."""
        self._held_at, player = None, self._player
        self._wiring.require_valid()
        was_playing = player.is_playing
        if was_playing or step != player.wanted.step:
            player.go(step)
        else:
            player.announce()
        if was_playing:  # a frame's own value may have crossed this one on the wire
            self._slider.send_state("value")

    def _go_to_typed(self, step: int) -> None:
        self._typed_for = None
        self._player.go(step)


class SavedStepOffer:
    """A button that leads to the step at which a loaded run was saved."""

    def __init__(self, wiring: Wiring, step: int) -> None:
        self._player, self._step = wiring.player, step
        self._loaded = wiring.player.shown.request.timelines[0].setup
        action = wiring.if_valid(lambda: self._player.go(step))
        self.button = wiring.button(action, f"Go to step {step:,}, as saved", icon="bookmark")
        wiring.follow(self._update)

    def _update(self) -> None:
        scene = self._player.shown.scenes[0]
        set_visible(self.button, scene.snapshot.setup is self._loaded and scene.step != self._step)


def _speed_name(speed: int) -> str:
    return f"{speed} a second" if speed <= FRAME_RATE else f"{speed // FRAME_RATE:,} a frame"
