"""The one route search: a coarse graph whose moves are checked against the map's own pixels.

Costs are coarse and only passability is fine. There is a node for each 0.25 m cell, with a move
to each of 16 neighbours. A cost per metre is an array [node, direction], or [node] if it is the
same in every direction. It is positive, and infinite where no route may go.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ahirl_core import kernels
from ahirl_core.arrays import Bools, Floats, Ints, Point
from ahirl_core.errors import InputError
from ahirl_core.kernels import ANGLES, DIRECTIONS, SPACING
from ahirl_core.world import World

ROUTE_SPACING = 0.1  # m between the points of a smooth route
ROUNDING_PASSES = 10  # which round a corner over about 0.3 m to each side


class NoRouteError(InputError):
    """No route joins two places."""


def walls_of(world: World) -> kernels.Walls:
    """Return a world's distances from walls as the compiled loops take them."""
    return kernels.Walls(world.fine_clearance, world.lattice_step)


class Roadmap:
    """Where a robot that keeps `radius` from walls can go. With 0, walls are not in the way."""

    def __init__(self, world: World, radius: float) -> None:
        self.world, self.radius = world, float(radius)
        cols, rows = np.ceil(world.extent / SPACING - 1e-6).astype(int).tolist()
        self.shape = rows, cols
        walls = walls_of(world)
        points = kernels.place_nodes(walls, rows, cols, self.radius)
        lengths = kernels.measure_moves(walls, points, cols, self.radius)
        self.graph = kernels.Graph(walls, self.radius, cols, points, lengths)

    @classmethod
    def of(cls, world: World, radius: float) -> Roadmap:
        """Return the roadmap, which is made once for each world and radius."""
        return world.derived((cls, radius), lambda: cls(world, radius))

    def __len__(self) -> int:
        return len(self.graph.points)

    @cached_property
    def points(self) -> Floats:
        """Each node's place in the map frame, as [node, xy]."""
        return self.world.to_map(self.graph.points)

    @cached_property
    def clearance(self) -> Floats:
        """Each node's distance from the nearest wall."""
        return kernels.clearances(self.graph.walls, self.graph.points).astype(np.float32)

    @cached_property
    def open(self) -> Bools:
        """Which nodes have a move."""
        return np.asarray(np.isfinite(self.graph.lengths).any(axis=1))

    @cached_property
    def floors(self) -> Ints:
        """The floor type under each node."""
        if not self.world.floor_names:
            return np.zeros(len(self), np.uint8)
        return self.world.floors.ravel()[self.world.cells(self.points)]

    @property
    def headings(self) -> Floats:
        """Each direction's angle in the map frame."""
        return ANGLES[:DIRECTIONS] + self.world.origin[2]

    def nodes(self, points: ArrayLike) -> Ints:
        """Return the node of the cell under each point, or of the nearest cell."""
        index = np.clip(self.world.to_grid(points) / SPACING, 0, np.array(self.shape[::-1]) - 1)
        return index.astype(np.intp) @ (1, self.shape[1])

    def entry(self, point: Point) -> int:
        """Return the node at which a robot at `point` joins the graph, or -1 if there is none."""
        return kernels.entry(self.graph, *self.world.along_grid(point))

    def entries(self, points: Floats) -> Ints:
        """Return the `entry` of each row of x and y."""
        along = self.world.to_grid(points).tolist()
        return np.array([kernels.entry(self.graph, x, y) for x, y in along], np.int64)

    def search(
        self,
        cost: Floats,
        root: Point,
        *,
        inward: bool = True,
        until: Point | None = None,
        beyond: float = 1.0,
        only: Floats | None = None,
    ) -> Routes:
        """Find the cheapest routes to `root`, or from it if not `inward`.

        With `until`, stop once that point's route is known, and with it each node through which
        a route between the two costs under `beyond` times the cheapest. With `only`, stop as
        soon as the routes of those points are known.
        """
        cost = np.ascontiguousarray(cost, np.float32).reshape(len(self), -1)
        if cost.shape[1] not in (1, DIRECTIONS):
            raise ValueError(f"a cost has 1 or {DIRECTIONS} values for each node")
        target, floor = -1, 0.0
        if until is not None:
            target, floor = self._entry_or_refuse(until), 0.999 * float(cost.min())
        wanted = np.zeros(0, np.int64) if only is None else self.entries(only)
        stop = kernels.Stop(target, float(beyond), floor, wanted[wanted >= 0])
        found = kernels.search(self.graph, cost, self._entry_or_refuse(root), inward, stop)
        return Routes(self, cost, root, inward, *found)

    def route(self, cost: Floats, start: Point, goal: Point) -> Floats:
        """Return the cheapest route as a smooth line, in rows of x and y."""
        return self.smooth(self.search(cost, goal, until=start).corners(start))

    def smooth(self, corners: Floats) -> Floats:
        """Return a route's points 0.1 m apart, with its corners rounded where there is room."""
        lines = self.world.to_grid(corners)
        # Each corner stays a point, so that no piece cuts one off before room is checked.
        pieces = np.maximum(np.ceil(np.hypot(*np.diff(lines, axis=0).T) / ROUTE_SPACING), 1)
        marks = np.append(0, np.cumsum(pieces))
        route = np.column_stack([np.interp(np.arange(marks[-1] + 1), marks, a) for a in lines.T])
        kernels.round_corners(self.graph, route, ROUNDING_PASSES)
        route = self.world.to_map(route)
        route[[0, -1]] = corners[[0, -1]]
        return route

    def crossings(self, route: Floats) -> tuple[Ints, Floats]:
        """List what any route pays for: indices into a flat [node, direction] cost, and metres."""
        return kernels.crossings(self.graph, self.world.to_grid(route))

    def _entry_or_refuse(self, point: Point) -> int:
        if (node := self.entry(point)) < 0:
            raise NoRouteError(
                f"({point[0]:.2f}, {point[1]:.2f}) is unreachable: "
                f"no place near it is {self.radius:.2g} m from walls"
            )
        return node


@dataclass(frozen=True, eq=False)
class Routes:
    """The cheapest routes between one root and the nodes that a search reached."""

    roadmap: Roadmap
    cost: Floats
    root: Point
    inward: bool  # the routes lead to the root
    totals: Floats  # each node's route's cost; infinite if it was not reached
    parents: Ints  # each node's neighbour on the way to the root

    def total(self, point: Point) -> float:
        """Return the cost of a point's route, which is infinite if it has none."""
        node = self.roadmap.entry(point)
        return float(self.totals[node]) if node >= 0 else math.inf

    def cost_of(self, route: Floats) -> float:
        """Return what any route costs under the cost that was searched."""
        moves, metres = self.roadmap.crossings(route)
        return float(self.cost.ravel()[moves // (DIRECTIONS // self.cost.shape[1])] @ metres)

    def path(self, point: Point) -> Floats:
        """Return a point's route through each of its nodes, in the order of travel."""
        return self.roadmap.world.to_map(self._path(point))

    def corners(self, point: Point) -> Floats:
        """Return a point's route as a few straight lines, in the order of travel."""
        lines = kernels.straighten(self.roadmap.graph, self.cost, self._path(point))
        corners = self.roadmap.world.to_map(lines)
        corners[[0, -1]] = (point, self.root) if self.inward else (self.root, point)
        return corners

    def by_way_of(self, onward: Routes, points: Floats) -> Iterator[tuple[int, Floats]]:
        """Yield the index and the route of each point that joins this root to that of `onward`."""
        graph, world = self.roadmap.graph, self.roadmap.world
        for index, node in enumerate(self.roadmap.entries(points).tolist()):
            if node >= 0 and self.parents[node] >= 0 and onward.parents[node] >= 0:
                lines = kernels.by_way_of(graph, self.cost, self.parents, onward.parents, node)
                yield index, np.vstack([self.root, world.to_map(lines), onward.root])

    def stretches(self, points: Floats, reach: float, cost: Floats) -> tuple[Ints, Ints, Floats]:
        """Follow each point's route for `reach`. Return its two end nodes and the `cost` paid."""
        graph, along = self.roadmap.graph, self.roadmap.world.to_grid(points)
        return kernels.stretches(graph, self.parents, cost, along, float(reach))

    def ahead(self, point: Point, reach: float) -> Point:
        """Return a point about `reach` along the way to the root, which a straight line gets to.

        A robot that is cut off from the root is told to stay where it is.
        """
        graph, world = self.roadmap.graph, self.roadmap.world
        node = kernels.ahead(graph, self.parents, *world.along_grid(point), reach)
        if node < 0:
            return point
        if self.parents.item(node) == node:
            return self.root
        x, y = graph.points[node].tolist()
        return world.place(y / world.cell, x / world.cell)

    def _path(self, point: Point) -> Floats:
        roadmap, node = self.roadmap, self.roadmap.entry(point)
        if node < 0 or self.parents[node] < 0:
            x, y = self.root if self.inward else point
            raise NoRouteError(
                f"the goal at ({x:.2f}, {y:.2f}) is unreachable: "
                f"no route to it keeps {roadmap.radius:.2g} m from walls"
            )
        nodes = kernels.follow(self.parents, node)
        path = np.empty((len(nodes) + 2, 2))
        path[0], path[-1] = map(roadmap.world.along_grid, (point, self.root))
        path[1:-1] = roadmap.graph.points[nodes]
        return path if self.inward else path[::-1].copy()
