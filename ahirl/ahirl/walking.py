"""Walking many episodes side by side, each to its end."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ahirl_core.arrays import Floats, Point
from ahirl_core.tasks import Outcome, Task
from ahirl_low_level.controller import Controller
from ahirl_sim.episodes import Episodes


class Guide(Protocol):
    """Whoever steers one episode."""

    attempts: int  # subgoals issued

    def subgoal(self, step: int, qpos: Floats, qvel: Floats) -> Point:
        """Return the subgoal for this step."""


class Walk(NamedTuple):
    """One episode, as it was walked."""

    task: Task
    outcome: Outcome
    attempts: int
    qpos: Floats  # [step, nq], from the start to the end

    @property
    def path(self) -> Floats:
        """Where the robot was, as [step, xy]."""
        return self.qpos[:, :2]


def walk(
    tasks: Sequence[Task],
    guides: Sequence[Guide],
    controller: Controller,
    *,
    by_operator: bool = False,
    threads: int = 0,
) -> list[Walk]:
    """Let each guide steer its task. The subgoals are braked if they are `by_operator`."""
    episodes = Episodes(controller.robot, len(tasks), threads=threads)
    for slot, task in enumerate(tasks):
        episodes.begin(slot, task)
    slots, worlds = list(range(len(tasks))), [task.world for task in tasks]
    history, outcomes = [episodes.qpos.copy()], dict[int, Outcome]()
    while slots:
        step, qpos, qvel = len(history) - 1, episodes.qpos[slots], episodes.qvel[slots]
        states = zip(slots, qpos, qvel, strict=True)
        subgoals = [guides[slot].subgoal(step, q, v) for slot, q, v in states]
        actions = controller.actions(worlds, qpos, qvel, subgoals, by_operator=by_operator)
        if any(now := episodes.step(actions, slots)):
            outcomes |= {slot: each for slot, each in zip(slots, now, strict=True) if each}
            slots = [slot for slot in slots if slot not in outcomes]
            worlds = [tasks[slot].world for slot in slots]
        history.append(episodes.qpos.copy())
    states_by_slot = np.array(history).swapaxes(0, 1)
    return [
        Walk(task, outcomes[slot], guides[slot].attempts, states_by_slot[slot, : steps + 1])
        for slot, (task, steps) in enumerate(zip(tasks, episodes.steps, strict=True))
    ]
