"""The paper's Algorithms 3 and 4: draw a pool of starts, score them, take the best."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ahirl_core.arrays import Floats, Pose
from ahirl_core.errors import InputError
from ahirl_core.plugins import Registry
from ahirl_core.seeds import stream
from ahirl_high_level.actions import ChooseStart
from ahirl_high_level.policies import POLICIES
from ahirl_high_level.policy import Plan
from ahirl_high_level.settings import Settings

FIRST_POOL = 11

Score = Callable[[Plan, Floats, Floats, np.random.Generator], Floats]

SCORES: Registry[Score] = Registry(
    "start",
    **{name: f"ahirl_active.scores:{name}" for name in ("regret", "ensemble", "noise", "random")},
)


@dataclass(frozen=True, eq=False)
class Choice:
    """A start. With no candidates, it was drawn at random and not chosen."""

    start: Pose
    candidates: Floats  # rows of x, y and yaw
    scores: Floats


class Selector:
    """Chooses starts by a run's settings."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._score = settings, SCORES[settings.start]
        if settings.start == "noise" and not POLICIES[settings.policy].uses_velocity:
            raise InputError(
                f"--start noise can tell nothing about the {settings.policy} policy, which "
                "ignores the velocities that get the noise; use --start ensemble or --policy mlp"
            )

    def pool(self, deal: int) -> int:
        """Return how many candidates there are. The paper's pool grows by one each episode."""
        settings = self._settings
        if settings.schedule != "paper":
            return settings.pool
        return min(settings.pool, FIRST_POOL + max(0, deal - settings.warmup))

    def choose(self, request: ChooseStart) -> Choice:
        """Return the candidate with the highest score."""
        settings, scenario = self._settings, request.scenario
        rng = stream(settings.seed, "start", request.deal)
        candidates = scenario.starts(rng, self.pool(request.deal))
        scores: Floats = np.zeros(len(candidates))
        if settings.start != "random" and request.deal >= settings.warmup:
            plan = request.policy.plan(scenario.world, scenario.goal)
            scores = np.asarray(self._score(plan, *scenario.robot.at_rest(candidates), rng), float)
            if scores.shape != (len(candidates),) or not np.isfinite(scores).all():
                raise InputError(
                    f"--start {settings.start} must give each candidate a finite score"
                )
        x, y, yaw = candidates[scores.argmax()].tolist()
        shown = slice(None if np.ptp(scores) > 0 else 0)
        return Choice((x, y, yaw), candidates[shown], scores[shown])
