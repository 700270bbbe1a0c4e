"""Explanations, measurements, and the quantities that a picture can show: all as data."""

from aether_widgets._analysis.explanation import SharingTrace, StateTrace, Trace, trace_cell
from aether_widgets._analysis.measurements import measure_steps
from aether_widgets._analysis.quantities import (
    QUANTITIES,
    Reading,
    as_modulus,
    quantity_everywhere,
    read_quantity,
    require_quantity,
)
from aether_widgets._analysis.trend import Trend
from aether_widgets._analysis.wording import (
    RoundWords,
    explanation_text,
    neighbour_table,
    neighbourhood_rows,
    reason_of,
    result_of,
    rounds_of,
)

__all__ = [
    "QUANTITIES",
    "Reading",
    "RoundWords",
    "SharingTrace",
    "StateTrace",
    "Trace",
    "Trend",
    "as_modulus",
    "explanation_text",
    "measure_steps",
    "neighbour_table",
    "neighbourhood_rows",
    "quantity_everywhere",
    "read_quantity",
    "reason_of",
    "require_quantity",
    "result_of",
    "rounds_of",
    "trace_cell",
]
