import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from ahirl_core.errors import InputError
from ahirl_core.world import World
from ahirl_sim import ant, wheeled

NAME = "ahirl_sim.env:AHIRL/AntMaze-v0"
HALL = World.from_grid(np.zeros((12, 12)))


@pytest.mark.filterwarnings("ignore:.*WARN")
@pytest.mark.parametrize("robot", ["ant", "wheeled"])
def test_gymnasiums_own_checks_pass(robot):
    check_env(gymnasium.make(NAME, robot=robot, render_mode="rgb_array").unwrapped)


def test_a_fall_earns_no_more_than_standing_still():
    env, rng = gymnasium.make(NAME), np.random.default_rng(1)

    def episode(act):
        env.reset(seed=0)
        total, over = 0, False
        while not over:
            _, reward, ended, cut, info = env.step(act())
            total, over = total + reward, ended or cut
        return total, info["fell"]

    assert episode(lambda: np.zeros(8)) == (-500, False)
    thrashing = (each for _ in range(500) for each in [rng.choice([-1.0, 1.0], 8)] * 3)
    assert episode(thrashing.__next__) == (-500, True)


@pytest.mark.parametrize(("robot", "colour"), [("ant", ant.COLOUR), ("wheeled", wheeled.SHELL)])
def test_the_start_and_goal_can_be_set_and_are_drawn(robot, colour):
    env = gymnasium.make(NAME, world=HALL, robot=robot, render_mode="rgb_array")
    seen, _ = env.reset(options={"start": (3, 9, 0), "goal": (9, 3)})
    assert [*seen[:2], *seen[-2:]] == [3, 9, 9, 3]
    picture = env.render()
    assert picture[120, 116] / 255 == pytest.approx(colour, abs=0.02)
    assert picture[360, 360].argmax() == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"gaol": (1, 1)}, "unknown reset option 'gaol'"),
        ({"goal": "here"}, "the goal must be finite numbers"),
        ({"goal": (40, 1)}, "off the map"),
        ({"start": (3, 3)}, r"\(x, y, yaw\)"),
    ],
)
def test_wrong_options_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        gymnasium.make(NAME, world=HALL).reset(options=options)


def test_a_misspelt_split_is_refused():
    with pytest.raises(InputError, match="unknown split 'tset'"):
        gymnasium.make(NAME, split="tset")
