"""A tree of paths in the two forms that a kernel runs: as a program, and as machine code.

The program is for an interpreter, which needs no compiler and keeps up with a growing tree. Machine
code is several times as fast. It is made once the interpreter has cost about as much as that will,
and cells on paths that are learnt later fall through to the interpreter.
"""

import ctypes
import sys
from array import array
from functools import cache
from typing import Any

import numpy as np

from aether_widgets._base.platform import IN_BROWSER
from aether_widgets._engine.storage.integers import Array
from aether_widgets._rules.paths.terms import CONSTANT, DRAW, FROM_C, INPUT, Term
from aether_widgets._rules.paths.tree import Node, Paths

# An instruction has an opcode, the register for its result, and three operands. A term's register
# is its index. A *place* is the number of an input, or counts down from the draw for an output.
WORDS = 5
MISS, DONE = "miss", "done"
LOAD, STORE = "load", "store"  # from a place; a register to a place
CHANCE = "chance"  # puts -1 in place of the draw, to say that it was used
UNLESS = "unless"  # unless a register holds this word, jump there

_OF_BOTH = "add", "subtract", "multiply", "less", "less_equal", "equal", "not_equal", "where"
_OF_INTEGERS = (
    *("floor_divide", "remainder", "floor_divide_by_positive", "remainder_by_positive"),
    *("bitwise_and", "bitwise_or", "bitwise_xor", "maximum", "minimum", "to_real"),
)
_OF_REALS = "divide", "negative", "absolute", "sqrt", "floor", "rint", "to_integer", "c_1", "c_2"
OPERATIONS = (*_OF_BOTH, *_OF_INTEGERS, *(f"real {name}" for name in _OF_BOTH + _OF_REALS))
OPCODES = {name: n for n, name in enumerate((MISS, DONE, LOAD, STORE, CHANCE, UNLESS, *OPERATIONS))}

_MOST_COMPILED = 15_000  # instructions. The paths that were learnt first are the commonest.
_SECONDS_TO_COMPILE, _SECONDS_FOR_EACH_INSTRUCTION = 0.01, 50e-6


def operation_of(term: Term) -> tuple[str, int]:
    """Its name in `OPERATIONS`, and the address of the function that it calls, if any."""
    last = term.operands[-1]
    if term.operation in FROM_C:
        return f"real c_{len(term.operands)}", _address_in_c(term.operation)
    if last.is_real:
        return f"real {term.operation}", 0
    is_by_positive = last.operation == CONSTANT and last.word > 0
    quicker = f"{term.operation}_by_positive"
    return quicker if is_by_positive and quicker in OPCODES else term.operation, 0


def only_answer(nodes: list[Node]) -> Node | None:
    """If a tree has just one, and calls no function of C, vectors can run it."""
    ends = [node for node in nodes if node.ways]
    calls_c = any(term.operation in FROM_C for node in nodes for term in node.steps)
    return ends[0] if len(ends) == 1 and not calls_c else None


def place_of_output(part: int) -> int:
    return DRAW - 1 - part


@cache
def _address_in_c(name: str) -> int:
    library = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
    return ctypes.cast(getattr(library, name), ctypes.c_void_p).value or 0


class PathProgram:
    """Grows with its tree. The first instruction is a miss, to which every open branch jumps."""

    def __init__(self, paths: Paths) -> None:
        self.paths = paths
        self.compiled: Any = None  # a `NativeFunction`
        self._code = array("q", [OPCODES[MISS]] + [0] * (WORDS - 1))
        self._constants = array("q")
        self._ends: list[int] = []  # for each node, how many instructions there are up to its end
        self._last_tests: dict[Node, int] = {}
        self._compiled_nodes, self._interpreted_seconds = 0, 0.0

    @property
    def version(self) -> int:
        return len(self.paths.nodes)

    def code_and_registers(self) -> tuple[Array, Array]:
        """Copies, for one caller to run."""
        with self.paths.lock:
            for node in self.paths.nodes[len(self._ends) :]:
                self._add(node)
                self._ends.append(len(self._code) // WORDS)
            terms = self.paths.terms.all[len(self._constants) :]
            self._constants.extend(term.word for term in terms)
            code = np.concatenate([np.array(self._code, np.int64), np.zeros(WORDS, np.int64)])
            return code, np.array(self._constants, np.int64)

    def note_interpreting(self, seconds: float) -> None:
        """Compiles the tree as it now is, if that has become worth while."""
        self._interpreted_seconds += seconds
        nodes = (
            int(np.searchsorted(self._ends, _MOST_COMPILED)) if self._is_large else len(self._ends)
        )
        if IN_BROWSER or nodes == self._compiled_nodes:
            return
        cost = _SECONDS_TO_COMPILE + _SECONDS_FOR_EACH_INSTRUCTION * self._ends[nodes - 1]
        if self._interpreted_seconds > cost:
            from aether_widgets._engine.stepping.compiled.targets import native_paths

            self._compiled_nodes, self._interpreted_seconds = nodes, 0.0
            self.compiled = native_paths(self.paths.nodes[:nodes])

    @property
    def _is_large(self) -> bool:
        return len(self._code) > _MOST_COMPILED * WORDS

    def _add(self, node: Node) -> None:
        """A fork's first child comes straight after it. Each test jumps to that of the next."""
        if node.parent:
            assert node.parent.fork
            if earlier := self._last_tests.get(node.parent):
                self._code[earlier + WORDS - 1] = len(self._code) // WORDS
            self._last_tests[node.parent] = len(self._code)
            self._write(UNLESS, 0, node.parent.fork.index, node.word)
        for term in node.steps + node.drawing_steps:
            if term.operation == INPUT:
                self._write(LOAD, term.index, term.word)
            else:
                name, address = operation_of(term)
                operands = [operand.index for operand in term.operands]
                self._write(name, term.index, *[*operands, *[address] * (3 - len(operands))])
        for part, term in enumerate(node.outcome):
            self._write(STORE, 0, term.index, place_of_output(part))
        if node.chances:
            self._write(CHANCE)
        if not node.fork:
            self._write(DONE if node.ways else MISS)

    def _write(self, name: str, *words: int) -> None:
        self._code.extend([OPCODES[name], *words, *[0] * (WORDS - 1 - len(words))])
