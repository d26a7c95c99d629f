from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load_file
from support.commands import as_json

from ahirl.baselines import hac, hiro
from ahirl.baselines.hierarchy import Progress
from ahirl.baselines.training import BASELINES, BaselineTraining
from ahirl.baselines.vector_env import Step
from ahirl_low_level.observation import BODY_SIZE
from ahirl_low_level.practice import BodyState


def glimpse(*positions):
    count = len(positions)
    return BodyState(
        np.zeros((count, BODY_SIZE)), np.array(positions, complex), np.ones(count, complex)
    )


def one_ant(name):
    kind, settings = BASELINES[name]
    return kind(replace(settings, ants=1), seed=0), Progress(1 + len(settings.reaches), 1)


def step_to(hierarchy, progress, position, outcome=0):
    step = Step(glimpse(0), np.zeros((1, 8)), glimpse(position), np.array([outcome]))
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


def test_hiro_learns_from_reward_alone():
    training = BaselineTraining("hiro", seed=0, steps=1200)
    assert training.score(16, "validation")["success"] == 0
    training.train(1200)
    assert training.score(32, "validation")["success"] >= 0.2


@pytest.mark.parametrize("name", ["hac2", "hac3"])
def test_a_seed_gives_the_same_weights(name, tmp_path):
    for file in "ab":
        told = as_json("train", name, "--steps", 90, "--episodes", 1, "--out", tmp_path / file)
    assert told["success"] + told["falls"] + told["timeouts"] == 1
    first, second = (load_file(tmp_path / file) for file in "ab")
    assert {key.partition(".")[0] for key in first} == {f"level{n}" for n in range(int(name[-1]))}
    assert all((first[key] == second[key]).all() for key in first)
