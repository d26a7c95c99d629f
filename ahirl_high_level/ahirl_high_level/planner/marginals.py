"""How sure the fit is of each kind of place's weight.

Clicks often bound a cost from one side only, which a Gaussian about the best weight would hide.
So each weight's posterior is tried on a grid, with the others held at their best. That leaves out
their own doubt, and errors that clicks share, so the likelihood is raised to the power TEMPER.
"""

import numpy as np

from ahirl_core.arrays import Floats, Ints
from ahirl_high_level.planner.cost_map import Weights
from ahirl_high_level.planner.fitting import Problem

TEMPER = 0.4
_HALF = np.array([0.05, 0.12, 0.25, 0.45, 0.7, 1.0, 1.4, 1.9, 2.5, 3.2])
OFFSETS = np.concatenate([-_HALF[::-1], [0], _HALF])  # from the best weight
_WIDTHS = np.gradient(OFFSETS)
_EDGES = np.append(OFFSETS - _WIDTHS / 2, OFFSETS[-1])


def marginals(problem: Problem, best: Weights, which: Ints) -> Floats:
    """Return the mean, the spread and the 5% and 95% points of some weights, as [4, weight]."""
    tried = best.kinds + OFFSETS[:, None] * np.eye(len(best.kinds))[which][:, None]
    losses = problem.choices.weights @ problem.by_kinds(best, tried.reshape(-1, len(best.kinds)))
    losses = TEMPER * losses.reshape(len(which), -1)
    losses += ((tried - problem.prior.kinds) ** 2).sum(axis=2) / 2
    mass = np.exp(losses.min(axis=1, keepdims=True) - losses) * _WIDTHS
    mass /= mass.sum(axis=1, keepdims=True)
    mean, centre = mass @ OFFSETS, best.kinds[which]
    spread = np.sqrt(np.maximum(mass @ OFFSETS**2 - mean**2, 1e-4))
    bounds = [np.interp((0.05, 0.95), np.append(0, np.cumsum(row)), _EDGES) for row in mass]
    return np.array([centre + mean, spread, *(centre + np.transpose(bounds))])
