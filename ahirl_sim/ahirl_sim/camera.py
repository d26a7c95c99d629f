"""The overhead camera, rendered by MuJoCo with no display."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from ahirl_core.arrays import Array, Floats
from ahirl_core.errors import InputError
from ahirl_core.mazes import FLOOR_NAMES
from ahirl_core.world import WALL_HEIGHT, World
from ahirl_sim.skeleton import Solid

PIXELS_PER_METRE = 20  # 340 x 340 for a generated maze
MAX_EXTENT = 100.0  # m
ALTITUDE = 20  # times the map's longer side, so that walls hide next to no floor

FLOOR, WALL = (0.8, 0.78, 0.72), (0.2, 0.22, 0.28)
FLOOR_TYPES = (
    (0.1, 0.7, 0.8),
    (0.3, 0.75, 0.15),
    (0.85, 0.2, 0.65),
    (0.85, 0.75, 0.1),
    (0.25, 0.3, 0.9),
    (0.85, 0.2, 0.12),
)


@dataclass(frozen=True, kw_only=True)
class Lighting:
    """A light from all round, and a lamp whose spot may cover only part of the maze."""

    ambient: tuple[float, ...] = (0.5, 0.5, 0.5)
    lamp: tuple[float, ...] = (0.5, 0.5, 0.5)
    spot: tuple[float, float] | None = None  # where it shines, in shares of the map; None is evenly


def pixels(world: World) -> tuple[int, int]:
    """Return the picture's width and height, or refuse a map that is too large."""
    if world.extent.max() > MAX_EXTENT:
        raise InputError(f"the camera covers maps of up to {MAX_EXTENT:.0f} m a side")
    width, height = np.round(world.extent * PIXELS_PER_METRE).astype(int).tolist()
    return width, height


def position(world: World) -> Floats:
    """Return where the camera is, over the middle of the map."""
    return np.array([*world.to_map(world.extent / 2), ALTITUDE * world.extent.max()])


def field_of_view(world: World) -> float:
    """Return the angle from the picture's top to its bottom."""
    return 2 * math.atan(world.extent[1] / 2 / position(world)[2])


def check_available() -> None:
    """Raise unless this machine can render."""
    _open_context().free()


class Camera:
    """Use it on one thread. A picture's rows run against the grid's, as in a map's image."""

    def __init__(self) -> None:
        self._gl, self._context = _open_context(), None
        self._model = model = mujoco.MjModel.from_xml_string(
            '<mujoco><worldbody><light castshadow="false"/><camera/></worldbody></mujoco>'
        )
        self._data = mujoco.MjData(model)
        model.vis.headlight.active, model.vis.quality.offsamples = False, 0
        model.vis.quality.shadowsize, model.vis.quality.numquads = 0, 4
        model.vis.quality.numslices = model.vis.quality.numstacks = 8
        model.light_specular[0], model.stat.extent = 0, 1.0
        self._scene = mujoco.MjvScene(model, 1000)
        self._viewpoint, self._shown = mujoco.MjvCamera(), mujoco.MjvOption()
        self._viewpoint.type, self._viewpoint.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0

    def picture(
        self, world: World, solids: Sequence[Solid] = (), lighting: Lighting | None = None
    ) -> Array:
        """Return RGB bytes as [row, col, channel]. `solids` are a robot's, in the map frame."""
        size, boxes = pixels(world), _boxes(world)
        self._gl.make_current()
        self._make_room(size, len(boxes) + len(solids))
        self._aim(world, lighting or Lighting())
        mujoco.mj_fwdKinematics(self._model, self._data)
        scene, everything = self._scene, mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            self._model, self._data, self._shown, None, self._viewpoint, everything, scene
        )
        turn, box = np.zeros(9), mujoco.mjtGeom.mjGEOM_BOX
        mujoco.mju_quat2Mat(turn, self._model.cam_quat[0])
        for half, centre, colour in boxes:
            mujoco.mjv_initGeom(scene.geoms[scene.ngeom], box, half, centre, turn, colour)
            scene.ngeom += 1
        for solid in solids:
            _add_solid(scene, solid)

        viewport, image = mujoco.MjrRect(0, 0, *size), np.empty((*size[::-1], 3), np.uint8)
        mujoco.mjr_render(viewport, scene, self._context)
        mujoco.mjr_readPixels(image, None, viewport, self._context)
        return image[::-1].copy()

    def close(self) -> None:
        """Release OpenGL."""
        self._gl.make_current()
        if self._context:
            self._context.free()
        self._gl.free()

    def _make_room(self, size: tuple[int, int], shapes: int) -> None:
        if self._scene.maxgeom < shapes:
            self._scene = mujoco.MjvScene(self._model, 2 * shapes)
        buffer = self._model.vis.global_
        if self._context is None or (buffer.offwidth, buffer.offheight) != size:
            if self._context:
                self._context.free()
            buffer.offwidth, buffer.offheight = size
            self._context = mujoco.MjrContext(self._model, mujoco.mjtFontScale.mjFONTSCALE_50)
            mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)

    def _aim(self, world: World, lighting: Lighting) -> None:
        model, height, half_yaw = self._model, position(world)[2], world.origin[2] / 2
        model.cam_pos[0] = position(world)
        model.cam_quat[0] = (math.cos(half_yaw), 0, 0, math.sin(half_yaw))
        model.cam_fovy[0] = math.degrees(field_of_view(world))
        model.vis.map.znear, model.vis.map.zfar = height - 2 * WALL_HEIGHT, height + WALL_HEIGHT
        model.light_ambient[0], model.light_diffuse[0] = lighting.ambient, lighting.lamp
        kinds = mujoco.mjtLightType
        model.light_type[0] = kinds.mjLIGHT_SPOT if lighting.spot else kinds.mjLIGHT_DIRECTIONAL
        if lighting.spot:
            model.light_pos[0] = (*world.to_map(world.extent * lighting.spot), world.extent.max())
            model.light_cutoff[0], model.light_exponent[0] = 90, 2


def _add_solid(scene: mujoco.MjvScene, solid: Solid) -> None:
    kinds, geom = mujoco.mjtGeom, scene.geoms[scene.ngeom]
    start, end, colour = (
        np.array(solid.start),
        np.array(solid.end),
        np.array([*solid.colour, 1], "f"),
    )
    size, level = np.full(3, solid.radius), np.eye(3).ravel()
    mujoco.mjv_initGeom(geom, kinds.mjGEOM_SPHERE, size, start, level, colour)
    if solid.start != solid.end:
        kind = kinds.mjGEOM_CAPSULE if solid.rounded else kinds.mjGEOM_CYLINDER
        mujoco.mjv_connector(geom, kind, solid.radius, start, end)
    scene.ngeom += 1


def _boxes(world: World) -> list[tuple[Floats, Floats, Floats]]:
    """Return the half size, centre and colour of the floor, each floor type and each wall."""
    whole = np.tile(world.extent / 2, (1, 2))
    layers = [(whole, FLOOR, -0.05), (world.coarse.boxes, WALL, WALL_HEIGHT)]
    for number, name in enumerate(world.floor_names, start=1):
        colour = FLOOR_TYPES[(FLOOR_NAMES.index(name) if name in FLOOR_NAMES else number - 1) % 6]
        layers.append((world.rectangles(world.floors == number), colour, 0.0))
    return [
        (
            np.array([*box[2:], WALL_HEIGHT / 2]),
            np.array([*world.to_map(box[:2]), top - WALL_HEIGHT / 2]),
            np.array([*colour, 1], np.float32),
        )
        for rectangles, colour, top in layers
        for box in rectangles
    ]


def _open_context() -> Any:
    # Triton comes with torch's CUDA build, whose optimisers import it. Loaded after Mesa's LLVM, it
    # crashes the process.
    with suppress(ImportError):
        import triton  # noqa: F401
    try:
        from mujoco.egl import GLContext  # fails where there is no OpenGL

        return GLContext(0, 0)
    except Exception as error:  # PyOpenGL raises many kinds
        raise InputError(
            "the camera needs OpenGL through EGL: on Debian or Ubuntu, install libegl1, "
            f"libgl1-mesa-dri and libopengl0 ({' '.join(str(error).split())[:100]})"
        ) from None
