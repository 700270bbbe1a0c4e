import multiprocessing
import re

import numpy as np
import pytest

import aether_widgets as aw
from tests import plain


@pytest.mark.parametrize("seed", [101, [[40, -7], [0, 12]]])
def test_measurements_match_plain_grids(seed):
    run = aw.Run("aether", seed)
    table = run.measure()
    states = plain.history("aether", plain.cells_of(run[0]), run.final().step)
    changed = [
        sum(old.get(cell) != new.get(cell) for cell in old | new)
        for old, new in zip([states[0], *states], states, strict=False)
    ]
    assert table["changed"].tolist() == changed
    assert table["peak"].tolist() == [max(map(abs, state.values())) for state in states]
    assert table["width"].tolist() == [np.ptp(list(state), axis=0).max() + 1 for state in states]
    assert set(table["total"]) == {np.sum(seed)}


@pytest.mark.native
def test_a_sweep_goes_into_pandas_and_csv(tmp_path):
    import pandas as pd

    assert aw.sweep("aether", [24, 25])["final_step"].tolist() == [3, 2]
    table = aw.sweep("spread", [9, 10])
    table.to_csv(tmp_path / "sweep.csv")
    assert pd.DataFrame(table).equals(pd.read_csv(tmp_path / "sweep.csv").iloc[:, :-2])
    assert pd.DataFrame(table).to_numpy().tolist() == [[9, 2, 3, 2], [10, 1, 3, 2]]


def test_tables_keep_huge_integers_and_text_as_they_are(tmp_path):
    table = aw.sweep("sandpile", [-(2**70) - 1])
    table["note"] = np.array(["=1+1,2"])
    table.to_csv(tmp_path / "t.csv")
    row = (tmp_path / "t.csv").read_text().splitlines()[1]
    assert row == f'{-(2**70) - 1},0,1,{2**70 + 1},"\'=1+1,2",sandpile,{aw.__version__}'


@pytest.mark.native
def test_a_sweep_on_a_process_pool():
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        table = aw.sweep("aether", range(20, 30), executor=pool)
        with pytest.raises(aw.StepLimitError):
            aw.sweep("aether", [1000], executor=pool, max_steps=3)
    assert repr(table) == repr(aw.sweep("aether", range(20, 30)))


@pytest.mark.native
def test_a_sweep_on_a_dask_cluster():
    from dask.distributed import Client

    options = {"n_workers": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with Client(**options) as client:
        table = aw.sweep("spread", range(5, 15), executor=client.get_executor())
    assert repr(table) == repr(aw.sweep("spread", range(5, 15)))


@pytest.mark.parametrize(("rule", "students"), [("aether", 28), ("spread", 28), ("aether", 500)])
def test_no_two_sheets_have_a_grid_in_common_even_without_its_centre(rule, students):
    seeds = aw.Worksheets(rule, students, random_seed=1).seeds
    for step in (1, 2, 3):
        grids = (plain.cells_of(aw.Run(rule, seed)[step]) | {(0, 0): 0} for seed in seeds)
        assert len({frozenset(cells.items()) for cells in grids}) == students


def test_sheets_that_cannot_differ_come_with_a_warning():
    with pytest.warns(UserWarning, match="only in the marked cell"):
        assert len(set(aw.Worksheets("sandpile", 30).seeds)) == 30


def test_printed_sheets_can_be_remade_and_say_what_they_are(tmp_path):
    sheets = aw.Worksheets("spread", 3, seeds=[180, 181, 182])
    assert sheets.seeds == (180, 181, 182)
    sheets.save(tmp_path / "sheets.html")
    sheets.save_key(tmp_path / "key.html")
    page, key = ((tmp_path / name).read_text("utf-8") for name in ("sheets.html", "key.html"))
    assert page.count("five equal whole shares") == key.count("<h3>Key: ") == 3
    assert "<h1>Spread Integer Value: answer key</h1>" in key
    assert "Open in New Browser Tab" in page
    with pytest.raises(aw.InputError, match="needs 2 numbers"):
        aw.Worksheets("spread", 2, seeds=[180])


def test_worksheets_differ_repeat_and_have_a_key(tmp_path):
    names = ["<b>A</b>", "Ø", "C"]
    sheets = aw.Worksheets("aether", names, steps=2)
    assert sheets.seeds == aw.Worksheets("aether", 30, steps=2).seeds[:3]
    assert sheets.seeds != aw.Worksheets("aether", names, steps=2, random_seed=1).seeds
    assert len(set(aw.Worksheets("spread", 120).seeds)) == 120
    sheets.save(tmp_path / "sheets.html")
    sheets.save_key(tmp_path / "key.html")
    page, key = ((tmp_path / name).read_text("utf-8") for name in ("sheets.html", "key.html"))
    assert "&lt;b&gt;A" in page
    assert tuple(map(int, re.findall(r">(\d+)</td>", page))) == sheets.seeds
    grids = [grid for seed in sheets.seeds for grid in aw.Run("aether", seed)[:3]]
    answers = [value for grid in grids for value in np.asarray(grid).flat if value]
    assert list(map(int, re.findall(r">(\d+)</td>", key))) == answers
