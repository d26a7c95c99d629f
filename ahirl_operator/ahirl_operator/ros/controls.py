"""The interactive markers: unseen shapes over the scene that take the pointer, and their menu.

RViz gives every event over such a shape to it, the wheel's too. So they cover no more of the map
than they must, and the camera has the rest.
"""

import math
from dataclasses import replace

import numpy as np
from std_msgs.msg import Header
from visualization_msgs.msg import InteractiveMarker, InteractiveMarkerControl, MenuEntry

from ahirl_core.arrays import Floats
from ahirl_core.polylines import resample
from ahirl_core.ros import convert
from ahirl_operator import drawing, gestures, layout
from ahirl_operator.actions import BUTTONS, SELECTION, SPEED, SPEEDS, Action
from ahirl_operator.ros.scenery import to_marker
from ahirl_operator.scene import Scene
from ahirl_operator.shapes import Form, Shape, bars, fans, rows

FLOOR, PANEL, TAGS = "floor", "buttons", "tags"
DRAGGED = (gestures.ROUTE, gestures.PROPOSAL, gestures.START, gestures.GOAL)
# Whatever is drawn above a marker swallows its clicks.
HEIGHTS = dict.fromkeys(DRAGGED, 0.13) | {
    FLOOR: 0.07,
    PANEL: 0.09,
    gestures.ROUTE: 0.09,
    TAGS: 0.11,
}
REACH = 4.5  # m round the robot in which the floor takes clicks
MARGIN = 1.0  # m beyond the map in which a click is still heard, and refused
# The first of the menu's ids, from 1. Each other entry gets the next one when it first appears.
_FIRST_ENTRIES = ("accept", "undo", "skip", "pause", SPEED, "finish")


def reach_centre(scene: Scene) -> Floats | None:
    """Return the middle of the disc that takes clicks, if there is one. It moves in steps."""
    if not scene.live or scene.by_routes or (body := scene.episode.body) is None:
        return None
    return np.round(body[:2])


def targets(scene: Scene, *, whole_floor: bool) -> dict[str, list[Shape]]:
    """Return each marker's shapes, which become its controls."""
    if (task := scene.episode.task) is None:
        return {}
    places = layout.of(scene)
    # The status lines always count as floor, so that there is a place for the menu.
    half = places.pixel * np.array([[layout.VIEW[0] / 2, 0]])
    floor = [bars(places.status - half, places.status + half, 3 * layout.PITCH * places.pixel)]
    if whole_floor:
        width, height = task.world.extent
        ends = task.world.to_map([(-MARGIN, height / 2), (width + MARGIN, height / 2)])
        floor.append(bars(ends[:1], ends[1:], height + 2 * MARGIN))
    elif (centre := reach_centre(scene)) is not None:
        floor.append(fans(rows(centre), REACH))
    found = {FLOOR: [Shape(FLOOR, Form.TRIANGLES, np.vstack(floor))]}
    for action, triangles in layout.buttons(scene):
        found.setdefault(PANEL, []).append(Shape(action.name, Form.TRIANGLES, triangles))
    for handle in drawing.handles(scene):
        if handle.form is Form.LINE:  # RViz would stand a line up to face the camera
            width = handle.pixels * places.pixel
            spine = resample(handle.points, width / 2)  # the bars overlap, so a bend leaves no gap
            spine = np.vstack([spine[0], spine])
            handle = Shape(handle.name, Form.TRIANGLES, bars(spine[:-2], spine[2:], width))
        found.setdefault(handle.name if handle.name in DRAGGED else TAGS, []).append(handle)
    return found


class Menu:
    """An entry keeps its id, so that a menu that was opened a while ago does what it says."""

    def __init__(self) -> None:
        self._names = [*_FIRST_ENTRIES, *(f"speed {speed:g}" for speed in SPEEDS.values())]

    def entries(self, actions: list[Action]) -> list[MenuEntry]:
        """Return an entry for each action, and a submenu for each group of them."""
        entries: dict[str, MenuEntry] = {}
        for action in sorted(actions, key=lambda each: each.group not in (BUTTONS, SELECTION)):
            parent = 0 if action.group in (BUTTONS, SELECTION) else self._id(action.group)
            if parent:
                entries.setdefault(action.group, MenuEntry(id=parent, title=action.group))
            title = f"[x] {action.title}" if action.chosen else action.title
            entries[action.name] = MenuEntry(
                id=self._id(action.name), parent_id=parent, title=title
            )
        return list(entries.values())

    def name_of(self, entry: int) -> str:
        """Return the name of an entry's action, or nothing if there never was such an entry."""
        return self._names[entry - 1] if 1 <= entry <= len(self._names) else ""

    def _id(self, name: str) -> int:
        if name not in self._names:
            self._names.append(name)
        return self._names.index(name) + 1


def to_interactive(
    name: str, shapes: list[Shape], pixel: float, menu: list[MenuEntry]
) -> InteractiveMarker:
    """Make a marker that lies at its first shape's first point."""
    place = shapes[0].points[0]
    controls = []
    for shape in shapes:
        unseen = replace(shape, points=shape.points - place, opacity=0.0)
        control = InteractiveMarkerControl(
            name=shape.name,
            always_visible=True,
            interaction_mode=InteractiveMarkerControl.BUTTON,
            markers=[to_marker(unseen, pixel, HEIGHTS[name])],
        )
        if name in DRAGGED:
            control.interaction_mode = InteractiveMarkerControl.MOVE_PLANE
            control.orientation = convert.to_quaternion(
                math.sqrt(0.5), 0, math.sqrt(0.5), 0
            )  # x up
        controls.append(control)
    return InteractiveMarker(
        header=Header(frame_id=convert.MAP_FRAME),  # with no stamp, which needs no clock or tf
        name=name,
        pose=convert.to_pose(*place),
        scale=1.0,
        controls=controls,
        menu_entries=menu,
    )
