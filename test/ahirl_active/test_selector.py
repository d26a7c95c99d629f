import math

import numpy as np
import pytest

from ahirl_active import scores
from ahirl_active.selector import Selector
from ahirl_core.errors import InputError
from ahirl_core.robots import ANT
from ahirl_core.worlds import Worlds
from ahirl_high_level.actions import ChooseStart
from ahirl_high_level.policies import POLICIES
from ahirl_high_level.policy import Plan
from ahirl_high_level.settings import Settings

AT = ANT.at_rest(np.array([[1.0, 0, 0], [3.0, 0, 0]]))


class Linear(Plan):
    """Subgoals that are simple enough to work out by hand."""

    def proposals(self, qpos, qvel):
        return qpos[:, :1] * qvel[:, :2] + 7

    def votes(self, qpos, qvel):
        return np.array([[(0, 0), (5, 5)], [(2, 0), (5, 5)], [(4, 3), (5, 8)]], float)


def test_equation_1():
    """Each coordinate varies as x times a uniform of width 1, whose variance is 1/12."""
    rng = np.random.default_rng(0)
    draws = np.array([scores.noise(Linear(), *AT, rng) for _ in range(500)])
    assert draws.mean(axis=0) == pytest.approx(np.array([1, 9]) * 2 * 29 / 12, rel=0.02)
    assert draws[:, 1] == pytest.approx(9 * draws[:, 0])  # both get the same noise


def test_equation_2():
    assert scores.ensemble(Linear(), *AT, None).tolist() == [(4 + 0 + 4) + (1 + 1 + 4), 1 + 1 + 4]


def choose(deal=0, **given):
    settings, scenario = Settings(**given), Worlds("floors").scenario(0, deal, "teach")
    policy = POLICIES[settings.policy](0)
    return scenario, Selector(settings).choose(ChooseStart(deal, deal, scenario, policy))


@pytest.mark.parametrize(
    ("policy", "start"),
    [("mlp", "noise"), *((p, s) for p in ("mlp", "planner") for s in ("ensemble", "regret"))],
)
def test_the_best_of_a_pool_of_valid_starts_is_chosen(policy, start):
    for deal in range(5):
        scenario, choice = choose(deal, policy=policy, start=start, pool=11)
        assert len(choice.candidates) == 11
        assert list(choice.start) == choice.candidates[choice.scores.argmax()].tolist()
        for x, y, _ in choice.candidates:
            assert scenario.world.clearance_at((x, y)) > 0.99
            assert math.dist((x, y), scenario.goal) >= 5


def test_random_starts_are_not_passed_off_as_chosen():
    assert len(choose(start="random")[1].candidates) == len(choose(4, warmup=5)[1].candidates) == 0
    assert len(choose(5, warmup=5)[1].candidates) == 60
    with pytest.raises(InputError, match="can tell nothing"):
        choose(start="noise")


def test_the_papers_pool_grows_from_11_to_60():
    selector = Selector(Settings(schedule="paper", warmup=50))
    assert [selector.pool(deal) for deal in (50, 51, 99, 200)] == [11, 12, 60, 60]
