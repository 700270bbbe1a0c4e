"""How a kernel is called, on any target: with the address of one array of 64-bit integers."""

from typing import Any, NamedTuple, Protocol

FUNCTION_NAME = "advance"
WEBASSEMBLY_VECTOR_BYTES = 16
CHUNK_BLOCKS = 16  # so many give, and then so many receive
REPORT_WORDS = 16  # two cache lines, so that no worker's writing disturbs another's


class Kernel(Protocol):
    """The step loop of one rule, dimension and integer width."""

    vector_bytes: int

    def __call__(self, arguments: int) -> object: ...


class Arguments(NamedTuple):
    """What one worker is told. The kernel overwrites the first integers with its `Results`."""

    # These change from call to call.
    first: Any  # only blocks from `first` to before `end` can change in the next step
    end: Any
    steps: Any
    values: Any  # the addresses of the cells now, and of the buffer for the next step
    spare: Any
    tally: Any  # the same for the digits of a `Tally`, or 0 if there is none
    spare_tally: Any
    workers: Any
    reports: Any
    # These are the worker's own.
    worker: Any
    ring: Any
    # The addresses of a `Schedule`'s tables
    zones: Any
    beside: Any
    sources: Any
    ghosts: Any
    mirrored: Any
    ghosts_before: Any
    # Its numbers
    blocks: Any
    lag: Any
    overhang: Any
    ring_mask: Any
    ceiling: Any
    give_way: Any  # the address of the system's function that lets another thread run


class Results(NamedTuple):
    """How a call ended."""

    first: Any
    end: Any
    steps: Any
    rested: Any
    outgrown: Any
    peak: Any
