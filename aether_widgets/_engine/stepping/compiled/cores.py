"""How many cores one run may use. Binder shows many, and grants one at most."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from aether_widgets._base import InputError, describe

_SETTING = "AETHER_WIDGETS_CORES"
_USUAL_MOST = 8
_ROOT = Path("/")


def usable_cores() -> int:
    has_affinity = hasattr(os, "sched_getaffinity")
    visible = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    return chosen_cores() or max(1, min(visible, _USUAL_MOST, *_quotas(_ROOT), *_hub_limit()))


def chosen_cores() -> int | None:
    chosen = os.environ.get(_SETTING, "").strip()
    if chosen and not (chosen.isdecimal() and len(chosen) < 5 and int(chosen) > 0):
        raise InputError(
            f"{_SETTING} must be a number of cores, such as 2, not {describe(chosen)}."
        )
    return int(chosen) if chosen else None


def _hub_limit() -> Iterator[int]:
    """JupyterHub and Binder state it."""
    with suppress(ValueError, OverflowError):
        yield int(float(os.environ.get("CPU_LIMIT", "")))


@cache
def _quotas(root: Path) -> list[int]:
    """In whole cores, of this process's control groups and those above them, in either version."""
    quotas = []
    for folder in _control_groups(root):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError, ZeroDivisionError):  # "max" is no limit, nor is -1
                text = " ".join((folder / name).read_text("ascii") for name in names)
                quota, period = map(int, text.split())
                if quota > 0:
                    quotas.append(quota // period)
    return quotas


def _control_groups(root: Path) -> Iterator[Path]:
    with suppress(OSError, ValueError):
        for line in (root / "proc/self/cgroup").read_text("utf-8").splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                group = Path(name.lstrip("/"))
                mount = root / "sys/fs/cgroup" / ("cpu" if controllers else "")
                yield from (mount / above for above in (group, *group.parents))
