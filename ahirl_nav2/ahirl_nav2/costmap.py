"""Nav2's global costmap."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from ahirl_core.arrays import Bools, Ints, Point
from ahirl_core.errors import InputError
from ahirl_core.world import MAX_COORDINATE, World

# The cell values of nav2_costmap_2d. With its centre in an inscribed cell, the robot collides.
HIGHEST_FREE, INSCRIBED, LETHAL, UNKNOWN = 252, 253, 254, 255


@dataclass(frozen=True, eq=False)
class Costmap:
    """`cells[row, col]` are bytes. Rows run along the map frame's y: a costmap is never turned."""

    cells: Ints
    resolution: float
    origin: Point

    def __post_init__(self) -> None:
        placed = all(abs(value) <= MAX_COORDINATE for value in self.origin)
        if not (self.cells.size and placed and 1e-4 <= self.resolution < math.inf):
            raise InputError("the costmap is empty, or its resolution or origin is not usable")

    def same_as(self, other: "Costmap") -> bool:
        """Tell whether both have the same values in the same places."""
        placed_alike = (self.resolution, self.origin) == (other.resolution, other.origin)
        return placed_alike and np.array_equal(self.cells, other.cells)

    def patched(self, row: int, col: int, patch: Ints) -> "Costmap":
        """Return the costmap with a rectangle of it replaced."""
        cells = self.cells.copy()
        window = cells[row : row + patch.shape[0], col : col + patch.shape[1]]
        if window.shape != patch.shape:
            raise InputError("the update reaches past the costmap's edge")
        window[:] = patch
        return replace(self, cells=cells)

    def contains(self, points: ArrayLike) -> Bools:
        """Tell which points lie on the costmap."""
        index = (np.asarray(points) - self.origin) / self.resolution
        return np.asarray(((index >= 0) & (index < self.cells.shape[::-1])).all(axis=-1))

    def at(self, points: ArrayLike) -> Ints:
        """Return the value under each point; unknown off the costmap."""
        inside = self.contains(points)
        index = ((np.asarray(points) - self.origin) / self.resolution).astype(np.intp)
        return np.where(inside, self.cells[index[..., 1] * inside, index[..., 0] * inside], UNKNOWN)

    def blocked(self, world: World) -> Bools:
        """Mark the cells of an unturned world in which the robot's centre may not be."""
        blocked = self.cells >= INSCRIBED
        if (finer := world.cell / self.resolution) > 1.001:
            blocked = ndimage.maximum_filter(blocked, 2 * math.ceil(finer / 2) + 1)
        for axis, count in enumerate(world.walls.shape):
            centres = world.origin[1 - axis] + (np.arange(count) + 0.5) * world.cell
            index = np.floor((centres - self.origin[1 - axis]) / self.resolution).astype(np.intp)
            if not np.array_equal(index, np.arange(blocked.shape[axis])):
                outside = (index < 0) | (index >= blocked.shape[axis])
                blocked = blocked.take(index, axis, mode="clip") | np.expand_dims(outside, 1 - axis)
        return np.asarray(blocked)
