"""The controls of time: buttons, slider, typed step and speed, with progress and errors."""

from html import escape

import ipywidgets as widgets

from aether_widgets._engine.compiled import is_compiling
from aether_widgets._engine.timeline import FOREVER
from aether_widgets._widgets.binding import Part, number_box, number_in, row, set_visible, styled
from aether_widgets._widgets.player import FRAME_RATE, MAX_STEP, Player

SPEEDS = (1, 2, 5, 10, 20, *(FRAME_RATE * stride for stride in (1, 2, 10, 50, 200, 1000)))


class Transport(Part):
    def __init__(self, player: Player) -> None:
        super().__init__(player)
        self.first = self.button(lambda: player.go(0), icon="fast-backward", tooltip="First step")
        self.back = self.button(
            lambda: player.move(-1), icon="step-backward", tooltip="One step back"
        )
        self.reverse = self.button(lambda: self._toggle(backward=True), tooltip="Play backward")
        self.play = self.button(lambda: self._toggle(backward=False), button_style="primary")
        self.forward = self.button(
            lambda: player.move(1), icon="step-forward", tooltip="One step forward"
        )
        self.end = self.button(
            lambda: player.go(FOREVER), icon="fast-forward", tooltip="Jump to the end"
        )
        buttons = (
            self.first,
            self.back,
            self.reverse,
            styled(self.play, "play"),
            self.forward,
            self.end,
        )
        self.buttons = styled(row(*buttons), "buttons")

        # Positions during a drag come through the screen: see `followSlider` in screen.js.
        self.slider = widgets.IntSlider(readout=False, continuous_update=False, tooltip="Step")
        self.watch(self.slider, self._slide)
        self.typed_step = self.watch(
            styled(number_box("Step", placeholder="go to…"), "step"), self._go_to_typed
        )
        self._extent = styled(widgets.HTML(), "end")
        self.timeline = row(styled(self.slider, "slider"), self.typed_step, self._extent)
        choices = [(_speed_name(speed), speed) for speed in SPEEDS]
        self.speed = styled(widgets.SelectionSlider(options=choices, description="Speed"), "speed")
        self.watch(self.speed, player.set_speed)

        self.activity = styled(widgets.HTML(), "hint")
        self._bar = widgets.FloatProgress(max=1)
        self.cancel = self.button(player.cancel, "Cancel")
        self.progress = styled(row(self._bar, self.cancel), "activity")
        self.problem = widgets.HTML()
        self.messages = widgets.VBox([self.activity, self.progress, self.problem])
        self._typed_for: str | None = None
        self.listen()

    def update(self) -> None:
        player = self.player
        step = (
            player.wanted.step
            if player.wanted.step < FOREVER and not player.playing
            else player.step
        )
        if step != player.held_at:  # a held slider is neither pulled back nor stretched
            # One message each, the value always in range: given both at once, the browser's
            # slider would send its old position back as if a person had moved it.
            self.slider.max = max(self.slider.max, player.horizon)
            self.slider.value, player.held_at = min(step, player.horizon), None
            self.slider.max = player.horizon
        typed = "" if player.playing else str(step)  # play leaves the box free for typing
        if self._typed_for != typed:
            self.typed_step.value = self._typed_for = typed
        self._extent.value = "of ?" if player.last is None else f"of {player.last:,}"
        self.speed.value = min(SPEEDS, key=lambda speed: abs(speed - player.speed))
        forward = player.playing and not player.backward
        self.play.description, self.play.icon = ("Pause", "pause") if forward else ("Play", "play")
        self.reverse.icon = (
            "pause" if player.playing and player.backward else "play flip-horizontal"
        )

        work, notes = player.activity, []
        if work:
            out_of = f" of {work.total:,}" if work.total else ""
            notes.append(f"{work.label}: {work.unit} {work.done:,}{out_of}.")
            # With no known end, the bar creeps toward full.
            self._bar.value = work.done / (work.total or work.done + 10_000)
        if is_compiling() and (work or player.playing):
            notes.append("Compiling, to go faster…")
        self.activity.value = " ".join(notes)
        message = f'<div class="aw-problem" role="alert">{escape(player.problem)}</div>'
        self.problem.value = message if player.problem else ""
        for widget, visible in (
            (self.activity, notes),
            (self.progress, work),
            (self.problem, player.problem),
        ):
            set_visible(widget, visible)

    def _toggle(self, backward: bool) -> None:
        if self.player.playing and self.player.backward == backward:
            self.player.stop()
        else:
            self.player.play(backward)

    def _slide(self, step: int) -> None:
        was_playing = self.player.playing
        self.player.go(step)
        if was_playing:  # a frame's own value may have crossed this one on the wire
            self.slider.send_state("value")

    def _go_to_typed(self, _: str) -> None:
        step = number_in(self.typed_step, 0, MAX_STEP)
        self._typed_for = None
        self.player.go(step)


def _speed_name(speed: int) -> str:
    return f"{speed} a second" if speed <= FRAME_RATE else f"{speed // FRAME_RATE:,} a frame"
