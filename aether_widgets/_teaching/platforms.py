"""Reads whose a file is from the name that Canvas, Moodle, Blackboard or Brightspace gave it."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from aether_widgets._teaching.hand_ins import HandIn

# The student's number and then the upload's. Marking blind, Canvas has a code and no name.
_CANVAS = re.compile(r"(?:LATE_)?anon_([^_]+)_(\d+)_|(\w+?)_(?:LATE_|late_)?([1-9]\d*)_([1-9]\d*)_")
_MOODLE = re.compile(r"(.+)_(\d+)_assignsubmission_")
_BRIGHTSPACE = re.compile(r"(\d+)-\d+ - (.+?) ?- ([^-]*\d{4}[^-]*?)(?: - .*)?$")
_BLACKBOARD = re.compile(r"(.+?_.+)_attempt_(\d{4}(?:-\d\d){5})(\.txt$)?")
_TITLE_AND_USERNAME = re.compile(r"(?:.*[ _]\d+|[^_]*)_(.+)")  # most titles end in a number
_RECEIPT = re.compile(r".*\((.+)\)\s*")  # Blackboard's, as in "Name: Jan Doe (jdoe)"


class Account(NamedTuple):
    """A student on a platform."""

    platform: str
    id: str

    @property
    def is_for_one_assignment(self) -> bool:
        """Moodle gives a student a new number in each."""
        return self.platform == "Moodle"


class Upload(NamedTuple):
    """`attempt` sorts in the order of handing in, where the platform tells that."""

    account: Account
    name: str
    attempt: str = ""


class Uploads:
    """Knows all the files, since some names can be read only beside the others."""

    def __init__(self, hand_ins: list[HandIn]) -> None:
        self._usernames = {
            beginning: found[1]
            for hand_in in hand_ins
            if (beginning := receipt_for(hand_in))
            and (found := _RECEIPT.fullmatch(hand_in.first_line))
            and beginning.endswith(f"_{found[1]}")
        }
        self._canvas_names: dict[str, set[str]] = defaultdict(set)
        for found in filter(None, map(_canvas_name, hand_ins)):
            self._canvas_names[found[0]].add(found.string)

    def of(self, hand_in: HandIn) -> Upload | None:
        for name in hand_in.path.split("/"):
            if found := _MOODLE.match(name):
                return Upload(Account("Moodle", found[2]), found[1])
            if found := _BRIGHTSPACE.match(name):
                return Upload(Account("Brightspace", found[1]), found[2], _sortable(found[3]))
            if found := _BLACKBOARD.match(name):
                username = self._usernames.get(found[1], _TITLE_AND_USERNAME.sub(r"\1", found[1]))
                return Upload(Account("Blackboard", username), username, found[2])
        found = _canvas_name(hand_in)
        # Each upload has a number of its own. What two names begin with is a date or the like.
        if not found or len(self._canvas_names[found[0]]) > 1:
            return None
        code, blind_upload, person, number, upload = found.groups()
        account = Account("Canvas", number or code)
        return Upload(account, person or f"anon_{code}", (upload or blind_upload).zfill(30))


def receipt_for(hand_in: HandIn) -> str | None:
    """If this is a receipt of Blackboard's, how the names of its attempt's files begin."""
    found = _BLACKBOARD.match(hand_in.path.rpartition("/")[2])
    return found[1] if found and found[3] else None


def _canvas_name(hand_in: HandIn) -> re.Match[str] | None:
    """Canvas names files and zips, and never a folder."""
    *above, name = hand_in.path.split("/")
    zips = [part for part in reversed(above) if part.lower().endswith(".zip")]
    return next(filter(None, map(_CANVAS.match, [name, *zips])), None)


def _sortable(date: str) -> str:
    """From "Dec 5, 2024 1149 AM". With a date in another form, the times of the answers decide."""
    with suppress(ValueError):
        day, clock, half = date.rsplit(maxsplit=2)
        return datetime.strptime(f"{day} {clock:0>4} {half}", "%b %d, %Y %I%M %p").isoformat()
    return ""
