"""What `Explorer` and `Comparison` share: traits that mirror a `Player`."""

import base64
import io
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
import traitlets
from PIL import Image

from aether_widgets._drawing.frames import Painter
from aether_widgets._errors import InputError
from aether_widgets._numbers import describe, whole, wholes
from aether_widgets._widgets.binding import close_parts
from aether_widgets._widgets.player import MAX_STEP, Player
from aether_widgets._widgets.shown import Request, view_for
from aether_widgets._widgets.transport import SPEEDS, Transport


class Pictured(widgets.VBox):  # type: ignore[misc]
    """A box that closes completely, and leaves a still picture in a saved notebook."""

    def __init__(self) -> None:
        super().__init__(_dom_classes=["aw-panel"])

    def close(self) -> None:
        if getattr(self, "comm", None):
            close_parts(self)
            self.children: tuple[Any, ...] = ()
            super().close()

    def _still_pictures(self) -> list[Image.Image]:
        raise NotImplementedError

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        bundle: dict[str, Any] = super()._repr_mimebundle_(**options)
        pictures = self._still_pictures()
        sheet = Image.new("RGB", (sum(p.width for p in pictures), pictures[0].height))
        for position, picture in enumerate(pictures):
            sheet.paste(picture, (position * picture.width, 0))
        file = io.BytesIO()
        (sheet if len(pictures) > 1 else pictures[0]).save(file, "PNG")
        return bundle | {
            "text/plain": repr(self),
            "image/png": base64.b64encode(file.getvalue()).decode(),
        }


class Panel(Pictured):
    step: Any = traitlets.Any(0, help="The step shown. Past the end it stops at the final step.")
    playing: Any = traitlets.Any(False)
    speed: Any = traitlets.Any(1, help="Steps a second.")
    view: Any = traitlets.Any(
        help="The options of `draw`, as a dict. Assign a new one to change it."
    )
    cell: Any = traitlets.Any(None, allow_none=True, help="The cell being explained, or None.")

    def __init__(self, request: Request, area: int) -> None:
        self._player = Player(request, area)
        super().__init__()
        self._transport = Transport(self._player)

    def close(self) -> None:
        """Stops all work, and releases the widgets and the steps kept."""
        if hasattr(self, "_player"):
            self._player.close()
        super().close()

    def __del__(self) -> None:
        """ipywidgets holds a panel until it is closed, so nothing is left to do here."""

    def _finish(self, *children: Any) -> None:
        self.children = children
        self._player.listeners.append(self._mirror)
        self._player.refresh()

    def _model_values(self) -> dict[str, Any]:
        player, request = self._player, self._player.shown.request
        return {
            "view": request.view.options(),
            "cell": request.cell,
            "speed": player.speed,
            "step": player.step,
            "playing": player.playing,
        }

    def _setters(self) -> dict[str, Callable[[Any], None]]:
        player, runs = self._player, self._player.wanted.runs
        dims = min(run.dims for run in runs)
        return {
            "step": lambda step: player.ask(wait=True, step=whole(step, "step", 0, MAX_STEP)),
            "playing": self._set_playing,
            "speed": lambda speed: player.set_speed(whole(speed, "speed", 1, SPEEDS[-1])),
            "view": lambda view: player.ask(wait=True, view=view_for(runs, view)),
            "cell": lambda cell: player.ask(
                wait=True, cell=None if cell is None else wholes(cell, "cell", dims)
            ),
        }

    def _set_playing(self, playing: Any) -> None:
        if playing not in (True, False):
            raise InputError(f"playing must be True or False, not {describe(playing)}.")
        if playing != self._player.playing:
            self._player.play() if playing else self._player.stop()

    def __setattr__(self, name: str, value: Any) -> None:
        """Assigning to a trait asks the model. The trait follows once the model has changed."""
        if name.startswith("_") or not hasattr(self, "_transport") or name not in self._setters():
            super().__setattr__(name, value)
        else:
            self._setters()[name](value)

    def set_trait(self, name: str, value: Any) -> None:
        if self._player.notifying:  # traitlets itself calls this while the traits are mirrored
            super().set_trait(name, value)
        else:
            setattr(self, name, value)

    def _mirror(self) -> None:
        # Observers run afterwards, so that each sees all the traits in agreement.
        with self.hold_trait_notifications():
            for name, value in self._model_values().items():
                if getattr(self, name) is not value:
                    super().__setattr__(name, value)

    def _still_pictures(self) -> list[Image.Image]:
        painter = Painter(self._player.area, titled=True)
        return [painter.paint(scene).picture for scene in self._player.shown.scenes]
