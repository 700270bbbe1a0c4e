"""A private copy of a user's function, with all that it reads.

A run computes its steps lazily, and computes them again to go backward. If it called the user's own
function, then changing a constant in another cell would give steps of two rules. So the function is
pickled once, and the run calls a copy that nothing else can reach.

cloudpickle follows globals, closures and helpers. `_Copier` adds what it would leave shared: the
user's own files, classes, and functions under `functools.cache`. Installed libraries stay shared.
"""

import functools
import gc
import hashlib
import importlib.util
import inspect
import io
import marshal
import pickle
import random
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple, Protocol, Self

import cloudpickle
import numpy as np

from aether_widgets._base.errors import RuleError

Generator = random.Random | np.random.RandomState | np.random.BitGenerator

_CACHED_FUNCTION = type(functools.cache(len))
_OF_ANY_CACHE = {*vars(functools.cache(lambda: None))}
# These cannot be copied, and hold nothing that a rule's answer should depend on.
_SHARED_KINDS = (io.IOBase, type(threading.Lock()), type(threading.RLock()), random.SystemRandom)
_registry_lock = threading.Lock()  # cloudpickle has one list of the modules that it copies


class Copies(Protocol):
    """Where a rule gets a function that nothing else has called."""

    def thaw(self) -> Any: ...


class Shared(NamedTuple):
    """A function of our own, which nothing changes. A copy needs only its own variables."""

    function: Any

    def thaw(self) -> Any:
        if not isinstance(original := self.function, FunctionType):
            return original
        variables = {
            name: held for name, held in original.__globals__.items() if name != "__spec__"
        }
        return FunctionType(original.__code__, variables, argdefs=original.__defaults__)


@dataclass(frozen=True, eq=False)
class FrozenFunction:
    """A function and all that it reads, as they were at one moment."""

    fingerprint: str
    _pickled: bytes = field(repr=False)
    _shared: list[Any] = field(repr=False)

    @classmethod
    def of(cls, function: Any) -> Self:
        try:
            copier = _Copier.of(function)
            frozen = cls(fingerprint_of(function), copier.file.getvalue(), copier.shared)
            frozen.thaw()
        except Exception as error:  # an object's own way of pickling may raise anything
            raise RuleError(
                f"Your rule reads {_culprit(function)}, which cannot be copied ({error}). A run "
                "keeps its own copy of all that its rule reads. Take the numbers out first, as in "
                "`k = slider.value`, and let the rule read those."
            ) from None
        return frozen

    def thaw(self) -> Any:
        """A new copy, as the function was when it was frozen."""
        return _Thawer(self._pickled, self._shared).load()


class _Thawer(pickle.Unpickler):
    def __init__(self, pickled: bytes, shared: list[Any]) -> None:
        super().__init__(io.BytesIO(pickled))
        self._shared = shared

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return self._shared.__getitem__ if found is _shared_part else found


def _shared_part(index: int) -> None:
    """Stands in a pickle for something that is not copied. `_Thawer` puts that in its place."""


def fingerprint_of(function: Any) -> str:
    """It is the same for the same code reading the same values, in any process."""
    version = repr(sys.version_info[:2]).encode()  # each has its own bytecode
    return hashlib.sha256(version + _Fingerprinter.of(function).file.getvalue()).hexdigest()


def has_fingerprint(function: Any, fingerprint: str) -> bool:
    """False too if the function can no longer be pickled."""
    try:
        return fingerprint_of(function) == fingerprint
    except Exception:
        return False


def generators_in(function: Any) -> list[Generator]:
    """The generators of random numbers that a function reads, or has made and kept."""
    finder = _GeneratorFinder(frozenset())
    with suppress(Exception):  # a cache may hold anything, and what was met until then will do
        finder.dump(function)
    return finder.found


def _culprit(function: Any) -> str:
    """The variable that cannot be pickled, if the function itself names it."""
    if isinstance(function, FunctionType):
        nonlocals, globals_, *_ = inspect.getclosurevars(function)
        for name, value in {**globals_, **nonlocals}.items():
            try:
                _Copier.of(value)
            except Exception:
                return f"`{name}`"
    return "something"


class _Copier(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles all that is the user's by value."""

    def __init__(self, attributes: frozenset[str]) -> None:
        self.file = io.BytesIO()
        super().__init__(self.file)
        self.shared: list[Any] = []  # the parts that all copies have in common
        # Of a user's module, only these and its plain numbers are copied: the rest may be large, or
        # may not pickle.
        self._attributes = attributes
        self._names_in_code: set[str] = set()
        self._has_met_module = False

    @classmethod
    def of(cls, function: Any) -> Self:
        """A pickler whose `file` holds the function."""
        attributes: frozenset[str] = frozenset()
        while True:  # what is copied of a module may name more of its attributes
            copier = cls(attributes)
            copier.dump(function)
            if not copier._has_met_module or copier._names_in_code <= attributes:
                return copier
            attributes |= copier._names_in_code

    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, _SHARED_KINDS) or _is_a_librarys_generator(part):
            self.shared.append(part)
            return _shared_part, (len(self.shared) - 1,)
        if isinstance(part, CodeType):
            self._names_in_code |= _names_in(part)
            return self._reduce_code(part)
        if isinstance(part, ModuleType) and _is_users_own(part.__name__):
            self._has_met_module = True
            read = {
                name: value
                for name, value in vars(part).items()
                if name in self._attributes or isinstance(value, int | float)
            }
            return ModuleType, (part.__name__,), read
        if isinstance(part, _CACHED_FUNCTION) and _is_users_own(part.__module__):
            added = {name: value for name, value in vars(part).items() if name not in _OF_ANY_CACHE}
            return _cached, (part.__wrapped__, part.cache_parameters()), added
        if isinstance(part, FunctionType | type):
            return self._reduce_definition(part)
        return NotImplemented

    def _reduce_code(self, code: CodeType) -> Any:
        """With its file's name, which cloudpickle drops, so that an error can quote its line."""
        return marshal.loads, (marshal.dumps(code),)

    def _reduce_definition(self, part: FunctionType | type) -> Any:
        module = sys.modules.get(part.__module__) if _is_users_own(part.__module__) else None
        with _registry_lock:
            if module and module.__name__ in cloudpickle.list_registry_pickle_by_value():
                module = None
            if module:
                cloudpickle.register_pickle_by_value(module)
            try:
                reduced = super().reducer_override(part)
            finally:
                if module:
                    cloudpickle.unregister_pickle_by_value(module)
        if isinstance(part, type) and reduced is not NotImplemented and len(reduced) > 2:
            # Given this id, cloudpickle would overwrite the user's class rather than make another.
            make, (*arguments, _tracking_id, extra), state, *rest, set_state = reduced
            members = (
                {member.name: vars(member) for member in part} if issubclass(part, Enum) else {}
            )
            return make, (*arguments, None, extra), (set_state, state, members), *rest, _fill_class
        return reduced


class _Fingerprinter(_Copier):
    """Leaves out where the code stands, which changes whenever its cell is edited."""

    def _reduce_code(self, code: CodeType) -> Any:
        arguments = code.co_argcount, code.co_kwonlyargcount, code.co_varnames, code.co_freevars
        steps = code.co_code, code.co_exceptiontable, code.co_flags
        return list, ((*arguments, *steps, code.co_names, code.co_consts),)


class _GeneratorFinder(_Copier):
    """For a copy, whose modules hold only what it reads. It also looks at what caches hold."""

    def __init__(self, attributes: frozenset[str]) -> None:
        super().__init__(attributes)
        self.found: list[Generator] = []

    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, Generator) and not isinstance(part, random.SystemRandom):
            self.found.append(part)
        elif isinstance(part, _CACHED_FUNCTION):
            return list, ([held for held in gc.get_referents(part) if type(held) is not type],)
        elif isinstance(part, ModuleType) and _is_users_own(part.__name__):
            return dict, (vars(part),)
        return super().reducer_override(part)


def _fill_class(kind: Any, contents: tuple[Any, Any, dict[str, Any]]) -> None:
    """cloudpickle leaves out what an enum's `__init__` has given its members."""
    set_state, state, members = contents
    set_state(kind, state)
    for name, attributes in members.items():
        vars(kind[name]).update(attributes)


def _cached(function: Any, options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)


def _names_in(code: CodeType) -> set[str]:
    """With its strings, for the sake of `getattr`."""
    names = {*code.co_names, *(text for text in code.co_consts if isinstance(text, str))}
    return names.union(*(_names_in(part) for part in code.co_consts if isinstance(part, CodeType)))


def _is_a_librarys_generator(part: Any) -> bool:
    """`from random import random` gives a method of the one generator that the module has."""
    return isinstance(part, random.Random | np.random.RandomState) and any(
        part is getattr(module.random, "__self__", None) for module in (random, np.random)
    )


def _is_users_own(module: str | None) -> bool:
    """Whether it is the notebook, or a file that does not lie among installed libraries."""
    package = str(module).partition(".")[0]
    if package == "__main__":
        return True
    if package in sys.stdlib_module_names or package == __name__.partition(".")[0]:
        return False
    try:
        spec = importlib.util.find_spec(package)
    except (ImportError, ValueError):  # such as a module that was made by hand
        return False
    place = next(iter(spec.submodule_search_locations or ()), spec.origin) if spec else None
    return place is not None and not _holds_libraries(Path(place).parent)


@functools.cache
def _holds_libraries(folder: Path) -> bool:
    return folder.name.endswith("-packages") or any(folder.glob("*.dist-info"))
