"""The few widgets that need code in the browser."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Self

import anywidget
import traitlets

from aether_widgets._base.platform import from_page, static_text, to_page
from aether_widgets._base.scripts import widget_module
from aether_widgets._files.grid_files import MAX_FILE_BYTES
from aether_widgets._pictures.encoding import compact_picture, frame_svg, png_of
from aether_widgets._pictures.frames import Frame, FrameSize
from aether_widgets._pictures.scenes import Scene

_STATIC = Path(__file__).with_name("static")
_LARGEST_RUN_BYTES = 2_000_000_000
Message = dict[str, Any]


def _shared_dict() -> Any:
    return traitlets.Dict().tag(sync=True, to_json=lambda data, _: to_page(data))


class Scripted(anywidget.AnyWidget):
    """A widget whose script sends messages, each with a `type`."""

    def on_message(self, kind: str, handle: Callable[[Message], None]) -> None:
        """The bytes that came with the message, if any did, are its `content`."""

        def receive(_: object, message: Message, buffers: list[memoryview]) -> None:
            if message["type"] == kind:
                handle(from_page(message) | {"content": bytes(buffers[0]) if buffers else b""})

        self.on_msg(receive)


class PanelScript(Scripted):
    """Looks after the whole panel that it is in: its style, keys, names and link to the kernel."""

    _esm = widget_module(_STATIC / "panel.js")
    _css = static_text(__package__, "panel.css")
    panel_id = traitlets.Unicode().tag(sync=True)
    still: Any = _shared_dict()  # the output that a saved notebook should have
    advice = traitlets.Unicode().tag(sync=True)  # HTML, for when the kernel has gone

    def download(self, name: str, content: bytes) -> None:
        self.send({"type": "download", "name": name}, [content])


class Entry(Scripted):
    """A box for text. Only the kernel sets `value`: what is typed comes as a message."""

    _esm = widget_module(_STATIC / "entry.js")
    description = traitlets.Unicode().tag(sync=True)
    placeholder = traitlets.Unicode().tag(sync=True)
    value = traitlets.Unicode().tag(sync=True)


class Screen(Scripted):
    """Shows frames, reports each one shown, and passes on its size, the pointer and the keys."""

    _esm = widget_module(_STATIC / "screen.js")
    frame: Any = _shared_dict()
    is_interactive = traitlets.Bool(True).tag(sync=True)
    is_painting = traitlets.Bool(False).tag(sync=True)

    def show(self, frame: Frame, scene: Scene, density: float, **extras: Any) -> None:
        """`density` is the frame's pixels for each CSS pixel."""
        self.frame = {
            "size": frame.size,
            "density": density,
            "tiles": [
                {"png": png_of(compact_picture(colours)), "place": place}
                for colours, place in frame.tiles
            ],
            "marks": frame_svg(frame),
            "window": scene.window._asdict(),
            "is_hexagonal": scene.snapshot.is_hexagonal,
            "step": scene.step,
            "label": ". ".join(filter(None, (scene.title, scene.subtitle))),
            **extras,
        }


class Sheet(Scripted):
    """The boxes and buttons of a prediction. It stores the entries in the notebook by itself."""

    _esm = widget_module(_STATIC / "sheet.js")
    sheet: Any = _shared_dict()


class Upload(Scripted):
    """Unlike `FileUpload`, it sends a file in parts, and one that is too large not at all."""

    _esm = widget_module(_STATIC / "upload.js")
    limits: Any = traitlets.Dict({"run": _LARGEST_RUN_BYTES, "grid": MAX_FILE_BYTES}).tag(sync=True)


class LinkBox(Scripted):
    """A link to a site's front page, or the `obstacle` to making one."""

    _esm = widget_module(_STATIC / "link.js")
    query = traitlets.Unicode().tag(sync=True)
    obstacle = traitlets.Unicode().tag(sync=True)


class Backdrop(NamedTuple):
    """What a `Screen` has said about the place where it is shown."""

    size: FrameSize
    density: float = 1
    is_dark: bool = False

    @classmethod
    def from_message(cls, message: Message) -> Self:
        density = message["density"]
        size = FrameSize.fitting(message["width"], message["height"], density)
        return cls(size, density, message["dark"])
