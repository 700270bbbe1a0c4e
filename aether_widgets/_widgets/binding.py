"""Ties controls to a `Player`, and takes widgets apart again."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
import traitlets

from aether_widgets._errors import InputError
from aether_widgets._numbers import whole
from aether_widgets._parsing import parse_integer
from aether_widgets._widgets.background import LOCK
from aether_widgets._widgets.player import Player
from aether_widgets._widgets.shown import view_for


class Part:
    """A piece of a panel. `update` copies the model into its controls."""

    def __init__(self, player: Player) -> None:
        self.player = player

    def update(self) -> None:
        """Called whenever the model changes."""

    def listen(self) -> None:
        with LOCK:
            self.player.listeners.append(self.update)
            self.player.refresh()

    def watch(self, control: Any, action: Callable[[Any], object], trait: str = "value") -> Any:
        """Runs `action` when a person changes the control, and not when `update` does."""

        def changed(change: Any) -> None:
            with LOCK:
                if self.player.notifying:
                    return
            with self.player.showing_errors():
                action(change["new"])

        control.observe(changed, trait)
        return control

    def button(self, action: Callable[[], object], description: str = "", **options: Any) -> Any:
        def clicked(_: object) -> None:
            with self.player.showing_errors():
                action()

        button = widgets.Button(description=description, **options)
        button.on_click(clicked)
        return button

    def change_view(self, **changes: Any) -> None:
        request = self.player.wanted
        self.player.ask(view=view_for(request.runs, request.view.options() | changes))


def number_box(description: str, value: str = "", **options: Any) -> Any:
    """A text box, because `IntText` rounds large integers in the browser."""
    return widgets.Text(value, description=description, continuous_update=False, **options)


def number_in(box: Any, lowest: int | None = None, highest: int | None = None) -> int:
    try:
        number = parse_integer(box.value)
    except InputError as error:
        raise InputError(f"{box.description}: {error}") from None
    return whole(number, box.description, lowest, highest)


class Menu(widgets.Dropdown):  # type: ignore[misc]
    """Here None is a choice like any other. A plain `Dropdown` goes blank on it."""

    @traitlets.observe("value")
    def _propagate_value(self, change: Any) -> None:
        values = [value for _, value in self.options]
        self.index = values.index(change["new"]) if change["new"] in values else None


def set_visible(widget: Any, visible: object) -> None:
    widget.layout.display = None if visible else "none"


def styled(widget: Any, name: str) -> Any:
    return widget.add_class(f"aw-{name}")


def row(*children: Any) -> Any:
    return styled(widgets.HBox(children), "row")


def close_parts(widget: Any) -> None:
    """Closes all that a widget contains. Its own `close` leaves all of that open."""
    for part in (
        *getattr(widget, "children", ()),
        *(getattr(widget, n, None) for n in ("layout", "style")),
    ):
        if isinstance(part, widgets.Widget):
            close_parts(part)
            part.close()
