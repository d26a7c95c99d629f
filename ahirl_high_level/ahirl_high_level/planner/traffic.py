"""Where and which way people have driven, as a fixed part of each move's log cost.

    log cost = - TRODDEN s(near, any direction) - FOLLOWED s(near) - BUSY s(around)
               + OPPOSED * against / (against + OUTVOTED * along + 1/2),      s(n) = n / (n + half)

Each count is a kernel density of drives, in which one drive counts 1 on its own line. The smooth
fields can't tell a rule's edge from a few comparisons, but driven ground is known to be allowed,
and to a few centimetres. Clicks are fitted on top of this cost, so they can overrule it.

A building's drives are one table, with a row for each 0.25 m: see the column names.
"""

import math
from functools import lru_cache

import numpy as np
from scipy import ndimage

from ahirl_core import polylines
from ahirl_core.arrays import Floats
from ahirl_core.kernels import DIRECTIONS, SPACING
from ahirl_core.roadmap import Roadmap
from ahirl_high_level.planner.densities import HEADING, MAX_ROWS, Moves, alike, pieces, spread

# DRIVE numbers the drives. WEIGHT is in metres, and negative on a way that the driver shunned.
# DOUBT, from 0 to 1, is how well a short cut against the rules would explain the drive.
DRIVE, WEIGHT, DOUBT = range(HEADING + 1, COLUMNS := 6)

TRODDEN, FOLLOWED, BUSY, OPPOSED = 0.5, 0.6, 0.3, 0.8
NEAR, BESIDE, AROUND = 0.15, 0.4, 2.0  # m: the kernels' standard deviations
NARROW, WIDE = math.radians(20), math.radians(40)  # and those over headings
HALF_NEAR, HALF_AROUND = 0.1, 1.0  # drives
OUTVOTED = 8.0  # drives against a move that one drive along it makes up for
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


def density(roadmap: Roadmap, table: Floats) -> Floats:
    """Return [node, direction]: how many drives went about that way."""
    rows = table.reshape(-1, COLUMNS)
    counts = Moves(roadmap, rows).counts(np.maximum(rows[:, WEIGHT], 0))
    return spread(roadmap, counts, BESIDE) @ alike(WIDE)


def steadied(route: Floats) -> Floats:
    """Return points 0.25 m apart along a route, without its jitter."""
    points = polylines.resample(route, SPACING)
    points[1:-1] = ndimage.gaussian_filter1d(points, 1.0, axis=0, mode="nearest")[1:-1]
    return points


def _rows(route: Floats, number: float, weight: float, doubt: float) -> Floats:
    rows = pieces(steadied(route))
    numbers, doubts = np.full((2, len(rows)), [[number], [doubt]])
    return np.column_stack([rows[:, :-1], numbers, weight * rows[:, -1], doubts])


@lru_cache(maxsize=2)
def _log_cost(roadmap: Roadmap, table: bytes) -> Floats:
    rows = np.frombuffer(table).reshape(-1, COLUMNS)
    drives = _Drives(roadmap, rows[roadmap.world.contains(rows[:, :HEADING])])
    counts = drives.counts(drives.believed())
    near, beside = spread(roadmap, counts, NEAR), spread(roadmap, counts, BESIDE) @ alike(WIDE)
    around, against = spread(roadmap, counts, AROUND), np.roll(beside, DIRECTIONS // 2, axis=1)
    return np.asarray(
        OPPOSED * against / (against + OUTVOTED * beside + 0.5)
        - TRODDEN * _saturated(near.sum(axis=1, keepdims=True), HALF_NEAR)
        - FOLLOWED * _saturated(near @ alike(NARROW), HALF_NEAR)
        - BUSY * _saturated(around @ alike(NARROW), HALF_AROUND)
    )


class _Drives(Moves):
    """A table of drives."""

    def __init__(self, roadmap: Roadmap, rows: Floats) -> None:
        super().__init__(roadmap, rows)
        self._rows = rows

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
        return self.read(spread(self._roadmap, self.counts(metres), within) @ alike(WIDE))


def _saturated(count: Floats, half: float) -> Floats:
    return count / (count + half)
