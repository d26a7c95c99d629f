"""Where teaching episodes started: the paper's Figure 3."""

from collections.abc import Sequence
from typing import Any

from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ahirl_high_level.labels import Label
from ahirl_high_level.settings import Settings
from ahirl_high_level.store import EpisodeRecord

CORNER = 1.75  # m from a wall along both axes
EXAMPLES = 4


def describe_starts(
    settings: Settings, labels: Sequence[Label], episodes: Sequence[EpisodeRecord]
) -> dict[str, Any]:
    """Return the share of the starts after the warm-up that lay in a corner, and the last few."""
    chosen = set([each.number for each in episodes if each.dealt][settings.warmup :])
    firsts = [label for label in labels if label.step == 0 and label.episode in chosen]
    examples = [
        {
            "extent": label.world.extent.tolist(),
            "walls": label.world.boxes.tolist(),
            "ends": label.world.to_grid([label.position, label.goal]).tolist(),
        }
        for label in firsts[-EXAMPLES:]
    ]
    return {
        "cornered": sum(map(_in_corner, firsts)) / max(len(firsts), 1),
        "examples": [] if settings.start == "random" else examples,
    }


def draw_starts(examples: dict[str, list[dict[str, Any]]]) -> Figure:
    """Draw a row for each method."""
    figure = Figure((2.2 * EXAMPLES + 0.4, 2.2 * len(examples) + 0.4), layout="constrained")
    figure.suptitle("The last starts chosen (dot) for the generated goal (star)")
    rows = figure.subplots(len(examples), EXAMPLES, squeeze=False)
    for row, (name, shown) in zip(rows, examples.items(), strict=True):
        row[0].set_ylabel(name, parse_math=False)
        for axes in row[len(shown) :]:
            axes.set_visible(False)
        for axes, each in zip(row, shown, strict=False):
            walls = [Rectangle((x - w, y - h), 2 * w, 2 * h) for x, y, w, h in each["walls"]]
            axes.add_collection(PatchCollection(walls, color="0.3"))
            (start, goal), (width, height) = each["ends"], each["extent"]
            axes.plot(*start, "o", color="tab:red")
            axes.plot(*goal, "*", color="tab:green", markersize=14)
            axes.set(xlim=(0, width), ylim=(0, height), xticks=[], yticks=[], aspect="equal")
    return figure


def _in_corner(label: Label) -> bool:
    world = label.world
    (row, col), reach = world.locate(label.position), CORNER / world.cell

    def walled(up: int, right: int) -> bool:
        ahead = (share * reach for share in (-1, -0.75, 0.75, 1))
        return any(world.is_wall(world.place(row + up * d, col + right * d)) for d in ahead)

    return walled(1, 0) and walled(0, 1)
