"""What HAC and HIRO share: levels that hand subgoals down, for many ants at once."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ahirl.baselines.subgoal_level import SubgoalLevel
from ahirl.baselines.vector_env import Step
from ahirl_core.arrays import Array, Bools, Floats
from ahirl_core.robots import ANT
from ahirl_core.seeds import stream
from ahirl_low_level.ddpg import DDPGSettings
from ahirl_low_level.legs import Legs
from ahirl_low_level.practice import BodyState
from ahirl_low_level.replay import Replay


@dataclass(frozen=True, kw_only=True)
class BaselineSettings:
    """Saved with the weights."""

    steps: int  # of all ants together
    horizons: tuple[int, ...]  # actions for one subgoal, from the legs up: HAC's H, HIRO's c
    reaches: tuple[float, ...]  # m: of each level above the legs, from the lowest
    legs: DDPGSettings
    upper: DDPGSettings
    discounts: tuple[float, float]  # of the legs, and of the levels above
    ants: int = 64
    batch: int = 256
    updates: tuple[int, int] = (2, 1)  # for each step, likewise
    noise: tuple[float, float] = (0.2, 0.2)
    random_share: float = 0.15  # of exploring actions
    replay_steps: int = 4000


class Progress:
    """How far each ant is with each level's goal, as [level, ant]. The legs are level 0."""

    def __init__(self, levels: int, ants: int) -> None:
        self.goals = np.zeros((levels, ants), complex)
        self.starts = np.zeros((levels, ants), complex)  # where the ant was when it got the goal
        self.attempts = np.zeros((levels, ants), int)
        self.over = np.ones((levels, ants), bool)
        self.tested = np.zeros((levels, ants), bool)  # pursued without exploration


class Hierarchy(ABC):
    """`upper[i]` is level i + 1."""

    testing_share = 0.0

    def __init__(self, settings: BaselineSettings, seed: int) -> None:
        self.settings, self.rng = settings, stream(seed, "baseline")
        seeds = self.rng.integers(2**31, size=1 + len(settings.reaches)).tolist()
        self.legs = Legs(settings.legs, seeds[0], far=2 * settings.reaches[0])
        self.upper = [
            SubgoalLevel(settings.upper, *each)
            for each in zip(seeds[1:], settings.reaches, strict=True)
        ]
        self.replays = [Replay(steps=settings.replay_steps, ants=settings.ants) for _ in seeds]

    def act(self, progress: Progress, now: BodyState, goals: Array, *, explore: bool) -> Floats:
        """Renew the subgoals that are over, from the top down, and return torques."""
        progress.goals[-1], progress.tested[-1] = goals, not explore
        for level, above in reversed(list(enumerate(self.upper))):
            if len(due := np.flatnonzero(progress.over[level])):
                calm, here = progress.tested[level + 1, due], now.position[due]
                noise = self._noise(calm, 2, self.settings.noise[1]) if explore else 0.0
                progress.goals[level, due] = above.act(here, progress.goals[level + 1, due], noise)
                progress.starts[level, due], progress.attempts[level, due] = here, 0
                if explore:
                    calm = calm | (self.rng.random(len(due)) < self.testing_share)
                progress.tested[level, due] = calm
        noise = self._noise(progress.tested[0], ANT.nu, self.settings.noise[0]) if explore else 0.0
        return self.legs.act(now, progress.goals[0], noise)

    def advance(self, progress: Progress, step: Step) -> None:
        """Count the step, and mark the goals that are over."""
        cut = np.logical_or.accumulate(self.reached(progress, step)[::-1])[::-1] | step.ended
        acted = np.ones(len(step.torques), bool)
        for level in range(len(self.upper)):
            progress.attempts[level] += acted
            spent = progress.attempts[level] >= self.settings.horizons[level]
            acted = progress.over[level] = cut[level] | spent

    @abstractmethod
    def reached(self, progress: Progress, step: Step) -> Bools:
        """Tell, as [level, ant], which goals need no more pursuing."""

    @abstractmethod
    def remember(self, progress: Progress, step: Step) -> None:
        """Store what each level did, after `advance`."""

    @abstractmethod
    def learn(self, pace: float) -> None:
        """Update each level, at `pace` times its learning rates."""

    def _noise(self, calm: Bools, size: int, spread: float) -> Floats:
        """Gaussian noise, now and then so wide that the action is all but random."""
        wild = self.rng.random(len(calm)) < self.settings.random_share
        scale = np.where(calm, 0.0, np.where(wild, 1.0, spread))
        return scale[:, None] * self.rng.standard_normal((len(calm), size))
