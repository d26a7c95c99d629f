"""The benchmark's metrics under site rules. They are of planned routes, and need no physics."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ahirl_core.arrays import Floats, Point
from ahirl_core.errors import InputError
from ahirl_core.mazes import Split
from ahirl_core.progress import progress_bar
from ahirl_core.rules import SiteRules
from ahirl_core.seeds import stream
from ahirl_core.world import World
from ahirl_core.worlds import Worlds
from ahirl_high_level.pilot import route_from
from ahirl_high_level.policies import POLICIES
from ahirl_high_level.policy import Policy
from ahirl_high_level.settings import Settings
from ahirl_operator.hidden_cost import HiddenCost, RouteScore

SEPARATION = 8.0  # m between a start and its goal, at least
DRAWS = 1000  # for one pair, before the areas to avoid are taken to leave no room


@dataclass(frozen=True, kw_only=True)
class RouteEvaluation:
    """A fixed set of starts and goals in one building. Keep it: it works out the best routes once.

    A score has `routes`, their count; `clean`, the share that break rules for under 1 m; and
    `excess_cost`, their summed hidden cost over that of the best routes, minus 1. With a side to
    keep it also has `kept_side`, the share of corridor metres on that half.
    """

    worlds: Worlds
    cost: HiddenCost
    settings: Settings = field(default_factory=Settings)  # say what the policy is told
    pairs: int = 300
    seed: int = 0
    split: Split = "test"
    progress: bool = False

    @classmethod
    def of(cls, worlds: Worlds, rules: SiteRules | None = None, **fields: Any) -> Self:
        """Make the evaluation of some rules, by default the building's own."""
        rules = worlds.rules() if rules is None else rules
        return cls(worlds=worlds, cost=HiddenCost(worlds.robot, {}, rules), **fields)

    @property
    def world(self) -> World:
        """The building."""
        if self.worlds.fixed is None:
            raise InputError(
                f"site rules are for one building, and '{self.worlds.name}' is not one"
            )
        return self.worlds.fixed

    @cached_property
    def ends(self) -> list[tuple[Point, Point]]:
        """Each route's start and goal, at least 8 m apart and outside the areas to avoid."""
        anywhere = replace(self.worlds.scenario(0, 0, self.split), separation=SEPARATION)

        def draw(number: int) -> tuple[Point, Point]:
            rng = stream(self.seed, f"{self.split} pair", number)
            for _ in range(DRAWS):
                scenario = anywhere.with_any_goal(rng)
                x, y, _yaw = scenario.starts(rng, 1)[0].tolist()
                if not self.cost.rules.avoided(np.array([(x, y), scenario.goal])).any():
                    return (x, y), scenario.goal
            raise InputError(f"the areas to avoid leave no two places {SEPARATION:.0f} m apart")

        return list(map(draw, range(self.pairs)))

    def routes(self, policy: Policy, ends: Sequence[tuple[Point, Point]] = ()) -> list[Floats]:
        """Return the route that a policy plans for each pair, or of `ends`, as rows of x and y."""
        robot, briefed = self.worlds.robot, policy.briefed(self.settings.briefing(self.worlds))
        return [
            route_from(briefed.plan(self.world, goal), robot, (x, y, 0.0))
            for (x, y), goal in ends or self._counted("planning")
        ]

    @cached_property
    def best_routes(self) -> list[Floats]:
        """The routes of a planner that is given the hidden cost."""
        return [self.cost.best_route(self.world, *ends) for ends in self._counted("best routes")]

    def score(self, policy: Policy) -> dict[str, float]:
        """Score the routes that a policy plans."""
        return self.score_routes(self.routes(policy))

    def straight_score(self) -> dict[str, float]:
        """Score the straight lines, which need no clicks. They may cross walls."""
        return self.score_routes([np.array(ends) for ends in self.ends])

    def hand_set_score(self) -> dict[str, float]:
        """Score the planner with a hand-set distance from walls, which needs no clicks."""
        told = replace(self, settings=self.settings.changed(walls="known"))
        return self.score_routes(told.routes(POLICIES["planner"](self.seed)))

    def score_routes(self, routes: Sequence[Floats]) -> dict[str, float]:
        """Score any routes, one for each of `ends`."""
        scores = [self.cost.score(self.world, route) for route in routes]
        total = RouteScore(*np.sum(scores, axis=0).tolist())
        score = {
            "routes": len(scores),
            "clean": sum(each.clean for each in scores) / len(scores),
            "excess_cost": total.cost / self._least_cost - 1,
        }
        if total.corridor:
            score["kept_side"] = 1 - total.wrong_half / total.corridor
        return score

    @cached_property
    def _least_cost(self) -> float:
        return sum(self.cost.score(self.world, route).cost for route in self.best_routes)

    def _counted(self, title: str) -> Any:
        return progress_bar(self.ends, title, shown=self.progress, leave=False, delay=1)
