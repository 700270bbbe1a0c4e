"""A cell's explanation as SVG: on its own, and laid over the panel's picture."""

import base64
import math
from html import escape

from aether_widgets._drawing.scenes import Scene
from aether_widgets._numbers import brief
from aether_widgets._rules.rule import direction_names
from aether_widgets._teaching.explanation import Explanation

_GIVES, _RECEIVES, _OUTLINE = "#c2410c", "#0369a1", "#22d3ee"
Heading = tuple[float, float]
_COMPASS = ((0.0, -1.0), (0.0, 1.0), (-1.0, 0.0), (1.0, 0.0))


def explanation_html(explanation: Explanation) -> str:
    # As an image, the diagram survives the sanitising of untrusted notebooks.
    source = base64.b64encode(_diagram(explanation).encode()).decode()
    return (
        "<!-- Run this cell to see the explanation. -->\n"  # what a collapsed output shows
        f'<table><tr><td><img alt="What the cell gives and receives" '
        f'src="data:image/svg+xml;base64,{source}"></td>'
        f'<td style="text-align: left; font-size: 14px">{arithmetic_html(explanation)}'
        "</td></tr></table>"
    )


def arithmetic_html(explanation: Explanation) -> str:
    first, *middle, last = map(escape, explanation._sentences())
    return "<br>".join([f"<b>{first}</b>", *middle, f"<b>{last}</b>"])


def overlay_svg(explanation: Explanation, scene: Scene, box: tuple[int, int, int, int]) -> str:
    """The outline and arrows, in the frame's pixels. Empty if the cell is out of sight."""
    place = scene.find(explanation.cell)
    if place is None:
        return ""
    left, top, width, height = box
    cell = width / scene.window.columns
    x, y = left + (place[1] + 0.5) * cell, top + (place[0] + 0.5) * height / scene.window.rows
    side = max(cell, 9)
    square = f'x="{x - side / 2:.1f}" y="{y - side / 2:.1f}" width="{side:.1f}" height="{side:.1f}"'
    parts = [
        f'<rect {square} fill="none" stroke="{colour}" stroke-width="{stroke}"/>'
        for colour, stroke in (("black", 5), (_OUTLINE, 3))
    ]
    vertical, horizontal = (None, 0) if scene.grid.dims == 1 else scene.view.axes
    near = side * 0.3 if side > 30 else side / 2 + 8
    for axis, headings in ((vertical, _COMPASS[:2]), (horizontal, _COMPASS[2:])):
        if axis is None or (axis == vertical and scene.view.diagonal is not None):
            continue  # those neighbours are not in this picture
        for way, heading in enumerate(headings, 2 * axis):
            parts += _exchange(explanation, way, (x, y), heading, (near, near + 18), crowded=True)
    return "".join(parts)


def _diagram(explanation: Explanation) -> str:
    dims = len(explanation.cell)
    reach = 100 if dims <= 2 else 60 + 24 * dims
    turns = (math.pi * (axis / dims + side) for axis in range(dims) for side in (1, 0))
    headings = _COMPASS[-2 * dims :] if dims <= 2 else [(math.sin(t), math.cos(t)) for t in turns]
    parts = [_box((0, 0), explanation.before, f"then {brief(explanation.after, 11)}", "#fde68a")]
    for way, (heading, name) in enumerate(zip(headings, direction_names(dims), strict=True)):
        centre = heading[0] * reach, heading[1] * reach
        parts.append(_box(centre, explanation.neighbours[way], name, "#e5e7eb"))
        start = 27 if dims <= 2 else reach - 78
        parts += _exchange(explanation, way, (0, 0), heading, (start, start + 45))
    half_width, half_height = reach + 34, (reach if dims > 1 else 16) + 34
    for y, colour, word in (
        (-half_height + 14, _GIVES, "gives"),
        (-half_height + 29, _RECEIVES, "receives"),
    ):
        parts.append(_text((-half_width + 32, y), word, 12, colour))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * half_width}" '
        f'height="{2 * half_height}" '
        f'viewBox="{-half_width} {-half_height} {2 * half_width} {2 * half_height}">'
        f'<rect x="{-half_width}" y="{-half_height}" width="100%" height="100%" '
        'rx="8" fill="white"/>'
        f"{''.join(parts)}</svg>"
    )


def _box(centre: Heading, value: int, caption: str, fill: str) -> str:
    x, y = centre
    number = brief(value, 11)
    return (
        f'<rect x="{x - 24:.1f}" y="{y - 24:.1f}" width="48" height="48" rx="6" fill="{fill}"/>'
        + _text((x, y - 6), number, min(19, 80 // len(number)), "#111")
        + _text((x, y + 14), caption, min(11, 90 // len(caption)), "#444")
    )


def _exchange(
    explanation: Explanation,
    way: int,
    centre: Heading,
    heading: Heading,
    span: Heading,
    crowded: bool = False,
) -> list[str]:
    """An arrow out for what is given and one in for what is received, side by side."""
    dx, dy = heading
    gap = 15 if crowded else 9
    parts = []
    flows = ((explanation.given[way], _GIVES, 1), (explanation.received[way], _RECEIVES, -1))
    for amount, colour, sense in flows:
        if not amount:
            continue

        def point(along: float, aside: float, sense: int = sense) -> Heading:
            return centre[0] + dx * along - dy * aside * sense, centre[
                1
            ] + dy * along + dx * aside * sense

        tail, tip = span[::sense]
        neck = tip - 9 * sense
        outline = [(tail, -2), (neck, -2), (neck, -6), (tip, 0), (neck, 6), (neck, 2), (tail, 2)]
        corners = " ".join("{:.1f},{:.1f}".format(*point(a, gap + b)) for a, b in outline)
        parts.append(
            f'<polygon points="{corners}" fill="{colour}" stroke="white" stroke-width="1.2"/>'
        )
        label = brief(amount, 7)
        if len(label) <= 7:  # longer ones are in the text beside the picture
            half_width = 4 * (len(label) - 1)
            beside = point(sum(span) / 2, gap + 13 + abs(dy) * half_width)
            beyond = point(span[1] + 7 + abs(dx) * half_width, gap + abs(dy) * half_width)
            parts.append(_text(beyond if crowded else beside, label, 14, colour, halo=True))
    return parts


def _text(at: Heading, text: str, size: int, colour: str, halo: bool = False) -> str:
    edge = ' font-weight="bold" stroke="white" stroke-width="4" paint-order="stroke"' * halo
    return (
        f'<text x="{at[0]:.1f}" y="{at[1]:.1f}" font-size="{size}" font-family="sans-serif" '
        f'fill="{colour}" text-anchor="middle" dominant-baseline="central" '
        f'stroke-linejoin="round"{edge}>{escape(text)}</text>'
    )
