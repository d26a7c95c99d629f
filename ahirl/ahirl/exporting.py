"""The learned cost of a map as a graded mask, for Nav2's keep-out filter."""

import math
from pathlib import Path

import numpy as np

from ahirl_core.arrays import Floats
from ahirl_core.map_files import read_map
from ahirl_core.map_server import OccupancyMap
from ahirl_core.mazes import GENERATORS
from ahirl_core.world import World

HIGHEST = 99  # 100 would be lethal
COST_SPAN = 20.0  # times the cheapest floor's cost, which gets the highest value
INDIFFERENT = 1.5  # times the cheapest floor's cost, under which a place gets 0


def source_of(world: World, name: str) -> OccupancyMap:
    """Return the map that a world was made of, as its user's robot knows it: with no `--scale`."""
    if name in GENERATORS:
        return OccupancyMap(world.walls.astype(np.int8), world.cell, world.origin)
    return read_map(Path(name))[0]


def graded_mask(cost: Floats, world: World, source: OccupancyMap, scale: float) -> OccupancyMap:
    """Lay a world's cost on its source map's pixels, on a log scale from 0 to 99."""
    ratio = cost / cost[~world.walls].min()
    grade = np.log(ratio / INDIFFERENT) / math.log(COST_SPAN / INDIFFERENT)
    values = np.round(HIGHEST * np.clip(grade, 0, 1)).astype(np.int8)
    # The two grids share their origin and axes.
    step = source.resolution * scale / world.cell
    rows, cols = (((np.arange(count) + 0.5) * step).astype(int) for count in source.values.shape)
    return OccupancyMap(values[np.ix_(rows, cols)], source.resolution, source.origin)
