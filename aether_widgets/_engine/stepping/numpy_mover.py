"""Steps a workspace on NumPy. A compiled kernel gets the same result, one block at a time."""

import numpy as np

from aether_widgets._base import Work
from aether_widgets._engine.stepping.tally import Tally
from aether_widgets._engine.stepping.workspace import Outcome, Workspace
from aether_widgets._engine.storage.integers import PYTHON_INTS
from aether_widgets._engine.storage.layout import RIM

_SLOWNESS = 16  # against a kernel
_MOST_STEPS = 16


class NumpyMover:
    """First every cell gives, and then every cell receives."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        layout, planes = workspace.layout, workspace.form.planes(workspace.dims)
        self._gifts = np.zeros((planes, layout.size), workspace.values.dtype)
        # [block, direction]: the block of gifts that holds what this neighbour gives
        self._incoming = (layout.facing % planes).astype(np.intp) * layout.blocks + layout.beside
        self._rim = np.flatnonzero(layout.zones == RIM)

    def move(self, most: int) -> Work[Outcome]:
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
                return Outcome(done, rested=False, outgrown=True, peak=peak)
            if not sum(self._receive(slab) for slab in workspace.slabs()):
                return Outcome(done, rested=True, outgrown=False, peak=peak)
            if workspace.tally:
                self._count(workspace.tally)
            if workspace.values[self._rim].any():
                return Outcome(done + 1, rested=False, outgrown=True, peak=peak)
        return Outcome(steps, rested=False, outgrown=False, peak=peak)

    def _give(self, slab: slice) -> int:
        """Returns the peak. If that is too high, the gifts are wrong, and are not used."""
        workspace, span = self._workspace, self._workspace.span(slab)
        form, (value, neighbours) = workspace.form, workspace.around(slab)
        for plane, amount in zip(self._gifts, form.gifts(value, neighbours), strict=False):
            plane[span] = amount
        return workspace.peak_in(slab, value, neighbours)

    def _count(self, tally: Tally) -> None:
        workspace, gifts = self._workspace, self._gifts
        for span in map(workspace.span, workspace.slabs()):
            given = gifts[:, span].sum(axis=0, dtype=gifts.dtype) * (
                2 * workspace.dims // len(gifts)
            )
            tally.add(span, given * workspace.layout.live[span])

    def _receive(self, slab: slice) -> bool:
        """Returns whether any cell changed."""
        workspace, gifts, span = self._workspace, self._gifts, self._workspace.span(slab)
        outgoing = [gifts[direction % len(gifts)] for direction in range(2 * workspace.dims)]
        change = outgoing[-1][workspace.span(slab, -1)] + outgoing[-2][workspace.span(slab, 1)]
        for received in workspace.gather(gifts, self._incoming[slab]):
            change += received
        for plane in outgoing:
            change -= plane[span]
        change *= workspace.layout.live[span]
        workspace.values[span] += change
        return bool(change.any())
