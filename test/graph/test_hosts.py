"""Two stacks on one host, and one stack on two."""

import sys

import pytest
from support.bags import recorded_ids
from support.hosts import Host
from support.lessons import essence, stored_labels, teach_offline
from support.processes import wait_until

from ahirl_core.ros import discovery, topics

RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
PROFILE = discovery.profile_variable()
CYCLONE = PROFILE == "CYCLONEDDS_URI"
OPERATOR = sys.executable, "-m", "ahirl_operator.ros.scripted"
# A plain node, which says whether it has heard a request.
LISTENER = """
import os, rclpy
from ahirl_core.ros.topics import REQUEST
rclpy.init()
node, heard = rclpy.create_node("listener"), rclpy.Future()
node.create_subscription(REQUEST.type, REQUEST.name, heard.set_result, REQUEST.qos)
rclpy.spin_until_future_complete(node, heard, timeout_sec=float(os.environ["SECONDS_LEFT"]))
print("heard" if heard.done() else "nothing")
"""
# One of our nodes, which says where it listens.
SOCKETS = """
import psutil
from ahirl_core.ros.node import GraphNode, run
def make():
    node = GraphNode("node")
    node.finished = True
    bound = [each.laddr for each in psutil.Process().net_connections()]
    print(*{address for address, port in bound if port < 32768})
    return node
run(make)
"""


def teach(host, **environment):
    flags = "--operator", "rviz", "--labels", 3, "--speed", 0
    return host.start(sys.executable, "-m", "ahirl", "teach", "run", *flags, **environment)


@pytest.fixture
def hosts(processes):
    here = Host(processes)
    there = Host(processes, beside=here)
    return here, there, *here.wire(there)


def test_two_stacks_give_the_labels_that_each_gives_alone(processes, probe, tmp_path):
    flags = "--operator", "scripted", "--record", "--labels", 999, "--speed", 100
    stacks = []
    for seed, space in enumerate(["", "/ahirl_2"]):
        clocks = probe.watch(topics.CLOCK._replace(name=f"{space}/clock"))
        stacks.append(processes.ahirl("teach", seed, "--seed", seed, *flags))
        probe.wait(lambda clocks=clocks: clocks)
    assert "is running in" in processes.ahirl("teach", "c", "--namespace", "ahirl_2").refuse()
    assert "another process is writing" in processes.ahirl("teach", 0).refuse()
    wait_until(lambda: all(len(stored_labels(tmp_path / name)) >= 4 for name in "01"))
    for seed, stack in enumerate(stacks):
        stack.interrupt()
        run, alone = tmp_path / str(seed), teach_offline(tmp_path / f"a{seed}", labels=4, seed=seed)
        assert essence(run)[:4] == essence(alone)
        (bag,) = (run / "bags").iterdir()
        assert recorded_ids(bag) == [label.id for label in stored_labels(run)]


@pytest.mark.parametrize("way", ["subnet", "static peers"])
def test_an_operator_teaches_from_a_second_host_once_discovery_is_opened(way, hosts, tmp_path):
    here, there, *addresses = hosts
    theirs, ours = (
        {RANGE: "SUBNET"} if way == "subnet" else {"ROS_STATIC_PEERS": each} for each in addresses
    )
    stack = teach(here, **ours)
    there.start(*OPERATOR, **theirs)
    stack.finish()
    assert "other hosts can join" in stack.output
    assert essence(tmp_path / "run") == essence(teach_offline(tmp_path / "alone", labels=3))


def test_by_default_a_second_host_cannot_join(hosts, tmp_path):
    here, there, address, _ = hosts
    stack = teach(here, **{RANGE: "", PROFILE: ""})
    eager = {RANGE: "SUBNET", "ROS_STATIC_PEERS": address, PROFILE: ""}
    there.start(*OPERATOR, **eager)
    # The stack is asking, as a plain node on its own host hears. Cyclone's needs our profile.
    for host, variables, seconds, said in [
        (here, {} if CYCLONE else {RANGE: "SUBNET", PROFILE: ""}, 60, "heard"),
        (there, eager, 4, "nothing"),
    ]:
        listener = host.start(sys.executable, "-c", LISTENER, SECONDS_LEFT=seconds, **variables)
        listener.finish()
        assert listener.output.split()[-1] == said
    assert stored_labels(tmp_path / "run") == []
    assert "other hosts" not in stack.output


@pytest.mark.skipif(CYCLONE, reason="needs Fast DDS")
def test_a_users_profile_opens_nothing_unasked(processes, tmp_path):
    host, profile = Host(processes), tmp_path / "mine.xml"
    profile.write_text(
        '<profiles><participant profile_name="mine"><rtps/></participant></profiles>'
    )

    def start(**environment):
        return host.start(sys.executable, "-c", SOCKETS, **environment)

    # Fast DDS 2 ignores the newer variable, and so reads our profile. Fast DDS 3 reads the user's.
    newer = start(FASTDDS_DEFAULT_PROFILES_FILE=profile)
    if PROFILE.startswith("FASTRTPS"):
        newer.finish()
        assert newer.output.split() == ["127.0.0.1"]
    theirs = {PROFILE: profile}
    assert "listens on 0.0.0.0" in start(**theirs).refuse()
    opened = start(**theirs, AHIRL_DISCOVERY_RANGE="SUBNET")
    opened.finish()
    assert opened.output.split() == ["0.0.0.0"]
