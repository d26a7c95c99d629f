import numpy as np
import pytest

from ahirl import walking
from ahirl_core.map_server import OccupancyMap
from ahirl_core.robots import wheeled
from ahirl_core.rules import SiteRules
from ahirl_core.tasks import Outcome
from ahirl_core.world import World
from ahirl_core.worlds import Worlds
from ahirl_high_level.labels import Kind
from ahirl_high_level.pilot import HeldSubgoal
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


def test_waypoint_clicks_as_far_as_it_sees_and_lazy_only_where_it_must():
    walls = np.zeros((21, 41))
    walls[:14, 20] = 1
    world, lazy = World.from_grid(walls), ScriptedOperator("lazy", 0)
    x, y = ScriptedOperator("waypoint", 0).aim(world, GOAL, ANT, reach=2)
    assert x > 20
    assert y > 14
    assert lazy.answer(world, GOAL, (19, 5), (19, 3), 0).kind is Kind.ACCEPTED
    assert lazy.answer(world, GOAL, (19, 5), (22, 5), 0).kind is Kind.ASKED


def test_a_route_is_accepted_corrected_or_given_up():
    rules = SiteRules(OccupancyMap(np.full((1, 1), 100), 6.0, (17, 6, 0)))
    operator = ScriptedOperator("scripted", 0, robot=wheeled(), rules=rules)
    across, best = np.array([ANT, GOAL]), operator.cost.best_route(HALL, ANT, GOAL)
    assert operator.cost.score(HALL, across).broken == pytest.approx(6, abs=0.1)
    assert operator.cost.score(HALL, best).broken < 0.1
    assert operator.answer_route(HALL, best, 0, 0).kind is Kind.ACCEPTED
    assert operator.answer_route(HALL, across, 5, 0).kind is Kind.SKIPPED
    points = np.array([operator.answer_route(HALL, across, 0, n).point for n in range(100)])
    assert points[:, 1].mean() == pytest.approx(best[:, 1].max(), abs=0.05)
    assert points[:, 1].std() == pytest.approx(0.15, rel=0.25)


def test_on_a_map_every_floor_type_is_avoided():
    world = World.from_grid(np.zeros((9, 9)), floors=np.ones((9, 9)), floor_names=["a"])
    for seed in range(4):
        cost = ScriptedOperator("scripted", seed, on_map=True).cost
        assert cost.score(world, np.array([(4, 4), (5, 4)])).cost == pytest.approx(20)


class OperatorGuide:
    """A scripted operator who steers alone."""

    def __init__(self, operator, number, task):
        self._operator, self._number, self._task = operator, number, task
        self._held = None
        self.attempts = 0

    def subgoal(self, step, qpos, qvel):
        """Click again when the last click is used up."""
        task, position = self._task, (qpos.item(0), qpos.item(1))
        if self._held is None or self._held.is_over(position, step):
            self._held = HeldSubgoal(
                self._operator.click(task.world, task.goal, position, self._number, step), step
            )
            self.attempts += 1
        return self._held.subgoal


def test_steering_alone_it_crosses_rooms(controller):
    operator = ScriptedOperator("scripted", 0)
    tasks = [Worlds("rooms").task(0, number, "test") for number in range(60)]
    guides = [OperatorGuide(operator, *each) for each in enumerate(tasks)]
    walks = walking.walk(tasks, guides, controller, by_operator=True)
    assert np.mean([walk.outcome is Outcome.SUCCESS for walk in walks]) >= 0.95
    assert 7 < np.mean([walk.attempts for walk in walks]) < 14


def test_every_letter_of_a_users_grid_is_avoided_alike(tmp_path):
    (grid := tmp_path / "hall.txt").write_text("............\n..abcdefgw..\n" * 4)
    settings = Settings(world=str(grid))
    cost, world = ScriptedOperator.of("scripted", settings).cost, settings.worlds().fixed
    crossings = [np.array([(x + 0.1, 4.5), (x + 0.9, 4.5)]) for x in range(2, 10)]
    assert [cost.score(world, each).cost for each in crossings] == pytest.approx([20 * 0.8] * 8)
