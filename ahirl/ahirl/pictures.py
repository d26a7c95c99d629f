"""Drawing worlds and routes."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

from ahirl.walking import Walk
from ahirl_core.errors import InputError
from ahirl_core.tasks import Outcome
from ahirl_core.world import World

ROUTES = 12
FORMATS = (
    ".png",
    ".jpg",
    ".jpeg",
    ".webp",
    ".tif",
    ".tiff",
    ".svg",
    ".svgz",
    ".pdf",
    ".eps",
    ".ps",
)
_COLUMNS = 4


def check_format(path: Path) -> None:
    """Refuse a name that is not a picture's."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path}: name a file that ends in one of {', '.join(FORMATS)}")


def draw_world(axes: Axes, world: World) -> None:
    """Draw walls and floor types in the map frame."""
    colours = np.where(world.floors[..., None], colormaps["Pastel1"]((world.floors - 1) % 8), 1.0)
    colours[world.walls] = (0.25, 0.27, 0.3, 1.0)
    width, height = world.extent
    placed = Affine2D().rotate(world.origin[2]).translate(*world.origin[:2]) + axes.transData
    axes.imshow(colours, origin="lower", extent=(0, width, 0, height), transform=placed)
    x, y = world.to_map([(0, 0), (width, 0), (0, height), (width, height)]).T
    axes.set(xlim=(x.min(), x.max()), ylim=(y.min(), y.max()), xticks=[], yticks=[])


def draw_routes(walks: Sequence[Walk], path: Path) -> None:
    """Save a picture with a panel for each walk."""
    rows = math.ceil(len(walks) / _COLUMNS)
    figure = Figure((2.5 * _COLUMNS, 2.7 * rows + 0.3), layout="constrained")
    figure.suptitle("Routes walked with no operator, from the dot to the star")
    for number, walk in enumerate(walks, start=1):
        axes = figure.add_subplot(rows, _COLUMNS, number)
        draw_world(axes, walk.task.world)
        colour = "tab:blue" if walk.outcome is Outcome.SUCCESS else "tab:red"
        axes.plot(*np.transpose(walk.path), "-o", color=colour, markevery=[0])
        axes.plot(*walk.task.goal, "*", color="tab:green", markersize=14)
        axes.set_title(f"{walk.outcome.name.lower()}, {len(walk.path) - 1} steps", fontsize=10)
    figure.savefig(path)
