from dataclasses import replace

import numpy as np
import pytest
from imageio_ffmpeg import count_frames_and_secs
from PIL import Image
from support.commands import as_json, printed, refusal

from ahirl import Agent, evaluation
from ahirl.evaluation import Evaluation
from ahirl.route_evaluation import RouteEvaluation
from ahirl_core.robots import wheeled
from ahirl_core.worlds import Worlds
from ahirl_high_level.planner.policy import Planner


def test_the_results_are_the_same_on_any_number_of_cores(taught, monkeypatch):
    monkeypatch.setattr(evaluation, "BATCH", 4)
    one = Evaluation.of(Worlds("floors"), 0, episodes=10, cores=1)
    policy = Agent.load(taught).policy
    results = one.results(policy)
    assert len(results) == one.episodes
    assert replace(one, cores=2).results(policy) == results


def test_a_policy_gets_no_brake_so_untaught_it_walks_into_walls():
    walks = Evaluation(worlds=Worlds("rooms"), episodes=8).walks(Planner(0))
    nearest = [min(map(each.task.world.clearance_at, each.path.tolist())) for each in walks]
    assert np.median(nearest) < 0.6


def test_excess_cost_is_none_for_a_planner_that_has_the_hidden_cost():
    floors = Evaluation.of(Worlds("floors"), 0, episodes=12)
    assert floors.hand_set_score()["excess_cost"] > 0.08
    plain = replace(floors.judge, multipliers=dict.fromkeys(floors.judge.multipliers, 1.0))
    assert abs(replace(floors, judge=plain).hand_set_score()["excess_cost"]) < 0.03


def test_routes_are_judged_by_a_sites_rules():
    site = RouteEvaluation.of(Worlds("site", robot=wheeled()), pairs=20)
    ends = np.array(site.ends)
    assert np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1).min() >= 8
    assert not site.cost.rules.avoided(ends.reshape(-1, 2)).any()
    best, untaught = site.score_routes(site.best_routes), site.hand_set_score()
    assert (best["clean"], best["excess_cost"]) == (1, pytest.approx(0))
    assert untaught["clean"] < 0.8
    assert untaught["excess_cost"] > 0.5
    assert untaught["kept_side"] < 0.75 < best["kept_side"]


def test_the_command_takes_another_robot_and_nav2s_rules(taught, data, tmp_path):
    depot = data / "maps" / "depot"
    flags = "--world", depot / "depot.yaml", "--robot", "wheeled", "--episodes", 6
    rules = "--avoid", depot / "depot_keepout.yaml", "--lanes", depot / "depot_graph.geojson"
    picture = tmp_path / "routes.png"
    score = as_json("eval", taught, *flags, *rules, "--baselines", "--picture", picture)
    assert score["success"] == score["hand_set"]["success"] == 1 > score["straight"]["success"]
    assert score["clean"] < 1 < 1 + score["excess_cost"]
    assert score["coverage"] > 0.9
    orange = np.abs(np.asarray(Image.open(picture)) - [255, 204, 159, 255]).max(axis=2) < 4
    assert 0.01 < orange.mean() < 0.5
    assert "are for maps" in refusal("eval", taught, "--keep", "right")
    assert "--controller is for the ant" in refusal("eval", taught, *flags, "--controller", picture)


def test_low_coverage_is_said_in_words(taught, data):
    flags = "--world", data / "faults" / "narrow_only.yaml", "--episodes", 1
    assert "coverage is low" in (said := printed("eval", taught, *flags))
    assert "50% of the floor" in said
    assert "coverage is low" not in printed("eval", taught, *flags, "--robot", "wheeled")


def test_a_video_has_a_frame_for_each_step(taught, tmp_path):
    (each,) = Evaluation(worlds=Worlds("paper"), episodes=1).walks(Agent.load(taught).policy)
    flags = "eval", taught, "--world", "paper", "--episodes", 1, "--video"
    printed(*flags, tmp_path / "a.mp4")
    steps = len(each.path) - 1
    assert (
        count_frames_and_secs(tmp_path / "a.mp4")[0] == len(range(0, steps, -(-steps // 120))) + 12
    )
    assert ".mp4 or .gif" in refusal(*flags, tmp_path / "a.avi")
