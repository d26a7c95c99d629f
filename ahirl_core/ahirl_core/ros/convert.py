"""Between messages and plain values.

rclpy sends a number of the wrong type as garbage, so numbers become floats here.
"""

import array
import math
from collections.abc import Container, Iterable
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point as PointMessage
from geometry_msgs.msg import Pose as PoseMessage
from geometry_msgs.msg import Quaternion, Twist, Vector3
from nav_msgs.msg import MapMetaData, OccupancyGrid
from numpy.typing import ArrayLike
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from ahirl_core.arrays import Array, Floats, Ints, Point, Pose
from ahirl_core.errors import InputError
from ahirl_core.map_server import OCCUPIED
from ahirl_core.packing import pack_world
from ahirl_core.robots import Robot, check_values, robot_named
from ahirl_core.world import MAX_COORDINATE, World
from ahirl_msgs import msg

MAP_FRAME = "map"
CAMERA_FRAME = "camera_optical"

Tick = tuple[str, int, int]  # run, episode, step


def floats(values: ArrayLike) -> Floats:
    """Return a copy that an array field takes."""
    return np.array(values, float)


def sequence(values: ArrayLike | None, kind: str = "d") -> "array.array[float]":
    """Return numbers for a field of any length: "d" is float64, and "f" float32."""
    return array.array(kind, np.asarray(() if values is None else values, kind).tobytes())


def to_state(tick: msg.Tick, stamp: Time, qpos: Floats, qvel: Floats) -> msg.State:
    """Make a state."""
    return msg.State(tick=tick, stamp=stamp, qpos=sequence(qpos), qvel=sequence(qvel))


def state_of(message: Any) -> tuple[Floats, Floats]:
    """Return a message's `qpos` and `qvel`, or refuse what is no robot's state."""
    qpos, qvel = floats(message.qpos), floats(message.qvel)
    check_values(qpos, qvel)
    return qpos, qvel


def to_robot(robot: Robot) -> msg.Robot:
    """Name a robot."""
    return msg.Robot(name=robot.name, radius=float(robot.radius))


def robot_of(message: Any) -> Robot:
    """Return the robot that a message names, or refuse it."""
    return robot_named(message.name, message.radius)


def finite(values: Iterable[float], what: str) -> Any:
    """Return numbers from a message as a tuple, or refuse them."""
    numbers = tuple(map(float, values))
    if not all(abs(number) <= 2 * MAX_COORDINATE for number in numbers):
        raise InputError(f"{what} is not finite, or is far off any map")
    return numbers


def rows(values: ArrayLike, what: str, width: int = 2) -> Floats:
    """Return a flat field as rows, by default of x and y, or refuse it."""
    numbers = floats(values)
    if len(numbers) % width:
        raise InputError(f"{what} has {len(numbers)} values, which are no rows of {width}")
    if not (np.abs(numbers) <= 2 * MAX_COORDINATE).all():
        raise InputError(f"{what} is not finite, or is far off any map")
    return numbers.reshape(-1, width)


def tick_of(message: Any) -> Tick:
    """Return the tick of a message that has one."""
    tick = message.tick
    return tick.run, tick.episode, tick.step


def is_superseded(tick: Tick, now: Tick, runs: Container[str]) -> bool:
    """Tell whether a tick is of an earlier episode than now, or of none of the announced runs."""
    return tick[1] < now[1] if tick[0] == now[0] else tick[0] not in runs and now[0] in runs


def to_tick(run: str, episode: int, step: int = 0) -> msg.Tick:
    """Make a tick."""
    return msg.Tick(run=run, episode=episode, step=step)


def to_world(world: World) -> msg.World:
    """Pack a world. `unpack_world` reads the message."""
    fields = pack_world(world)
    return msg.World(**fields | {"cells": array.array("B", fields["cells"])})


def to_time(nanoseconds: int) -> Time:
    """Make a stamp."""
    return Time(sec=nanoseconds // 10**9, nanosec=nanoseconds % 10**9)


def nanoseconds_of(stamp: Time) -> int:
    """Read a stamp."""
    return int(stamp.sec * 10**9 + stamp.nanosec)


def to_point(x: float, y: float, z: float = 0.0) -> PointMessage:
    """Make a point."""
    return PointMessage(x=float(x), y=float(y), z=float(z))


def to_vector(x: float, y: float, z: float) -> Vector3:
    """Make a vector."""
    return Vector3(x=float(x), y=float(y), z=float(z))


def to_twist(speed: float, turn_rate: float) -> Twist:
    """Make a command for a differential drive."""
    return Twist(linear=to_vector(speed, 0, 0), angular=to_vector(0, 0, turn_rate))


def to_quaternion(w: float, x: float, y: float, z: float) -> Quaternion:
    """Make a quaternion from MuJoCo's order."""
    return Quaternion(w=float(w), x=float(x), y=float(y), z=float(z))


def to_pose(x: float, y: float, yaw: float = 0.0, z: float = 0.0) -> PoseMessage:
    """Make a level pose."""
    turn = to_quaternion(math.cos(yaw / 2), 0, 0, math.sin(yaw / 2))
    return PoseMessage(position=to_point(x, y, z), orientation=turn)


def point_of(header: Header, point: PointMessage) -> Point:
    """Return a stamped point's x and y, or refuse a frame other than the map's."""
    if header.frame_id.lstrip("/") != MAP_FRAME:
        raise InputError(
            f"the frame is {header.frame_id!r}, not '{MAP_FRAME}'; set RViz's Fixed Frame to that"
        )
    return point.x, point.y


def pose_of(header: Header, pose: PoseMessage) -> Pose:
    """Return a stamped pose's x, y and yaw."""
    return *point_of(header, pose.position), yaw_of(pose.orientation)


def yaw_of(turn: Quaternion) -> float:
    """Return a quaternion's turn about the vertical."""
    return 2 * math.atan2(turn.z, turn.w)


def to_walls(world: World) -> OccupancyGrid:
    """Make the map of a world's walls."""
    return to_grid(world, np.int8(OCCUPIED) * world.walls)


def to_image(rgb: Array, header: Header) -> Image:
    """Make an image of bytes given as [row, col, channel]."""
    height, width, _ = rgb.shape
    data = array.array("B", rgb.tobytes())
    return Image(
        header=header, height=height, width=width, encoding="rgb8", step=3 * width, data=data
    )


def rgb_of(data: Any, width: int, height: int) -> Array:
    """Return a picture's bytes as [row, col, channel], or refuse them."""
    if not 0 < len(data) == 3 * width * height:
        raise InputError(f"{len(data)} bytes are not an RGB picture of {width} x {height}")
    return np.frombuffer(data, np.uint8).reshape(height, width, 3)


def to_grid(world: World, values: Ints, z: float = 0.0) -> OccupancyGrid:
    """Lay values of -1 to 100 on a world's cells. The stamp is zero, which fits any time."""
    rows, cols = world.walls.shape
    origin = to_pose(*world.origin, z)
    return OccupancyGrid(
        header=Header(frame_id=MAP_FRAME),
        info=MapMetaData(resolution=float(world.cell), width=cols, height=rows, origin=origin),
        data=array.array("b", values.astype(np.int8).tobytes()),
    )
