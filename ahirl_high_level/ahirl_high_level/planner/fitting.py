"""Finding the weights that best explain the evidence.

    objective = |weights - prior mean|^2 / 2 + sum over labels of weight * -log P(label)
                + TREAD / 2 * sum over trodden metres of (fields' log cost - TRODDEN)^2
                + SIDE_PRICE * |the weight of the side to keep|

Comparisons alone would raise a place's cost only as far as the taught routes need. The third term
makes ground that people drove cheaper than the rest. Accepted routes don't count as trodden: an
operator puts up with much, and the planner's own habits would harden.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from ahirl_core.arrays import Floats
from ahirl_core.kernels import DIRECTIONS
from ahirl_high_level.planner import habits, kinds
from ahirl_high_level.planner.cost_map import LOG_COST_RANGE, Terrain, Weights
from ahirl_high_level.planner.evidence import Choices, Evidence
from ahirl_high_level.planner.fields import CHANNELS, Fields

TREAD, TRODDEN = 0.5, -0.7
SIDE_PRICE, SIDE_KNEE = 1.2, 0.05  # most buildings keep no side, so that weight has a Laplace prior
SHARED_STEP = 0.3  # a weight that holds everywhere moves many routes, so it takes smaller steps


class Problem:
    """The evidence as matrices. A column is a kind of place, or a move in the building."""

    def __init__(self, evidence: Sequence[Evidence], terrain: Terrain, prior: Weights) -> None:
        self.choices, self.prior = Choices(evidence), prior
        self._design = kinds.design(terrain.floor_count)
        places, metres, sizes = (
            np.concatenate([getattr(each, name) for each in evidence])
            for name in ("places", "metres", "sizes")
        )
        count = len(self._design)
        used = np.zeros(count + (len(terrain.roadmap) * DIRECTIONS if terrain.fields else 0), bool)
        used[:count] = used[columns := np.where(places < 0, -1 - places, count + places)] = True
        columns = (np.cumsum(used, dtype=np.int32) - 1)[columns]
        self._metres = csr_array(
            (metres, columns, np.append(0, np.cumsum(sizes)).astype(np.int32)),
            (len(sizes), used.sum()),
        )
        nodes, directions = np.divmod(np.flatnonzero(used[count:]), DIRECTIONS)
        self._kinds = np.append(np.arange(count), terrain.kinds[nodes])
        self.kinds_met = np.flatnonzero(np.bincount(self._kinds[columns]))
        self._fields, self._knots = None, np.zeros(0, int)
        if terrain.fields and len(nodes):
            distinct, rows = np.unique(nodes, return_inverse=True)
            self._fields, self._knots = terrain.fields.at(distinct)
            self._moves, self._nodes = rows * DIRECTIONS + directions, len(distinct)
            self._habits = habits.features(terrain.roadmap)[nodes, directions]
            trodden = self.choices.trodden[:, 0] * self.choices.weights[self.choices.labels]
            self._trodden = (trodden @ self._metres)[count:] / terrain.hand_set[nodes]
        self._ends = np.cumsum([len(prior.kinds), habits.HABITS])

    def solve(self, start: Weights, steps: int) -> Weights:
        """Take so many steps of L-BFGS."""
        mean = self.flat(self.prior)
        scale = np.where(np.arange(len(mean)) < self._ends[-1], SHARED_STEP, 1.0)

        def objective(scaled: Floats) -> tuple[float, Floats]:
            value, slopes = self.loss(flat := scale * scaled)
            return value + float((flat - mean) @ (flat - mean)) / 2, scale * (slopes + flat - mean)

        options = {"maxiter": steps, "maxfun": 2 * steps, "maxcor": 6, "ftol": 1e-5}
        found = minimize(
            objective, self.flat(start) / scale, jac=True, method="L-BFGS-B", options=options
        )
        own_kinds, own_habits, own_places = np.split(scale * found.x, self._ends)
        if (places := self.prior.places) is not None:
            places = places.copy()  # where no evidence is left, the prior is the answer
            places[self._knots] = own_places.reshape(-1, CHANNELS)
        return Weights(kinds=own_kinds, habits=own_habits, places=places)

    def objective(self, weights: Weights) -> float:
        """Return what `solve` minimises."""
        flat = self.flat(weights)
        return self.loss(flat)[0] + float(np.sum((flat - self.flat(self.prior)) ** 2)) / 2

    def loss(self, flat: Floats) -> tuple[float, Floats]:
        """Return the objective but for its prior, and its gradient."""
        costs, by_place = self._costs(flat)
        totals = self._metres @ costs
        losses, slopes = self.choices.losses_and_slopes(np.log(totals, dtype=float))
        slopes *= self.choices.weights[self.choices.labels] / totals
        slopes = (slopes.astype(np.float32) @ self._metres) * costs
        value, count = float(self.choices.weights @ losses), len(self._design)
        gradient: list[Floats] = [
            np.bincount(self._kinds, slopes) @ self._design,
            np.zeros(habits.HABITS),
        ]
        if self._fields:
            pull = TREAD * self._trodden * (by_place - TRODDEN)
            side = flat[self._ends[0] + habits.SIDE]
            size = math.hypot(side, SIDE_KNEE)
            value += float(pull @ (by_place - TRODDEN)) / 2 + SIDE_PRICE * size
            gradient[1] = slopes[count:] @ self._habits
            gradient[1][habits.SIDE] += SIDE_PRICE * side / size
            gradient.append(self._to_knots(slopes[count:] + pull, self._fields).ravel())
        return value, np.concatenate(gradient)

    def losses(self, weights: Weights) -> Floats:
        """Return each label's -log P."""
        totals = self._metres @ self._costs(self.flat(weights))[0]
        return self.choices.losses(np.log(totals, dtype=float)[:, None])[:, 0]

    def by_kinds(self, weights: Weights, hypotheses: Floats) -> Floats:
        """Return -log P as [label, hypothesis], with each row in place of the kinds' weights."""
        costs = self._costs(self.flat(replace(weights, kinds=0 * weights.kinds)))[0]
        shape = len(costs), len(self._design)
        metres = self._metres @ csr_array((costs, self._kinds, np.arange(len(costs) + 1)), shape)
        by_kind = np.exp(np.clip(self._design @ hypotheses.T, *LOG_COST_RANGE), dtype=np.float32)
        totals = metres.toarray() @ by_kind
        return self.choices.losses(np.log(totals, out=totals))

    def _costs(self, flat: Floats) -> tuple[Floats, Floats]:
        """Return each column's cost, and the fields' log cost of each move."""
        own_kinds, own_habits, own_places = np.split(flat.astype(np.float32), self._ends)
        log_cost = (self._design @ own_kinds)[self._kinds]
        by_place: Floats = np.zeros(0)
        if self._fields:
            by_place = self._fields.log_cost(own_places.reshape(-1, CHANNELS)).ravel()[self._moves]
            log_cost[len(self._design) :] += by_place + self._habits @ own_habits
        return np.exp(np.clip(log_cost, *LOG_COST_RANGE), dtype=np.float32), by_place

    def _to_knots(self, by_move: Floats, fields: Fields) -> Floats:
        table = np.zeros(self._nodes * DIRECTIONS, np.float32)
        table[self._moves] = by_move
        return fields.transposed(table.reshape(-1, DIRECTIONS))

    def flat(self, weights: Weights) -> Floats:
        """Return the weights that the evidence bears on, as one vector."""
        places = () if weights.places is None else weights.places[self._knots]
        return np.concatenate([weights.kinds, weights.habits, places], axis=None)
