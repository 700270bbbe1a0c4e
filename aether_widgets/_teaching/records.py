"""Students' answers as a notebook stores them. `docs/formats.md` describes the format."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Self

from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import describe
from aether_widgets._engine.storage.cells import Point

METADATA_KEY = "aether_widgets"
ANSWERS_VERSION = 3
LONGEST_ENTRY = 2000
LONGEST_ANSWER = 4000


@dataclass(frozen=True)
class PredictionRecord:
    """What one student did in one grid, as the page writes it. Blank entries are left out."""

    entries: Mapping[Point, str] = field(default_factory=dict)
    checked: Mapping[Point, str] | None = None  # the entries when Check was last pressed
    tries: tuple[Mapping[Point, str], ...] = ()  # all that was checked before the answer was shown
    was_revealed: bool = False
    was_awarded: bool = False  # versions 1 and 2 kept no tries, only whether one had been right

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        checked = stored["checked"]
        return cls(
            entries_from_json(stored["entries"]),
            None if checked is None else entries_from_json(checked),
            tuple(map(entries_from_json, stored.get("tries", ()))),
            bool(stored["revealed"]),
            bool(stored.get("solved")),
        )


def answer_record(kind: str, answer: str, is_right: bool, mistake: str | None) -> dict[str, Any]:
    """`answer` is JSON for a "number" or a "choice", Python for a "rule", or else "text".

    All are kept as text, since a browser would round a large integer.
    """
    return {
        "kind": kind,
        "answer": answer[:LONGEST_ANSWER],
        "verdict": "right" if is_right else "wrong",
        "mistake": mistake,
        "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
    }


def stored_answers(answers: Mapping[str, Any]) -> dict[str, Any]:
    """What goes under `METADATA_KEY`."""
    return {"version": ANSWERS_VERSION, "answers": dict(answers)}


def read_answers(stored: Any) -> dict[str, Any]:
    """The records under `METADATA_KEY`, by name, and as yet unchecked."""
    if not isinstance(stored, dict) or not isinstance(stored.get("answers"), dict):
        return {}
    if stored.get("version") not in range(1, ANSWERS_VERSION + 1):
        raise InputError(
            f"This notebook's answers have the format version {describe(stored.get('version'))}, "
            "so they cannot be read here. Upgrade aether-widgets."
        )
    return dict(stored["answers"])


def age_of(record: Any) -> tuple[str, int]:
    """Later records sort later: by their time, or in version 1 by a grid's number of changes."""
    if not isinstance(record, dict):
        return "", 0
    revision = record.get("revision")
    return str(record.get("time") or ""), revision if isinstance(revision, int) else 0


def read_predictions(answers: Mapping[str, Any]) -> dict[str, PredictionRecord]:
    """One that is damaged does not spoil the others."""
    records = {}
    for name, answer in answers.items():
        with suppress(AttributeError, KeyError, TypeError, ValueError):
            if answer["kind"] == "prediction":
                records[name] = PredictionRecord.from_json(answer)
    return records


def cell_key(cell: Point) -> str:
    return ",".join(map(str, cell))


def _cell_from_key(key: str) -> Point:
    return tuple(map(int, key.split(",")))


def entries_as_json(entries: Mapping[Point, str]) -> dict[str, str]:
    return {cell_key(cell): text for cell, text in sorted(entries.items())}


def entries_from_json(stored: Any) -> dict[Point, str]:
    return {_cell_from_key(key): str(text)[:LONGEST_ENTRY] for key, text in stored.items()}
