import os
from pathlib import Path

import pytest

from ahirl_core.errors import InputError
from ahirl_core.ros import discovery

RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"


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
    assert (discovery.profile_variable() in os.environ) == (expected == "LOCALHOST")


def test_a_childs_own_choice_outranks_its_parents_profile(monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    discovery.confine()
    os.environ["ROS_STATIC_PEERS"] = "robot"
    discovery.confine()
    assert discovery.profile_variable() not in os.environ


def test_the_two_fast_dds_profiles_differ_in_one_spelling():
    old, new = (
        Path(discovery.__file__).with_name(f"loopback_fastdds{n}.xml").read_text() for n in (2, 3)
    )
    assert old != new == old.replace("heartbeatPeriod", "heartbeat_period")


@pytest.mark.parametrize(
    ("middleware", "environment", "cause"),
    [
        ("rmw_zenoh_cpp", {}, "rmw_zenoh_cpp can't be kept"),
        ("rmw_cyclonedds_cpp", {"CYCLONEDDS_URI": "mine.xml"}, "CYCLONEDDS_URI is set"),
    ],
)
def test_what_cannot_be_confined_starts_only_once_discovery_is_opened(
    monkeypatch, middleware, environment, cause
):
    monkeypatch.setattr(os, "environ", dict(environment))
    with pytest.raises(InputError, match=f"{cause}.*AHIRL_DISCOVERY_RANGE=SUBNET"):
        discovery.confine(middleware)
    os.environ["AHIRL_DISCOVERY_RANGE"] = "SUBNET"
    discovery.confine(middleware)
    assert environment.items() <= os.environ.items()
