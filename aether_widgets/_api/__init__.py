"""What users call: thin classes and functions that check arguments and run work to its end.

`pictures.py` is left out here, so that using a `Run` does not import Matplotlib.
"""

from aether_widgets._api.bookmarks import bookmark_of, was_loaded
from aether_widgets._api.explanation import Explanation, NextStateExplanation
from aether_widgets._api.grid import Grid, as_seed, write_grid
from aether_widgets._api.loading import load
from aether_widgets._api.patterns import PATTERNS
from aether_widgets._api.presets import PRESETS, Preset
from aether_widgets._api.run import Run, seed_repr
from aether_widgets._api.stack import Stack, gather_layers
from aether_widgets._api.sweeps import sweep
from aether_widgets._api.wrapping import unwrap, wrap

__all__ = [
    "PATTERNS",
    "PRESETS",
    "Explanation",
    "Grid",
    "NextStateExplanation",
    "Preset",
    "Run",
    "Stack",
    "as_seed",
    "bookmark_of",
    "gather_layers",
    "load",
    "seed_repr",
    "sweep",
    "unwrap",
    "was_loaded",
    "wrap",
    "write_grid",
]
