"""The page's picture of the scene."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import viser

from ahirl_core.arrays import Floats, Ints, Point
from ahirl_core.world import World
from ahirl_operator import drawing
from ahirl_operator.drawing import Colour, Shape
from ahirl_operator.scene import Scene
from ahirl_sim import ant

FIELD_OF_VIEW = math.radians(25)
TILT = 0.15  # radians from straight down, at which the camera would not know which way is up
_ANT: Any = tuple(round(255 * part) for part in ant.COLOUR)
_FLAT: Any = {"cast_shadow": False, "receive_shadow": False}


@dataclass(frozen=True, eq=False)
class Heat:
    """Values of 0 to 100 on a world's cells."""

    values: Ints
    colour: Colour


class Canvas:
    """Draws round the map's centre, since a browser's floats are too short for far-off origins."""

    def __init__(self, server: viser.ViserServer, on_drag: Callable[..., Any]) -> None:
        self._server, self._api = server, server.scene
        self.centre = np.zeros(3)  # of the picture, in the map frame
        self._size: Floats = np.ones(2)
        self._distances: dict[int, float] = {}  # at which each browser's camera was put
        self._world: World | None = None
        self._heat: Heat | None = None
        self._qpos: Floats | None = None
        self._shapes: dict[str, Shape] = {}
        self._handles: dict[str, Any] = {}
        self._api.configure_environment_map(None)  # which would wash the colours out
        self._api.configure_default_lights(enabled=False)
        self._api.add_light_ambient("/ambient", intensity=1.6)
        self._api.add_light_directional("/sun", intensity=1.4, position=(-1.0, -2.0, 4.0))
        self._torso = self._api.add_icosphere(
            "/torso", ant.TORSO_RADIUS, _ANT, subdivisions=2, visible=False, **_FLAT
        )
        self._proposal = self._api.add_cylinder(
            "/proposal", drawing.PROPOSAL_RADIUS, 0.1, drawing.PROPOSAL, visible=False, **_FLAT
        )
        self._proposal.on_drag("left")(on_drag)

    def draw(self, scene: Scene, route: Floats, heat: Heat | None, proposal: Point | None) -> None:
        """Send the browsers what has changed."""
        if (task := scene.episode.task) is None:
            return
        if task.world is not self._world or heat is not self._heat:
            self._place(task.world)
            self._paint(task.world, heat)
        self._aim()
        shapes = drawing.shapes(scene) | {"walls": drawing.walls(task.world)}
        if len(route) > 1:
            shapes["route"] = drawing.line(route, drawing.POLICY)
        for name in self._shapes.keys() - shapes.keys():
            self._handles.pop(name).remove()
        for name, shape in shapes.items():
            if not shape.same_as(self._shapes.get(name)):
                self._show(name, shape)
        self._shapes = shapes
        if (qpos := scene.episode.qpos) is not None and qpos is not self._qpos:
            self._qpos, self._torso.visible = qpos, True
            self._torso.position = qpos[:3] - self.centre
            self._segments("torso/legs", drawing.legs(qpos) - qpos[:3], _ANT, 2 * ant.LEG_RADIUS)
        if proposal:
            height = drawing.proposal_height(task.world, proposal)
            self._proposal.position = np.array([*proposal, height]) - self.centre
        self._proposal.visible = proposal is not None

    def _aim(self) -> None:
        """Fit the whole map into each view that is new, or whose size or map has changed."""
        before, self._distances = self._distances, {}
        for number, client in self._server.get_clients().items():
            camera = client.camera
            far = self._distances[number] = distance_to_fit(self._size, camera.aspect)
            if far != before.get(number):
                with client.atomic():
                    camera.fov, camera.near, camera.far = FIELD_OF_VIEW, far / 50, 20 * far
                    camera.position = (0.0, -far * math.sin(TILT), far * math.cos(TILT))
                    camera.look_at, camera.up_direction = (0.0, 0.0, 0.0), (0.0, 0.0, 1.0)

    def _place(self, world: World) -> None:
        centre, size = drawing.bounds(world)
        self._world = world
        if not (np.array_equal(centre, self.centre[:2]) and np.array_equal(size, self._size)):
            self.centre, self._size, self._qpos = np.append(centre, 0.0), size, None
            for name in self._shapes:
                self._handles.pop(name).remove()
            self._shapes = {}

    def _paint(self, world: World, heat: Heat | None) -> None:
        self._heat, image = heat, np.full((*world.walls.shape, 3), 250.0)
        if heat and heat.values.shape == world.walls.shape:
            image += (heat.colour - image) * np.clip(heat.values, 0, 100)[..., None] / 220
        image[world.walls] = drawing.WALL
        height, width = np.multiply(world.walls.shape, world.cell)
        half_turn = world.origin[2] / 2
        self._api.add_image(
            "/ground",
            image.astype(np.uint8),
            width,
            height,
            format="png",
            wxyz=(math.cos(half_turn), 0.0, 0.0, math.sin(half_turn)),
            position=(0.0, 0.0, -0.04),
            **_FLAT,
        )

    def _show(self, name: str, shape: Shape) -> None:
        points = shape.points - self.centre
        if shape.width:
            segments = np.stack([points[:-1], points[1:]], axis=1)
            self._segments(name, segments, shape.colour, shape.width)
        else:
            faces = np.arange(len(points)).reshape(-1, 3)
            self._handles[name] = self._api.add_mesh_simple(
                f"/{name}", points, faces, color=shape.colour, flat_shading=True, **_FLAT
            )

    def _segments(self, name: str, segments: Floats, colour: Colour, width: float) -> None:
        self._handles[name] = self._api.add_line_segments(
            f"/{name}", segments, colour, thickness=width
        )


def distance_to_fit(size: Floats, aspect: float) -> float:
    """Return how far off the camera takes in a map and its border."""
    width, height = (size + 2.5).tolist()
    return max(height, width / max(aspect, 0.1)) / 2 / math.tan(FIELD_OF_VIEW / 2)
