"""The wheeled robot's controller: a plain path follower, which turns to its subgoal and drives."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ahirl_core.arrays import Floats
from ahirl_core.errors import InputError
from ahirl_core.robots import Robot, heading

TURN_GAIN = 5.0  # rad/s for each radian of bearing
ON_THE_SPOT = 0.4  # radians of bearing from which it only turns, so that it swings out little
SLOWING = 0.4  # s: it goes no faster than would take it to the subgoal in this time
THERE = 0.03  # m from the subgoal at which it stands still


@dataclass(frozen=True)
class Follower:
    """With the subgoal at distance d and bearing b, within the robot's limits:

    ω = TURN_GAIN · b, and v = min(top speed, d / SLOWING) · max(0, 1 - (b / ON_THE_SPOT)²).
    """

    robot: Robot

    @classmethod
    def load(cls, robot: Robot, weights: Path | str | None) -> Self:
        """Make the follower, which has no weights to take."""
        if weights:
            raise InputError(f"--controller is for the ant, and not for --robot {robot.name}")
        return cls(robot)

    def __call__(self, qpos: Floats, qvel: Floats, subgoals: Floats) -> Floats:
        """Return v and ω as [robot, 2], for subgoals given as [robot, xy]."""
        x, y = (subgoals - qpos[:, :2]).T
        distance = np.hypot(x, y)
        bearing = (np.arctan2(y, x) - heading(qpos) + np.pi) % (2 * np.pi) - np.pi
        facing = np.maximum(0, 1 - (bearing / ON_THE_SPOT) ** 2)
        speed = np.minimum(self.robot.speed, distance / SLOWING) * facing
        turn = np.clip(TURN_GAIN * bearing, -self.robot.turn_rate, self.robot.turn_rate)
        return np.where(distance[:, None] > THERE, np.column_stack([speed, turn]), 0.0)
