"""A run, a step and a view as the query of a site's address. Reading one evaluates nothing."""

import difflib
import math
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

import numpy as np

from aether_widgets._base.arguments import as_integer, require_choice
from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import as_typed, describe, digits, parse_integer
from aether_widgets._engine.setup import Setup, example_for, make_setup
from aether_widgets._engine.starts import Seed
from aether_widgets._engine.storage.cells import MAX_DIMS
from aether_widgets._engine.storage.integers import exact_array
from aether_widgets._panel.model.requests import MAX_STEP, Request
from aether_widgets._pictures.view import View, parse_limits
from aether_widgets._rules.neighbourhood import parse_neighbourhood
from aether_widgets._rules.parameters import Number, parse_number

LONGEST_QUERY = 7000  # file hosts commonly refuse an address of 8,000 characters
_OF_A_RUN = "dims", "edges", "shape", "params", "random_seed", "background", "neighbourhood"
_ANSWERS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


class Link(NamedTuple):
    """What an address asks for."""

    setup: Setup
    step: int
    view: dict[str, Any]


def _integers(text: str) -> tuple[int, ...]:
    return tuple(map(parse_integer, text.split(",")))


def _yes_or_no(text: str) -> bool:
    require_choice(text.lower(), "It", _ANSWERS)
    return _ANSWERS[text.lower()]


def _params(text: str) -> dict[str, Number]:
    pairs = (pair.partition(":") for pair in text.split(","))
    return {name: parse_number(value) for name, _, value in pairs}


LINK_PARTS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(["rule", "edges", "show", "parity", "cmap", "scale"], str),
    **dict.fromkeys(
        ["seed", "dims", "step", "modulus", "span", "diagonal", "level"], parse_integer
    ),
    "params": _params,
    "neighbourhood": parse_neighbourhood,
    "limits": parse_limits,
    "cells": lambda text: [parse_integer(cell) if cell else None for cell in text.split(",")],
    "camera": lambda text: tuple(map(parse_number, text.split(","))),
    **dict.fromkeys(["random_seed", "background"], parse_integer),
    **dict.fromkeys(["sides", "shape", "center", "axes", "at"], _integers),
    **dict.fromkeys(["numbers", "wedge", "solid"], _yes_or_no),
}


def read_link(query: str) -> Link | None:
    """None if the address asks for nothing."""
    parts = _read_parts(query)
    if not parts:
        return None
    rule, seed = parts.get("rule", "aether"), _seed_in(parts)
    given = example_for(rule) if seed is None else {"rule": rule, "seed": seed}
    setup = make_setup(**given | {name: parts[name] for name in _OF_A_RUN if name in parts})
    view = {option.name: parts[option.name] for option in fields(View) if option.name in parts}
    return Link(setup, as_integer(parts.get("step", 0), "step", 0, MAX_STEP), view)


def link_query(request: Request, step: int) -> str:
    """Raises an error that says why, if an address cannot hold what is shown."""
    setup, view = request.timelines[0].setup, request.view
    if setup.rule.is_custom or view.has_own_colormap:
        raise InputError("A link cannot hold your own rule or colormap.")
    too_large = InputError("This start is too large for a link. Download the run instead.")
    parts: dict[str, Any] = {"rule": setup.rule.name}
    if isinstance(setup.seed, int):
        parts["seed"] = as_typed(setup.seed, "^").replace("10^", "1e")
        parts["dims"] = None if setup.dims == 2 else setup.dims
    elif setup.has_example_seed and setup.edges and setup.rule.example_edges:
        pass  # it is large, and comes with the rule
    elif setup.seed.size > LONGEST_QUERY or not setup.rule.states.is_one_integer:
        raise too_large
    else:
        is_set = setup.start.seed.is_set
        cells = setup.seed if is_set is None else np.where(is_set, setup.seed.astype(object), "")
        parts |= {"sides": cells.shape, "cells": tuple(cells.ravel().tolist())}
    parts |= {"edges": setup.edges, "shape": setup.shape, "step": step}
    parts |= replace(setup, maker=None).tuning | view.plain_options()
    parts["neighbourhood"] = setup.chosen_lattice and setup.chosen_lattice.as_text
    written = {name: _as_text(value) for name, value in parts.items() if value is not None}
    query = urlencode(written, safe=",/:")
    try:
        _read_parts(query)  # it limits the length of the whole, and of each number
    except InputError:
        raise too_large from None
    return query


def _as_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return ",".join(f"{name}:{number}" for name, number in value.items())
    if isinstance(value, tuple):
        return ",".join(map(_as_text, value))
    return digits(value) if isinstance(value, int) else str(value)


def _read_parts(query: str) -> dict[str, Any]:
    if len(query) > LONGEST_QUERY:
        raise InputError(f"It has more than {LONGEST_QUERY:,} characters.")
    parts = {}
    # A typed "2^31+1" means a sum. No part has a use for the space that "+" usually stands for.
    for name, text in parse_qsl(query.removeprefix("?").replace("+", "%2B"), True):
        # Mail programs and social media add names of their own. One like ours is a slip.
        if not difflib.get_close_matches(name.lower(), LINK_PARTS, cutoff=0.75):
            continue
        require_choice(name, "Each name in it", LINK_PARTS)
        if name in parts:
            raise InputError(f"It gives {name} twice.")
        try:
            parts[name] = LINK_PARTS[name](text)
        except InputError as error:
            raise InputError(f"{name} cannot be {describe(text)}. {error}") from None
    return parts


def _seed_in(parts: dict[str, Any]) -> int | Seed | None:
    """An empty place in the list of cells is one that nobody set."""
    if "cells" not in parts and "sides" not in parts:
        return parts.get("seed")
    if "seed" in parts:
        raise InputError("Give a seed or cells, not both.")
    cells = parts.get("cells", ())
    sides = parts.get("sides", (len(cells),))
    if len(sides) > MAX_DIMS or min(sides) < 1 or math.prod(sides) != len(cells):
        raise InputError(f"{len(cells):,} cells do not fill a grid of sides {describe(sides)}.")
    values, is_set = exact_array([n or 0 for n in cells]), np.array([n is not None for n in cells])
    return Seed.of_parts(values.reshape(sides), is_set.reshape(sides), is_pattern=not is_set.all())
