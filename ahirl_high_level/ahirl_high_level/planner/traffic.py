"""Where and which way people have driven, as a fixed part of each move's log cost.

    log cost = - trodden s(near, any direction) - followed s(near) - busy s(around)
               + opposed * against / (against + OUTVOTED * along + 1/2),      s(n) = n / (n + half)

Each count is a kernel density of drives, in which one drive counts 1 on its own line. The smooth
fields can't tell a rule's edge from a few comparisons, but driven ground is known to be allowed,
and to a few centimetres. Clicks are fitted on top of this cost, so they can overrule it.

A building's drives are one table, with a row for each 0.25 m: see the column names.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ahirl_core import polylines
from ahirl_core.arrays import Floats, Ints
from ahirl_core.kernels import DIRECTIONS, SPACING
from ahirl_core.roadmap import Roadmap
from ahirl_high_level.planner.densities import HEADING, MAX_ROWS, Moves, alike, pieces, spread

# DRIVE is the number of the drive's label. WEIGHT is in metres, and negative on a shorter way that
# the driver shunned. DOUBT, from 0 to 1, is how well a short cut would explain the drive.
DRIVE, WEIGHT, DOUBT = range(HEADING + 1, COLUMNS := 6)


class _Style(NamedTuple):
    """The terms' weights, and what differs between driving among walls and in the open."""

    trodden: float
    followed: float
    busy: float
    opposed: float
    around: float  # m: the broad kernel's standard deviation
    conflict: float  # m on shunned ground at which a short cut counts half


TIGHT = _Style(0.5, 0.6, 0.3, 0.8, around=2.0, conflict=0.1)
LOOSE = _Style(0.0, 0.0, 1.2, 0.0, around=3.5, conflict=3.0)
OPEN = 5.0, 8.0  # m from walls, over which the first style turns into the second
NEAR, BESIDE, SHUNNED_WITHIN = 0.15, 0.4, 1.5  # m: the other kernels' standard deviations
NARROW, WIDE = math.radians(20), math.radians(40)  # and those over headings
HALF_NEAR, HALF_AROUND = 0.1, 1.0  # drives
OUTVOTED = 8.0  # drives against a move that one drive along it makes up for
APART = 1.0  # m from a drive, past which its shortest way counts as shunned
SWERVE = 0.02  # what a detour counts if more drives take all of the way that it shunned
WARY = 6  # how quickly short cuts that were found out cast doubt on the others
DENSE = 1.5  # m of driving for each square metre, past which one drive counts for less


def added(table: Floats, number: int, route: Floats, shortest: Floats, doubt: float) -> Floats:
    """Return a flat table with one more drive, which shunned `shortest` where the two part."""
    shunned = _rows(shortest, number, -1, doubt)
    shunned = shunned[polylines.distances(shunned[:, :HEADING], route) > APART]
    rows = [table.reshape(-1, COLUMNS), _rows(route, number, 1, doubt), shunned]
    return np.vstack(rows)[-MAX_ROWS:].ravel()


def without_stretch(table: Floats, stretch: Floats) -> tuple[Floats, set[int]]:
    """Take a stretch out of each drive that followed all of it, and return their numbers too."""
    rows, line = table.reshape(-1, COLUMNS), pieces(stretch)
    away, nearest = KDTree(line[:, :HEADING]).query(rows[:, :HEADING], distance_upper_bound=APART)
    turn = rows[:, HEADING] - line[np.minimum(nearest, len(line) - 1), HEADING]
    along = np.isfinite(away) & (np.cos(turn) > 0) & (rows[:, WEIGHT] > 0)
    metres = np.bincount(rows[along, DRIVE].astype(int), rows[along, WEIGHT])
    numbers = np.flatnonzero(metres > 0.9 * polylines.length(stretch))
    gone = np.isin(rows[:, DRIVE], numbers) & (along | (rows[:, WEIGHT] < 0))
    return rows[~gone].ravel(), set(numbers.tolist())


def log_cost(roadmap: Roadmap, table: Floats) -> Floats:
    """Return [node, direction], which is 0 where nobody drove."""
    drives = _drives(roadmap, table.tobytes())
    counts, style = drives.believed, drives.style
    near, around = (spread(roadmap, counts, within) for within in (NEAR, style.around))
    along = spread(roadmap, counts, BESIDE) @ alike(WIDE)
    against = np.roll(along, DIRECTIONS // 2, axis=1)
    return np.asarray(
        style.opposed * against / (against + OUTVOTED * along + 0.5)
        - style.trodden * _saturated(near.sum(axis=1, keepdims=True), HALF_NEAR)
        - style.followed * _saturated(near @ alike(NARROW), HALF_NEAR)
        - style.busy * _saturated(around @ alike(NARROW), HALF_AROUND)
    )


def density(roadmap: Roadmap, table: Floats) -> Floats:
    """Return [node, direction]: how many drives that are believed went about that way."""
    return spread(roadmap, _drives(roadmap, table.tobytes()).believed, BESIDE) @ alike(WIDE)


def beliefs(roadmap: Roadmap, table: Floats) -> dict[int, float]:
    """Return from 0 to 1 how far each drive is believed, by the number of its label."""
    drives = _drives(roadmap, table.tobytes())
    return dict(zip(drives.numbers.tolist(), drives.beliefs.tolist(), strict=True))


def looseness(roadmap: Roadmap, points: Floats) -> float:
    """Return from 0 to 1 how far driving lies in the open, where nothing holds people to a line."""
    return float(np.interp(np.median(roadmap.clearance[roadmap.nodes(points)]), OPEN, (0, 1)))


def steadied(route: Floats) -> Floats:
    """Return points 0.25 m apart along a route, without its jitter."""
    points = polylines.resample(route, SPACING)
    points[1:-1] = ndimage.gaussian_filter1d(points, 1.0, axis=0, mode="nearest")[1:-1]
    return points


def _rows(route: Floats, number: float, weight: float, doubt: float) -> Floats:
    rows = pieces(steadied(route))
    numbers, doubts = np.full((2, len(rows)), [[number], [doubt]])
    return np.column_stack([rows[:, :-1], numbers, weight * rows[:, -1], doubts])


class _Drives(Moves):
    """A table of drives, each judged by the others."""

    def __init__(self, roadmap: Roadmap, rows: Floats) -> None:
        super().__init__(roadmap, rows)
        loose = looseness(roadmap, rows[:, :HEADING])
        self.style = _Style(*((1 - loose) * np.array(TIGHT) + loose * np.array(LOOSE)).tolist())
        self.numbers, drive = np.unique(rows[:, DRIVE].astype(int), return_inverse=True)
        self.beliefs = self._judge(rows, drive)
        metres = np.maximum(rows[:, WEIGHT], 0) * self.beliefs[drive]
        floor = roadmap.open.sum() * SPACING**2
        self.believed = self.counts(metres * min(1, math.sqrt(DENSE * floor / (metres.sum() + 1))))

    def _judge(self, rows: Floats, drive: Ints) -> Floats:
        """Discount short cuts over ground that more drives went round, and lone swerves.

        A short cut's conflict sums, over its metres, the square of
        (shunned - taken by others) / (shunned + 3 taken by drives that are no short cuts + 1/2).
        The more of the short cuts are in conflict, the less the rest of them count.
        A detour is a swerve unless for some metres of its shortest way more shun it than take it.
        """
        driven, left = (np.maximum(sign * rows[:, WEIGHT], 0) for sign in (1, -1))
        doubts = np.bincount(drive, rows[:, DOUBT]) / np.bincount(drive)
        shunned, taken = self._at_rows(left, SHUNNED_WITHIN), self._at_rows(driven, BESIDE)
        trusted = self._at_rows(driven * (1 - rows[:, DOUBT]), BESIDE)
        unmatched = np.maximum(shunned - np.maximum(taken - 1, 0), 0)
        conflict = np.bincount(drive, driven * (unmatched / (shunned + 3 * trusted + 0.5)) ** 2)
        grounds = np.bincount(drive, left * (taken < 1.5 * shunned))
        lone = np.minimum(np.bincount(drive, left), 1) * np.maximum(1 - grounds, 0)
        sound = 1 / (1 + doubts * (conflict / self.style.conflict) ** 2)
        careful = ((doubts @ sound + 2) / (doubts.sum() + 2)) ** WARY
        return (1 - (1 - SWERVE) * lone) * sound * careful**doubts

    def _at_rows(self, metres: Floats, within: float) -> Floats:
        return self.read(self.density(metres, within, WIDE))


@lru_cache(maxsize=2)
def _drives(roadmap: Roadmap, table: bytes) -> _Drives:
    return _Drives(roadmap, np.frombuffer(table).reshape(-1, COLUMNS))


def _saturated(count: Floats, half: float) -> Floats:
    return count / (count + half)
