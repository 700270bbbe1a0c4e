"""Pictures worth seeing, each a few seconds away, and well-known starts for Life."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import numpy as np

from aether_widgets._api.run import Run
from aether_widgets._engine.storage.integers import Array

# Rows are parted by spaces, and O is a live cell.
_PICTURES = {
    "block": "OO OO",
    "blinker": "OOO",
    "glider": ".O. ..O OOO",  # found by Richard Guy
    "spaceship": ".O..O O.... O...O OOOO.",  # John Conway's lightweight one
    "r-pentomino": ".OO OO. .O.",
    "glider gun": (  # built by Bill Gosper
        "........................O........... "
        "......................O.O........... "
        "............OO......OO............OO "
        "...........O...O....OO............OO "
        "OO........O.....O...OO.............. "
        "OO........O...O.OO....O.O........... "
        "..........O.....O.......O........... "
        "...........O...O.................... "
        "............OO......................"
    ),
}


@dataclass(frozen=True)
class Preset:
    """A run, one of its steps, and the options of `draw` that show it best."""

    rule: str
    seed: int
    dims: int
    step: int
    view: Mapping[str, Any]
    background: int = 0
    neighbourhood: str | None = None

    def run(self) -> Run:
        around: dict[str, Any] = {
            "background": self.background,
            "neighbourhood": self.neighbourhood,
        }
        return Run(self.rule, self.seed, self.dims, **around)


def _preset(rule: str, seed: int, dims: int, step: int, background: int = 0, **view: Any) -> Preset:
    neighbourhood = view.pop("neighbourhood", None)
    return Preset(rule, seed, dims, step, MappingProxyType(view), background, neighbourhood)


PRESETS: Mapping[str, Preset] = MappingProxyType(
    {
        "flower": _preset("aether", 10**9, 2, 400, parity="even", span=143),
        "opal": _preset("aether", 10**18, 2, 700, parity="even", cmap="cubehelix", span=215),
        "lace": _preset(
            "aether",
            10**9,
            2,
            3000,
            show="change2",
            parity="even",
            scale="symlog",
            limits=(-600, 600),
            cmap="berlin",
            span=431,
        ),
        "terraces": _preset(
            "aether", 10**7, 2, 9772, show="modulo", modulus=24, cmap="twilight_shifted"
        ),
        "jewel": _preset("aether", -(10**6), 2, 3272, cmap="twilight_shifted"),
        "nova": _preset("aether", -1925, 3, 323, cmap="inferno", limits=(-5, 30), span=215),
        "comet": _preset("aether", 10**6, 1, 428, parity="even", cmap="inferno"),
        "geode": _preset(
            "aether",
            3 * 10**7,
            3,
            1734,
            solid=True,
            level=6,
            show="modulo",
            modulus=24,
            cmap="twilight_shifted",
        ),
        "honeycomb": _preset("aether", 10**9, 2, 400, neighbourhood="hexagonal", span=121),
        "moth": _preset("spread", 30_000, 2, 15_497, background=3),
        "mandala": _preset("sandpile", 80_000, 2, 77_123, cmap="cividis"),
    }
)


def _cells(picture: str) -> Array:
    cells = np.array([[int(mark == "O") for mark in row] for row in picture.split()], np.int64)
    cells.flags.writeable = False
    return cells


PATTERNS: Mapping[str, Array] = MappingProxyType(
    {name: _cells(picture) for name, picture in _PICTURES.items()}
)


FRONT_PRESET = "flower"  # on a site's front page
