"""The ant as links and joints, for drawing: its URDF, and where each link is."""

import math
from typing import NamedTuple

import numpy as np

from ahirl_core.arrays import Floats
from ahirl_sim import ant

BASE = "base_link"
COLOUR = (0.8, 0.55, 0.3)


class Link(NamedTuple):
    """A leg segment, from its own origin to `tip`. With no joint it is fixed to its parent."""

    name: str
    parent: str
    origin: tuple[float, float, float]
    tip: tuple[float, float, float]
    joint: str = ""
    axis: tuple[float, float, float] = (0, 0, 1)
    limits: tuple[float, ...] = ()  # degrees

    def turn(self, qpos: Floats) -> Floats:
        """Return the quaternion, w first, from the parent's frame to this one."""
        half = qpos[7 + ant.JOINT_NAMES.index(self.joint)] / 2 if self.joint else 0.0
        return np.array([math.cos(half), *np.multiply(self.axis, math.sin(half))])


def _leg(leg: int) -> list[Link]:
    x, y = ant.LEG_DIAGONALS[leg - 1]
    fixed, thigh, shin = ((x * extent, y * extent, 0.0) for extent in ant.SEGMENTS)
    along_x, along_y = (part / math.sqrt(2) for part in ant.ankle_axis(leg))
    ankle = f"ankle_{leg}", (along_x, along_y, 0.0), tuple(ant.ankle_range(leg))
    return [
        Link(f"leg_{leg}", BASE, (0, 0, 0), fixed),
        Link(f"thigh_{leg}", f"leg_{leg}", fixed, thigh, f"hip_{leg}", limits=ant.HIP_RANGE),
        Link(f"shin_{leg}", f"thigh_{leg}", thigh, shin, *ankle),
    ]


LINKS = [link for leg in range(1, 5) for link in _leg(leg)]


def urdf() -> str:
    """Return the robot description. It holds shapes and joints, and no dynamics."""
    return f"""<robot name="ant">
  <material name="shell"><color rgba="{_spaced(*COLOUR, 1)}"/></material>
  <link name="{BASE}">{_visual(f'<sphere radius="{ant.TORSO_RADIUS}"/>', (0, 0, 0))}</link>
  {"".join(map(_link, LINKS))}
</robot>"""


def _link(link: Link) -> str:
    x, y, _ = link.tip
    rod = f'<cylinder radius="{ant.LEG_RADIUS}" length="{math.hypot(x, y)}"/>'
    limit = '<limit lower="{}" upper="{}" effort="30" velocity="50"/>'
    return f"""
  <link name="{link.name}">
    {_visual(rod, (x / 2, y / 2, 0), (0, math.pi / 2, math.atan2(y, x)))}
    {_visual(f'<sphere radius="{ant.LEG_RADIUS}"/>', link.tip)}
  </link>
  <joint name="{link.joint or link.name}" type="{"revolute" if link.joint else "fixed"}">
    <parent link="{link.parent}"/><child link="{link.name}"/>
    <origin xyz="{_spaced(*link.origin)}"/><axis xyz="{_spaced(*link.axis)}"/>
    {limit.format(*map(math.radians, link.limits)) if link.joint else ""}
  </joint>"""


def _visual(shape: str, xyz: tuple[float, ...], rpy: tuple[float, ...] = (0, 0, 0)) -> str:
    origin = f'<origin xyz="{_spaced(*xyz)}" rpy="{_spaced(*rpy)}"/>'
    return f'<visual>{origin}<geometry>{shape}</geometry><material name="shell"/></visual>'


def _spaced(*numbers: float) -> str:
    return " ".join(map(str, numbers))
