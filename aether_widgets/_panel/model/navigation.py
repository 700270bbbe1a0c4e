"""What clicks, drags and keys on one run's picture ask of the player."""

from collections.abc import Callable, Sequence
from itertools import takewhile

from aether_widgets._engine.storage.cells import Point
from aether_widgets._panel.model.player import Direction, Player
from aether_widgets._panel.model.requests import Target
from aether_widgets._pictures.projections import (
    Projection,
    Spot,
    Window,
    span_holding,
    standard_spans,
)
from aether_widgets._pictures.view import MAX_SPAN

_ARROWS = {"ArrowUp": (-1, 0), "ArrowDown": (1, 0), "ArrowLeft": (0, -1), "ArrowRight": (0, 1)}
_DEGREES_ACROSS_A_PICTURE, _DEGREES_OF_A_KEY = 180, 10


class Navigator:
    """A cell is pointed at by the numbers on the two axes, as the window may have moved since."""

    def __init__(self, player: Player, index: int = 0) -> None:
        self._player, self._index = player, index

    @property
    def _projection(self) -> Projection:
        return self._player.shown.scenes[self._index].projection

    def cells_at(self, places: Sequence[Sequence[int]]) -> list[Point]:
        """Any row of a space-time diagram stands for its cell."""
        projection = self._projection
        spots = (
            projection.at_axis_numbers(down if projection.both_axes_are_space else 0, across)
            for down, across in places
        )
        return [spot.cell for spot in spots if spot]

    def click(self, place: Sequence[int] | None) -> None:
        """Explains the cell there. A second click, or one outside the grid, ends that."""
        spot = self._projection.at_axis_numbers(*place) if place else None
        if spot is None or spot == Spot(self._player.step, self._player.wanted.cell or ()):
            self._player.ask(cell=None)
        else:
            self._explain(spot)

    def pan(self, window: Window, down: int, right: int) -> None:
        """From the window in which the drag began, by so many rows and columns."""
        if self._player.wanted.view.solid:
            degrees = _DEGREES_ACROSS_A_PICTURE / window.span
            self._aim(window.left + round(right * degrees), window.top - round(down * degrees))
            return
        row = window.top + (down + window.rows // 2) * window.stride
        column = window.left + right + window.columns // 2
        self._player.change_view(
            center=self._projection.center_at(row, column), span=min(window.span, MAX_SPAN)
        )

    def zoom(self, closer: bool, pointer: Sequence[float] | None = None) -> None:
        """Keeps the place under the pointer still, or else centres on the cell being explained."""
        window = self._projection.window
        span = self._next_span(self._projection.span, closer)
        if self._player.wanted.view.solid:
            self._player.change_view(span=span)
            return
        row, column = window.rows // 2, window.columns // 2
        if pointer:
            pull = 1 - span / window.span
            row += round((pointer[0] - 0.5 - row) * pull)
            column += round((pointer[1] - 0.5 - column) * pull)
        else:
            row, column = self._projection.find(self._player.wanted.cell) or (row, column)
        center = self._projection.center_at(window.top + row * window.stride, window.left + column)
        self._player.change_view(center=center, span=span)

    def reset(self, *options: str) -> None:
        """Puts these options of the view back to their defaults."""
        self._player.ask(view=self._player.wanted.view.without(*options))

    def fit(self) -> None:
        self.reset("center", "span")

    def press(self, key: str) -> None:
        player = self._player
        actions: dict[str, Callable[[], None]] = {
            "Escape": lambda: player.ask(cell=None),
            " ": lambda: player.toggle(player.direction or Direction.FORWARD),
            ",": lambda: player.move(-1),
            ".": lambda: player.move(1),
            "Home": lambda: player.go(0),
            "End": lambda: player.go(Target.END),
            "+": lambda: self.zoom(closer=True),
            "=": lambda: self.zoom(closer=True),
            "-": lambda: self.zoom(closer=False),
            "0": self.fit,
        }
        if key in actions:
            actions[key]()
        elif player.wanted.view.solid and key in _ARROWS:
            (azimuth, elevation), (down, right) = player.wanted.view.camera, _ARROWS[key]
            self._aim(azimuth - right * _DEGREES_OF_A_KEY, elevation + down * _DEGREES_OF_A_KEY)
        else:
            self._move_choice(*_ARROWS.get(key, (0, 0)))

    def _aim(self, azimuth: float, elevation: float) -> None:
        self._player.change_view(camera=(azimuth, min(max(elevation, -90), 90)))

    def _move_choice(self, down: int, right: int) -> None:
        """With no cell in sight being explained, it begins at the origin or in the middle."""
        projection, cell = self._projection, self._player.wanted.cell
        if cell and projection.find(cell):
            spot = projection.beside(cell, down, right)
        else:
            middle = projection.window.rows // 2, projection.window.columns // 2
            spot = projection.locate(*projection.find((0,) * projection.cells.dims) or middle)
            spot = spot and Spot(projection.step, spot.cell)
        if spot:
            self._explain(spot)

    def _explain(self, spot: Spot) -> None:
        if spot.step == self._player.step:
            self._player.ask(cell=spot.cell)
        else:  # another row of a space-time diagram
            self._player.go(spot.step, cell=spot.cell)

    def _next_span(self, span: int, closer: bool) -> int:
        area = self._player.wanted.size.area
        if not closer:
            return min(span_holding(span + 1, area), MAX_SPAN)
        return max(takewhile(lambda smaller: smaller < span, standard_spans(area)), default=span)
