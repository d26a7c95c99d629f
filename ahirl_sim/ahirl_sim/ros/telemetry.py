"""The standard topics: clock, frames, map, odometry, joints, scan and robot description."""

import math
import time

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Transform, TransformStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import JointState, LaserScan
from std_msgs.msg import Header, String
from tf2_msgs.msg import TFMessage

from ahirl_core.arrays import Floats
from ahirl_core.robots import ANT, CONTROL_STEP, Robot, heading
from ahirl_core.ros import convert, topics
from ahirl_core.ros.node import GraphNode
from ahirl_core.world import World
from ahirl_msgs import msg
from ahirl_sim import camera, lidar
from ahirl_sim.bodies import body_of
from ahirl_sim.skeleton import BASE, Skeleton

ODOM_FRAME = "odom"
SCAN_FRAME = "base_scan"  # at the base and with its heading, but level
SHORTEST_GAP = 1 / 30  # s of wall time; flat out, most steps are not shown
REPEAT = 0.25  # s, for those who join while the simulation waits


class Telemetry:
    """By REP 105 the pose in `odom` never jumps, so a reset moves `odom` within `map`."""

    def __init__(self, node: GraphNode) -> None:
        self._clock, self._tf = node.advertise(topics.CLOCK), node.advertise(topics.TF)
        self._odom, self._joints = node.advertise(topics.ODOM), node.advertise(topics.JOINT_STATES)
        self._map, self._static = node.advertise(topics.MAP), node.advertise(topics.TF_STATIC)
        self._description = node.advertise(topics.ROBOT_DESCRIPTION)
        self._scan = node.advertise(topics.SCAN)
        self._skeleton = body_of(ANT).skeleton
        self._world: World | None = None
        self._state: msg.State | None = None
        self._shown_at = 0.0
        self._odom_place, self._odom_turn = np.zeros(3), Rotation.identity()
        node.every(REPEAT, self._publish)

    def reset(self, world: World, robot: Robot, state: msg.State) -> None:
        """Show a new episode. RViz forgets latched data when its clock resets, so all is sent."""
        self._skeleton, qpos = body_of(robot).skeleton, convert.floats(state.qpos)
        if self._state:
            before = convert.floats(self._state.qpos)
            turn = Rotation.from_euler("z", float(heading(qpos) - heading(before)))
            self._odom_place = qpos[:3] + turn.apply(self._odom_place - before[:3])
            self._odom_place[2], self._odom_turn = 0.0, turn * self._odom_turn
        self._map.publish(convert.to_walls(world))
        self._description.publish(String(data=self._skeleton.urdf()))
        half_yaw = world.origin[2] / 2
        downward = np.array([0, math.cos(half_yaw), math.sin(half_yaw), 0])
        overhead = convert.MAP_FRAME, convert.CAMERA_FRAME, camera.position(world), downward
        fixed = [*_links(self._skeleton, state, moving=False), _frame(state.stamp, *overhead)]
        self._static.publish(TFMessage(transforms=fixed))
        self._state, self._world = state, world
        self._publish()

    def show(self, state: msg.State) -> None:
        """Show a step."""
        self._state = state
        if time.monotonic() - self._shown_at >= SHORTEST_GAP:
            self._publish()

    def _publish(self) -> None:
        if (state := self._state) is None:
            return
        self._shown_at, stamp = time.monotonic(), state.stamp
        self._clock.publish(Clock(clock=stamp))
        qpos = convert.floats(state.qpos)
        if self._world and self._scan.get_subscription_count():
            self._scan.publish(_laser_scan(stamp, lidar.scan(self._world, qpos)))
        if not any(each.get_subscription_count() for each in (self._tf, self._odom, self._joints)):
            return
        body = Rotation.from_quat(state.qpos[3:7], scalar_first=True)
        place = self._odom_turn.apply(qpos[:3] - self._odom_place, inverse=True)
        turn = (self._odom_turn.inv() * body).as_quat(scalar_first=True)
        odom_turn = self._odom_turn.as_quat(scalar_first=True)
        level = body.inv() * Rotation.from_euler("z", float(heading(qpos)))
        frames = [
            _frame(stamp, convert.MAP_FRAME, ODOM_FRAME, self._odom_place, odom_turn),
            _frame(stamp, ODOM_FRAME, BASE, place, turn),
            _frame(stamp, BASE, SCAN_FRAME, np.zeros(3), level.as_quat(scalar_first=True)),
        ]
        odom = Odometry(header=Header(stamp=stamp, frame_id=ODOM_FRAME), child_frame_id=BASE)
        odom.pose.pose.position = convert.to_point(*place)
        odom.pose.pose.orientation = convert.to_quaternion(*turn)
        odom.twist.twist.linear = convert.to_vector(*body.apply(state.qvel[:3], inverse=True))
        odom.twist.twist.angular = convert.to_vector(*state.qvel[3:6])  # MuJoCo's is the body's
        joints = JointState(header=Header(stamp=stamp), name=list(self._skeleton.joint_names))
        joints.position, joints.velocity = state.qpos[7:].tolist(), state.qvel[6:].tolist()

        self._tf.publish(TFMessage(transforms=frames + _links(self._skeleton, state, moving=True)))
        self._odom.publish(odom)
        self._joints.publish(joints)


def _laser_scan(stamp: Time, ranges: Floats) -> LaserScan:
    """By REP 117 a beam that meets nothing gives inf."""
    return LaserScan(
        header=Header(stamp=stamp, frame_id=SCAN_FRAME),
        angle_max=(lidar.BEAMS - 1) * lidar.BEAM_ANGLE,
        angle_increment=lidar.BEAM_ANGLE,
        scan_time=CONTROL_STEP,
        range_max=lidar.MAX_RANGE,
        ranges=convert.sequence(np.where(ranges < lidar.MAX_RANGE, ranges, np.inf), "f"),
    )


def _links(skeleton: Skeleton, state: msg.State, *, moving: bool) -> list[TransformStamped]:
    qpos = convert.floats(state.qpos)
    return [
        _frame(
            state.stamp, link.parent, link.name, np.array(link.origin), skeleton.turn(link, qpos)
        )
        for link in skeleton.links
        if bool(link.joint) == moving
    ]


def _frame(stamp: Time, parent: str, child: str, place: Floats, turn: Floats) -> TransformStamped:
    transform = Transform(
        translation=convert.to_vector(*place), rotation=convert.to_quaternion(*turn)
    )
    header = Header(stamp=stamp, frame_id=parent)
    return TransformStamped(header=header, child_frame_id=child, transform=transform)
