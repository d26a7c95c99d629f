import subprocess
import sys
from pathlib import Path

import mujoco
import numpy as np
import pytest

from ahirl import Agent, InputError, World
from ahirl_core.robots import ANT
from ahirl_core.worlds import Worlds
from ahirl_high_level.run import Run
from ahirl_sim.bodies import body_of

WALLS = [[0, 0, 0], [1, 1, 0], [0, 0, 0]]


def test_walks_round_a_wall_in_another_simulator_under_rk4(taught):
    wall = '<geom type="box" pos="-2 0 1" size="4 2 1" conaffinity="1"/>'
    model = mujoco.MjModel.from_xml_string(body_of(ANT).mjcf(wall, "RK4"))
    data, agent = mujoco.MjData(model), Agent.load(taught)
    data.qpos[:] = ANT.standing((-4, -4, 1))
    agent.reset(World.from_grid(WALLS, cell=4.0, origin=(-6.0, -6.0)), goal=(-4.0, 4.0))
    for _ in range(300):
        data.ctrl[:] = agent.act(data.qpos, data.qvel)
        mujoco.mj_step(model, data, 5)
    assert data.qpos[:2] == pytest.approx([-4, 4], abs=0.4)


def test_misuse_is_named(taught):
    agent, world = Agent.load(taught), World.from_grid(WALLS, cell=4.0)
    with pytest.raises(InputError, match="call reset"):
        agent.act(np.ones(15), np.zeros(14))
    with pytest.raises(InputError, match="in a wall"):
        agent.reset(world, (2, 6))
    with pytest.raises(InputError, match="a World or the path of a map file, not 'rooms'"):
        agent.reset("rooms", (2, 2))
    with pytest.raises(InputError, match="the goal must be finite numbers"):
        agent.reset(world, "ab")
    with pytest.raises(InputError, match="name one with world="):
        agent.route((2, 2), (2, 10))
    agent.reset(world, (2, 2))
    with pytest.raises(InputError, match="15 values"):
        agent.act(np.ones(13), np.zeros(14))
    with pytest.raises(InputError, match="not finite"):
        agent.act(np.full(15, np.nan), np.zeros(14))


def test_a_route_goes_round_the_wall_for_any_robot(taught):
    world = World.from_grid(WALLS, cell=4.0)
    for robot, room in [("ant", 0.75), ("wheeled", 0.22)]:
        route = Agent.load(taught, robot=robot).route((2, 2), (2, 10), world=world)
        assert route[[0, -1]].tolist() == [[2, 2], [2, 10]]
        assert min(map(world.clearance_at, route.tolist())) > room


def test_a_route_is_on_the_runs_own_map_and_a_closed_door_is_named(data, tmp_path):
    narrow = data / "faults" / "narrow_only.yaml"
    Run.write(tmp_path / "run", world=str(narrow)).close()
    ends = Worlds(str(narrow)).fixed.to_map([(3, 3), (15, 3)])
    with pytest.raises(InputError, match="unreachable"):
        Agent.load(tmp_path / "run").route(*ends)
    route = Agent.load(tmp_path / "run", robot="wheeled").route(*ends)
    assert route[-1] == pytest.approx(ends[1])


def test_needs_neither_ros_nor_torch(taught):
    program = f"import ahirl, sys; ahirl.Agent.load({str(taught)!r}); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"rclpy", "torch"} & set(modules)


def test_the_ogbench_example(taught):
    pytest.importorskip("ogbench", reason="ogbench is not installed")
    example = Path(__file__).parents[2] / "examples" / "ogbench_antmaze.py"
    output = subprocess.check_output(
        [sys.executable, example, taught, "--episodes", "1"], text=True
    )
    assert output.count("-v0: 100.0%") == 3
