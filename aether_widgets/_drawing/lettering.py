"""Text for frames and cells. Matplotlib's own would take most of each frame's time."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from aether_widgets._base import digits
from aether_widgets._engine import Array

_DIGIT_WIDTH = 0.64  # of the font size
_FILL = 0.88  # of a cell's width
_SMALLEST_FONT, _LARGEST_FONT = 8, 30
_MOST_BITS = 300  # no cell is wide enough for more


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=1024)
def ink(text: str, size: int) -> Array:
    """The coverage of one line of text from 0 to 255, cropped to what it marks."""
    width = int(_font(size).getlength(text)) + size
    sheet = Image.new("L", (width, 2 * size))
    ImageDraw.Draw(sheet).text((width // 2, size), text, 255, _font(size), anchor="ms")
    return np.asarray(sheet.crop(sheet.getbbox() or (0, 0, 1, 1)))


def font_to_fit(text: str, width: int, largest: int) -> int:
    """The largest font size at which one line of text is no wider than this."""
    return max(1, min(largest, int(largest * width / max(_font(largest).getlength(text), 1))))


def wrapped(text: str, width: int, size: int) -> list[str]:
    """Lines that are no wider than this, broken after a comma or a semicolon where that will do."""
    lines = [""]
    for phrase in re.split(r"(?<=[,;]) ", text):
        fits = _font(size).getlength(phrase) <= width
        for piece in [phrase] if fits else phrase.split():
            if lines[-1] and _font(size).getlength(f"{lines[-1]} {piece}") > width:
                lines.append("")
            lines[-1] = f"{lines[-1]} {piece}".lstrip()
    return lines


def fit_numbers(values: Sequence[int], cell: float) -> tuple[dict[int, str], int] | None:
    """Each value's text and one font size, if all are legible on one line of cells this wide."""
    if not values or max(map(abs, values)).bit_length() > _MOST_BITS:
        return None
    texts = {value: digits(value).replace("-", "−") for value in values}
    longest = max(map(len, texts.values()))
    size = int(min(cell * 0.5, cell * _FILL / (longest * _DIGIT_WIDTH), _LARGEST_FONT))
    return (texts, size) if size >= _SMALLEST_FONT else None
