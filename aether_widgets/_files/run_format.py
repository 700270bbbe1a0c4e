"""What the writer and the reader of saved runs agree on. `docs/files.md` describes the format."""

from typing import Any, NamedTuple

from aether_widgets._rules import Rule, SharingRule

FORMAT = "aether-widgets run"
VERSION = 2
HEADER, HISTORY, SEED = "run.json", "history.json", "seed"
SHARING = "sharing"


class Bookmark(NamedTuple):
    """What a panel showed when it saved the run."""

    step: int
    view: dict[str, Any]  # the options of `draw`, as yet unchecked


def kind_of(rule: Rule) -> str:
    return SHARING if isinstance(rule, SharingRule) else "next-state"


def grid_member(step: int) -> str:
    return f"step-{step}"


def odometer_member(step: int) -> str:
    return f"odometer-{step}"
