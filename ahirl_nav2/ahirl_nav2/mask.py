"""Taught costs as a mask for Nav2's keep-out filter, graded for the planner that reads it.

The filter turns a mask's value v into the cell cost c = 2.54 v. Against a free cell, NavFn charges
1 + 0.016 c, and Smac 1 + k c / 252 with k its `cost_travel_multiplier`.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ahirl_core.arrays import Floats, Ints
from ahirl_core.kernels import DIRECTIONS, SPACING
from ahirl_core.map_server import UNKNOWN, OccupancyMap
from ahirl_core.roadmap import Roadmap

Nav2Planner = Literal["navfn", "smac"]
TITLES = {"navfn": "NavFn", "smac": "Smac 2D"}
HIGHEST = 99  # 100 would be lethal
INDIFFERENT = 1.2  # a cost within this factor of plain floor's counts as plain
LEAST_AREA = 1.5  # m², under which cheap floor is no lane
SHUNNED, FIRM = 2.0, 10.0  # the cost from which there is an area to avoid, and what it is raised to
MULTIPLIERS = 2, 20  # Nav2's usual k, and the greatest that is written


@dataclass(frozen=True)
class Grading:
    """Costs are in times plain floor. A mask can only add, so lanes get 0 and plain floor more.

    Where the planner's span is too small for all from `cheapest` to `dearest`, lanes keep their
    share of it on a log scale. Dearer floor is exact up to the span's end, and level from there.
    """

    planner: Nav2Planner
    cheapest: float  # of the lanes; 1 if there are none
    dearest: float  # of the areas to avoid; 1 if there are none

    @classmethod
    def of(cls, planner: Nav2Planner, costs: Floats) -> "Grading":
        """Fit the costs of the open nodes, leaving out the extreme tenth at each end."""
        cheap, dear = costs[costs < 1], costs[costs > 1]
        has_lanes = len(cheap) * SPACING**2 >= LEAST_AREA
        return cls(
            planner,
            float(np.quantile(cheap, 0.1)) if has_lanes else 1.0,
            float(np.quantile(dear, 0.9)) if len(dear) else 1.0,
        )

    @property
    def multiplier(self) -> float:
        """Smac's k: the least that holds the whole range."""
        return float(np.clip(math.ceil(self.dearest / self.cheapest) - 1, *MULTIPLIERS))

    @property
    def slope(self) -> float:
        """What each step of the mask's value adds to the planner's charge."""
        return 2.54 * (0.016 if self.planner == "navfn" else self.multiplier / 252)

    def values(self, costs: Floats) -> Ints:
        """Return the mask's value for each cost."""
        taught, held = math.log(self.dearest / self.cheapest), math.log1p(HIGHEST * self.slope)
        power = held / taught if taught > held else 1.0
        charge = np.where(costs < 1, costs**power, costs) / self.cheapest**power
        return np.clip(np.round((charge - 1) / self.slope), 0, HIGHEST).astype(np.int8)

    def charged(self, values: Ints) -> Floats:
        """Return what the planner charges for each value, in times plain floor."""
        return np.asarray((1 + self.slope * values) / (1 + self.slope * self.values(np.ones(1))))

    def held(self, cost: float) -> float:
        """Return what is left of one cost once the planner has read the mask."""
        return float(self.charged(self.values(np.array([cost])))[0])


def firmed(costs: Floats, dearest: float) -> Floats:
    """Raise the areas to avoid, which are what costs at least the square root of `dearest`.

    Clicks show only the least cost that makes AHIRL go round. A planner that weighs walls
    differently would cut across at that cost.
    """
    if dearest < SHUNNED:
        return costs
    return np.where(costs >= math.sqrt(dearest), np.maximum(costs, FIRM), costs)


def undirected(cost: Floats) -> Floats:
    """Return one cost for each node of `cost[node, direction]`: that of its cheapest line.

    A line costs the geometric mean of its two directions, so being one-way makes it no lane.
    """
    logs = np.log(np.clip(cost, 1e-3, 1e3)).reshape(len(cost), 2, DIRECTIONS // 2)
    least = logs.mean(axis=1).min(axis=1)
    return np.exp(np.where(np.abs(least) < math.log(INDIFFERENT), 0, least))


def laid_on(source: OccupancyMap, scale: float, roadmap: Roadmap, values: Ints) -> OccupancyMap:
    """Lay each node's value on the pixels of the map that the world was made of, at `scale`.

    Unknown pixels stay unknown: the filter would make free space of a 0 there.
    """
    step = source.resolution * scale / SPACING  # the two grids share their origin and axes
    rows, cols = (
        np.minimum(((np.arange(pixels) + 0.5) * step).astype(int), nodes - 1)
        for pixels, nodes in zip(source.values.shape, roadmap.shape, strict=True)
    )
    pixels = values.reshape(roadmap.shape)[np.ix_(rows, cols)]
    pixels[source.values == UNKNOWN] = UNKNOWN
    return OccupancyMap(pixels, source.resolution, source.origin)
