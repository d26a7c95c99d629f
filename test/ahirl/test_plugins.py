"""The example package, installed by pip, names its methods with no edit of ours."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.commands import as_json
from support.lessons import essence, stored_labels, teach_offline

from ahirl import Agent, InputError, Teacher

EXAMPLE = Path(__file__).parents[2] / "examples" / "plugin"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    source = shutil.copytree(EXAMPLE, folder / "source")
    flags = ["--no-index", "--no-build-isolation", "--no-deps", "--target", folder / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *flags, source], check=True)
    return folder / "site"


@pytest.fixture(autouse=True)
def installed(site, monkeypatch):
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)


def test_teach_takes_them(processes, tmp_path):
    flags = "--operator scripted --labels 4 --policy stride --start longest --ask always"
    processes.ahirl("teach", tmp_path / "run", *flags.split()).finish()
    assert 1 < Agent.load(tmp_path / "run").policy.state["stride"] < 3.5
    assert as_json("eval", tmp_path / "run", "--episodes", 2)["labels"] == 4


def test_an_operator_gives_the_same_labels_on_the_graph_and_off_it(processes, tmp_path):
    processes.ahirl("teach", "run", "--operator", "hasty", "--labels", 5).finish()
    alone = teach_offline(tmp_path / "alone", labels=5, operator="hasty")
    assert essence(tmp_path / "run") == essence(alone)
    labels = stored_labels(alone)
    assert {(each.operator, each.kind, each.point == each.goal) for each in labels} == {
        ("hasty", "accepted", False),
        ("hasty", "asked", True),
    }


@pytest.mark.parametrize(
    ("answer", "reason"),
    [("yes", "must return"), (None, "finite numbers"), ((-9, -9), "missed the floor")],
)
def test_an_operator_that_gives_no_usable_answer_is_named(monkeypatch, answer, reason):
    monkeypatch.setattr("my_methods.hasty", lambda *_: answer)
    with pytest.raises(InputError, match=f"hasty operator.*{reason}"):
        Teacher(operator="hasty", labels=1).teach()


def test_a_study_puts_them_beside_ours(processes, tmp_path):
    flags = "--quick --seeds 1 --episodes 6 --policy stride --start longest"
    processes.ahirl("study", "clicks", "--out", tmp_path / "out", *flags.split()).finish()
    results = json.loads((tmp_path / "out" / "results.json").read_text())
    assert results["default+stride+longest"]["success"] < results["rooms"]["success"] == 1
