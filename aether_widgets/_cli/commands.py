"""`aether-widgets run`, `render` and `info`."""

import math
from argparse import Namespace
from dataclasses import fields
from typing import Any

import numpy as np

from aether_widgets import save_image, save_movie
from aether_widgets._api.grid import write_grid
from aether_widgets._api.run import Run, load
from aether_widgets._base.arguments import as_integer
from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import digits
from aether_widgets._base.text import printable
from aether_widgets._base.work import finish
from aether_widgets._cli.long_runs import compute, compute_and_save
from aether_widgets._cli.messages import MARKS_BY_NAME, measures_of, print_safely, report
from aether_widgets._cli.outputs import claimed
from aether_widgets._engine.names import title_of
from aether_widgets._files.cell_blocks import ReadOptions
from aether_widgets._files.disk import (
    as_path,
    open_to_read,
    read_at_most,
    read_bytes,
)
from aether_widgets._files.grid_files import (
    MAX_FILE_BYTES,
    GridFile,
    GridSource,
    edges_in,
    require_writable,
    rule_in,
)
from aether_widgets._files.run_reading import RunSummary, is_saved_run, read_contents
from aether_widgets._pictures.figures import IMAGE_FORMATS
from aether_widgets._pictures.movie_formats import writer_for
from aether_widgets._pictures.view import View, make_view, require_meaning, saved_view
from aether_widgets._rules.catalogue import find_rule

ALL = "all"  # as a value of --slices
_SMALL_GRID_CELLS = 25 * 25
_LONGEST_INTERVAL = 10**308

SAVED = "saved"  # as a value of --step


def run(options: Namespace) -> None:
    path = options.save or options.resume
    resumes_in_place = bool(options.resume) and _is_same_file(path, options.resume)
    for name in filter(None, (path, options.output)):
        if as_path(name).is_dir():
            raise InputError(f"Cannot write {name}: it is a folder.")
    if path and options.output and _is_same_file(path, options.output):
        raise InputError("The saved run and the output need different files.")
    with claimed(options.output, options.force):
        # Looking at a saved run is no reason to wait for the command that is carrying it on.
        if resumes_in_place and _has_computed(options, chosen := _checked_run(options)):
            _print_result(options, chosen, path=None)
            return
        with claimed(path, options.force or resumes_in_place):
            _print_result(options, _checked_run(options), path)


def _checked_run(options: Namespace) -> Run:
    chosen = make_run(options)
    if options.output:
        require_writable(options.output, chosen._timeline.setup)
    return chosen


def _print_result(options: Namespace, chosen: Run, path: str | None) -> None:
    """Computes what is missing, and saves the run if there is a `path`."""
    timeline, step = chosen._timeline, chosen_step(options, chosen)
    if path and options.resume and _has_computed(options, chosen):
        chosen.save(path)
        path = None
    if path:
        seconds = as_integer(options.every, "--every", 1, _LONGEST_INTERVAL)
        grid = chosen[compute_and_save(timeline, step, path, seconds)]
    else:
        grid = chosen[finish(compute(timeline, step))]
    if options.output:
        write_grid(grid, options.output)
    is_small = math.prod(grid.shape) <= _SMALL_GRID_CELLS
    if options.print == "grid" or (is_small and not options.print):
        print(grid)
    if options.print != "grid":
        rest = ", at rest" if timeline.rests_at(grid.step) else ""
        print(f"step {digits(grid.step)}, {measures_of(grid._cells)}{rest}")


def render(options: Namespace) -> None:
    with claimed(options.output, options.force):
        _render(options)


def _render(options: Namespace) -> None:
    is_image = as_path(options.output).suffix.lower() in IMAGE_FORMATS
    _check_render_flags(options, is_image)
    chosen = make_run(options)
    step, view = chosen_step(options, chosen), _view_of(options, chosen)
    # A bad option is refused before the run is computed.
    require_meaning(make_view(view, chosen.dims), chosen._timeline.setup.rule)
    if options.slices is not None and chosen.dims < 3:
        raise InputError("--slices needs 3 dimensions or more, as with --dims 3.")
    if options.size is not None:
        view["size"] = options.size
    if not is_image and options.slices is None:
        steps = step if options.steps is None else options.steps
        save_movie(chosen, options.output, steps, fps=options.fps, **view)
        return
    grid = chosen[finish(compute(chosen._timeline, step))]
    if is_image:
        save_image(grid, options.output, cell_pixels=options.cell_pixels, **view)
    else:
        slices = None if options.slices == ALL else options.slices
        save_movie(grid, options.output, slices=slices, fps=options.fps, **view)


def _check_render_flags(options: Namespace, is_image: bool) -> None:
    if not is_image:
        writer_for(as_path(options.output))
    for flag in ("steps", "slices", "fps") if is_image else ("cell_pixels",):
        if getattr(options, flag) is not None:
            kind = "an image" if is_image else "a movie"
            raise InputError(f"--{flag.replace('_', '-')} does not apply to {kind}.")
    for flag in ("step", "slices"):
        if options.steps is not None and getattr(options, flag) is not None:
            raise InputError(f"Give --{flag} or --steps, not both.")


def _view_of(options: Namespace, chosen: Run) -> dict[str, Any]:
    """The saved step of a panel's download comes with its view, which the flags can change."""
    bookmark = chosen._bookmark if options.step == SAVED else None
    saved = saved_view(bookmark.view, chosen.dims).options() if bookmark else {}
    given = {field.name: getattr(options, field.name) for field in fields(View)}
    return saved | {name: value for name, value in given.items() if value is not None}


def _has_computed(options: Namespace, chosen: Run) -> bool:
    timeline, step = chosen._timeline, chosen_step(options, chosen)
    return timeline.end is not None or (step is not None and step <= timeline.reached)


def _is_same_file(first: str, second: str) -> bool:
    return as_path(first).resolve() == as_path(second).resolve()


def make_run(options: Namespace) -> Run:
    if options.step != SAVED:
        as_integer(options.step or 0, "--step", 0)
    elif not options.resume:
        raise InputError(f"--step {SAVED} needs a saved run. Name it with --resume.")
    for flag in ReadOptions._fields:
        if options.grid is None and getattr(options, flag) is not None:
            raise InputError(f"--{flag} says how to read a file, so it needs --grid.")
    space = {name: getattr(options, name) for name in ("dims", "edges", "shape", "neighbourhood")}
    if options.resume:
        given = options.rule, options.grid, options.param, options.random_seed, options.background
        if any(part is not None for part in (*given, *space.values())):
            raise InputError(
                "--resume takes the rule and the start from the file, so give neither."
            )
        return load(options.resume, memory_limit=options.memory_limit)
    rule, seed = options.rule, options.seed
    if options.grid is not None and seed is None:
        file = read_grid_as_asked(read_bytes(options.grid, MAX_FILE_BYTES), options.grid, options)
        rule, seed = rule or rule_in(file, options.grid), file.cells
        space["edges"] = options.edges or edges_in(file, options.grid)
    elif options.grid is not None:
        raise InputError("Give a seed or --grid, not both.")
    elif rule and seed is None and np.ndim((found := find_rule(rule)).example_seed):
        seed, space["edges"] = found.example_seed, options.edges or found.example_edges
    if rule is None or seed is None:
        raise InputError("Give a rule and either a seed or --grid, as in: aether 101")
    tuning: dict[str, Any] = {
        "params": dict(options.param or ()),
        "random_seed": options.random_seed or 0,
        "background": options.background or 0,
    }
    return Run(rule, seed, **space, **tuning, memory_limit=options.memory_limit)


def chosen_step(options: Namespace, run: Run) -> int | None:
    """None for the final step. A panel's download was saved at the step that it showed."""
    if options.step != SAVED:
        step: int | None = options.step
        return step
    bookmark = run._bookmark
    return bookmark.step if bookmark else run.reached


def read_grid_as_asked(content: bytes, path: str, options: Namespace) -> GridFile:
    """Also reports whatever was left out."""
    if is_saved_run(content):
        raise InputError(f"{path} is a saved run, not a grid. Open it with --resume.")
    given = {flag: getattr(options, flag) for flag in ReadOptions._fields}
    given["decimal"] = MARKS_BY_NAME.get(options.decimal)
    file = GridSource(content, as_path(path).name).read(ReadOptions(**given))
    for note in file.notes:
        report(note)
    return file


def info(options: Namespace) -> None:
    path = as_path(options.file)
    with open_to_read(path) as file:
        if is_saved_run(file.peek()) or path.suffix.lower() == ".run":
            facts = _facts_of_run(read_contents(file, path.name, options.memory_limit))
        else:
            content = read_at_most(file, MAX_FILE_BYTES, path.name)
            facts = _facts_of_grid(read_grid_as_asked(content, options.file, options))
    width = max(map(len, facts))
    print_safely("\n".join(f"{name:<{width}}  {fact}" for name, fact in facts.items()))


def _facts_of_run(contents: RunSummary) -> dict[str, str]:
    facts = {
        "File": f"a saved run, format version {contents.version}",
        "Run": title_of(contents.setup),
        "Reached": f"step {contents.steps[-1]}, {measures_of(contents.cells)}",
        "End": _end_of(contents),
        "Steps held": ", ".join(map(str, contents.steps)),
    }
    if bookmark := contents.bookmark:
        view = (f"{name} {value}" for name, value in bookmark.view.items())
        facts["On screen"] = ", ".join([f"step {bookmark.step}", *view])
    return {name: printable(fact) for name, fact in facts.items()}


def _end_of(contents: RunSummary) -> str:
    if contents.cycle:
        return f"a cycle of period {contents.cycle.period} from step {contents.cycle.start}"
    return "not found yet" if contents.final_step is None else "at rest"


def _facts_of_grid(file: GridFile) -> dict[str, str]:
    lowest, highest = int(file.cells.min()), int(file.cells.max())
    facts = {
        "File": f"a grid of {'×'.join(map(str, file.cells.shape))}",
        "Values": f"from {digits(lowest)} to {digits(highest)}",
        "Total": digits(int(file.cells.sum(dtype=object))),
    }
    return facts | ({"Rule": printable(file.rule)} if file.rule else {})
