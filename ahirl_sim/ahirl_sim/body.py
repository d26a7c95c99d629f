"""What the simulator needs to know of a robot, besides its description in `ahirl_core.robots`."""

from abc import ABC, abstractmethod
from typing import ClassVar

from ahirl_core.arrays import Floats
from ahirl_core.robots import CONTROL_STEP, Robot
from ahirl_core.world import World
from ahirl_sim.skeleton import Skeleton

SUBSTEPS = 5
PHYSICS_STEP = CONTROL_STEP / SUBSTEPS
WALL_SLOTS = 12  # a model holds only the walls nearest to its robot, so any map costs the same


class Body(ABC):
    """A robot's MuJoCo model, and its skeleton for drawing. It imports no MuJoCo."""

    takes_twist: ClassVar[bool] = False  # its action is m/s and rad/s, as on `cmd_vel`
    skeleton: Skeleton
    limits: Floats  # the largest size of each part of an action

    def __init__(self, robot: Robot) -> None:
        self.robot = robot

    @abstractmethod
    def mjcf(self, scenery: str = "", integrator: str = "implicitfast") -> str:
        """Return the model on a floor, which is geom 0. `scenery` follows it in the world body."""

    def controls(self, actions: Floats) -> Floats:
        """Return MuJoCo's `ctrl` for actions given as [..., nu]."""
        return actions

    @abstractmethod
    def walls_near(self, world: World, position: Floats) -> tuple[Floats, float]:
        """Return up to `WALL_SLOTS` rows as in `World.boxes`, and how long they will do.

        That is the distance which the robot may move before it could touch another wall.
        """
