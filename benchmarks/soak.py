"""Ten minutes of play. Once the checkpoints have filled their budget, memory must stay flat."""

import sys
import tempfile
from contextlib import closing

from benchmarks.lessons import watching_memory
from benchmarks.results import Result
from tests.jupyter_lab import Notebook, Server, chromium

MINUTES = 10


def measure():
    with (
        tempfile.TemporaryDirectory() as home,
        Server(home) as server,
        chromium() as browser,
        closing(Notebook(browser, server)) as notebook,
    ):
        panel = notebook.show(
            'explorer = aw.Explorer("aether", 10**8)\nexplorer.speed = 60\nexplorer'
        )
        panel.press("Play")
        peaks = []
        for _ in range(MINUTES):
            step = panel.step()
            with watching_memory(server) as samples:
                notebook.page.wait_for_timeout(60_000)
            assert panel.step() > step
            peaks.append(max(samples))
            print(f"step {panel.step():,}: {peaks[-1]:.0f} MB", file=sys.stderr)
        detail = (
            f"{panel.step():,} frames; MB each minute: {', '.join(f'{mb:.0f}' for mb in peaks)}"
        )
        growth = max(peaks[MINUTES // 2 :]) / max(peaks[: MINUTES // 2])
        yield Result("Memory in the second five minutes of play", detail, growth, at_most=1.05)
