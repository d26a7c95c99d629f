from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
import yaml
from support.clicks import click_at
from support.commands import printed, refusal
from support.lessons import stored_labels

from ahirl import World
from ahirl.cli import main
from ahirl.data_set import write_data_set
from ahirl_core.robots import wheeled
from ahirl_high_level.briefing import Briefing
from ahirl_sim import lidar


def test_the_data_set_holds_states_goals_scans_and_worlds(taught, tmp_path):
    printed("labels", taught, "--out", tmp_path / "labels.npz")
    labels, data = stored_labels(taught), np.load(tmp_path / "labels.npz", allow_pickle=False)
    assert data["scan"].shape == (len(labels), 360)
    for row in (0, -1):
        label, prefix = labels[row], f"world{data['world'][row]}/"
        world = World.from_grid(*(data[prefix + name] for name in ("walls", "cell", "origin")))
        assert world.id == label.world.id
        assert (*data["goal"][row], *data["point"][row]) == (*label.goal, *label.point)
        assert data["scan"][row].tolist() == lidar.scan(world, data["qpos"][row]).tolist()


def test_routes_trails_and_both_robots_fit_in_one_data_set(tmp_path):
    world, route = World.from_grid(np.zeros((9, 9))), np.array([[1.0, 1], [2, 2], [3, 1]])
    labels = [
        click_at(world, (4, 4), (8, 8), (5, 5), trail=np.float32([[-1, 0]])),
        click_at(world, (1, 1), (3, 1), (2, 3), Briefing(robot=wheeled()), route=route),
    ]
    write_data_set(labels, tmp_path / "labels.npz")
    data = np.load(tmp_path / "labels.npz", allow_pickle=False)
    assert (data["trail"].tolist(), data["trail_offsets"].tolist()) == ([[3, 4]], [0, 1, 1])
    assert (data["route"].tolist(), data["route_offsets"].tolist()) == (route.tolist(), [0, 0, 3])
    assert np.isfinite(data["qpos"]).sum(axis=1).tolist() == [15, 9]


def test_a_data_set_replaces_no_file_of_the_users(taught, tmp_path):
    (tmp_path / "mine.npz").write_text("mine")
    assert "--force" in refusal("labels", taught, "--out", tmp_path / "mine.npz")
    assert ".npz" in refusal("labels", taught, "--out", tmp_path / "labels.csv")
    assert (tmp_path / "mine.npz").read_text() == "mine"


def test_the_version_and_the_citation_say_what_was_used(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"ahirl {version('ahirl')}\n"
    citation = yaml.safe_load((Path(__file__).parents[2] / "CITATION.cff").read_text())
    assert citation.keys() >= {"cff-version", "message", "title", "authors"}
