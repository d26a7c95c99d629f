"""Many episodes at once, for learners that steer all ants together."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ahirl_core.arrays import Bools, Floats, Ints
from ahirl_core.robots import ANT
from ahirl_core.tasks import Outcome, Task
from ahirl_low_level.practice import BodyState
from ahirl_sim.episodes import Episodes


class Step(NamedTuple):
    """One step of all ants."""

    before: BodyState
    torques: Floats
    after: BodyState
    outcomes: Ints

    @property
    def fell(self) -> Bools:
        """Which ants fell."""
        return np.asarray(self.outcomes == Outcome.FALL)

    @property
    def ended(self) -> Bools:
        """Whose episodes are over."""
        return np.asarray(self.outcomes != Outcome.RUNNING)


class VectorEnv:
    """An ant whose episode ends takes the next task, or stands by when there is none."""

    now: BodyState

    def __init__(self, tasks: Iterator[Task], count: int, threads: int = 1) -> None:
        self._waiting, self._episodes = tasks, Episodes(ANT, count, threads=threads)
        self._walking: list[int] = []
        self.goals = np.zeros(count, complex)
        self._restart(list(range(count)))

    @property
    def running(self) -> bool:
        """Whether any episode is under way."""
        return bool(self._walking)

    def step(self, torques: Floats) -> Step:
        """Take a step. Afterwards `now` and `goals` are what the next one starts from."""
        outcomes = np.zeros(len(torques), int)
        outcomes[self._walking] = self._episodes.step(torques[self._walking], self._walking)
        step = Step(self.now, torques, BodyState.of(self._episodes), outcomes)
        self.now = step.after
        if outcomes.any():
            self._restart(np.flatnonzero(outcomes).tolist())
        return step

    def _restart(self, indices: list[int]) -> None:
        begun = dict(zip(indices, islice(self._waiting, len(indices)), strict=False))
        for index, task in begun.items():
            self._episodes.begin(index, task)
            self.goals[index] = complex(*task.goal)
        self._walking = sorted({*self._walking} - {*indices} | begun.keys())
        self.now = BodyState.of(self._episodes)
