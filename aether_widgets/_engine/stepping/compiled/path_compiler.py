"""Writes a tree of paths as one function, with a branch for each fork."""

from collections.abc import Iterator

from aether_widgets._engine.stepping.compiled.path_code import (
    IF_IN_A_ROW,
    all_equal,
    filled_in,
    in_lanes,
    load,
    over_cells,
)
from aether_widgets._engine.stepping.compiled.path_program import (
    only_answer,
    operation_of,
    place_of_output,
)
from aether_widgets._rules.paths.terms import CONSTANT, DRAW, INPUT, Term
from aether_widgets._rules.paths.tree import Node, line_of


def tree_source(name: str, nodes: list[Node]) -> str:
    """`nodes` are the first so many of a tree."""
    names: dict[Node | None, dict[Term, str]] = {None: {}}
    places = set[int]()
    body = ["first:", *(_for_a_row(nodes, places) or ["br label %n0"])]
    for node in nodes:
        known = names[node] = dict(names[node.parent])
        body += f"n{node.index}:", *_stretch(node, known, places), _ending(node, known, len(nodes))
    preparation = (load(f"%place{place}", "%places", place) for place in sorted(places))
    return over_cells("", name, "\n".join(preparation), "\n".join(body))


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
            yield filled_in(operation, result, *operands, address=str(address))
    stores = [(place_of_output(n), _kind(t), _spelt(t, known)) for n, t in enumerate(node.outcome)]
    for place, kind, value in [*stores, *[(DRAW, "i64", "-1")] * bool(node.chances)]:
        label = f"%{mark}out{place}.{node.index}"
        yield at(label, place)
        yield f"store {kind} {value}, ptr {label}.at, align 8"


def _for_a_row(nodes: list[Node], places: set[int]) -> list[str]:
    """A tree with only one answer is run in vectors, wherever some cells in a row all reach it."""
    if not (end := only_answer(nodes)):
        return []
    lines, known = [IF_IN_A_ROW], dict[Term, str]()
    for node in reversed(list(line_of(end))):
        if node.parent and (fork := node.parent.fork):
            test = f"%row{node.index}"
            lines += (
                in_lanes(f"{test}.word = bitcast {_kind(fork)} {known[fork]} to i64"),
                all_equal(f"{test}.all", f"{test}.word", str(node.word)),
                f"br i1 {test}.all, label {test}, label %n0\n{test[1:]}:",
            )
        lines += map(in_lanes, _stretch(node, known, places, "row."))
    return [*lines, "br label %all_done"]


def _ending(node: Node, known: dict[Term, str], count: int) -> str:
    if not node.fork:
        return f"br label %{'done' if node.ways else 'miss'}"
    children = [child for child in list(node.children.values()) if child.index < count]
    cases = " ".join(f"i64 {child.word}, label %n{child.index}" for child in children)
    word = f"%word{node.index}"
    as_word = f"{word} = bitcast {_kind(node.fork)} {known[node.fork]} to i64"
    return f"{as_word}\nswitch i64 {word}, label %miss [{cases}]"


def _kind(term: Term) -> str:
    return "double" if term.is_real else "i64"


def _spelt(term: Term, known: dict[Term, str]) -> str:
    if term.operation != CONSTANT:
        return known[term]
    return f"0x{term.word % 2**64:016X}" if term.is_real else str(term.word)
