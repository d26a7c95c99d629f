"""The scene as the named parts that `static/page.js` shows, each as JSON."""

import io
import json
from base64 import b64encode
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from ahirl_core.arrays import Array, Ints, Pose
from ahirl_core.world import World
from ahirl_high_level.heat import COST_SPAN
from ahirl_operator import drawing
from ahirl_operator.actions import offered
from ahirl_operator.captions import captions, farewell
from ahirl_operator.gestures import Moment
from ahirl_operator.scene import Scene
from ahirl_operator.shapes import Colour, Shape

HEAT_OPACITY = 0.5  # where it is hottest


class Layer(NamedTuple):
    """A heat map's colour, and the words at the cold end, the middle and the hot end of its key."""

    colour: Colour
    ticks: tuple[str, str, str]


LAYERS = {
    "learned cost": Layer((225, 45, 40), ("cheapest", f"{COST_SPAN**0.5:.2g}x", f"{COST_SPAN:g}x")),
    "uncertainty": Layer((110, 50, 220), ("sure", "would ask", "unsure")),
}


def parts(scene: Scene, moment: Moment) -> dict[str, str]:
    """Return all but the heat maps and the camera's pictures."""
    task, rule = scene.episode.task, scene.rule
    small = {
        "moment": moment,
        "captions": captions(scene)._asdict(),
        "farewell": farewell(scene)._asdict(),
        "actions": [action._asdict() for action in offered(scene)],
        "selection": {"labels": rule.label_texts} if rule else None,
        "summary": scene.learned.summary if scene.by_routes or scene.learned.rules else "",
        "legend": drawing.legend(scene),
        "layers": {
            "keys": {name: layer._asdict() for name, layer in LAYERS.items()},
            "opacity": HEAT_OPACITY,
            "usual": "none" if scene.by_routes or not scene.episode.progress else "learned cost",
        },
        "playback": vars(scene.playback) if scene.playback else None,
    }
    return {name: json.dumps(part) for name, part in small.items()} | {
        "map": _map(task.world) if task else "null",
        "rules": _rules(drawing.rules(scene)),
        "shapes": _shapes(drawing.shapes(scene)),
        "handles": _shapes(drawing.handles(scene)),
    }


def heat(name: str, values: Ints, cell: float, origin: Pose) -> str:
    """Return a heat map of values from 0 to 100, given as [row, col]."""
    if not values.size:
        return "null"
    image = Image.fromarray(np.clip(values, 0, 100).astype(np.uint8))
    shades = [(*LAYERS[name].colour, round(2.55 * HEAT_OPACITY * value)) for value in range(101)]
    image.putpalette(np.ravel(shades).tolist(), "RGBA")
    return json.dumps({"source": _source(image), "cell": cell, "origin": origin})


def pictures(named: dict[str, Array]) -> str:
    """Return RGB pictures by name."""
    return json.dumps({name: _source(Image.fromarray(rgb)) for name, rgb in sorted(named.items())})


@lru_cache(maxsize=1)
def _map(world: World) -> str:
    image = Image.fromarray(world.walls.astype(np.uint8))
    image.putpalette([*drawing.WHITE, 0, *drawing.WALL, 255], "RGBA")  # the heat lies under it
    centre, size = (part.tolist() for part in drawing.bounds(world))
    placed = {"source": _source(image), "cell": world.cell, "origin": world.origin}
    return json.dumps(placed | {"bounds": {"centre": centre, "size": size}})


def _shapes(shapes: Iterable[Shape]) -> str:
    return json.dumps(
        [vars(shape) | {"points": shape.points.round(3).tolist()} for shape in shapes]
    )


_rules = lru_cache(maxsize=1)(_shapes)


def _source(image: Image.Image) -> str:
    image.save(png := io.BytesIO(), "PNG", compress_level=1)
    return f"data:image/png;base64,{b64encode(png.getvalue()).decode()}"
