"""Replaces an earlier site, and nothing else."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aether_widgets._base import InputError
from aether_widgets._files import write_text

MANIFEST = "aether-site.json"  # the names that a build put in the folder


@contextmanager
def replacing_site(folder: Path) -> Iterator[tuple[Path, Path]]:
    """Gives a path for the new site, and a folder for scratch.

    What was added beside an earlier site stays, such as `.git` or a host's `CNAME`.
    """
    earlier = _made_by_a_build(folder)
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    # On the same disk, so that it can be moved into place
    with tempfile.TemporaryDirectory(prefix=".aether-site-", dir=folder.parent) as temporary:
        site, scratch, outgoing = (Path(temporary, name) for name in ("new", "scratch", "old"))
        scratch.mkdir()
        outgoing.mkdir()
        yield site, scratch
        made = {path.name for path in site.iterdir()}
        for name in sorted(made - earlier):
            if (folder / name).exists():
                raise InputError(f"{folder / name} is not part of the earlier site. Move it away.")
        folder.mkdir(exist_ok=True)
        published = _published_in(site)
        # So that even a half-moved site can be replaced
        _write_manifest(folder, earlier | made, published | _published_in(folder))
        for path in list(folder.iterdir()):
            if path.name in earlier:
                path.rename(outgoing / path.name)
        for name in made:
            (site / name).rename(folder / name)
        _write_manifest(folder, made, published)


def is_site(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def _made_by_a_build(folder: Path) -> set[str]:
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return set()
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        made, published = (set(map(str, manifest[part])) for part in ("made", "published"))
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(
            f"{folder} is not an earlier site, so it is left as it is. Name a new or empty folder."
        ) from None
    if added := _published_in(folder) - published:
        raise InputError(
            f"{folder / min(added)} was added by hand, and would be lost. "
            "Move it to a folder of your own, and publish that with --notebooks."
        )
    return made


def _published_in(site: Path) -> set[str]:
    """The students' files, but for hidden ones such as a file manager leaves."""
    files = (path for path in site.glob("files/**/[!.]*") if path.is_file())
    return {path.relative_to(site).as_posix() for path in files}


def _write_manifest(folder: Path, made: set[str], published: set[str]) -> None:
    manifest = {"made": sorted(made), "published": sorted(published)}
    write_text(folder / MANIFEST, json.dumps(manifest, indent=1))
