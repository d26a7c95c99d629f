import math
import xml.etree.ElementTree as ET
from itertools import pairwise

import numpy as np
import pytest
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from scipy.spatial.transform import Rotation
from std_srvs.srv import SetBool, Trigger

from ahirl_core.packing import unpack_world
from ahirl_core.ros import convert, topics


@pytest.fixture
def stack(processes):
    return processes.ahirl("teach", "run", "--operator", "scripted", "--labels", 999, "--speed", 20)


def set_speed(probe, value):
    parameters = [Parameter("speed", value=value).to_parameter_msg()]
    return probe.call(SetParameters, "simulator/set_parameters", parameters=parameters).results[0]


def test_pause_step_reset_and_speed(stack, probe):
    states, episodes = probe.watch(topics.STATE), probe.watch(topics.EPISODE)
    assert not probe.call(Trigger, "simulator/step").success
    probe.call(SetBool, "simulator/pause", data=True)
    probe.wait(lambda: episodes)
    probe.linger(0.5)
    before = episodes[-1]

    assert probe.call(Trigger, "simulator/reset").success
    fresh = before.state.tick.episode + 1
    probe.wait(lambda: states[-1].tick.episode == episodes[-1].state.tick.episode == fresh)
    assert list(states[-1].qpos[:2]) == list(before.start[:2])
    probe.call(Trigger, "simulator/step")
    probe.wait(lambda: states[-1].tick.step == 1)
    probe.linger(0.3)
    assert states[-1].tick.step == 1

    for wrong in (-1.0, math.nan, "fast"):
        assert "speed must be" in set_speed(probe, wrong).reason
    assert set_speed(probe, 0).successful
    probe.call(SetBool, "simulator/pause", data=False)
    probe.wait(lambda: states[-1].tick.episode > fresh)


def test_standard_topics_follow_rep_105(stack, probe):
    clocks, frames = probe.watch(topics.CLOCK), probe.watch(topics.TF)
    states, odometry = probe.watch(topics.STATE), probe.watch(topics.ODOM)
    maps, joints = probe.watch(topics.MAP), probe.watch(topics.JOINT_STATES)
    static, descriptions = probe.watch(topics.TF_STATIC), probe.watch(topics.ROBOT_DESCRIPTION)
    probe.wait(lambda: len(maps) >= 4 and static and descriptions and joints)

    times = [convert.nanoseconds_of(each.clock) for each in clocks]
    assert times == sorted(times)
    for a, b in pairwise(odometry):
        seconds = np.diff([convert.nanoseconds_of(each.header.stamp) for each in (a, b)])[0] / 1e9
        p, q = a.pose.pose.position, b.pose.pose.position
        assert math.hypot(p.x - q.x, p.y - q.y) <= 5 * seconds + 1e-9

    truth = {convert.nanoseconds_of(each.stamp): each.qpos[:3] for each in states}
    compared = 0
    for message in frames:
        outer, inner = (each.transform for each in message.transforms[:2])
        if (stamp := convert.nanoseconds_of(message.transforms[0].header.stamp)) in truth:
            turn = Rotation.from_quat([getattr(outer.rotation, axis) for axis in "xyzw"])
            shift, place = (
                [getattr(t.translation, axis) for axis in "xyz"] for t in (outer, inner)
            )
            assert turn.apply(place) + shift == pytest.approx(truth[stamp])
            compared += 1
    assert compared > 3

    robot = ET.fromstring(descriptions[-1].data)
    children = {each.child_frame_id for each in (*frames[-1].transforms, *static[-1].transforms)}
    assert {link.get("name") for link in robot.findall("link")} == children - {
        "odom",
        "base_scan",
        "camera_optical",
    }
    assert set(joints[-1].name) <= {joint.get("name") for joint in robot.findall("joint")}
    assert len(maps[-1].data) == maps[-1].info.width * maps[-1].info.height == 68 * 68


def test_the_scan_ends_on_walls_when_placed_by_its_frames(stack, probe):
    scans, frames = probe.watch(topics.SCAN), probe.watch(topics.TF)
    episodes = probe.watch(topics.EPISODE)
    probe.wait(lambda: episodes and len(scans) > 5)
    probe.call(SetBool, "simulator/pause", data=True)
    probe.linger(0.6)
    scan, world = scans[-1], unpack_world(episodes[-1].world)
    by_child = {each.child_frame_id: each for each in frames[-1].transforms}

    angles = scan.angle_min + scan.angle_increment * np.arange(len(scan.ranges))
    assert angles[-1] == pytest.approx(scan.angle_max)
    points = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]) * np.c_[scan.ranges]
    frame = scan.header.frame_id
    while frame != "map":
        move, frame = by_child[frame].transform, by_child[frame].header.frame_id
        turn = Rotation.from_quat([getattr(move.rotation, axis) for axis in "xyzw"])
        points = turn.apply(points) + [getattr(move.translation, axis) for axis in "xyz"]
    assert np.ptp(points[:, 2]) < 1e-3
    assert max(world.clearance_at((x, y)) for x, y, _ in points) < 1e-3
