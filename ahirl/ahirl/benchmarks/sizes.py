"""Each command at the usual size and at ten times it: map area, labels and bag length."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ahirl.benchmarks import stacks
from ahirl.benchmarks.warehouse_maps import write_shelves
from ahirl_core.progress import progress_bar

LABELS = (300, 3000)
MAP_LABELS = 5
MAP_EPISODES = 20


def measure() -> dict[str, Any]:
    """Return seconds and the peak MB of the largest process, at both sizes."""
    figures: dict[str, dict[str, list[float]]] = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sizes = zip(write_shelves(folder), LABELS, strict=True)
        cases = (case for size in sizes for case in _cases(folder / size[0].stem, *size))
        for title, words in progress_bar(cases, "commands", 20):
            seconds, megabytes = _time(words, folder / "last")
            figure = figures.setdefault(title, {"seconds": [], "mb": []})
            figure["seconds"].append(round(seconds, 1))
            figure["mb"].append(round(megabytes))
    worst = max(each["seconds"][1] / each["seconds"][0] for each in figures.values())
    return {
        "ours": worst,
        "peer": 10.0,
        "ratio": 10 / worst,
        "unit": "times as long at ten times the size: the worst command, and linear growth",
        **figures,
    }


def _cases(folder: Path, world: Path, labels: int) -> Iterator[tuple[str, list[Any]]]:
    run, scripted = folder / "map", ["--operator=scripted", "--labels"]
    yield "map: teach", ["teach", run, "--world", world, *scripted, MAP_LABELS]
    yield "map: eval", ["eval", run, "--episodes", MAP_EPISODES]
    yield "map: export", ["export", run, "--out", folder / "mask.yaml"]
    run = folder / "labels"
    yield "labels: teach", ["teach", run, "--ask=always", "--record", *scripted, labels]
    (bag,) = (run / "bags").iterdir()
    yield "labels: resume", ["teach", run, *scripted, labels + 1]
    yield "labels: eval", ["eval", run]
    yield "labels: labels", ["labels", run, "--json"]
    yield "bag: info", ["bag", "info", bag]
    yield "bag: play", ["bag", "play", bag, "--rate=0", "--viewer=none", "--delay=0"]
    yield "bag: import", ["bag", "import", bag, folder / "imported"]


def _time(words: list[Any], log: Path) -> tuple[float, float]:
    began = time.perf_counter()
    with stacks.running([[sys.executable, "-m", "ahirl", *map(str, words)]], log) as (process,):
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise stacks.stopped(log)
    return time.perf_counter() - began, usage.ru_maxrss / 1000
