"""The control panel for one run."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
import traitlets
from numpy.typing import ArrayLike

from aether_widgets._drawing.presets import PRESETS
from aether_widgets._drawing.view import make_view
from aether_widgets._drawing.windows import AREA
from aether_widgets._engine.cells import Point
from aether_widgets._engine.grid import Grid
from aether_widgets._engine.integers import MEMORY_LIMIT
from aether_widgets._engine.run import CACHE_BYTES, Run
from aether_widgets._errors import InputError
from aether_widgets._numbers import digits, one_of, whole
from aether_widgets._rules import find_rule
from aether_widgets._rules.rule import RuleLike
from aether_widgets._widgets.binding import styled
from aether_widgets._widgets.display import Display
from aether_widgets._widgets.panel import Panel
from aether_widgets._widgets.player import MAX_STEP
from aether_widgets._widgets.plot_controls import PlotControls
from aether_widgets._widgets.save_controls import SaveSection
from aether_widgets._widgets.sections import Sections
from aether_widgets._widgets.shown import Request
from aether_widgets._widgets.start_controls import RuleAndSeed, StartSection
from aether_widgets._widgets.view_controls import SliceControls, ViewSection
from aether_widgets._widgets.world import World


class Explorer(Panel):
    """Plays and scrubs a run.

    It takes the arguments of `Run`, or a `Run`, with the `step` to begin at and the options of
    `draw`. `rule`, `seed`, `step`, `playing`, `speed`, `view` and `cell` are observable traits,
    and an assignment to one has taken effect when it returns.
    """

    rule: Any = traitlets.Any()
    seed: Any = traitlets.Any()

    def __init__(
        self,
        rule: RuleLike | Run = "aether",
        seed: ArrayLike | None = None,
        dims: int | None = None,
        *,
        edges: str | None = None,
        shape: Point | None = None,
        memory_limit: int = MEMORY_LIMIT,
        cache_bytes: int = CACHE_BYTES,
        step: int = 0,
        **view: Any,
    ) -> None:
        if not isinstance(rule, Run):
            run = Run(
                rule,
                find_rule(rule).example_seed if seed is None else seed,
                dims,
                edges=edges,
                shape=shape,
                memory_limit=memory_limit,
                cache_bytes=cache_bytes,
            )
        elif any(part is not None for part in (seed, dims, edges, shape)) or (
            (memory_limit, cache_bytes) != (MEMORY_LIMIT, CACHE_BYTES)
        ):
            raise InputError("A Run already has its seed, dims, edges, shape and memory limits.")
        else:
            run = rule
        request = Request((run,), make_view(view, run.dims), whole(step, "step", 0, MAX_STEP))
        super().__init__(request, AREA)
        self._player.borrowed = (run,) if run is rule else ()
        self._world = World(self._player)
        self._lay_out()

    @classmethod
    def preset(cls, name: str) -> "Explorer":
        """Opens one of `PRESETS`."""
        one_of(name, "The preset", PRESETS)
        preset = PRESETS[name]
        return cls(preset.rule, preset.seed, preset.dims, step=preset.step, **preset.view)

    @property
    def run(self) -> Run:
        return self._player.shown.request.runs[0]

    @property
    def grid(self) -> Grid:
        """The grid shown."""
        return self._player.shown.scenes[0].grid

    def __repr__(self) -> str:
        run, grid = self.run, self.grid
        return (
            f"Explorer(rule={run._timeline.rule.name!r}, seed={run._seed_text()}, "
            f"step={grid.step}, total={digits(grid.total)})"
        )

    def _model_values(self) -> dict[str, Any]:
        return {"rule": self.run.rule, "seed": self.run.seed} | super()._model_values()

    def _setters(self) -> dict[str, Callable[[Any], None]]:
        return super()._setters() | {
            "rule": lambda rule: self._world.change(wait=True, rule=rule),
            "seed": lambda seed: self._world.change(wait=True, seed=seed),
        }

    def _lay_out(self) -> None:
        player, world, transport = self._player, self._world, self._transport
        display = self._display = Display(player, 0)
        choice = self._choice = RuleAndSeed(player, world)
        self._slices, self._plots = SliceControls(player), PlotControls(player)
        self._sections = Sections(
            player,
            {
                "Start": lambda: StartSection(player, world, display),
                "View": lambda: ViewSection(player, display.gestures, self._plots),
                "Save": lambda: SaveSection(player, world, display.screen),
            },
        )
        stage = widgets.VBox([transport.timeline, display.screen, self._plots.picture])
        side = widgets.VBox(
            [
                choice.rule,
                choice.seed,
                transport.buttons,
                transport.speed,
                self._slices.box,
                display.status,
                display.hover,
                transport.messages,
                display.explanation,
                self._sections.box,
            ]
        )
        columns = widgets.HBox([styled(stage, "stage"), styled(side, "side")])
        self._finish(styled(columns, "columns"))
