"""The export: a mask, the Nav2 parameters that serve it, a picture, and what it loses."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import yaml
from matplotlib import colormaps
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure

from ahirl_core.arrays import Floats
from ahirl_core.map_files import read_map
from ahirl_core.map_server import FREE, OCCUPIED, UNKNOWN, OccupancyMap
from ahirl_core.worlds import GENERATED
from ahirl_high_level.learned import Learned, RuleKind
from ahirl_high_level.planner.policy import Planner
from ahirl_high_level.policy import Policy
from ahirl_high_level.rule_finding import learned_by
from ahirl_high_level.settings import Settings
from ahirl_nav2.building import check_policy
from ahirl_nav2.mask import TITLES, Grading, Nav2Planner, firmed, laid_on, undirected

_HOW = """\
# Serves AHIRL's mask to Nav2. Merge the last two sections into your Nav2 parameters, and keep any
# filters of your own in `filters`. Start the other three with this file as their --params-file:
#   ros2 run nav2_map_server map_server --ros-args -r __node:=ahirl_mask_server
#   ros2 run nav2_map_server costmap_filter_info_server --ros-args -r __node:=ahirl_mask_info
#   ros2 run nav2_lifecycle_manager lifecycle_manager --ros-args -r __node:=ahirl_mask_manager
"""
# With a relative name the filter only warns, and the robot drives through.
_MASK_TOPIC, _INFO_TOPIC = "/ahirl_mask", "/ahirl_mask_info"


class Export:
    """What a run has taught about one world, as a mask."""

    def __init__(
        self, settings: Settings, policy: Policy, planner: Nav2Planner, *, clearance: bool = False
    ) -> None:
        """With `clearance` the mask holds the cost of nearing walls, which Nav2's inflation has."""
        check_policy(settings)
        assert isinstance(policy, Planner)
        worlds = settings.worlds()
        self._world = world = worlds.scenario(settings.seed, 0, "test").world
        self._policy = policy.briefed(settings.briefing(worlds))
        self._source = OccupancyMap(OCCUPIED * world.walls, world.cell, world.origin)
        if settings.world not in GENERATED:  # as its robot knows it, with no --scale
            self._source = read_map(Path(settings.world))[0]
        self._scale, costs = settings.scale, self._policy.cost_map(world)
        cost = undirected(costs.cost if clearance else costs.preference)
        self._taught = Grading.of(planner, cost[costs.roadmap.open])
        cost = firmed(cost, 1.0 if clearance else self._taught.dearest)  # walls are no such area
        self.grading = Grading.of(planner, cost[costs.roadmap.open])
        self.mask = laid_on(self._source, self._scale, costs.roadmap, self.grading.values(cost))
        learned = learned_by(self._policy, world, [])
        one_way = tuple(rule for rule in learned.rules if rule.kind is RuleKind.ONE_WAY)
        self._lost = Learned(one_way, learned.side)

    def write(self, path: Path, served_from: Path) -> None:
        """Write the mask and its companions. The parameters name the mask by `served_from`."""
        _, params, picture = companions(path)
        self.mask.write(path)
        params.write_text(parameters(served_from, self.grading), encoding="utf-8")
        arrows = np.vstack([np.zeros((0, 3)), *(rule.arrows for rule in self._lost.rules)])
        on_grid = self._world.to_grid(arrows[:, :2]) / self._scale + self.mask.origin[:2]
        arrows = np.column_stack([on_grid, arrows[:, 2] - self.mask.origin[2]])
        _draw(picture, self._source, self.mask, self.grading, arrows)

    def report(self) -> Iterator[str]:
        """Say what was learned, by how much the mask weakens it, and what it can't hold."""
        if news := self._policy.recognition(self._world).text:
            yield news
        floors, grading = self._policy.floor_costs(), self.grading
        for name in dict.fromkeys([*floors, *self._world.floor_names]):
            text = "{:.2g} times plain floor (90% interval {:.2g} to {:.2g})"
            said = text.format(*floors[name]) if name in floors else "never taught"
            yield f"floor {name}: {said}"
        for name, cost, graded in (
            ("areas to avoid", self._taught.dearest, grading.dearest),
            ("lanes", self._taught.cheapest, grading.cheapest),
        ):
            if cost != 1:
                held = f"{grading.held(graded):.2g} for {TITLES[grading.planner]}"
                yield f"{name}: {cost:.2g} times plain floor as taught, and {held} with this mask"
        if self._lost.rules or self._lost.side:
            yield f"{self._lost.summary} A mask holds no direction; nav2.launch.py does"
        known = self.mask.values[self.mask.values != UNKNOWN]
        yield f"{(known > 0).mean():.1%} of the map has a cost above 0"


def companions(mask: Path) -> tuple[Path, Path, Path]:
    """Return the paths of a mask's image, parameters and picture."""
    image, stem = mask.with_suffix(".pgm"), mask.stem
    return image, mask.with_name(f"{stem}_params.yaml"), mask.with_name(f"{stem}_picture.png")


def parameters(mask: Path, grading: Grading) -> str:
    """Return the ROS parameter file under which the mask means what it was graded for."""
    planner: dict[str, object] = {"plugin": "nav2_navfn_planner::NavfnPlanner"}
    if grading.planner == "smac":
        plugin = "nav2_smac_planner::SmacPlanner2D"
        planner = {"plugin": plugin, "cost_travel_multiplier": grading.multiplier}
    mask_filter = {"plugin": "nav2_costmap_2d::KeepoutFilter", "filter_info_topic": _INFO_TOPIC}
    nodes = {
        "ahirl_mask_server": {"yaml_filename": str(mask.absolute()), "topic_name": _MASK_TOPIC},
        "ahirl_mask_info": {"type": 0, "filter_info_topic": _INFO_TOPIC, "mask_topic": _MASK_TOPIC},
        "ahirl_mask_manager": {
            "autostart": True,
            "node_names": ["ahirl_mask_server", "ahirl_mask_info"],
        },
        "planner_server": {"GridBased": planner},
        "global_costmap": {"filters": ["ahirl_filter"], "ahirl_filter": mask_filter},
    }
    sections: dict[str, object] = {name: {"ros__parameters": each} for name, each in nodes.items()}
    sections["global_costmap"] = {"global_costmap": sections["global_costmap"]}
    return _HOW + str(yaml.safe_dump(sections, sort_keys=False, allow_unicode=True))


def _draw(
    path: Path, source: OccupancyMap, mask: OccupancyMap, grading: Grading, arrows: Floats
) -> None:
    """Save a picture of what the planner will charge. `arrows` are rows of x, y and yaw."""
    height, width = np.multiply(mask.values.shape, mask.resolution)
    x, y, _ = mask.origin  # Nav2's costmap ignores the yaw
    figure = Figure((9, float(np.clip(7.3 * height / width, 2, 12)) + 1), layout="constrained")
    axes, extent = figure.add_subplot(), (x, x + width, y, y + height)
    charged = grading.charged(np.maximum(mask.values, 0))
    reach = max(float(np.abs(np.log(charged)).max()), np.log(2))
    norm = LogNorm(np.exp(-reach), np.exp(reach))
    costs = axes.imshow(charged, colormaps["RdBu_r"], norm, origin="lower", extent=extent)
    walls = np.ma.masked_array(source.values == UNKNOWN, source.values == FREE)
    greys = ListedColormap(["#30343a", "#b8bcc2"])
    axes.imshow(walls, greys, vmin=0, vmax=1, origin="lower", extent=extent)
    bar = figure.colorbar(costs, label="times plain floor", shrink=0.7, format="{x:.2g}")
    bar.set_ticks(np.exp(np.linspace(-reach, reach, 5)).tolist())
    bar.minorticks_off()
    title = f"What {TITLES[grading.planner]} charges with this mask"
    if len(arrows):
        way = np.cos(arrows[:, 2]), np.sin(arrows[:, 2])  # a metre long
        axes.quiver(*arrows.T[:2], *way, color="#7e22ce", units="xy", scale=1, width=0.1)
        title += "\nArrows are one-way stretches, which it can't hold"
    axes.set(title=title, xlabel="x (m)", ylabel="y (m)")
    figure.savefig(path, dpi=120)
