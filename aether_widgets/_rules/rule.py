"""The kinds of rule, and all that the rest of the package may ask of one.

    Rule                     a name, states and parameters
    ├─ CellRule              answers for one cell at a time, by its `CellLogic`
    │  ├─ SharingRule        with what the cell gives to each neighbour
    │  └─ NextStateRule      with what the cell becomes
    └─ WholeGridRule         in `whole_grid.py`: turns one whole array into the next

Where the kinds differ, each answers for itself. Only `make_stepper` and `explain_cell` ask which
kind they have, since they lie in layers that a rule cannot know.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from aether_widgets._base.errors import InputError, RuleError, Setting
from aether_widgets._base.numbers import brief, cell_name
from aether_widgets._base.work import Work
from aether_widgets._rules.answers import Answer, Answers, Case, Odds, Outcome, RuleFunction
from aether_widgets._rules.array_form import ArrayForm, Stepping
from aether_widgets._rules.chance import Fork, draw_at, step_key
from aether_widgets._rules.lines_run import Line
from aether_widgets._rules.neighbourhood import HEXAGONAL, Lattice, Neighbourhood
from aether_widgets._rules.parameters import (
    Parameter,
    Value,
    changed_values,
    values_of,
    with_values,
)
from aether_widgets._rules.paths.stand_ins import Recording
from aether_widgets._rules.paths.tree import Paths, ceilings_for
from aether_widgets._rules.states import States

if TYPE_CHECKING:
    from aether_widgets._rules.custom import OwnRule


_VARIANTS_KEPT = 16


@dataclass(frozen=True)
class Round:
    """One division: a cell `holding` some value splits an `amount` of it `among` several cells."""

    holding: int
    amount: int
    among: int
    share: int
    receivers: tuple[int, ...]  # positions in the list of neighbours

    @property
    def remainder(self) -> int:
        return self.amount - self.share * self.among

    @property
    def kept(self) -> int:
        return self.holding - self.share * len(self.receivers)


class Decision(NamedTuple):
    """A cell's next value, and the reason for it in one sentence."""

    value: int
    reason: str


class Account(NamedTuple):
    """How one call of a function went."""

    forks: list[Fork]  # of chance
    lines: list[Line]


class Learnt(dict[Any, Any]):
    """Whatever has been found out about a rule. Another process finds it out again."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Learnt, ()


class CellLogic(ABC):
    """Finds a rule's answer for one cell, and says as much as it knows about why."""

    array_form: ArrayForm | None = None  # the same answers, for many cells at once
    may_use_chance = has_paths = False

    @abstractmethod
    def answer(self, case: Case) -> Answer: ...

    def answer_all(self, cases: Iterable[Case], answers: Answers) -> Work[None]:
        """Adds to `answers` the cases that it lacks."""
        answers.update((case, self.answer(case)) for case in cases if case not in answers)
        yield from ()

    def with_params(self, params: Mapping[str, Value]) -> "CellLogic":
        return self

    def on(self, lattice: Lattice) -> "CellLogic":
        return self

    def new_paths(self, neighbours: int, ceiling: int) -> Paths:
        """An empty tree, if it `has_paths`."""
        raise NotImplementedError

    def note_pause(self) -> None:  # noqa: B027 - a built-in rule reads nothing that could change
        """See `Rule.note_pause`."""

    def rounds(self, case: Case) -> tuple[Round, ...]:
        """The divisions that lead to the answer, if they are known."""
        return ()

    def reason(self, case: Case) -> str:
        """A sentence that accounts for the answer, or nothing."""
        return ""

    def account(self, case: Case, draw: int) -> Account:
        """For a cell with this draw."""
        return Account([], [])


@dataclass(frozen=True)
class InRounds(CellLogic):
    """A built-in sharing rule. Each neighbour gets its shares from all the rounds together."""

    divide: Callable[[int, Sequence[int]], Iterable[Round]]
    array_form: ArrayForm

    has_paths = True

    def new_paths(self, neighbours: int, ceiling: int) -> Paths:
        """The array form has no `if`, and so one path."""

        def follow(case: Case, recording: Recording) -> Outcome:
            recording.is_of_array_form = True
            return tuple(self.array_form.gifts(case[0], list(case[1:])))

        return Paths(follow, lambda _, problem: RuleError(problem), States(), ceiling)

    def answer(self, case: Case) -> Outcome:
        amounts = [0] * (len(case) - 1)
        for sharing in self.rounds(case):
            for receiver in sharing.receivers:
                amounts[receiver] += sharing.share
        return tuple(amounts)

    def rounds(self, case: Case) -> tuple[Round, ...]:
        return tuple(self.divide(case[0], case[1:]))


@dataclass(frozen=True)
class WithReasons(CellLogic):
    """A built-in next-state rule that gives its reason with each answer."""

    decide: Callable[[int, Sequence[int]], Decision]

    def answer(self, case: Case) -> Outcome:
        return (self.decide(case[0], case[1:]).value,)

    def reason(self, case: Case) -> str:
        return self.decide(case[0], case[1:]).reason


@dataclass(frozen=True, kw_only=True, eq=False)
class Rule(ABC):
    """What every kind of rule has. That includes the values of its parameters."""

    name: str
    title: str
    example_seed: Any = 1
    example_edges: str | None = None
    usual_speed: int = 20  # steps a second in a panel
    in_words: str = ""  # for a worksheet, in 2D unless the rule is for a line
    dims: int | None = None  # None if it works in any number
    states: States = States()  # noqa: RUF009 - it is immutable
    parameters: tuple[Parameter, ...] = ()
    own: "OwnRule | None" = None  # what a user gave, if the rule is not built in
    lattice: Lattice = Lattice()  # noqa: RUF009 - it is immutable
    learnt: Learnt = field(default_factory=Learnt, init=False, repr=False)

    kind: ClassVar[str]  # as saved runs spell it
    shares: ClassVar[bool] = False  # cells give, so the total is conserved
    obeys_edges: ClassVar[bool] = True  # if not, the rule itself decides what lies beyond a grid

    @property
    @abstractmethod
    def may_use_chance(self) -> bool: ...

    @abstractmethod
    def needs_edges(self, dims: int, background: int = 0) -> bool:
        """Whether it cannot run on the endless grid."""

    @abstractmethod
    def note_pause(self) -> None:
        """Says that the user's own code may have run, and changed a file that the rule reads."""

    @abstractmethod
    def _with_logic_for(self, params: Mapping[str, Value]) -> Self:
        """The same rule, with these arguments passed to its function."""

    @property
    def is_custom(self) -> bool:
        return self.own is not None

    @property
    def is_hexagonal(self) -> bool:
        return self.lattice.given == HEXAGONAL

    @property
    def as_given(self) -> str | RuleFunction:
        """Its name, or what the user gave, which may have changed since the rule was made."""
        return self.own.definition.as_given if self.own else self.name

    @property
    def params(self) -> dict[str, Value]:
        return values_of(self.parameters)

    @property
    def changed_params(self) -> dict[str, Value]:
        return changed_values(self.parameters)

    def with_params(self, params: Any) -> Self:
        """Parameters that `params` does not name go back to their defaults."""
        parameters = with_values(self.parameters, params, self.title)
        if parameters == self.parameters:
            return self
        variants = self.learnt.setdefault(Parameter, {})  # so that a sweep's repeats share one
        if (variant := variants.get(parameters)) is None:
            variant = replace(
                self._with_logic_for(changed_values(parameters)), parameters=parameters
            )
            if len(variants) >= _VARIANTS_KEPT:
                variants.clear()
            variants[parameters] = variant
        found: Self = variant
        return found

    def on(self, lattice: Lattice) -> Self:
        """The same rule with other neighbours, which only a sharing rule can be given."""
        if lattice != self.lattice or not self.obeys_edges:
            raise InputError(
                f"{self.title} has its own neighbours. Only a sharing rule is given them with its "
                "run: give a model's to next_state, or end a code with H or V, as in B2/S34H."
            )
        return self

    def require_values(self, lowest: int, highest: int, field: str | None = None) -> None:
        """Refuses a grid that holds what this rule's cells, or one of their fields, cannot."""
        states, subject = self.states.part(field), f"the field {field}" if field else self.title
        for value in lowest, highest:
            if not states.allows(value):
                raise InputError(
                    f"{brief(value)} is not a state of {subject}. {states.limits_in_words}"
                )

    def as_sharing(self, subject: str = "That") -> "SharingRule":
        """The rule itself, or an error that says why the `subject` needs a sharing rule."""
        raise InputError(
            f"{subject} is for sharing rules. It has no meaning for {self.title}, in which no "
            "cell gives anything."
        )

    def require_numbers_in_squares(self, subject: str) -> None:
        if self.is_hexagonal or not self.states.is_one_integer:
            raise InputError(f"{subject} needs one integer in each cell of a square grid.")

    def cell_by_cell(self, subject: str = "That") -> "CellRule":
        """The rule itself, or an error that says why the `subject` needs answers for one cell."""
        raise InputError(
            f"{subject} asks about one cell at a time, so it cannot take a whole_grid rule."
        )


RuleLike = str | RuleFunction | Rule  # users give the first two


@dataclass(frozen=True, kw_only=True, eq=False)
class CellRule(Rule):
    """Its answer for a cell depends only on that cell's value and its neighbours'."""

    logic: CellLogic
    takes_turns: bool = False  # cells act one at a time, in a random order

    @property
    def may_use_chance(self) -> bool:
        return self.logic.may_use_chance

    def note_pause(self) -> None:
        self.logic.note_pause()

    def cell_by_cell(self, subject: str = "") -> Self:
        return self

    def neighbours_in(self, dims: int) -> Neighbourhood:
        return self.lattice.neighbours(dims)

    def paths(self, neighbours: int, peak: int) -> Paths | None:
        """Those known for cells with so many neighbours, whose integers are no larger."""
        if not self.logic.has_paths:
            return None
        key = neighbours, next(top for top in ceilings_for(neighbours) if top >= peak)
        if key not in self.learnt:
            self.learnt[key] = self.logic.new_paths(*key)
        paths: Paths = self.learnt[key]
        return paths if paths.is_trusted else None

    def outcome(self, case: Case, random_seed: int, step: int, cell: Sequence[int]) -> Outcome:
        """The plain form of a step, for one cell. Every faster way is tested against it."""
        try:
            answer = self.logic.answer(case)
        except RuleError as error:
            raise at_cell(error, cell, step) from error.__cause__
        if isinstance(answer, Odds):
            return answer.outcome_for(draw_for(random_seed, step, cell))
        return answer

    def _answer_among(self, value: int, dims: int) -> Answer:
        """The answer for a cell whose neighbours all hold the same as it does."""
        return self.logic.answer((value,) * (1 + len(self.neighbours_in(dims))))

    def _with_logic_for(self, params: Mapping[str, Value]) -> Self:
        return replace(self, logic=self.logic.with_params(params))


@dataclass(frozen=True, kw_only=True, eq=False)
class SharingRule(CellRule):
    """Says what a cell gives to each neighbour, and so conserves the total."""

    example_seed: Any = 101

    kind = "sharing"
    shares = True

    def as_sharing(self, subject: str = "") -> Self:
        return self

    def on(self, lattice: Lattice) -> Self:
        if lattice == self.lattice:
            return self
        offsets = set(lattice.neighbours(lattice.dims or 1).offsets)
        if lacking := {tuple(-move for move in offset) for offset in offsets} - offsets:
            raise InputError(
                "Under a sharing rule each cell must be a neighbour of its neighbours. Add the "
                f"offset {cell_name(min(lacking))}."
            )
        return replace(self, lattice=lattice, dims=lattice.dims, logic=self.logic.on(lattice))

    def needs_edges(self, dims: int, background: int = 0) -> bool:
        return bool(background) and isinstance(self._answer_among(background, dims), Odds)

    def idle_gifts(self, dims: int, background: int) -> Outcome:
        """What a cell gives far out in the background of an endless grid."""
        if not background:
            return (0,) * len(self.neighbours_in(dims))
        gifts = self._answer_among(background, dims)
        assert not isinstance(gifts, Odds)  # see `needs_edges`
        return gifts

    def stepping(self, dims: int, background: int) -> Stepping | None:
        """How its array form runs on this background. It does so only along the axes."""
        form = self.logic.array_form
        if form is None or self.lattice != Lattice():
            return None
        if not background or form.sees_only_differences:
            return Stepping(form)
        idle = self.idle_gifts(dims, background)[0]
        return Stepping(replace(form, has_background=True), background, idle)


@dataclass(frozen=True, kw_only=True, eq=False)
class NextStateRule(CellRule):
    """Says what a cell becomes."""

    kind = "next-state"

    def needs_edges(self, dims: int, background: int = 0) -> bool:
        if self.takes_turns or not self.states.is_one_integer:
            return True
        return self._answer_among(0, dims) != (0,)


def require_endless(rule: Rule, dims: int, background: int) -> None:
    """Refuses a rule under which every cell of the endless grid would change at once."""
    if rule.needs_edges(dims, background):
        problem = "changes a 0 that has only 0s around it, so it would fill the endless grid"
        if background:
            problem = f"uses chance where all cells hold {brief(background)}, so it would stir the "
            problem += "whole endless grid"
        elif not rule.states.is_one_integer:
            problem = "has fields or real values"
        elif rule.cell_by_cell().takes_turns:
            problem = "has its cells act one at a time"
        raise InputError(
            f"{rule.title} {problem}. It needs a finite grid.", Setting("edges", "wrap")
        )


def draw_for(random_seed: int, step: int, cell: Sequence[int]) -> int:
    """The number that settles this cell's odds in the step from `step` to `step + 1`."""
    return int(draw_at(step_key(random_seed, step), cell))


def at_cell(error: RuleError, cell: Sequence[int], step: int) -> RuleError:
    """The same complaint, saying where in a run it arose."""
    located = RuleError(f"At step {step:,}, cell {cell_name(cell)}: {error}")
    located.__cause__ = error.__cause__
    return located
