"""The planner server: Nav2's two planning actions, answered from a run."""

import gc
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose
from nav_msgs import msg as nav
from rclpy.action import ActionServer
from rclpy.duration import Duration
from rclpy.qos import QoSProfile

from ahirl_core.arrays import Floats, Point
from ahirl_core.errors import InputError
from ahirl_core.map_server import OccupancyMap
from ahirl_core.ros import convert, topics
from ahirl_core.ros.node import GraphNode, run
from ahirl_high_level.labels import Kind
from ahirl_msgs import msg
from ahirl_nav2.building import RunOnMap, TaughtCosts
from ahirl_nav2.planning import Correction, Failure, PathPlanner, PlanningError
from ahirl_nav2.ros import robot_link

ACTIONS = {
    "compute_path_to_pose": ComputePathToPose,
    "compute_path_through_poses": ComputePathThroughPoses,
}
RESULTS_KEPT = 2  # s; rclpy's 15 minutes of paths would fill the memory
LOOK_PERIOD = 0.2  # s between looks at the run
PATIENCE = 5.0  # s between complaints about what is missing
FRESH = 10.0  # s for which a label is news; a policy node that restarts sends all of them again
SWITCH_INTERVAL = 0.0002  # s for which reading the run may keep an answer waiting, each time


class PlannerNode(GraphNode):
    """It only reads the run, and takes up each policy that another process saves there."""

    def __init__(self, **options: Any) -> None:
        super().__init__("planner", **options)
        folder = Path(str(self.setting("run", "runs/site", "The run folder")))
        self._run = RunOnMap(folder, robot_link.radius(self))
        self._served: OccupancyMap | None = None
        self._reader = ThreadPoolExecutor(1, "run")
        self._reading: Future[TaughtCosts | None] | None = None
        self._taught: TaughtCosts | None = None
        self._planner: PathPlanner | None = None
        self._correction: Correction | None = None
        self._corrected_by = ""  # the label's id
        self._trouble, self._said = robot_link.missing(self, "map", topics.MAP.name), ""

        self._transforms = robot_link.Transforms(self)
        self._feed = robot_link.CostmapFeed(self, self._renew)
        robot_link.follow_map(self, self._on_map)
        self.listen(topics.LABEL._replace(qos=QoSProfile(depth=10)), self._on_label)  # new ones
        self._plans = self.advertise(robot_link.PLAN)
        for name, action in ACTIONS.items():
            answer = partial(self._answer, action.Result)
            ActionServer(self, action, name, answer, result_timeout=RESULTS_KEPT)
        self.every(LOOK_PERIOD, self._look_at_run)
        self.every(PATIENCE, self._complain)
        sys.setswitchinterval(SWITCH_INTERVAL)
        gc.freeze()  # else the objects of each path set off sweeps over all that was imported

    def close(self) -> None:
        """Wait for the reading under way."""
        self._reader.shutdown()

    def _on_map(self, served: OccupancyMap) -> None:
        self._served = served
        if self._taught is None:
            self._trouble = "the planner is still reading the run"
        self._look_at_run()

    def _look_at_run(self) -> None:
        if self._served and not self._reading:
            self._reading = self._reader.submit(self._run.costs_if_changed, self._served)
            self._reading.add_done_callback(lambda done: self.soon(self._on_read, done))

    def _on_read(self, reading: Future[TaughtCosts | None]) -> None:
        self._reading = None
        try:
            if taught := reading.result():
                self._taught, self._trouble = taught, ""
                self._renew()
        except InputError as error:
            self._taught, self._trouble = None, str(error)
            self._complain()

    def _renew(self) -> None:
        taught, costmap, earlier = self._taught, self._feed.costmap, self._planner
        if not (taught and costmap):
            return
        self._planner = PathPlanner.of(taught.roadmap, taught.robot, taught.cost, costmap, earlier)
        if self._said != (news := f"ready to plan: {taught.news}"):
            self._said = news
            self.get_logger().info(news)

    def _ready_planner(self) -> PathPlanner:
        if self._trouble:
            raise PlanningError(Failure.UNKNOWN, self._trouble)
        if not (self._feed.costmap and self._planner):
            cause = robot_link.missing(self, "costmap", robot_link.COSTMAP.name)
            raise PlanningError(Failure.UNKNOWN, cause)
        return self._planner

    def _complain(self) -> None:
        try:
            self._ready_planner()
            self._transforms.robot_pose()
        except PlanningError as error:
            if self._said != str(error):
                self._said = str(error)
                self.get_logger().error(f"can't plan: {error}")

    def _on_label(self, label: msg.Label) -> None:
        if label.undone and label.id == self._corrected_by:
            self._correction = None
        elif (
            label.kind == Kind.CORRECTION and not label.undone and time.time() < label.time + FRESH
        ):
            goal = convert.finite(label.goal, "the goal")
            self._correction = Correction(goal, convert.finite(label.point, "the click"))
            self._corrected_by = label.id

    def _answer(self, kind: Any, handle: Any) -> Any:
        began, result = time.monotonic_ns(), kind()
        try:
            result.path = self._plan(handle.request)
            handle.succeed()
        except PlanningError as error:
            result.error_code, result.error_msg = getattr(kind, error.failure.name), str(error)
            self.get_logger().warning(f"no path: {error}", throttle_duration_sec=1.0)
            handle.abort()
        result.planning_time = Duration(nanoseconds=time.monotonic_ns() - began).to_msg()
        return result

    def _plan(self, request: Any) -> nav.Path:
        planner, transforms = self._ready_planner(), self._transforms
        poses = [transforms.in_map(each) for each in _goals_of(request)]
        goals: list[Point] = [pose[:2] for pose in poses]
        if request.use_start:
            return to_path(planner.path(transforms.in_map(request.start)[:2], goals), poses[-1][2])
        start, correction = transforms.robot_pose()[:2], self._correction
        route = correction.path(planner, start, goals) if correction else planner.path(start, goals)
        path = to_path(route, poses[-1][2])
        if self._plans.get_subscription_count():
            arrival = int(np.linalg.norm(route - goals[0], axis=1).argmin())
            self._plans.publish(nav.Path(header=path.header, poses=path.poses[arrival::-4][::-1]))
        return path


def _goals_of(request: Any) -> list[PoseStamped]:
    if isinstance(request, ComputePathToPose.Goal):
        return [*getattr(request, "viapoints", []), request.goal]  # which Jazzy lacks
    return list(getattr(request.goals, "goals", request.goals))  # Kilted wraps the list


def to_path(route: Floats, last_yaw: float) -> nav.Path:
    """Face each pose along the route. The stamps are zero, which fits any clock."""
    path, steps = nav.Path(), np.diff(route, axis=0)
    path.header.frame_id = convert.MAP_FRAME
    half = np.append(np.arctan2(steps[:, 1], steps[:, 0]), last_yaw) / 2
    for x, y, z, w in np.column_stack([route, np.sin(half), np.cos(half)]).tolist():
        stamped = PoseStamped(header=path.header)
        place, turn = stamped.pose.position, stamped.pose.orientation
        place.x, place.y, turn.z, turn.w = x, y, z, w
        path.poses.append(stamped)
    return path


def main() -> None:
    """Run the node."""
    run(PlannerNode)


if __name__ == "__main__":
    main()
