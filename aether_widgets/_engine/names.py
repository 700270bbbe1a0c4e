"""What a run is called: in a title, and in the names of files and of stored answers."""

import re
from zlib import crc32

import numpy as np

from aether_widgets._base.numbers import as_typed, brief
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.storage.integers import Array
from aether_widgets._engine.storage.packing import pack_values
from aether_widgets._rules.parameters import Value

_LONGEST_SEED_NAME = 25


def title_of(setup: Setup, step: int | None = None) -> str:
    """Such as "Aether from 101, 3D, step 2"."""
    if setup.maker and setup.maker.name.isidentifier():
        start = setup.maker.name
    elif isinstance(setup.seed, float):
        start = brief(setup.seed)
    elif isinstance(setup.seed, int):
        start = as_typed(setup.seed, "^")
        start = start if "^" in start else brief(setup.seed, 20)
    else:
        start = f"an array of {'×'.join(map(str, setup.seed.shape))}"
    start += f" on a background of {brief(setup.background)}" if setup.background else ""
    parts = [f"{setup.rule.title} from {start}"]
    if setup.chosen_lattice:
        parts.append(setup.chosen_lattice.in_words)
    if setup.dims != 2:
        parts.append(f"{setup.dims}D")
    if setup.shape:
        kind = setup.edges if setup.rule.obeys_edges else "grid"
        parts.append(f"{kind} {'×'.join(map(str, setup.shape))}")
    parts += [f"{name} {value}" for name, value in _tuning_of(setup).items()]
    if step is not None:
        parts.append(f"step {brief(step)}")
    return ", ".join(parts)


def stable_name(setup: Setup) -> str:
    """Safe in a file's name, such as "aether-1e9" or "spread-minus32-3d".

    Students' answers are stored under it, so it must never change for a run that has one.
    """
    rule = re.sub(r"[^a-z0-9_]+", "", setup.rule.name.lower())[:30] or "custom"
    parts = [rule, _seed_name(setup.seed)]
    if setup.background:
        parts.append(f"on-{_seed_name(setup.background)}")
    if lattice := setup.chosen_lattice:
        is_named = isinstance(lattice.given, str)
        parts.append(
            lattice.as_text if is_named else f"offsets-{crc32(lattice.as_text.encode()):08x}"
        )
    if setup.dims != 2:
        parts.append(f"{setup.dims}d")
    if setup.shape:
        parts.append(f"{setup.edges}-{'x'.join(map(str, setup.shape))}")
    if tuning := _tuning_of(setup):
        parts.append(f"settings-{crc32(repr(tuning).encode()):08x}")
    return "-".join(parts)


def _tuning_of(setup: Setup) -> dict[str, Value]:
    """The parameters and the random seed, unless they are at their defaults."""
    random_seed = {"random seed": setup.random_seed} if setup.random_seed else {}
    return {**setup.changed_params, **random_seed}


def _seed_name(seed: int | Array) -> str:
    """A seed that is too long to write out is named by a checksum."""
    if isinstance(seed, int):
        text = as_typed(seed, "^").replace("10^", "1e").replace("-", "minus")
        return text if len(text) <= _LONGEST_SEED_NAME else f"number-{crc32(text.encode()):08x}"
    seed = np.asarray(seed)
    _, data = pack_values(seed)
    return f"array-{crc32(data, crc32(repr(seed.shape).encode())):08x}"
