"""The episode loop: begin a task, take steps, and judge each one."""

import numpy as np

from ahirl_core.arrays import Floats, Ints
from ahirl_core.robots import Robot, uprightness
from ahirl_core.tasks import Outcome, Task
from ahirl_sim.physics import Physics


class Episodes:
    """Robots of one kind, each in a numbered slot with a task of its own.

    `qpos`, `qvel` and `steps` are live arrays with a row for each slot.
    """

    def __init__(self, robot: Robot, count: int = 1, *, threads: int = 0) -> None:
        """With `threads` at 0, the physics uses all cores."""
        self._physics = Physics(robot, count, threads=threads)
        self.qpos, self.qvel = self._physics.qpos, self._physics.qvel
        self.steps: Ints = np.zeros(count, int)
        self.tasks: dict[int, Task] = {}  # by slot

    def begin(self, slot: int, task: Task) -> None:
        """Stand a robot at a task's start, at rest."""
        self._physics.reset(slot, task.world, self._physics.robot.standing(task.start))
        self.tasks[slot], self.steps[slot] = task, 0

    def step(self, actions: Floats, slots: list[int] | None = None) -> list[Outcome]:
        """Apply a row of `actions` to each of `slots`, or to all, and tell how each now stands."""
        slots = list(range(len(self.steps))) if slots is None else slots
        rows = np.array(slots)
        self._physics.step(actions, rows)
        self.steps[rows] += 1
        qpos = self.qpos[rows]
        states = qpos[:, :2].tolist(), uprightness(qpos).tolist(), self.steps[rows].tolist()
        return [
            self.tasks[slot].outcome_at(position, upright, step)
            for slot, position, upright, step in zip(slots, *states, strict=True)
        ]
