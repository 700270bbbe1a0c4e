import gc
import json
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aether_widgets as aw
from aether_widgets._engine.quantities import QUANTITIES
from aether_widgets._engine.snapshots import STEPS_JUST_BEFORE
from aether_widgets._engine.stepping.box_steppers import SharingStepper
from aether_widgets._files.run_format import VERSION
from aether_widgets._files.run_reading import read_contents
from aether_widgets._files.run_writing import write_run
from tests import plain
from tests.models import wander
from tests.test_experiments import DRIFT
from tests.test_fields import DOUGH, HEAT, OVENS

DATA = Path(__file__).with_name("data")
# Files written by format version 1. They must open in every later release: never write them again.
VERSION_1 = {
    "source": (lambda: aw.Run("aether", -(10**30), 3), 6),
    "rested": (lambda: aw.Run("aether", 101), 7),
    "array": (lambda: aw.Run("spread", [[0, 0, 70000], [0, -300, 0]]), 9),
    "cycle": (lambda: aw.Run("spread", 388, edges="wrap", shape=(4, 4)), 34),
    "custom": (lambda: aw.Run(plain.wind, 500, 1, edges="wall", shape=(9,)), 4),
}


def assert_same_run(loaded, fresh, reached):
    assert (repr(loaded), loaded.reached) == (repr(fresh), reached)
    assert np.array_equal(loaded.seed, fresh.seed)
    for step in (reached, reached + 3, 2, 0):
        assert loaded[step] == fresh[step]


@pytest.mark.parametrize("name", VERSION_1)
def test_version_1_files_open_and_new_ones_round_trip(name, tmp_path):
    make, reached = VERSION_1[name]
    rule = plain.wind if name == "custom" else None
    old = aw.load(DATA / f"version-1-{name}.run", rule)
    old.save(tmp_path / "again.run")
    assert_same_run(old, make(), reached)
    assert_same_run(aw.load(tmp_path / "again.run", rule), make(), reached)


def test_a_version_2_file_opens_as_its_panel_showed_it(opened):
    """The samples must open in every later release: never write them again."""
    life = aw.Run("life", aw.PATTERNS["r-pentomino"])
    assert_same_run(aw.load(DATA / "version-2-life.run"), life, 20)
    run = aw.load(DATA / "version-2-shown.run")
    assert_same_run(run, aw.Run("aether", -1925, 3), 40)
    explorer = opened(aw.Explorer(run))
    assert (explorer.step, explorer.view) == (6, {"show": "change", "at": (1,), "cmap": "gray"})


# Likewise for version 2, with the steps that each file holds
VERSION_2 = {
    "history": (lambda: aw.Run("aether", 10**4), [0, 20, 40, 60, 80, 98, 99, 100]),
    "sink": (lambda: aw.Run("sandpile", np.full((5, 6), 6), edges="sink"), [0, 12, 13, 14]),
    "giant": (lambda: aw.Run("spread", np.pad([[10**99]], 9, constant_values=1)), [0, 1, 2]),
    "cycle": (
        lambda: aw.Run("spread", 388, edges="wrap", shape=(4, 4)),
        [0, 8, 10, 12, 13, 14, 15, 16, 18, 32, 33, 34],
    ),
}


@pytest.mark.parametrize("name", VERSION_2)
def test_version_2_files_open_with_their_history(name, computing_nothing):
    make, steps = VERSION_2[name]
    run = make()
    expected, odometer = [run[step] for step in steps], run.odometer(steps[-1])
    loaded = aw.load(DATA / f"version-2-{name}.run")
    with computing_nothing():
        assert [loaded[step] for step in steps] == expected
        if name == "sink":
            assert (loaded.final(), loaded.odometer()) == (expected[-1], odometer)
        if name == "cycle":
            assert loaded._timeline.cycle == (13, 2)
    assert_same_run(loaded, make(), steps[-1])


def test_a_version_2_file_opens_with_the_odometers_of_its_history(computing_nothing):
    run, steps = aw.Run("spread", 3000), [20, 36, 40, 56, 60, 80, 96, 98, 99, 100]
    expected = [(run[step], run.odometer(step)) for step in steps]
    loaded = aw.load(DATA / "version-2-odometers.run")
    with computing_nothing():
        assert [(loaded[step], loaded.odometer(step)) for step in steps] == expected
    assert loaded.odometer(120) == run.odometer(120)


@pytest.mark.parametrize("seed", [0, 10**5000, [0, 0]], ids=["zero", "huge", "empty"])
def test_extreme_seeds_round_trip(seed, tmp_path):
    run = aw.Run("aether", seed)
    run[3]
    run.save(tmp_path / "a.run")
    assert_same_run(aw.load(tmp_path / "a.run"), run, run.reached)


def test_resuming_recomputes_nothing(tmp_path):
    run = aw.Run("aether", 10**5)
    run.final()
    run.save(tmp_path / "a.run")
    loaded = aw.load(tmp_path / "a.run")
    loaded.memory_limit = 1  # any step would now be refused
    assert loaded.final() == run.final()


def saved_and_loaded(run, folder, **limits):
    run.save(folder / "a.run")
    return aw.load(folder / "a.run", **limits)


@pytest.mark.parametrize("last", [None, 1500], ids=["final", "on the way"])
def test_the_steps_just_before_and_the_odometer_are_not_computed_again(
    last, tmp_path, computing_nothing
):
    run = aw.Run("aether", 10**6)
    odometer = run.odometer(last)
    last = odometer.step
    loaded = saved_and_loaded(run, tmp_path)
    with computing_nothing():
        assert loaded[last - 1] == run[last - 1]
        assert np.array_equal(loaded[last].to_numpy("change2"), run[last].to_numpy("change2"))
        assert loaded.odometer(last) == odometer
        assert loaded.odometer(last - 2) == run.odometer(last - 2)


def test_a_loaded_grid_needs_no_run_for_its_views(tmp_path, computing_nothing):
    run = aw.Run("aether", 10**6)
    run.odometer(1500)
    views = ("change", "change2", "odometer")
    expected = [run[1500].to_numpy(view).tolist() for view in views]
    grid = saved_and_loaded(run, tmp_path)[1500]
    gc.collect()
    with computing_nothing():
        assert [grid.to_numpy(view).tolist() for view in views] == expected
    assert max(quantity.steps_back for quantity in QUANTITIES.values()) == STEPS_JUST_BEFORE


def test_the_steps_just_before_stay_at_hand_in_a_small_cache(tmp_path):
    run = aw.Run("aether", aw.random_region(100, 0, 100), edges="wrap")
    run[3]
    loaded = saved_and_loaded(run, tmp_path, cache_bytes=45_000)
    assert [loaded._timeline.latest_kept(step) for step in (1, 2)] == [1, 2]


def test_landmarks_bring_their_odometers(tmp_path, computing_nothing):
    run = aw.Run("aether", 10**5)
    for step in range(0, 501, 100):
        run.odometer(step)
    loaded = saved_and_loaded(saved_and_loaded(run, tmp_path), tmp_path)
    with zipfile.ZipFile(tmp_path / "a.run") as archive:
        history = json.loads(archive.read("history.json"))
    # Which steps are landmarks depends on how long they took.
    odometers = {entry["step"]: run.odometer(entry["step"]) for entry in history}
    assert len(odometers) >= 3
    with computing_nothing():
        assert {step: loaded.odometer(step) for step in odometers} == odometers


def test_what_was_on_screen_is_saved_again_until_the_run_goes_on(tmp_path):
    run = aw.load(DATA / "version-2-shown.run")
    again = saved_and_loaded(run, tmp_path)
    assert again._bookmark == run._bookmark
    assert again._timeline.latest_kept(5) == 5  # for the change at step 6
    run[run.reached + 1]
    assert saved_and_loaded(run, tmp_path)._bookmark is None


def test_history_is_spread_over_the_run_within_a_budget_and_survives_saving_again(tmp_path):
    run = aw.Run("aether", 10**7)
    timeline = run._timeline
    for step in range(0, 8001, 50):
        timeline.add_landmark(step, run[step]._cells)
    loaded = saved_and_loaded(saved_and_loaded(run, tmp_path), tmp_path)
    assert max(step - loaded._timeline.latest_kept(step) for step in range(8000)) < 8000 // 7
    assert all(loaded[step] == run[step] for step in (777, 4001, 7990))
    budget = (tmp_path / "a.run").stat().st_size // 2
    with mock.patch("aether_widgets._files.run_writing._FILE_BYTES", (100, budget, 10**9)):
        run.save(tmp_path / "b.run")
    assert 0.7 * budget < (tmp_path / "b.run").stat().st_size < 1.05 * budget


def test_a_save_does_not_go_through_a_long_run_again(tmp_path, monkeypatch):
    monkeypatch.setattr("aether_widgets._files.run_format._PATIENCE_SECONDS", 0)
    run = aw.Run("aether", 10**8, cache_bytes=0)
    run[8000]
    reports = [report for report in write_run(run._timeline, tmp_path / "a.run") if report]
    assert {report.label for report in reports} == {"Saving"}
    assert aw.load(tmp_path / "a.run")._timeline.latest_kept(7999) == 0


def test_one_giant_does_not_make_a_file_too_large_to_open(tmp_path):
    seed = np.ones((800, 800), object)
    seed[3, 4] = 10**999
    assert saved_and_loaded(aw.Run("aether", seed), tmp_path)[0].total == 10**999 + 800**2 - 1


@settings(max_examples=60)
@given(
    limit=st.integers(10, 22).map(lambda bits: 2**bits),
    side=st.integers(1, 40),
    digits=st.sampled_from([1, 18, 30, 600]),
    rule=st.sampled_from(["aether", "spread"]),
)
def test_what_is_saved_opens_under_the_same_limit(limit, side, digits, rule, tmp_path):
    try:
        run = aw.Run(rule, np.full((side, side), 10**digits, object), memory_limit=limit)
        with suppress(aw.MemoryLimitError):
            run[4]
        run.save(tmp_path / "a.run")
    except aw.MemoryLimitError:
        return
    assert aw.load(tmp_path / "a.run", memory_limit=limit).reached == run.reached


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("array", {"final_step": 9}),
        ("array", {"cycle": [3, 2]}),
        ("rested", {"final_step": 6}),
        ("rested", {"final_step": None, "cycle": [5, 2]}),
        ("cycle", {"final_step": 34}),
        ("cycle", {"final_step": 34, "cycle": None}),
        *(("cycle", {"cycle": cycle}) for cycle in ([12, 2], [14, 2], [13, 3], [13, 4], [13, 40])),
    ],
    ids=str,
)
def test_a_wrong_end_is_noticed(version, name, damage, tmp_path):
    source = DATA / f"version-1-{name}.run"
    if version == 2:
        aw.load(source).save(source := tmp_path / "new.run")
    with pytest.raises(aw.InputError, match="damaged"):
        aw.load(rewritten(tmp_path / "a.run", lambda header: header.update(damage), source))


def test_a_custom_rule_must_be_supplied():
    path = DATA / "version-1-custom.run"
    with pytest.raises(aw.InputError, match="custom rule named 'wind'"):
        aw.load(path)
    with pytest.raises(aw.InputError, match="another rule"):
        aw.load(path, lambda value, neighbours: [0, value // 2])
    with pytest.raises(aw.InputError, match="another rule"):  # the same for the first step only
        aw.load(path, lambda v, around: plain.wind(v, around) if 500 in (v, *around) else [0, 0])


def halves(value, neighbours):
    return [value // 2, 0]


def test_a_function_that_agrees_only_at_both_ends_is_refused(tmp_path):
    def lingers(value, neighbours):
        return [0, 0] if value == 128 else halves(value, neighbours)

    run = aw.Run(halves, 1024, 1)
    other = aw.Run(lingers, 1024, 1)
    assert (run[1], aw.Run(lingers, run[29])[1]) == (other[1], run[30])
    assert run[30] != other[30]
    run.save(tmp_path / "a.run")
    with pytest.raises(aw.InputError, match="another rule"):
        aw.load(tmp_path / "a.run", lingers)


def test_only_the_very_rule_of_a_file_spares_computing_it_again(tmp_path, monkeypatch):
    def swaps_one(value, neighbours):  # the same grids, and another odometer
        return [value // 5 + bool(value and other) for other in neighbours]

    def fifths(value, neighbours):
        return [value // 5] * 4

    run = aw.Run(fifths, 3000)
    run.odometer(40)
    run[40]
    run.save(tmp_path / "a.run")
    steps, advance = [], SharingStepper.advance
    monkeypatch.setenv("AETHER_WIDGETS_KERNELS", "0")  # so that each call takes one step
    monkeypatch.setattr(SharingStepper, "advance", lambda *args: steps.append(1) or advance(*args))
    assert aw.load(tmp_path / "a.run", fifths)[40] == run[40]
    assert len(steps) < 10
    loaded = aw.load(tmp_path / "a.run", swaps_one)
    assert (loaded.reached, loaded[40], len(steps) >= 40) == (40, run[40], True)
    assert loaded.odometer(40) == aw.Run(swaps_one, 3000).odometer(40) != run.odometer(40)


@pytest.mark.parametrize("space", [{}, {"edges": "wrap", "shape": (4, 4)}], ids=["rest", "cycle"])
def test_a_file_with_no_fingerprint_opens_with_its_end(tmp_path, space):
    def fifths(value, neighbours):
        return [value // 5] * 4

    run = aw.Run(fifths, 388, **space)
    run[200]
    run.save(tmp_path / "new.run")
    old = rewritten(tmp_path / "a.run", lambda it: it.pop("fingerprint"), tmp_path / "new.run")
    loaded = aw.load(old, fifths)
    assert loaded._timeline.end == run._timeline.end is not None
    assert_same_run(loaded, run, run.reached)


def rewritten(path, edit, source=DATA / "version-1-source.run", **members):
    with zipfile.ZipFile(source) as old:
        contents = {name: old.read(name) for name in old.namelist()} | members
    header = json.loads(contents["run.json"])
    edit(header)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name, content in (contents | {"run.json": json.dumps(header)}).items():
            new.writestr(name, content)
    return path


def test_refusals(tmp_path):
    path = tmp_path / "a.run"
    with pytest.raises(aw.InputError, match="Cannot read"):
        aw.load(path)
    with pytest.raises(aw.InputError, match="newer format version 99"):
        aw.load(rewritten(path, lambda header: header.update(version=99)))
    with pytest.raises(aw.InputError, match="not a saved run"):
        aw.load(rewritten(path, lambda header: header.update(format="other")))
    with pytest.raises(aw.MemoryLimitError):
        aw.load(rewritten(path, len, seed=bytes(2_000_000)), memory_limit=10**6)
    with pytest.raises(aw.InputError, match="not a saved run"):
        aw.load(DATA / "reference.jsonl")
    whole = (DATA / "version-1-source.run").read_bytes()
    for length in range(2, len(whole), 37):
        path.write_bytes(whole[:length])
        with pytest.raises(aw.InputError, match="cut short"):
            aw.load(path)


def sources_on_two():
    return aw.Run("sandpile", aw.sources({(0, 4): 50, (1, 0): 0}), background=2)


@pytest.mark.parametrize(
    ("sample", "make", "reached"),
    [("1-array", VERSION_1["array"][0], 9), (f"{VERSION}-sources", sources_on_two, 20)],
)
@settings(max_examples=300)
@given(data=st.data())
def test_a_damaged_file_gives_the_same_run_or_our_error(sample, make, reached, data, tmp_path):
    content = bytearray((DATA / f"version-{sample}.run").read_bytes())
    for _ in range(data.draw(st.integers(1, 3))):
        content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    (tmp_path / "a.run").write_bytes(content)
    with suppress(aw.AetherError):
        assert_same_run(aw.load(tmp_path / "a.run"), make(), reached)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["wrap", "box", "x"]),
    lambda items: st.lists(items, max_size=3) | st.dictionaries(st.just("shape"), items),
    max_leaves=4,
)


@pytest.mark.parametrize(("sample", "total"), [("1-source", -(10**30)), (f"{VERSION}-sources", 46)])
@settings(max_examples=400)
@given(data=st.data(), value=JSON)
def test_any_header_gives_a_sound_run_or_our_error(sample, total, data, value, tmp_path):
    def edit(header):
        parts = [header, header["seed"], header.get("set", header), *header["grids"]]
        part = data.draw(st.sampled_from(parts))
        part[data.draw(st.sampled_from(sorted(part)))] = value

    with suppress(aw.AetherError):
        run = aw.load(rewritten(tmp_path / "a.run", edit, DATA / f"version-{sample}.run"))
        assert run[run.reached + 1].total == total


@pytest.mark.native
def test_a_process_killed_while_saving_leaves_the_earlier_file_whole(tmp_path):
    path = tmp_path / "a.run"
    aw.Run("aether", 101).save(path)
    code = """
import sys, time, zipfile, aether_widgets as aw
write = zipfile.ZipFile.writestr
def stall(archive, *arguments, **options):
    write(archive, *arguments, **options)
    archive.fp.flush()
    print("half written", flush=True)
    time.sleep(60)
zipfile.ZipFile.writestr = stall
aw.Run("spread", 32).save(sys.argv[1])"""
    with subprocess.Popen([sys.executable, "-c", code, path], stdout=subprocess.PIPE) as saver:
        assert saver.stdout.readline().strip() == b"half written"
        saver.kill()
    assert aw.load(path).final() == aw.Run("aether", 101).final()


VERSION_3 = {
    "fire": (
        None,
        lambda: aw.Run(
            "forest-fire",
            np.ones((9, 9), int),
            edges="wrap",
            params={"lightning": 0.02},
            random_seed=7,
        ),
    ),
    "background": (None, lambda: aw.Run("spread", 999, background=3)),
    "own": (wander, lambda: aw.Run(wander, 12, random_seed=2)),
}


@pytest.mark.parametrize("name", VERSION_3)
def test_version_3_files_open_and_draw_as_they_did(name):
    rule, make = VERSION_3[name]
    loaded, run = aw.load(DATA / f"version-3-{name}.run", rule), make()
    assert (loaded.reached, loaded.params, loaded.random_seed) == (20, run.params, run.random_seed)
    assert list(loaded[30::-1]) == list(run[30::-1])


def test_a_version_4_file_knows_which_cells_were_set():
    loaded = aw.load(DATA / "version-4-sources.run")
    assert_same_run(loaded, sources_on_two(), 20)
    assert loaded._timeline.setup.start.is_like(sources_on_two()._timeline.setup.start)


VERSION_5 = {
    "hexagons": (None, lambda: aw.Run("aether", 500, neighbourhood="hexagonal")),
    "offsets": (None, lambda: aw.Run("spread", 500, neighbourhood=[(1, 2), (-1, -2)])),
    "reals": (HEAT, lambda: aw.Run(HEAT, DOUGH["heat"], edges="wrap", params={"rate": 0.1})),
    "fields": (OVENS[0], lambda: aw.Run(OVENS[0], DOUGH, edges="sink")),
    "choices": (DRIFT, lambda: aw.Run(DRIFT, 1, params={"wind": "west", "cure": 0.01})),
}


@pytest.mark.parametrize("name", VERSION_5)
def test_version_5_files_have_lattices_reals_fields_and_choices(name):
    rule, make = VERSION_5[name]
    path = DATA / f"version-5-{name}.run"
    loaded, run = aw.load(path, rule), make()
    assert (loaded.reached, loaded.params, loaded.neighbourhood) == (
        9,
        run.params,
        run.neighbourhood,
    )
    assert list(loaded[12::-1]) == list(run[12::-1])
    with path.open("rb") as file:
        total = read_contents(file, name, run.memory_limit).cells.total
    assert total == pytest.approx(run[9].total)  # versions of Python round a sum differently
