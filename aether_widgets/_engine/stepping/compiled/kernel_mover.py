"""Steps a workspace with a compiled kernel, on one core or several."""

import time

import numpy as np

from aether_widgets._base import Work
from aether_widgets._engine.stepping.compiled.arguments import (
    REPORT_WORDS,
    Arguments,
    Kernel,
    Results,
)
from aether_widgets._engine.stepping.compiled.schedule import Schedule
from aether_widgets._engine.stepping.compiled.team import Team, give_way_address, run_together
from aether_widgets._engine.stepping.workspace import Outcome, Workspace
from aether_widgets._engine.storage.integers import Array, aligned_zeros

_CHANGING = Arguments._fields.index("worker")  # how many of the arguments
_RESULTS = len(Results._fields)
_TEAM_BURSTS = 4  # starting threads takes time, so a team's burst is that much longer


class KernelMover:
    """Takes many steps in one call."""

    def __init__(self, workspace: Workspace, kernel: Kernel, team: Team) -> None:
        self._workspace, self._kernel, self._team = workspace, kernel, team
        layout, values = workspace.layout, workspace.values
        self._schedule = Schedule(
            layout, workspace.form.planes(workspace.dims), kernel.vector_bytes
        )
        self._spare = aligned_zeros(layout.size, values.dtype)
        self._spare[:] = values
        self._addresses = values.ctypes.data, self._spare.ctypes.data
        self._tally_addresses = 0, 0
        if tally := workspace.tally:
            self._spare_digits = aligned_zeros(tally.digits.size, values.dtype).reshape(2, -1)
            self._tally_addresses = tally.digits.ctypes.data, self._spare_digits.ctypes.data
        self._first, self._end = 1, layout.blocks - 1
        self._workers: list[_Worker] = []

    def move(self, most: int) -> Work[Outcome]:
        yield from ()  # a burst is short, and cannot be paused
        workspace = self._workspace
        burst = workspace.burst(self._end - self._first)
        results = self._run_alone(most) if most < burst else self._run_bursts(burst, most)
        self._first, self._end = results.first, results.end
        if results.steps % 2:
            self._swap_buffers()
        return Outcome(results.steps, bool(results.rested), bool(results.outgrown), results.peak)

    def _swap_buffers(self) -> None:
        workspace = self._workspace
        workspace.values, self._spare = self._spare, workspace.values
        if tally := workspace.tally:
            tally.digits, self._spare_digits = self._spare_digits, tally.digits
        self._addresses, self._tally_addresses = self._addresses[::-1], self._tally_addresses[::-1]

    def _run_bursts(self, burst: int, most: int) -> Results:
        blocks, began = self._end - self._first, time.perf_counter()
        # Each worker also computes the gifts of `lag` blocks on either side of its share.
        size = self._team.size(blocks // (4 * self._schedule.lag), burst)
        results = None
        if size > 1:
            results = self._run_together(size, min(most, burst * size * _TEAM_BURSTS))
        results = results or self._run_alone(burst)
        stepped = max(1, results.steps) * (blocks + results.end - results.first) // 2
        self._team.judge(size, time.perf_counter() - began, stepped)
        return results

    def _run_alone(self, steps: int) -> Results:
        [worker] = self._briefed(1, steps, reports=0)
        self._kernel(worker.address)
        return worker.results()

    def _run_together(self, size: int, steps: int) -> Results | None:
        """None if no thread could be started, and then nothing has changed."""
        reports = aligned_zeros((1 + 2 * size) * REPORT_WORDS, np.dtype(np.int64))
        workers = self._briefed(size, steps, reports.ctypes.data)

        def work(number: int) -> Array:
            self._kernel(workers[number].address)
            return reports  # named here, so that it lives as long as any thread does

        has_run = run_together(work, size, dismiss=lambda: reports.put(0, 1))
        return workers[0].results() if has_run else None

    def _briefed(self, size: int, steps: int, reports: int) -> list["_Worker"]:
        while len(self._workers) < size:
            self._workers.append(_Worker(len(self._workers), self._workspace, self._schedule))
        buffers = (*self._addresses, *self._tally_addresses)
        changing = (self._first, self._end, steps, *buffers, size, reports)
        for worker in self._workers[:size]:
            worker.words[:_CHANGING] = changing
        return self._workers[:size]


class _Worker:
    """One worker's ring and arguments."""

    def __init__(self, number: int, workspace: Workspace, schedule: Schedule) -> None:
        layout = workspace.layout
        self._ring = aligned_zeros(schedule.ring_bytes, np.dtype(np.int8))
        arguments = Arguments._make([0] * len(Arguments._fields))._replace(
            worker=number,
            ring=self._ring.ctypes.data,
            zones=layout.zones.ctypes.data,
            beside=layout.beside.ctypes.data,
            sources=schedule.sources.ctypes.data,
            ghosts=layout.ghosts.ctypes.data,
            mirrored=layout.mirrored.ctypes.data,
            ghosts_before=schedule.ghosts_before.ctypes.data,
            blocks=layout.blocks,
            lag=schedule.lag,
            overhang=schedule.overhang,
            ring_mask=schedule.ring_bytes - 1,
            ceiling=workspace.width.ceiling,
            give_way=give_way_address(),
        )
        self.words: Array = np.array(arguments, np.int64)
        self.address: int = self.words.ctypes.data

    def results(self) -> Results:
        return Results(*self.words[:_RESULTS].tolist())
