"""The parts that all panels are built from, and the `Wiring` that connects them to a player."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any, Protocol

import ipywidgets as widgets
import traitlets

from aether_widgets._base.arguments import as_integer
from aether_widgets._base.errors import AetherError, InputError
from aether_widgets._base.numbers import parse_integer
from aether_widgets._base.work import Progress
from aether_widgets._panel.model.player import Player, message_of
from aether_widgets._panel.views.front_end import Entry, Message, Scripted

_CREEP = 10_000  # with no known end, the bar is half full after this many steps


class Menu(widgets.Dropdown):  # type: ignore[misc]
    """Here None is a choice like any other. A plain `Dropdown` goes blank on it."""

    @traitlets.observe("value")
    def _propagate_value(self, change: Any) -> None:
        values = [value for _, value in self.options]
        self.index = values.index(change["new"]) if change["new"] in values else None


def set_visible(widget: Any, visible: object) -> None:
    widget.layout.display = "" if visible else "none"  # None would not reach a site's page


def set_html(widget: Any, html: str) -> None:
    """An empty one takes no room."""
    widget.value = html
    set_visible(widget, html)


def alert(text: str) -> str:
    return f'<div class="aw-problem" role="alert">{escape(text)}</div>' if text else ""


def styled(widget: Any, name: str) -> Any:
    return widget.add_class(f"aw-{name}")


def row(*children: Any) -> Any:
    return styled(widgets.HBox(children), "row")


def close_parts(widget: Any) -> None:
    """Closes all that a widget contains. Its own `close` leaves all of that open."""
    own = [getattr(widget, name, None) for name in ("layout", "style")]
    for part in (*getattr(widget, "children", ()), *own):
        if isinstance(part, widgets.Widget):
            close_parts(part)
            part.close()


class CheckedBox(Protocol):
    """A box that may hold something that could not be used."""

    def require_valid(self) -> None: ...


class Wiring:
    """Every action passes through here: it takes the lock, and its error is shown in the panel."""

    def __init__(self, player: Player) -> None:
        self.player = player
        self._is_updating = False
        self._vital_boxes: list[CheckedBox] = []

    def follow(self, update: Callable[[], None]) -> None:
        """Calls `update`, which copies the model into controls, now and after every change."""

        def update_quietly() -> None:
            was_updating, self._is_updating = self._is_updating, True
            try:
                update()
            finally:
                self._is_updating = was_updating

        self.player.subscribe(update_quietly)
        update_quietly()

    def act(self, action: Callable[[], object]) -> None:
        with self.player.driver.lock:
            if not self._is_updating:  # then it is the model that changed the control
                with self.player.showing_errors():
                    action()

    def on_change(self, control: Any, action: Callable[[Any], object]) -> Any:
        control.observe(lambda change: self.act(lambda: action(change["new"])), "value")
        return control

    def on_message(self, widget: Scripted, kind: str, handle: Callable[[Message], object]) -> None:
        widget.on_message(kind, lambda message: self.act(lambda: handle(message)))

    def button(self, action: Callable[[], object], description: str = "", **options: Any) -> Any:
        button = widgets.Button(description=description, **options)
        button.on_click(lambda _: self.act(action))
        return button

    def depend_on(self, box: CheckedBox) -> None:
        """While this box has an error, the run does not move: it would not be what the box says."""
        self._vital_boxes.append(box)

    def halt_for(self, box: CheckedBox) -> None:
        """Stops the run, if it depends on this box, which has just been given a bad value."""
        if box in self._vital_boxes:
            self.player.stop()

    def require_valid(self) -> None:
        for box in self._vital_boxes:
            box.require_valid()

    def if_valid(self, action: Callable[..., object]) -> Callable[..., None]:
        def checked(*arguments: Any) -> None:
            self.require_valid()
            action(*arguments)

        return checked


class TextBox:
    """`use` gets each text that is typed. If it raises, the error stays until the text changes."""

    def __init__(
        self, wiring: Wiring, name: str, text: str, use: Callable[[str], None], **options: Any
    ) -> None:
        self._wiring, self._player, self._use_text = wiring, wiring.player, use
        self._may_be_blank = False
        self.text = Entry(value=text, description=name, **options)
        self.error = styled(widgets.HTML(), "box-error")
        self.box = styled(widgets.VBox([self.text, self.error]), "number")
        self._set_error("")
        wiring.on_message(self.text, "typed", lambda message: self._commit(message["text"]))

    def allow_blank(self, is_allowed: bool = True) -> None:
        """Then an empty box is no error, and changes nothing."""
        self._may_be_blank = is_allowed

    def require_valid(self) -> None:
        if self.error.value:
            raise InputError(f"Correct the {self.text.description} box first.")

    def show(self, text: str) -> None:
        """For `Wiring.follow`: the model has a new value, which replaces whatever was typed."""
        self.text.value = text
        self._set_error("")

    def _commit(self, text: str) -> None:
        self._player.dismiss_problem()
        self.show(text)
        try:
            if text.strip() or not self._may_be_blank:
                self._use_text(text)
        except AetherError as error:
            self._wiring.halt_for(self)
            self.text.value = text  # stopping may have shown the model's value
            self._set_error(message_of(error))
        self._player.announce()  # the model may have made something else of it

    def _set_error(self, message: str) -> None:
        set_html(self.error, alert(message))
        (self.text.add_class if message else self.text.remove_class)("aw-invalid")


class NumberBox(TextBox):
    """For an exact integer, which `IntText` would round in the browser."""

    def __init__(
        self,
        wiring: Wiring,
        name: str,
        text: str = "",
        use: Callable[[int], None] = lambda number: None,
        bounds: tuple[int | None, int | None] = (None, None),
        **options: Any,
    ) -> None:
        self._bounds = bounds
        super().__init__(wiring, name, text, lambda _: use(self._parse()), **options)

    def read(self) -> int:
        self.require_valid()
        return self._parse()

    def _parse(self) -> int:
        name = self.text.description
        try:
            number = parse_integer(self.text.value)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        return as_integer(number, name, *self._bounds)


class FoldedSections:
    """One is open at a time. Each is built when it is first opened."""

    def __init__(self, wiring: Wiring, builders: dict[str, Callable[[], Any]]) -> None:
        self._builders = builders
        self._built: dict[str, Any] = {}
        self._open: str | None = None
        self._buttons = {
            title: wiring.button(partial(self._toggle, title), title, icon="caret-right")
            for title in builders
        }
        self.headings = styled(row(*self._buttons.values()), "headings")
        self.contents = styled(widgets.VBox(), "sections")

    def _toggle(self, title: str) -> None:
        if title not in self._built:
            self._built[title] = self._builders[title]()
            self.contents.children = list(self._built.values())
        self._open = None if title == self._open else title
        for name, section in self._built.items():
            button, is_open = self._buttons[name], name == self._open
            set_visible(section, is_open)
            button.icon = "caret-down" if is_open else "caret-right"
            (button.add_class if is_open else button.remove_class)("aw-open")


class ProgressRow:
    """A line of text, a bar and a Cancel button, which are hidden while there is nothing to say."""

    def __init__(self, wiring: Wiring, cancel: Callable[[], None]) -> None:
        self._report = styled(widgets.HTML(), "progress")
        self._cancel = wiring.button(cancel, "Cancel")
        self.box = styled(row(self._report, self._cancel), "activity")
        self.hide()

    def show(self, progress: Progress | None, subject: str = "") -> None:
        parts, fraction = [escape(subject)] if subject else [], 0.0
        if progress:
            out_of = f" of {progress.total:,}" if progress.total else ""
            count = f": {progress.unit} {progress.done:,}{out_of}" if progress.done else ""
            parts.append(f"{progress.label}{count}.")
            fraction = progress.done / (progress.total or progress.done + _CREEP)
        bar = f'<progress aria-label="Progress" value="{fraction:.3f}"></progress>'
        self._report.value = f"{' '.join(parts)}{bar}"
        set_visible(self.box, True)

    def hide(self) -> None:
        set_visible(self.box, False)
