"""Explore and teach the Aether and Spread Integer Value cellular automata of Jaume Ribas.

>>> Run("aether", 101).final().step
7
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from aether_widgets._drawing.presets import PRESETS
from aether_widgets._engine.grid import Grid
from aether_widgets._engine.run import Run
from aether_widgets._engine.starts import random_region, sources
from aether_widgets._errors import (
    AetherError,
    CycleError,
    InputError,
    MemoryLimitError,
    RuleError,
    StepLimitError,
)
from aether_widgets._files.grids import read_grid, write_grid
from aether_widgets._files.runs import load
from aether_widgets._files.tables import Table
from aether_widgets._rules.rule import Round
from aether_widgets._teaching.checking import Report, check_answer, check_rule
from aether_widgets._teaching.explanation import Explanation
from aether_widgets._teaching.measurements import sweep
from aether_widgets._teaching.worksheets import Worksheets

__version__ = "1.0.0"
__all__ = [
    "PRESETS",
    "AetherError",
    "Comparison",
    "CycleError",
    "Explanation",
    "Explorer",
    "Grid",
    "InputError",
    "MemoryLimitError",
    "Prediction",
    "Report",
    "Round",
    "RuleError",
    "Run",
    "StepLimitError",
    "Table",
    "Worksheets",
    "check_answer",
    "check_rule",
    "draw",
    "load",
    "random_region",
    "read_grid",
    "save_image",
    "save_movie",
    "sources",
    "sweep",
    "write_grid",
]

# Matplotlib and ipywidgets take a second to import, which a sweep's workers should not pay.
_ON_DEMAND = {
    "Comparison": "_widgets.comparison",
    "Explorer": "_widgets.explorer",
    "Prediction": "_widgets.prediction",
    "draw": "_drawing.axes",
    "save_image": "_drawing.images",
    "save_movie": "_drawing.movies",
}

if _TYPE_CHECKING:
    from aether_widgets._drawing.axes import draw
    from aether_widgets._drawing.images import save_image
    from aether_widgets._drawing.movies import save_movie
    from aether_widgets._widgets.comparison import Comparison
    from aether_widgets._widgets.explorer import Explorer
    from aether_widgets._widgets.prediction import Prediction
else:

    def __getattr__(name: str) -> object:
        if name not in _ON_DEMAND:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(_import_module(f"{__name__}.{_ON_DEMAND[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
