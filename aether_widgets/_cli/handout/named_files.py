"""Finds the files that a students' copy needs: those that it names or imports."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from aether_widgets._cli.handout.solution_marks import mark_in
from aether_widgets._teaching.hand_ins import SITE_FORMAT
from aether_widgets._teaching.marking import is_mark_sheet
from aether_widgets._teaching.notebooks import Notebook, imported_by
from aether_widgets._teaching.worksheets import is_answer_key

_SEARCHED_CHARACTERS = 5_000_000


def files_named_by(copies: Mapping[str, Notebook], folder: Path, files: list[str]) -> set[str]:
    """Those of the folder's `files`, and those that the scripts among them name in turn.

    A file that is marked as a solution, or that we wrote for a teacher alone, does not count.
    """
    found = set[str]()
    waiting = [
        (name, each.text("code", "markdown"), each.text("code")) for name, each in copies.items()
    ]
    while waiting:
        for name in set(_named_in(*waiting.pop(), files)) - found:
            with (folder / name).open(encoding="utf-8-sig", errors="replace") as file:
                text = file.read(_SEARCHED_CHARACTERS)
            if not _is_for_the_teacher(text):
                found.add(name)
                waiting += [(name, text, text)] if name.endswith(".py") else []
    return found


def _is_for_the_teacher(text: str) -> bool:
    is_work = is_mark_sheet(text) or f'"{SITE_FORMAT}"' in text[:100]
    return is_work or is_answer_key(text) or bool(mark_in(text))


def _named_in(name: str, text: str, code: str, files: list[str]) -> Iterator[str]:
    """The files whose path from the file `name` stands in its text, and those that it imports."""
    text, modules = unicodedata.normalize("NFC", unquote(text)), imported_by(code)
    for candidate in sorted(files, key=len, reverse=True):
        way = PurePosixPath(Path(os.path.relpath(candidate, Path(name).parent)).as_posix())
        written = re.escape(unicodedata.normalize("NFC", str(way)))
        if not way.suffix:  # a file called "notes" is not named by that word in a sentence
            written = rf"""(?<=["'(]){written}(?=["')])"""
        is_imported = way.suffix == ".py" and way.parts[0].removesuffix(".py") in modules
        # Each mention is used up, so that "my data.csv" does not also name "data.csv".
        text, mentions = re.subn(rf"(?<![\w./-])(\./)?{written}(?![\w/-]|\.\w)", " ", text)
        if is_imported or mentions:
            yield candidate
