"""The controls that choose a run: rule and seed, and the folded section for everything else."""

from typing import Any

import ipywidgets as widgets

from aether_widgets._drawing.presets import PRESETS
from aether_widgets._engine.cells import Point
from aether_widgets._engine.run import Run
from aether_widgets._engine.starts import MAX_DIMS, random_region
from aether_widgets._errors import InputError
from aether_widgets._files.disk import require_size
from aether_widgets._files.grids import parse_grid
from aether_widgets._numbers import digits
from aether_widgets._parsing import parse_integer
from aether_widgets._rules import BUILT_IN
from aether_widgets._widgets.binding import Part, number_box, number_in, row, select, set_visible
from aether_widgets._widgets.display import Display
from aether_widgets._widgets.front_end import UPLOAD_BYTES, Upload
from aether_widgets._widgets.player import Player
from aether_widgets._widgets.world import World

_PAINTING_SPAN = 17


class RuleAndSeed(Part):
    def __init__(self, player: Player, world: World) -> None:
        super().__init__(player)
        self._world = world
        self._shown_for: Run | None = None
        choices = [(rule.title, name) for name, rule in BUILT_IN.items()]
        self.rule = widgets.Dropdown(options=choices, description="Rule")
        self.seed = number_box("Seed", tooltip="A whole number: 101, -1925, 10^9. Press Enter.")
        self.watch(self.rule, lambda rule: world.change(rule=rule))
        self.watch(self.seed, lambda _: world.change(seed=number_in(self.seed)))
        self.listen()

    def update(self) -> None:
        run = self._world.run
        if run is self._shown_for:
            return  # leaves a mistyped seed in the box, to be corrected
        self._shown_for = run
        if all(choice != run.rule for _, choice in self.rule.options):
            self.rule.options = [
                *self.rule.options,
                (f"Your rule: {run._timeline.rule.name}", run.rule),
            ]
        self.rule.value = run.rule
        if not isinstance(run.seed, int):
            self.seed.value = ""
            self.seed.placeholder = f"an array, {' × '.join(map(str, run.seed.shape))}"
        elif not _reads_as(self.seed.value, run.seed):
            self.seed.value, self.seed.placeholder = digits(run.seed), "101, -1925, 10^9"


def _reads_as(text: str, number: int) -> bool:
    try:
        return parse_integer(text) == number
    except InputError:
        return False


class StartSection(Part):
    def __init__(self, player: Player, world: World, display: Display) -> None:
        super().__init__(player)
        self._world, self._display = world, display
        self._draws = 0
        presets = [("Choose a picture…", None), *((name.capitalize(), name) for name in PRESETS)]
        self.preset = self.watch(
            widgets.Dropdown(options=presets, description="Preset"), self._open
        )
        dims = [(f"{count}D", count) for count in range(1, MAX_DIMS + 1)]
        self.dims = widgets.Dropdown(options=dims, description="Space")
        self.watch(self.dims, lambda dims: world.change(dims=dims))
        edges = [("None: infinite", None), ("Wrap around", "wrap"), ("Walls", "wall")]
        self.edges = widgets.Dropdown(options=edges, description="Edges")
        self.side = number_box("Side", "21", tooltip="Of a finite grid or a random region")
        self.watch(self.edges, lambda _: self._set_edges())
        self.watch(self.side, lambda _: self._set_edges() if world.run.edges else None)
        self.lowest, self.highest = number_box("Lowest", "0"), number_box("Highest", "100")
        self.random = self.button(self._randomise, "Random region")
        self.brush = number_box("Brush", "100")
        tools = [("Explain cells", None), ("Paint cells", "paint"), ("Erase cells", "erase")]
        self.tool = self.watch(
            widgets.Dropdown(options=tools, description="Mouse"), self._pick_tool
        )
        self.undo = self.button(world.undo, "Undo", icon="undo")
        self.upload = Upload()
        self.upload.on_msg(self._receive_file)
        self.box = widgets.VBox(
            [
                self.preset,
                self.dims,
                self.edges,
                self.side,
                row(self.lowest, self.highest),
                row(self.random, self.undo),
                self.tool,
                self.brush,
                self.upload,
            ]
        )
        self.listen()

    def update(self) -> None:
        run = self._world.run
        select(self.dims, run.dims)
        select(self.edges, run.edges)
        self.undo.disabled = not self._world.can_undo
        set_visible(self.brush, self.tool.value == "paint")
        chosen = PRESETS.get(self.preset.value)
        if chosen and not (
            isinstance(run.seed, int) and chosen[:3] == (run.rule, run.seed, run.dims)
        ):
            select(self.preset, None)

    def _open(self, name: str | None) -> None:
        if name:
            self._world.open_preset(PRESETS[name])

    def _set_edges(self) -> None:
        edges = self.edges.value
        shape = (number_in(self.side),) * self._world.run.dims if edges else None
        self._world.change(edges=edges, shape=shape)

    def _randomise(self) -> None:
        numbers = [number_in(box) for box in (self.side, self.lowest, self.highest)]
        dims, self._draws = self._world.run.dims, self._draws + 1
        seed = random_region(*numbers, dims=dims, random_seed=self._draws)
        listed = ", ".join(map(str, numbers))
        code = f"aw.random_region({listed}, dims={dims}, random_seed={self._draws})"
        self._world.change(seed=seed, seed_code=code)

    def _pick_tool(self, tool: str | None) -> None:
        was_painting = self._display.screen.painting
        self._display.screen.painting = bool(tool)
        self._display.gestures.brush = self._paint if tool else None
        if not tool:
            self._display.gestures.fit()
        elif not was_painting:
            self.player.go(0)
            if not self.player.wanted.view.span and not self._world.run.edges:
                # The picture must not rescale under the brush.
                self.change_view(
                    span=max(self.player.shown.scenes[0].window.columns, _PAINTING_SPAN)
                )
        self.player.refresh()

    def _paint(self, cells: list[Point], new_stroke: bool) -> None:
        value = number_in(self.brush) if self.tool.value == "paint" else 0
        self._world.paint(cells, value, new_stroke)

    def _receive_file(self, _: object, message: dict[str, Any], buffers: list[memoryview]) -> None:
        with self.player.showing_errors():
            require_size(message["size"], UPLOAD_BYTES, message["name"])
            seed = parse_grid(bytes(buffers[0]) if buffers else b"", message["name"])
            self._world.change(seed=seed, seed_code=f"aw.read_grid({message['name']!r})")
