"""The folded section for views, and the controls of a slice through three or more dimensions."""

import itertools
from functools import partial
from typing import Any

import ipywidgets as widgets
import matplotlib

from aether_widgets._drawing.quantities import QUANTITIES
from aether_widgets._engine.starts import MAX_DIMS
from aether_widgets._widgets.binding import Menu, Part, number_box, number_in, row, set_visible
from aether_widgets._widgets.gestures import Gestures
from aether_widgets._widgets.player import Player
from aether_widgets._widgets.plot_controls import PlotControls

_FAVOURITE_MAPS = ["magma", "inferno", "viridis", "cividis", "twilight", "RdBu_r", "berlin", "gray"]


class ViewSection(Part):
    def __init__(self, player: Player, gestures: Gestures, plots: PlotControls) -> None:
        super().__init__(player)
        others = sorted(set(matplotlib.colormaps) - set(_FAVOURITE_MAPS), key=str.lower)
        menus: dict[str, tuple[str, list[tuple[str, Any]]]] = {
            "show": ("Show", [(quantity.title, name) for name, quantity in QUANTITIES.items()]),
            "parity": ("Parity", [("All cells", None), ("Even", "even"), ("Odd", "odd")]),
            "cmap": ("Colours", [("Automatic", None), *((n, n) for n in _FAVOURITE_MAPS + others)]),
            "scale": (
                "Scale",
                [
                    ("Automatic", None),
                    ("Linear", "linear"),
                    ("Log", "log"),
                    ("Symmetric log", "symlog"),
                ],
            ),
        }
        self.controls = {
            name: Menu(options=options, description=label)
            for name, (label, options) in menus.items()
        }
        self.wedge = widgets.Checkbox(description="One wedge", indent=False)
        for name, control in (self.controls | {"wedge": self.wedge}).items():
            self.watch(control, partial(self._set, name))
        self.modulus = number_box("n")
        self.watch(self.modulus, lambda _: self.change_view(modulus=number_in(self.modulus, 2)))
        self.locked = self.watch(
            widgets.Checkbox(description="Lock scale", indent=False), self._lock
        )
        self.zoom_in = self.button(lambda: gestures.zoom(closer=True), "Closer", icon="search-plus")
        self.zoom_out = self.button(
            lambda: gestures.zoom(closer=False), "Wider", icon="search-minus"
        )
        self.fit = self.button(gestures.fit, "Fit", icon="expand")
        self.plotting = widgets.Checkbox(description="Plot measurements over time", indent=False)
        self.watch(self.plotting, plots.turn)
        show, *menus_below = self.controls.values()
        zooms = row(self.zoom_in, self.zoom_out, self.fit)
        self.box = widgets.VBox(
            [show, self.modulus, *menus_below, row(self.locked, self.wedge), zooms, self.plotting]
        )
        self.listen()

    def update(self) -> None:
        view = self.player.wanted.view
        for name, control in self.controls.items():
            value = getattr(view, name)
            if name == "cmap" and all(value != choice for _, choice in control.options):
                control.options = [*control.options, (getattr(value, "name", value), value)]
            control.value = value
        self.wedge.value = view.wedge
        self.modulus.value, self.locked.value = str(view.modulus), view.limits is not None
        set_visible(self.modulus, view.show == "modulo")

    def _set(self, name: str, value: Any) -> None:
        # Limits locked for one quantity mean nothing for another.
        self.change_view(**{name: value} | ({"limits": None} if name == "show" else {}))

    def _lock(self, locked: bool) -> None:
        scale = self.player.shown.scenes[0].scale
        self.change_view(limits=(scale.low, scale.high) if locked else None)


class SliceControls(Part):
    """Empty until the run has more than two dimensions."""

    def __init__(self, player: Player) -> None:
        super().__init__(player)
        self.box = widgets.VBox()
        self.listen()

    def update(self) -> None:
        request = self.player.shown.request
        view, grid = self.player.wanted.view, self.player.shown.scenes[0].grid
        set_visible(self.box, grid.dims > 2)
        if grid.dims <= 2 or self.player.wanted.runs != request.runs:
            return
        if not self.box.children:
            self._build()
        planes = list(itertools.permutations(range(grid.dims), 2))
        self.axes.options = tuple((f"x{a + 1} down, x{b + 1} across", (a, b)) for a, b in planes)
        self.axes.value = view.axes
        hidden, first = view.hidden_axes(grid.dims), view.axes[0] + 1
        tilts = ((f"Diagonal: x{first} = x{axis + 1} + c", axis) for axis in hidden)
        self.diagonal.options = (("Straight", None), *tilts)
        self.diagonal.index = [None, *hidden].index(view.diagonal)
        for slider, axis, at in itertools.zip_longest(self.offsets, hidden, view.at):
            set_visible(slider, axis is not None)
            if axis is not None:
                low, high = -grid.origin[axis], grid.shape[axis] - 1 - grid.origin[axis]
                stretch = 2 if axis == view.diagonal else 1
                slider.description = "c" if axis == view.diagonal else f"x{axis + 1}"
                slider.min, slider.max = (
                    min(low * stretch, at or 0, 0),
                    max(high * stretch, at or 0, 0),
                )
                slider.value = at or 0

    def _build(self) -> None:
        self.axes = Menu(description="Slice")
        self.diagonal = Menu(description="Cut")
        self.offsets = [widgets.IntSlider() for _ in range(MAX_DIMS - 2)]
        self.watch(self.axes, lambda axes: self.change_view(axes=axes, at=(), diagonal=None))
        self.watch(self.diagonal, lambda axis: self.change_view(diagonal=axis))
        for slider in self.offsets:
            self.watch(slider, self._move)
        self.box.children = [self.axes, self.diagonal, *self.offsets]

    def _move(self, _: int) -> None:
        count = self.player.wanted.runs[0].dims - 2
        self.change_view(at=[slider.value for slider in self.offsets[:count]])
