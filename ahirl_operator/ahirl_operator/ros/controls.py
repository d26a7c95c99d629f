"""The interactive markers: the floor to click, the proposal to drag, and a cover for the ant."""

import math
from functools import lru_cache

import numpy as np
from std_msgs.msg import Header
from visualization_msgs.msg import InteractiveMarker, InteractiveMarkerControl, Marker, MenuEntry

from ahirl_core.arrays import Point
from ahirl_core.ros import convert
from ahirl_core.world import World
from ahirl_operator import drawing
from ahirl_operator.captions import SPEEDS
from ahirl_operator.ros.scenery import to_colour, to_marker
from ahirl_sim import ant

FLOOR, SUBGOAL, COVER = "floor", "subgoal", "ant"
MARGIN = 1.0  # m beyond the map in which a click is still heard, and refused
# An entry's id is its place here, from 1.
MENU = ("Accept", "Undo", "Skip episode", "Pause", "Speed", "Finish", *SPEEDS)
_SKIN = 0.04  # m
_TEACHING_ONLY = ("Accept", "Undo")


@lru_cache(maxsize=1)
def floor(world: World, teaching: bool, paused: bool) -> InteractiveMarker:
    """Return an unseen sheet over the map, with the walls, which would swallow clicks elsewhere."""
    height, width = (count * world.cell for count in world.walls.shape)
    x, y = world.to_map((width / 2, height / 2))
    sheet = Marker(
        type=Marker.CUBE,
        pose=convert.to_pose(x, y, world.origin[2], drawing.FLOOR_TOP - 0.005),
        scale=convert.to_vector(width + 2 * MARGIN, height + 2 * MARGIN, 0.01),
    )
    control = InteractiveMarkerControl(
        interaction_mode=InteractiveMarkerControl.BUTTON,
        markers=[sheet, to_marker(drawing.walls(world))],
    )
    return _marker(FLOOR, (0.0, 0.0), control, teaching, paused)


@lru_cache(maxsize=1)
def subgoal(world: World, proposal: Point, paused: bool) -> InteractiveMarker:
    """Return the proposal's handle."""
    size = 2 * drawing.PROPOSAL_RADIUS
    handle = Marker(
        type=Marker.CYLINDER,
        pose=convert.to_pose(0, 0, z=drawing.proposal_height(world, proposal)),
        scale=convert.to_vector(size, size, 0.1),
        color=to_colour(drawing.PROPOSAL),
    )
    control = InteractiveMarkerControl(
        interaction_mode=InteractiveMarkerControl.MOVE_PLANE,
        orientation=convert.to_quaternion(math.sqrt(0.5), 0, math.sqrt(0.5), 0),  # x is up
        markers=[handle],
    )
    return _marker(SUBGOAL, proposal, control, True, paused)


@lru_cache(maxsize=1)
def cover(qpos: tuple[float, ...], teaching: bool, paused: bool) -> InteractiveMarker:
    """Return an unseen skin over the standing ant, whose model would swallow clicks."""
    torso, limb = 2 * ant.TORSO_RADIUS + _SKIN, 2 * ant.LEG_RADIUS + _SKIN
    pose, scale = (
        convert.to_pose(qpos[0], qpos[1], z=qpos[2]),
        convert.to_vector(torso, torso, torso),
    )
    shapes = [Marker(type=Marker.SPHERE, pose=pose, scale=scale)]
    for start, end in drawing.legs(np.array(qpos)):
        length = math.dist(start, end)
        x, y, z = (end - start) / math.copysign(length, end[2] - start[2])
        turn = np.array([1 + z, -y, x, 0])  # from the z axis to the segment
        shape = Marker(type=Marker.CYLINDER, scale=convert.to_vector(limb, limb, length + limb))
        shape.pose.position = convert.to_point(*(start + end) / 2)
        shape.pose.orientation = convert.to_quaternion(*turn / np.linalg.norm(turn))
        shapes.append(shape)
    control = InteractiveMarkerControl(
        interaction_mode=InteractiveMarkerControl.BUTTON, markers=shapes
    )
    return _marker(COVER, (0.0, 0.0), control, teaching, paused)


def _marker(
    name: str, point: Point, control: InteractiveMarkerControl, teaching: bool, paused: bool
) -> InteractiveMarker:
    control.name, control.always_visible = name, True
    menu = [
        MenuEntry(
            id=number,
            parent_id=MENU.index("Speed") + 1 if title in SPEEDS else 0,
            title=f"[x] {title}" if paused and title == "Pause" else title,
        )
        for number, title in enumerate(MENU, start=1)
        if teaching or title not in _TEACHING_ONLY
    ]
    return InteractiveMarker(
        header=Header(frame_id=convert.MAP_FRAME),  # with no stamp, which needs no clock or tf
        name=name,
        pose=convert.to_pose(*point),
        scale=1.0,
        controls=[control],
        menu_entries=menu,
    )
