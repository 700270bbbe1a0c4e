"""The geometry of a pattern seen as a lit body, with one octant cut away.

Its surface is found once for each step. To turn it, every cube of that is stamped on the picture
again, from the furthest to the nearest. The projection is parallel, so all cubes have one outline.
"""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aether_widgets._base.numbers import divide_up
from aether_widgets._base.work import Work
from aether_widgets._engine.storage.cells import Block, Cells, Point
from aether_widgets._engine.storage.integers import Array

NO_CELL = -1
_MOST_CUBES_ACROSS = 300  # beyond it, a cube stands for several cells, and is solid if any is
_CELLS_AT_A_TIME = 4_000_000
_RIM = 4  # empty cubes around the body, so that smoothing stays within the array
_TOWARD_LAMP = np.array([-0.45, 0.6, 0.66])  # to the right, upward, and toward the viewer
_SMOOTH_CUBE, _SHARP_CUBE = 3, 9  # pixels across. Small cubes are lit as one smooth surface.


@dataclass(frozen=True, eq=False)
class Surface:
    """The cubes that touch the air. Arrays are [axis, cube], for the three axes shown."""

    cells: tuple[Array, ...]  # the offsets on every axis of the grid
    places: Array  # from the body's middle, in cubes
    normals: Array
    is_cut: Array  # whether the face toward higher offsets was laid bare
    stride: int  # cells across a cube

    @cached_property
    def is_flat(self) -> Array:
        """Which cubes lie in a plane with all those around them, as on a cut or on a wall."""
        found: Array = self.is_cut.any(axis=0) | (abs(self.normals).max(axis=0, initial=0) == 1)
        return found

    @property
    def diameter(self) -> int:
        """In cells. From any side, it fits in a picture that is so wide."""
        furthest = np.square(self.places).sum(axis=0).max(initial=0)
        return (2 * math.ceil(math.sqrt(furthest)) + 3) * self.stride


class Sight(NamedTuple):
    """For each pixel: which cube of a surface it shows, and how that is lit."""

    cubes: Array
    light: Array  # multiplies its colour
    sheen: Array  # and then so much white is mixed in, or a dark body would show no shape


def find_surface(cells: Cells, axes: Point, at: Point, level: int) -> Work[Surface]:
    """`at` has an offset for every axis. A cell is solid if it is `level` from the background."""
    corner, shape = cells.bounds
    stride = math.ceil(max(shape[axis] for axis in axes) / _MOST_CUBES_ACROSS)
    # Along each axis, a cube reaches from its first cell to its last, which is on a cut if any is.
    firsts, lasts = ([np.array([offset]) for offset in at] for _ in range(2))
    for axis in axes:
        first, last = corner[axis], corner[axis] + shape[axis] - 1
        ends = stride * np.arange(divide_up(first, stride), divide_up(last, stride) + 1)
        firsts[axis], lasts[axis] = np.maximum(ends - stride + 1, first), np.minimum(ends, last)
    is_solid = yield from _solid_cubes(cells, firsts, lasts, axes, level)
    density = _smoothed(is_solid)
    yield None

    first_cut = np.array([_RIM + np.searchsorted(lasts[axis], 1) for axis in axes])
    _fill_cut_faces(is_solid, first_cut)
    is_solid[tuple(slice(first, None) for first in first_cut)] = False
    moves = np.array(is_solid.strides)  # a flag takes one byte
    flat, reach = is_solid.ravel(), moves[0]
    is_buried = flat[reach:-reach].copy()
    for move in (*moves, *-moves):
        is_buried &= flat[reach + move : flat.size - reach + move]
    found = np.flatnonzero(flat[reach:-reach] ^ is_buried) + reach
    indices = np.array(np.unravel_index(found, is_solid.shape))

    downhill = np.array(
        [density.take(found - 2 * move) - density.take(found + 2 * move) for move in moves],
        np.float32,
    )
    normals = downhill / np.maximum(np.linalg.norm(downhill, axis=0), 1)
    is_beyond = indices >= first_cut[:, np.newaxis]
    is_cut = (indices == first_cut[:, np.newaxis] - 1) & (is_beyond.sum(axis=0) == 2)
    offsets = [np.full(len(found), offset) for offset in at]
    for axis, along in zip(axes, indices, strict=True):
        offsets[axis] = lasts[axis][along - _RIM]
    if stride > 1:
        _move_onto_solid_cells(offsets, cells, axes, stride, level)
    middle = (np.array(is_solid.shape)[:, np.newaxis] - 1) / 2
    return Surface(tuple(offsets), (indices - middle).astype(np.float32), normals, is_cut, stride)


def _is_solid(excess: Array, level: int) -> Array:
    found: Array = (excess >= level) | (excess <= -level)
    return found


def _solid_cubes(
    cells: Cells, firsts: list[Array], lasts: list[Array], axes: Point, level: int
) -> Work[Array]:
    """Marks the cubes that hold a solid cell, in the order of `axes`, and with a rim of air."""
    sides = [int(high[-1] - low[0]) + 1 for low, high in zip(firsts, lasts, strict=True)]
    first, parts = min(axes), []
    count = min(1 + math.prod(sides) // _CELLS_AT_A_TIME, len(firsts[first]))
    for band in np.array_split(np.arange(len(firsts[first])), count):
        starts = [line[band] if axis == first else line for axis, line in enumerate(firsts)]
        sides[first] = int(lasts[first][band[-1]] - starts[first][0]) + 1
        block = Block(tuple(int(line[0]) for line in starts), tuple(sides))
        part = _is_solid(block.values(cells.excess), level)
        for axis in (axis for axis in axes if len(starts[axis]) < sides[axis]):
            part = np.logical_or.reduceat(part, starts[axis] - starts[axis][0], axis)
        parts.append(part)
        yield None
    is_solid = np.moveaxis(np.concatenate(parts, first), axes, range(3))
    return np.pad(np.ascontiguousarray(is_solid).reshape(is_solid.shape[:3]), _RIM)


def _move_onto_solid_cells(
    offsets: list[Array], cells: Cells, axes: Point, stride: int, level: int
) -> None:
    """Lets each cube stand for a solid cell of its own, where its last cell is not one."""
    lacking = np.flatnonzero(~_is_solid(cells.excess.at(offsets), level))
    for back in itertools.product(*(range(min(stride, cells.bounds[1][axis])) for axis in axes)):
        tried = [line[lacking] for line in offsets]
        for axis, distance in zip(axes, back, strict=True):
            tried[axis] -= np.minimum(distance, (tried[axis] - 1) % stride)
        is_found = _is_solid(cells.excess.at(tried), level)
        for line, found in zip(offsets, tried, strict=True):
            line[lacking[is_found]] = found[is_found]
        lacking = lacking[~is_found]


def _fill_cut_faces(is_solid: Array, first_cut: Array) -> None:
    """A cell inside the body may be below the level. It would be a hole, and hide its value."""
    for axis, first in enumerate(first_cut):
        face = np.moveaxis(is_solid, axis, 0)[first - 1]
        is_enclosed = np.ones_like(face)
        for along in 0, 1:
            is_enclosed &= np.logical_or.accumulate(face, along)
            is_enclosed &= np.flip(np.logical_or.accumulate(np.flip(face, along), along), along)
        face |= is_enclosed


def _smoothed(is_solid: Array) -> Array:
    """How many of the 5×5×5 cubes around each are solid."""
    counts = is_solid.view(np.int8).ravel()
    for move in is_solid.strides:
        sums = counts.copy()
        for distance in move, 2 * move:
            sums[distance:] += counts[:-distance]
            sums[:-distance] += counts[distance:]
        counts = sums
    return counts


def look_at(surface: Surface, camera: tuple[float, ...], span: int, pixels: int) -> Sight:
    """A square picture that is `span` cells across."""
    turn, scale = _camera_axes(*camera), pixels * surface.stride / span
    right, up, depth = turn.astype(np.float32) @ surface.places
    down, across, faces = _stamp(turn, min(scale, pixels))
    rim = int(max(abs(down).max(), abs(across).max()))
    side = pixels + 4 * rim
    rows, columns = (np.rint(x * scale + (side - 1) / 2).astype(np.intp) for x in (-up, right))
    is_inside = (np.minimum(rows, columns) >= rim) & (np.maximum(rows, columns) < side - rim)
    order = np.flatnonzero(is_inside)
    order = order[np.argsort(depth[order])]
    # Where an index is repeated, NumPy keeps the last value: that of the nearest cube.
    stamped = np.full(side * side, 3 * NO_CELL, np.int32)
    places = (rows * side + columns)[order, np.newaxis] + (down * side + across)
    stamped[places] = 3 * order.astype(np.int32)[:, np.newaxis] + faces
    seen = stamped.reshape(side, side)[2 * rim :, 2 * rim :][:pixels, :pixels]
    light, sheen = (
        np.append(each.T, [0, 0, 0]).astype(np.float32) for each in _lit(surface, turn, scale)
    )
    return Sight(seen // 3, light.take(seen), sheen.take(seen))


def _camera_axes(azimuth: float, elevation: float) -> Array:
    """Rows that point to the right, upward, and toward the viewer. The third axis is upright."""
    around, above = math.radians(azimuth), math.radians(elevation)
    level = np.array([math.cos(around), math.sin(around), 0])
    toward = math.cos(above) * level + [0, 0, math.sin(above)]
    right = np.array([-level[1], level[0], 0])
    return np.array([right, np.cross(toward, right), toward])


def _stamp(turn: Array, scale: float) -> tuple[Array, Array, Array]:
    """A cube's pixels, down and across from its middle, and the axis of the face at each."""
    half = 0.5 + 0.6 / scale  # a little large, or rounding would leave cracks between cubes
    reach = math.ceil(half * scale * math.sqrt(3))
    down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    points = (np.outer(turn[0], across) - np.outer(turn[1], down)) / scale
    toward = np.where(abs(turn[2]) < 1e-9, 1e-9, turn[2])[:, np.newaxis]
    # The depths at which the ray through each pixel crosses the planes of the front and back faces
    front, back = ((side * half * np.sign(toward) - points) / toward for side in (1, -1))
    is_hit = front.min(axis=0) >= back.max(axis=0)
    return down[is_hit], across[is_hit], front.argmin(axis=0)[is_hit].astype(np.int32)


def _lit(surface: Surface, turn: Array, scale: float) -> tuple[Array, Array]:
    """Light and sheen, as [axis of the face, cube]. A cut face has the colours of a slice."""
    lamp = (_TOWARD_LAMP @ turn).astype(np.float32)
    of_faces = (np.sign(turn[2]) * lamp).astype(np.float32)[:, np.newaxis]
    sharpness = float(np.interp(scale, (_SMOOTH_CUBE, _SHARP_CUBE), (0, 0.7)))
    facing = np.maximum(sharpness * of_faces + (1 - sharpness) * (lamp @ surface.normals), 0)
    is_plain = surface.is_cut & (turn[2] > 0)[:, np.newaxis]
    return np.where(is_plain, 1, 0.3 + 0.7 * facing), ~is_plain * (0.06 + 0.42 * facing * facing)


def shaded(colours: Array, sight: Sight) -> Array:
    """RGBA bytes, with the light on them. Air is transparent."""
    kept = sight.light * (1 - sight.sheen)
    lit = colours.copy()
    for channel in range(3):
        lit[..., channel] = colours[..., channel] * kept + 255 * sight.sheen
    lit[..., 3] = 255 * (sight.cubes != NO_CELL)
    return lit
