"""A planar lidar at the robot's centre. It is exact, and stays level when the robot tilts."""

import math

import numpy as np

from ahirl_core.arrays import Bools, Floats
from ahirl_core.errors import InputError
from ahirl_core.kernels import compiled
from ahirl_core.robots import heading
from ahirl_core.world import World

BEAMS = 360  # anticlockwise, with the first straight ahead
BEAM_ANGLE = 2 * math.pi / BEAMS
MAX_RANGE = 25.0  # m: what a beam gives that meets no wall


def scan(world: World, qpos: Floats) -> Floats:
    """Return each beam's distance to a wall, as float32. All are 0 from inside a wall."""
    row, col = world.locate((qpos.item(0), qpos.item(1)))
    yaw = float(heading(qpos)) - world.origin[2]
    return _cast(world.walls, row, col, yaw, world.cell)


def check_scan(ranges: Floats) -> None:
    """Raise unless this could be a scan. A range past `MAX_RANGE`, or inf, counts as that."""
    if ranges.shape != (BEAMS,) or not (ranges >= 0).all():
        raise InputError(f"a scan is {BEAMS} ranges in metres, none negative or NaN")


@compiled
def _cast(walls: Bools, row: float, col: float, yaw: float, cell: float) -> Floats:
    """Follow each beam through the cells that it crosses (Amanatides and Woo, 1987)."""
    ranges, (rows, cols) = np.zeros(BEAMS, np.float32), walls.shape
    for beam in range(BEAMS):
        right, up = math.cos(yaw + beam * BEAM_ANGLE), math.sin(yaw + beam * BEAM_ANGLE)
        per_col, per_row = 1 / max(abs(right), 1e-12), 1 / max(abs(up), 1e-12)
        r, c, travelled = math.floor(row), math.floor(col), 0.0
        next_col = (c + 1 - col if right >= 0 else col - c) * per_col
        next_row = (r + 1 - row if up >= 0 else row - r) * per_row
        while travelled * cell < MAX_RANGE and 0 <= r < rows and 0 <= c < cols and not walls[r, c]:
            if next_col < next_row:
                travelled, next_col, c = next_col, next_col + per_col, c + (1 if right >= 0 else -1)
            else:
                travelled, next_row, r = next_row, next_row + per_row, r + (1 if up >= 0 else -1)
        ranges[beam] = min(travelled * cell, MAX_RANGE)
    return ranges
