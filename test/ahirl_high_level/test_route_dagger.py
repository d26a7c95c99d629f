import math

import numpy as np
import pytest
from support.lessons import essence, stored_labels, teach_offline

from ahirl import InputError, Teacher
from ahirl_core import polylines
from ahirl_high_level.actions import Ask, Click, Idle, Steer, Wait
from ahirl_high_level.checkpoints import Checkpoints, dump_policy
from ahirl_high_level.labels import Kind
from ahirl_high_level.learner import Learner
from ahirl_high_level.route_dagger import RouteDagger
from ahirl_high_level.settings import Settings
from ahirl_high_level.store import Store

WEST, EAST, NORTH, SOUTH, CUPBOARD = (2.0, 3.5), (11.0, 3.5), (6.5, 7.0), (6.5, 2.0), (11.5, 10.5)


@pytest.fixture
def teacher(hall):
    """It has been given the task from west to east, whose shorter way is the southern."""
    with Teacher(world=hall, robot="wheeled") as teacher:
        teacher.request()
        teacher.dagger.set_goal((6.5, 8.5))
        teacher.dagger.set_start((*WEST, 0.0))
        teacher.dagger.set_goal(EAST)
        teacher.request()
        yield teacher


def misses(route, point):
    return polylines.distances(np.array([point]), route)[0]


def decided(dagger):
    while isinstance(action := dagger.next(), Wait):
        action.future.result()
    return action


def test_routes_are_the_default_for_the_planner_in_a_building_and_a_run_keeps_its_way(
    hall, tmp_path
):
    asks = [
        Settings(**given).ask
        for given in ({"world": "site"}, {"world": hall}, {}, {"world": hall, "policy": "mlp"})
    ]
    assert asks == ["route", "route", "unsure", "unsure"]
    Teacher(tmp_path, world=hall, ask="unsure").close()
    with Teacher(tmp_path, world=hall) as resumed:
        assert resumed.settings.ask == "unsure"
    with pytest.raises(InputError, match="can't learn from whole routes"):
        Teacher(ask="route", policy="mlp")


def test_a_click_bends_the_route_and_an_accept_ends_the_task_with_nothing_driven(teacher):
    first = teacher.request()
    assert misses(first.route, SOUTH) < 1 and first.route[[0, -1]].tolist() == [[*WEST], [*EAST]]
    assert misses(teacher.dagger.preview(first.episode, first.step, NORTH), NORTH) <= 0.5
    assert teacher.learner.labels == []  # neither trying a task nor a preview is a label
    teacher.click(NORTH)
    second = teacher.request()
    assert misses(second.route, NORTH) <= 0.5 and second.via == (NORTH,)
    teacher.accept()
    assert teacher.dagger.ending == "accepted" and teacher.dagger.recent() == [False]
    click, accept = teacher.learner.labels
    assert (click.kind, click.point, click.position) == (Kind.ASKED, NORTH, WEST)
    assert (accept.kind, accept.point, accept.episode) == (Kind.ACCEPTED, EAST, click.episode)
    assert np.array_equal(click.route, first.route) and np.array_equal(accept.route, second.route)
    assert teacher.request().goal != EAST and teacher.steps == 0


def test_the_route_passes_a_click_however_much_was_taught_against_it(teacher):
    for _ in range(3):
        teacher.click(SOUTH)
        teacher.request()
    teacher.click(corner := (2.0, 10.0))
    assert misses(teacher.request().route, corner) <= 0.5


@pytest.mark.parametrize("point", [(6.5, 4.5), (-3.0, 2.0), (math.nan, 2.0), CUPBOARD])
def test_a_click_that_no_route_can_pass_leaves_the_request_open(teacher, point):
    before = teacher.request()
    with pytest.raises(InputError, match=r"in a wall|off the map|finite|no route"):
        teacher.click(point)
    assert (teacher.request().step, teacher.learner.labels) == (before.step, [])


def test_an_answer_to_a_route_that_has_changed_is_refused(teacher):
    old = teacher.request()
    teacher.click(NORTH)
    for kind in (Kind.ASKED, Kind.ACCEPTED):
        with pytest.raises(InputError, match="the route has changed"):
            teacher.dagger.click(
                Click(id="late", episode=old.episode, step=old.step, point=SOUTH, kind=kind)
            )
        teacher.request()


def test_a_skip_is_a_label_unless_the_route_was_only_tried(teacher):
    teacher.skip()
    assert teacher.learner.labels == []
    dealt = teacher.request()
    teacher.skip()
    (label,) = teacher.learner.labels
    assert (label.kind, label.goal, teacher.learner.answers) == (Kind.SKIPPED, dealt.goal, 1)


def test_swap_shows_the_way_back(teacher):
    teacher.dagger.swap()
    assert (teacher.request().position, teacher.request().goal) == (EAST, WEST)


def test_undo_brings_a_labels_task_back_and_redo_closes_it_again(teacher):
    teacher.click(NORTH)
    accepted = teacher.request()
    teacher.accept()
    after = dump_policy(teacher.policy)
    teacher.request()
    teacher.undo()
    assert teacher.request().via == (NORTH,)
    assert np.array_equal(teacher.request().route, accepted.route)
    teacher.undo()
    assert teacher.request().via == () and misses(teacher.request().route, SOUTH) < 1
    teacher.redo()
    teacher.redo()
    assert dump_policy(teacher.policy) == after and teacher.request().goal != EAST
    teacher.undo()
    teacher.request()
    teacher.click(SOUTH)
    assert "redo" not in teacher.dagger.verbs()


def test_a_watch_drives_the_shown_route_stores_nothing_and_asks_again(teacher):
    dagger = teacher.dagger
    teacher.click(NORTH)
    shown = teacher.request().route
    dagger.watch()
    assert "stop" in dagger.verbs() and not {"click", "accept", "watch"} & dagger.verbs()
    driven = []
    while dagger.running:
        teacher.perform(dagger.next())
        driven.append(dagger.now.position)
    assert dagger.ending == "success"
    assert polylines.distances(np.array(driven), shown).max() < 0.3
    assert teacher.request().via == (NORTH,) and np.array_equal(teacher.request().route, shown)
    dagger.watch()
    teacher.perform(dagger.next())
    assert isinstance(dagger.next(), Steer)
    dagger.skip()
    teacher.request()
    teacher.accept()
    assert len({label.episode for label in teacher.learner.labels}) == 1
    assert teacher.learner.answers == 2


def test_forgetting_is_undone_like_a_label_but_is_no_answer(teacher):
    teacher.click(NORTH)
    teacher.request()
    teacher.accept()
    taught, task = dump_policy(teacher.policy), teacher.request()
    for outline in ([(1, 1), (2, 2), (3, 3)], [(50, 50), (60, 50), (60, 60)], [(1, 1)]):
        with pytest.raises(InputError, match=r"three corners|off the map"):
            teacher.dagger.forget(np.array(outline, float), "wrong")
    teacher.dagger.forget(np.array([(0.0, 0.0), (13, 0), (13, 12), (0, 12)]), "all")
    assert dump_policy(teacher.policy) != taught and teacher.learner.answers == 2
    assert teacher.request().episode == task.episode
    teacher.undo()
    assert dump_policy(teacher.policy) == taught


def test_a_real_robots_route_can_be_corrected_while_it_moves(hall):
    settings = Settings(world=hall, robot="wheeled")
    learner = Learner(Store(), Checkpoints(settings))
    dagger = RouteDagger(settings, settings.worlds(), learner, deal=False, simulated=False)
    assert isinstance(decided(dagger), Idle) and dagger.task.world is not None
    asked = []
    for x in (2.0, 2.4, 2.8):
        dagger.follow((x, 3.5, 0.0), EAST, np.array([(x, 3.5), SOUTH, EAST]))
        asked.append(decided(dagger))
    assert [each.step for each in asked] == [0, 1, 2] and "watch" not in dagger.verbs()
    first = {"episode": asked[0].episode, "step": 0}
    label = dagger.click(Click(id="a", point=NORTH, kind=Kind.ASKED, **first))
    assert (label.kind, label.position, len(label.route)) == (Kind.CORRECTION, WEST, 3)
    assert misses(decided(dagger).route, NORTH) <= 0.5
    for pose in ((*NORTH, 0.0), (10.0, 6.0, 0.0)):
        dagger.follow(pose, EAST)
    request = decided(dagger)  # which no longer turns back for the click
    assert isinstance(request, Ask) and request.via == () and misses(request.route, NORTH) > 2


def test_several_sittings_give_the_labels_of_one(hall, tmp_path):
    flags = {"world": hall, "robot": "wheeled", "operator": "random", "pool": 10}
    once = essence(teach_offline(tmp_path / "once", labels=6, **flags))
    for labels in (1, 2, 3, 6):
        teach_offline(tmp_path / "often", labels=labels, **flags)
    assert essence(tmp_path / "often") == once and len(once) == 6
    assert any(label.kind is Kind.ASKED for label in stored_labels(tmp_path / "once")[:3])
