"""The graph flat out and at rest, in one process and in many, beside a bare rclpy round trip."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import psutil
from tqdm import tqdm

from ahirl import graph
from ahirl.benchmarks import echo, stacks
from ahirl.options import Teach
from ahirl_high_level.run import Run
from ahirl_sim import ant
from ahirl_sim.ros import topics
from ahirl_sim.ros.node import GraphNode, spin

LABELS = 60
REST = 5.0  # s
SETTLING = 2.0  # s
PATIENCE = 60.0  # s


def measure(world: str = "rooms", labels: int = LABELS, rest: float = REST) -> dict[str, Any]:
    """Return the steps a second of whole teaching, with its fits and selection, and much else."""
    figures = {}
    with tempfile.TemporaryDirectory() as name:
        for layout in tqdm(("one_process", "separate_processes"), "layouts"):
            apart, run = layout != "one_process", Path(name, layout)
            rate = _flat_out(run, apart, world=world, operator="scripted", labels=labels)
            figures[layout] = {
                "steps_per_s": round(rate),
                "times_real_time": round(rate * ant.CONTROL_STEP, 1),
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


def _at_rest(run: Path, apart: bool, rest: float, **flags: Any) -> dict[str, float]:
    commands, asked, began = _commands(run, apart, **flags), list[float](), time.monotonic()
    with stacks.running(commands, run) as started:
        if not spin([lambda: _Listener(asked, namespace=stacks.namespace_for(run))]):
            raise KeyboardInterrupt
        if not asked:
            raise stacks.stopped(run)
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


class _Listener(GraphNode):
    """Notes when the first request comes."""

    def __init__(self, asked: list[float], **options: Any) -> None:
        super().__init__("listener", **options)
        self.listen(topics.REQUEST, lambda _: asked.append(time.monotonic()))
        give_up = time.monotonic() + PATIENCE
        self.every(0.1, lambda: setattr(self, "finished", asked or time.monotonic() > give_up))
