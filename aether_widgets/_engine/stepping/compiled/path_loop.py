"""Writes the kernel that steps a `PathGrid`. It is the same for every rule, lattice and edge."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir

from aether_widgets._engine.stepping.compiled.instructions import (
    INDEX,
    Code,
    Memory,
    Traced,
    Variable,
    new_kernel,
)
from aether_widgets._engine.stepping.compiled.path_interpreter import interpreter_source
from aether_widgets._engine.stepping.path_grid import ALL_CELLS, CHUNK, RIM, Ending, PathArguments
from aether_widgets._rules.chance import draw_in_row, row_key_at

_BYTE, _ENTRY = ir.IntType(8), ir.IntType(32)
_BYTES, _ENTRIES, _WORDS = (ir.VectorType(kind, CHUNK) for kind in (_BYTE, _ENTRY, INDEX))
_INTERPRETER = "interpret"
_FULLEST_COUNT = 2**61


def write_path_loop(triple: str) -> str:
    module, code, words = new_kernel(triple)
    interpreter = ir.Function(module, code.builder.function.ftype, _INTERPRETER)
    _PathLoop(code, words, interpreter).write()
    source = interpreter_source(_INTERPRETER, takes_rows=triple.startswith("wasm"))
    return str(module).replace(str(interpreter).strip(), source)


class _PathLoop:
    def __init__(self, code: Code, words: Memory, interpreter: Any) -> None:
        self._code, self._words, self._interpreter = code, words, interpreter
        self._given = given = PathArguments(
            *map(words.__getitem__, range(len(PathArguments._fields)))
        )
        self._to_ask = Memory(code, given.to_ask, _BYTE)
        self._to_move = Memory(code, given.to_move, _BYTE)
        self._asked, self._interpreted = Variable(code, 0), Variable(code, 0)
        self._changes, self._used_draws, self._trouble = (
            Variable(code, 0, _WORDS) for _ in range(3)
        )

    def write(self) -> None:
        code, given = self._code, self._given
        with code.for_range(0, given.steps) as done:
            with code.when((done > 0) | (given.is_answered == 0)):
                self._copy(given.ghosts, given.ghost_count, self._to_ask, given.mark_count)
                self._answer(self._list_cells(given.step + done))
                with code.when(self._word("count") > 0):
                    self._stop(done, Ending.UNANSWERED)
            self._copy(given.returns, given.return_count, self._to_move, code.index(1))
            self._changes.value = self._used_draws.value = 0
            with self._flagged(given.to_move) as chunk:
                self._move(chunk)
            has_met_chance = self._used_draws.value.any()
            with code.when(code.index(self._changes.value.any() | has_met_chance) == 0):
                self._stop(done, Ending.RESTED)
            self._set("met_chance", self._word("met_chance") | code.index(has_met_chance))
            with self._flagged(given.to_move) as chunk:
                self._to_move[chunk] = 0
                with code.when(given.counts != 0):
                    self._count(chunk)
            with code.when(self._trouble.value.any()):
                self._stop(done + 1, Ending.OUTGROWN)
            self._asked.value = self._asked.value + (given.chunks >> 4)
            with code.when((self._asked.value > given.budget) | (done + 1 == given.steps)):
                self._stop(done + 1, Ending.PAUSED)
        code.builder.ret_void()

    def _list_cells(self, step: Any) -> Any:
        """Lists the live cells of the chunks that are to be asked, and gives each its draw."""
        code, given, count = self._code, self._given, Variable(self._code, 0)
        with self._flagged(given.to_ask) as chunk:
            cells_flagged = code.index(self._to_ask[chunk]) & ALL_CELLS
            self._to_ask[chunk] = 0
            first, length = (
                code.index(Memory(code, given.spans, _BYTE)[2 * chunk + end]) for end in (0, 1)
            )
            with code.when(length > 0):
                cells = (chunk * CHUNK + first).in_every_lane(_ENTRIES) + self._lanes(_ENTRIES)
                Memory(code, given.cells + 4 * count.value, _ENTRIES)[0] = cells
                count.value = count.value + length
                marks = given.mark_count * given.shares + 1 - given.shares
                self._mark(self._to_move, chunk, marks, cells_flagged)
                with code.when(given.has_odds != 0):
                    rows = Memory(code, given.rows, INDEX)
                    key = row_key_at(given.random_seed, step, rows[2 * chunk])
                    columns = rows[2 * chunk + 1].in_every_lane(_WORDS) + self._lanes(_WORDS)
                    draws = draw_in_row(key.in_every_lane(_WORDS), columns)
                    self._chunk_of(given.draws, chunk)[0] = draws
        return count.value

    def _answer(self, count: Any) -> None:
        builder, given = self._code.builder, self._given
        self._set("count", count)
        self._asked.value = self._asked.value + count
        if not builder.module.triple.startswith("wasm"):
            with self._code.when(given.compiled != 0):
                compiled = builder.inttoptr(given.compiled.value, self._interpreter.type)
                builder.call(compiled, builder.function.args)
        self._interpreted.value = self._interpreted.value + self._word("count")
        builder.call(self._interpreter, builder.function.args)

    def _move(self, chunk: Any) -> None:
        """Gives the chunk's cells their next values."""
        code, given = self._code, self._given
        zones = Memory(code, given.zones, _BYTES)[chunk].widened(_WORDS)
        changes, is_live = Variable(code, 0, _WORDS), zones != 0
        with code.when(zones.any()):
            with code.for_range(0, given.fields) as field:
                values = self._chunk_of(given.values + field * given.plane, chunk)
                outcomes = self._chunk_of(given.outcomes + field * given.plane, chunk)
                old, new = values[0], Variable(code, outcomes[0], _WORDS)
                with code.when(given.shares != 0):
                    new.value = old + self._received(chunk) - self._given_by(chunk)
                change = (new.value ^ old) * is_live
                values[0], changes.value = old ^ change, changes.value | change
                ceiling = Memory(code, given.ceilings, INDEX)[field].in_every_lane(_WORDS)
                self._note_trouble((old ^ change > ceiling) | (old ^ change < -ceiling))
            self._changes.value = self._changes.value | changes.value
            self._note_trouble((zones == RIM) & (changes.value != 0))
            with code.when(changes.value.any()):
                self._mark(self._to_ask, chunk, given.mark_count, (changes.value != 0).as_bits())
            with code.when(given.has_odds != 0):
                used = self._chunk_of(given.draws, chunk)[0] >> 63
                self._used_draws.value = self._used_draws.value | used
                with code.when(used.any()):
                    self._to_ask[chunk] = ALL_CELLS

    def _given_by(self, chunk: Any) -> Any:
        given, total = self._given, Variable(self._code, 0, _WORDS)
        with self._code.for_range(0, given.directions) as way:
            total.value = total.value + self._chunk_of(given.outcomes + way * given.plane, chunk)[0]
        return total.value

    def _received(self, chunk: Any) -> Any:
        code, given, total = self._code, self._given, Variable(self._code, 0, _WORDS)
        with code.for_range(0, given.directions) as way:
            source = given.outcomes + Memory(code, given.sources, INDEX)[way]
            total.value = total.value + self._chunk_of(source, chunk)[0]
        return total.value

    def _count(self, chunk: Any) -> None:
        """A chunk that gives must be counted again, even if it gets as much back."""
        code, given = self._code, self._given
        is_live = Memory(code, given.zones, _BYTES)[chunk] != 0
        amounts = (self._given_by(chunk) - given.idle.in_every_lane(_WORDS)) * is_live
        with code.when(amounts.any()):
            counts = self._chunk_of(given.counts, chunk)
            counts[0] = total = counts[0] + amounts
            self._note_trouble(abs(total) > _FULLEST_COUNT)
            self._to_move[chunk] = 1

    def _copy(self, table: Any, count: Any, flags: Memory, marks: Any) -> None:
        """Each row of the table has where to, where from, and the chunk that a change concerns."""
        code = self._code
        rows, words = Memory(code, table, INDEX), Memory(code, self._given.values, INDEX)
        with code.for_range(0, 3 * count, 3) as row:
            target, word = rows[row], words[rows[row + 1]]
            with code.when(words[target] != word):
                words[target] = word
                self._mark(flags, rows[row + 2], marks, ALL_CELLS)

    def _mark(self, flags: Memory, chunk: Any, count: Any, cells: Any) -> None:
        """Flags some cells of a chunk, and with further marks the cells that see those."""
        code, given = self._code, self._given
        with code.for_range(0, count) as mark:
            other = chunk + Memory(code, given.marks, INDEX)[mark]
            seeing = Memory(code, given.seeing, _BYTE)[mark * (ALL_CELLS + 1) + cells]
            flags[other] = flags[other] | seeing

    @contextmanager
    def _flagged(self, flags: Any) -> Iterator[Any]:
        code = self._code
        with (
            code.for_range(0, self._given.chunks, 8) as first,
            code.when(Memory(code, flags + first, INDEX)[0] != 0),
            code.for_range(first, first + 8) as chunk,
            code.when(Memory(code, flags, _BYTE)[chunk] != 0),
        ):
            yield chunk

    def _chunk_of(self, plane: Any, chunk: Any) -> Memory:
        return Memory(self._code, plane + chunk * (8 * CHUNK), _WORDS)

    def _lanes(self, kind: Any) -> Any:
        return Traced(self._code.builder, kind(list(range(CHUNK))))

    def _note_trouble(self, where: Any) -> None:
        self._trouble.value = self._trouble.value | where.widened(_WORDS)

    def _word(self, name: str) -> Any:
        return self._words[PathArguments._fields.index(name)]

    def _set(self, name: str, word: Any) -> None:
        self._words[PathArguments._fields.index(name)] = word

    def _stop(self, steps: Any, ending: Ending) -> None:
        self._set("steps", steps)
        self._set("ending", ending)
        self._set("asked", self._asked.value)
        self._set("interpreted", self._interpreted.value)
        self._code.builder.ret_void()
