"""What `Explorer` and `Comparison` share: a `Player`, and traits that mirror it."""

from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

from traitlets import TraitType

from aether_widgets._base.arguments import as_integer, as_integers
from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import describe
from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._panel.model.driver import DRIVER, Alarm
from aether_widgets._panel.model.player import SPEEDS, Player
from aether_widgets._panel.model.requests import MAX_STEP, Request, view_for
from aether_widgets._panel.views.controls import Wiring
from aether_widgets._panel.views.display import Display
from aether_widgets._panel.views.mirroring import MirroringTraits, model_trait
from aether_widgets._panel.views.panel import Panel, still_png
from aether_widgets._panel.views.transport import Transport
from aether_widgets._pictures.projections import AREA

_STILL_DELAY_SECONDS = 0.4
_STILL_DELAY_IN_PLAY_SECONDS = 10


class PlayingPanel(MirroringTraits, Panel):
    """A panel whose traits and controls both work one `Player`."""

    # Not `traitlets.Any`, which would let None past the validators
    step: Any = TraitType(0, help="The step shown. Past the end it stops at the final step.")
    playing: Any = TraitType(False)
    speed: Any = TraitType(1, help="Steps a second.")
    view: Any = TraitType(None, help="The options of `draw`. Assign a new dict to change it.")
    cell: Any = TraitType(None, help="The cell being explained, or None.")

    _still_area = AREA

    def __init__(self, request: Request, borrowed: tuple[Timeline, ...]) -> None:
        self._player = player = Player(request, DRIVER, borrowed)
        super().__init__()
        self._wiring = wiring = Wiring(player)
        self._in_still, self._is_waiting = player.shown, False
        self._still_alarm = Alarm(player.driver, self._catch_up_still)
        self._displays = [Display(wiring, index) for index in range(len(request.timelines))]
        self._transport = Transport(wiring, self._script)
        player.pages.call_roll = lambda: self._script.send({"type": "roll call"})
        wiring.on_message(self._script, "hello", lambda _: player.greet())
        wiring.on_message(self._script, "here", lambda _: player.pages.hear())
        wiring.on_message(self._script, "gone", lambda _: player.pages.say_goodbye())

    def close(self) -> None:
        """Stops all work, and releases the widgets and the steps kept."""
        if getattr(self, "comm", None):
            with self._player.driver.lock:
                self._player.close()
                self._catch_up_still()
        super().close()

    @model_trait("step")
    def _set_step(self, step: Any) -> None:
        self._player.show_now(step=as_integer(step, "step", 0, MAX_STEP))

    @model_trait("playing")
    def _set_playing(self, playing: Any) -> None:
        if playing not in (True, False):
            raise InputError(f"playing must be True or False, not {describe(playing)}.")
        player = self._player
        if playing and not player.is_playing:
            player.play()
            player.driver.carry_on_if_blocked(player.announce)
        elif player.is_playing and not playing:
            player.stop()

    @model_trait("speed")
    def _set_speed(self, speed: Any) -> None:
        self._player.set_speed(as_integer(speed, "speed", 1, SPEEDS[-1]))

    @model_trait("view")
    def _set_view(self, options: Any) -> None:
        self._player.show_now(view=view_for(self._player.wanted.timelines, options))

    @model_trait("cell")
    def _set_cell(self, cell: Any) -> None:
        dims = min(timeline.setup.dims for timeline in self._player.wanted.timelines)
        self._player.show_now(cell=None if cell is None else as_integers(cell, "cell", dims))

    def _lay_out(self, *children: Any) -> None:
        super()._lay_out(*children)
        with self._player.driver.lock:
            self._player.subscribe(self._plan_still)
            self._player.subscribe(self._mirror)
            self._player.announce()

    def _model_values(self) -> dict[str, Any]:
        player, request = self._player, self._player.shown.request
        return {
            "view": request.view.options(),
            "cell": request.cell,
            "speed": player.speed,
            "step": player.step,
            "playing": player.is_playing,
        }

    def _model_lock(self) -> AbstractContextManager[Any]:
        return self._player.driver.lock

    def _plan_still(self) -> None:
        player, was_waiting = self._player, self._is_waiting
        self._is_waiting = player.is_waiting
        if player.is_waiting or was_waiting:  # a long wait is just when people restart the kernel
            self._script.advice = self._advice()
        if self._still_output is None or player.shown is self._in_still:
            return
        if not (player.is_playing or player.is_waiting):
            self._still_alarm.set(_STILL_DELAY_SECONDS)
        elif not self._still_alarm.is_set:
            self._still_alarm.set(_STILL_DELAY_IN_PLAY_SECONDS)

    def _catch_up_still(self) -> None:
        self._still_alarm.clear()
        before, self._in_still = self._in_still, self._player.shown
        # A mere change of size, as when a page opens, must not make the notebook unsaved.
        if replace(before.request, size=self._in_still.request.size) != self._in_still.request:
            self._update_still()

    def _still_png(self) -> str:
        return still_png(self._player.shown.scenes, self._still_area)
