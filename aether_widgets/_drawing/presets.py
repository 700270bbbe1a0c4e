"""Pictures worth seeing, each a few seconds away."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from aether_widgets._engine.run import Run


class Preset(NamedTuple):
    rule: str
    seed: int
    dims: int
    step: int
    view: Mapping[str, Any]

    def run(self) -> Run:
        return Run(self.rule, self.seed, self.dims)


def _preset(rule: str, seed: int, dims: int, step: int, **view: Any) -> Preset:
    return Preset(rule, seed, dims, step, MappingProxyType(view))


PRESETS: Mapping[str, Preset] = MappingProxyType(
    {
        "flower": _preset("aether", 10**9, 2, 400, parity="even", span=143),
    }
)
