"""A control for each parameter, and the button for another random seed."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import ipywidgets as widgets

from aether_widgets._panel.model.slider_ranges import slider_range
from aether_widgets._panel.model.start_editor import StartEditor
from aether_widgets._panel.views.controls import Menu, TextBox, Wiring, row, set_visible, styled
from aether_widgets._rules.parameters import Number, Parameter, Value, parse_number


class ParameterControls:
    """Empty under a rule that has no parameters, and uses no chance."""

    def __init__(
        self, wiring: Wiring, editor: StartEditor, ranges: Mapping[str, tuple[Any, ...]]
    ) -> None:
        self._wiring, self._editor, self._ranges = wiring, editor, ranges
        # Each is kept, in case its rule comes back.
        self._controls: dict[tuple[str, type], _Slider | _Choice | _Flag] = {}
        self._rows = widgets.VBox()
        self._reseed = wiring.button(wiring.if_valid(editor.try_another_random_seed), icon="random")
        self.box = widgets.VBox([self._rows, self._reseed])
        wiring.follow(self._update)

    def _update(self) -> None:
        player, setup = self._wiring.player, self._editor.setup
        parameters = {(each.name, _kind_for(each)): each for each in setup.parameters}
        for name, kind in parameters:
            if (name, kind) not in self._controls:
                use = partial(self._editor.set_param, name)
                self._controls[name, kind] = kind(self._wiring, name, use)
                self._rows.children = [control.box for control in self._controls.values()]
        for key, control in self._controls.items():
            set_visible(control.box, key in parameters)
            if key in parameters:
                control.show(parameters[key], self._ranges.get(key[0]))
        timelines = (*player.wanted.timelines, *player.shown.request.timelines)
        uses_chance = setup.has_random_start or any(
            timeline.has_met_chance for timeline in timelines
        )
        self._reseed.description = f"Random seed {self._editor.setup.random_seed}: try another"
        if not player.is_playing:  # or it would push the controls below it aside
            set_visible(self._reseed, uses_chance)


def _kind_for(parameter: Parameter) -> Any:
    return {str: _Choice, bool: _Flag}.get(type(parameter.default), _Slider)


class _Flag:
    def __init__(self, wiring: Wiring, name: str, use: Callable[[Value], None]) -> None:
        self.box = wiring.on_change(widgets.Checkbox(description=name, indent=False), use)

    def show(self, parameter: Parameter, _: object) -> None:
        self.box.value = parameter.value


class _Choice:
    """A menu if the names are known, and otherwise a box to type one in."""

    def __init__(self, wiring: Wiring, name: str, use: Callable[[Value], None]) -> None:
        self._menu = wiring.on_change(Menu(description=name), use)
        self._typed = TextBox(wiring, name, "", lambda text: use(text.strip()))
        self.box = styled(widgets.VBox([self._menu, self._typed.box]), "parameter")

    def show(self, parameter: Parameter, listed: tuple[Any, ...] | None) -> None:
        choices = listed or parameter.choices
        options = tuple((name, name) for name in dict.fromkeys([*choices, parameter.value]))
        if self._menu.options != options or self._menu.value != parameter.value:
            self._menu.options, self._menu.value = options, parameter.value
            self._typed.show(str(parameter.value))
        set_visible(self._menu, choices)
        set_visible(self._typed.box, not choices)


class _Slider:
    """With a box for an exact value."""

    def __init__(self, wiring: Wiring, name: str, use: Callable[[Number], None]) -> None:
        self._shown: tuple[Parameter, tuple[Any, ...] | None] | None = None
        self._typed = TextBox(wiring, name, "", lambda text: use(parse_number(text)))
        self._slider = widgets.FloatSlider(readout=False, continuous_update=False, tooltip=name)
        # The browser adds up its gaps in floats, which leaves digits that nobody chose.
        wiring.on_change(self._slider, lambda value: use(float(f"{value:.12g}")))
        self.box = self._typed.box
        parts = row(self._typed.text, styled(self._slider, "value-slider"))
        self.box.children = [styled(parts, "parameter"), self._typed.error]

    def show(self, parameter: Parameter, ends: tuple[Any, ...] | None) -> None:
        slider = self._slider
        if (parameter, ends) != self._shown:
            self._shown = parameter, ends
            self._typed.show(str(parameter.value))
        low, high, slider.step = slider_range(parameter, ends)
        # One message each, with the value always in range, as for the slider of steps
        slider.min, slider.max = min(slider.min, low), max(slider.max, high)
        slider.value = parameter.value
        slider.min, slider.max = low, high
