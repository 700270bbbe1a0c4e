"""Turns numbers into pictures. Nothing here computes a step.

A `View` and a grid give a `Projection`, which says what must be read. The numbers read make a
`Scene`, which defines how the cells look. A scene becomes a figure, or a `Frame` of the panel or of
a movie.
"""

from aether_widgets._drawing.captions import all_captions
from aether_widgets._drawing.diagram import overlay_svg
from aether_widgets._drawing.figures import draw_scene
from aether_widgets._drawing.frames import FrameSize, Painter
from aether_widgets._drawing.html_tables import arithmetic_html, explanation_html, grid_table
from aether_widgets._drawing.images import (
    FIGURE_WIDTH,
    IMAGE_FORMATS,
    write_bare_image,
    write_figure,
)
from aether_widgets._drawing.marks import Frame, Rectangle
from aether_widgets._drawing.movies import Movie, can_write_mp4, writer_for
from aether_widgets._drawing.plots import Plots
from aether_widgets._drawing.projections import (
    Projection,
    Spot,
    Strip,
    steady_projection,
    tight_projection,
)
from aether_widgets._drawing.raster import compact_picture, frame_picture, png_of
from aether_widgets._drawing.scenes import Scene, make_scene, on_one_scale, require_room_for
from aether_widgets._drawing.svg import frame_svg
from aether_widgets._drawing.ticks import round_number_above
from aether_widgets._drawing.view import (
    FRAMING_OPTIONS,
    MAX_SPAN,
    PARITIES,
    SCALES,
    SLICE_OPTIONS,
    View,
    make_view,
    meaningless_options,
    require_meaning,
    saved_view,
)
from aether_widgets._drawing.windows import AREA, Window, span_holding, standard_spans

__all__ = [
    "AREA",
    "FIGURE_WIDTH",
    "FRAMING_OPTIONS",
    "IMAGE_FORMATS",
    "MAX_SPAN",
    "PARITIES",
    "SCALES",
    "SLICE_OPTIONS",
    "Frame",
    "FrameSize",
    "Movie",
    "Painter",
    "Plots",
    "Projection",
    "Rectangle",
    "Scene",
    "Spot",
    "Strip",
    "View",
    "Window",
    "all_captions",
    "arithmetic_html",
    "can_write_mp4",
    "compact_picture",
    "draw_scene",
    "explanation_html",
    "frame_picture",
    "frame_svg",
    "grid_table",
    "make_scene",
    "make_view",
    "meaningless_options",
    "on_one_scale",
    "overlay_svg",
    "png_of",
    "require_meaning",
    "require_room_for",
    "round_number_above",
    "saved_view",
    "span_holding",
    "standard_spans",
    "steady_projection",
    "tight_projection",
    "write_bare_image",
    "write_figure",
    "writer_for",
]
