"""Tells whose each file is. Files share a row only on an identifier, and never on a likeness.

The identifiers are an account on a course platform, a folder with nothing against it, and the id
that a browser gave a notebook's owner. Names can only keep files apart, or earn them a note.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from aether_widgets._teaching.hand_ins import HandIn
from aether_widgets._teaching.platforms import Account, Uploads, receipt_for

_Item = TypeVar("_Item")
_SUFFIX = re.compile(r"(\.ipynb|\.json|\.txt|\.zip)+$", re.I)
_COPY = r" ?\(\d+\)|[ -]\d\d?\b|[ -]+copy ?\d*|-checkpoint| \((?:earlier|other tab)[ \d]*\)"
_MOST_NAMED = 3  # in a note, or a class's notes would grow with the square of its size


@dataclass(eq=False)
class Student:
    """One row. `is_from_notebook` if only the id in its notebooks holds it together."""

    name: str
    hand_ins: list[HandIn]
    accounts: list[Account] = field(default_factory=list)
    is_from_notebook: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def lessons(self) -> set[str]:
        return {lesson for hand_in in self.hand_ins for lesson in hand_in.lessons}

    @property
    def has_lasting_account(self) -> bool:
        return any(not account.is_for_one_assignment for account in self.accounts)


def students_of(hand_ins: list[HandIn]) -> list[Student]:
    uploads, others = Uploads(hand_ins), []
    by_account: dict[Account, Student] = {}
    for hand_in in (hand_in for hand_in in hand_ins if not receipt_for(hand_in)):
        if upload := uploads.of(hand_in):
            account, name, hand_in.attempt = upload
            by_account.setdefault(account, Student(name, [], [account])).hand_ins.append(hand_in)
        else:
            others.append(hand_in)
    students = _joined_by_id([*by_account.values(), *_students_in_folder(others, depth=0)])
    _note_likenesses(students)
    return sorted(students, key=lambda student: student.name.lower())


def some_others(students: Sequence[Student], but: Student) -> str:
    """Names a few of the students, who include the one to leave out."""
    names = [each.name for each in students[: _MOST_NAMED + 1] if each is not but][:_MOST_NAMED]
    more = len(students) - 1 - len(names)
    return ", ".join(names) + (f" and {more} more" if more else "")


def _students_in_folder(files: list[HandIn], depth: int) -> Iterator[Student]:
    """For a folder that may hold several people's work."""
    yield from _students_of_loose_files([f for f in files if len(f.folders) == depth], depth)
    below = (file for file in files if len(file.folders) > depth)
    for inside in _grouped(below, lambda file: file.folders[depth]):
        name = inside[0].folders[depth]
        if _could_be_one_persons(inside, depth + 1):
            yield Student(_SUFFIX.sub("", name), inside)
            continue
        for student in _students_in_folder(inside, depth + 1):
            # A folder that has most of the files is plainly the class's.
            is_doubtful = 2 * len(inside) <= len(files) or len(inside) == 2
            if is_doubtful and not (student.notes or student.hand_ins[0].owner_id):
                student.notes.append(f"The folder {name} may hold several people's work.")
            yield student


def _could_be_one_persons(files: list[HandIn], depth: int) -> bool:
    """Against that are two ids, a lesson that is there twice, and two names for files or folders.

    Files with one id are one person's under any names, unless one is a copy for somebody else.
    """
    parts = list(_by_id([file for file in files if file.lessons], depth))
    lessons = [lesson for part in parts for lesson in {x for file in part for x in file.lessons}]
    ids = {part[0].owner_id for part in parts} - {""}
    names = {_name_in_path(file, depth) for part in parts for file in part} - {""}
    is_together = len(ids) < 2 and len(names) < 2 and len(lessons) == len(set(lessons))
    return len(parts) < 2 or is_together


def _by_id(files: list[HandIn], depth: int) -> Iterator[list[HandIn]]:
    """Groups the files by id, unless one exercise is under two names: that shows a copy."""
    for owned in _grouped(files, lambda file: file.owner_id or file.path):
        named = {(each, _name_in_path(file, depth)) for file in owned for each in file.records}
        exercises = [exercise for exercise, name in named if name]
        if len(exercises) == len(set(exercises)):
            yield owned
        else:
            yield from _grouped(owned, lambda file: file.path)


def _students_of_loose_files(files: list[HandIn], depth: int) -> Iterator[Student]:
    parts = list(_by_id(files, depth))
    for owned in _grouped(parts, lambda part: part[0].owner_id or part[0].path):
        for part in owned:
            if part[0].owner and len(owned) == 1:
                yield Student(part[0].owner.name, part, is_from_notebook=True)
            elif name := _name_in_path(part[0], depth):
                yield Student(name, part)
            else:
                note = "Neither the file's name nor the notebook says whose it is."
                yield Student(part[0].path, part, notes=[note])


def _name_in_path(file: HandIn, depth: int) -> str:
    """Its folder at this depth, or else what its own name says beside the lesson's.

    `ada_01-spread` and `02-aether (2) - ada` give ada. A site's file is named by its content.
    """
    if len(file.folders) > depth:
        return re.sub(rf"({_COPY})+\.zip$", ".zip", file.folders[depth])  # downloaded twice
    if file.inner_path:
        return ""
    title = _SUFFIX.sub("", file.path.rpartition("/")[2]).removeprefix("Copy of ")
    lessons = sorted(set(file.course.lesson_of.values()), key=len, reverse=True)
    parts = re.split(rf"(?:{'|'.join(map(re.escape, lessons))})(?:{_COPY})*", title, flags=re.I)
    name = " ".join(filter(None, (part.strip(" _-") for part in parts)))
    return re.sub(r"^\(([^()]*)\)$", r"\1", name) if len(parts) > 1 else title


def _joined_by_id(students: list[Student]) -> list[Student]:
    """Joins the rows that hold one owner's notebooks and go by that owner's name.

    Two accounts are two people, and so are two folders with one lesson: one may hold a copy.
    """
    holders, merged = defaultdict(list), set[Student]()
    for student in students:
        for owner in {file.owner for file in student.hand_ins if file.owner and file.owner_id}:
            if _goes_by(student.name, owner.name):
                holders[owner.id].append(student)
    for group in holders.values():
        rows = [row for row in dict.fromkeys(group) if row not in merged]
        rows.sort(key=lambda row: (not row.accounts, row.is_from_notebook))
        lessons = [lesson for row in rows if not row.is_from_notebook for lesson in row.lessons]
        if sum(row.has_lasting_account for row in rows) < 2 and len(lessons) == len(set(lessons)):
            for row in rows[1:]:
                rows[0].hand_ins += row.hand_ins
                rows[0].accounts += row.accounts
                merged.add(row)
    return [student for student in students if student not in merged]


def _note_likenesses(students: list[Student]) -> None:
    """Also numbers the rows that have one name."""
    unnamed = {student for student in students if student.name.startswith("anon_")}
    likes = _grouped(students, _likeness)
    called = {student: student.name for student in students}
    for namesakes in _grouped(students, lambda student: student.name.lower()):
        have_ids = len({each.accounts[0].id for each in namesakes if each.accounts}) == len(
            namesakes
        )
        for number, student in enumerate(namesakes if len(namesakes) > 1 else (), 1):
            student.name += f" ({student.accounts[0].id if have_ids else number})"
    for alike in (group for group in likes if len(group) > 1):
        lessons = [lesson for student in alike for lesson in student.lessons]
        is_one_assignment = len(set(lessons)) * len(alike) == len(lessons)
        if all(each.has_lasting_account or (each.accounts and is_one_assignment) for each in alike):
            unnamed |= set(alike)  # namesakes, or a class that is marked blind
            continue
        for student in alike:
            others = some_others(alike, but=student)
            student.notes.append(f"Kept apart from {others}, who may be the same.")
    for student in (student for student in students if student not in unnamed):
        names = {file.owner.name for file in student.hand_ins if file.owner}
        for name in sorted(name for name in names if not _goes_by(called[student], name)):
            student.notes.append(f"A notebook in this row carries the name {name}.")


def _likeness(student: Student) -> Hashable:
    name = re.sub(rf"({_COPY})+$", "", student.name, flags=re.I)
    return tuple(sorted(_words(name))) or student


def _goes_by(row: str, name: str) -> bool:
    """Whether a row may be called after this name: Jan Doe as doejanmaria, jdoe, or just doe."""
    ours, theirs = _words(row), _words(name)
    if not ours or not theirs:
        return row == name
    is_run_together = len(theirs) > 1 and all(word in "".join(ours) for word in theirs)
    is_part = set(ours) <= set(theirs) or set(theirs) <= set(ours)
    return is_part or is_run_together or ours == [theirs[0][0] + theirs[-1]]


def _words(name: str) -> list[str]:
    """Without case or accents."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def _grouped(items: Iterable[_Item], key: Callable[[_Item], Hashable]) -> list[list[_Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())
