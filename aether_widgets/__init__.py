"""Explore and teach cellular automata, above all Jaume Ribas's Aether and Spread Integer Value.

>>> Run("aether", 101).final().step
7
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from aether_widgets._api.avalanches import avalanches
from aether_widgets._api.examples import PATTERNS, PRESETS
from aether_widgets._api.explanations import Explanation, NextStateExplanation
from aether_widgets._api.grid import Grid, write_grid
from aether_widgets._api.run import Run, load
from aether_widgets._api.stack import Stack
from aether_widgets._api.sweeps import sweep
from aether_widgets._base.errors import (
    AetherError,
    CycleError,
    InputError,
    MemoryLimitError,
    RuleError,
    StepLimitError,
)
from aether_widgets._base.version import __version__ as __version__
from aether_widgets._engine.seeds import random_region, sources
from aether_widgets._files.grid_files import read_grid
from aether_widgets._files.tables import Table
from aether_widgets._rules.chance import chance, pick
from aether_widgets._rules.custom import next_state, whole_grid
from aether_widgets._rules.rule import Round
from aether_widgets._teaching.answer_checking import Report, check_answer
from aether_widgets._teaching.course import check, exercise
from aether_widgets._teaching.rule_checking import check_rule
from aether_widgets._teaching.worksheets import Worksheets

__all__ = [
    "PATTERNS",
    "PRESETS",
    "AetherError",
    "Comparison",
    "CycleError",
    "Explanation",
    "Explorer",
    "Grid",
    "InputError",
    "MemoryLimitError",
    "NextStateExplanation",
    "Prediction",
    "Report",
    "Round",
    "RuleError",
    "Run",
    "Stack",
    "StepLimitError",
    "Table",
    "Worksheets",
    "avalanches",
    "chance",
    "check",
    "check_answer",
    "check_rule",
    "draw",
    "exercise",
    "load",
    "next_state",
    "pick",
    "random_region",
    "read_grid",
    "save_image",
    "save_movie",
    "sources",
    "sweep",
    "whole_grid",
    "write_grid",
]

# Matplotlib and ipywidgets take a second to import, which a sweep's workers should not pay.
_ON_DEMAND = {
    "Comparison": "_panel.views.comparison",
    "Explorer": "_panel.views.explorer",
    "Prediction": "_panel.views.prediction",
    "draw": "_api.pictures",
    "save_image": "_api.pictures",
    "save_movie": "_api.pictures",
}

if _TYPE_CHECKING:
    from aether_widgets._api.pictures import draw, save_image, save_movie
    from aether_widgets._panel.views.comparison import Comparison
    from aether_widgets._panel.views.explorer import Explorer
    from aether_widgets._panel.views.prediction import Prediction
else:

    def __getattr__(name: str) -> object:
        if name not in _ON_DEMAND:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(_import_module(f"{__name__}.{_ON_DEMAND[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
