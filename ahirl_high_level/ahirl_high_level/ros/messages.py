"""Labels, clicks and snapshots as messages, and back."""

import array
from typing import Any

import numpy as np

from ahirl_core.errors import InputError
from ahirl_core.packing import unpack_world
from ahirl_core.ros import convert
from ahirl_core.tasks import Scenario
from ahirl_high_level.actions import ChooseStart, Click
from ahirl_high_level.briefing import Briefing
from ahirl_high_level.checkpoints import dump_policy, load_policy
from ahirl_high_level.labels import Kind, Label
from ahirl_high_level.settings import Settings
from ahirl_high_level.store import LabelRecord
from ahirl_msgs import msg

LAST_TIME = 1e11  # s since 1970


def to_label(record: LabelRecord, run: str) -> msg.Label:
    """Make the message that tells of a stored label."""
    label = record.label
    return msg.Label(
        id=label.id,
        tick=convert.to_tick(run, label.episode, label.step),
        number=record.number,
        undone=record.undone,
        revision=record.revision,
        kind=label.kind.value,
        point=convert.floats(label.point),
        world=convert.to_world(label.world),
        goal=convert.floats(label.goal),
        qpos=convert.sequence(label.qpos),
        qvel=convert.sequence(label.qvel),
        briefing=to_briefing(label.briefing),
        scan=convert.sequence(label.scan, "f"),
        trail=convert.sequence(label.trail, "f"),
        route=convert.sequence(label.route),
        time=float(label.time),
        response_time=float(label.response_time),
        operator_name=label.operator,
        participant=label.participant,
    )


def label_of(message: Any) -> Label:
    """Read a label from anything that has the message's fields, or refuse it."""
    if not message.id or min(message.tick.episode, message.tick.step) < 0:
        raise InputError("it has no id, or a negative episode or step")
    if not 0 <= message.time <= LAST_TIME:
        raise InputError(f"its time, {message.time}, is not a date")
    label = Label(
        id=message.id,
        episode=message.tick.episode,
        step=message.tick.step,
        world=unpack_world(message.world),
        goal=convert.finite(message.goal, "the goal"),
        qpos=convert.floats(message.qpos),
        qvel=convert.floats(message.qvel),
        point=convert.finite(message.point, "the click"),
        kind=_kind(message.kind),
        time=message.time,
        response_time=message.response_time,
        operator=message.operator_name,
        participant=message.participant,
        briefing=briefing_of(message.briefing),
        scan=np.array(message.scan, np.float32) if len(message.scan) else None,
        trail=convert.rows(message.trail, "the trail").astype("f") if len(message.trail) else None,
        route=convert.rows(message.route, "the route") if len(message.route) else None,
    )
    label.world.check_free(label.goal, "the goal")
    if not label.world.contains(label.position):
        raise InputError("the robot is off the map")
    return label


def revision_of(message: Any) -> int:
    """Return a label's revision. `undone` counts too, since old bags have nothing else."""
    return int(message.revision + (message.revision % 2 != message.undone))


def to_briefing(briefing: Briefing) -> msg.Briefing:
    """Make the message of a briefing."""
    return msg.Briefing(
        robot=convert.to_robot(briefing.robot),
        walls_known=briefing.walls_known,
        permanent=briefing.permanent,
        view=convert.sequence(briefing.view, "f"),
    )


def briefing_of(message: Any) -> Briefing:
    """Read a briefing, or refuse it."""
    return Briefing(
        robot=convert.robot_of(message.robot),
        walls_known=bool(message.walls_known),
        permanent=bool(message.permanent),
        view=np.array(message.view, np.float32) if len(message.view) else None,
    )


def click_of(message: msg.Click) -> Click:
    """Read a click."""
    x, y = message.point.tolist()
    return Click(
        id=message.id,
        episode=message.tick.episode,
        step=message.tick.step,
        point=(x, y),
        kind=_kind(message.kind),
        operator=message.operator_name,
    )


def to_snapshot(request: ChooseStart, run: str, settings: Settings) -> msg.Snapshot:
    """Make the request to the selector."""
    scenario = request.scenario
    return msg.Snapshot(
        tick=convert.to_tick(run, request.episode),
        settings=settings.model_dump_json(),
        deal=request.deal,
        world=convert.to_world(scenario.world),
        goal=convert.floats(scenario.goal),
        separation=float(scenario.separation),
        other_room=scenario.other_room,
        step_limit=scenario.step_limit,
        briefing=to_briefing(request.policy.briefing),
        policy=array.array("B", dump_policy(request.policy)),
    )


def snapshot_of(message: msg.Snapshot) -> tuple[Settings, ChooseStart]:
    """Read the request to the selector, or refuse it."""
    settings, world = Settings.parse(message.settings), unpack_world(message.world)
    goal = convert.finite(message.goal, "the goal")
    world.check_free(goal, "the goal")
    briefing = briefing_of(message.briefing)
    limits = message.separation, message.other_room, briefing.robot, max(0, message.step_limit)
    scenario = Scenario(world, goal, *limits)
    policy = load_policy(settings.policy, settings.seed, bytes(message.policy)).briefed(briefing)
    return settings, ChooseStart(message.tick.episode, message.deal, scenario, policy)


def _kind(name: str) -> Kind:
    try:
        return Kind(name)
    except ValueError:
        raise InputError(f"unknown kind {name!r}; choose from {', '.join(Kind)}") from None
