"""Each robot's size and speeds, and the lengths that follow from them.

A robot's state is `qpos` and `qvel` in MuJoCo's layout with the free joint first, so the first
seven values of any robot's `qpos` are its position and its quaternion, w first.
"""

import math
from dataclasses import dataclass

import numpy as np

from ahirl_core.arrays import Floats, Pose
from ahirl_core.errors import InputError

CONTROL_STEP = 0.1  # s
NAMES = ("ant", "wheeled")
USUAL_RADIUS = 0.22  # m: as in Nav2's default configuration
RADIUS_RANGE = (0.05, 2.0)  # m


@dataclass(frozen=True, kw_only=True)
class Robot:
    """Lengths are in metres. A clearance is the distance from the robot's centre to a wall."""

    name: str
    radius: float
    height: float  # of the free joint, standing
    joints: tuple[float, ...]  # the hinges' angles, standing
    nu: int  # values in an action
    speed: float  # m/s at most
    turn_rate: float  # rad/s at most
    touch: float  # a clearance of this or less is a fall
    least_clearance: float  # of a goal, and of a scripted operator's routes
    passable: float  # the least clearance of the planner's routes, where it knows the walls
    route_clearance: float  # some route that keeps this joins each generated start and goal
    start_clearance: float  # of a generated start or goal
    comfort: float  # the clearance under which walking near a wall starts to cost more
    success_radius: float
    steering_reach: float  # how far ahead the planner puts a subgoal
    steps_per_metre: int  # of a route, before an episode times out

    @property
    def nq(self) -> int:
        """The length of `qpos`."""
        return 7 + len(self.joints)

    @property
    def nv(self) -> int:
        """The length of `qvel`."""
        return 6 + len(self.joints)

    @property
    def noun(self) -> str:
        """What to call it in a message."""
        return "the ant" if self.name == "ant" else "the robot"

    def standing(self, pose: Pose) -> Floats:
        """Return the `qpos` of the robot standing upright at a pose."""
        x, y, yaw = pose
        turn = math.cos(yaw / 2), 0, 0, math.sin(yaw / 2)
        return np.array([x, y, self.height, *turn, *self.joints])

    def at_rest(self, poses: Floats) -> tuple[Floats, Floats]:
        """Return `qpos` and `qvel` with a row for each row of x, y and yaw."""
        qpos = np.array([self.standing(pose) for pose in poses.tolist()])
        return qpos, np.zeros((len(poses), self.nv))

    def check_state(self, qpos: Floats, qvel: Floats) -> None:
        """Raise unless this is the state of one such robot."""
        if qpos.shape != (self.nq,) or qvel.shape != (self.nv,):
            raise InputError(
                f"qpos has {self.nq} values and qvel {self.nv}, not {qpos.shape} and {qvel.shape}"
            )
        check_values(qpos, qvel)

    def wall_cost(self, clearance: Floats) -> Floats:
        """Return the hand-set cost per metre, 1 + 30 max(0, comfort - clearance)^2."""
        return 1 + 30 * np.maximum(0, self.comfort - clearance) ** 2


ANT = Robot(
    name="ant",
    radius=0.75,
    height=0.56,
    joints=(0.0, 1.0, 0.0, -1.0, 0.0, -1.0, 0.0, 1.0),
    nu=8,
    speed=2.0,
    turn_rate=math.inf,
    touch=0.0,
    least_clearance=0.4,
    passable=0.9,  # its legs wedge in any gap of under 1.8 m
    route_clearance=1.0,
    start_clearance=1.0,
    comfort=1.3,
    success_radius=0.4,
    steering_reach=1.0,
    steps_per_metre=20,
)


def wheeled(radius: float = USUAL_RADIUS) -> Robot:
    """Describe a differential-drive disc. Its action is a speed and a turn rate."""
    low, high = RADIUS_RANGE
    if not low <= radius <= high:
        raise InputError(f"--radius must be {low} to {high} m, not {radius}")
    return Robot(
        name="wheeled",
        radius=radius,
        height=0.3 * radius,
        joints=(0.0, 0.0),
        nu=2,
        speed=0.5,
        turn_rate=1.9,
        touch=radius,
        least_clearance=radius,
        passable=radius + 0.05,
        route_clearance=radius + 0.1,
        start_clearance=radius + 0.4,
        comfort=radius + 0.4,
        success_radius=0.25,
        steering_reach=0.6,
        steps_per_metre=60,
    )


def robot_named(name: str, radius: float | None = None) -> Robot:
    """Return the robot of `--robot` and `--radius`."""
    if name == "wheeled":
        return wheeled(USUAL_RADIUS if radius is None else radius)
    if name != ANT.name:
        raise InputError(f"unknown robot {name!r}; choose from {', '.join(NAMES)}")
    if radius not in (None, ANT.radius):
        raise InputError("--radius is for --robot wheeled; the ant has one size")
    return ANT


def check_values(qpos: Floats, qvel: Floats) -> None:
    """Raise unless this could be the state of some robot."""
    if len(qpos) < 7 or len(qvel) != len(qpos) - 1:
        raise InputError(f"{len(qpos)} values of qpos and {len(qvel)} of qvel are no robot's state")
    values = qpos.tolist()  # each node checks each state, and NumPy takes ten times as long
    if not math.hypot(*values, *qvel.tolist()) < 1e9:
        raise InputError("the robot's state holds a value that is not finite, or is past 1e9")
    if not any(values[3:7]):
        raise InputError("the robot's quaternion is zero")


def uprightness(qpos: Floats) -> Floats:
    """Return the vertical part of the body's up axis."""
    return 1 - 2 * (qpos[..., 4] ** 2 + qpos[..., 5] ** 2)


def heading(qpos: Floats) -> Floats:
    """Return the body's twist about the vertical."""
    return 2 * np.arctan2(qpos[..., 6], qpos[..., 3])
