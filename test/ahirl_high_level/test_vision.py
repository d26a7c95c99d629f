import os
import subprocess
import sys
from contextlib import closing
from itertools import islice

import numpy as np
import pytest
import torch
from support.clicks import click_at
from support.commands import as_json
from support.lessons import teach_offline

from ahirl import Agent, InputError, World
from ahirl.evaluation import Evaluation
from ahirl.studies.catalogue import STUDIES
from ahirl_core import mazes
from ahirl_core.robots import ANT
from ahirl_core.worlds import Worlds
from ahirl_high_level.briefing import Briefing
from ahirl_high_level.policies import POLICIES
from ahirl_high_level.run import Run
from ahirl_high_level.vision import training
from ahirl_high_level.vision.autoencoders import PaperAutoencoder, SpatialAutoencoder
from ahirl_high_level.vision.camera_sensor import CameraSensor, Conditions
from ahirl_sim import camera
from ahirl_sim.bodies import body_of
from ahirl_sim.physics import Physics

pytestmark = pytest.mark.usefixtures("opengl")


@pytest.fixture(scope="module")
def sighted(tmp_path_factory, opengl):
    return teach_offline(tmp_path_factory.mktemp("runs") / "sighted", labels=20, policy="camera")


def test_the_camera_shows_walls_floors_and_the_ant_where_they_are():
    walls, floors = np.zeros((2, 6, 8))
    walls[4, 1], floors[1, 6] = 1, 1
    world = World.from_grid(walls, 1.0, (5, -3, 0.7), floors=floors, floor_names=["a"])
    with closing(camera.Camera()) as overhead:
        empty = overhead.picture(world)
        qpos = ANT.standing((*world.to_map((4, 2)), 0))
        with_ant = overhead.picture(world, body_of(ANT).skeleton.solids_at(qpos))
    assert empty.shape == (120, 160, 3)
    expected = [camera.WALL, camera.FLOOR_TYPES[0], camera.FLOOR]
    assert empty[[30, 90, 60], [30, 130, 80]] / 255 == pytest.approx(np.array(expected), abs=0.02)
    changed = np.argwhere((with_ant != empty).any(axis=2))
    assert changed.mean(axis=0) == pytest.approx([80, 80], abs=1.5)


def test_the_spatial_autoencoder_beats_the_papers_with_a_small_latent():
    pictures = training.take_pictures(40, 0, "test")
    paper, spatial = PaperAutoencoder.load(), SpatialAutoencoder.load()
    assert paper.encoder(pictures).shape == (40, 64)
    assert spatial.encoder(pictures).numel() <= pictures.numel() / 10
    errors = [training.reconstruction_error(model, pictures) for model in (paper, spatial)]
    assert errors[1] <= errors[0] / 4


def test_folding_the_papers_decoder_changes_nothing():
    model, latents = PaperAutoencoder(unfolded=True), torch.randn(3, 64)
    before = model.decoder(latents)
    model.fold()
    assert torch.allclose(model.decoder(latents), before, atol=1e-5)


def test_training_sees_no_test_layout_and_makes_progress(tmp_path):
    assert not any(map(mazes.is_test_layout, islice(training.layouts(0, "teach"), 200)))
    arguments = "train", "autoencoder", "--out", tmp_path / "weights", "--pictures", 64, "--epochs"
    assert as_json(*arguments, 40)["error"] < as_json(*arguments, 1)["error"] / 4


@pytest.mark.parametrize(
    "conditions", [Conditions(), STUDIES["vision"].methods["camera-dusk"].conditions]
)
def test_camera_crosses_unseen_rooms(controller, sighted, conditions):
    with Run.read(sighted) as run:
        sensor, policy = CameraSensor.of(run.settings, conditions), run.policy()
    evaluation = Evaluation(
        worlds=Worlds("rooms"), controller=controller, camera=sensor, episodes=40
    )
    assert evaluation.score(policy)["success"] >= 0.95


def test_camera_acts_the_same_when_the_map_is_withheld(sighted):
    task = Worlds("floors").task(0, 0, "test")
    with closing(camera.Camera()) as overhead:
        picture = overhead.picture(task.world)
    informed, blind, ants = Agent.load(sighted), Agent.load(sighted), Physics(ANT, 1)
    informed.reset(task.world, task.goal)
    blind.reset(World.from_grid(np.zeros((17, 17))), task.goal, picture=picture)
    ants.reset(0, task.world, ANT.standing(task.start))
    for _ in range(100):
        torques = informed.act(ants.qpos[0], ants.qvel[0])
        assert torques.tolist() == blind.act(ants.qpos[0], ants.qvel[0]).tolist()
        ants.step(torques)
    with pytest.raises(InputError, match=r"shape \(340, 340, 3\)"):
        blind.reset(task.world, task.goal, picture=picture[1:])


@pytest.mark.parametrize("name", ["embedding", "cnn"])
def test_a_network_tells_two_mazes_apart_by_its_view_alone(name):
    """The state and the goal are the same in both, and the way round the wall is not."""
    walls = np.pad(np.zeros((15, 15)), 1, constant_values=1)
    walls[:9, 10] = 1
    sensor, labels = CameraSensor(POLICIES[name].sees), []
    for grid, side in ((walls, 1), (walls[::-1], -1)):
        world = World.from_grid(grid)
        briefing = Briefing(view=sensor.look(world))
        labels.append(click_at(world, (8, 8.5), (13, 8.5), (9.5, 8.5 + 2 * side), briefing))
    policy = POLICIES[name](0)
    for count in range(1, 13):
        policy = policy.learn((labels * 6)[:count])
    for each in labels:
        plan = policy.briefed(each.briefing).plan(each.world, each.goal)
        assert plan.subgoal(each.qpos, each.qvel) == pytest.approx(each.point, abs=0.7)


def test_torch_can_train_in_a_process_that_opened_the_camera_first():
    program = """
from ahirl_sim import camera
camera.check_available()
import torch
print(type(torch.optim.Adam([torch.zeros(1)])).__name__)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "Adam\n"


def test_with_no_opengl_only_the_camera_is_refused(taught, sighted):
    def evaluate(run):
        command = [sys.executable, "-m", "ahirl", "eval", run, "--episodes", "1"]
        no_driver = os.environ | {"__EGL_VENDOR_LIBRARY_FILENAMES": os.devnull}
        return subprocess.run(command, env=no_driver, capture_output=True, text=True)

    assert evaluate(taught).returncode == 0
    refused = evaluate(sighted)
    assert refused.returncode == 2
    assert "install libegl1" in refused.stderr
