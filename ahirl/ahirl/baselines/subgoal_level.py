"""A level above the legs: DDPG from the ant's position and a goal to a subgoal."""

import numpy as np

from ahirl_core.arrays import Array, Floats
from ahirl_core.mazes import SIZE
from ahirl_low_level.ddpg import DDPG, DDPGSettings, Transitions

_WAVES = np.pi * np.array([1.0, 2.0, 4.0], np.float32)


class SubgoalLevel:
    """Its action is the subgoal's offset from the ant, within `reach` metres along each axis."""

    def __init__(self, settings: DDPGSettings, seed: int, reach: float) -> None:
        self.reach = reach
        size = self._see(np.zeros(1, complex), np.zeros(1, complex)).shape[1]
        self.ddpg = DDPG(observations=size, actions=2, settings=settings, seed=seed)

    def act(self, position: Array, goal: Array, noise: Floats | float = 0.0) -> Array:
        """Return a subgoal for each ant. Points are complex numbers."""
        action = np.clip(self.ddpg.act(self._see(position, goal)) + noise, -1, 1)
        return position + self.reach * (action @ [1, 1j])

    def transitions(
        self,
        *,
        before: Array,
        subgoal: Array,
        after: Array,
        goal: Array,
        reward: Floats,
        discount: Floats,
    ) -> Transitions:
        """Return moves as if they had been made toward `goal`."""
        action = np.clip(_xy(subgoal - before) / self.reach, -1, 1)
        return Transitions(
            self._see(before, goal), action, reward, discount, self._see(after, goal)
        )

    def _see(self, position: Array, goal: Array) -> Floats:
        """Waves of the coordinates let a small network tell places a door's width apart."""
        offset = goal - position
        distance = np.abs(offset)
        places = np.hstack([_xy(position), _xy(goal)]) * (2 / SIZE) - 1
        phases = (places[..., None] * _WAVES).reshape(len(places), -1)
        near = [_xy(2 * offset / np.maximum(distance, limit)) for limit in (1.0, self.reach)]
        away = np.column_stack([np.minimum(distance, 2.0), distance / 8]) - 1
        parts = [2 * places, np.sin(phases) / 2, np.cos(phases) / 2, *near, away]
        return np.concatenate(parts, axis=1, dtype=np.float32)


def _xy(points: Array) -> Floats:
    return np.stack([points.real, points.imag], axis=1, dtype=np.float32)
