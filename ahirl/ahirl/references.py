"""Ways to steer that learn nothing, beside which a policy is measured."""

import numpy as np

from ahirl_core.arrays import Floats, Point
from ahirl_core.tasks import Task
from ahirl_high_level.policy import Plan
from ahirl_operator.hidden_cost import HiddenCost


class StraightPlan(Plan):
    """Heads straight for the goal, whatever is in the way."""

    def __init__(self, goal: Point) -> None:
        self._goal = goal

    def proposals(self, qpos: Floats, qvel: Floats) -> Floats:
        """Return the goal for each robot."""
        return np.tile(self._goal, (len(qpos), 1))


class ReferencePlan(Plan):
    """The planner that is given the hidden cost, against which excess cost is measured."""

    def __init__(self, cost: HiddenCost, task: Task) -> None:
        self._routes, self._reach = cost.routes_to(task.world, task.goal), task.robot.steering_reach

    def proposals(self, qpos: Floats, qvel: Floats) -> Floats:
        """Return a point a little way along each robot's cheapest route."""
        return np.array([self._routes.ahead(at, self._reach) for at in qpos[:, :2].tolist()])

    def route(self, qpos: Floats, qvel: Floats) -> Floats:
        """Return the cheapest route."""
        return self._routes.path((qpos.item(0), qpos.item(1)))
