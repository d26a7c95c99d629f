"""Keeping the graph on this host, whichever middleware ROS uses."""

import os
import socket
from functools import cache
from ipaddress import ip_address
from pathlib import Path

import psutil
from rclpy.utilities import get_rmw_implementation_identifier

from ahirl_core.errors import InputError

HOW_TO_OPEN = "set AHIRL_DISCOVERY_RANGE=SUBNET, or ROS_STATIC_PEERS to the other host"
_RANGE, _OUR_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE", "AHIRL_DISCOVERY_RANGE"
_PEERS = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER")
_FAST_DDS_2, _FAST_DDS_3 = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
_CYCLONE = "CYCLONEDDS_URI"
# The LOCALHOST range alone still listens on every address. Each Fast DDS rejects the other's file.
_LOOPBACK = {
    variable: str(Path(__file__).with_name(f"loopback_{name}.xml"))
    for variable, name in [
        (_FAST_DDS_2, "fastdds2"),
        (_FAST_DDS_3, "fastdds3"),
        (_CYCLONE, "cyclone"),
    ]
}
_MIDDLEWARE: str = get_rmw_implementation_identifier()  # which loads its libraries
_RTPS_PORTS = 7400, 250  # the first, and how many each domain has


def confine(middleware: str = _MIDDLEWARE) -> None:
    """Set this process and its children to loopback, unless the user has opened discovery."""
    os.environ[_RANGE] = _chosen_range()
    for variable, ours in _LOOPBACK.items():
        if os.environ.get(variable) in ("", ours):  # a parent's choice, made for its own settings
            del os.environ[variable]
    if exposure():
        return
    if not (variable := profile_variable(middleware)):
        raise _refusal(f"{middleware} can't be kept to this host")
    if variable == _CYCLONE and variable in os.environ:
        raise _refusal(f"{variable} is set, so Cyclone DDS can't be kept to this host")
    os.environ.setdefault(variable, _LOOPBACK[variable])


@cache
def check_sockets(domain: int) -> None:
    """Refuse to go on if Fast DDS listens beyond loopback unasked. Call it once a node exists.

    A user's profile replaces ours, and Fast DDS goes on without a profile that it can't read.
    Cyclone DDS is not checked: it binds every address, and answers on its one interface.
    """
    if exposure() or (variable := profile_variable()) == _CYCLONE:
        return
    first = _RTPS_PORTS[0] + _RTPS_PORTS[1] * domain
    for each in psutil.Process().net_connections():
        # Sockets that only send have a port of the kernel's choice, and are never read.
        reads = each.type == socket.SOCK_DGRAM and 0 <= each.laddr.port - first < _RTPS_PORTS[1]
        if (reads or each.status == psutil.CONN_LISTEN) and not _is_loopback(each.laddr.ip):
            profile = os.environ.get(variable)
            raise _refusal(f"Fast DDS listens on {each.laddr.ip} with {variable}={profile}")


def exposure() -> str:
    """Return a warning if other hosts can join, and else nothing."""
    if (reach := _chosen_range()) not in ("LOCALHOST", "OFF"):
        return f"other hosts can join and click, since the discovery range is {reach}"
    named = [name for name in _PEERS if os.environ.get(name)]
    return f"other hosts can join and click, since {named[0]} is set" if named else ""


def profile_variable(middleware: str = _MIDDLEWARE) -> str:
    """Return the variable that names the middleware's settings, or nothing for an unknown one."""
    if middleware == "rmw_cyclonedds_cpp":
        return _CYCLONE
    if not middleware.startswith("rmw_fastrtps"):
        return ""
    if "/libfastdds.so" not in Path("/proc/self/maps").read_text():
        return _FAST_DDS_2
    # ROS still hands version 3 the old variable, if the new one is unset.
    only_old = os.environ.get(_FAST_DDS_2) and not os.environ.get(_FAST_DDS_3)
    return _FAST_DDS_2 if only_old else _FAST_DDS_3


def _chosen_range() -> str:
    """Return the user's range. Sourcing ROS sets SUBNET by itself, and that is nobody's choice."""
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    sourced = any(Path(prefix, "share", "ros_environment").is_dir() for prefix in prefixes)
    reach = os.environ.get(_RANGE) or "LOCALHOST"
    return os.environ.get(_OUR_RANGE) or ("LOCALHOST" if sourced and reach == "SUBNET" else reach)


def _is_loopback(address: str) -> bool:
    return ip_address(address.removeprefix("::ffff:")).is_loopback


def _refusal(cause: str) -> InputError:
    return InputError(f"{cause}; to let other hosts join and click, set {_OUR_RANGE}=SUBNET")
