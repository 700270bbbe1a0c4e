"""The Python that shows a picture again."""

from typing import Any, NamedTuple

import numpy as np

from aether_widgets._base.numbers import as_typed, digits
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.storage.integers import MEMORY_LIMIT
from aether_widgets._panel.model.downloads import SAVED_RUN
from aether_widgets._panel.model.requests import Request
from aether_widgets._panel.model.start_editor import SeedOrigin

_LISTED_SOURCES = 60
_LISTED_CELLS = 2500


class Recipe(NamedTuple):
    """Code to paste, and what must be done first for it to work."""

    code: str
    needs: list[str]


def recipe_for(request: Request, step: int, origin: SeedOrigin | None) -> Recipe:
    """Writes the call of `Explorer` that shows this step as the request does."""
    timeline, view = request.timelines[0], request.view
    setup, needs = timeline.setup, []
    rule = repr(setup.rule.name)
    if own := setup.rule.own:
        rule = own.as_code()
        needs.append(f"Define your function, and name it {own.function_name}.")

    seed = origin.code if origin and not origin.file else _written_out(setup)
    if setup.maker:
        seed = setup.maker.name if setup.maker.name.isidentifier() else "my_start"
        needs.append(f"Define the function that makes your start, and name it {seed}.")
    elif setup.has_example_seed and setup.edges and setup.rule.example_edges:
        seed = "None"
    elif seed is None and origin:
        seed = origin.code
        needs.append(f"Put {origin.file} in the notebook's folder.")
    elif seed is None:
        file = SAVED_RUN.name_for(request, step)
        seed = f"aw.load({file!r}{f', {rule}' if setup.rule.is_custom else ''}).seed"
        needs.append(f"Download the run at this step, and put {file} in the notebook's folder.")

    options: dict[str, Any] = {}
    if isinstance(setup.seed, int) and setup.dims != 2:
        options["dims"] = setup.dims
    if setup.edges:
        options |= {"edges": setup.edges, "shape": setup.arguments()["shape"]}
    options |= setup.tuning
    if timeline.memory_limit != MEMORY_LIMIT:
        options["memory_limit"] = timeline.memory_limit
    if step:
        options["step"] = step
    options |= view.plain_options()
    if view.has_own_colormap:
        needs.append(f"Put your own colormap in place of {options['cmap']!r}.")
    arguments = [
        rule,
        *([] if seed == "None" else [f"seed={seed}"]),
        *(f"{name}={value!r}" for name, value in options.items()),
    ]
    return Recipe(f"import aether_widgets as aw\naw.Explorer({', '.join(arguments)})", needs)


def _written_out(setup: Setup) -> str | None:
    """The seed as Python, or None if that would be too long."""
    values, is_set = setup.seed, setup.start.seed.is_set
    if not isinstance(values, np.ndarray):
        return as_typed(values, "**")
    if not setup.rule.states.is_one_integer:
        listed = {name: values[name].tolist() for name in values.dtype.names or ()}
        return repr(listed or values.tolist()) if values.size <= _LISTED_CELLS // 10 else None
    if is_set is None:  # a large array's zeros need not be written, unless they cover a background
        is_set = (values != 0) | bool(setup.background or values.size <= _LISTED_SOURCES)
        if is_set.all():
            return repr(values.tolist()) if values.size <= _LISTED_CELLS else None
    # `sources` makes every side odd, which a finite grid with an even side could not hold.
    has_odd_sides = all(side % 2 for side in setup.shape or ())
    if has_odd_sides and 0 < np.count_nonzero(is_set) <= _LISTED_SOURCES:
        middle = np.array(values.shape) // 2
        sources = (
            f"{tuple((at - middle).tolist())}: {digits(int(values[tuple(at)]))}"
            for at in np.argwhere(is_set)
        )
        return f"aw.sources({{{', '.join(sources)}}})"
    return repr(values.tolist()) if values.size <= _LISTED_CELLS else None
