"""What the interpreter and a compiled tree share: each operation, and the loop over listed cells.

Both take `PathArguments`, and leave in the list only the cells that they could not answer for.
They are written as LLVM's text, since llvmlite's builder takes ten times as long over a large tree.
"""

import re

from aether_widgets._engine.stepping.path_grid import CHUNK, PathArguments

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
INSTRUCTIONS = {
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
IF_IN_A_ROW = f"""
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


def all_equal(result: str, vector: str, other: str) -> str:
    return f"""{in_lanes(f"{result}.each = icmp eq i64 {vector}, {other}")}
        {result}.bits = bitcast <{CHUNK} x i1> {result}.each to i{CHUNK}
        {result} = icmp eq i{CHUNK} {result}.bits, -1"""


def in_lanes(text: str) -> str:
    """The same instructions for vectors. An address stays as it is."""

    def widened(line: str) -> str:
        line = re.sub(r"(?<!align) (-?\d+)\b(?!x)", r" splat (int \1)", line)
        line = re.sub(r"(?<=[ (])(i64|i1|double)\b", rf"<{CHUNK} x \1>", line)
        line = re.sub(r"0x\w{16}", r"splat (double \g<0>)", line).replace("(int ", "(i64 ")
        return re.sub(r"\.([if]64)\(", rf".v{CHUNK}\1(", line)

    return "\n".join(
        line if "getelementptr" in line else widened(line) for line in text.split("\n")
    )


def filled_in(operation: str, result: str, *operands: str, address: str) -> str:
    text = INSTRUCTIONS[operation].replace("$f", address)
    for letter, name in zip("rabc", (result, *operands), strict=False):
        text = text.replace(f"${letter}", name)
    return text


def over_cells(linkage: str, name: str, preparation: str, body: str) -> str:
    fields = "count", "cells", "values", "places", "program", "registers", "row_registers"
    arguments = (
        f"""%{field}.at = getelementptr i64, ptr %words, i64 {PathArguments._fields.index(field)}
        %{field}.word = load i64, ptr %{field}.at
        %{field} = inttoptr i64 %{field}.word to ptr"""
        for field in fields
    )
    parts = {"arguments": "\n".join(arguments), "preparation": preparation, "body": body}
    function = _OVER_CELLS.format(linkage=linkage, name=name, lanes=CHUNK, **parts)
    return f"{function}{_DECLARATIONS}\n{in_lanes(_DECLARATIONS)}"


def load(result: str, array: str, index: str | int, kind: str = "i64", size: int = 1) -> str:
    """Each item of the array has so many words."""
    at = f"{result}.at = getelementptr [{size} x i64], ptr {array}, i64 {index}"
    return f"{at}\n{result} = load {kind}, ptr {result}.at, align 8"
