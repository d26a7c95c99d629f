import subprocess
import sys

import pytest
from PIL import Image
from support.commands import as_json, printed, refusal


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "ahirl", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "teach" in result.stdout
    assert "numpy" not in result.stderr


def test_eval_gives_the_metrics_and_a_picture(taught, tmp_path):
    score = as_json("eval", taught, "--episodes", 10, "--picture", tmp_path / "routes.png")
    assert score.keys() == {"episodes", "labels", "attempts", "success", "falls", "timeouts"}
    assert (score["episodes"], score["labels"], score["success"]) == (10, 30, 1)
    assert Image.open(tmp_path / "routes.png").width == 1000
    assert "excess_cost" in as_json("eval", taught, "--episodes", 10, "--world", "floors")


def test_labels_lists_each_label(taught):
    labels = as_json("labels", taught)
    assert len(labels) == len(printed("labels", taught).splitlines()) - 1 == 30
    assert labels[0].keys() >= {"episode", "x", "y", "kind", "time", "response_time"}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--world nowhere", "world 'nowhere' is not a file or one of rooms"),
        ("--policy magic", "unknown policy 'magic'; choose from planner"),
        ("--start noise", "can tell nothing"),
        ("--labels -1", "labels: Input should be greater than or equal to 0"),
        ("--speed nan", "speed: Input should be a finite number"),
        ("--floor wet", "NAME=FILE"),
        ("--scale 2", "for map files"),
    ],
)
def test_a_wrong_flag_names_the_cause_and_leaves_no_folder(tmp_path, flags, cause):
    assert cause in refusal("teach", tmp_path / "run", *flags.split())
    assert not (tmp_path / "run").exists()


def test_a_folder_that_is_no_run_is_refused(tmp_path):
    assert "is not a run" in refusal("eval", tmp_path)
