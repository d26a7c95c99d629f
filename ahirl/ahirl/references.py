"""Ways to steer that learn nothing, beside which a policy is measured."""

import numpy as np

from ahirl_core.arrays import Floats, Point
from ahirl_core.tasks import Task
from ahirl_high_level.pilot import HeldSubgoal
from ahirl_high_level.policy import Plan
from ahirl_operator.hidden_cost import HiddenCost
from ahirl_operator.scripted import ScriptedOperator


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


class OperatorGuide:
    """A scripted operator who steers alone."""

    def __init__(self, operator: ScriptedOperator, number: int, task: Task) -> None:
        self._operator, self._number, self._task = operator, number, task
        self._held: HeldSubgoal | None = None
        self.attempts = 0

    def subgoal(self, step: int, qpos: Floats, qvel: Floats) -> Point:
        """Click again when the last click is used up."""
        task, position = self._task, (qpos.item(0), qpos.item(1))
        if self._held is None or self._held.is_over(position, step):
            self._held = HeldSubgoal(
                self._operator.click(task.world, task.goal, position, self._number, step), step
            )
            self.attempts += 1
        return self._held.subgoal
