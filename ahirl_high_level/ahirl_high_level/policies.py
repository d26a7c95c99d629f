"""Policies by name."""

from ahirl_core.plugins import Registry
from ahirl_high_level.policy import Policy

POLICIES: Registry[type[Policy]] = Registry(
    "policy",
    planner="ahirl_high_level.planner.policy:Planner",
    mlp="ahirl_high_level.mlp:Mlp",
    embedding="ahirl_high_level.vision.networks:Embedding",
    cnn="ahirl_high_level.vision.networks:Cnn",
    camera="ahirl_high_level.vision.camera_policy:CameraPolicy",
)
