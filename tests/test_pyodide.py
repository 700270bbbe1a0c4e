"""Runs the tests of the engine, files and pictures again in real Pyodide, under Node.

There an index and NumPy's default integer have 32 bits, and the kernels are WebAssembly. The tests
that take `use_backend` run with those kernels and without.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from aether_widgets._cli.site.distribution import PYODIDE_PYTHON
from aether_widgets._cli.site.wheels import write_wheels

pytestmark = pytest.mark.thorough

TESTS = Path(__file__).parent
PLATFORM = "pyemscripten_2026_0_wasm32"
GROUPS = [
    "chance models backgrounds solids",
    "paths lattices lines_run turns fields avalanches experiments",
    "spec engine fast_paths checkpoints odometer arrays",
    "run measuring explain next_state saved_runs wide_numbers workbooks life_files",
    "views drawing figures parsing links player one_rule",
]


@pytest.fixture(scope="module")
def project(pyodide, tmp_path_factory):
    """The wheels are those that a site would have."""
    folder = tmp_path_factory.mktemp("pyodide")
    write_wheels(folder / "wheels", pytest.fail)
    shutil.copytree(TESTS, folder / "tests", ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "pytest.ini").write_text("[pytest]\nmarkers = native\n")
    target = ("--platform", PLATFORM, "--python-version", PYODIDE_PYTHON, "--only-binary=:all:")
    install = [sys.executable, "-m", "pip", "install", "-q", "--target", folder / "tools", *target]
    subprocess.run([*install, "pytest", "hypothesis"], check=True, capture_output=True)
    return folder


@pytest.mark.parametrize("group", GROUPS)
def test_in_pyodide(pyodide, project, group):
    files = [f"tests/test_{name}.py" for name in group.split()]
    options = ["-q", "--capture=sys", "-p", "no:faulthandler", "-p", "no:cacheprovider"]
    command = ["node", TESTS / "run_in_pyodide.mjs", pyodide, project, *options]
    done = subprocess.run([*command, "-m", "not native", *files], capture_output=True, text=True)
    print(done.stdout, done.stderr[-2000:])
    assert done.returncode == 0
    assert re.search(r"\d+ passed", done.stdout)
    assert "skipped" not in done.stdout
