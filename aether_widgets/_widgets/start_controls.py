"""The controls that choose a run: rule and seed, and the folded section for everything else."""

from typing import Any

import ipywidgets as widgets

from aether_widgets._drawing.presets import PRESETS
from aether_widgets._drawing.view import View
from aether_widgets._drawing.windows import choose_window
from aether_widgets._engine.cells import Point
from aether_widgets._engine.run import Run
from aether_widgets._engine.starts import MAX_DIMS, random_region
from aether_widgets._files.disk import require_size
from aether_widgets._files.grids import parse_grid
from aether_widgets._numbers import as_typed
from aether_widgets._parsing import reads_as
from aether_widgets._rules import BUILT_IN
from aether_widgets._widgets.binding import Menu, Part, number_box, number_in, row, set_visible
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
        self.rule = Menu(options=choices, description="Rule")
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
        elif not reads_as(self.seed.value, run.seed):
            self.seed.value, self.seed.placeholder = as_typed(run.seed, "^"), "101, -1925, 10^9"


class StartSection(Part):
    def __init__(self, player: Player, world: World, display: Display) -> None:
        super().__init__(player)
        self._world, self._display = world, display
        self._draws = 0
        self._shape: Point | None = None
        presets = [("Choose a picture…", None), *((name.capitalize(), name) for name in PRESETS)]
        self.preset = self.watch(Menu(options=presets, description="Preset"), self._open)
        dims = [(f"{count}D", count) for count in range(1, MAX_DIMS + 1)]
        self.dims = Menu(options=dims, description="Space")
        self.watch(self.dims, lambda dims: world.change(dims=dims))
        edges = [("None: infinite", None), ("Wrap around", "wrap"), ("Walls", "wall")]
        self.edges = Menu(options=edges, description="Edges")
        self.side = number_box("Side", "21", tooltip="Of a finite grid or a random region")
        self.watch(self.edges, self._set_edges)
        self.watch(self.side, self._set_side)
        self.lowest, self.highest = number_box("Lowest", "0"), number_box("Highest", "100")
        self.random = self.button(self._randomise, "Random region")
        self.brush = number_box("Brush", "100")
        tools = [("Explain cells", None), ("Paint cells", "paint"), ("Erase cells", "erase")]
        self.tool = self.watch(Menu(options=tools, description="Mouse"), self._pick_tool)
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
        self.dims.value = run.dims
        self.edges.value = run.edges
        if run.shape and run.shape != self._shape:
            self.side.value = str(max(run.shape))
        self._shape = run.shape
        self.undo.disabled = not self._world.can_undo
        set_visible(self.brush, self.tool.value == "paint")
        chosen = PRESETS.get(self.preset.value)
        if chosen and not (
            isinstance(run.seed, int)
            and (chosen.rule, chosen.seed, chosen.dims) == (run.rule, run.seed, run.dims)
        ):
            self.preset.value = None

    def _open(self, name: str | None) -> None:
        if name:
            self._world.open_preset(PRESETS[name])

    def _set_edges(self, edges: str | None) -> None:
        run = self._world.run
        needs_shape = edges and not run.edges and isinstance(run.seed, int)
        self._world.change(edges=edges, shape=self._typed_shape() if needs_shape else run.shape)

    def _set_side(self, _: str) -> None:
        if self._world.run.edges:
            self._world.change(shape=self._typed_shape())

    def _typed_shape(self) -> Point:
        return (number_in(self.side, 1),) * self._world.run.dims

    def _randomise(self) -> None:
        numbers = [number_in(box) for box in (self.side, self.lowest, self.highest)]
        dims, self._draws = self._world.run.dims, self._draws + 1
        seed = random_region(*numbers, dims=dims, random_seed=self._draws)
        listed = ", ".join(map(str, numbers))
        code = f"aw.random_region({listed}, dims={dims}, random_seed={self._draws})"
        self._world.change(seed=seed, seed_code=code)

    def _pick_tool(self, tool: str | None) -> None:
        self._display.screen.painting = bool(tool)
        self._display.gestures.brush = self._paint if tool else None
        if not tool:
            self.player.ask(canvas=0)
        elif not self.player.wanted.canvas:  # the picture must not rescale under the brush
            self.player.go(0)
            window = choose_window(self._world.run[0], View())
            self.player.ask(canvas=max(window.columns, _PAINTING_SPAN))
        self.player.refresh()

    def _paint(self, cells: list[Point], new_stroke: bool) -> None:
        value = number_in(self.brush) if self.tool.value == "paint" else 0
        self._world.paint(cells, value, new_stroke)

    def _receive_file(self, _: object, message: dict[str, Any], buffers: list[memoryview]) -> None:
        with self.player.showing_errors():
            require_size(message["size"], UPLOAD_BYTES, message["name"])
            seed = parse_grid(bytes(buffers[0]) if buffers else b"", message["name"])
            self._world.change(seed=seed, seed_code=f"aw.read_grid({message['name']!r})")
