"""The planner at work on one world and goal."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from ahirl_core.arrays import Floats, Ints, Point
from ahirl_core.routes import Routes, grid_length, line_cells
from ahirl_core.world import World
from ahirl_high_level.policy import Plan

STEERING_REACH = 1.0  # m
PROPOSAL_REACH = 2.2  # m: about as far as people click
WORTH_ASKING = 0.35  # expected regret, as a share of the cost of the next stretch


@dataclass(frozen=True)
class _Problem:
    """Equal to another with the same content."""

    world: World = field(compare=False)
    costs: Floats = field(compare=False)
    goal: Point
    digest: bytes

    @classmethod
    def of(cls, world: World, goal: Point, costs: Floats) -> Self:
        return cls(world, costs, goal, hashlib.sha256(world.id.encode() + costs.tobytes()).digest())


@lru_cache(maxsize=1)  # an episode begins with the searches that chose its start
def _search_all(problem: _Problem) -> list[Routes]:
    return [Routes.search(problem.world, cost, problem.goal) for cost in problem.costs]


class RoutePlan(Plan):
    """Follows the cheapest route under the estimated cost. The ensemble is searched on demand."""

    def __init__(
        self, world: World, goal: Point, cost: Floats, ensemble: Callable[[], Floats]
    ) -> None:
        """`ensemble` returns costs that the clicks so far allow, as [member, row, col]."""
        self._world, self._goal, self._cost, self._ensemble = world, goal, cost, ensemble
        self._routes = Routes.search(world, cost, goal)

    def subgoal(self, qpos: Floats, qvel: Floats) -> Point:
        """Return a point a little way along the route."""
        return self._routes.ahead((qpos.item(0), qpos.item(1)), STEERING_REACH)

    def proposals(self, qpos: Floats, qvel: Floats) -> Floats:
        """Return a point on the route, as far off as a click."""
        return np.array(
            [self._routes.ahead(point, PROPOSAL_REACH) for point in qpos[:, :2].tolist()]
        )

    def votes(self, qpos: Floats, qvel: Floats) -> Floats:
        """Return where each member's route leads."""
        return self._world.centres(self._choices(qpos[:, :2])[1:])

    def doubts(self, qpos: Floats, qvel: Floats) -> Floats:
        """Return what the members expect the policy's choice to lose against their own.

        Members that split between two equally good routes lose nothing, and raise no doubt.
        """
        world, positions = self._world, qpos[:, :2]
        costs, cost_to_go, _ = self._members
        cells = self._choices(positions)
        ends = world.centres(cells)
        crossed, lengths = (
            line_cells(world, positions, ends, 12),
            grid_length(world, positions, ends),
        )
        member = np.arange(len(costs))[:, None]
        ours = costs[:, crossed[0]].mean(axis=2) * lengths[0] + cost_to_go[:, cells[0]]
        stretch = costs[member[..., None], crossed[1:]].mean(axis=2) * lengths[1:]
        regret = (ours - stretch - cost_to_go[member, cells[1:]]) / (stretch + 1e-12)
        return np.asarray(np.clip(regret, 0, 0.5).mean(axis=0) / WORTH_ASKING)

    def route(self, qpos: Floats, qvel: Floats) -> Floats:
        """Return the whole route."""
        return self._routes.path((qpos.item(0), qpos.item(1)))

    def cost(self) -> Floats:
        """Return the estimated cost."""
        return self._cost

    @cached_property
    def _members(self) -> tuple[Floats, Floats, Ints]:
        """Each member's cost and cost to go, and the successors of the estimate and of each."""
        costs = self._ensemble()
        routes = _search_all(_Problem.of(self._world, self._goal, costs))
        return (
            costs.reshape(len(costs), -1),
            np.array([each.cost_to_go for each in routes]),
            np.array([each.successor for each in (self._routes, *routes)]),
        )

    def _choices(self, positions: Floats) -> Ints:
        """Return the cell that the estimate, and then each member, would click."""
        successors, cols = self._members[2], self._world.walls.shape[1]
        which = np.arange(len(successors))[:, None]
        start = self._world.cells(positions)
        reach, trail = PROPOSAL_REACH / self._world.cell, [start + 0 * which]
        for _ in range(round(1.5 * reach)):
            trail.append(successors[which, trail[-1]])
        cells = np.array(trail)
        row, col = np.divmod(cells, cols)
        far = np.hypot(row - row[0], col - col[0]) >= reach
        far[-1] = True
        return cells[far.argmax(axis=0), which, np.arange(len(start))]
