"""Integer arrays of any width: machine types up to 64 bits, Python integers beyond.

A model's cells may be reals, which these functions pass through. If they have several fields, the
array has a structured type, and each field is one of its *parts*.
"""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aether_widgets._base.errors import MemoryLimitError, Setting
from aether_widgets._base.numbers import divide_up

Array = NDArray[Any]
DType = np.dtype[Any]

MACHINE_TYPES: tuple[DType, ...] = tuple(np.dtype(f"i{size}") for size in (1, 2, 4, 8))
PYTHON_INTS: DType = np.dtype(object)
MEMORY_LIMIT = 256_000_000
_MOST_WORTH_SUGGESTING = 10**12
_ALIGNMENT = 64


def maximum_of(dtype: DType) -> int:
    return (1 << (8 * dtype.itemsize - 1)) - 1


def is_real(values: Array) -> bool:
    return values.dtype.kind == "f"


def parts_of(values: Array) -> list[Array]:
    return [values[name] for name in values.dtype.names or ()] or [values]


def joined(parts: Sequence[Array], names: Sequence[str]) -> Array:
    """The inverse of `parts_of`. With no names there is one part."""
    if not names:
        return parts[0]
    kinds = [(name, part.dtype) for name, part in zip(names, parts, strict=True)]
    whole = np.empty(parts[0].shape, kinds)
    for name, part in zip(names, parts, strict=True):
        whole[name] = part
    return whole


def kept_where(mask: Array, values: Array) -> Array:
    """The values, with empty cells elsewhere."""
    return np.where(mask, values, np.zeros((), values.dtype))


def is_occupied(values: Array) -> Array:
    return np.asarray(values != np.zeros((), values.dtype))


def extremes_of(values: Array) -> tuple[Any, Any]:
    """As Python's own numbers."""
    kind = float if is_real(values) else int
    return kind(values.min()), kind(values.max())


def peak_of(values: Array) -> int:
    """The largest magnitude."""
    return max(map(abs, extremes_of(values))) if values.size else 0


def type_holding(peak: int) -> DType:
    return next((dtype for dtype in MACHINE_TYPES if peak <= maximum_of(dtype)), PYTHON_INTS)


def narrowed(values: Array) -> Array:
    """A copy in the smallest type that holds the values."""
    if names := values.dtype.names:
        return joined(list(map(narrowed, parts_of(values))), names)
    return values.astype(float if is_real(values) else type_holding(peak_of(values)))


def widened(values: Array, headroom: int = 1) -> Array:
    """A copy in int64, or in Python ints if `headroom` times the peak would not fit."""
    if names := values.dtype.names:
        return joined(list(map(widened, parts_of(values))), names)
    if is_real(values):
        return values.astype(float)
    if values.dtype != PYTHON_INTS and values.itemsize < 4:
        return values.astype(np.int64)
    lowest, highest = int(values.min(initial=0)), int(values.max(initial=0))
    if headroom > 1:  # there will be arithmetic, which may change a sign
        highest = max(highest, -lowest)
    fits = lowest >= -(2**63) and highest * headroom < 2**63
    return values.astype(np.int64 if fits else object)


def wrapped(values: Array, dtype: DType) -> Array:
    """Only as many low bits of each value as the type has."""
    if values.dtype == PYTHON_INTS and dtype != PYTHON_INTS:
        values = (values & (2**64 - 1)).astype(np.uint64)
    return values.astype(dtype, copy=False)


def may_have_wrapped(low_bits: Array) -> bool:
    """If not, the differences between these values are the true ones, as they stand."""
    return int(low_bits.max()) - int(low_bits.min()) > maximum_of(low_bits.dtype)


def exact_array(numbers: Any) -> Array:
    """Python ints as an array. Left to itself, NumPy would turn 2**63 into a float."""
    return widened(np.array(numbers, dtype=object))


def exact_plus(values: Array, others: Array, times: int = 1) -> Array:
    """`values + others * times`, in a type that holds it."""
    dtype = type_holding(peak_of(values) + max(peak_of(others), 1) * max(abs(times), 1))
    total = others.astype(dtype)
    if times != 1:
        total *= times
    total += values.astype(dtype, copy=False)
    return total


def exact_sum(values: Array) -> Any:
    if is_real(values):
        with np.errstate(over="ignore"):
            return float(values.sum())
    fits = peak_of(values) * values.size < 2**63
    return int(values.sum(dtype=np.int64 if fits else object))


def cell_bytes(dtype: DType, peak: int) -> int:
    return dtype.itemsize + (sys.getsizeof(peak) if dtype == PYTHON_INTS else 0)


def stored_bytes(values: Array) -> int:
    peaks = ((part, peak_of(part) if part.dtype == PYTHON_INTS else 0) for part in parts_of(values))
    return sum(part.size * cell_bytes(part.dtype, peak) for part, peak in peaks)


def require_memory(needed: int, limit: int | None, what: str) -> None:
    """Call this before the allocation. Work for no run has a fixed limit, and passes None."""
    most = MEMORY_LIMIT if limit is None else limit
    if needed <= most:
        return
    amount = f"about {divide_up(needed, 10**6):,} MB" if needed < 10**18 else "far too much memory"
    problem = f"{what} would need {amount}, and the memory limit is {most / 1e6:,g} MB."
    if limit is None or needed > _MOST_WORTH_SUGGESTING:
        raise MemoryLimitError(f"{problem} Choose something smaller.")
    enough = Setting("memory_limit", divide_up(2 * needed, 10**8) * 10**8)  # with room to grow
    raise MemoryLimitError(f"{problem} Choose something smaller, or raise the limit.", enough)


def aligned_zeros(size: int, dtype: DType) -> Array:
    """Keeps each vector within one cache line."""
    buffer = np.zeros(size + _ALIGNMENT, dtype)
    skip = -buffer.ctypes.data % _ALIGNMENT // dtype.itemsize
    return buffer[skip : skip + size]


def raised(values: Array, amount: int) -> Array:
    """Exactly. With no amount it is the same array."""
    if not amount:
        return values
    higher: Array = values.astype(type_holding(peak_of(values) + abs(amount))) + amount
    return higher
