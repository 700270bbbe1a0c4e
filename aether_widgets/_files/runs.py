"""Saved runs: a zip of one JSON header and raw integers. Nothing in it is ever executed."""

import json
import zipfile
import zlib
from typing import Any

import numpy as np

from aether_widgets._engine import packing
from aether_widgets._engine.integers import MEMORY_LIMIT, require_memory
from aether_widgets._engine.run import CACHE_BYTES, Run
from aether_widgets._engine.timeline import FOREVER
from aether_widgets._errors import InputError
from aether_widgets._files.disk import FilePath, as_path, replacing
from aether_widgets._numbers import describe, whole, wholes
from aether_widgets._rules import BUILT_IN
from aether_widgets._rules.rule import RuleFunction

FORMAT = "aether-widgets run"
VERSION = 1
_HEADER = "run.json"
_HEADER_BYTES = 100_000
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    KeyError,
    TypeError,
    ValueError,
    OverflowError,
    RuntimeError,  # also deep JSON, encryption and unknown compression
)


class _Refusal(Exception):
    """The file is whole, and yet cannot be opened as asked."""


def save(run: Run, path: FilePath) -> None:
    timeline = run._timeline
    # Read before `reached`, which another thread may move: a known end is never beyond it.
    final_step, cycle, reached = timeline.final_step, timeline.cycle, run.reached
    seed = np.array(run.seed, object) if isinstance(run.seed, int) else run.seed
    size, data = packing.pack_integers(seed)
    members, grids = {"seed": data}, []
    # A first and a last move let `load` notice that it was handed some other function as the rule.
    steps = {1, reached - 1, reached} if timeline.rule.function else {reached}
    for step in sorted(step for step in steps if 0 < step <= reached):
        entry, members[f"step-{step}"] = packing.pack(timeline.cells_at(step))
        grids.append({"step": step, **entry})
    header = {
        "format": FORMAT,
        "version": VERSION,
        "rule": timeline.rule.name,
        "custom": timeline.rule.function is not None,
        "dims": run.dims,
        "edges": run.edges,
        "shape": run.shape,
        "seed": {"shape": seed.shape, "bytes": size},
        "grids": grids,
        "final_step": final_step,
        "cycle": cycle,
    }
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        for name, content in {_HEADER: json.dumps(header, indent=1).encode(), **members}.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)


def load(
    path: FilePath,
    rule: RuleFunction | None = None,
    *,
    memory_limit: int = MEMORY_LIMIT,
    cache_bytes: int = CACHE_BYTES,
) -> Run:
    """Opens a file written by `Run.save`. If the run had your own rule, pass that as `rule`."""
    source = as_path(path)
    limits = {
        "memory_limit": whole(memory_limit, "memory_limit", 1),
        "cache_bytes": whole(cache_bytes, "cache_bytes", 0),
    }
    try:
        file = source.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    with file:
        try:
            if file.read(2) != b"PK":
                raise _Refusal("is not a saved run")
            with zipfile.ZipFile(file) as archive:
                return _read(archive, rule, limits)
        except _Refusal as refusal:
            raise InputError(f"{source.name} {refusal}.") from None
        except _DAMAGE as error:
            detail = (
                f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
            )
            raise InputError(f"{source.name} is cut short or damaged ({detail}).") from None


def _read(archive: zipfile.ZipFile, rule: RuleFunction | None, limits: dict[str, Any]) -> Run:
    header, limit = _read_header(archive), limits["memory_limit"]
    if header["custom"] and not callable(rule):
        raise _Refusal(
            f"was made with a custom rule named {describe(header['rule'])}. "
            "Pass that function: load(path, rule=...)"
        )
    if not header["custom"] and rule is not None:
        raise _Refusal(f"uses the built-in rule {describe(header['rule'])}, so pass no rule")
    if not header["custom"] and header["rule"] not in BUILT_IN:
        raise _Refusal(f"needs a rule {describe(header['rule'])}. Upgrade aether-widgets")
    require_memory(sum(info.file_size for info in archive.infolist()), limit, "This file")

    seed = packing.unpack_array(header["seed"], _member(archive, "seed"), limit)
    world = {name: header[name] for name in ("dims", "edges", "shape")}
    run = Run(rule or header["rule"], seed, **world, **limits)
    timeline = run._timeline
    for entry in header["grids"]:
        step = whole(entry["step"], "step", run.reached + 1, FOREVER)
        cells = packing.unpack(entry, _member(archive, f"step-{step}"), timeline.start, limit)
        if cells.total != timeline.start.total:
            raise InputError("the total is not conserved")
        if rule and step == run.reached + 1 and cells.count_differences(timeline.cells_at(step)):
            raise _Refusal(f"was made with another rule than this one: {describe(header['rule'])}")
        timeline.checkpoints.keep(step, cells)
    if header["final_step"] is not None:
        timeline.final_step = whole(header["final_step"], "final_step", run.reached, run.reached)
    elif header["cycle"] is not None:
        start, period = wholes(header["cycle"], "cycle", 2, 0, run.reached)
        timeline.cycle = start, whole(period, "period", 2)
    return run


def _read_header(archive: zipfile.ZipFile) -> dict[str, Any]:
    if _HEADER not in archive.namelist() or archive.getinfo(_HEADER).file_size > _HEADER_BYTES:
        raise _Refusal("is not a saved run")
    header = json.loads(_member(archive, _HEADER))
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise _Refusal("is not a saved run")
    if whole(header["version"], "version", 1) > VERSION:
        raise _Refusal(
            f"has the newer format version {describe(header['version'])}, and this installation "
            f"reads up to {VERSION}. Upgrade aether-widgets"
        )
    return header


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    info = archive.getinfo(name)
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("it uses an unknown compression")
    with archive.open(info) as member:
        return member.read(info.file_size + 1)  # never inflates more than the size declared
