"""Telling whether two maps show the same building."""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ahirl_core.arrays import Floats
from ahirl_core.world import World

NEAR = 0.36  # m: a coarse cell's diagonal, by which a wall moves when the grid is laid anew
MOST, MUCH = 0.9, 0.6


def same_building(first: World, second: World) -> bool:
    """Tell whether two worlds have much the same walls in the map frame.

    Where both grids reach, most of one's wall faces must lie near the other's, and much of the
    other's near the first's. So a map may be saved again, cropped, extended or slightly changed.
    """
    if first.layout_id == second.layout_id:
        return True
    low, high = sorted([_shared(first, second), _shared(second, first)])
    return low >= MUCH and high >= MOST


def _shared(world: World, other: World) -> float:
    own, theirs = _faces(world), _faces(other)
    own = own[other.contains(own)]
    if not (len(own) and len(theirs)):
        return 0.0
    return float(np.isfinite(KDTree(theirs).query(own, distance_upper_bound=NEAR)[0]).mean())


def _faces(world: World) -> Floats:
    """Return the centres of the coarse floor cells that lie beside a wall."""
    walls = world.coarse.walls
    return world.coarse.centres(np.flatnonzero(ndimage.binary_dilation(walls) & ~walls))
