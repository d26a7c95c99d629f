"""What the policy thinks, for display: its route, its cost, its doubt and its rules."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.publisher import Publisher
from std_msgs.msg import Header

from ahirl_core.arrays import Ints
from ahirl_core.robots import Robot
from ahirl_core.ros import convert, topics
from ahirl_core.ros.node import GraphNode
from ahirl_core.tasks import Task
from ahirl_core.world import World
from ahirl_high_level.director import Director
from ahirl_high_level.heat import cost_heat, doubt_heat
from ahirl_high_level.labels import Label
from ahirl_high_level.learned import Learned
from ahirl_high_level.policy import Plan, Policy
from ahirl_high_level.ros.learned import to_learned
from ahirl_high_level.rule_finding import learned_by
from ahirl_msgs import msg

PERIOD = 0.1  # s
ROUTE_POINTS = 100
HEAT_HEIGHT = -0.04  # m: under all else that RViz draws on the floor

Heat = Callable[[Plan, World, Robot], Ints]


class OverlayPublisher:
    """Works only while someone subscribes, and does the slow work on a thread of its own."""

    def __init__(self, node: GraphNode, director: Director, tick: Callable[[], msg.Tick]) -> None:
        self._node, self._director, self._tick = node, director, tick
        self._route, self._learned = node.advertise(topics.ROUTE), node.advertise(topics.LEARNED)
        self._heat: dict[Heat, Publisher] = {
            cost_heat: node.advertise(topics.COST),
            doubt_heat: node.advertise(topics.UNCERTAINTY),
        }
        self._world = ""  # the id of the episode's
        self._shown: dict[Publisher, object] = {}  # what each last showed, or is about to
        self._painter = ThreadPoolExecutor(1, "overlays")
        self._painting: list[Future[None]] = []
        node.every(PERIOD, self._update)

    def close(self) -> None:
        """Wait for the work under way."""
        self._painter.shutdown(cancel_futures=True)

    def clear(self) -> None:
        """Take down what was about the last episode, as a new one begins."""
        if self._shown.pop(self._route, None):
            self._route.publish(Path(header=Header(frame_id=convert.MAP_FRAME)))
        if (task := self._director.task) is None or task.world.id == self._world:
            return
        self._world, cells = task.world.id, task.world.coarse
        for publisher in self._heat.values():
            if self._shown.pop(publisher, None):
                publisher.publish(convert.to_grid(cells, np.zeros(cells.walls.shape, np.int8)))
        if self._shown.pop(self._learned, None):
            self._learned.publish(to_learned(Learned(), self._tick(), 0))

    def _update(self) -> None:
        director, task = self._director, self._director.task
        if not (task and director.plan and director.plan.done()):
            return
        plan = director.plan.result()
        if director.moments and self._is_news(self._route, (plan, director.now)):
            self._publish_route()
        if not all(each.done() for each in self._painting):
            return
        for each in self._painting:
            each.result()
        jobs, learner = [], director.learner
        for heat, publisher in self._heat.items():
            if self._is_news(publisher, plan):
                jobs.append((publisher, partial(_grid, heat, plan, task)))
        if learner.policy.done() and self._is_news(self._learned, learner.policy):
            policy = learner.policy.result().briefed(director.briefing)
            about = policy, task.world, tuple(learner.labels), self._tick()
            jobs.append((self._learned, partial(_learned, *about)))
        self._painting = [self._painter.submit(self._paint, task.world.id, *job) for job in jobs]

    def _is_news(self, publisher: Publisher, subject: object) -> bool:
        if self._shown.get(publisher) == subject or not publisher.get_subscription_count():
            return False
        self._shown[publisher] = subject
        return True

    def _publish_route(self) -> None:
        route, header = self._director.route(), Header(frame_id=convert.MAP_FRAME)
        kept = np.linspace(0, len(route) - 1, min(len(route), ROUTE_POINTS)).round().astype(int)
        poses = [PoseStamped(header=header, pose=convert.to_pose(x, y)) for x, y in route[kept]]
        self._route.publish(Path(header=header, poses=poses))

    def _paint(self, world: str, publisher: Publisher, make: Callable[[], object]) -> None:
        def publish(message: object) -> None:
            if world == self._world:  # else another maze came meanwhile
                publisher.publish(message)

        self._node.soon(publish, make())


def _grid(heat: Heat, plan: Plan, task: Task) -> object:
    world = task.world.coarse
    return convert.to_grid(world, heat(plan, world, task.robot), HEAT_HEIGHT)


def _learned(policy: Policy, world: World, labels: Sequence[Label], tick: msg.Tick) -> object:
    return to_learned(learned_by(policy, world, labels), tick, len(labels))
