import math

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import ahirl_sim.env  # noqa: F401
from ahirl_core.robots import ANT
from ahirl_core.tasks import Outcome
from ahirl_core.worlds import Worlds
from ahirl_sim.physics import Physics


@pytest.mark.parametrize("name", ["paper", "rooms", "floors"])
def test_no_test_layout_is_ever_taught(name):
    worlds = Worlds(name)
    taught, tested = (
        {worlds.scenario(0, number, split).world.layout_id for number in range(100)}
        for split in ("teach", "test")
    )
    assert len(tested) > 10
    assert not taught & tested


@pytest.mark.parametrize(("name", "apart"), [("paper", 2.3), ("rooms", 5), ("four-rooms", 5)])
def test_starts_and_goals_keep_their_distances(name, apart):
    worlds = Worlds(name)
    for task in (worlds.task(1, number, "test") for number in range(40)):
        assert math.dist(task.start[:2], task.goal) >= apart
        assert min(map(task.world.clearance_at, (task.start[:2], task.goal))) > 0.99
        assert task.step_limit == 500


def test_paper_fixed_keeps_the_layout_of_its_seed():
    worlds = Worlds("paper-fixed", layout_seed=3)
    assert worlds.task(0, 0, "teach").world is worlds.task(5, 9, "test").world


def test_outcomes():
    task = Worlds("rooms").task(0, 0, "test")
    upright, (x, y) = ANT.standing(task.start), task.goal
    flipped = np.r_[upright[:3], 0, 1, 0, 0, upright[7:]]
    assert task.outcome(upright, 499) is Outcome.RUNNING
    assert task.outcome(upright, 500) is Outcome.TIMEOUT
    assert task.outcome(flipped, 1) is task.outcome(ANT.standing((0.5, 0.5, 0)), 1) is Outcome.FALL
    assert task.outcome(ANT.standing((x + 0.39, y, 0)), 1) is Outcome.SUCCESS
    assert task.outcome(ANT.standing((x + 0.41, y, 0)), 1) is Outcome.RUNNING


def test_an_ant_moves_the_same_alone_and_in_a_batch():
    task, alone, batch = (
        Worlds("rooms").task(0, 0, "test"),
        Physics(ANT, 1),
        Physics(ANT, 5, threads=2),
    )
    alone.reset(0, task.world, ANT.standing(task.start))
    batch.reset(3, task.world, ANT.standing(task.start))
    for torques in np.random.default_rng(0).uniform(-1, 1, (100, 5, ANT.nu)):
        alone.step(torques[3])
        batch.step(torques)
    assert alone.qpos[0].tolist() == batch.qpos[3].tolist()


@pytest.mark.filterwarnings("ignore:.*infinity")
def test_the_environment_passes_gymnasiums_checks():
    env = gymnasium.make("AHIRL/AntMaze-v0", world="paper")
    check_env(env.unwrapped)
    env.reset(seed=0)
    assert env.step(np.zeros(8, np.float32))[1:4] == (-1, False, False)
