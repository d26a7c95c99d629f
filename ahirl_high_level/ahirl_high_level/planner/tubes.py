"""How far a roadmap's nodes lie from a route."""

import numpy as np
from scipy import ndimage

from ahirl_core import polylines
from ahirl_core.arrays import Floats
from ahirl_core.kernels import SPACING
from ahirl_core.roadmap import Roadmap


def distances_from(roadmap: Roadmap, route: Floats) -> Floats:
    """Return each node's straight distance from the nearest cell that a route crosses."""
    cells = np.divmod(roadmap.nodes(polylines.resample(route, SPACING / 2)), roadmap.shape[1])
    apart = np.ones(roadmap.shape, bool)
    apart[cells] = False
    return np.asarray(ndimage.distance_transform_edt(apart).ravel() * SPACING, np.float32)
