"""Writes the loop over steps, for any target.

A step goes from one buffer to the other, so one that turns out to be unsafe is simply not used.

It covers only the blocks that can change. A cell's next value depends on cells up to two moves
away, and a move goes at most `lag` blocks. So a block more than twice that from every change of the
last step has the same cells around it as then, and again stays as it is, in both buffers.
Where gifts are counted, a block that gives stays in the range too, even if it gets as much back.
"""

from typing import Any

import numpy as np
from llvmlite import ir

from aether_widgets._engine.stepping.compiled.arguments import FUNCTION_NAME, Arguments, Results
from aether_widgets._engine.stepping.compiled.instructions import INDEX, Code, Memory, Variable
from aether_widgets._engine.stepping.compiled.meeting import Meeting
from aether_widgets._engine.stepping.compiled.sweep import Findings, Sweep
from aether_widgets._engine.stepping.compiled.traced import Traced
from aether_widgets._rules import ArrayForm


class _Buffers:
    """The addresses of two buffers, which change places after each step."""

    def __init__(self, code: Code, old: Any, new: Any) -> None:
        self._old, self._new = Variable(code, old), Variable(code, new)

    def addresses(self) -> tuple[Any, Any]:
        return self._old.value, self._new.value

    def swap(self) -> None:
        self._new.value, self._old.value = self.addresses()


def write_step_loop(form: ArrayForm, dims: int, bits: int, lanes: int, triple: str) -> Any:
    """A module with one function, which steps until it must stop or has taken enough steps."""
    module = ir.Module()
    module.triple = triple
    signature = ir.FunctionType(ir.VoidType(), [INDEX.as_pointer()])
    function = ir.Function(module, signature, FUNCTION_NAME)
    code = Code(function)
    address = Traced(code.builder, code.builder.ptrtoint(function.args[0], INDEX))
    words = Memory(code, address, INDEX)
    given = Arguments(*(words[at] for at in range(len(Arguments._fields))))
    vector = ir.VectorType(ir.IntType(bits), lanes)
    first, end = Variable(code, given.first), Variable(code, given.end)
    cells = _Buffers(code, given.values, given.spare)
    tally = _Buffers(code, given.tally, given.spare_tally)
    meeting = None if triple.startswith("wasm") else Meeting(code, given)

    def stop(steps: Any, rested: bool = False, outgrown: bool = False) -> None:
        results = Results(first.value, end.value, steps, rested, outgrown, found.peak)
        for at, word in enumerate(results):
            words[at] = word
        code.builder.ret_void()

    with code.for_range(0, given.steps) as done:
        share = (
            first.value + (end.value - first.value) * worker // given.workers
            for worker in (given.worker, given.worker + 1)
        )
        sweep = Sweep(code, form, dims, vector, given, cells.addresses(), tally.addresses())
        found = sweep.write(*share)
        is_last = done + 1 == given.steps
        if meeting:
            found, gives_up = meeting.pool(done, found)
            is_last = is_last | gives_up
        with code.when(found.peak > given.ceiling):
            stop(done, outgrown=True)
        with code.when(found.has_changed == 0):
            stop(done, rested=True)
        cells.swap()
        tally.swap()
        first.value, end.value = _within_reach(found, given)
        with code.when(found.touched_rim != 0):
            stop(done + 1, outgrown=True)
        with code.when(is_last):
            stop(done + 1)
    code.builder.ret_void()
    return module


def _within_reach(found: Findings, given: Arguments) -> tuple[Any, Any]:
    """The blocks that can change in the next step."""
    first, end = -found.minus_first_active - 2 * given.lag, found.end_of_active + 2 * given.lag
    last_end = given.blocks - 1
    goes_round = (given.overhang > 0) & ((first <= 1) | (end >= last_end))
    return (
        np.where(goes_round, 1, np.maximum(first, 1)),
        np.where(goes_round, last_end, np.minimum(end, last_end)),
    )
