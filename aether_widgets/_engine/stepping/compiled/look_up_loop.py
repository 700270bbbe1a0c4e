"""Writes the kernel that `look_up.py` calls. It is the same for every rule."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir

from aether_widgets._engine.stepping.compiled.instructions import (
    INDEX,
    Code,
    Memory,
    Traced,
    Variable,
    new_kernel,
)
from aether_widgets._engine.stepping.compiled.look_up import LANES, LookUpArguments
from aether_widgets._engine.stepping.dense_table import BOUND_BITS, SMALL_STATES, UNSETTLED
from aether_widgets._rules.chance import draw_in_row, top_of_draw

_BYTE, _HALF, _ENTRY = ir.IntType(8), ir.IntType(16), ir.IntType(32)
_BYTES, _HALVES, _ENTRIES = (ir.VectorType(kind, LANES) for kind in (_BYTE, _HALF, _ENTRY))
_UNROLLED = 8


def write_look_up_loop(triple: str) -> Any:
    """It goes along each row three times, since no pass then waits for what it has just written."""
    module, code, words = new_kernel(triple)
    given = LookUpArguments(*(words[at] for at in range(len(LookUpArguments._fields))))
    all_short_cuts, left_unsettled = Variable(code, -1, _ENTRIES), Variable(code, 0)
    numbers, found = Memory(code, given.numbers, _ENTRY), Memory(code, given.found, _ENTRY)
    with code.for_range(0, given.rows) as row:
        row_start = given.cells + Memory(code, given.row_starts, INDEX)[row]
        new_row = given.new_cells + row * given.length
        new, key = Memory(code, new_row, _BYTE), Memory(code, given.row_keys, INDEX)[row]
        with _vectors(code, given.length, LANES) as first:
            vector = _case_numbers(code, given, row_start + first)
            Memory(code, given.numbers + first * 4, _ENTRIES)[0] = vector
        with _vectors(code, given.length, _UNROLLED) as first:
            for at in (first + later for later in range(_UNROLLED)):
                found[at] = Memory(code, given.short_cuts, _ENTRY)[code.index(numbers[at])]
        with _vectors(code, given.length, LANES) as first:
            chosen = Variable(code, Memory(code, given.found + first * 4, _ENTRIES)[0], _ENTRIES)
            with code.when(given.has_odds != 0):
                all_short_cuts.value = all_short_cuts.value & chosen.value
                chosen.value = _by_tops_of_draws(chosen.value, key, given.first_column + first)
            Memory(code, new_row + first, _BYTES)[0] = states = chosen.value.narrowed(_BYTES)
            with (
                code.when((states & -SMALL_STATES).any()),
                code.for_range(first, first + LANES) as at,
                code.when(new[at] < 0),
            ):
                state = _by_whole_draw(code, given, numbers[at], key, given.first_column + at)
                left_unsettled.value = left_unsettled.value | code.index(state < 0)
                new[at] = state.narrowed(_BYTE)
    words[0] = code.index(((all_short_cuts.value >> 31) ^ 1).any())
    words[1] = left_unsettled.value
    code.builder.ret_void()
    return module


@contextmanager
def _vectors(code: Code, length: Any, lanes: int) -> Iterator[Any]:
    """A loop over where each vector of a row begins. The last overlaps the one before."""
    with code.for_range(0, length, lanes) as along:
        yield np.minimum(along, length - lanes)


def _case_numbers(code: Code, given: LookUpArguments, start: Any) -> Any:
    """Of the vector of cells at this address. Half of the digits always fit in 16 bits."""
    base = given.base.in_every_lane(_HALVES)
    halves = []
    for digits in (0, given.high_digits), (given.high_digits, given.digits):
        half = Variable(code, 0, _HALVES)
        with code.for_range(*digits) as digit:
            values = Memory(code, start + Memory(code, given.distances, INDEX)[digit], _BYTES)[0]
            half.value = half.value * base + values.widened(_HALVES)
        halves.append(half.value.widened(_ENTRIES))
    return halves[0] * given.high_weight.in_every_lane(_ENTRIES) + halves[1]


def _by_tops_of_draws(short_cuts: Any, key: Any, first_column: Any) -> Any:
    """The next states, in the lowest byte of each lane."""
    lanes: Any = Traced(key.builder, _ENTRIES(list(range(LANES))))
    low_key, high_key, first = (n.in_every_lane(_ENTRIES) for n in (key, key >> 32, first_column))
    tops = top_of_draw(low_key, high_key, first + lanes) >> 32 - BOUND_BITS
    bounds = short_cuts >> 16
    return np.where(tops < bounds, short_cuts, np.where(tops > bounds, short_cuts >> 8, UNSETTLED))


def _by_whole_draw(code: Code, given: LookUpArguments, number: Any, key: Any, column: Any) -> Any:
    """One cell's next state, or `UNSETTLED`."""
    entry = Variable(code, code.index(Memory(code, given.entries, _ENTRY)[code.index(number)]))
    with code.when(entry.value < 0):
        draw, row = draw_in_row(key, column), Variable(code, -1 - entry.value)
        with code.repeat() as go_on_while:
            go_on_while(draw >= Memory(code, given.thresholds, INDEX)[row.value])
            row.value = row.value + 1
        entry.value = code.index(Memory(code, given.drawn, _ENTRY)[row.value])
    return np.where(entry.value <= SMALL_STATES, entry.value - 1, UNSETTLED)
