"""Kinds of place. The planner learns one cost for each kind, and is told none."""

from collections.abc import Sequence

import numpy as np

from ahirl_core.arrays import Ints
from ahirl_core.world import World

BAND_WIDTH = 0.25  # m
BANDS = 10  # in a wall, then eight distances from one, then open floor


def kinds(world: World, floor_names: Sequence[str]) -> Ints:
    """Return floor * BANDS + band for each cell. A floor that is not named counts as plain."""
    band = np.minimum(np.ceil(world.clearance / BAND_WIDTH), BANDS - 1).astype(np.intp)
    known = [floor_names.index(n) + 1 if n in floor_names else 0 for n in world.floor_names]
    return np.where(world.walls, 0, np.array([0, *known])[world.floors] * BANDS + band)


def opened(kinds: Ints) -> Ints:
    """Return the kind that each place would be with no wall near it."""
    return kinds - kinds % BANDS + BANDS - 1
