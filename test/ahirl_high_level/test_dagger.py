import math
from itertools import count

import numpy as np
import pytest
from support.lessons import essence, stored_labels, teach_offline

from ahirl import Teacher, World
from ahirl.evaluation import Evaluation
from ahirl_core.errors import InputError
from ahirl_core.tasks import Task
from ahirl_high_level import subgoal_dagger
from ahirl_high_level.actions import Ask, Click, Steer, Steering, Wait
from ahirl_high_level.checkpoints import dump_policy
from ahirl_high_level.labels import Kind
from ahirl_high_level.subgoal_dagger import beta

ids = map(str, count())


def until(teacher, kind):
    while not isinstance(action := teacher.dagger.next(), kind):
        teacher.perform(action)
    return action


def click(dagger, point=None, kind=Kind.ASKED, step=None):
    point = point or dagger.moments[-1].position
    step = dagger.step if step is None else step
    return dagger.click(
        Click(id=next(ids), episode=dagger.episode, step=step, point=point, kind=kind)
    )


def test_beta_follows_the_papers_schedule():
    assert [beta(n) for n in (0, 9, 10, 14, 15)] == pytest.approx(
        [1, 1, 1 / 1.05, 1 / 1.05, 1.05**-2]
    )


@pytest.mark.parametrize("point", [(0.2, 0.2), (-5.0, 3.0), (math.nan, 3.0)])
def test_a_click_off_the_floor_stores_nothing_and_the_request_stays(point):
    teacher = Teacher()
    until(teacher, Ask)
    with pytest.raises(InputError, match=r"in a wall|off the map|not finite"):
        click(teacher.dagger, point)
    assert teacher.learner.store.labels() == []
    assert teacher.dagger.next().attempt == 1


def test_a_second_answer_is_refused_and_a_correction_keeps_its_own_state():
    teacher = Teacher()
    dagger, request = teacher.dagger, until(teacher, Ask)
    assert dagger.next() is dagger.next()
    click(dagger, near := (request.position[0] + 0.95, request.position[1]))
    assert (dagger.next().subgoal, dagger.next().by) == (near, Steering.OPERATOR)
    with pytest.raises(InputError, match="too late"):
        click(dagger, request.proposal)
    for _ in range(3):  # too few to get there, and be asked again
        teacher.perform(until(teacher, Steer))
    label = click(dagger, kind=Kind.CORRECTION, step=2)
    assert (label.kind, label.position) == (Kind.CORRECTION, dagger.moments[2].position)
    with pytest.raises(InputError, match="too late"):
        click(dagger, kind=Kind.CORRECTION, step=1)


def test_a_second_click_while_paused_is_taken():
    teacher = Teacher()
    x, y = teacher.request().position
    teacher.click((x + 0.7, y))
    click(teacher.dagger, (x, y + 0.7), Kind.CORRECTION)
    assert (teacher.learner.answers, teacher.dagger.next().subgoal) == (2, (x, y + 0.7))


@pytest.mark.parametrize(
    "flags",
    [{"walls": "learned"}, {"policy": "mlp"}, {"robot": "wheeled"}],
    ids=["untaught", "no map", "wheeled"],
)
def test_the_robot_gets_to_a_click_behind_a_wall_by_going_round_it(flags):
    walls = np.pad(np.zeros((9, 9)), 1, constant_values=1)
    walls[:7, 5] = 1
    teacher = Teacher(world=World.from_grid(walls, cell=1.0), ask="always", **flags)
    dagger, behind = teacher.dagger, (8.0, 4.0)
    teacher.request()
    dagger._set_up(Task.between(dagger.task.world, (3.0, 4.0, 0.0), (2.0, 2.0), dagger.task.robot))
    episode = teacher.request().episode
    teacher.click(behind)
    request = teacher.request()
    assert request.episode == episode and math.dist(request.position, behind) <= 0.5


@pytest.mark.parametrize("policy", ["planner", "mlp", "lidar"])
def test_no_proposal_lies_in_a_wall(policy):
    teacher, moved = Teacher(policy=policy, start="random"), 0
    for _ in range(6):
        request = teacher.request()
        assert not request.world.is_wall(request.proposal)
        moved += request.proposal != teacher.dagger._proposal
        teacher.skip()
    assert moved or policy != "planner"  # which has yet to learn that walls are in the way


def test_a_start_on_the_goal_is_refused_and_keeps_the_set_up():
    teacher = Teacher()
    request = teacher.request()
    with pytest.raises(InputError, match="m apart"):
        teacher.dagger.set_start((*request.goal, 0.0))
    with pytest.raises(InputError, match="m apart"):
        teacher.dagger.set_goal(request.position)
    assert teacher.request() is request


@pytest.mark.parametrize(
    "flags",
    [
        {"policy": "mlp", "seed": "7"},  # which doubts early in its first episode
        {"ask": "always", "operator": "waypoint", "walls": "known"},
        {"ask": "always", "policy": "lidar"},
        {"ask": "always", "start": "random", "schedule": "paper"},
        {"ask": "always", "robot": "wheeled"},
    ],
    ids=lambda flags: "-".join(flags.values()),
)
def test_several_sittings_give_the_labels_of_one(flags, tmp_path):
    once = essence(teach_offline(tmp_path / "once", labels=6, **flags))
    for labels in (1, 1, 4, 6):
        teach_offline(tmp_path / "often", labels=labels, **flags)
    assert essence(tmp_path / "often") == once
    assert len({episode for episode, *_ in once}) < 6  # so an episode was cut short


def test_a_sitting_that_ends_on_an_overruled_answer_goes_on_by_the_proposal(tmp_path, monkeypatch):
    monkeypatch.setattr(subgoal_dagger, "beta", lambda _: 0.0)
    once = essence(teach_offline(tmp_path / "once", labels=4, ask="always"))
    for labels in (2, 4):
        teach_offline(tmp_path / "twice", labels=labels, ask="always")
    assert essence(tmp_path / "twice") == once


def test_undo_takes_back_the_label_and_its_effect_and_redo_restores_them():
    teacher = Teacher()
    before = dump_policy(teacher.teach(labels=3))
    assert (after := dump_policy(teacher.teach(labels=4))) != before
    teacher.dagger.undo()
    assert dump_policy(teacher.learner.policy.result()) == before
    assert len(teacher.learner.store.labels()) == 3
    assert isinstance(until(teacher, Ask | Steer), Ask)
    teacher.redo()
    assert dump_policy(teacher.policy) == after and len(teacher.learner.store.labels()) == 4
    assert until(teacher, Ask | Steer).by is Steering.OPERATOR


def test_unsure_asks_in_every_episode_but_little_and_then_says_it_is_done():
    teacher = Teacher(episodes=35)
    teacher.teach(labels=2)
    assert not teacher.dagger.settled
    teacher.teach()
    assert {label.episode for label in teacher.learner.labels} == set(range(35))
    assert len(teacher.learner.labels) < 50
    assert teacher.dagger.settled


def test_one_seed_gives_every_method_the_same_mazes_and_goals():
    def dealt(**settings):
        teacher = Teacher(episodes=3, seed=4, **settings)
        teacher.teach()
        return {(each.episode, each.world.id, each.goal) for each in teacher.learner.labels}

    assert dealt() == dealt(ask="always", start="random", participant="another")


def test_always_hands_some_answers_to_the_policy_as_beta_falls():
    teacher = Teacher(ask="always", start="random")
    teacher.dagger._deals, by = [0] * 76, []
    for _ in range(40):
        teacher.perform(until(teacher, Ask))
        if not isinstance(action := teacher.dagger.next(), Ask | Wait):
            by.append(action.by is Steering.OPERATOR)
    assert np.mean(by) == pytest.approx(0.5, abs=0.25)


def test_the_papers_mlp_learns_one_maze(controller):
    teacher = Teacher(world="paper-fixed", policy="mlp", ask="always", start="random")
    evaluation = Evaluation(worlds=teacher.worlds, controller=controller, episodes=30)
    untaught = evaluation.score(teacher.teach(labels=0))["success"]
    assert evaluation.score(teacher.teach(labels=250))["success"] > untaught + 0.2


def test_the_papers_schedule_refits_in_rounds_and_resumes_the_same(tmp_path):
    given = {"schedule": "paper", "policy": "mlp", "ask": "always", "start": "random"}
    teacher = Teacher(**given)
    updates = [teacher.teach(episodes=n).state["updates"].item() for n in (1, 9, 10, 14, 15)]
    assert 0 == updates[0] == updates[1] < updates[2] == updates[3] < updates[4]

    for episodes in (12, 15):
        teach_offline(tmp_path, labels=None, episodes=episodes, **given)
    assert [each.point for each in stored_labels(tmp_path)] == [
        each.point for each in teacher.learner.labels
    ]
