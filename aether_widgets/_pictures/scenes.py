"""The exact numbers behind a picture, and the one definition of how they look."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable

from aether_widgets._base.numbers import brief
from aether_widgets._base.text import html_table
from aether_widgets._base.work import Progress, Work, reported_as
from aether_widgets._engine.quantities import (
    QUANTITIES,
    Reading,
    number_far_away,
    read_everywhere,
    read_quantity,
)
from aether_widgets._engine.snapshots import Snapshot
from aether_widgets._engine.storage.box import Box
from aether_widgets._engine.storage.cells import Cells, Point, Scatter
from aether_widgets._engine.storage.integers import (
    Array,
    extremes_of,
    is_real,
    raised,
    require_memory,
)
from aether_widgets._pictures.colours import ColourScale, choose_colormap, choose_scale
from aether_widgets._pictures.projections import (
    Flat,
    Projection,
    RowsOfStep,
    Solid,
    Window,
    tight_projection,
)
from aether_widgets._pictures.solids import NO_CELL, Sight, Surface, find_surface, look_at, shaded
from aether_widgets._pictures.view import View, content_captions, require_drawable, require_meaning

_BYTES_PER_CELL = 24
_LARGEST_READ_ALOUD = 27
_SHARP_CUBE = 4  # pixels across, since a face is seen at a slant


@dataclass(frozen=True)
class Scene:
    """Each array has one entry for each place in the projection's window."""

    projection: Projection
    values: Array  # what the cells hold
    numbers: Array  # what the view shows for them
    hidden: Array | None  # not part of the picture
    gaps: Array | None  # of the other parity
    extremes: tuple[int, int]  # of the numbers that are neither
    scale: ColourScale

    @property
    def snapshot(self) -> Snapshot:
        return self.projection.snapshot

    @property
    def cells(self) -> Cells:
        return self.projection.cells

    @property
    def step(self) -> int:
        return self.projection.step

    @property
    def view(self) -> View:
        return self.projection.view

    @property
    def window(self) -> Window:
        return self.projection.window

    @property
    def title(self) -> str:
        return self.snapshot.title

    @property
    def subtitle(self) -> str:
        """Whatever makes this more than a picture of all the values. It may be empty."""
        return "; ".join(caption.text for caption in content_captions(self.view, self.cells.dims))

    @property
    def is_one_line(self) -> bool:
        """A line of numbers with no earlier steps, so that going down means nothing."""
        return self.snapshot.timeline is None and self.cells.dims == 1

    @property
    def has_means(self) -> bool:
        """Whether the mean of two of its numbers means anything. That of two states does not."""
        return not (self.scale.categories or QUANTITIES[self.view.show].is_cyclic)

    @property
    def why_flat(self) -> str:
        """A sentence if the picture has only one colour, or none."""
        (low, high), scale, quantity = self.extremes, self.scale, QUANTITIES[self.view.show]
        if self.hidden is not None and self.hidden.all():
            if self.view.solid:
                return f"No cell differs from the background by {brief(self.view.level)} or more."
            return "This picture lies beyond the edge of the grid."
        if low != high:
            is_beyond = not scale.categories and (low >= scale.high or high <= scale.low)
            return "Every number here lies beyond the locked colours." * is_beyond
        if self.view.solid:
            return ""
        if not quantity.is_the_value:
            if self.step == 0 and quantity.steps_back:
                return "Step 0 has no step before it to compare with."
            number = quantity.categories.get(low, brief(low))
            return f"{quantity.title}: {number} for every cell here."
        states, cells = self.snapshot.states.part(quantity.field), self.cells.part(quantity.field)
        holds = f"{'is' if states.are_told_by_name else 'holds'} {states.word_for(low)}"
        if cells.extremes == (low, high) and (cells.edges or low == cells.background):
            return f"Every cell {holds}."
        return f"Every cell shown {holds}. This zoom, slice or parity leaves out the others."

    def scale_for(self, low: int, high: int) -> ColourScale:
        """The colour scale that it would have if these were its extremes."""
        return _scale_for(low, high, self.projection)

    def left_out(self) -> Array | None:
        return _union([self.hidden, self.gaps], self.numbers.shape)

    def shades(self, precise: bool = True, rows: slice = slice(None)) -> Array:
        """The numbers as floats. A gap takes the mean of the cells beside it, or one of them."""
        top, bottom, _ = rows.indices(len(self.numbers))
        around = slice(max(top - 1, 0), bottom + 1)  # a gap needs the rows above and below it
        numbers = self.numbers[around]
        hidden, gaps = (None if mask is None else mask[around] for mask in (self.hidden, self.gaps))
        left_out = _union([hidden, gaps], numbers.shape)
        shades = self.scale.shades(numbers if left_out is None else numbers * ~left_out, precise)
        if gaps is not None and left_out is not None:
            beside, is_known = _beside(shades), _beside(~left_out)
            if self.has_means:
                filling = sum(beside) / np.maximum(sum(k.view(np.int8) for k in is_known), 1)
            else:
                filling = np.select(is_known, beside)
            shades = np.where(gaps, filling, shades)
        return shades[top - around.start : bottom - around.start]

    def image_data(self, is_ruled: bool) -> Array:
        """For `imshow`. On a ruled grid a zero is left blank, if it means only an empty cell."""
        has_blanks = is_ruled and not (self.scale.categories or self.cells.background)
        is_blank = self.numbers == 0 if has_blanks else None
        blank = _union([self.hidden, is_blank], self.numbers.shape)
        return self.shades() if blank is None else np.ma.masked_array(self.shades(), blank)

    def image_style(self, dark: bool = False) -> dict[str, Any]:
        """For `imshow`."""
        return {"cmap": choose_colormap(self.view, self.scale, dark), "norm": self.scale.norm()}

    def numbered(self) -> Array:
        """The cells whose number is written in them, where there is room."""
        if not self.view.numbers or self.scale.categories:
            return np.zeros(self.numbers.shape, bool)
        left_out = self.left_out()
        wanted: Array = (self.numbers != 0) | bool(self.cells.background)
        return wanted if left_out is None else wanted & ~left_out


@dataclass(frozen=True)
class SolidScene(Scene):
    """Its arrays have an entry for each pixel."""

    sight: Sight
    of_cubes: Array  # [row, cube]: each cube's number, or in a gap those of the cells beside it

    def colours(self, dark: bool) -> Array:
        """RGBA. Each cube is coloured once, which takes far less memory than each of its pixels."""
        shades = np.pad(self.scale.shades(self.of_cubes, precise=True), [(0, 0), (0, 1)])
        if self.view.parity:
            shades = shades.mean(axis=0, keepdims=True) if self.has_means else shades[:1]
        colours = ScalarMappable(**self.image_style(dark)).to_rgba(shades, bytes=True)
        mixed = (colours.sum(axis=0, dtype=np.uint16) // len(colours)).astype(np.uint8)
        return shaded(np.take(mixed, self.sight.cubes, axis=0), self.sight)


def _read_solid(solid: Solid) -> Work[Scene]:
    """Its colours follow the whole surface, so they keep still while it turns."""
    snapshot, view, dims = solid.snapshot, solid.view, solid.cells.dims
    at = dict(zip(view.hidden_axes(dims), view.at, strict=False))
    offsets, quantity = tuple(at.get(axis, 0) for axis in range(dims)), QUANTITIES[view.show]
    surface = solid.surface or (
        yield from find_surface(solid.cells, solid.axes, offsets, view.level)
    )
    solid = replace(solid, surface=surface)
    sight = look_at(surface, view.camera, solid.span, solid.window.rows)
    cubes = Scatter(surface.cells)
    values, numbers = yield from read_quantity(quantity, snapshot, cubes, view.modulus)
    is_gap, of_cubes = np.zeros(cubes.shape, bool), numbers[np.newaxis]
    if view.parity:
        is_gap = cubes.has_even_sum(solid.step) != (view.parity == "even")
        beside = _beside_on_its_face(surface, solid.axes, is_gap, count=4)
        _, around = yield from read_quantity(quantity, snapshot, beside, view.modulus)
        of_cubes = np.tile(numbers, (4, 1)).astype(np.result_type(numbers, around))
        of_cubes[:, is_gap] = around.reshape(4, -1)
    elif surface.stride > 1 or solid.window.rows < _SHARP_CUBE * solid.span:
        # As in `resampling.py`, each small cube of a flat face is mixed with the next.
        beside = _beside_on_its_face(surface, solid.axes, surface.is_flat, count=1)
        _, next_ones = yield from read_quantity(quantity, snapshot, beside, view.modulus)
        of_cubes = np.tile(numbers, (2, 1)).astype(np.result_type(numbers, next_ones))
        of_cubes[1, surface.is_flat] = next_ones
    far = yield from number_far_away(quantity, snapshot, view.modulus)
    extremes = far, far
    if of_cubes.size:
        extremes = min(far, int(of_cubes.min())), max(far, int(of_cubes.max()))

    def by_pixel(array: Array) -> Array:
        return np.append(array, np.zeros(1, array.dtype)).take(sight.cubes)

    return SolidScene(
        replace(solid, sight=sight),
        *(by_pixel(values), by_pixel(numbers), sight.cubes == NO_CELL, by_pixel(is_gap)),
        extremes,
        _scale_for(*extremes, solid),
        sight,
        of_cubes,
    )


def _beside_on_its_face(surface: Surface, axes: Point, chosen: Array, count: int) -> Scatter:
    """So many of the four neighbours that a slice would show around each chosen cube."""
    face = (2 * surface.is_cut + abs(surface.normals))[:, chosen].argmax(axis=0)
    cells = [np.tile(offsets[chosen], (count, 1)) for offsets in surface.cells]
    for row, (turn, move) in enumerate(list(itertools.product((1, 2), (-1, 1)))[:count]):
        for place, axis in enumerate(axes):
            cells[axis][row] += move * ((face + turn) % 3 == place)
    return Scatter(tuple(offsets.ravel() for offsets in cells))


def make_scene(projection: Flat, readings: Sequence[Reading]) -> Scene:
    """From one reading for each of the projection's strips."""
    view, shape = projection.view, projection.section.shape
    values = _stacked([reading.values for reading in readings], shape)
    numbers = _stacked([reading.numbers for reading in readings], shape)
    hidden, gaps = _union(projection.masks(), shape), None
    if view.parity:
        gaps = projection.is_even() != (view.parity == "even")
    left_out = _union([hidden, gaps], shape)
    shown = numbers if left_out is None else numbers[~left_out]
    low, high = extremes_of(shown) if shown.size else (0, 0)
    scale = _scale_for(low, high, projection)
    return Scene(projection, values, numbers, hidden, gaps, (low, high), scale)


def on_one_scale(scenes: Sequence[Scene]) -> tuple[Scene, ...]:
    """The same scenes, with each colour meaning the same number. A state keeps its own colour."""
    sharing = [scene for scene in scenes if not scene.scale.is_of_states]
    if not sharing:
        return tuple(scenes)
    lows, highs = zip(*(scene.extremes for scene in sharing), strict=True)
    # Two colours will do only if no run has more values.
    richest = max(sharing, key=lambda scene: (is_real(scene.numbers), not scene.scale.categories))
    scale = richest.scale_for(min(lows), max(highs))
    return tuple(
        scene if scene.scale.is_of_states else replace(scene, scale=scale) for scene in scenes
    )


def _scale_for(low: int, high: int, projection: Projection) -> ColourScale:
    snapshot, view = projection.snapshot, projection.view
    default_kind = QUANTITIES[snapshot.quantity_for(view.show)].scale or projection.default_scale
    return choose_scale(low, high, view, snapshot.states, default_kind)


def _stacked(strips: list[Array], shape: tuple[int, int]) -> Array:
    """The strips from the top, and zeros below them."""
    rows, columns = shape
    missing = rows - sum(map(len, strips))
    if len(strips) == 1 and not missing:
        return strips[0]
    return np.concatenate([*strips, np.zeros((missing, columns), np.int8)])


def _union(masks: Iterable[Array | None], shape: Point) -> Array | None:
    """None if it marks nothing, which saves passes over a large picture."""
    union = None
    for mask in masks:
        if mask is not None and mask.any():
            union = mask if union is None else union | mask
    return None if union is None else np.broadcast_to(union, shape)


def _beside(array: Array) -> list[Array]:
    """What lies to the left of each place, to its right, above it and below it."""
    padded = np.pad(array, 1)
    return [padded[1:-1, :-2], padded[1:-1, 2:], padded[:-2, 1:-1], padded[2:, 1:-1]]


def read_scene(projection: Projection) -> Work[Scene]:
    """It holds only one strip's grids at a time, since a space-time diagram has hundreds."""
    shown, view, window = projection.snapshot, projection.view, projection.window
    require_meaning(view, shown.rule)
    require_drawable(view, shown.states, shown.is_hexagonal)
    needed = window.rows * window.columns * _BYTES_PER_CELL
    require_memory(needed, shown.memory_limit, "A picture of so many cells")
    if isinstance(projection, Solid):
        return (yield from _read_solid(projection))
    assert isinstance(projection, Flat)
    quantity, strips = QUANTITIES[view.show], projection.strips()

    def read(strip: RowsOfStep) -> Work[Reading]:
        snapshot = shown
        if shown.timeline and strip.step != shown.step:
            cells = yield from shown.timeline.seek(strip.step)
            snapshot = Snapshot(
                cells.on(shown.cells.background), step=strip.step, timeline=shown.timeline
            )
            yield None
        return (yield from read_quantity(quantity, snapshot, strip.section, view.modulus))

    readings: list[Reading] = []
    for strip in strips:
        work = read(strip)
        if len(strips) > 1:
            work = reported_as(Progress("Drawing", len(readings), len(strips), "row"), work)
        readings.append((yield from work))
    return make_scene(projection, readings)


def tight_scene(snapshot: Snapshot, view: View) -> Work[Scene]:
    """Reads the scene for a figure, whose window is just large enough."""
    return read_scene(tight_projection(snapshot, view))


def read_numbers(snapshot: Snapshot, view: View) -> Work[Cells]:
    """The numbers that a view shows, however they are drawn: the whole grid, or the whole slice."""
    if snapshot.cells.dims > 2:
        scene = yield from tight_scene(snapshot, view.what_is_shown())
        far = yield from number_far_away(QUANTITIES[view.show], snapshot, view.modulus)
        return Box.centred(raised(scene.numbers, -far), edges="sink").on(far)
    cells, box = yield from read_everywhere(snapshot, view.show, view.modulus)
    values = cells.excess.array(box.corner, box.shape, snapshot.memory_limit)
    return Box(values, box.corner, edges="sink").on(cells.background)


def grid_table(scene: Scene) -> str:
    """Every number of a small picture. Empty for a large one."""
    window, categories = scene.window, scene.scale.categories
    if window.span > _LARGEST_READ_ALOUD or not isinstance(scene.projection, Flat):
        return ""
    side_name, bottom_name = scene.projection.axis_names
    left_out = scene.left_out()
    rows = [["", *(f"{bottom_name} {window.left + column}" for column in range(window.columns))]]
    for row, numbers in enumerate(scene.numbers.tolist()):
        texts = [
            "" if left_out is not None and left_out[row, column] else categories.get(n, brief(n))
            for column, n in enumerate(numbers)
        ]
        rows.append([f"{side_name} {window.top + row * window.stride}", *texts])
    caption = ". ".join(filter(None, (scene.title, scene.subtitle)))
    return html_table(rows, caption)
