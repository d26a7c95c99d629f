"""What a policy is told besides the world and the goal."""

from dataclasses import dataclass

import numpy as np

from ahirl_core.arrays import Floats
from ahirl_core.errors import InputError
from ahirl_core.robots import ANT, Robot


@dataclass(frozen=True, kw_only=True, eq=False)
class Briefing:
    """The defaults are the paper's: an ant in a maze that is met once, with all to learn."""

    robot: Robot = ANT
    walls_known: bool = False  # no route passes where the robot can't, whatever the clicks
    permanent: bool = False  # the world is one building, whose places are met again
    view: Floats | None = None  # what a policy that sees is given of the world, as float32

    def __post_init__(self) -> None:
        if self.view is not None and not np.isfinite(self.view).all():
            raise InputError("a view holds a value that is not finite")

    @property
    def wall_distance(self) -> float:
        """The clearance that every planned route keeps: none, while walls are to be learned."""
        return self.robot.passable if self.walls_known else 0.0
