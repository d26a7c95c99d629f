"""AggreVaTe (Ross and Bagnell, 2014): learn from the operator's cost to go, and not its click.

Only a scripted operator has a cost to go, so this is a method of a study and no `--policy`.
"""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from torch import Tensor

from ahirl_core.arrays import Floats, Point
from ahirl_core.world import World
from ahirl_high_level.labels import Label
from ahirl_high_level.networks.directions import ANGLES
from ahirl_high_level.networks.lidar import LidarPolicy
from ahirl_operator.hidden_cost import HiddenCost
from ahirl_operator.scripted import ScriptedOperator

STEP = 1.5  # m: an action is a straight walk of this length
WORST = 4.0  # the regret of an action is cut off here, and is this where the way is blocked


class Aggrevate(LidarPolicy):
    """The lidar policy's networks and inputs. Each label tells the regret of every direction."""

    def examples(self, labels: Sequence[Label]) -> Floats:
        """Put the regrets in place of the click."""
        examples = super().examples(labels)
        examples[..., -1] = [_regrets_at(label, self.seed) for label in labels]
        return examples

    @classmethod
    def loss(cls, weights: Mapping[str, Tensor], batch: Tensor) -> Tensor:
        """Regress the scores on minus the regrets, up to a constant: 2 Var_k(score + regret)."""
        errors = cls.forward(weights, batch[..., :-1]) + batch[..., -1]
        return 2 * errors.var(dim=-1, correction=0).sum() / batch.shape[1]


def regrets(cost: HiddenCost, world: World, position: Point, goal: Point) -> Floats:
    """Return Q_k - min Q, where Q_k is the cost of a step in direction k and of the way on."""
    routes, (x, y) = cost.routes_to(world, goal), np.subtract(goal, position)
    angles, step = math.atan2(y, x) + ANGLES, min(STEP, math.hypot(x, y))
    ends = position + step * np.column_stack([np.cos(angles), np.sin(angles)])
    costs = np.full(len(ANGLES), math.inf)
    for k, end in enumerate(ends):
        line = np.linspace(position, end, 8)
        if not any(map(world.is_wall, line.tolist())):
            costs[k] = cost.score(world, line).cost + routes.total((end[0], end[1]))
    if np.isinf(costs).all():
        return np.zeros(len(ANGLES))
    return np.asarray(np.minimum(costs - costs.min(), WORST))


@lru_cache(maxsize=4096)
def _regrets_at(label: Label, seed: int) -> Floats:
    told = label.briefing
    cost = ScriptedOperator("scripted", seed, robot=told.robot, on_map=told.permanent).cost
    return regrets(cost, label.world, label.position, label.goal)
