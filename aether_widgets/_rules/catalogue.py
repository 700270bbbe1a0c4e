"""Finds a rule by its name.

To add a built-in sharing rule, write a module like `sandpile.py` and list it in `BUILT_IN`. A
model with states goes in `models.py`.
"""

import re

from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import describe
from aether_widgets._rules import aether, sandpile, spread
from aether_widgets._rules.classics import LATTICES, elementary_rule, life_like_rule
from aether_widgets._rules.custom import definition_of
from aether_widgets._rules.models import MODELS, generations_rule
from aether_widgets._rules.rule import Rule, RuleLike

BUILT_IN = {rule.name: rule for rule in (aether.RULE, spread.RULE, sandpile.RULE)}
IN_MENUS = (*BUILT_IN, "life", "rule30", "rule90", "rule110", "rule184", *MODELS, "B2/S/C3")
_OTHER_NAMES = {"sunflower": "spread"}  # Jaume Ribas's present name for it
# Births before survivals, or survivals first with no letters. Either may end in a count of states,
# and in the letter of a lattice.
_CODES = (
    re.compile(r"b(?P<births>[0-8]*)/s(?P<survivals>[0-8]*)(?:/c?(?P<states>[0-9]{1,3}))?([hv]?)"),
    re.compile(r"(?P<survivals>[0-8]*)/(?P<births>[0-8]*)(?:/(?P<states>[0-9]{1,3}))?([hv]?)"),
)
_ELEMENTARY = re.compile(r"rule ?([0-9]{1,3})")


def find_rule(rule: RuleLike) -> Rule:
    """The rule for a name, or for a user's function as it is at this moment."""
    if isinstance(rule, Rule):
        return rule
    if callable(rule):
        return definition_of(rule).rule()
    if isinstance(rule, str) and (found := rule_named(rule)):
        return found
    raise InputError(
        f"There is no rule {describe(rule)}. Choose {', '.join(map(repr, [*BUILT_IN, *MODELS]))}, "
        "'life', a code like 'B36/S23' or 'B2/S/C3', or 'rule0' to 'rule255'. In Python, a "
        "rule may also be a function rule(value, neighbours)."
    )


def rule_named(name: str) -> Rule | None:
    name = name.lower()
    if name == "life":
        return life_like_rule("3", "23", name=name)
    if name in MODELS:
        return MODELS[name]()
    for code in filter(None, (pattern.fullmatch(name) for pattern in _CODES)):
        births, survivals, letter = code["births"], code["survivals"], code[4].upper()
        states, neighbours = int(code["states"] or 2), len(LATTICES[letter].neighbours(2))
        if int(max(f"0{births}{survivals}")) > neighbours:
            raise InputError(f"Under {name.upper()} a cell has only {neighbours} neighbours.")
        if states == 2:
            return life_like_rule(births, survivals, letter)
        if 2 < states <= 256:
            return generations_rule(births, survivals, states, letter)
    if (numbered := _ELEMENTARY.fullmatch(name)) and int(numbered[1]) < 256:
        return elementary_rule(int(numbered[1]))
    return BUILT_IN.get(_OTHER_NAMES.get(name, name))
