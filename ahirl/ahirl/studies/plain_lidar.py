"""The lidar policy without its hand-designed openings: how much of the result they carry."""

from ahirl_core.arrays import Floats
from ahirl_high_level.networks.directions import Situation
from ahirl_high_level.networks.lidar import INPUTS, LidarPolicy

_KEPT = [n for n, name in enumerate(INPUTS[:-1]) if not name.endswith("opening")]


class PlainLidar(LidarPolicy):
    """Has ranges, clearances, the goal and its own motion. Of its trail only the course is left."""

    channels = len(_KEPT) + 1

    @classmethod
    def sense(cls, situation: Situation) -> Floats:
        """Leave the openings out."""
        return super().sense(situation)[:, _KEPT]
