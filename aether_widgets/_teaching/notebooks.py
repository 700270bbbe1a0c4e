"""What a notebook holds of a student's or a teacher's work. It is read as JSON, and never run."""

import ast
import copy
import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple, Self

from aether_widgets._base.errors import InputError
from aether_widgets._teaching.records import METADATA_KEY, age_of, read_answers

UNREADABLE = (AttributeError, KeyError, TypeError, ValueError, RecursionError)
_IMPORT = re.compile(r"^\s*(?:from\s+(\w+)|import\s+([\w., ]+))", re.M)
_TITLE = re.compile(r"^# +(.*\S)", re.M)
_HEADING = re.compile(r"^#+ +(.*\S)", re.M)
_BOLD_BEGINNING = re.compile(r"^\*\*([^*\n]*\d[^*\n]*)\*\*", re.M)
_CHECK = re.compile(r"""^[^#\n]*\bcheck\(\s*["']([\w-]+)["']\s*,\s*(\w+(?=\s*[,)]))?""", re.M)
_BLANK = re.compile(r"^[^#\n]*(\.\.\.|=\s*None\b|NotImplementedError|\bpass\b)", re.M)


class Owner(NamedTuple):
    """The student whose work a notebook holds. A browser makes an `id` for each new name."""

    name: str
    id: str

    def is_like(self, other: "Owner") -> bool:
        return self.id == other.id or self.name.lower() == other.name.lower()


def owner_in(stored: Any) -> Owner | None:
    student = stored.get("student") if isinstance(stored, dict) else None
    if not isinstance(student, dict) or not isinstance(student.get("name"), str):
        return None
    name = " ".join(unicodedata.normalize("NFC", student["name"]).split())
    return Owner(name, str(student.get("id") or "")) if name else None


class Notebook:
    """Anything that is not shaped like a notebook is refused at once."""

    def __init__(self, content: Any) -> None:
        self._content = content
        try:
            cells = content["cells"]
            self._sources = [(cell["cell_type"], "".join(cell["source"])) for cell in cells]
            outputs = (output for cell in cells for output in cell.get("outputs", ()))
            self._in_outputs = [output.get("metadata", {}).get(METADATA_KEY) for output in outputs]
            self._stored = content["metadata"].get(METADATA_KEY)
        except UNREADABLE:
            raise InputError("This is not a notebook, or it is damaged.") from None

    @classmethod
    def parse(cls, text: bytes) -> Self:
        try:
            return cls(json.loads(text))
        except (ValueError, RecursionError):
            return cls(None)

    def text(self, *kinds: str) -> str:
        """The source of its cells of these kinds."""
        return "\n".join(source for kind, source in self._sources if kind in kinds)

    @property
    def code(self) -> list[str]:
        return [source for kind, source in self._sources if kind == "code"]

    @property
    def title(self) -> str | None:
        """Its first heading."""
        heading = _TITLE.search(self.text("markdown"))
        return heading[1] if heading else None

    @property
    def owner(self) -> Owner | None:
        return owner_in(self._stored)

    @property
    def has_recorded_work(self) -> bool:
        return any(map(_holds_answers, (*self._in_outputs, self._stored)))

    def records(self) -> dict[str, Any]:
        """The latest of each name."""
        latest: dict[str, Any] = {}
        for stored in (*self._in_outputs, self._stored):
            for name, record in read_answers(stored).items():
                latest[name] = max(record, latest.get(name), key=age_of)
        return latest

    def exercise_keys(self) -> list[str]:
        """In a students' copy."""
        return list(self.exercise_labels())

    def exercise_labels(self) -> dict[str, str]:
        """For each key, what the text above its cell calls it, such as "Exercise 2"."""
        labels, above = {}, ""
        for (kind, source), cell in zip(self._sources, self._content["cells"], strict=True):
            above += f"\n{source}" if kind == "markdown" else ""
            for key in cell.get("metadata", {}).get(METADATA_KEY, {}).get("exercises", ()):
                found = _BOLD_BEGINNING.findall(above) or _HEADING.findall(above) or [""]
                labels[key], above = found[-1].rstrip(".: "), ""
        return labels

    def filled_in(self) -> list[str]:
        """The exercises whose `...` has been replaced, whether or not their outputs were kept."""
        return [name for name, _, code in self._answers() if not _BLANK.search(code)]

    def changed_since_check(self) -> list[str]:
        """The exercises whose function, or plain value, is no longer the one that was checked."""
        records, all_code = self.records(), self.text("code").split()
        changed = []
        for name, variable, code in self._answers():
            with suppress(*UNREADABLE, SyntaxError, MemoryError):
                kind, checked = records[name]["kind"], records[name]["answer"]
                if kind in ("rule", "function"):
                    is_same = "def " not in checked or "".join(checked.split()) in "".join(all_code)
                else:
                    is_same = _is_set_to(variable, code, checked, kind)
                changed += [] if is_same else [name]
        return changed

    def _answers(self) -> Iterator[tuple[str, str | None, str]]:
        """Each exercise that is checked, the variable that it is given, and the code for that."""
        cells = self.code
        for index, source in enumerate(cells):
            for check in _CHECK.finditer(source):
                yield check[1], check[2], _definition_of(check[2], cells[: index + 1])

    def without_recorded_work(self) -> bytes:
        content = copy.deepcopy(self._content)
        content["metadata"].pop(METADATA_KEY, None)
        for cell in content["cells"]:
            outputs = cell.get("outputs", ())
            if any(_holds_answers(out.get("metadata", {}).get(METADATA_KEY)) for out in outputs):
                cell |= {"outputs": [], "execution_count": None}
        return json.dumps(content, indent=1).encode()


def imported_by(code: str) -> set[str]:
    """The top-level modules that the code imports."""
    listed = ",".join("".join(found) for found in _IMPORT.findall(code))
    return set(re.findall(r"(?:^|,)\s*(\w+)", listed))


def _holds_answers(stored: Any) -> bool:
    return isinstance(stored, dict) and bool(stored.get("answers"))


def _is_set_to(variable: str | None, code: str, checked: str, kind: str) -> bool:
    """It raises unless the code gives the variable a plain value, and then only checks it."""
    tree = ast.parse(code)
    uses = [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id == variable]
    if len(uses) != 2 or not isinstance(tree.body[0], ast.Assign):
        raise ValueError(code)
    value = ast.literal_eval(tree.body[0].value)
    if kind == "text":
        return bool(value.strip() == checked)
    return bool(json.loads(json.dumps(value)) == json.loads(checked))


def _definition_of(name: str | None, cells: list[str]) -> str:
    """From the latest line that defines it. Without one, the answer stands in the last cell."""
    if models := re.findall(rf"^{name}\s*=\s*[\w.]*next_state\(\s*(\w+)", "\n".join(cells), re.M):
        name = models[-1]  # the blank is in its function
    for cell in reversed(cells if name else []):
        if lines := list(re.finditer(rf"^(def\s+{name}\b|{name}\s*=)", cell, re.M)):
            return cell[lines[-1].start() :]
    return cells[-1]
