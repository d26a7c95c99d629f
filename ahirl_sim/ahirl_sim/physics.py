"""Batched physics: many ants, each in a world of its own."""

import math
import os

import mujoco
import numpy as np
from mujoco.batch import Batch

from ahirl_core.arrays import Floats, Ints
from ahirl_core.world import WALL_HEIGHT, World
from ahirl_sim import ant

# The model holds only the walls nearest to its ant, so a step costs the same on any map.
WALL_SLOTS = 12
_TOUCH = ant.REACH + 0.4  # m within which a wall may be touched during one step
_PARKED = (0.0, 0.0, -100.0)


class Ants:
    """`qpos` and `qvel` are live arrays with a row for each ant.

    An ant's motion is the same to the bit whatever the batch size and thread count.
    """

    def __init__(self, count: int, *, threads: int = 0, integrator: str = "implicitfast") -> None:
        slot = '<geom type="box" size="1 1 1" pos="{} {} {}" euler="0 0 1" conaffinity="1"/>'
        model = mujoco.MjModel.from_xml_string(
            ant.mjcf(slot.format(*_PARKED) * WALL_SLOTS, integrator)
        )
        # The midphase tree is built at compile time, and would not follow the walls.
        model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_MIDPHASE
        self._batch = Batch(model, count, min(count, threads or len(os.sched_getaffinity(0))))
        self.qpos: Floats = self._batch.bind("qpos")
        self.qvel: Floats = self._batch.bind("qvel")
        self._ctrl = self._batch.bind("ctrl")
        self._slots = {
            field: self._batch.expand(f"geom_{field}")[:, 1 : 1 + WALL_SLOTS]
            for field in ("pos", "quat", "size", "rbound", "aabb")
        }
        self._worlds: list[World | None] = [None] * count
        # An ant's walls are the right ones until it is `_leeway` from `_anchor`.
        self._anchor = np.zeros((count, 2))
        self._leeway = np.full(count, np.inf)

    def reset(self, index: int, world: World | None, qpos: Floats) -> None:
        """Put one ant at rest in a world, or on an open floor."""
        self._batch.reset([index], stage=mujoco.mjtStage.mjSTAGE_NONE)
        self.qpos[index] = qpos
        self._worlds[index] = world and world.coarse
        self._load_walls(index)

    def step(self, torques: Floats, indices: Ints | None = None) -> None:
        """Advance all ants, or those at `indices`, by one control step."""
        self._ctrl[slice(None) if indices is None else indices] = torques
        moved = self.qpos[:, :2] - self._anchor
        for index in np.flatnonzero(np.hypot(moved[:, 0], moved[:, 1]) > self._leeway):
            self._load_walls(int(index))
        self._batch.step(indices, nstep=ant.SUBSTEPS)

    def _load_walls(self, index: int) -> None:
        world, slots = self._worlds[index], self._slots
        slots["pos"][index], slots["size"][index] = _PARKED, 1.0
        self._anchor[index], self._leeway[index] = self.qpos[index, :2], np.inf
        if world is not None:
            offset = np.abs(world.boxes[:, :2] - world.to_grid(self._anchor[index]))
            distance = np.hypot(*np.maximum(offset - world.boxes[:, 2:], 0).T)
            order = np.argsort(distance, kind="stable")
            if len(order) > WALL_SLOTS:
                self._leeway[index] = max(0.0, distance[order[WALL_SLOTS]] - _TOUCH)
            near, half_yaw = world.boxes[order[:WALL_SLOTS]], world.origin[2] / 2
            used = (index, slice(len(near)))
            slots["pos"][used] = slots["size"][used] = WALL_HEIGHT / 2
            slots["pos"][*used, :2] = world.to_map(near[:, :2])
            slots["size"][*used, :2] = near[:, 2:]
            slots["quat"][used] = (math.cos(half_yaw), 0, 0, math.sin(half_yaw))
        slots["aabb"][index, :, 3:] = slots["size"][index]
        slots["rbound"][index] = np.linalg.norm(slots["size"][index], axis=1)
