"""The notebooks and other files that students get."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from aether_widgets._base import InputError
from aether_widgets._site.site_folder import is_site

_IMPORT = re.compile(r"^\s*(?:from\s+(\w+)|import\s+([\w., ]+))", re.MULTILINE)
_SOLUTION = re.compile(r"(?<![a-zA-Z])(?i:solution)|Solution")  # and not "resolution"
_HEADING = re.compile(r"^# +(.+)", re.MULTILINE)


class Contents(NamedTuple):
    """The names of files."""

    published: list[str]
    withheld: list[str]


def copy_contents(source: Path, target: Path, with_solutions: bool, leave_out: Path) -> Contents:
    if not source.is_dir():
        raise InputError(f"{source} is not a folder.")
    contents = Contents([], [])
    for path in _files_in(source, leave_out.resolve()):
        name = path.relative_to(source)
        if _SOLUTION.search(name.as_posix()) and not with_solutions:
            contents.withheld.append(name.as_posix())
            continue
        if path.suffix == ".ipynb":
            _sources(path, "code")  # a damaged notebook is found now, and not by the class
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target / name)
        contents.published.append(name.as_posix())
    if not any(name.endswith(".ipynb") for name in contents.published):
        raise InputError(f"{source} has no notebooks to publish.")
    return contents


def imports_in(folder: Path) -> set[str]:
    """The top-level modules that its notebooks and scripts import."""
    code = [_sources(path, "code") for path in folder.rglob("*.ipynb")]
    code += [path.read_text("utf-8", "replace") for path in folder.rglob("*.py")]
    listed = ",".join("".join(found) for found in _IMPORT.findall("\n".join(code)))
    return set(re.findall(r"(?:^|,)\s*(\w+)", listed))


def title_of(notebook: Path) -> str | None:
    """Its first heading."""
    heading = _HEADING.search(_sources(notebook, "markdown"))
    return heading[1].strip() if heading else None


def _files_in(source: Path, leave_out: Path) -> Iterator[Path]:
    def is_published(path: Path) -> bool:
        is_hidden = path.name.startswith((".", "__pycache__"))
        return not (is_hidden or path.resolve() == leave_out or is_site(path))

    for parent, folders, files in os.walk(source):
        folders[:] = sorted(name for name in folders if is_published(Path(parent, name)))
        if links := [path for name in folders if (path := Path(parent, name)).is_symlink()]:
            raise InputError(f"{links[0]} is a link to a folder. Put a copy of that folder there.")
        yield from filter(is_published, (Path(parent, name) for name in sorted(files)))


def _sources(notebook: Path, kind: str) -> str:
    try:
        cells = json.loads(notebook.read_text("utf-8"))["cells"]
        return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == kind)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{notebook} is not a notebook, or it is damaged.") from None
