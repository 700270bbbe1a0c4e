"""When kernels are compiled, and what happens where they cannot be."""

import dataclasses
import runpy
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from packaging import tags
from packaging.requirements import Requirement

import aether_widgets as aw
from aether_widgets._rules.catalogue import BUILT_IN
from tests.processes import run_python

ROOT = Path(__file__).parents[1]


def test_the_worked_examples_never_import_the_compiler():
    code = """
import sys, aether_widgets as aw
for _ in range(60):
    aw.Run("aether", 101).final(), aw.Run("spread", 32).final()
print("matplotlib" in sys.modules)
aw.Explorer().step = 7
print("llvmlite" in sys.modules)"""
    assert run_python(code) == ["False", "False"]


def test_a_long_run_compiles_by_itself_with_no_thread_and_no_file():
    pytest.importorskip("llvmlite")
    code = """
import sys, threading, aether_widgets as aw
opened = []
sys.addaudithook(lambda event, given: event == "open" and opened.append(given))
print(aw.Run("aether", 10**7).final().step, "llvmlite" in sys.modules)
print(threading.active_count(), [path for path, mode, _ in opened if "w" in str(mode)])"""
    assert run_python(code, PYTHONDONTWRITEBYTECODE="1") == ["9772", "True", "1", "[]"]


@pytest.mark.parametrize(
    ("switch", "breakage", "warnings"),
    [
        ("1", 'sys.modules["llvmlite"] = None', 1),
        ("1", "import llvmlite.binding as b; b.create_mcjit_compiler = lambda *_: 1 / 0", 1),
        ("0", 'sys.modules["llvmlite"] = None', 0),
    ],
)
def test_numpy_carries_on_and_the_user_is_told_once(switch, breakage, warnings):
    if "binding" in breakage:
        pytest.importorskip("llvmlite")
    code = f"""
import sys, warnings, aether_widgets as aw
{breakage}
with warnings.catch_warnings(record=True, action="always") as told:
    grid = aw.Run("aether", 10**6).final()
    aw.Run("spread", 10**4).final()
print(grid.step, grid.peak, sum("cannot be compiled" in str(w.message) for w in told))"""
    assert run_python(code, AETHER_WIDGETS_KERNELS=switch) == ["2278", "108", str(warnings)]


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_process_pool_can_fork_after_compiling():
    code = """
import concurrent.futures, multiprocessing, aether_widgets as aw
aw.Run("aether", 10**6).final()
with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
    print(*aw.sweep("aether", [10**5, 10**6], executor=pool)["final_step"])"""
    assert run_python(code, PYTHONWARNINGS="ignore") == ["547", "2278"]


def test_a_rule_that_was_edited_gets_a_kernel_of_its_own(use_backend, monkeypatch):
    use_backend("sandpile", 2)
    rule = BUILT_IN["sandpile"]
    assert aw.Run("sandpile", 1000).final().step > 0
    still = dataclasses.replace(
        rule.logic.array_form, gifts=lambda value, _: [np.minimum(value, 0)] * 4
    )
    logic = dataclasses.replace(rule.logic, array_form=still)
    monkeypatch.setitem(BUILT_IN, "sandpile", dataclasses.replace(rule, logic=logic))
    use_backend("sandpile", 2)
    assert aw.Run("sandpile", 1000).final().step == 0


@pytest.mark.parametrize(
    ("python", "system", "machine", "library", "has_wheel"),
    [
        ("3.11", "linux", "x86_64", "manylinux_2_28", True),
        ("3.15", "linux", "aarch64", "manylinux_2_28", True),
        ("3.16", "linux", "x86_64", "manylinux_2_28", False),
        ("3.12", "linux", "x86_64", "musllinux_1_2", False),
        ("3.12", "linux", "ppc64le", "manylinux_2_28", False),
        ("3.15", "darwin", "arm64", "macosx", True),
        ("3.12", "darwin", "x86_64", "macosx", False),
        ("3.15", "win32", "AMD64", "win", True),
        ("3.11", "win32", "ARM64", "win", False),
        ("3.13", "win32", "ARM64", "win", True),
        ("3.15", "win32", "ARM64", "win", False),
        ("3.14", "emscripten", "wasm32", "pyemscripten", False),
    ],
)
def test_llvmlite_is_asked_for_where_it_has_wheels(
    monkeypatch, python, system, machine, library, has_wheel
):
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    config, metadata = settings["tool"]["hatch"]["metadata"]["hooks"]["custom"], {}
    monkeypatch.setattr(tags, "platform_tags", lambda: [f"{library}_{machine}"])
    runpy.run_path(ROOT / config["path"])["Dependencies"](str(ROOT), config).update(metadata)
    place = {"python_version": python, "sys_platform": system, "platform_machine": machine}
    wanted = [
        need for need in map(Requirement, metadata["dependencies"]) if need.name == "llvmlite"
    ]
    assert any(need.marker.evaluate(place) for need in wanted) == has_wheel
