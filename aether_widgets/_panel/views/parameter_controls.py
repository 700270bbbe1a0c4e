"""A slider for each of the rule's parameters, and the button for another random seed."""

from collections.abc import Callable, Mapping
from functools import partial

import ipywidgets as widgets

from aether_widgets._panel.model.slider_ranges import slider_range
from aether_widgets._panel.model.start_editor import StartEditor
from aether_widgets._panel.views.controls import TextBox, Wiring, row, set_visible, styled
from aether_widgets._rules.parameters import Number, Parameter, parse_number


class ParameterControls:
    """Hidden under a rule that has no parameters, and uses no chance."""

    def __init__(
        self, wiring: Wiring, editor: StartEditor, ranges: Mapping[str, tuple[Number, Number]]
    ) -> None:
        self._wiring, self._editor, self._ranges = wiring, editor, ranges
        self._sliders: dict[str, ParameterSlider] = {}  # each is kept, in case its rule comes back
        self._rows = widgets.VBox()
        self._reseed = wiring.button(wiring.if_valid(editor.try_another_random_seed), icon="random")
        self.box = widgets.VBox([self._rows, self._reseed])
        wiring.follow(self._update)

    def _update(self) -> None:
        player, rule = self._wiring.player, self._editor.setup.rule
        parameters = {parameter.name: parameter for parameter in rule.parameters}
        for name in parameters:
            if name not in self._sliders:
                use = partial(self._editor.set_param, name)
                self._sliders[name] = ParameterSlider(self._wiring, name, use)
                self._rows.children = [slider.box for slider in self._sliders.values()]
        for name, slider in self._sliders.items():
            set_visible(slider.box, name in parameters)
            if name in parameters:
                slider.show(parameters[name], self._ranges.get(name))
        timelines = (*player.wanted.timelines, *player.shown.request.timelines)
        uses_chance = any(timeline.has_met_chance for timeline in timelines)
        self._reseed.description = f"Random seed {self._editor.setup.random_seed}: try another"
        set_visible(self._reseed, uses_chance)
        set_visible(self.box, parameters or uses_chance)


class ParameterSlider:
    """With a box for an exact value."""

    def __init__(self, wiring: Wiring, name: str, use: Callable[[Number], None]) -> None:
        self._shown: tuple[Parameter, tuple[Number, Number] | None] | None = None
        self._typed = TextBox(wiring, name, "", lambda text: use(parse_number(text)))
        self._slider = widgets.FloatSlider(readout=False, continuous_update=False, tooltip=name)
        # The browser adds up its gaps in floats, which leaves digits that nobody chose.
        wiring.on_change(self._slider, lambda value: use(float(f"{value:.12g}")))
        self.box = self._typed.box
        parts = row(self._typed.text, styled(self._slider, "value-slider"))
        self.box.children = [styled(parts, "parameter"), self._typed.error]

    def show(self, parameter: Parameter, ends: tuple[Number, Number] | None) -> None:
        slider = self._slider
        if (parameter, ends) != self._shown:
            self._shown = parameter, ends
            self._typed.show(str(parameter.value))
        low, high, slider.step = slider_range(parameter, ends)
        # One message each, with the value always in range, as for the slider of steps
        slider.min, slider.max = min(slider.min, low), max(slider.max, high)
        slider.value = parameter.value
        slider.min, slider.max = low, high
