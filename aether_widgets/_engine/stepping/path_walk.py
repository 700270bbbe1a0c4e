"""Runs a tree of paths for many cells at once, on NumPy. It is the readable twin of the kernels."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from aether_widgets._engine.storage.integers import Array
from aether_widgets._rules.paths.terms import CONSTANT, FROM_C, INPUT, Term
from aether_widgets._rules.paths.tree import Node, Paths

_CHILDREN_TRIED_IN_TURN = 4


class Group(NamedTuple):
    """The answers of some cells that have the same odds."""

    places: Array  # among all the cells that were asked about
    ways: list[list[Any]]  # for each outcome, its parts: an array, or one number for all the cells
    chances: tuple[float, ...] = ()  # none if there is one way


class Walked(NamedTuple):
    """Where each cell ended."""

    groups: list[Group]
    off_the_tree: Array  # the places of those whose path may yet be learnt
    left_to_python: Array


def walk(paths: Paths, inputs: list[Array], places: Array) -> Walked:
    """`inputs` has a flat array for each number of a case."""
    if not paths.nodes:
        return Walked([], places, places[:0])
    groups, off_the_tree, left_to_python = [], [places[:0]], [places[:0]]
    waiting = [(paths.nodes[0], _Values(places))]
    while waiting:
        node, values = waiting.pop()
        with np.errstate(all="ignore"):  # as Python does, reals overflow in silence
            for term in node.steps:
                values[term] = _computed(term, values, inputs)
        if node.fork:
            onward, lost = _parted(node, values)
            waiting += onward
            off_the_tree.append(lost)
        elif node.ways:
            ways = [[values[term] for term in way] for way in node.ways]
            groups.append(Group(values.places, ways, node.chances))
        else:
            left_to_python.append(values.places)
    return Walked(groups, np.concatenate(off_the_tree), np.concatenate(left_to_python))


class _Values(dict[Term, Any]):
    """Each term's values for the cells at one node. Earlier nodes' are fetched as needed."""

    def __init__(self, places: Array, earlier: "_Values | None" = None, chosen: Any = None) -> None:
        self.places, self._earlier, self._chosen = places, earlier, chosen

    def of(self, chosen: Array) -> "_Values":
        if len(chosen) == len(self.places):
            return self
        return _Values(self.places.take(chosen), self, chosen)

    def __missing__(self, term: Term) -> Any:
        if term.operation == CONSTANT:
            return _type_of(term)(term.number)
        assert self._earlier is not None
        self[term] = self._earlier[term].take(self._chosen)
        return self[term]


def _parted(node: Node, values: _Values) -> tuple[list[tuple[Node, _Values]], Array]:
    """The cells for each child of a fork, and the places of those for which it has none."""
    assert node.fork
    words, children = values[node.fork].view(np.int64), dict(node.children)
    tried = children if len(children) <= _CHILDREN_TRIED_IN_TURN else np.unique(words).tolist()
    chosen = {word: np.flatnonzero(words == word) for word in tried if word in children}
    onward = [(children[word], values.of(cells)) for word, cells in chosen.items() if len(cells)]
    if sum(map(len, chosen.values())) == len(words):
        return onward, values.places[:0]
    return onward, values.places[~np.isin(words, np.array(list(chosen), np.int64))]


def _computed(term: Term, values: _Values, inputs: list[Array]) -> Array:
    operands = [values[operand] for operand in term.operands]
    if term.operation == INPUT:
        result = inputs[term.word].take(values.places)
    elif term.operation in FROM_C:
        result = _one_by_one(FROM_C[term.operation], operands)
    elif term.operation in ("to_real", "to_integer"):
        [result] = operands
    else:
        result = getattr(np, term.operation)(*operands)
    return result.astype(_type_of(term), copy=False)


def _one_by_one(function: Callable[..., float], operands: list[Any]) -> Array:
    def or_nan(*numbers: float) -> float:
        try:
            return function(*numbers)
        except (ValueError, OverflowError):
            return math.nan

    return np.fromiter(map(or_nan, *(a.tolist() for a in np.broadcast_arrays(*operands))), float)


def _type_of(term: Term) -> Any:
    return np.float64 if term.is_real else np.int64
