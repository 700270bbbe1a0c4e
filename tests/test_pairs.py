"""Every pair of options, through every way out. Each agrees with a plain oracle, or says why not.

To add an option, add a line to `OPTIONS`. If some runs cannot have it, say which in `obstacle`.
"""

import html
import io
import itertools
import json
import random
import re
from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image

import aether_widgets as aw
from aether_widgets._cli import main
from aether_widgets._panel.model.downloads import DOWNLOAD_KINDS
from aether_widgets._panel.model.links import link_query
from aether_widgets._panel.views.explorer import LinkedExplorer
from aether_widgets._pictures.movie_formats import can_write_mp4
from aether_widgets._rules.chance import step_key
from tests import plain
from tests.oracle import HEXAGON, Oracle, beside
from tests.panels import Hands

STEP = 2


def blow(value, neighbours, parts=3, lucky=False):
    return [0] * (len(neighbours) - 2) + [neighbours[-1] // 7, value // parts + lucky * (value > 4)]


def gusts(value, neighbours, parts=3):
    return blow(value, neighbours, parts, aw.chance(0.5))


def mix(value, neighbours, parts=3, lucky=False):
    return (value + neighbours[0] + (sum(neighbours) > parts) + (lucky and value == 1)) % 3


def stir(value, neighbours, parts=3):
    return mix(value, neighbours, parts, aw.chance(0.5))


def lean(value, neighbours, side="first", twice=False, lucky=False):
    """Its quarters are exact in reals."""
    new = (value + neighbours[0 if side == "first" else -1] * (1 + twice)) / 4
    return new + (lucky and value > 1)


def sway(value, neighbours, side="first", twice=False):
    return lean(value, neighbours, side, twice, aw.chance(0.5))


def mix_and_remember(cell, neighbours, parts=3, lucky=False):
    return mix(cell.state, [n.state for n in neighbours], parts, lucky), cell.past / 2 + cell.state


def stir_and_remember(cell, neighbours, parts=3):
    return mix_and_remember(cell, neighbours, parts, aw.chance(0.5))


def slide(cells, rng, parts=3):
    return (cells + np.roll(cells, 1, -1) + (cells.sum() > parts)) % 3


def shake(cells, rng, parts=3):
    return (slide(cells, rng, parts) + rng.integers(2, size=cells.shape)) % 3


def life(value, neighbours, lucky):
    return int(sum(neighbours) == 3 or value + sum(neighbours) == 3)


def comb(value, neighbours, lucky):
    return int(sum(neighbours) in ((3, 4) if value else (2,)))


def brain(value, neighbours, lucky):
    return (value + 1) % 3 if value else int(neighbours.count(1) == 2)


def fire(value, neighbours, lucky, growth=0.5):
    grows = {0: False, 0.5: lucky, 1: True}[growth]
    return [int(grows), 1 + (2 in neighbours), 0][value]


class Kind(NamedTuple):
    """`rules` has what to pass as the rule, without chance and with it. Either may be None."""

    rules: tuple
    answer: object
    shares: bool = False
    moves: object = beside
    dims: tuple = (1, 2, 3)
    highest: int = 2
    params: tuple = ()  # the usual ones, and others
    model: object = None  # further arguments of `next_state`, if the rules must go through that

    @classmethod
    def built_in(cls, name):
        gifts = plain.built_in(name)
        return cls(
            (name, None), lambda value, around, lucky: gifts(value, around), True, highest=40
        )


ALL_AROUND = partial(beside, diagonals=True)
PARTS = ({}, {"parts": 4})
COLOURS = {"sea": "navy", "sand": "wheat", "wood": "green"}
OPTIONS = {
    "kind": {
        "aether": Kind.built_in("aether"),
        "spread": Kind.built_in("spread"),
        "sandpile": Kind.built_in("sandpile"),
        "own sharing": Kind((blow, gusts), blow, True, highest=40, params=PARTS),
        "life": Kind(("life", None), life, moves=ALL_AROUND, dims=(2,), highest=1),
        "generations": Kind(("B2/S/C3", None), brain, moves=ALL_AROUND, dims=(2,)),
        "on a line": Kind(("rule90", None), lambda _, n, lucky: sum(n) % 2, dims=(1,), highest=1),
        "model": Kind(
            (None, "forest-fire"),
            fire,
            dims=(2,),
            params=({"growth": 0.5, "lightning": 0}, {"growth": 1, "lightning": 0}),
        ),
        "hexagon code": Kind(
            ("B2/S34H", None), comb, moves=lambda _: HEXAGON, dims=(2,), highest=1
        ),
        "own states": Kind(
            (mix, stir),
            mix,
            moves=partial(beside, reach=2),
            params=PARTS,
            model={"states": COLOURS, "radius": 2},
        ),
        "reals": Kind(
            (lean, sway),
            lean,
            params=({}, {"side": "last", "twice": True}),
            model={"states": float},
        ),
        "fields": Kind(
            (mix_and_remember, stir_and_remember),
            mix,
            params=PARTS,
            model={"fields": {"state": COLOURS, "past": float}},
        ),
        "whole grid": Kind(
            tuple(aw.whole_grid(f, states=3) for f in (slide, shake)), None, params=PARTS
        ),
    },
    "start": {name: name for name in ("number", "array", "sources", "grid", "painted", "function")},
    "lattice": {"usual": None, "moore": "moore", "hexagons": "hexagonal", "offsets": "offsets"},
    "order": {"at once": None, "in turn": "random"},
    "measures": {"none": None, "own": {"sum": lambda grid: grid.to_numpy().sum()}},
    "background": {"none": 0, "on 2": 2},
    "edges": {str(edges): edges for edges in (None, "wrap", "wall", "sink")},
    "dims": {"1D": 1, "2D": 2, "3D": 3},
    "params": {"usual": 0, "changed": 1},
    "chance": {"certain": None, "seed 0": 0, "seed 7": 7},
    "view": {
        "plain": {},
        **{show: {"show": show} for show in ("change", "change2", "gave", "turn", "odometer")},
        "modulo": {"show": "modulo", "modulus": 3},
        "parity": {"parity": "odd"},
        "colours": {"cmap": "viridis", "scale": "symlog", "limits": (-9, 50), "numbers": False},
        "zoom": {"span": 3, "center": (1, 1)},
        "wedge": {"wedge": True},
        "slice": {"axes": (2, 0), "at": (1,)},
        "diagonal": {"diagonal": 2},
        "solid": {"solid": True, "camera": (20, 30), "level": 1},
    },
    # Every run makes the other downloads. These take long, so each run makes one of them.
    "picture": {
        name: name
        for name, kind in DOWNLOAD_KINDS.items()
        if kind.ending not in (".csv", ".rle", ".run")
        and (kind.ending != ".mp4" or can_write_mp4())
    },
}


class Choice(NamedTuple("Choice", [(name, object) for name in OPTIONS])):
    @classmethod
    def named(cls, names):
        return cls(*(values[name] for values, name in zip(OPTIONS.values(), names, strict=True)))

    @property
    def rule(self):
        rule, model = self.kind.rules[self.chance is not None], self.kind.model
        if not (rule and model):
            return rule
        model = model | {"radius": 1} if self.lattice else model
        return aw.next_state(rule, self.neighbourhood or "von-neumann", **model, order=self.order)

    @property
    def neighbourhood(self):
        return self.moves if self.lattice == "offsets" else self.lattice

    @property
    def moves(self):
        if self.lattice == "offsets":
            leap = (*[1] * (self.dims - 1), 2)
            return [leap, tuple(-move for move in leap)]
        usual = {None: self.kind.moves, "moore": ALL_AROUND, "hexagonal": lambda _: HEXAGON}
        return usual[self.lattice](self.dims)

    @property
    def is_hexagonal(self):
        return self.lattice == "hexagonal" or self.kind.answer is comb

    @property
    def has_fields(self):
        return "fields" in (self.kind.model or ())

    @property
    def is_of_integers(self):
        return not self.has_fields and self.kind.answer is not lean

    @property
    def values(self):
        return (
            self.kind.params[self.params]
            if self.kind.params
            else {"parts": 4}
            if self.params
            else {}
        )

    @property
    def is_finite(self):
        return bool(self.edges) or self.kind.answer is None

    @property
    def shape(self):
        return (7, 6, 5)[-self.dims :] if self.is_finite else None


def is_expressible(choice):
    """Whether anybody could ask for it at all."""
    return (
        choice.kind.rules[choice.chance is not None]
        and (choice.dims > 2 or "slices" not in choice.picture)
        and (choice.kind.model or not choice.order)
        and not (choice.has_fields and choice.start in ("number", "sources", "grid"))
    )


def obstacle(choice):
    """Words of the error that this choice should get, if it should get one."""
    kind, view = choice.kind, choice.view
    reasons = {
        "no parameter": choice.params and not kind.params,
        "is for sharing rules": choice.background and not kind.shares,
        r"runs in \dD|dims is": choice.dims not in kind.dims
        or (choice.is_hexagonal and choice.dims != 2),
        "has its own neighbours": choice.lattice
        and not (kind.shares or kind.model)
        and choice.lattice != {life: "moore", brain: "moore", comb: "hexagonal"}.get(kind.answer),
        "needs a finite grid": not choice.edges
        and (kind.answer is fire or choice.order or not choice.is_of_integers),
        "checkerboard": kind.shares
        and ("parity" in view or view.get("show") == "turn")
        and (choice.lattice == "moore" or not all(sum(move) % 2 for move in choice.moves)),
        "Hexagons are drawn": choice.is_hexagonal and "wedge" in view,
        "A solid needs one integer": "solid" in view and not choice.is_of_integers,
        "real": kind.answer is lean and (view.get("show") == "modulo" or "scale" in view),
        "in which no cell gives": not kind.shares
        and (view.get("show") in ("gave", "turn", "odometer") or "parity" in view),
        "axes|axis|three dimensions": choice.dims < 3 and {"axes", "diagonal", "solid"} & set(view),
    }
    return "|".join(words for words, applies in reasons.items() if applies)


def covering():
    """Choices that hold every pair: in a run that works if any does, and else in one refused."""
    generator, runs, refused = random.Random(0), [], []
    lines = [list(values) for values in OPTIONS.values()]

    def pairs_in(names):
        return set(itertools.combinations(enumerate(names), 2))

    axes = itertools.combinations(enumerate(lines), 2)
    open_pairs = {((i, a), (j, b)) for (i, one), (j, other) in axes for a in one for b in other}
    for pair in sorted(
        open_pairs, key=lambda pair: (-len(lines[pair[0][0]]) * len(lines[pair[1][0]]), pair)
    ):
        if pair in open_pairs:
            fixed = dict(pair)
            tries = (
                tuple(fixed.get(axis) or generator.choice(line) for axis, line in enumerate(lines))
                for _ in range(600)
            )
            possible = (names for names in tries if is_expressible(Choice.named(names)))
            first = next(possible, None)
            working = (names for names in possible if not obstacle(Choice.named(names)))
            if found := list(itertools.islice(working, 25)):
                runs.append(max(found, key=lambda names: len(pairs_in(names) & open_pairs)))
                open_pairs -= pairs_in(runs[-1])
            elif first:
                refused.append(first)
    return runs, refused


RUNS, REFUSED = covering()


def seed_and_cells(choice):
    """What to pass as the seed, and the cells that it sets. Painting comes later."""
    dims, high = choice.dims, choice.kind.highest
    origin, right, left = ((0,) * (dims - 1) + (x,) for x in (0, 2, -1))
    if choice.start in ("number", "painted") and not choice.has_fields:
        return high, {origin: high}
    if choice.start == "sources":
        cells = {right: high, left: 1, origin: 0}
        return aw.sources(cells), cells
    if choice.start == "grid":  # lopsided, and from a run with another background
        cells = {(*origin[1:], 1): high, right: 1}
        return aw.Run("spread", aw.sources(cells), background=-3)[0], cells
    has_fields = choice.has_fields

    def scatter(rng):
        array = rng.integers(0, high + 1, (3, 2, 4)[-dims:])
        return {"state": array} if has_fields else array

    seed = scatter(np.random.default_rng(choice.chance or 0))
    array = seed["state"] if has_fields else seed
    return scatter if choice.start == "function" else seed, {
        tuple(np.subtract(at, np.array(array.shape) // 2).tolist()): int(array[at])
        for at in np.ndindex(array.shape)
    }


def open_explorer(choice):
    return aw.Explorer(
        choice.rule,
        seed_and_cells(choice)[0],
        choice.dims,
        edges=choice.edges,
        shape=choice.shape,
        background=choice.background,
        neighbourhood=None if choice.kind.model else choice.neighbourhood,
        params=choice.values,
        measures=choice.measures,
        random_seed=choice.chance or 0,
        step=STEP,
        **choice.view,
    )


def oracle_for(choice, cells):
    kind, random_seed = choice.kind, choice.chance or 0
    values = {name: value for name, value in choice.values.items() if name != "lightning"}

    def answer(value, around, luck):
        return kind.answer(value, around, lucky=luck and choice.chance is not None, **values)

    def whole(array, step):
        return choice.rule(array, np.random.default_rng(step_key(random_seed, step)), **values)

    space = choice.background, choice.edges, choice.shape, random_seed
    whole = None if kind.answer else whole
    return Oracle(answer, choice.moves, cells, *space, whole, takes_turns=bool(choice.order))


class Trial:
    """One choice in a panel, at step 2, with the oracle's grid for it."""

    def __init__(self, choice, hands, clock):
        self.choice, self.hands, self.clock = choice, hands, clock
        panel, cells = hands.panel, seed_and_cells(choice)[1]
        if choice.start == "painted":
            brushed = [(*(1,) * (choice.dims - 1), x) for x in (-1, 1)]
            panel._editor.paint(brushed, 1, is_new_stroke=True)
            clock.settle()
            cells |= dict.fromkeys(brushed, 1)
            panel.view, panel.step = choice.view, STEP
        self.oracle, self.run, self.step = oracle_for(choice, cells), panel.run, panel.step
        self.lines = self.oracle.box(7 if choice.dims < 3 else 3, choice.dims)
        self.window = tuple(slice(line.start, line.stop) for line in self.lines)
        self.due = self.oracle.array(STEP, self.lines)
        self.shown = {
            name: choice.view[name] for name in ("show", "modulus") if name in choice.view
        }

    def assert_is_the_run(self, run):
        grid = run[STEP]
        assert np.array_equal(grid.to_numpy() if run.edges else grid[self.window], self.due)
        assert grid == self.run[STEP]
        assert (run.background, run.params) == (self.choice.background, self.run.params)

    def assert_is_the_picture(self, panel):
        with closing(panel):
            self.clock.settle()
            self.assert_is_the_run(panel.run)
            assert (panel.step, panel.view) == (self.step, self.hands.panel.view)
            assert np.array_equal(Hands(panel).cell_colours(), self.hands.cell_colours())

    def download(self, kind):
        """The file, or None if the panel says why it cannot be made."""
        self.hands.downloads.clear()
        self.hands.set("File", kind)
        self.hands.press("Download")
        self.clock.settle()
        assert bool(self.hands.problem) != bool(self.hands.downloads)
        return next(iter(self.hands.downloads.values()), None)


def through_arrays(trial, _):
    trial.assert_is_the_run(trial.run)
    numbers = trial.run.stack([STEP], **trial.shown)[0, *trial.window]
    assert np.array_equal(numbers, trial.oracle.array(STEP, trial.lines, **trial.shown))
    if not trial.choice.has_fields:
        assert np.array_equal(trial.run[STEP] * 1, np.asarray(trial.run[STEP]))


def through_plots(trial, _):
    trial.clock.settle()
    assert not trial.hands.problem
    assert ('sum"' in trial.hands.part("aw-plots").value) == bool(trial.choice.measures)


def through_explanations(trial, _):
    cells = list(itertools.product(*trial.lines))
    for cell in cells[0], cells[len(cells) // 2], cells[len(cells) // 2 + 1], cells[-1]:
        told = trial.run.explain(STEP - 1, cell)
        found = [np.ravel(value)[0] for value in (told.before, told.after)]
        assert found == [trial.oracle.value(at, cell) for at in (1, 2)]
        assert str(told).startswith("Cell") and "<div" in told._repr_html_()


def through_a_saved_run(trial, folder):
    rule = None if isinstance(trial.choice.rule, str) else trial.choice.rule
    trial.run.save(folder / "saved.run")
    trial.assert_is_the_run(aw.load(folder / "saved.run", rule))
    (folder / "downloaded.run").write_bytes(trial.download("The run, to open later"))
    trial.assert_is_the_picture(aw.Explorer(aw.load(folder / "downloaded.run", rule)))


def through_python(trial, _):
    [shown] = (
        part.value for part in trial.hands.parts() if "aw-code" in str(getattr(part, "value", ""))
    )
    code = html.unescape(re.search(r"aw\.Explorer.*(?=</code>)", shown)[0])
    trial.assert_is_the_picture(
        eval(code, globals() | {"scatter": seed_and_cells(trial.choice)[0]})
    )


def through_a_link(trial, _):
    make = partial(link_query, trial.hands.panel._player.wanted, trial.step)
    if not isinstance(trial.choice.rule, str):
        with pytest.raises(aw.InputError, match="cannot hold your own rule"):
            make()
        return
    trial.assert_is_the_picture(LinkedExplorer(make()))


def through_values(trial, folder):
    choice, content = trial.choice, trial.download("Values (CSV)")
    if content is None:
        assert choice.background and not choice.is_finite
        assert "cannot say that all other cells hold" in trial.hands.problem
        return
    (folder / "values.csv").write_bytes(content)
    read = (
        partial(np.loadtxt, delimiter=",", ndmin=2) if choice.kind.answer is lean else aw.read_grid
    )
    found, grid = read(folder / "values.csv"), trial.run[trial.step]
    if choice.dims < 3:
        assert np.array_equal(found, np.atleast_2d(grid.to_numpy(**trial.shown)))
        return
    down, across = choice.view.get("axes", (0, 1))
    for (row, column), number in np.ndenumerate(found):
        cell = [choice.view.get("at", [0])[0]] * 3
        cell[down], cell[across] = row - len(found) // 2, column - found.shape[1] // 2
        cell[2] = cell[0] if "diagonal" in choice.view else cell[2]
        if trial.oracle.has(cell) and trial.step == STEP:
            assert number == trial.oracle.number(STEP, tuple(cell), **trial.shown)


def through_a_pattern(trial, folder):
    if trial.choice.kind.shares or not trial.choice.is_of_integers:
        assert "Pattern (RLE)" not in dict(trial.hands.part("File").options)
    elif (content := trial.download("Pattern (RLE)")) is None:
        assert re.search("RLE cannot", trial.hands.problem)
    else:
        path, grid = folder / "pattern.rle", trial.run[trial.step]
        path.write_bytes(content)
        if not isinstance(trial.choice.rule, str):
            assert np.array_equal(aw.read_grid(path), np.atleast_2d(grid))
            return
        assert main(["run", f"--grid={path}", "--step=1", f"--output={folder / 'next.npy'}"]) == 0
        assert np.array_equal(np.load(folder / "next.npy"), trial.run[trial.step + 1])


def through_a_picture(trial, folder):
    """The panel's file is the one that Python makes."""
    kind, grid, view = trial.choice.picture, trial.run[trial.step], trial.choice.view
    content, path = trial.download(kind), folder / f"python{DOWNLOAD_KINDS[kind].ending}"
    if "Movie" in kind:
        aw.save_movie(trial.run, path, trial.step, **view)
    elif "slices" in kind:
        aw.save_movie(grid, path, **view)
    elif "Cells only" in kind:
        aw.save_image(grid, path, cell_pixels=1, **view)
        ours, theirs = (Image.open(file).convert("RGB") for file in (io.BytesIO(content), path))
        assert ours.resize(theirs.size, Image.Resampling.NEAREST).tobytes() == theirs.tobytes()
        assert json.loads(Image.open(path).info["Description"])["step"] == trial.step
        return
    else:
        aw.save_image(grid, path, **view)
    stamps = rb"<dc:date>.*|[#\"][pm][0-9a-f]{10}|image[0-9a-f]{10}|/CreationDate.*"
    assert re.sub(stamps, b"", content) == re.sub(stamps, b"", path.read_bytes())


def through_the_command_line(trial, folder):
    choice, run = trial.choice, trial.run
    if not isinstance(choice.rule, str):
        assert main(["run", "--resume", str(folder / "saved.run")]) == 1
        return
    np.save(folder / "seed.npy", np.atleast_1d(run.seed))
    flags = {
        **({} if isinstance(run.seed, int) else {"grid": folder / "seed.npy"}),
        **({"edges": run.edges, "shape": run.shape} if run.edges else {}),
        **(
            {
                "neighbourhood": ";".join(",".join(map(str, move)) for move in choice.moves)
                if choice.lattice == "offsets"
                else choice.lattice
            }
            if choice.lattice
            else {}
        ),
        **{"dims": run.dims, "background": run.background, "random-seed": run.random_seed},
        **{"step": STEP, "cell-pixels": 1, "output": folder / "flags.png"},
        **{name: value for name, value in choice.view.items() if not isinstance(value, bool)},
    }
    words = [f"--{name}={','.join(map(str, np.ravel(value)))}" for name, value in flags.items()]
    words += [
        f"--{'' if on else 'no-'}{name}" for name, on in choice.view.items() if isinstance(on, bool)
    ]
    words += [f"--param={name}={value}" for name, value in choice.values.items()]
    assert main(["render", choice.rule, *[str(run.seed)] * isinstance(run.seed, int), *words]) == 0
    aw.save_image(run[STEP], folder / "python.png", cell_pixels=1, **choice.view)
    assert (folder / "flags.png").read_bytes() == (folder / "python.png").read_bytes()


WAYS_OUT = (
    through_arrays,
    through_plots,
    through_explanations,
    through_a_saved_run,
    through_python,
    through_a_link,
    through_values,
    through_a_pattern,
    through_a_picture,
    through_the_command_line,
)


@pytest.mark.parametrize("names", RUNS, ids=", ".join)
def test_every_way_out_agrees_with_the_oracle(names, opened, clock, tmp_path):
    choice = Choice.named(names)
    trial = Trial(choice, Hands(opened(open_explorer(choice))).unfold("Save"), clock)
    for way_out in WAYS_OUT:
        way_out(trial, tmp_path)


@pytest.mark.parametrize("names", REFUSED, ids=", ".join)
def test_a_pair_that_cannot_work_is_refused_with_its_reason(names):
    choice = Choice.named(names)
    with pytest.raises(aw.InputError, match=obstacle(choice) or "it should have worked"):
        open_explorer(choice)
