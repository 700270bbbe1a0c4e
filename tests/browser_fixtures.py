"""Fixtures that start servers and browsers."""

import os
import shutil
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.jupyter_lab import Notebook, Server, chromium, find_chromium
from tests.lite_site import TABLET, Host, build, visitor


@pytest.fixture(scope="session")
def need():
    """Skips for lack of a tool. AETHER_REQUIRE_BROWSER=1 makes that a failure."""

    def check(tool, how_to_get_it):
        if not tool:
            (pytest.fail if os.environ.get("AETHER_REQUIRE_BROWSER") else pytest.skip)(
                how_to_get_it
            )
        return tool

    return check


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("lab")) as started:
        yield started


@pytest.fixture(scope="module")
def browser(need):
    need(find_chromium(), "Chromium is not on PATH, and CHROMIUM does not name it")
    with chromium() as launched:
        yield launched


@pytest.fixture
def open_page(browser, server):
    """Makes pages of JupyterLab, and checks at the end that none shows an unexpected error."""
    with ExitStack() as pages:

        def make(**options):
            made = pages.enter_context(closing(Notebook(browser, server, **options)))
            pages.callback(expect(made.page.get_by_text("Unexpected error")).to_have_count, 0)
            return made

        yield make


@pytest.fixture
def notebook(open_page):
    return open_page()


@pytest.fixture(scope="module")
def kept_page(browser, server):
    with closing(Notebook(browser, server)) as kept:
        yield kept


@pytest.fixture
def notebook_in_kept_page(kept_page):
    """JupyterLab is slow to load, so the tests of a file may take turns in one page."""
    try:
        yield kept_page
        expect(kept_page.page.get_by_text("Unexpected error")).to_have_count(0)
    finally:
        kept_page.close_all()


@pytest.fixture(scope="session")
def pyodide():
    """The folder of a distribution. Once one is named, no test of it may skip."""
    folder = os.environ.get("AETHER_TEST_PYODIDE")
    if not folder:
        pytest.skip("AETHER_TEST_PYODIDE does not name the folder of a Pyodide distribution")
    assert shutil.which("node"), "Node is not on PATH"
    assert find_chromium(), "Chromium is not on PATH, and CHROMIUM does not name it"
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def site(pyodide, tmp_path_factory):
    """The host of a site that has the lessons and their solutions."""
    root = tmp_path_factory.mktemp("host")
    build(root, "--solutions")
    with Host(root) as host:
        yield host


@pytest.fixture
def start_browser(pyodide, tmp_path):
    """Each browser that it starts finds what the last one with that profile left."""
    with sync_playwright() as playwright:
        yield lambda profile="profile": visitor(playwright, tmp_path / profile, **TABLET)


@pytest.fixture
def tablet(start_browser):
    with start_browser() as context:
        yield context
