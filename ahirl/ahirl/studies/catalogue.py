"""The studies by name."""

from ahirl.studies.study import Study
from ahirl_core.plugins import Registry

NAMES = ("paper", "baselines", "clicks", "active", "sites", "vision", "lidar")
STUDIES: Registry[Study] = Registry(
    "study", **{name: f"ahirl.studies.{name}:STUDY" for name in NAMES}
)
