import xml.etree.ElementTree as ET

import mujoco
import numpy as np
import pytest

from ahirl_core.robots import ANT, NAMES, heading, robot_named, uprightness, wheeled
from ahirl_core.tasks import Outcome, Task
from ahirl_core.world import World
from ahirl_sim.bodies import body_of
from ahirl_sim.episodes import Episodes
from ahirl_sim.physics import Physics


@pytest.mark.parametrize("robot", [*map(robot_named, NAMES)], ids=NAMES)
def test_the_description_the_model_and_the_urdf_agree(robot):
    body = body_of(robot)
    model = mujoco.MjModel.from_xml_string(body.mjcf())
    assert (model.nq, model.nv, model.nu) == (robot.nq, robot.nv, robot.nu)
    hinges = tuple(model.joint(number).name for number in range(1, model.njnt))
    assert hinges == body.skeleton.joint_names
    joints = ET.fromstring(body.skeleton.urdf()).findall("joint")
    assert tuple(each.get("name") for each in joints if each.get("type") != "fixed") == hinges


def test_the_skeleton_is_drawn_where_mujoco_has_the_ant():
    model = mujoco.MjModel.from_xml_string(body_of(ANT).mjcf())
    data = mujoco.MjData(model)
    data.qpos[:] = np.random.default_rng(0).normal(size=ANT.nq)
    mujoco.mj_kinematics(model, data)
    middles = [np.mean(each[:2], axis=0) for each in body_of(ANT).skeleton.solids_at(data.qpos)]
    apart = np.linalg.norm(np.array(middles)[:, None] - data.geom_xpos[1:], axis=2)
    assert apart.min(axis=0).max() < 1e-9


@pytest.mark.parametrize("radius", [0.05, 0.22, 2.0])
def test_the_wheeled_robot_does_as_it_is_told_within_its_limits(radius):
    robot = wheeled(radius)
    physics = Physics(robot)
    physics.reset(0, None, robot.standing((0, 0, 1)))
    for told, done in [((0.3, 1), (0.3, 1)), ((9, 0), (0.5, 0)), ((0, -9), (0, -1.9))]:
        for _ in range(12):
            physics.step(np.array([told]))
        (qpos,), (qvel,) = physics.qpos, physics.qvel
        forward = qvel[:2] @ (np.cos(heading(qpos)), np.sin(heading(qpos)))
        assert (forward, qvel[5]) == pytest.approx(done, rel=0.04, abs=0.005)
        assert uprightness(qpos) > 0.999


@pytest.mark.parametrize("cell", [0.02, 0.05, 0.25])
def test_one_pixel_of_wall_stops_the_wheeled_robot_and_counts_as_a_fall(cell):
    walls = np.zeros((round(4 / cell),) * 2)
    walls[:, round(3 / cell)] = 1
    world, robot = World.from_grid(walls, cell, (5, -2, 0.7)), wheeled()
    episodes = Episodes(robot)
    episodes.begin(0, Task(world, (*world.to_map((2, 2)), 0.9), (0, 0), 500, robot))
    for _ in range(40):
        (outcome,) = episodes.step(np.array([[0.5, 0]]))
        gap = 3 - world.to_grid(episodes.qpos[0, :2])[0]
        assert gap > 0.18
        assert (outcome is Outcome.FALL) == (gap < robot.radius)
    assert outcome is Outcome.FALL
