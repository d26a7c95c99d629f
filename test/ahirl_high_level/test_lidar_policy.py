from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support.clicks import click_at
from support.lessons import stored_labels, teach_offline

from ahirl import Agent, InputError, World
from ahirl.evaluation import Evaluation
from ahirl.studies.aggrevate import Aggrevate
from ahirl_active import scores
from ahirl_core.robots import ANT, wheeled
from ahirl_core.worlds import Worlds
from ahirl_high_level.briefing import Briefing
from ahirl_high_level.networks.lidar import LidarPolicy
from ahirl_high_level.policies import POLICIES
from ahirl_high_level.senses import TRAIL_POINTS, Senses
from ahirl_sim import lidar
from ahirl_sim.episodes import Episodes

ROOMS = Worlds("rooms")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return teach_offline(tmp_path_factory.mktemp("runs") / "lidar", labels=30, policy="lidar")


@pytest.fixture(scope="module")
def policy(run):
    return Agent.load(run).policy


def fitted(kind, labels):
    policy = kind(0)
    for count in range(1, len(labels) + 1):
        policy = policy.learn(labels[:count])
    return policy


def success(policy, episodes=20):
    return Evaluation(worlds=ROOMS, episodes=episodes, split="validation").score(policy)["success"]


def test_it_crosses_mazes_after_good_clicks_and_not_after_random_ones(policy, tmp_path):
    random = teach_offline(tmp_path / "run", labels=10, policy="lidar", operator="random")
    assert success(policy) >= 0.9
    assert success(Agent.load(random).policy, episodes=6) <= 0.5


def test_aggrevate_learns_from_the_cost_to_go_and_not_from_the_click(run):
    misleading = [replace(each, point=each.position) for each in stored_labels(run)[:20]]
    assert success(fitted(Aggrevate, misleading), episodes=10) >= 0.8


def test_it_reads_no_map(run):
    """Given the true scans and an empty map it acts the same. Without the scans it does not."""
    task, empty = ROOMS.task(0, 0, "validation"), World.from_grid(np.zeros((17, 17)))
    informed, scanning, blind = agents = [Agent.load(run) for _ in range(3)]
    for agent, world in zip(agents, (task.world, empty, empty), strict=True):
        agent.reset(world, task.goal)
    episodes, misled = Episodes(ANT), False
    episodes.begin(0, task)
    for _ in range(60):
        state = episodes.qpos[0], episodes.qvel[0]
        action = informed.act(*state)
        assert action.tolist() == scanning.act(*state, lidar.scan(task.world, state[0])).tolist()
        misled |= action.tolist() != blind.act(*state).tolist()
        episodes.step(action[None])
    assert misled


def test_it_learns_from_its_labels_scans_and_from_no_map(run):
    labels, empty = stored_labels(run)[:5], World.from_grid(np.zeros((17, 17)))
    true = fitted(LidarPolicy, labels)
    without_maps = fitted(LidarPolicy, [replace(each, world=empty) for each in labels])
    assert all((true.state[name] == each).all() for name, each in without_maps.state.items())


@pytest.mark.parametrize("scan", [[1.0] * 359, [np.nan] * 360, [-1.0] * 360, "far", [[1, 2], [3]]])
def test_a_bad_scan_is_refused(run, scan):
    agent = Agent.load(run)
    agent.reset(World.from_grid(np.zeros((9, 9))), (7, 7))
    with pytest.raises(InputError, match="scan"):
        agent.act(ANT.standing((2, 2, 0)), np.zeros(ANT.nv), scan)


@pytest.mark.parametrize("distance", [0.0, np.inf])
def test_a_scan_of_nothing_or_of_all_wall_gives_a_subgoal(policy, distance):
    plan = policy.plan(World.from_grid(np.zeros((9, 9))), (7, 7))
    sensing = plan.sensing(Senses(scan=np.full(lidar.BEAMS, distance, np.float32)))
    assert np.isfinite(sensing.subgoal(ANT.standing((2, 2, 0)), np.zeros(ANT.nv))).all()


@given(number=st.integers(0, 10_000), angle=st.floats(-3, 3))
def test_a_turned_and_mirrored_world_gets_the_same_subgoal(policy, number, angle):
    task = ROOMS.task(1, number, "validation")
    other = World.from_grid(task.world.walls[::-1], task.world.cell, (3, -2, angle))

    def moved(point):
        return tuple(other.to_map((point[0], 17 - point[1])))

    still, pose = np.zeros(ANT.nv), (*moved(task.start), angle - task.start[2])
    here = policy.plan(task.world, task.goal).subgoal(ANT.standing(task.start), still)
    there = policy.plan(other, moved(task.goal)).subgoal(ANT.standing(pose), still)
    assert there == pytest.approx(moved(here), abs=0.01)


def test_it_takes_the_way_that_it_has_not_been(policy):
    """A wall hides the goal, and the ways round its two ends are alike."""
    walls = np.zeros((13, 13))
    walls[4:9, 6] = 1
    plan, qpos = policy.plan(World.from_grid(walls), (10, 6.5)), ANT.standing((4, 6.5, 0))
    for side in (-1, 1):
        been = np.column_stack([np.linspace(8, 5, 8), np.full(8, 6.5 + 3.5 * side)])
        trail = np.vstack([been, been, np.linspace((0.5, 6.5), (4, 6.5), 10)])
        assert side * (plan.sensing(Senses(trail)).subgoal(qpos, np.zeros(ANT.nv))[1] - 6.5) < -1


def test_the_trail_is_bounded():
    senses = Senses()
    for step in range(2 * TRAIL_POINTS):
        senses = senses.at((step, 0)).at((step + 0.1, 0))
    assert senses.trail[:, 0].tolist() == list(range(TRAIL_POINTS, 2 * TRAIL_POINTS))


@pytest.mark.parametrize("score", [scores.noise, scores.ensemble])
def test_both_of_the_papers_selectors_tell_starts_apart(policy, score):
    scenario, rng = ROOMS.scenario(0, 0, "validation"), np.random.default_rng(0)
    plan = policy.plan(scenario.world, scenario.goal)
    spreads = score(plan, *ANT.at_rest(scenario.starts(rng, 20)), rng)
    assert spreads.max() > 3 * spreads.min() > 0


@pytest.mark.parametrize("name", ["mlp", "lidar"])
def test_a_network_takes_the_wheeled_robot_and_leaves_whole_routes_and_torch_alone(name):
    world, told = World.from_grid(np.zeros((9, 9))), Briefing(robot=wheeled())
    click = click_at(world, (4, 4), (8, 4), (5.5, 6), told)
    route = replace(click, point=(4, 1), route=np.array([[4.0, 4], [8, 4]]))
    threads = torch.get_num_threads()
    plan = fitted(POLICIES[name], [click, route] * 4).briefed(told).plan(world, click.goal)
    x, y = plan.subgoal(click.qpos, click.qvel)
    assert (x, abs(y - 4)) == pytest.approx((5.5, 2), abs=0.5)  # the room is the same mirrored
    assert torch.get_num_threads() == threads
