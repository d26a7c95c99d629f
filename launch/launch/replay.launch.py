"""Show a recorded run in RViz. The arguments are the flags of `ahirl bag play`."""

from launch import LaunchDescription

from ahirl import graph
from ahirl.options import Replay
from ahirl_launch.describe import describe


def generate_launch_description() -> LaunchDescription:
    """Describe the replaying graph."""
    return describe(Replay, graph.replaying, viewer="rviz")
