"""Replay with hindsight relabelling (Andrychowicz et al. 2017) and the ant's symmetries."""

import numpy as np
import torch

from ahirl_low_level import observation
from ahirl_low_level.ddpg import Transitions
from ahirl_low_level.practice import Glimpse, draw_subgoals, progress_reward
from ahirl_sim import ant
from ahirl_sim.arrays import Array, Bools, Floats

HINDSIGHT_STEPS = 20


class HindsightReplay:
    """A ring of steps, each of which holds all ants. The reward is worked out when sampling."""

    def __init__(self, *, steps: int, ants: int, discount: float, hindsight: float) -> None:
        """`hindsight` is the share of samples whose subgoal is a place that the ant came to."""
        self._discount, self._hindsight, self._added = discount, hindsight, 0
        body = (np.float32, (observation.BODY_SIZE,))
        self._ring = np.zeros(
            (steps, ants),
            [
                ("body", *body),
                ("next_body", *body),
                ("torques", np.float32, (ant.NU,)),
                ("position", np.complex64, (2,)),  # before and after
                ("turn", np.complex64, (2,)),
                ("posture", np.float32),
                ("fell", np.float32),
                ("episode", np.int32),
            ],
        )
        self._episode = np.zeros(ants, np.int32)
        self._symmetries = observation.symmetries()

    def add(
        self,
        before: Glimpse,
        torques: Floats,
        after: Glimpse,
        posture: Floats,
        fell: Bools,
        ended: Bools,
    ) -> None:
        """Store one step of all ants."""
        row = self._ring[self._added % len(self._ring)]
        row["body"], row["next_body"], row["torques"] = before.body, after.body, torques
        row["position"] = np.column_stack([before.position, after.position])
        row["turn"] = np.column_stack([before.turn, after.turn])
        row["posture"], row["fell"], row["episode"] = posture, fell, self._episode
        self._episode += ended
        self._added += 1

    def sample(self, rng: np.random.Generator, batches: int, size: int) -> list[Transitions]:
        """Draw batches. An eighth of each is seen through each symmetry."""
        count, (steps, ants) = batches * size, self._ring.shape
        time = rng.integers(max(0, self._added - steps), self._added, count)
        who = rng.integers(ants, size=count)
        step = self._ring.take(time % steps * ants + who)

        later = (
            np.minimum(time + rng.integers(HINDSIGHT_STEPS, size=count), self._added - 1) % steps
        )
        achieved = self._ring["episode"][later, who] == step["episode"]
        achieved &= rng.random(count) < self._hindsight
        anywhere = step["position"][:, 0] + draw_subgoals(rng, count, nearest=0.0)
        subgoal = np.where(achieved, self._ring["position"][later, who, 1], anywhere)
        before, after = ((subgoal[:, None] - step["position"]) * step["turn"]).T

        def transform(rows: Array, matrices: Floats) -> Array:
            return rows.reshape(batches, 8, size // 8, -1) @ matrices

        seen, motors = self._symmetries
        fields = (
            transform(observation.observe(step["body"], before), seen).reshape(count, -1),
            transform(step["torques"], motors).reshape(count, -1),
            (progress_reward(before, after) + step["posture"]).astype(np.float32),
            self._discount * (1 - step["fell"]),
            transform(observation.observe(step["next_body"], after), seen).reshape(count, -1),
        )
        parts = (torch.from_numpy(field).split(size) for field in fields)
        return [Transitions(*batch) for batch in zip(*parts, strict=True)]
