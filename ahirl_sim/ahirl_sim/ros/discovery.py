"""Keeping the graph on this host."""

import os
from pathlib import Path

_RANGE, _PROFILE = "ROS_AUTOMATIC_DISCOVERY_RANGE", "FASTRTPS_DEFAULT_PROFILES_FILE"
_OWN_NETWORK = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "FASTDDS_DEFAULT_PROFILES_FILE")


def confine() -> None:
    """Set this process and its children to loopback, unless the user has set the network up."""
    os.environ[_RANGE] = os.environ.get(_RANGE) or "LOCALHOST"
    if os.environ[_RANGE] == "LOCALHOST" and not any(map(os.environ.get, _OWN_NETWORK)):
        # That range alone still listens on every address.
        os.environ.setdefault(_PROFILE, str(Path(__file__).with_name("loopback.xml")))
