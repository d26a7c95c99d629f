"""Declares a graph for a launch file, in a process of its own.

`ros2 launch` runs on the system's Python, which lacks the libraries of AHIRL's virtual environment.
"""

import json
import os
import socket
import sys
from dataclasses import asdict
from typing import Any

from ahirl.options import PARAMS_HELP, Drive, Nav2, Options, Replay, Teach
from ahirl_core.errors import InputError

# By the name of the function in `ahirl.graph`.
OPTIONS: dict[str, type[Options]] = {
    "teaching": Teach,
    "driving": Drive,
    "replaying": Replay,
    "on_robot": Nav2,
}


def answer(
    kind: str, defaults: dict[str, str], given: dict[str, str] | None = None
) -> tuple[dict[str, Any], list[int]]:
    """Return the arguments' help, or with `given` the graph and the socket that claims its name."""
    if given is None:
        return OPTIONS[kind].offered(**defaults) | {"params": PARAMS_HELP}, []
    before = dict(os.environ)
    from ahirl import graph  # which the help need not wait for
    from ahirl_core.ros import health

    options = OPTIONS[kind].gather(given, given.pop("params", None), **defaults)
    declared = getattr(graph, kind)(options)
    return {
        "members": [asdict(member) for member in declared.members],
        "namespace": declared.namespace,
        "recorder": declared.recorder and {"name": health.RECORDER} | declared.recorder.parameters,
        # The nodes inherit it, and so repeat no warning.
        "environment": dict(os.environ.items() - before.items()),
    }, [declared.claim.detach()]


def main() -> None:
    """Answer the JSON question in the first argument, on the socket that is standard input."""
    try:
        said, claims = answer(**json.loads(sys.argv[1]))
    except InputError as error:
        said, claims = {"error": str(error)}, []
    with socket.socket(fileno=0) as asker:
        socket.send_fds(asker, [b" "], claims)
        asker.sendall(json.dumps(said).encode())
