import pytest

from ahirl import Teacher
from ahirl.evaluation import Evaluation
from ahirl_core.worlds import Worlds
from ahirl_high_level.planner.learning import SUBGOAL_WINDOW as WINDOW
from ahirl_high_level.planner.policy import Planner
from ahirl_high_level.run import Run
from ahirl_operator.scripted import ScriptedOperator


def teach(controller, labels, operator="scripted", **settings):
    return Teacher(operator=operator, controller=controller, **settings).teach(labels=labels)


def score(controller, policy, world="rooms", episodes=60):
    return Evaluation.of(Worlds(str(world)), 0, controller=controller, episodes=episodes).score(
        policy
    )


def test_untaught_it_knows_nothing_of_walls(controller):
    world = Worlds("floors").task(0, 0, "test").world
    assert Planner(0).cost_map(world).cost == pytest.approx(1)
    assert score(controller, Planner(0), episodes=30)["success"] < 0.6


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
