"""Policies by name."""

from ahirl_core.plugins import Registry
from ahirl_high_level.policy import Policy

POLICIES: Registry[type[Policy]] = Registry(
    "policy",
    planner="ahirl_high_level.planner.policy:Planner",
    lidar="ahirl_high_level.networks.lidar:LidarPolicy",
    mlp="ahirl_high_level.networks.mlp:Mlp",
    embedding="ahirl_high_level.networks.mlp:Embedding",
    cnn="ahirl_high_level.networks.cnn:Cnn",
    camera="ahirl_high_level.vision.camera_policy:CameraPolicy",
)
