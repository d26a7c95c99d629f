"""The maze task as a Gymnasium environment, registered as `AHIRL/AntMaze-v0`."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box

from ahirl_core.arrays import Floats
from ahirl_core.errors import InputError
from ahirl_core.mazes import Split
from ahirl_core.tasks import Outcome
from ahirl_core.world import World
from ahirl_core.worlds import Worlds
from ahirl_sim import ant
from ahirl_sim.physics import Ants


class AntMazeEnv(gymnasium.Env[Floats, Floats]):
    """Observations are qpos, qvel and the goal. `task` holds the episode's world."""

    def __init__(
        self, world: str | World = "rooms", *, scale: float = 1.0, split: Split = "teach"
    ) -> None:
        self._worlds = Worlds(world, scale=scale)
        self._split: Split = split
        self._ants = Ants(1)
        self._steps = 0
        self.task = self._worlds.task(0, 0, split)
        self.action_space = Box(-1.0, 1.0, (ant.NU,), np.float32)
        self.observation_space = Box(-np.inf, np.inf, (ant.NQ + ant.NV + 2,), np.float64)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Start an episode in a new world."""
        super().reset(seed=seed)
        self.task = self._worlds.task(int(self.np_random.integers(2**31)), 0, self._split)
        self._ants.reset(0, self.task.world, ant.standing(self.task.start))
        self._steps = 0
        return self._observe(), {}

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        """Apply torques for 0.1 s. The reward is 0 at the goal and -1 elsewhere."""
        if np.shape(action) != (ant.NU,) or not np.isfinite(action).all():
            raise InputError(f"an action is {ant.NU} finite numbers")
        self._ants.step(action)
        self._steps += 1
        outcome = self.task.outcome(self._ants.qpos[0], self._steps)
        success, fell = outcome is Outcome.SUCCESS, outcome is Outcome.FALL
        info = {"success": success, "fell": fell}
        return self._observe(), success - 1.0, success or fell, outcome is Outcome.TIMEOUT, info

    def _observe(self) -> Floats:
        return np.concatenate([self._ants.qpos[0], self._ants.qvel[0], self.task.goal])


gymnasium.register("AHIRL/AntMaze-v0", entry_point=f"{__name__}:AntMazeEnv")
