"""The paper's Algorithms 3 and 4: draw a pool of tasks, score them, take the best."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ahirl_core.arrays import Floats, Point, Pose
from ahirl_core.errors import InputError
from ahirl_core.plugins import Registry
from ahirl_core.seeds import stream
from ahirl_core.tasks import Scenario
from ahirl_high_level.actions import ChooseStart
from ahirl_high_level.policies import POLICIES
from ahirl_high_level.policy import Plan, Policy
from ahirl_high_level.settings import Settings

FIRST_POOL = 11
STARTS_PER_GOAL = 10  # in a pool of pairs: each goal takes a search, and its starts none

Score = Callable[[Plan, Floats, Floats, np.random.Generator], Floats]

SCORES: Registry[Score] = Registry(
    "start",
    **{name: f"ahirl_active.scores:{name}" for name in ("regret", "ensemble", "noise", "random")},
)


@dataclass(frozen=True, eq=False)
class Choice:
    """A task. With no candidates, it was drawn at random and not chosen."""

    start: Pose
    goal: Point
    candidates: Floats  # rows of x, y and yaw
    scores: Floats


class Selector:
    """Chooses starts by a run's settings, and with `--ask route` goals too."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._score = settings, SCORES[settings.start]
        if settings.start == "noise" and not POLICIES[settings.policy].uses_velocity:
            raise InputError(
                f"--start noise can tell nothing about the {settings.policy} policy, which "
                "ignores the velocities that get the noise; use --start ensemble or --policy mlp"
            )
        if settings.ask == "route" and not POLICIES[settings.policy].learns_routes:
            raise InputError(
                f"the {settings.policy} policy can't learn from whole routes; "
                "use --ask unsure or --policy planner"
            )

    def pool(self, deal: int) -> int:
        """Return how many candidates there are. The paper's pool grows by one each episode."""
        settings = self._settings
        if settings.schedule != "paper":
            return settings.pool
        return min(settings.pool, FIRST_POOL + max(0, deal - settings.warmup))

    def choose(self, request: ChooseStart) -> Choice:
        """Return the candidate with the highest score."""
        settings, first = self._settings, request.scenario
        rng, size = stream(settings.seed, "start", request.deal), self.pool(request.deal)
        per_goal = STARTS_PER_GOAL if settings.ask == "route" else size
        pool = [(first, first.starts(rng, min(size, per_goal)))]
        scores: Floats = np.zeros(len(pool[0][1]))
        if settings.start != "random" and request.deal >= settings.warmup:
            for drawn in range(per_goal, size, per_goal):
                scenario = first.with_any_goal(rng)
                pool.append((scenario, scenario.starts(rng, min(size - drawn, per_goal))))
            scores = self._scores(request.policy, pool, rng)
        candidates, best = np.vstack([starts for _, starts in pool]), int(scores.argmax())
        x, y, yaw = candidates[best].tolist()
        shown = slice(None if np.ptp(scores) > 0 else 0)
        return Choice((x, y, yaw), pool[best // per_goal][0].goal, candidates[shown], scores[shown])

    def _scores(
        self, policy: Policy, pool: list[tuple[Scenario, Floats]], rng: np.random.Generator
    ) -> Floats:
        world, robot, name = pool[0][0].world, pool[0][0].robot, self._settings.start
        if self._settings.ask == "route" and name in ("ensemble", "regret"):
            goals = [np.tile(scenario.goal, (len(starts), 1)) for scenario, starts in pool]
            places = np.vstack([starts[:, :2] for _, starts in pool])
            return policy.disagreement(world, places, np.vstack(goals))
        scores = []
        for scenario, starts in pool:
            plan = policy.plan(world, scenario.goal)
            scores.append(np.asarray(self._score(plan, *robot.at_rest(starts), rng), float))
            if scores[-1].shape != (len(starts),) or not np.isfinite(scores[-1]).all():
                raise InputError(f"--start {name} must give each candidate a finite score")
        return np.concatenate(scores)
