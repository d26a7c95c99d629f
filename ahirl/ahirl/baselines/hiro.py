"""HIRO (Nachum et al. 2018). Each level's reward is minus the distance to its goal.

A subgoal is kept as a point of the map, which is what the paper's goal transition comes to.
"""

import numpy as np

from ahirl.baselines.hierarchy import BaselineSettings, Hierarchy, Progress
from ahirl.baselines.vector_env import Step
from ahirl_core.arrays import Array, Bools, Floats
from ahirl_core.tasks import Outcome
from ahirl_low_level.legs import Legs
from ahirl_low_level.practice import BodyState

DRAWN_CANDIDATES = 8
CORRECTED = 12  # stored subgoals, at each step
UNITS = (5.0, 0.5)  # of a metre gained, as the two critics count it
_WALKED = ("body", "position", "turn", "torques", "valid")


def reward(position: Array, goal: Array) -> Floats:
    """Return the intrinsic reward of the paper's equation 3, or the maze's own."""
    return np.asarray(-np.abs(goal - position))


def over_standing(before: Floats, after: Floats, discount: float) -> Floats:
    """Recast a reward for a critic that learns only what it gains over standing still for ever.

    Standing is worth the present reward over 1 - discount, which dwarfs what any action changes.
    Taking it out leaves the best policy as it is, and gives a fallen ant the value 0.
    """
    return after + (discount * after - before) / (1 - discount)


def correct(
    legs: Legs, walked: BodyState, torques: Floats, valid: Bools, candidates: Array
) -> Array:
    """Equation 5: return the candidate under which today's legs would act most as they did.

    `walked`, `torques` and `valid` are given as [move, step], and `candidates` as [move, which].
    """
    shape = (*candidates.shape, valid.shape[1])

    def spread(each: Array) -> Array:
        return np.repeat(each, candidates.shape[1], axis=0).reshape(-1, *each.shape[2:])

    today = legs.act(BodyState(*map(spread, vars(walked).values())), candidates.repeat(shape[2]))
    errors = ((today - spread(torques)) ** 2).sum(axis=1) * spread(valid)
    return candidates[np.arange(len(candidates)), errors.reshape(shape).sum(axis=2).argmin(axis=1)]


class Hiro(Hierarchy):
    """Two levels. The upper one gives a subgoal every c steps."""

    def __init__(self, settings: BaselineSettings, seed: int) -> None:
        super().__init__(settings, seed)
        self._walked: dict[str, Array] = {}  # since the last subgoal, as [ant, step]
        self._rewards = np.zeros(settings.ants)

    def reached(self, progress: Progress, step: Step) -> Bools:
        """End no subgoal early."""
        return np.zeros(progress.goals.shape, bool)

    def remember(self, progress: Progress, step: Step) -> None:
        """Store the step, and each finished move with all its steps."""
        ants, fields = np.arange(len(step.fell)), Legs.record(*step[:3])
        self.replays[0].add(ants, step.ended, goal=progress.goals[0], fell=step.fell, **fields)
        values = *vars(step.before).values(), step.torques, np.ones(len(ants), bool)
        for name, value in zip(_WALKED, values, strict=True):
            if name not in self._walked:
                shape = (len(ants), self.settings.horizons[0], *value.shape[1:])
                self._walked[name] = np.zeros(shape, value.dtype)
            self._walked[name][ants, progress.attempts[0] - 1] = value
        self._rewards += reward(step.after.position, progress.goals[1])

        if len(ants := np.flatnonzero(progress.over[0])):
            fields = self._walked | {
                "before": progress.starts[0],
                "proposed": progress.goals[0],
                "subgoal": progress.goals[0],
                "after": step.after.position,
                "goal": progress.goals[1],
                "reward": self._rewards / progress.attempts[0],
                "fell": step.fell,
                "arrived": step.outcomes == Outcome.SUCCESS,
            }
            self.replays[1].add(ants, step.ended[ants], **{k: v[ants] for k, v in fields.items()})
            self._walked["valid"][ants], self._rewards[ants] = False, 0.0

    def learn(self, pace: float) -> None:
        """Train both levels side by side."""
        settings, (above,), (low, high) = self.settings, self.upper, self.replays
        steps = low.take(low.draw(self.rng, settings.updates[0] * settings.batch)[0])
        discount = settings.discounts[0]
        rewards = reward(steps.before, steps.goal), reward(steps.after, steps.goal)
        gain = UNITS[0] * (1 - discount) * over_standing(*rewards, discount)
        transitions = self.legs.transitions(steps, steps.goal, gain, discount * ~steps.fell)
        self.legs.ddpg.learn(transitions, settings.batch, pace)
        if not high.ready:
            return

        self._correct_some()
        rows, _ = high.draw(self.rng, settings.updates[1] * settings.batch)
        moves = high.take(rows, "before", "subgoal", "after", "goal", "reward", "fell", "arrived")
        discount = settings.discounts[1]
        rewards = reward(moves.before, moves.goal), reward(moves.after, moves.goal) * ~moves.arrived
        gain = over_standing(*rewards, discount) + moves.reward - rewards[1]
        transitions = above.transitions(
            before=moves.before,
            subgoal=moves.subgoal,
            after=moves.after,
            goal=moves.goal,
            reward=UNITS[1] * (1 - discount) * gain,
            discount=discount * ~(moves.fell | moves.arrived),
        )
        above.ddpg.learn(transitions, settings.batch, pace)

    def _correct_some(self) -> None:
        """Correct stored subgoals in place. Doing it at every draw would take most of the time."""
        high, reach = self.replays[1], self.upper[0].reach
        rows, _ = high.draw(self.rng, CORRECTED)
        moves = high.take(rows)
        moved = (moves.after - moves.before)[:, None]
        drawn = moved + self.rng.normal(0, reach / 2, (CORRECTED, DRAWN_CANDIDATES, 2)) @ [1, 1j]
        offsets = np.clip(np.hstack([moved, drawn]).view(float), -reach, reach).view(complex)
        candidates = np.column_stack([moves.proposed, moves.before[:, None] + offsets])
        walked = BodyState(moves.body, moves.position, moves.turn)
        best = correct(self.legs, walked, moves.torques, moves.valid, candidates)
        high.fields["subgoal"][rows] = best
