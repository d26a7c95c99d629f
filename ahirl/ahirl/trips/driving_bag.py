"""Writing a bag as a robot's own recorder would."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Self

import numpy as np
from rosbags import rosbag1, rosbag2

from ahirl.trips.recording import GRID, TF, message_types
from ahirl_core.arrays import Floats, Pose
from ahirl_core.map_server import OccupancyMap

RATE = 50  # poses a second
_EPOCH = 1_700_000_000  # s


class DrivingBag(AbstractContextManager["DrivingBag"]):
    """Writes the standard messages of a robot: a ROS 1 file if the name ends in .bag, else MCAP."""

    def __init__(self, path: Path, *, sqlite: bool = False) -> None:
        self._ros1 = path.suffix == ".bag"
        self._types = message_types(self._ros1)
        storage = rosbag2.StoragePlugin.SQLITE3 if sqlite else rosbag2.StoragePlugin.MCAP
        self._writer: Any = (
            rosbag1.Writer(path)
            if self._ros1
            else rosbag2.Writer(path, version=9, storage_plugin=storage)
        )
        self._topics: dict[str, Any] = {}

    def __enter__(self) -> Self:
        self._writer.open()
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.close()

    def write(self, topic: str, kind: str, time: float, content: bytes) -> None:
        """Add a serialized message. `time` is in s since the recording began."""
        if topic not in self._topics:
            self._topics[topic] = self._writer.add_connection(topic, kind, typestore=self._types)
        self._writer.write(self._topics[topic], _EPOCH * 10**9 + round(time * 1e9), content)

    def transform(
        self, time: float, parent: str, child: str, pose: Pose, topic: str = "/tf"
    ) -> None:
        """Add one transform."""
        shift = self._new("geometry_msgs/msg/Vector3", pose[0], pose[1], 0.0)
        moved = self._new("geometry_msgs/msg/Transform", shift, self._turn(pose[2]))
        header = self._header(time, parent)
        stamped = self._new("geometry_msgs/msg/TransformStamped", header, child, moved)
        self._add(topic, time, TF, [stamped])

    def pose(self, time: float, frame: str, pose: Pose, topic: str) -> None:
        """Add one PoseStamped."""
        kind = "geometry_msgs/msg/PoseStamped"
        self._add(topic, time, kind, self._header(time, frame), self._pose(pose))

    def map(self, time: float, grid: OccupancyMap, topic: str = "/map") -> None:
        """Add a map."""
        header, (height, width) = self._header(time, "map"), grid.values.shape
        size = grid.resolution, width, height
        info = self._new("nav_msgs/msg/MapMetaData", header.stamp, *size, self._pose(grid.origin))
        self._add(topic, time, GRID, header, info, grid.values.astype(np.int8).ravel())

    def localised(self, drives: Iterable[Floats], prefix: str = "") -> Iterator[float]:
        """Add positions as `map -> odom -> base_link`, and yield each one's time.

        Odometry is turned and shifted, and it drifts, which `map -> odom` corrects at 10 Hz.
        """
        places = (place for each in drives for place in (each @ [1, 1j]).tolist())
        for number, place in enumerate(places):
            time = number / RATE
            corner, yaw = complex(3 + 0.002 * time, -2), 0.7 + 0.0002 * time
            if number % (RATE // 10) == 0:
                self.transform(time, "map", f"{prefix}odom", (corner.real, corner.imag, yaw))
            local = (place - corner) * np.exp(-1j * yaw)
            self.transform(time, f"{prefix}odom", f"{prefix}base_link", (local.real, local.imag, 0))
            yield time

    def _add(self, topic: str, time: float, kind: str, *fields: Any) -> None:
        encode = self._types.serialize_ros1 if self._ros1 else self._types.serialize_cdr
        self.write(topic, kind, time, bytes(encode(self._new(kind, *fields), kind)))

    def _new(self, kind: str, *fields: Any) -> Any:
        return self._types.types[kind](*fields)

    def _header(self, time: float, frame: str) -> Any:
        seconds, rest = divmod(round(time * 1e9), 10**9)
        stamp = self._new("builtin_interfaces/msg/Time", _EPOCH + seconds, rest)
        return self._new("std_msgs/msg/Header", *[0] * self._ros1, stamp, frame)

    def _turn(self, yaw: float) -> Any:
        return self._new("geometry_msgs/msg/Quaternion", 0.0, 0.0, np.sin(yaw / 2), np.cos(yaw / 2))

    def _pose(self, pose: Pose) -> Any:
        position = self._new("geometry_msgs/msg/Point", pose[0], pose[1], 0.0)
        return self._new("geometry_msgs/msg/Pose", position, self._turn(pose[2]))
