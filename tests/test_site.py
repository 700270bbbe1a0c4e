"""`aether-widgets site`, as a teacher uses it. `test_site_visits.py` opens what it builds."""

import json
import socket
import subprocess
import sys
import tarfile
import urllib.request
import zipfile

import nbformat
import pytest

import aether_widgets as aw
from aether_widgets._cli import main
from aether_widgets._cli.site import building, distribution
from aether_widgets._cli.site.building import site_server
from aether_widgets._cli.site.distribution import PRELOADED, copy_distribution
from aether_widgets._cli.site.published_files import imports_in
from aether_widgets._cli.site.site_folder import replacing_site

CORE = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip"]


def write_notebook(path, text="", code=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    cells = [nbformat.v4.new_markdown_cell(text), nbformat.v4.new_code_cell(code)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)


def names_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def refusal(capsys, *arguments):
    assert main(["site", *map(str, arguments)]) == 1
    return capsys.readouterr().err.splitlines()[-1]


@pytest.fixture
def small_distribution(tmp_path):
    folder = tmp_path / "pyodide"
    folder.mkdir()
    needs = dict.fromkeys([*PRELOADED, "six", "scipy"], ()) | {"pandas": ["Six"]}
    packages = {
        name: {"file_name": f"{name}.whl", "imports": [name], "depends": depends}
        for name, depends in needs.items()
    }
    lock = {"info": {"python": "3.14.2"}, "packages": packages}
    (folder / "pyodide-lock.json").write_text(json.dumps(lock))
    for name in (*CORE, *(f"{name}.whl" for name in packages)):
        (folder / name).write_text(name)
    return folder


def test_one_command_builds_and_serves_the_course_without_its_solutions(tmp_path):
    site = tmp_path / "new" / "my course"
    command = [sys.executable, "-m", "aether_widgets", "site", site, "--serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(line for line in server.stderr if line.startswith("Open")).split()[1]
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with opener.open(address) as response:
                page = response.read().decode()
        finally:
            server.terminate()
    assert address.startswith("http://127.0.0.1:")
    assert '?path=02-aether.ipynb" target="_blank">2. Aether<' in page
    assert "02-aether.ipynb" in names_in(site / "files")
    assert "pyodideUrl" not in (site / "jupyter-lite.json").read_text("utf-8")
    with zipfile.ZipFile(next(site.glob("wheels/aether_widgets-*"))) as wheel:
        everything = [*wheel.namelist(), *names_in(site)]
    assert not [name for name in everything if "solutions" in name or name.endswith(".map")]
    assert list(site.parent.iterdir()) == [site]


def test_a_teachers_own_folder(tmp_path, capsys):
    own, site = tmp_path / "own", tmp_path / "own" / "site"
    write_notebook(own / "week #1 é.ipynb", "# <b>Sand</b> & $co", "read_grid('start.csv')")
    write_notebook(own / "extra" / "more.ipynb")
    write_notebook(own / "Solutions" / "secret.ipynb")
    write_notebook(own / "resolution.ipynb")
    write_notebook(own / ".ipynb_checkpoints" / "old.ipynb")
    for name in ("start.csv", "notes.txt", "slides.pdf"):
        (own / name).write_text("1,2\n")
    included = ["week #1 é.ipynb", "extra", "resolution.ipynb", "start.csv", "slides.pdf"]
    flags = ["--notebooks", str(own), *(f"--include={name}" for name in included)]
    assert main(["site", str(site), *flags]) == 0
    published = {"week #1 é.ipynb", "extra/more.ipynb", "resolution.ipynb", "start.csv"}
    assert names_in(site / "files") == published | {"slides.pdf"}
    told = capsys.readouterr().err
    assert "add --include FILE: Solutions/secret.ipynb, notes.txt\n" in told
    page = (site / "index.html").read_text("utf-8")
    assert 'week%20%231%20%C3%A9.ipynb" target="_blank">&lt;b&gt;Sand&lt;/b&gt; &amp; $co<' in page
    assert ">extra: more<" in page

    touched = ["files/resolution.ipynb", "index.html", "notebooks/week1.ipynb"]
    for name in touched:
        write_notebook(site / name, "An evening's work")
    before = {name: (site / name).read_bytes() for name in names_in(site)}
    assert f"would be lost: {', '.join(touched)}." in refusal(capsys, site, *flags)
    assert {name: (site / name).read_bytes() for name in names_in(site)} == before


def publish(folder, *names, meanwhile=lambda: None):
    with replacing_site(folder) as (site, _):
        for name in names:
            (site / name).parent.mkdir(parents=True, exist_ok=True)
            (site / name).write_text(" ".join(names))
        meanwhile()


def test_an_edit_made_during_the_build_is_kept_and_litter_stops_nothing(tmp_path):
    site = tmp_path / "site"
    publish(site, "index.html", "files/a.ipynb")
    (site / "files" / ".DS_Store").touch()
    publish(site, "index.html", "files/a.ipynb")
    with pytest.raises(aw.InputError, match=r"lost: index\.html"):
        publish(site, "index.html", meanwhile=lambda: (site / "index.html").write_text("mine"))
    assert (site / "index.html").read_text() == "mine"


def test_a_site_that_has_no_digests_is_left_as_it_is(tmp_path):
    publish(tmp_path, "index.html")
    (tmp_path / "aether-site.json").write_text(json.dumps({"made": ["index.html"]}))
    with pytest.raises(aw.InputError, match="Name a new or empty folder"):
        publish(tmp_path, "index.html", "other.html")
    assert names_in(tmp_path) == {"aether-site.json", "index.html"}


def test_only_what_an_earlier_build_made_is_replaced(tmp_path):
    publish(tmp_path / "site", "index.html", "old.js")
    (tmp_path / "site" / "CNAME").write_text("mine")
    publish(tmp_path / "site", "index.html", "new.js")
    with pytest.raises(aw.InputError, match="CNAME is not part of the earlier site"):
        publish(tmp_path / "site", "index.html", "CNAME")
    assert names_in(tmp_path / "site") == {"aether-site.json", "index.html", "new.js", "CNAME"}
    assert (tmp_path / "site" / "index.html").read_text() == "index.html new.js"


def test_a_build_that_fails_leaves_the_earlier_site(tmp_path, capsys, monkeypatch):
    publish(tmp_path / "site", "index.html")
    monkeypatch.setattr(building, "write_wheels", lambda *_: (tmp_path / "no" / "x").touch())
    assert "No such file" in refusal(capsys, tmp_path / "site")
    assert names_in(tmp_path) == {"site/aether-site.json", "site/index.html"}


def test_refusals_name_the_cause_and_change_nothing(tmp_path, capsys, monkeypatch):
    site, own = tmp_path / "site", tmp_path / "own"
    own.mkdir()
    (own / "thesis.txt").write_text("years of work")
    assert "not an earlier site" in refusal(capsys, own)
    assert "not an earlier site" in refusal(capsys, own / "thesis.txt")
    assert "must lie outside" in refusal(capsys, tmp_path, "--notebooks", own)
    assert "is not a folder" in refusal(capsys, site, "--notebooks", tmp_path / "none")
    assert "no notebooks" in refusal(capsys, site, "--notebooks", own)
    assert "does not exist" in refusal(capsys, site, "--pyodide", tmp_path / "none")
    assert "not a whole tar" in refusal(capsys, site, "--pyodide", own / "thesis.txt")
    assert "lacks pyodide-lock.json" in refusal(capsys, site, "--pyodide", own)
    (own / "torn.ipynb").write_text('{"cells": [')
    torn = refusal(capsys, site, "--notebooks", own, "--include", "torn.ipynb")
    assert "torn.ipynb: This is not a notebook" in torn
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Cannot use port {port}" in refusal(capsys, site, "--serve", "--port", port)
    monkeypatch.setitem(sys.modules, "jupyterlite_core", None)
    assert "extra named site" in (advice := refusal(capsys, site))
    assert "pip install jupyterlite-core==" in advice
    assert names_in(tmp_path) == {"own/thesis.txt", "own/torn.ipynb"}


@pytest.mark.parametrize("form", ["folder", "outer folder", "archive"])
def test_only_the_packages_in_use_are_bundled(small_distribution, tmp_path, form):
    given = small_distribution if form == "folder" else tmp_path
    if form == "archive":
        with tarfile.open(given := tmp_path / "pyodide.tar.bz2", "w:bz2") as archive:
            archive.add(small_distribution, "pyodide")
    write_notebook(tmp_path / "own" / "a.ipynb", "import scipy", "import os.path, pandas as pd")
    copy_distribution(given, tmp_path / "bundled", imports_in(tmp_path / "own"))
    wheels = {path.stem for path in tmp_path.glob("bundled/*.whl")}
    assert wheels == {*PRELOADED, "pandas", "six"}


def test_a_distribution_that_cannot_serve_is_refused(small_distribution, tmp_path):
    lock = small_distribution / "pyodide-lock.json"
    (small_distribution / "numpy.whl").unlink()  # as in Pyodide's "core" archive
    with pytest.raises(aw.InputError, match=r"lacks numpy\.whl"):
        copy_distribution(small_distribution, tmp_path / "a", set())
    lock.write_text(lock.read_text().replace("3.14.2", "3.13.2"))
    with pytest.raises(aw.InputError, match=r"has Python 3\.13\.2, not 3\.14"):
        copy_distribution(small_distribution, tmp_path / "b", set())


def test_the_version_of_pyodide_is_the_one_that_jupyterlite_wants():
    from jupyterlite_pyodide_kernel import constants

    assert distribution.PYODIDE_VERSION == constants.PYODIDE_VERSION
    assert distribution.PYODIDE_PYTHON == constants.PYODIDE_PYTHON_VERSION


@pytest.mark.parametrize(("is_for_room", "host"), [(False, "127.0.0.1"), (True, "0.0.0.0")])
def test_the_room_is_served_only_on_request(tmp_path, is_for_room, host):
    with site_server(tmp_path, 0, is_for_room) as server:
        assert server.server_address[0] == host
