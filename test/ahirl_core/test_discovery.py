import os

import pytest

from ahirl_core.ros import discovery

RANGE, PROFILE = "ROS_AUTOMATIC_DISCOVERY_RANGE", "FASTRTPS_DEFAULT_PROFILES_FILE"


@pytest.mark.parametrize(
    ("sourced", "environment", "expected"),
    [
        (False, {}, "LOCALHOST"),
        (False, {RANGE: "SUBNET"}, "SUBNET"),
        (True, {RANGE: "SUBNET"}, "LOCALHOST"),
        (True, {RANGE: "SUBNET", "AHIRL_DISCOVERY_RANGE": "SUBNET"}, "SUBNET"),
    ],
)
def test_only_a_users_own_choice_opens_the_graph(
    monkeypatch, tmp_path, sourced, environment, expected
):
    if sourced:
        (tmp_path / "share/ros_environment").mkdir(parents=True)
    monkeypatch.setattr(os, "environ", {"AMENT_PREFIX_PATH": str(tmp_path)} | environment)
    assert bool(discovery.exposure()) == (expected == "SUBNET")
    discovery.confine()
    assert os.environ[RANGE] == expected
    assert (PROFILE in os.environ) == (expected == "LOCALHOST")
