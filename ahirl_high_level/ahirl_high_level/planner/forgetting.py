"""Making an area as if it had never been taught."""

import numpy as np
from PIL import Image, ImageDraw
from scipy.sparse.linalg import LinearOperator, lsqr

from ahirl_core.arrays import Bools, Floats
from ahirl_core.kernels import DIRECTIONS, SPACING
from ahirl_core.roadmap import Roadmap
from ahirl_high_level.planner.cost_map import Terrain
from ahirl_high_level.planner.densities import HEADING
from ahirl_high_level.planner.fields import CHANNELS
from ahirl_high_level.planner.memory import BEST, PRIOR

MARGIN = 3  # cells about the outline that go with it, since a learned area fades out
FIRMNESS = 4.0  # how much more an error counts inside the area than outside it
STEPS = 40


def without_area(terrain: Terrain, table: Floats, outline: Floats) -> Floats:
    """Return the weights whose fields are 0 within an outline, and elsewhere as near as can be."""
    fields, inside = terrain.fields, _within(terrain.roadmap, outline)
    if fields is None or not inside.any():
        return table
    touched = fields.at(np.flatnonzero(inside))[1]
    firmness = np.where(inside, FIRMNESS, 1).astype(np.float32)[:, None]
    taught = fields.log_cost(table[BEST])

    def spread(change: Floats) -> Floats:
        whole = np.zeros_like(table[BEST])
        whole[touched] = change.reshape(-1, CHANNELS)
        return whole

    operator = LinearOperator(
        (taught.size, len(touched) * CHANNELS),
        lambda change: (firmness * fields.log_cost(spread(change))).ravel(),
        lambda errors: fields.transposed(firmness * errors.reshape(-1, DIRECTIONS))[
            touched
        ].ravel(),
    )
    change = lsqr(operator, (-firmness * taught * inside[:, None]).ravel(), 1.0, iter_lim=STEPS)[0]
    table = table.copy()
    table[[BEST, PRIOR]] = table[BEST] + spread(change)
    return table


def without_rows(terrain: Terrain, table: Floats, columns: int, outline: Floats) -> Floats:
    """Return a flat table of routes without their metres within an outline."""
    rows, roadmap = table.reshape(-1, columns), terrain.roadmap
    return rows[~_within(roadmap, outline)[roadmap.nodes(rows[:, :HEADING])]].ravel()


def _within(roadmap: Roadmap, outline: Floats) -> Bools:
    image = Image.new("1", roadmap.shape[::-1])
    corners = np.clip(roadmap.world.to_grid(outline) / SPACING - 0.5, -1e5, 1e5)
    points = [*map(tuple, corners.tolist())]
    drawing = ImageDraw.Draw(image)
    drawing.polygon(points, fill=1)
    drawing.line([*points, points[0]], fill=1, width=2 * MARGIN + 1, joint="curve")
    return np.asarray(image).ravel()
