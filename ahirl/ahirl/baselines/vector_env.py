"""Many episodes at once, for learners that steer all ants together."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ahirl_core.arrays import Bools, Floats, Ints
from ahirl_core.tasks import Outcome, Task
from ahirl_low_level.practice import BodyState
from ahirl_sim import ant
from ahirl_sim.physics import Ants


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
        self._waiting, self._ants = tasks, Ants(count, threads=threads)
        self._tasks: dict[int, Task] = {}
        self._ages = np.zeros(count, int)
        self.goals = np.zeros(count, complex)
        self._restart(list(range(count)))

    @property
    def running(self) -> bool:
        """Whether any episode is under way."""
        return bool(self._tasks)

    def step(self, torques: Floats) -> Step:
        """Take a step. Afterwards `now` and `goals` are what the next one starts from."""
        walking = np.array(sorted(self._tasks))
        self._ants.step(torques[walking], walking)
        self._ages += 1
        outcomes = np.zeros(len(torques), int)
        qpos, ages = self._ants.qpos, self._ages.tolist()
        positions, upright = qpos[:, :2].tolist(), ant.uprightness(qpos).tolist()
        for index, task in self._tasks.items():
            outcomes[index] = task.outcome_at(positions[index], upright[index], ages[index])
        step = Step(self.now, torques, BodyState.of(self._ants), outcomes)
        self.now = step.after
        if outcomes.any():
            self._restart(np.flatnonzero(outcomes).tolist())
        return step

    def _restart(self, indices: list[int]) -> None:
        for index in indices:
            self._tasks.pop(index, None)
        for index, task in zip(indices, islice(self._waiting, len(indices)), strict=False):
            self._ants.reset(index, task.world, ant.standing(task.start))
            self._tasks[index], self._ages[index], self.goals[index] = task, 0, complex(*task.goal)
        self.now = BodyState.of(self._ants)
