"""What the cells of any region give in one step, for views and for the odometer."""

import operator
from functools import reduce

from aether_widgets._base.work import Work
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.stepping.answering import Questions, answerer_for
from aether_widgets._engine.stepping.workspace import choose_width
from aether_widgets._engine.storage.box import Box
from aether_widgets._engine.storage.cells import Block, Cells, Region
from aether_widgets._engine.storage.integers import Array, exact_plus, peak_of, raised
from aether_widgets._rules.array_form import Stepping


def gifts_in(region: Region, cells: Cells, setup: Setup, step: int) -> Work[list[Array]]:
    """What the region's cells give each neighbour, in the step from `step` to `step + 1`."""
    around = values_around(region, cells, setup)
    inputs = [raised(excess, setup.start.far_value) for excess in around]
    if (stepping := setup.rule.as_sharing().stepping(cells.dims, 0)) is None:
        setup.rule.note_pause()
        questions = Questions(inputs, region.coordinates(), step, setup.random_seed)
        with answerer_for(setup.rule.cell_by_cell(), cells.dims) as answerer:
            return (yield from answerer.outcomes(questions))[0]
    largest_difference = 2 * max(map(peak_of, inputs))
    dtype = choose_width(Stepping(stepping.form), cells.dims, largest_difference).dtype
    value, *neighbours = (array.astype(dtype) for array in inputs)
    return stepping.form.gifts(value, neighbours)


def given_in_one_step(cells: Cells, setup: Setup, step: int) -> Work[Box]:
    block = Block(*cells.padded(setup.neighbours.reach))
    gifts = yield from gifts_in(block, cells, setup, step)
    return Box(reduce(exact_plus, beyond_idle(gifts, setup)), block.corner, cells.edges)


def values_around(region: Region, cells: Cells, setup: Setup) -> list[Array]:
    """The cells' own values, and then those of each neighbour."""
    here, moves = region.coordinates(), setup.neighbours.offsets
    around = (cells.seen_at(list(map(operator.add, here, move))) for move in moves)
    return [cells.seen_at(here), *around]


def beyond_idle(gifts: list[Array], setup: Setup) -> list[Array]:
    """Takes off what a cell of the background gives, since it gets as much back."""
    idle = setup.rule.as_sharing().idle_gifts(setup.dims, setup.start.far_value)
    return [raised(amounts, -usual) for amounts, usual in zip(gifts, idle, strict=True)]
