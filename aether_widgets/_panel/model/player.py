"""The state of a panel. Everything that changes it is a method in this file.

`wanted` is the latest request, and `shown` the response that is on screen. While they differ, one
job is preparing the next response; a new request drops that job and starts another. Each job gets
its first slice at once, so a quick request has been met by the time `ask` returns. While a long
jump is computed, a second job now and then shows how far the run has come.

Nothing else keeps a step. Downloads, links, the line of Python and the parameters' sliders all read
`wanted`, so they agree with what was asked for even while it is still being computed.

Play is a chain of requests. The next is made when the last has been shown, its time has come, and
the browser has room for another frame.

After every change the listeners are called. They read the state, and may make requests in turn.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import IntEnum
from typing import Any, Protocol

from aether_widgets._base.errors import (
    AetherError,
    InputError,
    Interrupted,
    MemoryLimitError,
    RuleError,
    Setting,
    StepLimitError,
    as_argument,
    worded,
)
from aether_widgets._base.work import Progress, finish
from aether_widgets._engine.history.timeline import Timeline
from aether_widgets._guards import OutOfTime
from aether_widgets._panel.model.browser_pages import BrowserPages
from aether_widgets._panel.model.driver import Alarm, Driver, Job
from aether_widgets._panel.model.requests import (
    SCOUTED_STEPS,
    Request,
    Response,
    Target,
    glimpse,
    last_step,
    respond,
    view_for,
)
from aether_widgets._pictures.frames import FrameSize
from aether_widgets._pictures.labels import round_number_above

FRAME_RATE = 60
SPEEDS = (1, 2, 5, 10, 20, *(FRAME_RATE * stride for stride in (1, 2, 10, 50, 200, 1000)))
_SHORT_RUN_STEPS = 20
_LEAST_SLIDER_STEPS = 50
_WORK_BETWEEN_GLIMPSES = 4  # times as long as the last one took
_LONGEST_FIRST_WAIT = 0.25  # so that even slow play answers its button promptly


class Direction(IntEnum):
    """Which way play goes."""

    BACKWARD = -1
    FORWARD = 1


class SideWork(Protocol):
    """Work beside the picture, such as a download, which must end when the panel does."""

    @property
    def is_busy(self) -> bool: ...

    def cancel(self) -> None: ...


class Player:
    """Shows the steps of one or more runs. `borrowed` timelines are a user's, and stay whole."""

    def __init__(
        self, request: Request, driver: Driver, borrowed: tuple[Timeline, ...] = ()
    ) -> None:
        self.driver = driver
        self.pages = BrowserPages(driver, self._give_up)
        self._borrowed = borrowed
        self._shown = finish(respond(request, None, driver.scheduler.now))
        self._wanted = self._shown.request
        self._furthest = self._shown.step
        self._problem = self._shown.warning
        self._job: Job | None = None
        self._glimpse: Job | None = None
        self._glimpse_due = 0.0
        self._direction: Direction | None = None
        self._chosen_speed: int | None = None
        self._frame_due = 0.0
        self._next_frame = Alarm(driver, self._play_on)
        self._listeners: list[Callable[[], None]] = []
        self._side_work: list[SideWork] = []
        self._is_closed = False

    # What can be read

    @property
    def wanted(self) -> Request:
        return self._wanted

    @property
    def shown(self) -> Response:
        return self._shown

    @property
    def step(self) -> int:
        return self._shown.step

    @property
    def heading_for(self) -> int:
        """The step that is wanted. On the way to an end that is not known yet, the one shown."""
        return self._wanted.step if isinstance(self._wanted.step, int) else self.step

    @property
    def is_waiting(self) -> bool:
        """Whether a request that was made by hand has not been met yet."""
        return self._job is not None and not self.is_playing

    @property
    def direction(self) -> Direction | None:
        """None while paused."""
        return self._direction

    @property
    def is_playing(self) -> bool:
        return self._direction is not None

    @property
    def problem(self) -> str:
        """What went wrong with the last thing asked for."""
        return self._problem

    @property
    def progress(self) -> Progress | None:
        """Of the next picture, if that is slow."""
        return self._job.progress if self._job else None

    @property
    def furthest(self) -> int:
        """The latest step that has been shown."""
        return self._furthest

    @property
    def last(self) -> int | None:
        return last_step(self._shown.request.timelines)

    @property
    def horizon(self) -> int:
        """Where the slider ends: at the last step, or else at a round number not yet reached."""
        if self.last is not None:
            return self.last
        reached = min(timeline.reached for timeline in self._shown.request.timelines)
        computed = reached if reached > SCOUTED_STEPS else 0  # scouting is nobody's choice
        return round_number_above(max(self._furthest, computed, _LEAST_SLIDER_STEPS))

    @property
    def speed(self) -> int:
        """Steps a second."""
        is_short = self.last is not None and self.last <= _SHORT_RUN_STEPS
        return self._chosen_speed or (
            2 if is_short else self._shown.request.timelines[0].setup.rule.usual_speed
        )

    # Requests

    def ask(self, **changes: Any) -> None:
        """Changes fields of the request. A failure becomes the `problem`."""
        self._problem = ""
        self._pursue(self._wanted.changed(**changes))

    def show_now(self, **changes: Any) -> None:
        """Like `ask`, but the request has been met when this returns, or its error is raised."""
        # A seek that may never end is dropped, or this would have to wait for it.
        is_same_run = self._wanted.timelines == self._shown.request.timelines
        request = replace(self._wanted, step=self.step if is_same_run else 0).changed(**changes)
        errors: list[BaseException] = []
        self._problem = ""
        try:
            job = self._pursue(request, errors.append)
            while self.driver.is_running(job):
                self.driver.run_slice(job)
        except KeyboardInterrupt:
            self.stop()
            raise
        if errors:
            raise errors[0]

    def go(self, step: int | Target, **changes: Any) -> None:
        """A move made by hand, which ends play."""
        self._direction = None
        self.ask(step=step, **changes)

    def move(self, steps: int) -> None:
        self.go(max(0, self.heading_for + steps))

    def change_view(self, **changes: Any) -> None:
        self.ask(view=view_for(self._wanted.timelines, self._wanted.view.options() | changes))

    def resize(self, size: FrameSize) -> None:
        """The window changed, which is no reason to forget a problem."""
        if size != self._wanted.size:
            self._pursue(replace(self._wanted, size=size))

    # Play

    def play(self, direction: Direction = Direction.FORWARD) -> None:
        """From the end that it would stop at, it starts again at the other."""
        if self._is_closed:
            return
        self._direction, self._problem = direction, ""
        self._frame_due = self._now() + min(1 / self.speed, _LONGEST_FIRST_WAIT)
        if self._job is None and self._has_arrived():
            self.ask(step=0 if direction is Direction.FORWARD else self.last or self._furthest)
        else:
            self.announce()

    def toggle(self, direction: Direction) -> None:
        if self._direction is direction:
            self.stop()
        else:
            self.play(direction)

    def stop(self) -> None:
        """Ends play, and drops any request that has not been met."""
        self._drop_job()
        self._wanted, self._direction = self._shown.request, None
        self.announce()

    def set_speed(self, speed: int) -> None:
        self._chosen_speed, self._frame_due = speed, 0.0
        self.announce()

    def acknowledge(self, frame: int) -> None:
        """The browser has shown this frame."""
        self.pages.acknowledge(frame)
        self._play_on()

    def greet(self) -> None:
        """A browser has begun to show the panel."""
        self.pages.greet()
        self.announce()

    # Listeners, errors and the end

    def subscribe(self, listener: Callable[[], None]) -> None:
        self._listeners.append(listener)

    def attach(self, work: SideWork) -> None:
        self._side_work.append(work)

    def announce(self) -> None:
        """Calls the listeners. If one of them fails, they are called again to show that."""
        for _ in range(2):
            problem = self._problem
            for listener in list(self._listeners):
                try:
                    listener()
                except Exception as error:
                    self._problem = message_of(error)
            if self._problem == problem:
                break
        is_busy = self.is_playing or self._job or any(work.is_busy for work in self._side_work)
        self.pages.set_busy(bool(is_busy))
        self._plan_next_frame()

    def complain(self, error: BaseException) -> None:
        self._problem = message_of(error)
        self.announce()

    def dismiss_problem(self) -> None:
        if self._problem != self._shown.warning:
            self._problem = self._shown.warning
            self.announce()

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.complain(error)

    def close(self) -> None:
        self._give_up()
        self._is_closed = True
        self._listeners.clear()
        self.pages.dismiss()

    # Transitions

    def _pursue(
        self, request: Request, on_error: Callable[[BaseException], None] | None = None
    ) -> Job:
        def fail(error: BaseException) -> None:
            if on_error:
                on_error(error)
            # A program that assigns a bad value gets the error, and keeps the run that it had.
            is_refused = on_error and request.timelines != self._shown.request.timelines
            self._fail(error, self._shown.request if is_refused else request)

        self._require_open()
        self._drop_job()
        work = respond(request, self._shown, self._now)
        self._wanted, self._job = request, Job(work, self._show, fail, self._report)
        job = self._job
        self.driver.start(job)
        self.driver.run_slice(job)
        if job is self._job and not self.is_playing:
            self.announce()  # the controls show what is wanted until it arrives
        return job

    def _report(self) -> None:
        def show(response: Response) -> None:
            self._glimpse_due = self._now() + (self._now() - began) * _WORK_BETWEEN_GLIMPSES
            self._put_on_screen(response)
            self.pages.count_frame(is_paced=False)
            self.announce()

        wanted, began = self._wanted, self._now()
        reached = min(timeline.reached for timeline in wanted.timelines)
        is_on_the_way = not isinstance(wanted.step, int) or reached < wanted.step
        is_news = wanted.timelines != self._shown.request.timelines or reached > self.step
        is_due = began >= self._glimpse_due and not self.driver.is_running(self._glimpse)
        if is_on_the_way and is_news and is_due and not self.is_playing:
            # If it fails, the job itself will meet the same fault, and report it.
            work = glimpse(wanted, reached, self._shown)
            self._glimpse = Job(work, show, lambda error: None, lambda: None)
            self.driver.start(self._glimpse)
        self.announce()

    def _put_on_screen(self, response: Response) -> None:
        is_same_run = response.request.timelines == self._shown.request.timelines
        self._shown = response
        self._furthest = max(self.step, self._furthest if is_same_run else 0)

    def _show(self, response: Response) -> None:
        self._drop_job()
        self._put_on_screen(response)
        self._wanted = response.request
        self._problem = response.warning or self._problem
        if self._has_arrived():
            self._direction = None
        self.pages.count_frame(is_paced=self.is_playing)
        self.announce()

    def _fail(self, error: BaseException, request: Request) -> None:
        """Goes as far as the run got, if it was stopped on the way, and else stays where it is."""
        self._drop_job()
        self._wanted, self._direction = self._shown.request, None
        self._problem = message_of(error)
        reached = min(timeline.reached for timeline in request.timelines)
        fell_short = not isinstance(request.step, int) or reached < request.step
        if isinstance(error, MemoryLimitError | RuleError | StepLimitError) and fell_short:
            self._pursue(replace(request, step=reached))
        else:
            self.announce()

    def _may_play_on(self) -> bool:
        return self.is_playing and self._job is None and self.pages.has_room

    def _plan_next_frame(self) -> None:
        if self._may_play_on():
            self._next_frame.set(max(0, self._frame_due - self._now()))
        else:
            self._next_frame.clear()

    def _play_on(self) -> None:
        if self._direction and self._may_play_on() and self._now() >= self._frame_due:
            self._frame_due = self._now() + 1 / min(self.speed, FRAME_RATE)
            stride = max(1, self.speed // FRAME_RATE) * self._direction
            self._pursue(self._wanted.changed(step=max(0, self.step + stride)))
        else:
            self._plan_next_frame()

    def _has_arrived(self) -> bool:
        return self.step == (0 if self._direction is Direction.BACKWARD else self.last)

    def _give_up(self) -> None:
        """Nobody is looking, so all work ends, and the steps that can be computed again go."""
        for work in self._side_work:
            work.cancel()
        self.stop()
        for timeline in self._shown.request.timelines:
            if timeline not in self._borrowed:
                timeline.release()

    def _drop_job(self) -> None:
        self.driver.cancel(self._job)
        self.driver.cancel(self._glimpse)
        self._job = self._glimpse = None

    def _require_open(self) -> None:
        if self._is_closed:
            raise InputError("This panel is closed.")

    def _now(self) -> float:
        return self.driver.scheduler.now()


def message_of(error: BaseException) -> str:
    """For the person at a panel."""
    if isinstance(error, AetherError):
        return worded(error, _as_control, verb="Try")
    if isinstance(error, OutOfTime | Interrupted):
        return str(error)
    logging.getLogger("aether_widgets").error("Unexpected error in the panel", exc_info=error)
    return f"Unexpected error: {type(error).__name__}: {error}"


def _as_control(setting: Setting) -> str | None:
    if setting.name == "edges":
        return f"{str(setting.value).capitalize()} in the Edges menu, under Start"
    if setting.name == "memory_limit":
        return f"{as_argument(setting)} in the Python that makes the run"
    return None
