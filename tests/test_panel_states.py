"""After any sequence of actions, the panel agrees with a fresh run."""

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

import aether_widgets as aw
from aether_widgets._engine.quantities import QUANTITIES
from aether_widgets._panel.model.driver import DRIVER
from tests.clock import Clock
from tests.panels import Hands

BUTTONS = [
    "First step",
    "One step back",
    "One step forward",
    "aw-play",
    "Play backward",
    "Jump to the end",
    "Cancel",
]


class Classroom(RuleBasedStateMachine):
    """Actions do not wait for each other, so they land during play and during seeks."""

    def __init__(self):
        super().__init__()
        self.real_scheduler, self.clock = DRIVER.scheduler, Clock()
        DRIVER.scheduler = self.clock
        self.explorer = aw.Explorer()
        self.hands = Hands(self.explorer).unfold("Start", "View")
        self.hands.set("Side", "5")

    def teardown(self):
        try:
            self.pause_and_compare()
        finally:
            self.explorer.close()
            DRIVER.scheduler = self.real_scheduler

    @rule(seconds=st.sampled_from([0.01, 0.1, 0.6]))
    def wait(self, seconds):
        self.clock.advance(seconds)

    @rule(name=st.sampled_from(BUTTONS))
    def press(self, name):
        self.hands.press(name)

    @rule(step=st.integers(0, 120), how=st.sampled_from(["slider", "box", "trait"]))
    def move(self, step, how):
        if how == "trait":
            self.explorer.step = step
        elif how == "box":
            self.hands.set("Step", str(step))
        else:
            self.hands.set("aw-slider", step)

    @rule(text=st.sampled_from(["0", "1", "32", "101", "-20", "2,000", "abc", "-7"]))
    def type_seed(self, text):
        self.hands.set("Seed", text)

    @rule(name=st.sampled_from(["aether", "spread", "sandpile", "life", "rule30"]))
    def choose_rule(self, name):
        self.hands.set("Rule", name)

    @rule(dims=st.integers(1, 4))
    def choose_dims(self, dims):
        self.hands.set("Space", dims)

    @rule(edges=st.sampled_from([None, "wrap", "wall"]))
    def choose_edges(self, edges):
        self.hands.set("Edges", edges)

    @rule(name=st.sampled_from(["Random region", "Undo"]))
    def change_start(self, name):
        self.hands.press(name)

    @rule(
        show=st.sampled_from(list(QUANTITIES)),
        parity=st.sampled_from([None, "odd"]),
        wedge=st.booleans(),
    )
    def choose_view(self, show, parity, wedge):
        self.hands.set("Show", show)
        self.hands.set("Parity", parity)
        self.hands.set("One wedge", wedge)

    @rule(offset=st.integers(-2, 2), diagonal=st.booleans())
    def move_slice(self, offset, diagonal):
        if self.hands.can_see("Cut"):
            self.hands.set("c" if self.hands.can_see("c") else "x3", offset)
            self.hands.part("Cut").index = int(diagonal)

    @rule(speed=st.sampled_from([60, 600]))
    def choose_speed(self, speed):
        self.hands.set("Speed", speed)

    @rule(key=st.sampled_from(["ArrowUp", "ArrowLeft", "Enter", "Escape", "+", "-", "0", " "]))
    def press_key(self, key):
        self.hands.send("key", key=key)

    @rule(
        kind=st.sampled_from(["hover", "click", "paint"]),
        place=st.tuples(*[st.integers(-1, 12)] * 2),
    )
    def point(self, kind, place):
        self.hands.set("Mouse", "paint" if kind == "paint" else None)
        self.hands.point_at(*place)
        if kind != "hover":
            getattr(self.hands, kind)(*place)

    @rule()
    def pause_and_compare(self):
        explorer, hands = self.explorer, self.hands
        explorer.playing = False
        self.clock.settle()
        run = explorer.run
        fresh = aw.Run(explorer.rule, explorer.seed, run.dims, edges=run.edges, shape=run.shape)
        hands.assert_shows(fresh[explorer.step])
        assert (hands.part("Rule").value, hands.part("Space").value) == (run.rule, run.dims)
        assert "Unexpected" not in hands.problem


# Shrinking a failure would take many minutes.
Classroom.TestCase.settings = settings(
    max_examples=60, stateful_step_count=25, phases=[Phase.generate]
)
TestClassroom = Classroom.TestCase


@pytest.mark.parametrize(
    ("arguments", "view", "remark"),
    [
        (("aether", 101), {}, ""),
        (("aether", 0), {}, "Every cell holds 0."),
        (("epidemic", [[2, 2]]), {"edges": "wrap"}, "Every cell is recovered."),
        (("aether", 101), {"show": "change"}, "Step 0 has no step before it"),
        (("aether", 101), {"show": "modulo", "modulus": 101}, "0 for every cell here."),
        (("aether", 101), {"span": 3, "center": (9, 9)}, "This zoom, slice or parity leaves out"),
        (("aether", 101, 3), {"at": (4,)}, "This zoom, slice or parity leaves out"),
        (("aether", [[5]]), {"edges": "wall", "span": 3, "center": (9, 9)}, "beyond the edge"),
        (("aether", 101, 3), {"solid": True, "level": 500}, "by 500 or more."),
        (("aether", 101), {"limits": (200, 300)}, "beyond the locked colours"),
    ],
)
def test_a_flat_picture_says_why(opened, arguments, view, remark):
    found = Hands(opened(aw.Explorer(*arguments, **view))).frame["remark"]
    assert remark in found and bool(remark) == bool(found)


def test_a_models_states_are_listed_once_with_their_colours(opened):
    hands = Hands(opened(aw.Explorer("forest-fire")))
    assert (len(hands.frame["tiles"]), hands.words().count("burning")) == (1, 1)
    assert "burning" not in hands.frame["marks"]
    assert 'background: #ffb000"></span>burning' in hands.part("aw-status").value
    hands.panel.view = {"cmap": "gray"}  # whose colours are not those of the line
    assert "burning" in hands.frame["marks"]


def test_a_solid_stands_out_from_a_dark_page(opened, clock):
    hands = Hands(opened(aw.Explorer("aether", 999, 3, step=9, solid=True)))
    hands.send("surface", width=500, height=500, density=1, dark=True)
    clock.settle()
    assert hands.cell_colours()[0, 0].min() > 100
