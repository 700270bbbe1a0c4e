"""Opens saved runs. Nothing in one is ever executed."""

import json
import math
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, BinaryIO, NamedTuple

from aether_widgets._base.arguments import as_integer, as_integers
from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import describe
from aether_widgets._base.work import Work
from aether_widgets._engine.history.cycles import Cycle
from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._engine.setup import Setup, make_setup, require_suited
from aether_widgets._engine.starts import Seed
from aether_widgets._engine.storage.cells import Cells
from aether_widgets._engine.storage.integers import Array, is_real, parts_of, require_memory
from aether_widgets._engine.storage.packing import unpack_array, unpack_cells
from aether_widgets._files.run_format import (
    FORMAT,
    HEADER,
    HISTORY,
    IS_SET,
    SEED,
    VERSION,
    Bookmark,
    confirm_cycle,
    confirm_rest,
    grid_member,
    odometer_member,
    steps_proving,
)
from aether_widgets._rules.catalogue import find_rule, rule_named
from aether_widgets._rules.custom import next_state, whole_grid
from aether_widgets._rules.parameters import Parameter, as_number
from aether_widgets._rules.rule import Rule, RuleLike, SharingRule
from aether_widgets._rules.whole_grid import WholeGridRule

_HEADER_BYTES = 1_000_000
_FIRST_NAME_BYTES = 64  # a zip names its first member within these
_LAST_STEP, _LONGEST_PERIOD = 2**62, 2**40
_Entry = dict[str, Any]
# What each version added to the header, with the values that hold for older files
_ADDED_IN: dict[int, _Entry] = {
    2: {"kind": SharingRule.kind, "shown": None},
    3: {"params": {}, "random_seed": 0, "background": "0x0"},
    4: {"set": None},
    5: {"neighbourhood": None},
}
_CLOSE = 1e-9  # of the largest number in a grid
_ROUNDING = "If the model is chaotic, so must the version of Python, for the sake of its rounding"
_HOW_TO_PASS = {SharingRule.kind: "as it is", WholeGridRule.kind: "as aw.whole_grid(your_function)"}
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


class Refusal(Exception):
    """The file is whole, and yet cannot be opened as asked."""


class SavedRun(NamedTuple):
    """A run that can be carried on."""

    timeline: Timeline
    bookmark: Bookmark | None


class RunSummary(NamedTuple):
    """What a file says that it holds."""

    version: int
    setup: Setup
    steps: list[int]  # ascending, from 0
    cells: Cells  # at the last of those
    final_step: int | None
    cycle: Cycle | None
    bookmark: Bookmark | None


def is_saved_run(data: bytes) -> bool:
    """Whether the bytes begin as a saved run does. They may still be damaged."""
    return data.startswith(b"PK") and HEADER.encode() in data[:_FIRST_NAME_BYTES]


def read_run(
    file: BinaryIO,
    name: str,
    own_rule_named: Callable[[str | None], RuleLike | None],
    memory_limit: int,
    cache_bytes: int,
) -> Work[SavedRun]:
    """`own_rule_named` gets the name of the file's custom rule, or None for a built-in one.

    It returns the user's rule, or None, or raises `Refusal`.
    """
    with _opened(file, name, memory_limit) as archive:
        rule = find_rule(own_rule_named(archive.custom_rule) or archive.built_in_rule())
        if archive.kind != rule.kind:
            wrapped = _HOW_TO_PASS.get(archive.kind, "as aw.next_state(your_function)")
            raise Refusal(
                f"was made with a {describe(archive.kind)} rule. Pass your function {wrapped}"
            )
        timeline = Timeline(archive.setup(archive.tuned(rule)), memory_limit, cache_bytes)
        is_its_own_rule = not rule.own or archive.fingerprint == rule.own.fingerprint
        yield from (_read_steps if is_its_own_rule else _recompute_steps)(archive, timeline)
        return SavedRun(timeline, archive.bookmark())


def read_contents(file: BinaryIO, name: str, memory_limit: int) -> RunSummary:
    """Computes nothing, and so does not need a user's own rule."""
    with _opened(file, name, memory_limit) as archive:
        if archive.custom_rule is None:
            setup = archive.setup(archive.tuned(find_rule(archive.built_in_rule())))
        else:
            setup = archive.setup(archive.stand_in_rule())
        grids = archive.entries()
        stored = archive.cells(grids[max(grids)], setup) if grids else setup.first_cells
        cells = setup.true_cells(stored)
        steps = sorted({0, *grids, *archive.history()})
        return RunSummary(archive.version, setup, steps, cells, *archive.end(), archive.bookmark())


def _read_steps(archive: "_Archive", timeline: Timeline) -> Work[None]:
    setup, (final_step, cycle) = timeline.setup, archive.end()
    proof: dict[int, Cells] = {}
    for step, entry in archive.entries().items():
        cells = archive.cells(entry, setup)
        if setup.rule.is_custom and step == timeline.reached + 1:  # it may read a file, say
            yield from _computed_alike(archive, timeline, step, cells)
        timeline.remember(step, cells)
        timeline.add_landmark(step, cells)  # recent steps have little room, and soon give way
        if step in steps_proving(cycle):
            proof[step] = cells
        yield None
    for step, entry in archive.history().items():
        timeline.add_landmark(step, archive.cells(entry, setup))
        yield None
    if final_step is not None:
        yield from confirm_rest(timeline)
    if cycle:
        yield from confirm_cycle(timeline, cycle, proof)


def _recompute_steps(archive: "_Archive", timeline: Timeline) -> Work[None]:
    """For a function that may not be the file's. The run takes nothing from the file on trust."""
    final_step, cycle = archive.end()
    for step, entry in sorted((archive.history() | archive.entries()).items()):
        saved = archive.cells(entry, timeline.setup)
        cells = yield from _computed_alike(archive, timeline, step, saved)
        timeline.remember(step, cells)
        timeline.add_landmark(step, cells)
    if timeline.setup.rule.states.has_reals:
        return  # where such a run ends depends on its last digits
    if final_step is not None:
        yield from timeline.seek(final_step + 1)
        if timeline.final_step != final_step:
            raise archive.of_another_rule()
    if cycle:
        yield from confirm_cycle(timeline, cycle, {})


def _computed_alike(
    archive: "_Archive", timeline: Timeline, step: int, saved: Cells
) -> Work[Cells]:
    computed = yield from timeline.seek(step)
    if not timeline.setup.rule.states.has_reals:
        if saved.count_differences(computed) or timeline.rests_at(step - 1):
            raise archive.of_another_rule()
    elif not all(map(_are_close, parts_of(saved.values), parts_of(computed.values))):
        raise Refusal(f"{archive.of_another_rule()}. {_ROUNDING}")
    return computed


def _are_close(saved: Array, computed: Array) -> bool:
    """Versions of Python differ in the last digit of `sum`, and systems in that of `math.exp`."""
    slack = _CLOSE * abs(saved).max() if is_real(saved) else 0
    return bool((abs(saved - computed) <= slack).all() if slack else (saved == computed).all())


@contextmanager
def _opened(file: BinaryIO, name: str, memory_limit: int) -> Iterator["_Archive"]:
    """Whatever goes wrong while it is open is put down to the file."""
    try:
        if file.read(2) != b"PK":
            raise Refusal("is not a saved run")
        with zipfile.ZipFile(file) as members:
            yield _Archive(members, memory_limit)
    except Refusal as refusal:
        raise InputError(f"{name} {refusal}.") from None
    except _DAMAGE as error:
        detail = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"{name} is cut short or damaged ({detail}).") from None


class _Archive:
    """The parts of a file of any version, each checked as it is read."""

    def __init__(self, members: zipfile.ZipFile, memory_limit: int) -> None:
        self._members, self._memory_limit = members, memory_limit
        header = self._json(HEADER) if HEADER in members.namelist() else None
        if not isinstance(header, dict) or header.get("format") != FORMAT:
            raise Refusal("is not a saved run")
        self.version = as_integer(header["version"], "version", 1)
        if self.version > VERSION:
            raise Refusal(
                f"has the newer format version {describe(self.version)}, and this installation "
                f"reads up to {VERSION}. Upgrade aether-widgets"
            )
        self._header: _Entry = header
        for later in range(self.version + 1, VERSION + 1):
            self._header |= _ADDED_IN[later]
        self.kind, self.fingerprint = self._header["kind"], header.get("fingerprint")
        self.params = {
            name: value if isinstance(value, bool | str) else as_number(value, name)
            for name, value in dict(self._header["params"]).items()
        }
        self.custom_rule = str(header["rule"]) if header["custom"] else None

    def built_in_rule(self) -> str:
        name = str(self._header["rule"])
        if not rule_named(name):
            raise Refusal(f"needs a rule {describe(name)}. Upgrade aether-widgets")
        return name

    def tuned(self, rule: Rule) -> Rule:
        """Gives the rule the values of the file's parameters."""
        if not set(self.params) <= set(rule.params):
            raise Refusal(
                f"was made with a rule that has the parameters {describe(list(self.params))}"
            )
        return rule.with_params(self.params)

    def stand_in_rule(self) -> Rule:
        """A rule with the name and the parameters of the file's own, for describing the run."""
        seed = self._seed()
        kinds = [float if is_real(part) else int for part in parts_of(seed)]
        holds: _Entry = {"states": kinds[0]}
        if seed.dtype.names:
            holds = {"fields": dict(zip(seed.dtype.names, kinds, strict=True))}
        is_finite_model = self.kind != SharingRule.kind and self._header["edges"]
        model = whole_grid if self.kind == WholeGridRule.kind else next_state
        idle = find_rule(model(_gives_nothing, **holds) if is_finite_model else _gives_nothing)
        unknown = tuple(Parameter(name, math.nan, value) for name, value in self.params.items())
        name = str(self.custom_rule)
        return replace(idle, name=name, title=f"Your rule {name}", parameters=unknown)

    def of_another_rule(self) -> Refusal:
        return Refusal(
            f"was made with another rule than this one: {describe(self.custom_rule)}. The "
            "function, its neighbourhood and its states must be as they were"
        )

    def setup(self, rule: RuleLike) -> Setup:
        header, limit = self._header, self._memory_limit
        seed: Any = self._seed()
        if header["set"] is not None:
            is_set = unpack_array(header["set"], self._member(IS_SET, limit), limit) != 0
            seed = Seed.of_parts(seed, is_set.reshape(seed.shape), is_pattern=True)
        space = header["dims"], header["edges"], header["shape"]
        background = int(header["background"], 16)
        tuning = None, header["random_seed"], background, header["neighbourhood"]
        return make_setup(rule, seed, *space, limit, *tuning)

    def _seed(self) -> Array:
        limit = self._memory_limit
        return unpack_array(self._header["seed"], self._member(SEED, limit), limit)

    def entries(self) -> dict[int, _Entry]:
        return _by_step(self._header["grids"], _LAST_STEP)

    def history(self) -> dict[int, _Entry]:
        has_history = HISTORY in self._members.namelist()
        return _by_step(self._json(HISTORY), self._last_step()) if has_history else {}

    def cells(self, entry: _Entry, setup: Setup) -> Cells:
        cells = self._unpacked(entry, grid_member(entry["step"]), setup)
        require_suited(cells, setup.rule)
        is_conserved = setup.conserves_total and self.kind == SharingRule.kind
        if is_conserved and cells.total != setup.first_cells.total:
            raise InputError("the total is not conserved")
        if "odometer" not in entry:
            return cells
        odometer = self._unpacked(entry["odometer"], odometer_member(entry["step"]), setup)
        return cells.with_odometer(odometer)

    def end(self) -> tuple[int | None, Cycle | None]:
        final_step, cycle = self._header["final_step"], self._header["cycle"]
        last = self._last_step()
        if final_step is not None and cycle is not None:
            raise InputError("it names both a final step and a cycle")
        if final_step is not None:
            return as_integer(final_step, "final_step", last, last), None
        if cycle is None:
            return None, None
        start, period = as_integers(cycle, "cycle", 2, 0, last)
        longest = min(last - start, _LONGEST_PERIOD)
        return None, Cycle(start, as_integer(period, "period", 2, longest))

    def bookmark(self) -> Bookmark | None:
        shown = self._header["shown"]
        if shown is None:
            return None
        return Bookmark(as_integer(shown["step"], "step", 0, _LAST_STEP), dict(shown["view"]))

    def _last_step(self) -> int:
        return max(self.entries(), default=0)

    def _unpacked(self, entry: _Entry, name: str, setup: Setup) -> Cells:
        limit = self._memory_limit
        return unpack_cells(entry, self._member(name, limit), setup.first_cells, limit)

    def _json(self, name: str) -> Any:
        if self._members.getinfo(name).file_size > _HEADER_BYTES:
            raise Refusal("is not a saved run")
        return json.loads(self._member(name, _HEADER_BYTES))

    def _member(self, name: str, limit: int) -> bytes:
        info = self._members.getinfo(name)
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("it uses an unknown compression")
        require_memory(info.file_size, limit, "A grid in this file")
        with self._members.open(info) as member:
            return member.read(info.file_size + 1)  # never inflates more than the size declared


def _gives_nothing(value: int, neighbours: list[int]) -> list[int]:
    """Takes every start, and has its grids stored whole, as a user's rule does."""
    return [0] * len(neighbours)


def _by_step(entries: list[_Entry], last: int) -> dict[int, _Entry]:
    found: dict[int, _Entry] = {}
    for entry in entries:
        found[as_integer(entry["step"], "step", next(reversed(found), 0) + 1, last)] = entry
    return found
