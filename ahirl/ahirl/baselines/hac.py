"""Hierarchical Actor-Critic (Levy et al. 2019). Each level gets 0 at its goal and -1 elsewhere."""

from types import SimpleNamespace

import numpy as np

from ahirl.baselines.hierarchy import Hierarchy, Progress
from ahirl.baselines.vector_env import Step
from ahirl_core.arrays import Array, Bools, Floats
from ahirl_core.robots import ANT
from ahirl_low_level.ddpg import Transitions
from ahirl_low_level.legs import Legs
from ahirl_low_level.observation import is_steady

HINDSIGHT = 0.7  # share of the samples whose goal is a place that the ant came to
HINDSIGHT_ACTIONS = (25, 10)  # within which that place lies: for the legs, and the levels above
PENALISED = 0.1  # share of the draws of a failed test that are its penalty
UNIT = 0.2  # of reward, as the critics count it


def worst(discount: float) -> float:
    """Return the value of never arriving, which bounds the critics."""
    return -UNIT / (1 - discount)


class Hac(Hierarchy):
    """A level hands control back when any goal from its own up is reached, or after H actions."""

    testing_share = 0.3  # lambda

    def reached(self, progress: Progress, step: Step) -> Bools:
        """Take the same radius at every level."""
        return _within(progress.goals, step.after.position)

    def remember(self, progress: Progress, step: Step) -> None:
        """Store each finished action. Hindsight and penalties are applied when it is drawn."""
        ants, fields = np.arange(len(step.fell)), Legs.record(*step[:3])
        self.replays[0].add(ants, step.ended, goal=progress.goals[0], fell=step.fell, **fields)
        missed = ~self.reached(progress, step)
        for below, replay in enumerate(self.replays[1:]):
            if len(ants := np.flatnonzero(progress.over[below])):
                spent = progress.attempts[below] >= self.settings.horizons[below]
                fields = {
                    "before": progress.starts[below],
                    "subgoal": progress.goals[below],
                    "after": step.after.position,
                    "goal": progress.goals[below + 1],
                    "fell": step.fell,
                    "failed_test": progress.tested[below] & missed[below] & spent,
                }
                replay.add(ants, step.ended[ants], **{k: v[ants] for k, v in fields.items()})

    def learn(self, pace: float) -> None:
        """Train all levels side by side."""
        steps, goal = self._hindsight_goals(0)
        # As in HAC's ant, a subgoal has a posture: else the legs learn to dive for it.
        arrived = _within(goal, steps.after) & is_steady(steps.bodies[:, 1])
        sparse = _sparse_reward(arrived, steps.fell, self.settings.discounts[0])
        self.legs.ddpg.learn(self.legs.transitions(steps, goal, *sparse), self.settings.batch, pace)
        for level, above in enumerate(self.upper, start=1):
            if self.replays[level].ready:
                above.ddpg.learn(self.moves(level), self.settings.batch, pace)

    def moves(self, level: int) -> Transitions:
        """Draw what a level above the legs learns from."""
        moves, goal = self._hindsight_goals(level)
        arrived = _within(goal, moves.after)
        reward, discount = _sparse_reward(arrived, moves.fell, self.settings.discounts[1])
        # Subgoal testing: a subgoal that was missed without noise gets the worst value.
        penalised = moves.failed_test & (self.rng.random(len(goal)) < PENALISED)
        # Hindsight action: any other move counts as if its end had been the subgoal.
        as_proposed = penalised | moves.fell | _within(moves.subgoal, moves.after)
        return self.upper[level - 1].transitions(
            before=moves.before,
            subgoal=np.where(as_proposed, moves.subgoal, moves.after),
            after=moves.after,
            goal=goal,
            reward=np.where(penalised, worst(self.settings.discounts[1]), reward),
            discount=discount * ~penalised,
        )

    def _hindsight_goals(self, level: int) -> tuple[SimpleNamespace, Array]:
        replay, count = self.replays[level], self.settings.updates[level > 0] * self.settings.batch
        rows, later = replay.draw(self.rng, count, HINDSIGHT_ACTIONS[level > 0])
        drawn, hindsight = replay.take(rows), (later >= 0) & (self.rng.random(count) < HINDSIGHT)
        return drawn, np.where(hindsight, replay.achieved(later), drawn.goal)


def _sparse_reward(arrived: Bools, fell: Bools, discount: float) -> tuple[Floats, Floats]:
    """Return reward and discount. A fallen ant would get -1 for ever."""
    return np.where(fell, worst(discount), -UNIT * ~arrived), discount * ~(arrived | fell)


def _within(goal: Array, position: Array) -> Bools:
    return np.asarray(np.abs(goal - position) <= ANT.success_radius)
