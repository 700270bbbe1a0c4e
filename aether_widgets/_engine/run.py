"""A rule and a seed, and every step that follows from them."""

import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, overload

from numpy.typing import ArrayLike

from aether_widgets._engine.cells import Point
from aether_widgets._engine.grid import Grid
from aether_widgets._engine.integers import MEMORY_LIMIT, Array
from aether_widgets._engine.starts import read_seed, start_cells
from aether_widgets._engine.timeline import FOREVER, Timeline
from aether_widgets._errors import CycleError, InputError, StepLimitError
from aether_widgets._numbers import brief, digits, whole
from aether_widgets._rules import find_rule
from aether_widgets._rules.rule import RuleLike

if TYPE_CHECKING:
    from aether_widgets._files.tables import Table
    from aether_widgets._teaching.explanation import Explanation

# JupyterHub and Binder say how much memory a user can count on.
_GUARANTEED = os.environ.get("MEM_GUARANTEE", "")
CACHE_BYTES = min(128_000_000, int(_GUARANTEED) // 10) if _GUARANTEED.isdecimal() else 128_000_000


class Run:
    """Computes steps when they are asked for: `run[3]`, `run[2:5]`, `for grid in run`.

    `rule` is "aether", "spread", "sandpile" or a function `rule(value, neighbours)`. `seed` is
    the value at the origin, or an integer array. The grid is infinite, in `dims` dimensions (2
    unless the seed says otherwise). With `edges="wrap"` or `"wall"` it is finite: the array
    itself, or of the given `shape`. `memory_limit` bounds the bytes for computing one step, and
    `cache_bytes` those for the steps that are kept.
    """

    def __init__(
        self,
        rule: RuleLike,
        seed: ArrayLike,
        dims: int | None = None,
        *,
        edges: str | None = None,
        shape: Point | None = None,
        memory_limit: int = MEMORY_LIMIT,
        cache_bytes: int = CACHE_BYTES,
    ) -> None:
        found = find_rule(rule)
        memory_limit = whole(memory_limit, "memory_limit", 1)
        self._cache_bytes = whole(cache_bytes, "cache_bytes", 0)
        self._seed = read_seed(seed._centred() if isinstance(seed, Grid) else seed, memory_limit)
        if dims == 1 and not isinstance(self._seed, int) and self._seed.shape[:-1] == (1,):
            self._seed = self._seed[0]  # a text file cannot tell a 1D grid from a single row
        symmetric = found.array_form is not None
        start = start_cells(self._seed, dims, edges, shape, symmetric, memory_limit)
        self._timeline = Timeline(found, start, memory_limit, self._cache_bytes)

    @property
    def rule(self) -> RuleLike:
        return self._timeline.rule.as_given

    @property
    def seed(self) -> int | Array:
        return self._seed

    @property
    def dims(self) -> int:
        return self._timeline.start.dims

    @property
    def edges(self) -> str | None:
        return self._timeline.start.edges

    @property
    def shape(self) -> Point | None:
        """The shape of a finite grid."""
        return self._timeline.start.bounds[1] if self.edges else None

    @property
    def reached(self) -> int:
        """The furthest step computed so far."""
        return self._timeline.checkpoints.furthest

    @property
    def memory_limit(self) -> int:
        """Raise it to carry on after a `MemoryLimitError`."""
        return self._timeline.memory_limit

    @memory_limit.setter
    def memory_limit(self, limit: int) -> None:
        self._timeline.set_memory_limit(whole(limit, "memory_limit", 1))

    def final(self, max_steps: int | None = None) -> Grid:
        """The first grid that the next step leaves unchanged.

        Raises `CycleError` if the run repeats instead, and `StepLimitError` if it is still
        changing after `max_steps`.
        """
        limit = FOREVER if max_steps is None else whole(max_steps, "max_steps", 0)
        timeline = self._timeline
        timeline.cells_at(limit + 1)
        if timeline.cycle:
            raise CycleError(*timeline.cycle)
        if timeline.final_step is None or timeline.final_step > limit:
            raise StepLimitError(f"This run is still changing after {brief(limit)} steps.")
        return self[timeline.final_step]

    def explain(self, step: int, cell: int | Point) -> "Explanation":
        """How the cell at these offsets gets from `step` to `step + 1`."""
        from aether_widgets._teaching.explanation import explain

        return explain(self[whole(step, "step")], cell)

    def measure(self, steps: Iterable[int] | None = None) -> "Table":
        """The total, peak, width and number of cells changed, at `steps` or at every step."""
        from aether_widgets._teaching.measurements import measure

        return measure(self, steps)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file from which `load` carries on at the furthest step computed."""
        from aether_widgets._files.runs import save

        save(self, path)

    @overload
    def __getitem__(self, step: int) -> Grid: ...
    @overload
    def __getitem__(self, step: slice) -> Sequence[Grid]: ...
    def __getitem__(self, step: int | slice) -> Grid | Sequence[Grid]:
        if isinstance(step, slice):
            return _Grids(self, self._range(step))
        step = whole(step, "A step")
        if step < 0:
            count = self.final().step + 1
            if step < -count:
                raise IndexError(f"This run has only {count:,} grids, so no step {brief(step)}.")
            step += count
        return Grid(self._timeline, step, self._timeline.cells_at(step))

    def __iter__(self) -> Iterator[Grid]:
        """From step 0 to the final step."""
        timeline = self._timeline
        for step in itertools.count():
            grid = self[step]
            if timeline.final_step is not None and step > timeline.final_step:
                return
            if timeline.cycle and step >= sum(timeline.cycle):
                raise CycleError(*timeline.cycle)
            yield grid

    def __repr__(self) -> str:
        finite = f", edges={self.edges!r}, shape={self.shape}" if self.edges else ""
        return f"Run({self._timeline.rule.name!r}, {self._seed_text()}, dims={self.dims}{finite})"

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the recipe, and computes the steps that it needs."""
        return _rebuild, (self._arguments(),)

    def _seed_text(self) -> str:
        return digits(self._seed) if isinstance(self._seed, int) else f"<array {self._seed.shape}>"

    def _arguments(self) -> dict[str, Any]:
        names = ("rule", "seed", "dims", "edges", "shape", "memory_limit")
        return {name: getattr(self, name) for name in names} | {"cache_bytes": self._cache_bytes}

    def _range(self, steps: slice) -> range:
        start, stop, stride = (
            None if part is None else whole(part, "Each part of a slice")
            for part in (steps.start, steps.stop, steps.step)
        )
        if stride == 0:
            raise InputError("The stride of a slice cannot be 0.")
        last = start if stride and stride < 0 else stop
        if last is None or min(start or 0, stop or 0) < 0:
            end = self.final().step + 1
            start, stop = (n if n is None or n >= 0 else max(n + end, 0) for n in (start, stop))
        return range(end if last is None else max(start or 0, stop or 0) + 1)[start:stop:stride]


def _rebuild(arguments: dict[str, Any]) -> Run:
    return Run(**arguments)


class _Grids(Sequence[Grid]):
    """A slice of a run. It holds no grids, so it may be as long as the run."""

    def __init__(self, run: Run, steps: range) -> None:
        self._run, self._steps = run, steps

    def __len__(self) -> int:
        return len(self._steps)

    def __getitem__(self, index: Any) -> Any:
        chosen = self._steps[index]
        return _Grids(self._run, chosen) if isinstance(chosen, range) else self._run[chosen]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __repr__(self) -> str:
        return f"<the grids of {self._run!r} at steps {self._steps}>"
