"""Fits the cells' colours to any number of pixels, without showing a pattern that they lack.

Only colours are ever mixed, as the eye mixes them: the mean of two numbers could be a third state,
or an empty cell. Where cells are too small to keep apart, each is first mixed with the next. That
turns a checkerboard into one flat colour, where any filter alone would leave a lattice of dots.
"""

from typing import Any

import numpy as np
from matplotlib.image import AxesImage
from matplotlib.transforms import IdentityTransform
from PIL import Image, ImageChops

from aether_widgets._engine.storage.integers import Array

SHARP_PIXELS = 2  # across a cell. From here on, cells may differ in width by a pixel.
_ROWS_AT_A_TIME = 128  # floats for every cell at once would be most of a picture's memory


def resized(colours: Array, size: tuple[int, int]) -> Array:
    """RGBA pixels of a (width, height), from one RGBA pixel for each cell."""
    picture = Image.fromarray(colours)
    is_soft = [
        pixels % cells and pixels < SHARP_PIXELS * cells
        for pixels, cells in zip(size, picture.size, strict=True)
    ]
    if any(is_soft):
        is_opaque = colours[..., 3].min() == 255
        if is_opaque:  # the same pixels as below, without the time that converting takes
            picture = Image.frombytes("RGBa", picture.size, np.ascontiguousarray(colours).data)
        else:
            picture = picture.convert("RGBa")  # so that a blank cell adds no colour
        halved = [bool(is_soft[axis]) and 2 * size[axis] <= picture.size[axis] for axis in (0, 1)]
        picture = _halved(picture, halved)
        for axis in (axis for axis in (1, 0) if is_soft[axis] and not halved[axis]):
            picture = _mixed_with_next(picture, axis)
        width, height = (size[axis] if is_soft[axis] else picture.size[axis] for axis in (0, 1))
        picture = picture.resize((width, height), Image.Resampling.BILINEAR).convert("RGBA")
    return np.asarray(picture.resize(size, Image.Resampling.NEAREST))


def _halved(picture: Image.Image, along: list[bool]) -> Image.Image:
    """Makes one of each two columns, of each two rows, or both. An odd one is left out."""
    across, down = (1 + is_halved for is_halved in along)
    width, height = picture.size
    return picture.reduce((across, down), (0, 0, width - width % across, height - height % down))


def _mixed_with_next(picture: Image.Image, axis: int) -> Image.Image:
    """Mixes each column (axis 0) or row (axis 1) with the next."""
    (width, height), (right, down) = picture.size, (1 - axis, axis)
    first, second = (0, 0, width - right, height - down), (right, down, width, height)
    return ImageChops.add(picture.crop(first), picture.crop(second), scale=2)


def bands_of(rows: int) -> list[slice]:
    """Parts of a picture that are small enough to colour at once."""
    return [slice(top, top + _ROWS_AT_A_TIME) for top in range(0, rows, _ROWS_AT_A_TIME)]


class TrueImage(AxesImage):
    """An image from `imshow` whose small cells are `resized`, at whatever size it is drawn.

    With `interpolation="none"`, a PDF or an SVG gets one pixel for each cell.
    """

    def make_image(self, renderer: Any, magnification: float = 1.0, unsampled: bool = False) -> Any:
        box, data = self.get_window_extent(renderer), self.get_array()
        assert data is not None
        width, height = (max(1, round(abs(side) * magnification)) for side in box.size)
        is_sharp = min(width / data.shape[1], height / data.shape[0]) > SHARP_PIXELS + 1
        if unsampled or is_sharp or not self.get_transform().is_affine:
            return super().make_image(renderer, magnification, unsampled)
        alpha: Any = self.get_alpha()
        bands = [self.to_rgba(data[rows], alpha, bytes=True) for rows in bands_of(len(data))]
        pixels = resized(np.concatenate(bands), (width, height))
        # A renderer takes the bottom row first, and the user may have turned an axis around.
        upright = pixels[:: -1 if box.height > 0 else 1, :: 1 if box.width > 0 else -1]
        return upright.copy(), box.xmin, box.ymin, IdentityTransform()


def keep_true(image: AxesImage) -> AxesImage:
    image.__class__ = TrueImage  # `imshow` has no argument for the class that it makes
    return image
