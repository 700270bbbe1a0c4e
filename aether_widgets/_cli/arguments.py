"""The commands and their flags."""

import argparse
import re
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from aether_widgets._base.errors import InputError
from aether_widgets._base.numbers import parse_integer
from aether_widgets._base.version import __version__
from aether_widgets._cli import commands, lab, teaching
from aether_widgets._cli.commands import SAVED
from aether_widgets._cli.messages import MARKS_BY_NAME
from aether_widgets._cli.site.building import publish
from aether_widgets._engine.quantities import QUANTITIES
from aether_widgets._engine.starts import EDGES
from aether_widgets._engine.storage.integers import MEMORY_LIMIT
from aether_widgets._files.grid_files import BLANKS, LAYOUTS
from aether_widgets._pictures.view import PARITIES, SCALES, parse_limits
from aether_widgets._rules.catalogue import BUILT_IN
from aether_widgets._rules.models import MODELS
from aether_widgets._rules.neighbourhood import parse_neighbourhood
from aether_widgets._rules.parameters import Number, parse_number

_EXAMPLES = """examples:
  aether-widgets lab
  aether-widgets site course --serve
  aether-widgets mark handed-in -o marks.csv
  aether-widgets run aether 101 --step 3
  aether-widgets run aether -1925 --dims 3 --save deep.run
  aether-widgets run --resume deep.run
  aether-widgets info deep.run
  aether-widgets render --resume deep.run --step saved -o deep.png
  aether-widgets render aether 1e9 --step 400 --parity even -o flower.png
  aether-widgets render spread 1000 -o spread.gif
  aether-widgets render forest-fire --param growth=0.02 --step 300 -o fire.gif"""


class _Shielded(str):
    """argparse would take -1e9, -3,4 or -1.run for a flag. A space hides the dash from it."""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        style = argparse.RawDescriptionHelpFormatter
        super().__init__(allow_abbrev=False, formatter_class=style, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="aether-widgets",
        description="Explore the Aether and Spread Integer Value cellular automata.",
        epilog=_EXAMPLES,
    )
    parser.add_argument("--version", action="version", version=__version__)
    names = "{lab,site,lessons,handout,mark,run,render,info}"
    add = parser.add_subparsers(required=True, metavar=names).add_parser
    _add_lab(
        add("lab", help="open the lessons in JupyterLab", epilog="Other flags go to JupyterLab.")
    )
    _add_site(add("site", help="build the course as a web site that needs no server"))
    _add_lessons(add("lessons", help="copy the lessons to a folder, to hand out"))
    _add_handout(add("handout", help="make the students' copies of your solved notebooks"))
    _add_mark(add("mark", help="mark the notebooks that were handed in"))
    _add_run(add("run", help="compute a run, and print a grid or a summary", epilog=_EXAMPLES))
    _add_render(add("render", help="write an image or a movie", epilog=_EXAMPLES))
    _add_info(add("info", help="say what a saved run or a grid file holds"))
    if list(arguments[:1]) == ["lab"]:
        options, for_jupyter = parser.parse_known_args(arguments)
        options.jupyter = for_jupyter
        return options
    words = [_Shielded(" " + word) if re.match(r"-\d", word) else word for word in arguments]
    options = parser.parse_args(words)
    for name, value in vars(options).items():
        if isinstance(value, _Shielded):
            setattr(options, name, value.removeprefix(" "))
    return options


def _reading(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        try:
            return parse(text)
        except InputError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return read


_integer = _reading(parse_integer)


def _integers(text: str) -> tuple[int, ...]:
    return tuple(map(_integer, text.split(",")))


def _param(text: str) -> tuple[str, Number]:
    name, _, value = text.partition("=")
    try:
        return name, parse_number(value)
    except InputError:
        raise argparse.ArgumentTypeError("write NAME=NUMBER, as in growth=0.05") from None


def _step(text: str) -> int | str:
    return text if text == SAVED else _integer(text)


def _slices(text: str) -> range | str:
    return text if text == commands.ALL else _range(text)


def _range(text: str) -> range:
    parts = [_integer(part) for part in text.split(":")]
    if len(parts) not in (2, 3) or 0 in parts[2:]:
        raise argparse.ArgumentTypeError("write FIRST:LAST or FIRST:LAST:STRIDE")
    first, last, stride = (*parts, 1)[:3]
    return range(first, last + (1 if stride > 0 else -1), stride)


def _add_lab(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(command=lab.open_lab)
    parser.add_argument(
        "--folder", help=f"where your copy of the lessons lives (default: ~/{lab.FOLDER_NAME})"
    )
    parser.add_argument(
        "--no-solutions", dest="solutions", action="store_false", help="do not copy the solutions"
    )


def _add_site(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(command=publish)
    add = parser.add_argument
    add("folder", help="where to put it: a new or empty folder, or an earlier site")
    add("--notebooks", metavar="FOLDER", help="publish this folder in place of the lessons")
    add("--solutions", action="store_true", help="publish the solutions of our lessons too")
    _add_include(parser, "publish")
    add("--pyodide", metavar="PATH", help="bundle this Pyodide, so that no internet is needed")
    add("--serve", action="store_true", help="then show the site on this computer")
    add("--room", action="store_true", help="like --serve, for everyone on this network")
    add("--port", type=_integer, default=8000, metavar="N", help="for --serve (default: 8000)")


def _add_include(parser: argparse.ArgumentParser, verb: str) -> None:
    parser.add_argument(
        "--include",
        action="append",
        default=[],
        metavar="FILE",
        help=f"{verb} this file or folder, which would be left out; may be repeated",
    )


def _add_lessons(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(command=lab.hand_out)
    parser.add_argument("folder", help="where to put them; an edited lesson there is kept")
    parser.add_argument("--solutions", action="store_true", help="include the solutions")


def _add_mark(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(command=teaching.mark)
    parser.add_argument("folder", help="or a zip, as the students or a course platform made it")
    parser.add_argument("-o", "--output", metavar="FILE", help="write the marks as CSV")
    parser.add_argument("--course", metavar="FOLDER", help="your solved notebooks, or their copies")
    parser.add_argument("--feedback", metavar="FOLDER", help="write a page for each student there")
    parser.add_argument(
        "--roster",
        metavar="FILE",
        help="a gradebook from Canvas or Moodle, to copy with the scores",
    )
    parser.add_argument("--column", metavar="NAME", help="the one in the roster that takes them")
    parser.add_argument("--force", action="store_true", help="overwrite files that exist")


def _add_handout(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(command=teaching.handout)
    parser.add_argument("solved", help="the folder of your solved notebooks, which are run")
    parser.add_argument("folder", help="where the students' copies go")
    _add_include(parser, "hand out")
    parser.add_argument("--force", action="store_true", help="replace copies that differ")


def _add_start(parser: argparse.ArgumentParser, step_help: str) -> None:
    add = parser.add_argument
    add("rule", nargs="?", help=f"{', '.join([*BUILT_IN, *MODELS])}, life, B36/S23, rule30, ...")
    add("seed", nargs="?", type=_integer, help="the value at the origin: 101, -1925, 1e9")
    add("--step", type=_step, metavar="N", help=f"{step_help}; with --resume, also: {SAVED}")
    add("--force", action="store_true", help="overwrite files that exist")
    add = parser.add_argument_group("the start").add_argument
    add("--grid", metavar="FILE", help="start from a workbook or another grid file, not a seed")
    add("--resume", metavar="FILE", help="carry on from a saved run")
    add("--dims", type=_integer, metavar="N", help="1 to 5 dimensions (default: 2)")
    add("--edges", choices=EDGES[1:], help="make the grid finite")
    add(
        "--neighbourhood",
        type=_reading(parse_neighbourhood),
        metavar="NAME",
        help="of a sharing rule: hexagonal, moore, or offsets as in '0,-2;0,2'",
    )
    add("--shape", type=_integers, metavar="N,N", help="the sides of a finite grid")
    add(
        "--param",
        type=_param,
        action="append",
        metavar="NAME=N",
        help="of the rule; may be repeated",
    )
    add("--background", type=_integer, metavar="N", help="what all other cells hold (default: 0)")
    add("--random-seed", type=_integer, metavar="N", help="decides how chances fall (default: 0)")
    _add_reading(parser)


def _add_reading(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--memory-limit",
        type=_integer,
        default=MEMORY_LIMIT,
        metavar="BYTES",
        help=f"for computing one step (default: {MEMORY_LIMIT // 10**6}e6)",
    )
    add = parser.add_argument_group("where a grid file leaves a doubt").add_argument
    add("--header", action=argparse.BooleanOptionalAction, help="the first row holds labels")
    add("--index", action=argparse.BooleanOptionalAction, help="the first column holds labels")
    add("--sheet", metavar="NAME", help="of a workbook")
    add("--decimal", choices=MARKS_BY_NAME, help="the mark before decimals")
    add("--layout", choices=LAYOUTS, help="digits: each is a cell; list: a row gives one cell")
    add("--blanks", choices=BLANKS, help="for empty rows, and empty columns at the sides")


def _add_info(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(command=commands.info)
    parser.add_argument("file", help="a saved run, or any file that --grid takes")
    _add_reading(parser)


def _add_run(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(command=commands.run)
    _add_start(parser, "stop at this step (default: the final one)")
    add = parser.add_argument_group("the output").add_argument
    add("--print", choices=("grid", "summary"), help="default: the summary, and a small grid")
    add(
        "--save",
        metavar="FILE",
        help="save at intervals, when stopped and at the end (default: the file resumed)",
    )
    add("--every", type=_integer, default=60, metavar="SECONDS", help="between saves (default: 60)")
    add("-o", "--output", metavar="FILE", help="write the grid as .csv, .npy or .rle")


def _add_render(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(command=commands.render)
    _add_start(parser, "the step of an image, or the last of a movie (default: the final one)")
    add = parser.add_argument_group("the output").add_argument
    add(
        "-o",
        "--output",
        required=True,
        metavar="FILE",
        help=".png, .svg or .pdf for an image; .gif, .mp4, .html or a folder for a movie",
    )
    add(
        "--size",
        type=_integer,
        metavar="PIXELS",
        help="the width of a figure, or of a movie's cells",
    )
    add(
        "--cell-pixels",
        type=_integer,
        metavar="N",
        help="a bare PNG with N pixels across each cell",
    )
    add(
        "--steps", type=_range, metavar="FIRST:LAST[:STRIDE]", help="a movie's steps, LAST included"
    )
    add("--slices", type=_slices, metavar="FIRST:LAST", help="fly through one step; also: all")
    add("--fps", type=_integer, metavar="N", help="a movie's frames a second")
    add = parser.add_argument_group("the view").add_argument
    add("--show", metavar="NAME", help=f"a field, or one of: {', '.join(QUANTITIES)}")
    add("--modulus", type=_integer, metavar="N", help="for --show modulo (default: 2)")
    add("--parity", choices=PARITIES[1:], help="only cells whose coordinate sum plus step is so")
    add("--cmap", metavar="NAME", help="any Matplotlib colormap")
    add("--scale", choices=SCALES[1:], help="of the colours")
    add("--limits", type=_reading(parse_limits), metavar="LOW,HIGH", help="lock the colour scale")
    add(
        "--no-numbers",
        dest="numbers",
        action="store_const",
        const=False,
        help="write no numbers in the cells",
    )
    add("--center", type=_integers, metavar="ROW,COLUMN", help="the middle of a zoomed picture")
    add("--span", type=_integer, metavar="CELLS", help="zoom to this many cells across")
    add("--wedge", action="store_const", const=True, help="crop to one eighth")
    add("--solid", action="store_const", const=True, help="draw three axes as a body")
    add("--camera", type=_integers, metavar="AZIMUTH,ELEVATION", help="of a solid, in degrees")
    add("--level", type=_integer, metavar="N", help="the least value that counts as solid")
    add("--axes", type=_integers, metavar="A,B", help="the axes of a slice, counted from 0")
    add("--at", type=_integers, metavar="N,...", help="the offsets on the other axes")
    add("--diagonal", type=_integer, metavar="AXIS", help="slice along x[A] = x[AXIS] + its offset")
