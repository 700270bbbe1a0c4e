"""Makes files of what an explorer is asked to show, with the functions that Python's own calls use.

To add a kind, add an entry to `DOWNLOAD_KINDS`.
"""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from aether_widgets._base.errors import InputError
from aether_widgets._base.work import Work
from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._engine.names import stable_name
from aether_widgets._engine.setup import Setup
from aether_widgets._engine.snapshots import Snapshot
from aether_widgets._files.grid_files import MAX_FILE_BYTES, write_cells
from aether_widgets._files.run_format import Bookmark
from aether_widgets._files.run_writing import write_run
from aether_widgets._panel.model.driver import Job
from aether_widgets._panel.model.player import Player
from aether_widgets._panel.model.requests import Request, snapshot_for
from aether_widgets._pictures.figures import write_image
from aether_widgets._pictures.movie_formats import can_write_mp4
from aether_widgets._pictures.movies import MovieOptions, sampled_steps, write_movie, write_tour
from aether_widgets._pictures.projections import steady_projection
from aether_widgets._pictures.scenes import read_numbers
from aether_widgets._pictures.view import View

MOST_DOWNLOADS = 4  # being made at once
_BARE_PIXELS = 1500
_LEAST_BYTES_PER_CELL = 2  # in CSV: a digit and a comma


class Order(NamedTuple):
    """A request as it stood when Download was pressed, with the step that it came to."""

    request: Request
    snapshot: Snapshot

    @property
    def timeline(self) -> Timeline:
        return self.request.timelines[0]

    @property
    def view(self) -> View:
        return self.request.view


def _figure(order: Order, path: Path) -> Work[None]:
    return write_image(order.snapshot, order.view, path)


def _bare_image(order: Order, path: Path) -> Work[None]:
    window = steady_projection(order.snapshot, order.view, order.request.size.area).window
    pixels = max(1, _BARE_PIXELS // window.span)
    return write_image(order.snapshot, order.view, path, cell_pixels=pixels)


def _movie(order: Order, path: Path) -> Work[None]:
    steps = sampled_steps(order.snapshot.step)
    return write_movie(order.timeline, MovieOptions(path), steps, order.view)


def _tour(order: Order, path: Path) -> Work[None]:
    return write_tour(order.snapshot, MovieOptions(path), order.view)


def _numbers(order: Order, path: Path) -> Work[None]:
    cells = yield from read_numbers(order.snapshot, order.view)
    _require_openable(cells.values.size * _LEAST_BYTES_PER_CELL)
    write_cells(cells, path, None, order.snapshot.memory_limit)
    _require_openable(path.stat().st_size)


def _pattern(order: Order, path: Path) -> Work[None]:
    yield None
    write_cells(order.snapshot.cells, path, order.timeline.setup, order.snapshot.memory_limit)
    _require_openable(path.stat().st_size)


def _require_openable(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"That file would have more than {MAX_FILE_BYTES / 1e6:g} MB, too much to open "
            "again. Download the run instead. For another program, use aw.write_grid."
        )


def _run(order: Order, path: Path) -> Work[None]:
    bookmark = Bookmark(order.snapshot.step, order.view.plain_options())
    steps = steady_projection(order.snapshot, order.view, order.request.size.area).steps_needed()
    return write_run(order.timeline, path, bookmark, steps)


def _one_step(step: int, view: View) -> str:
    return f"step-{step}"


def _one_view(step: int, view: View) -> str:
    """Names the quantity too, since a table of numbers cannot itself say what they are."""
    endings = {"value": "", "modulo": f"-modulo-{view.modulus}"}
    return f"step-{step}{endings.get(view.show, f'-{view.show}')}"


def _many_steps(step: int, view: View) -> str:
    return f"steps-0-to-{step}"


def _all_around(step: int, view: View) -> str:
    return f"step-{step}-{'turning' if view.solid else 'slices'}"


class DownloadKind(NamedTuple):
    """How a file's name ends, what writes it, and what its name says of the contents."""

    ending: str
    write: Callable[[Order, Path], Work[None]]
    subject: Callable[[int, View], str] = _one_step

    def name_for(self, request: Request, step: int) -> str:
        run = stable_name(request.timelines[0].setup)
        return f"{run}-{self.subject(step, request.view)}{self.ending}"


SAVED_RUN = DownloadKind(".run", _run)
DOWNLOAD_KINDS = {
    "Figure (PNG)": DownloadKind(".png", _figure),
    "Figure (SVG)": DownloadKind(".svg", _figure),
    "Figure (PDF)": DownloadKind(".pdf", _figure),
    "Cells only (PNG)": DownloadKind("-cells.png", _bare_image),
    "Movie (GIF)": DownloadKind(".gif", _movie, _many_steps),
    "Movie (MP4)": DownloadKind(".mp4", _movie, _many_steps),
    "Movie (web page)": DownloadKind(".html", _movie, _many_steps),
    "All slices (GIF)": DownloadKind(".gif", _tour, _all_around),
    "All slices (MP4)": DownloadKind(".mp4", _tour, _all_around),
    "All slices (web page)": DownloadKind(".html", _tour, _all_around),
    "Values (CSV)": DownloadKind(".csv", _numbers, _one_view),
    "Pattern (RLE)": DownloadKind(".rle", _pattern),
    "The run, to open later": SAVED_RUN,
}


def possible_downloads(setup: Setup) -> list[str]:
    is_possible = {".mp4": can_write_mp4(), ".rle": bool(setup.rule.states.size)}
    return [
        name
        for name, kind in DOWNLOAD_KINDS.items()
        if is_possible.get(kind.ending, True) and (kind.write is not _tour or setup.dims > 2)
    ]


def label_of(kind_name: str, view: View) -> str:
    return kind_name.replace("All slices", "Turning solid") if view.solid else kind_name


@dataclass(eq=False)
class Download:
    """A file that is being made."""

    name: str
    job: Job


class Downloads:
    """Each download is a job of its own, so a long movie holds up nothing else."""

    def __init__(self, player: Player, deliver: Callable[[str, bytes], None]) -> None:
        self._player, self._deliver = player, deliver
        self._downloads: list[Download] = []
        player.attach(self)

    @property
    def in_progress(self) -> list[Download]:
        return [made for made in self._downloads if self._player.driver.is_running(made.job)]

    @property
    def is_busy(self) -> bool:
        return bool(self.in_progress)

    @property
    def movie_end(self) -> int:
        """The step asked for. From step 0 it is the slider's end, since a run may have none."""
        return self._player.heading_for or self._player.horizon

    def start(self, kind_name: str) -> None:
        """Makes a file of what is wanted, even if that is still being computed."""

        def deliver(file: tuple[str, bytes]) -> None:
            self._deliver(*file)
            self._forget_ended()

        def fail(error: BaseException) -> None:
            self._downloads = self.in_progress
            player.complain(error)

        player, kind = self._player, DOWNLOAD_KINDS[kind_name]
        if len(self.in_progress) >= MOST_DOWNLOADS:
            raise InputError(f"{MOST_DOWNLOADS} downloads are being made. Wait, or cancel one.")
        player.dismiss_problem()  # or the last download's refusal would seem to be this one's
        if player.is_playing:
            player.stop()
        request = player.wanted
        if kind.write is _movie and request.step == 0:
            request = request.changed(step=self.movie_end)
        job = Job(_file_of(request, kind), deliver, fail, player.announce)
        name = kind.name_for(request, request.step) if isinstance(request.step, int) else kind_name
        self._downloads.append(Download(name, job))
        player.driver.start(job)
        player.announce()

    def cancel_one(self, download: Download) -> None:
        self._player.driver.cancel(download.job)
        self._forget_ended()

    def cancel(self) -> None:
        for download in self.in_progress:
            self.cancel_one(download)

    def _forget_ended(self) -> None:
        self._downloads = self.in_progress
        self._player.announce()


def _file_of(request: Request, kind: DownloadKind) -> Work[tuple[str, bytes]]:
    """Makes the file, and gives its name and its content."""
    order = Order(request, (yield from snapshot_for(request)))
    name = kind.name_for(request, order.snapshot.step)
    with tempfile.TemporaryDirectory() as folder:
        yield from kind.write(order, Path(folder, name))
        return name, Path(folder, name).read_bytes()
