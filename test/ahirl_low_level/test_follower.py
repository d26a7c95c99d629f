import numpy as np
import pytest

from ahirl_core.robots import wheeled
from ahirl_core.worlds import Worlds
from ahirl_low_level.controller import Controller
from ahirl_sim.physics import Physics


@pytest.mark.parametrize("radius", [0.05, 0.22, 1.0])
def test_it_keeps_to_the_line_to_its_subgoal_from_any_heading_and_stops_there(radius):
    robot = wheeled(radius)
    physics, controller = Physics(robot, 16), Controller.load(robot=robot)
    for index in range(16):
        physics.reset(index, None, robot.standing((0, 0, 0.4 * index)))
    for _ in range(80):
        physics.step(controller.actions([], physics.qpos, physics.qvel, [(2, 0)] * 16))
        assert np.abs(physics.qpos[:, 1]).max() < 0.04
    assert physics.qpos[:, 0] == pytest.approx(2, abs=0.04)
    assert np.abs(physics.qvel).max() < 0.01


def test_no_click_drives_it_into_a_wall():
    robot, rng = wheeled(), np.random.default_rng(0)
    worlds, physics = Worlds("site", robot=robot), Physics(robot, 40)
    world, controller = worlds.fixed, Controller.load(robot=robot)
    for index, start in enumerate(worlds.scenario(0, 0, "teach").starts(rng, 40)):
        physics.reset(index, world, robot.standing(start))
    nearest = []
    for step in range(300):
        if step % 30 == 0:
            clicks = (physics.qpos[:, :2] + rng.uniform(-3, 3, (40, 2))).tolist()
        state = [world] * 40, physics.qpos, physics.qvel, clicks
        physics.step(controller.actions(*state, by_operator=True))
        nearest.append(min(map(world.clearance_at, physics.qpos[:, :2].tolist())))
    assert robot.radius < min(nearest) < 0.45
