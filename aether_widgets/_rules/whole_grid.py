"""A rule whose function takes the whole of a finite grid, and returns the next.

A step is computed again whenever the run goes backward, so it must leave no trace: afterwards the
function's copy must pickle as it did before, and no shared generator may have moved.
"""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from aether_widgets._base.errors import InputError, RuleError
from aether_widgets._base.numbers import brief, cell_name
from aether_widgets._rules.answers import RuleFunction
from aether_widgets._rules.call_watch import CallWatch, quietly
from aether_widgets._rules.chance import ChanceError, Script, step_key
from aether_widgets._rules.complaints import (
    EXACT_BITS_OF_A_GRID,
    NOT_FINITE,
    WHY_TWO_ANSWERS,
    BadResult,
    beyond_numpy,
    failing_line,
)
from aether_widgets._rules.dice import draws, states_of
from aether_widgets._rules.frozen import Copies, fingerprint_of, has_fingerprint
from aether_widgets._rules.parameters import Value
from aether_widgets._rules.rule import Rule
from aether_widgets._rules.states import States

_USE_RNG = "Draw only from `rng`, its second argument, so that the run can be played backward."
_CHANGES_WHAT_IT_READS = (
    "changes something that it reads, such as a variable, a list or a generator of random numbers. "
    "Steps are computed again, so all that it knows must be in the cells. Keep a counter in a "
    "cell, draw from `rng`, and collect numbers afterwards with run.measure(steps, measures=...)."
)
_BEYOND_NUMPY = (
    f"{beyond_numpy(EXACT_BITS_OF_A_GRID)} A rule for next_state gets Python's integers, which are "
    "exact at any size."
)


class NextGrid(NamedTuple):
    """One step's result."""

    parts: list[NDArray[Any]]  # an array for each field
    used_chance: bool
    took_entropy: bool


class _Question(NamedTuple):
    """All that decides a step."""

    parts: list[NDArray[Any]]  # an array for each field
    step: int
    random_seed: int


class _NoScript(Script):
    def choose(self, chances: Any, options: Any) -> int:
        raise ChanceError(f"aw.chance and aw.pick are for one cell at a time. {_USE_RNG}")


class GridFunction:
    """Calls a copy of the user's function, and refuses a step that could not be repeated."""

    def __init__(self, copies: Copies, states: States, params: Mapping[str, Value]) -> None:
        self._copies, self._states, self._params = copies, states, params
        self._latest: tuple[_Question, list[NDArray[Any]]] | None = None
        self._take_new_copy()

    def _new_copy(self) -> RuleFunction:
        return partial(self._copies.thaw(), **self._params)

    def _take_new_copy(self) -> None:
        self._function, self.is_after_pause = self._new_copy(), True
        self._fingerprint = fingerprint_of(self._function)

    def with_params(self, params: Mapping[str, Value]) -> "GridFunction":
        return GridFunction(self._copies, self._states, params)

    def next_grid(self, parts: list[NDArray[Any]], step: int, random_seed: int) -> NextGrid:
        """Computes a step. After a pause it also repeats the one before, on a fresh copy."""
        question = _Question(parts, step, random_seed)
        try:
            for values in parts:
                _require_exact(values)
            dice = states_of()
            result = self._call(self._function, question)
            if not has_fingerprint(self._function, self._fingerprint):
                raise BadResult(_CHANGES_WHAT_IT_READS)
            with quietly():
                if result.took_entropy or states_of() != dice:
                    self._require_no_draw(question)
                if self.is_after_pause:
                    self._require_same_result(*self._latest or (question, result.parts))
        except BaseException as error:
            self._take_new_copy()
            if isinstance(error, BadResult):
                raise RuleError(f"At step {step:,}: Your rule {error}") from error.__cause__
            raise
        self._latest, self.is_after_pause = (question, result.parts), False
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        return GridFunction, (self._copies, self._states, self._params)

    def _require_no_draw(self, question: _Question) -> None:
        if draws(self._new_copy, lambda copy: self._call(copy, question).took_entropy):
            raise BadResult(f"draws from `random` or `numpy.random`. {_USE_RNG}")

    def _require_same_result(self, question: _Question, earlier: list[NDArray[Any]]) -> None:
        if not all(map(np.array_equal, self._call(self._new_copy(), question).parts, earlier)):
            raise BadResult(f"gave two results for one grid. {WHY_TWO_ANSWERS}")

    def _call(self, function: RuleFunction, question: _Question) -> NextGrid:
        parts, step, random_seed = question
        copies = [part.astype(float if part.dtype.kind == "f" else np.int64) for part in parts]
        rng = np.random.Generator(np.random.PCG64(step_key(random_seed, step)))
        unused = rng.bit_generator.state
        try:
            with _NoScript().followed(), CallWatch(is_limited=False) as watch:
                result = function(*self._states.cells_of(copies), rng)
                if sys.gettrace() is not watch.hook:
                    raise watch.stop
        except Exception as error:
            line = failing_line(function, error)
            raise BadResult(f"raised {type(error).__name__}: {error}{line}") from error
        has_spawned = getattr(rng.bit_generator.seed_seq, "n_children_spawned", 0) > 0
        used_chance = has_spawned or rng.bit_generator.state != unused
        return NextGrid(self._read(result, parts[0].shape), used_chance, watch.took_entropy)

    def _read(self, result: Any, shape: tuple[int, ...]) -> list[NDArray[Any]]:
        states = self._states
        if states.fields and not (isinstance(result, tuple) and len(result) == len(states.fields)):
            names = ", ".join(states.field_names)
            raise BadResult(f"must return a tuple with an array for each field: {names}.")
        parts = zip(states.numbers_in(result), states.parts, strict=True)
        return [_read_array(given, part, shape) for given, part in parts]


def _read_array(result: Any, states: States, shape: tuple[int, ...]) -> NDArray[Any]:
    wanted = f"It must return an array of {'numbers' if states.is_real else 'integers'} "
    wanted += f"of shape {shape}."
    if result is None:
        raise BadResult(f"returned nothing. Is a `return` missing? {wanted}")
    try:
        array = np.array(result)
    except ValueError:
        raise BadResult(f"returned rows of different lengths. {wanted}") from None
    if array.shape != shape:
        raise BadResult(f"returned an array of shape {array.shape}. {wanted}")
    if array.dtype.kind not in ("biuf" if states.is_real else "biu"):
        reals = " For cells that hold real numbers, say states=float." * (array.dtype.kind == "f")
        raise BadResult(f"returned an array of {array.dtype}. {wanted}{reals}")
    if states.is_real:
        if not (is_finite := np.isfinite(array)).all():
            place = np.argwhere(~is_finite)[0]
            cell = cell_name((place - np.array(shape) // 2).tolist())
            raise BadResult(f"returned {array[tuple(place)]} for cell {cell}. {NOT_FINITE}")
        return np.asarray(array.astype(float) + 0.0)  # -0.0 equals 0.0, and must act as that does
    for value in int(array.min()), int(array.max()):
        if not states.allows(value):
            raise BadResult(
                f"returned a cell of {brief(value)}, which is not a state. {states.limits_in_words}"
            )
    _require_exact(array)
    return array


def _require_exact(values: NDArray[Any]) -> None:
    is_wide = values.itemsize > 4 and values.dtype.kind != "f"
    if is_wide and max(-int(values.min()), int(values.max())) > 2**EXACT_BITS_OF_A_GRID:
        raise BadResult(_BEYOND_NUMPY)


@dataclass(frozen=True, kw_only=True, eq=False)
class WholeGridRule(Rule):
    """It has no answer for one cell alone, and so no neighbours."""

    function: GridFunction

    kind = "whole-grid"
    obeys_edges = False

    @property
    def may_use_chance(self) -> bool:
        return True

    def note_pause(self) -> None:
        self.function.is_after_pause = True

    def needs_edges(self, dims: int, background: int = 0) -> bool:
        return True

    def require_values(self, lowest: int, highest: int, field: str | None = None) -> None:
        super().require_values(lowest, highest, field)
        if not self.states.part(field).is_real and max(-lowest, highest) >= 2**63:
            raise InputError(
                f"{self.title} gets its cells as 64-bit integers, and these do not fit."
            )

    def _with_logic_for(self, params: Mapping[str, Value]) -> Self:
        return replace(self, function=self.function.with_params(params))
