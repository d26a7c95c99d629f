"""The markers that are only looked at: what lies on the floor, the status lines and the legend."""

import textwrap
import time
import unicodedata

import numpy as np
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from ahirl_core.ros import convert
from ahirl_core.ros.node import GraphNode
from ahirl_core.ros.topics import Topic
from ahirl_operator import drawing, layout
from ahirl_operator.captions import captions
from ahirl_operator.drawing import Colour, Shape
from ahirl_operator.scene import Scene

SCENE = Topic(
    "scene", MarkerArray, QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
)
REPEAT = 2.0  # s, since RViz forgets its markers when a replay's clock goes back
_TONES = {
    "plain": (235, 235, 235),
    "prompt": drawing.PROPOSAL,
    "good": (110, 231, 150),
    "bad": (255, 120, 110),
}

_Text = tuple[str, Colour, float, float, float]  # with x, y and the height of a letter


def to_colour(colour: Colour) -> ColorRGBA:
    """Make an opaque colour."""
    red, green, blue = (part / 255 for part in colour)
    return ColorRGBA(r=red, g=green, b=blue, a=1.0)


def to_marker(shape: Shape) -> Marker:
    """Make a marker with no frame."""
    return Marker(
        type=Marker.LINE_STRIP if shape.width else Marker.TRIANGLE_LIST,
        scale=convert.to_vector(shape.width, 0, 0) if shape.width else convert.to_vector(1, 1, 1),
        color=to_colour(shape.colour),
        points=[convert.to_point(*point) for point in shape.points.tolist()],
    )


class Scenery:
    """Publishes what has changed, and now and then everything."""

    def __init__(self, node: GraphNode) -> None:
        self._publisher = node.advertise(SCENE)
        self._shapes: dict[str, Shape] = {}
        self._texts: dict[tuple[str, int], _Text] = {}
        self._markers: dict[tuple[str, int], Marker] = {}
        self._subscribers, self._repeated_at = 0, 0.0

    def draw(self, scene: Scene) -> None:
        """Show the scene, if anyone subscribes."""
        before, self._subscribers = self._subscribers, self._publisher.get_subscription_count()
        if not self._subscribers:
            return
        shapes, texts = drawing.shapes(scene), _texts(scene)
        changed = {
            (name, 0): to_marker(shape)
            for name, shape in shapes.items()
            if not shape.same_as(self._shapes.get(name))
        } | {key: _to_text(*text) for key, text in texts.items() if text != self._texts.get(key)}
        self._shapes, self._texts = shapes, texts
        for key in self._markers.keys() - texts.keys() - {(name, 0) for name in shapes}:
            del self._markers[key]
            changed[key] = Marker(action=Marker.DELETE)
        for key, marker in changed.items():
            marker.header.frame_id, (marker.ns, marker.id) = convert.MAP_FRAME, key
            if marker.action == Marker.ADD:
                self._markers[key] = marker
        if self._subscribers > before or time.monotonic() - self._repeated_at > REPEAT:
            self._repeated_at, changed = time.monotonic(), changed | self._markers
        if changed:
            self._publisher.publish(MarkerArray(markers=list(changed.values())))


def _texts(scene: Scene) -> dict[tuple[str, int], _Text]:
    """Lay the text out beside the map, where it can't swallow a click."""
    places = layout.around(scene.episode.task.world if scene.episode.task else None)
    lines = [
        (part, _TONES[tone])
        for text, tone in captions(scene)
        for part in textwrap.wrap(_ascii(text), layout.LINE_LETTERS)
    ]
    names = [
        (_ascii(name)[: layout.NAME_LETTERS], _lighter(colour))
        for name, colour in drawing.legend(scene)
    ]
    texts = {}
    for name, entries, (x, y) in (
        ("status", lines[: layout.LINES], places.status),
        ("legend", names, places.legend),
    ):
        for row, (text, colour) in enumerate(entries):
            texts[name, row] = text, colour, x, y - row * places.pitch, places.letter
    return texts


def _to_text(text: str, colour: Colour, x: float, y: float, letter: float) -> Marker:
    return Marker(
        type=Marker.TEXT_VIEW_FACING,
        text=text,
        pose=convert.to_pose(x, y),
        scale=convert.to_vector(0.4 * letter, 0, letter),  # x is the width of a space
        color=to_colour(colour),
    )


def _ascii(text: str) -> str:
    """RViz looks glyphs up byte by byte."""
    letters = unicodedata.normalize("NFKD", text)
    kept = (each for each in letters if not unicodedata.combining(each))
    return "".join(each if " " <= each <= "~" else "?" for each in kept).strip() or "?"


def _lighter(colour: Colour) -> Colour:
    red, green, blue = (np.array(colour) * 0.8 + 51).astype(int).tolist()
    return red, green, blue
