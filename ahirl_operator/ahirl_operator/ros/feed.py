"""Filling a scene from the run's topics. A wrong message is refused before it changes anything."""

from collections.abc import Callable
from dataclasses import fields
from functools import partial
from typing import Any

import numpy as np
from nav_msgs.msg import Path
from sensor_msgs.msg import LaserScan

from ahirl_core import polylines
from ahirl_core.arrays import Floats
from ahirl_core.errors import InputError
from ahirl_core.packing import unpack_world
from ahirl_core.ros import convert, topics
from ahirl_core.ros.node import GraphNode
from ahirl_high_level.ros.learned import learned_of
from ahirl_msgs import msg
from ahirl_operator.captions import TURNS
from ahirl_operator.scene import Playback, Progress, Request, Scene, ScoredStarts, Task, Tick

CANDIDATES_SHOWN, BEAMS_SHOWN = 200, 360
LONGEST_LINE = 50_000.0  # m


def feed(node: GraphNode, scene: Scene, changed: Callable[[], None]) -> None:
    """Subscribe, and call `changed` after each message."""

    def receive(
        topic: topics.Topic, read: Callable[[Scene, Tick, Any], None], message: Any
    ) -> None:
        tick = convert.tick_of(message.state if topic is topics.EPISODE else message)
        shown = scene.episode
        if scene.live and tick[0] == shown.run and tick[1] < shown.number:
            node.note_stale(topic, tick, (shown.run, shown.number, shown.step))
        read(scene, tick, message)
        changed()

    def receive_preview(preview: msg.Preview) -> None:
        episode = scene.about(convert.tick_of(preview))
        if preview.id == node.get_name() and episode.held:
            episode.preview = _line(preview.route, "the route")
            changed()

    for topic, read in (
        (topics.EPISODE, _episode),
        (topics.STATUS, _status),
        (topics.STATE, _state),
        (topics.SUBGOAL, _subgoal),
        (topics.REQUEST, _request),
        (topics.START, _start),
    ):
        node.listen(topic, partial(receive, topic, read))
    node.listen(topics.PREVIEW, receive_preview)
    node.listen(topics.PACE, partial(_take, _pace, scene, changed))
    node.listen(topics.PLAYBACK, partial(_take, _playback, scene, changed))


def feed_overlays(node: GraphNode, scene: Scene, changed: Callable[[], None]) -> None:
    """Subscribe to what is made only while someone does."""
    for topic, read in ((topics.ROUTE, _route), (topics.LEARNED, _learned), (topics.SCAN, _scan)):
        node.listen(topic, partial(_take, read, scene, changed))


def _take(
    read: Callable[[Scene, Any], None], scene: Scene, changed: Callable[[], None], message: Any
) -> None:
    read(scene, message)
    changed()


def _episode(scene: Scene, tick: Tick, episode: msg.Episode) -> None:
    start, goal = convert.finite(episode.start, "the start"), episode.goal
    world, robot = unpack_world(episode.world), convert.robot_of(episode.robot)
    scene.set_task(tick, Task(world, robot, start, convert.finite(goal, "the goal")))


def _status(scene: Scene, tick: Tick, status: msg.Status) -> None:
    if status.turn not in TURNS:
        raise InputError(f"unknown turn {status.turn!r:.40}; choose from {', '.join(TURNS)}")
    scene.set_progress(tick, _copy(Progress, status))


def _state(scene: Scene, tick: Tick, state: msg.State) -> None:
    qpos, _ = convert.state_of(state)
    scene.about(tick).move(tick[2], qpos, convert.nanoseconds_of(state.stamp))


def _subgoal(scene: Scene, tick: Tick, subgoal: msg.Subgoal) -> None:
    point, episode = convert.finite(subgoal.point, "the subgoal"), scene.about(tick)
    episode.subgoal, episode.by_operator = point, subgoal.by_operator


def _request(scene: Scene, tick: Tick, request: msg.Request) -> None:
    proposal = convert.finite(request.proposal, "the proposal")
    route, via = _line(request.route, "the route"), convert.rows(request.via, "a click")
    scene.set_request(tick, Request(tick[2], proposal, route, via) if request.open else None)


def _start(scene: Scene, tick: Tick, start: msg.Start) -> None:
    if len(start.candidates) != 2 * len(start.scores):
        raise InputError("it needs an x, a y and a score for each candidate")
    candidates = convert.rows(start.candidates, "a candidate")
    scores = np.array(convert.finite(start.scores, "a score"))
    if len(scores):
        shown = slice(CANDIDATES_SHOWN)
        scene.about(tick).starts = ScoredStarts(candidates[shown], scores[shown])


def _pace(scene: Scene, pace: msg.Pace) -> None:
    if not 0 <= pace.speed < np.inf:
        raise InputError(f"the speed is {pace.speed}")
    scene.simulated, scene.paused, scene.speed = True, pace.paused, pace.speed


def _playback(scene: Scene, message: msg.Playback) -> None:
    playback = _copy(Playback, message)
    times = playback.position, playback.duration, *playback.episode_times, *playback.label_times
    convert.finite((playback.rate, *times), "a time")
    scene.set_playback(playback)


def _route(scene: Scene, path: Path) -> None:
    points = [convert.point_of(path.header, each.pose.position) for each in path.poses]
    scene.route = _line(np.ravel(points), "the route")


def _learned(scene: Scene, learned: msg.Learned) -> None:
    for rule in learned.rules:
        if len(_line(rule.outline, "an outline")) < 3 or not len(rule.triangles):
            raise InputError("a rule needs an outline and triangles")
    scene.learned = learned_of(learned)


def _scan(scene: Scene, scan: LaserScan) -> None:
    first, step = convert.finite((scan.angle_min, scan.angle_increment), "an angle")
    ranges = np.array(scan.ranges, float)
    beams = np.flatnonzero(
        (ranges >= scan.range_min) & (ranges < scan.range_max) & np.isfinite(ranges)
    )
    beams = beams[:: len(beams) // (BEAMS_SHOWN + 1) + 1]
    angles, scene.scan_stamp = first + step * beams, convert.nanoseconds_of(scan.header.stamp)
    scene.scan = ranges[beams, None] * np.column_stack([np.cos(angles), np.sin(angles)])


def _line(values: Any, what: str) -> Floats:
    if polylines.length(line := convert.rows(values, what)) > LONGEST_LINE:
        raise InputError(f"{what} is over {LONGEST_LINE:g} m long")
    return line


def _copy[T: (Progress, Playback)](kind: type[T], message: Any) -> T:
    """Make a record of those fields of a message that it has."""
    values: dict[str, Any] = {field.name: getattr(message, field.name) for field in fields(kind)}
    lists: dict[str, Any] = {
        name: tuple(each) for name, each in values.items() if not np.isscalar(each)
    }
    return kind(**values | lists)
