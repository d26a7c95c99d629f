"""Wrong and stray messages on every input of the nodes that teach."""

import array
import math
from copy import deepcopy
from functools import reduce

import numpy as np
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from safetensors.numpy import load, save
from std_srvs.srv import SetBool
from support.bags import ids
from support.lessons import essence, teach_offline

from ahirl_core.ros import topics
from ahirl_msgs import msg

NAN = math.nan


def changed(message, **fields):
    """Copy a message with other values. `a__b` is the field `a.b`."""
    message = deepcopy(message)
    for path, value in fields.items():
        *outer, name = path.split("__")
        setattr(reduce(getattr, outer, message), name, value)
    return message


def reshaped(snapshot):
    state = {name: np.ravel(value)[:1] for name, value in load(bytes(snapshot.policy)).items()}
    return changed(snapshot, policy=array.array("B", save(state)))


def wrong_messages(last, old):
    """Yield a topic, a message, and what the log must say of it."""
    episode, state, snapshot = last["episode"], last["state"], last["snapshot"]
    for topic, field, size in [
        (topics.STATE, "qpos", 15),
        (topics.SUBGOAL, "point", 2),
        (topics.TORQUES, "values", 8),
        (topics.START, "pose", 3),
        (topics.SNAPSHOT, "goal", 2),
        (topics.EPISODE, "state__qvel", 14),
        (topics.REQUEST, "position", 2),
    ]:
        yield topic, changed(last[topic.name], **{field: [NAN] * size}), f"{topic.name}: "
    for topic in (topics.TORQUES, topics.STATE, topics.SUBGOAL, topics.START):
        yield topic, old[topic.name], f"on {topic.name}: it is for episode 0"
    yield topics.EPISODE, old["episode"], "episode 0 of run"
    yield topics.EPISODE, changed(episode, world__rows=5), "cells are damaged"
    yield topics.EPISODE, changed(episode, world__cell=NAN), "cell size must be finite"
    yield topics.EPISODE, changed(episode, state__tick__run="other"), "is not this run's"
    yield topics.STATE, changed(state, tick__step=state.tick.step + 9), "is next"
    yield topics.RUN, msg.RunInfo(run="other2", settings="{"), "on run: "
    yield topics.SNAPSHOT, changed(snapshot, policy=array.array("B", b"junk")), "policy is damaged"
    yield topics.SNAPSHOT, reshaped(snapshot), "don't fit together"
    yield topics.SNAPSHOT, changed(snapshot, separation=NAN), "no start is nan m"
    click = msg.Click(id="a", tick=state.tick, kind="correction", point=[NAN, 0.0])
    yield topics.CLICK, click, "refused: the click "
    yield topics.CLICK, changed(click, id=""), "it has no id"
    yield topics.CLICK, changed(click, id="b", kind="guess"), "unknown kind"
    yield topics.CLICK, changed(click, id="c", tick__episode=0), "episode 0 is not under way"
    yield topics.CLICK, changed(click, id="d", tick__run="other"), "it is for run 'other'"
    command = msg.Command(id="e", tick=state.tick, verb="goal", pose=[NAN] * 3)
    yield topics.COMMAND, command, "the goal is not finite"
    yield topics.COMMAND, changed(command, id="f", verb="dance"), "is not a command"
    yield topics.COMMAND, changed(command, id="g", verb="skip", tick__episode=0), "over already"
    yield topics.GOAL_POSE, changed(PoseStamped(), header__frame_id="odom"), "frame is 'odom'"
    place = changed(
        PoseWithCovarianceStamped(), header__frame_id="map", pose__pose__position__x=NAN
    )
    yield topics.INITIAL_POSE, place, "the start is not finite"


def test_each_gets_an_error_and_the_labels_are_as_without_them(processes, probe, tmp_path):
    heard = {
        topic.name: probe.watch(topic) for topic in topics.LOCKSTEP if topic not in topics.SEEING
    }
    stack = processes.ahirl(
        "teach", "run", "--operator", "scripted", "--labels", 99, "--speed", 0.1
    )
    probe.wait(lambda: all(heard.values()))
    old = {name: messages[0] for name, messages in heard.items()}
    speed = [Parameter("speed", value=100.0).to_parameter_msg()]
    probe.call(SetParameters, "simulator/set_parameters", parameters=speed)
    probe.wait(lambda: heard["state"][-1].tick.episode >= 2)
    while True:  # pause within an episode
        probe.call(SetBool, "simulator/pause", data=True)
        probe.linger(0.5)
        if heard["state"][-1].tick == heard["torques"][-1].tick:
            break
        probe.call(SetBool, "simulator/pause", data=False)
    last = {name: messages[-1] for name, messages in heard.items()}

    for topic, message, said in wrong_messages(last, old):
        before = len(stack.output)
        probe.publish(topic, message)
        probe.wait(lambda s=said, n=before: s in stack.output[n:], f"{said!r} for {topic.name}")
    # These are well formed, and push the real ones out of the nodes' memories.
    for number in range(8):
        probe.publish(topics.EPISODE, changed(old["episode"], state__tick__run=f"stray{number}"))
    probe.publish(topics.PACE, msg.Pace(simulator="stray", paused=True, speed=NAN))
    probe.call(SetBool, "simulator/pause", data=False)
    total = len(ids(tmp_path / "run")) + 3
    probe.wait(lambda: len(ids(tmp_path / "run")) >= total, "teaching to go on")
    stack.interrupt()
    expected = essence(teach_offline(tmp_path / "offline", labels=total))
    assert essence(tmp_path / "run")[:total] == expected


def test_an_undo_that_is_sent_again_after_a_kill_takes_back_one_label(processes, probe, tmp_path):
    run = teach_offline(tmp_path / "run", labels=3)
    requests, notices = probe.watch(topics.REQUEST), probe.watch(topics.NOTICE)
    undo, expected = None, ids(run)[:-1]
    for refused in (False, True):
        requests.clear(), notices.clear()
        stack = processes.ahirl("teach", run, "--operator", "rviz")
        tick = probe.wait(lambda: requests)[-1].tick
        undo = undo or msg.Command(id="undo", tick=tick, verb="undo")
        probe.wait(lambda undo=undo: notices or probe.publish(topics.COMMAND, undo))
        assert (notices[0].refused, ids(run)) == (refused, expected)
        stack.kill_group()
        stack.wait()
        probe.linger(0.1)
