"""Replaces what an earlier build made, and nothing else."""

import hashlib
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aether_widgets._base.errors import InputError
from aether_widgets._files.disk import write_text

MANIFEST = "aether-site.json"  # what a build put in the folder: the names at its top, and digests
# What file managers and JupyterLab leave wherever they look
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", ".ipynb_checkpoints"}
_MOST_NAMED = 20


@contextmanager
def replacing_site(folder: Path) -> Iterator[tuple[Path, Path]]:
    """Gives a path for the new site, and a folder for scratch.

    What was added beside an earlier site stays, such as `.git` or a host's `CNAME`.
    """
    _untouched_build_in(folder)  # before the work
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    # On the same disk, so that it can be moved into place
    with tempfile.TemporaryDirectory(prefix=".aether-site-", dir=folder.parent) as temporary:
        site, scratch, outgoing = (Path(temporary, name) for name in ("new", "scratch", "old"))
        scratch.mkdir()
        outgoing.mkdir()
        yield site, scratch
        earlier, made = _untouched_build_in(folder), {path.name for path in site.iterdir()}
        for name in sorted(made - earlier):
            if (folder / name).exists():
                raise InputError(f"{folder / name} is not part of the earlier site. Move it away.")
        folder.mkdir(exist_ok=True)
        digests = set(_digests_in(site, made).values())
        # So that even a half-moved site can be replaced
        _write_manifest(folder, earlier | made, digests | {*_digests_in(folder, earlier).values()})
        for path in list(folder.iterdir()):
            if path.name in earlier:
                path.rename(outgoing / path.name)
        for name in made:
            (site / name).rename(folder / name)
        _write_manifest(folder, made, digests)


def is_site(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def _untouched_build_in(folder: Path) -> set[str]:
    """The names that an earlier build put at the top, if all below them is as it left it."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return set()
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        made = {Path(name).name for name in manifest["made"]}
        built = set(manifest["digests"])
        touched = sorted(
            name for name, now in _digests_in(folder, made).items() if now not in built
        )
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(
            f"{folder} is not an earlier site, so it is left as it is. Name a new or empty folder."
        ) from None
    if touched:
        more = f" and {len(touched) - _MOST_NAMED:,} more" if len(touched) > _MOST_NAMED else ""
        raise InputError(
            f"These were edited or added by hand in {folder}, and would be lost: "
            f"{', '.join(touched[:_MOST_NAMED])}{more}. Move them out, or build in a new folder. "
            "To publish notebooks of your own, use --notebooks."
        )
    return made


def _digests_in(folder: Path, tops: set[str]) -> dict[str, str]:
    """For each file at or below these names, a digest of its name and its content."""
    digests = {}
    for path in (path for top in tops for path in (folder / top, *(folder / top).rglob("*"))):
        name = path.relative_to(folder)
        if (path.is_file() or path.is_symlink()) and _LITTER.isdisjoint(name.parts):
            content = b"link" if path.is_symlink() else path.read_bytes()
            named = f"{name.as_posix()!a} ".encode() + content
            digests[name.as_posix()] = hashlib.sha256(named).hexdigest()[:16]
    return digests


def _write_manifest(folder: Path, made: set[str], digests: set[str]) -> None:
    manifest = {"made": sorted(made), "digests": sorted(digests)}
    write_text(folder / MANIFEST, json.dumps(manifest, indent=1))
