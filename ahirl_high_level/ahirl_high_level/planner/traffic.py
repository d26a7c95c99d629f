"""Where and which way people have driven, as a fixed part of each move's log cost.

    log cost = - TRODDEN s(near, any direction) - FOLLOWED s(near) - BUSY s(around)
               + OPPOSED * against / (against + 3 * along + 1/2),      s(n) = n / (n + half)

Each count is a kernel density of drives, in which one drive counts 1 on its own line. The smooth
fields can't tell a rule's edge from a few comparisons, but driven ground is known to be allowed,
and to a few centimetres. Clicks are fitted on top of this cost, so they can overrule it.

A building's drives are one table, with a row for each 0.25 m: see the column names.
"""

import math
from functools import lru_cache

import numpy as np
from scipy import ndimage

from ahirl_core import kernels, polylines
from ahirl_core.arrays import Floats
from ahirl_core.kernels import ANGLES, DIRECTIONS, SPACING, compiled
from ahirl_core.roadmap import Roadmap

# DRIVE numbers the drives. WEIGHT is in metres, and negative on a way that the driver shunned.
# DOUBT, from 0 to 1, is how well a short cut against the rules would explain the drive.
X, Y, HEADING, DRIVE, WEIGHT, DOUBT = range(COLUMNS := 6)
MAX_ROWS = 100_000  # past which the oldest go

TRODDEN, FOLLOWED, BUSY, OPPOSED = 0.5, 0.6, 0.7, 1.5
NEAR, BESIDE, AROUND = 0.15, 0.4, 2.0  # m: the kernels' standard deviations
NARROW, WIDE = math.radians(20), math.radians(40)  # and those over headings
HALF_NEAR, HALF_AROUND = 0.3, 1.0  # drives
SHUNNED_WITHIN = 1.5  # m: the kernel of shunned ways
CONFLICT = 0.1  # m on shunned ground at which a doubtful drive counts half
DENSE = 1.5  # m of driving for each square metre, past which one drive counts for less


def added(
    table: Floats,
    route: Floats,
    weight: float = 1.0,
    doubt: float = 0.0,
    shortest: Floats | None = None,
) -> Floats:
    """Return a flat table with one more drive, which shunned `shortest` where the two part."""
    number = table[DRIVE - COLUMNS] + 1 if len(table) else 0
    rows = [table.reshape(-1, COLUMNS), _rows(route, number, weight, doubt)]
    if shortest is not None:
        shunned = _rows(shortest, number, -weight, doubt)
        rows.append(shunned[polylines.distances(shunned[:, :HEADING], route) > 1.0])
    return np.vstack(rows)[-MAX_ROWS:].ravel()


def log_cost(roadmap: Roadmap, table: Floats) -> Floats:
    """Return [node, direction], which is 0 where nobody drove. Don't write to it."""
    return _log_cost(roadmap, table.tobytes())


def steadied(route: Floats) -> Floats:
    """Return points 0.25 m apart along a route, without its jitter."""
    points = polylines.resample(route, SPACING)
    points[1:-1] = ndimage.gaussian_filter1d(points, 1.0, axis=0, mode="nearest")[1:-1]
    return points


def _rows(route: Floats, number: float, weight: float, doubt: float) -> Floats:
    points = steadied(route)
    steps = np.diff(points, axis=0) @ (1, 1j)
    rows = np.empty((len(steps), COLUMNS))
    rows[:, :HEADING], rows[:, HEADING] = (points[1:] + points[:-1]) / 2, np.angle(steps)
    rows[:, DRIVE], rows[:, WEIGHT], rows[:, DOUBT] = number, weight * np.abs(steps), doubt
    return rows


@lru_cache(maxsize=2)
def _log_cost(roadmap: Roadmap, table: bytes) -> Floats:
    rows = np.frombuffer(table).reshape(-1, COLUMNS)
    drives = _Drives(roadmap, rows[roadmap.world.contains(rows[:, :HEADING])])
    counts = drives.counts(drives.believed())
    near, beside = _spread(roadmap, counts, NEAR), _spread(roadmap, counts, BESIDE) @ _alike(WIDE)
    around, against = _spread(roadmap, counts, AROUND), np.roll(beside, DIRECTIONS // 2, axis=1)
    return np.asarray(
        OPPOSED * against / (against + 3 * beside + 0.5)
        - TRODDEN * _saturated(near.sum(axis=1, keepdims=True), HALF_NEAR)
        - FOLLOWED * _saturated(near @ _alike(NARROW), HALF_NEAR)
        - BUSY * _saturated(around @ _alike(NARROW), HALF_AROUND)
    )


class _Drives:
    """A table's rows as moves of a roadmap."""

    def __init__(self, roadmap: Roadmap, rows: Floats) -> None:
        self._roadmap, self._rows = roadmap, rows
        turn = (rows[:, HEADING] - roadmap.world.origin[2]) % math.tau
        low, self._share = np.divmod(np.interp(turn, ANGLES, np.arange(DIRECTIONS + 1)), 1)
        first = roadmap.nodes(rows[:, :HEADING]) * DIRECTIONS
        self._moves = first + (low.astype(int) + np.arange(2)[:, None]) % DIRECTIONS

    def counts(self, metres: Floats) -> Floats:
        """Return [node, direction]: how many drives made each move, given each row's metres."""
        parts = np.array([1 - self._share, self._share]) * metres / SPACING
        counts = np.bincount(self._moves.ravel(), parts.ravel(), len(self._roadmap) * DIRECTIONS)
        return counts.astype(np.float32).reshape(-1, DIRECTIONS)

    def believed(self) -> Floats:
        """Return each row's metres, less those of short cuts over ground that others went round.

        A drive's conflict sums, over its metres, (shunned / (shunned + 3 taken + 1/2))^2, where
        only drives that can't be short cuts count as taking a way.
        """
        weights, doubts = self._rows[:, WEIGHT], self._rows[:, DOUBT]
        driven = np.maximum(weights, 0)
        if doubts.any() and (weights < 0).any():
            shunned = self._at_rows(driven - weights, SHUNNED_WITHIN)
            taken = self._at_rows(driven * (1 - doubts), BESIDE)
            drive = np.unique(self._rows[:, DRIVE], return_inverse=True)[1]
            conflict = np.bincount(drive, driven * (shunned / (shunned + 3 * taken + 0.5)) ** 2)
            driven = driven / (1 + doubts * (conflict[drive] / CONFLICT) ** 2)
        floor = self._roadmap.open.sum() * SPACING**2
        return driven * min(1.0, math.sqrt(DENSE * floor / (driven.sum() + 1e-9)))

    def _at_rows(self, metres: Floats, within: float) -> Floats:
        density = _spread(self._roadmap, self.counts(metres), within) @ _alike(WIDE)
        return density.ravel()[self._moves].mean(axis=0)


def _saturated(count: Floats, half: float) -> Floats:
    return count / (count + half)


def _alike(deviation: float) -> Floats:
    """Return [direction, direction]: a Gaussian of the angle between them."""
    between = np.angle(np.exp(1j * (ANGLES[:DIRECTIONS, None] - ANGLES[:DIRECTIONS])))
    return np.exp(-0.5 * (between / deviation) ** 2).astype(np.float32)


def _spread(roadmap: Roadmap, counts: Floats, deviation: float) -> Floats:
    """Blur [node, direction] over the floor, never through a wall. A line keeps its height.

    It is two rounds of the kernel decay^|n| along rows and columns, each of variance
    2 decay / (1 - decay)^2.
    """
    inverse = 2 * (SPACING / deviation) ** 2
    decay, spread = 1 + inverse - math.sqrt(inverse * (inverse + 2)), counts
    for _ in range(2):
        for direction, stride in ((0, 1), (DIRECTIONS // 4, roadmap.shape[1])):
            spread = _blur(spread, roadmap.graph, direction, stride, decay)
    height = (1 + decay**2) / (1 - decay**2) * ((1 + decay) / (1 - decay)) ** 2
    return spread / np.float32(height)


@compiled
def _blur(
    values: Floats, graph: kernels.Graph, direction: int, stride: int, decay: float
) -> Floats:
    """Convolve with decay^|n| along the open moves in one direction, which add `stride`."""
    forward, backward = values.copy(), values.copy()
    for node in range(len(values) - stride):
        mirror = len(values) - stride - 1 - node
        if graph.lengths[node, direction] < np.inf:
            for each in range(DIRECTIONS):
                forward[node + stride, each] += decay * forward[node, each]
        if graph.lengths[mirror, direction] < np.inf:
            for each in range(DIRECTIONS):
                backward[mirror, each] += decay * backward[mirror + stride, each]
    return forward + backward - values
