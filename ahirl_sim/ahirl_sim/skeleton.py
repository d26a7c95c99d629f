"""A robot as links and joints, for drawing: its URDF, and where each link is."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ahirl_core.arrays import Floats

BASE = "base_link"

Triple = tuple[float, float, float]


class Solid(NamedTuple):
    """A cylinder from `start` to `end`. Rounded, it is a capsule, or a sphere if they are equal."""

    start: Triple
    end: Triple
    radius: float
    colour: Triple  # red, green and blue, from 0 to 1
    rounded: bool = True

    @property
    def top(self) -> float:
        """The height by which a view from above orders the solids."""
        return max(self.start[2], self.end[2]) + self.radius * self.rounded

    @property
    def rgb(self) -> tuple[int, int, int]:
        """The colour, from 0 to 255."""
        red, green, blue = (round(255 * part) for part in self.colour)
        return red, green, blue


class Link(NamedTuple):
    """A rigid part. With no joint it is fixed to its parent, and with no limits it turns freely."""

    name: str
    parent: str
    origin: Triple  # in the parent's frame
    solids: tuple[Solid, ...]  # in its own frame
    joint: str = ""
    axis: Triple = (0, 0, 1)
    limits: tuple[float, ...] = ()  # degrees


@dataclass(frozen=True)
class Skeleton:
    """The solids of the base, and the links on it: each after its parent, in the order of qpos."""

    name: str
    base: tuple[Solid, ...]
    links: tuple[Link, ...]

    @cached_property
    def joint_names(self) -> tuple[str, ...]:
        """The hinges, whose angles are `qpos[7:]`."""
        return tuple(link.joint for link in self.links if link.joint)

    def turn(self, link: Link, qpos: Floats) -> Floats:
        """Return the quaternion, w first, from a link's parent's frame to its own."""
        half = qpos[7 + self.joint_names.index(link.joint)] / 2 if link.joint else 0.0
        return np.array([math.cos(half), *np.multiply(link.axis, math.sin(half))])

    def solids_at(self, qpos: Floats) -> list[Solid]:
        """Return every solid in the map frame, always in the same order."""
        turns = [qpos[3:7], *(self.turn(link, qpos) for link in self.links)]
        body, *joints = Rotation.from_quat(turns, scalar_first=True).as_matrix()
        frames = {BASE: (qpos[:3], body)}
        placed = [_moved(solid, *frames[BASE]) for solid in self.base]
        for link, joint in zip(self.links, joints, strict=True):
            place, turn = frames[link.parent]
            frames[link.name] = place + turn @ link.origin, turn @ joint
            placed += [_moved(solid, *frames[link.name]) for solid in link.solids]
        return placed

    def urdf(self) -> str:
        """Return the robot description. It holds shapes and joints, and no dynamics."""
        links = [_link(BASE, self.base)]
        links += [_link(link.name, link.solids) + _joint(link) for link in self.links]
        return f'<robot name="{self.name}">{"".join(links)}\n</robot>'


def spaced(*numbers: float) -> str:
    """Write numbers as URDF and MJCF take them."""
    return " ".join(map(str, numbers))


def _moved(solid: Solid, place: Floats, turn: Floats) -> Solid:
    start, end = (tuple((place + turn @ point).tolist()) for point in (solid.start, solid.end))
    return solid._replace(start=start, end=end)


def _link(name: str, solids: tuple[Solid, ...]) -> str:
    visuals = []
    for solid in solids:
        x, y, z = np.subtract(solid.end, solid.start).tolist()
        if length := math.hypot(x, y, z):
            middle = np.mean([solid.start, solid.end], axis=0).tolist()
            rod = f'<cylinder radius="{solid.radius}" length="{length}"/>'
            visuals.append(_visual(solid, rod, middle, math.acos(z / length), math.atan2(y, x)))
        if solid.rounded:  # URDF has no capsule
            ball = f'<sphere radius="{solid.radius}"/>'
            visuals += [_visual(solid, ball, list(end)) for end in sorted({solid.start, solid.end})]
    return f'\n  <link name="{name}">{"".join(visuals)}\n  </link>'


def _visual(solid: Solid, shape: str, xyz: list[float], pitch: float = 0, yaw: float = 0) -> str:
    colour = spaced(*solid.colour)
    return f"""
    <visual>
      <origin xyz="{spaced(*xyz)}" rpy="0 {pitch} {yaw}"/><geometry>{shape}</geometry>
      <material name="{colour}"><color rgba="{colour} 1"/></material>
    </visual>"""


def _joint(link: Link) -> str:
    kind = "revolute" if link.limits else "continuous" if link.joint else "fixed"
    limit = '<limit lower="{}" upper="{}" effort="30" velocity="50"/>'
    return f"""
  <joint name="{link.joint or link.name}" type="{kind}">
    <parent link="{link.parent}"/><child link="{link.name}"/>
    <origin xyz="{spaced(*link.origin)}"/><axis xyz="{spaced(*link.axis)}"/>
    {limit.format(*map(math.radians, link.limits)) if link.limits else ""}
  </joint>"""
