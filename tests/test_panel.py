"""The explorer with no front end."""

import contextvars
import gc
import io
import threading
import time
import weakref

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np
import pytest
import traitlets
from ipywidgets.widgets.widget import _instances
from PIL import Image

import aether_widgets as aw
from aether_widgets._drawing.frames import Painter
from aether_widgets._widgets import transport
from aether_widgets._widgets.save_controls import DOWNLOADS
from tests import plain
from tests.panels import assert_shows, section, send, settle, text_of, until

ENDLESS = 10**15


def record(panel, trait="step"):
    seen = []
    panel.observe(lambda change: seen.append(change.new), trait)
    return seen


def test_traits_take_effect_at_once_and_are_observable(opened):
    explorer = opened(aw.Explorer())
    steps, seeds, rules = (record(explorer, trait) for trait in ("step", "seed", "rule"))
    explorer.step = 3
    assert_shows(explorer, aw.Run("aether", 101)[3])
    explorer.step = 99
    assert repr(explorer) == "Explorer(rule='aether', seed=101, step=7, total=101)"
    assert "at rest" in explorer._display.status.value
    explorer.rule, explorer.seed = "spread", 32
    assert (steps, seeds, rules) == ([3, 7, 0], [32], ["spread"])
    assert (explorer._choice.rule.value, explorer._choice.seed.value) == ("spread", "32")


def test_observers_see_a_consistent_panel_and_links_work(opened):
    explorer, slider = opened(aw.Explorer()), opened(ipywidgets.IntSlider())
    seen = []
    explorer.observe(lambda change: seen.append((change.new, explorer.grid.step)), "step")
    traitlets.link((explorer, "step"), (slider, "value"))
    slider.value = 4
    explorer._transport.back.click()
    settle(explorer)
    assert (seen, slider.value) == ([(4, 4), (3, 3)], 3)


@pytest.mark.parametrize(
    ("trait", "value"),
    [
        ("step", -1),
        ("step", 1.5),
        ("seed", "x"),
        ("rule", "life"),
        ("view", {"x": 1}),
        ("cell", 3),
        ("playing", "no"),
    ],
)
def test_a_bad_assignment_raises_and_changes_nothing(opened, trait, value):
    explorer = opened(aw.Explorer(step=2))
    with pytest.raises(aw.InputError):
        setattr(explorer, trait, value)
    assert_shows(explorer, aw.Run("aether", 101)[2])


@pytest.mark.parametrize("text", ["abc", "", "1.5", "1.000", "9^9^9", "<b>"])
def test_a_bad_seed_says_why_and_keeps_the_run(opened, text):
    explorer = opened(aw.Explorer(step=3))
    explorer._choice.seed.value = text
    assert text_of(explorer._transport.problem).startswith("Seed: ")
    assert "<b>" not in explorer._transport.problem.value
    assert (explorer.seed, explorer.step) == (101, 3)
    explorer._choice.seed.value = "2^63-1"
    settle(explorer)
    assert (explorer.grid.total, explorer._transport.problem.value) == (2**63 - 1, "")


def test_the_slider_is_useful_at_once_and_ends_at_the_final_step(opened):
    explorer = opened(aw.Explorer("aether", 10**5))
    slider = explorer._transport.slider
    assert slider.max >= 100
    slider.value = reached = slider.max
    settle(explorer)
    assert slider.max > reached
    explorer._transport.end.click()
    settle(explorer)
    assert slider.max == slider.value == 547


def test_single_and_typed_steps_land_exactly_in_a_long_run(opened):
    explorer = opened(aw.Explorer("spread", 10**5))
    controls = explorer._transport
    controls.typed_step.value = "10,001"
    for button in (controls.forward, controls.forward, controls.back):
        button.click()
    settle(explorer)
    assert_shows(explorer, aw.Run("spread", 10**5)[10_002])


def test_play_skips_no_step_and_stops_at_either_end(opened):
    explorer = opened(aw.Explorer())
    explorer.speed, steps = 60, record(explorer)
    for button in (explorer._transport.play, explorer._transport.reverse):
        button.click()
        settle(explorer)
        assert not explorer.playing
    assert steps == [*range(1, 8), *range(6, -1, -1)]


def test_fast_play_takes_many_steps_a_frame_and_starts_over_from_the_end(opened):
    explorer = opened(aw.Explorer("aether", 1000, step=35))
    explorer.speed, steps = 600, record(explorer)
    explorer.playing = True
    settle(explorer)
    assert steps == [0, 10, 20, 30, 35]


def test_pause_with_a_slow_renderer(opened, monkeypatch):
    explorer, paint = opened(aw.Explorer("aether", 10**6)), Painter.paint
    monkeypatch.setattr(Painter, "paint", lambda *given: time.sleep(0.05) or paint(*given))
    explorer.speed, explorer.playing = 60, True
    until(lambda: explorer.step > 2)
    explorer.playing = False
    paused_at = explorer.step
    settle(explorer)
    assert_shows(explorer, aw.Run("aether", 10**6)[paused_at])


def test_play_waits_for_the_browser_and_ends_when_the_output_is_gone(opened):
    explorer = opened(aw.Explorer("aether", 10**6))
    send(explorer, type="hello", id="a", dark=False)
    for expected in (3, 6):
        send(explorer, type="shown", serial=explorer._display.screen.frame["serial"])
        explorer.playing = True
        settle(explorer)
        assert explorer.step == expected
    send(explorer, type="gone", id="a")
    assert not explorer.playing


@pytest.mark.parametrize("interruption", ["cancel", "seed", "rule"])
def test_a_long_seek_shows_progress_and_gives_way(opened, interruption):
    explorer = opened(aw.Explorer("aether", ENDLESS, step=5))
    controls = explorer._transport
    controls.end.click()
    until(lambda: "Computing: step" in controls.activity.value)
    if interruption == "cancel":
        controls.cancel.click()
        expected = aw.Run("aether", ENDLESS)[5]
    elif interruption == "seed":
        explorer._choice.seed.value = "7"
        expected = aw.Run("aether", 7)[0]
    else:
        explorer.rule = "spread"
        expected = aw.Run("spread", ENDLESS)[0]
    settle(explorer)
    assert_shows(explorer, expected)
    assert controls.progress.layout.display == "none"


def test_it_says_when_it_is_compiling(opened, monkeypatch):
    monkeypatch.setattr(transport, "is_compiling", lambda: True)
    explorer = opened(aw.Explorer("aether", 10**6))
    explorer.playing = True
    assert "Compiling" in explorer._transport.activity.value


def test_limits_and_cycles_are_told_in_the_panel(opened):
    explorer = opened(aw.Explorer("aether", -(10**6), 5, memory_limit=5_000_000))
    explorer._transport.end.click()
    settle(explorer)
    assert "memory limit" in explorer._transport.problem.value
    assert_shows(explorer, aw.Run("aether", -(10**6), 5)[explorer.run.reached])
    torus = opened(aw.Explorer("spread", 388, edges="wrap", shape=(4, 4)))
    torus._transport.end.click()
    settle(torus)
    assert text_of(torus._display.status).startswith("Step 13 cycle of period 2 from step 13")


def test_an_unexpected_error_is_shown_and_logged(opened, monkeypatch, caplog):
    explorer = opened(aw.Explorer())
    monkeypatch.setattr(Painter, "paint", lambda *_: 1 / 0)
    explorer._transport.forward.click()
    settle(explorer)
    explorer._player.refresh()
    assert "ZeroDivisionError" in explorer._transport.problem.value
    assert caplog.records[0].exc_info  # which fails any other test
    caplog.clear()


def test_moving_the_slider_leaves_one_picture_and_no_figure(opened):
    plt.close("all")
    explorer = opened(aw.Explorer("spread", 1000))
    count, sizes = len(_instances), set()
    for step in range(1, 101):
        explorer._transport.slider.value = step
        sizes.add(Image.open(io.BytesIO(explorer._display.screen.frame["png"])).size)
    assert (len(_instances), plt.get_fignums(), sizes) == (count, [], {(590, 480)})


def test_closing_releases_widgets_threads_and_runs():
    before, runs = set(_instances), []
    for number in range(50):
        explorer = aw.Explorer("aether", 1000, dims=2 + number % 2)
        section(explorer, ("Start", "View", "Save")[number % 3])
        explorer.playing = True
        runs.append(weakref.ref(explorer.run))
        explorer.close()
    aw.Comparison(aw.Run("aether", 5), aw.Run("spread", 5)).close()
    aw.Prediction().close()
    del explorer
    until(lambda: "aether-player" not in [thread.name for thread in threading.enumerate()])
    gc.collect()
    assert set(_instances) <= before
    assert not any(run() for run in runs)


def test_a_saved_notebook_gets_a_still_and_nothing_needs_jslink(opened):
    bundle = opened(aw.Explorer(step=3))._repr_mimebundle_()
    assert bundle["image/png"].startswith("iVBOR")
    assert bundle["text/plain"] == "Explorer(rule='aether', seed=101, step=3, total=101)"
    assert not any("Link" in widget._model_name for widget in _instances.values())


def test_hover_click_and_keys_explain_a_cell(opened):
    explorer = opened(aw.Explorer(step=2))
    send(explorer, type="hover", place=[3, 3])
    assert text_of(explorer._display.hover) == "Cell (-1, -1) holds 10"
    send(explorer, type="click", place=[3, 3])
    settle(explorer)
    assert "Round 2: its lead is 6 - 0 = 6. That among 3" in explorer._display.explanation.value
    assert explorer._display.screen.frame["overlay"].count("<polygon") == 4
    explorer.step = 3
    assert "holds 2 at step 3" in explorer._display.explanation.value
    for key, cell in (("ArrowRight", (-1, 0)), ("Escape", None), ("Enter", (0, 0))):
        send(explorer, type="key", key=key)
        settle(explorer)
        assert explorer.cell == cell


def test_zoom_reaches_the_numbers_and_pan_moves_the_window(opened):
    explorer = opened(aw.Explorer("aether", 10**7, step=300))
    explorer.cell = (20, -7)
    for _ in range(12):
        send(explorer, type="key", key="+")
        settle(explorer)
    assert explorer.view == {"center": (20, -7), "span": 9}
    send(explorer, type="pan", window=explorer._display.screen.frame["window"], by=[2, -1])
    settle(explorer)
    assert explorer.view == {"center": (22, -8), "span": 9}
    section(explorer, "View").fit.click()
    settle(explorer)
    assert explorer.view == {}


def test_an_observers_own_work_is_not_cancelled(opened):
    explorer, finals = opened(aw.Explorer()), []

    def observe(_):
        time.sleep(0.15)  # past the time that a click may take
        finals.append(aw.Run("aether", 10**4).final().step)

    explorer.observe(observe, "step")
    explorer._transport.forward.click()
    settle(explorer)
    assert finals == [137]


def test_threads_inherit_the_context_that_the_kernel_needs(opened):
    explorer, parent, seen = opened(aw.Explorer()), contextvars.ContextVar("parent"), set()
    parent.set("cell")
    explorer.observe(lambda _: seen.add(parent.get(None)), "step")
    explorer.speed, explorer.playing = 60, True
    settle(explorer)
    assert seen == {"cell"}


def test_an_assignment_does_not_wait_for_an_endless_seek(opened):
    explorer = opened(aw.Explorer(lambda value, neighbours: [0, 0, 0, value], 5))
    explorer._transport.end.click()
    explorer.view = {"cmap": "gray"}
    explorer.set_trait("step", 2)
    assert (explorer.view, explorer.grid[0, 2]) == ({"cmap": "gray"}, 5)


def test_a_download_survives_a_click(opened, monkeypatch):
    explorer, sent = opened(aw.Explorer("aether", 10**5, step=60)), {}
    monkeypatch.setattr(explorer._display.screen, "download", sent.__setitem__)
    save = section(explorer, "Save")
    save.kind.value = "Movie (GIF)"
    save.download.click()
    send(explorer, type="click", place=[20, 20])
    settle(explorer)
    assert list(sent) == ["aether.gif"]


def test_a_held_slider_does_not_stretch_and_play_leaves_the_step_box_alone(opened):
    explorer = opened(aw.Explorer("aether", 10**9))
    controls = explorer._transport
    end = controls.slider.max
    for held in (True, False):
        send(explorer, type="scrub", step=end, held=held)
        settle(explorer)
        assert (controls.slider.max == end) == held
    typed = record(controls.typed_step, "value")
    explorer.playing = True
    until(lambda: explorer.step > end + 3)
    assert typed == [""]


def test_the_side_follows_and_resizes_a_finite_grid(opened):
    explorer = opened(aw.Explorer("aether", [[1, 2], [3, 4]], edges="wrap"))
    start = section(explorer, "Start")
    assert start.side.value == "2"
    start.side.value = "5"
    start.edges.value = "wall"
    settle(explorer)
    assert (explorer.run.edges, explorer.grid.shape, explorer.grid[0, 0]) == ("wall", (5, 5), 4)


def test_menus_never_go_blank(opened):
    explorer = opened(aw.Explorer("aether", 99, 3, parity="odd", cmap="gray", diagonal=2))
    menus = [*section(explorer, "View").controls.values(), explorer._slices.diagonal]
    explorer.view = {}
    assert [menu.index for menu in menus] == [0] * 5


def test_painting_erasing_and_undo(opened):
    explorer = opened(aw.Explorer(step=4))
    start = section(explorer, "Start")
    for tool, places, first in (
        ("paint", [[8, 10]], True),
        ("paint", [[9, 10]], False),
        ("erase", [[8, 8]], True),
    ):
        start.tool.value = tool
        settle(explorer)
        send(explorer, type="paint", places=places, first=first)
        settle(explorer)
    assert plain.cells_of(explorer.grid) == {(0, 2): 100, (1, 2): 100}
    for total in (301, 101):
        start.undo.click()
        settle(explorer)
        assert explorer.grid.total == total
    assert start.undo.disabled


def test_uploads(opened):
    explorer = opened(aw.Explorer())
    upload = section(explorer, "Start").upload
    for size, content, problem in (
        (10**7, b"", "limit is 8 MB"),
        (3, b"1;x", "column 2"),
        (3, b"4;5", ""),
    ):
        upload._handle_custom_msg({"name": "a.csv", "size": size}, [memoryview(content)])
        settle(explorer)
        assert problem in explorer._transport.problem.value
    assert explorer.seed.tolist() == [[4, 5]]


@pytest.mark.parametrize("kind", [kind for kind in DOWNLOADS if "MP4" not in kind])
def test_downloads(opened, monkeypatch, kind):
    explorer, sent = opened(aw.Explorer("aether", 999, 3, step=2, at=(1,))), {}
    monkeypatch.setattr(explorer._display.screen, "download", sent.__setitem__)
    save = section(explorer, "Save")
    save.kind.value = kind
    save.download.click()
    settle(explorer)
    [(name, content)] = sent.items()
    marks = {
        "png": b"PNG",
        "svg": b"<svg",
        "pdf": b"%PDF",
        "gif": b"GIF89",
        "html": b"<html",
        "run": b"PK",
    }
    assert marks.get(name.split(".")[-1], f",{explorer.grid[0, 0, 1]},".encode()) in content


@pytest.mark.parametrize(
    "options",
    [
        {"seed": -(10**9), "dims": 3, "step": 4, "parity": "odd", "at": (1,), "diagonal": 2},
        {"seed": 2 * 10**7, "edges": "wall", "shape": (5, 6), "step": 2, "limits": (0, 9)},
        {"seed": [[0, 7], [10**30, 0]], "step": 1},
        {"seed": aw.random_region(9, 1, 50), "edges": "wrap", "show": "modulo"},
    ],
)
def test_the_line_of_python_recreates_what_is_shown(opened, options):
    explorer = opened(aw.Explorer("spread", **options))
    again = opened(eval(explorer._world.code()))
    assert again._display.screen.frame["png"] == explorer._display.screen.frame["png"]
    assert again.grid == explorer.grid


def test_plots_follow_the_slider(opened):
    explorer = opened(aw.Explorer("aether", 1000))
    section(explorer, "View").plotting.value = True
    pictures = set()
    for step in (0, 20):
        explorer.step = step
        settle(explorer)
        pictures.add(bytes(explorer._plots.picture.value))
    cursor = explorer._plots._plots._cursors[1]
    assert (len(pictures), *np.ravel(cursor.get_data())) == (2, 20, explorer.grid.peak)


@pytest.mark.parametrize("name", ["flower", "comet"])
def test_presets_open_from_the_menu_and_from_code(opened, name):
    explorer = opened(aw.Explorer())
    section(explorer, "Start").preset.value = name
    settle(explorer)
    assert_shows(explorer, opened(aw.Explorer.preset(name)).grid)
    assert explorer.view == aw.PRESETS[name].view
    explorer._choice.seed.value = "101"
    settle(explorer)
    assert (explorer.view, section(explorer, "Start").preset.index) == ({}, 0)


def test_a_comparison_plays_until_every_run_rests(opened):
    both = opened(aw.Comparison(aw.Run("aether", 101), aw.Run("spread", 32)))
    both.speed, both.playing = 60, True
    settle(both)
    assert both.grids == (aw.Run("aether", 101).final(), aw.Run("spread", 32).final())
    assert both.step == both._transport.slider.max == 7
    with pytest.raises(aw.InputError, match="at least 2"):
        aw.Comparison(aw.Run("aether", 1))


def test_a_prediction_marks_cells_and_explains_the_wrong_ones(opened):
    quiz = opened(aw.Prediction("spread", 32))
    quiz._buttons["Reveal"].click()
    quiz._boxes[0, 0].value = "6"
    quiz._buttons["Check"].click()
    assert [cell for cell, box in quiz._boxes.items() if "aw-wrong" in box._dom_classes] == [(0, 0)]
    assert "32 among 5" in quiz._verdict.value
    for text, verdict in (("eight", "not a whole number"), ("8", "Every cell is right")):
        quiz._boxes[0, 0].value = text
        quiz._buttons["Check"].click()
        assert verdict in quiz._verdict.value
    quiz._buttons["Next step"].click()
    assert (len(quiz._boxes), repr(quiz)) == (25, "Prediction(Run('spread', 32, dims=2), step=1)")
