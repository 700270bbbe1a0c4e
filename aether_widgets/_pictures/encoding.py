"""A frame as pixels, for movies and stills, and as SVG, which follows the page's theme."""

import io
from html import escape
from itertools import groupby

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from aether_widgets._base.work import Work
from aether_widgets._engine.snapshots import Snapshot
from aether_widgets._engine.storage.integers import Array
from aether_widgets._pictures.frames import Frame, FrameSize, Label, Painter, Rectangle
from aether_widgets._pictures.labels import ink
from aether_widgets._pictures.projections import steady_projection
from aether_widgets._pictures.scenes import read_scene
from aether_widgets._pictures.view import View

_PAPER = "#ffffff"
_TONES = {
    "ink": "#1e2026",
    "muted": "#80828a",
    "faint": "#d5d5d6",
    "black": "#000000",
    "white": "#ffffff",
}
_ANCHORS = {"start": 0, "middle": 0.5, "end": 1}
_PALETTE_SIZE = 256
# With 256 colours, each of these primes has about an even chance of giving all their own remainder.
_HASH_MODULI = (65521, 65519, 65497, 65479, 65449, 65447, 65437, 65423)


def frame_picture(frame: Frame) -> Image.Image:
    sheet = Image.new("RGB", frame.size, _PAPER)
    for colours, (left, top, width, height) in frame.tiles:
        tile = Image.fromarray(colours).resize((width, height), Image.Resampling.NEAREST)
        sheet.paste(tile, (left, top), tile)
    for (left, top, width, height), tone in frame.lines:
        sheet.paste(_TONES[tone], (left, top, left + width, top + height))
    for label in frame.labels:
        coverage = ink(label.text, label.size)
        mark = Image.fromarray(np.rot90(coverage) if label.is_turned else coverage)
        left = label.x - int(mark.width * _ANCHORS[label.anchor])
        left = max(0, min(left, sheet.width - mark.width))
        sheet.paste(_TONES[label.tone], (left, max(0, label.y - mark.height // 2)), mark)
    return sheet


def png_of(picture: Image.Image, is_kept: bool = False, comment: str = "") -> bytes:
    """Quickly, unless the picture is to be kept and so should be small."""
    file, metadata = io.BytesIO(), PngInfo()
    if comment:
        metadata.add_text("Comment", comment)
    picture.save(file, "PNG", compress_level=6 if is_kept else 1, pnginfo=metadata)
    return file.getvalue()


def compact_picture(colours: Array) -> Image.Image:
    """RGBA pixels with a palette, if one holds them exactly: a third of the bytes, and the time."""
    picture = Image.fromarray(colours)
    counted = picture.getcolors(_PALETTE_SIZE)
    if counted is None:
        return picture.convert("RGB") if colours[..., 3].min() == 255 else picture
    palette = np.array([colour for _, colour in counted], np.uint8)
    codes = palette.view(np.uint32)[:, 0]  # each colour as one number
    for modulus in _HASH_MODULI:
        if len(set((codes % modulus).tolist())) == len(codes):
            entries = np.zeros(modulus, np.uint8)
            entries[codes % modulus] = np.arange(len(codes))
            pixel_codes = np.ascontiguousarray(colours).view(np.uint32)[..., 0]
            picture = Image.fromarray(entries.take(pixel_codes % modulus))
            picture.putpalette(palette.tobytes(), "RGBA")
            break
    return picture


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


def still_picture(snapshot: Snapshot) -> Work[bytes]:
    """A titled frame as a PNG."""
    size = FrameSize(is_titled=True)
    scene = yield from read_scene(steady_projection(snapshot, View(), size.area))
    return png_of(frame_picture(Painter().paint(scene, size)), is_kept=True)
