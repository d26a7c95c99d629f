"""The standard rllab ant, with the joint order, signs and actuator order of D4RL and OGBench."""

import math

import numpy as np

from ahirl_core.arrays import Floats, Pose
from ahirl_core.errors import InputError

NQ, NV, NU = 15, 14, 8
PHYSICS_STEP = 0.02
SUBSTEPS = 5
CONTROL_STEP = PHYSICS_STEP * SUBSTEPS

TORSO_RADIUS = 0.25
LEG_RADIUS = 0.08
REACH = 1.2  # m from the torso's centre to a stretched foot
STANDING_HEIGHT = 0.56
STILL: Floats = np.zeros(NV)  # qvel
HIP_RANGE = (-30.0, 30.0)  # degrees
ANKLE_RANGE = (30.0, 70.0)  # degrees, times the leg's sign

# Legs 1 to 4, anticlockwise: the diagonal that each lies on, and the sign of its ankle angle.
LEG_DIAGONALS = ((1, 1), (-1, 1), (-1, -1), (1, -1))
ANKLE_SIGNS = (1, -1, -1, 1)
ACTUATED_LEGS = (4, 1, 2, 3)
SEGMENTS = (0.2, 0.2, 0.4)  # extent along x and y of the fixed part, the thigh and the shin
JOINT_NAMES = tuple(f"{joint}_{leg}" for leg in range(1, 5) for joint in ("hip", "ankle"))


def ankle_axis(leg: int) -> tuple[int, int]:
    """Return the x and y of the ankle axis of leg 1 to 4."""
    (x, y), sign = LEG_DIAGONALS[leg - 1], ANKLE_SIGNS[leg - 1]
    return -y * sign, x * sign


def ankle_range(leg: int) -> list[float]:
    """Return the ankle limits of leg 1 to 4, in degrees."""
    return sorted(ANKLE_SIGNS[leg - 1] * angle for angle in ANKLE_RANGE)


def standing(pose: Pose) -> Floats:
    """Return the qpos of an ant that stands upright at a pose."""
    x, y, yaw = pose
    joints = [angle for sign in ANKLE_SIGNS for angle in (0.0, sign)]
    return np.array([x, y, STANDING_HEIGHT, math.cos(yaw / 2), 0, 0, math.sin(yaw / 2), *joints])


def check_state(qpos: Floats, qvel: Floats) -> None:
    """Raise unless this is the state of one ant."""
    if qpos.shape != (NQ,) or qvel.shape != (NV,):
        raise InputError(f"qpos has {NQ} values and qvel {NV}, not {qpos.shape} and {qvel.shape}")
    if not (np.abs(qpos).max() < 1e9 and np.abs(qvel).max() < 1e9):
        raise InputError("the ant's state holds a value that is not finite, or is past 1e9")
    if not qpos[3:7].any():
        raise InputError("the ant's quaternion is zero")


def at_rest(poses: Floats) -> tuple[Floats, Floats]:
    """Return qpos and qvel with a row for each pose."""
    return np.array([standing(pose) for pose in poses.tolist()]), np.zeros((len(poses), NV))


def uprightness(qpos: Floats) -> Floats:
    """Return the vertical part of the torso's up axis."""
    return 1 - 2 * (qpos[..., 4] ** 2 + qpos[..., 5] ** 2)


def heading(qpos: Floats) -> Floats:
    """Return the torso's twist about the vertical, which treats all four legs alike."""
    return 2 * np.arctan2(qpos[..., 6], qpos[..., 3])


def mjcf(scenery: str = "", integrator: str = "implicitfast") -> str:
    """Return the model of the ant on a floor, with `scenery` added to the world body."""
    motors = "".join(
        f'<motor joint="{joint}_{leg}" gear="30" ctrlrange="-1 1"/>'
        for leg in ACTUATED_LEGS
        for joint in ("hip", "ankle")
    )
    return f"""
    <mujoco model="ant">
      <option timestep="{PHYSICS_STEP}" integrator="{integrator}"/>
      <default>
        <joint armature="1" damping="1"/>
        <geom conaffinity="0" density="5" friction="1 0.5 0.5" margin="0.01"
              solimp="0.8 0.8 0.01" solref="0.02 1"/>
      </default>
      <worldbody>
        <geom name="floor" type="plane" size="0 0 1" conaffinity="1"/>
        {scenery}
        <body name="torso" pos="0 0 {STANDING_HEIGHT}">
          <freejoint/>
          <geom type="sphere" size="{TORSO_RADIUS}"/>
          {"".join(_leg(leg) for leg in range(1, 5))}
        </body>
      </worldbody>
      <actuator>{motors}</actuator>
    </mujoco>"""


def _leg(leg: int) -> str:
    x, y = LEG_DIAGONALS[leg - 1]
    fixed, thigh, shin = (f"{x * extent} {y * extent} 0" for extent in SEGMENTS)
    capsule = f'<geom type="capsule" size="{LEG_RADIUS}" fromto="0 0 0 {{}}"/>'.format
    return f"""
    {capsule(fixed)}
    <body pos="{fixed}">
      <joint name="hip_{leg}" axis="0 0 1" range="{HIP_RANGE[0]} {HIP_RANGE[1]}"/>
      {capsule(thigh)}
      <body pos="{thigh}">
        <joint name="ankle_{leg}" axis="{"{} {} 0".format(*ankle_axis(leg))}"
               range="{"{} {}".format(*ankle_range(leg))}"/>
        {capsule(shin)}
      </body>
    </body>"""
