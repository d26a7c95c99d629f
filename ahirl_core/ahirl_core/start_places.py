"""Where on a world's floor episodes may start and end."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np
from scipy import ndimage

from ahirl_core.arrays import Floats, Ints, Point
from ahirl_core.errors import InputError
from ahirl_core.robots import Robot
from ahirl_core.world import World

SPACING = 0.125  # m between places, at most
COVERED = 1.0  # m from a part of the floor, within which floor counts as covered by it
_TURNS = np.exp(2j * math.pi * np.arange(32) / 32)  # in which a part's extremes are sought


class StartPlaces:
    """Lattice points with room for a start, and the joined part of the floor of each."""

    def __init__(self, world: World, robot: Robot) -> None:
        self._world, self._robot = world, robot
        stride = max(1, int(SPACING / world.lattice_step + 1e-6))
        self._step, every = stride * world.lattice_step, np.s_[::stride, ::stride]
        self._part_map, room = self._label()[every].copy(), world.fine_clearance[every]
        roomy = np.flatnonzero(room >= robot.start_clearance - 1e-6)
        row, col = np.divmod(roomy, room.shape[1])
        self._points = (col + 1j * row) * self._step  # along the grid's axes
        self._parts = self._part_map.take(roomy)
        self._spare = room.take(roomy) - robot.start_clearance
        self._goals = lru_cache(maxsize=4)(self._find_goals)

    @classmethod
    def of(cls, world: World, robot: Robot) -> StartPlaces:
        """Return the places, which are found once for each world and robot."""
        return world.derived((cls, robot), lambda: cls(world, robot))

    def goal(self, rng: np.random.Generator, separation: float) -> Point:
        """Draw a goal that has a start `separation` metres away."""
        x, y = self._sample(self._goals(separation), rng, 1)[0].tolist()
        return x, y

    def starts(
        self, rng: np.random.Generator, count: int, goal: Point, separation: float, other_room: bool
    ) -> Floats:
        """Draw starts that are joined to the goal, as rows of x and y."""
        x, y = self._world.along_grid(goal)
        rows, cols = self._part_map.shape
        row, col = min(round(y / self._step), rows - 1), min(round(x / self._step), cols - 1)
        valid = self._parts == self._part_map[row, col]
        valid &= np.abs(self._points - complex(x, y)) >= separation + self._step
        if other_room:
            mid_x, mid_y = self._world.extent / 2
            across, up = self._points.real > mid_x, self._points.imag > mid_y
            valid &= (across != (x > mid_x)) | (up != (y > mid_y))
        if not valid.any():
            raise InputError(f"no start is {separation} m from the goal and joined to it")
        return self._sample(np.flatnonzero(valid), rng, count)

    def coverage(self, separation: float) -> float:
        """Return the share of the floor within 1 m of the largest part that has episodes."""
        parts, usable = self._label(), np.unique(self._parts[self._goals(separation)])
        largest = usable[np.bincount(parts.ravel())[usable].argmax()]
        world, away = self._world, ndimage.distance_transform_edt(parts != largest)
        middles = away[1::2, 1::2] if world.lattice_step < world.cell else away[:-1, :-1]
        return float((middles[~world.walls] * world.lattice_step <= COVERED).mean())

    def _label(self) -> Ints:
        passable = self._world.fine_clearance >= self._robot.route_clearance - 1e-6
        return np.asarray(ndimage.label(passable, np.ones((3, 3)))[0])

    def _find_goals(self, separation: float) -> Ints:
        """Return the places whose part of the floor reaches far enough from them for a start."""
        far = separation + 2 * self._step  # with room for both points' jitter
        valid, order = np.zeros(len(self._points), bool), np.argsort(self._parts, kind="stable")
        for part in np.split(order, np.flatnonzero(np.diff(self._parts[order])) + 1):
            if not len(points := self._points[part]):
                continue
            if max(np.ptp(points.real), np.ptp(points.imag)) > 2 * far:
                valid[part] = True
            else:
                extremes = points[(points[:, None] * _TURNS).real.argmax(axis=0)]
                valid[part] = np.abs(points[:, None] - extremes).max(axis=1) >= far
        if not valid.any():
            raise InputError(
                f"the map has no room for {self._robot.noun}, which needs two joined places "
                f"{separation} m apart and {self._robot.start_clearance:.2g} m from walls; "
                "--scale enlarges a map"
            )
        return np.flatnonzero(valid)

    def _sample(self, allowed: Ints, rng: np.random.Generator, count: int) -> Floats:
        chosen = allowed[rng.integers(len(allowed), size=count)]
        slack = (self._spare[chosen] / math.sqrt(2)).clip(0, 0.49 * self._step)
        jitter = rng.uniform(-1, 1, (count, 2)) * slack[:, None]
        return self._world.to_map(self._points[chosen, None].view(float) + jitter)
