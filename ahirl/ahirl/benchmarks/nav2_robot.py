"""Real Nav2 on a simulated base, in a namespace that no real robot has."""

import array
import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
import yaml
from ament_index_python import PackageNotFoundError, get_package_prefix
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from nav2_msgs.action import ComputePathToPose, NavigateToPose
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

import ahirl_nav2
from ahirl.benchmarks import stacks
from ahirl_core.arrays import Floats, Point, Pose
from ahirl_core.errors import InputError
from ahirl_core.ros import convert, discovery, topics
from ahirl_core.ros.node import GraphNode
from ahirl_nav2.planning import PlanningError
from ahirl_nav2.ros.robot_link import Transforms

PATIENCE = 120.0  # s for anything but a drive
SERVERS = {"ahirl": "ahirl/compute_path_to_pose", "nav2": "compute_path_to_pose"}
PLANNING = {
    "map_server": "nav2_map_server/map_server",
    "planner_server": "nav2_planner/planner_server",
}
DRIVING = {
    "controller_server": "nav2_controller/controller_server",
    "behavior_server": "nav2_behaviors/behavior_server",
    "bt_navigator": "nav2_bt_navigator/bt_navigator",
}
MASKING = {
    "ahirl_mask_server": "nav2_map_server/map_server",
    "ahirl_mask_info": "nav2_map_server/costmap_filter_info_server",
}
_BASE = {"loopback_simulator": "nav2_loopback_sim/loopback_simulator"}
_MANAGER = "nav2_lifecycle_manager/lifecycle_manager"
_ABSOLUTE = "tf", "tf_static", "map", "map_server/map", "obstacles", "ahirl_mask", "ahirl_mask_info"


def executable(name: str) -> str:
    """Return the path of `package/program`, or refuse."""
    package = name.partition("/")[0]
    try:
        return str(Path(get_package_prefix(package), "lib", name))
    except (PackageNotFoundError, OSError):
        raise InputError(f"this needs Nav2's {package}; install it and source ROS") from None


class Nav2Robot:
    """A client of the Nav2 that `running` starts. Its waits end with an error, never for good."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        discovery.confine()
        self.folder, self.namespace, context = folder, stacks.namespace_for(folder), rclpy.Context()
        rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(context.try_shutdown)
        self.node = GraphNode("bench", context=context, namespace=f"{self.namespace}/ahirl")
        stack.callback(self.node.destroy_node)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        self._transforms = Transforms(self.node)
        self._clients: dict[str, ActionClient] = {}
        self._places, self._obstacles = (
            self.node.create_publisher(kind, f"{self.namespace}/{name}", 1)
            for kind, name in [
                (topics.INITIAL_POSE.type, "initialpose"),
                (PointCloud2, "obstacles"),
            ]
        )

    @contextmanager
    def running(
        self,
        map_file: Path,
        start: Pose,
        *,
        tree: Path | None = None,
        drives: bool = False,
        mask: Path | None = None,
    ) -> Iterator[None]:
        """Run Nav2 on a map. `mask` is the parameter file of an export, and `tree` the default."""
        managed = PLANNING | (DRIVING if drives else {})
        trees = {"default_nav_to_pose_bt_xml": str(tree)} if tree else {}
        ours = {
            "map_server": {"yaml_filename": str(map_file.absolute())},
            "manager": {"autostart": True, "bond_timeout": 0.0, "node_names": list(managed)},
            "bt_navigator": {"robot_base_frame": "base_link"} | trees,
        }
        sections = [yaml.safe_load(Path(__file__).with_name("nav2.yaml").read_text())]
        sections.append({name: {"ros__parameters": values} for name, values in ours.items()})
        sections += [yaml.safe_load(mask.read_text())] if mask else []
        arguments = ["--ros-args", "-r", f"__ns:={self.namespace}"]
        for number, section in enumerate(sections):  # under the namespace, as Nav2's launch puts it
            file = self.folder / f"nav2_{number}.yaml"
            file.write_text(json.dumps({self.namespace: section}, indent=1))  # YAML with no aliases
            arguments += ["--params-file", str(file)]
        for name in _ABSOLUTE:
            arguments += ["-r", f"/{name}:={self.namespace}/{name}"]
        served = managed | (MASKING if mask else {})
        managers = dict.fromkeys(["manager", *(["ahirl_mask_manager"] if mask else [])], _MANAGER)

        def started(programs: dict[str, str], log: str) -> Any:
            commands = [
                [executable(program), *arguments, "-r", f"{Path(program).name}:__node:={name}"]
                for name, program in programs.items()
            ]
            return stacks.running(commands, self.folder / log)

        with started(served | _BASE, "nav2"):
            placing = self.node.every(0.5, partial(self._ask_for_place, start))
            self._wait_for_state(served, State.PRIMARY_STATE_UNCONFIGURED)
            # A node that is still starting can lose its answer, and a manager then waits for good.
            with started(managers, "managers"):
                self._wait_for_state(served, State.PRIMARY_STATE_ACTIVE)
                self.node.destroy_timer(placing)
                yield

    def wait(self, condition: Callable[[], Any], what: str, seconds: float = PATIENCE) -> Any:
        """Take messages until the condition holds."""
        ends = time.monotonic() + seconds
        while not (result := condition()):
            if time.monotonic() > ends:
                logs = sorted(self.folder.glob("*.log"))
                said = "; ".join(f"{log.stem}: {stacks.last_line(log)}" for log in logs)
                raise InputError(f"gave up waiting for {what}. The logs end with {said}")
            self._executor.spin_once(timeout_sec=0.02)
        return result

    def linger(self, seconds: float) -> None:
        """Take messages for a while."""
        self._executor.spin_until_future_complete(rclpy.Future(), timeout_sec=seconds)

    def position(self) -> Point:
        """Return where the robot is, or NaN while it is nowhere."""
        try:
            return self._transforms.robot_pose()[:2]
        except PlanningError:
            return np.nan, np.nan

    def place(self, pose: Pose) -> None:
        """Put the robot somewhere."""

        def is_there() -> bool:
            self._ask_for_place(pose)
            self.linger(0.3)
            return bool(np.hypot(*np.subtract(self.position(), pose[:2])) < 0.01)

        self.wait(is_there, "the simulated base")

    def show_obstacle(self, points: Floats) -> None:
        """Have a sensor report rows of x and y to the global costmap."""
        fields = [
            PointField(name=name, offset=4 * n, datatype=PointField.FLOAT32, count=1)
            for n, name in enumerate("xyz")
        ]
        cloud = PointCloud2(height=1, width=len(points), fields=fields, point_step=12)
        cloud.header.frame_id, cloud.row_step = convert.MAP_FRAME, 12 * len(points)
        cloud.data = array.array("B", np.insert(points, 2, 0.5, axis=1).astype("<f4").tobytes())
        self._obstacles.publish(cloud)

    def send(self, action: Any, name: str, goal: Any) -> Any:
        """Start one of the robot's actions, and return the future of its result."""
        if name not in self._clients:
            self._clients[name] = ActionClient(self.node, action, f"{self.namespace}/{name}")
        self.wait(self._clients[name].server_is_ready, name)
        sent = self._clients[name].send_goal_async(goal)
        self.wait(sent.done, f"{name} to take a goal")
        self._goal = sent.result()
        return self._goal.get_result_async()

    def stop(self) -> None:
        """Cancel the action that was started last."""
        self._goal.cancel_goal_async()
        self.linger(2.0)

    def plan(self, name: str, start: Point | None, goal: Point) -> Any:
        """Ask one of the `SERVERS` for a path; with no start, from where the robot is."""
        request = ComputePathToPose.Goal(goal=stamped(goal), use_start=start is not None)
        request.start = stamped(start or goal)
        answer = self.send(ComputePathToPose, SERVERS[name], request)
        self.wait(answer.done, f"a path from {name}")
        return answer.result().result

    def set_off(self, goal: Point, tree: Path | None = None) -> Any:
        """Start a drive, and return the future of its result."""
        request = NavigateToPose.Goal(pose=stamped(goal), behavior_tree=str(tree or ""))
        return self.send(NavigateToPose, "navigate_to_pose", request)

    def track(self, until: Callable[[], Any], seconds: float = PATIENCE) -> Floats:
        """Return the robot's positions until the condition holds."""
        positions: list[Point] = []

        def watch() -> Any:
            self.linger(0.1)
            positions.append(self.position())
            return until()

        self.wait(watch, "the drive", seconds)
        return np.array(positions)

    def _ask_for_place(self, pose: Pose) -> None:
        message = PoseWithCovarianceStamped(header=Header(frame_id=convert.MAP_FRAME))
        message.pose.pose = convert.to_pose(*pose)
        self._places.publish(message)

    def _wait_for_state(self, names: Iterable[str], state: int) -> None:
        def has_it(client: Any) -> bool:
            answer = client.call_async(GetState.Request())
            self.linger(0.5)
            return answer.done() and answer.result().current_state.id == state

        for name in names:
            client = self.node.create_client(GetState, f"{self.namespace}/{name}/get_state")
            self.wait(partial(has_it, client), f"Nav2's {name} to start")
            self.node.destroy_client(client)


def tree(name: str = "navigate_to_pose") -> Path:
    """Return one of AHIRL's behaviour trees."""
    return Path(ahirl_nav2.__file__).with_name("behavior_trees") / f"{name}.xml"


def stamped(point: Sequence[float]) -> PoseStamped:
    """Make a pose in the map frame."""
    return PoseStamped(header=Header(frame_id=convert.MAP_FRAME), pose=convert.to_pose(*point))


def points_of(path: Any) -> Floats:
    """Return a path's rows of x and y."""
    return np.array([(each.pose.position.x, each.pose.position.y) for each in path.poses])


def path_of(result: Any) -> Floats:
    """Return the path of an answer that must have one."""
    if result.error_code:
        raise InputError(f"a plan failed with Nav2's error code {result.error_code}")
    return points_of(result.path)
