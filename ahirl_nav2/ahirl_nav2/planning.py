"""Paths for Nav2: the taught costs, under the live costmap."""

import math
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum, auto
from itertools import pairwise

import numpy as np

from ahirl_core import kernels, polylines
from ahirl_core.arrays import Floats, Point
from ahirl_core.errors import InputError
from ahirl_core.roadmap import NoRouteError, Roadmap
from ahirl_core.robots import Robot
from ahirl_nav2.costmap import INSCRIBED, LETHAL, UNKNOWN, Costmap
from ahirl_nav2.live_roadmap import LiveRoadmap

PATH_SPACING = 0.05  # m: Nav2's controllers count ahead in poses, and are tuned for this
PASSED = 0.7  # m from a dragged point, as from a goal of a drive through several
_CELLS = {INSCRIBED: "too near an obstacle", LETHAL: "in an obstacle", UNKNOWN: "in unknown space"}


class Failure(Enum):
    """Each has the name of an error code of Nav2's planning actions."""

    UNKNOWN = auto()
    TF_ERROR = auto()
    START_OUTSIDE_MAP = auto()
    GOAL_OUTSIDE_MAP = auto()
    START_OCCUPIED = auto()
    GOAL_OCCUPIED = auto()
    NO_VALID_PATH = auto()
    NO_VIAPOINTS_GIVEN = auto()


class PlanningError(InputError):
    """A request gets no path."""

    def __init__(self, failure: Failure, message: str) -> None:
        super().__init__(message)
        self.failure = failure


class PathPlanner:
    """No path enters a lethal or unknown cell, or an inscribed one but to leave the start's."""

    def __init__(self, roadmap: LiveRoadmap, taught: Floats) -> None:
        """`taught` is the cost per metre on the map's roadmap, as [node, direction]."""
        self.roadmap, self._costmap, self._taught = roadmap, roadmap.costmap, taught
        self._cost = taught * roadmap.surcharge()[:, None]

    @classmethod
    def of(
        cls,
        mapped: Roadmap,
        robot: Robot,
        taught: Floats,
        costmap: Costmap,
        earlier: "PathPlanner | None" = None,
    ) -> "PathPlanner":
        """Return the planner for a costmap, which is `earlier` itself if nothing has changed."""
        if not (earlier and earlier.roadmap.mapped is mapped and earlier.roadmap.robot == robot):
            return cls(LiveRoadmap(mapped, robot, costmap), taught)
        if earlier._taught is taught and earlier._costmap.same_as(costmap):
            return earlier
        return cls(LiveRoadmap(mapped, robot, costmap, earlier.roadmap), taught)

    def path(self, start: Point, goals: Sequence[Point]) -> Floats:
        """Return the cheapest way through the goals in order, as rows of x and y."""
        if not goals:
            raise PlanningError(Failure.NO_VIAPOINTS_GIVEN, "the request has no goal")
        self._check(start, "start", LETHAL, Failure.START_OUTSIDE_MAP, Failure.START_OCCUPIED)
        for goal in goals:
            self._check(goal, "goal", INSCRIBED, Failure.GOAL_OUTSIDE_MAP, Failure.GOAL_OCCUPIED)
        legs = [self._leg(*ends) for ends in pairwise([start, *goals])]
        path = np.vstack([legs[0], *(leg[1:] for leg in legs[1:])])
        values = self._costmap.at(polylines.resample(path, self._costmap.resolution / 2))
        escaped = np.logical_or.accumulate(values < INSCRIBED)
        if (values >= np.where(escaped, INSCRIBED, LETHAL)).any():
            raise PlanningError(Failure.NO_VALID_PATH, "an obstacle hems in the start or a goal")
        return path

    def _check(self, point: Point, what: str, least: int, outside: Failure, taken: Failure) -> None:
        place = f"the {what} at ({point[0]:.2f}, {point[1]:.2f})"
        if not (all(map(math.isfinite, point)) and self._costmap.contains(point)):
            raise PlanningError(outside, f"{place} is off the costmap")
        if (value := int(self._costmap.at(point))) >= least:
            raise PlanningError(taken, f"{place} is {_CELLS[value]}")

    def _leg(self, start: Point, goal: Point) -> Floats:
        try:
            route = self.roadmap.route(
                self._cost, self._in_the_clear(start), self._in_the_clear(goal)
            )
        except NoRouteError as error:
            raise PlanningError(Failure.NO_VALID_PATH, f"{error} and obstacles") from None
        return polylines.resample(np.vstack([start, route, goal]), PATH_SPACING)

    def _in_the_clear(self, point: Point) -> Point:
        """Return the point, or if it is tight a node beside it.

        Smoothing takes a route as near to obstacles as its ends are.
        """
        roadmap = self.roadmap
        (room,) = kernels.clearances(roadmap.graph.walls, roadmap.world.to_grid([point]))
        if room >= roadmap.radius or (node := roadmap.entry(point)) < 0:
            return point
        x, y = roadmap.points[node].tolist()
        return x, y


class Correction:
    """An operator's drag, which holds for the drive under way however little one label teaches."""

    def __init__(self, goal: Point, point: Point) -> None:
        self._goal, self._point, self._passed = goal, point, False

    def path(self, planner: PathPlanner, start: Point, goals: Sequence[Point]) -> Floats:
        """Plan by way of the dragged point, until the robot has passed it or has another goal."""
        path = planner.path(start, goals)
        self._passed |= math.dist(start, self._point) < PASSED or not same_goal(
            goals[0], self._goal
        )
        # Once it is learned, the smooth path needs no corner at the very point.
        if self._passed or polylines.distances(np.array([self._point]), path)[0] < PASSED / 2:
            return path
        with suppress(PlanningError):  # an obstacle outranks the operator too
            return planner.path(start, [self._point, *goals])
        return path


def same_goal(one: Point, other: Point) -> bool:
    """Tell whether two plans belong to one drive."""
    return math.dist(one, other) < PATH_SPACING
