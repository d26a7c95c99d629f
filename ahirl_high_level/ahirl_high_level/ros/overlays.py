"""What the policy thinks, for display: its route, its cost and its doubt."""

from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from std_msgs.msg import Header

from ahirl_core.ros import convert, topics
from ahirl_core.ros.node import GraphNode
from ahirl_core.tasks import Task
from ahirl_high_level.actions import RobotState
from ahirl_high_level.director import Director
from ahirl_high_level.heat import cost_heat, doubt_heat
from ahirl_high_level.policy import Plan

PERIOD = 0.1  # s
ROUTE_POINTS = 100
HEAT_HEIGHT = -0.04  # m: under all else that RViz draws on the floor


class OverlayPublisher:
    """Works only while someone subscribes, and makes heat maps on a thread of its own."""

    def __init__(self, node: GraphNode, director: Director) -> None:
        self._director = director
        self._route = node.advertise(topics.ROUTE)
        self._heat = {
            cost_heat: node.advertise(topics.COST),
            doubt_heat: node.advertise(topics.UNCERTAINTY),
        }
        self._routed: tuple[Plan, RobotState] | None = None
        self._painted: dict[object, Plan] = {}
        self._painter = ThreadPoolExecutor(1, "heat")
        self._painting: Future[None] = self._painter.submit(lambda: None)
        node.every(PERIOD, self._update)

    def close(self) -> None:
        """Wait for the heat map under way."""
        self._painter.shutdown()

    def _update(self) -> None:
        director = self._director
        if not (director.task and director.moments and director.plan and director.plan.done()):
            return
        plan, now = director.plan.result(), director.moments[-1]
        if self._routed != (plan, now) and self._route.get_subscription_count():
            self._routed = plan, now
            self._publish_route(plan, now)
        if self._painting.done():
            self._painting.result()
            self._painting = self._painter.submit(self._paint, plan, director.task)

    def _publish_route(self, plan: Plan, now: RobotState) -> None:
        route, header = plan.route(now.qpos, now.qvel), Header(frame_id=convert.MAP_FRAME)
        kept = np.linspace(0, len(route) - 1, min(len(route), ROUTE_POINTS)).round().astype(int)
        poses = [PoseStamped(header=header, pose=convert.to_pose(x, y)) for x, y in route[kept]]
        self._route.publish(Path(header=header, poses=poses))

    def _paint(self, plan: Plan, task: Task) -> None:
        world = task.world.coarse
        for heat, publisher in self._heat.items():
            if self._painted.get(heat) is not plan and publisher.get_subscription_count():
                self._painted[heat] = plan
                publisher.publish(
                    convert.to_grid(world, heat(plan, world, task.robot), HEAT_HEIGHT)
                )
