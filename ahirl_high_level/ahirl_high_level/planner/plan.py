"""The planner at work on one world and goal."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np

from ahirl_core.arrays import Floats, Point
from ahirl_core.roadmap import NoRouteError, Routes
from ahirl_high_level.planner.cost_map import CostMap
from ahirl_high_level.policy import Plan

PROPOSAL_REACH = 2.2  # m: about as far as people click
WORTH_ASKING = 0.35  # expected regret, as a share of the cost of the next stretch


class RoutePlan(Plan):
    """Follows the cheapest route under the estimated cost. Each search is made on demand."""

    def __init__(
        self, costs: CostMap, goal: Point, reach: float, members: Callable[[], Sequence[CostMap]]
    ) -> None:
        """Subgoals lie `reach` ahead. `members` returns other costs that the labels allow."""
        self._costs, self._goal, self._reach, self._draw = costs, goal, reach, members
        self._from = lru_cache(maxsize=1)(
            lambda start: costs.roadmap.search(costs.searched, start, inward=False)
        )

    def subgoal(self, qpos: Floats, qvel: Floats) -> Point:
        """Return a point a little way along the route."""
        return self._routes.ahead((qpos.item(0), qpos.item(1)), self._reach)

    def proposals(self, qpos: Floats, qvel: Floats) -> Floats:
        """Return a point on the route, as far off as a click."""
        return np.array([self._routes.ahead(at, PROPOSAL_REACH) for at in qpos[:, :2].tolist()])

    def votes(self, qpos: Floats, qvel: Floats) -> Floats:
        """Return where each member's route leads."""
        ends = [each.stretches(qpos[:, :2], PROPOSAL_REACH, each.cost)[1] for each in self._members]
        return self._costs.roadmap.points[np.array(ends)]

    def doubts(self, qpos: Floats, qvel: Floats) -> Floats:
        """Return what the members expect the policy's next stretch to lose against their own.

        Members that split between two equally good routes lose nothing, and raise no doubt.
        """
        regrets = []
        for member in self._members:
            first, last, ours = self._routes.stretches(qpos[:, :2], PROPOSAL_REACH, member.cost)
            theirs = member.stretches(qpos[:, :2], PROPOSAL_REACH, member.cost)[2]
            ends = member.totals[[last, first]]
            ends[ends == np.inf] = 0.0
            regrets.append((ours + ends[0] - ends[1]) / (theirs + 1e-9))
        return np.asarray(np.clip(regrets, 0, 0.5).mean(axis=0) / WORTH_ASKING)

    def route(self, qpos: Floats, qvel: Floats) -> Floats:
        """Return the whole route."""
        start = qpos.item(0), qpos.item(1)
        try:
            return self._costs.roadmap.smooth(self._routes.corners(start))
        except NoRouteError:  # the robot has strayed to where none begins
            return np.array([start, start])

    def route_via(self, start: Point, point: Point) -> Floats:
        """Return the cheapest route that passes `point`, or as near to it as the robot fits."""
        for _, corners in self._from(start).by_way_of(self._routes, np.array([point])):
            return self._costs.roadmap.smooth(corners)
        raise NoRouteError(f"no route can pass ({point[0]:.2f}, {point[1]:.2f})")

    def cost(self) -> Floats:
        """Return the estimated cost in each cell's cheapest direction."""
        roadmap = self._costs.roadmap
        cells = roadmap.world.coarse
        nodes = roadmap.nodes(cells.centres(np.arange(cells.walls.size)))
        return np.asarray(self._costs.searched.min(axis=1)[nodes].reshape(cells.walls.shape))

    @cached_property
    def _routes(self) -> Routes:
        return self._costs.roadmap.search(self._costs.searched, self._goal)

    @cached_property
    def _members(self) -> list[Routes]:
        return [each.roadmap.search(each.searched, self._goal) for each in self._draw()]
