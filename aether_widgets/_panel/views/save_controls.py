"""The folded section for downloads, and the list of those being made."""

from functools import partial
from html import escape

import ipywidgets as widgets

from aether_widgets._base.errors import InputError
from aether_widgets._base.platform import IN_BROWSER
from aether_widgets._engine.setup import Setup
from aether_widgets._panel.model.downloads import Download, Downloads, label_of, possible_downloads
from aether_widgets._panel.model.links import link_query
from aether_widgets._panel.model.recipes import recipe_for
from aether_widgets._panel.model.requests import Request
from aether_widgets._panel.model.start_editor import StartEditor
from aether_widgets._panel.views.controls import ProgressRow, Wiring, close_parts, styled
from aether_widgets._panel.views.front_end import LinkBox, Message


class SaveSection:
    """A menu of downloads, and the Python that recreates the picture."""

    def __init__(self, wiring: Wiring, editor: StartEditor, downloads: Downloads) -> None:
        self._player, self._editor, self._downloads = wiring.player, editor, downloads
        self._kind = kind = widgets.Dropdown(description="File")
        self._offered_for: tuple[Setup, bool] | None = None
        start = wiring.if_valid(lambda: downloads.start(kind.value))
        self._hint, self._recipe = styled(widgets.HTML(), "hint"), widgets.HTML()
        self._described: tuple[Request, int] | None = None
        download = wiring.button(start, "Download", icon="download")
        link = [LinkRow(wiring).box] if IN_BROWSER else []  # only there can it be part of a site
        self.box = widgets.VBox([*link, kind, download, self._hint, self._recipe])
        wiring.follow(self._update)

    def _update(self) -> None:
        wanted, step, setup = self._player.wanted, self._player.heading_for, self._editor.setup
        if (setup, wanted.view.solid) != self._offered_for:
            self._offered_for = setup, wanted.view.solid
            kinds, chosen = possible_downloads(setup), self._kind.value
            self._kind.options = [(label_of(kind, wanted.view), kind) for kind in kinds]
            self._kind.value = chosen if chosen in kinds else kinds[0]
        if self._player.is_playing:
            self._hint.value, self._described = "Pause to get the Python for this picture.", None
            self._recipe.value = ""
            return
        is_flight = setup.dims > 2 and not wanted.view.solid
        flight = " “All slices” is a flight through this step." if is_flight else ""
        self._hint.value = f"A movie covers steps 0 to {self._downloads.movie_end:,}.{flight}"
        if (wanted, step) != self._described:
            self._described = wanted, step
            code, needs = recipe_for(wanted, step, self._editor.origin_of(setup))
            first = f"First: {escape(' '.join(needs))}" if needs else ""
            self._recipe.value = (
                f'To see this again:<code class="aw-code" tabindex="0">{escape(code)}</code>{first}'
            )


class LinkRow:
    """The link that opens a site's front page at this picture."""

    def __init__(self, wiring: Wiring) -> None:
        self._player = wiring.player
        self.box = styled(LinkBox(), "link")
        wiring.on_message(self.box, "copy", wiring.if_valid(self._send_link))
        wiring.follow(self._update)

    def _update(self) -> None:
        query, obstacle = "", "Pause to get a link."
        if not self._player.is_playing:
            try:
                query, obstacle = self._query(), ""
            except InputError as error:
                obstacle = str(error)
        self.box.query, self.box.obstacle = query, obstacle

    def _query(self) -> str:
        return link_query(self._player.wanted, self._player.heading_for)

    def _send_link(self, _: Message) -> None:
        self.box.send({"query": self._query()})


class DownloadList:
    """A row for each download that is being made, with its own Cancel."""

    def __init__(self, wiring: Wiring, downloads: Downloads) -> None:
        self._wiring, self._downloads = wiring, downloads
        self._rows: dict[Download, ProgressRow] = {}
        self.box = widgets.VBox()
        wiring.follow(self._update)

    def _update(self) -> None:
        in_progress = self._downloads.in_progress
        ended = [self._rows.pop(made).box for made in list(self._rows) if made not in in_progress]
        for download in in_progress:
            if download not in self._rows:
                cancel = partial(self._downloads.cancel_one, download)
                self._rows[download] = ProgressRow(self._wiring, cancel)
            self._rows[download].show(download.job.progress, f"Making {download.name}.")
        self.box.children = [progress.box for progress in self._rows.values()]
        for box in ended:
            close_parts(box)
            box.close()
