"""The line below a picture: its step, and its figures. For a model it is also the legend."""

from html import escape

from aether_widgets._base.numbers import brief
from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._engine.quantities import QUANTITIES
from aether_widgets._pictures.colours import default_colours
from aether_widgets._pictures.plots import MOST_CURVES
from aether_widgets._pictures.scenes import Scene
from aether_widgets._rules.states import States


def status_html(scene: Scene, timeline: Timeline, dark: bool) -> str:
    ending = ending_of(timeline, scene.step)
    badge = f'<span class="aw-badge">{ending}</span> ' if ending else ""
    figures = _legend(scene, dark) if _listed_states(scene) else _figures(scene)
    return f'<span class="aw-count">Step {scene.step:,}</span> {badge}{" ".join(figures)}'


def ending_of(timeline: Timeline, step: int) -> str:
    if timeline.rests_at(step):
        return f"at rest since step {timeline.final_step:,}"
    if timeline.cycle:
        return f"cycle of period {timeline.cycle.period:,} from step {timeline.cycle.start:,}"
    return ""


def is_the_legend(scene: Scene) -> bool:
    """Whether it has all the picture's colours, so that a colour bar would only repeat it."""
    is_of_values = QUANTITIES[scene.view.show].is_the_value
    return bool(_listed_states(scene)) and is_of_values and scene.view.cmap is None


def _listed_states(scene: Scene) -> States | None:
    states = scene.snapshot.states.part(QUANTITIES[scene.view.show].field)
    return states if states.are_told_by_name and len(states.names) <= MOST_CURVES else None


def _legend(scene: Scene, dark: bool) -> list[str]:
    """An endless grid has no number of cells in state 0."""
    states, cells = _listed_states(scene), scene.cells.part(QUANTITIES[scene.view.show].field)
    assert states
    counts, colours = cells.counts(), states.colours or default_colours(len(states.names), dark)
    return [
        _figure(name, counts.get(state, 0) if state or cells.edges else None, colour)
        for state, (name, colour) in enumerate(zip(states.names, colours, strict=True))
    ]


def _figures(scene: Scene) -> list[str]:
    cells, states = scene.cells, scene.snapshot.states
    if states.fields:
        field = QUANTITIES[scene.view.show].field or states.field_names[0]
        return [_figure(f"mean {field}", cells.part(field).total / cells.values.size)]
    totals = {"total": cells.total}
    if cells.background:
        totals = {"background": cells.background, "excess": cells.total}
    peak = {} if states.size == 2 else {"peak": cells.peak}  # it would always be 1
    return [_figure(*figure) for figure in (totals | peak | {"width": cells.width}).items()]


def _figure(name: str, number: int | float | None, colour: str | None = None) -> str:
    patch = f'<span class="aw-patch" style="background: {colour}"></span>' if colour else ""
    amount = "" if number is None else f" <b>{brief(number, 42)}</b>"
    return f'<span class="aw-figure">{patch}{escape(name)}{amount}</span>'
