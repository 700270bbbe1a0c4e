"""What a picture can show for each cell. To add a view, add an entry to `QUANTITIES`.

A quantity says what it needs, and is then a pure function of that.
"""

import dataclasses
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from aether_widgets._base.arguments import as_integer, require_choice
from aether_widgets._base.errors import InputError
from aether_widgets._base.work import Work
from aether_widgets._engine.history.timeline import odometer_at
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.snapshots import Snapshot
from aether_widgets._engine.stepping.gifts import gifts_in, values_around
from aether_widgets._engine.storage.box import Box
from aether_widgets._engine.storage.cells import Block, Cells, Region, box_around
from aether_widgets._engine.storage.integers import Array, narrowed, raised, require_memory, widened
from aether_widgets._engine.storage.wedge import Wedge, cells_in_rows
from aether_widgets._rules.rule import Rule
from aether_widgets._rules.states import States

_FAR_AWAY = 2**30
_BROKE, _EMPTY, _KEPT, _AT_REST = range(-1, 3)


class Activity(NamedTuple):
    """Two masks over a region."""

    gives: Array
    is_in_play: Array  # the cell or one of its neighbours is not zero


def activity_in(region: Region, cells: Cells, setup: Setup, step: int) -> Work[Activity]:
    gifts = yield from gifts_in(region, cells, setup, step)
    return Activity(_any_nonzero(gifts), _any_nonzero(values_around(region, cells, setup)))


def _any_nonzero(arrays: list[Array]) -> Array:
    found: Array = np.logical_or.reduce([array != 0 for array in arrays])
    return found


@dataclass(frozen=True)
class Sample:
    """All that a quantity is computed from. The arrays cover one region of one step."""

    snapshot: Snapshot
    region: Region
    modulus: int
    values: Array
    earlier: list[Array]  # the values one step before, and so on to `Quantity.steps_back`
    activity: Activity  # in the step that produced this grid, if the quantity asks for it
    odometer: Array  # likewise


@dataclass(frozen=True)
class Quantity:
    """One thing that a picture can show."""

    title: str
    compute: Callable[[Sample], Array]
    steps_back: int = 0
    needs_activity: bool = False
    needs_odometer: bool = False
    categories: Mapping[int, str] = dataclasses.field(default_factory=dict)
    colours: tuple[str, ...] = ()  # of those categories
    is_cyclic: bool = False  # the mean of two of its numbers means nothing
    scale: str | None = None
    field: str | None = None  # of cells that have several. Otherwise it is about the first.

    @property
    def is_the_value(self) -> bool:
        return self.compute is _value

    @property
    def is_about_gifts(self) -> bool:
        return self.needs_activity or self.needs_odometer

    def steps_before(self, step: int) -> list[int]:
        """The earlier steps that it reads, the latest first. Step 0 stands for any before it."""
        return [max(step - back, 0) for back in range(1, self.steps_back + 1)]


class Reading(NamedTuple):
    """A region's values, and a quantity's numbers for the same cells."""

    values: Array
    numbers: Array


def read_quantity(
    quantity: Quantity, snapshot: Snapshot, region: Region, modulus: int
) -> Work[Reading]:
    """Fetches from the snapshot's run whatever else the quantity needs."""
    timeline, step = snapshot.timeline, snapshot.step
    values, nowhere = (
        region.values(snapshot.cells.part(quantity.field)),
        np.zeros(region.shape, bool),
    )
    activity, odometer = Activity(nowhere, nowhere), nowhere
    grids = yield from _grids_before(quantity, snapshot)
    earlier = [region.values(cells.part().on(snapshot.cells.background)) for cells in grids]
    if timeline and step and quantity.needs_activity:
        activity = yield from activity_in(region, grids[0], timeline.setup, step - 1)
    if timeline and quantity.needs_odometer:
        odometer = region.values((yield from odometer_at(timeline, step)))
    sample = Sample(snapshot, region, modulus, values, earlier, activity, odometer)
    return Reading(values, quantity.compute(sample))


def _grids_before(quantity: Quantity, snapshot: Snapshot) -> Work[list[Cells]]:
    """The stored cells of the earlier steps that the quantity reads, the latest first."""
    grids: list[Cells] = []
    for step in reversed(quantity.steps_before(snapshot.step)):
        assert snapshot.timeline  # see `require_quantity`
        grids.insert(0, (yield from snapshot.timeline.seek(step)))
    return grids


def read_everywhere(snapshot: Snapshot, show: str, modulus: int) -> Work[tuple[Cells, Block]]:
    """A view's numbers for the whole grid, and a box that holds both them and the pattern."""
    quantity = require_quantity(show, snapshot.rule)
    numbers = yield from _all_numbers(quantity, snapshot, as_modulus(modulus))
    # Numbers that are all zero have the origin as their box, wherever the pattern is.
    boxes = [snapshot.cells.bounds, *([numbers.bounds] if numbers.excess.peak else [])]
    return numbers, Block(*box_around(boxes))


def count_everywhere(snapshot: Snapshot, show: str, modulus: int) -> Work[dict[int, int]]:
    """How often each number comes up in the box of `read_everywhere`."""
    numbers, box = yield from read_everywhere(snapshot, show, modulus)
    counts = numbers.counts() | {numbers.background: 0}
    counts[numbers.background] = math.prod(box.shape) - sum(counts.values())
    return {number: count for number, count in sorted(counts.items()) if count}


def _all_numbers(quantity: Quantity, snapshot: Snapshot, modulus: int) -> Work[Cells]:
    """Finds the quantity for every cell, even for those where the pattern no longer is."""
    timeline, cells = snapshot.timeline, snapshot.cells
    if quantity.is_the_value:
        return cells.part(quantity.field)
    if timeline and quantity.needs_odometer:
        return (yield from odometer_at(timeline, snapshot.step))
    grids = yield from _grids_before(quantity, snapshot)
    earlier = grids[0 if quantity.needs_activity else -1] if grids else cells
    far = yield from number_far_away(quantity, snapshot, modulus)
    if isinstance(cells.excess, Wedge) and isinstance(earlier.excess, Wedge):
        lengths, parts = cells.excess.rows_around(earlier.excess), []
        for region in cells_in_rows(cells.dims, lengths):
            reading = yield from read_quantity(quantity, snapshot, region, modulus)
            parts.append(narrowed(raised(reading.numbers, -far)))
            yield None
        return Wedge(cells.dims, lengths, np.concatenate(parts)).on(far)
    around = timeline.setup.neighbours if timeline and quantity.needs_activity else None
    reach = around.reach if around else 0
    block = Block(*box_around([cells.bounds, earlier.padded(reach)]))
    arrays = 2 * len(around) if around else 3
    needed = math.prod(block.shape) * arrays * 8
    require_memory(needed, snapshot.memory_limit, "That view of the whole grid")
    reading = yield from read_quantity(quantity, snapshot, block, modulus)
    return Box(narrowed(raised(reading.numbers, -far)), block.corner, cells.edges).on(far)


def number_far_away(quantity: Quantity, snapshot: Snapshot, modulus: int) -> Work[int]:
    """What the view shows for the background."""
    cells = snapshot.cells
    if not cells.background:
        return 0
    beyond = Block((_FAR_AWAY,) * cells.dims, (1,) * cells.dims)
    return int((yield from read_quantity(quantity, snapshot, beyond, modulus)).numbers.item())


def _value(sample: Sample) -> Array:
    return sample.values


def _change(sample: Sample) -> Array:
    difference: Array = widened(sample.values, 2) - widened(sample.earlier[-1], 2)
    return difference


def _modulo(sample: Sample) -> Array:
    return widened(sample.values) % sample.modulus


def _odometer(sample: Sample) -> Array:
    return sample.odometer


def _gave(sample: Sample) -> Array:
    return sample.activity.gives.astype(np.int8)


def _turn(sample: Sample) -> Array:
    """Even and odd cells take turns to give. From a negative total, the odd ones begin.

    A cell that gives nothing, and has not changed for two steps, is at rest and has no turn.
    """
    setup, (gives, is_in_play) = sample.snapshot.setup, sample.activity
    assert setup
    turns_taken = sample.snapshot.step - 1 + (setup.first_cells.total < 0)
    verdict = np.where(gives == sample.region.has_even_sum(turns_taken), _KEPT, _BROKE)
    is_at_rest = np.logical_and.reduce([~gives, *(sample.values == old for old in sample.earlier)])
    in_play: Array = np.where(is_at_rest, _AT_REST, verdict) * is_in_play
    return in_play.astype(np.int8)


class _Quantities(dict[str, Quantity]):
    def __missing__(self, name: str) -> Quantity:
        """Any other name is that of a field."""
        return Quantity(f"The field {name}", _value, field=name)


QUANTITIES = _Quantities(
    {
        "value": Quantity("Value", _value),
        "change": Quantity("Change since the last step", _change, steps_back=1),
        "change2": Quantity("Change since two steps ago", _change, steps_back=2),
        "modulo": Quantity("Value modulo n", _modulo, is_cyclic=True),
        "gave": Quantity(
            "Cells that gave",
            _gave,
            steps_back=1,
            needs_activity=True,
            categories={0: "did not", 1: "gave"},
            colours=("#000004", "#fcfdbf"),
        ),
        "turn": Quantity(
            "Checkerboard turns",
            _turn,
            steps_back=2,
            needs_activity=True,
            categories={_BROKE: "broke", _EMPTY: "empty", _KEPT: "kept", _AT_REST: "at rest"},
            colours=("#b40426", "#f0efec", "#3b4cc0", "#a8b89a"),
        ),
        "odometer": Quantity(
            "Odometer: all given so far", _odometer, needs_odometer=True, scale="symlog"
        ),
    }
)


def require_quantity(show: str, rule: Rule | None) -> Quantity:
    """The quantity of that name, if it has a meaning under this rule, or for mere numbers."""
    require_choice(show, "show", [*QUANTITIES, *(rule.states.field_names if rule else ())])
    quantity = QUANTITIES[show]
    if rule is None and (quantity.steps_back or quantity.is_about_gifts):
        raise InputError(f"The view {show!r} needs a step of a run, such as run[3].")
    if rule and quantity.is_about_gifts:
        rule.as_sharing(f"The view {show!r}")
    if rule and show == "turn":
        require_checkerboard(rule, "The view 'turn'")
    if rule and show == "modulo" and rule.states.part().is_real:
        raise InputError("The view 'modulo' is for integers, and these cells hold real numbers.")
    return quantity


def states_shown(states: States, show: str) -> States:
    """What the numbers of a view can be."""
    quantity = QUANTITIES[show]
    held = states.part(quantity.field)
    return held if quantity.is_the_value else States(is_real=held.is_real)


def require_checkerboard(rule: Rule, subject: str) -> None:
    if not rule.as_sharing(subject).neighbours_in(rule.dims or 2).is_checkered:
        raise InputError(
            f"{subject} needs a lattice that is a checkerboard. With {rule.lattice.in_words}, some "
            "neighbours have the same colour."
        )


def as_modulus(modulus: int) -> int:
    return as_integer(modulus, "modulus", 2, 10**18)
