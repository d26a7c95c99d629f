"""A hypothesis about an operator: what each kind of place costs, and how well they aim.

It is a row of numbers that are standard normal before any click. The log cost is an odd
function of them, so a wall is at first just as likely to attract as to repel.
"""

import numpy as np

from ahirl_core.arrays import Floats
from ahirl_high_level.planner.places import BANDS

AIM_ERRORS = (0.25, 0.7)  # m; a third kind of click lands anywhere
_STEPS = BANDS - 1
_AIM = slice(_STEPS, _STEPS + len(AIM_ERRORS) + 1)
_SLACK = _AIM.stop
SIZE = _SLACK + 1  # and one more for each floor type

# From open floor to the inside of a wall, the log cost changes in ever larger steps, and
# neighbouring steps tend to go the same way.
_STEP_SIZES = np.array([5.0, 1.6, 1.4, 1.2, 1.0, 0.7, 0.4, 0.2, 0.1])
_STEP_CORRELATION = 0.7 + 0.3 * np.eye(_STEPS)
_BAND_LOADINGS = np.triu(np.ones((BANDS, _STEPS))) @ (
    _STEP_SIZES[:, None] * np.linalg.cholesky(_STEP_CORRELATION)
)
_FLOOR_SPREAD = 1.5
_LOG_COST_RANGE = (-12.0, 12.0)


def floor_log_costs(hypotheses: Floats) -> Floats:
    """Return each floor type's log cost beside plain floor's."""
    return _FLOOR_SPREAD * hypotheses[..., SIZE:]


def costs(hypotheses: Floats) -> Floats:
    """Return the cost per metre of each kind of place, along the last axis."""
    bands = hypotheses[..., :_STEPS] @ _BAND_LOADINGS.T
    floors = np.insert(floor_log_costs(hypotheses), 0, 0.0, axis=-1)
    log_cost = (floors[..., None] + bands[..., None, :]).reshape(*hypotheses.shape[:-1], -1)
    return np.exp(np.clip(log_cost, *_LOG_COST_RANGE))


def aim_shares(hypotheses: Floats) -> Floats:
    """Return the shares of careful, rough and stray clicks."""
    odds = np.exp(hypotheses[..., _AIM] + (1.0, 0.0, -1.0))
    return odds / odds.sum(axis=-1, keepdims=True)


def slack(hypotheses: Floats) -> Floats:
    """Return how much dearer than the best choice one may be before the operator minds."""
    return 0.03 * np.exp(0.5 * hypotheses[..., _SLACK])
