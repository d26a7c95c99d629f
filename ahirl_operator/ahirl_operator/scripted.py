"""Scripted operators, which stand in for people. No learner may look in here."""

import math
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from ahirl_core import kernels, polylines
from ahirl_core.arrays import Floats, Point
from ahirl_core.errors import InputError
from ahirl_core.mazes import FLOOR_NAMES
from ahirl_core.roadmap import NoRouteError, walls_of
from ahirl_core.robots import ANT, Robot
from ahirl_core.rules import SiteRules
from ahirl_core.seeds import stream
from ahirl_core.world import World
from ahirl_core.worlds import Worlds
from ahirl_high_level.labels import Kind
from ahirl_high_level.settings import Settings
from ahirl_operator.hidden_cost import HiddenCost


class ClickStyle(NamedTuple):
    """How an operator clicks."""

    error: float = 0.25  # m: the standard deviation of a click on a subgoal
    route_error: float = 0.15  # m: and of one that corrects a route
    stray: float = 0.0  # the share of answers that are given at random
    far: bool = False  # aims as far as it can see
    lazy: bool = False  # accepts whatever does not cross a wall


CLICKS = {
    "scripted": ClickStyle(),
    "sloppy": ClickStyle(error=0.6, route_error=0.4, stray=0.1),
    "random": ClickStyle(stray=1.0),
    "waypoint": ClickStyle(far=True),
    "lazy": ClickStyle(lazy=True),
}
MULTIPLIERS = (0.5, 1.0, 1.0, 3.0, 8.0, 20.0)
REACH = (2.0, 3.0)  # m
STRAY_RADIUS = 3.0  # m
TOLERATED_COST, TOLERATED_BREACH = 1.2, 1.0  # times the best route's, and m more than its
CLICKS_PER_TASK = 5


class Answer(NamedTuple):
    """A click, an accept or a skip. Only a click's point counts."""

    kind: Kind
    point: Point


class ScriptedOperator:
    """Answers by a hidden cost. An `occasion` numbers an answer, so that reruns give the same."""

    def __init__(
        self,
        name: str,
        seed: int,
        *,
        robot: Robot = ANT,
        rules: SiteRules | None = None,
        on_map: bool = False,
    ) -> None:
        """`on_map` it avoids every floor type. In mazes the seed gives each its multiplier."""
        if name not in CLICKS:
            raise InputError(f"unknown scripted operator '{name}'; choose from {', '.join(CLICKS)}")
        self.name, self._seed, self._style = name, seed, CLICKS[name]
        drawn = stream(seed, "multipliers").permutation(MULTIPLIERS).tolist()
        self.multipliers = {} if on_map else dict(zip(FLOOR_NAMES, drawn, strict=True))
        self.cost = HiddenCost(robot, self.multipliers, rules or SiteRules())
        self._routes_to = lru_cache(maxsize=1)(self.cost.routes_to)  # each holds its world
        self._best_route = lru_cache(maxsize=1)(self.cost.best_route)

    @classmethod
    def of(
        cls,
        name: str,
        settings: Settings,
        avoid: str = "",
        lanes: str = "",
        keep: str = "",
        worlds: Worlds | None = None,
    ) -> Self:
        """Make a run's operator, with the rules of `--avoid`, `--lanes` and `--keep`."""
        worlds = worlds or settings.worlds()
        rules = worlds.rules(avoid=avoid, lanes=lanes, keep=keep)
        return cls(name, settings.seed, robot=worlds.robot, rules=rules, on_map=worlds.permanent)

    def answer(
        self, world: World, goal: Point, position: Point, proposal: Point, *occasion: int
    ) -> Answer:
        """Answer a request for a subgoal."""
        if self._style.lazy and _in_sight(world, position, proposal):
            return Answer(Kind.ACCEPTED, proposal)
        return Answer(Kind.ASKED, self.click(world, goal, position, *occasion))

    def answer_route(self, world: World, route: Floats, clicks: int, *occasion: int) -> Answer:
        """Answer a whole route, after so many `clicks` on its task."""
        rng, style = stream(self._seed, "route", *occasion), self._style
        start, goal = (route.item(0, 0), route.item(0, 1)), (route.item(-1, 0), route.item(-1, 1))
        spent = clicks >= CLICKS_PER_TASK
        if rng.random() < style.stray:
            if spent or rng.random() < 0.5:
                return Answer(Kind.ACCEPTED, goal)
            x, y = world.to_map(rng.uniform(0, world.extent)).tolist()
            while world.is_wall((x, y)):
                x, y = world.to_map(rng.uniform(0, world.extent)).tolist()
            return Answer(Kind.ASKED, (x, y))
        if style.lazy and all(map(_in_sight, [world] * len(route), route[:-1], route[1:])):
            return Answer(Kind.ACCEPTED, goal)
        best = self._best_route(world, start, goal)
        shown, least = self.cost.score(world, route), self.cost.score(world, best)
        if (
            shown.cost <= TOLERATED_COST * least.cost
            and shown.broken <= least.broken + TOLERATED_BREACH
        ):
            return Answer(Kind.ACCEPTED, goal)
        if spent:
            return Answer(Kind.SKIPPED, goal)
        aim = best[polylines.distances(best, route).argmax()]
        x, y = rng.normal(aim, style.route_error).tolist()
        return Answer(Kind.ASKED, (x, y))

    def click(self, world: World, goal: Point, position: Point, *occasion: int) -> Point:
        """Return a click on a subgoal."""
        rng, style = stream(self._seed, "click", *occasion), self._style
        if rng.random() < style.stray:
            radius, angle = STRAY_RADIUS * math.sqrt(rng.random()), rng.uniform(0, 2 * math.pi)
            return position[0] + radius * math.cos(angle), position[1] + radius * math.sin(angle)
        aim = self.aim(world, goal, position, rng.uniform(*REACH))
        if aim == goal:
            return goal
        return aim[0] + rng.normal(0, style.error), aim[1] + rng.normal(0, style.error)

    def aim(self, world: World, goal: Point, position: Point, reach: float) -> Point:
        """Return the route's farthest point within reach that a straight line gets to as well."""
        routes = self._routes_to(world, goal)
        try:
            route = routes.path(position)
        except NoRouteError:  # the robot is wedged where no route begins
            return goal
        route[-1], distance = goal, np.hypot(*(route - position).T)
        beyond = np.flatnonzero(distance > (math.inf if self._style.far else reach))
        last = max(1, beyond[0] - 1) if len(beyond) else len(route) - 1
        ahead = [*np.flatnonzero(distance[:last] >= 1.0).tolist(), last]  # the goal may be nearer

        def is_good(number: int) -> bool:
            if self._style.far or not _in_sight(world, position, route[number]):
                return _in_sight(world, position, route[number])
            line, way = route[[0, number]], route[: number + 1]
            return routes.cost_of(line) <= 1.1 * routes.cost_of(way)

        x, y = route[next(filter(is_good, reversed(ahead)), ahead[0])].tolist()
        return x, y


def _in_sight(world: World, start: Point | Floats, end: Point | Floats) -> bool:
    (x, y), (to_x, to_y) = world.to_grid(np.array([start, end])).tolist()
    return kernels.is_clear(walls_of(world), x, y, to_x, to_y, 0.0)
