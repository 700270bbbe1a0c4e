"""A panel has one request and one start. Everything else follows from those."""

import io

import numpy as np
import pytest
from PIL import Image

import aether_widgets as aw
from tests import plain
from tests.panels import Hands, text_in


def fifths(value, neighbours):
    """No path can follow `isinstance`, so its steps take many slices."""
    return [value // 5 * isinstance(value, int)] * 4


def fade(value, neighbours, gap=1):
    return max(value - 1 // (gap > 0) * gap, 0)


@pytest.fixture
def fading(opened):
    return Hands(opened(aw.Explorer(aw.next_state(fade), [[60]], edges="wrap", step=40)))


def set_gap(hands, clock, text):
    hands.set("gap", text)
    clock.settle()
    return hands.panel.step


@pytest.mark.parametrize("ask", [("Step", "300"), ("Jump to the end",)])
def test_a_download_is_of_the_step_that_was_asked_for(opened, clock, tmp_path, ask):
    hands = Hands(opened(aw.Explorer(fifths, 3000))).unfold("Save")
    (hands.set if len(ask) == 2 else hands.press)(*ask)
    assert hands.panel._player.is_waiting
    hands.set("File", "Values (CSV)")
    hands.press("Download")
    clock.settle()
    run = aw.Run("spread", 3000)
    grid = run[300] if len(ask) == 2 else run.final()
    (tmp_path / "got.csv").write_bytes(hands.downloads[f"fifths-3000-step-{grid.step}.csv"])
    assert np.array_equal(aw.read_grid(tmp_path / "got.csv"), grid)
    assert hands.panel.grid == grid


def test_a_parameter_keeps_the_step_until_the_person_moves(fading, clock):
    assert [set_gap(fading, clock, gap) for gap in ("3", "2", "1", "3")] == [20, 30, 40, 20]
    fading.press("Jump to the end")
    clock.settle()
    assert set_gap(fading, clock, "1") == 20


@pytest.mark.parametrize("bad", ["0", "wide"])
def test_a_bad_parameter_does_not_lose_the_step(fading, clock, bad):
    set_gap(fading, clock, bad)
    assert fading.problem
    assert (set_gap(fading, clock, "1"), fading.problem) == (40, "")


def test_a_bad_parameter_from_python_changes_nothing(fading, clock):
    with pytest.raises(aw.RuleError, match="ZeroDivisionError"):
        fading.panel.params = {"gap": 0}
    clock.settle()
    assert (fading.panel.step, fading.panel.params) == (40, {"gap": 1})


def test_during_a_jump_the_advice_leads_to_where_it_is_going(opened, clock):
    hands = Hands(opened(aw.Explorer()))
    hands.set("Seed", "10^8")
    hands.set("Step", "40000")
    script = hands.part("PanelScript")
    assert "aw.Explorer('aether', seed=10**8, step=40000)" in text_in(script.advice)
    hands.press("Cancel")
    assert "step=40000" not in script.advice


def test_a_solid_has_the_values_of_its_slice_and_a_movie_that_turns(opened, clock, tmp_path):
    hands = Hands(opened(aw.Explorer("aether", 300, 3, step=4, solid=True))).unfold("Save")
    assert dict(hands.part("File").options)["Turning solid (GIF)"] == "All slices (GIF)"
    for kind in ("Values (CSV)", "All slices (GIF)"):
        hands.set("File", kind)
        hands.press("Download")
        clock.settle()
    (tmp_path / "got.csv").write_bytes(hands.downloads["aether-300-3d-step-4.csv"])
    assert np.array_equal(aw.read_grid(tmp_path / "got.csv"), hands.panel.grid.plane())
    assert (
        Image.open(io.BytesIO(hands.downloads["aether-300-3d-step-4-turning.gif"])).n_frames == 90
    )


def painting(opened, *arguments, **options):
    hands = Hands(opened(aw.Explorer(*arguments, **options))).unfold("Start")
    hands.set("Mouse", "paint")
    return hands


@pytest.mark.parametrize("is_saved_between", [False, True])
def test_a_new_background_fills_all_that_was_not_painted(opened, clock, tmp_path, is_saved_between):
    hands = painting(opened, "sandpile", 50, background=1)
    hands.send("paint", places=[[2, 3], [-1, 0]], first=True)
    hands.set("Mouse", "erase")
    hands.send("paint", places=[[-1, 0]], first=True)
    if is_saved_between:
        clock.settle()
        hands.panel.run.save(tmp_path / "painted.run")
        hands.upload("painted.run", (tmp_path / "painted.run").read_bytes())
        hands.set("Step", "0")
    hands.set("Background", "2")
    clock.settle()
    assert plain.cells_of(hands.panel.grid[-9:10, -9:10] - 2) == {(0, 0): 48, (2, 3): 98}


def test_a_painted_sheet_keeps_its_shape(opened, clock):
    hands = painting(opened, "aether", np.arange(32).reshape(4, 8))
    hands.send("paint", places=[[1, 1]], first=True)
    hands.set("Edges", "wrap")
    clock.settle()
    assert (hands.panel.run.shape, hands.panel.grid[1, 1]) == ((4, 8), 100)


@pytest.mark.parametrize("seed", [101, np.ones((4, 8), int), aw.sources({(0, 6): 9})])
def test_a_typed_side_holds_for_edges_that_are_chosen_later(opened, clock, seed):
    hands = Hands(opened(aw.Explorer("aether", seed))).unfold("Start")
    hands.set("Side", "14")
    hands.set("Edges", "wrap")
    clock.settle()
    assert hands.panel.run.shape == (14, 14)


def test_a_side_too_small_for_the_start_is_kept_for_a_random_region(opened, clock):
    hands = Hands(opened(aw.Explorer("forest-fire"))).unfold("Start")
    hands.set("Side", "50")
    assert "This start needs a side of 144" in hands.words()
    hands.press("Random region")
    clock.settle()
    assert hands.panel.run.shape == (50, 50)
    assert "This start needs" not in hands.words()


def test_nothing_is_said_about_the_edges_of_a_whole_grid_rule(opened):
    run = aw.Run(
        aw.whole_grid(lambda cells, _: np.roll(cells, 1)), np.eye(3, dtype=int), edges="sink"
    )
    hands = Hands(opened(aw.Explorer(run))).unfold("Start")
    assert "grid 3×3" in hands.frame["label"] and not hands.can_see("Edges")
    corner = run.explain(0, (-1, -1))
    assert (corner.neighbours, corner.after, "Beyond" in str(corner)) == ((0, 0, 1), 1, False)
