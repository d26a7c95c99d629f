from dataclasses import replace

from ahirl import Agent
from ahirl.evaluation import BATCH, Exam
from ahirl_sim.worlds import Worlds


def test_the_marks_are_the_same_on_any_number_of_cores(taught, controller):
    exam = Exam.of(Worlds("floors"), 0, controller=controller, episodes=BATCH + 5, cores=1)
    policy = Agent.load(taught).policy
    marks = exam.marks(policy)
    assert len(marks) == exam.episodes
    assert replace(exam, cores=2).marks(policy) == marks
