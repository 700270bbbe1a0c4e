"""Steps a sharing rule that has an array form, in the narrowest integers that are safe."""

import time

import numpy as np

from aether_widgets._base.work import Work
from aether_widgets._engine.stepping.compiled.backend import KernelBackend
from aether_widgets._engine.stepping.compiled.kernels import kernels_for
from aether_widgets._engine.stepping.compiled.team import Team
from aether_widgets._engine.stepping.workspace import (
    Burst,
    GiftCounter,
    Workspace,
    choose_width,
    first_width,
)
from aether_widgets._engine.storage.cells import Cells
from aether_widgets._engine.storage.integers import PYTHON_INTS
from aether_widgets._engine.storage.layout import RIM
from aether_widgets._rules.array_form import Stepping
from aether_widgets._rules.neighbourhood import von_neumann

# The first steps of a small grid are never worth compiling for, however often they are run.
_STEPS_OF_AN_EXAMPLE, _CELLS_OF_AN_EXAMPLE = 16, 20_000

_SLOWNESS = 16  # against a kernel
_MOST_STEPS = 16


class ArrayStepper:
    """Uses a compiled kernel where there is one, and NumPy otherwise."""

    met_chance = False

    def __init__(
        self, stepping: Stepping, cells: Cells, step: int, memory_limit: int, may_share: bool
    ) -> None:
        self.step = step
        self._stepping, self._memory_limit, self._team = stepping, memory_limit, Team(may_share)
        self._kernels = kernels_for(stepping.form, cells.dims)
        self._state: Cells | Workspace = cells  # laid out when a step is needed
        self._collected: Cells | None = None  # from the workspace, until that moves again
        self._backend: KernelBackend | NumpyBackend | None = None
        self._width = first_width(stepping, cells)

    def advance(self, steps: int) -> Work[bool]:
        while True:
            outcome = yield from self.move(steps)
            if outcome.steps or outcome.rested:
                return outcome.rested

    def cells(self) -> Cells:
        if isinstance(self._state, Cells):
            return self._state
        self._collected = self._collected or self._state.cells()
        return self._collected

    def odometer(self) -> Cells | None:
        return self._state.odometer if isinstance(self._state, Cells) else self._state.odometer()

    def workspace(self) -> Workspace:
        """The one in which the next `move` is made."""
        if isinstance(self._state, Cells):
            cells, width = self._state, self._width
            kernel = self._kernels.for_width(width.dtype, not self._is_example(cells.values.size))
            vector_bytes = kernel.vector_bytes if kernel else None
            space = Workspace(cells, self._stepping, width, self._memory_limit, vector_bytes)
            self._backend = (
                KernelBackend(space, kernel, self._team) if kernel else NumpyBackend(space)
            )
            self._state = space
        return self._state

    def is_in(self, workspace: Workspace) -> bool:
        """False once the cells have outgrown it."""
        return self._state is workspace

    def move(self, most: int) -> Work[Burst]:
        """One burst. It takes no step if the integers turn out to be too narrow."""
        workspace = self.workspace()
        assert self._backend
        self._collected = None
        began, counter = time.perf_counter(), workspace.counter
        outcome = yield from self._backend.move(min(most, counter.safe_steps) if counter else most)
        can_compile = isinstance(self._backend, NumpyBackend) and self._can_compile(
            workspace, began
        )
        self.step += outcome.steps
        if outcome.rested:
            return outcome
        # The burst saw only part of the grid, and only before its last step.
        if not self._width.suits(outcome.peak) and not self._width.suits(peak := workspace.peak()):
            self._width = choose_width(self._stepping, workspace.dims, peak)
        is_outgrown = outcome.outgrown or (counter is not None and counter.is_half_full)
        if is_outgrown or can_compile or self._width != workspace.width:
            self._state, self._backend = workspace.cells().with_odometer(workspace.odometer()), None
        return outcome

    def _can_compile(self, workspace: Workspace, began: float) -> bool:
        dtype = workspace.width.dtype
        if dtype == PYTHON_INTS or self._is_example(workspace.layout.size):
            return False
        self._kernels.note_numpy_work(dtype, time.perf_counter() - began)
        return self._kernels.for_width(dtype) is not None

    def _is_example(self, cell_count: int) -> bool:
        return self.step < _STEPS_OF_AN_EXAMPLE and cell_count < _CELLS_OF_AN_EXAMPLE


class NumpyBackend:
    """First every cell gives, and then every cell receives."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        layout, planes = workspace.layout, workspace.form.planes(workspace.dims)
        self._gifts = np.zeros((planes, layout.size), workspace.values.dtype)
        # [block, direction]: the block of gifts that holds what this neighbour gives
        self._incoming = (layout.facing % planes).astype(np.intp) * layout.blocks + layout.beside
        self._rim = np.flatnonzero(layout.zones == RIM)

    def move(self, most: int) -> Work[Burst]:
        workspace = self._workspace
        burst = min(_MOST_STEPS, 1 + workspace.burst(workspace.layout.blocks) // _SLOWNESS)
        steps = 1 if workspace.values.dtype == PYTHON_INTS else min(most, burst)
        for done in range(steps):
            peak = 0
            workspace.copy_to_ghosts()
            for slab in workspace.slabs():
                peak = max(peak, self._give(slab))
                if not done:
                    yield None  # the work may be dropped here, since no value has changed yet
            if peak > workspace.width.ceiling:
                return Burst(done, rested=False, outgrown=True, peak=peak)
            if not sum(self._receive(slab) for slab in workspace.slabs()):
                return Burst(done, rested=True, outgrown=False, peak=peak)
            if workspace.counter:
                self._count(workspace.counter)
            if workspace.values[self._rim].any():
                return Burst(done + 1, rested=False, outgrown=True, peak=peak)
        return Burst(steps, rested=False, outgrown=False, peak=peak)

    def _give(self, slab: slice) -> int:
        """Returns the peak. If that is too high, the gifts are wrong, and are not used."""
        workspace, span = self._workspace, self._workspace.span(slab)
        value, neighbours = workspace.around(slab)
        for plane, amount in zip(
            self._gifts, workspace.stepping.gifts(value, neighbours), strict=False
        ):
            plane[span] = amount
        return workspace.peak_in(slab, value, neighbours)

    def _count(self, counter: GiftCounter) -> None:
        workspace, gifts = self._workspace, self._gifts
        for span in map(workspace.span, workspace.slabs()):
            given = gifts[:, span].sum(axis=0, dtype=gifts.dtype) * (
                len(von_neumann(workspace.dims)) // len(gifts)
            )
            counter.add(span, given * workspace.layout.live[span])

    def _receive(self, slab: slice) -> bool:
        """Returns whether any cell changed."""
        workspace, gifts, span = self._workspace, self._gifts, self._workspace.span(slab)
        outgoing = [
            gifts[direction % len(gifts)] for direction in range(len(von_neumann(workspace.dims)))
        ]
        change = outgoing[-1][workspace.span(slab, -1)] + outgoing[-2][workspace.span(slab, 1)]
        for received in workspace.gather(gifts, self._incoming[slab]):
            change += received
        for plane in outgoing:
            change -= plane[span]
        change *= workspace.layout.live[span]
        workspace.values[span] += change
        return bool(change.any())
