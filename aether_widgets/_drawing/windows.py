"""Chooses which cells a picture covers."""

from typing import NamedTuple

from aether_widgets._drawing.view import View
from aether_widgets._engine.grid import Grid

AREA = 432  # pixels across the cells of a frame
_SMALLEST = 9
_GROWTH = 1.25
_SINGLE_STEP_ROWS = 143


class Window(NamedTuple):
    """In 1D the rows are steps, `stride` apart."""

    top: int
    left: int
    rows: int
    columns: int
    stride: int = 1


def choose_window(grid: Grid, view: View, area: int | None = AREA) -> Window:
    """With an `area`, sizes come from a short ladder, so the picture keeps still as it grows."""
    corner, shape = grid._cells.bounds
    axes = (0, 0) if grid.dims == 1 else view.axes
    reaches = [grid._cells.reach[axis] for axis in axes]
    if view.span:
        top, left = (middle - view.span // 2 for middle in view.center)
        return Window(max(top, 0) if grid.dims == 1 else top, left, view.span, view.span)
    needed = [reach + 1 if view.wedge else 2 * reach + 1 for reach in reaches]
    if grid._cells.edges and not view.wedge:
        top, left, rows, columns = *(corner[axis] for axis in axes), *(shape[axis] for axis in axes)
    else:
        steps = min(grid.step + 1, _SINGLE_STEP_ROWS) if grid.dims == 1 else 0
        rows, columns = (rung(max(*needed, steps), area),) * 2 if area else needed
        top, left = (0, 0) if view.wedge else (-(rows // 2), -(columns // 2))
    if grid.dims > 1:
        return Window(top, left, rows, columns)
    if area:
        rows = min(rung(max(columns, min(grid.step + 1, _SINGLE_STEP_ROWS)), area), area)
    else:
        rows = min(grid.step + 1, max(columns, AREA))
    stride = 1 << (grid.step // rows).bit_length()
    return Window(0, left, rows if area else grid.step // stride + 1, columns, stride)


def rung(needed: int, area: int = AREA) -> int:
    """The first size on the ladder that is large enough. Each fills `area` with whole pixels."""
    size = _SMALLEST
    while size < needed:
        size = int(size * _GROWTH) + 1 | 1
        if size <= area:
            size = area // (area // size) - 1 | 1  # the most cells, odd, at that many pixels each
    return size


def steadied(window: Window, previous: Window | None) -> Window:
    """Keeps the larger window when a pattern's edge wavers."""
    shrank = previous and previous.columns > window.columns and previous.stride == window.stride
    return previous if previous and shrank else window
