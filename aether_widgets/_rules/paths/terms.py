"""The operations that a path is made of. Each works on 64-bit integers, or on reals."""

import math
import struct
from dataclasses import dataclass
from typing import Any

INPUT, CONSTANT = "input", "constant"
DRAW = -1  # the number of the input that holds a cell's draw
LARGEST = 2**62 - 1  # no integer on a path is larger, so no operation can wrap around

# All other operations have the names of NumPy's functions, but for `to_real` and `to_integer`.
# These are called in the C library that Python itself calls, since others differ in the last bit.
FROM_C = {
    name: getattr(math, name)
    for name in ("exp", "log", "sin", "cos", "tanh", "atan", "atan2", "pow", "fmod")
}


@dataclass(frozen=True, eq=False, slots=True)
class Term:
    """One operation, an input or a constant. A comparison gives the integer 0 or 1."""

    index: int  # among all its `Terms`, where it comes after its operands
    operation: str
    operands: tuple["Term", ...]
    is_real: bool
    word: int = 0  # the number of an input, or the bits of a constant

    @property
    def number(self) -> int | float:
        """A constant's value."""
        return struct.unpack("d", struct.pack("q", self.word))[0] if self.is_real else self.word


class Terms:
    """Makes each different term once, so that terms are the same only if they are identical."""

    def __init__(self) -> None:
        self.all: list[Term] = []
        self._made: dict[tuple[Any, ...], Term] = {}

    def make(self, operation: str, *operands: Term, is_real: bool = False, word: int = 0) -> Term:
        parts = operation, operands, is_real, word
        if parts not in self._made:
            self.all.append(Term(len(self.all), *parts))
            self._made[parts] = self.all[-1]
        return self._made[parts]

    def constant(self, number: int | float) -> Term:
        return self.make(CONSTANT, is_real=isinstance(number, float), word=word_of(number))


def word_of(number: int | float) -> int:
    """The 64 bits that hold it, as a signed integer."""
    if isinstance(number, float):
        return int(struct.unpack("q", struct.pack("d", number))[0])
    return int(number)
