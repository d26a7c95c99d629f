"""These need a sourced colcon workspace."""

import os
import subprocess
import sys

import pytest
from support.lessons import essence, teach_offline

from ahirl_core.ros import topics
from ahirl_high_level.run import Run

pytest.importorskip("launch_ros", reason="launch_ros is not installed")
pytest.importorskip("ahirl_launch", reason="the colcon workspace is not sourced")

TEACH = "ros2", "launch", "ahirl_launch", "teach.launch.py", "operator:=scripted"


def test_teaches_to_the_end_and_exits(processes, tmp_path):
    processes.start(*TEACH, "run:=007", "labels:=8", "seed:=3", "participant:=no").finish()
    assert essence(tmp_path / "007") == essence(teach_offline(tmp_path / "b", labels=8, seed=3))
    with Run.read(tmp_path / "007") as run:
        assert run.settings.participant == "no"


def test_a_launch_file_needs_none_of_the_virtual_environments_libraries():
    """`ros2` runs on the system's Python."""
    program = "import sys, ahirl_launch.describe; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numba", "pydantic", "scipy", "threadpoolctl", "torch", "tqdm"} & set(modules)


def test_launch_holds_its_namespace(processes, probe):
    labels = probe.watch(topics.LABEL)
    processes.start(*TEACH, "labels:=999", "speed:=1")
    probe.wait(lambda: labels)
    assert "is running in" in processes.ahirl("teach", "other", "--namespace", "/").refuse()


def test_ctrl_c_leaves_no_process(processes, probe):
    labels = probe.watch(topics.LABEL)
    stack = processes.start(*TEACH, "labels:=999")
    probe.wait(lambda: labels)
    stack.interrupt()
    assert "process has died" not in stack.output


def test_a_wrong_argument_is_refused_before_anything_starts(processes, tmp_path):
    stack = processes.start(*TEACH, "run:=run", "world:=nowhere")
    assert stack.wait(60) != 0
    assert "world 'nowhere' is not a file" in stack.output
    assert not os.path.exists(tmp_path / "run")


def test_the_ros2_command_watches_and_steers_a_launched_stack(processes, probe):
    def ros2(*words):
        # As from another terminal, which has no profile of ours.
        command = processes.start("env", "-u", "FASTRTPS_DEFAULT_PROFILES_FILE", "ros2", *words)
        command.finish()
        return command.output

    states = probe.watch(topics.STATE)
    stack = processes.start(*TEACH, "labels:=999", "speed:=2")
    probe.wait(lambda: states)
    direct = "--no-daemon", "--spin-time", 3
    assert "child_frame_id: base_link" in ros2("topic", "echo", *direct, "--once", "/odom")
    assert "successful" in ros2("param", "set", *direct, "/simulator", "speed", 5)
    assert "is: 5" in ros2("param", "get", *direct, "/simulator", "speed")
    paused = ros2("service", "call", "/simulator/pause", "std_srvs/srv/SetBool", "{data: true}")
    assert "success=True" in paused
    assert "paused: true\nspeed: 5.0" in ros2("topic", "echo", *direct, "--once", "/pace")
    stack.interrupt()


def test_a_taught_run_is_driven(processes, probe, taught):
    statuses = probe.watch(topics.STATUS)
    stack = processes.start(*TEACH[:3], "drive.launch.py", f"run:={taught}", "viewer:=none")
    probe.wait(lambda: statuses and statuses[-1].turn == "idle")
    assert (statuses[-1].teaching, statuses[-1].labels) == (False, 30)
    stack.interrupt()


def test_the_papers_system_runs_with_its_autoencoder(processes, opengl, tmp_path):
    arguments = "operator:=scripted", "labels:=4"
    stack = processes.start("ros2", "launch", "ahirl_launch", "paper.launch.py", *arguments)
    stack.finish()
    assert "[autoencoder-" in stack.output
    with Run.read(tmp_path / "runs/paper") as run:
        assert [label.briefing.view.shape for label in run.store.labels()] == [(64,)] * 4
