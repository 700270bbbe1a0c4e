"""Changes an explorer's run: its rule, seed, space and edges, with undo.

What the person chose stays, and what they did not choose goes. So a new run keeps what the cells
show and their colours, unless a preset brought those. It is shown whole, so it loses the zoom,
slice, wedge and locked colours. An array keeps its shape, and a pattern is given room.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from aether_widgets._api.examples import PATTERNS, Preset
from aether_widgets._base.errors import InputError
from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._engine.quantities import QUANTITIES
from aether_widgets._engine.seed_functions import SeedFunction
from aether_widgets._engine.seeds import random_region
from aether_widgets._engine.setup import Setup, make_setup
from aether_widgets._engine.starts import Seed, fits
from aether_widgets._engine.storage.cells import Cells, Point
from aether_widgets._panel.model.player import Player
from aether_widgets._panel.model.requests import Target
from aether_widgets._pictures.projections import span_holding
from aether_widgets._pictures.view import (
    FRAMING_OPTIONS,
    SLICE_OPTIONS,
    View,
    make_view,
    meaningless_options,
)
from aether_widgets._rules.catalogue import find_rule
from aether_widgets._rules.parameters import Value
from aether_widgets._rules.rule import Rule, RuleLike
from aether_widgets._rules.states import States

_UNDO_STEPS = 200
_UNDO_BYTES = 32_000_000
_PAINTING_SPAN = 17
_HIDING_VALUES = "show", "parity", "limits", "wedge", "solid"
_MARGIN = 10  # around a pattern, when we choose the size of its grid


class SeedOrigin(NamedTuple):
    """Python that makes an array seed, the file that it reads, and what was left out of that."""

    code: str
    file: str | None = None
    notes: tuple[str, ...] = ()


class _Earlier(NamedTuple):
    """What Undo goes back to."""

    setup: Setup
    view: View
    step: int | Target


class StartEditor:
    """Every change gives the player a new timeline."""

    def __init__(self, player: Player) -> None:
        self._player = player
        self._origins: WeakKeyDictionary[Seed, SeedOrigin] = WeakKeyDictionary()
        self._history: list[_Earlier] = []
        self._regions_drawn = 0
        self._stroke_value, self._stroke_has_changed = 1, False
        self._preset_views: WeakKeyDictionary[Setup, Mapping[str, Any]] = WeakKeyDictionary()
        self._side_typed_for: tuple[int, Seed] | None = None

    @property
    def setup(self) -> Setup:
        return self._timeline.setup

    @property
    def field(self) -> str | None:
        """The one that is shown, and so is painted."""
        return QUANTITIES[self._player.wanted.view.show].field

    @property
    def can_undo(self) -> bool:
        return bool(self._history)

    @property
    def rules_used(self) -> list[Rule]:
        """The latest first."""
        return [self.setup.rule, *(earlier.setup.rule for earlier in reversed(self._history))]

    @property
    def typed_side(self) -> int | None:
        """The side that was typed for the present seed, if one was."""
        side, seed = self._side_typed_for or (None, None)
        return side if seed is self.setup.start.seed else None

    def origin_of(self, setup: Setup) -> SeedOrigin | None:
        return self._origins.get(setup.start.seed)

    def set_rule(self, rule: RuleLike) -> None:
        """One's own rule has no example. It comes back with the start and values that it had."""
        old, new = self.setup, find_rule(rule)
        setups = (each.setup for each in reversed(self._history) if new.is_custom)
        left = next((setup for setup in setups if setup.rule.as_given == new.as_given), None)
        if left is None:
            return self._begin(self._with_rule(new))
        arguments = left.arguments_under(new)
        if old.rule.shares == new.shares and not old.has_example_seed:
            with suppress(InputError):
                return self._begin(self._changed(rule=new, params=arguments["params"]))
        self._begin(self._changed(**arguments))

    def renew_rule(self, rule: RuleLike) -> None:
        """Takes a newer version of the user's function, and shows the same step under it."""
        setup = self._changed(**self.setup.arguments_under(rule))
        self._remember()
        view = _suited(self._player.wanted.view, setup)
        self._show(self._timeline_for(setup), view, self._player.heading_for)

    def set_param(self, name: str, value: Value) -> None:
        self._retune(params=self.setup.changed_params | {name: value})

    def try_another_random_seed(self) -> None:
        self._retune(random_seed=self.setup.random_seed + 1)

    def assign_tuning(self, **changes: Any) -> None:
        """Takes `params` or `random_seed` from a program. The step is shown when this returns."""
        earlier, step = self._now(), self._player.wanted.aim or self._player.step
        timelines = (self._timeline_for(self._changed(**changes)),)
        self._player.show_now(timelines=timelines, step=step, aim=step)
        self._remember(earlier)

    def set_seed(
        self,
        seed: Any,
        origin: SeedOrigin | None = None,
        rule: str | None = None,
        edges: str | None = None,
        is_pattern: bool = False,
    ) -> None:
        """With `edges`, the seed is a whole finite grid. `rule` never replaces a user's own."""
        states = States() if rule and not self.setup.rule.is_custom else self.setup.rule.states
        seed = replace(Seed.of(seed, self._timeline.memory_limit, states), is_pattern=is_pattern)
        setup = self._with_seed(seed, None if self.setup.rule.is_custom else rule, edges)
        if is_pattern and setup.shape and not edges:
            shape = _roomy(setup.shape, max(self.setup.shape or ()))
            setup = self._changed(**setup.arguments() | {"shape": shape})
        setup = self.setup if setup.is_like(self.setup) else setup
        if origin:
            self._origins[setup.start.seed] = origin
        self._begin(setup)

    def set_dims(self, dims: int) -> None:
        """An array cannot change its dimension, so the rule's example seed takes its place."""
        old = self.setup
        seed = old.rule.example_seed if old.start.seed.shape else old.seed
        shape = (max(old.shape),) * dims if old.shape else None
        self._begin(self._changed(seed=seed, dims=dims, shape=shape))

    def set_neighbourhood(self, neighbourhood: Any) -> None:
        self._begin(self._changed(neighbourhood=neighbourhood))

    def set_background(self, background: int) -> None:
        self._begin(self._changed(background=background))

    def set_edges(self, edges: str, side: int) -> None:
        """An array keeps its shape and a pattern is given room, unless a side has been typed."""
        setup, seed = self.setup, self.setup.start.seed
        if setup.shape:
            self._begin(self._changed(edges=edges))
        elif self.typed_side or not seed.shape:
            self._begin(self._resized(edges, side))
        else:
            wants_room = seed.is_pattern or setup.has_example_seed
            shape = _roomy(seed.shape, side) if wants_room else seed.shape
            self._begin(self._changed(edges=edges, shape=shape))

    def remove_edges(self) -> None:
        self._begin(self._changed(edges=None, shape=None))

    def set_side(self, side: int) -> None:
        """Resizes a finite grid. The side also holds for edges that are chosen later."""
        if self.setup.edges:
            self._begin(self._resized(self.setup.edges, side))
        self._side_typed_for = side, self.setup.start.seed

    def assign_rule(self, rule: RuleLike) -> None:
        self._assign(self._with_rule(rule))

    def assign_seed(self, seed: Any) -> None:
        self._assign(self._with_seed(seed))

    def randomise(self, side: int, lowest: int, highest: int) -> None:
        dims, number = self.setup.dims, self._regions_drawn + 1
        seed = random_region(side, lowest, highest, dims=dims, random_seed=number)
        code = f"aw.random_region({side}, {lowest}, {highest}, dims={dims}, random_seed={number})"
        self._regions_drawn = number
        self.set_seed(seed, SeedOrigin(code))

    def open_preset(self, preset: Preset) -> None:
        setup = preset.run()._timeline.setup
        self._remember()
        self._show(self._timeline_for(setup), make_view(preset.view, setup.dims), preset.step)
        self._preset_views[setup] = preset.view

    def note_preset(self, preset: Preset) -> None:
        """The run that is shown came from this preset."""
        self._preset_views[self.setup] = preset.view

    def open_pattern(self, name: str) -> None:
        origin = SeedOrigin(f"aw.PATTERNS[{name!r}]")
        self.set_seed(PATTERNS[name], origin, self.rule_for_life_pattern, is_pattern=True)

    @property
    def rule_for_life_pattern(self) -> str | None:
        """Life, unless the rule is already one like it."""
        rule = self.setup.rule
        return None if rule.states.size == 2 and rule.dims != 1 else "life"

    def open_run(self, timeline: Timeline, view: View, step: int, origin: SeedOrigin) -> None:
        self._origins[timeline.setup.start.seed] = origin
        self._remember()
        self._show(timeline, view, step)

    def make_room_to_paint(self) -> None:
        """Goes to the start, and holds the picture's scale so that it keeps still under a brush."""
        wanted = self._player.wanted
        span = span_holding(2 * max(self.setup.first_cells.reach) + 1, wanted.size.area)
        view = replace(self._chosen_view().without(*_HIDING_VALUES), show=self.field or View.show)
        self._player.go(0, view=view, least_span=wanted.least_span or max(span, _PAINTING_SPAN))

    def stop_painting(self) -> None:
        self._player.ask(least_span=0)

    def paint(self, cells: list[Point], value: Any, is_new_stroke: bool) -> None:
        """Sets these cells, or with None erases them, so that the background shows.

        One Undo takes back a whole stroke. One that changes no cell is no edit.
        """
        old, first = self.setup, self.setup.true_cells(self.setup.first_cells).part(self.field)
        self._stroke_has_changed &= not is_new_stroke
        if all(first.value(cell) == (old.background if value is None else value) for cell in cells):
            return
        seed = old.start.seed.painted(cells, value, self._timeline.memory_limit, self.field)
        seed = replace(seed, is_pattern=seed.is_pattern or old.has_example_seed)
        self._side_typed_for = (self.typed_side, seed) if self.typed_side else None
        setup = self._changed(seed=seed)
        if not self._stroke_has_changed:
            self._remember()
        self._stroke_has_changed = True
        self._show(self._timeline_for(setup), self._chosen_view(), 0)

    def toggle(self, cells: list[Point], is_new_stroke: bool) -> None:
        """Paints two states. A whole stroke has the opposite of what its first cell held."""
        if is_new_stroke and cells:
            self._stroke_value = 1 - self.setup.first_cells.part(self.field).value(cells[0])
        self.paint(cells, self._stroke_value, is_new_stroke)

    def undo(self) -> None:
        if self._history:
            setup, view, step = self._history.pop()
            self._show(self._timeline_for(setup), view, step)

    @property
    def _timeline(self) -> Timeline:
        return self._player.wanted.timelines[0]

    def _timeline_for(self, setup: Setup) -> Timeline:
        return Timeline(setup, self._timeline.memory_limit, self._timeline.cache_bytes)

    def _changed(self, **changes: Any) -> Setup:
        arguments = self.setup.arguments() | changes
        arguments["rule"] = find_rule(arguments["rule"])
        if not arguments["rule"].shares:
            arguments |= {"background": 0, "neighbourhood": None}
        if "seed" in changes and self.setup.maker and "params" not in changes:
            arguments["params"] = self.setup.rule.changed_params  # the function's go with it
            arguments["shape"] = changes.get("shape", self.setup.shape)
        return make_setup(**arguments, memory_limit=self._timeline.memory_limit)

    def _chosen_view(self) -> View:
        """Without whatever a preset brought, and the person has left as it was."""
        view, brought = self._player.wanted.view, self._preset_views.get(self.setup, {})
        return view.without(*(name for name in brought if getattr(view, name) == brought[name]))

    def _retune(self, **changes: Any) -> None:
        """Shows the same step of the new run. Play goes on, and a cell stays explained."""
        setup, wanted = self._changed(**changes), self._player.wanted
        if not setup.is_like(self.setup):
            self._remember()
            step = wanted.aim or wanted.step
            self._player.ask(timelines=(self._timeline_for(setup),), step=step, aim=step)

    def _with_rule(self, rule: RuleLike) -> Setup:
        """A chosen start stays if it suits the new rule. An example goes with its rule."""
        old, new = self.setup, find_rule(rule)
        is_same_kind = old.rule.shares == new.shares
        is_chosen = not old.has_example_seed and bool(old.start.seed.shape)
        has_own_example = np.size(new.example_seed) > 1
        if is_chosen or (is_same_kind and not has_own_example):
            for edges in dict.fromkeys([old.edges, old.edges or new.example_edges]):
                with suppress(InputError):
                    return self._changed(rule=new, params={}, edges=edges)
        dims, edges, shape = new.dims or 2, new.example_edges, None
        if old.shape and not edges and old.edges != old.rule.example_edges:
            edges, shape = old.edges, (max(old.shape + np.shape(new.example_seed)),) * dims
        space = {"dims": dims, "edges": edges, "shape": shape}
        return self._changed(rule=new, params={}, seed=new.example_seed, **space)

    def _with_seed(
        self, seed: Any, rule: RuleLike | None = None, edges: str | None = None
    ) -> Setup:
        """One value keeps its space. An array brings its shape, and a finite grid its edges."""
        edges = edges or (seed.edges if isinstance(seed, Cells) else None) or self.setup.edges
        background = (seed.background if isinstance(seed, Cells) else 0) or self.setup.background
        seed = SeedFunction.of(seed) or Seed.of(
            seed, self._timeline.memory_limit, self.setup.rule.states
        )
        if isinstance(seed, Seed) and not seed.shape:
            return self._changed(seed=seed)
        space = {"dims": None, "edges": edges, "shape": None}
        under = replace(self.setup, maker=None).arguments_under(rule) if rule else {}
        return self._changed(**under | space | {"seed": seed, "background": background})

    def _resized(self, edges: str, side: int) -> Setup:
        """The run on a grid of that side, or on a wider one where the start needs it."""
        if self.setup.maker:  # which decides the size
            return self._changed(edges=edges)
        seed, shape = self.setup.start.seed, (side,) * self.setup.dims
        if seed.shape and not fits(seed.shape, shape):
            seed = seed.trimmed(self.setup.background)
            shape = tuple(map(max, shape, seed.shape))
        return self._changed(seed=seed, edges=edges, shape=shape)

    def _assign(self, setup: Setup) -> None:
        """For a program, so it is done when this returns, and keeps the view wherever that fits.

        It starts again even with the same rule, which may read a variable that has changed.
        """
        view = _suited(self._player.wanted.view, setup)
        if setup.dims != self.setup.dims:
            view = view.without(*SLICE_OPTIONS, "center", "span")
        self._remember()
        timelines = (self._timeline_for(setup),)
        self._player.stop()
        self._player.show_now(timelines=timelines, view=view, step=0, cell=None)

    def _begin(self, setup: Setup) -> None:
        """The same run again is no change, and keeps its step."""
        if not setup.is_like(self.setup):
            self._remember()
            view = _suited(self._chosen_view().without(*FRAMING_OPTIONS), setup)
            self._show(self._timeline_for(setup), view, 0)

    def _show(self, timeline: Timeline, view: View, step: int | Target) -> None:
        self._player.go(step, timelines=(timeline,), view=view, cell=None)

    def _now(self) -> _Earlier:
        wanted, shown = self._player.wanted, self._player.shown
        step = shown.step if wanted.timelines == shown.request.timelines else wanted.step
        return _Earlier(self.setup, wanted.view, step)

    def _remember(self, earlier: _Earlier | None = None) -> None:
        """Keeps the present run, or this earlier one, for Undo."""
        self._history.append(earlier or self._now())
        sizes = [getattr(earlier.setup.seed, "nbytes", 0) for earlier in self._history]
        while len(sizes) > _UNDO_STEPS or (len(sizes) > 1 and sum(sizes) > _UNDO_BYTES):
            del sizes[0], self._history[0]


def _suited(view: View, setup: Setup) -> View:
    return view.without(*meaningless_options(view, setup.rule)).for_dims(setup.dims)


def _roomy(pattern: Point, side: int) -> Point:
    """A square grid of that side, or a larger one if the pattern would have no margin in it."""
    has_room = max(pattern) + _MARGIN <= side
    return (side if has_room else max(pattern) + 2 * _MARGIN,) * len(pattern)
