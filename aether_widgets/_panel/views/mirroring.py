"""Traits whose values live in a model.

A trait's validator hands the value to the model, and returns what the model made of it. When the
model changes, for that reason or any other, `_mirror` copies its values into the traits.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import traitlets
from traitlets.utils.bunch import Bunch

Setter = Callable[[Any, Any], None]


class MirroringTraits(traitlets.HasTraits):
    """Observers are called only once all the traits agree with the model."""

    def __init__(self, **options: Any) -> None:
        self._mirrored: dict[str, Any] = {}  # what each trait was last given
        super().__init__(**options)

    def notify_change(self, change: Any) -> None:
        # traitlets cannot tell that an array equals itself, and would announce a seed twice.
        if change.get("type") != "change" or change["old"] is not change["new"]:
            super().notify_change(change)

    def _model_values(self) -> dict[str, Any]:
        raise NotImplementedError

    def _model_lock(self) -> AbstractContextManager[Any]:
        raise NotImplementedError

    def _hand_over(self, name: str, setter: Setter, value: Any) -> Any:
        with self._model_lock():
            self._mirrored.pop(name, None)
            try:
                setter(self, value)
            except BaseException:
                self._mirrored.clear()  # assignments that were held back with this one are void
                raise
            finally:
                self._mirror()
            return getattr(self, name)

    def _mirror(self) -> None:
        changes = []
        for name, new in self._model_values().items():
            old = getattr(self, name)
            if self._mirrored.get(name, old) is not old and self._cross_validation_lock:
                continue  # assigned within `hold_trait_notifications`, and not yet handed over
            if not _is_same(old, new):
                self._trait_values[name] = new  # `setattr` would hand it to the model again
                changes.append(Bunch(name=name, old=old, new=new, owner=self, type="change"))
            self._mirrored[name] = getattr(self, name)
        for change in changes:
            if getattr(self, change.name) is change.new:  # or an observer has changed it since
                self.notify_change(change)


def model_trait(name: str) -> Callable[[Setter], Any]:
    """Makes a method that changes the model into the validator of this trait."""

    def as_validator(setter: Setter) -> Any:
        def validate(self: MirroringTraits, proposal: Any) -> Any:
            return self._hand_over(name, setter, proposal.value)

        return traitlets.validate(name)(validate)

    return as_validator


def _is_same(old: Any, new: Any) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(_is_same(old[key], new[key]) for key in old)
    return old is new or (type(old) is type(new) and not hasattr(new, "shape") and old == new)
