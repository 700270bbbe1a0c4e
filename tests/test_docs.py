"""The manual's examples, and the notebooks as static viewers see them."""

import doctest
import inspect
import re
import shlex
from pathlib import Path

import nbformat
import pytest
from nbconvert import HTMLExporter

import aether_widgets as aw
from aether_widgets._cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NOTEBOOKS = ROOT / "notebooks"
# Students' copies are left unrun, so each lesson is here as its solution.
RUN_NOTEBOOKS = [
    solved if (solved := path.parent / "solutions" / path.name).exists() else path
    for path in sorted(NOTEBOOKS.glob("*.ipynb"))
]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def name(path):
    return path.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "pycon")], ids=name)
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page.name, None, 0
    )
    assert doctest.DocTestRunner().run(examples).failed == 0


@pytest.mark.parametrize("module", [aw, inspect.getmodule(aw.sources)])
def test_docstring_examples(module):
    assert doctest.testmod(module)[:2] == (0, 1)


def test_command_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = "".join(blocks(ROOT / "docs/api.md", "sh")).splitlines()
    assert [main(shlex.split(line)[1:]) for line in lines] == [0] * 14


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        assert (page.parent / target).exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text("utf-8"), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_every_public_name_is_documented():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    assert set(aw.__all__) - set(re.findall(r"`(?:aw\.)?(\w+)[`(]", manual)) == set()


@pytest.mark.parametrize("path", RUN_NOTEBOOKS, ids=name)
def test_a_static_viewer_shows_a_picture_for_each_panel(path):
    notebook = nbformat.read(path, 4)
    outputs = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())
    ]
    panels = [
        data
        for data in outputs
        if re.match("Explorer|Comparison|Prediction|<Figure", data.get("text/plain", ""))
    ]
    page = HTMLExporter().from_notebook_node(notebook)[0]
    assert panels
    assert all(
        data["image/png"].replace("\n", "")[:2000] in page.replace("\n", "") for data in panels
    )
    assert "widgets" not in notebook.metadata
