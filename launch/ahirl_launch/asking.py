"""Asks `ahirl.declaring`, which runs on the Python that colcon gave the nodes.

This package runs inside `ros2 launch`, so it may import nothing that a ROS install lacks.
"""

import json
import socket
import subprocess
from pathlib import Path
from typing import Any

from ament_index_python import get_package_prefix

from ahirl_core.errors import InputError


def ask(**question: Any) -> Any:
    """Return the answer. A namespace that it names stays claimed until this process ends."""
    program = Path(get_package_prefix(__package__), "lib", __package__, "declaring")
    ours, theirs = socket.socketpair()
    with ours, theirs, subprocess.Popen([program, json.dumps(question)], stdin=theirs):
        theirs.close()
        socket.recv_fds(ours, 1, 1)  # the claim, which is never closed
        with ours.makefile("rb") as stream:
            said = stream.read()
    if not said:
        raise InputError(
            "AHIRL can't start, for the reason above. If a module is missing, run "
            "`pip install -r requirements-ros.txt` and `python -m colcon build` in one environment"
        )
    if "error" in (answer := json.loads(said)):
        raise InputError(answer["error"])
    return answer
