"""The lidar policy's inputs with weights set by hand: what they give with no clicks."""

import numpy as np

from ahirl_core.arrays import Floats
from ahirl_high_level.networks.ensemble import MEMBERS
from ahirl_high_level.networks.lidar import INPUTS, LidarPolicy

WEIGHTS = {
    "body range": 0.5,
    "near clearance": 1.0,
    "far clearance": 1.0,
    "promising opening": 2.0,
    "goal in sight": 3.0,
    "course": 1.0,
}


class HandSetLidar(LidarPolicy):
    """Scores a direction by a weighted sum of its inputs."""

    def scores(self, inputs: Floats) -> Floats:
        """Give every member the same scores."""
        scores = inputs @ [WEIGHTS.get(name, 0.0) for name in INPUTS]
        return np.broadcast_to(scores, (MEMBERS, *scores.shape))
