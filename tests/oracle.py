"""What a run should hold, worked out cell by cell from the manual, with none of the engine."""

import itertools
from functools import cache

import numpy as np

from aether_widgets._rules.chance import step_key, turn_at
from aether_widgets._rules.rule import draw_for

HEXAGON = [(-1, -1), (-1, 0), (0, -1), (0, 1), (1, 0), (1, 1)]


def beside(dims, reach=1, diagonals=False):
    """The offsets of a cell's neighbours, in the order that the manual gives."""
    if reach == 1 and not diagonals:
        return [
            tuple(move * np.eye(dims, dtype=int)[axis]) for axis in range(dims) for move in (-1, 1)
        ]
    block = itertools.product(range(-reach, reach + 1), repeat=dims)
    return [at for at in block if any(at) and (diagonals or sum(map(abs, at)) <= reach)]


def plus(cell, move):
    return tuple(int(x + by) for x, by in zip(cell, move, strict=True))


class Oracle:
    """`answer(value, neighbours, is_lucky)` gives a cell's gifts, or its next value.

    `is_lucky` stands for one toss of a fair coin. A rule for the `whole` grid takes the array.
    """

    def __init__(
        self,
        answer,
        moves,
        cells,
        background,
        edges,
        shape,
        random_seed,
        whole=None,
        takes_turns=False,
    ):
        self.answer, self.moves, self.cells, self.whole = answer, moves, cells, whole
        self.background, self.edges, self.shape = background, edges, shape
        self.random_seed, self.takes_turns = random_seed, takes_turns
        self.value, self.outcome = cache(self.value), cache(self.outcome)

    def has(self, cell):
        return not self.shape or all(
            0 <= x + n // 2 < n for x, n in zip(cell, self.shape, strict=True)
        )

    def inside(self, cell):
        """The cell that is seen at these offsets, or None beyond a sink."""
        if self.has(cell):
            return cell
        if self.edges == "sink":
            return None
        places = []
        for x, side in zip(cell, self.shape, strict=True):
            index = (x + side // 2) % (side if self.edges == "wrap" else 2 * side)
            places.append(min(index, 2 * side - 1 - index) - side // 2)
        return tuple(places)

    def seen(self, step, cell):
        inside = self.inside(cell)
        return 0 if inside is None else self.value(step, inside)

    def around(self, step, cell):
        """What the cell sees. Those that have had their turn show their next values."""

        def turn(of):
            return turn_at(step_key(self.random_seed, step), of)

        places = [self.inside(plus(cell, move)) for move in self.moves]
        return [
            0 if at is None else self.value(step + (self.takes_turns and turn(at) < turn(cell)), at)
            for at in places
        ]

    def outcome(self, step, cell):
        around = self.around(step, cell)
        ways = sorted(self.answer(self.value(step, cell), around, luck) for luck in (False, True))
        return ways[draw_for(self.random_seed, step, cell) >= 2**52]

    def value(self, step, cell):
        if step == 0:
            return self.cells.get(cell, self.background)
        if self.whole:
            grid = self.whole(self.array(step - 1, self.box()), step - 1)
            return int(grid[tuple(x + n // 2 for x, n in zip(cell, self.shape, strict=True))])
        outcome = self.outcome(step - 1, cell)
        if not isinstance(outcome, list):
            return outcome
        received = (self.received(step - 1, cell, way) for way in range(len(self.moves)))
        return self.value(step - 1, cell) - sum(outcome) + sum(received)

    def received(self, step, cell, way):
        giver = plus(cell, self.moves[way])
        if self.has(giver) or self.edges == "wrap":
            return self.outcome(step, self.inside(giver))[
                self.moves.index(tuple(-x for x in self.moves[way]))
            ]
        return self.outcome(step, cell)[way] if self.edges == "wall" else 0

    def number(self, step, cell, show="value", modulus=2):
        """What a view shows, from step 2 on."""
        value, given = self.value(step, cell), lambda at: self.outcome(at, cell)
        return {
            "value": lambda: value,
            "modulo": lambda: value % modulus,
            "change": lambda: value - self.value(step - 1, cell),
            "change2": lambda: value - self.value(step - 2, cell),
            "gave": lambda: int(any(given(step - 1))),
            "odometer": lambda: sum(sum(given(earlier)) for earlier in range(step)),
            "turn": lambda: self.turn(step, cell),
        }[show]()

    def turn(self, step, cell):
        far = 0 if self.edges else self.background
        near = [cell, *(plus(cell, move) for move in self.moves)]
        if all(self.seen(step - 1, other) == far for other in near):
            return 0
        gave = any(self.outcome(step - 1, cell))
        if not gave and len({self.value(step - back, cell) for back in range(3)}) == 1:
            return 2
        return 1 if gave == ((sum(cell) + step - 1) % 2 == 0) else -1

    def box(self, reach=0, dims=0):
        """For each axis, the offsets of the whole of a finite grid, or of those within reach."""
        if self.shape:
            return [range(-(side // 2), side - side // 2) for side in self.shape]
        return [range(-reach, reach + 1)] * dims

    def array(self, step, lines, **view):
        numbers = [self.number(step, cell, **view) for cell in itertools.product(*lines)]
        return np.reshape(numbers, [len(line) for line in lines])
