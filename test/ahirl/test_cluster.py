"""A real Ray cluster of two nodes, in a network of its own."""

import secrets
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support.commands import printed, refusal
from support.hosts import Host
from support.processes import wait_until

pytest.importorskip("ray")

RAY = [Path(sys.executable).with_name("ray"), "start", "--block", "--num-cpus=1"]
RAY += ["--node-ip-address=127.0.0.1", "--object-store-memory=100000000"]
STUDY = ["study", "clicks", "--quick", "--seeds", 1, "--episodes", 6]


def busy_worker(node):
    for child in psutil.Process(node.pid).children(recursive=True):
        with suppress(psutil.Error):
            if "ray::run_group" in "".join(child.cmdline()):
                return child
    return None


def start_ray(host, *flags):
    """Ray gives itself 30 s to start, which a very busy machine may not meet."""
    for _ in range(3):
        node = host.start(*RAY, *flags)
        wait_until(lambda node=node: "runtime started" in node.output or node.poll(), "Ray")
        if "runtime started" in node.output:
            return node
        node.kill_group()
    pytest.fail(node.output)


def test_a_study_on_two_nodes_survives_a_killed_worker_and_equals_a_local_one(
    processes, tmp_path, monkeypatch
):
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
    host = Host(processes)
    with tempfile.TemporaryDirectory() as short:  # for the paths of Ray's sockets
        flags = ["--head", "--include-dashboard=false", "--disable-usage-stats"]
        start_ray(host, *flags, f"--temp-dir={short}")
        node = start_ray(host, "--address=127.0.0.1:6379")

        there = ["--out", tmp_path / "ray", "--cluster", "127.0.0.1:6379"]
        study = host.start(sys.executable, "-m", "ahirl", *STUDY, *there)
        wait_until(lambda: busy_worker(node), "a job on the second node").kill()
        study.finish()
        processes.close()
    printed(*STUDY, "--out", tmp_path / "here")
    for name in ("results.json", "results.csv"):
        assert (tmp_path / "ray" / name).read_text() == (tmp_path / "here" / name).read_text()


def test_a_wrong_address_is_refused_at_once(tmp_path):
    assert "give HOST:PORT" in refusal(*STUDY, "--out", tmp_path, "--cluster", "nonsense")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = "{}:{}".format(*closed.getsockname())
        assert "refused" in refusal(*STUDY, "--out", tmp_path, "--cluster", address)
