"""`--policy lidar`: a direction network on a scan, with no map and no search."""

import math

import numpy as np

from ahirl_core.arrays import Floats
from ahirl_core.robots import heading
from ahirl_high_level.networks import scan_inputs
from ahirl_high_level.networks.directions import (
    ANGLES,
    AT_GOAL,
    DirectionNetwork,
    Situation,
    turned,
)
from ahirl_sim import lidar

INPUTS = (
    *("range", "body range", "near clearance", "far clearance"),
    *("opening", "fresh opening", "promising opening"),
    *("toward the goal", "goal in sight", "course", "velocity"),
)
_BEAMS = lidar.BEAM_ANGLE * np.arange(lidar.BEAMS)


class LidarPolicy(DirectionNetwork):
    """Is given the scan, its own velocity and trail, and where the goal lies."""

    scans = True
    channels = len(INPUTS)

    @classmethod
    def sense(cls, situation: Situation) -> Floats:
        """Return `INPUTS`, each within a few units of 0."""
        scan = situation.scan
        scan = lidar.scan(situation.world, situation.qpos) if scan is None else scan
        ranges = np.minimum(scan, lidar.MAX_RANGE, dtype=float)
        goal = math.hypot(*situation.to_goal)
        angles = _BEAMS + (float(heading(situation.qpos)) - situation.bearing)
        trail = turned(situation.trail, -situation.bearing)

        room = scan_inputs.room(ranges, angles, ANGLES)
        pointing = scan_inputs.toward(scan_inputs.openings(ranges, angles, goal, trail), ANGLES)
        in_sight = room[0, 0] >= min(goal, lidar.MAX_RANGE)
        pointing[:, 1:] *= not in_sight
        return np.column_stack(
            [
                np.log(np.minimum(room[:, :2], 12) + 0.3) - (1.0, 0.7),
                2 * (room[:, 2:] - (1.0, 0.7)),
                2 * pointing,
                np.cos(ANGLES),
                in_sight * AT_GOAL,
                situation.course(),
            ]
        )
