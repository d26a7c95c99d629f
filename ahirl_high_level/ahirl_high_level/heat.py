"""Heat maps of a plan, with 1 to 98 for each cell of the floor."""

import math

import numpy as np

from ahirl_core.arrays import Ints
from ahirl_core.robots import Robot
from ahirl_core.world import World
from ahirl_high_level.policy import Plan

COST_SPAN = 30.0  # times the cheapest floor's cost, at which the heat is full
DOUBT_SPAN = 2.0
DOUBT_SAMPLES = 1200
COLDEST, HOTTEST = 1, 98  # RViz gives 0, 99 and 100 colours outside its scale


def cost_heat(plan: Plan, world: World, robot: Robot) -> Ints:
    """Return the learned cost on a log scale. A policy that has none leaves the map cold."""
    cost = plan.cost()
    if cost is None:
        return np.zeros(world.walls.shape, np.int8)
    return _heat(np.log(cost / cost[~world.walls].min()) / math.log(COST_SPAN), world)


def doubt_heat(plan: Plan, world: World, robot: Robot) -> Ints:
    """Return the doubt of a robot that stands at each place. From 50 up, it would ask."""
    rows, cols = world.walls.shape
    stride = math.ceil(math.sqrt(rows * cols / DOUBT_SAMPLES))
    row, col = (np.minimum(np.arange(0, n, stride) + stride // 2, n - 1) for n in (rows, cols))
    places = world.centres((row[:, None] * cols + col).ravel())
    doubts = plan.doubts(*robot.at_rest(np.pad(places, ((0, 0), (0, 1)))))
    coarse = doubts.reshape(len(row), len(col)) / DOUBT_SPAN
    return _heat(coarse.repeat(stride, axis=0).repeat(stride, axis=1)[:rows, :cols], world)


def _heat(shares: np.ndarray, world: World) -> Ints:
    heat = np.round(np.clip(100 * shares, COLDEST, HOTTEST))
    return np.where(world.walls, 0, heat).astype(np.int8)
