"""The graph flat out and at rest, in one process and in many."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from ahirl import graph
from ahirl.benchmarks import stacks
from ahirl.options import Teach
from ahirl_core.progress import progress_bar
from ahirl_core.robots import CONTROL_STEP
from ahirl_core.ros import topics
from ahirl_core.ros.node import GraphNode, spin
from ahirl_high_level.run import Run

LABELS = 60
STEPS_PER_LABEL, BURST = 10, 12  # that are watched between clicks, and timed together
REST = 5.0  # s
SETTLING = 2.0  # s
PATIENCE = 60.0  # s


def measure(world: str = "rooms", labels: int = LABELS, rest: float = REST) -> dict[str, Any]:
    """Return the steps a second of whole teaching, with its fits and selection, and much else."""
    figures = {}
    with tempfile.TemporaryDirectory() as name:
        for layout in progress_bar(("one_process", "separate_processes"), "layouts"):
            apart, run = layout != "one_process", Path(name, layout)
            steps, seconds = _flat_out(run, apart, world=world, operator="scripted", labels=labels)
            rate = steps / seconds
            figures[layout] = {
                "steps": steps,
                "steps_per_s": round(rate),
                "times_real_time": round(rate * CONTROL_STEP, 1),
                "steps_per_s_between_clicks": round(
                    _between_clicks(Path(f"{run}_2"), apart, world, STEPS_PER_LABEL * labels)
                ),
                **_at_rest(Path(name, f"{layout}_waiting"), apart, rest, world=world, port=0),
            }
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "ahirl", "--help"], capture_output=True, check=True)
    return {
        "ours": figures["one_process"]["times_real_time"],
        "unit": "times real time: whole teaching in one process",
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


def _flat_out(run: Path, apart: bool, **flags: Any) -> tuple[int, float]:
    """Return the steps and seconds from the first label to the last, by the run's own record."""
    with stacks.running(_commands(run, apart, **flags), run) as started:
        while all(each.poll() is None for each in started):
            time.sleep(0.1)
    with Run.read(run) as taught:
        labels, episodes = taught.store.labels(), taught.store.episodes()
    if len(labels) < flags["labels"]:
        raise stacks.stopped(run)
    steps = labels[-1].step + sum(e.steps for e in episodes if e.number < labels[-1].episode)
    return steps - labels[0].step, labels[-1].time - labels[0].time


def _between_clicks(run: Path, apart: bool, world: str, steps: int) -> float:
    """Return the rate of the lockstep alone, from the usual time between two states."""
    with stacks.running(_commands(run, apart, world=world, operator="scripted"), run) as started:
        times = _listen(run, started, topics.STATE, max(steps, 2 * BURST))
    return float(BURST / np.median(np.diff(times[::BURST])))


def _at_rest(run: Path, apart: bool, rest: float, **flags: Any) -> dict[str, float]:
    commands, began = _commands(run, apart, **flags), time.monotonic()
    with stacks.running(commands, run) as started:
        asked = _listen(run, started, topics.REQUEST, 1)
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


def _listen(
    run: Path, started: list[subprocess.Popen[bytes]], topic: topics.Topic, count: int
) -> list[float]:
    """Return when a stack's first messages on a topic came."""
    times: list[float] = []

    def listener() -> GraphNode:
        node = GraphNode("listener", namespace=stacks.namespace_for(run))
        give_up = time.monotonic() + PATIENCE
        node.listen(topic, lambda _: times.append(time.monotonic()))

        def check() -> None:
            gone = any(each.poll() is not None for each in started)
            node.finished = len(times) >= count or gone or time.monotonic() > give_up

        node.every(0.1, check)
        return node

    if not spin([listener]):
        raise KeyboardInterrupt
    if len(times) < count:
        raise stacks.stopped(run)
    return times
