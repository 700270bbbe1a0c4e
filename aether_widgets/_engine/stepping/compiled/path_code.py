"""Writes the two functions that answer for a list of cells: the interpreter, and a compiled tree.

Both take `PathArguments`, and leave in the list only the cells that they could not answer for.
They are written as LLVM's text, since llvmlite's builder takes ten times as long over a large tree.
"""

import re
from collections.abc import Iterator

from aether_widgets._engine.stepping.compiled.path_program import (
    CHANCE,
    DONE,
    LOAD,
    OPCODES,
    OPERATIONS,
    STORE,
    UNLESS,
    WORDS,
    only_answer,
    operation_of,
    place_of_output,
)
from aether_widgets._engine.stepping.path_grid import CHUNK, PathArguments
from aether_widgets._rules.paths.terms import CONSTANT, DRAW, INPUT, Term
from aether_widgets._rules.paths.tree import Node, line_of

_TESTS = {"less": "lt", "less_equal": "le", "equal": "eq", "not_equal": "ne"}
_ADJUSTED = """
    $r.rest = srem i64 $a, $b
    $r.signs = xor i64 $r.rest, $b
    $r.differ = icmp slt i64 $r.signs, 0
    $r.some = icmp ne i64 $r.rest, 0
    $r.adjust = and i1 $r.differ, $r.some"""
_QUOTIENT = """
    $r.sign = ashr i64 $a, 63
    $r.size = xor i64 $a, $r.sign
    $r.part = udiv i64 $r.size, $b
    $r.quotient = xor i64 $r.part, $r.sign"""
_FROM_TEST = "\n$r = zext i1 $r.test to i64"
# Each operation makes $r from $a, $b and $c. Python's `//` rounds down, and LLVM's toward zero.
_INSTRUCTIONS = {
    **{
        name: f"$r = {word} i64 $a, $b"
        for name, word in {"add": "add", "subtract": "sub", "multiply": "mul"}.items()
    },
    **{f"bitwise_{word}": f"$r = {word} i64 $a, $b" for word in ("and", "or", "xor")},
    **{
        name: f"$r.test = icmp {'s' * (word[0] == 'l')}{word} i64 $a, $b{_FROM_TEST}"
        for name, word in _TESTS.items()
    },
    "maximum": "$r = call i64 @llvm.smax.i64(i64 $a, i64 $b)",
    "minimum": "$r = call i64 @llvm.smin.i64(i64 $a, i64 $b)",
    "where": "$r.test = icmp ne i64 $a, 0\n$r = select i1 $r.test, i64 $b, i64 $c",
    "floor_divide": f"""{_ADJUSTED}
        $r.whole = sdiv i64 $a, $b
        $r.less = sext i1 $r.adjust to i64
        $r = add i64 $r.whole, $r.less""",
    "remainder": f"""{_ADJUSTED}
        $r.more = select i1 $r.adjust, i64 $b, i64 0
        $r = add i64 $r.rest, $r.more""",
    "floor_divide_by_positive": f"{_QUOTIENT}\n$r = add i64 $r.quotient, 0",
    "remainder_by_positive": f"""{_QUOTIENT}
        $r.whole = mul i64 $r.quotient, $b
        $r = sub i64 $a, $r.whole""",
    "to_real": "$r = sitofp i64 $a to double",
    **{
        f"real {name}": f"$r = f{name[:3]} double $a, $b"
        for name in ("add", "subtract", "multiply", "divide")
    },
    **{
        f"real {name}": f"$r.test = fcmp {'ou'[word == 'ne']}{word} double $a, $b{_FROM_TEST}"
        for name, word in _TESTS.items()
    },
    "real where": "$r.test = icmp ne i64 $a, 0\n$r = select i1 $r.test, double $b, double $c",
    "real negative": "$r = fneg double $a",
    "real absolute": "$r = call double @llvm.fabs.f64(double $a)",
    **{
        f"real {name}": f"$r = call double @llvm.{name}.f64(double $a)"
        for name in ("sqrt", "floor", "rint")
    },
    "real to_integer": "$r = fptosi double $a to i64",
    "real c_1": "$r.f = inttoptr i64 $f to ptr\n$r = call double $r.f(double $a)",
    "real c_2": "$r.f = inttoptr i64 $f to ptr\n$r = call double $r.f(double $a, double $b)",
}
_DECLARATIONS = "\n".join(
    [
        *(f"declare i64 @llvm.{name}.i64(i64, i64)" for name in ("smax", "smin")),
        *(f"declare double @llvm.{name}.f64(double)" for name in ("fabs", "sqrt", "floor", "rint")),
    ]
)
_OVER_CELLS = """
define {linkage} void @{name}(ptr %words) {{
entry:
    {arguments}
    {preparation}
    br label %next
next:
    %i = phi i64 [0, %entry], [%later, %done], [%later, %miss], [%after_all, %all_done]
    %left = phi i64 [0, %entry], [%left, %done], [%more_left, %miss], [%left, %all_done]
    %goes_on = icmp slt i64 %i, %count.word
    br i1 %goes_on, label %cell, label %end
cell:
    %later = add i64 %i, 1
    %listed = getelementptr i32, ptr %cells, i64 %i
    %number = load i32, ptr %listed
    %here = getelementptr i64, ptr %values, i32 %number
    br label %first
{body}
done:
    br label %next
all_done:
    %after_all = add i64 %i, {lanes}
    br label %next
miss:
    %kept = getelementptr i32, ptr %cells, i64 %left
    store i32 %number, ptr %kept
    %more_left = add i64 %left, 1
    br label %next
end:
    store i64 %left, ptr %count.at
    ret void
}}
"""
_IF_IN_A_ROW = f"""
    %last = add i64 %i, {CHUNK - 1}
    %are_enough = icmp slt i64 %last, %count.word
    br i1 %are_enough, label %enough, label %n0
enough:
    %last.listed = getelementptr i32, ptr %cells, i64 %last
    %last.number = load i32, ptr %last.listed
    %apart = sub i32 %last.number, %number
    %is_a_row = icmp eq i32 %apart, {CHUNK - 1}
    br i1 %is_a_row, label %row, label %n0
row:"""


def tree_source(name: str, nodes: list[Node]) -> str:
    """`nodes` are the first so many of a tree."""
    names: dict[Node | None, dict[Term, str]] = {None: {}}
    places = set[int]()
    body = ["first:", *(_for_a_row(nodes, places) or ["br label %n0"])]
    for node in nodes:
        known = names[node] = dict(names[node.parent])
        body += f"n{node.index}:", *_stretch(node, known, places), _ending(node, known, len(nodes))
    preparation = (_load(f"%place{place}", "%places", place) for place in sorted(places))
    return _over_cells("", name, "\n".join(preparation), "\n".join(body))


def _stretch(node: Node, known: dict[Term, str], places: set[int], mark: str = "") -> Iterator[str]:
    """One node's steps and stores. It adds to the `known` terms, and to the `places` used."""

    def at(label: str, place: int) -> str:
        places.add(place)
        return f"{label}.at = getelementptr i64, ptr %here, i64 %place{place}"

    for term in node.steps + node.drawing_steps:
        known[term] = result = f"%{mark}t{term.index}.{node.index}"
        if term.operation == INPUT:
            yield at(result, term.word)
            yield f"{result} = load {_kind(term)}, ptr {result}.at, align 8"
        else:
            operation, address = operation_of(term)
            operands = (_spelt(operand, known) for operand in term.operands)
            yield _filled_in(operation, result, *operands, address=str(address))
    stores = [(place_of_output(n), _kind(t), _spelt(t, known)) for n, t in enumerate(node.outcome)]
    for place, kind, value in [*stores, *[(DRAW, "i64", "-1")] * bool(node.chances)]:
        label = f"%{mark}out{place}.{node.index}"
        yield at(label, place)
        yield f"store {kind} {value}, ptr {label}.at, align 8"


def _for_a_row(nodes: list[Node], places: set[int]) -> list[str]:
    """A tree with only one answer is run in vectors, wherever some cells in a row all reach it."""
    if not (end := only_answer(nodes)):
        return []
    lines, known = [_IF_IN_A_ROW], dict[Term, str]()
    for node in reversed(list(line_of(end))):
        if node.parent and (fork := node.parent.fork):
            test = f"%row{node.index}"
            lines += (
                _in_lanes(f"{test}.word = bitcast {_kind(fork)} {known[fork]} to i64"),
                _all_equal(f"{test}.all", f"{test}.word", str(node.word)),
                f"br i1 {test}.all, label {test}, label %n0\n{test[1:]}:",
            )
        lines += map(_in_lanes, _stretch(node, known, places, "row."))
    return [*lines, "br label %all_done"]


def _all_equal(result: str, vector: str, other: str) -> str:
    return f"""{_in_lanes(f"{result}.each = icmp eq i64 {vector}, {other}")}
        {result}.bits = bitcast <{CHUNK} x i1> {result}.each to i{CHUNK}
        {result} = icmp eq i{CHUNK} {result}.bits, -1"""


def _in_lanes(text: str) -> str:
    """The same instructions for vectors. An address stays as it is."""

    def widened(line: str) -> str:
        line = re.sub(r"(?<!align) (-?\d+)\b(?!x)", r" splat (int \1)", line)
        line = re.sub(r"(?<=[ (])(i64|i1|double)\b", rf"<{CHUNK} x \1>", line)
        line = re.sub(r"0x\w{16}", r"splat (double \g<0>)", line).replace("(int ", "(i64 ")
        return re.sub(r"\.([if]64)\(", rf".v{CHUNK}\1(", line)

    return "\n".join(
        line if "getelementptr" in line else widened(line) for line in text.split("\n")
    )


def _ending(node: Node, known: dict[Term, str], count: int) -> str:
    if not node.fork:
        return f"br label %{'done' if node.ways else 'miss'}"
    children = [child for child in list(node.children.values()) if child.index < count]
    cases = " ".join(f"i64 {child.word}, label %n{child.index}" for child in children)
    word = f"%word{node.index}"
    as_word = f"{word} = bitcast {_kind(node.fork)} {known[node.fork]} to i64"
    return f"{as_word}\nswitch i64 {word}, label %miss [{cases}]"


def interpreter_source(name: str, takes_rows: bool) -> str:
    """Its registers are in memory, and hold reals as their bits.

    Where no tree can be compiled it `takes_rows`: if there are `row_registers`, it first tries some
    cells in a row together.
    """
    opening = "br label %n0"
    if takes_rows:
        opening = f"""%has_rows = icmp ne i64 %row_registers.word, 0
            br i1 %has_rows, label %tries_row, label %n0
        tries_row:{_IF_IN_A_ROW}{_machine(is_for_rows=True)}"""
    return _over_cells("internal", name, "", f"first:\n{opening}\nn0:{_machine(is_for_rows=False)}")


def _machine(is_for_rows: bool) -> str:
    """Fetches and carries out instructions. `%$` begins its names, and `%?` those of one case."""
    widen = _in_lanes if is_for_rows else str
    miss, done = ("%n0", "%all_done") if is_for_rows else ("%miss", "%done")
    registers, size = ("%row_registers", CHUNK) if is_for_rows else ("%registers", 1)

    def read(result: str, word: int, kind: str = "i64") -> str:
        return widen(_load(result, registers, f"%$w{word}", kind, size))

    def write(value: str, kind: str = "i64") -> str:
        return widen(_store(value, registers, "%$w1", kind, size))

    def compute(operation: str) -> Iterator[str]:
        text = _INSTRUCTIONS[operation]
        for word, letter in enumerate("abc", 2):
            is_real = operation.startswith("real") and (operation, letter) != ("real where", "a")
            if f"${letter}" in text:
                yield read(f"%?.{letter}", word, "double" if is_real else "i64")
        yield widen(_filled_in(operation, "%?.r", "%?.a", "%?.b", "%?.c", address="%$w4"))
        gives_an_integer = text.endswith("to i64") or not operation.startswith(("real", "to_real"))
        yield write("%?.r", "i64" if gives_an_integer else "double")

    holds = "%?.holds = icmp eq i64 %?.value, %$w3"
    if is_for_rows:
        vector = f"<{CHUNK} x i64>"
        holds = f"""%?.first = insertelement {vector} poison, i64 %$w3, i32 0
            %?.due = shufflevector {vector} %?.first, {vector} poison, <{CHUNK} x i32> splat (i32 0)
            {_all_equal("%?.holds", "%?.value", "%?.due")}"""
    cases = {
        LOAD: [
            _load("%?.place", "%places", "%$w2"),
            widen(_load("%?.value", "%here", "%?.place")),
            write("%?.value"),
        ],
        STORE: [
            _load("%?.place", "%places", "%$w3"),
            read("%?.value", 2),
            widen(_store("%?.value", "%here", "%?.place")),
        ],
        CHANCE: [_load("%?.place", "%places", DRAW), widen(_store("-1", "%here", "%?.place"))],
        UNLESS: [
            read("%?.value", 2),
            holds,
            "br i1 %?.holds, label %$onward, label %$jump",
            "%?.never:",
        ],
        **{
            operation: list(compute(operation))
            for operation in OPERATIONS
            if not (is_for_rows and "$f" in _INSTRUCTIONS[operation])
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
        {" ".join(_load(f"%$w{word}", "%$at", word) for word in range(WORDS))}
        switch i64 %$w0, label {miss} [i64 {OPCODES[DONE]}, label {done} {labels}]"""
    for name, lines in cases.items():
        text += "\n".join(["\n%?:", *lines, "br label %$onward"]).replace(
            "%?", f"%$op{OPCODES[name]}"
        )
    return re.sub(r"%(\S+:)", r"\1", text.replace("%$", "%row." if is_for_rows else "%one."))


def _filled_in(operation: str, result: str, *operands: str, address: str) -> str:
    text = _INSTRUCTIONS[operation].replace("$f", address)
    for letter, name in zip("rabc", (result, *operands), strict=False):
        text = text.replace(f"${letter}", name)
    return text


def _over_cells(linkage: str, name: str, preparation: str, body: str) -> str:
    fields = "count", "cells", "values", "places", "program", "registers", "row_registers"
    arguments = (
        f"""%{field}.at = getelementptr i64, ptr %words, i64 {PathArguments._fields.index(field)}
        %{field}.word = load i64, ptr %{field}.at
        %{field} = inttoptr i64 %{field}.word to ptr"""
        for field in fields
    )
    parts = {"arguments": "\n".join(arguments), "preparation": preparation, "body": body}
    function = _OVER_CELLS.format(linkage=linkage, name=name, lanes=CHUNK, **parts)
    return f"{function}{_DECLARATIONS}\n{_in_lanes(_DECLARATIONS)}"


def _load(result: str, array: str, index: str | int, kind: str = "i64", size: int = 1) -> str:
    """Each item of the array has so many words."""
    at = f"{result}.at = getelementptr [{size} x i64], ptr {array}, i64 {index}"
    return f"{at}\n{result} = load {kind}, ptr {result}.at, align 8"


def _store(value: str, array: str, index: str, kind: str = "i64", size: int = 1) -> str:
    at = f"%?.to = getelementptr [{size} x i64], ptr {array}, i64 {index}"
    return f"{at}\nstore {kind} {value}, ptr %?.to, align 8"


def _kind(term: Term) -> str:
    return "double" if term.is_real else "i64"


def _spelt(term: Term, known: dict[Term, str]) -> str:
    if term.operation != CONSTANT:
        return known[term]
    return f"0x{term.word % 2**64:016X}" if term.is_real else str(term.word)
