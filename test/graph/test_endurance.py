"""`AHIRL_EPISODES=2000 pytest -s test/graph/test_endurance.py` is the long form."""

import os
import time
from itertools import pairwise
from pathlib import Path

from support.processes import PATIENCE

from ahirl_core.ros import topics
from ahirl_core.tasks import Outcome
from ahirl_high_level.learner import FRESH
from ahirl_high_level.run import Run

EPISODES = int(os.environ.get("AHIRL_EPISODES", 10))
LABEL_BYTES = 50_000  # of memory, at most


def resident(process):
    pages = Path(f"/proc/{process.pid}/statm").read_text().split()[1]
    return int(pages) * os.sysconf("SC_PAGESIZE")


def test_no_stall_and_memory_grows_only_with_the_labels(processes, probe, tmp_path):
    statuses, samples = probe.watch(topics.STATUS), []
    stack = processes.ahirl("teach", "run", "--operator", "scripted", "--episodes", EPISODES)
    last = -1
    while last < EPISODES - 1:
        probe.wait(lambda last=last: statuses and statuses[-1].tick.episode > last, "an episode")
        last = statuses[-1].tick.episode
        samples.append((time.monotonic(), last, statuses[-1].labels, resident(stack)))
        del statuses[:-1]
    stack.wait(PATIENCE)
    stack.finish()

    with Run.read(tmp_path / "run") as run:
        episodes = run.store.episodes()
    assert len(episodes) == EPISODES
    assert Outcome.SKIPPED not in {episode.outcome for episode in episodes}
    times = [sample[0] for sample in samples]
    longest = max(b - a for a, b in pairwise(times))
    print(f"\n{EPISODES} episodes in {times[-1] - times[0]:.0f} s; the longest {longest:.1f} s")
    for _, episode, labels, memory in [*samples[:: len(samples) // 8 or 1], samples[-1]]:
        print(f"episode {episode}: {labels} labels, {memory / 1e6:.0f} MB")
    # The caches have filled by then.
    if warm := [sample for sample in samples[:-FRESH] if sample[2] > 2 * FRESH]:
        labels, memory = (samples[-1][column] - warm[0][column] for column in (2, 3))
        print(f"{memory / labels / 1e3:.1f} kB a label")
        assert memory < labels * LABEL_BYTES
