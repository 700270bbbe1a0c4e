"""The exact numbers behind a picture."""

from dataclasses import dataclass, replace

import numpy as np

from aether_widgets._drawing.colours import ColourScale, choose_scale
from aether_widgets._drawing.quantities import QUANTITIES
from aether_widgets._drawing.view import View
from aether_widgets._drawing.windows import Window
from aether_widgets._engine.cells import Point
from aether_widgets._engine.grid import Grid
from aether_widgets._engine.integers import Array, require_memory
from aether_widgets._engine.sections import Section
from aether_widgets._numbers import brief
from aether_widgets._progress import task

_BYTES_PER_CELL = 24


@dataclass(frozen=True)
class Scene:
    grid: Grid
    view: View
    window: Window
    section: Section
    values: Array  # of the view's quantity; 0 where hidden and in gaps
    unmasked: Array
    hidden: Array | None  # not part of the picture
    gaps: Array | None  # of the other parity
    scale: ColourScale

    @property
    def title(self) -> str:
        return f"{self.grid._rule.title}, step {brief(self.grid.step)}"

    @property
    def axis_names(self) -> tuple[str, str]:
        """Down the side, and along the bottom."""
        if self.grid.dims <= 2:
            names = ("step", "x") if self.grid.dims == 1 else ("row", "column")
            return names[self.view.axes[0]], names[self.view.axes[1]]
        return f"x{self.view.axes[0] + 1}", f"x{self.view.axes[1] + 1}"

    def shades(self, precise: bool = False) -> Array:
        """The values as floats, each gap filled with the mean of the cells beside it."""
        shades = self.scale.shades(self.values, precise)
        if self.gaps is None:
            return shades
        known = ~self.gaps if self.hidden is None else ~(self.gaps | self.hidden)
        means = _sum_beside(shades * known) / np.maximum(_sum_beside(known.astype(np.int8)), 1)
        return np.where(self.gaps, means, shades)

    def numbered(self) -> Array:
        """The cells whose number is written in them, where there is room."""
        wanted: Array = self.values != 0
        for mask in (self.gaps, self.hidden):
            wanted = wanted if mask is None else wanted & ~mask
        return wanted & (self.view.numbers and not self.scale.categories)

    def locate(self, row: int, column: int) -> tuple[int, Point] | None:
        """The step and the cell at this place in the picture."""
        if not (0 <= row < self.window.rows and 0 <= column < self.window.columns):
            return None
        cell, cells = self.section.cell(row, column), self.grid._cells
        step = self.grid.step if self.grid.dims > 1 else _step_in_row(self.window, row)
        if step > self.grid.step or (cells.edges and not cells.spans(cell)):
            return None
        return step, cell

    def find(self, cell: Point) -> tuple[int, int] | None:
        """The row and column at which this cell of the current step is drawn."""
        window, (down, across) = self.window, self.view.axes
        if self.grid.dims == 1:
            row, column = (self.grid.step - window.top) // window.stride, cell[0] - window.left
        else:
            row, column = cell[down] - window.top, cell[across] - window.left
        found = self.locate(row, column)
        return (row, column) if found and found[1] == cell else None


def make_scene(grid: Grid, view: View, window: Window) -> Scene:
    size = window.rows * window.columns
    require_memory(size * _BYTES_PER_CELL, grid._memory_limit, "A picture of so many cells")
    history = grid._history()  # held, so that a run replayed for this picture is replayed once
    grid = Grid(history, grid.step, grid._cells)
    section, quantity = _section(grid.dims, view, window), QUANTITIES[view.show]
    rows, columns = np.ogrid[: window.rows, : window.columns]
    masks = []
    if grid.dims == 1:
        steps = [_step_in_row(window, row) for row in range(window.rows)]
        line = replace(section, shape=(1, window.columns))
        lines = []
        with task("Drawing", len(steps), "row") as progress:
            for step in steps:
                if step <= grid.step:
                    earlier = Grid(history, step, history.cells_at(step))
                    lines.append(quantity.compute(earlier, line, view.modulus))
                progress.update(len(lines))
        future = np.zeros((window.rows - len(lines), window.columns), np.int8)
        values = np.concatenate([*lines, future])
        masks.append(rows >= len(lines))
        even = line.has_even_sum(0) == np.array([[step % 2 == 0] for step in steps])
    else:
        values = quantity.compute(grid, section, view.modulus)
        even = section.has_even_sum(grid.step) if view.parity else np.array(True)
    if view.wedge:
        down = rows + window.top if grid.dims > 1 else rows * 0
        masks.append((down < 0) | (down > columns + window.left))
    if grid._cells.edges:
        for x, first, side in zip(section.coordinates(), *grid._cells.bounds, strict=True):
            masks.append((x < first) | (x >= first + side))

    hidden = _union(masks, values.shape)
    gaps = (~even if view.parity == "even" else even) if view.parity else None
    ignored = _union([mask for mask in (hidden, gaps) if mask is not None], values.shape)
    shown = values if ignored is None else values[~ignored]
    low, high = (int(shown.min()), int(shown.max())) if shown.size else (0, 0)
    masked = values if ignored is None else values * ~ignored
    scale = choose_scale(low, high, view, grid.dims)
    return Scene(grid, view, window, section, masked, values, hidden, gaps, scale)


def _step_in_row(window: Window, row: int) -> int:
    return window.top + row * window.stride


def _section(dims: int, view: View, window: Window) -> Section:
    shape = window.rows, window.columns
    if dims == 1:
        return Section((window.left,), (0,), (1,), shape)
    vertical, horizontal = view.axes
    corner = dict(zip(view.hidden_axes(dims), view.at, strict=False))
    corner |= {vertical: window.top, horizontal: window.left}
    if view.diagonal is not None:  # x[vertical] = x[diagonal] + its entry in `at`
        corner[view.diagonal] = window.top - corner.get(view.diagonal, 0)
    return Section(
        tuple(corner.get(axis, 0) for axis in range(dims)),
        tuple(int(axis in (vertical, view.diagonal)) for axis in range(dims)),
        tuple(int(axis == horizontal) for axis in range(dims)),
        shape,
    )


def _union(masks: list[Array], shape: Point) -> Array | None:
    union = None
    for mask in masks:
        if mask.any():
            union = mask if union is None else union | mask
    return None if union is None else np.broadcast_to(union, shape)


def _sum_beside(array: Array) -> Array:
    padded = np.pad(array, 1)
    total: Array = padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]
    return total
