"""Any robot's controller: from subgoals to actions, with a brake for an operator's clicks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ahirl_core.arrays import Floats, Point
from ahirl_core.robots import ANT, Robot
from ahirl_core.world import World
from ahirl_low_level.brake import brake
from ahirl_low_level.follower import Follower
from ahirl_low_level.gait import Gait

# From qpos, qvel and subgoals to actions, each with a row for each robot.
ControlLaw = Callable[[Floats, Floats, Floats], Floats]

# By the robot's name: what makes its control law from its description and a file of weights.
LAWS: dict[str, Callable[[Robot, Path | str | None], ControlLaw]] = {
    "ant": lambda _, weights: Gait.load(weights),
    "wheeled": Follower.load,
}


@dataclass(frozen=True)
class Controller:
    """It keeps no state, so any number of robots of its kind can share it."""

    robot: Robot
    law: ControlLaw

    @classmethod
    def load(cls, weights: Path | str | None = None, robot: Robot = ANT) -> Self:
        """Return a robot's controller. `weights` replace the shipped ones of a learned one."""
        return cls(robot, LAWS[robot.name](robot, weights))

    def actions(
        self,
        worlds: Sequence[World],
        qpos: Floats,
        qvel: Floats,
        subgoals: Sequence[Point],
        *,
        by_operator: bool = False,
    ) -> Floats:
        """Return a row of actions for each robot.

        Only an operator's subgoals are braked for walls. A policy gets no such help.
        """
        if by_operator:
            each = zip(worlds, qpos[:, :2].tolist(), subgoals, strict=True)
            subgoals = [brake(world, self.robot, at, subgoal) for world, at, subgoal in each]
        return self.law(qpos, qvel, np.array(subgoals, float))
