"""A hall with a shelf down its middle, and costmaps of it."""

import numpy as np
from scipy import ndimage

from ahirl_core import polylines
from ahirl_core.map_server import OccupancyMap
from ahirl_core.world import World
from ahirl_high_level.labels import Kind, Label
from ahirl_high_level.run import Run
from ahirl_nav2.costmap import HIGHEST_FREE, INSCRIBED, LETHAL, Costmap

_walls = np.pad(np.zeros((116, 236), bool), 2, constant_values=True)
_walls[50:70, 60:180] = True
HALL = World.from_grid(_walls, 0.05)  # 12 x 6 m; the shelf spans x 3 to 9, and y 2.5 to 3.5
WEST, EAST = (1.0, 3.0), (11.0, 3.0)


def goes_north(path):
    return path[np.abs(path[:, 0] - 6).argmin(), 1] > 3


def hall_run(folder):
    """Write hall.yaml, and a run that goes east by the north side and back by the south side."""
    OccupancyMap(100 * HALL.walls, HALL.cell, HALL.origin).write(folder / "hall.yaml")
    with Run.write(folder / "run", world=str(folder / "hall.yaml"), robot="wheeled") as run:
        settings = run.settings
        briefing = settings.briefing(settings.worlds())
        lap = np.array([WEST, (2.5, 4.7), (9.5, 4.7), EAST, (9.5, 1.3), (2.5, 1.3), WEST])
        drives = [polylines.resample(each, 0.1) for each in (lap[:4], lap[3:])] * 8
        run.store.add([_trip(number, route, briefing) for number, route in enumerate(drives)])
        run.checkpoints().fit(run.store.labels())
    return folder / "run"


def _trip(number, route, briefing):
    (x, y), goal, robot = route[0], tuple(route[-1].tolist()), briefing.robot
    place = {"world": HALL, "goal": goal, "point": goal, "route": route, "briefing": briefing}
    state = {"qpos": robot.standing((x, y, 0.0)), "qvel": np.zeros(robot.nv)}
    state |= {"time": 0.0, "response_time": 0.0}
    return Label(id=str(number), episode=number, step=0, kind=Kind.TRIP, **place, **state)


def inflated(*posts, radius=0.22, resolution=0.05):
    """Each post is an x, a y and a radius. The decay is that of Nav2's usual inflation layer."""
    y, x = (np.indices((round(6 / resolution), round(12 / resolution))) + 0.5) * resolution
    lethal = HALL.walls.ravel()[HALL.cells(np.stack([x, y], axis=-1))]
    for at_x, at_y, size in posts:
        lethal |= np.hypot(x - at_x, y - at_y) <= size
    away = ndimage.distance_transform_edt(~lethal) * resolution
    decay = HIGHEST_FREE * np.exp(-3 * (away - radius))
    cells = np.select([lethal, away <= radius, away <= 0.7], [LETHAL, INSCRIBED, decay], 0)
    return Costmap(cells.astype(np.uint8), resolution, (0.0, 0.0))
