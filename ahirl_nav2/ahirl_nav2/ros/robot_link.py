"""What AHIRL reads from a robot: its map, its global costmap and its transforms. It sends nothing.

AHIRL's nodes are in a namespace of their own, directly under the robot's.
"""

import cmath
from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav2_msgs import msg as nav2
from nav2_msgs.srv import GetCostmap
from nav_msgs.msg import OccupancyGrid, Path
from rclpy.qos import QoSProfile
from rclpy.task import Future
from rclpy.time import Time
from tf2_msgs.msg import TFMessage
from tf2_ros import Buffer, TransformException

from ahirl_core.arrays import Ints, Pose
from ahirl_core.errors import InputError
from ahirl_core.map_server import OccupancyMap, as_written
from ahirl_core.ros import convert, discovery, topics
from ahirl_core.ros.node import GraphNode
from ahirl_core.ros.topics import Topic
from ahirl_nav2.costmap import Costmap
from ahirl_nav2.planning import Failure, PlanningError

PLAN = Topic("plan", Path, QoSProfile(depth=1))  # AHIRL's own: the robot's way to its next goal
# Not latched here: where Nav2 sends updates, the latched costmap is the one that it began with.
COSTMAP = Topic("global_costmap/costmap_raw", nav2.Costmap, QoSProfile(depth=1))
UPDATES = Topic("global_costmap/costmap_raw_updates", nav2.CostmapUpdate, QoSProfile(depth=100))
GET_COSTMAP = "global_costmap/get_costmap"
LOOK_PERIOD = 0.2  # s
ASK_AGAIN = 15  # looks


def in_robot_namespace(node: GraphNode, name: str) -> str:
    """Return the full name of one of the robot's topics or services."""
    return f"{node.get_namespace().rpartition('/')[0]}/{name}"


def missing(node: GraphNode, what: str, name: str) -> str:
    """Say what has not come from the robot, and what may help."""
    advice = "check Nav2, its namespace and ROS_DOMAIN_ID"
    if not discovery.exposure():
        advice += f"; if it runs on another host, {discovery.HOW_TO_OPEN}"
    return f"no {what} on {in_robot_namespace(node, name)}: {advice}"


def radius(node: GraphNode) -> Any:
    """Declare the parameter that stands in for the run's radius, and return it or None."""
    return node.setting("radius", None, "The robot's radius in m, in place of the run's")


def follow_map(node: GraphNode, take: Callable[[OccupancyMap], None]) -> None:
    """Call `take` with each map that the robot serves."""

    def receive(grid: OccupancyGrid) -> None:
        values = _grid(grid.data, np.int8, grid.info.height, grid.info.width)
        origin = convert.pose_of(grid.header, grid.info.origin)
        take(OccupancyMap(values, as_written(grid.info.resolution), origin))

    _listen(node, topics.MAP, receive)


class CostmapFeed:
    """`costmap` is the newest, and None while Nav2's is not there."""

    def __init__(self, node: GraphNode, changed: Callable[[], None]) -> None:
        self.costmap: Costmap | None = None
        self._node, self._changed, self._looks = node, changed, 0
        self._client = node.create_client(GetCostmap, in_robot_namespace(node, GET_COSTMAP))
        _listen(node, COSTMAP, self._on_whole)
        _listen(node, UPDATES, self._on_update)
        node.every(LOOK_PERIOD, self._look)

    def _look(self) -> None:
        if not self._client.service_is_ready():
            self.costmap, self._looks = None, 0
        elif self.costmap is None:
            if self._looks % ASK_AGAIN == 0:
                self._client.call_async(GetCostmap.Request()).add_done_callback(self._on_answer)
            self._looks += 1

    def _on_answer(self, answer: Future) -> None:
        try:
            self._on_whole(answer.result().map)
        except InputError as error:
            self._node.get_logger().error(f"refused the answer of {GET_COSTMAP}: {error}")

    def _on_whole(self, message: nav2.Costmap) -> None:
        about, self.costmap = message.metadata, None
        origin = convert.point_of(message.header, about.origin.position)
        cells = _grid(message.data, np.uint8, about.size_y, about.size_x)
        self.costmap = Costmap(cells, as_written(about.resolution), origin)
        self._changed()

    def _on_update(self, update: nav2.CostmapUpdate) -> None:
        # After an update that does not fit, the whole costmap is asked for again.
        earlier, self.costmap = self.costmap, None
        if earlier:
            patch = _grid(update.data, np.uint8, update.size_y, update.size_x)
            self.costmap = earlier.patched(update.y, update.x, patch)
            self._changed()


class Transforms:
    """The newest transforms, whichever clock stamps them."""

    def __init__(self, node: GraphNode) -> None:
        self._node, self._buffer = node, Buffer()
        self._base = str(node.setting("base_frame", "base_link", "The robot's frame"))
        self._seconds: dict[str, int] = {}  # of each frame's last stamp
        static = topics.TF_STATIC._replace(qos=topics.TF_STATIC.queued(100))
        _listen(node, topics.TF, self._on_moving)
        _listen(node, static, self._on_static)

    def robot_pose(self) -> Pose:
        """Return where the robot is."""
        return self._origin_of(self._base)

    def in_map(self, stamped: PoseStamped) -> Pose:
        """Return a pose in the map frame."""
        frame, pose = stamped.header.frame_id.lstrip("/"), stamped.pose
        x, y, yaw = (0.0, 0.0, 0.0) if frame == convert.MAP_FRAME else self._origin_of(frame)
        place = complex(x, y) + cmath.rect(1, yaw) * complex(pose.position.x, pose.position.y)
        return place.real, place.imag, yaw + convert.yaw_of(pose.orientation)

    def _origin_of(self, frame: str) -> Pose:
        try:
            found = self._buffer.lookup_transform(convert.MAP_FRAME, frame, Time()).transform
        except TransformException:
            what = f"transform from {convert.MAP_FRAME!r} to {frame!r:.60}"
            cause = missing(self._node, what, topics.TF.name)
            if self._seconds:
                cause = f"no {what}: localise the robot, and check the frame's name"
            raise PlanningError(Failure.TF_ERROR, cause) from None
        return found.translation.x, found.translation.y, convert.yaw_of(found.rotation)

    def _on_moving(self, message: TFMessage) -> None:
        for each in message.transforms:
            # After a simulator's restart, the old stamps would stay the newest.
            if each.header.stamp.sec + 2 < self._seconds.get(each.child_frame_id, 0):
                self._buffer.clear()
                self._seconds.clear()
            self._seconds[each.child_frame_id] = each.header.stamp.sec
            self._buffer.set_transform(each, "the robot")

    def _on_static(self, message: TFMessage) -> None:
        for each in message.transforms:
            self._buffer.set_transform_static(each, "the robot")


def _listen(node: GraphNode, topic: Topic, callback: Callable[[Any], None]) -> None:
    node.listen(topic._replace(name=in_robot_namespace(node, topic.name)), callback)


def _grid(data: Any, kind: type, rows: int, cols: int) -> Ints:
    if not 0 < len(data) == rows * cols:
        raise InputError(f"{len(data)} values are not a grid of {cols} x {rows}")
    return np.frombuffer(data, kind).reshape(rows, cols)
