"""The controls that choose a run: rule and seed, and the folded section for everything else."""

from functools import partial
from html import escape
from typing import Any

import ipywidgets as widgets
import numpy as np

from aether_widgets._api.examples import PATTERNS, PRESETS
from aether_widgets._base.errors import errors_at
from aether_widgets._base.numbers import as_typed, brief, parse_integer, plural, reads_as
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.starts import Seed
from aether_widgets._engine.storage.cells import MAX_DIMS, Point
from aether_widgets._files.disk import require_size
from aether_widgets._panel.model.file_opener import Alternative, FileOpener, FileQuestion, Preview
from aether_widgets._panel.model.start_editor import StartEditor
from aether_widgets._panel.views.controls import (
    Menu,
    NumberBox,
    TextBox,
    Wiring,
    close_parts,
    row,
    set_html,
    set_visible,
    styled,
)
from aether_widgets._panel.views.display import Display
from aether_widgets._panel.views.front_end import Message, Upload
from aether_widgets._rules.catalogue import IN_MENUS, find_rule
from aether_widgets._rules.neighbourhood import HEXAGONAL, MOORE, VON_NEUMANN
from aether_widgets._rules.parameters import parse_number
from aether_widgets._rules.states import States

_BRUSH = "100"
_ROOM_FOR_A_NUMBER, _MOST_IN_A_MENU = 9, 32
_LATTICES = ("Along the axes", VON_NEUMANN), ("All around", MOORE), ("Hexagons", HEXAGONAL)
_ANY_EDGES = ("None: infinite", None), ("Wrap around", "wrap")
_EDGES_FOR_SHARING = (*_ANY_EDGES, ("Walls", "wall"), ("Sinks", "sink"))
_EDGES_FOR_STATES = (*_ANY_EDGES, ("Mirrors", "wall"), ("Empty beyond", "sink"))


class RuleAndSeed:
    """The rule's menu, the rule `in_words` if it has any, and the seed's box."""

    def __init__(self, wiring: Wiring, editor: StartEditor) -> None:
        self._editor = editor
        self._shown_for: Setup | None = None
        choices = [(find_rule(name).title, name) for name in IN_MENUS]
        self.rule = Menu(options=choices, description="Rule")
        hint = "A whole number: 101, -1925, 10^9"
        self.seed = NumberBox(wiring, "Seed", use=editor.set_seed, tooltip=hint)
        self.in_words = styled(styled(widgets.HTML(), "hint"), "rule-in-words")
        wiring.depend_on(self.seed)
        wiring.on_change(self.rule, wiring.if_valid(editor.set_rule))
        wiring.follow(self._update)

    def _update(self) -> None:
        setup, rule = self._editor.setup, self._editor.setup.rule
        given = rule.as_given
        if all(choice != given for _, choice in self.rule.options):
            title = f"Your rule: {rule.name}" if rule.is_custom else rule.title
            self.rule.options = list((dict(self.rule.options) | {title: given}).items())
        self.rule.value = given
        if setup is self._shown_for:
            return  # leaves a mistyped seed in the box, to be corrected
        self._shown_for = setup
        is_as_worded = setup.dims == (rule.dims or 2) and not setup.chosen_lattice
        set_html(self.in_words, escape(rule.in_words) if is_as_worded else "")
        if not isinstance(setup.seed, np.ndarray):
            typed = self.seed.text.value
            self.seed.show(typed if reads_as(typed, setup.seed) else as_typed(setup.seed, "^"))
            self.seed.text.placeholder = "101, -1925, 10^9"
        else:
            self.seed.show("")
            source = setup.maker.name if setup.maker else "an array"
            self.seed.text.placeholder = f"{source}, {' × '.join(map(str, setup.seed.shape))}"
        self.seed.allow_blank(not isinstance(setup.seed, int))


class StartSection:
    """Presets, the space and its edges, random regions, painting, undo and files."""

    def __init__(self, wiring: Wiring, editor: StartEditor, display: Display) -> None:
        self._player, self._editor, self._display = wiring.player, editor, display
        presets = [("Choose a picture…", None), *((name.capitalize(), name) for name in PRESETS)]
        self._preset = wiring.on_change(Menu(options=presets, description="Preset"), self._open)
        patterns = [
            ("Choose one for Life…", None),
            *((name.capitalize(), name) for name in PATTERNS),
        ]
        self._pattern = Menu(options=patterns, description="Pattern")
        wiring.on_change(self._pattern, self._open_pattern)
        self._code = TextBox(
            wiring,
            "Any rule",
            "",
            lambda text: editor.set_rule(text.strip()),
            placeholder="B36/S23, 345/2/4, rule54",
        )
        self._code.allow_blank()
        self._shown_for: Setup | None = None
        dims = [(f"{count}D", count) for count in range(1, MAX_DIMS + 1)]
        self._dims = Menu(options=dims, description="Space")
        wiring.on_change(self._dims, wiring.if_valid(editor.set_dims))
        self._lattice = Menu(options=_LATTICES, description="Neighbours")
        wiring.on_change(self._lattice, wiring.if_valid(editor.set_neighbourhood))
        self._edges = Menu(options=_EDGES_FOR_SHARING, description="Edges")
        wiring.on_change(self._edges, wiring.if_valid(self._set_edges))
        hint = "Of a finite grid or a random region"
        self._side = NumberBox(wiring, "Side", "21", editor.set_side, (1, None), tooltip=hint)
        self._side_note = styled(widgets.HTML(), "hint")
        hint = "What all other cells hold at first"
        self._background = NumberBox(wiring, "Background", "0", editor.set_background, tooltip=hint)
        self._lowest, self._highest = (
            NumberBox(wiring, "Lowest", "0"),
            NumberBox(wiring, "Highest", "100"),
        )
        self._range = row(self._lowest.box, self._highest.box)
        self._random = wiring.button(self._randomise, "Random region")
        self._brush = TextBox(wiring, "Brush", _BRUSH, self._read_brush)
        self._brush_is_for: tuple[str | None, bool] = None, False
        self._state = Menu(description="Brush")
        tools = [("Explain cells", None), ("Paint cells", "paint"), ("Erase cells", "erase")]
        self._tool = wiring.on_change(Menu(options=tools, description="Mouse"), self._pick_tool)
        self._undo = wiring.button(editor.undo, "Undo", icon="undo")
        upload = Upload()
        self._file_parts: list[bytes] = []
        wiring.on_message(upload, "file", self._receive_file)
        self._opener = FileOpener(wiring.player, editor)
        file_messages = FileMessages(wiring, self._opener)
        self.box = widgets.VBox(
            [
                file_messages.question,  # first, or a small window would hide it
                self._preset,
                self._pattern,
                self._code.box,
                self._tool,
                self._brush.box,
                self._state,
                self._background.box,
                self._dims,
                self._lattice,
                self._edges,
                self._side.box,
                self._side_note,
                self._range,
                row(self._random, upload, self._undo),
                file_messages.note,
            ]
        )
        wiring.follow(self._update)

    def _update(self) -> None:
        setup = self._editor.setup
        edges = _EDGES_FOR_SHARING if setup.rule.shares else _EDGES_FOR_STATES
        set_visible(self._edges, setup.rule.obeys_edges)
        if self._edges.options != edges:
            self._edges.options = edges
        self._dims.value, self._edges.value = setup.dims, setup.edges
        given = setup.rule.lattice.given
        lattices = (*_LATTICES, *[("Your offsets", given)] * (not isinstance(given, str)))
        if self._lattice.options != lattices:
            self._lattice.options = lattices
        self._lattice.value = given
        set_visible(self._lattice, setup.rule.shares)
        set_visible(self._background.box, setup.rule.shares)
        if setup is not self._shown_for:
            self._background.show(as_typed(setup.background, "^"))
        self._update_side(setup)
        self._undo.disabled = not self._editor.can_undo
        self._dims.disabled = setup.rule.dims is not None or bool(setup.rule.states.fields)
        set_visible(self._random, not setup.rule.states.fields)
        set_visible(self._range, not (setup.rule.states.size or setup.rule.states.fields))
        self._update_brush()
        if setup is not self._shown_for:
            self._shown_for = setup
            self._code.show("")
        # A menu lets go of its choice once the picture differs, so that it can be chosen again.
        wanted = self._player.wanted
        if (name := self._pattern.value) and not Seed(PATTERNS[name]).is_like(Seed(setup.seed)):
            self._pattern.value = None
        if chosen := PRESETS.get(self._preset.value):
            is_its_run = setup.is_like(chosen.run()._timeline.setup)
            if not is_its_run or (wanted.step, wanted.view.options()) != (chosen.step, chosen.view):
                self._preset.value = None

    def _update_side(self, setup: Setup) -> None:
        """A typed side stays in its box even if the start is too wide for it, for Random region."""
        typed, side = self._editor.typed_side, max(setup.shape or [0])
        is_overruled = typed and (typed < side or setup.maker)
        reason = (
            "Your function sets the size" if setup.maker else f"This start needs a side of {side:,}"
        )
        note = f"{reason}. A random region will have {typed}."
        set_html(self._side_note, note if is_overruled else "")
        if (
            side
            and not is_overruled
            and (setup is not self._shown_for or not self._side.error.value)
        ):
            self._side.show(str(side))

    @property
    def _painted_states(self) -> States:
        return self._editor.setup.rule.states.part(self._editor.field)

    def _read_brush(self, text: str) -> Any:
        with errors_at("Brush"):
            return (
                float(parse_number(text)) if self._painted_states.is_real else parse_integer(text)
            )

    def _update_brush(self) -> None:
        """Two states need no choice, since a stroke turns one into the other."""
        states, field = self._painted_states, self._editor.field
        if (field, states.is_real) != self._brush_is_for:
            self._brush_is_for = field, states.is_real
            usual = self._editor.setup.first_cells.part(field).peak or 1
            self._brush.show(f"{usual:.3g}" if states.is_real else _BRUSH)
        count = (
            states.size if states.size and (states.names or states.size <= _MOST_IN_A_MENU) else 0
        )
        choices = tuple((states.label_of(state), state) for state in range(count))
        if choices != self._state.options:
            self._state.options = choices
            self._state.value = 1 if choices else None
        is_painting = self._tool.value == "paint"
        set_visible(self._state, is_painting and count > 2)
        set_visible(self._brush.box, is_painting and not count)

    def _open(self, name: str | None) -> None:
        if name:
            self._editor.open_preset(PRESETS[name])

    def _open_pattern(self, name: str | None) -> None:
        if name:
            self._editor.open_pattern(name)

    def _set_edges(self, edges: str | None) -> None:
        if edges:
            self._editor.set_edges(edges, self._side.read())
        else:
            self._editor.remove_edges()

    def _randomise(self) -> None:
        states = self._editor.setup.rule.states.size
        bounds = (0, states - 1) if states else (self._lowest.read(), self._highest.read())
        self._editor.randomise(self._side.read(), *bounds)

    def _pick_tool(self, tool: str | None) -> None:
        self._display.set_brush(self._paint if tool else None)
        if tool:
            self._editor.make_room_to_paint()
        else:
            self._editor.stop_painting()

    def _paint(self, cells: list[Point], is_new_stroke: bool) -> None:
        if self._tool.value == "erase":
            self._editor.paint(cells, None, is_new_stroke)
        elif self._painted_states.size == 2:
            self._editor.toggle(cells, is_new_stroke)
        else:
            self._brush.require_valid()
            typed = None if self._state.options else self._read_brush(self._brush.text.value)
            self._editor.paint(cells, self._state.value if typed is None else typed, is_new_stroke)

    def _receive_file(self, message: Message) -> None:
        self._opener.drop_question()  # even if this file is refused
        require_size(message["size"], message["limit"], message["name"])
        self._file_parts[message["part"] :] = [message["content"]]
        if len(self._file_parts) == message["parts"]:
            content, self._file_parts = b"".join(self._file_parts), []
            self._opener.open(message["name"], content)


class FileMessages:
    def __init__(self, wiring: Wiring, opener: FileOpener) -> None:
        self._wiring, self._opener = wiring, opener
        self._asked: FileQuestion | None = None
        self.question = styled(widgets.VBox(), "question")
        self.note = widgets.HTML()
        wiring.follow(self._update)

    def _update(self) -> None:
        question = self._opener.question
        note = "" if question else escape(" ".join(self._opener.notes))
        set_html(self.note, note and f'<div class="aw-note" role="status">{note}</div>')
        set_visible(self.question, question)
        if question is not self._asked:
            earlier, self._asked = self.question.children, question
            self.question.children = self._parts_of(question) if question else []
            for part in earlier:
                close_parts(part)
                part.close()

    def _parts_of(self, question: FileQuestion) -> list[Any]:
        text = widgets.HTML(f'<div role="status">{escape(question.text)} Which is right?</div>')
        cards = [self._card(question, alternative) for alternative in question.alternatives]
        cancel = self._wiring.button(self._opener.drop_question, "Cancel")
        return [text, styled(widgets.Box(cards), "alternatives"), cancel]

    def _card(self, question: FileQuestion, alternative: Alternative) -> Any:
        label, _, outcome = alternative
        choose = partial(self._opener.answer, question, alternative)
        button = self._wiring.button(choose, label[0].upper() + label[1:])
        if isinstance(outcome, Preview):
            return widgets.VBox([button, widgets.HTML(_preview_html(outcome))])
        button.disabled = True
        reason = escape(outcome)
        return widgets.VBox([button, styled(widgets.HTML(f"Not possible: {reason}"), "hint")])


def _preview_html(preview: Preview) -> str:
    height, width = preview.shape[-2:]
    rows = [
        [brief(value, _ROOM_FOR_A_NUMBER).replace(",", "") for value in row]
        + ["…"] * (width > len(row))
        for row in preview.corner.tolist()
    ]
    rows += [["⋮"] * preview.corner.shape[1]] * (height > len(rows))
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    size = f"{plural(height, 'row')}, {plural(width, 'column')}"
    return f'<table class="aw-preview"><caption>{size}</caption>{body}</table>'
