"""The planner node on Nav2's own messages, with a probe for the robot."""

import array
import subprocess
import sys

import numpy as np
import pytest

pytest.importorskip("nav2_msgs", reason="nav2_msgs is not installed")
pytest.importorskip("tf2_ros", reason="tf2_ros is not installed")

from geometry_msgs.msg import TransformStamped
from nav2_msgs import msg as nav2
from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose
from nav2_msgs.srv import GetCostmap
from rclpy.action import ActionClient
from support.costmaps import EAST, HALL, WEST, goes_north, hall_run, inflated

from ahirl import graph
from ahirl.benchmarks.nav2_robot import points_of, stamped
from ahirl.options import Nav2
from ahirl_core.ros import convert, topics
from ahirl_core.world import World
from ahirl_nav2.costmap import LETHAL
from ahirl_nav2.ros import robot_link

Codes = ComputePathToPose.Result


def whole(costmap):
    message = nav2.Costmap(data=array.array("B", costmap.cells.tobytes()))
    message.header.frame_id, about = "map", message.metadata
    about.resolution, (about.size_y, about.size_x) = costmap.resolution, costmap.cells.shape
    return message


def transform(parent, child, x, y, second):
    link = TransformStamped(child_frame_id=child)
    link.header.frame_id, link.header.stamp.sec = parent, second
    link.transform.translation = convert.to_vector(x, y, 0)
    return topics.TF.type(transforms=[link])


class Robot:
    def __init__(self, probe):
        self.probe, self._clients = probe, {}

    def ask(self, action, name, **fields):
        if name not in self._clients:
            self._clients[name] = ActionClient(self.probe.node, action, f"ahirl/{name}")
            self.probe.wait(self._clients[name].server_is_ready)
            self.probe.linger(0.3)
        sent = self._clients[name].send_goal_async(action.Goal(**fields))
        self.probe.wait(sent.done)
        answer = sent.result().get_result_async()
        self.probe.wait(answer.done)
        return answer.result().result

    def plan(self, goal=EAST):
        goal = stamped(goal) if isinstance(goal, tuple) else goal
        return self.ask(ComputePathToPose, "compute_path_to_pose", goal=goal)

    def refusal(self, words):
        return self.probe.wait(lambda: words in (said := self.plan()).error_msg and said, words)

    def serve_map(self, world):
        self.probe.publish(topics.MAP, convert.to_grid(world, 100 * world.walls))

    def serve_costmap(self):
        def answer(_, response):
            response.map = whole(inflated())
            return response

        return self.probe.node.create_service(GetCostmap, robot_link.GET_COSTMAP, answer)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return hall_run(tmp_path_factory.mktemp("hall"))


@pytest.fixture
def robot(run, processes, probe):
    declared = graph.on_robot(Nav2(run=str(run), viewer="none"))
    with declared.claim:
        processes.start(*declared.members[0].command(declared.namespace))
        yield Robot(probe)


def test_it_names_what_is_missing_and_plans_once_nothing_is(robot, probe):
    said = robot.refusal("no map on /map")
    assert said.error_code == Codes.UNKNOWN and "AHIRL_DISCOVERY_RANGE=SUBNET" in said.error_msg
    robot.serve_map(World.from_grid(np.eye(120, 240), 0.05))
    robot.refusal("taught in another building")
    robot.serve_map(HALL)
    robot.refusal("no costmap on /global_costmap/costmap_raw")
    service = robot.serve_costmap()
    assert robot.refusal("no transform from 'map' to 'base_link'").error_code == Codes.TF_ERROR

    for place, second in (EAST, 100), (WEST, 1):  # as after a simulator's restart
        probe.publish(topics.TF, transform("map", "base_link", *place, second))
        probe.wait(lambda place=place: points_of(robot.plan().path)[:1].tolist() == [list(place)])
    assert goes_north(points_of(robot.plan().path))

    probe.node.destroy_service(service)
    robot.refusal("no costmap")


def test_it_answers_both_actions_on_the_live_costmap_and_sends_nothing(robot, probe):
    robot.serve_map(HALL)
    robot.serve_costmap()
    probe.publish(topics.TF, transform("map", "base_link", *WEST, 1))
    probe.wait(lambda: not robot.plan().error_code)

    ahead = stamped((10.0, 0.0, 1.0))
    ahead.header.frame_id = "base_link"
    last = robot.plan(ahead).path.poses[-1]
    assert convert.pose_of(last.header, last.pose) == pytest.approx((*EAST, 1.0))
    assert robot.plan((6.0, 3.0)).error_code == Codes.GOAL_OCCUPIED
    assert robot.plan((60.0, 3.0)).error_code == Codes.GOAL_OUTSIDE_MAP

    through = ComputePathThroughPoses, "compute_path_through_poses"
    assert robot.ask(*through).error_code == through[0].Result.NO_VIAPOINTS_GIVEN
    goals = [stamped((6.0, 1.0)), stamped(WEST)]
    path = points_of(robot.ask(*through, goals=goals, start=stamped(EAST), use_start=True).path)
    assert path[[0, -1]].tolist() == [list(EAST), list(WEST)] and [6.0, 1.0] in path.tolist()

    wall = array.array("B", [LETHAL] * 60)
    probe.publish(
        robot_link.UPDATES, nav2.CostmapUpdate(x=120, y=60, size_x=1, size_y=60, data=wall)
    )
    probe.wait(lambda: not goes_north(points_of(robot.plan().path)))
    probe.publish(robot_link.COSTMAP, whole(inflated((6.0, 4.7, 1.5), (6.0, 1.3, 1.5))))
    probe.wait(lambda: robot.plan().error_code == Codes.NO_VALID_PATH)

    published = probe.node.get_publisher_names_and_types_by_node("planner", "/ahirl")
    outside = {name for name, _ in published if not name.startswith("/ahirl/")}
    assert outside <= {"/rosout", "/parameter_events"}
    clients = probe.node.get_client_names_and_types_by_node("planner", "/ahirl")
    assert [name for name, _ in clients] == ["/global_costmap/get_costmap"]


def test_the_nodes_import_neither_mujoco_nor_torch():
    modules = "sys, ahirl_nav2.ros.planner, ahirl_nav2.ros.teacher"
    code = f"import {modules}; sys.exit(str({{'mujoco', 'torch'}} & set(sys.modules) or '') or 0)"
    subprocess.run([sys.executable, "-c", code], check=True)
