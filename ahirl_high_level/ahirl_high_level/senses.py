"""What a robot senses and remembers at one moment, beyond its own state."""

import math
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ahirl_core.arrays import Floats, Point
from ahirl_core.errors import InputError

TRAIL_SPACING = 0.4  # m
TRAIL_POINTS = 512  # older ones are forgotten
TRAIL_GRAIN = 2**-10  # m to which its points are rounded, so that a label keeps them exactly


@dataclass(frozen=True, eq=False)
class Senses:
    """The default is that of a robot which was just put down."""

    # [point, xy], oldest first: where odometry says that the robot has been in this episode
    trail: Floats = field(default_factory=lambda: np.zeros((0, 2)))
    scan: Floats | None = None  # the lidar's ranges; with none, it is simulated when needed

    @classmethod
    def recalled(cls, position: Point, trail: Floats | None) -> Self:
        """Return the senses whose `trail_from` this position was `trail`."""
        return cls() if trail is None else cls(_rounded(trail.astype(float) + position))

    def at(self, position: Point, scan: Floats | None = None) -> Self:
        """Return the senses of the next step."""
        trail = self.trail
        if not len(trail) or math.dist(position, trail[-1].tolist()) >= TRAIL_SPACING:
            trail = np.vstack([trail[1 - TRAIL_POINTS :], _rounded(np.array(position))])
        return type(self)(trail, scan)

    def trail_from(self, position: Floats | Point) -> Floats:
        """Return the trail as a label keeps it: from the robot, as float32."""
        return (self.trail - position).astype(np.float32)


def check_trail(trail: Floats) -> None:
    """Raise unless this could be a label's trail."""
    if trail.shape[1:] != (2,) or len(trail) > TRAIL_POINTS or not (np.abs(trail) < 1e9).all():
        raise InputError(f"a trail is up to {TRAIL_POINTS} rows of finite x and y")


def _rounded(points: Floats) -> Floats:
    return np.round(points / TRAIL_GRAIN) * TRAIL_GRAIN
