import math

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ahirl_core.robots import ANT, wheeled
from ahirl_core.tasks import Task
from ahirl_core.world import World
from ahirl_core.worlds import Worlds
from ahirl_sim import lidar
from ahirl_sim.sketch import sketch


@pytest.mark.parametrize("robot", [ANT, wheeled()])
def test_beams_run_anticlockwise_from_straight_ahead(robot):
    world = World.from_grid(np.zeros((10, 40)), 1.0, (5, -3, 0.7))
    ranges = lidar.scan(world, robot.standing((*world.to_map((2, 3)), 0.7 + math.pi / 2)))
    assert ranges[[0, 90, 180, 270]] == pytest.approx([7, 2, 3, lidar.MAX_RANGE])


@given(st.integers(0, 1000))
def test_each_beam_is_free_up_to_a_wall(seed):
    rng = np.random.default_rng(seed)
    walls = rng.random((30, 30)) < 0.05
    walls[15, 15] = False
    world = World.from_grid(walls, 0.1, rng.uniform(-3, 3, 3))
    place, yaw = world.to_map(1.5 + rng.uniform(0, 0.1, 2)), rng.uniform(-4, 4)
    ranges = lidar.scan(world, ANT.standing((*place, yaw)))
    for beam in rng.integers(lidar.BEAMS, size=5):
        angle = yaw + beam * lidar.BEAM_ANGLE
        distances = np.append(np.linspace(0, ranges[beam] - 1e-5, 50), ranges[beam] + 1e-5)
        points = place + np.outer(distances, (math.cos(angle), math.sin(angle)))
        assert [world.is_wall(each) for each in points] == [False] * 50 + [True]


@pytest.mark.parametrize("place", [(0.5, 0.5), (-1e8, 3.0)])
def test_nothing_is_seen_from_a_wall_or_from_off_the_map(place):
    assert not lidar.scan(World.from_grid(np.eye(4)), ANT.standing((*place, 0))).any()


def test_the_environment_appends_the_scan_on_request():
    plain, scanning = (
        gymnasium.make("ahirl_sim.env:AHIRL/AntMaze-v0", scan=scan) for scan in (False, True)
    )
    state, seen = plain.reset(seed=1)[0], scanning.reset(seed=1)[0]
    ranges = lidar.scan(scanning.unwrapped.task.world, state[:15])
    assert seen.tolist() == [*state, *ranges]
    assert seen in scanning.observation_space


def test_the_labyrinth_is_larger_and_gives_more_time():
    task = Worlds("labyrinth").task(0, 0, "test")
    assert (*task.world.extent, task.step_limit) == (29, 29, 1500)


def test_a_sketch_tints_only_the_floor_that_the_lidar_sees():
    walls = np.zeros((12, 12))
    walls[3:9, 6] = 1
    task = Task(World.from_grid(walls), (3, 6, 1.0), (10, 2), 100)
    plain, tinted = (sketch(task, ANT.standing(task.start), scan=each) for each in (False, True))
    changed, metre = (plain != tinted).any(axis=2), len(plain) // 12
    assert changed[6 * metre, 5 * metre]
    assert not changed[6 * metre, 8 * metre]
