"""Drawing worlds and routes."""

import base64
import io
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

from ahirl.walking import Walk
from ahirl_core.arrays import Floats, Point
from ahirl_core.errors import InputError
from ahirl_core.rules import SiteRules
from ahirl_core.tasks import Outcome
from ahirl_core.world import World
from ahirl_operator.hidden_cost import HiddenCost

ROUTES = 12
PAGE_DPI = 200
_RASTER = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff")
FORMATS = (*_RASTER, ".svg", ".svgz", ".pdf", ".eps", ".ps")
_COLUMNS = 4
_MOST_CELLS = 4_000_000  # past which a map is drawn coarsely


def check_format(path: Path) -> None:
    """Refuse a name that is not a picture's."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path}: name a file that ends in one of {', '.join(FORMATS)}")


def inline(figure: Figure, dpi: int = PAGE_DPI) -> str:
    """Return a figure as the source of an HTML image."""
    figure.savefig(image := io.BytesIO(), format="png", dpi=dpi)
    return f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}"


def draw_world(axes: Axes, world: World) -> None:
    """Draw walls and floor types in the map frame."""
    world = world.coarse if world.walls.size > _MOST_CELLS else world
    palette = colormaps["Pastel1"]((np.arange(len(world.floor_names) + 1) - 1) % 8, bytes=True)
    palette[0] = 255
    colours = palette[world.floors]
    colours[world.walls] = (64, 69, 77, 255)
    _lay(axes, world, colours)


def draw_rules(axes: Axes, world: World, rules: SiteRules) -> None:
    """Draw the areas to avoid, and the lanes, with an arrow on each that is one-way."""
    cells = world.coarse
    avoided = rules.avoided(cells.centres(np.arange(cells.walls.size))).reshape(cells.walls.shape)
    _lay(axes, cells, np.where((avoided & ~cells.walls)[..., None], to_rgba("tab:orange", 0.4), 0))
    axes.add_collection(LineCollection(list(rules.lanes), colors="0.8", linewidths=5, zorder=1))
    for start, end in rules.lanes[rules.one_way]:
        middle, along = (start + end) / 2, (end - start) / np.hypot(*(end - start))
        arrow = {"arrowstyle": "-|>", "color": "black", "linewidth": 0}
        axes.annotate("", middle + along / 2, middle - along / 2, arrowprops=arrow)


def draw_paths(
    axes: Axes, paths: Sequence[Floats], good: Sequence[bool], goals: Sequence[Point] = ()
) -> None:
    """Draw paths from a dot, in blue if good and else in red. A star marks each goal, or end."""
    for path, is_good, goal in zip(paths, good, goals or [p[-1] for p in paths], strict=True):
        colour = "tab:blue" if is_good else "tab:red"
        axes.plot(*path.T, "-o", color=colour, markevery=[0], markersize=4, linewidth=1.2)
        axes.plot(*goal, "*", color=colour, markersize=9)


def save_walks(walks: Sequence[Walk], path: Path) -> None:
    """Save a picture of walks: all on one panel in one building, or else each on its own."""
    worlds = list(dict.fromkeys(walk.task.world for walk in walks))
    columns, rows = min(len(worlds), _COLUMNS), math.ceil(len(worlds) / _COLUMNS)
    size = (2.5 * columns + 1, 2.7 * rows + 0.3) if len(worlds) > 1 else _size_for(worlds[0])
    figure = Figure(size, layout="constrained")
    figure.suptitle("Walked with no operator, from the dot to the star; red if it failed")
    for number, world in enumerate(worlds, start=1):
        axes = figure.add_subplot(rows, columns, number)
        here = [w for w in walks if w.task.world is world]
        draw_world(axes, world)
        reached = [walk.outcome is Outcome.SUCCESS for walk in here]
        draw_paths(axes, [w.path for w in here], reached, [w.task.goal for w in here])
        for walk in here:
            if walk.outcome is not Outcome.SUCCESS:
                axes.plot(*np.transpose([walk.path[-1], walk.task.goal]), ":", color="tab:red")
        if len(here) == 1:
            ending = f"{here[0].outcome.name.lower()}, {len(here[0].path) - 1} steps"
            axes.set_title(ending, fontsize=10)
    figure.savefig(path)


def save_routes(
    world: World, cost: HiddenCost, panels: Mapping[str, Sequence[Floats]], path: Path
) -> None:
    """Save a picture of planned routes over a site's rules, with a panel for each title."""
    width, height = _size_for(world)
    shrunk = min(1.0, 1.6 / len(panels))
    figure = Figure((width * shrunk * len(panels), height * shrunk + 0.6), layout="constrained")
    figure.supxlabel(
        "Routes run from the dot to the star, and are red if they break a rule.\n"
        "Orange: areas to avoid. Grey: lanes, one-way where they have an arrow.",
        fontsize=10,
    )
    for number, (title, routes) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(1, len(panels), number, title=title)
        draw_world(axes, world)
        draw_rules(axes, world, cost.rules)
        draw_paths(axes, routes, [cost.score(world, route).clean for route in routes])
    figure.savefig(path)


def save_over_recorded(
    world: World, recorded: Sequence[Floats], panels: Mapping[str, Sequence[Floats]], path: Path
) -> None:
    """Save a picture of planned routes over recorded ones, with a panel for each title."""
    width, height = world.extent
    figure = Figure((11, np.clip(5.5 * height / width, 2.5, 9) + 1), layout="constrained")
    for number, (title, routes) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(1, len(panels), number, title=title)
        draw_world(axes, world)
        for driven, planned in zip(recorded, routes, strict=True):
            lines = axes.plot(*driven.T, color="tab:orange", linewidth=2.5, alpha=0.45)
            lines += axes.plot(*planned.T, "-o", color="tab:blue", lw=1, ms=3, markevery=[0])
    figure.legend(lines, ["recorded", "planned, from the dot"], loc="outside lower center", ncols=2)
    figure.savefig(path)


def _size_for(world: World) -> tuple[float, float]:
    sides = np.ptp(world.corners, axis=0)
    width, height = 9 * sides / sides.max()
    return max(width, 6.0), max(height, 2.0) + 0.4


def _lay(axes: Axes, world: World, colours: Floats) -> None:
    """Show a colour for each of a world's cells."""
    width, height = world.extent
    placed = Affine2D().rotate(world.origin[2]).translate(*world.origin[:2]) + axes.transData
    axes.imshow(colours, origin="lower", extent=(0, width, 0, height), transform=placed)
    x, y = world.corners.T
    axes.set(xlim=(x.min(), x.max()), ylim=(y.min(), y.max()), xticks=[], yticks=[])
