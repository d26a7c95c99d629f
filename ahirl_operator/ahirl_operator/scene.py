"""What a viewer knows of the run. RViz and the page show the same scene."""

import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ahirl_core.arrays import Floats, Point, Pose
from ahirl_core.robots import Robot
from ahirl_core.world import World
from ahirl_high_level.learned import Learned, Rule

Tick = tuple[str, int, int]  # run, episode, step

EPISODES_KEPT, STATES_KEPT = 8, 50
TRAIL_GAP, TRAIL_POINTS = 0.25, 400  # m between points, and how many
NOTE_SECONDS, NOTE_LENGTH = 6.0, 300
NO_POINTS: Floats = np.zeros((0, 2))


@dataclass(frozen=True)
class Task:
    """An episode's set-up."""

    world: World
    robot: Robot
    start: Pose
    goal: Point


@dataclass(frozen=True, eq=False)
class Request:
    """A request for a label. With `--ask route` it has the route, and the clicks that shaped it."""

    step: int
    proposal: Point
    route: Floats = field(default_factory=lambda: NO_POINTS)
    via: Floats = field(default_factory=lambda: NO_POINTS)


@dataclass(frozen=True, eq=False)
class ScoredStarts:
    """The starts that the selector weighed, as rows of x and y, and their scores."""

    candidates: Floats
    scores: Floats


@dataclass(frozen=True)
class Progress:
    """The fields of `ahirl_msgs/Status`."""

    turn: str = "starting"
    teaching: bool = True
    ask: str = ""
    verbs: tuple[str, ...] = ()
    labels: int = 0
    label_budget: int = -1
    recent_episodes: int = 0
    recent_successes: int = 0
    beta: float = 1.0
    settled: bool = False
    outcome: str = ""
    ending: str = ""
    building: str = ""
    folder: str = ""
    advice: str = ""


@dataclass(frozen=True)
class Playback:
    """The fields of `ahirl_msgs/Playback`. Times are in seconds from the bag's beginning."""

    state: str
    position: float
    duration: float
    rate: float = 1.0
    jumps: int = 0
    episodes: tuple[int, ...] = ()
    episode_times: tuple[float, ...] = ()
    label_times: tuple[float, ...] = ()
    label_kinds: tuple[str, ...] = ()


@dataclass(frozen=True)
class Note:
    """Something that the operator is told, for a few seconds."""

    text: str
    tone: str
    until: float


@dataclass(frozen=True)
class Held:
    """Where a handle is being dragged, or was dropped and awaits the policy node's answer."""

    handle: str
    point: Point
    dropped: bool = False


@dataclass(eq=False)
class EpisodeView:
    """All that was heard of one episode, in whatever order it came."""

    run: str
    number: int
    task: Task | None = None
    progress: Progress | None = None
    starts: ScoredStarts | None = None
    step: int = 0
    qpos: Floats | None = None
    states: deque[tuple[int, Floats]] = field(default_factory=lambda: deque(maxlen=STATES_KEPT))
    trail: deque[Point] = field(default_factory=lambda: deque(maxlen=TRAIL_POINTS))
    subgoal: Point | None = None
    by_operator: bool = False
    request: Request | None = None  # the open one
    closed: tuple[Request, float] | None = None  # the last that was open, and when it closed
    held: Held | None = None
    preview: Floats | None = None  # the route by way of what is held; empty if there is none
    refused: tuple[Point, float] | None = None  # a click, and until when it is marked
    came_unasked_at: float = -math.inf  # when it took the place of one that ended by itself

    def move(self, step: int, qpos: Floats, stamp: int = 0) -> None:
        """Take the robot's state, and its time in nanoseconds."""
        self.states.append((stamp, qpos))
        if step < self.step:  # a replay went back
            self.trail.clear()
        self.step, self.qpos = step, qpos
        position = qpos.item(0), qpos.item(1)
        if not self.trail or math.dist(self.trail[-1], position) >= TRAIL_GAP:
            self.trail.append(position)

    def let_go(self) -> None:
        """Stop showing a drag."""
        self.held = self.preview = None

    @property
    def latest_request(self) -> Request | None:
        """The open request, or else the last that was."""
        return self.request or (self.closed[0] if self.closed else None)

    @property
    def body(self) -> Floats | None:
        """The robot's `qpos`. Until a state of this robot comes, it stands at the start."""
        if self.task is None:
            return None
        if self.qpos is not None and len(self.qpos) == self.task.robot.nq:
            return self.qpos
        return self.task.robot.standing(self.task.start)


class Scene:
    """Shows the episode that the latest status names, so a stray message changes nothing."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.episode = EpisodeView("", -1)  # the one that is shown
        self.live = False  # as opposed to a replay
        self.playback: Playback | None = None  # of a replay that can be controlled
        self.simulated, self.paused, self.speed = False, False, 1.0
        self.missing: list[str] = []  # nodes
        self.route = NO_POINTS  # the policy's own
        self.scan = NO_POINTS  # the lidar's hits, in the robot's frame
        self.scan_stamp = 0  # that of the state which it was taken in
        self.learned = Learned()
        self.selected = ""  # the id of a rule
        self.tool = ""  # goal or start, if that is what the next click sets
        self._heard: dict[tuple[str, int], EpisodeView] = {}
        self._named = self.episode
        self._notes: deque[Note] = deque(maxlen=2)

    @property
    def progress(self) -> Progress:
        """How the run is going."""
        return self.episode.progress or Progress()

    @property
    def by_routes(self) -> bool:
        """Whether the operator is asked about whole routes."""
        return self.progress.ask == "route"

    @property
    def over(self) -> bool:
        """Whether the run takes nothing more."""
        return self.live and self.progress.turn in ("finished", "stopped")

    @property
    def noun(self) -> str:
        """What to call the robot."""
        return self.episode.task.robot.noun if self.episode.task else "the robot"

    @property
    def rule(self) -> Rule | None:
        """The rule that is selected."""
        return next((rule for rule in self.learned.rules if rule.id == self.selected), None)

    @property
    def notes(self) -> list[Note]:
        """What the operator was told of late, the newest last."""
        return [note for note in self._notes if self.clock() < note.until]

    def about(self, tick: Tick) -> EpisodeView:
        """Return the episode that a message is about."""
        if (key := tick[:2]) == (self.episode.run, self.episode.number):
            return self.episode
        if key not in self._heard:
            self._heard[key] = EpisodeView(*key)
            if len(self._heard) > EPISODES_KEPT:
                del self._heard[next(iter(self._heard))]
        return self._heard[key]

    def set_task(self, tick: Tick, task: Task) -> None:
        """Take an episode's set-up, which may be one that is known."""
        episode = self.about(tick)
        episode.task = task
        if episode is self._named or self.episode.progress is None:
            self._show(episode)

    def set_progress(self, tick: Tick, progress: Progress) -> None:
        """Take a status. Only a replay goes back to an earlier episode."""
        if self.live and tick[0] == self.episode.run and tick[1] < self.episode.number:
            return
        self._named = self.about(tick)
        self._named.progress = progress
        if self._named.task:
            self._show(self._named)

    def set_request(self, tick: Tick, request: Request | None) -> None:
        """Open a request, or with None close it."""
        episode = self.about(tick)
        if not self.live and episode is not self.episode:  # a replay went back to before it
            self.episode.request = self.episode.closed = None
        if request is None and episode.request:
            episode.closed = episode.request, self.clock()
        if request and episode.held and episode.held.dropped:
            episode.let_go()
        episode.request = request

    def set_playback(self, playback: Playback) -> None:
        """Take the player's status. What was shown before a jump is no longer true."""
        if self.playback and playback.jumps != self.playback.jumps:
            self._notes.clear()
            for episode in (self.episode, *self._heard.values()):
                episode.trail.clear()
        self.playback = playback

    def tell(self, text: str, tone: str = "plain") -> None:
        """Show the operator one line."""
        text = " ".join(text[:NOTE_LENGTH].split())
        if self._notes and self._notes[-1].text == text:
            self._notes.pop()
        self._notes.append(Note(text, tone, self.clock() + NOTE_SECONDS))

    def drop_complaints(self) -> None:
        """Take back what was said of gestures that failed, now that one has worked."""
        self._notes = deque((note for note in self._notes if note.tone != "bad"), maxlen=2)
        self.episode.refused = None

    def _show(self, episode: EpisodeView) -> None:
        if episode is not self.episode and self.progress.turn == "ended":
            episode.came_unasked_at = self.clock()
        self.episode = episode
