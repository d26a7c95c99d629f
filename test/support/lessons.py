"""Runs taught with no graph."""

from ahirl.offline import Lesson
from ahirl_high_level.learner import Learner
from ahirl_high_level.run import Run
from ahirl_low_level.controller import Controller
from ahirl_operator.scripted import ScriptedOperator


def teach_offline(folder, *, labels, episodes=None, operator="scripted", **settings):
    with Run.write(folder, **settings) as run:
        learner = Learner(run.store, run.checkpoints())
        scripted = ScriptedOperator(operator, run.settings.seed)
        Lesson(
            run.settings,
            scripted,
            Controller.load(robot=run.settings.robot_description()),
            labels=labels,
            episodes=episodes,
            learner=learner,
        ).teach()
        learner.close()
    return folder


def stored_labels(folder):
    with Run.read(folder) as run:
        return run.store.labels()


def essence(folder):
    """What two runs with the same labels agree on."""
    return [(each.episode, each.step, each.point, each.position) for each in stored_labels(folder)]
