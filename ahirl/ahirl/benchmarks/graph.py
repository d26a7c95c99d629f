"""The graph flat out and at rest, in one process and in many, beside a bare rclpy round trip."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from ahirl import graph
from ahirl.benchmarks import echo, stacks
from ahirl.options import Teach
from ahirl_core.progress import progress_bar
from ahirl_core.robots import CONTROL_STEP
from ahirl_core.ros import topics
from ahirl_core.ros.node import GraphNode, spin
from ahirl_high_level.run import Run

LABELS = 60
WATCHED_STEPS, BURST = 600, 12
REST = 5.0  # s
SETTLING = 2.0  # s
PATIENCE = 60.0  # s


def measure(world: str = "rooms", labels: int = LABELS, rest: float = REST) -> dict[str, Any]:
    """Return the steps a second of whole teaching, with its fits and selection, and much else."""
    figures = {}
    with tempfile.TemporaryDirectory() as name:
        for layout in progress_bar(("one_process", "separate_processes"), "layouts"):
            apart, run = layout != "one_process", Path(name, layout)
            rate = _flat_out(run, apart, world=world, operator="scripted", labels=labels)
            figures[layout] = {
                "steps_per_s": round(rate),
                "times_real_time": round(rate * CONTROL_STEP, 1),
                "steps_per_s_between_clicks": round(
                    _between_clicks(Path(f"{run}_2"), apart, world)
                ),
                "bare_round_trips_per_s": round(echo.round_trips(run, apart, rest / 2)),
                **_at_rest(Path(name, f"{layout}_waiting"), apart, rest, world=world, port=0),
            }
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "ahirl", "--help"], capture_output=True, check=True)
    ours, peer = (figures["one_process"][key] for key in ("steps_per_s", "bare_round_trips_per_s"))
    return {
        "ours": ours,
        "peer": peer,
        "ratio": ours / peer,
        "unit": "a second, in one process: steps of teaching, and round trips that do no work",
        "help_s": time.perf_counter() - began,
        **figures,
    }


def _commands(run: Path, apart: bool, **flags: Any) -> list[list[str]]:
    namespace = stacks.namespace_for(run)
    declared = graph.teaching(Teach.of(run=str(run), namespace=namespace, **flags))
    declared.claim.close()
    if apart:
        return [member.command(namespace) for member in declared.members]
    return [stacks.teach_command(run, namespace=namespace, **flags)]


def _flat_out(run: Path, apart: bool, **flags: Any) -> float:
    """Count from the first label to the last, by the run's own record."""
    with stacks.running(_commands(run, apart, **flags), run) as started:
        while all(each.poll() is None for each in started):
            time.sleep(0.1)
    with Run.read(run) as taught:
        labels, episodes = taught.store.labels(), taught.store.episodes()
    if len(labels) < flags["labels"]:
        raise stacks.stopped(run)
    steps = labels[-1].step + sum(e.steps for e in episodes if e.number < labels[-1].episode)
    return steps / (labels[-1].time - labels[0].time)


def _between_clicks(run: Path, apart: bool, world: str) -> float:
    """Return the rate of the lockstep alone, from the usual time between two states."""
    with stacks.running(_commands(run, apart, world=world, operator="scripted"), run):
        times = _listen(run, topics.STATE, WATCHED_STEPS)
    return float(BURST / np.median(np.diff(times[::BURST])))


def _at_rest(run: Path, apart: bool, rest: float, **flags: Any) -> dict[str, float]:
    commands, began = _commands(run, apart, **flags), time.monotonic()
    with stacks.running(commands, run) as started:
        asked = _listen(run, topics.REQUEST, 1)
        time.sleep(min(SETTLING, rest))
        watched = [psutil.Process(each.pid) for each in started]
        before = sum(sum(each.cpu_times()[:2]) for each in watched)
        time.sleep(rest)
        busy = sum(sum(each.cpu_times()[:2]) for each in watched) - before
        return {
            "first_request_s": round(asked[0] - began, 2),
            "waiting_share_of_a_core": round(busy / rest, 3),
            "resident_mb": round(sum(each.memory_info().rss for each in watched) / 1e6),
        }


def _listen(run: Path, topic: topics.Topic, count: int) -> list[float]:
    """Return when a stack's first messages on a topic came."""
    times: list[float] = []

    def listener() -> GraphNode:
        node = GraphNode("listener", namespace=stacks.namespace_for(run))
        give_up = time.monotonic() + PATIENCE
        node.listen(topic, lambda _: times.append(time.monotonic()))
        node.every(
            0.1,
            lambda: setattr(node, "finished", len(times) >= count or time.monotonic() > give_up),
        )
        return node

    if not spin([listener]):
        raise KeyboardInterrupt
    if len(times) < count:
        raise stacks.stopped(run)
    return times
