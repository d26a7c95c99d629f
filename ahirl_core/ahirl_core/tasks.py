"""Episodes: where they start, where they should end, and how they did."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from ahirl_core import polylines
from ahirl_core.arrays import Floats, Point, Pose
from ahirl_core.errors import InputError
from ahirl_core.roadmap import NoRouteError, Roadmap
from ahirl_core.robots import ANT, Robot, uprightness
from ahirl_core.start_places import StartPlaces
from ahirl_core.world import World

FALLEN = 0.3  # uprightness
STEP_LIMIT = 500  # the least


class Outcome(IntEnum):
    """How an episode ended. The values are stored in runs and bags."""

    RUNNING = 0
    SUCCESS = 1
    FALL = 2
    TIMEOUT = 3
    SKIPPED = 4


@dataclass(frozen=True)
class Task:
    """One episode's set-up."""

    world: World
    start: Pose
    goal: Point
    step_limit: int
    robot: Robot = ANT

    @classmethod
    def between(
        cls, world: World, start: Pose, goal: Point, robot: Robot = ANT, step_limit: int = 0
    ) -> Task:
        """Make the task, or say why there is none. By default the shortest route sets its limit."""
        world.check_free(start[:2], "the start")
        world.check_free(goal, "the goal")
        if not math.isfinite(start[2]):
            raise InputError("the start's heading is not finite")
        if goal != start[:2] and world.clearance_at(goal) < robot.least_clearance:
            raise NoRouteError(
                f"the goal at ({goal[0]:.2f}, {goal[1]:.2f}) is unreachable: "
                f"it is under {robot.least_clearance:.2g} m from a wall"
            )
        roadmap = Roadmap.of(world, robot.passable)
        shortest = roadmap.search(np.ones(len(roadmap)), goal, until=start[:2]).path(start[:2])
        task = cls(world, start, goal, step_limit or STEP_LIMIT, robot)
        return task if step_limit else task.with_time_for(shortest)

    def with_time_for(self, route: Floats) -> Task:
        """Return the task with the step limit that a route earns, if that is more."""
        earned = math.ceil(self.robot.steps_per_metre * polylines.length(route))
        return replace(self, step_limit=max(self.step_limit, earned))

    def outcome(self, qpos: Floats, step: int) -> Outcome:
        """Judge the robot's state after `step` steps."""
        return self.outcome_at((qpos.item(0), qpos.item(1)), float(uprightness(qpos)), step)

    def outcome_at(self, position: Point, upright: float, step: int) -> Outcome:
        """Judge by the two things that count, which a batch works out for all robots at once."""
        world, touch = self.world, self.robot.touch
        if not upright >= FALLEN or (
            world.clearance_at(position) < touch if touch else world.is_wall(position)
        ):
            return Outcome.FALL
        if math.dist(position, self.goal) <= self.robot.success_radius:
            return Outcome.SUCCESS
        return Outcome.TIMEOUT if step >= self.step_limit else Outcome.RUNNING


@dataclass(frozen=True)
class Scenario:
    """An episode's world and goal, before its start is chosen."""

    world: World
    goal: Point
    separation: float = 5.0  # m between start and goal, at least
    other_room: bool = False  # start in another quarter of the world than the goal
    robot: Robot = ANT
    step_limit: int = 0  # with 0, it follows from the shortest route

    def with_any_goal(self, rng: np.random.Generator) -> Scenario:
        """Return the scenario with a goal drawn evenly from those that have a valid start."""
        return replace(self, goal=StartPlaces.of(self.world, self.robot).goal(rng, self.separation))

    def starts(self, rng: np.random.Generator, count: int) -> Floats:
        """Draw valid starts evenly, as rows of x, y and yaw."""
        places = StartPlaces.of(self.world, self.robot)
        points = places.starts(rng, count, self.goal, self.separation, self.other_room)
        return np.column_stack([points, rng.uniform(-math.pi, math.pi, count)])

    def task(self, start: Floats | Pose) -> Task:
        """Complete the scenario with a start."""
        x, y, yaw = map(float, start)
        return Task.between(self.world, (x, y, yaw), self.goal, self.robot, self.step_limit)
