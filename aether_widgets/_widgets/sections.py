"""Folded sections, each built when it is first opened."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from aether_widgets._widgets.binding import Part, styled
from aether_widgets._widgets.player import Player


class Sections(Part):
    def __init__(self, player: Player, builders: dict[str, Callable[[], Any]]) -> None:
        super().__init__(player)
        self._builders = builders
        self.built: dict[str, Any] = {}
        holders = [widgets.VBox() for _ in builders]
        self.box = styled(widgets.Accordion(holders, titles=tuple(builders)), "sections")
        self.watch(self.box, self._open, "selected_index")

    def _open(self, index: int | None) -> None:
        title = None if index is None else self.box.titles[index]
        if title and title not in self.built:
            self.built[title] = self._builders[title]()
            self.box.children[index].children = [self.built[title].box]
