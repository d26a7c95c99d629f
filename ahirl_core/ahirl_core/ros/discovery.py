"""Keeping the graph on this host."""

import os
from pathlib import Path

_RANGE, _PROFILE = "ROS_AUTOMATIC_DISCOVERY_RANGE", "FASTRTPS_DEFAULT_PROFILES_FILE"
PROFILES = ("FASTDDS_DEFAULT_PROFILES_FILE", _PROFILE)  # Fast DDS 3's name, and the older
_OUR_RANGE = "AHIRL_DISCOVERY_RANGE"
_PEERS = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER")
_LOOPBACK = str(Path(__file__).with_name("loopback.xml"))


def confine() -> None:
    """Set this process and its children to loopback, unless the user has set the network up."""
    os.environ[_RANGE] = _chosen_range()
    if os.environ.get(_PROFILE) in ("", _LOOPBACK):  # a parent's choice, made for its own settings
        del os.environ[_PROFILE]
    if not exposure() and not any(map(os.environ.get, PROFILES)):
        # That range alone still listens on every address.
        os.environ[_PROFILE] = _LOOPBACK


def exposure() -> str:
    """Return a warning if other hosts can join, and else nothing."""
    if (reach := _chosen_range()) not in ("LOCALHOST", "OFF"):
        return f"other hosts can join and click, since the discovery range is {reach}"
    named = [name for name in _PEERS if os.environ.get(name)]
    return f"other hosts can join and click, since {named[0]} is set" if named else ""


def _chosen_range() -> str:
    """Return the user's range. Sourcing ROS sets SUBNET by itself, and that is nobody's choice."""
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    sourced = any(Path(prefix, "share", "ros_environment").is_dir() for prefix in prefixes)
    reach = os.environ.get(_RANGE) or "LOCALHOST"
    return os.environ.get(_OUR_RANGE) or ("LOCALHOST" if sourced and reach == "SUBNET" else reach)
