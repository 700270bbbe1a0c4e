"""The few widgets that need code in the browser."""

from importlib import resources
from typing import Any

import anywidget
import traitlets

_FRAMES_IN_FLIGHT = 3  # enough to hide a slow link's delay, and all that can follow a pause
UPLOAD_BYTES = 8_000_000  # Jupyter's server drops the connection on a message over 10 MiB


def asset(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")


class Screen(anywidget.AnyWidget):
    """Shows frames, reports each one shown, and passes on the pointer and the keys."""

    _esm = asset("screen.js")
    _css = asset("panel.css")
    frame: Any = traitlets.Dict().tag(sync=True)
    painting = traitlets.Bool(False).tag(sync=True)

    def __init__(self) -> None:
        super().__init__()
        self.views: set[str] = set()
        self.acknowledged = 0

    def show(self, paced: bool, **frame: Any) -> None:
        """Only frames of play are `paced`. A slider already waits for the kernel by itself."""
        serial = self.frame.get("serial", 0) + 1
        if not paced:
            self.acknowledged = serial
        self.frame = frame | {"serial": serial, "paced": paced}

    def has_room(self) -> bool:
        """Whether the browser is keeping up. With no browser there is nothing to wait for."""
        return not self.views or self.frame["serial"] - self.acknowledged < _FRAMES_IN_FLIGHT

    def download(self, name: str, content: bytes) -> None:
        self.send({"download": name}, [content])


class Upload(anywidget.AnyWidget):
    """Unlike `FileUpload`, it refuses a file that is too large before sending it."""

    _esm = asset("upload.js")
    limit = traitlets.Int(UPLOAD_BYTES).tag(sync=True)
