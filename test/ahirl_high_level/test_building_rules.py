"""What the planner learns about one building, from a scripted operator's answers to routes."""

import math
from dataclasses import replace

import numpy as np
import pytest

from ahirl import Teacher
from ahirl.route_evaluation import RouteEvaluation
from ahirl_core import sites
from ahirl_core.map_server import FREE, OCCUPIED, OccupancyMap
from ahirl_core.robots import wheeled
from ahirl_core.rules import SiteRules
from ahirl_core.world import World
from ahirl_core.worlds import Worlds
from ahirl_high_level.checkpoints import Checkpoints, dump_policy, load_policy
from ahirl_high_level.labels import Kind
from ahirl_high_level.planner import learning
from ahirl_high_level.planner.cost_map import Weights
from ahirl_high_level.planner.fitting import Problem
from ahirl_high_level.planner.policy import Planner
from ahirl_operator.hidden_cost import HiddenCost
from ahirl_operator.scripted import ScriptedOperator

CELL, ROBOT = 0.1, wheeled()
WEST, EAST = (1.5, 2.0), (16.5, 2.0)


def grid(*boxes, size=(18, 12)):
    cells = np.zeros((round(size[1] / CELL), round(size[0] / CELL)), bool)
    for left, bottom, right, top in np.round(np.divide(boxes, CELL)).astype(int):
        cells[bottom:top, left:right] = True
    return cells


def avoiding(box):
    return SiteRules(OccupancyMap(np.where(grid(box), OCCUPIED, FREE), CELL, (0.0, 0.0, 0.0)))


# Three aisles run from west to east, between two racks.
RACKS = grid((4, 3.5, 14, 4), (4, 7.5, 14, 8))
STORE = World.from_grid(RACKS, CELL)
SOUTH_AISLE, MIDDLE_AISLE = avoiding((7, 0, 11, 3.5)), avoiding((7, 4, 11, 7.5))


def teach(rules, labels, world=STORE, name="scripted", earlier=None):
    operator = ScriptedOperator(name, 0, robot=ROBOT, rules=rules, on_map=True)
    learner = earlier.learner.branch() if earlier else None
    flags = {"world": world, "robot": "wheeled", "ask": "route", "pool": 30}
    teacher = Teacher(operator=operator, learner=learner, **flags)
    teacher.teach(labels=teacher.learner.answers + labels)
    return teacher


def breaks(policy, rules, start=WEST, goal=EAST, world=STORE):
    route = policy.cost_map(world).route(start, goal)
    return not HiddenCost(ROBOT, {}, rules).score(world, route).clean


def score(policy, rules, world=STORE):
    return RouteEvaluation.of(Worlds(world, robot=ROBOT), rules, pairs=30).score(policy)


@pytest.fixture(scope="module")
def shunned():
    return teach(SOUTH_AISLE, 20)


def test_an_area_is_avoided_both_ways(shunned):
    assert breaks(Planner(0).briefed(shunned.policy.briefing), SOUTH_AISLE)
    assert not breaks(shunned.policy, SOUTH_AISLE)
    assert not breaks(shunned.policy, SOUTH_AISLE, EAST, WEST)


def test_nothing_leaks_through_a_wall():
    halves = World.from_grid(grid((0, 7.9, 18, 8.1)), CELL)
    teacher = teach(avoiding((7, 3, 11, 7.9)), 10, halves)
    south = [label for label in teacher.learner.labels if label.goal[1] < 8]
    policy = Checkpoints(teacher.settings).fit(south).briefed(teacher.policy.briefing)
    costs = policy.cost_map(halves)
    beyond = costs.roadmap.open & (costs.roadmap.points[:, 1] > 8)
    assert np.ptp(costs.preference[~beyond]) > 0.5
    assert costs.preference[beyond] == pytest.approx(1)


@pytest.mark.parametrize("degrees", [0, 30])
def test_a_one_way_aisle_stays_open_the_other_way(degrees):
    ends = [(2, 2), (16, 2), (16, 5.75), (2, 5.75)]
    lanes = [(ends[n], ends[(n + 1) % 4]) for n in range(4)]
    lanes += [each[::-1] for each in lanes[1:]]
    narrow = World.from_grid(RACKS | grid((4, 0, 14, 1), (4, 3, 14, 4)), CELL)
    world, rules = sites.turned(narrow, SiteRules(lanes=np.array(lanes)), math.radians(degrees))
    west, east = map(tuple, rules.lanes[0].tolist())
    policy = teach(rules, 25, world).policy
    assert not breaks(policy, rules, east, west, world)
    there = policy.cost_map(world).route(west, east)
    assert np.hypot(*np.diff(there, axis=0).T).sum() < 16


@pytest.mark.parametrize("side", ["right", "left"])
def test_a_side_to_keep_carries_over_to_another_building(side):
    policy = teach(rules := SiteRules(keep=side), 15).policy
    other = World.from_grid(grid((3, 3, 6, 13), (9, 3, 12, 13), size=(15, 16)), CELL)
    assert policy.side_preference()[0] == side
    assert score(policy, rules, other)["kept_side"] > 0.85


def test_an_area_that_has_moved_is_avoided_and_its_old_place_is_used(shunned):
    policy = teach(MIDDLE_AISLE, 25, earlier=shunned).policy
    assert not breaks(policy, MIDDLE_AISLE, (1.5, 5.75), (16.5, 5.75))
    assert breaks(policy, SOUTH_AISLE)


@pytest.mark.parametrize(
    "world",
    [
        World.from_grid(RACKS | grid((9, 10, 9.1, 10.1)), CELL),
        World.from_grid(RACKS[:, 5:], CELL, (0.5, 0.0)),
        World.from_grid(np.pad(RACKS, ((0, 13), (0, 0))), CELL),
        World.from_grid(RACKS.repeat(2, axis=0).repeat(2, axis=1), CELL / 2),
    ],
    ids=["one pixel", "cropped", "extended", "finer"],
)
def test_rules_survive_a_changed_map(shunned, world):
    assert not breaks(shunned.policy, SOUTH_AISLE, world=world)
    assert shunned.policy.recognition(world).known
    assert "has changed" in shunned.policy.recognition(world).text


def test_rules_stay_in_their_building(shunned):
    other = World.from_grid(grid((8, 5, 8.5, 11), (12, 5, 12.5, 11)), CELL)
    assert shunned.policy.cost_map(other).preference == pytest.approx(1)
    assert "not a building that was taught" in shunned.policy.recognition(other).text


def test_a_forgotten_area_is_used_again(shunned):
    labels, outline = shunned.learner.labels, np.array([(0, 0), (18, 0), (18, 8), (0, 8.0)])
    policy = shunned.policy.learn([*labels, replace(labels[-1], kind=Kind.FORGET, route=outline)])
    assert breaks(policy, SOUTH_AISLE)


def test_a_stored_policy_goes_on_exactly_and_its_work_is_bounded(shunned, monkeypatch):
    monkeypatch.setattr(learning, "ROUTE_WINDOW", 3)
    monkeypatch.setattr(learning, "BLOCK", 2)
    labels, kept, stored = shunned.learner.labels[:8], Planner(0), Planner(0)
    for count in range(1, len(labels) + 1):
        kept = kept.learn(labels[:count])
        stored = load_policy("planner", 0, dump_policy(stored.learn(labels[:count])))
        assert len(kept.memory.evidence) <= 5
    assert dump_policy(kept) == dump_policy(stored)


def test_the_gradient_matches_finite_differences(shunned):
    costs, rng = shunned.policy.cost_map(STORE), np.random.default_rng(0)
    zero = Weights(kinds=0 * costs.weights.kinds, places=0 * costs.weights.places)
    problem = Problem(shunned.policy.memory.evidence, costs.terrain, zero)
    at = 0.2 * rng.standard_normal(len(problem.flat(zero)))
    for step in 0.003 * rng.standard_normal((3, len(at))):
        change = (problem.loss(at + step)[0] - problem.loss(at - step)[0]) / 2
        assert problem.loss(at)[1] @ step == pytest.approx(change, rel=0.03, abs=2e-3)


def test_stray_answers_do_little_harm():
    assert score(teach(SOUTH_AISLE, 30, name="sloppy").policy, SOUTH_AISLE)["clean"] >= 0.9


def test_it_says_that_clicks_have_stopped_helping_only_while_they_have():
    teacher = teach(SiteRules(), 30)
    assert teacher.policy.settled
    assert not teach(SOUTH_AISLE, 20, earlier=teacher).policy.settled
    for _ in range(40):  # until a task meets the new rule
        teacher = teach(SOUTH_AISLE, 1, earlier=teacher)
        if teacher.learner.labels[-1].kind is Kind.ASKED:
            break
    assert not teacher.policy.settled


def test_accepting_routes_where_there_are_no_rules_changes_little():
    assert score(teach(SiteRules(), 15).policy, SiteRules())["excess_cost"] < 0.06
