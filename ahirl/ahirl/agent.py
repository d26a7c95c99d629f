"""A taught ant, for use in any simulator and with no ROS graph."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ahirl_core.arrays import Array, Floats
from ahirl_core.errors import InputError
from ahirl_core.world import World
from ahirl_high_level.pilot import Pilot
from ahirl_high_level.policy import Policy
from ahirl_high_level.run import Run
from ahirl_high_level.vision.camera_sensor import CameraSensor
from ahirl_low_level.controller import Controller
from ahirl_sim import ant


class Agent:
    """A policy that chooses subgoals and a controller that walks to them."""

    def __init__(self, policy: Policy, controller: Controller, eye: CameraSensor) -> None:
        self.policy, self.controller, self._eye = policy, controller, eye
        self._episode: tuple[World, Pilot] | None = None
        self._step = 0

    @classmethod
    def load(cls, run: Path | str, *, controller: Path | str | None = None) -> Agent:
        """Load the policy of a run folder, with the shipped controller unless one is named."""
        with Run.read(run) as opened:
            return cls(
                opened.policy(), Controller.load(controller), CameraSensor.of(opened.settings)
            )

    def reset(
        self, world: World, goal: Sequence[float] | Floats, *, picture: Array | None = None
    ) -> None:
        """Start an episode toward `goal`, an x and a y in the world's frame.

        A policy that sees takes a `picture` of the empty maze, as RGB bytes that just cover the
        world, and reads only the world's size and place. With none, our camera takes it.
        """
        if np.shape(goal) != (2,):
            raise InputError(f"the goal is an x and a y, not an array of shape {np.shape(goal)}")
        point = float(goal[0]), float(goal[1])
        world.check_free(point, "the goal")
        briefing = replace(self.policy.briefing, view=self._eye.look(world, picture))
        self._episode, self._step = (
            (world, Pilot(self.policy.briefed(briefing).plan(world, point))),
            0,
        )

    def act(self, qpos: ArrayLike, qvel: ArrayLike) -> Floats:
        """Return the eight torques, within -1 and 1, for the next 0.1 s."""
        if self._episode is None:
            raise InputError("call reset(world, goal) before act")
        world, pilot = self._episode
        qpos, qvel = np.asarray(qpos, float), np.asarray(qvel, float)
        ant.check_state(qpos, qvel)
        subgoal = pilot.subgoal(self._step, qpos, qvel)
        self._step += 1
        return np.asarray(self.controller.torques([world], qpos[None], qvel[None], [subgoal])[0])
