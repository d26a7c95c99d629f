import random
import time

import pytest
from support.lessons import essence, stored_labels, teach_offline

from ahirl import graph
from ahirl.options import Teach
from ahirl_core.ros import topics


def test_separate_processes_one_process_and_no_graph_give_the_same_labels(processes, tmp_path):
    options = Teach.of(run=str(tmp_path / "apart"), operator="scripted", labels=12, seed=5)
    members = graph.teaching(options).members
    started = {}
    for member in random.Random(0).sample(members, len(members)):
        started[member.target] = processes.member(member)
        time.sleep(0.3)
    started.pop(members[0].target).finish()
    for process in started.values():
        process.interrupt()
    together = tmp_path / "together"
    flags = "--operator", "scripted", "--labels", 12, "--seed", 5, "--speed", 200
    processes.ahirl("teach", together, *flags).finish()

    expected = essence(teach_offline(tmp_path / "offline", labels=12, seed=5))
    assert len(expected) == 12
    assert essence(tmp_path / "apart") == expected
    assert essence(together) == expected


def test_ctrl_c_ends_teaching_and_keeps_the_labels(processes, probe, tmp_path):
    labels = probe.watch(topics.LABEL)
    stack = processes.ahirl("teach", "run", "--operator", "scripted", "--labels", 5000)
    probe.wait(lambda: len(labels) >= 3)
    stack.interrupt()
    assert {each.id for each in labels} <= {each.id for each in stored_labels(tmp_path / "run")}


@pytest.mark.parametrize("name", ["depot", "warehouse"])
def test_teaches_on_a_real_map(processes, data, tmp_path, name):
    world = data / "maps" / name / f"{name}.yaml"
    processes.ahirl(
        "teach", "run", "--operator", "scripted", "--labels", 4, "--world", world
    ).finish()
    assert len(stored_labels(tmp_path / "run")) == 4
