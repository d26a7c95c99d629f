import numpy as np
import pytest

from ahirl.evaluation import Evaluation
from ahirl_core.tasks import Outcome
from ahirl_core.world import World
from ahirl_core.worlds import Worlds
from ahirl_high_level.settings import Settings
from ahirl_operator.scripted import ScriptedOperator

HALL = World.from_grid(np.zeros((21, 41)))
ANT, GOAL = (5.125, 10.125), (35.125, 10.125)


def clicks(name, goal=GOAL):
    operator = ScriptedOperator(name, 0)
    return np.array([operator.click(HALL, goal, ANT, number) for number in range(600)]) - ANT


def test_clicks_have_the_stated_reach_and_error():
    careful, sloppy, anywhere = map(clicks, ("scripted", "sloppy", "random"))
    assert careful.mean(axis=0) == pytest.approx([2.4, 0], abs=0.1)
    assert careful[:, 1].std() == pytest.approx(0.25, rel=0.1)
    assert sloppy[:, 1].var() == pytest.approx(0.9 * 0.6**2 + 0.1 * 9 / 4, rel=0.2)
    assert np.hypot(*anywhere.T).max() <= 3
    assert anywhere.mean(axis=0) == pytest.approx([0, 0], abs=0.2)
    assert (clicks("scripted", (6.625, 10.125)) == (1.5, 0)).all()


def test_the_hidden_cost():
    operator = ScriptedOperator("scripted", 0)
    costs = [operator.cost.score(HALL, np.array([(10, y), (12, y)])).cost for y in (0.625, 10)]
    assert costs == pytest.approx([2 + 60 * 0.675**2, 2])
    assert sorted(operator.multipliers.values()) == [0.5, 1, 1, 3, 8, 20]


def test_steering_alone_it_crosses_rooms(controller):
    evaluation = Evaluation(worlds=Worlds("rooms"), controller=controller, episodes=60)
    walks = evaluation.operator_results(ScriptedOperator("scripted", 0))
    assert np.mean([walk.outcome is Outcome.SUCCESS for walk in walks]) >= 0.95
    assert 7 < np.mean([walk.attempts for walk in walks]) < 14


def test_every_letter_of_a_users_grid_is_avoided_alike(tmp_path):
    (grid := tmp_path / "hall.txt").write_text("............\n..abcdefgw..\n" * 4)
    settings = Settings(world=str(grid))
    cost, world = ScriptedOperator.of("scripted", settings).cost, settings.worlds().fixed
    crossings = [np.array([(x + 0.1, 4.5), (x + 0.9, 4.5)]) for x in range(2, 10)]
    assert [cost.score(world, each).cost for each in crossings] == pytest.approx([20 * 0.8] * 8)
