"""The rules that turn gestures into labels and commands, for RViz and the page alike."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple

from ahirl_core.arrays import Point, Pose
from ahirl_core.robots import heading
from ahirl_high_level.labels import Kind
from ahirl_operator.actions import destination, offered
from ahirl_operator.scene import NOTE_SECONDS, Held, Scene, Tick

PROPOSAL, ROUTE, START, GOAL = "subgoal", "route", "start", "goal"  # what can be dragged

DOUBLE_CLICK = 0.5  # s from a release to the next press
SAME_SPOT = 0.3  # m, or the pointer's slop if that is more
NUDGE = 0.05  # m by which a handle may move and still count as clicked, if no slop is given
REACTION = 0.3  # s after a change in which a press was still meant for what was there before
LONGEST_DRAG = 20.0  # s of stillness, after which a viewer is taken to have gone
_ONCE = ("accept", "skip", "forget", "swap", "watch", "stop")  # a second would act on the unseen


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
    points: tuple[float, ...] = ()


@dataclass(frozen=True)
class Drag:
    """Asks for the route by way of a point, and stores nothing."""

    tick: Tick
    point: Point


@dataclass(frozen=True)
class Control:
    """For the simulator: pause, resume or speed. For the player: a verb of `PlaybackCommand`."""

    verb: str
    value: float = 0.0


Wish = Click | Command | Drag | Control


class Moment(NamedTuple):
    """What the operator saw. It has a proposal if a request was open."""

    tick: Tick
    proposal: Point | None


@dataclass
class _Press:
    moment: Moment
    point: Point | None
    handle: str
    slop: float
    time: float  # by the hand's clock
    moved_at: float  # by the scene's
    too_soon: bool


class Gestures:
    """A gesture is about the moment of its press, and the policy node refuses it if that is past.

    A `hand` is one client's pointer. A client that may lag says which moment it was showing, as
    `seen`, and gives each event's `time` by its own clock. Whatever is ignored here, the operator
    is told.
    """

    def __init__(self, scene: Scene, send: Callable[[Wish], None]) -> None:
        self._scene, self._send = scene, send
        self._presses: dict[Hashable, _Press] = {}
        self._last: dict[Hashable, tuple[Point | str, float]] = {}  # the spot or button, and when

    @property
    def moment(self) -> Moment:
        """What is shown now."""
        episode = self._scene.episode
        request = episode.request
        if request is None and episode.closed:
            closed, when = episode.closed
            if self._scene.by_routes or self._scene.clock() - when < REACTION:
                request = closed
        tick = episode.run, episode.number, request.step if request else episode.step
        return Moment(tick, request.proposal if request else None)

    @property
    def dragging(self) -> bool:
        """Whether someone holds a handle."""
        since = self._scene.clock() - LONGEST_DRAG
        return any(press.handle and press.moved_at > since for press in self._presses.values())

    def press(
        self,
        hand: Hashable,
        point: Point | None,
        handle: str = "",
        *,
        slop: float = NUDGE,
        seen: Moment | None = None,
        time: float | None = None,
    ) -> None:
        """Begin a gesture, on the floor or on a handle. A click may wander by `slop` metres."""
        now = self._scene.clock()
        too_soon = now - self._scene.episode.came_unasked_at < REACTION
        moment, time = seen or self.moment, now if time is None else time
        self._presses[hand] = _Press(moment, point, handle, slop, time, now, too_soon)

    def holds(self, hand: Hashable) -> str:
        """Return the handle that a hand holds, if any."""
        return self._presses[hand].handle if hand in self._presses else ""

    def move(self, hand: Hashable, point: Point) -> None:
        """Drag what a hand holds."""
        press = self._presses.get(hand)
        if press and press.handle in (PROPOSAL, ROUTE, START, GOAL) and _is_finite(point):
            held = self._scene.about(press.moment.tick).held
            if held.point != point if held and not held.dropped else _moved(press, point):
                press.moved_at = self._scene.clock()
                self._hold(press, Held(press.handle, point))

    def cancel(self, hand: Hashable) -> None:
        """Give up the gesture that a hand began."""
        if (press := self._presses.pop(hand, None)) and press.handle:
            self._scene.about(press.moment.tick).let_go()

    def release(self, hand: Hashable, point: Point | None, *, time: float | None = None) -> None:
        """End a gesture where the pointer, or the handle that it holds, now is."""
        press = self._presses.get(hand)
        preview = self._scene.episode.preview
        self.cancel(hand)
        if press is None:
            self._ignore("that click only closed a menu, or began elsewhere")
        elif point and not _is_finite(point):
            self._ignore("the click is not finite")
        elif point is None or (not press.handle and _moved(press, point, SAME_SPOT)):
            self._ignore("a drag across the floor is no click")
        elif press.handle and _moved(press, point):
            self._last.pop(hand, None)
            self._act(press, point, dragged=True)
            if self._scene.episode.held:  # the route stays bent until the next one comes
                self._scene.episode.preview = preview
        elif not self._is_repeat(hand, point, press.time, time, max(press.slop, SAME_SPOT)):
            self._act(press, point, dragged=False)

    def point(self, point: Point) -> None:
        """Take a click that comes whole, with no press before it."""
        self.press(None, None)
        self.release(None, point)

    def choose(
        self,
        name: str,
        hand: Hashable = None,
        *,
        seen: Moment | None = None,
        time: float | None = None,
    ) -> None:
        """Take one of the actions on offer. With no hand it is from a menu, and no double click."""
        scene, moment = self._scene, seen or self.moment
        verb, _, what = name.partition(" ")
        if name not in (action.name for action in offered(scene)):
            self._ignore("that is not on offer now")
        elif hand is not None and verb in _ONCE and self._is_repeat(hand, name, time, time):
            return
        elif verb == "tool":
            scene.tool = what
        elif verb == "select":
            scene.selected = "" if what == scene.selected else what
        elif verb == "forget" and scene.rule:
            self._send(Command(moment.tick, verb, points=tuple(scene.rule.outline.ravel())))
        elif verb == "accept":
            self._accept(moment)
        elif verb == "jump" and scene.playback:
            if (seconds := destination(scene.playback, what)) is not None:
                self._send(Control("seek", seconds))
        elif verb == "pause" and scene.live:
            self._send(Control("resume" if scene.paused else "pause"))
        elif verb in ("pause", "play", "speed", "episode"):
            verb = "rate" if verb == "speed" and not scene.live else verb
            self._send(Control(verb, float(what or 0)))
        else:
            self._send(Command(moment.tick, verb))

    def answered(self, wish: Click | Command, *, refused: bool) -> None:
        """Take the policy node's answer. After a refusal the tool stays, for another try."""
        scene, episode = self._scene, self._scene.about(wish.tick)
        if not refused:
            scene.drop_complaints()
            if isinstance(wish, Command) and wish.verb == scene.tool:
                scene.tool = ""
            return
        if episode.held and episode.held.dropped:
            episode.let_go()
        if isinstance(wish, Click) or wish.verb in (START, GOAL):
            point = wish.point if isinstance(wish, Click) else wish.pose[:2]
            episode.refused = point, scene.clock() + NOTE_SECONDS

    def _act(self, press: _Press, point: Point, *, dragged: bool) -> None:
        scene, handle = self._scene, press.handle
        tool = scene.tool or ("" if scene.progress.teaching else GOAL)
        if not press.moment.tick[0]:
            self._ignore("no episode has begun")
        elif handle.startswith("select ") and (dragged or not scene.tool):
            self.choose(handle)
        elif not scene.live:
            self._ignore("a replay takes no clicks")
        elif press.too_soon:
            self._ignore("the click came just as the next episode began")
        elif dragged and handle in (START, GOAL):
            self._hold(press, Held(handle, point, dropped=True))
            self._set_up(press.moment, handle, point)
        elif tool and not dragged:
            self._set_up(press.moment, tool, point)
        elif handle == PROPOSAL and not dragged:
            self._accept(press.moment)
        elif handle and not dragged:
            self._ignore(f"drag the {handle} to move it")
        elif handle and not press.moment.proposal:
            self._ignore("the gesture began with no request open")
        else:
            if scene.by_routes:
                self._hold(press, Held(ROUTE, point, dropped=True))
            kind = Kind.ASKED if press.moment.proposal else Kind.CORRECTION
            self._send(Click(press.moment.tick, kind, point))

    def _hold(self, press: _Press, held: Held) -> None:
        episode = self._scene.about(press.moment.tick)
        episode.held = held
        if held.handle in (PROPOSAL, ROUTE):
            self._send(Drag(press.moment.tick, held.point))

    def _accept(self, moment: Moment) -> None:
        if moment.proposal:
            self._send(Click(moment.tick, Kind.ACCEPTED, moment.proposal))
        else:
            self._ignore("there is nothing to accept")

    def _set_up(self, moment: Moment, verb: str, point: Point) -> None:
        body = self._scene.episode.body
        yaw = 0.0 if body is None else float(heading(body))
        self._send(Command(moment.tick, verb, (*point, yaw)))

    def _is_repeat(
        self,
        hand: Hashable,
        spot: Point | str,
        pressed: float | None,
        released: float | None,
        reach: float = 0.0,
    ) -> bool:
        now = self._scene.clock()
        last, when = self._last.get(hand, ("", -math.inf))
        if isinstance(last, str) or isinstance(spot, str):
            same = last == spot
        else:
            same = math.dist(last, spot) <= reach
        if same and (now if pressed is None else pressed) - when < DOUBLE_CLICK:
            self._ignore("the second click of a double click")
            return True
        self._last[hand] = spot, now if released is None else released
        return False

    def _ignore(self, why: str) -> None:
        self._scene.tell(f"ignored: {why}", "bad")


def _is_finite(point: Point) -> bool:
    return all(map(math.isfinite, point))


def _moved(press: _Press, point: Point, least: float = 0.0) -> bool:
    return press.point is not None and math.dist(press.point, point) > max(press.slop, least)
