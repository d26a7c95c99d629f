"""Scripted drives, which stand in for a person with a joystick. No learner may look in here."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np
from scipy import ndimage

from ahirl.route_evaluation import SEPARATION
from ahirl.trips.driving_bag import RATE
from ahirl_core import polylines
from ahirl_core.arrays import Floats, Point
from ahirl_core.errors import InputError
from ahirl_core.rules import SiteRules
from ahirl_core.seeds import stream
from ahirl_core.tasks import Scenario
from ahirl_core.world import World
from ahirl_operator.hidden_cost import HiddenCost

TRIES = 200  # at finding a drive's goal
WOBBLE = 0.12  # m: the standard deviation of the steering error, which changes over about 2 m
NOISE = 0.01  # m: the standard deviation of the error of each recorded position
_FINE = 0.05  # m


def errands(world: World, cost: HiddenCost, seed: int, breaking: float = 0.0) -> Iterator[Floats]:
    """Yield routes to random goals, each from the end of the one before.

    They are the cheapest, but for the share `breaking`: each of those is a short cut that does
    break a rule.
    """
    rng, careless = stream(seed, "errands"), replace(cost, rules=SiteRules())
    scenario = Scenario(world, (0.0, 0.0), SEPARATION, robot=cost.robot)
    starts = (scenario.with_any_goal(rng).goal for _ in range(TRIES))
    here = next((each for each in starts if not cost.rules.avoided(np.array([each]))[0]), None)
    for number in count():
        breaks = int((number + 1) * breaking + 1e-9) > int(number * breaking + 1e-9)
        for x, y in _goals(scenario, here, cost.rules, rng) if here else ():
            assert here
            route = (careless if breaks else cost).best_route(world, here, (x, y))
            if not (breaks and cost.score(world, route).clean):
                break
        else:
            which = "breaks a rule" if breaks else "has its ends outside the areas to avoid"
            raise InputError(f"found no drive of {SEPARATION:g} m that {which}")
        here = x, y
        yield route


def _goals(
    scenario: Scenario, start: Point, rules: SiteRules, rng: np.random.Generator
) -> list[Point]:
    points = replace(scenario, goal=start).starts(rng, TRIES)[:, :2]
    return [(x, y) for x, y in points[~rules.avoided(points)].tolist()]


def drive(route: Floats, world: World, radius: float, rng: np.random.Generator) -> Floats:
    """Return positions at `RATE` along a route, and then at its end for 5 to 30 s.

    The driver goes at 0.35 to 0.5 m/s, wobbles as far as walls allow, and pauses for 1 to 6 s about
    every 15 m. In one pause in three it backs up by half a metre.
    """
    line = ndimage.gaussian_filter1d(polylines.resample(route, _FINE), 3, axis=0, mode="nearest")
    error = ndimage.gaussian_filter1d(rng.normal(size=line.shape), 0.8 / _FINE, axis=0)
    error *= WOBBLE * np.sqrt(2 * np.sqrt(np.pi) * 0.8 / _FINE)
    along = np.linspace(0, length := polylines.length(line), len(line))
    room = np.array([world.clearance_at((x, y)) - radius for x, y in line.tolist()])
    room = np.clip(np.minimum(room, np.minimum(along, length - along)), 0, None)
    line += error * np.minimum(1, room / np.hypot(*error.T))[:, None]

    speed = rng.uniform(0.35, 0.5)
    knots = [(0.0, 0.0)]  # metres along the route, and the seconds spent getting there
    for place in np.sort(rng.uniform(0, length, rng.poisson(length / 15))):
        knots += [(place, (place - knots[-1][0]) / speed), (place, rng.uniform(1, 6))]
        if rng.random() < 1 / 3:
            knots.append((max(0, place - 0.5), 0.5 / speed))
    knots += [(length, (length - knots[-1][0]) / speed), (length, rng.uniform(5, 30))]
    places, spent = np.transpose(knots)
    at = np.interp(np.arange(0, spent.sum(), 1 / RATE), spent.cumsum(), places)
    exact = np.column_stack([np.interp(at, along, values) for values in line.T])
    return exact + rng.normal(0, NOISE, exact.shape)
