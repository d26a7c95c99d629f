from functools import partial

import numpy as np
import pytest
import torch

from ahirl_core.errors import InputError
from ahirl_core.robots import ANT, uprightness
from ahirl_core.worlds import Worlds
from ahirl_low_level.gait import Gait
from ahirl_low_level.observation import SUBGOAL, observe
from ahirl_low_level.practice import BodyState
from ahirl_low_level.symmetry import fold, fold_torques, unfold_torques
from ahirl_low_level.training import Training, TrainingSettings, reach_rate
from ahirl_sim.physics import Physics


def test_the_shipped_controller_reaches_subgoals(controller):
    assert reach_rate(controller.law.act, 200) >= 0.99


def test_training_makes_progress_and_is_reproducible(tmp_path):
    def trained(steps):
        training = Training(TrainingSettings(steps=steps))
        list(training.steps())
        return training.gait()

    assert reach_rate(trained(700).act, 100) > 0.8
    trained(30).save(tmp_path / "weights", "")
    seen = np.random.default_rng(0).standard_normal((4, 29), np.float32)
    assert Gait.load(tmp_path / "weights").act(seen).tolist() == trained(30).act(seen).tolist()


def test_training_leaves_torchs_thread_count_alone(request):
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(3)
    list(Training(TrainingSettings(steps=22)).steps())
    assert torch.get_num_threads() == 3


def test_physics_respects_all_eight_symmetries():
    """Eight ants with mirrored and turned subgoals and torques fold to one and the same."""
    ants, rng = Physics(ANT, 8), np.random.default_rng(0)
    for index in range(8):
        ants.reset(index, None, ANT.standing((0, 0, 0)))
    subgoals = np.outer([3 + 1j, 3 - 1j], 1j ** np.arange(4)).ravel()
    for _ in range(4):
        now = BodyState.of(ants)
        folded, which = fold(observe(now.body, now.offset(subgoals)))
        assert sorted(which) == list(range(8))
        assert folded == pytest.approx(np.tile(folded[0], (8, 1)), abs=1e-3)
        assert 0 <= folded[0, SUBGOAL + 1] <= folded[0, SUBGOAL]
        torques = np.tile(rng.uniform(-0.3, 0.3, ANT.nu), (8, 1))
        assert fold_torques(unfold_torques(torques, which), which) == pytest.approx(torques)
        ants.step(unfold_torques(torques, which))


def blocked_subgoal(world, position, rng):
    """Draw a point in or behind a wall."""
    while True:
        point = position + rng.uniform(-4, 4, 2)
        if any(map(world.is_wall, np.linspace(position, point, 30).tolist())):
            return tuple(point)


@pytest.mark.parametrize("renewal", [100, 20])
def test_bad_aim_does_not_flip_the_ant_and_it_walks_on(controller, renewal):
    rng, ants = np.random.default_rng(0), Physics(ANT, 200)
    tasks = [Worlds("rooms").task(0, number, "test") for number in range(200)]
    worlds, fell = [task.world for task in tasks], np.zeros(200, bool)
    for index, task in enumerate(tasks):
        ants.reset(index, task.world, ANT.standing(task.start))
    for step in range(100):
        if step % renewal == 0:
            subgoals = [
                blocked_subgoal(w, q[:2], rng) for w, q in zip(worlds, ants.qpos, strict=True)
            ]
        ants.step(controller.actions(worlds, ants.qpos, ants.qvel, subgoals, by_operator=True))
        fell |= uprightness(ants.qpos) < 0.3
        assert not any(w.is_wall(q[:2]) for w, q in zip(worlds, ants.qpos, strict=True))
    assert fell.mean() < 0.02

    def open_floor(world, position):
        near = world.centres(np.flatnonzero(world.clearance > 1.2))
        return near[np.abs(np.hypot(*(near - position).T) - 1).argmin()]

    good = np.array([open_floor(w, q[:2]) for w, q in zip(worlds, ants.qpos, strict=True)])
    arrived = np.zeros(200, bool)
    for _ in range(40):
        ants.step(controller.actions(worlds, ants.qpos, ants.qvel, good.tolist()))
        arrived |= np.hypot(*(ants.qpos[:, :2] - good).T) < 0.5
    assert arrived.mean() >= 0.98


def test_other_files_are_refused_as_weights(tmp_path):
    (tmp_path / "weights").write_bytes(b"\x80\x04 a pickle")
    with pytest.raises(InputError, match="not a controller's weights"):
        Gait.load(tmp_path / "weights")
