import shlex
import subprocess
import sys

import pytest
from PIL import Image
from support.commands import as_json, printed, refusal

from ahirl.options import Teach


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "ahirl", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "teach" in result.stdout
    assert "numpy" not in result.stderr


def test_eval_gives_the_metrics_and_a_picture(taught, tmp_path):
    score = as_json("eval", taught, "--episodes", 10, "--picture", tmp_path / "routes.png")
    assert score.keys() == {"episodes", "labels", "attempts", "success", "falls", "timeouts"}
    assert (score["episodes"], score["labels"], score["success"]) == (10, 30, 1)
    assert Image.open(tmp_path / "routes.png").width >= 1000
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
        ("--namespace aé", "namespace: String should match"),
        (f"--warmup {2**70}", "warmup: Input should be less than"),
        ("--floor wet", "NAME=FILE"),
        ("--scale 2", "for map files"),
    ],
)
def test_a_wrong_flag_names_the_cause_and_leaves_no_folder(tmp_path, flags, cause):
    assert cause in refusal("teach", tmp_path / "run", *flags.split())
    assert not (tmp_path / "run").exists()


def test_a_folder_that_is_no_run_is_refused(tmp_path):
    assert "is not a run" in refusal("eval", tmp_path)


def test_a_picture_is_checked_before_the_episodes(taught, tmp_path):
    (mine := tmp_path / "mine.png").write_text("mine")
    assert "--force" in refusal("eval", taught, "--episodes", 100_000, "--picture", mine)
    assert "ends in one of .png" in refusal("eval", taught, "--picture", tmp_path / "x.pgf")


@pytest.mark.parametrize("words", ["train controller --out {}", "study clicks --out {.parent}"])
def test_no_command_replaces_a_users_file(words, tmp_path):
    (mine := tmp_path / "results.csv").write_text("mine")
    assert "--force" in refusal(*words.format(mine).split())
    assert list(tmp_path.iterdir()) == [mine]


@pytest.mark.parametrize(
    ("redirection", "said"), [(">&-", ""), (">/dev/full", "error: No space left on device\n")]
)
def test_an_output_that_is_closed_or_full_gives_no_traceback(taught, redirection, said):
    command = shlex.join([sys.executable, "-m", "ahirl", "labels", str(taught)])
    result = subprocess.run(f"{command} {redirection}", shell=True, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (2 if said else 0, said)


@pytest.mark.parametrize("text", ["010", "1.10", "12:30", "no", "2020-01-02", "0x1F", "1_000"])
def test_a_parameter_file_keeps_text_as_it_was_typed(text, tmp_path):
    values = f"participant: {text}", "seed: 010", "record: true", "speed: 1e-1"
    (file := tmp_path / "a.yaml").write_text("\n    ".join(["/**:\n  ros__parameters:", *values]))
    options = Teach.gather({}, str(file))
    assert (options.participant, options.seed, options.record, options.speed) == (
        text,
        10,
        True,
        0.1,
    )
