"""Many steps as one file. Frames stream to the disk, so memory does not grow with their number.

To add a format, write a function like `_write_gif` and list it in `MOVIE_FORMATS`.
"""

import base64
import itertools
import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from html import escape
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

from PIL import GifImagePlugin

from aether_widgets._drawing.frames import Frame, Painter
from aether_widgets._drawing.scenes import make_scene
from aether_widgets._drawing.view import View, make_view
from aether_widgets._drawing.windows import AREA, choose_window, steadied
from aether_widgets._engine.run import Run
from aether_widgets._errors import AetherError, CycleError, InputError
from aether_widgets._files.disk import FilePath, as_path, replacing
from aether_widgets._numbers import describe, whole, wholes
from aether_widgets._progress import task

MAX_FRAMES = 10_000
_SAMPLED_FRAMES = 150
_CUSTOM_RULE_STEPS = 10_000  # a user's rule may never rest
_LAST_FRAME_MS = 1500


class Movie(NamedTuple):
    title: str
    steps: Sequence[int]
    frames: Iterator[Frame]
    size: tuple[int, int]
    fps: int


def save_movie(
    run: Run,
    path: FilePath,
    steps: Iterable[int] | int | None = None,
    *,
    fps: int | None = None,
    size: int = AREA,
    **view: Any,
) -> None:
    """Writes a .gif, .mp4 or .html, or numbered PNGs if `path` has no suffix and so is a folder.

    `steps` lists the steps to show, or gives the last one. Without it the movie runs to the end.
    `size` is the width of the cells' area in pixels, and `view` takes the options of `draw`.
    """
    if not isinstance(run, Run):
        raise InputError(f"A movie is made from a Run, not from {describe(run)}.")
    target, settings = as_path(path), make_view(view, run.dims)
    write = MOVIE_FORMATS.get(target.suffix.lower())
    if write is None:
        raise InputError(
            f"Cannot write a movie as {target.name!r}. "
            f"Use {', '.join(filter(None, MOVIE_FORMATS))}, "
            "or a folder name without a suffix for numbered PNGs."
        )
    if write is _write_mp4:
        _find_ffmpeg()  # before the run is computed
    painter = Painter(whole(size, "size", 100, 2160), titled=True)
    fps = None if fps is None else whole(fps, "fps", 1, 50)
    chosen = _choose_steps(run, steps)
    with task("Drawing", len(chosen), "frame") as progress:
        frames = _frames(run, chosen, settings, painter, progress.update)
        pace = fps or (2 if len(chosen) <= 20 else 20)
        write(Movie(run._timeline.rule.title, chosen, frames, painter.size, pace), target)


def _choose_steps(run: Run, steps: Iterable[int] | int | None) -> Sequence[int]:
    if isinstance(steps, Iterable):
        chosen = wholes(itertools.islice(steps, MAX_FRAMES + 1), "steps", lowest=0)
        if not 0 < len(chosen) <= MAX_FRAMES:
            raise InputError(f"A movie needs from 1 to {MAX_FRAMES:,} steps.")
        return chosen
    try:
        limit = _CUSTOM_RULE_STEPS if callable(run.rule) else None
        last = run.final(limit).step if steps is None else whole(steps, "steps", 0)
    except CycleError as cycle:
        last = cycle.start + cycle.period
    # An even stride keeps to one parity, or the checkerboard would flicker.
    stride = 1 if last <= _SAMPLED_FRAMES else 2 * -(-last // (2 * _SAMPLED_FRAMES))
    return [0, *range(last % stride or stride, last + 1, stride)]


def _frames(
    run: Run, steps: Sequence[int], view: View, painter: Painter, report: Callable[[int], None]
) -> Iterator[Frame]:
    window = choose_window(run[max(steps)], view, painter.area)
    for done, step in enumerate(steps):
        report(done)
        grid = run[step]
        if grid.dims > 1:
            window = steadied(choose_window(grid, view, painter.area), window)
        yield painter.paint(make_scene(grid, view, window))


def _write_gif(movie: Movie, path: Path) -> None:
    with replacing(path) as temporary, temporary.open("wb") as file:
        for number, frame in enumerate(movie.frames, 1):
            picture = frame.picture if frame.picture.mode == "P" else frame.picture.quantize(256)
            if number == 1:
                file.writelines(GifImagePlugin.getheader(picture.copy(), info={"loop": 0})[0])
            pause = _LAST_FRAME_MS if number == len(movie.steps) else 1000 // movie.fps
            file.writelines(
                GifImagePlugin.getdata(picture, duration=pause, include_color_table=True)
            )
        file.write(b";")


def _find_ffmpeg() -> str:
    program = shutil.which("ffmpeg")
    if program is None:
        raise InputError("MP4 needs ffmpeg, which is not installed. GIF and HTML need nothing.")
    return program


def _write_mp4(movie: Movie, path: Path) -> None:
    source = f"-f rawvideo -pix_fmt rgb24 -s {movie.size[0]}x{movie.size[1]} -r {movie.fps} -i -"
    # Players want even sides. Each encoder thread costs memory, and ffmpeg ignores CPU quotas.
    output = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p -crf 16 -threads 1 -f mp4"
    with replacing(path) as temporary, tempfile.TemporaryFile() as log:
        command = [_find_ffmpeg(), "-v", "error", *source.split(), *output.split(), str(temporary)]
        with (
            suppress(BrokenPipeError),
            subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log) as encoder,
        ):
            assert encoder.stdin
            for frame in movie.frames:
                encoder.stdin.write(frame.picture.convert("RGB").tobytes())
        if encoder.wait():
            log.seek(0)
            raise AetherError(
                f"ffmpeg failed: {' '.join(log.read().decode(errors='replace').split())}"
            )


def _write_html(movie: Movie, path: Path) -> None:
    page = resources.files(__package__).joinpath("player.html").read_text(encoding="utf-8")
    head, tail = page.split("/*frames*/")
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8") as file:
        file.write(
            head.replace("/*fps*/", str(movie.fps)).replace("<!--title-->", escape(movie.title))
        )
        for step, frame in zip(movie.steps, movie.frames, strict=True):
            file.write(json.dumps([f"{step:,}", base64.b64encode(frame.png()).decode()]) + ",\n")
        file.write(tail)


def _write_pngs(movie: Movie, folder: Path) -> None:
    if folder.is_file():
        raise InputError(f"{folder} is a file, and numbered PNGs need a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(movie.frames):
        with replacing(folder / f"frame_{number:04}.png") as temporary:
            temporary.write_bytes(frame.png())
    for left_over in folder.glob("frame_" + "[0-9]" * 4 + ".png"):
        if int(left_over.stem[-4:]) >= len(movie.steps):  # the end of an earlier, longer movie
            left_over.unlink()


MOVIE_FORMATS = {".gif": _write_gif, ".mp4": _write_mp4, ".html": _write_html, "": _write_pngs}
