"""The task as a Gymnasium environment, registered as `AHIRL/AntMaze-v0`."""

from dataclasses import replace
from typing import Any, get_args

import gymnasium
import numpy as np
from gymnasium.spaces import Box

from ahirl_core.arrays import Array, Floats, as_numbers
from ahirl_core.errors import InputError
from ahirl_core.mazes import Split
from ahirl_core.robots import CONTROL_STEP, robot_named
from ahirl_core.tasks import Outcome, Task
from ahirl_core.world import World
from ahirl_core.worlds import Worlds
from ahirl_sim import lidar
from ahirl_sim.bodies import body_of
from ahirl_sim.episodes import Episodes
from ahirl_sim.sketch import sketch

OPTIONS = {"start": ("x", "y", "yaw"), "goal": ("x", "y")}


class MazeEnv(gymnasium.Env[Floats, Floats]):
    """Observations are qpos, qvel, the goal and, with `scan`, the lidar's 360 ranges.

    `task` holds the episode's world.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": round(1 / CONTROL_STEP)}  # noqa: RUF012

    def __init__(
        self,
        world: str | World = "rooms",
        *,
        scale: float = 1.0,
        split: Split = "teach",
        robot: str = "ant",
        radius: float | None = None,
        scan: bool = False,
        render_mode: str | None = None,
    ) -> None:
        if split not in get_args(Split):
            raise InputError(f"unknown split {split!r}; choose from {', '.join(get_args(Split))}")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"unknown render_mode {render_mode!r}; choose rgb_array, or None")
        self.render_mode, self._robot = render_mode, robot_named(robot, radius)
        self._worlds = Worlds(world, scale=scale, robot=self._robot)
        self._split: Split = split
        self._episodes, self._scan = Episodes(self._robot), scan
        self._begin(self._worlds.task(0, 0, split))
        limits = body_of(self._robot).limits.astype(np.float32)
        self.action_space = Box(-limits, limits)
        self.observation_space = Box(-np.inf, np.inf, self._observe().shape, np.float64)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Start an episode. `options` may hold a `start` (x, y, yaw) and a `goal` (x, y)."""
        if unknown := (options or {}).keys() - OPTIONS.keys():
            raise InputError(f"unknown reset option {unknown.pop()!r}; choose from start, goal")
        given = {
            name: as_numbers(value, f"the {name}", OPTIONS[name])
            for name, value in (options or {}).items()
        }
        super().reset(seed=seed)
        scenario = self._worlds.scenario(int(self.np_random.integers(2**31)), 0, self._split)
        scenario = replace(scenario, goal=given.get("goal", scenario.goal))
        scenario.world.check_free(scenario.goal, "the goal")
        self._begin(scenario.task(given.get("start") or scenario.starts(self.np_random, 1)[0]))
        return self._observe(), {}

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        """Apply an action for 0.1 s. The reward is 0 at the goal and -1 elsewhere.

        A fall also pays the -1 of each step that was left, so that falling early gains nothing.
        """
        if np.shape(action) != (self._robot.nu,) or not np.isfinite(action).all():
            raise InputError(f"an action is {self._robot.nu} finite numbers")
        (outcome,) = self._episodes.step(np.array([action]))
        success, fell = outcome is Outcome.SUCCESS, outcome is Outcome.FALL
        left = max(0, self.task.step_limit - int(self._episodes.steps[0]))
        reward, info = success - 1.0 - fell * left, {"success": success, "fell": fell}
        return self._observe(), reward, success or fell, outcome is Outcome.TIMEOUT, info

    def render(self) -> Array | None:
        """Return the view from above as RGB bytes, if `render_mode` is `rgb_array`."""
        return sketch(self.task, self._episodes.qpos[0]) if self.render_mode else None

    def _begin(self, task: Task) -> None:
        self.task = task
        self._episodes.begin(0, task)

    def _observe(self) -> Floats:
        qpos, qvel = self._episodes.qpos[0], self._episodes.qvel[0]
        ranges = lidar.scan(self.task.world, qpos) if self._scan else ()
        return np.concatenate([qpos, qvel, self.task.goal, ranges])


gymnasium.register("AHIRL/AntMaze-v0", entry_point=f"{__name__}:MazeEnv")
