"""Reads a teacher's folder of solved notebooks, and writes the students' folder."""

import copy
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import nbformat

from aether_widgets._base.errors import InputError, errors_at
from aether_widgets._base.numbers import plural
from aether_widgets._cli.handout.copies import sets_exercises, student_copy
from aether_widgets._cli.handout.named_files import files_named_by
from aether_widgets._cli.handout.running import require_nothing_to_pass, run_notebook
from aether_widgets._cli.teachers_folder import TeachersFolder, is_notebook, note_as_handed_out
from aether_widgets._files.disk import write_bytes
from aether_widgets._teaching.course import Course
from aether_widgets._teaching.notebooks import Notebook

Reporter = Callable[[str], None]


def write_copies(
    solved: Path, target: Path, included: Sequence[str], may_overwrite: bool, report: Reporter
) -> None:
    """Hands out the lessons, the files that they name, and what is `included`, if all is well."""
    if target.resolve() == solved.resolve():
        raise InputError(
            "The copies need a folder of their own, or they would replace the solutions."
        )
    folder = TeachersFolder(solved, without=target)
    asked_for, copies, seconds = folder.included(included), {}, {}
    for name in filter(is_notebook, folder.names):
        if name in asked_for or "/" not in name:
            with errors_at(name):
                notebook, began = _read(solved / name), time.monotonic()
                if sets_exercises(notebook):
                    copies[name] = _copy_by_running(notebook, solved / name, report)
                    seconds[name] = time.monotonic() - began
                elif name in asked_for:
                    copies[name] = student_copy(notebook, [])
    if not copies:
        raise InputError(f"No notebook in {solved} has an exercise. Name one with --include.")
    course, files = _course_of(copies), _files_for(copies, folder, asked_for)

    with tempfile.TemporaryDirectory() as scratch:  # it holds what a student will have
        _write(files, Path(scratch))
        for name in seconds:
            report(f"Trying the copy of {name}")
            with errors_at(name):
                require_nothing_to_pass(copies[name], Path(scratch, name).parent, seconds[name])
    if not may_overwrite:
        _require_no_other_version(files, target)
    _write(files, target)
    note_as_handed_out(target, files)
    count = plural(len(course.exercises), "exercise")
    report(f"Wrote {', '.join(files)} in {target}, with {count}.")
    if left_out := [name for name in folder.names if name not in files]:
        report(f"Left out {', '.join(left_out)}. To hand one out, add --include FILE.")


def course_in(folder: Path, report: Reporter) -> Course:
    """Of solved notebooks, or of the copies that were made from them."""
    copies = {}
    for path in sorted(folder.glob("*.ipynb")):
        with errors_at(path.name):
            notebook = _read(path)
            is_solved = sets_exercises(notebook)
            copies[path.name] = _copy_by_running(notebook, path, report) if is_solved else notebook
    course = _course_of(copies)
    if not course.exercises:
        raise InputError(f"No notebook in {folder} has an exercise.")
    return course


def _read(path: Path) -> Any:
    Notebook.parse(path.read_bytes())  # refuses what is no notebook
    return nbformat.reads(path.read_text("utf-8-sig"), as_version=4)


def _copy_by_running(notebook: Any, path: Path, report: Reporter) -> Any:
    report(f"Running {path.name}")
    return student_copy(notebook, run_notebook(copy.deepcopy(notebook), path.parent))


def _course_of(copies: Mapping[str, Any]) -> Course:
    return Course.of({name.removesuffix(".ipynb"): Notebook(copies[name]) for name in copies})


def _files_for(
    copies: Mapping[str, Any], folder: TeachersFolder, asked_for: set[str]
) -> dict[str, bytes]:
    """The content of each file that students get."""
    others = [name for name in folder.names if not (is_notebook(name) or folder.is_link(name))]
    notebooks = {name: Notebook(each) for name, each in copies.items()}
    wanted = asked_for | files_named_by(notebooks, folder.path, others)
    return {
        **{name: f"{nbformat.writes(each)}\n".encode() for name, each in copies.items()},
        **{name: (folder.path / name).read_bytes() for name in others if name in wanted},
    }


def _require_no_other_version(files: Mapping[str, bytes], target: Path) -> None:
    differing = [
        name
        for name, content in files.items()
        if (target / name).exists() and (target / name).read_bytes() != content
    ]
    if differing:
        raise InputError(
            f"{target} has another version of {', '.join(differing)}. Add --force to replace that."
        )


def _write(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_bytes(folder / name, content)
