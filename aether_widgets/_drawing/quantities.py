"""What a picture can show for each cell. To add a view, add an entry to `QUANTITIES`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from aether_widgets._engine.grid import Grid
from aether_widgets._engine.integers import Array, widened
from aether_widgets._engine.sections import Section


@dataclass(frozen=True)
class Quantity:
    title: str
    compute: Callable[[Grid, Section, int], Array]  # the int is the view's modulus
    categories: Mapping[int, str] = field(default_factory=dict)
    cmap: str | None = None


def _value(grid: Grid, section: Section, modulus: int) -> Array:
    return section.values(grid._cells)


def _change_over(steps: int) -> Callable[[Grid, Section, int], Array]:
    def change(grid: Grid, section: Section, modulus: int) -> Array:
        earlier = section.values(grid._history().cells_at(max(grid.step - steps, 0)))
        difference: Array = widened(section.values(grid._cells), 2) - widened(earlier, 2)
        return difference

    return change


def _modulo(grid: Grid, section: Section, modulus: int) -> Array:
    return widened(section.values(grid._cells)) % modulus


def _last_activity(grid: Grid, section: Section) -> tuple[Array, Array]:
    """Who gave, and who was in play, in the step that produced this grid."""
    if grid.step == 0:
        return np.zeros(section.shape, bool), np.zeros(section.shape, bool)
    return section.activity(grid._history().cells_at(grid.step - 1), grid._rule, grid.step - 1)


def _gave(grid: Grid, section: Section, modulus: int) -> Array:
    return _last_activity(grid, section)[0].astype(np.int8)


def _turn(grid: Grid, section: Section, modulus: int) -> Array:
    gave, in_play = _last_activity(grid, section)
    its_turn = section.has_even_sum((grid.step - 1 + (grid._start.total < 0)) % 2)
    verdict: Array = np.where(gave == its_turn, 1, -1).astype(np.int8) * in_play
    return verdict


QUANTITIES = {
    "value": Quantity("Value", _value),
    "change": Quantity("Change since the last step", _change_over(1)),
    "change2": Quantity("Change since two steps ago", _change_over(2)),
    "modulo": Quantity("Value modulo n", _modulo),
    "gave": Quantity("Cells that gave", _gave, {0: "did not", 1: "gave"}),
    "turn": Quantity(
        "Checkerboard turns", _turn, {-1: "broke", 0: "empty", 1: "kept"}, "coolwarm_r"
    ),
}
