"""Puts the guards in place. A site's kernel calls this as it starts, before any cell."""

import sys

from aether_widgets._guards.display_pace import paced
from aether_widgets._guards.output_limit import LimitedOutput
from aether_widgets._guards.time_limit import TimeLimit


def guard_kernel() -> None:
    from IPython.core.getipython import get_ipython

    time_limit = TimeLimit()

    def before_cell(_: object) -> None:
        time_limit.start_over(is_in_cell=True)
        for name in ("stdout", "stderr"):
            stream = getattr(sys, name)
            if isinstance(stream, LimitedOutput):
                stream.start_over()
            else:  # the kernel sets up its streams after its start-up files have run
                setattr(sys, name, LimitedOutput(stream))

    shell = get_ipython()
    assert shell
    shell.events.register("pre_run_cell", before_cell)
    shell.events.register("post_run_cell", lambda _: time_limit.start_over(is_in_cell=False))
    for name in ("publish", "clear_output"):
        setattr(shell.display_pub, name, paced(getattr(shell.display_pub, name)))
