from dataclasses import replace

from ahirl import Agent
from ahirl.evaluation import BATCH, Evaluation
from ahirl_core.worlds import Worlds


def test_the_marks_are_the_same_on_any_number_of_cores(taught, controller):
    evaluation = Evaluation.of(
        Worlds("floors"), 0, controller=controller, episodes=BATCH + 5, cores=1
    )
    policy = Agent.load(taught).policy
    marks = evaluation.results(policy)
    assert len(marks) == evaluation.episodes
    assert replace(evaluation, cores=2).results(policy) == marks
