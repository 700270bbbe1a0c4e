"""Asks a rule about every cell of an array."""

from collections.abc import Sequence

import numpy as np

from aether_widgets._base import RuleError, Work
from aether_widgets._engine.stepping.widths import choose_width
from aether_widgets._engine.storage.cells import Cells
from aether_widgets._engine.storage.integers import (
    PYTHON_INTS,
    Array,
    cell_bytes,
    exact_array,
    peak_of,
    require_memory,
)
from aether_widgets._rules import (
    Answers,
    Rule,
    SharingRule,
    at_cell,
    failed_case,
    neighbour_offsets,
)

_CELLS_AT_A_TIME = 2048
_REMEMBERED_CALLS = 30_000


class RuleAsker:
    """Remembers answers, since the same few neighbourhoods come up again and again."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._answers: Answers = {}

    def make_room(self, count: int, cells: Cells, memory_limit: int) -> None:
        """For asking about `count` cells with values like these."""
        inputs = 1 + len(neighbour_offsets(self._rule.neighbourhood, cells.dims))
        per_cell = 4 * inputs * cell_bytes(PYTHON_INTS, cells.peak)
        require_memory(count * per_cell, memory_limit, "The next step")
        if len(self._answers) > min(_REMEMBERED_CALLS, memory_limit // per_cell // 8):
            self._answers.clear()

    def gifts(self, inputs: list[Array], offsets: Sequence[Array], step: int) -> Work[list[Array]]:
        """Like `ask`, for a sharing rule, and through its array form if it has one."""
        assert isinstance(self._rule, SharingRule)
        form = self._rule.array_form
        if form is None:
            return list((yield from self.ask(inputs, offsets, step)))
        largest_difference = 2 * max(map(peak_of, inputs))
        dtype = choose_width(form, len(offsets), largest_difference).dtype
        value, *neighbours = (array.astype(dtype) for array in inputs)
        return form.gifts(value, neighbours)

    def ask(self, inputs: list[Array], offsets: Sequence[Array], step: int) -> Work[Array]:
        """[part of the answer, ...], from arrays of each cell's value and its neighbours'."""
        shape = inputs[0].shape
        table = np.stack([array.ravel() for array in inputs], axis=1)
        asked = (table != 0).any(axis=1)
        first_empty = int(asked.argmin())  # it answers for all the empty neighbourhoods
        asked[first_empty] = True
        indices = np.flatnonzero(asked)
        found: list[tuple[int, ...]] = []
        for start in range(0, len(indices), _CELLS_AT_A_TIME):
            yield None
            batch = indices[start : start + _CELLS_AT_A_TIME]
            cases = list(map(tuple, table[batch].tolist()))
            try:
                yield from self._rule.ask(cases, self._answers)
            except RuleError as error:
                failed = batch[cases.index(failed_case(error))]
                cell = [int(np.broadcast_to(x, shape).flat[failed]) for x in offsets]
                raise at_cell(error, cell, step) from error.__cause__
            found += map(self._answers.__getitem__, cases)
        results = exact_array(found)
        answers = np.empty((len(table), results.shape[1]), results.dtype)
        answers[:] = results[np.searchsorted(indices, first_empty)]
        answers[indices] = results
        return answers.T.reshape(-1, *shape)
