"""Drops grains on a finite grid one at a time, and lets each come to rest."""

from typing import NamedTuple

import numpy as np

from aether_widgets._base.errors import CycleError, StepLimitError
from aether_widgets._base.numbers import cell_name
from aether_widgets._base.work import Progress, Work, reported_as
from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.stepping.box_steppers import SharingStepper
from aether_widgets._engine.storage.box import Box
from aether_widgets._engine.storage.cells import Cells
from aether_widgets._engine.storage.integers import MEMORY_LIMIT, Array

# Diffusion across a grid takes about as many steps as it has cells.
_LEAST_PATIENCE, _PATIENCE_FOR_EACH_CELL = 10_000, 20
_DROPS_BETWEEN_PAUSES = 64
_ENDLESS = "Without a sink the grains pile up, and may pass from cell to cell for ever."


class Avalanches(NamedTuple):
    """An entry for each drop, and the grid after the last."""

    cells: Array  # [axis, drop]: offsets
    sizes: list[int]
    durations: list[int]
    areas: list[int]
    final: Cells


def drop_grains(setup: Setup, drops: int) -> Work[Avalanches]:
    """The start is first run to rest. Steps are numbered on from there, for the sake of chance."""
    corner, shape = setup.first_cells.bounds
    patience = _LEAST_PATIENCE + _PATIENCE_FOR_EACH_CELL * setup.first_cells.values.size
    # RandomState, because NumPy promises never to change its stream
    generator = np.random.RandomState(divmod(setup.random_seed, 2**32))
    places = generator.randint(0, shape, (drops, len(shape)), np.int64)
    stepper = yield from _at_rest(setup, patience)
    sizes, durations, areas = [], [], []
    for drop, place in enumerate(places):
        progress, first = Progress("Dropping", drop, drops, "drop"), stepper.step
        if drop % _DROPS_BETWEEN_PAUSES == 0:
            yield progress
        stepper.add_one(tuple(place.tolist()))
        while not (yield from stepper.advance(patience)):
            if stepper.step - first >= patience:
                raise StepLimitError(
                    f"Drop {drop + 1:,}, on cell {cell_name((place + corner).tolist())}, is still "
                    f"moving after {patience:,} steps. {_ENDLESS * (setup.edges != 'sink')}".strip()
                )
            yield progress
        durations.append(stepper.step - first)
        given = stepper.take_odometer() if durations[-1] else []
        sizes.append(sum(given))
        areas.append(len(given))
    final = stepper.cells().with_odometer(None)
    return Avalanches((places + corner).T, sizes, durations, areas, final)


def _at_rest(setup: Setup, patience: int) -> Work[SharingStepper]:
    timeline = Timeline(setup, cache_bytes=0)
    try:
        step = yield from reported_as(Progress("Settling", 0, None), timeline.final(patience))
    except (CycleError, StepLimitError) as error:
        raise StepLimitError(
            f"The start must come to rest before the first drop. {error}"
        ) from None
    cells = yield from timeline.seek(step)
    assert isinstance(cells, Box)
    return SharingStepper(setup, cells.with_odometer(cells.plus(cells, -1)), step, MEMORY_LIMIT)
