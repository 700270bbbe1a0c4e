"""Numbers that describe a run over time, and many runs at their ends."""

from collections.abc import Iterable
from concurrent.futures import Executor, wait
from functools import partial
from typing import Any

from aether_widgets._engine.integers import MEMORY_LIMIT
from aether_widgets._engine.run import Run
from aether_widgets._errors import CycleError, InputError, MemoryLimitError, StepLimitError
from aether_widgets._files.tables import Table
from aether_widgets._numbers import brief, describe, wholes
from aether_widgets._progress import task
from aether_widgets._rules.rule import RuleLike

MEASUREMENTS = ("step", "total", "peak", "width", "changed")
_POLL_SECONDS = 0.1


def measure(run: Run, steps: Iterable[int] | None) -> Table:
    if not (steps is None or isinstance(steps, Iterable)):
        raise InputError(f"steps must list the steps, as range(10) does, not {describe(steps)}.")
    chosen = range(run.final().step + 1) if steps is None else wholes(steps, "steps", lowest=0)
    rows: list[tuple[int, ...]] = []
    with task("Measuring", len(chosen)) as progress:
        for step in chosen:
            rows.append(measure_step(run, step))
            progress.update(len(rows))
    return Table._from_rows(MEASUREMENTS, rows)


def measure_step(run: Run, step: int) -> tuple[int, ...]:
    before, grid = run[max(step - 1, 0)], run[step]
    return step, grid.total, grid.peak, grid.width, grid._cells.count_differences(before._cells)


def sweep(
    rule: RuleLike,
    seeds: Iterable[int],
    dims: int = 2,
    *,
    executor: Executor | None = None,
    max_steps: int | None = None,
    memory_limit: int = MEMORY_LIMIT,
) -> Table:
    """Runs each seed to its end. The columns are seed, final_step, width and peak."""
    values = wholes(seeds, "seeds")
    if executor is not None and not hasattr(executor, "submit"):
        raise InputError(
            f"executor must be a concurrent.futures.Executor, not {describe(executor)}."
        )
    if executor is not None and hasattr(executor, "get_executor"):  # a Dask client
        executor = executor.get_executor()
    Run(rule, 0, dims, memory_limit=memory_limit)  # bad arguments fail here, not in a worker
    finish = partial(_finish, rule, dims, max_steps, memory_limit)
    rows: list[tuple[int, ...]] = []
    with task("Sweeping", len(values), "seed") as progress:
        if executor is None:
            for seed in values:
                rows.append(finish(seed))
                progress.update(len(rows))
        else:
            futures: list[Any] = []
            try:
                futures.extend(executor.submit(finish, seed) for seed in values)
                for future in futures:
                    while not wait([future], _POLL_SECONDS).done:
                        progress.update(sum(other.done() for other in futures))
                    rows.append(future.result())
                    progress.update(max(progress.done, len(rows)))
            finally:
                for future in futures:
                    future.cancel()
    return Table._from_rows(("seed", "final_step", "width", "peak"), rows)


def _finish(
    rule: RuleLike, dims: int, max_steps: int | None, memory_limit: int, seed: int
) -> tuple[int, ...]:
    try:
        grid = Run(rule, seed, dims, memory_limit=memory_limit, cache_bytes=0).final(max_steps)
    except (CycleError, MemoryLimitError, StepLimitError) as error:
        error.add_note(f"The seed was {brief(seed)}.")
        raise
    return seed, grid.step, grid.width, grid.peak
