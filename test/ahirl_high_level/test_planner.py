import numpy as np
import pytest

from ahirl.evaluation import Evaluation
from ahirl.offline import Lesson
from ahirl_core.robots import ANT
from ahirl_core.world import World
from ahirl_core.worlds import Worlds
from ahirl_high_level.planner import hypotheses
from ahirl_high_level.planner.belief import Belief
from ahirl_high_level.planner.plan import RoutePlan
from ahirl_high_level.planner.policy import WINDOW, Planner
from ahirl_high_level.run import Run
from ahirl_high_level.settings import Settings
from ahirl_operator.scripted import ScriptedOperator


def teach(controller, labels, operator="scripted", **settings):
    lesson = Lesson(Settings(**settings), ScriptedOperator(operator, 0), controller)
    return lesson.teach(labels=labels)


def score(controller, policy, world="rooms", episodes=60):
    return Evaluation.of(Worlds(str(world)), 0, controller=controller, episodes=episodes).score(
        policy
    )


def test_untaught_it_knows_nothing_of_walls(controller):
    world = Worlds("floors").task(0, 0, "test").world
    assert Planner(0).cost(world) == pytest.approx(1)
    assert score(controller, Planner(0), episodes=30)["success"] < 0.6
    rows = np.random.default_rng(0).standard_normal((5, hypotheses.SIZE + 2)) / 3
    assert hypotheses.costs(rows) * hypotheses.costs(-rows) == pytest.approx(1)


def test_random_clicks_teach_nothing(controller):
    assert score(controller, teach(controller, 40, "random"), episodes=30)["success"] < 0.6


@pytest.mark.parametrize("world", ["rooms", "paper", "depot", "warehouse"])
def test_thirty_clicks_on_rooms_cross_unseen_worlds(controller, taught, request, world):
    if world in ("depot", "warehouse"):
        world = request.getfixturevalue("data") / "maps" / world / f"{world}.yaml"
    with Run.read(taught) as run:
        assert score(controller, run.policy(), world)["success"] >= 0.98


def test_sloppy_clicks_past_the_window_still_teach(controller):
    policy = teach(controller, WINDOW + 20, "sloppy", ask="always")
    assert score(controller, policy)["success"] >= 0.96


def test_learns_what_floors_cost(controller):
    policy, hidden = (
        teach(controller, 60, world="floors"),
        ScriptedOperator("scripted", 0).multipliers,
    )
    learned = {name: cost for name, (cost, _, _) in policy.floor_costs().items()}
    dear = [learned[name] for name in hidden if hidden[name] >= 8]
    assert min(dear) > 2 * max(learned[name] for name in hidden if hidden[name] <= 1)
    assert score(controller, policy, "floors")["excess_cost"] < 0.05


def test_only_disagreement_that_costs_something_is_doubt():
    walls = np.zeros((13, 13))
    walls[5:8, 4:9] = 1
    world, at = World.from_grid(walls), ANT.at_rest(np.array([[6.5, 3.5, 0]]))
    cost, left = np.where(world.walls, 1000.0, 1.0), np.arange(52) < 26

    def doubt(dearer):
        members = np.array([cost * np.where(side, dearer, 1) for side in (left, ~left)] * 2)
        plan = RoutePlan(world, (6.5, 11), cost, lambda: members)
        assert np.ptp(plan.votes(*at)[..., 0]) > 2
        return plan.doubts(*at)[0]

    assert doubt(1.05) < 0.3
    assert doubt(5) > 0.7


def test_the_belief_finds_a_known_posterior():
    """A standard normal prior and one measurement of 2 with variance 1/3 give mean 1.5, sd 0.5."""
    rng = np.random.default_rng(0)

    def likelihood(rows):
        return -1.5 * (rows[:, 0] - 2) ** 2

    belief = Belief.standard(rng, 3)
    belief = belief.reweighted(likelihood(belief.particles)).rejuvenated(rng, likelihood)
    assert belief.particles.mean(axis=0) == pytest.approx([1.5, 0, 0], abs=0.15)
    assert belief.particles.std(axis=0) == pytest.approx([0.5, 1, 1], abs=0.15)
