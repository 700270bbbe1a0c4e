"""Writes the interpreter of a `PathProgram`. It is part of the kernel, and so is on a site too."""

import re
from collections.abc import Iterator

from aether_widgets._engine.stepping.compiled.path_code import (
    IF_IN_A_ROW,
    INSTRUCTIONS,
    all_equal,
    filled_in,
    in_lanes,
    load,
    over_cells,
)
from aether_widgets._engine.stepping.compiled.path_program import (
    CHANCE,
    DONE,
    LOAD,
    OPCODES,
    OPERATIONS,
    STORE,
    UNLESS,
    WORDS,
)
from aether_widgets._engine.stepping.path_grid import CHUNK
from aether_widgets._rules.paths.terms import DRAW


def interpreter_source(name: str, takes_rows: bool) -> str:
    """Its registers are in memory, and hold reals as their bits.

    Where no tree can be compiled it `takes_rows`: if there are `row_registers`, it first tries some
    cells in a row together.
    """
    opening = "br label %n0"
    if takes_rows:
        opening = f"""%has_rows = icmp ne i64 %row_registers.word, 0
            br i1 %has_rows, label %tries_row, label %n0
        tries_row:{IF_IN_A_ROW}{_machine(is_for_rows=True)}"""
    return over_cells("internal", name, "", f"first:\n{opening}\nn0:{_machine(is_for_rows=False)}")


def _machine(is_for_rows: bool) -> str:
    """Fetches and carries out instructions. `%$` begins its names, and `%?` those of one case."""
    widen = in_lanes if is_for_rows else str
    miss, done = ("%n0", "%all_done") if is_for_rows else ("%miss", "%done")
    registers, size = ("%row_registers", CHUNK) if is_for_rows else ("%registers", 1)

    def read(result: str, word: int, kind: str = "i64") -> str:
        return widen(load(result, registers, f"%$w{word}", kind, size))

    def write(value: str, kind: str = "i64") -> str:
        return widen(_store(value, registers, "%$w1", kind, size))

    def compute(operation: str) -> Iterator[str]:
        text = INSTRUCTIONS[operation]
        for word, letter in enumerate("abc", 2):
            is_real = operation.startswith("real") and (operation, letter) != ("real where", "a")
            if f"${letter}" in text:
                yield read(f"%?.{letter}", word, "double" if is_real else "i64")
        yield widen(filled_in(operation, "%?.r", "%?.a", "%?.b", "%?.c", address="%$w4"))
        gives_an_integer = text.endswith("to i64") or not operation.startswith(("real", "to_real"))
        yield write("%?.r", "i64" if gives_an_integer else "double")

    holds = "%?.holds = icmp eq i64 %?.value, %$w3"
    if is_for_rows:
        vector = f"<{CHUNK} x i64>"
        holds = f"""%?.first = insertelement {vector} poison, i64 %$w3, i32 0
            %?.due = shufflevector {vector} %?.first, {vector} poison, <{CHUNK} x i32> splat (i32 0)
            {all_equal("%?.holds", "%?.value", "%?.due")}"""
    cases = {
        LOAD: [
            load("%?.place", "%places", "%$w2"),
            widen(load("%?.value", "%here", "%?.place")),
            write("%?.value"),
        ],
        STORE: [
            load("%?.place", "%places", "%$w3"),
            read("%?.value", 2),
            widen(_store("%?.value", "%here", "%?.place")),
        ],
        CHANCE: [load("%?.place", "%places", DRAW), widen(_store("-1", "%here", "%?.place"))],
        UNLESS: [
            read("%?.value", 2),
            holds,
            "br i1 %?.holds, label %$onward, label %$jump",
            "%?.never:",
        ],
        **{
            operation: list(compute(operation))
            for operation in OPERATIONS
            if not (is_for_rows and "$f" in INSTRUCTIONS[operation])
        },
    }
    labels = " ".join(f"i64 {OPCODES[name]}, label %$op{OPCODES[name]}" for name in cases)
    text = f"""
        br label %$begin
    %$begin:
        %$start = getelementptr i64, ptr %program, i64 {WORDS}
        br label %$fetch
    %$onward:
        %$following = getelementptr i64, ptr %$at, i64 {WORDS}
        br label %$fetch
    %$jump:
        %$target = getelementptr [{WORDS} x i64], ptr %program, i64 %$w4
        br label %$fetch
    %$fetch:
        %$at = phi ptr [%$start, %$begin], [%$following, %$onward], [%$target, %$jump]
        {" ".join(load(f"%$w{word}", "%$at", word) for word in range(WORDS))}
        switch i64 %$w0, label {miss} [i64 {OPCODES[DONE]}, label {done} {labels}]"""
    for name, lines in cases.items():
        text += "\n".join(["\n%?:", *lines, "br label %$onward"]).replace(
            "%?", f"%$op{OPCODES[name]}"
        )
    return re.sub(r"%(\S+:)", r"\1", text.replace("%$", "%row." if is_for_rows else "%one."))


def _store(value: str, array: str, index: str, kind: str = "i64", size: int = 1) -> str:
    at = f"%?.to = getelementptr [{size} x i64], ptr {array}, i64 {index}"
    return f"{at}\nstore {kind} {value}, ptr %?.to, align 8"
