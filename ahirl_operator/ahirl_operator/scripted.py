"""Scripted operators, which stand in for people. No learner may look in here."""

import math
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from ahirl_core.arrays import Bools, Floats, Point
from ahirl_core.errors import InputError
from ahirl_core.map_files import load_mask
from ahirl_core.mazes import FLOOR_NAMES
from ahirl_core.robots import ANT
from ahirl_core.routes import IMPASSABLE, Routes, line_cells
from ahirl_core.seeds import stream
from ahirl_core.world import World
from ahirl_high_level.settings import Settings

# The Gaussian error of a click in m, and the share of clicks that land anywhere near the ant.
CLICKS = {"scripted": (0.25, 0.0), "sloppy": (0.6, 0.1), "random": (0.0, 1.0)}
MULTIPLIERS = (0.5, 1.0, 1.0, 3.0, 8.0, 20.0)
AVOIDED = 20.0  # the multiplier of a user's own floor type, and of an area to avoid
REACH = (2.0, 3.0)  # m
STRAY_RADIUS = 3.0  # m


class ScriptedOperator:
    """Clicks along the cheapest route under a hidden cost."""

    def __init__(self, name: str, seed: int, *, avoid: Bools | None = None) -> None:
        """`avoid` marks cells that the operator keeps off, though the map shows nothing there."""
        if name not in CLICKS:
            raise InputError(f"unknown scripted operator '{name}'; choose from {', '.join(CLICKS)}")
        self.name, self._seed, self._avoid = name, seed, avoid
        dealt = stream(seed, "multipliers").permutation(MULTIPLIERS).tolist()
        self.multipliers = dict(zip(FLOOR_NAMES, dealt, strict=True))
        self._search = lru_cache(maxsize=128)(self._search_now)

    @classmethod
    def of(cls, name: str, settings: Settings, avoid: str = "") -> Self:
        """Make a run's operator. `avoid` names a mask file."""
        if not avoid:
            return cls(name, settings.seed)
        worlds = settings.worlds()
        if (world := worlds.fixed) is None or not worlds.permanent:
            raise InputError(f"--avoid is for map files, and '{settings.world}' is not one")
        return cls(name, settings.seed, avoid=load_mask(Path(avoid), world.coarse, settings.scale))

    def hidden_cost(self, world: World) -> Floats:
        """Return each cell's cost per metre, leaving aside what is impassable."""
        world = world.coarse
        floors = np.array(
            [1.0, *(self.multipliers.get(name, AVOIDED) for name in world.floor_names)]
        )
        multiplier = floors[world.floors]
        if self._avoid is not None:
            multiplier[self._avoid] = AVOIDED
        return np.asarray(multiplier * (1 + 30 * np.maximum(0, 1.3 - world.clearance) ** 2))

    def click(self, world: World, goal: Point, position: Point, *occasion: int) -> Point:
        """Return a click. `occasion` numbers it, so that it is the same in every rerun."""
        rng = stream(self._seed, "click", *occasion)
        error, stray = CLICKS[self.name]
        if rng.random() < stray:
            radius, angle = STRAY_RADIUS * math.sqrt(rng.random()), rng.uniform(0, 2 * math.pi)
            return position[0] + radius * math.cos(angle), position[1] + radius * math.sin(angle)
        aim = self.aim(world, goal, position, rng.uniform(*REACH))
        if aim == goal:
            return goal
        return aim[0] + rng.normal(0, error), aim[1] + rng.normal(0, error)

    def aim(self, world: World, goal: Point, position: Point, reach: float) -> Point:
        """Return the route's farthest point within reach that a straight line gets to as well."""
        world = world.coarse
        cost, routes = self._search(world, goal)
        route = routes.path(position)
        distance = np.hypot(*(route - position).T)
        beyond = np.flatnonzero(distance > reach)
        count = max(2, beyond[0]) if len(beyond) else len(route)
        route, distance = route[:count], distance[:count]

        def line_cost(starts: Floats, ends: Floats, samples: int) -> Floats:
            mean = cost.ravel()[line_cells(world, starts, ends, samples)].mean(axis=1)
            return np.asarray(mean * np.hypot(*(ends - starts).T))

        by_route = np.cumsum(line_cost(route[:-1], route[1:], 4))
        straight = line_cost(route[0], route[1:], 24) <= 1.1 * by_route
        ahead = distance[1:] >= 1.0
        ahead[-1] = True  # the goal may be nearer than that
        good = np.flatnonzero(straight & ahead)
        x, y = route[1 + (good[-1] if len(good) else ahead.argmax())].tolist()
        return x, y

    def _search_now(self, world: World, goal: Point) -> tuple[Floats, Routes]:
        cost = np.where(world.clearance < ANT.least_clearance, IMPASSABLE, self.hidden_cost(world))
        return cost, Routes.search(world, cost, goal)
