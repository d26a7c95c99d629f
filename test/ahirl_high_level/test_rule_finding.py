import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.path import Path

from ahirl import Teacher, World
from ahirl_core.roadmap import Roadmap
from ahirl_core.tasks import Task
from ahirl_high_level.learned import Learned, RuleKind
from ahirl_high_level.ros.learned import learned_of, to_learned
from ahirl_high_level.rule_finding import find_rules, learned_by
from ahirl_msgs import msg

WEST, EAST, NORTH, SOUTH = (2.0, 3.5), (11.0, 3.5), (6.5, 7.0), (6.5, 2.0)


def area_of(triangles):
    a, b = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    return np.abs(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]).sum() / 2


@settings(max_examples=8)
@given(yaw=st.floats(-math.pi, math.pi), way=st.floats(-math.pi, math.pi))
def test_each_kind_is_found_where_it_is_and_points_its_way_on_a_map_at_any_angle(yaw, way):
    world = World.from_grid(np.zeros((16, 16)), cell=1.0, origin=(5.0, -3.0, yaw))
    roadmap = Roadmap.of(world, 0.2)
    x, y = world.to_grid(roadmap.points).T
    along, ring = np.cos(roadmap.headings - way), np.hypot(x - 4, y - 4)
    log_cost = 2.0 * ((ring > 1) & (ring < 3))[:, None] + np.zeros(len(along))
    log_cost -= ((abs(x - 12) < 1) & (abs(y - 8) < 5))[:, None] * along
    log_cost -= ((abs(x - 5) < 3) & (abs(y - 12) < 1))[:, None] * along**2
    rules = find_rules(roadmap, np.exp(log_cost), (x > 8) * 1.0, [])
    one_way, avoid, lane = rules
    assert [rule.kind for rule in rules] == [RuleKind.ONE_WAY, RuleKind.AVOID, RuleKind.LANE]
    areas = [area_of(rule.triangles) for rule in rules]
    assert areas == pytest.approx([20, 8 * math.pi, 12], rel=0.05)
    for rule, middle in zip(rules, world.to_map([(12, 8), (4, 4), (5, 12)]), strict=True):
        inside = Path(rule.outline).contains_points([middle, world.to_map((9, 2))])
        assert inside.tolist() == [True, False]
    assert np.cos(one_way.arrows[:, 2] - way).min() > 0.99 and not len(avoid.arrows)
    assert np.abs(np.cos(lane.arrows[:, 2] - way)).min() > 0.95
    assert ("Avoid: 7.4 times" in avoid.text, avoid.sure, one_way.sure) == (True, True, False)

    learned = Learned(rules, "left")
    assert learned.summary == (
        "Learned 1 area to avoid, 1 lane, 1 one-way stretch and to keep left."
    )
    again = learned_of(to_learned(learned, msg.Tick(), 0))
    assert again.summary == learned.summary
    assert again.rules[1].triangles == pytest.approx(avoid.triangles, abs=1e-4)


def taught(hall, *tasks):
    """Have each task's route pass a point, and accept it. Return the rules at a place."""
    with Teacher(world=hall, robot="wheeled", participant="Ann") as teacher:
        world = teacher.request().world
        for start, point, goal in tasks:
            teacher.dagger._set_up(Task.between(world, (*start, 0.0), goal, teacher.worlds.robot))
            if np.hypot(*(teacher.request().route - point).T).min() > 1:
                teacher.click(point)
                teacher.request()
            teacher.accept()
        rules = learned_by(teacher.policy, world, teacher.learner.labels).rules
    return lambda place: [rule for rule in rules if Path(rule.outline).contains_point(place)]


def test_a_few_gestures_show_as_an_area_to_avoid_with_its_labels(hall):
    (rule,) = taught(hall, (WEST, NORTH, EAST), (EAST, NORTH, WEST))(SOUTH)
    assert rule.kind is RuleKind.AVOID and rule.label_texts[-1] == "1: click by python (Ann)"
    assert tuple(rule.label_points[-1]) == NORTH


def test_a_few_gestures_show_as_a_one_way_stretch(hall):
    (rule,) = taught(hall, (EAST, NORTH, WEST), (WEST, SOUTH, EAST))(SOUTH)
    assert rule.kind is RuleKind.ONE_WAY
    # The gestures go round the block, so the stretch may too.
    south = rule.arrows[np.hypot(*(rule.arrows[:, :2] - SOUTH).T) < 2.5]
    assert len(south) and np.cos(south[:, 2]).min() > 0.7


def test_an_untaught_planner_has_no_rules(hall):
    assert taught(hall)(SOUTH) == [] and "No area" in Learned().summary
