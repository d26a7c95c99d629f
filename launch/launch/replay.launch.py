"""Show a recorded run in RViz. The arguments are the flags of `ahirl bag play`."""

from launch import LaunchDescription

from ahirl_launch.describe import describe


def generate_launch_description() -> LaunchDescription:
    """Describe the replaying graph."""
    return describe("replaying", viewer="rviz")
