"""Chance that can be played backward.

Within a rule, `chance` and `pick` draw nothing. They follow a `Script`, and the rule is called once
for each way that they could go. That gives the exact odds of every outcome, and those can be
remembered like any other answer. A cell's outcome then follows from its draw, which depends only on
the run's random seed, the step and the cell.
"""

import ast
import itertools
import linecache
import math
import random
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from numbers import Real
from types import CodeType
from typing import Any, NamedTuple, TypeVar

from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import describe
from aether_widgets._rules.answers import DRAW_BITS, chance_in_words

Option = TypeVar("Option")

MOST_BRANCHES = 4096  # for one case
_MOST_FORKS = 500  # in one call
TOO_MANY_BRANCHES = (
    f"Chance can go too many ways: the limit for one cell is {MOST_BRANCHES:,}, and "
    f"{_MOST_FORKS} draws in a row. Work out one probability, and draw once: that one of n tries "
    "succeeds has the chance 1 - (1 - p) ** n."
)

# These numbers are part of the format of saved runs. They are from Steele, Lea and Flood's
# SplitMix64, and from Chris Wellons's search for hashes of 32 bits.
_WORD, _HALF_WORD = 2**64 - 1, 2**32 - 1
_GOLDEN_RATIO = 0x9E3779B97F4A7C15  # its multiples are spread evenly over a word
# What one move adds to a row's code: along the last axis but one, the one before it, and so on
_STRIDES = (0xD1B54A32D192ED03, 0xABC98388FB8FAC03, 0x8CB92BA72F3D8DD7, 0xDB4F0B9175AE2165)

_script: ContextVar["Script | None"] = ContextVar("script", default=None)
_outside_a_run = random.Random()


class ChanceError(InputError):
    """`chance` or `pick` cannot be used in that way."""


def chance(probability: float) -> bool:
    """True with this probability, from 0 to 1. Use it inside a rule, in place of `random`."""
    if not isinstance(probability, float | int | Real) or not 0 <= probability <= 1:
        raise ChanceError(f"A probability must be from 0 to 1, not {describe(probability)}.")
    if probability in (0, 1):
        return bool(probability)
    return _choose((float(probability), 1 - float(probability)), None) == 0


def pick(options: Iterable[Option]) -> Option:
    """One of the options, each as likely as any other. Use it inside a rule.

    A dict gives each option a weight: `pick({0: 9, 1: 1})` is 0 nine times in ten.
    """
    if not isinstance(options, Iterable):
        raise ChanceError(f"pick needs a list of options, not {describe(options)}.")
    listed = list(itertools.islice(options, MOST_BRANCHES + 1))
    if not listed:
        raise ChanceError("pick needs at least one option, and the list is empty.")
    if len(listed) > MOST_BRANCHES:
        raise ChanceError(TOO_MANY_BRANCHES)
    chances = [1 / len(listed)] * len(listed)
    if isinstance(options, Mapping):
        listed, chances = _weighted(options)
    return listed[_choose(chances, listed)]


def _weighted(weights: Mapping[Option, Any]) -> tuple[list[Option], list[float]]:
    """The options that can come up, and the chance of each."""
    for weight in weights.values():
        if not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
            raise ChanceError(f"Each weight must be a number from 0 up, not {describe(weight)}.")
    possible = {option: float(weight) for option, weight in weights.items() if weight}
    if not possible:
        raise ChanceError("pick needs at least one weight that is above 0.")
    total = math.fsum(possible.values())
    return list(possible), [weight / total for weight in possible.values()]


def _choose(chances: Sequence[float], options: list[Any] | None) -> int:
    if script := _script.get():
        return script.choose(chances, options)
    # Someone is trying their function by hand.
    return _outside_a_run.choices(range(len(chances)), chances)[0]


class Script:
    """The choices that one call of a rule gets. Beyond them, it gets the first at each fork."""

    def __init__(self, choices: Iterable[int] = ()) -> None:
        self.choices = list(choices)
        self.forks: list[Sequence[float]] = []  # the chances at each fork that the call has met

    @contextmanager
    def followed(self) -> Iterator[None]:
        token = _script.set(self)
        try:
            yield
        finally:
            _script.reset(token)

    def choose(self, chances: Sequence[float], options: list[Any] | None) -> int:
        position = len(self.forks)
        if position == _MOST_FORKS:
            raise ChanceError(TOO_MANY_BRANCHES)
        self.forks.append(chances)
        if position == len(self.choices):
            self.choices.append(0)
        return self.choices[position]

    def end_branch(self) -> float:
        """The chance of the branch just taken. The script moves on, or is empty after the last."""
        forks, choices = self.forks, self.choices
        if len(forks) < len(choices):
            raise ChanceError(
                "It remembers what chance gave, as a cache does. Draw anew each time, in a "
                "function that has no cache."
            )
        probability = math.prod(fork[choice] for fork, choice in zip(forks, choices, strict=True))
        while choices and choices[-1] == len(forks[len(choices) - 1]) - 1:
            choices.pop()
        if choices:
            choices[-1] += 1
        forks.clear()
        return probability


class Fork(NamedTuple):
    """One call of `chance` or `pick`, and how it went."""

    chances: Sequence[float]
    options: list[Any] | None  # None for `chance`
    choice: int
    caller: tuple[CodeType, int]  # the code, and the offset of its instruction

    def in_words(self, name: Callable[[list[Any], Any], str]) -> str:
        """`name` gets the options and the one that was picked, and says what to call that."""
        if self.options is not None:
            picked = name(self.options, self.options[self.choice])
            is_even = len(set(self.chances)) == 1
            odds = "" if is_even else f" ({chance_in_words(self.chances[self.choice])})"
            return f"Of {len(self.options)} options it picked {picked}{odds}."
        odds, argument = chance_in_words(self.chances[0]), _argument_in(*self.caller)
        subject = f"The chance of {argument} ({odds})" if argument else f"A chance of {odds}"
        return f"{subject} {'did not come' if self.choice else 'came'} up."


class Narrator(Script):
    """Also keeps each fork, so that an explanation can say what came of it."""

    def __init__(self, choices: Iterable[int]) -> None:
        super().__init__(choices)
        self.story: list[Fork] = []

    def choose(self, chances: Sequence[float], options: list[Any] | None) -> int:
        choice, caller = super().choose(chances, options), sys._getframe(3)  # noqa: SLF001
        self.story.append(Fork(chances, options, choice, (caller.f_code, caller.f_lasti)))
        return choice


def _argument_in(code: CodeType, offset: int) -> str | None:
    """How the source spells the argument of the call made there, unless that is a bare number."""
    first, last, start, end = list(code.co_positions())[offset // 2]
    if first is None:
        return None
    with suppress(IndexError, SyntaxError, UnicodeError):  # there may be no source
        lines = [line.encode() for line in linecache.getlines(code.co_filename)[first - 1 : last]]
        lines[-1] = lines[-1][:end]
        call = ast.parse(b"".join(lines)[start:].decode(), mode="eval").body
        if isinstance(call, ast.Call) and not isinstance(call.args[0], ast.Constant):
            return ast.unparse(call.args[0])
    return None


def step_key(random_seed: int, step: int) -> int:
    return int(_key_of_step(random_seed, step))


# What follows works on integers, on arrays of `uint64`, and on the compiler's stand-ins for those.


def draw_at(key_of_step: int, cell: Sequence[Any]) -> Any:
    return draw_in_row(row_key(key_of_step, cell), cell[-1])


def turn_at(key_of_step: int, cell: Sequence[Any]) -> Any:
    """Like a draw, and independent of it. It places the cell in a random order."""
    return draw_at(_mixed(key_of_step), cell)


def row_key(key_of_step: int, cell: Sequence[Any]) -> Any:
    return _mixed(row_code(cell) + key_of_step)


def row_key_at(random_seed: Any, step: Any, code_of_row: Any) -> Any:
    return _mixed(code_of_row + _key_of_step(random_seed, step))


def row_code(cell: Sequence[Any]) -> Any:
    return sum(x * stride for x, stride in zip(reversed(cell[:-1]), _STRIDES, strict=False))


def _key_of_step(random_seed: Any, step: Any) -> Any:
    return _mixed(_mixed(random_seed + _GOLDEN_RATIO) + step * _GOLDEN_RATIO)


def draw_in_row(key: Any, column: Any) -> Any:
    top, rest = top_of_draw(key & _HALF_WORD, key >> 32, column), DRAW_BITS - 32
    return top * 2**rest + (((key ^ top) * _GOLDEN_RATIO & _WORD) >> 64 - rest)


def top_of_draw(low_key: Any, high_key: Any, column: Any) -> Any:
    """The first 32 bits nearly always settle the odds, and a kernel makes many of them at once."""
    half = column * (_GOLDEN_RATIO >> 32) + low_key & _HALF_WORD
    half = (half ^ half >> 16) * 0x7FEB352D + high_key & _HALF_WORD
    half = (half ^ half >> 15) * 0x846CA68B & _HALF_WORD
    return half ^ half >> 16


def _mixed(word: Any) -> Any:
    word = word & _WORD
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 & _WORD
    word = (word ^ word >> 27) * 0x94D049BB133111EB & _WORD
    return word ^ word >> 31
