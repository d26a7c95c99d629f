"""The standard rllab ant, with the joint order, signs and actuator order of D4RL and OGBench."""

import math

import numpy as np

from ahirl_core.arrays import Floats
from ahirl_core.robots import ANT
from ahirl_core.world import World
from ahirl_sim.body import PHYSICS_STEP, WALL_SLOTS, Body
from ahirl_sim.skeleton import BASE, Link, Skeleton, Solid, Triple, spaced

TORSO_RADIUS = 0.25
LEG_RADIUS = 0.08
REACH = 1.6  # m from the torso's centre within which a foot may touch a wall during one step
WALL_CELL = 0.125  # m by which a wall may be thicker than on the map; twice that closes wide doors
HIP_RANGE = (-30.0, 30.0)  # degrees
ANKLE_RANGE = (30.0, 70.0)  # degrees, times the leg's sign
COLOUR = (0.8, 0.55, 0.3)

# Legs 1 to 4, anticlockwise: the diagonal that each lies on, and the sign of its ankle angle.
LEG_DIAGONALS = ((1, 1), (-1, 1), (-1, -1), (1, -1))
ANKLE_SIGNS = (1, -1, -1, 1)
ACTUATED_LEGS = (4, 1, 2, 3)
SEGMENTS = (0.2, 0.2, 0.4)  # extent along x and y of the fixed part, the thigh and the shin
_ORIGIN: Triple = (0, 0, 0)


def _leg(leg: int) -> tuple[Link, Link, Link]:
    """Return the fixed part, the thigh and the shin of leg 1 to 4."""
    (x, y), sign = LEG_DIAGONALS[leg - 1], ANKLE_SIGNS[leg - 1]
    fixed, thigh, shin = (
        (Solid(_ORIGIN, (x * extent, y * extent, 0), LEG_RADIUS, COLOUR),) for extent in SEGMENTS
    )
    axis = (-y * sign / math.sqrt(2), x * sign / math.sqrt(2), 0)
    ankle = f"ankle_{leg}", axis, tuple(sorted(sign * angle for angle in ANKLE_RANGE))
    return (
        Link(f"leg_{leg}", BASE, _ORIGIN, fixed),
        Link(f"thigh_{leg}", f"leg_{leg}", fixed[0].end, thigh, f"hip_{leg}", limits=HIP_RANGE),
        Link(f"shin_{leg}", f"thigh_{leg}", thigh[0].end, shin, *ankle),
    )


class AntBody(Body):
    """An action is eight torques: hip and ankle of legs 4, 1, 2 and 3."""

    limits = np.ones(ANT.nu)
    skeleton = Skeleton(
        ANT.name,
        (Solid(_ORIGIN, _ORIGIN, TORSO_RADIUS, COLOUR),),
        tuple(link for leg in range(1, 5) for link in _leg(leg)),
    )

    def mjcf(self, scenery: str = "", integrator: str = "implicitfast") -> str:
        """Return the model."""
        motors = "".join(
            f'<motor joint="{joint}_{leg}" gear="30" ctrlrange="-1 1"/>'
            for leg in ACTUATED_LEGS
            for joint in ("hip", "ankle")
        )
        legs = "".join(
            f"{_capsule(fixed)}{_open_body(thigh)}{_open_body(shin)}</body></body>"
            for fixed, thigh, shin in map(_leg, range(1, 5))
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
            <body name="torso" pos="0 0 {ANT.height}">
              <freejoint/>
              <geom type="sphere" size="{TORSO_RADIUS}"/>
              {legs}
            </body>
          </worldbody>
          <actuator>{motors}</actuator>
        </mujoco>"""

    def walls_near(self, world: World, position: Floats) -> tuple[Floats, float]:
        """Return the nearest boxes, with fine pixels merged so that the slots cover enough."""
        boxes = world.derived(AntBody, lambda: world.merged(WALL_CELL).boxes)
        offset = np.abs(boxes[:, :2] - world.to_grid(position))
        distance = np.hypot(*np.maximum(offset - boxes[:, 2:], 0).T)
        order = np.argsort(distance, kind="stable")
        left_out = distance[order[WALL_SLOTS]] if len(order) > WALL_SLOTS else math.inf
        return boxes[order[:WALL_SLOTS]], max(0.0, left_out - REACH)


def _capsule(link: Link) -> str:
    return (
        f'<geom type="capsule" size="{LEG_RADIUS}" fromto="0 0 0 {spaced(*link.solids[0].end)}"/>'
    )


def _open_body(link: Link) -> str:
    return f"""
    <body pos="{spaced(*link.origin)}">
      <joint name="{link.joint}" axis="{spaced(*link.axis)}" range="{spaced(*link.limits)}"/>
      {_capsule(link)}"""
