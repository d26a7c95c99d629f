"""Time to train a controller to 90%, beside Stable-Baselines3 on the same task."""

import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from stable_baselines3 import DDPG, SAC, TD3
from stable_baselines3.common.noise import NormalActionNoise
from stable_baselines3.common.vec_env import VecEnv

from ahirl_core.arrays import Floats
from ahirl_core.progress import progress_bar
from ahirl_core.robots import ANT
from ahirl_core.seeds import stream
from ahirl_low_level.observation import SIZE, observe
from ahirl_low_level.practice import Practice, progress_reward
from ahirl_low_level.threads import one_thread
from ahirl_low_level.training import Training, TrainingSettings, reach_rate

TARGET = 0.9
TRIALS = 200
FIRST_TRIALS = 20  # an actor that fails half of these is not tested further
SEEDS = range(3)
PEER_LIMIT = 300.0  # s of training for each algorithm
PEER_ANTS = 16
PEERS = {"DDPG": DDPG, "SAC": SAC, "TD3": TD3}
ONLY_OURS = (
    "observations folded by the ant's eight symmetries; a new subgoal for each replayed step; "
    "physics on a second core during updates; gradients written out, with no autograd; "
    "an actor that learns on half of each batch"
)

Actor = Callable[[Floats], Floats]


class PracticeEnv(VecEnv):
    """Our practice task, with its batched physics, observations and reward."""

    render_mode = None

    def __init__(self, count: int, seed: int) -> None:
        self._practice = Practice(count, stream(seed, "practice"), shove=TrainingSettings.shove)
        super().__init__(count, Box(-np.inf, np.inf, (SIZE,)), Box(-1.0, 1.0, (ANT.nu,)))

    def reset(self) -> Floats:
        """Return what the ants see. Each restarts by itself."""
        now = self._practice.now
        return observe(now.body, now.offset(self._practice.subgoal))

    def step_async(self, actions: Floats) -> None:
        """Take the torques."""
        self._torques = actions

    def step_wait(self) -> Any:
        """Take the step."""
        before, subgoal = self._practice.now, self._practice.subgoal.copy()
        after, posture, fell, ended = self._practice.step(self._torques)
        reward = progress_reward(before.offset(subgoal), after.offset(subgoal)) + posture
        # A renewed subgoal cuts the episode short, so that no value is taken across the change.
        done = ended | (subgoal != self._practice.subgoal)
        last = observe(after.body, after.offset(subgoal))
        infos = [
            {"terminal_observation": seen, "TimeLimit.truncated": not down} if over else {}
            for seen, over, down in zip(last, done, fell, strict=True)
        ]
        return self.reset(), reward, done, infos

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        """Return an attribute, which all ants share."""
        return [getattr(self, attr_name)] * self.num_envs

    def _unused(self, *_: Any, **__: Any) -> Any:
        """VecEnv asks for these, and training needs none."""

    close = set_attr = env_method = env_is_wrapped = _unused


def measure() -> dict[str, Any]:
    """Return median seconds of training. A peer stops once it can no longer be the fastest."""
    ours = [_seconds_to_target(_ours(seed), PEER_LIMIT, f"ours {seed}") for seed in SEEDS]
    peers, fastest = dict[str, list[float | None]](), PEER_LIMIT
    for name in PEERS:
        peers[name] = [
            _seconds_to_target(_peer(name, seed), fastest, f"{name} {seed}") for seed in SEEDS
        ]
        fastest = min(fastest, statistics.median(seconds or fastest for seconds in peers[name]))
    median = statistics.median(seconds or PEER_LIMIT for seconds in ours)
    return {
        "ours": median,
        "peer": fastest,
        "ratio": fastest / median,
        "unit": "s to 90%, the median of the same seeds on both sides",
        "only_ours": ONLY_OURS,
        "peer_reached_target": fastest < PEER_LIMIT,
        "ours_by_seed": ours,
        "peers": peers,
    }


def _seconds_to_target(training: Iterator[Actor], limit: float, title: str) -> float | None:
    """Count training only. The actor is tested each time that the count has grown by a tenth."""
    seconds, tested_at = 0.0, 0.5
    next(training)  # builds the networks, which imports much of torch
    with progress_bar(None, title, unit="test", leave=False) as progress:
        while seconds < limit:
            began = time.perf_counter()
            actor = next(training)
            seconds += time.perf_counter() - began
            if seconds >= 1.1 * tested_at:
                tested_at, reached = seconds, reach_rate(actor, FIRST_TRIALS)
                reached = reach_rate(actor, TRIALS) if reached > 0.5 else reached
                progress.update()
                progress.set_postfix_str(f"{reached:.0%} at {seconds:.1f} s")
                if reached >= TARGET:
                    return seconds
    return None


def _ours(seed: int) -> Iterator[Actor]:
    short = TrainingSettings(steps=TrainingSettings.random_steps + 1)
    list(Training(short).steps())  # loads the compiled loops, before the clock starts
    while True:
        training = Training(TrainingSettings(seed=seed))
        for _ in training.steps():
            yield lambda observations: training.gait().act(observations)  # noqa: B023


def _peer(name: str, seed: int) -> Iterator[Actor]:
    """Our network size, batch and discount, which suit the task far better than the defaults."""
    ours = TrainingSettings()
    noise = NormalActionNoise(np.zeros(ANT.nu), np.full(ANT.nu, ours.noise))
    model = PEERS[name](
        "MlpPolicy",
        PracticeEnv(PEER_ANTS, seed),
        learning_rate=1e-3,
        learning_starts=ours.random_steps * ours.ants,
        batch_size=ours.batch,
        gamma=ours.discount,
        tau=0.02,
        gradient_steps=2,
        action_noise=None if name == "SAC" else noise,
        policy_kwargs={"net_arch": list(ours.ddpg.hidden)},
        seed=seed,
        device="cpu",
        **({"ent_coef": "auto_0.1"} if name == "SAC" else {}),
    )
    while True:
        with one_thread():  # faster than 2 on networks this small; physics has both cores
            model.learn(20 * PEER_ANTS, reset_num_timesteps=False, log_interval=None)
        yield lambda observations: model.predict(observations, deterministic=True)[0]
