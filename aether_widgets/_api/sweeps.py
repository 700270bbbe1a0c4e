"""Runs many seeds, values of parameters and repeats, and gives a row for each."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from aether_widgets._api.grid import Grid, Measures, SeedLike, as_seed, checked_measures
from aether_widgets._base.arguments import (
    MOST_ENTRIES,
    as_integer,
    as_integers,
    listed,
    require_choice,
)
from aether_widgets._base.errors import AetherError, CycleError, InputError
from aether_widgets._base.numbers import brief, describe
from aether_widgets._base.platform import IN_BROWSER
from aether_widgets._base.work import Progress, Work, finish, reported_as
from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._engine.measurements import named_populations, populations_of, state_columns
from aether_widgets._engine.seed_functions import SeedFunction, parameters_with
from aether_widgets._engine.seeds import is_row
from aether_widgets._engine.setup import make_setup
from aether_widgets._engine.snapshots import snapshot_at
from aether_widgets._engine.starts import EDGES
from aether_widgets._engine.storage.cells import MAX_DIMS, Point
from aether_widgets._engine.storage.integers import MEMORY_LIMIT
from aether_widgets._files.tables import Table, table_of
from aether_widgets._rules.catalogue import find_rule
from aether_widgets._rules.neighbourhood import read_lattice
from aether_widgets._rules.parameters import Parameter, Value, with_values
from aether_widgets._rules.rule import Rule, RuleLike

_ALWAYS = "final_step", "width", "peak"
_OF_A_CYCLE = "cycle_start", "period"
_OWN_COLUMNS = "seed", "random_seed", *_ALWAYS, *_OF_A_CYCLE, "error"
_MET_CHANCE = ""  # a key in a row that is no column
_POLL_SECONDS = 0.1
_Row = dict[str, Any]


class _Trial(NamedTuple):
    """What differs from one row to the next."""

    name: int | str  # what the table calls the seed
    seed: Any
    params: dict[str, Value]
    random_seed: int

    def row(self, error: str = "") -> _Row:
        """Its row, as yet with no results."""
        return {"seed": self.name, **self.params, "random_seed": self.random_seed, "error": error}


def sweep(
    rule: RuleLike,
    seeds: Iterable[SeedLike] | Callable[..., Any],
    dims: int | None = None,
    *,
    params: Mapping[str, Any] | None = None,
    repeats: int | None = None,
    random_seed: int = 0,
    steps: int | Iterable[int] | None = None,
    executor: Executor | None = None,
    max_steps: int | None = None,
    memory_limit: int = MEMORY_LIMIT,
    edges: str | None = None,
    shape: Point | None = None,
    background: int | None = None,
    neighbourhood: str | Iterable[Point] | None = None,
    measures: Measures | None = None,
    errors: str = "raise",
) -> Table:
    """Runs each seed to its end, or for so many `steps`, and measures the last grid.

    If `steps` lists several, each run has a row for each. `params` lists values for the parameters
    of the rule, or of a seed that is a function, and each combination is run `repeats` times. Each
    repeat of each seed has its own random seed, counting up from `random_seed`: `table.means()`
    sums them up. `measures` adds columns: it maps each name to a function of the grid. With
    `errors="record"` a run that fails still gets a row, and the column "error" says why.
    """
    found = find_rule(rule)
    found = found if neighbourhood is None else found.on(read_lattice(neighbourhood))
    named_seeds = _named_seeds(seeds, dims or found.dims)
    makers = [seed for _, seed in named_seeds if isinstance(seed, SeedFunction)]
    parameters = parameters_with(found, next(iter(makers), None))
    by_step = ["step"] if isinstance(steps, Iterable) else []
    require_choice(errors, "errors", ("raise", "record"))
    if steps is not None and max_steps is not None:
        raise InputError("Give steps or max_steps, not both.")
    varied = _listed_values(parameters, found.title, {} if params is None else params)
    first = as_integer(random_seed, "random_seed", 0, 2**63 - 1)
    count = 1 if repeats is None else as_integer(repeats, "repeats", 1)
    as_integer(
        len(named_seeds) * count * math.prod(map(len, varied.values())),
        "The number of runs",
        0,
        MOST_ENTRIES,
    )
    if count > 1 and not (found.may_use_chance or makers):
        raise _alike_repeats(found)
    # All are run once before any is repeated, which shows early whether repeats can differ.
    trials = [
        _Trial(name, seed, dict(zip(varied, values, strict=True)), first + place * count + repeat)
        for repeat in range(count)
        for place, (name, seed) in enumerate(named_seeds)
        for values in itertools.product(*varied.values())
    ]
    named_by_rule = [*varied, *state_columns(found)]
    for name, times in Counter([*_OWN_COLUMNS, *by_step, *named_by_rule]).items():
        if times > 1:
            raise InputError(
                f"The table would have two columns {name!r}. Rename that parameter or state."
            )
    plan = _Plan(
        rule=found,
        dims=dims,
        edges=edges,
        shape=shape,
        background=None if background is None else as_integer(background, "background"),
        memory_limit=as_integer(memory_limit, "memory_limit", 1),
        steps=None if steps is None else _listed_steps(steps),
        max_steps=None if max_steps is None else as_integer(max_steps, "max_steps", 0),
        measures=checked_measures(measures, [*_OWN_COLUMNS, *by_step, *varied]),
        records_errors=errors == "record",
    )
    plan.check(trials)
    runs, different = list[list[_Row]](), len(trials) // count

    def add(rows: list[_Row]) -> None:
        runs.append(rows)
        is_first_round = count > 1 and len(runs) == different
        if is_first_round and not any(_MET_CHANCE in run[-1] or run[-1]["error"] for run in runs):
            raise _alike_repeats(found)

    if executor is None:
        finish(_here(plan, trials, add))
    else:
        finish(_elsewhere(plan, trials, _checked_executor(executor), add))
    rows = [row for place in range(different) for run in runs[place::different] for row in run]
    states = state_columns(found)
    counted = (
        states if edges or any(name in row for row in rows for name in states[:1]) else states[1:]
    )
    columns = [
        "seed",
        *varied,
        *(["random_seed"] if repeats or varied or any(_MET_CHANCE in row for row in rows) else []),
        *by_step,
        *_ALWAYS,
        *(_OF_A_CYCLE if any("period" in row for row in rows) else ()),
        *dict.fromkeys([*counted, *plan.measures]),
        *(["error"] if plan.records_errors else []),
    ]
    table = table_of(columns, [[row.get(name) for name in columns] for row in rows])
    return table._made_by(found.name, settings=["seed", *varied, *by_step])


@dataclass(frozen=True)
class _Plan:
    """What is done with each trial. It can be sent to another process."""

    rule: Rule
    dims: int | None
    edges: str | None
    shape: Point | None
    background: int | None
    memory_limit: int
    steps: list[int] | None
    max_steps: int | None
    measures: Measures
    records_errors: bool

    def check(self, trials: list[_Trial]) -> None:
        """So that what is wrong for every seed fails at once, and not in a worker."""
        require_choice(self.edges, "edges", EDGES)
        if not self.rule.states.is_one_integer:
            return  # no one seed suits every such rule
        grids = (trial.seed for trial in trials if isinstance(trial.seed, Grid))
        edges = self.edges or next((grid._cells.edges for grid in grids), None)
        is_finite = edges or not self.rule.obeys_edges
        has_numbers = any(isinstance(trial.seed, int) for trial in trials)
        # Each array has its own shape.
        shape = self._one_cell() if is_finite and not (self.shape or has_numbers) else self.shape
        varied = trials[0].params if trials else {}
        params = {name: value for name, value in varied.items() if name in self.rule.params}
        make_setup(
            self.rule,
            0,
            self.dims,
            edges,
            shape,
            self.memory_limit,
            params,
            0,
            self.background,
        )

    def rows_for(self, trial: _Trial) -> Work[list[_Row]]:
        name, seed, params, random_seed = trial
        rows = [trial.row()]
        try:
            space = self.dims, self.edges, self.shape, self.memory_limit
            setup = make_setup(
                self.rule, as_seed(seed), *space, params, random_seed, self.background
            )
            timeline = Timeline(setup, self.memory_limit, 0, may_share=False)
            for number, step in enumerate(self.steps or [(yield from self._last_step(timeline))]):
                rows += [trial.row()] * bool(number)
                rows[-1]["step"] = step
                self._measure(Grid((yield from snapshot_at(timeline, step))), timeline, rows[-1])
        except Exception as error:
            if not self.records_errors:
                settings = "".join(f", {key} {value}" for key, value in params.items())
                settings += (
                    f", random_seed {random_seed}"
                    if random_seed and (self.rule.may_use_chance or isinstance(seed, SeedFunction))
                    else ""
                )
                error.add_note(
                    f"The seed was {name if isinstance(name, str) else brief(name)}{settings}."
                )
                raise
            rows[-1]["error"] = _in_one_line(error)
        return rows

    def _measure(self, grid: Grid, timeline: Timeline, row: _Row) -> None:
        setup = timeline.setup
        row |= {"final_step": timeline.final_step, "width": grid.width, "peak": grid.peak}
        row |= zip(_OF_A_CYCLE, timeline.cycle or (), strict=False)
        row |= named_populations(setup, populations_of(setup.rule, grid._cells))
        row |= {_MET_CHANCE: True} if timeline.has_met_chance or setup.has_random_start else {}
        for column, measure in self.measures.items():
            row[column] = measure(grid)

    def _last_step(self, timeline: Timeline) -> Work[int]:
        """Of a run that cycles, the first step of its cycle."""
        try:
            return (yield from timeline.final(self.max_steps))
        except CycleError as cycle:
            return cycle.start

    def _one_cell(self) -> Point:
        dims = self.dims or self.rule.dims or 2
        return (1,) * as_integer(dims, "dims", 1, MAX_DIMS)


def _listed_steps(steps: Any) -> list[int]:
    if not isinstance(steps, Iterable):
        return [as_integer(steps, "steps", 0)]
    if not (found := sorted(set(as_integers(steps, "steps", lowest=0)))):
        raise InputError("steps must list at least one step.")
    return found


def _listed_values(
    parameters: tuple[Parameter, ...], title: str, params: Any
) -> dict[str, list[Value]]:
    """One number stands for a list of one."""
    if not isinstance(params, Mapping):
        raise InputError(f'params must be a dict like {{"p": [0.5, 0.6]}}, not {describe(params)}.')
    found = {}
    for name, given in params.items():
        is_several = isinstance(given, Iterable) and not isinstance(given, str)
        values = listed(given if is_several else [given], f"The values of {name}", MOST_ENTRIES)
        if not values:
            raise InputError(f"params lists no value for {describe(name)}.")
        each = (with_values(parameters, {name: value}, title) for value in values)
        found[name] = [one.value for tuned in each for one in tuned if one.name == name]
    return found


def _named_seeds(seeds: Any, dims: int | None) -> list[tuple[int | str, Any]]:
    if isinstance(seeds, Grid):
        raise InputError("seeds must list the seeds. For one grid, write [grid].")
    if isinstance(seeds, np.ndarray) and seeds.ndim > 1 and dims != seeds.ndim - 1:
        raise InputError(
            "seeds must list the seeds. If this array is one start, write [array]. If it holds "
            "several, write list(array)."
        )
    is_several = isinstance(seeds, Iterable) and not isinstance(seeds, str | Mapping)
    entries: list[tuple[int | str, Any]] = []
    for position, seed in enumerate(
        listed(seeds if is_several else [seeds], "seeds", MOST_ENTRIES)
    ):
        if maker := SeedFunction.of(seed):
            entries.append(
                (maker.name if maker.name.isidentifier() else f"seeds[{position}]", maker)
            )
        elif isinstance(seed, Grid | Mapping) or is_row(seed):
            entries.append((f"seeds[{position}]", seed))
        else:
            number = as_integer(seed, "Each number in seeds")
            entries.append((number, number))
    return entries


def _checked_executor(executor: Any) -> Executor:
    if IN_BROWSER:
        raise InputError("Python in a browser has no threads or processes. Leave out executor.")
    if not hasattr(executor, "submit"):
        raise InputError(
            f"executor must be a concurrent.futures.Executor, not {describe(executor)}."
        )
    is_dask_client = hasattr(executor, "get_executor")
    checked: Executor = executor.get_executor() if is_dask_client else executor
    return checked


def _in_one_line(error: Exception) -> str:
    kind = "" if isinstance(error, AetherError) else f"{type(error).__name__}: "
    return kind + " ".join(str(error).split())


def _alike_repeats(rule: Rule) -> InputError:
    return InputError(
        f"Chance has no say in these runs of {rule.title}, so all repeats would be the same. For "
        "different starts, give a function as the seed, such as "
        "lambda rng: rng.integers(2, size=(50, 50))."
    )


def _here(plan: _Plan, trials: Sequence[_Trial], add: Callable[[list[_Row]], None]) -> Work[None]:
    for done, trial in enumerate(trials):
        progress = Progress("Sweeping", done, len(trials), "run")
        add((yield from reported_as(progress, plan.rows_for(trial))))


def _elsewhere(
    plan: _Plan, trials: Sequence[_Trial], executor: Executor, add: Callable[[list[_Row]], None]
) -> Work[None]:
    futures: list[Future[list[_Row]]] = []
    try:
        futures.extend(_submitted(executor, plan, trial) for trial in trials)
        done = 0
        for place, (trial, future) in enumerate(zip(trials, futures, strict=True)):
            while not wait([future], _POLL_SECONDS).done:
                done = sum(other.done() for other in futures)
                yield Progress("Sweeping", done, len(trials), "run")
            failure = future.exception()  # of the worker, as when the system ends it
            if plan.records_errors and isinstance(failure, Exception):
                add([trial.row(_in_one_line(failure))])
            else:
                add(future.result())
            yield Progress("Sweeping", max(done, place + 1), len(trials), "run")
    finally:
        for future in futures:
            future.cancel()


def _submitted(executor: Executor, plan: _Plan, trial: _Trial) -> Future[list[_Row]]:
    """A pool that has lost a worker takes no more work, which is then that trial's failure."""
    try:
        return executor.submit(_finish_rows, plan, trial)
    except BrokenExecutor as error:
        refused: Future[list[_Row]] = Future()
        refused.set_exception(error)
        return refused


def _finish_rows(plan: _Plan, trial: _Trial) -> list[_Row]:
    return finish(plan.rows_for(trial))
