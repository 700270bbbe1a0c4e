"""Computes runs exactly. How cells are stored and stepped does not leave this package.

A `Setup` is a rule and a start. Its `Timeline` finds the `Cells` at any step, as suspendable work.
A `Section` reads a flat part of them.
"""

from aether_widgets._engine.history.cycles import Cycle
from aether_widgets._engine.history.odometer import odometer_at
from aether_widgets._engine.history.snapshot import STEPS_JUST_BEFORE, Snapshot
from aether_widgets._engine.history.timeline import CACHE_BYTES, Timeline
from aether_widgets._engine.seeds import (
    painted,
    random_region,
    read_seed,
    sources,
    without_empty_border,
)
from aether_widgets._engine.setup import (
    EDGES,
    Numbers,
    Setup,
    make_setup,
    numbers_of,
    require_suitable,
)
from aether_widgets._engine.stepping.activity import Activity, activity_in
from aether_widgets._engine.stepping.census import Measurement, measurement_of
from aether_widgets._engine.stepping.compiled.kernels import compiler_failure
from aether_widgets._engine.stepping.compiled.prebuilt import webassembly_kernels
from aether_widgets._engine.storage.box import cells_of
from aether_widgets._engine.storage.cells import MAX_DIMS, Cells, Point, axis_names, box_around
from aether_widgets._engine.storage.given_arrays import is_row
from aether_widgets._engine.storage.integers import (
    MACHINE_TYPES,
    MEMORY_LIMIT,
    Array,
    exact_array,
    require_memory,
    widened,
)
from aether_widgets._engine.storage.packing import (
    pack_array,
    pack_cells,
    unpack_array,
    unpack_cells,
)
from aether_widgets._engine.storage.section import Block, Region, Section

__all__ = [
    "CACHE_BYTES",
    "EDGES",
    "MACHINE_TYPES",
    "MAX_DIMS",
    "MEMORY_LIMIT",
    "STEPS_JUST_BEFORE",
    "Activity",
    "Array",
    "Block",
    "Cells",
    "Cycle",
    "Measurement",
    "Numbers",
    "Point",
    "Region",
    "Section",
    "Setup",
    "Snapshot",
    "Timeline",
    "activity_in",
    "axis_names",
    "box_around",
    "cells_of",
    "compiler_failure",
    "exact_array",
    "is_row",
    "make_setup",
    "measurement_of",
    "numbers_of",
    "odometer_at",
    "pack_array",
    "pack_cells",
    "painted",
    "random_region",
    "read_seed",
    "require_memory",
    "require_suitable",
    "sources",
    "unpack_array",
    "unpack_cells",
    "webassembly_kernels",
    "widened",
    "without_empty_border",
]
