"""Replay with hindsight relabelling (Andrychowicz et al. 2017)."""

import numpy as np
import torch

from ahirl_low_level.ddpg import Transitions
from ahirl_low_level.observation import BODY_SIZE, observe
from ahirl_low_level.practice import Glimpse, Result, draw_subgoals, progress_reward
from ahirl_low_level.symmetry import fold, fold_torques
from ahirl_sim import ant
from ahirl_sim.arrays import Floats

HINDSIGHT_STEPS = 20


class HindsightReplay:
    """A ring of steps, each of which holds all ants. The reward is worked out when sampling."""

    def __init__(self, *, steps: int, ants: int, discount: float, hindsight: float) -> None:
        """`hindsight` is the share of samples whose subgoal is a place that the ant came to."""
        self._steps, self._ants, self._added = steps, ants, 0
        self._discount, self._hindsight = discount, hindsight
        size = steps * ants
        # An axis of 2 is before and after the step.
        self._bodies = np.zeros((size, 2, BODY_SIZE), np.float32)
        self._positions, self._turns = np.zeros((2, size, 2), np.complex64)
        self._torques = np.zeros((size, ant.NU), np.float32)
        self._postures, self._discounts = np.zeros((2, size), np.float32)
        self._episodes, self._ongoing = np.zeros(size, np.int32), np.zeros(ants, np.int32)

    def add(self, before: Glimpse, torques: Floats, result: Result) -> None:
        """Store one step of all ants."""
        first = self._added % self._steps * self._ants
        rows = slice(first, first + self._ants)
        for side, glimpse in enumerate((before, result.after)):
            self._bodies[rows, side] = glimpse.body
            self._positions[rows, side], self._turns[rows, side] = glimpse.position, glimpse.turn
        self._torques[rows], self._postures[rows] = torques, result.posture
        self._discounts[rows], self._episodes[rows] = self._discount * ~result.fell, self._ongoing
        self._ongoing += result.ended
        self._added += 1

    def sample(self, rng: np.random.Generator, batches: int, size: int) -> list[Transitions]:
        """Draw batches, each sample with a new subgoal."""
        count = batches * size
        time = rng.integers(max(0, self._added - self._steps), self._added, count)
        soon = np.minimum(time + rng.integers(HINDSIGHT_STEPS, size=count), self._added - 1)
        now, later = np.array([time, soon]) % self._steps * self._ants + rng.integers(
            self._ants, size=count
        )
        bodies, positions = self._bodies.take(now, axis=0), self._positions.take(now, axis=0)

        achieved = (self._episodes[later] == self._episodes[now]) & (
            rng.random(count) < self._hindsight
        )
        anywhere = positions[:, 0] + draw_subgoals(rng, count, nearest=0.0).astype(np.complex64)
        subgoal = np.where(achieved, self._positions[later, 1], anywhere)
        before, after = ((subgoal[:, None] - positions) * self._turns.take(now, axis=0)).T

        seen, symmetry = fold(observe(bodies[:, 0], before))
        fields = (
            seen,
            fold_torques(self._torques.take(now, axis=0), symmetry),
            progress_reward(before, after) + self._postures[now],
            self._discounts[now],
            fold(observe(bodies[:, 1], after))[0],
        )
        parts = (torch.from_numpy(field).split(size) for field in fields)
        return [Transitions(*batch) for batch in zip(*parts, strict=True)]
