import numpy as np
import pytest
from support.clicks import click_at

from ahirl import Teacher
from ahirl.evaluation import Evaluation
from ahirl_core.world import World
from ahirl_core.worlds import Worlds
from ahirl_high_level.briefing import Briefing
from ahirl_high_level.planner.kinds import design
from ahirl_high_level.planner.learning import SUBGOAL_WINDOW as WINDOW
from ahirl_high_level.planner.learning import THINNING
from ahirl_high_level.planner.memory import BEST, MEAN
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


def test_far_clicks_teach_what_floors_cost(controller):
    policy = teach(controller, 40, "waypoint", world="floors")
    hidden = ScriptedOperator("waypoint", 0).multipliers
    cost, low, high = policy.floor_costs()[max(hidden, key=hidden.get)]
    assert low <= cost <= high
    assert cost > 2


def test_an_operator_who_accepts_everything_leaves_the_floors_untaught(controller):
    policy = teach(controller, 25, "lazy", world="floors")
    assert [cost for cost, _, _ in policy.floor_costs().values()] == pytest.approx([1] * 6, 0.1)
    assert not policy.settled


def test_a_change_of_mind_about_a_floor_is_learned():
    floors = np.zeros((36, 52), np.uint8)
    floors[:24, 20:32] = 1
    world = World(np.zeros(floors.shape, bool), 0.25, (0.0, 0.0, 0.0), floors, ("wet",))
    told, rng = Briefing(walls_known=True), np.random.default_rng(0)
    labels, policy, costs = [], Planner(0), []
    for count, aim in ((100, (3.9, 5.0)), (60, (5.0, 3.0))):
        for point in rng.normal(aim, 0.2, (count, 2)).tolist():
            labels.append(click_at(world, (2.5, 3.0), (10.5, 3.0), tuple(point), told))
            policy = policy.learn(labels)
        costs.append(policy.floor_costs()["wet"][0])
    assert costs[0] > 2.5
    assert costs[1] < 1.5


def test_late_in_a_run_only_a_sample_of_the_foreseen_clicks_is_fitted():
    world, told = World.from_grid(np.zeros((9, 13))), Briefing(walls_known=True)
    foreseen, news = (click_at(world, (2.5, 3), (10.5, 3), at, told) for at in [(5, 3), (4, 5)])
    earlier = [foreseen] * (THINNING + 1)
    assert not Planner(0).learn([*earlier, foreseen]).memory.evidence
    assert Planner(0).learn([*earlier, foreseen, foreseen]).memory.evidence[0].weight == 2
    assert Planner(0).learn([*earlier, news]).memory.evidence[0].weight == 1


def test_a_first_fit_in_which_walls_attract_is_left_behind(controller):
    policy = teach(controller, 35, world="paper-fixed")
    wall = design(0)[0]
    assert min(wall @ policy.memory.kinds[BEST], wall @ policy.memory.kinds[MEAN]) > 3
