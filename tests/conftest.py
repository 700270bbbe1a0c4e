import logging
import os
from contextlib import contextmanager
from unittest import mock

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

from aether_widgets._base.platform import IN_BROWSER
from aether_widgets._engine.stepping.compiled.kernels import compile_ahead
from aether_widgets._engine.stepping.compiled.team import Team
from aether_widgets._engine.stepping.workspace import Workspace
from aether_widgets._panel.model.driver import DRIVER
from aether_widgets._rules.catalogue import BUILT_IN, find_rule
from tests.clock import Clock

if not IN_BROWSER:
    from tests.browser_fixtures import *  # noqa: F403

# Bars appear only on slow machines, and would make notebooks' outputs differ there.
os.environ["AETHER_WIDGETS_PROGRESS"] = "0"
matplotlib.use("agg")
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# The workers take whole files. Both end together if the short ones are left to the last.
LONG_FILES = ("site_visits", "pyodide", "pairs", "site_", "browser", "run", "true_")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [not item.path.name.startswith(f"test_{x}") for x in LONG_FILES])


@pytest.fixture(autouse=True)
def no_swallowed_errors(caplog):
    """ipywidgets logs an error in a callback and carries on. So does the panel."""
    yield
    logged = [r for r in caplog.get_records("call") if r.exc_info and r.levelno >= logging.WARNING]
    assert not [r for r in logged if r.name.startswith(("aether", "ipywidgets", "traitlets"))]


@pytest.fixture(params=["numpy", "compiled"])
def use_backend(request, monkeypatch):
    """A function that makes sure which way a rule and dimension are stepped."""
    if request.param == "numpy":
        monkeypatch.setenv("AETHER_WIDGETS_KERNELS", "0")
        return lambda rule, dims: None
    if not IN_BROWSER:
        pytest.importorskip("llvmlite")
    monkeypatch.delenv("AETHER_WIDGETS_KERNELS", raising=False)

    def load(rule, dims):
        assert compile_ahead(find_rule(rule), dims)

    return load


@pytest.fixture
def use_workers(monkeypatch):
    """A function that makes so many workers take every burst. It returns a list of teams' sizes."""
    pytest.importorskip("llvmlite")
    monkeypatch.delenv("AETHER_WIDGETS_KERNELS", raising=False)

    def force(workers, rule, dims, burst=2):
        sizes = []
        assert compile_ahead(BUILT_IN[rule], dims)
        monkeypatch.setattr(Workspace, "burst", lambda *_: burst)
        monkeypatch.setattr(Team, "size", lambda *_: sizes.append(workers) or workers)
        return sizes

    return force


@pytest.fixture
def computing_nothing():
    """Within `with computing_nothing():` the test fails if a run sets out to compute a step."""

    @contextmanager
    def forbid():
        with mock.patch("aether_widgets._engine.history.seeker.make_stepper") as make_stepper:
            make_stepper.side_effect = AssertionError("a step was computed")
            yield
        make_stepper.assert_not_called()  # a panel or a command may have caught the error

    return forbid


@pytest.fixture
def clock(monkeypatch):
    """The panels' time, which passes only when the test says so."""
    monkeypatch.setattr(DRIVER, "scheduler", Clock())
    return DRIVER.scheduler


@pytest.fixture
def opened(clock):
    """Closes the widgets that a test passes through it."""
    widgets = []
    yield lambda widget: widgets.append(widget) or widget
    for widget in widgets:
        widget.close()
