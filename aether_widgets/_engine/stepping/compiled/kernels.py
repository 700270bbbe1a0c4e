"""Decides when a rule is compiled. It imports llvmlite only then.

A rule runs on NumPy until that has taken a noticeable time. From then on, each integer width is
compiled when it is first needed. Kernels last as long as the process. A browser has no llvmlite, so
its kernels are compiled when the site is built.
"""

import itertools
import os
import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from aether_widgets._base.platform import IN_BROWSER
from aether_widgets._engine.stepping.compiled.backend import (
    FUNCTION_NAME,
    WEBASSEMBLY_VECTOR_BYTES,
    Kernel,
)
from aether_widgets._engine.storage.cells import MAX_DIMS
from aether_widgets._engine.storage.integers import MACHINE_TYPES, DType
from aether_widgets._rules.array_form import ArrayForm
from aether_widgets._rules.catalogue import BUILT_IN
from aether_widgets._rules.rule import Rule

_WORTH_COMPILING_SECONDS = 0.015

_failure: str | None = None

_FOLDER = Path(__file__).with_name("webassembly")  # it exists only in a site's copy of the package
_INSTANTIATE = """(code, python) => new WebAssembly.Instance(new WebAssembly.Module(code), {
    env: { __linear_memory: python.memory, __indirect_function_table: python.wasmTable },
}).exports"""
WORD = MACHINE_TYPES[-1]


Compiled = TypeVar("Compiled")


class Kernels(Generic[Compiled]):
    """The compiled forms of one piece of work, which `make` gives for each integer width."""

    def __init__(self, make: Callable[[DType], Compiled]) -> None:
        self._make = make
        self._numpy_seconds = 0.0
        self._widths_used: set[DType] = set()
        self._compiled: dict[DType, Compiled] = {}

    @property
    def are_in_use(self) -> bool:
        is_allowed = os.environ.get("AETHER_WIDGETS_KERNELS") != "0" and _failure is None
        return is_allowed and self._numpy_seconds >= _WORTH_COMPILING_SECONDS

    def note_numpy_work(self, dtype: DType, seconds: float) -> None:
        self._numpy_seconds += seconds
        self._widths_used.add(dtype)

    def for_width(self, dtype: DType, may_compile: bool = True) -> Compiled | None:
        """None where NumPy must do the work."""
        if not self.are_in_use:
            return None
        if may_compile and dtype in MACHINE_TYPES and dtype not in self._compiled:
            # The next run like this one will pass through the same widths.
            self._compile({dtype, *self._widths_used} - set(self._compiled))
        return self._compiled.get(dtype)

    def _compile(self, widths: set[DType]) -> None:
        try:
            for dtype in widths:
                self._compiled[dtype] = self._make(dtype)
        except Exception as error:
            _give_up(error)


@cache
def kernels_for(form: ArrayForm, dims: int) -> Kernels[Kernel]:
    return Kernels(lambda dtype: _make_kernel(form, dims, dtype))


def _make_for_any_rule(name: str, _: DType) -> Callable[[int], object]:
    if IN_BROWSER:
        return PrebuiltKernel(_FOLDER / f"{name}.wasm")
    from aether_widgets._engine.stepping.compiled.targets import FOR_ANY_RULE, NativeFunction

    return NativeFunction(FOR_ANY_RULE[name])


LOOK_UP = Kernels(partial(_make_for_any_rule, "look-up"))  # only in bytes
PATH_LOOP = Kernels(partial(_make_for_any_rule, "path-loop"))  # only in whole words


def compile_ahead(rule: Rule, dims: int, background: int = 0) -> bool:
    """Compiles every width now, for measurements and tests. False if that is not possible."""
    wanted: list[tuple[Kernels[Any], DType]] = [(LOOK_UP, MACHINE_TYPES[0]), (PATH_LOOP, WORD)]
    if rule.shares and (stepping := rule.as_sharing().stepping(dims, background)):
        wanted = [(kernels_for(stepping.form, dims), dtype) for dtype in MACHINE_TYPES]
    for kernels, dtype in wanted:
        kernels.note_numpy_work(dtype, _WORTH_COMPILING_SECONDS)
    return all(kernels.for_width(dtype) for kernels, dtype in wanted)


def compiler_failure() -> str | None:
    """A sentence for the user, if compiling was tried and turned out to be impossible."""
    return _failure


def _make_kernel(form: ArrayForm, dims: int, dtype: DType) -> Kernel:
    if IN_BROWSER:
        return PrebuiltKernel(_path_of(form, dims, dtype))
    from aether_widgets._engine.stepping.compiled.targets import NativeKernel

    return NativeKernel(form, dims, dtype)


def _give_up(error: Exception) -> None:
    global _failure
    _failure = (
        f"Rules cannot be compiled here ({error}). "
        "NumPy gives the same results, but long runs take about ten times as long."
    )
    warnings.warn(f"{_failure} Set AETHER_WIDGETS_KERNELS=0 to hide this message.", stacklevel=1)


def webassembly_kernels() -> Iterator[tuple[Path, bytes]]:
    """Every kernel, and where in the package it will be looked for."""
    from aether_widgets._engine.stepping.compiled.targets import (
        FOR_ANY_RULE,
        step_loop_source,
        webassembly_module,
    )

    for kind in itertools.product(_built_in_forms(), range(1, MAX_DIMS + 1), MACHINE_TYPES):
        yield _path_of(*kind), webassembly_module(partial(step_loop_source, *kind))
    for name, write in FOR_ANY_RULE.items():
        yield _FOLDER / f"{name}.wasm", webassembly_module(write)


class PrebuiltKernel:
    """Its module shares Python's memory, so it works on NumPy's arrays where they lie."""

    vector_bytes = WEBASSEMBLY_VECTOR_BYTES

    def __init__(self, path: Path) -> None:
        import pyodide_js
        from pyodide.code import run_js
        from pyodide.ffi import to_js

        code = to_js(path.read_bytes())
        python = pyodide_js._module  # noqa: SLF001 - Pyodide has no public name for it
        self._function = getattr(run_js(_INSTANTIATE)(code, python), FUNCTION_NAME)

    def __call__(self, arguments: int) -> None:
        self._function(arguments)


def _built_in_forms() -> dict[ArrayForm, str]:
    """With a name for each. A rule that sees only differences has the same on any background."""
    return {
        stepping.form: name + "-background" * background
        for name, rule in BUILT_IN.items()
        for background in (1, 0)
        if (stepping := rule.stepping(1, background))
    }


def _path_of(form: ArrayForm, dims: int, dtype: DType) -> Path:
    return _FOLDER / f"{_built_in_forms()[form]}-{dims}d-{dtype.name}.wasm"
