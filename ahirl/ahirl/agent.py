"""A taught robot, for use in any simulator and with no ROS graph."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ahirl_core.arrays import Array, Floats, Point, as_numbers
from ahirl_core.errors import InputError
from ahirl_core.map_files import load_world
from ahirl_core.tasks import Task
from ahirl_core.threads import one_blas_thread
from ahirl_core.world import World
from ahirl_high_level.briefing import Briefing
from ahirl_high_level.pilot import Pilot, route_from
from ahirl_high_level.policy import Plan, Policy
from ahirl_high_level.run import Run
from ahirl_high_level.settings import Settings
from ahirl_high_level.vision.camera_sensor import CameraSensor
from ahirl_low_level.controller import Controller
from ahirl_sim.lidar import check_scan


class Agent:
    """A policy that chooses subgoals, and a controller that takes the robot to them.

    A world is a `World`, or the path of a map. It counts as a user's map, whose walls are known
    unless the run was taught with `--walls learned`.
    """

    def __init__(self, policy: Policy, controller: Controller, settings: Settings) -> None:
        self.policy, self.controller, self.robot = policy, controller, controller.robot
        self._settings, self._camera = settings, CameraSensor.of(settings)
        self._episode: tuple[World, Pilot] | None = None
        self._step = 0

    @classmethod
    def load(
        cls,
        run: Path | str,
        *,
        controller: Path | str | None = None,
        robot: str | None = None,
        radius: float | None = None,
    ) -> Agent:
        """Load the policy of a run folder, for the run's own robot unless another is named."""
        named = {"robot": robot, "radius": radius}
        with Run.read(run) as opened:
            settings = opened.settings.changed(**{k: v for k, v in named.items() if v is not None})
            control = Controller.load(controller, settings.robot_description())
            return cls(opened.policy(), control, settings)

    @one_blas_thread
    def route(
        self,
        start: Sequence[float] | Floats,
        goal: Sequence[float] | Floats,
        world: World | Path | str | None = None,
    ) -> Floats:
        """Return the policy's route as rows of x and y, by default on the run's own world."""
        if not self.policy.learns_routes:
            raise InputError(f"the {self._settings.policy} policy plans no whole routes")
        world = self._own_world if world is None else _as_world(world)
        (x, y), end = as_numbers(start, "the start"), as_numbers(goal, "the goal")
        pose = x, y, 0.0
        Task.between(world, pose, end, self.robot)  # says why, if there is no route
        return route_from(self._plan(world, end), self.robot, pose)

    @one_blas_thread
    def reset(
        self,
        world: World | Path | str,
        goal: Sequence[float] | Floats,
        *,
        picture: Array | None = None,
    ) -> None:
        """Start an episode toward `goal`, an x and a y in the world's frame.

        A policy that sees takes a `picture` of the empty maze, as RGB bytes that just cover the
        world, and reads only the world's size and place. With none, our camera takes it.
        """
        world, point = _as_world(world), as_numbers(goal, "the goal")
        world.check_free(point, "the goal")
        self._episode, self._step = (world, Pilot(self._plan(world, point, picture))), 0

    def act(self, qpos: ArrayLike, qvel: ArrayLike, scan: ArrayLike | None = None) -> Floats:
        """Return the action for the next 0.1 s: the ant's eight torques, or m/s and rad/s.

        The lidar policy takes a `scan`: 360 ranges in metres, anticlockwise from straight ahead.
        With none, our lidar scans the world that `reset` was given.
        """
        if self._episode is None:
            raise InputError("call reset(world, goal) before act")
        world, pilot = self._episode
        try:
            qpos, qvel = np.asarray(qpos, float), np.asarray(qvel, float)
            ranges = None if scan is None else np.asarray(scan, np.float32)
        except (TypeError, ValueError):
            raise InputError("qpos, qvel and a scan must be lists of numbers") from None
        self.robot.check_state(qpos, qvel)
        if ranges is not None:
            check_scan(ranges)
        senses = pilot.senses.at((qpos.item(0), qpos.item(1)), ranges)
        subgoal = pilot.subgoal(self._step, qpos, qvel, senses)
        self._step += 1
        return np.asarray(self.controller.actions([world], qpos[None], qvel[None], [subgoal])[0])

    @cached_property
    def _own_world(self) -> World:
        if (world := self._settings.worlds().fixed) is None:
            raise InputError(
                f"this run's '{self._settings.world}' has many mazes; name one with world="
            )
        return world

    def _plan(self, world: World, goal: Point, picture: Array | None = None) -> Plan:
        briefing = Briefing(
            robot=self.robot,
            walls_known=self._settings.walls != "learned",
            permanent=True,
            view=self._camera.look(world, picture),
        )
        return self.policy.briefed(briefing).plan(world, goal)


def _as_world(given: object) -> World:
    if isinstance(given, World):
        return given
    if isinstance(given, str | Path) and Path(given).is_file():
        return load_world(Path(given), scale=1.0, floors={})
    shown = repr(str(given)) if isinstance(given, str | Path) else f"a {type(given).__name__}"
    raise InputError(f"the world must be a World or the path of a map file, not {shown}")
