"""Chooses how cells are moved forward."""

from typing import Protocol

from aether_widgets._base.work import Work
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.stepping.array_stepper import ArrayStepper
from aether_widgets._engine.stepping.box_steppers import (
    SharingStepper,
    StateStepper,
    WholeGridStepper,
)
from aether_widgets._engine.storage.box import Box
from aether_widgets._engine.storage.cells import Cells
from aether_widgets._rules.array_form import ArrayForm
from aether_widgets._rules.whole_grid import WholeGridRule


class Stepper(Protocol):
    """Holds the cells of one step, and can be dropped or reused whenever its work is paused."""

    step: int
    met_chance: bool  # in any of its steps, some cell could have gone more than one way

    def advance(self, steps: int) -> Work[bool]:
        """Takes a few steps, at most `steps`. True if the next step cannot change anything."""

    def cells(self) -> Cells: ...

    def odometer(self) -> Cells | None:
        """It is counted if the cells that the stepper began with had one."""


def make_stepper(
    setup: Setup, cells: Cells, step: int, memory_limit: int, may_share: bool
) -> Stepper:
    """With `may_share`, a large grid may be stepped on several cores."""
    if (stepping := setup.stepping) and _suits_blocks(stepping.form, cells):
        return ArrayStepper(stepping, cells, step, memory_limit, may_share)
    assert isinstance(cells, Box)  # only a rule with an array form is folded into a wedge
    if isinstance(setup.rule, WholeGridRule):
        return WholeGridStepper(setup.rule.function, setup, cells, step, memory_limit)
    kind = SharingStepper if setup.rule.shares else StateStepper
    return kind(setup, cells, step, memory_limit)


def _suits_blocks(form: ArrayForm, cells: Cells) -> bool:
    """In blocks, the ghosts around a sink follow the rule, and would share with a negative cell.

    A cell that sees only differences never falls below its neighbours, so none turns negative.
    """
    return not (cells.edges == "sink" and form.sees_only_differences and cells.extremes[0] < 0)
