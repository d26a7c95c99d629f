"""A run against real Nav2: its planner server beside NavFn."""

import math
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from ahirl import graph
from ahirl.benchmarks import stacks
from ahirl.benchmarks.nav2_robot import SERVERS, Nav2Robot, path_of, tree
from ahirl.benchmarks.nav2_setup import map_of, set_up
from ahirl.options import Nav2
from ahirl.route_evaluation import RouteEvaluation
from ahirl_core import polylines
from ahirl_core.errors import InputError
from ahirl_core.progress import progress_bar
from ahirl_core.ros import convert
from ahirl_high_level.run import Run

PLANS = 100
SECONDS_PER_METRE = 6.0  # of the best route, after which a drive has failed
ARRIVED = 0.5  # m


def measure(run: Path, drives: int = 10, **rules: str) -> dict[str, Any]:
    """Plan and drive the test routes of `ahirl eval`, by AHIRL's server and by NavFn."""
    with set_up(run, rules, PLANS) as (robot, evaluation, copy):
        with Run.read(copy) as opened:
            result: dict[str, Any] = {"eval": evaluation.score(opened.policy())}
        served = graph.on_robot(Nav2(run=str(copy), viewer="none", namespace=robot.namespace))
        command = served.members[0].command(served.namespace)
        start = *evaluation.ends[0][0], 0.0
        with served.claim, robot.running(map_of(evaluation), start, drives=drives > 0):
            began = time.monotonic()
            with stacks.running([command], robot.folder / "planner") as (server,):
                robot.wait(
                    lambda: not robot.plan("ahirl", *evaluation.ends[0]).error_code, "a path"
                )
                process, seconds = psutil.Process(server.pid), time.monotonic() - began
                result["start"] = {"s": seconds, "cpu_s": sum(process.cpu_times()[:2])}
                for name in SERVERS:
                    result[name] = _plans(robot, evaluation, name)
                    if drives:
                        result[f"{name}_drives"] = _drives(robot, evaluation, name, drives)
                result["ahirl_while_fitting"] = _while_fitting(robot, evaluation, copy, rules)
                result["peak_mb"] = _peak_memory(server.pid)
    return result


def _plans(robot: Nav2Robot, evaluation: RouteEvaluation, name: str) -> dict[str, float]:
    """Time each answer as its server reports it, and as a Python client that reads it sees it."""
    paths, times = [], []
    for ends in progress_bar(evaluation.ends, name, unit="plan"):
        began, result = time.perf_counter(), robot.plan(name, *ends)
        times.append(
            (convert.nanoseconds_of(result.planning_time) / 1e9, time.perf_counter() - began)
        )
        paths.append(path_of(result))
    (median, trip_median), (p95, trip_p95) = np.percentile(times, [50, 95], axis=0) * 1e3
    return evaluation.score_routes(paths) | {
        "median_ms": median,
        "p95_ms": p95,
        "round_trip_median_ms": trip_median,
        "round_trip_p95_ms": trip_p95,
    }


def _drives(robot: Nav2Robot, evaluation: RouteEvaluation, name: str, count: int) -> dict[str, int]:
    """Count the drives that arrive, that are clean, and that keep the one-way aisles."""
    world, cost = evaluation.world, evaluation.cost
    lanes_alone = replace(cost, rules=replace(cost.rules, avoid=None))
    counts = Counter(drives=0, arrived=0, clean=0, kept_one_way=0)
    pairs = list(zip(evaluation.ends, evaluation.best_routes, strict=True))[:count]
    for (start, goal), best in progress_bar(pairs, name, unit="drive"):
        robot.place((start[0], start[1], 0.0))
        drive = robot.set_off(goal, tree() if name == "ahirl" else None)
        counts.update(drives=1)
        try:
            track = robot.track(drive.done, 60 + SECONDS_PER_METRE * polylines.length(best))
        except InputError:  # it has run out of time
            robot.stop()
            continue
        counts.update(
            arrived=int(math.dist(track[-1], goal) < ARRIVED),
            clean=int(cost.score(world, track).clean),
            kept_one_way=int(lanes_alone.score(world, track).clean),
        )
    return dict(counts)


def _while_fitting(
    robot: Nav2Robot, evaluation: RouteEvaluation, run: Path, rules: dict[str, str]
) -> dict[str, float]:
    """Time the plans again, while a scripted operator teaches the run flat out."""

    def labels() -> int:
        robot.linger(0.5)
        with Run.read(run) as opened:
            return len(opened.store.labels())

    before, named = labels(), {name: value for name, value in rules.items() if value}
    flags = {
        "operator": "scripted",
        "labels": before + 10_000,
        "namespace": robot.namespace + "_fit",
    }
    with stacks.running([stacks.teach_command(run, **flags, **named)], run):
        robot.wait(lambda: labels() > before, "the teaching")
        result = _plans(robot, evaluation, "ahirl")
        times = {name: value for name, value in result.items() if name.endswith("_ms")}
        return times | {"labels_fitted": labels() - before}


def _peak_memory(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
