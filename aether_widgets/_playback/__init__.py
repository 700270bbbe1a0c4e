"""The state behind the panels, and the driver that does their work in slices. No widgets."""

from aether_widgets._playback.downloads import Download, Downloads, possible_downloads
from aether_widgets._playback.driver import DRIVER, Alarm
from aether_widgets._playback.file_opener import FileOpener
from aether_widgets._playback.file_questions import Alternative, FileQuestion, Preview
from aether_widgets._playback.links import link_query, read_link
from aether_widgets._playback.navigation import Navigator
from aether_widgets._playback.player import FRAME_RATE, SPEEDS, Direction, Player
from aether_widgets._playback.plotter import Plotter
from aether_widgets._playback.recipes import recipe_for
from aether_widgets._playback.requests import MAX_STEP, Landmark, Request, Response, view_for
from aether_widgets._playback.starts import StartEditor

__all__ = [
    "DRIVER",
    "FRAME_RATE",
    "MAX_STEP",
    "SPEEDS",
    "Alarm",
    "Alternative",
    "Direction",
    "Download",
    "Downloads",
    "FileOpener",
    "FileQuestion",
    "Landmark",
    "Navigator",
    "Player",
    "Plotter",
    "Preview",
    "Request",
    "Response",
    "StartEditor",
    "link_query",
    "possible_downloads",
    "read_link",
    "recipe_for",
    "view_for",
]
