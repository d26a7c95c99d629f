"""How soon a dragged route follows the pointer.

`ahirl teach` runs in another process, and this speaks to its page's socket as a tab does. A browser
adds up to one frame to what is measured here.
"""

import json
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect
from websockets.sync.connection import Connection

from ahirl.benchmarks import stacks
from ahirl_core.arrays import Floats
from ahirl_core.errors import InputError
from ahirl_core.polylines import distances
from ahirl_core.robots import wheeled
from ahirl_core.worlds import Worlds
from ahirl_operator.web.server import SOCKET_PATH

MOVES = 100
UNNOTICED = 100.0  # ms
PATIENCE = 120.0  # s
PAUSE = 1 / 60  # s between moves
REACHED = 0.4  # m from the pointer within which a route passes it


def measure(world: str = "site", moves: int = MOVES) -> dict[str, Any]:
    """Drag the wheeled robot's first route to one random place after another."""
    if not (worlds := Worlds(world, robot=wheeled())).permanent:
        raise InputError(f"the drag benchmark takes a map or 'site', not '{world}'")
    places = np.array([worlds.scenario(0, number, "teach").goal for number in range(moves)])
    flags = {"robot": "wheeled", "ask": "route", "seed": 0, "port": 0}
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder, "run")
        command = stacks.teach_command(
            run, world=world, namespace=stacks.namespace_for(run), **flags
        )
        with stacks.running([command], run) as (stack,):
            try:
                with connect(_socket_of(stack, run), proxy=None, max_size=None) as tab:
                    times = 1000 * _time_moves(tab, places)
            except (ConnectionClosed, TimeoutError):
                raise stacks.stopped(run) from None
    ours = float(np.percentile(times, 95))
    return {
        "ours": ours,
        "peer": UNNOTICED,
        "ratio": UNNOTICED / ours,
        "unit": "ms from a move of the pointer to the bent route, 95th percentile; the aim",
        "moves": len(times),
        "median_ms": float(np.median(times)),
        "longest_ms": float(times.max()),
    }


def _socket_of(stack: subprocess.Popen[bytes], run: Path) -> str:
    while not (found := re.search(r"http://(\S+)\s", run.with_suffix(".log").read_text())):
        if stack.poll() is not None:
            raise stacks.stopped(run)
        time.sleep(0.1)
    return f"ws://{found[1]}{SOCKET_PATH}"


def _time_moves(tab: Connection, places: Floats) -> Floats:
    """Return the seconds from each move until the route is shown passing there."""

    def wait_for(part: str, name: str, passing: Floats | None = None) -> Floats:
        while True:
            for shape in json.loads(tab.recv(PATIENCE)).get(part, []):
                if (shape["name"], shape["form"]) == (name, "line"):
                    line = np.array(shape["points"])
                    if passing is None or distances(passing, line) < REACHED:
                        return line

    start = wait_for("handles", "route")[0].tolist()
    tab.send(json.dumps({"type": "press", "handle": "route", "point": start}))
    times = []
    for place in places:
        time.sleep(PAUSE)
        began = time.monotonic()
        tab.send(json.dumps({"type": "move", "point": place.tolist()}))
        wait_for("shapes", "preview", place)
        times.append(time.monotonic() - began)
    return np.array(times)
