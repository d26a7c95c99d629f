"""Kinds of place, whose costs hold on every map: a floor type, and a distance from walls.

    log cost of a kind = LOADINGS[band] . wall weights + FLOOR_SPREAD * its floor's weight

Every weight is standard normal before any label. Where walls are to be learned, a wall is then
just as likely to attract as to repel. Where they are known, other bands adjust the hand-set cost.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import block_diag

from ahirl_core.arrays import Floats, Ints
from ahirl_core.roadmap import Roadmap
from ahirl_high_level.briefing import Briefing

FLOOR_SPREAD = 1.5
# Each band's outer edge, in units of the robot's comfortable distance from walls, and the
# standard deviation of the step in log cost across it. The first learned band is the wall itself.
_LEARNED_EDGES = np.arange(9) * 0.25 / 1.3
_LEARNED_STEPS = np.array([5.0, 1.6, 1.4, 1.2, 1.0, 0.7, 0.4, 0.2, 0.1])
_KNOWN_EDGES = np.array([0.8, 1.0, 1.4, 2.0, 3.0])
_KNOWN_STEPS = np.array([0.15, 0.15, 0.1, 0.1, 0.1])


def _loadings(steps: Floats, correlation: float) -> Floats:
    """Sum the steps from open floor inward. Neighbouring steps tend to go the same way."""
    mixing = np.linalg.cholesky(correlation + (1 - correlation) * np.eye(len(steps)))
    return np.triu(np.ones((len(steps) + 1, len(steps)))) @ (steps[:, None] * mixing)


LOADINGS = block_diag(_loadings(_LEARNED_STEPS, 0.7), _loadings(_KNOWN_STEPS, 0.3))
BANDS, WALL_WEIGHTS = LOADINGS.shape


def kinds_of(roadmap: Roadmap, briefing: Briefing, floor_names: Sequence[str]) -> Ints:
    """Return floor * BANDS + band for each node. A floor that is not named counts as plain."""
    room = roadmap.clearance / briefing.robot.comfort - 1e-4
    if briefing.walls_known:
        bands = len(_LEARNED_EDGES) + 1 + np.searchsorted(_KNOWN_EDGES, room)
    else:
        bands = np.searchsorted(_LEARNED_EDGES, room)
    own = roadmap.world.floor_names
    numbers = np.array([0, *(floor_names.index(n) + 1 if n in floor_names else 0 for n in own)])
    return np.asarray(np.where(roadmap.clearance > 0, numbers[roadmap.floors], 0) * BANDS + bands)


def design(floors: int) -> Floats:
    """Return [kind, weight]: what each wall weight, and then each floor's, adds to a log cost."""
    by_floor = FLOOR_SPREAD * np.eye(floors + 1)[:, 1:]
    return np.hstack([np.tile(LOADINGS, (floors + 1, 1)), by_floor.repeat(BANDS, axis=0)])
