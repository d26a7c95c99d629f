"""What anyone's bag says about driving: the robot's track and the map."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from ahirl.bags.reading import STORAGE, Bag, Entry
from ahirl.trips.frames import Frame, FrameTree
from ahirl.trips.tables import read_table
from ahirl.trips.track import Track
from ahirl_core.errors import InputError
from ahirl_core.map_server import UNKNOWN, OccupancyMap, as_written

TF, GRID = "tf2_msgs/msg/TFMessage", "nav_msgs/msg/OccupancyGrid"
_OLD_TF = "tf/msg/tfMessage"
_POSES = (
    "geometry_msgs/msg/PoseStamped",
    "geometry_msgs/msg/PoseWithCovarianceStamped",
    "nav_msgs/msg/Odometry",
)
MAPPING = 0.9  # a first map with less than this share of the last one's area is still being made
MAPPED = 0.98  # and is finished at this share


@dataclass
class Recording:
    """One file's driving."""

    path: Path
    tracks: list[Track]
    maps: dict[str, OccupancyMap] = field(default_factory=dict)  # the last on each topic
    mapping: float = 0.0  # s left out at the start, while the map was being made
    cut: bool = False  # the bag ends early, as after a kill
    is_bag: bool = False


@cache
def message_types(ros1: bool) -> Typestore:
    """Return the standard messages. The ones read here are the same in every distribution."""
    types = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_JAZZY)
    for name in {TF, _OLD_TF} - types.types.keys():
        types.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", name))
    return types


def read_recording(path: Path, poses: Sequence[str] = (), frame: str | None = None) -> Recording:
    """Read a bag or a CSV file."""
    if path.is_dir() or STORAGE.fullmatch(path.name) or path.name == "metadata.yaml":
        return read_bag(path.parent if path.name == "metadata.yaml" else path, poses, frame)
    return Recording(path, read_table(path))


def read_bag(path: Path, poses: Sequence[str] = (), frame: str | None = None) -> Recording:
    """Read a bag once, decoding only transforms, poses and maps. See `FrameTree.tracks`."""
    bag = Bag(path, progress=True, types={TF, _OLD_TF, GRID, *_POSES})
    tree, maps = FrameTree(), {}
    known: dict[str, list[tuple[float, int]]] = {}  # bag time and mapped area in m2, by topic
    for entry in bag:
        try:
            if entry.channel.type != GRID:
                _add(tree, entry)
            elif (topic := entry.channel.name).rpartition("/")[2] == "map":
                grid = maps[topic] = _occupancy(_decode(entry))
                area = (grid.values != UNKNOWN).sum() * grid.resolution**2
                known.setdefault(topic, []).append((entry.time / 1e9, area))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except (SerdeError, struct.error, AssertionError, ValueError, IndexError):
            raise InputError(f"{path}: a message on {entry.channel.name} is damaged") from None
    try:
        found = tree.tracks(poses, frame)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    recording = Recording(path, [], maps, cut=bag.cut, is_bag=True)
    mapped = max(map(_mapped_at, known.values()), default=0.0)
    for track, received in found:
        first = min(int(received.searchsorted(mapped)), len(received) - 1)
        recording.mapping = max(recording.mapping, received[first] - received[0])
        recording.tracks.append(track.part(slice(first, None)))
    return recording


def _mapped_at(areas: list[tuple[float, int]]) -> float:
    """Return the bag time at which a growing map was nearly whole; 0 if it always was."""
    if areas[0][1] >= MAPPING * areas[-1][1]:
        return 0.0
    return next(time for time, area in areas if area >= MAPPED * areas[-1][1])


def _decode(entry: Entry) -> Any:
    types = message_types(entry.channel.ros1)
    decode = types.deserialize_ros1 if entry.channel.ros1 else types.deserialize_cdr
    return decode(entry.content, entry.channel.type)


def _add(tree: FrameTree, entry: Entry) -> None:
    topic, time = entry.channel.name, entry.time / 1e9
    space, _, name = topic.rpartition("/")
    if entry.channel.type in _POSES:
        message = _decode(entry)
        pose = getattr(message.pose, "pose", message.pose)
        row = _row(time, message.header, pose.position, pose.orientation)
        tree.add(Frame("", f"/{topic.lstrip('/')}"), message.header.frame_id.lstrip("/"), row)
    elif name in ("tf", "tf_static"):
        for each in _decode(entry).transforms:
            if child := each.child_frame_id.lstrip("/"):
                row = _row(time, each.header, each.transform.translation, each.transform.rotation)
                parent = each.header.frame_id.lstrip("/")
                tree.add(Frame(space, child), parent, row, static=name == "tf_static")


def _row(time: float, header: Any, at: Any, turn: Any) -> tuple[float, ...]:
    stamp = header.stamp.sec + header.stamp.nanosec / 1e9
    return time, stamp or time, at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w


def _occupancy(message: Any) -> OccupancyMap:
    info = message.info
    corner, turn = info.origin.position, info.origin.orientation
    origin = corner.x, corner.y, float(2 * np.arctan2(turn.z, turn.w))
    return OccupancyMap(
        message.data.reshape(info.height, info.width), as_written(info.resolution), origin
    )
