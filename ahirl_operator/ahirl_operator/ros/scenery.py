"""The markers that are only looked at.

RViz reads one message of a topic for each frame that it draws. So each message here is the whole
picture and only the newest is kept: a slow RViz skips pictures, and never falls behind.
"""

import time
from collections import Counter

from nav_msgs.msg import OccupancyGrid
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from ahirl_core.ros import convert
from ahirl_core.ros.node import GraphNode
from ahirl_core.ros.topics import Topic
from ahirl_operator.shapes import Form, Shape, arrowheads, fans

_NEWEST = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
SCENE, RULES = Topic("scene", MarkerArray, _NEWEST), Topic("rules", MarkerArray, _NEWEST)
WALLS = Topic("walls", OccupancyGrid, _NEWEST)  # `map` may be a real robot's, in its own namespace
REPEAT = 5.0  # s, since RViz forgets its markers when its clock goes back
LOWEST, STEP = -0.032, 0.008  # m: from above, RViz can't tell heights 0.006 m apart
_LEVELS = {
    name: level
    for level, names in enumerate(
        [
            ("arrows", "selected", "candidates", "trail", "reach"),
            ("route", "labels"),
            ("preview", "tag"),
            ("goal", "start"),
            ("via", "subgoal", "proposal", "held", "scan"),
            ("robot",),  # each further colour of it lies a level higher
        ],
        start=1,
    )
    for name in names
}
_TEXT_LEVEL = 11
MANY_DISCS = 24  # from which they are sent as points, which RViz draws square
_TYPES = {
    Form.LINE: Marker.LINE_STRIP,
    Form.SEGMENTS: Marker.LINE_LIST,
    Form.DISCS: Marker.POINTS,
}


def to_marker(shape: Shape, pixel: float, z: float) -> Marker:
    """Make a marker with no frame, for a view in which a pixel is so many metres."""
    width, points = max(shape.metres, shape.pixels * pixel), shape.points
    red, green, blue = (part / 255 for part in shape.colour)
    marker = Marker(color=ColorRGBA(r=red, g=green, b=blue, a=float(shape.opacity)))
    marker.pose = convert.to_pose(
        points[0, 0], points[0, 1], z=z
    )  # RViz's floats are short for far-off origins
    if shape.form is Form.TEXT:
        marker.type, marker.text = Marker.TEXT_VIEW_FACING, shape.text
        marker.scale = convert.to_vector(0.4 * width, 0, width)  # x is the width of a space
        return marker
    if shape.form is Form.DISCS and len(points) < MANY_DISCS:
        points = fans(points, width / 2, corners=20 if len(points) == 1 else 8)
    elif shape.form is Form.ARROWS:
        points = arrowheads(points, width)
    if shape.form is Form.TRIANGLES or points is not shape.points:
        marker.type, marker.scale = Marker.TRIANGLE_LIST, convert.to_vector(1, 1, 1)
    else:
        marker.type = _TYPES[shape.form]
        marker.scale = convert.to_vector(width, width * (shape.form is Form.DISCS), 0)
    marker.points = [convert.to_point(x, y) for x, y in (points - shape.points[0]).tolist()]
    return marker


def heights(shapes: list[Shape]) -> list[float]:
    """Return how high each shape lies: over the heat maps, and under what takes clicks."""
    robot = list(dict.fromkeys(shape.colour for shape in shapes if shape.name == "robot"))

    def level(shape: Shape) -> int:
        higher = robot.index(shape.colour) if shape.name == "robot" else 0
        level = _LEVELS.get(shape.name, 0) + higher
        return _TEXT_LEVEL if shape.form is Form.TEXT else min(level, _TEXT_LEVEL)

    return [LOWEST + STEP * level(shape) for shape in shapes]


class Scenery:
    """Publishes one topic's shapes when they change."""

    def __init__(self, node: GraphNode, topic: Topic) -> None:
        self._publisher = node.advertise(topic)
        self._shapes: list[Shape] = []
        self._made: dict[tuple[str, int], tuple[Shape, Marker]] = {}
        self._pixel, self._sent_at = 0.0, 0.0

    @property
    def watched(self) -> bool:
        """Whether anyone subscribes."""
        return bool(self._publisher.get_subscription_count())

    def draw(self, shapes: list[Shape], pixel: float) -> None:
        """Show these shapes, and no others."""
        recent = time.monotonic() - self._sent_at < REPEAT
        if recent and (shapes, pixel) == (self._shapes, self._pixel):
            return
        before, self._made = self._made if pixel == self._pixel else {}, {}
        self._shapes, self._pixel, self._sent_at = shapes, pixel, time.monotonic()
        counts: Counter[str] = Counter()
        for shape, z in zip(shapes, heights(shapes), strict=True):
            key = shape.name, counts[shape.name]
            counts[shape.name] += 1
            known = key in before and before[key][0] == shape
            marker = before[key][1] if known else to_marker(shape, pixel, z)
            marker.header.frame_id, (marker.ns, marker.id) = convert.MAP_FRAME, key
            marker.pose.position.z = z
            self._made[key] = shape, marker
        markers = [marker for _, marker in self._made.values()]
        self._publisher.publish(MarkerArray(markers=[Marker(action=Marker.DELETEALL), *markers]))
