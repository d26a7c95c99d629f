"""Teach by clicking in RViz. The arguments are the flags of `ahirl teach`."""

from launch import LaunchDescription

from ahirl_launch.describe import describe


def generate_launch_description() -> LaunchDescription:
    """Describe the teaching graph."""
    return describe("teaching", operator="rviz")
