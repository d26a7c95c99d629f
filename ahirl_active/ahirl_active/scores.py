"""How much a click at each candidate start would teach. The highest score is chosen."""

import numpy as np

from ahirl_core.arrays import Floats
from ahirl_high_level.policy import Plan

NOISE_DRAWS = 30
NOISE_RANGE = 0.5


def spread(subgoals: Floats) -> Floats:
    """Sum the squared deviations from the mean, for subgoals given as [draw, candidate, xy]."""
    return np.asarray(((subgoals - subgoals.mean(axis=0)) ** 2).sum(axis=(0, 2)))


def noise(plan: Plan, qpos: Floats, qvel: Floats, rng: np.random.Generator) -> Floats:
    """Equation 1: the spread of one policy's subgoals under noise on the velocities."""
    draws = rng.uniform(-NOISE_RANGE, NOISE_RANGE, (NOISE_DRAWS, 1, qvel.shape[1]))
    subgoals = plan.proposals(
        np.tile(qpos, (NOISE_DRAWS, 1)), (qvel + draws).reshape(-1, qvel.shape[1])
    )
    return spread(subgoals.reshape(NOISE_DRAWS, len(qpos), 2))


def ensemble(plan: Plan, qpos: Floats, qvel: Floats, rng: np.random.Generator) -> Floats:
    """Equation 2: the spread of the subgoals of several policies."""
    return spread(plan.votes(qpos, qvel))


def regret(plan: Plan, qpos: Floats, qvel: Floats, rng: np.random.Generator) -> Floats:
    """Score only the disagreement that costs something: the doubt that `--ask unsure` acts on."""
    return plan.doubts(qpos, qvel)


def random(plan: Plan, qpos: Floats, qvel: Floats, rng: np.random.Generator) -> Floats:
    """Score every start equally."""
    return np.zeros(len(qpos))
