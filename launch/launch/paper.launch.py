"""The paper's whole system, with its autoencoder. The arguments are the flags of `ahirl teach`."""

from launch import LaunchDescription

from ahirl_launch.describe import describe

MULTI_POLICY = {
    "world": "paper",
    "policy": "embedding",
    "ask": "always",
    "start": "ensemble",
    "schedule": "paper",
    "warmup": "50",
    "episodes": "100",
}


def generate_launch_description() -> LaunchDescription:
    """Describe the teaching graph, set up as the paper's best method."""
    return describe("teaching", operator="rviz", run="runs/paper", **MULTI_POLICY)
