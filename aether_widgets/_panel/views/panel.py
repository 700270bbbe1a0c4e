"""What every panel has: a script in the browser, a still for the saved notebook, and an end."""

import base64
import uuid
from collections.abc import Sequence
from contextlib import ExitStack
from html import escape
from typing import Any

import ipywidgets as widgets
from IPython.display import DisplayHandle, display
from PIL import Image

from aether_widgets._base.platform import to_page
from aether_widgets._panel.views.controls import close_parts, styled
from aether_widgets._panel.views.front_end import PanelScript
from aether_widgets._pictures.encoding import frame_picture, png_of
from aether_widgets._pictures.frames import FrameSize, Painter
from aether_widgets._pictures.scenes import Scene
from aether_widgets._teaching.records import METADATA_KEY

CARRY_ON = "<b>Run this cell to carry on.</b> After a restart, run the cells above it first."
_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"

# The still is the output after the widget's. Whichever of the two is of no use is hidden: the still
# beside a running panel, or else the widget's "model not found".
_STYLE = """<style>
.jp-OutputArea-child:has(.aw-panel) + .jp-OutputArea-child:has(.aw-still),
.jp-OutputArea-child:has(> .jupyter-widgets, > [data-mime-type*="widget"]):not(:has(.aw-panel)):has(
  + .jp-OutputArea-child .aw-still) { display: none !important; }
</style>"""


class Panel(widgets.VBox):  # type: ignore[misc]
    """A box of controls that shows as two outputs: itself, and a still that is kept up to date."""

    def __init__(self) -> None:
        super().__init__()
        styled(self, "panel")
        self._script = styled(PanelScript(panel_id=uuid.uuid4().hex), "script")
        self._still_output: Any = None
        self._when_closed = ExitStack()

    def close(self) -> None:
        if getattr(self, "comm", None):
            self._when_closed.close()
            close_parts(self)
            self.children: tuple[Any, ...] = ()
            super().close()

    def __del__(self) -> None:
        """ipywidgets holds a panel until it is closed, so nothing is left to do here."""

    def _lay_out(self, *children: Any) -> None:
        self.children = (self._script, *children)

    def _still_png(self) -> str:
        raise NotImplementedError

    def _advice(self) -> str:
        """HTML that says what can be done once there is no kernel."""
        return "<b>Run this cell to start again.</b>"

    def _still_html(self) -> str:
        """Whatever the still shows beside its picture."""
        return ""

    def _still_metadata(self) -> dict[str, Any]:
        return {}

    def _still(self) -> dict[str, Any]:
        panel_id, self._script.advice = self._script.panel_id, self._advice()
        return {
            "data": still_bundle(
                panel_id, self._advice(), repr(self), self._still_png(), self._still_html()
            ),
            "metadata": to_page({METADATA_KEY: {"panel": panel_id, **self._still_metadata()}}),
        }

    def _update_still(self) -> None:
        if self._still_output is not None:
            # After a page is reloaded it ignores the update, so the script makes it too.
            self._script.still = still = self._still()
            self._still_output.update(still["data"], metadata=still["metadata"], raw=True)

    def _ipython_display_(self) -> None:
        view = super()._repr_mimebundle_().get(_WIDGET_VIEW)
        if view:
            display({_WIDGET_VIEW: view, "text/plain": ""}, raw=True)
        self._still_output = self._still_output or DisplayHandle()
        self._script.still, still = {}, self._still()
        self._still_output.display(still["data"], metadata=still["metadata"], raw=True)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """For viewers that take a single output."""
        bundle: dict[str, Any] = super()._repr_mimebundle_(**options)
        return bundle | {"text/plain": repr(self), "image/png": self._still_png()}


def still_png(scenes: Sequence[Scene], area: int) -> str:
    """The scenes side by side, in base 64."""
    painter, size = Painter(), FrameSize(area, is_titled=True)
    width, height = size.pixels
    sheet = Image.new("RGB", (width * len(scenes), height))
    for position, scene in enumerate(scenes):
        sheet.paste(frame_picture(painter.paint(scene, size)), (position * width, 0))
    return base64.b64encode(png_of(sheet, is_kept=True)).decode()


def still_bundle(panel_id: str, advice: str, text: str, png: str, more_html: str) -> dict[str, Any]:
    html = (
        f'<div class="aw-still aw-still-{panel_id}"><p>{advice}</p>'
        f'<img alt="{escape(text)}" src="data:image/png;base64,{png}">{more_html}</div>{_STYLE}'
    )
    return {"text/plain": text, "image/png": png, "text/html": html}
