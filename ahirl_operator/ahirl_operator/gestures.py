"""The rules that turn gestures into labels and commands, for RViz and the page alike."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from ahirl_core.arrays import Point, Pose
from ahirl_core.robots import heading
from ahirl_high_level.labels import Kind
from ahirl_operator.scene import Request, Scene, Tick

DOUBLE_CLICK = 0.5  # s from a release to the next press
SAME_SPOT = 0.3  # m
UNMOVED = 0.01  # m: the pointer has stayed on its pixel
NUDGE = 0.05  # m by which the proposal may move and still count as accepted
REACTION = 0.3  # s after a request closes in which a press was still meant for it
LONGEST_DRAG = 20.0  # s, after which a viewer is taken to have gone with its button down


@dataclass(frozen=True)
class Click:
    """A label to be."""

    tick: Tick
    kind: Kind
    point: Point


@dataclass(frozen=True)
class Command:
    """A verb of `ahirl_msgs/Command`."""

    tick: Tick
    verb: str
    pose: Pose = (0.0, 0.0, 0.0)


@dataclass(frozen=True)
class _Press:
    tick: Tick
    request: Request | None
    point: Point | None
    time: float
    on_proposal: bool


class Gestures:
    """A gesture is about the moment of its press, and the policy node refuses it if that is past.

    A `hand` is one client's mouse. Whatever is ignored here, the operator is told.
    """

    lag = 0.0  # s by which the viewer may report the second click of a double click late

    def __init__(self, scene: Scene, send: Callable[[Click | Command], None]) -> None:
        self._scene, self._send = scene, send
        self._presses: dict[Hashable, _Press] = {}
        self._last: tuple[Point | str, float] | None = None  # the spot or button, and when

    @property
    def dragging(self) -> bool:
        """Whether someone holds the proposal."""
        since = self._scene.clock() - LONGEST_DRAG
        return any(press.on_proposal and press.time > since for press in self._presses.values())

    def press(self, hand: Hashable, point: Point | None, *, on_proposal: bool = False) -> None:
        """Begin a gesture. With no point, the viewer itself tells clicks from camera drags."""
        self._presses[hand] = self._moment(point, on_proposal)

    def holds(self, hand: Hashable) -> bool:
        """Tell whether a hand has begun a gesture."""
        return hand in self._presses

    def forget(self, hand: Hashable) -> None:
        """Drop the gesture that a hand began."""
        self._presses.pop(hand, None)

    def release(self, hand: Hashable, point: Point | None, verb: str = "") -> bool:
        """End a click on the floor, and tell whether it counted.

        With the verb `goal` or `start` it sets the episode up, and is no label.
        """
        if (press := self._presses.pop(hand, None)) is None:
            return self._ignore("that click only closed a menu, or began elsewhere")
        if point is None or (press.point and math.dist(press.point, point) > SAME_SPOT):
            return self._ignore("a drag is no click; Move Camera (M) and Interact (I) switch tools")
        if not self._counts(press, point):
            return False
        if verb or not self._scene.progress.teaching:
            qpos = self._scene.episode.qpos
            yaw = 0.0 if qpos is None else float(heading(qpos))
            self._send(Command(press.tick, verb or "goal", (*point, yaw)))
        else:
            self._send(Click(press.tick, Kind.ASKED if press.request else Kind.CORRECTION, point))
        return True

    def point(self, point: Point) -> None:
        """Take a click that comes whole, with no press before it."""
        self.press(None, None)
        self.release(None, point)

    def drop(self, hand: Hashable, point: Point | None, *, cursor: Point | None = None) -> None:
        """Let the proposal go at a point. If it has not moved, or with no point, accept it.

        `cursor` is where it was clicked, if the press did not say.
        """
        if (press := self._presses.pop(hand, None)) is None:
            return  # RViz sends releases that end no gesture
        if press.request is None:
            self._ignore("the gesture began with no request open")
        elif point is None or math.dist(point, press.request.proposal) <= NUDGE:
            if self._counts(press, press.point or cursor or press.request.proposal):
                self._send(Click(press.tick, Kind.ACCEPTED, press.request.proposal))
        elif self._counts(press, point, dragged=True):
            self._send(Click(press.tick, Kind.ASKED, point))

    def choose(self, verb: str, *, button: bool = False) -> None:
        """Accept, undo, skip or finish. A button can be double-clicked, and a menu entry can't."""
        now = self._moment(None, False)
        if button and self._is_repeat(now, verb):
            self._ignore("the second click of a double click")
        elif self._scene.episode.task is None:
            self._ignore("no episode has begun")
        elif verb != "accept":
            self._send(Command(now.tick, verb))
        elif now.request:
            self._send(Click(now.tick, Kind.ACCEPTED, now.request.proposal))
        else:
            self._ignore("there is no proposal to accept")

    def _moment(self, point: Point | None, on_proposal: bool) -> _Press:
        episode, now = self._scene.episode, self._scene.clock()
        request = episode.request
        if request is None and episode.closed and now - episode.closed[1] < REACTION:
            request = episode.closed[0]
        tick = episode.run, episode.number, request.step if request else episode.step
        return _Press(tick, request, point, now, on_proposal)

    def _counts(self, press: _Press, point: Point, *, dragged: bool = False) -> bool:
        if not all(map(math.isfinite, point)):
            return self._ignore("the click is not finite")
        if not press.tick[0]:
            return self._ignore("no episode has begun")
        if dragged:
            self._last = None
        return not self._is_repeat(press, point) or self._ignore(
            "the second click of a double click"
        )

    def _is_repeat(self, press: _Press, spot: Point | str) -> bool:
        if self._last:
            last, since = self._last[0], press.time - self._last[1]
            if isinstance(last, str) or isinstance(spot, str):
                apart = 0.0 if last == spot and since < DOUBLE_CLICK else math.inf
            else:
                apart = math.dist(last, spot)
            if since < DOUBLE_CLICK + (self.lag if apart <= UNMOVED else 0) and apart <= SAME_SPOT:
                return True
        self._last = spot, self._scene.clock()
        return False

    def _ignore(self, why: str) -> bool:
        self._scene.tell(f"ignored: {why}", refused=True)
        return False
