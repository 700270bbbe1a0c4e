"""Opens a file in an explorer, or holds the question that the file leaves."""

import io
from typing import Any, NamedTuple

from aether_widgets._base.errors import AetherError, InputError, Setting, as_argument
from aether_widgets._base.numbers import describe
from aether_widgets._base.work import finish
from aether_widgets._engine.storage.integers import Array
from aether_widgets._files.cell_blocks import DoubtError, ReadOptions
from aether_widgets._files.grid_files import GridSource, edges_in, rule_in
from aether_widgets._files.run_reading import Refusal, is_saved_run, read_run
from aether_widgets._panel.model.player import Player
from aether_widgets._panel.model.start_editor import SeedOrigin, StartEditor
from aether_widgets._pictures.view import saved_view
from aether_widgets._rules.rule import Rule

_PREVIEW_SIDE = 5


class Preview(NamedTuple):
    """The top left corner of a grid, and the shape of the whole."""

    corner: Array
    shape: tuple[int, ...]


class Alternative(NamedTuple):
    """One answer, with the grid that it gives or the reason why it gives none."""

    label: str
    options: ReadOptions
    outcome: Preview | str


class FileQuestion(NamedTuple):
    source: GridSource
    text: str
    alternatives: list[Alternative]


class FileOpener:
    def __init__(self, player: Player, editor: StartEditor) -> None:
        self._player, self._editor = player, editor
        self._question: FileQuestion | None = None

    @property
    def question(self) -> FileQuestion | None:
        """It waits while the run is changed, since the rule may be chosen to suit the file."""
        return self._question

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out of the file that the run starts from."""
        origin = self._editor.origin_of(self._editor.setup)
        return origin.notes if origin else ()

    def open(self, name: str, data: bytes) -> None:
        """A grid file, or a saved run. A file that leaves a doubt becomes the `question`."""
        self.drop_question()
        if is_saved_run(data):
            self._open_run(name, data)
        else:
            self._open_grid(GridSource(data, name), ReadOptions())

    def answer(self, question: FileQuestion, alternative: Alternative) -> None:
        """If the run cannot take that grid, the question stays."""
        if question is self._question:
            self._open_grid(question.source, alternative.options)

    def drop_question(self) -> None:
        self._ask(None)

    def _ask(self, question: FileQuestion | None) -> None:
        self._question = question
        self._player.dismiss_problem()
        self._player.announce()

    def _open_grid(self, source: GridSource, options: ReadOptions) -> None:
        try:
            file = source.read(options)
        except DoubtError as doubt:
            self._ask(_question(source, options, doubt))
            return
        given = [
            as_argument(Setting(name, value))
            for name, value in options._asdict().items()
            if value is not None
        ]
        code = f"aw.read_grid({', '.join([repr(source.name), *given])})"
        seed, rule = file.cells, rule_in(file, source.name)
        if rule is None and self._editor.setup.dims == 1 and seed.shape[:-1] == (1,):
            seed, code = seed[0], f"{code}[0]"  # a text file has rows even for a line
        notes = file.notes
        if rule and self._editor.setup.rule.is_custom:
            notes += (f"The file is for the rule {rule}. It is shown under yours.",)
        if rule is None and file.is_pattern and seed.max() <= 1 and seed.ndim == 2:
            rule = self._editor.rule_for_life_pattern
        origin, edges = SeedOrigin(code, source.name, notes), edges_in(file, source.name)
        self._editor.set_seed(seed, origin, rule, edges, file.is_pattern)
        self.drop_question()

    def _open_run(self, name: str, data: bytes) -> None:
        current = self._player.wanted.timelines[0]
        limits = current.memory_limit, current.cache_bytes
        timeline, bookmark = finish(read_run(io.BytesIO(data), name, self._rule_named, *limits))
        step, options = bookmark or (timeline.reached, {})
        view = saved_view(options, timeline.setup.dims)
        rule = f", {own.as_code()}" if (own := timeline.setup.rule.own) else ""
        origin = SeedOrigin(f"aw.load({name!r}{rule}).seed", name)
        self._editor.open_run(timeline, view, step, origin)

    def _rule_named(self, wanted: str | None) -> Rule | None:
        if wanted is None:
            return None
        for rule in self._editor.rules_used:
            if rule.is_custom and rule.name == wanted:
                return rule
        raise Refusal(
            f"was made with your own rule {describe(wanted)}. Open it in an explorer "
            "that has that rule"
        )


def _question(source: GridSource, options: ReadOptions, doubt: DoubtError) -> FileQuestion:
    """Each remedy becomes a button. If none of them gives a grid, there is nothing to ask."""
    alternatives = []
    for remedy in doubt.remedies:
        label = remedy.meaning or f"the {remedy.name} {remedy.value!r}"
        answered = _answered(options, remedy)
        alternatives.append(Alternative(label, answered, _outcome(source, answered)))
    if not any(isinstance(each.outcome, Preview) for each in alternatives):
        raise InputError(f"{source.name}: {alternatives[0].outcome}")
    return FileQuestion(source, f"{source.name}: {doubt.problem}", alternatives)


def _answered(options: ReadOptions, remedy: Setting) -> ReadOptions:
    answer: dict[str, Any] = {remedy.name: remedy.value}
    return options._replace(**answer)


def _outcome(source: GridSource, options: ReadOptions) -> Preview | str:
    """Where a further question will follow, this shows its first answer that works."""
    try:
        cells = source.read(options).cells
    except DoubtError as doubt:
        problems = []
        for remedy in doubt.remedies:
            if isinstance(outcome := _outcome(source, _answered(options, remedy)), Preview):
                return outcome
            problems.append(outcome)
        return problems[0]
    except AetherError as error:
        return error.problem
    first_layer = cells[(0,) * (cells.ndim - 2)]
    return Preview(first_layer[:_PREVIEW_SIDE, :_PREVIEW_SIDE].copy(), cells.shape)
