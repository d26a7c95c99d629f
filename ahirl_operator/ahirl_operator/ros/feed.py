"""Filling a scene from the run's topics. A wrong message is refused before it changes anything."""

from collections.abc import Callable
from dataclasses import fields
from functools import partial
from typing import Any

import numpy as np

from ahirl_core.errors import InputError
from ahirl_core.packing import unpack_world
from ahirl_core.ros import convert, topics
from ahirl_core.ros.node import GraphNode
from ahirl_msgs import msg
from ahirl_operator.captions import TURNS
from ahirl_operator.scene import Choice, Progress, Scene, Task, Tick

CANDIDATES_SHOWN = 200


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

    def receive_pace(pace: msg.Pace) -> None:
        if not pace.speed >= 0:
            raise InputError(f"the speed is {pace.speed}")
        scene.paused, scene.speed = pace.paused, pace.speed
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
    node.listen(topics.PACE, receive_pace)


def _episode(scene: Scene, tick: Tick, episode: msg.Episode) -> None:
    start, goal = convert.finite(episode.start, "the start"), episode.goal
    task = Task(unpack_world(episode.world), start, convert.finite(goal, "the goal"))
    if (shown := scene.episode.task) and shown.world.id == task.world.id:
        task = Task(shown.world, task.start, task.goal)  # what was drawn of it stays
    scene.set_task(tick, task)


def _status(scene: Scene, tick: Tick, status: msg.Status) -> None:
    if status.turn not in TURNS:
        raise InputError(f"unknown turn {status.turn!r:.40}; choose from {', '.join(TURNS)}")
    values = {field.name: getattr(status, field.name) for field in fields(Progress)}
    scene.set_progress(tick, Progress(**values))


def _state(scene: Scene, tick: Tick, state: msg.State) -> None:
    qpos, _ = convert.state_of(state)
    scene.about(tick).move(tick[2], qpos)


def _subgoal(scene: Scene, tick: Tick, subgoal: msg.Subgoal) -> None:
    point, episode = convert.finite(subgoal.point, "the subgoal"), scene.about(tick)
    episode.subgoal, episode.by_operator = point, subgoal.by_operator


def _request(scene: Scene, tick: Tick, request: msg.Request) -> None:
    proposal = convert.finite(request.proposal, "the proposal")
    scene.set_request(tick, proposal if request.open else None)


def _start(scene: Scene, tick: Tick, start: msg.Start) -> None:
    if len(start.candidates) != 2 * len(start.scores):
        raise InputError("it needs an x, a y and a score for each candidate")
    candidates = np.reshape(convert.finite(start.candidates, "a candidate"), (-1, 2))
    scores = np.array(convert.finite(start.scores, "a score"))
    if len(scores):
        shown = slice(CANDIDATES_SHOWN)
        scene.about(tick).choice = Choice(candidates[shown], scores[shown])
