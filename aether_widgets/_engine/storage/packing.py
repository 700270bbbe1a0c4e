"""Cells as plain data, for files. `docs/formats.md` describes the result."""

import io
import math
from typing import Any

import numpy as np

from aether_widgets._base.arguments import as_integer, as_integers
from aether_widgets._base.errors import InputError
from aether_widgets._engine.storage.box import Box
from aether_widgets._engine.storage.cells import MAX_DIMS, Cells
from aether_widgets._engine.storage.integers import (
    MACHINE_TYPES,
    PYTHON_INTS,
    Array,
    is_real,
    joined,
    narrowed,
    parts_of,
    peak_of,
    require_memory,
    stored_bytes,
    type_holding,
)
from aether_widgets._engine.storage.wedge import Wedge

_LENGTH, _REAL = np.dtype("<i4"), np.dtype("<f8")
_VARIOUS = 0  # in place of the bytes for each value
_OBJECT_BYTES = 44
_SAVING = "Opening this run again"
_FURTHEST_OFFSET = 2**31


def pack_cells(cells: Cells, memory_limit: int) -> tuple[dict[str, Any], bytes]:
    """Refuses what `unpack_cells` would refuse under the same limit."""
    if not isinstance(cells, Wedge):
        entry, data = pack_array(cells.values, memory_limit)
        return {"kind": "box", "corner": cells.bounds[0], **entry}, data
    used = cells.used_lengths()
    used[0] = max(used[0], 1)
    used = used[: np.flatnonzero(used)[-1] + 1]
    entry, data = pack_array(cells.values_up_to(used), memory_limit)
    data = used.astype(_LENGTH).tobytes() + data
    require_memory(len(data), memory_limit, _SAVING)
    return {"kind": "wedge", "rows": len(used), "bytes": entry["bytes"]}, data


def unpack_cells(entry: dict[str, Any], data: bytes, like: Cells, memory_limit: int) -> Cells:
    """Cells of the same kind, dimension and edges as `like`."""
    dims = like.dims
    if entry["kind"] != ("wedge" if isinstance(like, Wedge) else "box"):
        raise InputError("a grid is stored in a form that does not suit the run")
    if entry["kind"] == "wedge":
        rows = as_integer(
            entry["rows"], "rows", 1, 1 if dims == 1 else len(data) // _LENGTH.itemsize
        )
        lengths = np.frombuffer(data, _LENGTH, rows).astype(np.int32)
        values = unpack_integers(data[lengths.nbytes :], entry["bytes"], memory_limit)
        if lengths[0] < 1 or lengths.min() < 0 or lengths.sum(dtype=np.int64) != values.size:
            raise InputError("the rows of a grid do not match its cells")
        return Wedge(dims, lengths, values)
    corner = as_integers(entry["corner"], "corner", dims, -_FURTHEST_OFFSET, _FURTHEST_OFFSET)
    box = Box(unpack_array(entry, data, memory_limit), corner, like.edges)
    if box.dims != dims or (like.edges and box.bounds != like.bounds):
        raise InputError("a grid has the wrong shape")
    return box


def pack_array(values: Array, memory_limit: int) -> tuple[dict[str, Any], bytes]:
    require_memory(_bytes_in_memory(values), memory_limit, _SAVING)
    entry, data = pack_values(values)
    return {"shape": values.shape, **entry}, data


def pack_values(values: Array) -> tuple[dict[str, Any], bytes]:
    if names := values.dtype.names:
        packed = dict(zip(names, map(pack_values, parts_of(values)), strict=True))
        fields = {name: entry | {"length": len(data)} for name, (entry, data) in packed.items()}
        return {"fields": fields}, b"".join(data for _, data in packed.values())
    if is_real(values):
        return {"real": True}, values.astype(_REAL).tobytes()
    size, data = _pack_integers(values)
    return {"bytes": size}, data


def _pack_integers(values: Array) -> tuple[int, bytes]:
    """The bytes for each value, and the values in little-endian two's complement.

    Beyond 64 bits each value has a length of its own, so that one giant does not widen them all.
    """
    values = narrowed(values)
    if values.dtype != PYTHON_INTS:
        return values.itemsize, values.astype(values.dtype.newbyteorder("<")).tobytes()
    lengths = _lengths_of(values)
    data = bytearray(values.size.to_bytes(_LENGTH.itemsize, "little") + lengths.tobytes())
    for value, length in zip(values.flat, lengths.tolist(), strict=True):
        data += value.to_bytes(length, "little", signed=True)
    return _VARIOUS, bytes(data)


def unpack_array(entry: dict[str, Any], data: bytes, memory_limit: int) -> Array:
    shape = as_integers(entry["shape"], "shape", lowest=1)
    values = _unpack_values(entry, data, memory_limit)
    if len(shape) > MAX_DIMS or math.prod(shape) != values.size:
        raise InputError("the shape of a grid does not match its cells")
    return values.reshape(shape)


def _unpack_values(entry: dict[str, Any], data: bytes, memory_limit: int) -> Array:
    if "fields" in entry:
        stream, fields = io.BytesIO(data), dict(entry["fields"])
        parts = [
            _unpack_values(each, stream.read(as_integer(each["length"], "length", 0)), memory_limit)
            for each in fields.values()
        ]
        if len({part.size for part in parts}) != 1 or any(part.dtype.names for part in parts):
            raise InputError("the fields of a grid do not match")
        return joined(parts, list(fields))
    if entry.get("real"):
        return np.frombuffer(data, _REAL).astype(float)
    return unpack_integers(data, entry["bytes"], memory_limit)


def unpack_integers(data: bytes, size: Any, memory_limit: int) -> Array:
    size = as_integer(size, "bytes", _VARIOUS)
    if size == _VARIOUS:
        count = int.from_bytes(data[: _LENGTH.itemsize], "little")
        lengths = np.frombuffer(data, _LENGTH, count, _LENGTH.itemsize)
        return _python_integers(data[_LENGTH.itemsize + lengths.nbytes :], lengths, memory_limit)
    if len(data) % size:
        raise InputError("a grid ends in the middle of a number")
    for dtype in MACHINE_TYPES:
        if dtype.itemsize == size:
            return np.frombuffer(data, dtype.newbyteorder("<")).astype(dtype)
    return _python_integers(data, np.broadcast_to(np.int64(size), len(data) // size), memory_limit)


def _python_integers(data: bytes, lengths: Array, memory_limit: int) -> Array:
    if lengths.min(initial=1) < 1 or lengths.sum(dtype=np.int64) != len(data):
        raise InputError("a grid ends in the middle of a number")
    require_memory(_bytes_as_objects(lengths), memory_limit, "A grid in this file")
    stream = io.BytesIO(data)
    numbers = (int.from_bytes(stream.read(length), "little", signed=True) for length in lengths)
    return narrowed(np.fromiter(numbers, object, len(lengths)))


def _lengths_of(values: Array) -> Array:
    return np.fromiter((value.bit_length() // 8 + 1 for value in values.flat), _LENGTH, values.size)


def _bytes_in_memory(values: Array) -> int:
    """Once they have been unpacked."""
    if values.dtype.names or is_real(values):
        return stored_bytes(values)
    dtype = type_holding(peak_of(values))
    if dtype != PYTHON_INTS:
        return values.size * dtype.itemsize
    return _bytes_as_objects(_lengths_of(values.astype(object, copy=False)))


def _bytes_as_objects(lengths: Array) -> int:
    return int(lengths.sum(dtype=np.int64)) + len(lengths) * _OBJECT_BYTES
