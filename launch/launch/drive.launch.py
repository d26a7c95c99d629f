"""Give goals to a taught robot in RViz. The arguments are the flags of `ahirl drive`."""

from launch import LaunchDescription

from ahirl_launch.describe import describe


def generate_launch_description() -> LaunchDescription:
    """Describe the driving graph."""
    return describe("driving", viewer="rviz")
