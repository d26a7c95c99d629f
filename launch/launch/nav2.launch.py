"""Plan for a Nav2 robot from a run, and teach the run on the robot's map."""

from launch import LaunchDescription

from ahirl import graph
from ahirl.options import Nav2
from ahirl_launch.describe import describe


def generate_launch_description() -> LaunchDescription:
    """Describe the graph that joins Nav2."""
    return describe(Nav2, graph.on_robot, viewer="rviz")
