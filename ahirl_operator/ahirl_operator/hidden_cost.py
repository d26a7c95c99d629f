"""What a scripted operator wants: the benchmark's hidden cost. No learner may look in here."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ahirl_core import kernels, polylines
from ahirl_core.arrays import Floats, Point
from ahirl_core.roadmap import Roadmap, Routes, walls_of
from ahirl_core.robots import Robot
from ahirl_core.rules import AGAINST, AVOIDED, SiteRules
from ahirl_core.world import World

SAMPLE = 0.05  # m between the points at which a route is judged
CLEAN = 1.0  # m for which a clean route may not break rules
_CELL_CORNERS = 0.4 * kernels.SPACING * np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])


class RouteScore(NamedTuple):
    """A route's hidden cost, and metres of it."""

    cost: float
    broken: float  # that break a rule
    corridor: float  # in corridors, if a side is to be kept
    wrong_half: float  # of those

    @property
    def clean(self) -> bool:
        """Whether it breaks rules for under 1 m."""
        return self.broken < CLEAN


@dataclass(frozen=True, eq=False)
class HiddenCost:
    """A metre costs the robot's wall cost times the floor's multiplier and the rules' factor."""

    robot: Robot
    multipliers: Mapping[str, float]  # by floor type; one that is not named is avoided
    rules: SiteRules

    def score(self, world: World, route: Floats) -> RouteScore:
        """Judge any route, planned or walked, at the map's own resolution."""
        points = polylines.resample(route, SAMPLE)
        steps, middles = np.diff(points, axis=0) @ (1, 1j), (points[1:] + points[:-1]) / 2
        verdict = self.rules.judge(world, middles, np.angle(steps)[:, None])
        cost = self._of_places(world, middles)[:, None] * verdict.factor
        return RouteScore(*(np.abs(steps) @ np.hstack([cost, *verdict[1:]])).tolist())

    def routes_to(self, world: World, goal: Point) -> Routes:
        """Return the cheapest routes from everywhere."""
        roadmap, costs = self._on_roadmap(world)
        return roadmap.search(costs[-1], goal)

    def best_route(self, world: World, start: Point, goal: Point) -> Floats:
        """Return the route of a planner that is given this cost."""
        roadmap, costs = self._on_roadmap(world)
        routes = [roadmap.route(cost, start, goal) for cost in costs]
        return min(routes, key=lambda route: self.score(world, route).cost)

    def _of_places(self, world: World, points: Floats) -> Floats:
        floors = np.array([1.0, *(self.multipliers.get(n, AVOIDED) for n in world.floor_names)])
        clearance = kernels.clearances(walls_of(world), world.to_grid(points))
        return floors[world.floors.ravel()[world.cells(points)]] * self.robot.wall_cost(clearance)

    def _on_roadmap(self, world: World) -> tuple[Roadmap, list[Floats]]:
        roadmap = Roadmap.of(world, self.robot.least_clearance)
        return roadmap, world.derived(self, lambda: self._costs(roadmap))

    def _costs(self, roadmap: Roadmap) -> list[Floats]:
        """Return costs to search. A cell pays for the worst rule in any part of it.

        A search can tack up a one-way lane, which no smooth route can. So the last cost counts
        every heading past the square as the wrong way.
        """
        world, rules = roadmap.world, self.rules
        places = self._of_places(world, roadmap.points).astype(np.float32)
        if not rules:
            return [places]
        corners = (roadmap.points[:, None] + _CELL_CORNERS).reshape(-1, 2)
        headings = np.broadcast_to(roadmap.headings, (len(corners), kernels.DIRECTIONS))
        limits = (AGAINST, math.radians(100)) if rules.one_way.any() else (AGAINST,)
        factors = (rules.judge(world, corners, headings, limit).factor for limit in limits)
        return [
            places[:, None] * each.reshape(len(roadmap), 4, -1).max(axis=1).astype(np.float32)
            for each in factors
        ]
