"""The panel's model by itself, on a clock that the test controls."""

import pytest

import aether_widgets as aw
from aether_widgets._base.work import Progress
from aether_widgets._panel.model.driver import Driver, Job
from aether_widgets._panel.model.player import Direction, Player
from aether_widgets._panel.model.requests import Request, Target
from aether_widgets._pictures.frames import FrameSize
from aether_widgets._pictures.view import View
from tests.clock import Clock


@pytest.fixture
def clock():
    return Clock()


def conveyor(value, neighbours):
    """No path can follow `isinstance`, so its steps take many slices."""
    return [0, 0, 0, value * isinstance(value, int)]


def player_of(clock, rule="aether", seed=101, step=0, **options):
    """With `steps`, which lists each step as it is shown."""
    player = Player(
        Request((aw.Run(rule, seed, **options)._timeline,), View(), step), Driver(clock)
    )
    player.steps = [step]
    player.subscribe(lambda: player.step == player.steps[-1] or player.steps.append(player.step))
    return player


def timeline_of(player):
    return player.shown.request.timelines[0]


def test_jobs_take_turns_and_a_cancelled_one_is_closed(clock):
    driver, turns, closed = Driver(clock), [], []

    def endless(name):
        try:
            while True:
                turns.append(name)
                yield Progress(name, len(turns), None)
        finally:
            closed.append(name)

    first, second = (Job(endless(name), print, print, lambda: None) for name in "ab")
    driver.start(first)
    driver.start(second)
    assert (turns, first.progress) == ([], None)
    clock.advance(0.5)
    assert "ab" in "".join(turns) and "ba" in "".join(turns)
    assert (first.progress.label, second.progress.label) == ("a", "b")
    driver.cancel(first)
    turns.clear()
    clock.advance(0.1)
    driver.cancel(second)
    assert (set(turns), closed, clock.waiting) == ({"b"}, ["a", "b"], [])


def test_a_quick_request_is_met_at_once_and_a_slow_one_in_slices(clock):
    player = player_of(clock, conveyor, 5)
    player.go(3)
    assert (player.step, clock.waiting) == (3, [])
    player.go(400)
    assert (player.step, player.wanted.step, player.progress) == (3, 400, None)
    clock.until(lambda: player.progress)
    assert 3 < player.progress.done < player.progress.total == 400
    clock.settle()
    assert (player.step, player.progress) == (400, None)


def test_a_long_jump_shows_the_run_on_its_way(clock):
    player = player_of(clock, conveyor, 5)
    player.go(2000)
    clock.until(lambda: player.step > 0)
    assert (player.wanted.step, player.progress.total) == (2000, 2000)
    assert player.shown.scenes[0].cells.value((0, player.step)) == 5
    clock.settle()
    assert len(player.steps) > 3
    assert player.steps == sorted(player.steps)


def test_a_jump_made_by_a_program_shows_only_its_end(clock):
    player = player_of(clock, conveyor, 5)
    player.show_now(step=400)
    clock.settle()
    assert player.steps == [0, 400]


def test_stop_drops_a_seek_and_keeps_what_it_computed(clock):
    player = player_of(clock, conveyor, 5, step=2)
    player.go(Target.END)
    clock.advance(1)
    on_screen = player.step
    player.stop()
    assert (player.step, player.wanted.step, clock.waiting) == (on_screen, on_screen, [])
    assert timeline_of(player).reached > on_screen > 100


def test_moves_add_up_while_a_seek_is_under_way(clock):
    player = player_of(clock, conveyor, 5)
    player.go(400)
    player.move(1)
    player.move(1)
    clock.settle()
    assert player.step == 402


def test_play_keeps_to_its_speed(clock):
    player = player_of(clock, seed=10**6)
    player.set_speed(5)
    player.play()
    clock.advance(2.1)
    assert player.steps == list(range(11))
    player.stop()
    assert (player.direction, clock.waiting) == (None, [])


@pytest.mark.parametrize(
    ("start", "direction", "steps"),
    [
        (30, Direction.FORWARD, [30, 35]),
        (35, Direction.FORWARD, [35, 0, 10, 20, 30, 35]),
        (0, Direction.BACKWARD, [0, 35, 25, 15, 5, 0]),
    ],
)
def test_play_stops_at_an_end_and_starts_over_from_there(clock, start, direction, steps):
    player = player_of(clock, seed=1000, step=start)
    player.set_speed(600)
    player.play(direction)
    clock.settle()
    assert (player.steps, player.is_playing) == (steps, False)


def test_play_stays_three_frames_ahead_of_the_browser(clock):
    player = player_of(clock, seed=10**6)
    player.greet()
    player.play()
    for expected in (3, 6):
        clock.advance(2)
        assert player.step == expected
        player.acknowledge(player.pages.frames_sent)


def test_show_now_does_not_wait_for_an_endless_seek_and_raises_its_own_errors(clock):
    player = player_of(clock, conveyor, 5, memory_limit=10**6)
    player.go(Target.END)
    player.show_now(cell=(0, 0))
    assert (player.step, player.shown.explanations[0].before) == (0, 5)
    with pytest.raises(aw.MemoryLimitError):
        player.show_now(view=View(span=3001))
    assert (player.wanted.view, clock.waiting) == (View(), [])


def test_a_run_that_hits_its_limit_is_shown_as_far_as_it_got(clock):
    player = player_of(clock, seed=-(10**6), dims=5, memory_limit=5_000_000)
    player.go(Target.END)
    clock.settle()
    assert player.step == timeline_of(player).reached > 0
    player.resize(FrameSize(300))
    clock.settle()
    assert "memory limit" in player.problem
    player.go(0)
    assert player.problem == ""


@pytest.mark.parametrize(("says_goodbye", "seconds"), [(True, 2), (False, 20)])
def test_work_that_nobody_can_see_stops_and_frees_its_memory(clock, says_goodbye, seconds):
    player = player_of(clock, conveyor, 5)
    player.greet()
    player.greet()  # after a reload, which sends no goodbye
    player.go(Target.END)
    clock.advance(1)
    assert timeline_of(player).kept_bytes > 0
    if says_goodbye:
        player.pages.say_goodbye()
    clock.advance(seconds)
    assert (clock.waiting, timeline_of(player).kept_bytes) == ([], 0)


def test_work_goes_on_while_any_view_answers_and_an_idle_panel_calls_nobody(clock):
    player = player_of(clock, seed=10**6)
    player.pages.call_roll = player.pages.hear
    player.greet()
    player.play()
    player.pages.say_goodbye()
    clock.advance(60)
    assert player.is_playing
    player.stop()
    clock.settle()
    assert timeline_of(player).kept_bytes > 0


def test_a_closed_player_refuses_and_leaves_a_borrowed_run_whole(clock):
    timeline = aw.Run("aether", 1000)._timeline
    player = Player(Request((timeline,), View(), 20), Driver(clock), borrowed=(timeline,))
    player.play()
    player.close()
    assert clock.waiting == []
    assert timeline.kept_bytes > 0
    with pytest.raises(aw.InputError, match="closed"):
        player.go(1)


def test_play_with_slow_frames_does_not_starve_other_work(clock):
    playing = player_of(clock, seed=10**9)
    seeking = Player(Request((aw.Run(conveyor, 5)._timeline,), View()), playing.driver)
    playing.subscribe(lambda: setattr(clock, "time", clock.time + 0.05))
    playing.set_speed(60)
    playing.play()
    seeking.go(300)
    clock.until(lambda: seeking.step == 300 or playing.step > 1000)
    assert 0 < playing.step < 1000
