"""What clicks, drags and keys on the picture do."""

from collections.abc import Callable
from typing import Any

from aether_widgets._drawing.scenes import Scene
from aether_widgets._drawing.view import MAX_SPAN
from aether_widgets._drawing.windows import Window, rung
from aether_widgets._engine.cells import Point
from aether_widgets._engine.timeline import FOREVER
from aether_widgets._widgets.binding import Part
from aether_widgets._widgets.player import Player

_ARROWS = {"ArrowUp": (-1, 0), "ArrowDown": (1, 0), "ArrowLeft": (0, -1), "ArrowRight": (0, 1)}


class Gestures(Part):
    def __init__(self, player: Player, index: int) -> None:
        super().__init__(player)
        self._index = index
        self.brush: Callable[[list[Point], bool], None] | None = None

    @property
    def _scene(self) -> Scene:
        return self.player.shown.scenes[self._index]

    def handle(self, message: dict[str, Any]) -> None:
        match message["type"]:
            case "click":
                row, column = message["place"]
                self._choose(row, column, toggle=True)
            case "scrub":
                self.player.go(message["step"], message["held"])
            case "key":
                self._press(message["key"])
            case "zoom":
                self.zoom(message["closer"], message["place"])
            case "pan":
                window, (down, right) = Window(**message["window"]), message["by"]
                span = min(max(window.rows, window.columns), MAX_SPAN)
                row = window.top + (down + window.rows // 2) * window.stride
                self.change_view(center=(row, window.left + right + window.columns // 2), span=span)
            case "paint" if self.brush:
                found = (self._scene.locate(*place) for place in message["places"])
                self.brush([place[1] for place in found if place], message["first"])

    def zoom(self, closer: bool, place: list[float] | None = None) -> None:
        """Keeps the cell at `place` where it is, or else centres on the chosen cell."""
        scene, area = self._scene, self.player.area
        window, cell = scene.window, self.player.wanted.cell
        size = max(window.rows, window.columns)
        smaller = max(
            n
            for n in (rung(k, area) for k in (1, size // 2, size * 2 // 3))
            if n < size or n == rung(1)
        )
        span = min(size, smaller) if closer else min(rung(size + 1, area), MAX_SPAN)
        middle = (window.rows - 1) // 2 + (window.rows % 2 == 0), window.columns // 2
        chosen = scene.find(cell) if cell and len(cell) == scene.grid.dims and not place else None
        aim, pull = (place, 1 - span / size) if place else (chosen or middle, 1.0)
        row, column = (
            round(m + (a - m - 0.5 * bool(place)) * pull) for a, m in zip(aim, middle, strict=True)
        )
        self.change_view(center=(window.top + row * window.stride, window.left + column), span=span)

    def fit(self) -> None:
        self.change_view(center=(0, 0), span=None)

    def _choose(self, row: int, column: int, toggle: bool = False) -> None:
        found = self._scene.locate(row, column)
        if found and found[0] != self.player.step:  # an earlier row of a space-time diagram
            self.player.playing = False
            self.player.ask(step=found[0], cell=found[1])
        elif found or toggle:
            again = toggle and found and found[1] == self.player.wanted.cell
            self.player.ask(cell=found[1] if found and not again else None)

    def _press(self, key: str) -> None:
        player = self.player
        actions: dict[str, Callable[[], object]] = {
            "Escape": lambda: player.ask(cell=None),
            " ": lambda: player.stop() if player.playing else player.play(),
            ",": lambda: player.move(-1),
            ".": lambda: player.move(1),
            "Home": lambda: player.go(0),
            "End": lambda: player.go(FOREVER),
            "+": lambda: self.zoom(closer=True),
            "=": lambda: self.zoom(closer=True),
            "-": lambda: self.zoom(closer=False),
            "0": self.fit,
        }
        if key in actions:
            actions[key]()
        else:
            self._move_choice(key)

    def _move_choice(self, key: str) -> None:
        scene, cell = self._scene, self.player.wanted.cell
        place = scene.find(cell) if cell and len(cell) == scene.grid.dims else None
        down, right = _ARROWS.get(key, (0, 0))
        if not place:
            origin = scene.find((0,) * scene.grid.dims)
            row, column = origin or (scene.window.rows // 2, scene.window.columns // 2)
            found = scene.locate(row, column)
            self.player.ask(cell=found[1] if found else None)
        elif key == "Enter" and self.brush and cell:
            self.brush([cell], True)
            self.player.ask(cell=cell)
        elif scene.grid.dims == 1 and cell:
            self.player.ask(step=max(0, self.player.step + down), cell=(cell[0] + right,))
        else:
            self._choose(place[0] + down, place[1] + right)
