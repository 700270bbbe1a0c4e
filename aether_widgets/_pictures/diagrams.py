"""A cell's explanation as SVG: on its own, and laid over the panel's picture."""

import math
from collections.abc import Iterator, Sequence
from html import escape
from typing import TYPE_CHECKING, NamedTuple

from aether_widgets._base.numbers import brief
from aether_widgets._engine.storage.cells import Point
from aether_widgets._pictures.hexagons import TIP

if TYPE_CHECKING:  # an explanation in a notebook need not wait for Matplotlib
    from aether_widgets._pictures.frames import Frame
    from aether_widgets._pictures.scenes import Scene

# Every part has its own background, so the diagram suits a light page and a dark one.
_GIVES, _RECEIVES, _OUTLINE = "#c2410c", "#0369a1", "#22d3ee"
_CELL_FILL, _NEIGHBOUR_FILL = "#854d0e", "#4b5563"
_LONGEST_LABEL = 7  # longer amounts are only in the table
Vector2D = tuple[float, float]


class Exchange(NamedTuple):
    """One neighbour of a cell, and what passes between the two."""

    name: str
    offset: tuple[float, ...]  # as it is drawn
    value: int
    given: int
    received: int


class _Arrow(NamedTuple):
    """One amount on its way between a cell at `centre` and the neighbour toward `heading`."""

    centre: Vector2D
    heading: Vector2D
    amount: int
    is_outward: bool

    def point(self, along: float, aside: float) -> Vector2D:
        """So far toward the neighbour, and so far to this arrow's own side of the way there."""
        (x, y), (dx, dy) = self.centre, self.heading
        aside = aside if self.is_outward else -aside
        return x + dx * along - dy * aside, y + dy * along + dx * aside

    @property
    def colour(self) -> str:
        return _GIVES if self.is_outward else _RECEIVES


def overlay_svg(
    cell: Point, exchanges: Sequence[Exchange], scene: "Scene", frame: "Frame", scale: float
) -> str:
    """The cell's outline and any arrows, in the frame's pixels. Empty if it is out of sight."""
    place = scene.projection.find(cell)
    if place is None:
        return ""
    (along, down), (left, top, width, height) = (
        scene.projection.middle_of(*place),
        frame.cells.place,
    )
    x, y = left + along * width, top + down * height
    side = max(width / scene.window.columns / scale, 9)
    shape = f'rect x="{-side / 2:.1f}" y="{-side / 2:.1f}" width="{side:.1f}" height="{side:.1f}"'
    if scene.snapshot.is_hexagonal:
        turns = (math.radians(angle) for angle in range(0, 360, 60))
        corners = (f"{side * TIP * math.sin(a):.1f},{side * TIP * math.cos(a):.1f}" for a in turns)
        shape = f'polygon points="{" ".join(corners)}"'
    parts = [
        f'<{shape} fill="none" stroke="{colour}" stroke-width="{stroke}"/>'
        for colour, stroke in (("black", 4), (_OUTLINE, 2.5))
    ]
    axes = scene.projection.neighbour_axes[::-1]
    are_along_axes = len(exchanges) == 2 * len(cell)
    for exchange in exchanges:
        rightward, downward = (0 if axis is None else exchange.offset[axis] for axis in axes)
        heading = rightward, downward
        for arrow in _arrows(exchange, heading) if any(heading) else ():
            if frame.has_numbers:
                parts += _between_numbers(arrow, side, are_along_axes)
            else:  # more labels than four pairs would cover each other
                parts += _labelled(arrow, side)[: None if are_along_axes else 1]
    return f'<g transform="translate({x:.1f} {y:.1f}) scale({scale:.3f})">{"".join(parts)}</g>'


def diagram_svg(before: int, after: int, exchanges: Sequence[Exchange]) -> str:
    """The cell among its neighbours, as a whole SVG document."""
    dims = len(exchanges[0].offset)
    reach = 104 if len(exchanges) <= 4 else 64 + 12 * len(exchanges)
    parts = [_box((0, 0), before, f"then {brief(after, 11)}", _CELL_FILL)]
    for exchange in exchanges:
        heading = _heading_in_diagram(exchange.offset)
        centre = heading[0] * reach, heading[1] * reach
        parts.append(_box(centre, exchange.value, exchange.name, _NEIGHBOUR_FILL))
        near, far = reach - 77, reach - 27
        for arrow in _arrows(exchange, heading):
            parts.append(_shape(arrow, near, far, aside=9))
            label = brief(arrow.amount, _LONGEST_LABEL)
            aside = 25 + abs(heading[1]) * _half_width(label) - 6 * abs(heading[1])
            parts += _amount(arrow, arrow.point((near + far) / 2, aside))
    half_width = reach + 34
    half_height = 66 if dims == 1 else half_width
    for y, colour, word in ((14, _GIVES, "given"), (36, _RECEIVES, "received")):
        parts.append(_pill((40 - half_width, y - half_height), word, colour))
    width, height = 2 * half_width, 2 * half_height
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="{-half_width} {-half_height} {width} {height}">{"".join(parts)}</svg>'
    )


def _heading_in_diagram(offset: tuple[float, ...]) -> Vector2D:
    """Beyond two dimensions, the axes fan out like the spokes of a wheel."""
    if len(offset) <= 2:
        return offset[-1] / math.hypot(*offset), sum(offset[:-1]) / math.hypot(*offset)
    [(axis, move)] = ((axis, move) for axis, move in enumerate(offset) if move)
    angle = math.pi * axis / len(offset)
    return move * math.sin(angle), move * math.cos(angle)


def _arrows(exchange: Exchange, heading: Vector2D) -> Iterator[_Arrow]:
    for amount, is_outward in ((exchange.given, True), (exchange.received, False)):
        if amount:
            yield _Arrow((0, 0), heading, amount, is_outward)


def _between_numbers(arrow: _Arrow, side: float, are_along_axes: bool) -> list[str]:
    """A short arrow across the border, near a corner. A label there would cover a number."""
    is_sideways = bool(arrow.heading[0])
    aside = side * (0.36 if is_sideways and are_along_axes else 0.12)
    return [_shape(arrow, side * 0.32, side * 0.68, aside, head=side * 0.2)]


def _labelled(arrow: _Arrow, side: float) -> list[str]:
    near = side / 2 + 8
    far, half_width = near + 20, _half_width(brief(arrow.amount, _LONGEST_LABEL))
    is_sideways = bool(arrow.heading[0])
    along, aside = (far + 3 + half_width, 11) if is_sideways else (far + 12, 2 + half_width)
    return [_shape(arrow, near, far, aside=8), *_amount(arrow, arrow.point(along, aside))]


def _shape(arrow: _Arrow, near: float, far: float, aside: float, head: float = 10) -> str:
    tail, neck, tip = (near, far - head, far) if arrow.is_outward else (far, near + head, near)
    shaft, barb = head * 0.22, head * 0.6
    one_side = [(tail, shaft), (neck, shaft), (neck, barb)]
    outline = [*one_side, (tip, 0), *((along, -out) for along, out in reversed(one_side))]
    corners = (arrow.point(along, aside + out) for along, out in outline)
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in corners)
    return f'<polygon points="{points}" fill="{arrow.colour}" stroke="white" stroke-width="1.2"/>'


def _amount(arrow: _Arrow, at: Vector2D) -> list[str]:
    label = brief(arrow.amount, _LONGEST_LABEL)
    return [_pill(at, label, arrow.colour)] if len(label) <= _LONGEST_LABEL else []


def _half_width(label: str) -> float:
    return 5 + 3.8 * len(label)


def _pill(at: Vector2D, label: str, colour: str) -> str:
    (x, y), half = at, _half_width(label)
    return (
        f'<rect x="{x - half:.1f}" y="{y - 9:.1f}" width="{2 * half:.1f}" height="18" rx="9" '
        f'fill="{colour}"/>{_white_text(at, label, 13)}'
    )


def _box(centre: Vector2D, value: int, caption: str, fill: str) -> str:
    (x, y), number = centre, brief(value, 11)
    return (
        f'<rect x="{x - 24:.1f}" y="{y - 24:.1f}" width="48" height="48" rx="6" fill="{fill}"/>'
        + _white_text((x, y - 6), number, min(19, 76 // len(number)))
        + _white_text((x, y + 14), caption, min(11, 86 // len(caption)))
    )


def _white_text(at: Vector2D, text: str, size: int) -> str:
    return (
        f'<text x="{at[0]:.1f}" y="{at[1]:.1f}" font-size="{size}" font-family="sans-serif" '
        f'fill="white" text-anchor="middle" dominant-baseline="central">{escape(text)}</text>'
    )
