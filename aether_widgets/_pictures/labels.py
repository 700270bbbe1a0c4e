"""Round numbers for axes and colour bars, and lettering for frames and cells.

Matplotlib's own text would take most of each frame's time.
"""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from aether_widgets._base.numbers import digits, divide_up
from aether_widgets._engine.storage.integers import Array

_WRITTEN_OUT_BELOW = 10**6

_DIGIT_WIDTH = 0.64  # of the font size
_FILL = 0.88  # of a cell's width
_SMALLEST_FONT, _LARGEST_FONT = 8, 30
_MOST_BITS = 300  # no cell is wide enough for more


def round_number_above(number: int) -> int:
    """The next of 1, 2, 5, 10, 20, 50 and so on."""
    power: int = 10 ** Decimal(number).adjusted()
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor > number)


def round_numbers(low: int, high: int, most: int) -> list[int]:
    """At most about `most` multiples of 1, 2 or 5 times a power of ten."""
    gap = round_number_above(max(0, divide_up(high - low, most) - 1))
    return list(range(divide_up(low, gap) * gap, high + 1, gap))


def powers_of_ten(low: int, high: int, most: int) -> list[int]:
    """For a logarithmic scale: at most `most` on each side of zero, and zero itself."""
    decades = Decimal(max(high, -low)).adjusted() + 1
    stride = divide_up(decades, most)
    # Where zero is on the scale, the smallest powers would be written over it.
    smallest = stride // 2 + 1 if low <= 0 and decades > 1 else 0
    powers = [10**exponent for exponent in range(decades - 1, smallest - 1, -stride)]
    candidates = [*powers, 0, *(-power for power in powers)]
    within = [value for value in candidates if low <= value <= high]
    return within if len(within) > 1 else [low, high]


def number_labels(values: Sequence[Any]) -> list[str]:
    """All in one style: written out, or else with exponents."""
    if any(isinstance(value, float) for value in values):
        return [f"{value:.6g}".replace("-", "−") for value in values]
    if all(abs(value) < _WRITTEN_OUT_BELOW for value in values):
        return [f"{value:,}".replace("-", "−") for value in values]
    return [_with_exponent(value).replace("-", "−") for value in values]


def _with_exponent(value: int) -> str:
    if abs(value) < 10:
        return str(value)
    mantissa, exponent = f"{Decimal(value):.3e}".split("e+")
    text = f"{mantissa.rstrip('0').rstrip('.')}e{exponent}"
    return text if Decimal(text) == value else f"≈{text}"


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


def wrapped_lines(text: str, width: int, size: int) -> list[str]:
    """Lines that are no wider than this, broken after a comma or a semicolon where that will do."""
    lines = [""]
    for phrase in re.split(r"(?<=[,;]) ", text):
        fits = _font(size).getlength(phrase) <= width
        for piece in [phrase] if fits else phrase.split():
            if lines[-1] and _font(size).getlength(f"{lines[-1]} {piece}") > width:
                lines.append("")
            lines[-1] = f"{lines[-1]} {piece}".lstrip()
    return lines


def fit_numbers(values: Sequence[Any], cell: float) -> tuple[dict[Any, str], int] | None:
    """Each value's text and one font size, if all are legible on one line of cells this wide."""
    if not values or max(map(abs, values)) > 2**_MOST_BITS:
        return None
    write = "{:.3g}".format if isinstance(values[0], float) else digits
    texts = {value: write(value).replace("-", "−") for value in values}
    longest = max(map(len, texts.values()))
    size = int(min(cell * 0.5, cell * _FILL / (longest * _DIGIT_WIDTH), _LARGEST_FONT))
    return (texts, size) if size >= _SMALLEST_FONT else None
