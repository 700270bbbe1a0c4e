"""What a site publishes: what `handout` made, our own lessons, and what `--include` names."""

import shutil
from collections.abc import Sequence
from enum import Enum
from pathlib import Path

from aether_widgets._base.errors import InputError, errors_at
from aether_widgets._cli.teachers_folder import TeachersFolder, is_notebook
from aether_widgets._teaching.lesson_copies import SOLUTIONS, fingerprint, packaged_notebooks
from aether_widgets._teaching.notebooks import Notebook, imported_by


class Reason(Enum):
    """Why a file is left out, and how to include it."""

    SOLUTIONS = "as our solutions. To publish them, add --solutions"
    CHANGED = "as changed since handout made them. Run that again, or add --include FILE"
    UNKNOWN = "since handout did not make them. To publish one, add --include FILE"


class PublishedFiles:
    """`published` lists names, relative to the folder, and `withheld` has a reason for the rest."""

    def __init__(self, folder: Path, with_solutions: bool, included: Sequence[str] = ()) -> None:
        self._folder = TeachersFolder(folder)
        asked_for, handed_out = self._folder.included(included), self._folder.handed_out()
        ours = {fingerprint(path): path for path in packaged_notebooks(with_solutions=True)}
        self.withheld: dict[str, Reason] = {}
        for name in self._folder.names:
            if name in asked_for or handed_out.get(name):
                continue
            lesson = ours.get(fingerprint(folder / name)) if is_notebook(name) else None
            if lesson is None:
                self.withheld[name] = Reason.CHANGED if name in handed_out else Reason.UNKNOWN
            elif lesson.parent.name == SOLUTIONS and not with_solutions:
                self.withheld[name] = Reason.SOLUTIONS
        self.published = sorted(set(self._folder.names) - set(self.withheld))
        if not any(map(is_notebook, self.published)):
            remarks = " ".join(self.remarks())
            raise InputError(f"{folder} has no notebooks to publish. {remarks}".strip())

    def remarks(self) -> list[str]:
        names_by_reason = {
            reason: [name for name, why in self.withheld.items() if why is reason]
            for reason in Reason
        }
        return [
            f"Left out {reason.value}: {', '.join(names)}"
            for reason, names in names_by_reason.items()
            if names
        ]

    def copy_to(self, target: Path) -> None:
        for name in self.published:
            source, copy = self._folder.path / name, target / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            notebook = notebook_at(source) if is_notebook(name) else None
            if notebook and (notebook.has_recorded_work or notebook.owner):
                copy.write_bytes(notebook.without_recorded_work())  # or it would be every student's
            else:
                shutil.copyfile(source, copy)


def imports_in(folder: Path) -> set[str]:
    """The top-level modules that its notebooks and scripts import."""
    scripts = [path.read_text("utf-8-sig", "replace") for path in folder.rglob("*.py")]
    notebooks = [notebook_at(path).text("code") for path in folder.rglob("*.ipynb")]
    return imported_by("\n".join(scripts + notebooks))


def notebook_at(path: Path) -> Notebook:
    """A damaged one is found now, and not by the class."""
    with errors_at(path.name):
        return Notebook.parse(path.read_bytes())
