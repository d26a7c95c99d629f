"""Episodes: where they start, where they should end, and how they did."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np
from scipy import ndimage

from ahirl_core.arrays import Bools, Floats, Ints, Point, Pose
from ahirl_core.errors import InputError
from ahirl_core.routes import IMPASSABLE, Routes
from ahirl_core.world import World
from ahirl_sim import ant

CLEARANCE = 1.0  # m that a start, a goal and some route between them keep from walls
PASSABLE = 0.4  # m from a wall under which the ant can't pass
SUCCESS_RADIUS = 0.4
FALLEN = 0.3  # uprightness
STEP_LIMIT = 500
STEPS_PER_METRE = 20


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

    @classmethod
    def between(cls, world: World, start: Pose, goal: Point) -> Task:
        """Make the task with the benchmark's step limit, or say why there is none."""
        world.check_free(start[:2], "the start")
        world.check_free(goal, "the goal")
        if not math.isfinite(start[2]):
            raise InputError("the start's heading is not finite")
        passable = world.clearance >= PASSABLE
        regions = ndimage.label(passable)[0].ravel()[world.cells([start[:2], goal])]
        if regions[0] == 0 or regions[0] != regions[1]:
            raise InputError(
                f"the goal at ({goal[0]:.2f}, {goal[1]:.2f}) is unreachable: "
                f"no route to it keeps {PASSABLE} m from walls"
            )
        if world.generated:
            return cls(world, start, goal, STEP_LIMIT)
        route = Routes.search(world, np.where(passable, 1.0, IMPASSABLE), goal).path(start[:2])
        length = np.hypot(*np.diff(route, axis=0).T).sum()
        return cls(world, start, goal, max(STEP_LIMIT, math.ceil(STEPS_PER_METRE * length)))

    def outcome(self, qpos: Floats, step: int) -> Outcome:
        """Judge the ant's state after `step` steps."""
        return self.outcome_at((qpos.item(0), qpos.item(1)), float(ant.uprightness(qpos)), step)

    def outcome_at(self, position: Point, uprightness: float, step: int) -> Outcome:
        """Judge by the two things that count, which a batch works out for all ants at once."""
        if not uprightness >= FALLEN or self.world.is_wall(position):
            return Outcome.FALL
        if math.dist(position, self.goal) <= SUCCESS_RADIUS:
            return Outcome.SUCCESS
        return Outcome.TIMEOUT if step >= self.step_limit else Outcome.RUNNING


@dataclass(frozen=True)
class Scenario:
    """An episode's world and goal, before its start is chosen."""

    world: World
    goal: Point
    separation: float = 5.0  # m between start and goal, at least
    other_room: bool = False  # start in another quarter of the world than the goal

    @classmethod
    def draw(
        cls, world: World, rng: np.random.Generator, separation: float, other_room: bool = False
    ) -> Scenario:
        """Draw a goal that has a valid start."""
        x, y = _sample(world, _goals(world, separation), rng, 1)[0].tolist()
        return cls(world, (x, y), separation, other_room)

    def starts(self, rng: np.random.Generator, count: int) -> Floats:
        """Draw valid starts evenly, as rows of x, y and yaw."""
        world, goal = self.world, self.world.to_grid(self.goal)
        regions, step = _regions(world), world.cell / 2
        region = regions[round(goal[1] / step), round(goal[0] / step)]
        y, x = np.arange(regions.shape[0])[:, None] * step, np.arange(regions.shape[1]) * step
        valid = (regions == region) & (np.hypot(x - goal[0], y - goal[1]) >= self.separation + step)
        if self.other_room:
            mid_x, mid_y = x.max() / 2, y.max() / 2
            valid &= ((x > mid_x) != (goal[0] > mid_x)) | ((y > mid_y) != (goal[1] > mid_y))
        if region == 0 or not valid.any():
            raise InputError(f"no start is {self.separation} m from the goal and joined to it")
        points = _sample(world, valid, rng, count)
        return np.column_stack([points, rng.uniform(-math.pi, math.pi, count)])

    def task(self, start: Floats | Pose) -> Task:
        """Complete the setting with a start."""
        x, y, yaw = map(float, start)
        return Task.between(self.world, (x, y, yaw), self.goal)


@lru_cache(maxsize=4)
def _regions(world: World) -> Ints:
    """Number the connected parts of the floor that keep `CLEARANCE`, on the half-cell lattice."""
    return ndimage.label(world.fine_clearance >= CLEARANCE - 1e-9, np.ones((3, 3)))[0]


@lru_cache(maxsize=4)
def _goals(world: World, separation: float) -> Bools:
    """Mark the lattice points whose region reaches far enough from them for a start."""
    regions = _regions(world)
    goals = np.zeros(regions.shape, bool)
    far = separation / (world.cell / 2) + 2  # lattice steps, with room for both points' jitter
    for number, window in enumerate(ndimage.find_objects(regions), start=1):
        inside = regions[window] == number
        if max(inside.shape) > 2 * far + 1:
            goals[window] |= inside
            continue
        points = np.argwhere(inside)
        angles = np.linspace(0, 2 * math.pi, 32, endpoint=False)
        extremes = points[(points @ [np.cos(angles), np.sin(angles)]).argmax(axis=0)]
        goals[window][inside] = np.linalg.norm(points[:, None] - extremes, axis=2).max(1) >= far
    if not goals.any():
        raise InputError(
            f"the map has no room for the ant, which needs two joined places {separation} m "
            f"apart and {CLEARANCE} m from walls; --scale enlarges a map"
        )
    return goals


def _sample(world: World, allowed: Bools, rng: np.random.Generator, count: int) -> Floats:
    row, col = np.divmod(rng.choice(np.flatnonzero(allowed), count), allowed.shape[1])
    step = world.cell / 2
    slack = np.clip((world.fine_clearance[row, col] - CLEARANCE) / math.sqrt(2), 0, 0.49 * step)
    jitter = rng.uniform(-1, 1, (count, 2)) * slack[:, None]
    return world.to_map(np.column_stack([col, row]) * step + jitter)
