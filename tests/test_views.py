"""Each view against values worked out from plain grids."""

import itertools

import numpy as np
import pytest

import aether_widgets as aw
from tests import plain
from tests.scenes import tight_scene

WORLDS = [
    ("aether", 500, {}),
    ("aether", -300, {}),
    ("aether", -(2**63) + 1, {}),
    ("spread", [[90, 0, 3], [0, -70, 11]], {}),
    ("sandpile", 30, {"edges": "wrap", "shape": (4, 5)}),
    ("aether", 400, {"edges": "wall", "shape": (3, 4)}),
    ("aether", 900, {"dims": 1}),
    ("aether", 3000, {"dims": 3}),
    (plain.wind, 200, {}),
]


def expected_value(show, run, states, step, cell):
    value = states[step].get(cell, 0)
    if show.startswith("change"):
        return value - states[max(0, step - (2 if show == "change2" else 1))].get(cell, 0)
    if show in ("value", "modulo"):
        return value % 3 if show == "modulo" else value
    gifts = plain.gifts(run.rule, states[step - 1] if step else {}, run.edges, run.shape)
    amounts = [amount for giver, _, amount in gifts if giver == cell]
    if show == "gave" or not amounts:
        return int(any(amounts))
    if not any(amounts) and {states[max(0, step - back)].get(cell, 0) for back in (1, 2)} == {
        value
    }:
        return 2
    its_turn = (sum(cell) % 2 == (step - 1) % 2) != (run[0].total < 0)
    return 1 if any(amounts) == its_turn else -1


def places(scene):
    for place in np.ndindex(scene.numbers.shape):
        if found := scene.projection.locate(*place):
            yield place, *found


@pytest.mark.parametrize("show", ["value", "change", "change2", "modulo", "gave", "turn"])
@pytest.mark.parametrize(("rule", "seed", "options"), WORLDS)
def test_quantities(show, rule, seed, options):
    run = aw.Run(rule, seed, **options)
    states = plain.history(rule, plain.cells_of(run[0]), 3, run.edges, run.shape)
    for last in (0, 3):
        scene = tight_scene(run[last], {"show": show, "modulus": 3})
        seen = list(places(scene))
        assert len(seen) == scene.numbers.size
        for place, step, cell in seen:
            assert scene.numbers[place] == expected_value(show, run, states, step, cell)


def test_a_change_is_drawn_even_when_the_run_is_gone():
    scene = tight_scene(aw.Run("spread", 32)[1], {"show": "change"})
    assert scene.numbers.tolist() == [[0, 6, 0], [6, -24, 6], [0, 6, 0]]


@pytest.mark.parametrize("parity", ["even", "odd"])
@pytest.mark.parametrize(
    ("dims", "view"), [(1, {}), (2, {}), (3, {"at": (1,)}), (3, {"diagonal": 2, "at": (1,)})]
)
def test_parity_keeps_its_cells_and_fills_the_gaps(parity, dims, view):
    run = aw.Run("aether", 10**5, dims)
    scene = tight_scene(run[5], {"parity": parity, **view})
    kept = {
        place: run[step][cell]
        for place, step, cell in places(scene)
        if (sum(cell) + step) % 2 == (parity == "odd")
    }
    shades = scene.shades()
    for place in np.ndindex(shades.shape):
        beside = [kept[other] for other in plain.neighbours(place) if other in kept]
        assert shades[place] == pytest.approx(kept[place] if place in kept else np.mean(beside))
    assert {tuple(at) for at in np.argwhere(scene.numbered())} == {p for p in kept if kept[p]}


@pytest.mark.parametrize("axes", [(0, 1), (3, 1), (2, 3)])
@pytest.mark.parametrize("is_diagonal", [False, True])
@pytest.mark.parametrize("seed", [10**5, aw.random_region(3, -50, 50, dims=4)])
def test_slices(axes, is_diagonal, seed):
    grid = aw.Run("aether", seed, 4)[3]
    hidden = [axis for axis in range(4) if axis not in axes]
    view = {"axes": axes, "at": (1, -1), "diagonal": hidden[0] if is_diagonal else None, "span": 7}
    values = tight_scene(grid, view).numbers
    assert values.any()
    for row, column in itertools.product(range(-3, 4), repeat=2):
        cell = dict(
            zip([*axes, *hidden], [row, column, row - 1 if is_diagonal else 1, -1], strict=True)
        )
        assert values[row + 3, column + 3] == grid[tuple(cell[axis] for axis in range(4))]


def test_a_long_space_time_diagram_samples_its_steps():
    run = aw.Run("spread", 500, 1)
    scene = tight_scene(run[3000], {})
    assert scene.window.stride == 8
    assert scene.numbers[100].tolist() == [
        run[800][x] for x in scene.projection.section.coordinates()[0][0]
    ]


def test_a_log_scale_does_not_hide_negative_values():
    scale = tight_scene(aw.Run("aether", -1000)[1], {"scale": "log"}).scale
    assert (scale.kind, scale.low) == ("symlog", -1000)


def test_zoom_and_wedge():
    grid = aw.Run("aether", 101)[3]
    assert tight_scene(grid, {"center": (-1, 1), "span": 3}).numbers.tolist() == [
        [2, 4, 0],
        [10, 2, 4],
        [9, 10, 2],
    ]
    wedge = tight_scene(grid, {"wedge": True})
    assert np.array_equal(wedge.shades(), np.triu(np.asarray(grid)[3:, 3:]))
    assert np.array_equal(wedge.hidden, np.tri(4, k=-1))


@pytest.mark.parametrize(
    ("view", "limits", "of_ten"),
    [
        ({}, (0, 1000), 0.01),
        ({"scale": "log"}, (1, 1000), 1 / 3),
        ({"scale": "symlog"}, (0, 1000), np.log(11) / np.log(1001)),
        ({"limits": (-10, 30)}, (-10, 30), 0.5),
    ],
)
def test_scales(view, limits, of_ten):
    scale = tight_scene(aw.Run("aether", [[1000, 0, 10]])[0], view).scale
    assert (scale.low, scale.high) == limits
    assert scale.fractions(np.array([10.0]))[0] == pytest.approx(of_ten)
    assert scale.norm()(10.0) == pytest.approx(of_ten)


@pytest.mark.parametrize(
    ("view", "cause"),
    [
        ({"colour": "red"}, "A view option"),
        ({"show": "speed"}, "show must be"),
        ({"cmap": "nope"}, "no colormap"),
        ({"limits": (3, 3)}, "low below high"),
        ({"span": 10**6}, "at most"),
        ({"axes": (1, 1)}, "two different"),
        ({"at": (1,)}, "not shown"),
        ({"diagonal": 0}, "not shown"),
        ({"center": (1, 1)}, "needs a span"),
        ({"modulus": 0}, "at least 2"),
    ],
)
def test_bad_options(view, cause):
    with pytest.raises(aw.InputError, match=cause):
        aw.draw(aw.Run("aether", 5)[0], **view)
