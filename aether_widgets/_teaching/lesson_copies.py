"""Copies the lessons to a user's folder. A copy that was changed in any way is never replaced."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any, NamedTuple

from aether_widgets._files.disk import replacing, write_text

SOLUTIONS = "solutions"
START_PAGE = "00-start.ipynb"
_PACKAGE = Path(__file__).parents[1]
_INSTALLED = _PACKAGE / "_lessons"
# In the user's folder: the fingerprint that each lesson had when it was put there
_MANIFEST = ".aether-lessons.json"
# What JupyterLab writes merely because a notebook was opened
_INCIDENTAL = ("kernelspec", "language_info", "trusted", "id", "nbformat_minor")


class Changes(NamedTuple):
    """Of the lessons that have a newer version: those replaced, and those kept as edited."""

    updated: list[str]
    outdated: list[str]


def packaged_lessons() -> Path:
    """Inside the installed package, or else in the checkout."""
    return _INSTALLED if any(_INSTALLED.glob("*.ipynb")) else _PACKAGE.parent / "notebooks"


def packaged_notebooks(with_solutions: bool) -> list[Path]:
    folders = [packaged_lessons(), *[packaged_lessons() / SOLUTIONS] * with_solutions]
    return sorted(path for folder in folders for path in folder.glob("*.ipynb"))


def is_installed_copy(folder: Path) -> bool:
    return folder == _INSTALLED


def copy_lessons(folder: Path, with_solutions: bool) -> Changes:
    source, changes = packaged_lessons(), Changes([], [])
    if folder == source:
        return changes
    manifest = read_manifest(folder / _MANIFEST)
    as_copied = dict(manifest)
    for lesson in packaged_notebooks(with_solutions):
        name = lesson.relative_to(source).as_posix()
        copy, latest = folder / name, fingerprint(lesson)
        if not copy.exists():
            _copy(lesson, copy)
        elif (present := fingerprint(copy)) != latest:
            if present != as_copied.get(name):
                if as_copied.get(name) != latest:
                    changes.outdated.append(name)
                continue
            _copy(lesson, copy)
            changes.updated.append(name)
        as_copied[name] = latest
    if as_copied != manifest:
        write_text(folder / _MANIFEST, json.dumps(as_copied, indent=1))
    return changes


def fingerprint(notebook: Path) -> str:
    """The same for two files that hold the same cells, outputs and answers."""
    try:
        content = json.dumps(_essence(json.loads(notebook.read_bytes())), sort_keys=True)
    except (OSError, ValueError, RecursionError):
        content = ""  # no lesson is like this, so the file is left alone
    return hashlib.sha256(content.encode()).hexdigest()[:20]


def _essence(part: Any) -> Any:
    if isinstance(part, dict):
        return {key: _essence(value) for key, value in part.items() if key not in _INCIDENTAL}
    if isinstance(part, list):  # text may be stored whole or line by line
        is_text = all(isinstance(item, str) for item in part)
        return "".join(part) if is_text else list(map(_essence, part))
    return part


def read_manifest(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _copy(lesson: Path, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    with replacing(copy) as temporary:
        shutil.copyfile(lesson, temporary)
