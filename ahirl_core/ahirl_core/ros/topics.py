"""Every topic, with its type and QoS. Names are relative, so a namespace moves them all."""

from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped, PoseStamped, PoseWithCovarianceStamped, Twist
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, JointState, LaserScan
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from ahirl_msgs import msg

MAX_LABELS = 100_000


class Topic(NamedTuple):
    """All are reliable."""

    name: str
    type: Any
    qos: QoSProfile

    @property
    def latched(self) -> bool:
        """Whether a late subscriber gets the last message."""
        return bool(self.qos.durability == DurabilityPolicy.TRANSIENT_LOCAL)

    def queued(self, depth: int) -> QoSProfile:
        """Return the QoS for a subscriber that may fall so many messages behind."""
        return QoSProfile(depth=max(depth, self.qos.depth), durability=self.qos.durability)


def _latched(depth: int = 1) -> QoSProfile:
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)


_EVENTS = QoSProfile(depth=100)

# The lockstep. Its last message is latched, so nodes may start, and restart, in any order.
RUN = Topic("run", msg.RunInfo, _latched())
SNAPSHOT = Topic("snapshot", msg.Snapshot, _latched())
START = Topic("start", msg.Start, _latched())
EPISODE = Topic("episode", msg.Episode, _latched())
STATE = Topic("state", msg.State, _latched())
SUBGOAL = Topic("subgoal", msg.Subgoal, _latched())
TORQUES = Topic("torques", msg.Torques, _latched())
REQUEST = Topic("request", msg.Request, _latched())
PACE = Topic("pace", msg.Pace, _latched())
LOOK = Topic("look", msg.World, _latched())
PICTURE = Topic("picture", msg.Picture, _latched())
EMBEDDING = Topic("embedding", msg.Embedding, _latched())
SEEING = (LOOK, PICTURE, EMBEDDING)
LOCKSTEP = (RUN, SNAPSHOT, START, EPISODE, STATE, SUBGOAL, TORQUES, REQUEST, PACE, *SEEING)
# A wheeled robot's action, which `torques` numbers. No base that joins late may get an old one.
CMD_VEL = Topic("cmd_vel", Twist, QoSProfile(depth=1))

# An operator sends a click or a command again until a notice with its id comes.
CLICK = Topic("click", msg.Click, _EVENTS)
COMMAND = Topic("command", msg.Command, _EVENTS)
NOTICE = Topic("notice", msg.Notice, _EVENTS)
LABEL = Topic("label", msg.Label, _latched(MAX_LABELS))
HISTORY = Topic("history", msg.History, _latched())

# While a route is dragged, a viewer asks how it would bend. Only the newest place counts.
DRAG = Topic("drag", msg.Preview, QoSProfile(depth=1))
PREVIEW = Topic("preview", msg.Preview, QoSProfile(depth=1))

# For display.
LEARNED = Topic("learned", msg.Learned, _latched())
STATUS = Topic("status", msg.Status, _latched())
ROUTE = Topic("route", Path, _latched())
COST = Topic("cost", OccupancyGrid, _latched())
UNCERTAINTY = Topic("uncertainty", OccupancyGrid, _latched())
MAP = Topic("map", OccupancyGrid, _latched())
ROBOT_DESCRIPTION = Topic("robot_description", String, _latched())
TF_STATIC = Topic("tf_static", TFMessage, _latched())
TF = Topic("tf", TFMessage, _EVENTS)
CLOCK = Topic("clock", Clock, _EVENTS)
ODOM = Topic("odom", Odometry, _EVENTS)
JOINT_STATES = Topic("joint_states", JointState, _EVENTS)
DIAGNOSTICS = Topic("diagnostics", DiagnosticArray, _EVENTS)
IMAGE = Topic("image", Image, QoSProfile(depth=2))
SCAN = Topic("scan", LaserScan, QoSProfile(depth=2))
CAMERA_INFO = Topic("camera_info", CameraInfo, QoSProfile(depth=2))
ORIGINAL = Topic("original", Image, _latched())
RECONSTRUCTION = Topic("reconstruction", Image, _latched())

# A replay's controls.
PLAYBACK = Topic("playback", msg.Playback, _latched())
PLAYBACK_COMMAND = Topic("playback_command", msg.PlaybackCommand, _EVENTS)

# RViz's tools.
CLICKED_POINT = Topic("clicked_point", PointStamped, _EVENTS)
GOAL_POSE = Topic("goal_pose", PoseStamped, _EVENTS)
INITIAL_POSE = Topic("initialpose", PoseWithCovarianceStamped, _EVENTS)
