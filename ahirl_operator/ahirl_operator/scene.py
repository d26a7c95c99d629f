"""What a viewer knows of the run. RViz and the page show the same scene."""

import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from ahirl_core.arrays import Floats, Point, Pose
from ahirl_core.world import World

Tick = tuple[str, int, int]  # run, episode, step

EPISODES_KEPT = 8
TRAIL_GAP, TRAIL_POINTS = 0.25, 400  # m between points, and how many
NOTE_SECONDS, NOTE_LENGTH = 6.0, 200


@dataclass(frozen=True)
class Task:
    """An episode's set-up."""

    world: World
    start: Pose
    goal: Point


@dataclass(frozen=True)
class Request:
    """A request for a label."""

    step: int
    proposal: Point


@dataclass(frozen=True, eq=False)
class Choice:
    """The starts that the selector weighed, as rows of x and y, and their scores."""

    candidates: Floats
    scores: Floats


@dataclass(frozen=True)
class Progress:
    """The fields of `ahirl_msgs/Status`."""

    turn: str = "starting"
    teaching: bool = True
    labels: int = 0
    label_budget: int = -1
    recent_episodes: int = 0
    recent_successes: int = 0
    beta: float = 1.0
    settled: bool = False


@dataclass(frozen=True)
class Note:
    """Something that the operator is told, for a few seconds."""

    text: str
    refused: bool
    point: Point | None  # where the refused click was
    until: float


@dataclass(eq=False)
class EpisodeRecord:
    """All that was heard of one episode, in whatever order it came."""

    run: str
    number: int
    task: Task | None = None
    progress: Progress | None = None
    choice: Choice | None = None
    step: int = 0
    qpos: Floats | None = None
    trail: deque[Point] = field(default_factory=lambda: deque(maxlen=TRAIL_POINTS))
    subgoal: Point | None = None
    by_operator: bool = False
    request: Request | None = None  # the open one
    closed: tuple[Request, float] | None = None  # the last that was open, and when it closed

    def move(self, step: int, qpos: Floats) -> None:
        """Take the ant's state."""
        if step < self.step:  # a replay went back
            self.trail.clear()
        self.step, self.qpos = step, qpos
        position = qpos.item(0), qpos.item(1)
        if not self.trail or math.dist(self.trail[-1], position) >= TRAIL_GAP:
            self.trail.append(position)


class Scene:
    """Shows the episode that the latest status names, so a stray message changes nothing."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.episode = EpisodeRecord("", -1)  # the one that is shown
        self.paused, self.speed = False, 1.0
        self.live = False  # as opposed to a replay
        self.missing: list[str] = []  # nodes
        self._heard: dict[tuple[str, int], EpisodeRecord] = {}
        self._named = self.episode
        self._notes: deque[Note] = deque(maxlen=2)

    @property
    def progress(self) -> Progress:
        """How the run is going."""
        return self.episode.progress or Progress()

    @property
    def notes(self) -> list[Note]:
        """What the operator was told of late."""
        return [note for note in self._notes if self.clock() < note.until]

    def about(self, tick: Tick) -> EpisodeRecord:
        """Return the episode that a message is about."""
        if (key := tick[:2]) == (self.episode.run, self.episode.number):
            return self.episode
        if key not in self._heard:
            self._heard[key] = EpisodeRecord(*key)
            if len(self._heard) > EPISODES_KEPT:
                del self._heard[next(iter(self._heard))]
        return self._heard[key]

    def set_task(self, tick: Tick, task: Task) -> None:
        """Take an episode's set-up, which may be one that is known."""
        episode = self.about(tick)
        episode.task = task
        if episode is self._named or self.episode.progress is None:
            self.episode = episode

    def set_progress(self, tick: Tick, progress: Progress) -> None:
        """Take a status. Only a replay goes back to an earlier episode."""
        if self.live and tick[0] == self.episode.run and tick[1] < self.episode.number:
            return
        self._named = self.about(tick)
        self._named.progress = progress
        if self._named.task:
            self.episode = self._named

    def set_request(self, tick: Tick, proposal: Point | None) -> None:
        """Open a request, or with no proposal close it."""
        episode = self.about(tick)
        if proposal is None and episode.request:
            episode.closed = episode.request, self.clock()
        episode.request = None if proposal is None else Request(tick[2], proposal)

    def tell(self, text: str, *, refused: bool = False, point: Point | None = None) -> None:
        """Show the operator one line."""
        text = " ".join(text[:NOTE_LENGTH].split())
        if self._notes and self._notes[-1].text == text:
            self._notes.pop()
        self._notes.append(Note(text, refused, point, self.clock() + NOTE_SECONDS))
