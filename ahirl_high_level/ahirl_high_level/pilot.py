"""Steering by a plan: how long a subgoal is held, and how long the episode may take."""

import math
from dataclasses import dataclass

import numpy as np

from ahirl_core.arrays import Floats, Point, Pose
from ahirl_core.robots import ANT, Robot
from ahirl_core.tasks import Task
from ahirl_high_level.policy import Plan
from ahirl_high_level.senses import Senses

HORIZON = 20  # the paper's H: steps for which a click is followed at most
REACHED = 0.5  # m


@dataclass(frozen=True)
class HeldSubgoal:
    """A clicked or proposed subgoal, followed until it is reached or for H steps."""

    subgoal: Point
    since: int

    def is_over(self, position: Point, step: int) -> bool:
        """Tell whether the next label may be asked for."""
        walked = step - self.since
        return walked >= HORIZON or (walked > 0 and math.dist(position, self.subgoal) <= REACHED)

    def toward(self, position: Point) -> Point:
        """Return the subgoal for this step."""
        return self.subgoal


class Pilot:
    """A policy steering alone."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.attempts = 0  # subgoals issued
        self.senses = Senses()
        self._subgoal, self._until = (0.0, 0.0), 0

    def is_due(self, step: int) -> bool:
        """Tell whether the subgoal is renewed at this step."""
        return step >= self._until

    def subgoal(self, step: int, qpos: Floats, qvel: Floats, senses: Senses | None = None) -> Point:
        """Return the subgoal for this step. Without `senses` the pilot keeps its own trail."""
        if senses:
            self.senses = senses
        elif type(self.plan).sensing is not Plan.sensing:  # a trail costs as much as the steering
            self.senses = self.senses.at((qpos.item(0), qpos.item(1)))
        if self.is_due(step):
            plan = self.plan.sensing(self.senses)
            self._subgoal, self._until = plan.subgoal(qpos, qvel), step + plan.renewal
            self.attempts += 1
        return self._subgoal


def route_from(plan: Plan, robot: Robot, start: Pose) -> Floats:
    """Return the plan's route for a robot that stands at rest."""
    return plan.route(robot.standing(start), np.zeros(robot.nv))


def with_time_for_plan(task: Task, plan: Plan) -> Task:
    """Return the task with the time that its planned route earns. The ant's is the shortest's."""
    if (robot := task.robot) == ANT:
        return task
    return task.with_time_for(route_from(plan, robot, task.start))
