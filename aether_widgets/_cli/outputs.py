"""Keeps a command from overwriting a file unasked."""

from collections.abc import Iterator
from contextlib import contextmanager

from aether_widgets._base.errors import InputError
from aether_widgets._files.disk import FilePath, as_path, sole_writer


@contextmanager
def claimed(name: FilePath | None, may_overwrite: bool) -> Iterator[None]:
    """Checked before any work is done, and held until its end, so that none is lost."""
    if name is None:
        yield
        return
    with sole_writer(name):
        path = as_path(name)
        is_taken = any(path.iterdir()) if path.is_dir() else path.exists()
        if is_taken and not may_overwrite:
            raise InputError(f"{name} exists. Add --force to overwrite it.")
        yield
