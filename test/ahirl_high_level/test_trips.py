"""What the planner learns from recorded trips."""

from dataclasses import replace

import numpy as np
import pytest

from ahirl.trips.importing import trip_label
from ahirl_core import polylines
from ahirl_core.roadmap import Roadmap
from ahirl_core.robots import wheeled
from ahirl_core.world import World
from ahirl_high_level.briefing import Briefing
from ahirl_high_level.labels import Kind
from ahirl_high_level.planner import traffic
from ahirl_high_level.planner.policy import Planner

TOLD = Briefing(robot=wheeled(), walls_known=True, permanent=True)
HALL = World.from_grid(np.zeros((10, 16)))
WEST, EAST = (2.0, 3.0), (14.0, 3.0)
STRAIGHT, ROUND = [WEST, EAST], [WEST, (5, 7), (11, 7), EAST]
SWERVE = [WEST, (6, 3), (7, 4.5), (9, 4.5), (10, 3), EAST]


def trips(*routes, world=HALL):
    """The routes, each a little to one side."""
    shifts = np.random.default_rng(0).normal(0, 0.1, (len(routes), 2))
    lines = [polylines.resample(np.add(*each), 0.25) for each in zip(routes, shifts, strict=True)]
    return [trip_label(line, world, TOLD) for line in lines]


def learned(labels, policy=None, known=0):
    policy = policy or Planner(0).briefed(TOLD)
    for count in range(known, len(labels)):
        policy = policy.learn(labels[: count + 1])
    return policy


def off(policy, wanted, world=HALL):
    """How far the planned route strays from the wanted one."""
    route = policy.cost_map(world).route(wanted[0], wanted[-1])
    return polylines.distances(route, np.array(wanted, float)).max()


@pytest.fixture(scope="module")
def detours():
    return (labels := trips(*[ROUND] * 4)), learned(labels)


def test_a_repeated_detour_becomes_a_rule(detours):
    assert off(learned([]), ROUND) > 3
    assert off(detours[1], ROUND) < 0.7


@pytest.mark.parametrize("place", [0, 4])
def test_one_short_cut_opens_no_ground_that_the_others_go_round(place):
    routes = [ROUND] * 4
    routes.insert(place, STRAIGHT)
    assert off(learned(trips(*routes)), ROUND) < 0.7


@pytest.mark.parametrize("place", [0, 3])
@pytest.mark.parametrize("swerve", [SWERVE, ROUND])
def test_one_swerve_becomes_no_rule(place, swerve):
    routes = [STRAIGHT] * 3
    routes.insert(place, swerve)
    assert off(learned(trips(*routes)), STRAIGHT) < 0.5


def test_a_roundabout_on_open_ground_is_taken_the_way_that_people_take_it():
    plaza, arc = World.from_grid(np.zeros((36, 36))), np.linspace(0, np.pi, 30)
    north, south = (
        [(18 + side * 7 * np.cos(a), 18 + side * 7 * np.sin(a)) for a in arc] for side in (1, -1)
    )
    policy = learned(trips(north, south, north, south, world=plaza))
    assert off(policy, north, plaza) < 2.5
    assert off(policy, south, plaza) < 2.5


def test_questions_go_to_ground_that_nobody_drove(detours):
    starts, goals = np.array([WEST, (14, 1)]), np.array([EAST, (2, 1)])
    driven, new = detours[1].disagreement(HALL, starts, goals)
    assert new > driven


def test_forgetting_an_area_forgets_its_traffic(detours):
    labels, policy = detours
    outline = np.array([(0, 0), (16, 0), (16, 10), (0, 10.0)])
    labels = [*labels, replace(labels[0], kind=Kind.FORGET, route=outline)]
    assert off(learned(labels, policy, len(labels) - 1), STRAIGHT) < 0.5


def test_traffic_has_a_direction_and_stays_on_its_side_of_a_wall():
    walls = np.zeros((40, 64), bool)
    walls[16] = True
    roadmap = Roadmap.of(World.from_grid(walls, 0.25), TOLD.wall_distance)
    line = np.array(STRAIGHT)
    log_cost = traffic.log_cost(roadmap, traffic.added(np.zeros(0), 0, line, line, doubt=1))
    east, west = log_cost[roadmap.nodes((8.0, 3.0)), [0, 8]]
    assert east < -0.8 < west
    assert not log_cost[roadmap.points[:, 1] > 4.25].any()


def test_a_click_overrules_the_trips_against_it(detours):
    labels, policy = detours
    shown = policy.cost_map(HALL).route(WEST, EAST)
    labels = [*labels, replace(labels[0], kind=Kind.ASKED, route=shown, point=(8.0, 3.0))]
    assert off(learned(labels, policy, len(labels) - 1), STRAIGHT) < 1
