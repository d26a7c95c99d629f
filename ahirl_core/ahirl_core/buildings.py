"""Telling whether two maps show the same building."""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ahirl_core.arrays import Floats
from ahirl_core.world import World

NEAR = 0.36  # m: a coarse cell's diagonal, by which a wall moves when the grid is laid anew
MOST, MUCH = 0.9, 0.6  # shares of the wall faces that lie where both grids reach
OVERLAP = 0.5  # of one world's wall faces must lie there, since any two corners look alike


def same_building(first: World, second: World) -> bool:
    """Tell whether two worlds have much the same walls in the map frame.

    Where both grids reach, most of one's wall faces must lie near the other's, and much of the
    other's near the first's. So a map may be saved again, cropped, extended or slightly changed.
    """
    if first.layout_id == second.layout_id:
        return True
    faces = _faces(first), _faces(second)
    inside = second.contains(faces[0]), first.contains(faces[1])
    if not all(each.any() for each in inside) or max(each.mean() for each in inside) < OVERLAP:
        return False
    low, high = sorted(_near(faces[k][inside[k]], faces[1 - k]) for k in (0, 1))
    return low >= MUCH and high >= MOST


def _near(points: Floats, others: Floats) -> float:
    return float(np.isfinite(KDTree(others).query(points, distance_upper_bound=NEAR)[0]).mean())


def _faces(world: World) -> Floats:
    """Return the centres of the coarse floor cells that lie beside a wall."""
    walls = world.coarse.walls
    return world.coarse.centres(np.flatnonzero(ndimage.binary_dilation(walls) & ~walls))
