"""Plan for a Nav2 robot from a run, and teach the run on the robot's map."""

from launch import LaunchDescription

from ahirl_launch.describe import describe


def generate_launch_description() -> LaunchDescription:
    """Describe the graph that joins Nav2."""
    return describe("on_robot", viewer="rviz")
