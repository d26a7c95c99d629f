"""Each robot's body, by the robot's name."""

from functools import lru_cache

from ahirl_core.robots import Robot
from ahirl_sim.ant import AntBody
from ahirl_sim.body import Body
from ahirl_sim.wheeled import WheeledBody

BODIES: dict[str, type[Body]] = {"ant": AntBody, "wheeled": WheeledBody}


@lru_cache(maxsize=8)
def body_of(robot: Robot) -> Body:
    """Return the body that a description belongs to."""
    return BODIES[robot.name](robot)
