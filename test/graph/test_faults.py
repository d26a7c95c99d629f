"""The fault campaign. `AHIRL_KILLS=200 pytest -s test/graph/test_faults.py` is its long form."""

import os
import random
import signal
import sys
import time
from collections import Counter

import pytest
from support.hosts import Host
from support.lessons import stored_labels
from support.processes import is_alive, wait_until

from ahirl import graph
from ahirl.bags import bag_labels
from ahirl.bags.reading import Bag
from ahirl.options import Drive, Teach
from ahirl_core.ros import topics

KILLS = int(os.environ.get("AHIRL_KILLS", 0))
NODES = ["policy", "simulator", "controller", "selector", "scripted", "recorder"]
ENDLESS = 100_000  # labels


class OneProcess:
    victims = ("stack",)

    def __init__(self, processes, run):
        self.processes, self.run, self.started = processes, run, []

    def command(self, labels):
        flags = "--operator", "scripted", "--record", "--labels", labels
        return sys.executable, "-m", "ahirl", "teach", self.run, *flags

    def start(self, labels=ENDLESS):
        self.started.append(self.processes.start(*self.command(labels)))
        return self.started[-1]

    def kill(self, victim):
        assert self.started[-1].poll() is None, self.started[-1].output
        self.started[-1].kill_group()
        self.started[-1].wait()
        self.start()

    def stop(self):
        self.started[-1].interrupt()


class Apart(OneProcess):
    """A process for each node, which the test restarts."""

    victims = NODES

    def start(self, labels=ENDLESS):
        options = Teach.of(run=str(self.run), operator="scripted", record=True, labels=labels)
        declared = graph.teaching(options)
        declared.claim.close()
        self.members = {each.executable: each for each in (*declared.members, declared.recorder)}
        self.nodes = {name: self.processes.member(each) for name, each in self.members.items()}
        self.started += self.nodes.values()
        return self.nodes["policy"]

    def kill(self, victim):
        assert self.nodes[victim].poll() is None, self.nodes[victim].output
        self.nodes[victim].kill()
        self.nodes[victim].wait()
        self.nodes[victim] = self.processes.member(self.members[victim])
        self.started.append(self.nodes[victim])

    def stop(self):
        for node in self.nodes.values():
            if node.poll() is None:
                node.interrupt()


class Launched(OneProcess):
    victims = (*NODES, "stack", "launch")

    def command(self, labels):
        pytest.importorskip("launch_ros", reason="launch_ros is not installed")
        pytest.importorskip("ahirl_launch", reason="the colcon workspace is not sourced")
        arguments = f"run:={self.run}", "operator:=scripted", "record:=true", f"labels:={labels}"
        return "ros2", "launch", "ahirl_launch", "teach.launch.py", *arguments

    def kill(self, victim):
        launch = self.started[-1]
        assert launch.poll() is None, launch.output
        if victim in NODES:
            os.kill(pid := wait_until(lambda: self._find(victim), victim), signal.SIGKILL)
            wait_until(lambda: not is_alive(pid))
            return
        children = launch.children
        launch.kill_group() if victim == "stack" else launch.kill()
        launch.wait()
        wait_until(lambda: not any(map(is_alive, children)), "the orphans to end")
        self.start()

    def _find(self, node):
        for pid, words in self.started[-1].children.items():
            if any(word.endswith(f"/{node}") or word == node for word in words):
                return pid
        return None


def bags_of(run):
    return sorted((run / "bags").glob("*"))


def check_labels(run, published, notices):
    stored = stored_labels(run)
    ids = [label.id for label in stored]
    assert {each.id for each in notices if each.id and not each.refused} <= set(ids)
    assert all(ids[each.number] == each.id for each in published)
    assert len({(label.episode, label.step) for label in stored}) == len(ids)
    return ids


@pytest.mark.parametrize("kind", [OneProcess, Apart, Launched])
def test_kills_lose_no_label_and_double_none(kind, processes, probe, tmp_path):
    rng, run = random.Random(0), tmp_path / "run"
    published, notices = probe.watch(topics.LABEL), probe.watch(topics.NOTICE)
    stack, dead_bags, cuts = kind(processes, run), set(), {}

    def recover():
        """Wait until the stack both teaches and records."""

        def recording():
            bags = set(bags_of(run)) - dead_bags
            return [bag for bag in bags for file in bag.glob("*.mcap") if file.stat().st_size > 1e5]

        bag = max(probe.wait(recording, "a new bag"))
        count = len(stored_labels(run))
        probe.wait(lambda: published and published[-1].number > count, "teaching to go on")
        return bag

    stack.start()
    victims = rng.choices(stack.victims, k=KILLS) or stack.victims
    for victim in victims:
        # The others fall while some node is still starting.
        bag = recover() if not KILLS or rng.random() < 0.6 else None
        probe.linger(rng.uniform(0, 0.3 if bag else 2.0))
        if victim in ("recorder", "stack", "launch"):
            dead_bags |= set(bags_of(run))
            cuts |= {bag: time.time()} if bag else {}
        stack.kill(victim)
    recover()
    stack.stop()
    total = len(stored_labels(run)) + 2
    stack.start(total).finish()
    if kind is Apart:
        stack.stop()

    ids = check_labels(run, published, notices)
    assert len(ids) == total
    assert not any("Traceback" in each.output for each in stack.started if kind is not Launched)
    for bag in bags_of(run):
        recorded = [each.label.id for each in bag_labels.Taught(Bag(bag)).history()]
        assert recorded == ids[: len(recorded)]
    assert recorded == ids
    lost = [killed - max(entry.time for entry in Bag(bag)) / 1e9 for bag, killed in cuts.items()]
    print(f"\n{kind.__name__}: {len(victims)} kills {dict(Counter(victims))}, {total} labels")
    print(f"{len(bags_of(run))} bags; {len(lost)} timed cuts lost at most {max(lost):.3f} s")
    assert not KILLS or max(lost) < 1


def test_diagnostics_name_a_missing_node_and_the_simulation_waits(processes, probe, tmp_path):
    reports, states = probe.watch(topics.DIAGNOSTICS), probe.watch(topics.STATE)
    stack = Apart(processes, tmp_path / "run")
    stack.start()
    for victim in ("controller", "policy"):
        count = len(states)
        probe.wait(lambda count=count: len(states) > count + 20)
        stack.nodes[victim].kill()
        reports.clear()
        said = f"the {victim} node is missing"
        probe.wait(lambda said=said: any(s.message == said for r in reports for s in r.status))
        probe.linger(0.2)
        waiting = states[-1].tick
        probe.linger(0.5)
        assert states[-1].tick == waiting
        stack.nodes[victim] = processes.member(stack.members[victim])


@pytest.mark.parametrize("flags", [[], ["--record"]], ids=["plain", "recording"])
def test_a_full_disk_ends_teaching_with_the_reason_and_the_run_resumes(flags, processes, tmp_path):
    host, disk = Host(processes), tmp_path / "disk"
    disk.mkdir()
    host.run("mount", "-t", "tmpfs", "-o", "size=20m", "disk", disk)
    teach = sys.executable, "-m", "ahirl", "teach", disk / "run", "--operator", "scripted", *flags
    listen = (
        "import rclpy; from ahirl_core.ros.topics import NOTICE as t; rclpy.init();"
        "node = rclpy.create_node('ear'); node.create_subscription(t.type, t.name,"
        "lambda each: each.refused or print(each.id, flush=True), t.qos); rclpy.spin(node)"
    )
    ear, stack = host.start(sys.executable, "-c", listen), host.start(*teach, "--labels", ENDLESS)
    wait_until(lambda: len(ear.output.split()) >= 2, "labels")
    host.start("sh", "-c", 'cat /dev/zero > "$0"', disk / "ballast").wait()
    reason = stack.refuse()
    assert "disk is full" in reason or "No space left" in reason
    acknowledged = set(ear.output.split())
    host.start(*teach, "--labels", ENDLESS).refuse()

    host.run("rm", disk / "ballast")
    host.start(*teach, "--labels", total := len(acknowledged) + 8).finish()
    host.run("cp", "-r", disk / "run", tmp_path / "run")
    ids = check_labels(tmp_path / "run", [], [])
    assert acknowledged <= set(ids) and len(ids) == total
    for bag in bags_of(tmp_path / "run"):
        assert {each.label.id for each in bag_labels.Taught(Bag(bag)).history()} <= set(ids)


def test_a_restarted_driver_takes_over_the_running_simulator(processes, probe, taught):
    declared = graph.driving(Drive.of(run=str(taught), viewer="none"))
    declared.claim.close()
    states, runs = probe.watch(topics.STATE), probe.watch(topics.RUN)
    for member in declared.members[1:]:
        processes.member(member)
    for count in (1, 2):
        driver = processes.member(declared.members[0])
        probe.wait(
            lambda n=count: len(runs) == n and states and states[-1].tick.run == runs[-1].run
        )
        driver.kill()
