"""Remembers which runs came from a file, and what was on screen when each was saved."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from aether_widgets._api.wrapping import Wrapper, unwrap
from aether_widgets._engine import Timeline
from aether_widgets._files import Bookmark


class _AsLoaded(NamedTuple):
    bookmark: Bookmark | None
    reached: int


_loaded: WeakKeyDictionary[Wrapper[Timeline], _AsLoaded] = WeakKeyDictionary()


def note_loading(run: Wrapper[Timeline], bookmark: Bookmark | None) -> None:
    _loaded[run] = _AsLoaded(bookmark, unwrap(run).reached)


def was_loaded(run: Wrapper[Timeline]) -> bool:
    return run in _loaded


def bookmark_of(run: Wrapper[Timeline]) -> Bookmark | None:
    """What was on screen, if the run was loaded from a panel's download."""
    return _loaded[run].bookmark if run in _loaded else None


def bookmark_to_save(run: Wrapper[Timeline]) -> Bookmark | None:
    """A run that has been carried on should open at its new step instead."""
    has_gone_on = run in _loaded and unwrap(run).reached > _loaded[run].reached
    return None if has_gone_on else bookmark_of(run)
