"""The control panel for one run."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from html import escape
from typing import Any

import ipywidgets as widgets
from traitlets import TraitType

from aether_widgets._api.examples import FRONT_PRESET, PRESETS, Preset
from aether_widgets._api.grid import Grid, Measures, SeedLike, as_seed, checked_measures
from aether_widgets._api.run import Run, run_of, seed_repr
from aether_widgets._base.arguments import as_integer, require_choice
from aether_widgets._base.errors import AetherError, InputError
from aether_widgets._base.numbers import digits
from aether_widgets._engine.history.seeker import CACHE_BYTES
from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._engine.setup import example_for
from aether_widgets._engine.storage.cells import Point
from aether_widgets._engine.storage.integers import MEMORY_LIMIT
from aether_widgets._panel.model.downloads import Downloads
from aether_widgets._panel.model.links import read_link
from aether_widgets._panel.model.player import message_of
from aether_widgets._panel.model.plotter import Plotter
from aether_widgets._panel.model.recipes import recipe_for
from aether_widgets._panel.model.requests import MAX_STEP, Request
from aether_widgets._panel.model.slider_ranges import read_ranges
from aether_widgets._panel.model.start_editor import StartEditor
from aether_widgets._panel.views.controls import FoldedSections, styled
from aether_widgets._panel.views.mirroring import model_trait
from aether_widgets._panel.views.panel import CARRY_ON
from aether_widgets._panel.views.parameter_controls import ParameterControls
from aether_widgets._panel.views.playing_panel import PlayingPanel
from aether_widgets._panel.views.rule_renewal import RuleRenewal
from aether_widgets._panel.views.save_controls import DownloadList, SaveSection
from aether_widgets._panel.views.start_controls import RuleAndSeed, StartSection
from aether_widgets._panel.views.transport import SavedStepOffer
from aether_widgets._panel.views.view_controls import PlotPicture, SliceControls, ViewSection
from aether_widgets._pictures.plots import MOST_MEASURES
from aether_widgets._pictures.view import View, make_view, saved_view
from aether_widgets._rules.parameters import Value
from aether_widgets._rules.rule import RuleLike


class Explorer(PlayingPanel):
    """Plays and scrubs a run.

    It takes the arguments of `Run`, or a `Run`, with the `step` to begin at and the options of
    `draw`. A run that was downloaded from a panel begins as that panel showed it. `ranges` gives
    the ends of parameters' sliders, or the names in their menus. `measures` maps names to functions
    of a grid, which are plotted. `rule`, `seed`, `params`, `random_seed`, `step`, `playing`,
    `speed`, `view` and `cell` are observable traits, and an assignment to one has taken effect when
    it returns.
    """

    rule: Any = TraitType(None)
    seed: Any = TraitType(None)
    params: Any = TraitType(None, help="Assign a new dict to change them.")
    random_seed: Any = TraitType(0)

    def __init__(
        self,
        rule: RuleLike | Run = "aether",
        seed: SeedLike | None = None,
        dims: int | None = None,
        *,
        edges: str | None = None,
        shape: Point | None = None,
        background: int | None = None,
        neighbourhood: str | Iterable[Point] | None = None,
        params: Mapping[str, Value] | None = None,
        random_seed: int = 0,
        ranges: Mapping[str, Sequence[Value]] | None = None,
        measures: Measures | None = None,
        memory_limit: int = MEMORY_LIMIT,
        cache_bytes: int = CACHE_BYTES,
        step: int | None = None,
        **view: Any,
    ) -> None:
        if not isinstance(rule, Run):
            given: dict[str, Any] = {"rule": rule, "seed": seed, "edges": edges}
            run = Run(
                **example_for(rule, edges) if seed is None else given,
                dims=dims,
                shape=shape,
                neighbourhood=neighbourhood,
                params=params,
                background=background,
                random_seed=random_seed,
                memory_limit=memory_limit,
                cache_bytes=cache_bytes,
            )
        elif any(
            part is not None for part in (seed, dims, edges, shape, neighbourhood, params)
        ) or (
            (background or 0, random_seed, memory_limit, cache_bytes)
            != (0, 0, MEMORY_LIMIT, CACHE_BYTES)
        ):
            raise InputError(
                "A Run already has its seed, space, neighbourhood, params, random seed and limits."
            )
        else:
            run = rule
        self._run, timeline, bookmark = run, run._timeline, run._bookmark
        self._ranges = read_ranges({} if ranges is None else ranges, timeline.setup)
        self._measures = checked_measures(measures, ())
        as_integer(len(self._measures), "The number of measures to plot", 0, MOST_MEASURES)
        for name in (name for name in view if name in run.params and not hasattr(View, name)):
            raise InputError(f"{name} is a parameter. Write params={{{name!r}: {view[name]!r}}}.")
        if bookmark:
            step = bookmark.step if step is None else step
            view = view or saved_view(bookmark.view, run.dims).options()
        first_step = 0 if step is None else as_integer(step, "step", 0, MAX_STEP)
        request = Request((timeline,), make_view(view, run.dims), first_step)
        saved_step = (bookmark.step if bookmark else run.reached) if run._as_loaded else None
        super().__init__(request, borrowed=(timeline,) if run is rule else ())
        self._editor = StartEditor(self._player)
        self._first_request = self._player.wanted
        self._build(saved_step)

    @classmethod
    def preset(cls, name: str) -> "Explorer":
        """Opens one of `PRESETS`."""
        require_choice(name, "The preset", PRESETS)
        preset = PRESETS[name]
        explorer = cls(**_arguments_for(preset))
        explorer._editor.note_preset(preset)
        return explorer

    @property
    def run(self) -> Run:
        return self._run

    @property
    def grid(self) -> Grid:
        """The grid shown."""
        return Grid(self._player.shown.scenes[0].snapshot)

    def __repr__(self) -> str:
        scene, setup = self._player.shown.scenes[0], self._run._timeline.setup
        return (
            f"Explorer(rule={setup.rule.name!r}, seed={seed_repr(setup.seed)}, "
            f"step={scene.step}, total={digits(scene.cells.total)})"
        )

    @model_trait("rule")
    def _set_rule(self, rule: Any) -> None:
        self._editor.assign_rule(rule)

    @model_trait("seed")
    def _set_seed(self, seed: Any) -> None:
        self._editor.assign_seed(as_seed(seed))

    @model_trait("params")
    def _set_params(self, params: Any) -> None:
        self._editor.assign_tuning(params={} if params is None else params)

    @model_trait("random_seed")
    def _set_random_seed(self, random_seed: Any) -> None:
        self._editor.assign_tuning(random_seed=as_integer(random_seed, "random_seed"))

    def _model_values(self) -> dict[str, Any]:
        return {
            name: getattr(self._run, name) for name in ("rule", "seed", "params", "random_seed")
        } | super()._model_values()

    def _renew_rule(self, _: int, rule: RuleLike) -> None:
        self._editor.renew_rule(rule)

    def _follow_run(self) -> None:
        timeline = self._player.shown.request.timelines[0]
        if self._run._timeline is not timeline:
            self._run = run_of(timeline)

    def _advice(self) -> str:
        wanted, first = self._player.wanted, self._first_request
        if replace(wanted, size=first.size, cell=None) == first:
            return CARRY_ON
        origin = self._editor.origin_of(self._editor.setup)
        code, needs = recipe_for(wanted, self._player.heading_for, origin)
        return (
            "<b>Running this cell starts again, and replaces this picture.</b> To carry on from "
            f"here, run this in a new cell. {escape(' '.join(needs))}"
            f'<code style="display: block; white-space: pre-wrap">{escape(code)}</code>'
        )

    def _build(self, saved_step: int | None) -> None:
        wiring, editor, transport = self._wiring, self._editor, self._transport
        self._player.subscribe(self._follow_run)
        [display] = self._displays
        plotter, downloads = (
            Plotter(self._player, self._measures),
            Downloads(self._player, self._script.download),
        )
        choice, slices = RuleAndSeed(wiring, editor), SliceControls(wiring)
        sections = FoldedSections(
            wiring,
            {
                "Start": lambda: StartSection(wiring, editor, display).box,
                "View": lambda: ViewSection(wiring, plotter).box,
                "Save": lambda: SaveSection(wiring, editor, downloads).box,
            },
        )
        offers = [SavedStepOffer(wiring, saved_step).button] if saved_step else []
        renewal = RuleRenewal(lambda: [editor.setup.rule], self._renew_rule, wiring.act)
        self._when_closed.callback(renewal.close)
        wiring.follow(renewal.follow_rules)
        plots = PlotPicture(wiring, plotter, lambda: display.is_dark).image
        messages = [*offers, transport.messages, DownloadList(wiring, downloads).box]
        parameters = ParameterControls(wiring, editor, self._ranges).box
        choices = [transport.speed, choice.rule, choice.seed.box, parameters, slices.box]
        watched = [
            styled(widgets.VBox(messages), "messages"),
            styled(widgets.VBox([plots, display.explanation, choice.in_words]), "watched"),
        ]
        stage = [transport.timeline, display.screen, display.status, display.hover]
        side = [
            transport.buttons,
            styled(widgets.VBox(choices), "choices"),
            sections.headings,
            sections.contents,
            styled(widgets.VBox(watched), "watch"),
        ]
        columns = [styled(widgets.VBox(stage), "stage"), styled(widgets.VBox(side), "side")]
        self._lay_out(renewal.box, styled(widgets.HBox(columns), "columns"))


def _arguments_for(preset: Preset) -> dict[str, Any]:
    return {name: value for name, value in vars(preset).items() if name != "view"} | {**preset.view}


class LinkedExplorer(Explorer):
    """Shows what the query of an address asks for. If that cannot be shown, it says why."""

    def __init__(self, query: str) -> None:
        try:
            link = read_link(query)
            if link:
                super().__init__(run_of(Timeline(link.setup)), **link.view)
                # As if it had been typed: a distant step shows its progress, and can be cancelled.
                self._wiring.act(lambda: self._player.go(link.step))
            else:
                self._open_preset()
        except AetherError as error:
            self._open_preset()
            self._player.complain(
                InputError(f"This is not what the link asks for. {message_of(error)}")
            )

    def _open_preset(self) -> None:
        preset = PRESETS[FRONT_PRESET]
        super().__init__(**_arguments_for(preset))
        self._editor.note_preset(preset)
