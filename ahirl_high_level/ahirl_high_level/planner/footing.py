"""The ground that an operator has vouched for, and the ground that they turned down.

    sure = 1 - exp(-1.5 accepted)
    log cost = - caution (VOUCHED sure + ALLOWED (sure in any direction, here + around))
               + (1 - sure) (SUSPECT (1 - exp(-rejected)) + caution ONCOMING sure the other way)

Each count is a kernel density of routes. A rule has a sharp edge, which smooth fields can't place
from a few comparisons. An accepted route is known to be allowed exactly where it runs, and to lie
in no area to avoid; a rejected one is wrong somewhere; and a way back may be closed.
"""

import math
from functools import cached_property

import numpy as np

from ahirl_core import polylines
from ahirl_core.arrays import Bools, Floats
from ahirl_core.kernels import DIRECTIONS, SPACING
from ahirl_core.roadmap import Roadmap
from ahirl_high_level.planner.densities import HEADING, MAX_ROWS, Moves, pieces
from ahirl_high_level.planner.tubes import distances_from

METRES = HEADING + 1  # the column of a row's weight, which is negative if it was rejected
COLUMNS = METRES + 1

VOUCHED, ALLOWED, ONCOMING, SUSPECT = 0.28, 0.24, 0.12, 0.4
NEAR, BESIDE, AROUND = 0.3, 0.5, 0.6  # m: the kernels' standard deviations
NARROW, WIDE = math.radians(35), math.radians(50)  # and those over headings
LEFT = 0.4  # m from the better route, past which a rejected one is suspect
LONGER, FIRM = 1.03, 0.75  # times as long as the route shown; and how sure its shunned stretch was
WELL_AWAY, WITHDRAWN = 1.5, 2.0  # m: a detour that shows a change of mind, and how far that reaches
FARTHEST_PART = 0.6  # of a detour's width, from which the route shown counts as shunned
CONTRADICTED = 0.6  # m within which a newer answer outweighs an older one


class Footing:
    """A flat table of answered routes, on a roadmap."""

    def __init__(self, roadmap: Roadmap, table: Floats, caution: float = 0.0) -> None:
        self._roadmap, self._rows, self._caution = roadmap, table.reshape(-1, COLUMNS), caution

    @cached_property
    def sure(self) -> Floats:
        """[node, direction], from 0 where no accepted route runs to 1."""
        return 1 - np.exp(-1.5 * self._density(1, NEAR, NARROW))

    @cached_property
    def log_cost(self) -> Floats:
        """[node, direction], which is 0 where nothing was answered."""
        caution, oncoming = self._caution, np.roll(self.sure, DIRECTIONS // 2, axis=1)
        doubted = SUSPECT * self._suspect + caution * ONCOMING * oncoming
        around = 1 - np.exp(-1.5 * self._density(1, AROUND, WIDE).max(axis=1, keepdims=True))
        allowed = ALLOWED * (self.sure.max(axis=1, keepdims=True) + around)
        return (1 - self.sure) * doubted - caution * (VOUCHED * self.sure + allowed)

    def with_accepted(self, route: Floats, weight: float = 1.0) -> Floats:
        """Return the table with an accepted route, which clears the suspicion along it."""
        new = pieces(polylines.resample(route, SPACING)) * (1, 1, 1, weight)
        return self._with(new, erased=min(weight, 1.0))

    def with_rejected(self, route: Floats, better: Floats) -> Floats:
        """Return the table with the parts of a route that a `better` one leaves.

        If those parts were all vouched for, the operator has changed their mind about them.
        """
        new = pieces(polylines.resample(route, SPACING)) * (1, 1, 1, -1)
        left = polylines.distances(new[:, :HEADING], better) > LEFT
        if not left.any():
            return self._rows.ravel()
        vouched = float(Moves(self._roadmap, new[left]).read(self.sure).mean())
        return self._with(new[left], erased=min(1.0, (vouched / 0.75) ** 2))

    def shunned(self, route: Floats, better: Floats) -> Bools | None:
        """Mark the nodes about a vouched stretch of a route that a `better`, longer one leaves.

        The operator has then changed their mind, and most likely about more than that line.
        """
        shown = polylines.resample(route, SPACING)
        away = polylines.distances(shown, better)
        near = FARTHEST_PART * float(away.max())
        first, last = np.flatnonzero(away >= near)[[0, -1]]
        stretch = shown[max(0, first - 1) : last + 2]
        if (
            away.max() < WELL_AWAY
            or polylines.length(better) < LONGER * polylines.length(shown)
            or Moves(self._roadmap, pieces(stretch)).read(self.sure).mean() < FIRM
        ):
            return None
        return distances_from(self._roadmap, stretch) < min(near, WITHDRAWN)

    def _with(self, new: Floats, erased: float) -> Floats:
        """Add rows, and take a share off the older rows that they contradict."""
        rows = self._rows.copy()
        density = Moves(self._roadmap, new).density(np.abs(new[:, METRES]), CONTRADICTED, NARROW)
        near = np.minimum(1.5 * density, 1)
        against = np.sign(rows[:, METRES]) != np.sign(new[0, METRES])
        rows[:, METRES] *= 1 - erased * against * self._moves.read(near)
        return np.vstack([rows[np.abs(rows[:, METRES]) > 0.05 * SPACING], new])[-MAX_ROWS:].ravel()

    @cached_property
    def _suspect(self) -> Floats:
        return 1 - np.exp(-self._density(-1, BESIDE, WIDE))

    @cached_property
    def _moves(self) -> Moves:
        return Moves(self._roadmap, self._rows)

    def _density(self, sign: int, within: float, turn: float) -> Floats:
        """Return the density of the accepted routes, or with a `sign` of -1 the rejected ones."""
        metres = np.maximum(sign * self._rows[:, METRES], 0)
        return self._moves.density(metres, within, turn)
