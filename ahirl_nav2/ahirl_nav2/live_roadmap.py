"""A map's roadmap, narrowed by what the robot's costmap holds now."""

import math

import numpy as np

from ahirl_core import kernels
from ahirl_core.arrays import Bools, Floats
from ahirl_core.roadmap import Roadmap
from ahirl_core.robots import Robot
from ahirl_core.world import World
from ahirl_nav2.costmap import HIGHEST_FREE, Costmap

GRADED_SPAN = 4.0  # the surcharge on the dearest free cell, as NavFn has it


class LiveRoadmap(Roadmap):
    """It has the map's nodes, so the taught costs apply to it. Each costmap makes a new one.

    At a distance b from the nearest blocked cell, the clearance is the lesser of the map's and
    b + radius - step, where step is about one cell. So every open move keeps a cell from what
    is blocked, whatever footprint the costmap was inflated by.
    """

    def __init__(
        self, mapped: Roadmap, robot: Robot, costmap: Costmap, earlier: "LiveRoadmap | None" = None
    ) -> None:
        """Only the part in which `costmap` differs from that of `earlier` is worked out again."""
        self.world, self.radius, self.shape = mapped.world, mapped.radius, mapped.shape
        self.mapped, self.robot, self.costmap = mapped, robot, costmap
        self.blocked: Bools = costmap.blocked(self.world)
        self.graph = earlier.graph if earlier else mapped.graph
        changed = self.blocked ^ earlier.blocked if earlier else self.blocked
        if changed.any():
            walls = kernels.Walls(self._clearance_field(changed), self.world.lattice_step)
            points = kernels.place_nodes(walls, *self.shape, self.radius)
            lengths = kernels.measure_moves(walls, points, self.shape[1], self.radius)
            self.graph = kernels.Graph(walls, self.radius, self.shape[1], points, lengths)

    def surcharge(self) -> Floats:
        """Return the factor on each node's taught cost: max(w(live), 1 + 4 (c / 252)^3) / w(map).

        w is the robot's cost of a clearance, so a new obstacle gets the berth that a wall gets.
        c is the costmap's value. Its cube stays about level with w over Nav2's usual inflation,
        which the taught cost holds already, and still charges for graded zones.
        """
        share = np.minimum(self.costmap.at(self.points), HIGHEST_FREE) / HIGHEST_FREE
        live = np.maximum(self.robot.wall_cost(self.clearance), 1 + GRADED_SPAN * share**3)
        return np.maximum(live / self.robot.wall_cost(self.mapped.clearance), 1, dtype=np.float32)

    def _clearance_field(self, changed: Bools) -> Floats:
        world, step = self.world, self.world.lattice_step
        offset = self.radius - step
        reach = math.ceil(max(self.robot.comfort - offset, 2 * step) / world.cell) + 1  # in cells
        # A patch's edge counts as blocked, so it is cut with a rim that is then left out.
        inner, outer = _window(changed, reach), _window(changed, 2 * reach)
        blocked = self.blocked[outer]
        patch = World(blocked, world.cell, world.origin, np.zeros(blocked.shape, np.uint8))
        skip, parts = round(step / patch.lattice_step), round(world.cell / step)
        here = tuple(slice(each.start * parts, each.stop * parts + 1) for each in inner)
        there = tuple(
            slice(each.start - rim.start * parts, each.stop - rim.start * parts)
            for each, rim in zip(here, outer, strict=True)
        )
        distance = np.minimum(patch.fine_clearance[::skip, ::skip][there], reach * world.cell)
        field = self.graph.walls.field.copy()
        field[here] = np.minimum(world.fine_clearance[here], distance + offset)
        return field


def _window(marked: Bools, margin: int) -> tuple[slice, ...]:
    """Return the rectangle that holds the marked cells and a margin, within the grid."""
    ends = (np.flatnonzero(marked.any(axis=1 - axis))[[0, -1]].tolist() for axis in (0, 1))
    return tuple(
        slice(max(first - margin, 0), min(last + 1 + margin, count))
        for (first, last), count in zip(ends, marked.shape, strict=True)
    )
