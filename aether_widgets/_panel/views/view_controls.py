"""The controls of the view: its folded section, the slice, and the plots."""

import base64
import itertools
from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

import ipywidgets as widgets
import matplotlib

from aether_widgets._base.numbers import as_typed
from aether_widgets._engine.quantities import QUANTITIES
from aether_widgets._engine.storage.cells import MAX_DIMS
from aether_widgets._panel.model.navigation import Navigator
from aether_widgets._panel.model.plotter import Plotter
from aether_widgets._panel.views.controls import (
    Menu,
    NumberBox,
    Wiring,
    row,
    set_html,
    set_visible,
    styled,
)
from aether_widgets._pictures.plots import for_a_dark_page
from aether_widgets._pictures.view import View

_FAVOURITE_MAPS = ["magma", "inferno", "viridis", "cividis", "twilight", "RdBu_r", "berlin", "gray"]
_SCALES = [("Automatic", None), ("Linear", "linear"), ("Log", "log"), ("Symmetric log", "symlog")]


class ViewSection:
    """A control for each option of a view, other than the slice."""

    def __init__(self, wiring: Wiring, plotter: Plotter) -> None:
        self._player, self._plotter = wiring.player, plotter
        others = sorted(set(matplotlib.colormaps) - set(_FAVOURITE_MAPS), key=str.lower)
        menus: dict[str, tuple[str, list[Any]]] = {
            "show": ("Show", [(quantity.title, name) for name, quantity in QUANTITIES.items()]),
            "parity": ("Parity", [("All cells", None), ("Even", "even"), ("Odd", "odd")]),
            "cmap": ("Colours", [("Automatic", None), *((n, n) for n in _FAVOURITE_MAPS + others)]),
            "scale": ("Scale", _SCALES),
        }
        self._menus = {
            name: Menu(options=options, description=label)
            for name, (label, options) in menus.items()
        }
        self._wedge = widgets.Checkbox(description="One wedge", indent=False)
        for name, control in (self._menus | {"wedge": self._wedge}).items():
            wiring.on_change(control, partial(self._set, name))
        self._modulus = NumberBox(wiring, "n", use=partial(self._set, "modulus"), bounds=(2, None))
        self._modulus_shown: int | None = None
        self._locked = widgets.Checkbox(description="Lock scale", indent=False)
        wiring.on_change(self._locked, self._lock)
        navigator = Navigator(wiring.player)
        zooms = row(
            wiring.button(lambda: navigator.zoom(closer=True), "Closer", icon="search-plus"),
            wiring.button(lambda: navigator.zoom(closer=False), "Wider", icon="search-minus"),
            wiring.button(navigator.fit, "Fit", icon="expand"),
        )
        self._plotting = widgets.Checkbox(description="Plot measurements over time", indent=False)
        wiring.on_change(self._plotting, self._plot)
        show, *menus_below = self._menus.values()
        switches = row(self._locked, self._wedge)
        self.box = widgets.VBox(
            [show, self._modulus.box, *menus_below, switches, zooms, self._plotting]
        )
        wiring.follow(self._update)

    def _update(self) -> None:
        view = self._player.wanted.view
        fields = self._player.wanted.timelines[0].setup.rule.states.field_names
        shows = tuple((QUANTITIES[name].title, name) for name in (*QUANTITIES, *fields))
        if self._menus["show"].options != shows:
            self._menus["show"].options = shows
        for name, menu in self._menus.items():
            value = getattr(view, name)
            if name == "cmap" and all(value != choice for _, choice in menu.options):
                menu.options = [*menu.options, (getattr(value, "name", value), value)]
            menu.value = value
        self._wedge.value, self._locked.value = view.wedge, view.limits is not None
        self._plotting.value = self._plotter.is_on
        if view.modulus != self._modulus_shown:
            self._modulus_shown = view.modulus
            self._modulus.show(str(view.modulus))
        set_visible(self._modulus.box, view.show == "modulo")

    def _set(self, name: str, value: Any) -> None:
        # Limits locked for one quantity mean nothing for another.
        self._player.change_view(**{name: value} | ({"limits": None} if name == "show" else {}))

    def _plot(self, is_on: bool) -> None:
        self._plotter.turn(is_on)
        if is_on and self._player.wanted.cell:  # its explanation may lie over the plots
            self._player.ask(cell=None)

    def _lock(self, locked: bool) -> None:
        scale = self._player.shown.scenes[0].scale
        self._player.change_view(limits=(scale.low, scale.high) if locked else None)


class PlotPicture:
    """Shows the plotter's latest picture."""

    def __init__(self, wiring: Wiring, plotter: Plotter, is_dark: Callable[[], bool]) -> None:
        self._plotter, self._is_dark = plotter, is_dark
        self._shown: tuple[bytes, bool] | None = None
        self.image = styled(widgets.HTML(), "plots")
        wiring.follow(self._update)

    def _update(self) -> None:
        svg, is_dark = wanted = self._plotter.svg, self._is_dark()
        if wanted != self._shown:
            self._shown = wanted
            source = base64.b64encode(for_a_dark_page(svg) if is_dark else svg).decode()
            name = escape(f"Plots over time: {', '.join(self._plotter.titles)}")
            image = f'<img alt="{name}" src="data:image/svg+xml;base64,{source}">'
            set_html(self.image, image if svg else "")


class SliceControls:
    """Empty until the run has more than two dimensions."""

    def __init__(self, wiring: Wiring) -> None:
        self._wiring, self._player = wiring, wiring.player
        self.box = widgets.VBox()
        self._level_shown = View.level
        wiring.follow(self._update)

    def _update(self) -> None:
        wanted, shown = self._player.wanted, self._player.shown
        view, cells = wanted.view, shown.scenes[0].cells
        set_visible(self.box, cells.dims > 2)
        if cells.dims <= 2 or wanted.timelines != shown.request.timelines:
            return
        if not self.box.children:
            self._build()
        planes = list(itertools.permutations(range(cells.dims), 2))
        self._axes.options = tuple((f"x{a + 1} down, x{b + 1} across", (a, b)) for a, b in planes)
        self._axes.value = view.axes
        hidden, first = view.hidden_axes(cells.dims), view.axes[0] + 1
        tilts = ((f"Diagonal: x{first} = x{axis + 1} + c", axis) for axis in hidden)
        self._diagonal.options = (("Straight", None), *tilts)
        self._diagonal.index = [None, *hidden].index(view.diagonal)
        self._solid.value = view.solid
        if view.level != self._level_shown:
            self._level_shown = view.level
            self._level.show(as_typed(view.level, "^"))
        set_visible(self._level.box, view.solid)
        set_visible(self._diagonal, not view.solid)
        set_visible(self._axes, not view.solid or cells.dims > 3)
        corner, shape = cells.bounds
        for slider, axis, at in itertools.zip_longest(self._offsets, hidden, view.at):
            set_visible(slider, axis is not None and not (view.solid and axis == hidden[0]))
            if axis is not None:
                # A diagonal cut still meets the pattern at twice its reach.
                stretch, offset = 2 if axis == view.diagonal else 1, at or 0
                low, high = corner[axis] * stretch, (corner[axis] + shape[axis] - 1) * stretch
                slider.description = "c" if axis == view.diagonal else f"x{axis + 1}"
                slider.min, slider.max = min(low, offset, 0), max(high, offset, 0)
                slider.value = offset

    def _build(self) -> None:
        on_change, change_view = self._wiring.on_change, self._player.change_view
        self._axes, self._diagonal = Menu(description="Slice"), Menu(description="Cut")
        self._offsets = [widgets.IntSlider() for _ in range(MAX_DIMS - 2)]
        on_change(self._axes, lambda axes: change_view(axes=axes, at=(), diagonal=None))
        on_change(self._diagonal, lambda axis: change_view(diagonal=axis))
        for slider in self._offsets:
            on_change(slider, self._move)
        self._solid = widgets.Checkbox(description="Solid", indent=False)
        on_change(
            self._solid,
            lambda solid: change_view(
                solid=solid, wedge=False, diagonal=None, span=None, center=View.center
            ),
        )
        hint = "A cell is solid if it differs from the background by this much"
        self._level: NumberBox = NumberBox(
            self._wiring,
            "Level",
            "1",
            lambda level: change_view(level=level),
            (1, None),
            tooltip=hint,
        )
        self.box.children = [
            self._solid,
            self._level.box,
            self._axes,
            self._diagonal,
            *self._offsets,
        ]

    def _move(self, _: int) -> None:
        count = self._player.wanted.timelines[0].setup.dims - 2
        self._player.change_view(at=[slider.value for slider in self._offsets[:count]])
