from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load_file
from support.commands import as_json

from ahirl.baselines import hac, hiro
from ahirl.baselines.hierarchy import Progress
from ahirl.baselines.training import BASELINES, BaselineTraining
from ahirl.baselines.vector_env import Step
from ahirl_core.errors import InputError
from ahirl_core.tasks import Task
from ahirl_core.world import World
from ahirl_low_level.observation import BODY_SIZE
from ahirl_low_level.practice import BodyState


def ants_at(*positions):
    count = len(positions)
    return BodyState(
        np.zeros((count, BODY_SIZE)), np.array(positions, complex), np.ones(count, complex)
    )


def one_ant(name):
    kind, settings = BASELINES[name]
    return kind(replace(settings, ants=1), seed=0), Progress(1 + len(settings.reaches), 1)


def step_to(hierarchy, progress, position, outcome=0):
    step = Step(ants_at(0), np.zeros((1, 8)), ants_at(position), np.array([outcome]))
    hierarchy.advance(progress, step)
    hierarchy.remember(progress, step)
    return progress.over[:-1, 0].tolist()


def test_a_hac_level_returns_after_h_actions_or_when_a_goal_above_is_reached():
    hierarchy, progress = one_ant("hac3")
    progress.goals[:, 0] = 1, 3, 9
    for _ in range(hierarchy.settings.horizons[0] - 1):
        assert step_to(hierarchy, progress, 0) == [False, False]
    assert step_to(hierarchy, progress, 0) == [True, False]
    progress.attempts[0] = 0
    assert step_to(hierarchy, progress, 1.3) == [True, False]
    assert step_to(hierarchy, progress, 3.3) == [True, True]


@pytest.mark.parametrize("tested", [False, True])
def test_hac_learns_the_hindsight_action_and_penalises_only_a_failed_test(tested):
    hierarchy, progress = one_ant("hac2")
    progress.goals[:, 0], progress.tested[0] = (3, 9), tested
    for _ in range(hierarchy.settings.horizons[0]):
        step_to(hierarchy, progress, 1.5)
    batch = hierarchy.moves(1)
    seen = set(zip(batch.action[:, 0].tolist(), batch.reward.tolist(), strict=True))
    # The move counts as aimed at where it ended, toward its own goal or one in hindsight.
    expected = {(0.5, -hac.UNIT), (0.5, 0.0)}
    assert seen == expected | (
        {(1.0, hac.worst(hierarchy.settings.discounts[1]))} if tested else set()
    )


def test_the_off_policy_correction_finds_the_subgoal_that_explains_the_torques():
    legs, rng = one_ant("hiro")[0].legs, np.random.default_rng(0)
    bodies = rng.normal(size=(4, 5, BODY_SIZE)).astype(np.float32)
    walked = BodyState(bodies, np.zeros((4, 5), complex), np.ones((4, 5), complex))
    candidates = rng.normal(0, 2, (4, 10, 2)) @ [1, 1j]
    true = candidates[range(4), [7, 0, 3, 9]]
    flat = BodyState(bodies.reshape(20, -1), np.zeros(20, complex), np.ones(20, complex))
    torques, valid = legs.act(flat, true.repeat(5)).reshape(4, 5, 8), np.ones((4, 5), bool)
    torques[:, 3:], valid[:, 3:] = 9.0, False
    assert (hiro.correct(legs, walked, torques, valid, candidates) == true).all()


def test_taking_out_the_value_of_standing_keeps_the_papers_return():
    rewards = hiro.reward(np.array([0, 1, 1 + 1j, 2 + 1j, *[3 + 1j] * 500]), np.array(3 + 4j))
    assert rewards[0] == -5
    weights = 0.9 ** np.arange(len(rewards) - 1)
    recast = weights @ hiro.over_standing(rewards[:-1], rewards[1:], 0.9)
    assert recast + rewards[0] / (1 - 0.9) == pytest.approx(weights @ rewards[1:])


HALL = World.from_grid(np.zeros((17, 17)))


def two_metres(seed, number, split):
    angle = 2.4 * number + len(split)
    return Task(HALL, (8.5, 8.5, number), (8.5 + 2 * np.cos(angle), 8.5 + 2 * np.sin(angle)), 60)


@pytest.mark.parametrize("name", ["hac2", "hiro"])
def test_learns_from_reward_alone_and_its_saved_actors_do_as_well(name, tmp_path):
    training, untrained = (BaselineTraining(name, 0, 700, two_metres) for _ in range(2))
    training.train(600)
    score = training.score(32)
    assert untrained.score(32)["success"] < 0.1 < 0.5 < score["success"]
    training.save(tmp_path / "actors")
    untrained.load(tmp_path / "actors")
    assert untrained.score(32) == score


def test_a_seed_gives_the_same_actors_and_only_their_own_baseline_loads_them(tmp_path):
    for file in "ab":
        told = as_json("train", "hac3", "--steps", 70, "--episodes", 1, "--out", tmp_path / file)
    first, second = (load_file(tmp_path / file) for file in "ab")
    assert {key.partition(".")[0] for key in first} == {"level0", "level1", "level2"}
    assert all((first[key] == second[key]).all() for key in first)
    loaded = as_json("train", "hac3", "--episodes", 1, "--load", tmp_path / "a")
    assert loaded.items() < told.items()
    BaselineTraining("hac2", 0).save(tmp_path / "c")
    for file in "ac":
        with pytest.raises(InputError, match="not the actors of hiro"):
            BaselineTraining("hiro", 0).load(tmp_path / file)
