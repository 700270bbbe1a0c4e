"""The panel's small plots: numbers that describe a run, step by step."""

import io
import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import Formatter, LogLocator, MaxNLocator, NullLocator

from aether_widgets._base.numbers import divide_up
from aether_widgets._engine.measurements import Measurement, state_columns
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.storage.cells import Cells
from aether_widgets._pictures.colours import default_colours, float_unit
from aether_widgets._pictures.labels import number_labels, wrapped_lines
from aether_widgets._rules.rule import Rule

MOST_MEASURES = 5
_PEAK, _PROFILE = "Peak", "Central profile"
_USUAL = ("Total", _PEAK, "Width", "Cells changed")  # as `Measurement.numbers` has them
_WIDTH, _ROW_HEIGHT, _HEIGHT_ALONE = 3.4, 1.15, 1.6  # in inches
MOST_CURVES = 10
_MUTED, _LINE, _CURSOR = "#808690", "#3b82f6", "#f97316"  # legible on light and on dark


class _Plot(NamedTuple):
    """Its title, and the colour of each curve by its place in `Measurement.numbers`."""

    title: str
    curves: dict[int, str]


def has_populations(rule: Rule) -> bool:
    """Whether its states are worth a curve each. Under Life, the total says it all."""
    states = rule.states
    return not (states.are_bits or states.fields) and 0 < len(state_columns(rule)) <= MOST_CURVES


def _plots_for(setup: Setup, measures: Sequence[str]) -> list[_Plot]:
    """A model's own numbers take the place of the usual ones."""
    rule, first = setup.rule, 1 + len(_USUAL)
    columns, plots = state_columns(rule), []
    if has_populations(rule):
        colours = list(enumerate(rule.states.colours or default_colours(len(columns)), first))
        plots.append(_Plot("Cells in each state", dict(colours[0 if setup.edges else 1 :])))
    elif rule.states.fields and not measures:
        titles = (f"Mean {name}" if name in rule.states.field_names else name for name in columns)
        plots += [_Plot(title, {at: _LINE}) for at, title in enumerate(titles, first)][:6]
    plots += [_Plot(name, {at: _LINE}) for at, name in enumerate(measures, first + len(columns))]
    usual = [_Plot(title, {at: _LINE}) for at, title in enumerate(_USUAL, 1)]
    return plots or [*usual, _Plot(_PROFILE, {})]


class Plots:
    """One figure, which is given new data for each picture."""

    def __init__(self, setup: Setup, measures: Sequence[str] = ()) -> None:
        self._plots = _plots_for(setup, measures)
        columns = 1 if len(self._plots) <= 2 else 2
        rows = divide_up(len(self._plots), columns)
        height = 0.3 + max(rows * _ROW_HEIGHT, _HEIGHT_ALONE)
        self._figure = Figure(figsize=(_WIDTH, height))
        self._note = self._figure.text(0.5, 0.015, "", color=_MUTED, fontsize=9, ha="center")
        margins = {"left": 0.16, "right": 0.95, "top": 1 - 0.25 / height, "bottom": 0.38 / height}
        places = self._figure.add_gridspec(rows, columns, wspace=0.6, hspace=0.85, **margins)
        width = int(_WIDTH * 72 * 0.9 / columns)
        self._axes = [
            self._add_axes(places[number], plot, width) for number, plot in enumerate(self._plots)
        ]

    @property
    def titles(self) -> list[str]:
        return [plot.title for plot in self._plots]

    def svg(self, rows: Sequence[Measurement], step: int, cells: Cells, note: str) -> bytes:
        """`rows` are in order of step, with `step` among them. It is sharp at any size."""
        steps, *_ = columns = list(zip(*(row.numbers for row in rows), strict=True))
        for ax, (title, curves) in zip(self._axes, self._plots, strict=True):
            if curves:
                _plot(ax, steps, [columns[at] for at in curves], step, may_be_log=title == _PEAK)
            else:
                (*_, first), (*others, length) = cells.bounds
                line = cells.block((*[0] * len(others), first), (*[1] * len(others), length))
                _plot(ax, range(first, first + length), [line.ravel().tolist()], None)
        self._note.set_text(note)
        file = io.BytesIO()
        self._figure.savefig(file, format="svg", transparent=True, metadata={"Date": None})
        return file.getvalue()

    def _add_axes(self, spot: Any, plot: _Plot, width: int) -> Axes:
        ax = self._figure.add_subplot(spot)
        title = "\n".join(wrapped_lines(plot.title, width, 10))
        ax.set_title(title, fontsize=9.5, color=_MUTED, pad=3, parse_math=False)
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[:].set_color(_MUTED)
        ax.tick_params(colors=_MUTED, labelsize=8.5, length=2)
        ax.xaxis.set_major_locator(_few_ticks(are_whole=True))
        # A state's colour may be the page's own.
        outline = [withStroke(linewidth=3.2, foreground=_MUTED)] * (len(plot.curves) > 1)
        for colour in plot.curves.values() or [_LINE]:
            ax.plot([], [], color=colour, linewidth=2 if outline else 1.5, path_effects=outline)
        ax.axvline(0, color=_CURSOR, linewidth=1, clip_on=False, visible=bool(plot.curves))
        return ax


def for_a_dark_page(svg: bytes) -> bytes:
    """State 0 has another colour there, unless its rule chooses one."""
    light, dark = (default_colours(2, is_dark)[0].encode() for is_dark in (False, True))
    return svg.replace(light, dark)


def _plot(
    ax: Axes,
    xs: Sequence[int],
    curves: Sequence[Sequence[Any]],
    marked: int | None,
    may_be_log: bool = False,
) -> None:
    known = [y for ys in curves for y in ys if isinstance(y, int) or math.isfinite(y)] or [0]
    unit, are_whole = float_unit(max(map(abs, known))), all(isinstance(y, int) for y in known)
    *lines, cursor = ax.lines
    for line, ys in zip(lines, curves, strict=True):
        line.set_data(xs, [value / unit for value in ys])
        line.set_marker("." if len(xs) < 30 else "")
    cursor.set_xdata([marked or 0] * 2)
    ax.set_xlim(xs[0], max(xs[-1], xs[0] + 1))
    least, low, high = min(known) / unit, min(0, min(known) / unit), max(0, max(known) / unit)
    if may_be_log and are_whole and high > 100 * least > 0:  # it falls by powers of ten
        ax.set(yscale="log", ylim=(least / 2, high * 2))
        ax.yaxis.set(major_locator=LogLocator(numticks=4), minor_locator=NullLocator())
    else:
        ax.set(yscale="linear", ylim=(low * 1.08, high * 1.08 if high or low else 1))
        ax.yaxis.set_major_locator(_few_ticks(are_whole))
    ax.yaxis.set_major_formatter(_Labels(unit, are_whole))


class _Labels(Formatter):
    """Labels an axis whose heights are numbers divided by `unit`, all in one style."""

    def __init__(self, unit: int, are_whole: bool) -> None:
        self._unit, self._kind = unit, int if are_whole else float

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        return number_labels([self._kind(Decimal(f"{y:.6g}")) * self._unit for y in values])


def _few_ticks(are_whole: bool) -> MaxNLocator:
    return MaxNLocator(3, steps=[1, 2, 5, 10], integer=are_whole, min_n_ticks=2)
