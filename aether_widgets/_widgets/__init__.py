"""The panels. They show the state of `_playback`, and call its methods."""

from aether_widgets._widgets.comparison import Comparison
from aether_widgets._widgets.explorer import Explorer
from aether_widgets._widgets.linked_explorer import FRONT_PRESET, LinkedExplorer
from aether_widgets._widgets.prediction import Prediction

__all__ = [
    "FRONT_PRESET",
    "Comparison",
    "Explorer",
    "LinkedExplorer",
    "Prediction",
]
