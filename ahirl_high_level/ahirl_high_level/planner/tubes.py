"""The part of a roadmap that lies along a route."""

import numpy as np

from ahirl_core import polylines
from ahirl_core.arrays import Bools, Floats
from ahirl_core.kernels import SPACING
from ahirl_core.roadmap import Roadmap


def tube(roadmap: Roadmap, route: Floats, reach: float) -> Bools:
    """Mark the nodes within about `reach` of a route."""
    steps = np.arange(-(count := int(reach / SPACING)), count + 1) * SPACING
    offsets = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    offsets = offsets[np.hypot(*offsets.T) <= reach]
    inside = np.zeros(len(roadmap), bool)
    along = roadmap.world.to_grid(polylines.resample(route, SPACING / 2))
    inside[roadmap.nodes(roadmap.world.to_map(along[:, None] + offsets))] = True
    return inside
