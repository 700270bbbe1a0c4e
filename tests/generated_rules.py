"""Writes functions in many styles, as text, from a seeded generator."""

import math
import random

import numpy as np

import aether_widgets as aw

INTEGERS = (
    *("({i} + {i})", "({i} - {i})", "({i} * {i})", "(-{i})", "(~{i})", "abs({i})", "({i} ** 2)"),
    *("({i} // {c})", "({i} % {c})", "({i} // ({i} or 3))", "({i} % ({i} or -4))"),
    *("divmod({i}, {c})[1]", "({i} >> 2)", "({i} << 31)", "({i} * 2**61)"),
    *("({i} & {i})", "({i} | {i})", "({i} ^ {i})", "({i} if {b} else {i})", "({i} and {i})"),
    *("max({i}, {i})", "min([{i}, {i}, {i}])", "max({n})", "min({n}, key=abs)", "sum({n})"),
    *("sorted({n})[1]", "sorted({n}, reverse=True)[0]", "{n}.count({i})", "len(set({n}))"),
    *("sum(other > {i} for other in {n})", "len([other for other in {n} if other < {i}])"),
    *("(5, -2, 7)[{i} % 3]", "{{0: 4, 1: -9}}.get({i}, 1)", "{n}.index(max({n}))", "int({b})"),
    *("{n}[{i} % 2]", "len(str({i}))", "({i}).bit_length()", "math.gcd({i}, 12)", "helper({i})"),
    *("int({i} % 1000 / 7)", "round({i} % 1000 * 0.5)", "math.floor({i} % 1000 * -0.3)"),
    *("int(np.sign({i} % 5 - 2))", "({b} + {b})"),
)
TRUTHS = (
    *("({i} < {i})", "({i} == {i})", "({i} >= {c})", "({i} != {i})", "({c} < {i} <= {i})"),
    *("({i} in {n})", "({i} in (0, 2))", "(not {i})", "({b} and {b})", "({b} or {b})"),
    *("any(other > {i} for other in {n})", "all({n})", "bool({i})", "({i} < 2.5)"),
)
TELLING = "isinstance({i}, bool)", "(type({i}) is int)", "(({i} > 0) is True)"
CHANCES = "aw.chance(0.3)", "aw.chance({i} % 4 / 4)", "(aw.pick({n}) > {i})"
REALS = (
    *("({r} + {r})", "({r} - {r})", "({r} * {r})", "({r} / (1 + abs({r})))", "(-{r})"),
    *("math.exp(-abs({r}))", "math.sin({r})", "math.cos({r})", "math.tanh({r})", "({r} ** 2)"),
    *("math.sqrt(abs({r}))", "math.log(1 + abs({r}))", "math.atan2({r}, {r})", "({r} % 0.7)"),
    *("max({r}, {r})", "min({r}, 0.5)", "sum(other.u for other in neighbours)", "float({i})"),
    *("({r} if {r} < {r} else {r})", "({r} * {i})", "round({r}, 2)", "({r} // 0.25)"),
    *("float(round({r}))", "float(math.ceil({r}))", "({i} / 3)"),
)
STATEMENTS = (
    "x = {i}",
    "x += {i}",
    "if {b}:\n    x = {i}\nelif {b}:\n    x -= {i}",
    "for other in {n}:\n    if other > x:\n        x += other // 2",
    "turns = {i} % 4\nwhile turns:\n    x, turns = x // 2 + turns, turns - 1",
    "try:\n    x = {i} // {i}\nexcept ZeroDivisionError:\n    x = {c}",
    "match x % 3:\n    case 0:\n        x += 5\n    case 1:\n        x = {i}",
    "x = x % ({i} % 40)",  # now and then by zero, which must stop the run
)


def helper(number):
    return number // 2 if number % 2 == 0 else 3 * number + 1


class Writer:
    """`kind` is "sharing", "state" or "fields". The fields are a real u and an integer k."""

    def __init__(self, seed, kind):
        self.random, self.kind, self.depth = random.Random(f"{kind} {seed}"), kind, 0
        self.truths = TRUTHS + TELLING * (seed % 7 == 0) + CHANCES * 3 * (seed % 3 == 0)

    def __getitem__(self, letter):
        """What to put for `{i}` and the like."""
        has_fields = self.kind == "fields"
        own, of = ("value.k", ".k") if has_fields else ("value", "")
        leaves = {
            "c": ["2", "3", "-3", "5", "7"],
            "n": ["ks", "ks[:3]", "(ks[1:] + [x])"] if has_fields else ["neighbours"] * 3,
            "i": [own, "x", "x", "1", "-2", *(f"neighbours[{way}]{of}" for way in range(4))],
            "b": [f"({own} > x)", f"(neighbours[1]{of} == x)"],
            "r": ["value.u", "0.3", *(f"neighbours[{way}].u" for way in range(4))],
        }
        forms = {"i": INTEGERS, "b": self.truths, "r": REALS}.get(letter)
        if not forms or self.random.random() < 0.15 + 0.35 * self.depth:
            return self.random.choice(leaves[letter])
        self.depth += 1
        text = self.random.choice(forms).format_map(self)
        self.depth -= 1
        return text

    def source(self):
        opening, ending = {
            "sharing": ("x = value", "return [{i} % 9 - 2, x // 5, 0, {i}] if value else [0] * 4"),
            "state": ("x = value", "return x + {i}"),
            "fields": (
                "x, ks = value.k, [other.k for other in neighbours]",
                "return math.tanh({r}) + {r} / 9, (x + {i}) % 11 - 5",
            ),
        }[self.kind]
        body = [opening, *self.random.choices(STATEMENTS, k=self.random.randint(1, 3)), ending]
        lines = "\n".join(body).format_map(self).splitlines()
        return "def rule(value, neighbours):\n" + "".join(f"    {line}\n" for line in lines)


def generated(seed, kind):
    """The function and its text."""
    source = Writer(seed, kind).source()
    variables = {"aw": aw, "math": math, "np": np, "helper": helper, "__name__": "generated"}
    exec(source, variables)
    return variables["rule"], source
