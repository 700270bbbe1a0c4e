"""A teacher's folder: the files in it, those that `--include` names, and those that `handout` made.

Such a folder also holds keys, marks and handed-in work. Nothing leaves it without a stated reason.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from aether_widgets._base.errors import InputError
from aether_widgets._cli.site.site_folder import is_site
from aether_widgets._files.disk import write_text
from aether_widgets._teaching.lesson_copies import fingerprint, read_manifest

_HANDED_OUT = ".aether-handout.json"  # the digest of each file, as `handout` wrote it


class TeachersFolder:
    """`names` has its files, in subfolders too. Hidden files and earlier sites do not count."""

    def __init__(self, path: Path, without: Path | None = None) -> None:
        if not path.is_dir():
            raise InputError(f"{path} is not a folder.")
        self.path, self._without = path.resolve(), without and without.resolve()
        self.names = list(self._names_in(self.path))

    def is_link(self, name: str) -> bool:
        return (self.path / name).is_symlink()

    def included(self, given: Sequence[str]) -> set[str]:
        """The files that these names of files and folders stand for. A link may lead anywhere."""
        names = {name for each in given for name in self._names_for(each)}
        if links := sorted(filter(self.is_link, names)):
            raise InputError(f"--include: {links[0]} is a link. Put a copy in its place.")
        return names

    def handed_out(self) -> dict[str, bool]:
        """The files that `handout` wrote, and whether each is still as it was then."""
        folders = {folder for name in self.names for folder in Path(name).parents}
        digests = {
            (folder / name).as_posix(): digest
            for folder in sorted(folders)
            for name, digest in read_manifest(self.path / folder / _HANDED_OUT).items()
        }
        return {
            name: digests[name] == _digest(self.path / name)
            for name in self.names
            if name in digests and (self.path / name).is_file()
        }

    def _names_in(self, folder: Path) -> Iterator[str]:
        for path in sorted(folder.iterdir()):
            if path.name.startswith((".", "__pycache__")) or is_site(path) or path == self._without:
                continue
            if path.is_dir() and not path.is_symlink():
                yield from self._names_in(path)
            else:
                yield path.relative_to(self.path).as_posix()

    def _names_for(self, given: str) -> list[str]:
        """A file or a folder, by its name within this folder or from where the teacher is."""
        for path in (self.path / given, Path(given).parent.resolve() / Path(given).name):
            if found := [name for name in self.names if (self.path / name).is_relative_to(path)]:
                return found
        raise InputError(f"--include {given}: {self.path} has no such file, or it is hidden.")


def note_as_handed_out(folder: Path, names: Iterable[str]) -> None:
    digests = read_manifest(folder / _HANDED_OUT) | {name: _digest(folder / name) for name in names}
    write_text(folder / _HANDED_OUT, json.dumps(digests, indent=1))


def is_notebook(name: str) -> bool:
    return name.endswith(".ipynb")


def _digest(path: Path) -> str:
    if is_notebook(path.name):
        return fingerprint(path)
    # Git may change the ends of lines on the way to the machine that builds the site.
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:20]
