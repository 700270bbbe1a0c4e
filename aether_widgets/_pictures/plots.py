"""The small plots under the panel: measurements over time, or the population of each state."""

import io
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import Formatter, LogLocator, MaxNLocator, NullLocator

from aether_widgets._engine.measurements import Measurement, state_columns
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.storage.cells import Cells
from aether_widgets._pictures.colours import default_colours, float_unit
from aether_widgets._pictures.labels import number_labels
from aether_widgets._rules.rule import Rule

_TITLES = ("Total", "Peak", "Width", "Cells changed", "Profile through the centre")
_PEAK = _TITLES.index("Peak")
# In inches. Low, since on a small laptop the plots share the picture's height, and would shrink.
_WIDTH, _ONE_ROW, _TWO_ROWS = 5.4, 1.6, 2.2
_MOST_LEGEND_ROWS = 6
_MOST_CURVES = 10
_MUTED, _LINE, _CURSOR = "#808690", "#3b82f6", "#f97316"  # legible on light and on dark


class _Sheet:
    """A figure with a line at its foot for a note."""

    def __init__(self, height: float) -> None:
        self.figure = Figure(figsize=(_WIDTH, height), dpi=100)
        FigureCanvasAgg(self.figure)
        self._note = self.figure.text(0.5, 0.015, "", color=_MUTED, fontsize=9, ha="center")

    def add_axes(self, spot: Any, title: str) -> Axes:
        ax = self.figure.add_subplot(spot)
        ax.set_title(title, fontsize=9.5, color=_MUTED)
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[:].set_color(_MUTED)
        ax.tick_params(colors=_MUTED, labelsize=8.5, length=2)
        ax.xaxis.set_major_locator(_few_ticks())
        return ax

    def png(self, note: str) -> bytes:
        self._note.set_text(note)
        file = io.BytesIO()
        # Twice the pixels that it is shown at, to be sharp on any screen
        quick = {"compress_level": 1}
        self.figure.savefig(file, format="png", dpi=200, transparent=True, pil_kwargs=quick)
        return file.getvalue()


def has_populations(rule: Rule) -> bool:
    """Whether its states are worth a curve each. Under Life, the total says it all."""
    return not rule.states.are_bits and 0 < len(state_columns(rule)) <= _MOST_CURVES


def plots_for(setup: Setup) -> "Plots | PopulationPlot":
    return PopulationPlot(setup) if has_populations(setup.rule) else Plots()


class PopulationPlot:
    """A curve for each state, in its colour. An endless grid has no number of empty cells."""

    def __init__(self, setup: Setup) -> None:
        rule, self._sheet = setup.rule, _Sheet(_ONE_ROW)
        columns = 1 if len(state_columns(rule)) <= _MOST_LEGEND_ROWS else 2
        spot = self._sheet.figure.add_gridspec(
            left=0.12, right=1 - 0.25 * columns, top=0.85, bottom=0.22
        )[0]
        self._ax = ax = self._sheet.add_axes(spot, "Cells in each state, step by step")
        colours = rule.states.colours or default_colours(len(state_columns(rule)))
        outline = [withStroke(linewidth=3.2, foreground=_MUTED)]  # a colour may be the page's own
        self._lines = {
            state: ax.plot([], [], color=colour, linewidth=2, path_effects=outline)[0]
            for state, colour in enumerate(colours)
            if state or setup.edges
        }
        names = [rule.states.label_of(state)[:16] for state in self._lines]
        legend = ax.legend(
            self._lines.values(),
            names,
            loc="upper left",
            bbox_to_anchor=(1, 1.2),
            ncols=columns,
            labelspacing=0.3,
            handlelength=1,
            frameon=False,
            labelcolor=_MUTED,
            fontsize=10,
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
        self._cursor = ax.axvline(0, color=_CURSOR, linewidth=1, clip_on=False)
        ax.yaxis.set(major_locator=_few_ticks(), major_formatter=_ExactLabels(1))

    def png(self, rows: Sequence[Measurement], step: int, cells: Cells, note: str) -> bytes:
        steps = [row.step for row in rows]
        for state, line in self._lines.items():
            line.set_data(steps, [row.populations[state] for row in rows])
        highest = max(row.populations[state] for row in rows for state in self._lines)
        self._ax.set(xlim=(0, max(steps[-1], 1)), ylim=(0, max(highest, 1) * 1.05))
        self._cursor.set_xdata([step, step])
        return self._sheet.png(note)


class Plots:
    """One figure, which is given new data for each picture."""

    def __init__(self) -> None:
        self._sheet = _Sheet(_TWO_ROWS)
        places = self._sheet.figure.add_gridspec(
            2, 3, wspace=0.62, hspace=0.9, left=0.11, right=0.96, top=0.89, bottom=0.17
        )
        spots = places[0, 0], places[0, 1], places[0, 2], places[1, 0], places[1, 1:]
        self._axes = list(map(self._sheet.add_axes, spots, _TITLES))
        self._lines, self._cursors = [], []
        for ax in self._axes:
            self._lines += ax.plot([], [], color=_LINE, linewidth=1.5)
            self._cursors += ax.plot([], [], "o", color=_CURSOR, markersize=6, clip_on=False)

    def png(self, rows: Sequence[Measurement], step: int, cells: Cells, note: str) -> bytes:
        """`rows` are in order of step, with `step` among them."""
        steps, *columns = zip(*(row.numbers[: len(_TITLES)] for row in rows), strict=True)
        for position, column in enumerate(columns):
            self._plot(position, steps, column, steps.index(step))
        corner, shape = cells.bounds
        line = cells.block(
            (*[0] * (cells.dims - 1), corner[-1]), (*[1] * (cells.dims - 1), shape[-1])
        )
        self._plot(
            len(columns), range(corner[-1], corner[-1] + shape[-1]), line.ravel().tolist(), None
        )
        return self._sheet.png(note)

    def _plot(
        self, position: int, xs: Sequence[int], ys: Sequence[int], marked: int | None
    ) -> None:
        unit = float_unit(max(map(abs, ys)))
        heights = [value / unit for value in ys]
        ax = self._axes[position]
        self._lines[position].set_data(xs, heights)
        self._lines[position].set_marker("." if len(xs) < 30 else "")
        if marked is not None:
            self._cursors[position].set_data([xs[marked]], [heights[marked]])
        ax.set_xlim(xs[0], max(xs[-1], xs[0] + 1))
        low, high = min(0, *heights), max(0, *heights)
        if position == _PEAK and high > 100 * min(heights) > 0:  # it falls by powers of ten
            ax.set(yscale="log", ylim=(min(heights) / 2, high * 2))
            ax.yaxis.set(major_locator=LogLocator(numticks=4), minor_locator=NullLocator())
        else:
            ax.set(yscale="linear", ylim=(low * 1.08, high * 1.08 if high or low else 1))
            ax.yaxis.set_major_locator(_few_ticks())
        ax.yaxis.set_major_formatter(_ExactLabels(unit))


class _ExactLabels(Formatter):
    """Labels an axis whose heights are integers divided by `unit`, all in one style."""

    def __init__(self, unit: int) -> None:
        self._unit = unit

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        return number_labels([int(Decimal(f"{height:.6g}")) * self._unit for height in values])


def _few_ticks() -> MaxNLocator:
    return MaxNLocator(3, steps=[1, 2, 5, 10], integer=True, min_n_ticks=2)
