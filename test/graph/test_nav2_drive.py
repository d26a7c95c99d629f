"""Real Nav2 drives on AHIRL's paths."""

import math
import os
import re
import signal
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("nav2_loopback_sim", reason="Nav2 and its loopback_sim are not installed")

from ament_index_python import get_package_share_directory
from nav2_msgs.action import NavigateThroughPoses
from support.costmaps import EAST, WEST, goes_north, hall_run
from support.lessons import stored_labels

from ahirl import graph
from ahirl.benchmarks.nav2_robot import Nav2Robot, points_of, stamped, tree
from ahirl.options import Nav2
from ahirl_core.ros import topics
from ahirl_high_level.labels import Kind
from ahirl_msgs import msg
from ahirl_nav2.ros import robot_link


@pytest.fixture
def robot(domain, tmp_path):
    with ExitStack() as stack:
        yield Nav2Robot(tmp_path, stack)


def join(robot, processes, run, viewer="none"):
    """Start AHIRL's nodes but for the viewer's, and return the planner's process."""
    declared = graph.on_robot(Nav2(run=str(run), viewer=viewer, namespace=robot.namespace))
    with declared.claim:
        members = [each for each in declared.members if each.package != "ahirl_operator"]
        planner, *_ = [processes.start(*each.command(declared.namespace)) for each in members]
        return planner


def watch(robot, topic):
    received = []
    robot.node.listen(topic, received.append)
    return received


def test_it_keeps_to_what_was_taught_goes_round_an_obstacle_and_stops_without_ahirl(
    robot, processes, tmp_path
):
    planner = join(robot, processes, hall_run(tmp_path))
    with robot.running(tmp_path / "hall.yaml", (*WEST, 1.0), tree=tree(), drives=True):
        robot.wait(lambda: not robot.plan("ahirl", None, EAST).error_code, "a path")
        lane = points_of(robot.plan("ahirl", None, EAST).path)
        spot = lane[np.abs(lane[:, 0] - 7).argmin()]
        drive = robot.set_off(EAST)
        robot.track(lambda: robot.position()[0] > 2)
        robot.show_obstacle(spot + 0.05 * (np.indices((3, 3)).reshape(2, -1).T - 1))
        track = robot.track(drive.done)
        assert math.dist(track[-1], EAST) < 0.3 and goes_north(track)
        assert np.linalg.norm(track - spot, axis=1).min() > 0.22 + 0.1

        goals = [stamped((9.5, 1.2)), stamped(WEST)]
        request = NavigateThroughPoses.Goal(poses=goals)
        request.behavior_tree = str(tree("navigate_through_poses"))
        drive = robot.send(NavigateThroughPoses, "navigate_through_poses", request)
        robot.track(lambda: robot.position()[0] < 8)
        os.kill(planner.pid, signal.SIGKILL)
        x, y = robot.track(drive.done)[-1]
        robot.linger(1.5)
        assert x > 4 and y < 3 and math.dist(robot.position(), (x, y)) < 0.5


def test_a_drag_in_mid_drive_is_a_label_and_turns_the_robot(robot, processes, tmp_path):
    hall_run(tmp_path)
    join(robot, processes, tmp_path / "new", viewer="rviz")
    requests, plans = watch(robot, topics.REQUEST), watch(robot, robot_link.PLAN)
    clicks = robot.node.advertise(topics.CLICK)
    with robot.running(tmp_path / "hall.yaml", (*WEST, 3.1), drives=True):
        robot.wait(lambda: requests, "a question while the robot stands")
        robot.wait(lambda: not robot.plan("ahirl", WEST, EAST).error_code, "a path")
        drive = robot.set_off(EAST, tree())
        robot.wait(lambda: plans and tuple(requests[-1].proposal) == EAST, "the robot's route")
        north, seen = goes_north(points_of(plans[-1])), requests[-1].tick
        robot.wait(lambda: requests[-1].tick.step > seen.step, "the route to move on")
        point = np.array([6.0, 1.2 if north else 4.8])
        clicks.publish(msg.Click(id="drag", tick=seen, kind="correction", point=point))
        track = robot.track(drive.done)
        assert math.dist(track[-1], EAST) < 0.3 and goes_north(track) != north
        (label,) = stored_labels(tmp_path / "new")
        assert label.kind is Kind.CORRECTION and goes_north(label.route) == north
        # The run has learned it, and holds the robot's map.
        assert goes_north(points_of(robot.plan("ahirl", WEST, EAST).path)) != north
        assert (tmp_path / "new/map.yaml").exists()


def test_launch_shows_the_robots_map_and_restarts_a_planner_that_dies(robot, processes, tmp_path):
    pytest.importorskip("ahirl_launch", reason="the colcon workspace is not sourced")
    installed = Path(get_package_share_directory("ahirl_nav2"), "behavior_trees", tree().name)
    assert installed.read_text() == tree().read_text()
    arguments = f"run:={hall_run(tmp_path)}", f"namespace:={robot.namespace}", "viewer:=web"
    stack = processes.start(
        "ros2", "launch", "ahirl_launch", "nav2.launch.py", *arguments, "port:=0"
    )
    requests = watch(robot, topics.REQUEST)
    with robot.running(tmp_path / "hall.yaml", (*WEST, 0.0)):
        robot.wait(lambda: requests and "ready to plan" in stack.output, "AHIRL")
        assert "the page is at" in stack.output
        planner = re.search(r"planner-1.*started with pid .(\d+)", stack.output)[1]
        os.kill(int(planner), signal.SIGKILL)
        robot.wait(lambda: stack.output.count("ready to plan") == 2, "the planner to restart")
        assert goes_north(points_of(robot.plan("ahirl", None, EAST).path))
        stack.interrupt()
