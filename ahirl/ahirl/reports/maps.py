"""The report's maps. They hold little text, so that they can be read at a phone's width."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar

from ahirl.pictures import draw_world
from ahirl_core.arrays import Bools, Floats
from ahirl_core.kernels import SPACING
from ahirl_core.world import World
from ahirl_high_level.learned import Rule, RuleKind
from ahirl_operator.drawing import RULES

# As the viewers have them.
COLOURS = {kind: to_hex((r / 255, g / 255, b / 255)) for kind, (_, (r, g, b)) in RULES.items()}
UNSURE = "#e8b21a"
ROUTE_COLOURS = ("#111111", "#1f63c6", "#d96b00", "#c4207d", "#4d7c0f", "#6b5b00")
SIZE = 5.0  # inches along the longer side
_ARROWS: dict[str, Any] = {"angles": "xy", "units": "xy", "scale": 1, "width": 0.09, "headwidth": 4}
_HALO = [withStroke(linewidth=2.5, foreground="white")]


def rules_map(world: World, rules: Sequence[Rule], numbered: int) -> Figure:
    """Draw the rules, and number the first few."""
    figure = Figure(_size(world), layout="constrained")
    axes = _panel(figure.subplots(), world)
    _fill(axes, rules, 0.38)
    for rule in rules:
        if len(rule.arrows):
            x, y, yaw = rule.arrows.T
            pivot = "middle" if rule.kind is RuleKind.ONE_WAY else "tail"
            length = 1.0 if rule.kind is RuleKind.ONE_WAY else 0.55
            way = length * np.cos(yaw), length * np.sin(yaw)
            axes.quiver(x, y, *way, color=COLOURS[rule.kind], pivot=pivot, **_ARROWS)
    for number, rule in enumerate(rules[:numbered], start=1):
        middles = rule.triangles.mean(axis=1)
        x, y = middles[np.hypot(*(middles - middles.mean(axis=0)).T).argmin()]
        badge = {"boxstyle": "circle,pad=0.15", "facecolor": COLOURS[rule.kind], "ec": "white"}
        text = {"color": "white", "weight": "bold", "size": 9, "ha": "center", "va": "center"}
        axes.text(x, y, str(number), text, bbox=badge)
    return figure


def routes_map(world: World, routes: Sequence[Floats], rules: Sequence[Rule] = ()) -> Figure:
    """Draw routes, each from a dot to a star, over pale rules."""
    figure = Figure(_size(world), layout="constrained")
    _draw_routes(figure.subplots(), world, routes, rules)
    return figure


def side_by_side(
    world: World, panels: Mapping[str, Sequence[Floats]], rules: Sequence[Rule]
) -> Figure:
    """Draw a titled map of routes for each panel."""
    width, height = _size(world)
    figure = Figure((width * len(panels), height + 0.7), layout="constrained")
    for axes, (title, routes) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        _draw_routes(axes, world, routes, rules)
        axes.set_title(title)
    key = " Learned: red to avoid, teal lanes, purple one-way." * bool(rules)
    figure.supxlabel(f"Routes run from the dot to the star.{key}", fontsize=10)
    return figure


def unsure_map(world: World, unsure: Bools) -> Figure:
    """Shade `unsure[row, col]`, which is on the roadmap's grid."""
    figure = Figure(_size(world), layout="constrained")
    edges = np.diff(np.pad(unsure, ((0, 0), (1, 1))).astype(np.int8), axis=1)
    (row, left), right = np.nonzero(edges > 0), np.nonzero(edges < 0)[1]
    runs = np.transpose([(left, row), (right, row), (right, row + 1), (left, row + 1)], (2, 0, 1))
    _shade(_panel(figure.subplots(), world), world.to_map(runs * SPACING), UNSURE, 0.6)
    return figure


def _draw_routes(axes: Axes, world: World, routes: Sequence[Floats], rules: Sequence[Rule]) -> None:
    _fill(_panel(axes, world), rules, 0.16)
    for route, colour in zip(routes, ROUTE_COLOURS, strict=False):
        line: dict[str, Any] = {"color": colour, "path_effects": _HALO}
        axes.plot(*route.T, "-o", markevery=[0], markersize=5, linewidth=1.5, **line)
        axes.plot(*route[-1], "*", markersize=10, **line)


def _fill(axes: Axes, rules: Sequence[Rule], alpha: float) -> None:
    for rule in rules:
        _shade(axes, rule.triangles, COLOURS[rule.kind], alpha)


def _shade(axes: Axes, shapes: Floats, colour: str, alpha: float) -> None:
    # As one path, so that no seam shows between the shapes.
    whole = Path.make_compound_path_from_polys(shapes)
    axes.add_artist(PathPatch(whole, facecolor=colour, alpha=alpha, linewidth=0))


def _panel(axes: Axes, world: World) -> Axes:
    draw_world(axes, world)
    axes.autoscale(False)
    fifth = np.ptp(axes.get_xlim()) / 5
    power = 10 ** math.floor(math.log10(fifth))
    metres = max(step * power for step in (1, 2, 5) if step * power <= fifth)
    place = {"bbox_to_anchor": (1, 0), "bbox_transform": axes.transAxes, "borderpad": 0.2}
    bar = AnchoredSizeBar(
        axes.transData, metres, f"{metres:g} m", "upper right", frameon=False, **place
    )
    axes.add_artist(bar).set_clip_on(False)
    return axes


def _size(world: World) -> tuple[float, float]:
    sides = np.ptp(world.corners, axis=0)
    width, height = SIZE * sides / sides.max()
    return max(width, 3.0), max(height, 1.0) + 0.35
