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

from aether_widgets._engine.stepping.compiled.backend import (
    REPORT_WORDS,
    Arguments,
    Results,
)
from aether_widgets._engine.stepping.compiled.instructions import (
    INDEX,
    Code,
    Memory,
    Traced,
    Variable,
    new_kernel,
)
from aether_widgets._engine.stepping.compiled.one_step import Findings, OneStep
from aether_widgets._rules.array_form import ArrayForm

# A wait of several steps' length means that some worker has lost its core.
_LEAST_PATIENCE, _LOOKS_FOR_EACH_BLOCK = 200_000, 100
_MOST_STALLS = 3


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
    module, code, words = new_kernel(triple)
    given = Arguments(*(words[at] for at in range(len(Arguments._fields))))
    vector = ir.VectorType(ir.IntType(bits), lanes)
    first, end = Variable(code, given.first), Variable(code, given.end)
    cells = _Buffers(code, given.values, given.spare)
    counter = _Buffers(code, given.counter, given.spare_counter)
    barrier = None if triple.startswith("wasm") else Barrier(code, given)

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
        one_step = OneStep(code, form, dims, vector, given, cells.addresses(), counter.addresses())
        found = one_step.write(*share)
        is_last = done + 1 == given.steps
        if barrier:
            found, gives_up = barrier.pool(done, found)
            is_last = is_last | gives_up
        with code.when(found.peak > given.ceiling):
            stop(done, outgrown=True)
        with code.when(found.has_changed == 0):
            stop(done, rested=True)
        cells.swap()
        counter.swap()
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


class Barrier:
    """Where the workers wait for each other after each step, and pool what they found.

    Each posts its findings, and then the step's number. It posts in two places by turns, since it
    may be a step ahead of a worker that is still reading. The first word of `reports` is set from
    outside, to make all the workers leave.
    """

    def __init__(self, code: Code, given: Arguments) -> None:
        self._code, self._given = code, given
        self._reports = Memory(code, given.reports, INDEX)
        self._stalls = Variable(code, 0)

    def pool(self, step: Any, findings: Findings) -> tuple[Findings, Any]:
        """Everyone's findings together, and whether the workers should give up for now."""
        code, given = self._code, self._given
        own = [*findings, code.index(self._stalls.value >= _MOST_STALLS)]
        pooled = [Variable(code, word) for word in own]
        with code.when(given.workers > 1):
            place = self._place(given.worker, step)
            for at, word in enumerate(own, 1):
                self._reports[place + at] = word
            stamp = (step + 1).value
            code.builder.atomic_rmw("xchg", self._reports.pointer(place), stamp, "release")
            with code.for_range(0, given.workers) as other:
                place = self._place(other, step)
                self._wait_for(place, step + 1)
                for at, word in enumerate(pooled, 1):
                    word.value = np.maximum(word.value, self._reports[place + at])
        *together, gives_up = (word.value for word in pooled)
        return Findings(*together), gives_up > 0

    def _wait_for(self, place: Any, stamp: Any) -> None:
        code, builder = self._code, self._code.builder
        patience = _LEAST_PATIENCE + self._given.blocks * _LOOKS_FOR_EACH_BLOCK
        looks = Variable(code, 0)
        with code.repeat() as go_on_while:
            go_on_while(self._latest(place) != stamp)
            looks.value = looks.value + 1
            with code.when(looks.value >= patience):
                self._stalls.value = self._stalls.value + code.index(looks.value == patience)
                give_way = ir.FunctionType(ir.IntType(32), []).as_pointer()
                builder.call(builder.inttoptr(self._given.give_way.value, give_way), [])
                with code.when(self._latest(0) != 0):
                    builder.ret_void()

    def _latest(self, at: Any) -> Any:
        builder = self._code.builder
        return Traced(builder, builder.load_atomic(self._reports.pointer(at), "acquire", 8))

    def _place(self, worker: Any, step: Any) -> Any:
        return (1 + 2 * worker + (step & 1)) * REPORT_WORDS
