import math
from itertools import count

import numpy as np
import pytest
from support.lessons import stored_labels, teach_offline

from ahirl.evaluation import Evaluation
from ahirl.offline import Lesson
from ahirl_core.errors import InputError
from ahirl_high_level.actions import Ask, Click, Steer, Steering, Wait
from ahirl_high_level.checkpoints import dump_policy
from ahirl_high_level.dagger import beta
from ahirl_high_level.labels import Kind
from ahirl_high_level.settings import Settings
from ahirl_operator.scripted import ScriptedOperator

ids = map(str, count())


def lesson_of(controller, *, labels=None, episodes=None, **settings):
    operator = ScriptedOperator("scripted", 0)
    return Lesson(Settings(**settings), operator, controller, labels=labels, episodes=episodes)


def until(lesson, kind):
    while not isinstance(action := lesson.dagger.next(), kind):
        lesson.perform(action)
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
def test_a_click_off_the_floor_stores_nothing_and_the_request_stays(controller, point):
    lesson = lesson_of(controller)
    until(lesson, Ask)
    with pytest.raises(InputError, match=r"in a wall|off the map|not finite"):
        click(lesson.dagger, point)
    assert lesson.learner.store.labels() == []
    assert lesson.dagger.next().attempt == 1


def test_a_second_answer_is_refused_and_a_correction_keeps_its_own_state(controller):
    lesson = lesson_of(controller)
    dagger, proposal = lesson.dagger, until(lesson, Ask).proposal
    assert dagger.next() is dagger.next()
    click(dagger, dagger.task.goal)
    assert dagger.next() == dagger.next()
    assert (dagger.next().subgoal, dagger.next().by) == (dagger.task.goal, Steering.OPERATOR)
    for kind in (Kind.ASKED, Kind.CORRECTION):
        with pytest.raises(InputError, match="too late"):
            click(dagger, proposal, kind)
    for _ in range(5):
        lesson.perform(until(lesson, Steer))
    label = click(dagger, kind=Kind.CORRECTION, step=3)
    assert (label.kind, label.position) == (Kind.CORRECTION, dagger.moments[3].position)


def test_undo_takes_back_the_label_and_its_effect(controller):
    lesson = lesson_of(controller)
    before = dump_policy(lesson.teach(labels=3))
    assert dump_policy(lesson.teach(labels=4)) != before
    lesson.dagger.undo()
    assert dump_policy(lesson.learner.policy.result()) == before
    assert len(lesson.learner.store.labels()) == 3
    assert isinstance(until(lesson, Ask | Steer), Ask)


def test_unsure_asks_in_every_episode_but_little_and_then_says_it_is_done(controller):
    lesson = lesson_of(controller, episodes=25)
    lesson.teach(labels=2)
    assert not lesson.dagger.settled
    lesson.teach()
    assert {label.episode for label in lesson.learner.labels} == set(range(25))
    assert len(lesson.learner.labels) < 40
    assert lesson.dagger.settled


def test_one_seed_gives_every_method_the_same_mazes_and_goals(controller):
    def dealt(**settings):
        lesson = lesson_of(controller, episodes=3, seed=4, **settings)
        lesson.teach()
        return {(each.episode, each.world.id, each.goal) for each in lesson.learner.labels}

    assert dealt() == dealt(ask="always", start="random", participant="another")


def test_always_hands_some_answers_to_the_policy_as_beta_falls(controller):
    lesson = lesson_of(controller, ask="always", start="random")
    lesson.dagger._deals, by = [0] * 76, []
    for _ in range(40):
        lesson.perform(until(lesson, Ask))
        if not isinstance(action := lesson.dagger.next(), Ask | Wait):
            by.append(action.by is Steering.OPERATOR)
    assert np.mean(by) == pytest.approx(0.5, abs=0.25)


def test_the_papers_mlp_learns_one_maze(controller):
    lesson = lesson_of(controller, world="paper-fixed", policy="mlp", ask="always", start="random")
    evaluation = Evaluation(worlds=lesson.worlds, controller=controller, episodes=30)
    untaught = evaluation.score(lesson.teach(labels=0))["success"]
    assert evaluation.score(lesson.teach(labels=250))["success"] > untaught + 0.2


def test_the_papers_schedule_refits_in_rounds_and_resumes_the_same(controller, tmp_path):
    given = {"schedule": "paper", "policy": "mlp", "ask": "always", "start": "random"}
    lesson = Lesson(Settings.of(**given), ScriptedOperator("scripted", 0), controller)
    updates = [lesson.teach(episodes=n).state["updates"].item() for n in (1, 9, 10, 14, 15)]
    assert 0 == updates[0] == updates[1] < updates[2] == updates[3] < updates[4]

    for episodes in (12, 15):
        teach_offline(tmp_path, labels=None, episodes=episodes, **given)
    assert [each.point for each in stored_labels(tmp_path)] == [
        each.point for each in lesson.learner.labels
    ]
