import json
import socket
import subprocess
import sys

import pytest

from ahirl import graph
from ahirl.options import Teach
from ahirl_core.errors import InputError


def ask(**question):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        program = "from ahirl.declaring import main; main()"
        command = [sys.executable, "-c", program, json.dumps(question)]
        subprocess.run(command, stdin=theirs, check=True)
        claims = socket.recv_fds(ours, 1, 1)[1]
        return json.loads(ours.recv(1 << 20)), claims


def test_the_graph_and_its_namespace_outlast_the_process_that_declared_them(domain, tmp_path):
    given = {"run": str(tmp_path / "007"), "participant": "010", "namespace": "a", "record": "true"}
    said, (claim,) = ask(kind="teaching", defaults={"operator": "rviz"}, given=given)
    assert said["members"][0]["parameters"]["participant"] == "010"
    assert said["members"][-1]["target"].endswith("MarkersNode")
    assert said["namespace"] == "/a" and said["recorder"]["bags"] == str(tmp_path / "007/bags")
    with socket.socket(fileno=claim), pytest.raises(InputError, match="is running in"):
        graph.teaching(Teach.of(**given))


def test_the_help_has_the_launch_files_defaults_and_a_refusal_its_cause():
    assert "(default rviz)" in ask(kind="on_robot", defaults={"viewer": "rviz"})[0]["viewer"]
    assert "run" in ask(kind="on_robot", defaults={}, given={})[0]["error"]
