"""Walking many episodes at once, on batched physics."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ahirl_core.arrays import Floats, Point
from ahirl_core.tasks import Outcome, Task
from ahirl_low_level.controller import Controller
from ahirl_sim import ant
from ahirl_sim.physics import Ants


class Guide(Protocol):
    """Whoever steers one episode."""

    attempts: int

    def subgoal(self, step: int, qpos: Floats, qvel: Floats) -> Point:
        """Return the subgoal for this step."""


@dataclass(eq=False)
class Walk:
    """One episode, as it was walked."""

    number: int
    task: Task
    outcome: Outcome = Outcome.RUNNING
    attempts: int = 0
    path: list[Point] = field(default_factory=list)


def walk(
    tasks: Mapping[int, Task],
    guide: Callable[[int, Task], Guide],
    controller: Controller,
    threads: int = 0,
) -> list[Walk]:
    """Walk numbered tasks side by side, each to its end."""
    walks = [Walk(number, task, path=[task.start[:2]]) for number, task in tasks.items()]
    ants, guides = Ants(len(walks), threads=threads), [guide(*each) for each in tasks.items()]
    for slot, task in enumerate(tasks.values()):
        ants.reset(slot, task.world, ant.standing(task.start))
    slots, step = list(range(len(walks))), 0
    while slots:
        qpos, qvel = ants.qpos[slots], ants.qvel[slots]
        states = zip(slots, qpos, qvel, strict=True)
        subgoals = [guides[slot].subgoal(step, q, v) for slot, q, v in states]
        worlds = [walks[slot].task.world for slot in slots]
        ants.step(controller.torques(worlds, qpos, qvel, subgoals), np.array(slots))
        step, qpos = step + 1, ants.qpos[slots]
        places = zip(slots, qpos[:, :2].tolist(), ant.uprightness(qpos).tolist(), strict=True)
        for slot, (x, y), upright in places:
            each = walks[slot]
            each.path.append((x, y))
            each.outcome = each.task.outcome_at((x, y), upright, step)
            each.attempts = guides[slot].attempts
        slots = [slot for slot in slots if not walks[slot].outcome]
    return walks
