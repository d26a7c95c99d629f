"""Each robot in buildings at their true size, with no clicks."""

import numpy as np
import pytest

from ahirl.evaluation import Evaluation
from ahirl.walking import walk
from ahirl_core.errors import InputError
from ahirl_core.robots import ANT, wheeled
from ahirl_core.tasks import Outcome, Task
from ahirl_core.world import World
from ahirl_core.worlds import Worlds
from ahirl_high_level.briefing import Briefing
from ahirl_high_level.checkpoints import Checkpoints
from ahirl_high_level.driving import Driving
from ahirl_high_level.learner import Learner
from ahirl_high_level.pilot import Pilot
from ahirl_high_level.planner.policy import Planner
from ahirl_high_level.settings import Settings
from ahirl_high_level.store import Store
from ahirl_low_level.controller import Controller

MAPS = {
    "willow": "willow-2010-02-18-0.10",
    "intel": "intel",
    "hospital": "hospital",
    "stata": "basement_fixed.map",
    "depot": "depot",
    "warehouse": "warehouse",
}


def walked(world, robot, starts, goal):
    tasks = [Task.between(world, start, goal, robot) for start in starts]
    plan = Planner(0).briefed(Briefing(robot=robot, walls_known=True)).plan(world, goal)
    return walk(tasks, [Pilot(plan) for _ in tasks], Controller.load(robot=robot))


def two_rooms(door, cell=0.05, offset=0):
    """8 x 4 m, halved by a wall of 0.2 m with a door in it."""
    walls = np.zeros((round(4 / cell), round(8 / cell)))
    walls[:, round(4 / cell) : round(4.2 / cell)] = 1
    first = round(1.5 / cell) + offset
    walls[first : first + round(door / cell)] = 0
    return World.from_grid(walls, cell, (-3, 2, 0.4))


@pytest.mark.parametrize("name", MAPS)
def test_the_wheeled_robot_gets_about_and_touches_no_wall(data, name):
    worlds = Worlds(str(data / "maps" / name / f"{MAPS[name]}.yaml"), robot=wheeled())
    episodes = 16 if name in ("willow", "intel") else 3  # those two have the tight places
    assert Evaluation(worlds=worlds, episodes=episodes).score(Planner(0))["success"] == 1
    assert worlds.coverage() >= (0.8 if name == "willow" else 0.9)


@pytest.mark.parametrize(("cell", "offset"), [(0.05, 0), (0.05, 2), (0.05, 3), (0.1, 1)])
def test_the_wheeled_robot_passes_a_door_of_80_cm_and_is_refused_one_of_40(cell, offset):
    wide, narrow = (two_rooms(door, cell, offset) for door in (0.8, 0.4))
    starts = [(*wide.to_map(place), yaw) for place in [(3.3, 0.7), (1, 3)] for yaw in (0, 3)]
    goal = tuple(wide.to_map((4.9, 3.3)))
    assert {each.outcome for each in walked(wide, wheeled(), starts, goal)} == {Outcome.SUCCESS}
    for world, robot in [(narrow, wheeled()), (wide, wheeled(0.4))]:
        with pytest.raises(InputError, match="unreachable"):
            Task.between(world, starts[0], goal, robot)


@pytest.mark.parametrize("first", [81, 82, 84])
def test_the_ant_passes_a_gap_of_220_cm_wherever_the_pixels_fall_and_is_refused_170(first):
    def passage(pixels):
        walls = np.zeros((200, 240))
        walls[:first, 120:140] = walls[first + pixels :, 120:140] = 1
        return World.from_grid(walls, 0.05)

    starts = [(3, y, yaw) for y in (3, 7) for yaw in (0, 2)]
    assert {each.outcome for each in walked(passage(44), ANT, starts, (10, 5))} == {Outcome.SUCCESS}
    with pytest.raises(InputError, match="unreachable"):
        Task.between(passage(34), starts[0], (10, 5))


def test_a_building_of_150_m_at_5_cm_is_within_the_limits():
    walls = np.zeros((3000, 3000), bool)
    walls[1500, 20:] = True
    (each,) = walked(World.from_grid(walls, 0.05), wheeled(), [(4, 72, 0)], (4, 78))
    assert each.outcome is Outcome.SUCCESS
    assert each.path[:, 0].min() < 1


@pytest.mark.parametrize(
    ("file", "scale", "episodes"),
    [
        ("faults/narrow_and_wide", 1, 20),
        ("faults/crack_and_wide", 1, 12),
        ("maps/hospital/hospital", 4, 3),
    ],
)
def test_the_ant_is_sent_through_no_gap_that_it_cannot_pass(data, file, scale, episodes):
    worlds = Worlds(str(data / f"{file}.yaml"), scale=scale)
    assert Evaluation(worlds=worlds, episodes=episodes).score(Planner(0))["success"] == 1


@pytest.mark.parametrize(("robot", "gap"), [(ANT, 0.6), (wheeled(), 0.3)], ids=["ant", "wheeled"])
def test_a_robot_that_has_come_up_to_a_wall_takes_a_goal_and_gets_there(robot, gap):
    hall, goal = World.from_grid(np.zeros((160, 160)), 0.05), (6, 6)
    pilot = Pilot(Planner(0).briefed(Briefing(robot=robot, walls_known=True)).plan(hall, goal))

    class Detour:
        attempts, turned = 0, False

        def subgoal(self, step, qpos, qvel):
            if not self.turned and qpos[1] < gap:
                self.turned = Task.between(hall, (*qpos[:2], 0), goal, robot)
            return pilot.subgoal(step, qpos, qvel) if self.turned else (2, robot.touch + 0.03)

    task = Task.between(hall, (2, 2, 0), goal, robot)
    (each,) = walk([task], [Detour()], Controller.load(robot=robot))
    assert each.outcome is Outcome.SUCCESS
    assert each.path[:, 1].min() < gap


def test_drive_refuses_a_goal_behind_a_door_that_is_too_narrow(data):
    settings = Settings.of(world=str(data / "faults" / "narrow_only.yaml"))
    worlds, learner = settings.worlds(), Learner(Store(), Checkpoints(settings))
    learner.policy.result()
    driving = Driving(learner, worlds, settings.briefing(worlds), seed=0)
    driving.next()
    start, near, behind = map(tuple, worlds.fixed.to_map([(3, 3), (6, 9), (15, 3)]).tolist())
    driving.set_start((*start, 0))
    with pytest.raises(InputError, match="unreachable"):
        driving.set_goal(behind)
    driving.set_goal(near)
    assert driving.task.goal == near
