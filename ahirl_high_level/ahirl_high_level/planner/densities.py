"""Kernel densities of routes over a roadmap's moves, in which a route counts 1 on its own line.

Routes are kept as a table with a row for each 0.25 m, whose first columns are x, y and the heading
in the map frame.
"""

import math

import numba
import numpy as np

from ahirl_core.arrays import Floats
from ahirl_core.kernels import ANGLES, DIRECTIONS, SPACING, compiled
from ahirl_core.roadmap import Roadmap

HEADING = 2  # the column after x and y
MAX_ROWS = 100_000  # of a table, past which the oldest go
_NOTHING = 1e-20  # a density under this is 0, since subnormal numbers are slow


def pieces(points: Floats) -> Floats:
    """Return the x and y of the middle, the heading and the length of each piece of a route."""
    steps = np.diff(points, axis=0) @ (1, 1j)
    return np.column_stack([(points[1:] + points[:-1]) / 2, np.angle(steps), np.abs(steps)])


class Moves:
    """A table's rows as moves of a roadmap. Rows off the map count for nothing."""

    def __init__(self, roadmap: Roadmap, rows: Floats) -> None:
        self._roadmap = roadmap
        turn = (rows[:, HEADING] - roadmap.world.origin[2]) % math.tau
        low, share = np.divmod(np.interp(turn, ANGLES, np.arange(DIRECTIONS + 1)), 1)
        first = roadmap.nodes(rows[:, :HEADING]) * DIRECTIONS
        self._moves = first + (low.astype(int) + np.arange(2)[:, None]) % DIRECTIONS
        self._shares = np.array([1 - share, share]) * roadmap.world.contains(rows[:, :HEADING])

    def counts(self, metres: Floats) -> Floats:
        """Return [node, direction]: how many routes made each move, given each row's metres."""
        parts = (self._shares * metres / SPACING).ravel()
        counts = np.bincount(self._moves.ravel(), parts, len(self._roadmap) * DIRECTIONS)
        return counts.astype(np.float32).reshape(-1, DIRECTIONS)

    def density(self, metres: Floats, within: float, turn: float) -> Floats:
        """Return `counts`, blurred by standard deviations over the floor and over headings."""
        return spread(self._roadmap, self.counts(metres), within) @ alike(turn)

    def read(self, values: Floats) -> Floats:
        """Return each row's value in a [node, direction] array."""
        return np.asarray((values.ravel()[self._moves] * self._shares).sum(axis=0))


def alike(deviation: float) -> Floats:
    """Return [direction, direction]: a Gaussian of the angle between them."""
    between = np.angle(np.exp(1j * (ANGLES[:DIRECTIONS, None] - ANGLES[:DIRECTIONS])))
    return np.exp(-0.5 * (between / deviation) ** 2).astype(np.float32)


def spread(roadmap: Roadmap, counts: Floats, deviation: float) -> Floats:
    """Blur counts [node, direction] over the floor, never through a wall. A line keeps its height.

    It is two rounds of the kernel decay^|n| along rows and columns, each of variance
    2 decay / (1 - decay)^2.
    """
    inverse = 2 * (SPACING / deviation) ** 2
    decay = 1 + inverse - math.sqrt(inverse * (inverse + 2))
    blurred, spare = counts.astype(np.float32), np.empty(counts.shape, np.float32)
    for _ in range(2):
        for direction, stride in ((0, 1), (DIRECTIONS // 4, roadmap.shape[1])):
            _blur(blurred, spare, roadmap.graph.lengths[:, direction], stride, decay)
    blurred /= np.float32((1 + decay**2) / (1 - decay**2) * ((1 + decay) / (1 - decay)) ** 2)
    return blurred


@compiled
def _blur(values: Floats, forward: Floats, lengths: Floats, stride: int, decay: float) -> None:
    """Convolve with decay^|n| in place, along the open moves that add `stride` to a node."""
    for node in range(len(values)):
        joined = node >= stride and lengths[node - stride] < np.inf
        _carry(values[node], forward[node - stride], decay * joined, forward[node])
    backward = np.zeros((stride, DIRECTIONS), np.float32)  # of the last `stride` nodes
    for node in range(len(values) - 1, -1, -1):
        own, last = values[node], backward[node % stride]
        _carry(own, last, decay * (lengths[node] < np.inf), last)
        for each in range(DIRECTIONS):
            own[each] = forward[node, each] + last[each] - own[each]


@numba.njit(inline="always")
def _carry(own: Floats, before: Floats, share: float, total: Floats) -> None:
    for each in range(DIRECTIONS):
        value = own[each] + share * before[each] if share else own[each]
        total[each] = value if value > _NOTHING else 0
