"""The explorer with no front end: its traits, and the controls of time and view."""

import asyncio
import contextvars
import gc
import weakref

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np
import pytest
import traitlets
from ipywidgets.widgets.widget import _instances

import aether_widgets as aw
from aether_widgets._pictures.frames import Painter
from aether_widgets._pictures.plots import Plots
from tests.panels import Hands, text_in

ENDLESS = 10**15


def record(panel, trait="step"):
    seen = []
    panel.observe(lambda change: seen.append(change.new), trait)
    return seen


def test_traits_take_effect_at_once_and_are_observable(opened):
    explorer = opened(aw.Explorer())
    hands = Hands(explorer)
    steps, seeds, rules = (record(explorer, trait) for trait in ("step", "seed", "rule"))
    explorer.step = 3
    hands.assert_shows(aw.Run("aether", 101)[3])
    explorer.step = 99
    assert repr(explorer) == "Explorer(rule='aether', seed=101, step=7, total=101)"
    assert "at rest" in hands.words("aw-status")
    explorer.rule, explorer.seed = "spread", 32
    assert (steps, seeds, rules) == ([3, 7, 0], [32], ["spread"])
    assert (hands.part("Rule").value, hands.part("Seed").value) == ("spread", "32")


def test_observers_see_a_consistent_panel_and_links_work(opened):
    explorer, slider = opened(aw.Explorer()), opened(ipywidgets.IntSlider())
    seen = []
    explorer.observe(lambda new: seen.append((new.new, explorer.grid.step, explorer.seed)), "step")
    traitlets.link((explorer, "step"), (slider, "value"))
    slider.value = 4
    Hands(explorer).press("One step back")
    assert (seen, slider.value) == ([(4, 4, 101), (3, 3, 101)], 3)
    explorer.seed = 7
    assert seen[-1] == (0, 0, 7)


def test_an_observer_may_assign_and_assignments_may_be_held(opened):
    explorer = opened(aw.Explorer(step=5))
    explorer.observe(lambda change: setattr(explorer, "cell", (0, change.new)), "step")
    with explorer.hold_trait_notifications():
        explorer.seed, explorer.step = 1000, 20
    assert explorer.cell == (0, 20)
    Hands(explorer).assert_shows(aw.Run("aether", 1000)[20])


def test_a_bad_assignment_that_was_held_back_leaves_no_trace(opened):
    explorer = opened(aw.Explorer(step=5))
    steps = record(explorer)
    with pytest.raises(aw.InputError), explorer.hold_trait_notifications():
        explorer.seed, explorer.step = "junk", 2
    assert (explorer.seed, explorer.step, steps) == (101, 5, [])


def test_an_observer_that_moves_the_step_leaves_links_in_agreement(opened):
    explorer, slider = opened(aw.Explorer(step=2)), opened(ipywidgets.IntSlider())
    traitlets.link((explorer, "step"), (slider, "value"))
    explorer.observe(lambda _: setattr(explorer, "step", 5), "seed")
    explorer.seed = 1000
    assert (explorer.step, slider.value) == (5, 5)


def test_a_grid_as_the_seed_keeps_its_origin_and_is_announced_once(opened):
    explorer = opened(aw.Explorer())
    seeds, lopsided = (
        record(explorer, "seed"),
        aw.Run("aether", aw.sources({(0, 1): 5, (0, 2): 7}))[0],
    )
    explorer.seed = lopsided
    assert (explorer.grid, len(seeds)) == (lopsided, 1)


@pytest.mark.parametrize(
    ("trait", "value"),
    [
        ("step", -1),
        ("step", 1.5),
        ("step", None),
        ("seed", "x"),
        ("seed", None),
        ("rule", "nope"),
        ("view", {"x": 1}),
        ("view", None),
        ("cell", 3),
        ("playing", "no"),
    ],
)
def test_a_bad_assignment_raises_and_changes_nothing(opened, trait, value):
    explorer = opened(aw.Explorer(step=2))
    with pytest.raises(aw.InputError):
        setattr(explorer, trait, value)
    Hands(explorer).assert_shows(aw.Run("aether", 101)[2])


def test_the_slider_is_useful_at_once_and_ends_at_the_final_step(opened, clock):
    hands = Hands(opened(aw.Explorer("aether", 10**5)))
    slider = hands.part("aw-slider")
    assert slider.max >= 100
    slider.value = reached = slider.max
    clock.settle()
    assert slider.max > reached
    hands.press("Jump to the end")
    clock.settle()
    assert slider.max == slider.value == 547


def test_single_and_typed_steps_land_exactly_in_a_long_run(opened, clock):
    hands = Hands(opened(aw.Explorer("spread", 10**5)))
    hands.set("Step", "10,001")
    for button in ("One step forward", "One step forward", "One step back"):
        hands.press(button)
    clock.settle()
    hands.assert_shows(aw.Run("spread", 10**5)[10_002])


def test_play_skips_no_step_and_stops_at_either_end(opened, clock):
    explorer = opened(aw.Explorer())
    explorer.speed, steps = 60, record(explorer)
    for button in ("Play", "Play backward"):
        Hands(explorer).press(button)
        clock.settle()
        assert not explorer.playing
    assert steps == [*range(1, 8), *range(6, -1, -1)]


def test_fast_play_takes_many_steps_a_frame_and_starts_over_from_the_end(opened, clock):
    explorer = opened(aw.Explorer("aether", 1000, step=35))
    explorer.speed, steps = 600, record(explorer)
    explorer.playing = True
    clock.settle()
    assert steps == [0, 10, 20, 30, 35]


def test_pause_with_a_slow_renderer(opened, clock, monkeypatch):
    explorer, paint = opened(aw.Explorer("aether", 10**6)), Painter.paint

    def paint_slowly(*given, **options):
        clock.time += 0.05
        return paint(*given, **options)

    monkeypatch.setattr(Painter, "paint", paint_slowly)
    explorer.speed, explorer.playing = 60, True
    clock.until(lambda: explorer.step > 2)
    explorer.playing = False
    paused_at = explorer.step
    clock.settle()
    Hands(explorer).assert_shows(aw.Run("aether", 10**6)[paused_at])


def test_play_waits_for_the_browser_and_ends_when_the_output_is_gone(opened, clock):
    hands = Hands(opened(aw.Explorer("aether", 10**6)))
    hands.send("hello", "PanelScript")
    for expected in (3, 6):
        hands.send("shown", serial=hands.frame["serial"])
        hands.panel.playing = True
        clock.advance(2)
        assert hands.panel.step == expected
    hands.send("gone", "PanelScript")
    clock.advance(1.5)
    assert not hands.panel.playing


@pytest.mark.parametrize("interruption", ["cancel", "seed", "rule"])
def test_a_long_seek_shows_progress_and_gives_way(opened, clock, interruption):
    hands = Hands(opened(aw.Explorer("aether", ENDLESS, step=5)))
    hands.press("Jump to the end")
    clock.until(lambda: "Computing: step" in hands.words())
    if interruption == "cancel":
        hands.press("Cancel")
        expected = aw.Run("aether", ENDLESS)[5]
    elif interruption == "seed":
        hands.set("Seed", "7")
        expected = aw.Run("aether", 7)[0]
    else:
        hands.panel.rule = "spread"
        expected = aw.Run("spread", ENDLESS)[0]
    clock.settle()
    hands.assert_shows(expected)
    assert not hands.can_see("Cancel")


def test_limits_and_cycles_are_told_in_the_panel(opened, clock):
    hands = Hands(opened(aw.Explorer("aether", -(10**6), 5, memory_limit=5_000_000)))
    hands.press("Jump to the end")
    clock.settle()
    assert "memory limit" in hands.problem
    hands.assert_shows(aw.Run("aether", -(10**6), 5)[hands.panel.run.reached])
    torus = Hands(opened(aw.Explorer("spread", 388, edges="wrap", shape=(4, 4))))
    torus.press("Jump to the end")
    clock.settle()
    assert torus.words("aw-status").startswith("Step 13 cycle of period 2 from step 13")


def test_an_unexpected_error_is_shown_and_logged(opened, monkeypatch, caplog):
    hands = Hands(opened(aw.Explorer()))
    with monkeypatch.context() as patch:
        patch.setattr(Painter, "paint", lambda *_, **__: 1 / 0)
        hands.press("One step forward")
    assert "ZeroDivisionError" in hands.problem
    assert caplog.records[0].exc_info  # which fails any other test
    caplog.clear()


def test_moving_the_slider_leaves_one_picture_and_no_figure(opened, clock):
    plt.close("all")
    hands = Hands(opened(aw.Explorer("spread", 1000)))
    count, sizes = len(_instances), set()
    for step in range(1, 101):
        hands.set("aw-slider", step)
        sizes.add(tuple(hands.frame["size"]))
    assert (len(_instances), plt.get_fignums(), sizes) == (count, [], {(560, 480)})


def test_closing_releases_widgets_timers_and_runs(clock):
    before, runs = set(_instances), []
    for number in range(50):
        explorer = aw.Explorer("aether", 1000, dims=2 + number % 2)
        Hands(explorer).unfold(("Start", "View", "Save")[number % 3])
        if number % 3 == 2:
            Hands(explorer).press("Download")
        explorer.playing = True
        runs.append(weakref.ref(explorer.run))
        explorer.close()
    aw.Comparison(aw.Run("aether", 5), aw.Run("spread", 5)).close()
    aw.Prediction().close()
    del explorer
    gc.collect()
    assert clock.waiting == []
    assert set(_instances) <= before
    assert not any(run() for run in runs)


def test_a_saved_notebook_gets_a_still_and_nothing_needs_jslink(opened):
    bundle = opened(aw.Explorer(step=3))._repr_mimebundle_()
    assert bundle["image/png"].startswith("iVBOR")
    assert bundle["text/plain"] == "Explorer(rule='aether', seed=101, step=3, total=101)"
    assert not any("Link" in widget._model_name for widget in _instances.values())


def test_hover_click_and_keys_explain_a_cell(opened):
    explorer = opened(aw.Explorer(step=2))
    hands = Hands(explorer)
    hands.point_at(3, 3)
    assert hands.words("aw-hover") == "Cell (-1, -1) holds 10"
    hands.click(3, 3)
    assert "6 ÷ 3 = 2 ■↑← 2" in hands.words()
    assert hands.frame["overlay"].count("<polygon") == 4
    assert "<text" not in hands.frame["overlay"]  # it would cover the cells' numbers
    assert "Cell (-1, -1) goes from 10 to 2." in hands.frame["announcement"]
    explorer.step = 3
    assert "goes from 2 to 6" in hands.words()
    explorer.cell = None
    assert (hands.frame["overlay"], "goes from" in hands.words()) == ("", False)
    explorer.cell = (-1, -1)
    for key, cell in (("ArrowRight", (-1, 0)), ("Escape", None), ("Enter", (0, 0))):
        hands.send("key", key=key)
        assert explorer.cell == cell


def test_the_hover_line_follows_a_view_that_moves_under_the_pointer(opened):
    hands = Hands(opened(aw.Explorer(step=2)))
    hands.point_at(3, 4)
    assert hands.words("aw-hover") == "Cell (-1, 0) holds 5"
    hands.panel.view = {"span": 27}
    assert hands.words("aw-hover") == "Cell (-3, 0) holds 0"


def test_screen_readers_get_a_table_and_are_spared_the_frames_of_play(opened, clock):
    hands = Hands(opened(aw.Explorer(step=1, span=3)))
    assert text_in(hands.frame["table"]).endswith("row -1 0 20 0 row 0 20 21 20 row 1 0 20 0")
    hands.press("Play")
    clock.until(lambda: hands.panel.step == 3)
    assert hands.frame["announcement"] == hands.frame["table"] == ""
    hands.press("Pause")
    assert hands.frame["announcement"] == "Step 3."


def test_zoom_reaches_the_numbers_and_pan_moves_the_window(opened):
    explorer = opened(aw.Explorer("aether", 10**7, step=300))
    hands, explorer.cell = Hands(explorer), (20, -7)
    for _ in range(12):
        hands.send("key", key="+")
    assert explorer.view == {"center": (20, -7), "span": 9}
    hands.send("pan", window=hands.frame["window"], by=[2, -1])
    assert explorer.view == {"center": (22, -8), "span": 9}
    hands.unfold("View").press("Fit")
    assert explorer.view == {}


def test_whatever_hides_or_alters_the_values_is_named_and_can_be_reset(opened):
    view = {"show": "modulo", "modulus": 3, "parity": "odd", "wedge": True, "limits": (0, 2)}
    hands = Hands(opened(aw.Explorer("aether", 99, 3, span=11, at=(-1,), diagonal=2, **view)))
    assert hands.captions == [
        "Value modulo 3",
        "Slice x1 = x3 - 1",
        "Odd cells only",
        "One wedge",
        "Zoom: 11 cells",
        "Colours locked: 0 to 2",
    ]
    for caption in hands.frame["captions"]:
        hands.send("reset", options=caption["options"])
    assert (hands.panel.view, hands.captions) == ({}, ["Slice x3 = 0"])


def test_an_observers_own_work_is_not_cancelled(opened, clock):
    explorer, finals = opened(aw.Explorer()), []

    def observe(_):
        clock.time += 1  # past the time that a slice may take
        finals.append(aw.Run("aether", 10**4).final().step)

    explorer.observe(observe, "step")
    Hands(explorer).press("One step forward")
    clock.settle()
    assert finals == [137]


def test_play_keeps_the_context_that_the_kernel_needs():
    explorer, parent, seen = aw.Explorer(), contextvars.ContextVar("parent"), set()
    explorer.observe(lambda _: seen.add(parent.get(None)), "step")

    async def play():
        parent.set("cell")
        explorer.speed, explorer.playing = 60, True
        while explorer.playing:
            await asyncio.sleep(0.01)

    asyncio.run(play())
    explorer.close()
    assert seen == {"cell"}


def test_an_assignment_does_not_wait_for_an_endless_seek(opened):
    explorer = opened(aw.Explorer(lambda value, neighbours: [0, 0, 0, value], 5))
    Hands(explorer).press("Jump to the end")
    explorer.view = {"cmap": "gray"}
    explorer.set_trait("step", 2)
    assert (explorer.view, explorer.grid[0, 2]) == ({"cmap": "gray"}, 5)


def test_a_held_slider_does_not_stretch_and_play_leaves_the_step_box_alone(opened, clock):
    hands = Hands(opened(aw.Explorer("aether", 10**9)))
    slider = hands.part("aw-slider")
    end = slider.max
    for held in (True, False):
        hands.send("scrub", "PanelScript", step=end, held=held)
        clock.settle()
        assert (slider.max == end) == held
    typed = record(hands.part("Step"), "value")
    hands.panel.playing = True
    clock.until(lambda: hands.panel.step > end + 3)
    assert typed == [""]


def test_menus_never_go_blank(opened):
    hands = Hands(opened(aw.Explorer("aether", 99, 3, parity="odd", cmap="gray", diagonal=2)))
    hands.unfold("View").panel.view = {}
    menus = ("Show", "Parity", "Colours", "Scale", "Cut")
    assert [hands.part(menu).index for menu in menus] == [0] * 5


@pytest.fixture
def plotted(monkeypatch):
    """The rows, the marked step and the note of each picture of the plots."""
    calls, svg = [], Plots.svg

    def note_call(plots, rows, step, cells, note):
        calls.append((rows, step, note))
        return svg(plots, rows, step, cells, note)

    monkeypatch.setattr(Plots, "svg", note_call)
    return calls


def test_plots_follow_the_slider(opened, clock, plotted):
    hands = Hands(opened(aw.Explorer("aether", 1000))).unfold("View")
    hands.set("Plot measurements over time", True)
    pictures = set()
    for step in (0, 20):
        hands.panel.step = step
        clock.settle()
        pictures.add(hands.part("aw-plots").value)
    rows, marked, _ = plotted[-1]
    assert (len(pictures), marked, rows[20].peak) == (2, 20, hands.panel.grid.peak)


@pytest.mark.parametrize(("seed", "dims", "step"), [(-1925, 3, 323), (10**6, 1, 428), (3000, 1, 0)])
def test_plots_keep_the_extremes(opened, clock, plotted, monkeypatch, seed, dims, step):
    monkeypatch.setattr("aether_widgets._panel.model.plotter._FIRST_ROUND_SECONDS", 0)
    run = aw.Run("aether" if step else "spread", seed, dims)
    hands = Hands(opened(aw.Explorer(run, step=step or 6000))).unfold("View")
    hands.set("Plot measurements over time", True)
    clock.settle()
    assert "samples" in plotted[0][2]
    rows, last, note = plotted[-1]
    every_step = np.transpose(list(run.measure(range(last + 1)).values()))
    assert note == ""
    assert len(rows) < 4100
    rows = [row[: every_step.shape[1]] for row in rows]
    assert np.array_equal(np.max(rows, axis=0), every_step.max(axis=0))
    assert np.array_equal(np.min(rows, axis=0), every_step.min(axis=0))


def test_a_comparison_plays_until_every_run_rests(opened, clock):
    both = opened(aw.Comparison(aw.Run("aether", 101), aw.Run("spread", 32)))
    both.speed, both.playing = 60, True
    clock.settle()
    assert both.grids == (aw.Run("aether", 101).final(), aw.Run("spread", 32).final())
    assert both.step == Hands(both).part("aw-slider").max == 7
    with pytest.raises(aw.InputError, match="at least 2"):
        aw.Comparison(aw.Run("aether", 1))


def test_a_comparison_shares_its_colours_and_says_when_each_run_came_to_rest(opened):
    hands = Hands(opened(aw.Comparison(aw.Run("spread", 1000), aw.Run("aether", 1000), step=142)))
    assert "at rest since step 142" in hands.words()
    assert "at rest since step 35" in hands.words()
    assert ">12</text>" in hands.frame["marks"]  # Aether's peak, on Spread's colour bar
    hands.set("One colour scale", False)
    assert ">12</text>" not in hands.frame["marks"]
