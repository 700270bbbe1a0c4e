"""Finds what a class has handed in: in folders, in zips, and in the files that a site makes.

Nothing is unpacked onto the disk, and a file that cannot be read stops nothing.
"""

import base64
import io
import json
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from aether_widgets._base.errors import InputError
from aether_widgets._files.disk import open_to_read, read_bytes, require_size
from aether_widgets._teaching.course import Course
from aether_widgets._teaching.notebooks import UNREADABLE, Notebook, Owner, owner_in

SITE_FORMAT, _SITE_VERSION = "aether-widgets work", 1
_LARGEST_FILE_BYTES = 100_000_000
_MOST_UNPACKED_BYTES = 2_000_000_000  # from all the zips together
_MOST_UNPACKED_FILES = 50_000
_DEEPEST_ZIP = 3
_ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_LITTER = ("__MACOSX", "desktop.ini", "Thumbs.db")


@dataclass
class HandIn:
    """One notebook, or a file that is none and so has a `problem`."""

    path: str  # of the file that was handed in. A zip counts as a folder.
    inner_path: str = ""  # within a site's file
    owner: Owner | None = None
    records: dict[str, Any] = field(default_factory=dict)
    filled_in: list[str] = field(default_factory=list)
    course: Course = field(default_factory=Course)  # that it is marked as part of
    changed: list[str] = field(default_factory=list)  # since their answers were checked
    attempt: str = ""  # sorts in the platform's order
    problem: str = ""
    first_line: str = ""  # of a file that is no notebook

    @property
    def file(self) -> str:
        return f"{self.path}/{self.inner_path}" if self.inner_path else self.path

    @property
    def folders(self) -> list[str]:
        return self.path.split("/")[:-1]

    @property
    def owner_id(self) -> str:
        return self.owner.id if self.owner else ""

    @property
    def lessons(self) -> set[str]:
        """Those in which it has work. Answers to unknown exercises count as a lesson called "?"."""
        known = {self.course.lesson_of.get(name) for name in (*self.records, *self.filled_in)}
        return set(filter(None, known)) or ({"?"} if known else set())

    @property
    def is_untouched(self) -> bool:
        return not (self.records or self.filled_in or self.problem)


def hand_ins_at(source: Path, but: Sequence[Path] = ()) -> Iterator[HandIn]:
    """From a folder or a zip."""
    unpacker = _Unpacker()
    if source.is_dir():
        for path in _files_below(source, {path.resolve() for path in but}):
            name = path.relative_to(source).as_posix()
            try:
                if _is_zip(name):
                    with open_to_read(path) as file:
                        yield from unpacker.hand_ins_in(file, f"{name}/")
                else:
                    yield from _hand_ins_from(name, read_bytes(path, _LARGEST_FILE_BYTES))
            except InputError as error:
                yield HandIn(_normal(name), problem=str(error))
    elif _is_zip(source.name):
        with open_to_read(source) as file:
            yield from unpacker.hand_ins_in(file, "")
    else:
        raise InputError(f"{source} is not a folder or a zip.")


def _files_below(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed, but what has two names is taken once, and under its own if it can be."""
    for path in sorted(folder.iterdir(), key=lambda path: (path.is_symlink(), path.stem)):
        if _is_hidden(path.name) or not path.exists() or path.resolve() in seen:
            continue
        seen |= {folder.resolve(), path.resolve()}
        if path.is_dir():
            yield from _files_below(path, seen)
        elif path.is_file():
            yield path


class _Unpacker:
    """Reads zips, and the zips in them, within one allowance."""

    def __init__(self) -> None:
        self._bytes_left, self._files_left = _MOST_UNPACKED_BYTES, _MOST_UNPACKED_FILES

    def hand_ins_in(self, file: BinaryIO, prefix: str, depth: int = 1) -> Iterator[HandIn]:
        with self._opened(file, depth) as archive:
            for member in sorted(archive.infolist(), key=lambda member: member.filename):
                name = prefix + member.filename.replace("\\", "/").removeprefix("./")
                if name.endswith("/") or any(map(_is_hidden, name.split("/"))):
                    continue
                try:
                    content = _unpacked(archive, member)
                    if _is_zip(name):
                        yield from self.hand_ins_in(io.BytesIO(content), f"{name}/", depth + 1)
                    else:
                        yield from _hand_ins_from(name, content)
                except InputError as error:
                    yield HandIn(_normal(name), problem=str(error))

    def _opened(self, file: BinaryIO, depth: int) -> zipfile.ZipFile:
        if depth > _DEEPEST_ZIP:
            raise InputError(f"Zips may lie only {_DEEPEST_ZIP} deep.")
        try:
            try:  # macOS writes names in UTF-8 without saying so
                archive = zipfile.ZipFile(file, metadata_encoding="utf-8")
            except UnicodeDecodeError:
                archive = zipfile.ZipFile(file)
        except _ZIP_DAMAGE:
            raise InputError("This zip is cut short or damaged.") from None
        members = archive.infolist()
        size = sum(member.file_size for member in members)
        if size > self._bytes_left or len(members) > self._files_left:
            raise InputError(
                f"This zip holds too much. Together, zips may unpack to "
                f"{_MOST_UNPACKED_BYTES / 1e6:,g} MB in {_MOST_UNPACKED_FILES:,} files."
            )
        self._bytes_left -= size
        self._files_left -= len(members)
        return archive


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    require_size(member.file_size, _LARGEST_FILE_BYTES, "It")
    # Only these two can be kept from unpacking to more than they declare.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("Its zip uses an unusual compression. Unpack that first.")
    try:
        with archive.open(member) as packed:
            return packed.read(member.file_size + 1)
    except _ZIP_DAMAGE:
        raise InputError("It is damaged in its zip, or needs a password.") from None


def _hand_ins_from(path: str, content: bytes) -> list[HandIn]:
    """By the file's content, since browsers and mail programs change suffixes."""
    path, parsed = _normal(path), None
    with suppress(ValueError, RecursionError):
        parsed = json.loads(content)
    if isinstance(parsed, dict) and parsed.get("format") == SITE_FORMAT:
        return _from_a_site(path, parsed)
    first_line = content[:200].decode("utf-8-sig", "replace").partition("\n")[0]
    return [_read(HandIn(path, first_line=first_line), parsed)]


def _from_a_site(path: str, work: dict[str, Any]) -> list[HandIn]:
    if work.get("version") != _SITE_VERSION:
        raise InputError("It comes from a newer site. Upgrade aether-widgets.")
    try:
        notebooks = [file for file in work["files"] if file["type"] == "notebook"]
        found = [_read(HandIn(path, _normal(file["path"])), _json_in(file)) for file in notebooks]
    except UNREADABLE:
        raise InputError("This file from a site is damaged.") from None
    student = owner_in(work)
    if student is None:
        return found
    for index, hand_in in enumerate(found):
        if hand_in.owner and not hand_in.owner.is_like(student):
            problem = "It is another student's work, so it is not counted."
            found[index] = HandIn(path, hand_in.inner_path, problem=problem)
        found[index].owner = student
    return found


def _json_in(file: dict[str, Any]) -> Any:
    """A notebook that was uploaded to the site is stored as its bytes until it is next saved."""
    if not isinstance(file["content"], str):
        return file["content"]
    with suppress(ValueError, RecursionError):
        is_encoded = file["format"] == "base64"
        return json.loads(base64.b64decode(file["content"]) if is_encoded else file["content"])
    return None


def _read(hand_in: HandIn, content: Any) -> HandIn:
    try:
        notebook = Notebook(content)
        hand_in.owner, hand_in.records = notebook.owner, notebook.records()
    except InputError as error:
        hand_in.problem = str(error)
        return hand_in
    hand_in.filled_in, hand_in.changed = notebook.filled_in(), notebook.changed_since_check()
    if hand_in.is_untouched and "aether_widgets" not in notebook.text("code"):
        hand_in.problem = "It has no checked answers from this course."
    return hand_in


def _normal(name: str) -> str:
    """macOS writes an accent apart from its letter."""
    return unicodedata.normalize("NFC", name)


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in _LITTER
