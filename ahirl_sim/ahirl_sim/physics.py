"""Batched physics: many robots of one kind, each in a world of its own."""

import math
import os

import mujoco
import numpy as np
from mujoco.batch import Batch

from ahirl_core.arrays import Floats, Ints
from ahirl_core.robots import Robot
from ahirl_core.world import WALL_HEIGHT, World
from ahirl_sim.bodies import body_of
from ahirl_sim.body import SUBSTEPS, WALL_SLOTS

_PARKED = (0.0, 0.0, -100.0)


class Physics:
    """`qpos` and `qvel` are live arrays with a row for each robot.

    A robot's motion is the same to the bit whatever the batch size and thread count.
    """

    def __init__(self, robot: Robot, count: int = 1, *, threads: int = 0) -> None:
        """With `threads` at 0, all cores are used."""
        self.robot, self._body = robot, body_of(robot)
        slot = '<geom type="box" size="1 1 1" pos="{} {} {}" euler="0 0 1" conaffinity="1"/>'
        model = mujoco.MjModel.from_xml_string(self._body.mjcf(slot.format(*_PARKED) * WALL_SLOTS))
        # The midphase tree is built at compile time, and would not follow the walls.
        model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_MIDPHASE
        self._batch = Batch(model, count, min(count, threads or len(os.sched_getaffinity(0))))
        self.qpos: Floats = self._batch.bind("qpos")
        self.qvel: Floats = self._batch.bind("qvel")
        self._ctrl, self._warm_start = self._batch.bind("ctrl"), self._batch.bind("qacc_warmstart")
        self._slots = {
            field: self._batch.expand(f"geom_{field}")[:, 1 : 1 + WALL_SLOTS]
            for field in ("pos", "quat", "size", "rbound", "aabb")
        }
        self._worlds: list[World | None] = [None] * count
        self._loaded = [1] * count  # walls in each robot's slots; at first, as if there were some
        # A robot's walls are the right ones until it is `_leeway` from `_anchor`.
        self._anchor = np.zeros((count, 2))
        self._leeway = np.full(count, np.inf)

    def reset(self, index: int, world: World | None, qpos: Floats) -> None:
        """Put one robot at rest in a world, or on an open floor."""
        self._batch.reset([index], stage=mujoco.mjtStage.mjSTAGE_NONE)
        self.qpos[index] = qpos
        self._worlds[index] = world
        self._load_walls(index)

    def step(self, actions: Floats, indices: Ints | None = None) -> None:
        """Advance all robots, or those at `indices`, by one control step."""
        rows = slice(None) if indices is None else indices
        self._ctrl[rows] = self._body.controls(actions)
        self._warm_start[rows] = 0  # so that an episode goes on from `qpos` and `qvel` to the bit
        moved = self.qpos[:, :2] - self._anchor
        for index in np.flatnonzero(np.hypot(moved[:, 0], moved[:, 1]) > self._leeway).tolist():
            self._load_walls(index)
        self._batch.step(indices, nstep=SUBSTEPS)

    def _load_walls(self, index: int) -> None:
        world, slots, position = self._worlds[index], self._slots, self.qpos[index, :2]
        near, leeway = self._body.walls_near(world, position) if world else (np.empty(0), np.inf)
        self._anchor[index], self._leeway[index] = position, leeway
        if not len(near) and not self._loaded[index]:
            return
        self._loaded[index] = len(near)
        slots["pos"][index], slots["size"][index] = _PARKED, 1.0
        if world and len(near):
            used, half_yaw = (index, slice(len(near))), world.origin[2] / 2
            slots["pos"][used] = slots["size"][used] = WALL_HEIGHT / 2
            slots["pos"][*used, :2] = world.to_map(near[:, :2])
            slots["size"][*used, :2] = near[:, 2:]
            slots["quat"][used] = (math.cos(half_yaw), 0, 0, math.sin(half_yaw))
        slots["aabb"][index, :, 3:] = slots["size"][index]
        slots["rbound"][index] = np.linalg.norm(slots["size"][index], axis=1)
