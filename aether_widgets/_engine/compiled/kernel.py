"""Compiles the loop over steps for one rule and dimension, in every machine width."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.extending import intrinsic

from aether_widgets._engine.compiled.passes import Passes
from aether_widgets._engine.integers import MACHINE_TYPES
from aether_widgets._engine.workspace import VECTOR_BYTES, Outcome, Workspace
from aether_widgets._rules import BUILT_IN


def build(rule_name: str, dims: int) -> Callable[[Workspace, int], Outcome]:
    # numba keys its cache on the closure's values, but watches only this file for edits.
    key = f"{rule_name} {dims} {_source_digest()}"

    def advance(
        values: Any,
        gifts: Any,
        live: Any,
        beside: Any,
        incoming: Any,
        ghosts: Any,
        mirrored: Any,
        rim: Any,
        floor: int,
        ceiling: int,
        steps: int,
    ) -> tuple[int, bool, bool]:
        for done in range(steps):
            changed, peak = _step(key, values, gifts, live, beside, incoming)
            for i in range(len(ghosts)):
                values[ghosts[i]] = values[mirrored[i]]
            if not changed:
                return done, True, False
            touched = 0
            for i in range(len(rim)):
                touched |= values[rim[i]]
            if touched or peak <= floor or peak > ceiling:
                return done + 1, False, True
        return steps, False, False

    # A name of its own gives each kernel its own cache files and machine symbols.
    advance.__qualname__ = f"advance_{rule_name}_{dims}d"
    kernel = numba.njit(advance, nogil=True)
    with suppress(RuntimeError):  # no folder is writable
        kernel.enable_caching()
    tables = "b1[::1], u4[:, ::1], u4[:, ::1], u4[::1], u4[::1], u4[::1], i8, i8, i8"
    for dtype in MACHINE_TYPES:
        kernel.compile(f"({dtype}[::1], {dtype}[::1], {tables})")
    kernel.disable_compile()

    def run(work: Workspace, steps: int) -> Outcome:
        layout = work.layout
        buffers = work.values, work.gifts, layout.live, layout.beside, work.incoming
        edges = layout.ghosts, layout.mirrored, layout.rim
        return Outcome(*kernel(*buffers, *edges, work.floor, work.ceiling, steps))

    return run


def _type_step(
    context: Any, key: Any, values: Any, gifts: Any, live: Any, beside: Any, incoming: Any
) -> Any:
    rule_name, dims, _ = key.literal_value.split()
    form = BUILT_IN[rule_name].array_form
    assert form

    def generate(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        arrays = [
            target.make_array(kind)(target, builder, argument)
            for kind, argument in zip(signature.args[1:], arguments[1:], strict=True)
        ]
        pointers = [array.data for array in arrays]
        passes = Passes(builder, form, int(dims), pointers, values.dtype.bitwidth, arrays[0].nitems)
        passes.give()
        return target.make_tuple(builder, signature.return_type, passes.receive())

    result = numba.types.UniTuple(numba.int64, 2)
    return result(key, values, gifts, live, beside, incoming), generate


_step = intrinsic(prefer_literal=True)(_type_step)


def _source_digest() -> str:
    digest = hashlib.sha256(bytes([VECTOR_BYTES]))
    rules = Path(inspect.getfile(type(BUILT_IN["aether"]))).parent
    for folder in (Path(__file__).parent, rules):
        for source in sorted(folder.glob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:16]
