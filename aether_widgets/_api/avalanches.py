"""The statistics of a pile that is driven one grain at a time."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from aether_widgets._api.grid import Grid, as_seed
from aether_widgets._base.arguments import MOST_ENTRIES, as_integer, require_choice
from aether_widgets._base.work import finish
from aether_widgets._engine.avalanches import drop_grains
from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._engine.setup import make_setup
from aether_widgets._engine.snapshots import Snapshot
from aether_widgets._engine.starts import EDGES
from aether_widgets._engine.storage.cells import Point, axis_names
from aether_widgets._engine.storage.integers import exact_array
from aether_widgets._files.tables import Table
from aether_widgets._rules.catalogue import find_rule
from aether_widgets._rules.parameters import Value
from aether_widgets._rules.rule import RuleLike


class AvalancheTable(Table):
    """`final` is the grid after the last drop."""

    final: Grid


def avalanches(
    rule: RuleLike,
    start: Any,
    drops: int,
    *,
    edges: str = "sink",
    shape: Point | None = None,
    neighbourhood: str | Iterable[Point] | None = None,
    params: Mapping[str, Value] | None = None,
    random_seed: int = 0,
) -> AvalancheTable:
    """Adds 1 to a random cell, runs a sharing rule to rest, and does so `drops` times.

    `start` is any seed of a finite grid, and is first run to rest. The table has a row for each
    drop: its cell, its `size` (all that was given), its `duration` in steps, and its `area` (the
    cells that gave). `table.final` is the last grid, which can be the start of more drops.
    """
    found = find_rule(rule).as_sharing("An avalanche")
    require_choice(edges, "edges", filter(None, EDGES))
    count = as_integer(drops, "drops", 0, MOST_ENTRIES)
    tuning: dict[str, Any] = {"params": params, "random_seed": random_seed}
    setup = make_setup(
        found, as_seed(start), None, edges, shape, **tuning, neighbourhood=neighbourhood
    )
    cells, sizes, durations, areas, final = finish(drop_grains(setup, count))
    table = AvalancheTable(zip(axis_names(setup.dims), cells, strict=True))
    table["size"] = exact_array(sizes)
    table |= {"duration": np.array(durations, np.int64), "area": np.array(areas, np.int64)}
    after = Timeline(make_setup(setup.rule, final, random_seed=random_seed))
    snapshot = Snapshot.of_step(after, 0, after.setup.first_cells)
    table.final = Grid(replace(snapshot, title=f"{found.title} after {count:,} drops"))
    return table._made_by(found.name)
