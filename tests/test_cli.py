import itertools
import json
import signal
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import Mock

import pytest
from PIL import Image

import aether_widgets as aw
from aether_widgets._base.work import finish
from aether_widgets._cli import main
from aether_widgets._cli.lab import lessons_folder
from aether_widgets._files.disk import replacing
from aether_widgets._files.run_format import Bookmark
from aether_widgets._files.run_reading import read_contents
from aether_widgets._files.run_writing import write_run
from aether_widgets._teaching.lesson_copies import START_PAGE


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line):
        try:
            status = main(line.split())
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def test_run_prints_a_grid_or_a_summary(command):
    summary = "step 3, total 32, peak 4, width 5, at rest\n"
    assert command("run spread 32") == (0, f"{aw.Run('spread', 32)[3]}\n{summary}", "")
    assert command("run spread 32 --print summary")[1] == summary
    assert command("run aether 10^5")[1] == "step 547, total 100000, peak 52, width 99, at rest\n"


@pytest.mark.parametrize("seed", ["-1000", "-1e3", "-10^3", "-1,000", "−1000"])
def test_negative_seeds_are_taken_as_typed(command, seed):
    assert command(f"run aether {seed} --step 1 --print summary")[1].startswith(
        "step 1, total -1000"
    )


def test_saving_resuming_and_grid_files(command):
    command("run aether 1000 --step 10 --save a.run -o a.csv")
    assert aw.load("a.run").reached == 10
    assert "step 35" in command("run --resume a.run")[1]
    assert aw.load("a.run").reached == 35
    assert "step 25" in command("run aether --grid a.csv")[1]


def test_render(command):
    view = "--at -1 --center -1,1 --span 5"
    assert command(f"render aether 999 --dims 3 --step 4 {view} --cell-pixels 2 -o a.png")[0] == 0
    assert Image.open("a.png").size == (10, 10)
    assert command("render spread 99 --steps 0:6:2 --show change --limits -9,9 -o a.gif")[0] == 0
    assert Image.open("a.gif").n_frames == 4


@pytest.mark.parametrize("line", ["run aether 5 --save", "run aether 5 -o", "render aether 5 -o"])
def test_no_file_is_overwritten_unasked(command, tmp_path, line):
    path = tmp_path / ("mine.png" if "render" in line else "mine.csv")
    path.write_text("mine")
    assert "--force" in command(f"{line} {path.name}")[2]
    assert path.read_text() == "mine"
    assert command(f"{line} {path.name} --force")[0] == 0
    assert path.read_bytes() != b"mine"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "required"),
        ("run", "Give a rule"),
        ("run nope 5", "no rule"),
        ("run life 5", "not a state"),
        ("render life 1 --show gave -o a.png", "view 'gave' is for sharing"),
        ("mark nowhere", "not a folder"),
        ("run aether 1.5", "fractions"),
        ("run aether 5 --step -1", "at least 0"),
        ("run spread 388 --edges wrap --shape 4,4", "period 2"),
        ("run aether -1e6 --dims 5 --memory-limit 1e6", "Pass --memory-limit 100000000."),
        ("run aether 5 --edges sink", "Pass --shape 21,21."),
        ("run aether 5 --save ~nouser/x.run", "home folder"),
        ("run aether 5 --save a.run --every 10^400", "--every"),
        ("run aether 5 --step saved", "--resume"),
        ("run aether 5 --sheet a", "needs --grid"),
        ("run aether 1e15 --dims 3 -o a.csv", "cannot hold 3 axes"),
        ("run aether 1e15 --save . --force", "it is a folder"),
        ("info missing.run", "Cannot read"),
        ("render aether 5 --slices all -o a.gif", "3 dimensions"),
        ("render aether 5 --dims 3 --slices all -o a.png", "does not apply"),
        ("run aether 5 --save a.csv -o a.csv", "different files"),
        ("run --resume missing.run", "Cannot read"),
        ("run aether 5 --save nowhere/a.run", "does not exist"),
        ("render aether 5 -o a.bmp", "Cannot write"),
        ("render aether 5 -o a.png --fps 3", "does not apply"),
        ("render aether 5 -o a.png --cmap nope", "no colormap"),
    ],
)
def test_errors_take_one_line(command, line, cause):
    status, _, error = command(line)
    assert status != 0
    assert cause in error
    assert error.count("\n") == 1
    assert len(error) < 300


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_it_saves_at_intervals_and_when_it_is_stopped(tmp_path, name):
    path, number = tmp_path / "a.run", getattr(signal, name)
    flags = ["run", "aether", "1e12", "--every", "1", "--save", path]
    with subprocess.Popen(
        [sys.executable, "-m", "aether_widgets", *flags],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        while not path.exists() and process.poll() is None:
            time.sleep(0.05)
        at_interval = held_steps(path)
        process.send_signal(number)
        error = process.stderr.read()
    run = aw.load(path)
    assert process.returncode == 128 + number
    assert f"Saved step {run.reached}" in error
    assert list(tmp_path.iterdir()) == [path]
    for steps in (at_interval, held_steps(path)):
        assert steps[-3:] == [steps[-1] - 2, steps[-1] - 1, steps[-1]]
    assert run[run.reached] == aw.Run("aether", 10**12)[run.reached]


@pytest.mark.parametrize("second", ["run spread 32 --save a.run", "run --resume a.run"])
def test_two_commands_do_not_write_one_file(command, tmp_path, second):
    flags = ["run", "aether", "1e12", "--every", "1", "--save", "a.run"]
    with subprocess.Popen([sys.executable, "-m", "aether_widgets", *flags]) as first:
        try:
            while not (tmp_path / "a.run").exists() and first.poll() is None:
                time.sleep(0.05)
            assert "Another command is writing a.run" in command(f"{second} --force")[2]
            assert command("run --resume a.run --step saved")[0] == 0
        finally:
            first.kill()
    assert command("run spread 32 --save a.run --force")[0] == 0
    assert [path.name for path in tmp_path.iterdir()] == ["a.run"]


def test_a_save_that_fails_is_reported_and_tried_again(command, monkeypatch):
    ticks, replace, tries = itertools.count(step=10), Path.replace, itertools.count()

    def replace_every_other_time(source, target):
        if next(tries) % 2 == 0:
            raise PermissionError(13, "The file is in use")
        return replace(source, target)

    monkeypatch.setattr("aether_widgets._cli.long_runs.time", Mock(monotonic=ticks.__next__))
    monkeypatch.setattr(Path, "replace", replace_every_other_time)
    status, printed, told = command("run aether 1e5 --save a.run --every 1")
    assert (status, "step 547" in printed, aw.load("a.run").reached) == (0, True, 547)
    assert "The file is in use. The run goes on" in told
    tries = itertools.count()
    assert command("run aether 5 --save b.run")[0] == 0  # its only save is the last


def test_a_finite_run_goes_through_rle_with_its_edges(command, tmp_path):
    (tmp_path / "a.rle").write_text("x = 3, y = 3, rule = B3/S23:T8,6\nbo$2bo$3o!")
    assert command("run --grid a.rle --step 40 -o b.rle")[0] == 0
    expected = aw.Run("life", aw.PATTERNS["glider"], edges="wrap", shape=(6, 8))[70]
    assert command("run --grid b.rle --step 30 --print grid")[1] == f"{expected}\n"
    assert "walls" in command("run --grid a.rle --edges wall -o c.rle")[2]


def held_steps(path):
    with path.open("rb") as file:
        return read_contents(file, path.name, 10**9).steps


def test_saving_at_every_chance_still_reaches_the_end(command, monkeypatch):
    ticks = itertools.count(step=10)
    monkeypatch.setattr("aether_widgets._cli.long_runs.time", Mock(monotonic=ticks.__next__))
    assert "step 547" in command("run aether 1e5 --save a.run --every 1")[1]
    assert "step 200," in command("run aether 1e5 --step 200 --save b.run --every 1")[1]
    assert aw.load("b.run").reached == 200
    cycle = "run spread 388 --edges wrap --shape 4,4 --save c.run --every 1"
    assert "period 2 at step 13" in command(cycle)[2]


def test_a_saved_run_is_described_and_drawn_without_computing(command, tmp_path, computing_nothing):
    command("run aether 1e6 --step 300 --save a.run")
    grid, saved = aw.Run("aether", 10**6)[300], (tmp_path / "a.run").read_bytes()
    aw.save_image(grid, "expected.png", show="change", cell_pixels=1)
    with computing_nothing():
        lines = command("info a.run")[1].splitlines()
        assert lines[:4] == [
            "File        a saved run, format version 5",
            "Run         Aether from 10^6",
            f"Reached     step 300, total 1000000, peak {grid.peak}, width {grid.width}",
            "End         not found yet",
        ]
        assert lines[4].endswith("298, 299, 300")
        command("render --resume a.run --step saved --show change --cell-pixels 1 -o a.png")
        assert Image.open("a.png").tobytes() == Image.open("expected.png").tobytes()
        assert command("run --resume a.run --step saved")[1].startswith("step 300,")
    assert (tmp_path / "a.run").read_bytes() == saved


def test_the_saved_step_of_a_panel_comes_with_its_view(command):
    run = aw.Run("aether", 1000)
    run.final()
    finish(write_run(run._timeline, "a.run", Bookmark(9, {"parity": "even", "wedge": True}), [9]))
    assert "On screen   step 9, parity even, wedge True" in command("info a.run")[1]
    command("run --resume a.run")
    assert "saved run, not a grid" in command("run aether --grid a.run")[2]
    command("render --resume a.run --step saved --cmap gray --cell-pixels 1 -o a.png")
    aw.save_image(run[9], "b.png", parity="even", wedge=True, cmap="gray", cell_pixels=1)
    assert Image.open("a.png").tobytes() == Image.open("b.png").tobytes()


def test_info_needs_no_function_for_a_rule_of_your_own(command):
    run = aw.Run(lambda value, neighbours: [value // 5] * 4, 32)
    run.final()
    run.save("a.run")
    assert "step 3, total 32" in command("info a.run")[1]
    assert "In Python" in command("run --resume a.run")[2]


def test_doubts_about_a_grid_file_are_settled_with_flags(command, tmp_path):
    (tmp_path / "a.csv").write_text("0,1\n1,0\n")
    assert "--no-header (the first row is part" in command("info a.csv")[2]
    assert "2×2" in command("info a.csv --no-header --no-index")[1]
    (tmp_path / "b.csv").write_text("Trial one\n5,00\n40,00\n2,00\n")
    assert "--decimal comma" in command("run aether --grid b.csv")[2]
    _, output, remarks = command("run aether --grid b.csv --decimal comma --step 0")
    assert "total 47" in output
    assert "Trial one" in remarks


def test_a_fixed_limit_suggests_no_flag(command, tmp_path):
    (tmp_path / "a.rle").write_text("x = 99999, y = 99999\no99998$99998bo!")
    error = command("run life --grid a.rle")[2]
    assert "would need" in error
    assert "memory-limit" not in error
    assert "memory_limit" not in error


def test_names_may_begin_with_a_dash_and_a_digit(command, tmp_path):
    assert command("run aether -5 --save -1.run -o -1.csv")[0] == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["-1.csv", "-1.run"]
    assert command("info -1.run")[0] == 0


def test_only_its_own_partial_files_are_cleared(command, tmp_path):
    def left_by_a_killed_write(name):
        with replacing(name) as temporary:
            temporary.touch()
        (tmp_path / name).unlink()
        temporary.touch()
        return temporary

    ours, output, other = map(left_by_a_killed_write, ["a.run", "a.csv", "b.run"])
    command("run aether 5 --save a.run -o a.csv")
    assert [path.exists() for path in (ours, output, other)] == [False, False, True]
    ours.touch()  # as if another process were saving now
    command("run --resume a.run --step saved")
    assert ours.exists()


@pytest.mark.parametrize(("slices", "frames"), [("-1:1", 3), ("all", 5)])
def test_a_flight_through_slices(command, tmp_path, slices, frames):
    assert command(f"render aether 999 --dims 3 --step 2 --slices {slices} -o flight")[0] == 0
    assert len(list((tmp_path / "flight").iterdir())) == frames


def test_an_rle_file_brings_its_rule(command, tmp_path):
    (tmp_path / "a.rle").write_text("x = 3, y = 1, rule = B36/S23\n3o!")
    assert command("run --grid a.rle --step 1 -o b.rle")[0] == 0
    assert (tmp_path / "b.rle").read_text() == "x = 1, y = 3, rule = B36/S23\no$o$o!\n"


def test_lessons_can_be_handed_out_without_their_solutions(command, tmp_path):
    assert command("lessons plain")[0] == command("lessons solved --solutions")[0] == 0
    assert len(list((tmp_path / "plain").rglob("*.ipynb"))) == 17
    assert len(list((tmp_path / "solved").rglob("*.ipynb"))) == 31
    assert not (
        lessons_folder(str(tmp_path / "class"), with_solutions=False) / "solutions"
    ).exists()


def test_a_lesson_that_was_merely_opened_is_not_taken_for_edited(tmp_path, capsys):
    lesson = lessons_folder(str(tmp_path)) / START_PAGE
    (tmp_path / ".aether-lessons.json").unlink()
    notebook = json.loads(lesson.read_bytes())
    notebook["metadata"]["language_info"]["version"] = "3.12.1"
    notebook["cells"][1]["metadata"]["trusted"] = True
    notebook["cells"][0]["source"] = "".join(notebook["cells"][0]["source"])
    lesson.write_text(json.dumps(notebook), "utf-8")
    lessons_folder(str(tmp_path))
    assert capsys.readouterr().err == ""
    lesson.write_text(json.dumps(notebook).replace("aw.Explorer(", "aw.Explorer(seed=5"), "utf-8")
    (tmp_path / ".aether-lessons.json").unlink()
    lessons_folder(str(tmp_path))
    assert "Kept as you left" in capsys.readouterr().err


def test_later_versions_replace_untouched_lessons_and_never_answered_ones(tmp_path, monkeypatch):
    source, folder = tmp_path / "source", tmp_path / "mine"
    source.mkdir()
    monkeypatch.setattr("aether_widgets._teaching.lesson_copies._INSTALLED", source)
    for version in (1, 2):
        for name in ("a.ipynb", "b.ipynb"):
            (source / name).write_text(json.dumps({"cells": [version], "metadata": {}}))
        lessons_folder(str(folder))
        if version == 1:
            (folder / "b.ipynb").write_text('{"cells": [1], "metadata": {"aether_widgets": {}}}')
    cells = [json.loads(path.read_text())["cells"] for path in sorted(folder.glob("*.ipynb"))]
    assert cells == [[2], [1]]


def test_lessons_are_copied_without_touching_edits(tmp_path):
    folder = lessons_folder(str(tmp_path / "mine"))
    (folder / START_PAGE).write_text("edited")
    (folder / "01-spread.ipynb").unlink()
    lessons_folder(str(folder))
    assert (folder / START_PAGE).read_text() == "edited"
    assert (folder / "01-spread.ipynb").exists()
