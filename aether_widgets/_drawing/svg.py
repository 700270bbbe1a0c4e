"""A frame's lines and labels as SVG, which is sharp on any screen and follows the page's theme."""

from html import escape
from itertools import groupby

from aether_widgets._drawing.marks import Frame, Label, Rectangle


def frame_svg(frame: Frame) -> str:
    """Each tone is a class, such as `aw-ink`, which the panel's style sheet colours."""
    paths = (
        f'<path class="aw-{tone}" d="{"".join(_outline(line.place) for line in lines)}"/>'
        for tone, lines in groupby(frame.lines, key=lambda line: line.tone)
    )
    return "".join([*paths, *map(_text, frame.labels)])


def _outline(place: Rectangle) -> str:
    return f"M{place.left} {place.top}h{place.width}v{place.height}h{-place.width}z"


def _text(label: Label) -> str:
    style = f'class="aw-{label.tone}" font-size="{label.size}" text-anchor="{label.anchor}"'
    if label.is_turned:
        style += f' transform="rotate(-90 {label.x} {label.y})"'
    return f'<text x="{label.x}" y="{label.y}" {style}>{escape(label.text)}</text>'
