"""`aether-widgets run`, `render` and `mark`."""

import math
import sys
import time
from argparse import Namespace
from contextlib import closing
from dataclasses import fields

from aether_widgets import save_image, save_movie
from aether_widgets._api import Run, load, unwrap, write_grid
from aether_widgets._base import InputError, Work, as_integer, digits, finish, require_choice
from aether_widgets._drawing import IMAGE_FORMATS, View, make_view, require_meaning
from aether_widgets._engine import Timeline
from aether_widgets._files import (
    as_path,
    read_grid_file,
    require_folder,
    rule_in,
    write_run,
    write_text,
)
from aether_widgets._teaching import class_summary, mark_folder, marks_csv

_SMALL_GRID_CELLS = 25 * 25


def run(options: Namespace) -> None:
    resumes_in_place = options.resume and as_path(options.save or options.resume) == as_path(
        options.resume
    )
    _require_free(options.output, options.force)
    _require_free(options.save, options.force or resumes_in_place)
    if options.output:
        require_choice(
            as_path(options.output).suffix.lower(),
            "The output's file type",
            (".csv", ".npy", ".rle"),
        )
    path = options.save or options.resume
    if path and options.output and as_path(path).resolve() == as_path(options.output).resolve():
        raise InputError("The saved run and the output need different files.")
    chosen = _make_run(options)
    timeline = unwrap(chosen)
    if path:
        grid = chosen[_compute_and_save(timeline, options, path)]
    else:
        grid = chosen[finish(_compute(timeline, options.step))]
    if options.output:
        write_grid(grid, options.output)
    if options.print == "grid" or (
        not options.print and math.prod(grid.shape) <= _SMALL_GRID_CELLS
    ):
        print(grid)
    if options.print != "grid":
        rest = ", at rest" if timeline.rests_at(grid.step) else ""
        print(
            f"step {digits(grid.step)}, total {digits(grid.total)}, peak {digits(grid.peak)}, "
            f"width {grid.width}{rest}"
        )


def render(options: Namespace) -> None:
    _require_free(options.output, options.force)
    is_image = as_path(options.output).suffix.lower() in IMAGE_FORMATS
    for flag in ("steps", "fps") if is_image else ("cell_pixels",):
        if getattr(options, flag) is not None:
            kind = "an image" if is_image else "a movie"
            raise InputError(f"--{flag.replace('_', '-')} does not apply to {kind}.")
    if options.steps is not None and options.step is not None:
        raise InputError("Give --step or --steps, not both.")
    chosen = _make_run(options)
    given = {field.name: getattr(options, field.name) for field in fields(View)}
    view = {name: value for name, value in given.items() if value is not None}
    # A bad option is refused before the run is computed.
    require_meaning(make_view(view, chosen.dims), unwrap(chosen).setup)
    if options.size is not None:
        view["size"] = options.size
    if is_image:
        grid = chosen[finish(_compute(unwrap(chosen), options.step))]
        save_image(grid, options.output, cell_pixels=options.cell_pixels, **view)
    else:
        steps = options.step if options.steps is None else options.steps
        save_movie(chosen, options.output, steps, fps=options.fps, **view)


def mark(options: Namespace) -> None:
    _require_free(options.output, options.force)
    output = as_path(options.output) if options.output else None
    students = finish(mark_folder(as_path(options.folder), leave_out=output))
    if output:
        # With a byte order mark, or Excel would garble every name that is not ASCII
        write_text(output, "\ufeff" + marks_csv(students))
    summary = class_summary(students)
    encoding = sys.stdout.encoding or "utf-8"
    print(summary.encode(encoding, "backslashreplace").decode(encoding))


def _make_run(options: Namespace) -> Run:
    as_integer(options.step or 0, "--step", 0)
    space = {name: getattr(options, name) for name in ("dims", "edges", "shape")}
    if options.resume:
        if any(part is not None for part in (options.rule, options.grid, *space.values())):
            raise InputError(
                "--resume takes the rule and the start from the file, so give neither."
            )
        return load(options.resume, memory_limit=options.memory_limit)
    rule, seed = options.rule, options.seed
    if options.grid is not None and seed is None:
        file = read_grid_file(options.grid)
        rule, seed = rule or rule_in(file, options.grid), file.cells
    elif options.grid is not None:
        raise InputError("Give a seed or --grid, not both.")
    if rule is None or seed is None:
        raise InputError("Give a rule and either a seed or --grid, as in: aether 101")
    return Run(rule, seed, **space, memory_limit=options.memory_limit)


def _compute(timeline: Timeline, step: int | None) -> Work[int]:
    """Goes to the step, or else to the final one, and says which that is."""
    if step is None:
        return (yield from timeline.final())
    yield from timeline.seek(step)
    return step


def _compute_and_save(timeline: Timeline, options: Namespace, path: str) -> int:
    interval = as_integer(options.every, "--every", 1)
    try:
        return finish(_saving_every(interval, timeline, path, _compute(timeline, options.step)))
    finally:
        finish(write_run(timeline, path))
        if isinstance(sys.exception(), KeyboardInterrupt):
            print(f"Saved step {timeline.reached}. Carry on with --resume {path}", file=sys.stderr)


def _saving_every(seconds: int, timeline: Timeline, path: str, work: Work[int]) -> Work[int]:
    saved_at = time.monotonic()
    with closing(work):
        while True:
            try:
                yield next(work)
            except StopIteration as end:
                return int(end.value)
            if time.monotonic() - saved_at > seconds:
                yield from write_run(timeline, path)
                saved_at = time.monotonic()


def _require_free(name: str | None, may_overwrite: bool) -> None:
    """Checked before any work is done, so that none is lost."""
    if name is None:
        return
    path = as_path(name)
    require_folder(path)
    is_taken = any(path.iterdir()) if path.is_dir() else path.exists()
    if is_taken and not may_overwrite:
        raise InputError(f"{name} exists. Add --force to overwrite it.")
