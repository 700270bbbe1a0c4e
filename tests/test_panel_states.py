"""After any sequence of actions, the panel agrees with a fresh run."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

import aether_widgets as aw
from aether_widgets._drawing.quantities import QUANTITIES
from tests.panels import assert_shows, section, send, settle


class Classroom(RuleBasedStateMachine):
    """Actions do not wait for each other, so they land during play and during seeks."""

    def __init__(self):
        super().__init__()
        self.explorer = aw.Explorer()
        self.controls = self.explorer._transport
        self.start, self.view = section(self.explorer, "Start"), section(self.explorer, "View")
        self.start.side.value = "5"

    def teardown(self):
        try:
            self.pause_and_compare()
        finally:
            self.explorer.close()

    @rule(name=st.sampled_from(["first", "back", "forward", "play", "reverse", "end", "cancel"]))
    def press(self, name):
        getattr(self.controls, name).click()

    @rule(step=st.integers(0, 120), how=st.sampled_from(["slider", "box", "trait"]))
    def move(self, step, how):
        if how == "trait":
            self.explorer.step = step
        elif how == "box":
            self.controls.typed_step.value = str(step)
        else:
            self.controls.slider.value = step

    @rule(text=st.sampled_from(["0", "32", "101", "-20", "2,000", "abc", "-7"]))
    def type_seed(self, text):
        self.explorer._choice.seed.value = text

    @rule(name=st.sampled_from(["aether", "spread", "sandpile"]))
    def choose_rule(self, name):
        self.explorer._choice.rule.value = name

    @rule(dims=st.integers(1, 4))
    def choose_dims(self, dims):
        self.start.dims.value = dims

    @rule(edges=st.sampled_from([None, "wrap", "wall"]))
    def choose_edges(self, edges):
        self.start.edges.value = edges

    @rule(name=st.sampled_from(["random", "undo"]))
    def change_start(self, name):
        getattr(self.start, name).click()

    @rule(
        show=st.sampled_from(list(QUANTITIES)),
        parity=st.sampled_from([None, "odd"]),
        wedge=st.booleans(),
    )
    def choose_view(self, show, parity, wedge):
        self.view.controls["show"].value = show
        self.view.controls["parity"].value = parity
        self.view.wedge.value = wedge

    @rule(offset=st.integers(-2, 2), diagonal=st.booleans())
    def move_slice(self, offset, diagonal):
        slices = self.explorer._slices
        if slices.box.layout.display != "none":
            slices.offsets[0].value, slices.diagonal.index = offset, int(diagonal)

    @rule(speed=st.sampled_from([60, 600]))
    def choose_speed(self, speed):
        self.controls.speed.value = speed

    @rule(key=st.sampled_from(["ArrowUp", "ArrowLeft", "Enter", "Escape", "+", "-", "0", " "]))
    def press_key(self, key):
        send(self.explorer, type="key", key=key)

    @rule(
        kind=st.sampled_from(["hover", "click", "paint"]),
        place=st.tuples(*[st.integers(-1, 12)] * 2),
    )
    def point(self, kind, place):
        self.start.tool.value = "paint" if kind == "paint" else None
        send(self.explorer, type=kind, place=list(place), places=[place], first=True)

    @rule()
    def pause_and_compare(self):
        explorer = self.explorer
        explorer.playing = False
        settle(explorer)
        run = explorer.run
        fresh = aw.Run(explorer.rule, explorer.seed, run.dims, edges=run.edges, shape=run.shape)
        assert_shows(explorer, fresh[explorer.step])
        assert (explorer._choice.rule.value, self.start.dims.value) == (run.rule, run.dims)
        assert "Unexpected" not in self.controls.problem.value


Classroom.TestCase.settings = settings(max_examples=30, stateful_step_count=25)
TestClassroom = Classroom.TestCase
