"""A robot under way on real Nav2 meets an obstacle on its route, and then has the route dragged."""

import math
import time
from pathlib import Path
from typing import Any

import numpy as np

from ahirl import graph
from ahirl.benchmarks import stacks
from ahirl.benchmarks.nav2_robot import Nav2Robot, path_of, points_of, tree
from ahirl.benchmarks.nav2_setup import map_of, set_up
from ahirl.options import Nav2
from ahirl_core import polylines
from ahirl_core.arrays import Floats, Point
from ahirl_core.progress import progress_bar
from ahirl_core.ros import topics
from ahirl_core.world import World
from ahirl_msgs import msg
from ahirl_nav2.costmap import INSCRIBED, LETHAL
from ahirl_nav2.ros import robot_link

LONG = 20.0  # m of route, which leave room for both events
AHEAD = 4.0  # m along the route to the obstacle
BOX = 0.03 * (np.indices((11, 11)).reshape(2, -1).T - 5)  # 0.3 m square
ASIDE = 3.0  # m from the robot to where its route is dragged
NEAR = 0.5  # m within which a route passes a point
OFF = 0.15  # m from its old route, at which the robot has left it


def measure(run: Path, drives: int = 10, **rules: str) -> dict[str, Any]:
    """Disturb the first long test routes of `ahirl eval`. Teaching goes into a copy of the run."""
    with set_up(run, rules, 10 * drives) as (robot, evaluation, copy):
        ends = [each for each in evaluation.ends if math.dist(*each) > LONG][:drives]
        served = graph.on_robot(Nav2(run=str(copy), viewer="rviz", namespace=robot.namespace))
        nodes = [each for each in served.members if each.package != "ahirl_operator"]
        commands = [each.command(served.namespace) for each in nodes]
        drive, gaps, times = _Drive(robot, evaluation.world), [], []
        with (
            served.claim,
            robot.running(map_of(evaluation), (*ends[0][0], 0.0), drives=True),
            stacks.running(commands, robot.folder / "ahirl"),
        ):
            robot.wait(lambda: not robot.plan("ahirl", *ends[0]).error_code, "a path")
            robot.wait(lambda: drive.requests, "the teaching node")
            for start, goal in progress_bar(ends, "detours", unit="drive"):
                drive.begin(start, goal)
                gaps.append(drive.pass_obstacle())
                times.append(drive.drag())
                robot.stop()
    plans, turns = np.transpose(times)
    return {
        "drives": len(ends),
        "least_gap_m": min(gaps),  # from the robot's centre to the obstacle
        "paths": drive.checked,
        "paths_in_lethal_or_unknown": drive.blocked,
        "drag_to_plan_s": {"median": np.median(plans), "longest": plans.max()},
        "drag_to_turn_s": {"median": np.median(turns), "longest": turns.max()},
    }


class _Drive:
    """Checks each path that Nav2 is given, but for the second in which an obstacle is news."""

    def __init__(self, robot: Nav2Robot, world: World) -> None:
        self._robot, self._world = robot, world
        self._route: Floats = np.zeros((0, 2))
        self.requests: list[msg.Request] = []
        self.checked = self.blocked = 0
        self._changed_at = 0.0
        self._feed = robot_link.CostmapFeed(robot.node, lambda: None)
        self._clicks = robot.node.advertise(topics.CLICK)
        robot.node.listen(topics.REQUEST, self.requests.append)
        robot.node.listen(robot_link.PLAN, self._on_plan)

    def begin(self, start: Point, goal: Point) -> None:
        self._route = path_of(self._robot.plan("ahirl", start, goal))
        x, y = self._route[10] - start
        self._robot.place((*start, math.atan2(y, x)))
        self._robot.set_off(goal, tree())
        self._robot.track(lambda: math.dist(self._robot.position(), start) > 1)

    def pass_obstacle(self) -> float:
        """Put a box on the route ahead, and return how near the robot comes to it."""
        robot, box = self._robot, polylines.resample(self._route, 0.1)[round(10 * AHEAD)] + BOX
        robot.show_obstacle(box)
        self._changed_at = time.monotonic()
        track = robot.track(lambda: self._has_passed(box[0]))
        return float(polylines.distances(box, track).min())

    def drag(self) -> tuple[float, float]:
        """Return the seconds until Nav2 has a path by way of a point, and until the robot turns."""
        robot, old = self._robot, self._route
        angles = np.linspace(0, 2 * np.pi, 36)
        ring = robot.position() + ASIDE * np.column_stack([np.cos(angles), np.sin(angles)])
        aside = ring[polylines.distances(ring, old) > ASIDE / 2].tolist()
        point = np.array(max(filter(self._is_in_sight, aside), key=self._world.clearance_at))
        tick, began = self.requests[-1].tick, time.monotonic()
        self._clicks.publish(msg.Click(id=str(began), tick=tick, kind="correction", point=point))
        robot.wait(lambda: polylines.distances(point, self._route) < NEAR, "the dragged route")
        planned = time.monotonic()
        robot.wait(lambda: polylines.distances(np.array(robot.position()), old) > OFF, "a turn")
        return planned - began, time.monotonic() - began

    def _has_passed(self, point: Floats) -> bool:
        """Tell whether the rest of the route only leads away from a point, which is well behind."""
        away = np.linalg.norm(self._route - point, axis=1)
        return bool(away.argmin() == 0 and away[0] > 2)

    def _is_in_sight(self, point: Point) -> bool:
        line = polylines.resample(np.array([self._robot.position(), point]), 0.1)
        return bool(self._feed.costmap and self._feed.costmap.at(line).max() < INSCRIBED)

    def _on_plan(self, plan: Any) -> None:
        self._route = points_of(plan)
        if self._feed.costmap and time.monotonic() > self._changed_at + 1:
            self.checked += 1
            line = polylines.resample(self._route, self._feed.costmap.resolution)
            self.blocked += bool(self._feed.costmap.at(line).max() >= LETHAL)
