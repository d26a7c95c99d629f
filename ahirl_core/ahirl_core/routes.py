"""Cheapest routes over a grid of costs per metre."""

from __future__ import annotations

import math
import threading
import time
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from ahirl_core.arrays import Floats, Ints, Point
from ahirl_core.world import World

IMPASSABLE = 1e9  # finite, so that a search can leave such a cell

# scipy's search holds the GIL, so a run of large ones would starve the nodes and the display.
LARGE = 10_000  # cells, past which a background thread pauses after each search
PAUSE_PER_CELL, LONGEST_PAUSE = 1.5e-7, 0.02  # s

# Sixteen moves, as (rows, columns), keep lengths within 3% of the straight line's.
MOVES = np.array([(r, c) for r in range(-2, 3) for c in range(-2, 3) if math.gcd(r, c) == 1])
MOVE_LENGTHS = np.hypot(*MOVES.T)
# A move pays a quarter of its length in each of four cells. A diagonal pays for both cells
# beside it, so walls that touch at a corner leave no gap.
_HALF = MOVES / 2
_DIAGONAL = (np.abs(MOVES) == 1).all(axis=1, keepdims=True)
MOVE_CELLS = np.stack(
    [
        0 * MOVES,
        np.where(_DIAGONAL, MOVES * (1, 0), np.floor(_HALF)),
        np.where(_DIAGONAL, MOVES * (0, 1), np.ceil(_HALF)),
        MOVES,
    ],
    axis=1,
).astype(int)
_STENCIL = np.zeros((5, 5, len(MOVES)))
for _move, _cells in enumerate(MOVE_CELLS + 2):
    np.add.at(_STENCIL[..., _move], tuple(_cells.T), MOVE_LENGTHS[_move] / 4)
_MOVE_INDEX = np.zeros((5, 5), int)
_MOVE_INDEX[tuple((MOVES + 2).T)] = np.arange(len(MOVES))


@dataclass(frozen=True, eq=False)
class Routes:
    """The cheapest route from every cell of a world to one goal. Cells are flat indices."""

    world: World
    goal: Point
    cost_to_go: Floats
    successor: Ints  # the goal's cell is its own successor

    @classmethod
    def search(cls, world: World, cost: Floats, goal: Point) -> Routes:
        """Run Dijkstra's algorithm on `cost[row, col]`."""
        windows = sliding_window_view(np.pad(cost, 2, constant_values=IMPASSABLE), (5, 5))
        shifted = windows.transpose(2, 3, 0, 1).reshape(25, -1)  # copies whole rows at a time
        weights = shifted.T @ (_STENCIL.reshape(25, -1) * world.cell)
        graph = csr_array((weights.ravel(), *_edges(cost.shape)), shape=(cost.size, cost.size))
        source = int(world.cells(goal))
        cost_to_go, successor = dijkstra(graph, indices=source, return_predecessors=True)
        successor[source] = source
        if cost.size > LARGE and threading.current_thread() is not threading.main_thread():
            time.sleep(min(cost.size * PAUSE_PER_CELL, LONGEST_PAUSE))
        return cls(world, goal, cost_to_go, successor)

    def path(self, start: Point) -> Floats:
        """Return the route's points, from `start` to the goal."""
        cells = [int(self.world.cells(start))]
        while (after := self.successor.item(cells[-1])) != cells[-1]:
            cells.append(after)
        return np.vstack([start, self.world.centres(np.array(cells[1:-1], int)), self.goal])

    def ahead(self, point: Point, reach: float) -> Point:
        """Return the route's first point at `reach` metres from `point`, or else the goal."""
        rows, cols = self.world.walls.shape
        row, col = self.world.locate(point)
        cell = min(max(int(row), 0), rows - 1) * cols + min(max(int(col), 0), cols - 1)
        while (after := self.successor.item(cell)) != cell:
            r, c = divmod(cell, cols)
            if math.hypot(r + 0.5 - row, c + 0.5 - col) * self.world.cell >= reach:
                return self.world.place(r + 0.5, c + 0.5)
            cell = after
        return self.goal

    def visits(self, starts: Ints) -> tuple[Ints, Ints, Floats]:
        """List what the routes from `starts` pay for: (which route, cell, metres in it)."""
        trail = [starts]
        while not np.array_equal(after := self.successor[trail[-1]], trail[-1]):
            trail.append(after)
        cells, cols = np.array(trail), self.world.walls.shape[1]
        step, route = np.nonzero(cells[1:] != cells[:-1])
        source, target = cells[step, route], cells[step + 1, route]
        move = _MOVE_INDEX[target // cols - source // cols + 2, target % cols - source % cols + 2]
        crossed = source[:, None] + (MOVE_CELLS @ (cols, 1))[move]
        return (
            route.repeat(4),
            crossed.ravel(),
            (MOVE_LENGTHS[move] * self.world.cell / 4).repeat(4),
        )


def grid_length(world: World, starts: Floats, ends: Floats) -> Floats:
    """Return the length of straight lines as the search measures it, to compare with routes."""
    offset = np.abs(world.to_grid(ends) - world.to_grid(starts))
    long, short = offset.max(axis=-1), offset.min(axis=-1)
    root2, root5 = math.sqrt(2), math.sqrt(5)
    return np.maximum(
        long + (root5 - 2) * short, (root5 - root2) * long + (2 * root2 - root5) * short
    )


def line_cells(world: World, starts: Floats, ends: Floats, samples: int = 24) -> Ints:
    """Return the cells at evenly spaced points of straight lines, along a new last axis."""
    share = ((np.arange(samples) + 0.5) / samples)[:, None]
    return world.cells(starts[..., None, :] + share * (ends - starts)[..., None, :])


@lru_cache(maxsize=2)
def _edges(shape: tuple[int, int]) -> tuple[Ints, Ints]:
    """Return the graph's CSR structure. A move off the grid loops back to its own cell."""
    own = np.arange(math.prod(shape), dtype=np.int32).reshape(shape)
    windows = sliding_window_view(np.pad(own, 2, constant_values=-1), (5, 5))
    targets = windows[..., MOVES[:, 0] + 2, MOVES[:, 1] + 2]
    targets = np.where(targets < 0, own[..., None], targets).ravel()
    return targets, np.arange(0, targets.size + 1, len(MOVES), dtype=np.int32)
