"""Saves a run: a zip of JSON and raw integers."""

import json
import zipfile
from collections.abc import Iterable
from typing import Any

import numpy as np

from aether_widgets._base.work import Progress, Work
from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._engine.storage.cells import Cells
from aether_widgets._engine.storage.packing import pack_array, pack_cells
from aether_widgets._files.disk import FilePath, replacing
from aether_widgets._files.run_format import (
    FORMAT,
    HEADER,
    HISTORY,
    IS_SET,
    SEED,
    VERSION,
    Bookmark,
    best_source,
    grid_member,
    landmark_steps,
    odometer_member,
    steps_just_before,
    steps_proving,
    steps_to_show,
)

# History fills a file up to the first of these sizes that the file has not passed without it.
# So a small run stays small enough to send by mail.
_FILE_BYTES = (7_900_000, 64_000_000)
_FASTEST = 1
_Entry = dict[str, Any]


def write_run(
    timeline: Timeline,
    path: FilePath,
    bookmark: Bookmark | None = None,
    steps: Iterable[int] = (),
    *,
    may_compute: bool = True,
) -> Work[None]:
    """Saves the furthest step computed, and any earlier `steps` that should open at once.

    Unless it `may_compute`, the steps just before the furthest are saved only if they are at hand.
    """
    setup, limit = timeline.setup, timeline.memory_limit
    # Read before `reached`, which other work may move: a known end is never beyond it.
    if timeline.known_repeat:
        yield from timeline.find_end()
    final_step, cycle, reached = timeline.final_step, timeline.cycle, timeline.reached
    seed = np.array(setup.seed, object if isinstance(setup.seed, int) else None)
    seed_entry, seed_data = pack_array(seed, limit)
    members, grids, mask_entry = {SEED: seed_data}, [], None
    if (is_set := setup.start.seed.is_set) is not None:
        mask_entry, members[IS_SET] = pack_array(is_set.view(np.int8), limit)
    wanted = {reached, *steps, *steps_proving(cycle)}
    if setup.rule.is_custom:  # `load` tries these two moves even if the fingerprint is right
        wanted |= {1, reached - 1}
    at_hand = yield from steps_just_before(timeline, reached, may_compute)
    at_hand |= steps_to_show(timeline, [reached, *([bookmark.step] if bookmark else [])])
    for step in sorted(step for step in {*wanted, *at_hand} if 0 < step <= reached):
        cells = at_hand[step] if step in at_hand else (yield from timeline.seek(step))
        entry, contents = _packed(step, cells, limit)
        grids.append(entry)
        members |= contents
    header = {
        "format": FORMAT,
        "version": VERSION,
        "rule": setup.rule.name,
        "custom": setup.rule.is_custom,
        "fingerprint": setup.rule.own and setup.rule.own.fingerprint,
        "kind": setup.rule.kind,
        "params": setup.rule.params,
        "random_seed": setup.random_seed,
        "background": hex(setup.background),  # JSON's numbers cannot be of any length
        "neighbourhood": setup.chosen_lattice and setup.chosen_lattice.as_argument,
        "dims": setup.dims,
        "edges": setup.edges,
        "shape": setup.shape,
        "seed": seed_entry,
        "set": mask_entry,
        "grids": grids,
        "final_step": final_step,
        "cycle": cycle,
        "shown": bookmark._asdict() if bookmark else None,
    }
    members = {HEADER: _as_json(header), **members}
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        for done, (name, content) in enumerate(members.items()):
            yield Progress("Saving", done, len(members), "part")
            _add(archive, name, content)
        spare = [
            step for step in landmark_steps(timeline, reached) if grid_member(step) not in members
        ]
        history = yield from _add_landmarks(archive, timeline, spare)
        _add(archive, HISTORY, _as_json(history))


def _packed(step: int, cells: Cells, memory_limit: int) -> tuple[_Entry, dict[str, bytes]]:
    """A step's entry, and its members."""
    members = {}
    entry, members[grid_member(step)] = pack_cells(cells, memory_limit)
    if cells.odometer:
        entry["odometer"], members[odometer_member(step)] = pack_cells(cells.odometer, memory_limit)
    return {"step": step, **entry}, members


def _add_landmarks(
    archive: zipfile.ZipFile, timeline: Timeline, steps: list[int]
) -> Work[list[_Entry]]:
    needed = sum(_sizes_in(archive))
    budget = next((size for size in _FILE_BYTES if size > needed), 0)
    history: list[_Entry] = []
    for done, wanted in enumerate(steps):
        yield Progress("Saving history", done, len(steps), "step")
        sizes = _sizes_in(archive)
        if sum(sizes) + max(sizes) * (1 + timeline.has_counted) > budget:
            break
        step, cells = best_source(timeline, wanted).nearest_kept(wanted)
        if step == wanted:  # other work may have dropped it
            entry, contents = _packed(step, cells, timeline.memory_limit)
            for name, content in contents.items():
                _add(archive, name, content)
            history.append(entry)
    return sorted(history, key=lambda entry: entry["step"])


def _sizes_in(archive: zipfile.ZipFile) -> list[int]:
    return [member.compress_size for member in archive.infolist()]


def _add(archive: zipfile.ZipFile, name: str, content: bytes) -> None:
    archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, _FASTEST)


def _as_json(data: Any) -> bytes:
    return json.dumps(data, indent=1).encode()
