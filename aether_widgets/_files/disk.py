"""Opens files so that a failed write loses nothing, and a failed read says why."""

import errno
import glob
import os
import shutil
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO

from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import describe

FilePath = str | os.PathLike[str]
_UNIQUE_DIGITS = 12


def as_path(path: FilePath) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"A path must be text or a Path, not {describe(path)}.")
    if "\0" in str(path):
        raise InputError(f"{describe(str(path))} is not a path.")
    try:
        return Path(path).expanduser()
    except RuntimeError:
        raise InputError(
            f"Cannot find the home folder {Path(path).parts[0]}. Write the path in full."
        ) from None


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Gives a temporary path beside `path`, which takes its place only once it is complete."""
    with _explaining_failure_to_write(path):
        target = as_path(path).resolve()
        require_folder(target)
        if target.is_dir():
            raise InputError(f"Cannot write {path}: it is a folder.")
        if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
            raise InputError(f"Cannot write {path}: it is write-protected. Choose another name.")
        temporary = target.with_name(_partial_name(target, uuid.uuid4().hex[:_UNIQUE_DIGITS]))
        try:
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            with suppress(OSError):
                temporary.unlink()


@contextmanager
def sole_writer(path: FilePath) -> Iterator[None]:
    """Keeps other commands from writing this path. Even a killed process gives up its lock."""
    from filelock import FileLock, Timeout  # a browser has no other processes, and does not get it

    target = as_path(path).resolve()
    require_folder(target)
    lock_file = target.with_name(f"{_hidden_stem(target)}.lock")
    lock = FileLock(lock_file, blocking=False)
    with _explaining_failure_to_write(path):
        try:
            lock.acquire()
        except Timeout:
            raise InputError(
                f"Another command is writing {path}. Wait for it, or choose another name."
            ) from None
    try:
        _clear_partial_files(target)
        yield
    finally:
        with suppress(OSError):  # Windows removes it on release
            lock_file.unlink()
        lock.release()


def _clear_partial_files(target: Path) -> None:
    """Removes what earlier writes to this path left behind when their process was killed."""
    unique = "[0-9a-f]" * _UNIQUE_DIGITS
    if target.is_dir():  # of a movie's frames
        left_over = target.glob(f".{'[0-9a-f]' * 8}-{unique}.partial.png")
    else:
        left_over = target.parent.glob(_partial_name(target, unique, glob.escape))
    for partial in left_over:
        with suppress(OSError):
            partial.unlink()


def make_folder(folder: Path) -> None:
    with _explaining_failure_to_write(folder):
        folder.mkdir(parents=True, exist_ok=True)


def require_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path.name}: the folder {path.parent} does not exist.")


def _partial_name(target: Path, unique: str, escape: Callable[[str], str] = str) -> str:
    return f"{_hidden_stem(target)}-{unique}.partial{escape(target.suffix)}"


def _hidden_stem(target: Path) -> str:
    """A checksum stands for the target's name, which may already be as long as a name can be."""
    return f".{zlib.crc32(os.fsencode(target.name)):08x}"


@contextmanager
def _explaining_failure_to_write(path: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = " Free some space, or write to another disk." if is_full else ""
        raise InputError(f"Cannot write {path}: {error.strerror or error}.{remedy}") from error


def write_bytes(path: FilePath, content: bytes) -> None:
    """Libraries write into memory first, since some hide a full disk when they write a file."""
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def write_text(path: FilePath, text: str) -> None:
    write_bytes(path, text.encode())


def open_to_read(path: FilePath) -> BufferedReader:
    try:
        return as_path(path).open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def read_bytes(path: FilePath, most: int) -> bytes:
    with open_to_read(path) as file:
        return read_at_most(file, most, as_path(path).name)


def read_at_most(file: BinaryIO, most: int, name: str) -> bytes:
    """A pipe does not know its size, and may have no end."""
    try:
        require_size(os.fstat(file.fileno()).st_size, most, name)
        content = file.read(most + 1)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    if len(content) > most:
        raise InputError(f"{name} has more than {most / 1e6:,g} MB, which is the limit.")
    return content


def require_size(size: int, most: int, name: str) -> None:
    if size > most:
        raise InputError(f"{name} has {size / 1e6:,.1f} MB, and the limit is {most / 1e6:,g} MB.")
