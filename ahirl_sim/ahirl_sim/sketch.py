"""A quick drawing of an episode from above, for people. It needs no OpenGL."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from ahirl_core.arrays import Array, Floats, Point
from ahirl_core.robots import heading
from ahirl_core.tasks import Task
from ahirl_sim import lidar
from ahirl_sim.bodies import body_of

SIZE = 480  # pixels a side
SPAN = 32.0  # m: of a larger map, only this much round the robot is shown
_FINE = 2  # times as many pixels are drawn, and then averaged, for smooth edges

WALL, FLOOR, TRAIL, GOAL = (64, 69, 77), (250, 249, 245), (31, 119, 180), (44, 160, 44)
SEEN = (255, 200, 0, 64)
_TINTS = [(179, 205, 227), (204, 235, 197), (251, 180, 174), (254, 217, 166), (222, 203, 228)]
_PALETTE = np.array([WALL, FLOOR, *[*_TINTS, (255, 255, 170)] * 9], np.uint8)


def sketch(
    task: Task, qpos: Floats, trail: Sequence[Point] | Floats = (), *, scan: bool = False
) -> Array:
    """Return RGB bytes as [row, col, channel]. The grid's rows run upward, as in a map's image.

    With `scan`, the floor that the lidar sees is tinted.
    """
    world, size = task.world, SIZE * _FINE
    span = min(SPAN, float(world.extent.max()))
    scale, spare = size / span, world.extent - span
    centred = world.to_grid(qpos[:2]) - span / 2
    corner = np.where(spare > 0, np.clip(centred, 0, np.maximum(spare, 0)), spare / 2)

    def pixels(points: Sequence[Sequence[float]] | Floats) -> list[Point]:
        x, y = ((world.to_grid(np.array(points)[:, :2]) - corner) * scale).T
        return list(zip(x.tolist(), (size - y).tolist(), strict=True))

    image = _ground(task, corner, span).resize((size, size), Image.Resampling.NEAREST)
    pen = ImageDraw.Draw(image, "RGBA")
    if scan:
        angles = heading(qpos) + lidar.BEAM_ANGLE * np.arange(lidar.BEAMS)
        beams = lidar.scan(world, qpos)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
        pen.polygon(pixels(qpos[:2] + beams), SEEN)
    if len(trail) > 1:
        pen.line(pixels(trail), TRAIL, 2 * _FINE, joint="curve")
    pen.circle(pixels([task.goal])[0], max(task.robot.success_radius * scale, 4 * _FINE), GOAL)
    for solid in sorted(body_of(task.robot).skeleton.solids_at(qpos), key=lambda each: each.top):
        ends, radius = pixels([solid.start, solid.end]), solid.radius * scale
        pen.line(ends, solid.rgb, round(2 * radius))
        if solid.rounded or abs(solid.end[2] - solid.start[2]) > solid.radius / 4:  # or upright
            for end in ends:
                pen.circle(end, radius, solid.rgb)
    return np.asarray(image.reduce(_FINE))


def _ground(task: Task, corner: Floats, span: float) -> Image.Image:
    """Sample the walls and floors of the square whose lower left corner is given."""
    world, along = task.world, (np.arange(SIZE) + 0.5) * span / SIZE
    cols, rows = np.floor((corner[:, None] + along) / world.cell).astype(int)
    height, width = world.walls.shape
    on_map = np.outer((rows >= 0) & (rows < height), (cols >= 0) & (cols < width))
    cells = np.ix_(rows.clip(0, height - 1), cols.clip(0, width - 1))
    kinds = np.where(on_map & ~world.walls[cells], 1 + world.floors[cells], 0)
    return Image.fromarray(_PALETTE.take(kinds[::-1], axis=0))
