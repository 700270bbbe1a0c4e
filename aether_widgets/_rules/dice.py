"""Notices a user's function drawing random numbers.

Comparing answers would miss a rare event. So this looks at the generators: every draw moves one on,
whatever comes of it. A function that seeds a generator before it draws is still a rule.
"""

import pickle
import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from aether_widgets._rules.answers import RuleFunction
from aether_widgets._rules.frozen import Generator, generators_in

_TRIALS = 3  # another thread may draw during one, and a library may as it is first imported


def states_of(own: Sequence[Generator] = ()) -> list[Any]:
    """The states of the generators behind `random` and `numpy.random`, and of a function's own."""
    return [random.getstate(), pickle.dumps([np.random.get_state(legacy=False), *own], 5)]


def draws(new_copy: Callable[[], RuleFunction], call: Callable[[RuleFunction], bool]) -> bool:
    """Whether a function really draws. `call` calls a copy, and says whether that took entropy.

    A generator that the function seeds is in the same state after two calls as after one.
    """

    def after(calls: int) -> list[Any] | None:
        copy = new_copy()  # or a cache could hide the draw
        took_entropy = any(call(copy) for _ in range(calls))
        return None if took_entropy else states_of(generators_in(copy))

    return all((once := after(1)) is None or once != after(2) for _ in range(_TRIALS))
