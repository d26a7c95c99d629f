"""Teach by clicking in RViz. The arguments are the flags of `ahirl teach`."""

from launch import LaunchDescription

from ahirl import graph
from ahirl.options import Teach
from ahirl_launch.describe import describe


def generate_launch_description() -> LaunchDescription:
    """Describe the teaching graph."""
    return describe(Teach, graph.teaching, operator="rviz")
