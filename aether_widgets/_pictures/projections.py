"""The kinds of picture: a plane of squares or hexagons, a space-time diagram, and a solid.

A projection says which cell, of which step, each place in a picture stands for. Its window is the
part of the grid that it covers.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np

from aether_widgets._engine.quantities import QUANTITIES
from aether_widgets._engine.snapshots import Snapshot
from aether_widgets._engine.storage.cells import Cells, Honeycomb, Point, Section, axis_names
from aether_widgets._engine.storage.integers import Array
from aether_widgets._pictures import hexagons
from aether_widgets._pictures.solids import NO_CELL, Sight, Surface
from aether_widgets._pictures.view import View

AREA = 432  # pixels across the cells of a frame, unless it is told otherwise
_SMALLEST = 9
_ROOM_TO_TRAVEL = 17
MOST_PIXELS_OF_A_SOLID = 800
_GROWTH = 1.25

_SINGLE_STEP_ROWS = 143  # a space-time diagram grows to this many rows before it skips steps


class Window(NamedTuple):
    """A rectangle of cells. In a space-time diagram the rows are steps, `stride` apart."""

    top: int
    left: int
    rows: int
    columns: int
    stride: int = 1

    @property
    def span(self) -> int:
        return max(self.rows, self.columns)

    def unless_within(self, previous: "Window | None") -> "Window":
        """Keeps the previous window while it is large enough, since a pattern's edge may waver."""
        return previous if previous and previous.covers(self) else self

    def covers(self, other: "Window") -> bool:
        return (
            self.left <= other.left <= self.left + self.columns - other.columns
            and self.top <= other.top
            and other.top + other.rows * other.stride <= self.top + self.rows * self.stride
        )


def standard_spans(area: int) -> Iterator[int]:
    """Odd numbers of cells across, growing without end. A picture keeps still between two.

    As long as cells have a pixel or more, each span fills `area` with whole pixels.
    """
    span = _SMALLEST
    while True:
        yield span
        span = int(span * _GROWTH) + 1
        span += 1 - span % 2
        if span <= area:
            pixels_per_cell = area // span
            most_cells = area // pixels_per_cell
            span = most_cells if most_cells % 2 else most_cells - 1


def span_holding(cells: int, area: int) -> int:
    """The first standard span that is large enough."""
    return next(span for span in standard_spans(area) if span >= cells)


class RowsOfStep(NamedTuple):
    """Consecutive rows of a picture, all from one step."""

    step: int
    section: Section


class Spot(NamedTuple):
    """One cell at one step."""

    step: int
    cell: Point


@dataclass(frozen=True)
class Projection(ABC):
    """How one step is laid on the page. `projection_kind` picks the subclass."""

    snapshot: Snapshot
    view: View
    window: Window

    default_scale: ClassVar[str]
    both_axes_are_space: ClassVar[bool]

    @classmethod
    @abstractmethod
    def tight_window(cls, cells: Cells, step: int, view: View) -> Window:
        """Just large enough, for a figure."""

    @classmethod
    @abstractmethod
    def steady_window(cls, cells: Cells, step: int, view: View, area: int) -> Window:
        """Of a standard size, for frames that are `area` pixels across."""

    @abstractmethod
    def _place_of(self, cell: Point) -> tuple[int, int]: ...

    @property
    def cells(self) -> Cells:
        return self.snapshot.cells

    @property
    def step(self) -> int:
        return self.snapshot.step

    @property
    def is_open_plane(self) -> bool:
        """Whether a larger window would only add empty space on every side."""
        return self.both_axes_are_space and not self.cells.edges

    def find(self, cell: Point | None) -> tuple[int, int] | None:
        """The row and column at which this cell of the current step is drawn, if it is."""
        if cell is None or len(cell) != self.cells.dims:
            return None
        place = self._place_of(cell)
        found = self.locate(*place)
        return place if found and found.cell == cell else None

    def beside(self, cell: Point, down: int, right: int) -> Spot | None:
        """Where an arrow key leads from this cell."""
        row, column = self._place_of(cell)
        return self.locate(row + down, column + right)

    @abstractmethod
    def steps_needed(self) -> set[int]: ...

    @abstractmethod
    def locate(self, row: int, column: int) -> Spot | None: ...

    @abstractmethod
    def at_axis_numbers(self, down: int, across: int) -> Spot | None:
        """Like `locate`, but by the numbers on the two axes, and so whatever the window."""

    @property
    def neighbour_axes(self) -> tuple[int | None, int | None]:
        """The axes of the neighbours drawn above and below a cell, and beside it, if any are."""
        return None, None

    @property
    def span(self) -> int:
        """How many cells there are across the picture."""
        return self.window.span

    def middle_of(self, row: float, column: float) -> tuple[float, float]:
        """How far across the picture a place lies, and how far down, from 0 to 1."""
        return (column + 0.5) / self.window.columns, (row + 0.5) / self.window.rows

    def place_at(self, across: float, down: float) -> tuple[int, int]:
        """The inverse of `middle_of`."""
        return math.floor(down * self.window.rows), math.floor(across * self.window.columns)

    def center_at(self, down: int, across: int) -> tuple[int, int]:
        """The `center` of a view, from the numbers on the two axes."""
        return down, across


class Flat(Projection):
    """Its places are the rows and columns of a section through the grid."""

    @property
    @abstractmethod
    def axis_names(self) -> tuple[str, str]:
        """Down the side, and along the bottom."""

    @property
    @abstractmethod
    def section(self) -> Section:
        """The cell at each place, whatever its step."""

    @abstractmethod
    def strips(self) -> list[RowsOfStep]:
        """What must be read, from the top. Any rows left over lie in the future."""

    @abstractmethod
    def is_even(self) -> Array:
        """Where the sum of the step and the cell's coordinates is even."""

    @abstractmethod
    def _step_in_row(self, row: int) -> int: ...

    @abstractmethod
    def _outside_wedge(self) -> Array: ...

    def steps_needed(self) -> set[int]:
        steps, quantity = {strip.step for strip in self.strips()}, QUANTITIES[self.view.show]
        return steps.union(*map(quantity.steps_before, steps))

    def masks(self) -> Iterator[Array]:
        """Places that are no part of the picture, in arrays that broadcast to its shape."""
        if self.view.wedge:
            yield self._outside_wedge()
        if self.cells.edges:
            for x, first, side in zip(self.section.coordinates(), *self.cells.bounds, strict=True):
                yield (x < first) | (x >= first + side)

    def locate(self, row: int, column: int) -> Spot | None:
        if not (0 <= row < self.window.rows and 0 <= column < self.window.columns):
            return None
        spot = Spot(self._step_in_row(row), self.section.cell(row, column))
        if (
            self.view.wedge
            and np.broadcast_to(self._outside_wedge(), self.section.shape)[row, column]
        ):
            return None
        return spot if spot.step <= self.step and self.cells.has_cell(spot.cell) else None

    def at_axis_numbers(self, down: int, across: int) -> Spot | None:
        return replace(self, window=Window(down, across, 1, 1)).locate(0, 0)


class Plane(Flat):
    """A flat slice through one step, in two dimensions or more."""

    default_scale = "linear"
    both_axes_are_space = True
    _slant: ClassVar[float] = 0  # how much further left each row is drawn than the one above

    @classmethod
    def tight_window(cls, cells: Cells, step: int, view: View) -> Window:
        if view.span:
            top, left = (middle - view.span // 2 for middle in view.center)
            return Window(top, left, view.span, view.span)
        (top, rows), (left, columns) = (_extent(cells, axis, view) for axis in view.axes)
        return Window(top, left, rows, columns)

    @classmethod
    def steady_window(cls, cells: Cells, step: int, view: View, area: int) -> Window:
        tight = cls.tight_window(cells, step, view)
        if view.span or _shows_edges(cells, view):
            return tight
        (corner, shape), axes = cells.bounds, view.axes
        room = span_holding(2 * max(shape[axis] for axis in axes) + _ROOM_TO_TRAVEL, area)
        if tight.span > room and not view.wedge:
            # It has left the origin. The window follows it in hops, so that it is seen to move.
            hop = room // 3
            down, across = (corner[axis] + shape[axis] / 2 for axis in axes)
            middles = (round(x / hop) * hop for x in (down, across - cls._slant * down))
            top, left = (middle - room // 2 for middle in middles)
            return Window(top, left, room, room)
        span = span_holding(tight.span, 0 if cls._slant else area)  # hexagons fit no whole pixels
        first = 0 if view.wedge else -(span // 2)
        return Window(first, first, span, span)

    @property
    def axis_names(self) -> tuple[str, str]:
        names, (down, across) = axis_names(self.cells.dims), self.view.axes
        return names[down], names[across]

    @property
    def neighbour_axes(self) -> tuple[int | None, int]:
        down, across = self.view.axes
        return (down if self.view.diagonal is None else None), across

    @property
    def section(self) -> Section:
        view, window, axes = self.view, self.window, range(self.cells.dims)
        down, across = view.axes
        corner = dict(zip(view.hidden_axes(self.cells.dims), view.at, strict=False))
        corner |= {down: window.top, across: window.left}
        if view.diagonal is not None:  # x[down] = x[diagonal] + its entry in `at`
            corner[view.diagonal] = window.top - corner.get(view.diagonal, 0)
        return Section(
            tuple(corner.get(axis, 0) for axis in axes),
            tuple(int(axis in (down, view.diagonal)) for axis in axes),
            tuple(int(axis == across) for axis in axes),
            (window.rows, window.columns),
        )

    def strips(self) -> list[RowsOfStep]:
        return [RowsOfStep(self.step, self.section)]

    def is_even(self) -> Array:
        return self.section.has_even_sum(self.step)

    def _step_in_row(self, row: int) -> int:
        return self.step

    def _place_of(self, cell: Point) -> tuple[int, int]:
        down, across = self.view.axes
        return cell[down] - self.window.top, cell[across] - self.window.left

    def _outside_wedge(self) -> Array:
        down, across = (self.section.coordinates()[axis] for axis in self.view.axes)
        outside: Array = (down < 0) | (down > across)
        return outside


class Hexagons(Plane):
    """The numbers along the bottom are the columns of row 0. See `hexagons.py`."""

    _slant = 0.5

    @classmethod
    def tight_window(cls, cells: Cells, step: int, view: View) -> Window:
        if view.span:
            row, column = view.center
            middle = replace(view, center=(row, column - (row + 1) // 2))
            return super().tight_window(cells, step, middle)
        (top, left), (rows, columns) = cells.bounds
        shifts = (np.arange(top, top + rows) + 1) // 2
        if cells.edges:
            return Window(top, left - int(shifts[-1]), rows, columns + int(shifts[-1] - shifts[0]))
        is_used = cells.excess.block(*cells.bounds) != 0
        ends = np.array([is_used.argmax(axis=1), columns - 1 - is_used[:, ::-1].argmax(axis=1)])
        across = abs(left + ends - np.arange(top, top + rows) / 2) * is_used.any(axis=1)
        (first_row, height), reach = _extent(cells, 0, view), math.ceil(across.max())
        reach += 1 + reach // 12 if cells.background else 0
        return Window(first_row, -reach, height, 2 * reach + 1)

    @property
    def axis_names(self) -> tuple[str, str]:
        return "row", "column of row 0"

    @property
    def section(self) -> Section:
        window = self.window
        return Honeycomb((window.top, window.left), (1, 0), (0, 1), (window.rows, window.columns))

    def middle_of(self, row: float, column: float) -> tuple[float, float]:
        (x, y), (width, height) = hexagons.middle_of(self.window, row, column), self.extent
        return x / width, y / height

    def place_at(self, across: float, down: float) -> tuple[int, int]:
        row, column = hexagons.place_at(self.window, *np.multiply((across, down), self.extent))
        return int(row), int(column)

    def center_at(self, down: int, across: int) -> tuple[int, int]:
        return down, across + (down + 1) // 2

    @property
    def extent(self) -> tuple[float, float]:
        return hexagons.extent_of(self.window)

    def _place_of(self, cell: Point) -> tuple[int, int]:
        row, column = cell
        return super()._place_of((row, column - (row + 1) // 2))


class SpaceTime(Flat):
    """A line of cells at every step so far, with time going down."""

    default_scale = "symlog"  # the seed is in the picture, and would leave a linear scale dark
    both_axes_are_space = False

    @classmethod
    def tight_window(cls, cells: Cells, step: int, view: View) -> Window:
        if view.span:
            top, left = (middle - view.span // 2 for middle in view.center)
            return Window(max(top, 0), left, view.span, view.span)
        left, columns = _extent(cells, 0, view)
        stride = _stride_to_fit(step, rows=max(columns, AREA))
        return Window(0, left, step // stride + 1, columns, stride)

    @classmethod
    def steady_window(cls, cells: Cells, step: int, view: View, area: int) -> Window:
        if view.span:
            return cls.tight_window(cells, step, view)
        left, columns = _extent(cells, 0, view)
        span = span_holding(max(columns, min(step + 1, _SINGLE_STEP_ROWS)), area)
        if not _shows_edges(cells, view):
            left, columns = (0 if view.wedge else -(span // 2)), span
        rows = min(span, area, AREA)  # each row is a seek, so more pixels do not bring more rows
        return Window(0, left, rows, columns, _stride_to_fit(step, rows))

    @property
    def axis_names(self) -> tuple[str, str]:
        return "step", axis_names(1)[0]

    @property
    def neighbour_axes(self) -> tuple[int | None, int]:
        return None, 0

    @property
    def section(self) -> Section:
        return Section((self.window.left,), (0,), (1,), (self.window.rows, self.window.columns))

    def strips(self) -> list[RowsOfStep]:
        line = Section((self.window.left,), (0,), (1,), (1, self.window.columns))
        return [RowsOfStep(step, line) for step in self._steps() if step <= self.step]

    def is_even(self) -> Array:
        even_steps = np.array([[step % 2 == 0] for step in self._steps()])
        even: Array = self.section.has_even_sum(0) == even_steps
        return even

    def masks(self) -> Iterator[Array]:
        yield from super().masks()
        yield np.array([[step > self.step] for step in self._steps()])

    def beside(self, cell: Point, down: int, right: int) -> Spot | None:
        return Spot(max(0, self.step + down), (cell[0] + right,))

    def _steps(self) -> list[int]:
        return [self._step_in_row(row) for row in range(self.window.rows)]

    def _step_in_row(self, row: int) -> int:
        return self.window.top + row * self.window.stride

    def _place_of(self, cell: Point) -> tuple[int, int]:
        return (self.step - self.window.top) // self.window.stride, cell[0] - self.window.left

    def _outside_wedge(self) -> Array:
        return self.section.coordinates()[0] < 0


@dataclass(frozen=True)
class Solid(Projection):
    """Three axes of one step, as a body. `read_scene` fills in its surface and its sight.

    The window's places are pixels, and its corner is the camera's elevation and azimuth. So a drag
    moves the camera as it would move a plane's window.
    """

    surface: Surface | None = None
    sight: Sight | None = None

    default_scale = "linear"
    both_axes_are_space = True

    @classmethod
    def tight_window(cls, cells: Cells, step: int, view: View) -> Window:
        return cls.steady_window(cells, step, view, MOST_PIXELS_OF_A_SOLID)

    @classmethod
    def steady_window(cls, cells: Cells, step: int, view: View, area: int) -> Window:
        (azimuth, elevation), pixels = view.camera, min(area, MOST_PIXELS_OF_A_SOLID)
        return Window(round(elevation), round(azimuth), pixels, pixels)

    @property
    def is_open_plane(self) -> bool:
        return False

    @property
    def axes(self) -> Point:
        return *self.view.axes, self.view.hidden_axes(self.cells.dims)[0]

    @property
    def span(self) -> int:
        assert self.surface
        return self.view.span or span_holding(self.surface.diameter, MOST_PIXELS_OF_A_SOLID**2)

    def steps_needed(self) -> set[int]:
        return {self.step, *QUANTITIES[self.view.show].steps_before(self.step)}

    def locate(self, row: int, column: int) -> Spot | None:
        assert self.surface and self.sight
        is_inside = 0 <= row < self.window.rows and 0 <= column < self.window.columns
        if not is_inside or (cube := self.sight.cubes[row, column]) == NO_CELL:
            return None
        return Spot(self.step, tuple(int(offsets[cube]) for offsets in self.surface.cells))

    def at_axis_numbers(self, down: int, across: int) -> Spot | None:
        return self.locate(down - self.window.top, across - self.window.left)

    def _place_of(self, cell: Point) -> tuple[int, int]:
        """One of its pixels, or a place outside if it is hidden."""
        assert self.surface and self.sight
        cubes = np.flatnonzero(np.all(list(map(np.equal, self.surface.cells, cell)), axis=0))
        pixels = np.argwhere(np.isin(self.sight.cubes, cubes))
        if not len(pixels):
            return -1, -1
        row, column = pixels[abs(pixels - pixels.mean(axis=0)).sum(axis=1).argmin()]
        return int(row), int(column)


def projection_kind(snapshot: Snapshot, view: View) -> type[Projection]:
    if snapshot.is_hexagonal:
        return Hexagons
    return Solid if view.solid else SpaceTime if snapshot.cells.dims == 1 else Plane


def tight_projection(snapshot: Snapshot, view: View) -> Projection:
    kind = projection_kind(snapshot, view)
    return kind(snapshot, view, kind.tight_window(snapshot.cells, snapshot.step, view))


def steady_projection(
    snapshot: Snapshot, view: View, area: int, previous: Window | None = None
) -> Projection:
    """`previous` is the window of another frame with the same view."""
    kind = projection_kind(snapshot, view)
    window = kind.steady_window(snapshot.cells, snapshot.step, view, area)
    return kind(snapshot, view, window if view.solid else window.unless_within(previous))


def _shows_edges(cells: Cells, view: View) -> bool:
    return bool(cells.edges) and not view.wedge


def _extent(cells: Cells, axis: int, view: View) -> tuple[int, int]:
    """The first offset and the number of cells that show everything along one axis."""
    if _shows_edges(cells, view):
        corner, shape = cells.bounds
        return corner[axis], shape[axis]
    reach = cells.reach[axis]
    reach += 1 + reach // 12 if cells.background else 0  # a margin, in which it can be seen
    return (0, reach + 1) if view.wedge else (-reach, 2 * reach + 1)


def _stride_to_fit(step: int, rows: int) -> int:
    """The least power of two at which so many rows reach this step."""
    return 1 << (step // rows).bit_length()
