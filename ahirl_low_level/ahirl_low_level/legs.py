"""The lowest level of every hierarchy here: DDPG from a subgoal to torques."""

from types import SimpleNamespace

import numpy as np

from ahirl_core.arrays import Array, Floats, Ints
from ahirl_core.robots import ANT
from ahirl_low_level.ddpg import DDPG, DDPGSettings, Transitions
from ahirl_low_level.observation import FAR, SIZE, observe
from ahirl_low_level.practice import BodyState
from ahirl_low_level.symmetry import fold, fold_torques, unfold_torques


class Legs:
    """Subgoals are in the map frame. The networks see them folded, in the heading frame."""

    def __init__(self, settings: DDPGSettings, seed: int, far: float = FAR) -> None:
        self.ddpg = DDPG(observations=SIZE, actions=ANT.nu, settings=settings, seed=seed)
        self._far = far

    def act(self, now: BodyState, subgoal: Array, noise: Floats | float = 0.0) -> Floats:
        """Return torques as [ant, 8], with `noise` added to the folded action."""
        seen, symmetry = self._see(now, subgoal)
        return unfold_torques(np.clip(self.ddpg.act(seen) + noise, -1, 1), symmetry)

    @staticmethod
    def record(before: BodyState, torques: Floats, after: BodyState) -> dict[str, Array]:
        """Return a step's fields for the replay."""
        return {
            "bodies": np.stack([before.body, after.body], axis=1),
            "turns": np.stack([before.turn, after.turn], axis=1),
            "before": before.position,
            "after": after.position,
            "torques": torques,
        }

    def transitions(
        self, steps: SimpleNamespace, subgoal: Array, reward: Floats, discount: Floats
    ) -> Transitions:
        """Return recorded steps as if they had been taken toward `subgoal`."""
        before = BodyState(steps.bodies[:, 0], steps.before, steps.turns[:, 0])
        after = BodyState(steps.bodies[:, 1], steps.after, steps.turns[:, 1])
        seen, symmetry = self._see(before, subgoal)
        action = fold_torques(steps.torques, symmetry)
        return Transitions(seen, action, reward, discount, self._see(after, subgoal)[0])

    def _see(self, now: BodyState, subgoal: Array) -> tuple[Floats, Ints]:
        return fold(observe(now.body, now.offset(subgoal), self._far))
