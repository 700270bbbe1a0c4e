"""Changes an explorer's run: its rule, seed, dimension and edges, with undo."""

from dataclasses import replace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from aether_widgets._drawing.presets import PRESETS, Preset
from aether_widgets._drawing.view import SLICE_OPTIONS, View, make_view
from aether_widgets._engine.cells import Point
from aether_widgets._engine.run import Run
from aether_widgets._engine.starts import painted, read_seed
from aether_widgets._numbers import as_typed
from aether_widgets._widgets.player import Player

_UNDO_STEPS = 200
_UNDO_BYTES = 32_000_000
_LISTED_SOURCES = 60
_LISTED_CELLS = 2500


class _Start(NamedTuple):
    arguments: dict[str, Any]
    seed_code: str | None  # the Python that made an array seed, where that is known


class World:
    def __init__(self, player: Player) -> None:
        self._player = player
        self._seed_codes: WeakKeyDictionary[Run, str | None] = WeakKeyDictionary()
        self._history: list[_Start] = []

    @property
    def run(self) -> Run:
        return self._player.wanted.runs[0]

    @property
    def can_undo(self) -> bool:
        return bool(self._history)

    def change(
        self,
        wait: bool = False,
        seed_code: str | None = None,
        remember: bool = True,
        **changes: Any,
    ) -> None:
        """Starts again at step 0. Whatever `changes` leaves out is kept where it still fits."""
        old = self.run
        arguments = old._arguments() | changes
        if "seed" in changes:
            arguments["seed"] = read_seed(changes["seed"], old.memory_limit)
        elif arguments["dims"] != old.dims and not isinstance(old.seed, int):
            arguments["seed"] = old._timeline.rule.example_seed
        if not isinstance(arguments["seed"], int):
            keeps_shape = arguments["edges"] and "seed" not in changes
            arguments |= {"dims": None, "shape": arguments["shape"] if keeps_shape else None}
        elif not arguments["edges"]:
            arguments["shape"] = None
        elif arguments["shape"] and len(arguments["shape"]) != arguments["dims"]:
            arguments["shape"] = arguments["shape"][:1] * arguments["dims"]
        run = Run(**arguments)
        if remember and set(changes) != {"rule"}:
            self._remember()
        self._begin(run, seed_code if "seed" in changes else self._seed_codes.get(old), wait)

    def open_preset(self, preset: Preset) -> None:
        run = Run(**self.run._arguments() | _world_of(preset))
        self._remember()
        self._player.playing = False
        view = make_view(preset.view, run.dims)
        self._player.ask(runs=(run,), view=view, step=preset.step, cell=None)

    def paint(self, cells: list[Point], value: int, new_stroke: bool) -> None:
        if cells:
            seed = painted(self.run._timeline.start, cells, value, self.run.memory_limit)
            self.change(seed=seed, remember=new_stroke)

    def undo(self) -> None:
        if self._history:
            arguments, seed_code = self._history.pop()
            arguments["rule"] = self.run.rule
            self._begin(Run(**arguments), seed_code, wait=False)

    def code(self) -> str:
        """One line of Python that recreates what is shown."""
        request = self._player.shown.request
        run, rule = request.runs[0], request.runs[0]._timeline.rule
        options: dict[str, Any] = {"edges": run.edges, "step": request.step}
        if isinstance(run.seed, int):
            options = {"dims": run.dims if run.dims != 2 else None, "shape": run.shape} | options
        elif run.shape != run.seed.shape:
            options["shape"] = run.shape
        options = {name: value for name, value in options.items() if value}
        options |= request.view.options()
        if not isinstance(options.get("cmap", ""), str):
            options["cmap"] = options["cmap"].name
        name = rule.name if rule.name.isidentifier() else "my_rule"
        parts = [(name if rule.function else repr(rule.name)), f"seed={self._code_for(run)}"]
        parts += [f"{name}={value!r}" for name, value in options.items()]
        return f"aw.Explorer({', '.join(parts)})"

    def _code_for(self, run: Run) -> str:
        seed = run.seed
        if isinstance(seed, int):
            return as_typed(seed, "**")
        if known := self._seed_codes.get(run):
            return known
        if not run.edges and 0 < np.count_nonzero(seed) <= _LISTED_SOURCES:
            middle = np.array(seed.shape) // 2
            cells = {
                tuple((at - middle).tolist()): int(seed[tuple(at)]) for at in np.argwhere(seed)
            }
            return f"aw.sources({cells})"
        if seed.size <= _LISTED_CELLS:
            return repr(seed.tolist())
        return "aw.load('aether.run').seed"  # too long to write out: the saved run has it

    def _begin(self, run: Run, seed_code: str | None, wait: bool) -> None:
        view, self._seed_codes[run] = self._player.wanted.view, seed_code
        if not wait and any(view.options() == preset.view for preset in PRESETS.values()):
            view = View()  # it was tuned for another picture
        elif not wait and isinstance(run.seed, int) and not np.array_equal(run.seed, self.run.seed):
            view = replace(view, center=View.center, span=None, limits=None)
        if run.dims != self.run.dims:
            defaults = {name: getattr(View, name) for name in (*SLICE_OPTIONS, "center", "span")}
            view = replace(view, **defaults)
        self._player.playing = False
        self._player.ask(wait, runs=(run,), view=view, step=0, cell=None)

    def _remember(self) -> None:
        self._history.append(_Start(self.run._arguments(), self._seed_codes.get(self.run)))
        sizes = [getattr(start.arguments["seed"], "nbytes", 0) for start in self._history]
        while len(sizes) > _UNDO_STEPS or (len(sizes) > 1 and sum(sizes) > _UNDO_BYTES):
            del sizes[0], self._history[0]


def _world_of(preset: Preset) -> dict[str, Any]:
    return {
        "rule": preset.rule,
        "seed": preset.seed,
        "dims": preset.dims,
        "edges": None,
        "shape": None,
    }
